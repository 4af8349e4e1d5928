"""A room's own thread, and the further threads in which its bots and its coach think."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from threading import Thread
from typing import Any

from spades_env.errors import SpadesError

_log = logging.getLogger(__name__)


def explained(error: Exception) -> str:
    """Words that a page may be sent."""
    if isinstance(error, SpadesError):
        return str(error)
    _log.error("a table failed", exc_info=error)
    return "the server has a fault, which it has printed where it was started"


class Worker:
    """Tasks run one at a time, each followed by `after_each`."""

    def __init__(self, after_each: Callable[[], None]) -> None:
        self._after_each, self._thread = after_each, ThreadPoolExecutor(1, "table")

    def run(self, task: Callable[..., None], *arguments: Any) -> "Future[None]":
        def guarded() -> None:
            try:
                task(*arguments)
                self._after_each()
            except Exception:
                _log.exception("a table failed")

        return self._thread.submit(guarded)

    def think(self, work: Callable[[], None], then: Callable[[str | None], None]) -> None:
        """`then` is run as a task, with the reason if the work failed."""

        def attempt() -> None:
            failure = None
            try:
                work()
            except Exception as error:
                failure = explained(error)
            with suppress(RuntimeError):  # Python is exiting
                self.run(then, failure)

        # A pool's threads could all be taken, and Ctrl-C would wait for them.
        Thread(target=attempt, name="thinking", daemon=True).start()
