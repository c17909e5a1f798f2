"""Test vectors: cases with their values in three roundings and the faults that each one catches."""

import csv
import io
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from importlib import resources
from typing import Any

from flint import arb

from exact.base.arguments import by_name, plain, words
from exact.base.errors import DomainError, InputError, LimitError, UndecidedError, suggestion
from exact.base.text import brief, quoted
from exact.bounds.quantity import Quantity
from exact.numbers.rounding import Mode
from exact.numbers.value import Value, as_value
from exact.oracle.cases.findings import Finding, case_id, to_float32
from exact.oracle.cases.lookup import Specification
from exact.oracle.cases.quantity_subject import QuantitySubject
from exact.oracle.cases.selector_subject import SelectorSubject
from exact.oracle.cases.subject import TIERS, Settings, Subject
from exact.oracle.cases.variants import Variant
from exact.oracle.targets import Case
from exact.terms.term import subterms

SCHEMA = "exact-vectors/1"
DIGITS, MOST_DIGITS = 25, 1_000
_MODES: tuple[Mode, ...] = ("nearest", "down", "up")
_LEAST_RADIUS = arb((1, -5_000))
"""A smaller one might be too long to write out as a fraction."""
_FLAGS = {
    "one-side-for-two": "one tail is paid for where two are needed",
    "two-sides-for-one": "two tails are paid for where one is enough",
    "size-left-out": "size is taken to be 1",
    "weight-left-out": "weight is not used",
    "range-missing": "loss_range is taken to be 1",
    "parameter-left-out": "another parameter keeps its default",
    "weight-reversed": "weight multiplies where it should divide",
    "log-base": "a logarithm is to base 2 or 10",
    "n-for-2n": "n stands where 2*n should",
    "2n-for-n": "2*n stands where n should",
    "range-misscaled": "loss_range is squared, rooted, inverted, doubled or halved",
    "alpha-complement": "1 - alpha stands for alpha",
    "alpha-halved": "alpha/2 stands for alpha",
    "off-by-one": "a binomial tail starts at a neighbouring count",
    "count-in-floats": "a count is recovered from a float by floor or ceiling",
    "arguments-swapped": "two arguments have changed places",
    "penalty-left-out": "a selector minimises the risk alone",
    "maximises": "a selector takes the greatest score",
    "wrong-sign": "a selector subtracts the penalty",
    "constant-factor": "a selector doubles or halves the penalty",
    "weights-normalised": "a selector scales the weights to sum to 1",
    "float32": "the value is rounded to single precision",
    "underflow": "a value below 1e-10 is returned as 0",
    "clamping": "the value is kept within [0, 1]",
}


def vectors(
    quantity: Quantity | str,
    *,
    ranges: Mapping[str, Any] | None = None,
    tiers: Sequence[str] = TIERS,
    digits: int = DIGITS,
    domain: str | Sequence[str] = "",
    integers: Sequence[str] = (),
) -> "Vectors":
    """The fixed cases of `check` with their values, each confirmed by mpmath.

    >>> first = vectors("penalty", tiers=["examples"], digits=5).cases[0]
    >>> first["inputs"]["alpha"]["decimal"], first["value"]["decimal"]
    ('0.05', {'nearest': '1.3581e-1', 'down': '1.3581e-1', 'up': '1.3582e-1'})
    """
    tiers = TIERS if tiers is None else words("tiers", tiers)
    for tier in tiers:
        if tier not in TIERS:
            hint = suggestion(tier, TIERS, otherwise="the tiers are")
            raise InputError(f"there is no tier {brief(tier)}{hint}")
    settings = Settings(by_name("ranges", ranges), integers=words("integers", integers))
    wanted = Specification(quantity, domain)
    subject, *more = wanted.subjects(wanted.parameters, settings)
    if more:
        raise InputError("a vector has one value: ask for binomial_lower and binomial_upper")
    cases = [x for x in subject.cases() if x[0] in tiers]
    return Vectors(subject, cases, plain(digits))


