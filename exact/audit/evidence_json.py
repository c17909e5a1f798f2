"""Terms and inferences as flat tables of plain data, in which a row refers to earlier rows."""

import re
from collections.abc import Sequence
from typing import Any, TypeVar

from flint import fmpq, fmpz

from exact.base.errors import InputError
from exact.base.text import brief
from exact.bounds.catalogue import DEFINITIONS
from exact.kernel.certificate import Proof, in_order
from exact.terms import term as terms
from exact.terms.binders import args_at, bind
from exact.terms.literals import NUMERAL, read_numeral
from exact.terms.term import Sort, Term

T = TypeVar("T")
_SORTS: dict[str, Sort] = {sort: sort for sort in ("real", "int", "index", "outcome")}
_RATIONAL = re.compile(r"(-?[0-9]+)(?:/([1-9][0-9]*))?")


class TableWriter:
    """Gives each term and each inference its row, once."""

    def __init__(self) -> None:
        self.terms: list[list[Any]] = []
        self.inferences: list[list[Any]] = []
        self._places: dict[object, int] = {}

    def term(self, term: Term) -> int:
        stack = [(term, _parts(term))]
        while stack:
            node, parts = stack[-1]
            if node in self._places:
                stack.pop()
            elif waiting := [part for part in parts if part not in self._places]:
                stack += ((part, _parts(part)) for part in reversed(waiting))
            else:
                self._places[node] = len(self.terms)
                self.terms.append(self._row(node, [self._places[part] for part in parts]))
        return self._places[term]

    def _row(self, node: Term, args: list[int]) -> list[Any]:
        match node.op:
            case "num":
                return ["num", str(node.value)]
            case "var":
                return ["var", node.value, node.sort]
            case "at":
                return ["at", node.value, *args, *[node.sort] * (node.sort != "real")]
            case "~":
                return ["~", node.value, args[0]]
            case "call":
                return ["call", node.value.name, *args]
        return [node.op, *args]

    def proof(self, proof: Proof) -> int:
        for step in in_order(proof):
            if step not in self._places:
                premises = tuple(self._places[premise] for premise in step.premises)
                row = step.rule, self.term(step.claim), premises, tuple(map(self.term, step.terms))
                if row not in self._places:
                    self._places[row] = len(self.inferences)
                    self.inferences.append(list(row))
                self._places[step] = self._places[row]
        return self._places[proof]


def _parts(node: Term) -> Sequence[Term]:
    """A binder is written with a name for its variable, which no binder inside it shares."""
    if node.op not in terms.BINDERS:
        return node.args
    name = terms.variable(f"bound#{node.scopes}", node.value)
    return name, *args_at(node, name)


def pick(rows: Sequence[T], place: object) -> T:
    if type(place) is not int or not 0 <= place < len(rows):
        raise InputError(f"{brief(repr(place))} refers to no earlier row of its table")
    return rows[place]


class TableReader:
    """Builds the rows again through the checked constructors. Raises `InputError` on a bad row."""

    def __init__(self, term_rows: Sequence[object], inference_rows: Sequence[object]) -> None:
        self._terms: list[Term] = []
        self._proofs: list[Proof] = []
        where = ""
        try:
            for place, row in enumerate(term_rows):
                where = f"term {place}"
                self._terms.append(self._term(row))
            for place, row in enumerate(inference_rows):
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
            case ["num", str(text)] if parts := _RATIONAL.fullmatch(text):
                return terms.number(fmpq(fmpz(parts[1]), fmpz(parts[2] or 1)))
            case ["var", str(name), str(sort)] if sort in _SORTS:
                return terms.variable(name, _SORTS[sort])
            case ["at", str(family), *places, str(sort)] if sort in _SORTS:
                return terms.member(family, *map(self.term, places), sort=_SORTS[sort])
            case ["at", str(family), *places]:
                return terms.member(family, *map(self.term, places))
            case ["~", str(printed), left] if "x" not in printed.lower() and (
                numeral := NUMERAL.fullmatch(printed.removeprefix("-"))
            ):
                value = read_numeral(numeral) * (-1 if printed[0] == "-" else 1)
                return terms.rounds_to(self.term(left), terms.number(value), printed)
            case ["call", str(name), *args] if name in DEFINITIONS:
                if len(args) == len(DEFINITIONS[name].parameters):
                    return terms.call(DEFINITIONS[name], *map(self.term, args))
            case [str(op), name, *args] if op in terms.BINDERS:
                return bind(op, self.term(name), *map(self.term, args))
            case [str(op), *args]:
                return terms.build(op, *map(self.term, args))
        raise InputError("this is not the row of a term")

    def _inference(self, row: object) -> Proof:
        match row:
            case [str(rule), claim, [*premises], [*read]]:
                proofs = tuple(map(self.proof, premises))
                return Proof(rule, self.term(claim), proofs, tuple(map(self.term, read)))
        raise InputError("this is not the row of an inference")
