"""Infers the types of one block's names from their use, and gives each its plain spelling."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, count

from exact.latex import sets
from exact.latex.papers.hypotheses import is_chance
from exact.latex.papers.usage import Usage, base
from exact.latex.plain import text_of
from exact.latex.tree import (
    TRUE,
    Tree,
    free_names,
    infix,
    joined,
    node,
    operands,
    rewritten,
    substituted,
    variables,
    walk,
)
from exact.latex.vocabulary import words
from exact.terms.typography import GREEK

_ONE = Tree("number", "1")
_WHOLE_CALLS = ("ceil", "floor", "count", "indicator", "factorial", "choose")
_RESERVED = words("""sum prod inf sup min max log exp abs sqrt count rank ceil floor Var in as by
    from and or not given if set int real index true false finite sample show let random""")
_KINDS = {
    "norm": r"\\\||\\lVert|\\Vert",
    "integral": r"\\int",
    "inner": r"\\langle|\\top",
    "cases": "cases",
}
_MEASURES = {*GREEK.values(), *"txyz"} - {"theta", "ell"}
"""Letters that are real unless they are members of a set."""
_BINARY_KL = "{0}*log({0}/{1}) + (1 - {0})*log((1 - {0})/(1 - {1}))"


class Types:
    """A slot is a name, a place of a name, or a bound variable, which is renamed `x#1`."""

    def __init__(
        self, usage: Usage, definitions: Mapping[str, Tree], random: set[str], counts: set[str]
    ) -> None:
        self.counts = counts
        """The names that the text in force uses as the end of a sum or a list."""
        self.usage, self.random = usage, set(random)
        self.sets = {name: x for name, x in definitions.items() if sets.is_set(operands(x)[1])}
        self.defined = {name: x for name, x in definitions.items() if name not in self.sets}
        self.parents: dict[str, str] = {}
        self.tags: dict[str, set[str]] = defaultdict(set)
        """What each slot is used as. "number" and "index" spread to the slots that it meets."""
        self.arguments: dict[str, list[Tree]] = defaultdict(list)
        self.places: dict[str, int] = {}
        """The free names in the order of their first use, and how many places each has."""
        self.opaque: dict[tuple[str, ...], str] = {}
        self.serial, self.spellings = count(1), dict[str, str]()
        self.values: dict[str, Tree] = {}
        self.parameters: dict[str, list[str]] = {}
        """Those of each definition. What is passed for a whole number is one."""

    def statement(self, tree: Tree) -> Tree:
        """Note the uses in a statement, and give it in the form that `text` takes."""
        tree = self._renamed(rewritten(tree, self._without_sets), {}, False)
        self._visit(tree, "statement")
        return tree

    def definition(self, equation: Tree) -> Tree:
        name, value = operands(equation)
        if len(name.args) == 2 and value.op == "sum" and _is_binary_kl(name, value):
            value = node("call", "binary_kl", value, *name.args)
        scope = {x.text: f"{x.text}#{next(self.serial)}" for x in name.args}
        name, value = (
            self._renamed(rewritten(x, self._without_sets), scope, False) for x in (name, value)
        )
        stated = self.usage.states(value)
        self._visit(name, "statement" if stated else "")
        self._visit(value, "statement" if stated else "")
        if not stated:
            self._meet(name.text, value)
        self.values[name.text] = value
        self.parameters[name.text] = [x.text for x in name.args]
        return infix("chain", equation, name, "=", value)

    def _without_sets(self, tree: Tree) -> Tree:
        """A set that is defined is written out."""
        of = (
            tree.args[-1]
            if tree.op == "in" or (tree.text in ("count", "finite") and tree.op == "call")
            else None
        )
        if tree.op == "binding":
            return sets.binding(tree.args[0], joined("and", tree.args[1:]), tree.text)
        if not of or of.text not in self.sets or of.op != "name":
            return tree
        name, value = operands(self.sets.pop(of.text))
        value = rewritten(value, self._without_sets)
        self.sets[of.text] = infix("chain", name, name, "=", value)
        value = substituted(value, {x.text: arg for x, arg in zip(name.args, of.args, strict=True)})
        return (
            sets.member(tree.args[0], value)
            if tree.op == "in"
            else sets.counted(tree.text, value, "k")
        )

    def _renamed(self, tree: Tree, scope: dict[str, str], inside_chance: bool) -> Tree:
        if tree.op == "averaged" and self._averages_all(tree):
            tree = tree.args[0]
        if tree.op in ("unknown", "averaged", "order"):
            return self._unknown(tree, scope, inside_chance)
        if tree.op == "name" and not tree.args:
            return node("name", scope.get(tree.text, tree.text), tree)
        if (
            tree.op == "limit"
            and tree.args[1].op == "chain"
            and operands(tree.args[1])[-1].op == "order"
        ):
            left, order = operands(tree.args[1])
            tree = tree.having(
                tree.args[0],
                infix("chain", order, left, "=", node("call", order.text, order, *order.args)),
            )
        scope = scope | {x: f"{x}#{next(self.serial)}" for x in variables(tree)}
        inside_chance |= is_chance(tree)
        return tree.having(*(self._renamed(arg, scope, inside_chance) for arg in tree.args))

    def _averages_all(self, tree: Tree) -> bool:
        """Whether the subscript of an expectation names all that is random in it."""
        letters = {x.text for x in tree.args[1].args}
        letters = letters.union(*(self.usage.tuples.get(x, ()) for x in letters))
        pending, seen = list(free_names(tree.args[0])), set[str]()
        for name in pending:
            seen.add(name)
            pending += (
                {*free_names(self.defined[name])} - seen - {*pending}
                if name in self.defined
                else ()
            )
        random = (self.usage.observed.get(x, x) for x in seen & self.random - {*self.defined})
        unread = any(x.op == "unknown" for x in walk(tree.args[0]))
        nested = any(x.op == "averaged" for x in walk(tree.args[0]))
        return all(self.usage.letter(x) in letters for x in random) and not unread and not nested

    def _unknown(self, tree: Tree, scope: dict[str, str], inside_chance: bool) -> Tree:
        """A name of its own, with a place for each bound variable that it may depend on."""
        letters = {self.usage.letter(x.text) for x in walk(tree) if x.op in ("letter", "name")}
        bound = [
            x
            for x in scope
            if self.usage.letter(x) in letters
            or (x == "i" and any(y.text[-1:] == "@" for y in walk(tree)))
        ]
        # Two rates that look alike need not be equal.
        text = tree.text if tree.op != "order" else f"{tree.text}(...), number {next(self.serial)}"
        kind = next((kind for kind, pattern in _KINDS.items() if re.search(pattern, text)), "term")
        name = f"{kind}{len(self.opaque) + 1} {'(' * len(bound)}".strip()
        name = self.opaque.setdefault((text, *bound), name)
        if inside_chance or letters & {
            self.usage.letter(self.usage.observed.get(x, x)) for x in self.random
        }:
            self.random.add(name)
        return node("name", name, tree, *(node("name", scope[x], tree) for x in bound))

    def _root(self, slot: str) -> str:
        while slot in self.parents:
            slot = self.parents[slot]
        return slot

    def _meet(self, slot: str, tree: Tree) -> None:
        """The slot and the term are both numbers or both indices."""
        if tree.op != "name":
            self.tags[slot].add("number")
        elif (first := self._root(slot)) != (second := self._root(tree.text)):
            self.parents[first] = second

    def _whole(self, tree: Tree) -> None:
        if tree.op == "name":
            self.tags[tree.text].add("int")
        elif tree.op in ("sum", "product", "sign") or (tree.op == "link" and tree.text != "/"):
            for arg in tree.args:
                self._whole(arg)

    def _visit(self, tree: Tree, wanted: str) -> None:
        """`wanted` is "number", "statement", "set", or "" for a number or an index."""
        stated = self.usage.states(tree) or tree.op == "typed"
        if tree.op == "name":
            self._name(tree, wanted)
        elif sets.is_set(tree) or wanted == "set":
            raise tree.error("a set or a tuple cannot stand here")
        elif stated != (wanted == "statement") and tree.op not in ("link", "given"):
            raise tree.error(f"expected {'a statement' if wanted == 'statement' else 'a number'}")
        elif tree.op == "typed":
            self._visit(tree.args[0], "number")
            self.tags[tree.args[0].text].add(tree.text)
        elif tree.op == "in":
            self._visit(tree.args[0], "")
            self._visit(tree.args[1], "set")
            self._meet(f"{tree.args[1].text}/member", tree.args[0])
            self.arguments[f"{tree.args[1].text}/member"].append(tree.args[0])
            self.tags[tree.args[0].text] |= {"index", "member"}
        elif tree.op in ("binder", "limit"):
            self._binder(tree)
        elif (
            tree.op == "chain"
            and {x.text for x in tree.args[1:]} <= {"=", "!="}
            and all(x.op == "name" for x in operands(tree))
        ):
            if any(self.usage.sort(x.text) == "set" for x in operands(tree)):
                raise tree.error("an equation between sets is not read")
            for side in operands(tree):
                self._visit(side, "")
                self._meet(tree.args[0].text, side)
        else:
            self._whole(tree.args[1]) if (tree.op, tree.text) == ("call", "sample") else None
            logical = tree.op in ("and", "or", "implies", "not") or (
                tree.op == "call" and tree.text in ("P", "indicator")
            )
            inner = (
                "statement"
                if logical
                else "set"
                if tree.op == "call" and tree.text in ("count", "finite")
                else "number"
            )
            for place, arg in enumerate(tree.args):
                self._visit(arg, inner if tree.op != "given" else "statement" if place else wanted)

    def _name(self, use: Tree, wanted: str) -> None:
        self.tags[use.text].add(wanted)
        if "#" not in use.text:
            self.places.setdefault(use.text, len(use.args))
        for place, (mark, arg) in enumerate(zip(use.text.partition(" ")[2], use.args, strict=True)):
            slot = f"{use.text}/{place}"
            self._visit(arg, "")
            self._meet(slot, arg)
            self.arguments[slot].append(arg)
            self.tags[slot].add("number" if mark == "@" else "index")
            for name in (
                free_names(arg) if mark != "(" and not any(x.text == "/" for x in walk(arg)) else ()
            ):
                self.tags[name].add("subscript")

    def _binder(self, tree: Tree) -> None:
        for binding in tree.args[:-1]:
            variable, extent, guard = binding.args
            summed = tree.text in ("sum", "prod", "count", "finite", "independent")
            self.tags[variable.text] |= {
                "index",
                binding.text,
                "summed" * summed,
                "number" * bool(binding.text),
            }
            for part in (extent, guard):
                self._visit(part, "statement")
            if extent.op == "chain" and (summed or binding.text == "int"):
                for end in operands(extent):
                    self._whole(end)
        stated = tree.op == "limit" or tree.text in ("forall", "exists", "count", "finite")
        self._visit(tree.args[-1], "statement" if stated else "number")

    def settle(self) -> None:
        """Decide the types, once every statement has been noted."""
        self.shared: dict[str, set[str]] = defaultdict(set)
        for slot, tags in self.tags.items():
            self.shared[self._root(slot)] |= tags & {"number", "index", "member"}
            letter = self.usage.letter(slot.partition("#")[0])
            self.shared[self._root(slot)] |= {"measure"} if letter in _MEASURES else set()
            if len(tags & {"number", "statement", "set"}) > 1:
                raise Tree("name").error(f"{base(slot)} is used as two kinds of thing")
        for name, parameters in self.parameters.items():
            for place, parameter in enumerate(parameters):
                if self.sort(parameter) == "int":
                    for argument in self.arguments[f"{name}/{place}"]:
                        self.tags[argument.text].add("subscript")
        variables_ = dict.fromkeys(x.partition("#")[0] for x in self.tags if "#" in x)
        for name in sorted({**variables_, **self.places}, key=lambda x: len(x) - len(base(x))):
            stem = re.sub(r"\W", "", base(name).replace("varepsilon", "eps")) or "x"
            barred = {
                *self.spellings.values(),
                *_RESERVED,
                *(("P", "E", "O", "o") if " " in name else ()),
            }
            options = chain([stem, stem + "_of"], (f"{stem}_{number}" for number in count(2)))
            self.spellings[name] = next(x for x in options if x not in barred)

    def sort(self, slot: str) -> str:
        tags, shared = self.tags[slot], self.shared[self._root(slot)]
        if "number" not in shared:
            counted = "member" in shared or "measure" not in shared or "summed" in tags
            return "index" if "index" in shared and counted else "real"
        if slot in self.arguments:
            return "int" if all(map(self.is_whole, self.arguments[slot])) else "real"
        letter, bound = self.usage.letter(slot.partition("#")[0]), "#" in slot
        counts = (
            "subscript" in tags
            or (slot in self.counts and slot not in self.values)
            or (bound and letter in "ijklmn")
        )
        guessed = counts and (len(letter) == 1 or letter == "ell") and "real" not in tags
        return "int" if tags & {"int", "summed"} or guessed else "real"

    def is_whole(self, tree: Tree, seen: frozenset[str] = frozenset()) -> bool:
        if tree.op == "name":
            if self.sort(tree.text) == "int":
                return True
            value = self.values.get(tree.text) if tree.text not in seen else None
            return bool(value and self.is_whole(value, seen | {tree.text}))
        if tree.op in ("sum", "product", "sign") or (tree.op == "link" and tree.text != "/"):
            return all(self.is_whole(arg, seen) for arg in tree.args)
        return tree.text.isdigit() if tree.op == "number" else tree.text in _WHOLE_CALLS

    def declared_type(self, name: str) -> str:
        places, tags = [self.sort(f"{name}/{i}") for i in range(self.places[name])], self.tags[name]
        if "set" in tags and not self._is_index_set(name):
            places.append(self.sort(f"{name}/member"))
        result = (
            "set"
            if self._is_index_set(name)
            else "int"
            if tags & {"set", "statement"}
            else self.sort(name)
        )
        return f"{', '.join(places)} -> {result}" if places else result

    def _is_index_set(self, name: str) -> bool:
        return (
            "set" in self.tags[name] and "number" not in self.shared[self._root(f"{name}/member")]
        )

    def head(self, name: Tree) -> str:
        """The left side of a `define`."""
        sorts = [self.sort(f"{name.text}/{i}") for i in range(len(name.args))]
        places = [
            f"{sort} {self.text(x)}".removeprefix("index ")
            for sort, x in zip(sorts, name.args, strict=True)
        ]
        return self.spellings[name.text] + f"[{', '.join(places)}]" * bool(places)

    def text(self, tree: Tree, least: int = 0) -> str:
        return text_of(rewritten(rewritten(tree, self._typed), self._spelt), least)

    def _typed(self, tree: Tree) -> Tree:
        """A set of numbers is written as 1 at its members, and so is an undefined event."""
        match tree.op:
            case "typed":
                if tree.text == "int" and not self.is_whole(tree.args[0]):
                    raise tree.error("only a name can be said to be a whole number")
                return TRUE
            case "and":
                return joined("and", tree.args)
            case "binding":
                sort = self.sort(tree.args[0].text)
                found = sets.binding(
                    tree.args[0], joined("and", tree.args[1:]), "" if sort == "index" else sort
                )
                if (
                    found.args[1].op == "chain"
                    and sort == "int"
                    and not all(map(self.is_whole, operands(found.args[1])))
                ):
                    return found.having(found.args[0], TRUE, joined("and", found.args[1:]))
                return found
            case "in" if not self._is_index_set(tree.args[1].text):
                return infix(
                    "chain", tree, tree.args[1].having(*tree.args[1].args, tree.args[0]), "=", _ONE
                )
            case "call" if tree.text in ("count", "finite") and not self._is_index_set(
                tree.args[0].text
            ):
                raise tree.error("only a set of indices is counted")
            case "name" if "statement" in self.tags[tree.text] and tree.text not in self.values:
                return infix("chain", tree, tree, "=", _ONE)
        return tree

    def _spelt(self, tree: Tree) -> Tree:
        if tree.op != "name":
            return tree
        return node("name", self.spellings[tree.text.partition("#")[0]], tree, *tree.args)


def _is_binary_kl(name: Tree, value: Tree) -> bool:
    """Its formula is undefined at 0 and 1, where every paper means the limit."""
    plain = all(
        x.op not in ("unknown", "averaged", "interval", "constant", "order") and not sets.is_set(x)
        for x in walk(value)
    )
    return plain and text_of(value) == _BINARY_KL.format(*(x.text for x in name.args))


def ordered(values: Mapping[str, Tree]) -> Sequence[str]:
    """The definitions that can be written one after another, each after those that it uses."""
    done: list[str] = []
    while ready := [
        x
        for x in values
        if x not in done and all(y in done or y not in values for y in free_names(values[x]))
    ]:
        done += ready
    return done
