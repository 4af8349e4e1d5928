"""The first start: every kernel that a table needs is compiled at once, in the background."""

import atexit
import sys
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from functools import cache
from subprocess import DEVNULL, Popen
from threading import Thread

from spades_env._core import kernel_cache
from spades_env._core.jit import on_first_compile
from spades_env.table.rehearsal import PARTS, rehearse
from spades_env.threads import usable_cores

NOTICE = "Getting the players ready. This happens once, and takes about a minute."

_POLL = 0.2  # seconds: on Windows, Ctrl-C does not end an untimed wait


def warm_up(notice: Callable[[str], object]) -> "Future[None]":
    """Done once nothing is left to compile. `notice` is called only if something has to be."""
    ready, compiling = _start()
    compiling.add_done_callback(lambda _: None if ready.done() else notice(NOTICE))
    return ready


def under_way() -> "Future[None] | None":
    """Warm up, and return as soon as it is known whether that will be long: None if it is done."""
    ready, compiling = _start()
    wait_for(ready, compiling)
    return None if ready.done() else ready


def wait_for(*any_of: "Future[None]") -> None:
    while not wait(any_of, _POLL, FIRST_COMPLETED).done:
        pass


@cache
def _start() -> "tuple[Future[None], Future[None]]":
    ready: Future[None] = Future()
    compiling: Future[None] = Future()
    # Kept with the kernels and keyed like them, so it goes when they go or their source changes.
    stamp = kernel_cache.entry(rehearse)
    if kernel_cache.recall(stamp) is not None:
        ready.set_result(None)
        return ready, compiling

    ready.set_running_or_notify_cancel()
    on_first_compile(lambda: compiling.done() or compiling.set_result(None))

    def work() -> None:
        try:
            _rehearse_with_help(compiling)
        except Exception as error:  # whatever needs the same thing later will say what is wrong
            ready.set_exception(error)
        else:
            kernel_cache.store(stamp, b"")
            ready.set_result(None)

    Thread(target=work, name="warming up", daemon=True).start()
    return ready, compiling


def _rehearse_with_help(compiling: "Future[None]") -> None:
    """Numba compiles on one core, so other processes put the other parts in the cache meanwhile.

    They only save time: whatever they fail to leave there is then compiled here.
    """
    first, *others = PARTS
    wanted = list(others) if usable_cores() > 1 else []
    helpers: list[Popen[bytes]] = []

    def call_for_help(_: object) -> None:
        with suppress(OSError):
            for part in wanted:
                command = [sys.executable, "-P", "-m", rehearse.__module__, part]
                helpers.append(Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL))
                atexit.register(helpers[-1].kill)

    compiling.add_done_callback(call_for_help)
    rehearse([first])
    wanted.clear()  # too late to be of use
    for helper in helpers:
        helper.wait()
    rehearse(others)
