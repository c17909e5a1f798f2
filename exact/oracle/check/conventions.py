"""Finds the convention that a target follows, and then its fault under that convention."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exact.oracle.cases.variants import Variant
from exact.oracle.check.diagnosis import Causes, Grade, diagnose, joined
from exact.oracle.check.fitting import Diagnosis
from exact.oracle.check.judgement import Judgement

_SAMPLE = 250
"""Cases on which conventions are compared."""


class Explanation(NamedTuple):
    meant: Judgement
    """Under the convention that the target follows."""
    shown: Judgement
    """That one, unless it would hide how the outputs fail the reference that was asked for."""
    convention: Sequence[Variant]
    """The conventions that were found, and not declared."""
    cause: Diagnosis | None
    complete: bool
    """Whether the cause gives every output, and not just most."""
    notes: Sequence[str]


def explain(judged: Judgement, theirs: Mapping[str, str]) -> Explanation:
    """`theirs` has the target's name for each parameter, if it declares any."""
    notes = []
    for reading, note in judged.subjects[0].other_readings() if judged.has_wrong_numbers else ():
        if not (again := Judgement([reading], judged.answers, judged.extremes)).has_wrong_numbers:
            judged, notes = again, [note]
            break
    meant, found = judged, []
    while meant.has_wrong_numbers and (best := _convention(meant.thinned(_SAMPLE), theirs)):
        meant = meant.under(best.convention)
        found.append(best)
    faulty = [s for s in meant.subjects if any(f.end == s.end for f in meant.faults)]
    causes = {s.end: diagnose(s, meant.findings_of(s), theirs) for s in faulty}
    named = {end: cause for end, cause in causes.items() if cause}
    if len({*named.values()}) == 1 and len(named) == len(meant.subjects):
        parts = [*{*named.values()}]
    else:
        parts = [x._replace(text=f"at the {end} end, {x.text}") for end, x in named.items()]
    complete = len(named) == len(causes) and all(cause.complete for cause in parts)
    cause = joined([*(Diagnosis(variant.fault, variant.text) for variant in found), *parts])
    notes += [part.advice for part in parts if part.advice]
    softened = meant.gravest == "conservative" and judged.gravest == "unsafe"
    hidden = meant.gravest == "pass" or softened
    return Explanation(meant, judged if hidden else meant, found, cause, complete, notes)


def _convention(sample: Judgement, theirs: Mapping[str, str]) -> Variant | None:
    """The one under which the outputs have the simplest explanation, if that beats having none."""
    if not sample.has_wrong_numbers:
        return None
    rivals: list[tuple[Variant | None, Judgement]] = [(None, sample)]
    for variant in sample.subjects[0].variants(theirs)[0]:
        if variant.convention and not variant.convention.keys() & sample.convention.keys():
            other = sample.under(variant.convention)
            # A convention that a further mistake merely undoes explains nothing.
            enough = 2 * len(other.findings) > len(sample.findings)
            if enough and other.usual_error <= 100 * sample.usual_error:
                rivals.append((variant, other))
    if len(rivals) == 1:
        return None
    causes = {
        judged: [Causes(s, judged.findings_of(s), theirs) for s in judged.subjects]
        for _, judged in rivals
    }
    for grade in Grade:
        if grade is Grade.ROUGH:
            rivals.sort(key=lambda rival: rival[1].usual_error)
        for rival, judged in rivals:
            if all(end.suffice(grade) for end in causes[judged]):
                return rival
    return None
