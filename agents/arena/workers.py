"""Running chunks of a measurement on threads that an error or Ctrl-C need not wait for."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from threading import Condition, Event, Lock, Thread
from time import monotonic
from typing import TypeVar

from threadpoolctl import threadpool_limits

from spades_env.agents.base import MoveError
from spades_env.errors import whole_number
from spades_env.threads import usable_cores

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

_POLL_SECONDS = 0.1  # on Windows, only a timed wait can be interrupted
_SECONDS_TO_STOP = 0.3


class _OneBlasThread:
    """The limit is the whole process's, so the first to enter sets it and the last lifts it."""

    def __init__(self) -> None:
        self._lock, self._holders, self._limit = Lock(), 0, ExitStack()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._holders:
                self._limit.enter_context(threadpool_limits(1, "blas"))
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._limit.close()


_ONE_BLAS_THREAD = _OneBlasThread()


def check_workers(workers: int | None) -> int:
    return usable_cores() if workers is None else whole_number("workers", workers, 1, 1024)


def in_order(
    work: Callable[[Chunk, Event], Result], chunks: Sequence[Chunk], workers: int | None
) -> Generator[Result, None, None]:
    """Each chunk's result. `work` should give up once its event is set, and is then ignored.

    The threads are daemons: one that is stuck in somebody's bot is left behind.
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

    count = min(check_workers(workers), len(chunks))
    threads = [Thread(target=run, daemon=True) for _ in range(count)]
    with _ONE_BLAS_THREAD.held():
        try:
            for thread in threads:
                thread.start()
            for number in range(len(chunks)):
                with changed:
                    while number not in results and not stop.is_set():
                        changed.wait(_POLL_SECONDS)
                if number not in results:
                    break
                yield results.pop(number)
        finally:
            stop.set()
            deadline = monotonic() + _SECONDS_TO_STOP
            for thread in filter(Thread.is_alive, threads):
                thread.join(max(deadline - monotonic(), 0))
    if errors:
        # When a program fails, all its threads do. The one that knows at which move says most.
        raise max(errors, key=lambda error: isinstance(error, MoveError))
