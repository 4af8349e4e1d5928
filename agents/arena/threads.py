"""Running the chunks of a measurement on threads."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from threading import Condition, Event, Lock, Thread
from time import monotonic
from typing import TypeVar

from threadpoolctl import threadpool_limits

from spades_env.agents.base import MoveError

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

POLL_SECONDS = 0.1  # on Windows, only a timed wait can be interrupted
_SECONDS_TO_STOP = 0.3


def map_on_threads(
    work: Callable[[Chunk, Event], Result], chunks: Sequence[Chunk], workers: int
) -> Generator[Result, None, None]:
    """Yield each chunk's result in order. `work` should return early once its event is set.

    A thread pool would wait for its threads after an error or Ctrl-C. These are daemons, so one
    that is stuck in a user's bot is left behind.
    """
    results: dict[int, Result] = {}
    errors: list[BaseException] = []
    numbers, changed, stop = iter(range(len(chunks))), Condition(), Event()

    def run() -> None:
        try:
            for number in numbers:
                result = work(chunks[number], stop)
                with changed:
                    if stop.is_set():
                        return
                    results[number] = result
                    changed.notify()
        except BaseException as error:
            errors.append(error)
            stop.set()

    threads = [Thread(target=run, daemon=True) for _ in range(min(workers, len(chunks)))]
    with BLAS_LIMIT.one_thread():
        try:
            for thread in threads:
                thread.start()
            for number in range(len(chunks)):
                with changed:
                    while number not in results and not stop.is_set():
                        changed.wait(POLL_SECONDS)
                if number not in results:
                    break
                yield results.pop(number)
        finally:
            stop.set()
            deadline = monotonic() + _SECONDS_TO_STOP
            for thread in filter(Thread.is_alive, threads):
                thread.join(max(deadline - monotonic(), 0))
    if errors:
        # An outside program that dies fails every thread. Prefer the error that names the move.
        raise max(errors, key=lambda error: isinstance(error, MoveError))


class _SharedBlasLimit:
    """BLAS's limit is the whole process's, so the first user sets it and the last one lifts it."""

    def __init__(self) -> None:
        self._lock, self._users, self._limit = Lock(), 0, ExitStack()

    @contextmanager
    def one_thread(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit.enter_context(threadpool_limits(1, "blas"))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.close()


BLAS_LIMIT = _SharedBlasLimit()
