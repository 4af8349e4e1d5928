"""Sharing a range of tables between threads. Kernels release the GIL, so they run at once."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

MAX_THREADS = 256


@cache
def _pool(workers: int, process: int) -> ThreadPoolExecutor:
    """One for each process, because a forked child does not inherit the threads."""
    return ThreadPoolExecutor(workers, thread_name_prefix="spades")


def share(work: Callable[..., None], size: int, threads: int, *arguments: object) -> None:
    """Call `work(start, stop, *arguments)` on equal parts of `range(size)`, the first here."""
    if threads == 1:
        work(0, size, *arguments)
        return
    pool = _pool(threads - 1, os.getpid())
    edges = [size * part // threads for part in range(threads + 1)]
    others = [pool.submit(work, *edges[part : part + 2], *arguments) for part in range(1, threads)]
    try:
        work(edges[0], edges[1], *arguments)
    finally:
        for other in others:
            other.result()
