"""The one runner of child processes: the search, Coq's programs and code under test.

A child is always a new program, never a fork, which could inherit a lock that a library's thread
holds. It ends, with all that it started, when `Child.end` is called or when this process dies,
whatever kills it. So no caller needs a signal handler.
"""

import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Self

from exact.base.errors import ExactError

_CHUNK = 2**16
_READ_AHEAD = 2**24
"""Bytes of output that may lie unread, unless more are asked for by number."""
_ERROR_BYTES = 4096
_GLANCE = 0.05
"""Seconds between looks at whether a silent child is still running."""
_DRAIN = 2.0
"""Seconds for a dead child's pipes to close. Only a process that left its group holds them."""


class ChildEnded(ExactError):
    """The child ended before it wrote what was asked for."""


class ChildTimeout(ExactError):
    """The child did not write what was asked for in time, or within 16 MiB. It is still running."""


if sys.platform == "win32":
    import ctypes
    from ctypes.wintypes import HANDLE

    class _Group:
        """A job object. Windows ends its processes when its handle closes, as at our death."""

        def __init__(self) -> None:
            self.id = None
            self._system = ctypes.WinDLL("kernel32")
            self._system.CreateJobObjectW.restype = HANDLE
            self._job = HANDLE(self._system.CreateJobObjectW(None, None))
            # JOBOBJECT_EXTENDED_LIMIT_INFORMATION (class 9), whose fifth word holds the flags.
            limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))()
            limits[4] = 0x2000  # JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            self._system.SetInformationJobObject(self._job, 9, limits, ctypes.sizeof(limits))

        def add(self, process: subprocess.Popen[bytes]) -> None:
            self._system.AssignProcessToJobObject(self._job, HANDLE(vars(process)["_handle"]))

        def kill(self) -> None:
            self._system.CloseHandle(self._job)

