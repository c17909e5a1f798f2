"""A child process that is sent lines and answers in lines, and that ends with all it started."""

import os
import selectors
import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress

from exact.base.errors import InputError
from exact.base.text import brief
from exact.oracle.targets.base import Failure

_LONGEST_LINE = 2**24
_GLANCE = 0.05


class Stopped(Exception):
    """The child ended, or was silent for too long."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Child:
    """Runs a command line, or a function in a copy of this process, in a session of its own."""

    def __init__(self, program: Sequence[str] | Callable[[], None]) -> None:
        if not hasattr(os, "fork"):
            raise InputError("running an implementation needs Linux, macOS or WSL")
        (given, self._input), (self._output, out), (self._errors, err) = (os.pipe() for _ in "ioe")
        self._open = {self._input, self._output, self._errors}
        self._process: subprocess.Popen[bytes] | None = None
        try:
            self._pid = self._start(program, (given, out, err))
        except OSError as error:
            self._close(*self._open)
            raise InputError(f"{error.filename}: cannot be run: {error.strerror}") from None
        finally:
            for pipe in (given, out, err):
                os.close(pipe)
        os.set_blocking(self._input, False)
        self._unsent, self._unread, self._said = bytearray(), bytearray(), b""
        self._last, self._ended = False, False
        self.status: int | None = None

    def _start(self, program: Sequence[str] | Callable[[], None], pipes: Sequence[int]) -> int:
        if not callable(program):
            self._process = subprocess.Popen(
                program,
                stdin=pipes[0],
                stdout=pipes[1],
                stderr=pipes[2],
                start_new_session=True,
                env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"},
            )
            return self._process.pid
        # A closure cannot be sent to a new interpreter. A copy that meets a lock held by another
        # thread, which is what Python warns of, counts as a hang.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            pid = os.fork()
        if pid == 0:
            try:
                os.setsid()
                self._close(*self._open)
                for place, pipe in enumerate(pipes):
                    os.dup2(pipe, place)
                sys.stdout = sys.stderr = os.fdopen(2, "w")
                program()
            finally:
                os._exit(0)
        return pid

    def send(self, lines: Sequence[str], *, last: bool = False) -> None:
        """Queue lines. After the `last` ones the child sees the end of its input."""
        self._unsent += "".join(f"{line}\n" for line in lines).encode()
        self._last = last

    def read(self, deadline: float) -> str:
        """The next line, by a time of `time.monotonic`. Otherwise raises `Stopped`."""
        while (end := self._unread.find(b"\n")) < 0:
            if self._ended:
                if not self._unread:
                    raise Stopped(Failure("crash", self._last_words()))
                self._unread += b"\n"
            elif len(self._unread) > _LONGEST_LINE or not self._move(deadline):
                raise Stopped(Failure("hang", "gave no answer in time"))
        line = self._unread[:end].decode(errors="replace")
        del self._unread[: end + 1]
        return line

    def _move(self, deadline: float) -> bool:
        """Feed and drain the pipes once. False if the time is up."""
        if self._last and not self._unsent:
            self._close(self._input)
        # Asked first, so that all it wrote is in the pipe. Its own children may keep that open.
        gone = os.waitid(os.P_PID, self._pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None
        with selectors.PollSelector() as selector:
            for pipe in self._open - {self._input}:
                selector.register(pipe, selectors.EVENT_READ)
            if self._unsent and self._input in self._open:
                selector.register(self._input, selectors.EVENT_WRITE)
            wait = 0 if gone else _GLANCE if self._output in self._open else 0.001
            ready = [key.fd for key, _ in selector.select(wait)]
        for pipe in ready:
            if pipe == self._input:
                try:
                    del self._unsent[: os.write(pipe, self._unsent[:65_536])]
                except BrokenPipeError:
                    self._close(pipe)
            elif not (data := os.read(pipe, 65_536)):
                self._close(pipe)
            elif pipe == self._output:
                self._unread += data
            else:
                self._said = (self._said + data)[-4096:]
        self._ended = gone and self._output not in ready
        return self._ended or b"\n" in self._unread or time.monotonic() < deadline

    def _last_words(self) -> str:
        self.end()
        status = self.status or 0
        how = f"signal {-status}" if status < 0 else f"exit status {status}"
        lines = self._said.decode(errors="replace").strip().splitlines()
        said = [line for line in lines if "error" in line.lower()] or lines
        return f"ended with {how}" + (f": {brief(said[-1].strip(), 200)}" if said else "")

    def end(self) -> None:
        self._close(*self._open)
        if self.status is None:
            # The child has not been reaped, so its id cannot have passed to another process.
            for kill in (os.kill, os.killpg):
                with suppress(ProcessLookupError, PermissionError):
                    kill(self._pid, signal.SIGKILL)
            if self._process:
                self.status = self._process.wait()
            else:
                self.status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])

    def _close(self, *pipes: int) -> None:
        for pipe in self._open.intersection(pipes):
            self._open.remove(pipe)
            os.close(pipe)
