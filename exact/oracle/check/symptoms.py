"""Causes that show in the outputs themselves, with no variant of the formula to compare."""

import math
import statistics
from collections.abc import Iterator, Sequence
from typing import Any

from exact.oracle.cases.findings import Finding, to_float32
from exact.oracle.cases.noise import SINGLE
from exact.oracle.cases.quantity_subject import QuantitySubject
from exact.oracle.cases.subject import Fit, Subject
from exact.oracle.cases.variants import PLAIN, Variant
from exact.oracle.check.fitting import FEW, ROUNDING, Diagnosis, Outputs

_CAP = "If 1 is a valid bound anyway, check it against a formula with min(1, ...)."

_LOOSEST = 2e-3
"""A greater error is no solver's tolerance."""


def _is_affine(subject: QuantitySubject, outputs: Outputs, factor: float, offset: float) -> bool:
    plain = subject.fit(PLAIN)

    def fits(f: Any) -> bool | None:
        value = f.expected * factor + offset
        close = subject.settings.tolerance.admits(f.got, value, value)
        return close or plain(f._replace(got=(f.got - offset) / factor))

    return len({f.expected for f in outputs.wrong}) >= FEW and outputs.explained_by(fits)


def constant_factor(subject: QuantitySubject, outputs: Outputs) -> float | None:
    factor = statistics.median([f.got / f.expected for f in outputs.wrong if f.expected] or [0])
    telling = 0 < abs(factor) < math.inf and abs(factor - 1) > ROUNDING
    return factor if telling and _is_affine(subject, outputs, factor, 0) else None


def written(factor: float, digits: int) -> str:
    """With more digits where those would show it as 1."""
    text = f"{factor:.{digits}g}"
    return f"{factor:.15g}" if text == "1" else text


def underflows_at_extremes(subject: QuantitySubject, outputs: Outputs) -> bool:
    """It is the formula but for zeros there, which a variant that loses a tiny input fits too."""
    plain = subject.fit(PLAIN)
    return outputs.explained_by(lambda f: (f.tier == "extremes" and f.got == 0) or plain(f))


def changed_outputs(subject: QuantitySubject, outputs: Outputs) -> Iterator[Diagnosis]:
    """The right value was computed, and then something was done to it."""
    wrong, gots = outputs.wrong, [f.got for f in outputs.all]
    if len({*gots}) == 1:
        yield Diagnosis("constant-output", f"it always returns {gots[0]:g}")
    offset = statistics.median(f.got - f.expected for f in wrong)
    if _is_affine(subject, outputs, 1, offset):
        yield Diagnosis("constant-offset", f"a constant offset: the value plus {offset:.6g}")
    if all(to_float32(x) == x for x in gots) and outputs.explained_by(_single(subject)):
        yield Diagnosis("float32", "float32: it is computed or returned in single precision")
    for unit, code in (("decimal places", "f"), ("significant digits", "g")):
        digits = next(
            (d for d in range(1, 13) if all(float(f"{x:.{d}{code}}") == x for x in gots)), 0
        )
        step = 10.0**-digits
        if digits and all(
            abs(f.got - f.expected) <= (step if code == "f" else 6 * step * abs(f.expected))
            for f in wrong
        ):
            yield Diagnosis("output-rounded", f"the output is rounded to {digits} {unit}")
    edge = wrong[0].got
    if all(f.got == edge for f in wrong):
        largest = max(abs(f.expected) for f in wrong)
        if edge == 0 and largest < 1e-6 and not any(0 < abs(x) < largest / 2 for x in gots):
            yield Diagnosis("underflow", f"underflow: it returns 0 for values up to {largest:.2g}")
        for word, sign in (("most", 1), ("least", -1)):
            beyond = all(sign * f.expected > sign * edge for f in wrong)
            varied = len({*gots}) > 1 and len({f.expected for f in wrong}) > 1
            if beyond and varied and all(sign * x <= sign * edge for x in gots):
                advice = _CAP if (sign, edge) == (1, 1) else None
                text = f"clamping: the output is kept at {word} {edge:g}"
                yield Diagnosis("clamping", text, advice=advice)


