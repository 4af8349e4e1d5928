"""Sharing a range of tables between threads. Kernels release the GIL, so they run at once."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

from spades_env._core.crew import CHUNK, DONE, JOB, LINE, SIZE, SPINS, THREADS
from spades_env._core.layout import Ints

MAX_THREADS = 256
_CHUNK = 256
_SPINS = 12_000  # a few tenths of a millisecond
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_latest_job: Ints = np.zeros(1, np.int64)


@cache
def _pool(workers: int, process: int) -> ThreadPoolExecutor:
    """One for each process, because a forked child does not inherit the threads."""
    return ThreadPoolExecutor(workers, thread_name_prefix="spades")


def share(work: Callable[..., None], size: int, threads: int, *arguments: object) -> None:
    """Run `work(counters, latest_job, thread, *arguments)`, a kernel that calls `take_chunk`."""
    counters = np.zeros(LINE * (threads + 1), np.int64)
    spins = _SPINS if threads <= _CORES else 0
    counters[SIZE], counters[THREADS], counters[CHUNK] = size, threads, min(_CHUNK, size // threads)
    counters[SPINS], counters[JOB] = spins, _latest_job[0] + 1
    pool = _pool(threads - 1, os.getpid())
    others = [pool.submit(work, counters, _latest_job, n, *arguments) for n in range(1, threads)]
    try:
        work(counters, _latest_job, 0, *arguments)
    finally:
        if counters[DONE] < size:
            for other in others:
                other.result()
