"""The ranges that a paper leaves unsaid, and why a counterexample may not be one to the paper."""

from collections import Counter
from collections.abc import Iterable, Iterator

from exact.latex.papers.hypotheses import has_chance
from exact.latex.papers.plans import ONE, ZERO, Knowledge, Plan, unquantified
from exact.latex.papers.premises import Premise, bounded, is_definition, is_value, range_of, ranged
from exact.latex.papers.trusting import is_marked
from exact.latex.papers.usage import base
from exact.latex.tree import (
    TRUE,
    Tree,
    free_names,
    infix,
    operands,
    substituted,
    walk,
)

_POLYNOMIAL = ("link", "product", "sign", "name", "number")


class Caveats(Knowledge):
    def _guess_ranges(self) -> None:
        """Papers leave unsaid that there is an observation, and that a divisor is not 0."""
        plan = self.result
        limited = {x.about for x in plan.premises.values() if x.tree.op != "typed"}
        related = {
            x
            for premise in plan.premises.values()
            if premise.tree.op != "typed" and not has_chance(premise.tree)
            for x in _constrained_alone(premise.tree)
        }
        divisors = {x.text for part in walk(*plan.trees()) for x in _divisors(part)}
        for name, use in plan.names.items():
            if name in limited or use.args or name in plan.definitions or name in plan.random:
                continue
            counts = name in self.usage.ends and len(name) == 1
            if suggested := self.context.of(name, "guess"):
                plan.premises[suggested[-1].tree] = suggested[-1]
            elif not counts and (ranges := self._ranges_of_index(use)):
                self._guess(name, ranges[0], "the other members are not described")
            elif counts and not self._counts_here(name):
                plan.doubts[f"{name} counts terms elsewhere, and has no range here"] = None
            elif counts or (name in divisors - related and not self.usage.sort(name)):
                relation = ">=" if counts else "!=" if self.context.of(name, "plain") else ">"
                tree = infix("chain", use, use, relation, ONE if counts else ZERO)
                reason = "it counts terms" if counts else "the paper divides by it"
                self._guess(name, tree, reason)

    def _counts_here(self, name: str) -> bool:
        ranges = (x for x in walk(*self.result.trees()) if x.op == "binding" or x.text == "sample")
        return bool(self.context.of(name, "count")) or any(name in free_names(x) for x in ranges)

    def _guess(self, name: str, tree: Tree, reason: str) -> None:
        self.result.premises[tree] = Premise(
            "guess", frozenset([name]), f"a guess, as {reason}", self.step.place, tree, "use"
        )

    def _ranges_of_index(self, index: Tree) -> list[Tree]:
        """The ranges over which the premises describe the families that have this index."""
        plan = self.result
        particular = len(index.text) == 1 or is_marked(index.text, self.usage)
        if not particular or self.context.of(index.text, "choice"):
            return []
        uses = (x for x in walk(*plan.trees()) if x.op == "name" and index in x.args)
        places = {(x.text, x.args.index(index)) for x in uses}
        return [
            substituted(range_of(binding), {binding.args[0].text: index})
            for binder in walk(*plan.trees()[:-1])
            if (binder.op, binder.text) == ("binder", "forall")
            for binding in binder.args[:-1]
            if binding.args[1] != TRUE
            and {*free_names(binding.args[1])} - {binding.args[0].text} <= {*plan.names}
            for use in walk(binder.args[-1])
            if any(use.text == name and use.args[i] == binding.args[0] for name, i in places)
        ]

    def _find_doubts(self) -> None:
        plan = self.result
        mentioned = {
            x
            for tree, premise in plan.premises.items()
            if premise.kind != "guess"
            and premise.role != "claim"
            and not ranged(unquantified(tree))
            for x in free_names(tree)
        }
        bounding = {
            x for tree in plan.premises if ranged(unquantified(tree)) for x in free_names(tree)
        }
        others = (x for x in plan.trees()[:-1] if not ranged(x))
        idle = cancelled(plan.claim) - {x for tree in others for x in free_names(tree)}
        for name in ("", *plan.names):
            for premise in self.context.of(name, "unread") if not self.valued else ():
                if name not in idle and not self._has_known_law(name):
                    plan.doubts[premise.sentence] = premise
        for tree, premise in plan.premises.items():
            if _is_of_one_member(tree, premise, plan):
                plan.doubts[f"this is stated of one member only: {premise.sentence}"] = premise
        for name in plan.names if not self.valued else ():
            if (
                (found := self.context.of(name, "define"))
                and name not in plan.definitions
                and not self._averaged(found[-1])
            ):
                plan.doubts[
                    f"the definition of {base(name)} is left out, as it is given values"
                ] = found[-1]
        unknown = [
            x
            for x in plan.names
            if x not in idle and not self.valued and self._is_vague(x, mentioned, bounding)
        ]
        if listed := ", ".join(sorted({*map(base, unknown)})):
            plan.doubts[f"nothing that was read says what these are: {listed}"] = None

    def _has_known_law(self, name: str) -> bool:
        """Whether it has two values and a mean, so that no words could say more of its law."""
        stated = [unquantified(x.tree) for x in self.context.of(name, "assume", "given")]
        binary = any(x.op == "or" and len(x.args) == 2 and ranged(x) for x in stated)
        mean = any(x.op == "chain" and x.args[1].text == "=" and has_chance(x) for x in stated)
        return binary and mean and (" " not in name or bool(self.context.of(name, "independent")))

    def _is_vague(self, name: str, related: set[str], bounding: set[str]) -> bool:
        """Whether the paper may mean more by it than the premises say."""
        if self.context.of(name, "named") and not self._is_described(name) and " " not in name:
            return name not in self.usage.ends
        if name in related or name in self.usage.ends:
            return False
        if is_marked(name, self.usage) and not self.context.of(name, "define", "choice", "plain"):
            return not any(x.role == "define" for x in self.context.of(name, "assume"))
        return not self._is_described(name) and not (name in bounding and " " not in name)


