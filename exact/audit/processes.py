"""Children that run a function with their standard input and output as pipes."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple, cast

# Each core has its own child, so a pool of threads in one would only compete.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class Child(NamedTuple):
    requests: IO[bytes]
    replies: IO[bytes]
    running: Callable[[], bool]
    kill: Callable[[], None]
    """Returns once the process is gone."""

    def end(self) -> None:
        for finish in (self.kill, self.requests.close, self.replies.close):
            with suppress(OSError):
                finish()


def spawned(main: Callable[[], None]) -> Child:
    """A new interpreter, which shares nothing with a caller that may have threads or open files."""
    code = f"import sys; sys.path[:] = sys.argv[1:]; from {main.__module__} import {main.__name__}"
    process = subprocess.Popen(
        [sys.executable, "-c", f"{code}; {main.__name__}()", *map(str, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | _ONE_THREAD,
    )

    def kill() -> None:
        process.kill()
        process.wait()

    requests, replies = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
    return Child(requests, replies, lambda: process.poll() is None, kill)


def forked(main: Callable[[], None]) -> Child:
    """A copy of this process, which has nothing to import again, where making one is safe."""
    if not os.path.isdir(threads := "/proc/self/task") or len(os.listdir(threads)) > 1:
        return spawned(main)
    (child_in, requests), (replies, child_out) = os.pipe(), os.pipe()
    if (pid := os.fork()) == 0:
        try:
            for place, pipe in enumerate((child_in, child_out, os.open(os.devnull, os.O_WRONLY))):
                os.dup2(pipe, place)
            os.closerange(3, max(requests, replies, child_out) + 1)
            os.environ.update(_ONE_THREAD)
            main()
        finally:
            os._exit(0)
    os.close(child_in)
    os.close(child_out)

    def kill() -> None:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)

    def running() -> bool:
        # Left unreaped, so that `kill` can never meet another process with this id.
        return os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None

    return Child(os.fdopen(requests, "wb"), os.fdopen(replies, "rb"), running, kill)


def cores() -> int:
    """How many children can run at once. More would eat into each other's timeouts."""
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # a container sees every core, whatever its quota
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        count = min(count, -(-quota // period))
    return count
