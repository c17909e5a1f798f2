"""Ranges and definitions that have lapsed, which a paper often goes on using without a word."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

from exact.latex.papers.hypotheses import Hypotheses, has_chance
from exact.latex.papers.premises import Premise, Premises, bounded, is_value, range_of
from exact.latex.tree import Tree, free_names, walk

_SETTLING = ("define", "choice", "plain", "random", "values")


class Memory:
    """What each name last was. It serves as a guess, and only where nothing else is known."""

    def __init__(self, known: Hypotheses) -> None:
        self.known, self.last = known, dict[str, list[Premise]]()
        self.ranges: dict[Tree, Premise] = {}
        """The premise that was made of each range of a sum or a quantifier."""

    def note(self, premises: Iterable[Premise]) -> None:
        """Keep the ranges and definitions of one sentence, but not its cases or its values."""
        found: dict[str, list[Premise]] = {}
        for premise in premises:
            ranging = premise.kind == "assume" and premise.about and premise.tree.op != "in"
            name = min(premise.subjects) if premise.kind == "define" else premise.about
            if not (ranging or premise.kind == "define") or premise.footing == "reported":
                continue
            general = not is_value(premise.tree) and not has_chance(premise.tree)
            if general and premise.role in ("let", "for", "where"):
                guess = replace(premise, role="recalled", footing="guessed", extent="sentence")
                found.setdefault(name, []).append(guess)
        self.last |= found

    def recalled(self, context: Premises, claim: Tree) -> Premises:
        """The context with a guess for each name that the claim depends on and that has none."""
        trees, seen = [claim], set[str]()
        for tree in trees:
            for name in [x for x in free_names(tree) if x not in seen]:
                seen.add(name)
                guesses = self._guesses(name, tree) if self._is_open(name, context) else []
                context = reduce(Premises.having, guesses, context)
                trees += [x.tree for x in context.of(name, "assume", "given")]
                for definition in context.of(name, "define")[-1:]:
                    trees.append(definition.tree)
                    seen |= {x.text for x in definition.tree.args[0].args} - {*free_names(claim)}
        return context

    def _is_open(self, name: str, context: Premises) -> bool:
        stated = (x for x in context.of(name, "assume") if x.tree.op != "typed")
        return not context.of(name, *_SETTLING) and all(
            bounded(x.tree) not in ("", name) for x in stated
        )

    def _guesses(self, name: str, tree: Tree) -> list[Premise]:
        if found := self.last.get(name):
            redescribed = self.known.context.of(name, "named", "unread", "guess", "assume")
            return [x for x in found if x.kind != "define" or not redescribed]
        binding = self.known.usual.get(name)
        placed = any(x.op == "name" and Tree("name", name) in x.args for x in walk(tree))
        if not binding or binding.args[1].op != "chain" or not placed:
            return []
        known, extent = self.known, range_of(binding)
        made = Premise("assume", frozenset([name]), known.sentence, known.place, extent, "recalled")
        return [self.ranges.setdefault(extent, replace(made, about=name, footing="guessed"))]