def cancelled(claim: Tree) -> set[str]:
    """The names that occur only in summands which both sides have."""
    if claim.op != "chain" or len(claim.args) != 2:
        return set()
    left, right = (
        Counter([Tree("link", "+", x.args[:1]), *x.args[1:]] if x.op == "sum" else [x])
        for x in operands(claim)
    )
    rest = {x for part in (*(left - right), *(right - left)) for x in free_names(part)}
    plain = (x for x in left & right if all(y.op in _POLYNOMIAL and y.text != "/" for y in walk(x)))
    return {x for part in plain for x in free_names(part)} - rest


def _is_of_one_member(tree: Tree, premise: Premise, plan: Plan) -> bool:
    """Whether it speaks of `a[t]` for one `t` of no known range, where other members matter."""
    if premise.kind != "assume" or premise.role in ("if", "define"):
        return False
    ranges = {x.about for x in plan.premises.values()} | {*plan.definitions}
    defining = is_definition(unquantified(tree)) and not is_value(tree)
    loose = {x for x in free_names(tree) if len(x) == 1 and (x not in ranges or defining)}
    uses = {x for x in walk(tree) if x.op == "name" and loose & {y.text for y in x.args}}
    families = {x.text for x in uses}
    others = (
        x for part in (plan.claim, *(x.tree for x in plan.definitions.values())) for x in walk(part)
    )
    return any(x.op == "name" and x.text in families and x not in walk(tree) for x in others)


def _constrained_alone(tree: Tree) -> Iterable[str]:
    """The names that the statement may keep away from 0."""
    if tree.op in ("binder", "in"):
        return ()
    return [name] if (name := bounded(tree)) else free_names(tree)


def _divisors(tree: Tree) -> Iterable[Tree]:
    inverse = tree.op == "power" and operands(tree)[1].op == "sign"
    inverse = inverse and operands(tree)[1].args[0].op == "number"
    return _factors(tree.args[0]) if inverse or (tree.op, tree.text) == ("link", "/") else ()


def _factors(tree: Tree) -> Iterator[Tree]:
    if tree.op == "name":
        yield tree
    elif tree.op == "product":
        yield from (x for part in operands(tree) for x in _factors(part))
    elif tree.op == "power" or (tree.op, tree.text) == ("call", "sqrt"):
        yield from _factors(tree.args[0])
