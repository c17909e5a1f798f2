"""Child processes for the search: the only way to stop one that is stuck inside a C call."""

import atexit
import math
import os
import pkgutil
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, as_completed, wait
from contextlib import suppress
from typing import IO, Any, TypeVar

from exact.audit.scheduling.channel import Channel
from exact.base.errors import ExactError
from exact.base.processes import Child, ChildEnded, ChildTimeout, cores, python_child
from exact.base.text import brief

T = TypeVar("T")
Progress = Callable[[int, int], None]
"""Told how many steps are done, and how many there are."""

SEARCH = "exact.search.decide:find_evidence"
"""A search goes by its name, since only a child imports it."""
TIMEOUT = 10.0

_SETUP = "exact.audit.scheduling.tasks:setup"
_SHORT_RUN = 0.3
"""Seconds before more children start, which is about what starting one takes."""
_MANY_JOBS = 100
_KEPT_ROWS = 100_000
"""A child that has exchanged more terms and inferences than this is not kept for the next run."""


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """In the child: run each task that arrives and send back what it yields, then how it ended."""
    channel = Channel()

    def send(message: object) -> None:
        replies.write(channel.packed(message))
        replies.flush()

    while requests.peek(1):  # type: ignore[attr-defined]
        task, arguments = channel.receive(requests.read)
        last = None
        try:
            for reply in pkgutil.resolve_name(task)(*arguments):
                send(reply)
        except Exception as error:
            last = TaskFailed(brief(repr(error), 200))
        send(last)


class TaskFailed(Exception):
    """The task raised an error, or the child ended before it."""


class TaskStopped(TaskFailed):
    """The task did not finish in time."""


class Worker:
    """One child at a time, replaced when it is lost. Each first loads the search."""

    def __init__(self, search: str) -> None:
        self._search, self._lock, self._closed = search, threading.Lock(), False
        self._child: Child | None = None
        self._is_set_up, self.channel = False, Channel()

    def start(self) -> None:
        """Start a child if there is none, without waiting. A failure shows at the next task."""
        with self._lock, suppress(OSError):
            if not self._closed and not (self._child and self._child.status is None):
                self._end()
                self._child, self._is_set_up, self.channel = python_child(serve), False, Channel()
                self._child.send(self.channel.packed((_SETUP, [self._search])))

    def prepare(self) -> None:
        """Return once a child is ready, so that the time of a task is its own."""
        self.start()
        if (child := self._child) and not self._is_set_up:
            self._is_set_up = True
            with suppress(TaskFailed):
                list(self._replies(child, math.inf))

    def run(self, task: str, *arguments: object, seconds: float) -> Iterator[Any]:
        """What the generator function named `task` yields in the child. Read it to its end."""
        self.prepare()
        if not (child := self._child):
            raise TaskFailed("its process could not be started")
        child.send(self.channel.packed((task, arguments)))
        return self._replies(child, time.monotonic() + seconds)

    def _replies(self, child: Child, deadline: float) -> Iterator[Any]:
        def read(size: int) -> bytes:
            return child.read(size, deadline - time.monotonic())

        try:
            while (reply := self.channel.receive(read)) is not None:
                if isinstance(reply, TaskFailed):
                    raise reply
                yield reply
        except ExactError as error:
            with self._lock:
                self._end()
            if isinstance(error, ChildTimeout):
                raise TaskStopped from None
            reason = "its process ended" if isinstance(error, ChildEnded) else brief(error, 200)
            raise TaskFailed(reason) from None

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._end()

    def _end(self) -> None:
        if child := self._child:
            self._child = None
            child.end()


_idle: dict[tuple[int, str], Worker] = {}
"""A child kept for the next call. The process id stops a forked copy from sharing its pipes."""


@atexit.register
def close_idle() -> None:
    for key in [key for key in _idle if key[0] == os.getpid()]:
        _idle.pop(key).close()


def start_search(search: str = SEARCH) -> None:
    """Let the first child of the next run load while this process reads its input."""
    _idle.setdefault((os.getpid(), search), Worker(search)).start()


def run_jobs(
    jobs: Mapping[Future[T], Callable[[Worker], T]],
    search: str,
    progress: Progress | None,
) -> None:
    """Complete each future with its job. Jobs start in order, so one may wait for earlier ones."""
    queue, key = deque(jobs.items()), (os.getpid(), search)
    workers = [_idle.pop(key, None) or Worker(search)]

    def work(worker: Worker) -> None:
        worker.start()
        while queue:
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
        if len(jobs) < _MANY_JOBS:
            workers[0].prepare()
        threads[0].start()
        wait(jobs, _SHORT_RUN if len(jobs) < _MANY_JOBS else 0)
        for _ in range(min(cores() - 1, len(queue))):
            workers.append(Worker(search))
            threads.append(threading.Thread(target=work, args=workers[-1:], daemon=True))
            threads[-1].start()
        for done, future in enumerate(as_completed(jobs), 1):
            future.result()
            if progress:
                progress(done, len(jobs))
        threads[0].join()
        if len(workers[0].channel) < _KEPT_ROWS and _idle.setdefault(key, workers[0]) is workers[0]:
            del workers[0]
    finally:
        queue.clear()
        for worker in workers:
            worker.close()
