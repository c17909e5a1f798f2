"""Names the cause of a mismatch. The simplest explanation that gives the outputs is taken."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cached_property

from exact.oracle.cases.findings import Finding
from exact.oracle.cases.noise import SINGLE
from exact.oracle.cases.quantity_subject import QuantitySubject
from exact.oracle.cases.subject import Subject
from exact.oracle.cases.variants import Variant, pairs
from exact.oracle.check import symptoms
from exact.oracle.check.fitting import FEW, Diagnosis, Outputs

_EXCEPTIONS, _MANY_EXCEPTIONS = 0.1, 0.5
"""Outputs that a cause of most may leave, for each that it gives: any cause, and a plain one."""

_MANY = 30
"""Clearly wrong outputs that are needed to name a cause that is not exact."""

_SOLVER_SLACKS = (1e-10, 1e-7, 1e-4)


class Grade(IntEnum):
    """How much an explanation needs. The least is preferred."""

    RIGHT = 0
    ONE_MISTAKE = 1
    COMPOUND = 2
    """Two mistakes, or an extra term or factor."""
    ROUGH = 3
    """Within a solver's tolerance, or for most outputs."""


def diagnose(
    subject: Subject, findings: Sequence[Finding], theirs: Mapping[str, str]
) -> Diagnosis | None:
    causes = Causes(subject, findings, theirs)
    found = causes.of(Grade.ONE_MISTAKE) or causes.of(Grade.COMPOUND) or causes.of(Grade.ROUGH)
    return found if found and found.complete else symptoms.at_endpoints(subject, findings) or found


def joined(parts: Sequence[Diagnosis]) -> Diagnosis | None:
    """Several causes as one."""
    faults = dict.fromkeys(fault for part in parts for fault in part.fault.split("+"))
    text = "; and ".join(part.text for part in parts)
    return Diagnosis("+".join(faults), text, all(x.complete for x in parts)) if parts else None


class Causes:
    """The search for a cause of the wrong numbers among some findings."""

    def __init__(
        self, subject: Subject, findings: Sequence[Finding], theirs: Mapping[str, str]
    ) -> None:
        self._subject, self._theirs, self._outputs = subject, theirs, Outputs(subject, findings)
        self._quantity = subject if isinstance(subject, QuantitySubject) else None
        self._slacks = _SOLVER_SLACKS if self._quantity and self._quantity.is_solved else ()
        self._found: dict[Grade, Diagnosis | None] = {Grade.RIGHT: None}

    def of(self, grade: Grade) -> Diagnosis | None:
        if grade not in self._found and self._outputs.wrong:
            search = (self._single, self._compound, self._rough)[grade - 1]
            self._found[grade] = next(search(), None)
        return self._found.get(grade)

    def suffice(self, grade: Grade) -> bool:
        """Whether an explanation of at most this grade leaves next to nothing open."""
        outputs = self._outputs
        if not outputs.wrong or any(self.of(x) for x in Grade if x < min(grade + 1, Grade.ROUGH)):
            return True
        left = outputs.beyond(self._slacks[1]) if self._slacks else outputs.clear
        few = len(left) <= _EXCEPTIONS * len(outputs.all)
        return grade is Grade.ROUGH and (few or bool(self.of(grade)))

    @cached_property
    def _variants(self) -> tuple[list[Variant], list[Variant]]:
        common, rare = self._subject.variants(self._theirs)
        return common, list(rare)

    def _fitting(self, variants: Iterable[Variant], remark: str = "") -> Iterator[Diagnosis]:
        for variant in variants:
            if self._outputs.exceptions(variant) == 0:
                yield Diagnosis(variant.fault, variant.text + remark)

    def _single(self) -> Iterator[Diagnosis]:
        outputs, quantity, (common, rare) = self._outputs, self._quantity, self._variants
        if quantity and not outputs.clear:
            # The plain formula allows either neighbour of a count, so that fault is never clear.
            if quantity.counts and not all(
                quantity.is_noise(f.inputs, f.got) for f in outputs.wrong
            ):
                if outputs.explained_by(quantity.fit(common[0])):
                    yield Diagnosis(common[0].fault, common[0].text)
            else:
                yield Diagnosis("rounding", "the rounding errors of the formula in float64")
            return
        if quantity and symptoms.underflows_at_extremes(quantity, outputs):
            yield Diagnosis("underflow", "underflow: a step gives 0 at extreme inputs")
        quantity = quantity if len(outputs.clear) >= FEW else None
        factor = quantity and symptoms.constant_factor(quantity, outputs)
        remark = f" (a constant factor of {symptoms.written(factor, 4)})" if factor else ""
        yield from self._fitting([*common, *rare], remark)
        if factor:
            text = f"a constant factor: {symptoms.written(factor, 10)} times the value"
            yield Diagnosis("constant-factor", text)
        yield from symptoms.changed_outputs(quantity, outputs) if quantity else ()

    def _compound(self) -> Iterator[Diagnosis]:
        yield from self._fitting(pairs(self._variants[0]))
        if self._quantity and self._outputs.clear:
            from exact.oracle.check.extras import extras

            yield from self._fitting(extras(self._quantity, self._outputs.clear))

    def _rough(self) -> Iterator[Diagnosis]:
        outputs, quantity, (common, rare) = self._outputs, self._quantity, self._variants
        if self._subject.lists and all(f.error and f.error <= SINGLE for f in outputs.wrong):
            yield Diagnosis(
                "float32", "scores are told apart only to about the precision of float32"
            )
        # A guard changes a few outputs only, so with any latitude it would always fit.
        variants = [x for x in common + rare if x.fault not in ("clamping", "guard-added")]
        for slack in self._slacks:
            for variant in variants if len(outputs.beyond(10 * slack)) >= FEW else ():
                if quantity and outputs.exceptions(variant, slack) == 0:
                    if solver := symptoms.solver_tolerance(quantity, outputs, variant):
                        yield joined([Diagnosis(variant.fault, variant.text), solver]) or solver
                    yield Diagnosis(variant.fault, f"{variant.text}, to within {slack:g}")
        if quantity and len(outputs.clear) >= FEW:
            yield from symptoms.imprecise(quantity, outputs)
        plain = common + [x for x in rare if x.fault == "input-returned"]
        for share, tried in ((_EXCEPTIONS, variants), (_MANY_EXCEPTIONS, plain)):
            for slack in (0, *self._slacks):
                for variant in tried if len(outputs.beyond(10 * slack)) >= _MANY else ():
                    if (left := outputs.exceptions(variant, slack, share)) is not None:
                        within = f" to within {slack:g}" if slack else ""
                        fits = f"fits {len(outputs.all) - left} of {len(outputs.all)}{within}"
                        yield Diagnosis(variant.fault, f"{variant.text} ({fits})", complete=False)
