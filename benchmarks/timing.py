"""What the benchmarks share: the stopwatches and one row of the table."""

import os
import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

EXACT = Path(sys.executable).with_name("exact")
run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)


class Row(NamedTuple):
    """One job, timed in seconds for `exact` and, if there is one, for a peer in the same run."""

    work: str
    ours: float
    peer: str = ""
    theirs: float | None = None


def measure(command, stdin=None, status=0) -> tuple[float, float]:
    """Processor seconds and peak megabytes of a command, with the children that it waits for.

    The command must end with `status`. BLAS gets one thread, since idle ones spin.
    """
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    alone = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(command, stdin=stdin, env=alone, **quiet) as process:
        _, ending, usage = os.wait4(process.pid, 0)
    if (found := os.waitstatus_to_exitcode(ending)) != status:
        raise subprocess.CalledProcessError(found, command)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def best_of_three(job: Callable[[], object]) -> float:
    """The least wall time of a job that has no peer."""
    return min(timeit.repeat(job, number=1, repeat=3))


def race(ours: Callable[[], object], theirs: Callable[[], object]) -> tuple[float, float]:
    """The best time of one call of each, in seven turns, or in two if the jobs are slow.

    They take turns, so both meet the same machine.
    """
    timers = [timeit.Timer(job) for job in (ours, theirs)]
    first = [timer.timeit(1) for timer in timers]
    second = [timer.timeit(1) for timer in timers]
    if sum(second) > 0.3:
        return min(first[0], second[0]), min(first[1], second[1])
    counts = [max(1, int(0.02 / max(seconds, 1e-7))) for seconds in second]
    rounds = [[t.timeit(n) / n for t, n in zip(timers, counts, strict=True)] for _ in range(7)]
    return min(times[0] for times in rounds), min(times[1] for times in rounds)
