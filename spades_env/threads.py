"""Splitting a kernel's rows between threads. Kernels release the GIL, so they run in parallel."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise
from typing import Any

MAX_THREADS = 256


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(usable_cores() - 1, 1), thread_name_prefix="spades")


if hasattr(os, "register_at_fork"):  # a forked child does not inherit the threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


def in_slices(work: Callable[..., None], size: int, threads: int, *arguments: Any) -> None:
    """Call `work(start, stop, *arguments)` on slices of `range(size)`, one slice for each thread.

    The calling thread takes the first slice.
    """
    if threads <= 1:
        work(0, size, *arguments)
        return
    threads = min(threads, usable_cores())
    own, *others = pairwise(size * part // threads for part in range(threads + 1))
    futures = []
    try:
        for rows in others:
            try:
                futures.append(_pool().submit(work, *rows, *arguments))
            except RuntimeError:  # Python is exiting, and its pools accept no more work
                work(*rows, *arguments)
        work(*own, *arguments)
        for future in futures:
            future.result()
    except BaseException:
        wait(futures)  # so that no thread is still writing after this function raises
        raise
