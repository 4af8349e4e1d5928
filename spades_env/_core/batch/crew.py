"""How threads divide a range of tables among themselves, without the GIL.

The caller posts a job on a board that its helpers watch. Each thread has a part of its own, which
stays in its core's cache, and takes chunks from its front. One that finishes early takes from
the back of the others', so nobody waits for a helper that is asleep or slow.
"""

import numpy as np
from numpy.typing import NDArray

from spades_env._core.batch.native import (
    PAUSES_A_MICROSECOND,
    Job,
    call_address,
    fetch_add,
    pause,
    publish,
    read,
    run_job,
)
from spades_env._core.jit import kernel
from spades_env._core.layout import Ints

_CHUNK = 32  # tables
_BITES = 4  # a thread claims about one in so many of the chunks that a part has left
_LINE = 16  # numbers from one counter to the next, so that they share no cache line
_THREADS, _YIELD, _FUNCTION, _ARGUMENTS, _SIZE, _RAISED = range(6)
_DONE = _LINE  # the chunks that helpers have finished
_PARTS = 2 * _LINE
_BACK = 32  # a part is one number: its first free chunk, and from this bit up the end of them
_PATIENCE = 50 * PAUSES_A_MICROSECOND  # before a waiting thread offers its core to another
_IDLE_WAITS = 40  # of that length before a helper sleeps: time for a quick policy to answer
_SHIFT = 2000  # jobs before a helper leaves in any case, so that a busy program can exit


def new_board(threads: int, yield_address: int) -> Ints:
    board = np.zeros(_PARTS + _LINE * threads, np.int64)
    board[_THREADS], board[_YIELD] = threads, yield_address
    return board


@kernel
def _free_chunks(part: int) -> tuple[int, int]:
    return part & ((1 << _BACK) - 1), part >> _BACK


@kernel
def _claim(board: Ints, part: int, own: bool) -> tuple[int, int]:
    """A range of chunks, which shrinks as the part does, so that the threads end together."""
    place = _PARTS + _LINE * part
    first, end = _free_chunks(read(board, place))
    if first >= end:
        return 0, 0
    wanted = 1 + (end - first) // _BITES
    first, end = _free_chunks(fetch_add(board, place, wanted if own else -(wanted << _BACK)))
    return (first, min(first + wanted, end)) if own else (max(end - wanted, first), end)


@kernel
def _take_chunks(board: Ints, thread: int) -> int:
    """Work until every chunk is taken. Returns how many this thread did."""
    finished = 0
    for turn in range(board[_THREADS]):
        while True:
            first, end = _claim(board, (thread + turn) % board[_THREADS], turn == 0)
            if first >= end:
                break
            # Only now may the job be read: it cannot end while these chunks are unreported.
            start, stop = _CHUNK * first, min(_CHUNK * end, board[_SIZE])
            if run_job(board[_FUNCTION], board[_ARGUMENTS], start, stop):
                board[_RAISED] = 1
            finished += end - first
    return finished


@kernel
def _lead(board: Ints, size: int, job: Job) -> int:
    threads, chunks = board[_THREADS], (size + _CHUNK - 1) // _CHUNK
    board[_FUNCTION], board[_ARGUMENTS] = job
    board[_SIZE], board[_RAISED], board[_DONE] = size, 0, 0
    for thread in range(threads):
        first, end = chunks * thread // threads, chunks * (thread + 1) // threads
        publish(board, _PARTS + _LINE * thread, first | end << _BACK)
    theirs, pauses = chunks - _take_chunks(board, 0), 0
    while read(board, _DONE) < theirs:
        pause()
        pauses += 1
        if pauses % _PATIENCE == 0:
            call_address(board[_YIELD])
    return board[_RAISED]


@kernel
def share(board: Ints, size: int, job: Job) -> None:
    """Do a job over `range(size)`, with whichever helpers are awake."""
    alone = board[_THREADS] == 1
    if run_job(job[0], job[1], 0, size) if alone else _lead(board, size, job):
        raise IndexError("a shared kernel went out of bounds")


@kernel
def _wait_for_job(board: Ints, thread: int) -> bool:
    """Spins, because sleeping and waking would take as long as a step."""
    for _ in range(_IDLE_WAITS):
        for _ in range(_PATIENCE):
            pause()
            first, end = _free_chunks(read(board, _PARTS + _LINE * thread))
            if first < end:
                return True
        call_address(board[_YIELD])
    return False


@kernel
def help_out(board: Ints, thread: int, awake: NDArray[np.uint8]) -> None:
    """Join in each job that is posted, until they stop coming."""
    for _ in range(_SHIFT):
        if not _wait_for_job(board, thread):
            break
        fetch_add(board, _DONE, _take_chunks(board, thread))
    awake[thread] = 0
