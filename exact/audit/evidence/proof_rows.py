"""Terms and inferences as flat tables of plain data, in which a row refers to earlier rows."""

import re
from collections.abc import Callable, Container, Sequence
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from flint import fmpq, fmpz

from exact.base import limits
from exact.base.errors import InputError
from exact.base.text import brief, quoted
from exact.kernel.certificate import Proof, in_order
from exact.terms import term as terms
from exact.terms.binders import args_at, bind
from exact.terms.literals import NUMERAL, read_numeral
from exact.terms.quantities import FORMULAS
from exact.terms.signature import BINDERS
from exact.terms.sorts import BASES, Sort, arrow, parts
from exact.terms.term import Term

T = TypeVar("T")
_RATIONAL = re.compile(r"(-?[0-9]+)(?:/([1-9][0-9]*))?")


class TableWriter:
    """Gives each term and each inference its row, once."""

    def __init__(self) -> None:
        self.terms: list[list[Any]] = []
        self.inferences: list[list[Any]] = []
        self._places: dict[Any, int] = {}

    def term(self, term: Term) -> int:
        stack = [(term, _written(term))]
        while stack:
            node, inner = stack[-1]
            if node in self._places:
                stack.pop()
            elif waiting := [part for part in inner if part not in self._places]:
                stack += ((part, _written(part)) for part in reversed(waiting))
            else:
                self._places[node] = len(self.terms)
                self.terms.append(self._row(node, [self._places[part] for part in inner]))
        return self._places[term]

    def _row(self, node: Term, args: list[int]) -> list[Any]:
        match node.op:
            case "num":
                return ["num", str(node.value)]
            case "var":
                return ["var", node.value, *parts(node.sort)]
            case "at":
                return ["apply", *args]
            case "~":
                return ["~", node.value, args[0]]
        return [node.op, *args]

    def proof(self, proof: Proof) -> int:
        for step in in_order(proof, done=self._places):
            premises = tuple(self._places[premise] for premise in step.premises)
            row = step.rule, self.term(step.claim), premises, tuple(map(self.term, step.terms))
            if row not in self._places:
                self._places[row] = len(self.inferences)
                self.inferences.append(list(row))
            self._places[step] = self._places[row]
        return self._places[proof]


def _written(node: Term) -> Sequence[Term]:
    """A binder is written with a name for its variable, which no binder inside it shares."""
    if node.op not in BINDERS:
        return (node.function, *node.args) if node.function else node.args
    name = terms.variable(f"bound#{node.scopes}", node.value)
    return name, *args_at(node, name)


def pick(rows: Sequence[T], place: object) -> T:
    if type(place) is not int or not 0 <= place < len(rows):
        raise InputError(f"{quoted(place)} refers to no earlier row of its table")
    return rows[place]


def _sort(name: object) -> Sort:
    if name not in BASES:
        raise InputError(f"{quoted(name)} is not a type")
    return BASES[BASES.index(name)]


