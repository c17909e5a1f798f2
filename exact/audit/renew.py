"""Renew the stored certificates of the library: `python -m exact.audit.renew [FILE...]`.

Only steps without a good certificate are searched. Delete `proofs/FILE.json` to search them all.
"""

import sys
from importlib.resources import files

from exact.audit.auditor import audit
from exact.audit.evidence import store
from exact.audit.library import bundled, library, stored_with
from exact.audit.results import Audit
from exact.audit.scheduling.workers import close_idle

_TIMEOUT = 30.0


def renew(file: str) -> Audit:
    """Audit and save until nothing more is proved, as a step may need a theorem that is new."""
    before = -1
    while True:
        result = audit(bundled(file), _TIMEOUT)
        result.save(str(files("exact.proofs").joinpath(f"{file}.json")))
        store.forget()
        close_idle()
        proved = sum(step.verdict == "proved" for block in result for step in block.steps)
        if result or proved <= before:
            return result
        before = proved


if __name__ == "__main__":
    chosen = sys.argv[1:] or dict.fromkeys(filter(None, map(stored_with, library())))
    faulty = [block for file in chosen for block in renew(file) if not block]
    print("\n\n".join(map(str, faulty)) or "Every block passes.")
    sys.exit(bool(faulty))
