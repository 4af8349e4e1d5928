"""Splitting a measurement into chunks, and choosing where they run."""

import logging
from collections.abc import Generator, Sequence
from concurrent.futures import Executor
from contextlib import closing

from spades_env.agents.arena.executors import (
    NotCopiedError,
    Report,
    Work,
    can_start_processes,
    map_on_executor,
    map_on_processes,
)
from spades_env.agents.arena.threads import Chunk, Result, map_on_threads
from spades_env.agents.base import Agent, Combined, useful_batch
from spades_env.agents.external.adapters import ProgramBot, PythonBot, ThreadedAgent
from spades_env.agents.model_players import SearchPlayer
from spades_env.errors import SpadesError, printable, quote, whole_number
from spades_env.threads import usable_cores

_MIN_PAIRS_PER_CHUNK = 4
_MAX_WORKERS = 1024
_TASKS_ON_AN_EXECUTOR = 64  # by default, because an executor does not say how large it is


def split_into_chunks(pairs: int, max_size: int, agents: Sequence[Agent]) -> list[range]:
    """Group the pairs that are to be played together.

    A network's rounding can depend on its batch, so the chunks must not depend on the workers.
    Outside bots are slow and gain little from a batch, and small chunks lose less if they fail.
    A search is slower still, and single pairs keep every worker busy to the end.
    """
    useful = max(useful_batch(agents) or max_size, _MIN_PAIRS_PER_CHUNK)
    size = 1 if _has_search(agents) else min(max_size, -(-pairs // 2), useful)
    return [range(first, min(first + size, pairs)) for first in range(0, pairs, size)]


def map_chunks(
    work: Work[Chunk, Result],
    chunks: Sequence[Chunk],
    agents: Sequence[Agent],
    report: Report,
    workers: int | None,
    executor: Executor | None,
) -> Generator[Result, None, None]:
    """Yield `work(chunk, stop, report)` for each chunk, in order.

    Args:
        work: It should return early once `stop` is set. It may be pickled, along with the agents
            that it uses, so it must reach the caller only through its result and `report`.
        chunks: The pieces of work.
        agents: Those that `work` uses, which decide between threads and processes.
        report: From another process, a chunk's calls reach it just before that chunk's result.
        workers: How many threads or processes to use, or how many tasks to keep on `executor`.
        executor: The user's own, which is left running.
    """
    if workers is not None:
        workers = whole_number("workers", workers, 1, _MAX_WORKERS)
    if executor is not None:
        if not callable(getattr(executor, "submit", None)):
            raise SpadesError(f"executor must be an Executor, not {quote(executor)}")
        tasks, to_close = workers or _TASKS_ON_AN_EXECUTOR, _needing_close(agents)
        yield from map_on_executor(work, chunks, report, executor, tasks, to_close)
        return

    count, finished = min(workers or usable_cores(), len(chunks)), 0
    if count > 1 and _should_use_processes(agents, asked=workers is not None):
        try:
            with closing(map_on_processes(work, chunks, report, count)) as results:
                for result in results:
                    finished += 1
                    yield result
            return
        except NotCopiedError as error:
            logging.getLogger(__name__).warning("using threads: %s", printable(str(error)))
    yield from map_on_threads(
        lambda chunk, stop: work(chunk, stop, report), chunks[finished:], count
    )


def single_agents(agents: Sequence[Agent]) -> list[Agent]:
    """The agents that make the moves, taken out of any partnerships and wrappers."""
    found = []
    for agent in agents:
        if isinstance(agent, Combined):
            found += single_agents(agent.parts)
        elif isinstance(agent, ThreadedAgent):
            found += single_agents([agent._agent])
        else:
            found.append(agent)
    return found


def _should_use_processes(agents: Sequence[Agent], asked: bool) -> bool:
    """Kernels and matrix products release the GIL, so only Python code gains from processes."""
    singles = single_agents(agents)
    # Each process would start its own copies of a program, and its name says how many may run.
    if any(isinstance(agent, ProgramBot) for agent in singles) or not can_start_processes():
        return False
    # A user's bot may share variables with the caller, which its copy would not see.
    return asked if any(map(_is_users_code, singles)) else _has_search(agents)


def _is_users_code(agent: Agent) -> bool:
    return isinstance(agent, PythonBot) or not type(agent).__module__.startswith("spades_env.")


def _has_search(agents: Sequence[Agent]) -> bool:
    return any(isinstance(agent, SearchPlayer) for agent in single_agents(agents))


def _needing_close(agents: Sequence[Agent]) -> list[Agent]:
    """Those of `agents` that hold something, such as an outside program, until they are closed."""
    holds_nothing = (Agent.close, PythonBot.close)
    return [
        agent
        for agent in agents
        if any(type(single).close not in holds_nothing for single in single_agents([agent]))
    ]