class TableReader:
    """Builds the rows again through the checked constructors. Raises `InputError` on a bad row."""

    def __init__(self, term_rows: Sequence[object], inference_rows: Sequence[object]) -> None:
        self._terms: list[Term] = []
        self._proofs: list[Proof] = []
        self.extend(term_rows, inference_rows)

    def __len__(self) -> int:
        return len(self._terms) + len(self._proofs)

    def extend(self, term_rows: Sequence[object], inference_rows: Sequence[object]) -> None:
        where = ""
        try:
            for place, row in enumerate(term_rows, len(self._terms)):
                where = f"term {place}"
                self._terms.append(self._term(row))
            for place, row in enumerate(inference_rows, len(self._proofs)):
                where = f"inference {place}"
                self._proofs.append(self._inference(row))
        except InputError as error:
            raise InputError(f"{where}: {brief(error, 200)}") from None

    def term(self, place: object) -> Term:
        return pick(self._terms, place)

    def proof(self, place: object) -> Proof:
        return pick(self._proofs, place)

    def _term(self, row: object) -> Term:
        match row:
            case ["num", str(text)] if ratio := _RATIONAL.fullmatch(text):
                return terms.number(fmpq(fmpz(ratio[1]), fmpz(ratio[2] or 1)))
            case ["var", str(name), *sorts] if 0 < len(sorts) <= limits.NESTING:
                return terms.variable(name, arrow(*map(_sort, sorts)))
            case ["apply", function, *places] if places:
                return terms.application(self.term(function), *map(self.term, places))
            case ["at", str(name), *places] if 0 < len(places) <= limits.NESTING:  # versions 1, 2
                sort = _sort(places.pop() if isinstance(places[-1], str) else "real")
                return terms.member(name, *map(self.term, places), sort=sort)
            case ["~", str(printed), left] if "x" not in printed.lower() and (
                numeral := NUMERAL.fullmatch(printed.removeprefix("-"))
            ):
                value = read_numeral(numeral) * (-1 if printed[0] == "-" else 1)
                return terms.rounds_to(self.term(left), terms.number(value), printed)
            case ["call", str(name), *places] if name in FORMULAS:  # versions 1 and 2
                return terms.apply(name, *map(self.term, places))
            case [str(op), name, *args] if op in BINDERS:
                return bind(op, self.term(name), *map(self.term, args))
            case [str(op), *args]:
                return terms.build(op, *map(self.term, args))
        raise InputError("this is not the row of a term")

    def _inference(self, row: object) -> Proof:
        match row:
            case [str(rule), claim, [*premises], [*read]]:
                proofs = tuple(map(self.proof, premises))
                given = [*map(self.term, read)]
                given = _with_function_variables(given) if rule == "instantiate" else given
                # Version 2 had a second name for each row of the tables at the sort `int`.
                return _interned(rule.removesuffix("_int"), self.term(claim), proofs, tuple(given))
        raise InputError("this is not the row of an inference")


class LazyTables(TableReader):
    """Builds only the rows that are asked for. It is for our own files, whose rows are in order."""

    def __init__(self, term_rows: Sequence[Any], inference_rows: Sequence[Any]) -> None:
        self._term_rows, self._inference_rows = term_rows, inference_rows
        self._built_terms: dict[Any, Term] = {}
        self._built_proofs: dict[Any, Proof] = {}

    def term(self, place: object) -> Term:
        for at in _needed(place, self._built_terms, lambda at: self._term_rows[at]):
            self._built_terms[at] = self._term(self._term_rows[at])
        return self._built_terms[place]

    def proof(self, place: object) -> Proof:
        for at in _needed(place, self._built_proofs, lambda at: self._inference_rows[at][2]):
            self._built_proofs[at] = self._inference(self._inference_rows[at])
        return self._built_proofs[place]


def _needed(place: Any, built: Container[int], row: Callable[[int], Sequence[object]]) -> list[int]:
    """In order, the rows that are still to be built for this one. Their numbers refer to others."""
    found: set[int] = set()
    stack = [place]
    while stack:
        if (at := stack.pop()) not in built and at not in found:
            found.add(at)
            stack += (cell for cell in row(at) if isinstance(cell, int))
    return sorted(found)


_proofs: WeakValueDictionary[object, Proof] = WeakValueDictionary()


def _interned(rule: str, claim: Term, premises: tuple[Proof, ...], read: tuple[Term, ...]) -> Proof:
    """One object for equal inferences, whatever table holds them, so the kernel checks it once."""
    # The value keeps its premises alive, so their ids cannot pass to others while the key stands.
    key = rule, claim, tuple(map(id, premises)), read
    return _proofs.setdefault(key, Proof(rule, claim, premises, read))


def _with_function_variables(pairs: list[Term]) -> list[Term]:
    """Versions 1 and 2 named a family by a lambda around a member, or by a pair of members."""
    for place in range(0, len(pairs) - 1, 2):
        old, new = pairs[place : place + 2]
        if old.op == new.op == "at":
            pairs[place + 1] = new.function
        while old.op == "fun":
            [old] = old.args
        pairs[place] = old.function or old
    return pairs
