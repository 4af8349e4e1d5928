"""The first start: the kernels that a table needs are compiled at once, in the background.

Numba compiles on one core and holds the GIL, so other processes fill the cache with the rest. They
only save time: whatever they fail to leave there is compiled here.
"""

import atexit
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from subprocess import DEVNULL, Popen
from threading import Thread

from spades_env._core import kernel_cache
from spades_env._core.jit import on_first_compile
from spades_env.table.rehearsal import PARTS, rehearse
from spades_env.table.seats import level_of
from spades_env.threads import usable_cores

NOTICE = "Getting the players ready. This happens once, and takes about a minute."

_POLL = 0.2  # seconds: on Windows, Ctrl-C does not end an untimed wait
_LATE = "Getting another player ready. It is slow only this once."


class _WarmUp:
    """`agents` names who is to play and coach. It is asked again, as options change meanwhile."""

    def __init__(self, agents: Callable[[], Iterable[str]] | None) -> None:
        self.ready: Future[None] = Future()
        self.compiling: Future[None] = Future()
        self._agents = agents
        self._helpers: dict[str, Popen[bytes]] = {}
        self._done = {part for part in PARTS if _is_stamped(part)}
        if self._due():
            self.ready.set_running_or_notify_cancel()
            on_first_compile(self._on_compile)
            Thread(target=self._work, name="warming up", daemon=True).start()
        else:
            self._finish()

    def _due(self) -> list[str]:
        levels = {level_of(name) for name in self._agents()} if self._agents else {None}
        needed = ["network"] if levels <= {"champion", "champion-search"} else PARTS
        return [part for part in needed if part not in self._done]

    def _on_compile(self) -> None:
        if not self.ready.done():
            self.compiling.set_result(None)
            first, *others = self._due() or PARTS
            spare = [part for part in PARTS if part != first][: usable_cores() - 1]
            self._call_for_help([*spare, *others] if spare else [])

    def _work(self) -> None:
        try:
            while due := self._due():
                if helper := self._helpers.get(due[0]):
                    helper.wait()
                if not _is_stamped(due[0]):
                    _rehearse_and_stamp(due[0])
                self._done.add(due[0])
        except Exception as error:  # whatever needs the same thing later will say what is wrong
            self.ready.set_exception(error)
        else:
            self._finish()

    def _finish(self) -> None:
        """Nobody is waiting for the other parts, and in other processes they hold nobody up."""
        self._call_for_help(PARTS)
        self.ready.set_result(None)

    def _call_for_help(self, parts: Iterable[str]) -> None:
        with suppress(OSError):
            for part in parts:
                if part not in self._done and part not in self._helpers:
                    command = [sys.executable, "-P", "-m", __name__, part]
                    helper = Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL)
                    self._helpers[part] = helper
                    atexit.register(helper.kill)


def warm_up(notice: Callable[[str], object]) -> "Future[None]":
    """For every level. `notice` is called, from another thread, only if something must compile."""
    job = _WarmUp(None)
    job.compiling.add_done_callback(lambda _: notice(NOTICE))
    return job.ready


def under_way(agents: Callable[[], Iterable[str]]) -> "Future[None] | None":
    """Warm up for `agents`. It returns once that is done, with None, or is known to be long."""
    job = _WarmUp(agents)
    wait_for(job.ready, job.compiling)
    return None if job.ready.done() else job.ready


def on_late_compile(notice: Callable[[str], object]) -> None:
    """For a level that is chosen in the moments before another process has it ready."""
    on_first_compile(lambda: notice(_LATE))


def wait_for(*any_of: "Future[None]") -> None:
    while not wait(any_of, _POLL, FIRST_COMPLETED).done:
        pass


def _is_stamped(part: str) -> bool:
    """A stamp is kept with the kernels and keyed like them, so it goes when they go or change."""
    return kernel_cache.recall(kernel_cache.entry(rehearse, part)) is not None


def _rehearse_and_stamp(part: str) -> None:
    rehearse([part])
    kernel_cache.store(kernel_cache.entry(rehearse, part), b"")


if __name__ == "__main__":
    _rehearse_and_stamp(sys.argv[1])
