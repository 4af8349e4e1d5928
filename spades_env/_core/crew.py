"""How threads divide a range of tables among themselves, inside a kernel.

Each has a part of its own, which stays in its core's cache, and takes it a chunk at a time. One
that finishes early takes chunks from the others, so nobody waits for a thread that is late or slow.
"""

import platform
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function

from spades_env._core.jit import intrinsic, kernel
from spades_env._core.layout import Ints

LINE = 16  # numbers from one thread's counters to the next's, so that they share no cache line
DONE, SIZE, THREADS, CHUNK, SPINS, JOB = range(6)  # in the first line; each part has a line after
_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


@intrinsic
def _fetch_add(typing: Any, numbers: Any, index: Any, amount: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.atomic_rmw("add", address, arguments[2], "seq_cst")

    return types.int64(numbers, types.int64, types.int64), build


@intrinsic
def _pause_and_read(typing: Any, numbers: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if _IS_X86:
            kind = ir.FunctionType(ir.VoidType(), [])
            builder.call(get_or_insert_function(builder.module, kind, "llvm.x86.sse2.pause"), [])
        return builder.load_atomic(_address(context, builder, signature, arguments), "acquire", 8)

    return types.int64(numbers, types.int64), build


@kernel
def _spin(numbers: Ints, index: int, wanted: int, spins: int) -> None:
    for _ in range(spins):
        if _pause_and_read(numbers, index) >= wanted:
            return


@kernel
def take_chunk(counters: Ints, latest_job: Ints, thread: int, finished: int) -> tuple[int, int]:
    """The next range for a thread that has done `finished` tables. It is empty when none is left.

    Sleeping and waking would take as long as a step, so before that last answer the caller's
    thread (0) spins briefly for the others to finish, and they for the caller's next job.
    """
    size, threads, chunk = counters[SIZE], counters[THREADS], counters[CHUNK]
    if thread == 0 and finished == 0:
        latest_job[0] = counters[JOB]  # now, when the GIL is free for those who spin on it
    for turn in range(threads):
        part = (thread + turn) % threads
        start = size * part // threads + _fetch_add(counters, LINE * (part + 1), chunk)
        end = size * (part + 1) // threads
        if start < end:
            return start, min(start + chunk, end)
    _fetch_add(counters, DONE, finished)
    if thread == 0:
        _spin(counters, DONE, size, counters[SPINS])
    else:
        _spin(latest_job, 0, counters[JOB] + 1, counters[SPINS])
    return 0, 0
