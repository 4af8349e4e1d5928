"""Sharing a kernel's rows between threads. Kernels release the GIL."""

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


if hasattr(os, "register_at_fork"):  # a child does not inherit the threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


def in_slices(work: Callable[..., None], size: int, threads: int, *arguments: Any) -> None:
    """Call `work(start, stop, *arguments)` over `range(size)`, the caller taking one slice."""
    if threads <= 1:
        work(0, size, *arguments)
        return
    threads = min(threads, usable_cores())
    own, *others = pairwise(size * part // threads for part in range(threads + 1))
    helpers = []
    try:
        for rows in others:
            try:
                helpers.append(_pool().submit(work, *rows, *arguments))
            except RuntimeError:  # Python is exiting, and its pools take no more
                work(*rows, *arguments)
        work(*own, *arguments)
        for helper in helpers:
            helper.result()
    except BaseException:
        wait(helpers)  # none may go on writing after the caller has left
        raise