else:

    class _Group:
        """A process group, led by a shell that kills it when a pipe closes, as at our death."""

        def __init__(self) -> None:
            self._leader = subprocess.Popen(
                ["/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
            self.id = self._leader.pid

        def add(self, process: subprocess.Popen[bytes]) -> None:
            """It joined as it started."""

        def kill(self) -> None:
            # The leader has not been reaped, so its id cannot have passed to another process.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.id, signal.SIGKILL)
            self._leader.communicate()


class Child:
    """A running program whose standard input and output are bytes. No shell reads `command`.

    `environment` is added to ours. With `merge_errors` its standard error is part of its output.
    Raises `OSError` if it cannot start. One thread may read while another calls `end`.

    >>> with Child([sys.executable, "-c", "print(input().upper())"]) as child:
    ...     child.send(b"hello", last=True)
    ...     child.readline(seconds=60).strip()
    b'HELLO'
    """

    def __init__(
        self,
        command: Sequence[str],
        *,
        folder: Path | None = None,
        environment: Mapping[str, str] | None = None,
        merge_errors: bool = False,
    ) -> None:
        self._group = _Group()
        try:
            self._process = process = subprocess.Popen(
                command,
                bufsize=0,
                cwd=folder,
                env={**os.environ, **(environment or {})},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if merge_errors else subprocess.PIPE,
                process_group=self._group.id,
            )
        except BaseException:
            self._group.kill()
            raise
        self._group.add(process)
        self.pid = process.pid
        self._unsent: SimpleQueue[bytes | None] = SimpleQueue()
        self._unread, self._errors, self._room = bytearray(), b"", _READ_AHEAD
        self._changed, self._ending = threading.Condition(), threading.Lock()
        self._output_open = True
        self._ended_at: float | None = None
        # Threads, because Windows can neither select on pipes nor give them a timeout.
        _in_background(self._feed, process.stdin)
        _in_background(self._collect, process.stdout)
        self._listener = None if merge_errors else _in_background(self._listen, process.stderr)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.end()

    @property
    def status(self) -> int | None:
        """Its exit status, which is minus the signal that ended it, or None while it runs."""
        return self._process.poll()

    def errors(self) -> str:
        """The last 4,096 bytes of its standard error."""
        if self._listener and self._ended_at is not None:
            self._listener.join(_DRAIN)
        return self._errors.decode(errors="replace")

    def send(self, data: bytes, *, last: bool = False) -> None:
        """Queue input without waiting. After the `last`, the child sees the end of its input."""
        self._unsent.put(data)
        if last:
            self._unsent.put(None)

    def read(self, size: int, seconds: float = math.inf) -> bytes:
        """Exactly `size` bytes. With this and `readline`, `pickle.load(child)` works."""
        with self._changed:
            self._room = max(size, _READ_AHEAD)
            self._changed.notify_all()
        return self._take(lambda: size if len(self._unread) >= size else -1, seconds)

    def readline(self, seconds: float = math.inf, ending: bytes = b"\n") -> bytes:
        """The output up to and including the next `ending`."""

        def length() -> int:
            at = self._unread.find(ending)
            return at if at < 0 else at + len(ending)

        return self._take(length, seconds)

    def readlines(self, seconds: float = math.inf) -> list[bytes]:
        """All the whole lines that have arrived, at least one, without their endings."""
        return self._take(lambda: self._unread.rfind(b"\n") + 1 or -1, seconds).splitlines()

    def read_to_end(self, seconds: float = math.inf) -> bytes:
        """Wait for the child to end, and return the output that has not been read."""
        with suppress(ChildEnded):
            self._take(lambda: -1, seconds)
        return self._take(lambda: len(self._unread), 0)

    def end(self) -> None:
        """Kill the child and all that it started. Returns once the child is gone."""
        with self._ending:
            if self._ended_at is None:
                self._process.kill()
                self._group.kill()
                self._process.wait()
                self._ended_at = time.monotonic()
                self._unsent.put(None)
        with self._changed:
            self._changed.notify_all()

    def _take(self, length: Callable[[], int], seconds: float) -> bytes:
        """The first `length()` bytes of output, as soon as that is not negative."""
        deadline = time.monotonic() + seconds
        with self._changed:
            while (size := length()) < 0:
                self._wait(deadline)
            if len(self._unread) >= self._room:
                self._changed.notify_all()
            data = bytes(self._unread[:size])
            del self._unread[:size]
            return data

    def _wait(self, deadline: float) -> None:
        """Wait a moment for more output, or raise if none can come."""
        now = time.monotonic()
        if self._ended_at is not None:
            if not self._output_open or now > self._ended_at + _DRAIN:
                raise ChildEnded(f"the process ended with status {self.status}")
            self._changed.wait(_GLANCE)
        elif self.status is not None:
            self.end()  # what it started may hold its output open
        elif now >= deadline or len(self._unread) >= self._room:
            raise ChildTimeout("the process gave no answer in time")
        else:
            self._changed.wait(min(deadline - now, _GLANCE if self._output_open else 0.001))

    def _feed(self, pipe: IO[bytes]) -> None:
        for data in iter(self._unsent.get, None):
            rest = memoryview(data)
            while rest:
                rest = rest[pipe.write(rest) :]

    def _collect(self, pipe: IO[bytes]) -> None:
        while self._output_open:
            data = pipe.read(_CHUNK)
            with self._changed:
                self._unread += data
                self._changed.notify_all()
                self._changed.wait_for(lambda: len(self._unread) < self._room or self._ended_at)
                self._output_open = bool(data) and len(self._unread) < 2 * self._room

    def _listen(self, pipe: IO[bytes]) -> None:
        while data := pipe.read(_CHUNK):
            self._errors = (self._errors + data)[-_ERROR_BYTES:]


def _in_background(move: Callable[[IO[bytes]], None], pipe: IO[bytes] | None) -> threading.Thread:
    def run() -> None:
        assert pipe is not None
        with suppress(OSError), pipe:
            move(pipe)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread


def python_child(main: Callable[[IO[bytes], IO[bytes]], None]) -> Child:
    """A fresh interpreter that runs `main(requests, replies)`, a function of one of our modules."""
    code = (
        "import os, sys; sys.path[:] = sys.argv[1:]\n"
        "pipes = open(os.dup(0), 'rb'), open(os.dup(1), 'wb')\n"
        "os.dup2(2, 1)\n"  # what a library prints must not enter the replies
        f"from {main.__module__} import {main.__name__} as main\n"
        "main(*pipes)"
    )
    # Each core has its own child, so a pool of threads in one would only compete.
    one_thread = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    return Child([sys.executable, "-c", code, *map(str, sys.path)], environment=one_thread)


def cores() -> int:
    """How many children can run at once. More would eat into each other's timeouts."""
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # a container sees every core, whatever its quota
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        count = min(count, -(-quota // period))
    return count
