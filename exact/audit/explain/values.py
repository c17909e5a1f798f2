"""The values of a step at a point, and names for the parts of a statement."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import chain, count

from exact.base.errors import ExactError
from exact.kernel.models import Model
from exact.kernel.quantifiers import free_variables
from exact.numbers.balls import Program
from exact.numbers.settle import settle
from exact.numbers.value import Value, trimmed
from exact.terms.binders import OUTCOME, args_at
from exact.terms.signature import BINDERS
from exact.terms.sorts import COUNTABLE
from exact.terms.term import RELATIONS, Term, binder, subterms, variable

_DIGITS = (12, 24, 48, 96)


def sides(statement: Term, model: Model | None) -> tuple[str, ...]:
    """Both sides, if they have values, to enough digits to tell them apart."""
    if statement.op not in (*RELATIONS, "~"):
        return ()
    if not model and (statement.scopes or free_variables(statement)):
        return ()
    with suppress(ExactError):
        left, right = (settle(model.value(side) if model else side) for side in statement.args)
        if statement.op == "~":
            return _digits(left, max(_DIGITS[0], len(statement.value) + 4)), statement.value
        for most in _DIGITS:
            shown = _digits(left, most), _digits(right, most)
            if Decimal(shown[0]) != Decimal(shown[1]):
                return shown
        return _digits(left, _DIGITS[0]), _digits(right, _DIGITS[0])
    return ()


def with_names(part: Term) -> Term:
    """A part of a claim, with a variable for each that a binder around it supplies."""
    taken, names = {t.value for t in subterms(part) if t.op in ("var", "at")}, []
    for sort in reversed(part.loose):
        letters = chain("ijh" if sort == "int" else "klm", map("k{}".format, count(1)))
        name = variable(next(x for x in letters if x not in taken), sort or "index")
        names.append(OUTCOME if sort == "outcome" else name)
        taken |= {name.value} if sort in COUNTABLE else set()
    for name in reversed(names):
        [part] = args_at(binder("fun", name.sort, part), name)
    return part


def probabilities(claim: Term, model: Model) -> Iterator[tuple[Term, str]]:
    """Each probability that stands under no binder, with its exact value."""
    for node in subterms(claim, whole=BINDERS):
        if node.op == "P":
            with suppress(ExactError):
                yield node, str(model.value(node))


def _digits(value: Term, most: int) -> str:
    if value.op == "num" and value.value.height_bits() < 4 * most and "/" not in str(value):
        return str(value)
    number = Value(Program(value))
    digits = number.digits(most)
    return trimmed(digits) if number.is_exactly(digits) else f"{digits:g}"
