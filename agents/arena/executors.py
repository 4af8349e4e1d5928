"""Running a measurement's chunks on an `Executor`: a user's, or our own pool of processes."""

import os
import signal
import sys
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import ExitStack, closing, contextmanager
from multiprocessing import current_process, resource_tracker
from threading import Event, Lock, Thread
from typing import Any, NamedTuple
from uuid import uuid4

import cloudpickle

from spades_env.agents.arena.threads import BLAS_LIMIT, POLL_SECONDS, Chunk, Result, map_on_threads
from spades_env.agents.base import Agent, AgentError
from spades_env.agents.calling import users_code
from spades_env.errors import SpadesError

Report = Callable[..., object]
Work = Callable[[Chunk, Event, Report], Result]

_MOST_DEATHS = 3
_WORKER_NAME = "spades-worker"


class NotCopiedError(AgentError):
    """The agents could not be pickled, or could not be loaded in another process."""


class _Outcome(NamedTuple):
    """A chunk's result, and the arguments of each call that it made to `report`."""

    result: Any
    reports: list[tuple[Any, ...]]


# Submits a chunk, with the pickled work or without. Its result is None if the worker needed that.
_Submit = Callable[[Chunk, bool], Future[_Outcome | None]]


def map_on_executor(
    work: Work[Chunk, Result],
    chunks: Sequence[Chunk],
    report: Report,
    executor: Executor,
    tasks: int,
    to_close: Sequence[Agent],
) -> Generator[Result, None, None]:
    """Yield each chunk's result in order. The copies of `to_close` are closed after each chunk."""
    stop = Event()
    futures: dict[int, Future[_Outcome | None]] = {}

    def play_here(chunk: Chunk) -> _Outcome | None:
        return _Outcome(work(chunk, stop, report), [])

    def submit_to_thread(chunk: Chunk, _: bool) -> Future[_Outcome | None]:
        return executor.submit(play_here, chunk)

    shares_memory = isinstance(executor, ThreadPoolExecutor)
    submit = submit_to_thread if shares_memory else _sender(executor, _pickled(work, to_close))
    try:
        with BLAS_LIMIT.one_thread():
            yield from _in_order(submit, chunks, report, tasks, futures)
    finally:
        stop.set()
        for future in futures.values():
            future.cancel()


def can_start_processes() -> bool:
    """A bot's module may start a measurement when it is imported, which our workers do."""
    return not current_process().daemon and current_process().name != _WORKER_NAME


def map_on_processes(
    work: Work[Chunk, Result], chunks: Sequence[Chunk], report: Report, processes: int
) -> Generator[Result, None, None]:
    """Yield each chunk's result in order. If a process dies, a new pool plays what is left."""
    data, finished = _pickled(work, []), 0
    for _ in range(_MOST_DEATHS):
        try:
            with _process_pool(processes) as pool:
                # With a second task waiting for each process, none waits for this one.
                results = _in_order(
                    _sender(pool, data), chunks[finished:], report, 2 * processes, {}
                )
                with closing(results):
                    for result in results:
                        finished += 1
                        yield result
            return
        except AgentError as error:
            if not isinstance(error.__cause__, BrokenExecutor):
                raise
    raise AgentError(
        f"a worker process died {_MOST_DEATHS} times: a bot may crash it, or memory may be short"
    )


def _pickled(work: Work[Chunk, Result], to_close: Sequence[Agent]) -> bytes:
    """cloudpickle also takes closures, and classes that a script or a notebook defines."""
    with _copying("the agents cannot be pickled for another process"):
        return cloudpickle.dumps((work, to_close))


@contextmanager
def _copying(failure: str) -> Iterator[None]:
    try:
        with users_code(failure):
            yield
    except AgentError as error:
        cause = str(error).removeprefix(f"{failure}: ")
        raise NotCopiedError(f"{failure}: {cause}") from error


def _sender(executor: Executor, data: bytes) -> _Submit[Any]:
    key = uuid4().hex
    return lambda chunk, with_work: executor.submit(_play, key, data if with_work else None, chunk)


