"""Coq's programs as child processes, none of which outlives the replay."""

import re
import shutil
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from exact.base.errors import ExactError, InputError
from exact.base.processes import Child, ChildEnded, ChildTimeout, cores
from exact.base.text import brief

_LIBRARIES = ("Coq.Reals.Reals", "Coquelicot.Coquelicot", "Interval.Tactic")
_PROMPT_END = b"</prompt>"
_EXHAUSTED = re.compile(r"Timeout!|Stack overflow|Out of memory")
_VERSION = "8.16"
"""Tactics and libraries change between versions, and with them which proofs go through."""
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
        self._running: set[Child] = set()
        self._lock, self._closed = threading.Lock(), False

    def __enter__(self) -> "Programs":
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._closed = True
            for child in self._running:
                child.end()
        self.pool.shutdown(cancel_futures=True)

    @contextmanager
    def _started(self, command: Sequence[str], folder: Path | None) -> Iterator[Child]:
        with self._lock:
            if self._closed:
                raise InterruptedError
            child = Child(command, folder=folder, merge_errors=True)
            self._running.add(child)
        with suppress(ImportError, OSError, ValueError):  # only Linux offers this
            from resource import RLIMIT_STACK, prlimit

            prlimit(child.pid, RLIMIT_STACK, (_STACK, _STACK))
        try:
            yield child
        finally:
            with self._lock:
                self._running.remove(child)
            child.end()

    def compile(self, folder: Path, file: str) -> None:
        with self._started(["coqc", "-q", "-noglob", "-Q", ".", "Exact", file], folder) as child:
            try:
                output = child.read_to_end(PATIENCE).decode(errors="replace")
            except ChildTimeout:
                raise Exhausted(f"{file}: Coq ran out of time") from None
        if child.status is None or child.status < 0:
            raise Exhausted(f"{file}: Coq was stopped")
        if child.status:
            lines = re.findall(r'^File ".*", line (\d+)', output, re.MULTILINE)
            raise _failure(output, ":".join([file, *lines[-1:], " "]))

    @contextmanager
    def session(self, theory: Path | None = None) -> Iterator["Session"]:
        options = ["-Q", ".", "Exact"] if theory else []
        with self._started(["coqtop", "-q", "-emacs", *options], theory) as child:
            yield Session(child)


class Session:
    """A `coqtop`, which unlike `coqc` goes on after an error."""

    def __init__(self, child: Child) -> None:
        self._child = child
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
        self._child.send(text.encode("ascii"))
        try:
            reply = self._child.readline(seconds, _PROMPT_END)
        except (ChildEnded, ChildTimeout):  # Coq's own timeout is not heeded everywhere
            self._child.end()
            raise Ended("Coq ran out of time or memory, or was stopped") from None
        return re.sub(r"<prompt>.*|</?infomsg>", "", reply.decode(errors="replace"))


def _failure(output: str, where: str = "") -> ExactError:
    message = " ".join(output.rpartition("Error:")[2].split())
    if exhausted := _EXHAUSTED.search(message):
        lacking = "time" if exhausted[0] == "Timeout!" else "memory"
        return Exhausted(f"{where}Coq ran out of {lacking}")
    return Rejected(where + brief(message, 400))


def unusable(trouble: str) -> InputError:
    """The error for an installation that cannot replay, which says nothing of any proof."""
    return InputError(
        f"the replay needs Coq {_VERSION} with Coquelicot and Interval, but {trouble}. "
        "Install them with `opam install coq.8.16.1 coq-coquelicot.3.2.0 coq-interval.4.6.1`, "
        "or on Debian 12 with `apt install coq libcoq-coquelicot libcoq-interval`"
    )


def installation() -> str:
    """Text that changes when Coq or one of its libraries does. Raises if they cannot be used."""
    for program in ("coqc", "coqtop"):
        if not shutil.which(program):
            raise unusable(f"{program} was not found")
    with Programs() as programs:
        try:
            with programs.session() as coq:
                _check_version(coq.greeting)
                return coq.greeting + "".join(_stamp(coq, name) for name in _LIBRARIES)
        except (OSError, Exhausted):
            raise unusable("coqtop does not run") from None


def _check_version(greeting: str) -> None:
    found = re.search(r"Welcome to (\w+ (\d+\.\d+)\S*)", greeting)
    if not found or found[2] != _VERSION:
        raise unusable(f"coqtop is {found[1] if found else 'of no known version'}")


def _stamp(coq: Session, library: str) -> str:
    with suppress(Rejected):
        if found := re.search(r"file\s+(.*\.vo)", coq.ask(f"Locate Library {library}.")):
            return f"{found[1]} {Path(found[1]).stat().st_mtime_ns}\n"
    raise unusable(f"{library} was not found")
