"""The replay of the whole library in Coq, with and without the compiled theory."""

import os
import time
from tempfile import TemporaryDirectory

from timing import EXACT, Row, run


def rows() -> list[Row]:
    table = []
    with TemporaryDirectory() as cache:
        for state in ("cold", "warm"):
            environment, started = os.environ | {"XDG_CACHE_HOME": cache}, time.perf_counter()
            run([EXACT, "audit", "--coq"], env=environment)
            seconds = time.perf_counter() - started
            table.append(Row(f"Replay the library in Coq, {state}", seconds))
    return table