def _single(subject: QuantitySubject) -> Fit:
    at = subject.ranges(PLAIN, SINGLE)

    def fits(f: Any) -> bool | None:
        if abs(f.got - f.expected) <= SINGLE * abs(f.expected) + 2.0**-126:
            return True
        noise = at(f.inputs)
        return bool(noise and noise[0] - 2.0**-126 <= f.got <= noise[1] + 2.0**-126)

    return fits


def imprecise(subject: QuantitySubject, outputs: Outputs) -> Iterator[Diagnosis]:
    """An error of bounded size. It must be common wherever it is large enough to be seen."""
    tolerance = subject.settings.tolerance
    most = max(abs(f.got - f.expected) for f in outputs.wrong)
    hidden = sum(most > 100 * tolerance.allowance(f.expected) for f in outputs.right)
    if solver := solver_tolerance(subject, outputs, PLAIN):
        yield solver
    if most <= 1e-9 and hidden <= 4 * len(outputs.wrong):
        yield Diagnosis("cancellation", f"small values are lost: absolute errors to {most:.2g}")
    common = len(outputs.wrong) > len(outputs.right)
    visible = max(abs(f.error) for f in outputs.wrong) > 1e-8
    if common and visible and outputs.explained_by(_single(subject)):
        yield Diagnosis("float32", "the errors are those of a step in float32")


def solver_tolerance(
    subject: QuantitySubject, outputs: Outputs, variant: Variant
) -> Diagnosis | None:
    """A tolerance acts alike on all inputs.

    So errors near the largest must occur in the lower and in the upper half of each parameter's
    values. Those of a cancellation, or of a bracket that misses the root, lie at one end.
    """
    if not subject.is_solved:
        return None
    at = subject.ranges(variant)
    ranges = [(f, noise) for f in outputs.all if (noise := at(f.inputs))]
    gaps = [(f, max(low - f.got, f.got - high, 0)) for f, (low, high) in ranges]
    relative = [(f, gap / abs(f.got)) for f, gap in gaps if f.got]
    for kind, errors in (("absolute", gaps), ("relative", relative)):
        if not 0 < (most := max((error for _, error in errors), default=0)) <= _LOOSEST:
            continue
        if kind == "relative" and any(gap for f, gap in gaps if not f.got):
            continue
        large = [f.inputs for f, error in errors if error >= most / 30]
        middles = {x: statistics.median(f.inputs[x] for f in outputs.all) for x in subject.varied}
        if len(large) >= FEW and all(
            min(case[x] for case in large) <= middle <= max(case[x] for case in large)
            for x, middle in middles.items()
        ):
            return Diagnosis("solver-tolerance", f"solver tolerance: {kind} errors to {most:.2g}")
    return None


def at_endpoints(subject: Subject, findings: Sequence[Finding]) -> Diagnosis | None:
    """All faults lie on edges of the domain, and each of those edges mostly fails."""

    def edges(finding: Finding) -> set[str]:
        case = finding.inputs
        found = {f"{x} = {case[x]:g}" for x in subject.varied if x != "sides" and case[x] in (0, 1)}
        return found | ({"k = n"} if "k" in case and case["k"] == case.get("n") else set())

    judged = [(edges(f), f.faulty) for f in findings if f.ordinary and f.kind != "skipped"]
    left = [found for found, faulty in judged if faulty]
    blamed: list[str] = []
    shares = {
        edge: statistics.mean(faulty for found, faulty in judged if edge in found)
        for edge in sorted(set().union(*left))
    }
    for edge in sorted(shares, key=lambda edge: -shares[edge]):
        if shares[edge] > 0.5 and any(edge in found for found in left):
            left, blamed = [found for found in left if edge not in found], [*blamed, edge]
    if left or not blamed or sum(not faulty for _, faulty in judged) < 30:
        return None
    return Diagnosis("endpoint", f"an endpoint: it fails only where {' or '.join(sorted(blamed))}")
