"""The threads on which rooms work. A room that has nothing to do holds none."""

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from threading import Lock, Thread
from typing import Any

# They take turns at the GIL and the database, so more would only make each move slower.
_THREADS = ThreadPoolExecutor(4, "room")

_log = logging.getLogger(__name__)


class Worker:
    """Runs one room's tasks in order, one at a time, each followed by `after_each`."""

    def __init__(self, after_each: Callable[[], None]) -> None:
        self._after_each, self._lock = after_each, Lock()
        self._tasks: deque[tuple[Callable[[], None], Future[None]]] = deque()

    def run(self, task: Callable[..., None], *arguments: Any) -> "Future[None]":
        done: Future[None] = Future()
        done.set_running_or_notify_cancel()  # a page that hangs up does not cancel what it asked
        with self._lock:
            self._tasks.append((partial(task, *arguments), done))
            if len(self._tasks) == 1:
                _THREADS.submit(self._run_all)
        return done

    def _run_all(self) -> None:
        """A task stays in the queue while it runs, which is how `run` knows that one is running."""
        has_more = True
        while has_more:
            task, done = self._tasks[0]
            try:
                task()
                self._after_each()
            except Exception:
                _log.exception("a table failed")
            with self._lock:
                self._tasks.popleft()
                has_more = bool(self._tasks)
            done.set_result(None)

    def run_aside(self, work: Callable[[], None], then: Callable[[Exception | None], None]) -> None:
        """Do `work` in another thread. `then` gets its error, or None if it succeeded."""

        def attempt() -> None:
            failure = None
            try:
                work()
            except Exception as error:
                failure = error
            with suppress(RuntimeError):  # Python is exiting
                self.run(then, failure)

        # A pool's threads could all be taken, and Ctrl-C would wait for them.
        Thread(target=attempt, name="background", daemon=True).start()
