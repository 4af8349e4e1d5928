"""Agents and coaches that think in other processes, each of which loads them once."""

import pickle
from collections.abc import Callable
from functools import cache
from pathlib import Path
from threading import Event
from typing import Any
from uuid import uuid4

import numpy as np

from spades_env._core.layout import TABLE, Ints, Tables
from spades_env.agents.base import Agent, AgentError, check_inputs
from spades_env.agents.coach.analysis import Analysis
from spades_env.agents.coach.judge import Judge
from spades_env.agents.names import load_agent
from spades_env.game import View
from spades_env.past_hands import PastHands
from spades_env.rules import Rules
from spades_env.views import Views

Run = Callable[..., Any]  # calls a function with some arguments in another process, and waits
Source = str | Path  # an agent's name, or a result of `snapshot`


def snapshot(agent: Agent, folder: Path) -> Path:
    """Keep the agent as it is now, in a folder that only this user can write."""
    path = folder / uuid4().hex
    path.write_bytes(pickle.dumps(agent))
    return path


class PooledAgent(Agent):
    """An agent that chooses its moves in other processes.

    Args:
        source: What those processes load.
        loaded: The same agent in this process, which is never asked for a move.
        run: What does the work.
    """

    def __init__(self, source: Source, loaded: Agent, run: Run) -> None:
        self.source, self.loaded, self.name, self._run = source, loaded, loaded.name, run

    def act(self, views: Views, luck: Ints) -> Ints:
        views, seeds = check_inputs(views, luck)
        past = [views._past.match(row) for row in range(len(views))]
        return self._run(_act, self.source, views._tables.tobytes(), past, seeds)

    def name_at(self, seat: int) -> str:
        return self.loaded.name_at(seat)

    def caveat(self, rules: Rules) -> str | None:
        return self.loaded.caveat(rules)


class PooledJudge(Judge):
    """A coach that searches in other processes. It words its answers, and caches them, here."""

    def __init__(self, agent: PooledAgent, run: Run) -> None:
        super().__init__(agent.loaded)
        self._source, self._run = agent.source, run

    def win_chance(self, view: View, deals: int = 64) -> float:
        return self._run(_win_chance, self._source, view._tables.tobytes(), deals)

    def match_chances(self, rules: Rules, tables: Tables, side: int) -> list[float]:
        return self._run(_match_chances, self._source, tables.tobytes(), rules, side)

    def _analyse_canonical(self, view: View, is_second_opinion: bool = False) -> Analysis:
        return self._run(_analyse, self._source, view._tables.tobytes(), is_second_opinion)


# The rest runs in the other processes. Tables travel as bytes, because a view's own pickle is made
# to outlast releases, and takes longer than a move does.

_agents: dict[Source, Agent] = {}


def _agent(source: Source) -> Agent:
    if source not in _agents:
        if isinstance(source, Path):
            _agents[source] = pickle.loads(source.read_bytes())
        else:  # with `cancel`, a Python bot has a time limit
            _agents[source] = load_agent(source, cancel=Event())
    return _agents[source]


@cache
def _judge(source: Source) -> Judge:
    return Judge(_agent(source))


def _tables(data: bytes) -> Tables:
    return np.frombuffer(bytearray(data), TABLE)


def _act(source: Source, views: bytes, past: list[bytes], seeds: Ints) -> Ints:
    agent = _agent(source)
    try:
        return agent.act(Views(_tables(views), PastHands.of(past)), seeds)
    except AgentError:
        _agents.pop(source).close()  # a program that has failed starts afresh for its next move
        raise


def _analyse(source: Source, view: bytes, is_second_opinion: bool) -> Analysis:
    judge = _judge(source)
    return (judge.second_opinion if is_second_opinion else judge.analyse)(View(_tables(view)))


def _win_chance(source: Source, view: bytes, deals: int) -> float:
    return _judge(source).win_chance(View(_tables(view)), deals)


def _match_chances(source: Source, tables: bytes, rules: Rules, side: int) -> list[float]:
    return _judge(source).match_chances(rules, _tables(tables), side)
