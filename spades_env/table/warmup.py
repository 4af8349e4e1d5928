"""The first start: every kernel that a table needs is compiled at once, in the background."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import cache
from threading import Thread

from spades_env._core import kernel_cache
from spades_env._core.jit import on_first_compile
from spades_env.table.rehearsal import rehearse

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

    def work() -> None:
        try:
            rehearse()
        except Exception as error:  # whatever needs the same thing later will say what is wrong
            ready.set_exception(error)
        else:
            kernel_cache.store(stamp, b"")
            ready.set_result(None)

    ready.set_running_or_notify_cancel()
    on_first_compile(lambda: compiling.done() or compiling.set_result(None))
    Thread(target=work, name="warming up", daemon=True).start()
    return ready, compiling
