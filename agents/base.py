"""What every agent is: views and luck in, actions out, and no memory between calls."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.typing import NDArray

from spades_env._core.layout import BIDDING, HAND_OVER, Ints
from spades_env.cards import ACTIONS
from spades_env.errors import SpadesError
from spades_env.rules import Rules
from spades_env.view import View, Views

MOST_DEALS = 10_000  # that a sampling agent may be asked to try for one move


class AgentError(SpadesError):
    """An agent could not be loaded, or failed to make a legal move."""


def checked_luck(views: Views, luck: Ints) -> Ints:
    """`luck` as kernels take it, once it is sure that every view has a move to make."""
    tables, luck = views._tables, np.ascontiguousarray(luck, np.int64)
    if luck.shape != (len(tables),):
        raise AgentError(f"luck must have shape ({len(tables)},), not {luck.shape}")
    if ((tables["viewer"] != tables["turn"]) | (tables["phase"] == HAND_OVER)).any():
        raise AgentError("an agent can act only for the seat whose turn it is")
    return luck


class Agent(ABC):
    """A player. Subclass it and write `act`; several threads may call that at once."""

    name = "agent"

    @abstractmethod
    def act(self, views: Views, luck: Ints) -> Ints:
        """A legal action for each view, shape (n,). `luck[i]` seeds any chance in the ith."""

    def weigh(self, views: Views, luck: Ints) -> NDArray[np.float32]:
        """How much the agent likes each action, shape (n, 69). Each row sums to one."""
        return np.eye(ACTIONS, dtype=np.float32)[self.act(views, luck)]

    def choose(self, view: View, luck: int = 0) -> int:
        """The action for a single view."""
        if view.turn != view.seat:
            raise AgentError(f"it is not seat {view.seat}'s turn")
        return int(self.act(Views.of([view]), np.array([luck], np.int64))[0])

    def caveat(self, rules: Rules) -> str | None:
        """A warning for the user, if the agent was not made for these rules."""
        return None

    def close(self) -> None:  # noqa: B027
        """Release what the agent holds, such as an outside program."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Combined(Agent):
    """Two agents that share the moves between them."""

    def __init__(self, first: Agent, second: Agent) -> None:
        self.parts = (first, second)

    @abstractmethod
    def _goes_to_first(self, views: Views) -> NDArray[np.bool_]: ...

    def act(self, views: Views, luck: Ints) -> Ints:
        actions = np.empty(len(views), np.int64)
        first = self._goes_to_first(views)
        for agent, rows in zip(self.parts, (first, ~first), strict=True):
            if rows.any():
                actions[rows] = agent.act(Views(views._tables[rows]), luck[rows])
        return actions

    def caveat(self, rules: Rules) -> str | None:
        return self.parts[0].caveat(rules) or self.parts[1].caveat(rules)

    def close(self) -> None:
        for agent in self.parts:
            agent.close()


class Spliced(Combined):
    """One agent's bids with another's cards."""

    def _goes_to_first(self, views: Views) -> NDArray[np.bool_]:
        return views._tables["phase"] == BIDDING


class Partnership(Combined):
    """Two different partners: the first in seat 0 or 1, the second in seat 2 or 3."""

    def _goes_to_first(self, views: Views) -> NDArray[np.bool_]:
        return views._tables["turn"] < 2
