"""Child processes for the search: the only way to stop one that is stuck inside a C call.

Pickle carries messages between a process and its own child only. No file is ever unpickled.
"""

import atexit
import faulthandler
import io
import os
import pickle
import pkgutil
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, as_completed, wait
from contextlib import suppress
from typing import IO, Any, TypeVar

from exact.audit.evidence_json import TableReader, TableWriter
from exact.audit.processes import Child, cores, forked, spawned
from exact.base.text import brief
from exact.kernel.certificate import Proof
from exact.terms.term import Term

T = TypeVar("T")
Progress = Callable[[int, int], None]
"""Told how many steps are done, and how many there are."""

_SHORT_RUN = 0.3
"""Seconds before more children start, which is about what starting one takes."""


def pack(message: object) -> bytes:
    """Terms and proofs go as tables, which keeps their sharing and needs no deep recursion."""
    tables, body = TableWriter(), io.BytesIO()

    class Pickler(pickle.Pickler):
        def persistent_id(self, item: object) -> int | None:
            if isinstance(item, Term):
                return tables.term(item)
            return ~tables.proof(item) if isinstance(item, Proof) else None

    Pickler(body).dump(message)
    return pickle.dumps((tables.terms, tables.inferences, body.getvalue()))


def unpack(packed: bytes) -> Any:
    term_rows, inference_rows, body = pickle.loads(packed)
    tables = TableReader(term_rows, inference_rows)

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, place: int) -> Term | Proof:
            return tables.term(place) if place >= 0 else tables.proof(~place)

    return Unpickler(io.BytesIO(body)).load()


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(pack(message), pipe)
    pipe.flush()


def serve() -> None:
    """In the child: run each task that arrives and send back what it yields, then how it ended."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # what a solver prints must not enter the pipe
        while requests.peek(1):
            task, arguments = unpack(pickle.load(requests))
            last = None
            try:
                for reply in pkgutil.resolve_name(task)(*arguments):
                    _send(replies, reply)
            except Exception as error:
                last = TaskFailed(brief(repr(error), 200))
            faulthandler.cancel_dump_traceback_later()
            _send(replies, last)


def allow(seconds: float) -> None:
    """In the child: end the process unless the task finishes, or asks again, within this time.

    The watchdog is a C thread, so it needs neither the interpreter's lock nor a living parent.
    """
    faulthandler.dump_traceback_later(seconds, exit=True, file=2)


class TaskFailed(Exception):
    """The task raised an error, or the child ended before it."""


class Worker:
    """One child at a time, replaced when it is lost. `setup` is the first task of each."""

    def __init__(self, setup: tuple[str, ...]) -> None:
        self._setup, self._lock, self._closed = setup, threading.Lock(), False
        self._child: Child | None = None

    def prepare(self, start: Callable[[Callable[[], None]], Child] = spawned) -> None:
        """Start a child if there is none. A failure shows when the next task fails."""
        with suppress(OSError, TaskFailed):
            with self._lock:
                if self._closed or (self._child and self._child.running()):
                    return
                self._end()
                self._child = start(serve)
            list(self.run(*self._setup))

    def run(self, task: str, *arguments: object) -> Iterator[Any]:
        """What the generator function named `task` yields in the child. Read it to its end."""
        if not (child := self._child):
            raise TaskFailed("its process could not be started")
        try:
            _send(child.requests, (task, arguments))
            while (reply := unpack(pickle.load(child.replies))) is not None:
                if isinstance(reply, TaskFailed):
                    raise reply
                yield reply
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            with self._lock:
                self._end()
            raise TaskFailed("its process ended") from None

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._end()

    def _end(self) -> None:
        if child := self._child:
            self._child = None
            child.end()


_idle: dict[tuple[int, tuple[str, ...]], Worker] = {}
"""A child kept for the next call. The process id stops a forked copy from sharing its pipes."""


@atexit.register
def _close_idle() -> None:
    for key in [key for key in _idle if key[0] == os.getpid()]:
        _idle.pop(key).close()


def fork_ahead(setup: tuple[str, ...]) -> None:
    """Make the next run's first child a copy of this process, which must be ours and no user's."""
    if (key := (os.getpid(), setup)) not in _idle:
        _idle[key] = Worker(setup)
        _idle[key].prepare(forked)


def run_jobs(
    jobs: Mapping[Future[T], Callable[[Worker], T]],
    setup: tuple[str, ...],
    progress: Progress | None,
) -> None:
    """Complete each future with its job. Jobs start in order, so one may wait for earlier ones."""
    queue, key = deque(jobs.items()), (os.getpid(), setup)
    workers = [_idle.pop(key, None) or Worker(setup)]

    def work(worker: Worker) -> None:
        while queue:
            worker.prepare()
            try:
                future, job = queue.popleft()
            except IndexError:
                return
            try:
                future.set_result(job(worker))
            except BaseException as error:
                future.set_exception(error)

    threads = [threading.Thread(target=work, args=workers[:1], daemon=True)]
    try:
        workers[0].prepare()
        threads[0].start()
        wait(jobs, _SHORT_RUN)
        for _ in range(min(cores() - 1, len(queue))):
            workers.append(Worker(setup))
            threads.append(threading.Thread(target=work, args=workers[-1:], daemon=True))
            threads[-1].start()
        for done, future in enumerate(as_completed(jobs), 1):
            future.result()
            if progress:
                progress(done, len(jobs))
        threads[0].join()
        if _idle.setdefault(key, workers[0]) is workers[0]:
            del workers[0]
    finally:
        queue.clear()
        for worker in workers:
            worker.close()