def schema() -> str:
    """The JSON Schema of the files."""
    return (
        resources.files("exact.oracle.vectors").joinpath("vectors-1.schema.json").read_text("utf-8")
    )


class Vectors:
    """`document` is the JSON value, and `cases` its list of cases."""

    def __init__(self, subject: Subject, cases: Sequence[tuple[str, Case]], digits: int) -> None:
        if type(digits) is not int or not 1 <= digits <= MOST_DIGITS:
            raise InputError(f"digits goes from 1 to {MOST_DIGITS:,}, not {quoted(digits)}")
        self._subject, self._digits = subject, digits
        tests = list(_tests(subject))
        self.cases: list[dict[str, Any]] = []
        for tier, case in cases:
            try:
                answer = self._answer(case)
            except LimitError:
                continue  # The exponent of the value is too long to write.
            flags: list[str] = []
            for flag, catches in tests:
                if flag not in flags and catches(case):
                    flags.append(flag)
            fractions = subject.fractions(case) if isinstance(subject, QuantitySubject) else {}
            inputs = {name: _input(x, fractions.get(name)) for name, x in case.items()}
            self.cases.append(
                {"id": case_id(case), "tier": tier, "inputs": inputs, **answer, "flags": flags}
            )
        used = {flag for case in self.cases for flag in case["flags"]}
        self.document = {
            "schema": SCHEMA,
            "quantity": subject.name,
            "safe_side": subject.safe_side,
            "digits": str(digits),
            "flags": {flag: text for flag, text in _FLAGS.items() if flag in used},
            "cases": self.cases,
        }

    def _answer(self, case: Case) -> dict[str, Any]:
        subject = self._subject
        if isinstance(subject, QuantitySubject):
            return {"value": _rounded(subject, case, self._digits)}
        assert isinstance(subject, SelectorSubject)
        candidates = subject.candidates(case)
        scores = [_rounded(subject.score, candidate, self._digits) for candidate in candidates]
        nearest = subject.scores(case)
        close = [i for i, score in enumerate(nearest) if score == min(nearest)]
        exact = {i: subject.score.value(candidates[i]) for i in close}
        least = min(exact.values())
        minimizers = [str(i) for i, score in exact.items() if score is least or score == least]
        return {"minimizers": minimizers, "scores": scores}

    def json(self) -> str:
        """With one line for each case."""
        head = json.dumps({**self.document, "cases": []}, indent=1).removesuffix("[]\n}")
        rows = ",\n".join(f"  {json.dumps(case)}" for case in self.cases)
        return f"{head}[\n{rows}\n ]\n}}\n"

    def csv(self) -> str:
        """Inputs in decimal, and lists as JSON. With a column `output`, it is a record to check."""
        names, text = list(self._subject.varied), io.StringIO()
        forms = [(form, mode) for form in ("decimal", "hex") for mode in _MODES]
        valued = isinstance(self._subject, QuantitySubject)
        answers = [f"{form}_{mode}" for form, mode in forms] if valued else ["minimizers"]
        heading = ["id", "tier", *names, *answers, "flags"]
        if len({*heading}) < len(heading):
            raise InputError("a parameter has the name of another column; rename it, or use JSON")
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(heading)
        for case in self.cases:
            inputs = [_cell(case["inputs"][name]) for name in names]
            cells = (
                [case["value"][f][m] for f, m in forms]
                if valued
                else [" ".join(case["minimizers"])]
            )
            writer.writerow([case["id"], case["tier"], *inputs, *cells, " ".join(case["flags"])])
        return text.getvalue()


def _input(x: Any, fraction: Fraction | None = None) -> Any:
    if isinstance(x, list):
        return [_input(item) for item in x]
    written = {"decimal": repr(x)} | ({"hex": x.hex()} if isinstance(x, float) else {})
    return written | ({"fraction": str(fraction)} if fraction else {})


