"""What Coq made of an audit, as Python values and as JSON."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from exact.audit.grading import FAILED, PASSED, UNDECIDED, worst
from exact.audit.results import Audit, StepResult
from exact.audit.theorems import Step
from exact.base.showing import ShownAsCoqReport, ShownAsPage

Result = Literal["replayed", "rejected", "unfinished", "skipped"]
STATUS: dict[Result, int] = {
    "replayed": PASSED,
    "rejected": FAILED,
    "unfinished": UNDECIDED,
    "skipped": PASSED,
}
_DENIAL = "Coq proved the opposite; the point that meets the assumptions is the kernel's alone"


class Outcome(NamedTuple):
    """What became of a step, a row of a table or a theorem. `skipped` has no certificate."""

    result: Result
    reason: str = ""

    @property
    def status(self) -> int:
        return STATUS[self.result]

    def to_json(self) -> dict[str, str]:
        return {"result": self.result} | ({"reason": self.reason} if self.reason else {})


@dataclass(frozen=True, repr=False)
class Replay(ShownAsCoqReport, ShownAsPage):
    """An audit with Coq's word on it. It is true only if both the audit and Coq passed."""

    audit: Audit
    steps: Mapping[Step, Outcome]
    names: Mapping[Step, str]
    """The name in Coq of each step that was translated."""
    rows: Mapping[str, Outcome]
    """The rows of the kernel's tables, against their proofs."""
    theory: Mapping[str, Outcome]
    """The theorems that `proofs/coq/` states for itself."""
    axioms: tuple[str, ...]
    """All that whatever was replayed rests on."""

    @property
    def status(self) -> int:
        """As for an audit, where a rejection is a failure and what Coq left open is undecided."""
        outcomes = (*self.steps.values(), *self.rows.values(), *self.theory.values())
        return worst([self.audit.status, *(outcome.status for outcome in outcomes)])

    def to_json(self) -> dict[str, Any]:
        document = self.audit.to_json()
        for block, written in zip(self.audit, document["theorems"], strict=True):
            for found, row in zip(block.steps, written["steps"], strict=True):
                row["coq"] = self.outcome(found).to_json()
                if found.step in self.names:
                    row["coq"]["name"] = self.names[found.step]
        counts = Counter(outcome.result for outcome in self.steps.values())
        document["coq"] = {result: str(counts[result]) for result in STATUS} | {
            "untranslated": "0",
            "rows": {name: outcome.to_json() for name, outcome in self.rows.items()},
            "theory": {name: outcome.to_json() for name, outcome in self.theory.items()},
            "axioms": list(self.axioms),
        }
        return document

    def outcome(self, found: StepResult) -> Outcome:
        outcome = self.steps[found.step]
        denied = (found.verdict, outcome.result) == ("refuted", "replayed")
        return outcome._replace(reason=_DENIAL) if denied else outcome

    def __bool__(self) -> bool:
        return self.status == PASSED
