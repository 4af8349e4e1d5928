"""The helper threads that share a batch's tables with the thread that calls it."""

import ctypes
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np

from spades_env._core.batch.crew import help_out, new_board
from spades_env._core.layout import Ints

MAX_THREADS = 256


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _yield_address() -> int:
    """Of the system's call that offers this core to another thread."""
    if sys.platform == "win32":
        function = ctypes.windll.kernel32.SwitchToThread
    else:
        function = ctypes.CDLL(None).sched_yield
    return ctypes.cast(function, ctypes.c_void_p).value or 0


class _Crew:
    def __init__(self, threads: int) -> None:
        threads = min(threads, usable_cores())  # more would spin in each other's way
        self.board = new_board(threads, _yield_address() if threads > 1 else 0)
        self.awake = bytearray(b"\1".ljust(threads, b"\0"))  # the caller is thread 0
        self._pool = ThreadPoolExecutor(max(threads - 1, 1), thread_name_prefix="spades")
        if threads > 1:
            # Compiled here, since a fork while a helper held Numba's lock would hang the child.
            help_out(self.board, 0, np.ones(1, np.uint8))

    def wake(self) -> None:
        flags = np.frombuffer(self.awake, np.uint8)
        for thread, awake in enumerate(self.awake):
            if not awake:
                self.awake[thread] = 1
                with suppress(RuntimeError):  # Python is exiting; the caller can do it all
                    self._pool.submit(help_out, self.board, thread, flags)


class _Crews(threading.local):
    """Each calling thread has its own, which all its batches share."""

    def __init__(self) -> None:
        self.by_size: dict[int, _Crew] = {}


_crews = _Crews()
if hasattr(os, "register_at_fork"):  # a child does not inherit the threads
    os.register_at_fork(after_in_child=lambda: _crews.by_size.clear())


def watched_board(threads: int) -> Ints:
    """A board for `crew.share`, with its helpers woken."""
    crews = _crews.by_size
    crew = crews.get(threads) or crews.setdefault(threads, _Crew(threads))
    if 0 in crew.awake:
        crew.wake()
    return crew.board