def _cell(given: Any) -> str:
    return f"[{', '.join(map(_cell, given))}]" if isinstance(given, list) else given["decimal"]


def _rounded(subject: QuantitySubject, case: Case, digits: int) -> dict[str, dict[str, str]]:
    arguments = subject.arguments(case)
    decimals, floats = _roundings(subject.quantity(**arguments), digits)
    # mpmath keeps many spare digits for cancellation, and mostly agrees without them.
    if not any(_confirmed(subject, arguments, digits, x, decimals, floats) for x in (-50, 10)):
        raise UndecidedError(
            f"mpmath does not confirm {subject.name} at {case}, so nothing is written; "
            "please report this"
        )
    return {
        "decimal": {m: f"{x:e}" if x else "0" for m, x in zip(_MODES, decimals, strict=True)},
        "hex": {mode: x.hex() for mode, x in zip(_MODES, floats, strict=True)},
    }


def _roundings(value: Value, digits: int) -> tuple[list[Decimal], list[float]]:
    """To decimals and to floats, in each mode."""

    def of(x: Value) -> tuple[list[Decimal], list[float]]:
        return [x.digits(digits, mode) for mode in _MODES], [x.float64(mode) for mode in _MODES]

    # A special function is costly, and one ball settles all six unless it holds a boundary.
    costly = any(node.symbol.numerics for node in subterms(value.term))
    ball = value.ball(24 + 4 * max(digits, 20)) if costly else None
    if ball is not None and 1e-300 < abs(ball) < 1e300:
        middle, radius = ball.mid().fmpq(), max(ball.rad(), _LEAST_RADIUS).fmpq()
        if (found := of(as_value(middle - radius))) == of(as_value(middle + radius)):
            return found
    return of(value)


def _confirmed(
    subject: QuantitySubject,
    arguments: Case,
    digits: int,
    extra: int,
    decimals: list[Decimal],
    floats: list[float],
) -> bool:
    """Whether mpmath's value lies between each `down` and `up`, and nearer to `nearest`.

    It is asked for `extra` digits more than are written.
    """
    from exact.numbers.second_opinion import evaluate

    precision = max(digits, 17) + 10
    try:
        theirs = evaluate(subject.quantity.definition.body, arguments, max(digits, 17) + extra)
    except (DomainError, UndecidedError):
        return False
    mp = theirs.context
    mp.dps = max(mp.dps, precision + 10)  # the comparison itself must not round
    slack = abs(theirs) * mp.mpf(10) ** -precision
    for nearest, down, up in ([mp.mpf(str(x)) for x in decimals], map(mp.mpf, floats)):
        between = down - slack <= theirs <= up + slack and nearest in (down, up)
        other = up if nearest == down else down
        nearer = mp.isinf(nearest) or abs(theirs - nearest) <= abs(theirs - other) + 2 * slack
        if not (between and nearer):
            return False
    return True


def _tests(subject: Subject) -> Iterator[tuple[str, Callable[[Case], bool]]]:
    """Each flag, with whether a case tells that mistake from the truth at the default tolerance."""

    def differs(variant: Variant) -> Callable[[Case], bool]:
        fits = subject.fit(variant)
        return lambda case: not fits(Finding("", case, x := subject.expected(case), x, "noise"))

    def after(change: Callable[[float], float]) -> Callable[[Case], bool]:
        return lambda case: subject.judge("", case, change(subject.expected(case))).faulty

    for variant in subject.variants({name: name for name in subject.varied})[0]:
        if variant.fault in _FLAGS:
            yield variant.fault, differs(variant)
    if isinstance(subject, QuantitySubject):
        yield "float32", after(to_float32)
        yield "underflow", after(lambda x: x if abs(x) >= 1e-10 else 0.0)
        yield "clamping", after(lambda x: min(max(x, 0.0), 1.0))
