"""Coq's programs as child processes, none of which outlives the replay."""

import re
import shutil
import subprocess
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from exact.audit.processes import cores
from exact.base.errors import ExactError, InputError
from exact.base.text import brief

_LIBRARIES = ("Coq.Reals.Reals", "Coquelicot.Coquelicot", "Interval.Tactic")
_PROMPT_END = b"</prompt>"
_EXHAUSTED = re.compile(r"Timeout!|Stack overflow|Out of memory")
_INSTALL = (
    "the replay needs Coq with Coquelicot and Interval, but {} was not found. Install them with "
    "`apt install coq libcoq-coquelicot libcoq-interval` or `opam install coq coq-interval`"
)
_STACK = 2**27
"""Bytes. Coq recurses on each bit of a literal, and the usual stack fails by 20,000 digits."""

PATIENCE = 600.0
"""Seconds for what does not depend on the certificates, such as compiling a file of the theory."""


class Rejected(ExactError):
    """Coq found an error."""


class Exhausted(ExactError):
    """Coq ran out of time or memory, which says nothing of the proof."""


class Ended(Exhausted):
    """The process is gone, with all that it had accepted."""


class Programs:
    """Threads that each drive one program at a time. Leaving the block ends them all."""

    def __init__(self) -> None:
        self.pool = ThreadPoolExecutor(cores())
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock, self._closed = threading.Lock(), False

    def __enter__(self) -> "Programs":
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._closed = True
            for process in self._running:
                process.kill()
        self.pool.shutdown(cancel_futures=True)

    @contextmanager
    def started(
        self, command: Sequence[str], folder: Path | None
    ) -> Iterator[subprocess.Popen[bytes]]:
        with self._lock:
            if self._closed:
                raise InterruptedError
            pipe = subprocess.PIPE
            process = subprocess.Popen(
                command, cwd=folder, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT
            )
            self._running.add(process)
        with suppress(ImportError, OSError, ValueError):  # only Linux offers this
            from resource import RLIMIT_STACK, prlimit

            prlimit(process.pid, RLIMIT_STACK, (_STACK, _STACK))
        try:
            yield process
        finally:
            with self._lock:
                self._running.remove(process)
            process.kill()
            process.wait()
            for stream in (process.stdin, process.stdout):
                with suppress(OSError):
                    cast(IO[bytes], stream).close()

    def compile(self, folder: Path, file: str) -> None:
        with self.started(["coqc", "-q", "-noglob", "-Q", ".", "Exact", file], folder) as process:
            try:
                output = process.communicate(timeout=PATIENCE)[0].decode(errors="replace")
            except subprocess.TimeoutExpired:
                raise Exhausted(f"{file}: Coq ran out of time") from None
        if process.returncode < 0:
            raise Exhausted(f"{file}: Coq was stopped")
        if process.returncode:
            lines = re.findall(r'^File ".*", line (\d+)', output, re.MULTILINE)
            raise _failure(output, ":".join([file, *lines[-1:], " "]))

    @contextmanager
    def session(self, theory: Path | None = None) -> Iterator["Session"]:
        options = ["-Q", ".", "Exact"] if theory else []
        with self.started(["coqtop", "-q", "-emacs", *options], theory) as process:
            yield Session(process)


class Session:
    """A `coqtop`, which unlike `coqc` goes on after an error."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process
        self.greeting = self._exchange("", PATIENCE)

    def ask(self, sentence: str, seconds: float = PATIENCE) -> str:
        """Coq's reply to one sentence, unless that is an error."""
        reply = self._exchange(f"Timeout {int(seconds) or 1} {sentence}\n", 2 * seconds + 10)
        if re.search(r"^(Error|Anomaly)", reply, re.MULTILINE):
            raise _failure(reply)
        return reply

    def define(self, name: str, sentence: str, seconds: float = PATIENCE) -> None:
        """Silence is not acceptance: Coq must say that the name is now defined."""
        if not re.search(rf"\b{name}\s+is\s+defined", reply := self.ask(sentence, seconds)):
            raise _failure(reply)

    def _exchange(self, text: str, seconds: float) -> str:
        # Coq's own timeout is not heeded everywhere.
        watchdog = threading.Timer(seconds, self._process.kill)
        watchdog.daemon = True
        watchdog.start()
        requests, replies = cast(IO[bytes], self._process.stdin), self._process.stdout
        reply = bytearray()
        try:
            requests.write(text.encode("ascii"))
            requests.flush()
            while not reply.endswith(_PROMPT_END):
                if not (part := replies.read1()):  # type: ignore[union-attr]
                    raise BrokenPipeError
                reply += part
        except OSError:
            raise Ended("Coq ran out of time or memory, or was stopped") from None
        finally:
            watchdog.cancel()
        return re.sub(r"<prompt>.*|</?infomsg>", "", reply.decode(errors="replace"))


def _failure(output: str, where: str = "") -> ExactError:
    message = " ".join(output.rpartition("Error:")[2].split())
    if exhausted := _EXHAUSTED.search(message):
        lacking = "time" if exhausted[0] == "Timeout!" else "memory"
        return Exhausted(f"{where}Coq ran out of {lacking}")
    return Rejected(where + brief(message, 400))


def installation() -> str:
    """Text that changes when Coq or one of its libraries does. Raises if one is missing."""
    for program in ("coqc", "coqtop"):
        if not shutil.which(program):
            raise InputError(_INSTALL.format(program))
    with Programs() as programs:
        try:
            with programs.session() as coq:
                return coq.greeting + "".join(_stamp(coq, name) for name in _LIBRARIES)
        except (OSError, Exhausted):
            raise InputError(_INSTALL.format("a coqtop that runs")) from None


def _stamp(coq: Session, library: str) -> str:
    with suppress(Rejected):
        if found := re.search(r"file\s+(.*\.vo)", coq.ask(f"Locate Library {library}.")):
            return f"{found[1]} {Path(found[1]).stat().st_mtime_ns}\n"
    raise InputError(_INSTALL.format(library))
