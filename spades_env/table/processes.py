"""The bounded pool of processes in which a public site's bots and coach think.

Each process serves one queue, so that a move never waits behind a hint or a review. The less urgent
a queue is, the lower its priority with the operating system, and the server itself comes first.
"""

import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from multiprocessing import get_context, parent_process
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock, Thread
from time import process_time, thread_time
from typing import Any, Literal, Self, TypeVar

from threadpoolctl import threadpool_limits

from spades_env.agents.base import AgentError
from spades_env.threads import usable_cores

Result = TypeVar("Result")
# "programs" is for the host's own bots, so that one which hangs holds up no built-in level.
Queue = Literal["moves", "programs", "advice", "reviews"]

_NICENESS: dict[Queue, int] = {"moves": 3, "programs": 3, "advice": 5, "reviews": 17}
_MOST_CORES = 8  # beyond this, the server's own process is the limit


@dataclass
class Meter:
    """The processor time of one question to the coach, here and in the pool."""

    is_review: bool
    seconds: float = 0.0


_meter: ContextVar[Meter | None] = ContextVar("meter", default=None)


@contextmanager
def metered(meter: Meter) -> Iterator[None]:
    """Add this thread's work to `meter`. All that a review asks goes to the reviews' queue."""
    began, token = thread_time(), _meter.set(meter)
    try:
        yield
    finally:
        _meter.reset(token)
        meter.seconds += thread_time() - began


class ProcessPool:
    """Threads may share it. A process starts when it is first needed, and is replaced if it dies.

    Attributes:
        sizes: The most processes that each queue has.
    """

    def __init__(self) -> None:
        cores = min(usable_cores(), _MOST_CORES)
        self.sizes = {
            q: cores if q in ("moves", "programs") else max(cores // 2, 1) for q in _NICENESS
        }
        self._executors: dict[Queue, ProcessPoolExecutor] = {}
        self._lock, self._is_closed = Lock(), False
        self._files = ExitStack()

    @cached_property
    def folder(self) -> Path:
        """A private place for files that the processes read. It lasts as long as the pool."""
        return Path(self._files.enter_context(TemporaryDirectory(prefix="spades-")))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_closed = True
        for executor in self._executors.values():
            executor.shutdown(wait=False, cancel_futures=True)
        self._files.close()

    def warm_up(self, work: Callable[[], None]) -> "list[Future[None]]":
        """Start the processes that a hand needs, and give each some `work` to load its code."""
        queues: tuple[Queue, ...] = ("moves", "advice")
        return [self._executor(q).submit(work) for q in queues for _ in range(self.sizes[q])]

    def run(self, queue: Queue, function: Callable[..., Result], *arguments: object) -> Result:
        """Call a function in another process, and wait for it."""
        meter = _meter.get()
        if meter and meter.is_review and queue != "programs":
            queue = "reviews"
        for _ in range(2):  # a process may have been killed while it had nothing to do
            executor = self._executor(queue)
            try:
                result, seconds = executor.submit(_timed, function, *arguments).result()
            except BrokenProcessPool:
                with self._lock:
                    if self._executors.get(queue) is executor:
                        del self._executors[queue]
                continue
            if meter:
                meter.seconds += seconds
            return result
        raise AgentError(f"a process for {queue} has died twice")

    def _executor(self, queue: Queue) -> ProcessPoolExecutor:
        with self._lock:
            if self._is_closed:
                raise AgentError("the server is stopping")
            if queue not in self._executors:
                self._executors[queue] = ProcessPoolExecutor(
                    self.sizes[queue], get_context("spawn"), _set_up_process, (_NICENESS[queue],)
                )
            return self._executors[queue]


# The rest runs in the pool.


def _set_up_process(niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C stops the server, which stops the pool
    if hasattr(os, "nice"):
        os.nice(niceness)
    threadpool_limits(1, "blas")
    Thread(target=_exit_with_server, daemon=True).start()


def _exit_with_server() -> None:
    """A server that is killed cannot stop its pool."""
    if server := parent_process():
        server.join()
        os._exit(1)


def _timed(function: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    began = process_time()
    return function(*arguments), process_time() - began
