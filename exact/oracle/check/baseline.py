"""A file of accepted faults, so that a check fails on new ones only."""

import json
from collections.abc import Iterable, Mapping

from exact.base import files, limits
from exact.base.errors import InputError
from exact.oracle.cases.findings import Finding, Tolerance
from exact.oracle.targets import Failure

SCHEMA = "exact-baseline/1"


def write(
    path: files.Location, quantity: str, convention: Mapping[str, str], findings: Iterable[Finding]
) -> None:
    accepted = {f.id: "error" if isinstance(f.got, Failure) else repr(f.got) for f in findings}
    document = {
        "schema": SCHEMA,
        "quantity": quantity,
        "convention": dict(convention),
        "accepted": dict(sorted(accepted.items())),
    }
    files.write_text(path, json.dumps(document, indent=1) + "\n")


class Baseline:
    """For each case id, the output that was accepted, or None for a failure."""

    def __init__(self, path: files.Location, quantity: str) -> None:
        text = files.read_text(path, limits.FILE_BYTES)
        try:
            document = json.loads(text)
            schema, saved_for = document["schema"], document["quantity"]
            self._convention = document.get("convention")
            accepted = document["accepted"].items()
            self._accepted = {key: None if x == "error" else float(x) for key, x in accepted}
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            schema = None
        if schema != SCHEMA:
            raise InputError(
                f"{path}: this is not a baseline; "
                "write one with --save-baseline (in Python, report.save_baseline)"
            )
        if saved_for != quantity:
            raise InputError(f"{path}: this baseline is for {saved_for}, not for {quantity}")

    def allows(self, convention: Mapping[str, str]) -> bool:
        """Whether the faults were accepted under this convention. A file need not name one."""
        return self._convention in (None, convention)

    def accepts(self, finding: Finding, tolerance: Tolerance) -> bool:
        """The same failure, the same output, or a value that has moved towards the true one."""
        if finding.id not in self._accepted:
            return False
        before = self._accepted[finding.id]
        if before is None or isinstance(finding.got, Failure):
            return before is None and isinstance(finding.got, Failure)
        ends = [before, before if finding.is_choice else finding.expected]
        return tolerance.admits(finding.got, min(ends), max(ends))
