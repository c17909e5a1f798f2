"""The test that a cause must pass: it gives the outputs, and stands clear of rounding."""

from collections.abc import Iterable
from random import Random
from typing import Any, NamedTuple

from exact.oracle.cases.findings import Finding
from exact.oracle.cases.subject import Fit, Subject
from exact.oracle.cases.variants import PLAIN, Variant
from exact.oracle.targets import Failure

FEW = 3
"""Fewer wrong outputs than this would fit a pattern by chance."""

ROUNDING = 1e-12
"""A relative error this small may be rounding, in a formula that is written another way."""


class Diagnosis(NamedTuple):
    """`fault` is a stable name. One that is not `complete` gives most outputs."""

    fault: str
    text: str
    complete: bool = True
    advice: str | None = None


class Outputs:
    """The findings that have a number. Of the `wrong` ones, rounding cannot give the `clear`."""

    def __init__(self, subject: Subject, findings: Iterable[Finding]) -> None:
        self.subject = subject
        numeric = [f for f in findings if not isinstance(f.got, Failure)]
        # Tiers come in runs, and the first few outputs should speak for them all.
        Random(0).shuffle(numeric)
        self.right: list[Any] = [f for f in numeric if not f.faulty]
        self.wrong: list[Any] = [f for f in numeric if f.faulty]
        self.all = self.wrong + self.right
        plain = subject.fit(PLAIN)
        self.clear = [f for f in self.wrong if abs(f.error or 1) > ROUNDING and not plain(f)]

    def beyond(self, slack: float) -> list[Finding]:
        """The clear outputs that are off by more than `slack`."""
        return [f for f in self.clear if abs(f.got - f.expected) > slack]

    def explained_by(self, fits: Fit) -> bool:
        """Whether `fits` gives each output that it has a say on, and enough of the wrong ones."""
        return self._exceptions(fits, self.clear or self.wrong, 0) == 0

    def exceptions(self, variant: Variant, slack: float = 0, share: float = 0) -> int | None:
        """How many outputs a variant does not give, or None if that is more than this share."""
        telling = self.beyond(10 * slack) if slack else self.clear
        fits = self.subject.fit(variant, slack)
        count = self._exceptions(fits, telling, share)
        # Cancellation is itself noise. Any other variant must be more than noisier than the truth.
        if count is not None and variant.fault != "cancellation" and not self.subject.lists:
            truths = (f._replace(got=f.expected) for f in telling if fits(f))
            return count if any(fits(f) is False for f in truths) else None
        return count

    def _exceptions(self, fits: Fit, telling: list[Finding], share: float) -> int | None:
        explained = unexplained = 0
        for finding in telling:
            fit = fits(finding)
            explained += bool(fit)
            unexplained += fit is False
            if unexplained > share * (explained + 40):
                return None
        if not 2 * explained >= min(len(telling), 60) > 0:
            return None
        seen = set(map(id, telling))
        for finding in self.all:
            unexplained += id(finding) not in seen and fits(finding) is False
            if unexplained > share * explained:
                return None
        return unexplained
