"""What a paper has defined or assumed at one point, and the steps that it takes there."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Literal, NamedTuple

from exact.latex.papers.formulas import Formula
from exact.latex.papers.macros import Place
from exact.latex.papers.usage import Usage, base
from exact.latex.tree import TRUE, Tree, free_names, joined, node, operands, walk
from exact.latex.vocabulary import RELATIONS

Extent = Literal["sentence", "unit", "passage", "section", "chapter"]
Footing = Literal["standing", "guessed", "reported"]
"""Whether a premise reaches a later theorem: plainly, as a guess, or only as a doubt."""


@dataclass(frozen=True, eq=False)
class Premise:
    """One thing that is known of its `subjects`.

    | `kind` | `tree` |
    | --- | --- |
    | define | The equation, with the name and its places on the left |
    | assume, given, choice, event | The statement. A choice says what a selector minimises |
    | values | The set that every member of a function lies in |
    | domain | A list such as `X_1, ..., X_n`: the binding of its index, and its member |
    | random, independent, identical, plain, fixed, limit | Nothing. `plain`: any value is meant |
    | guess | A range that the paper only suggests, which serves if it states none |
    | count | Nothing. It ends a sum or a list, which suggests a whole number |
    | named | Nothing. Words that were not read introduced it, and may imply a range |
    | unread | Nothing. Its subjects have a property that was not read; with none, any name may |
    """

    kind: str
    subjects: frozenset[str]
    sentence: str
    place: Place
    tree: Tree = TRUE
    role: str = ""
    extent: Extent = "chapter"
    about: str = ""
    """The name whose range it gives, if that is all it does."""
    source: "Premise | None" = None
    """The premise that it follows from, if the paper does not state it."""
    written: Tree | None = None
    """The statement as it stands, if a quantifier was put around it unasked."""
    footing: Footing = "standing"
    serial: int = field(default_factory=count().__next__)
    """Orders the premises as the paper does."""

    @cached_property
    def mentioned(self) -> frozenset[str]:
        return self.subjects.union(mentions(self.tree))


@dataclass(frozen=True)
class Premises:
    """The premises in force, by the base of each subject. Adding one makes a new context."""

    index: Mapping[str, tuple[Premise, ...]] = field(default_factory=dict)

    def having(self, premise: Premise) -> "Premises":
        keys = {*map(base, premise.subjects)} or {""}
        return Premises({**self.index, **{x: (*self.index.get(x, ()), premise) for x in keys}})

    def without(self, ended: Callable[[Premise], bool], name: str | None = None) -> "Premises":
        """Without the premises that have ended, or only those of them that `name` has."""
        among = self.index.values() if name is None else [self.index.get(base(name), ())]
        gone = {premise for premises in among for premise in premises if ended(premise)}
        keys = {base(x) for premise in gone for x in premise.subjects or [""]}
        kept = {key: tuple(x for x in self.index[key] if x not in gone) for key in keys}
        return Premises({**self.index, **kept}) if gone else self

    def of(self, name: str, *kinds: str) -> list[Premise]:
        """The premises of these kinds about the name. What is said in words covers any places."""
        return [
            premise
            for premise in self.index.get(base(name), ())
            if premise.kind in kinds
            and (not name or name in premise.subjects or premise.kind in _OF_BASES)
        ]

    def __contains__(self, premise: Premise) -> bool:
        return premise in self.index.get(base(min(premise.subjects, default="")), ())

    def __iter__(self) -> Iterator[Premise]:
        return iter(dict.fromkeys(x for premises in self.index.values() for x in premises))


_OF_BASES = ("values", "domain", "random", "independent", "identical", "plain", "unread")
DESCRIBING = ("define", "assume", "given", "choice", "values", "plain", "random", "guess")


class PaperStep(NamedTuple):
    """One link of a chain, or any other statement, that the paper asserts."""

    tree: Tree
    context: Premises
    formula: Formula
    sentence: str
    place: Place
    cited: tuple[str, ...]
    """The labels and titles that its proof has mentioned so far."""
    confidence: Tree | None = None
    """The probability with which it is said to hold."""
    hedge: str = ""
    """Why the paper may not assert just this."""
    likely: bool = False
    """Whether the paper may mean it only on a likely event."""
    concludes: bool = False
    """Whether it is what a theorem states."""
    trusted: bool = False
    """Whether it is stated without proof, or cannot be checked."""


class Note(NamedTuple):
    """Something that was not read or not used."""

    place: Place
    text: str


@dataclass(eq=False)
class Unit:
    """A theorem with its proof, an example, or the text between such things."""

    title: str
    kind: str
    place: Place
    usage: Usage
    steps: list[PaperStep] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    premises: list[Premise] = field(default_factory=list)
    """Those that are stated in it."""
    unchecked: list[Note] = field(default_factory=list)
    """The sentences of a theorem that may state more than its steps do."""
    labels: set[str] = field(default_factory=set)
    cited: list[str] = field(default_factory=list)
    """What its statement refers to."""
    context: Premises = field(default_factory=Premises)
    """What was in force at the end of its statement."""


def key(tree: Tree) -> str:
    """A name, or the text of an opaque term after a question mark, or else ""."""
    if tree.op == "unknown":
        return "?" + "".join(tree.text.split())
    return tree.text if tree.op == "name" else ""


def mentions(tree: Tree) -> dict[str, Tree]:
    """The free names and the opaque terms, by their `key`."""
    return free_names(tree) | {key(x): x for x in walk(tree) if x.op == "unknown"}


def is_definition(tree: Tree) -> bool:
    """Whether it has the form of one: a name, with names in its places, equals something else."""
    if tree.op != "chain" or tree.args[0].op != "name" or tree.args[1].text not in ("=", ":="):
        return False
    name, value = operands(tree)[:2]
    plain = all(x.op == "name" and not x.args for x in name.args) and len({*name.args}) == len(
        name.args
    )
    return plain and name.text not in free_names(value)


def is_value(tree: Tree) -> bool:
    if tree.op != "chain" or [link.text for link in tree.args[1:]] != ["="]:
        return False
    name, value = operands(tree)
    return name.op == "name" and not free_names(value) and value.op != "unknown"


def is_recurrence(tree: Tree) -> bool:
    """Whether it gives a member of a sequence by an earlier one, as in `x[t + 1] = x[t]/2`."""
    if tree.op != "chain" or [x.text for x in tree.args[1:]] not in (["="], [":="]):
        return False
    member, value = operands(tree)
    earlier = free_names(value).get(member.text) if member.op == "name" else None
    return bool(earlier and "sum" in {x.op for x in (*member.args, *earlier.args)})


def listed_place(listing: Tree, family: str) -> int:
    """Which place of the family a list runs through. It is the last of what depends on a list."""
    variable = listing.args[0].args[0]
    uses = (x for x in walk(listing.args[-1]) if x.op == "name" and x.text == family)
    return next((x.args.index(variable) for x in uses if variable in x.args), -1)


def bounded(tree: Tree) -> str:
    """The name that the statement gives a range, or a bound in terms of other names, or ""."""
    inequality = tree.op == "chain" and tree.args[1].text in ("<", "<=", ">", ">=")
    name = ranged(tree) or (tree.args[0] if inequality and len(tree.args) == 2 else TRUE)
    return name.text if name.op == "name" else ""


def ranged(tree: Tree) -> Tree | None:
    """The name that the statement gives a range or a value, if it says no more than that."""
    if tree.op in ("typed", "in"):
        return tree.args[0] if tree.args[0].op == "name" else None
    if tree.op in ("or", "not", "and"):
        names = {*map(ranged, tree.args)}
        return names.pop() if len(names) == 1 else None
    if tree.op != "chain" or len(tree.args) > 3 or not {x.text for x in tree.args[1:]} <= RELATIONS:
        return None
    sides = operands(tree)
    name = sides.pop(1 if len(sides) == 3 or sides[0].op != "name" else 0)
    others = [x for side in sides for x in free_names(side).values()]
    if len(sides) == 2:
        return (
            name
            if name.op == "name"
            and not any(x.args for x in others)
            and tree.args[1].text in ("<", "<=", ">", ">=")
            else None
        )
    plain = not others or (sides == others and not others[0].args and not name.args)
    return name if name.op == "name" and plain and sides[0].op != "unknown" else None


def range_of(binding: Tree) -> Tree:
    variable, extent, _ = binding.args
    whole = node("typed", "int", variable, variable) if binding.text == "int" else TRUE
    return joined("and", [whole, extent])


def is_list(tree: Tree) -> bool:
    r"""Whether it is a list of members such as `X_1, \dots, X_n`."""
    return (tree.op, tree.text) == ("binder", "set") and tree.args[-1] != tree.args[0].args[0]