def _in_order(
    submit: _Submit[Chunk],
    chunks: Sequence[Chunk],
    report: Report,
    tasks: int,
    running: dict[int, Future[_Outcome | None]],
) -> Generator[Any, None, None]:
    """Keep `tasks` chunks in `running`, by number, and yield their results in order.

    Models are large, so only the first tasks carry the work. A worker that lacks it asks again.
    """
    outcomes: dict[int, _Outcome] = {}
    submitted = 0
    for wanted in range(len(chunks)):
        with _naming_the_executor():
            while wanted not in outcomes:
                while submitted < len(chunks) and len(running) < tasks:
                    running[submitted] = submit(chunks[submitted], submitted < tasks)
                    submitted += 1
                wait(running.values(), POLL_SECONDS, FIRST_COMPLETED)
                # One at a time, so that a later chunk's error does not hide an earlier result.
                number = min((n for n, future in running.items() if future.done()), default=None)
                if number is None:
                    continue
                if outcome := running.pop(number).result():
                    outcomes[number] = outcome
                else:
                    running[number] = submit(chunks[number], True)
        result, reports = outcomes.pop(wanted)
        for arguments in reports:
            report(*arguments)
        yield result


@contextmanager
def _naming_the_executor() -> Iterator[None]:
    try:
        yield
    except SpadesError:
        raise
    except Exception as error:
        raise AgentError(f"the executor failed: {type(error).__name__}: {error}") from error


@contextmanager
def _process_pool(processes: int) -> Iterator[Executor]:
    """Unlike the standard pool, loky's never runs the user's script again, and can be killed."""
    from loky import ProcessPoolExecutor

    def start() -> None:
        if sys.platform != "win32":
            resource_tracker.ensure_running()  # Starting it later would unblock the signal.
            # The processes inherit this, so that Ctrl-C cannot reach them while they import.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        pool.submit(int)

    with _copying("no process can be started"):
        pool = ProcessPoolExecutor(processes, initializer=_set_up_worker, initargs=(os.getpid(),))
    try:
        # On this thread, Ctrl-C could leave a process started that the pool does not know of.
        with ThreadPoolExecutor(1) as starter, _copying("no process can be started"):
            starter.submit(start).result()
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


# The rest runs in the workers.

_latest_work: dict[str, Work[Any, Any]] = {}  # by key, so that a bot is loaded only once
_LOADING = Lock()
_UNTIL_EXIT = ExitStack()


def _set_up_worker(parent: int) -> None:
    def exit_with_parent() -> None:  # A parent that is killed cannot stop its pool.
        while os.getppid() == parent:
            time.sleep(POLL_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C stops the parent, which kills the pool.
    current_process().name = _WORKER_NAME
    _UNTIL_EXIT.enter_context(BLAS_LIMIT.one_thread())  # Setting it takes longer than some chunks.
    if sys.platform != "win32":  # There, a launcher may stand between the two.
        Thread(target=exit_with_parent, daemon=True).start()


def _play(key: str, data: bytes | None, chunk: object) -> _Outcome | None:
    with ExitStack() as copies:
        with _LOADING:
            if (work := _latest_work.get(key)) is None:
                if data is None:
                    return None
                _latest_work.clear()
                with _copying("the agents cannot be loaded in another process"):
                    work, to_close = cloudpickle.loads(data)
                for agent in to_close:
                    copies.enter_context(agent)
                # Nothing tells a worker that the measurement is over, so it keeps nothing open.
                if not to_close:
                    _latest_work[key] = work
        if sys.stdout:
            copies.callback(sys.stdout.flush)  # Our workers are killed, and would lose the rest.
        reports: list[tuple[Any, ...]] = []

        def play(chunk: object, stop: Event) -> object:
            return work(chunk, stop, lambda *arguments: reports.append(arguments))

        # On a thread, a bot meets the same conditions as it does with one worker.
        (result,) = map_on_threads(play, [chunk], 1)
        return _Outcome(result, reports)
