"""What every agent is: views and luck in, actions out, and no memory between calls."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spades_env._core.layout import BIDDING, HAND_OVER, Ints
from spades_env.cards import ACTIONS
from spades_env.errors import SpadesError, quote
from spades_env.rules import Rules
from spades_env.view import View, Views

MOST_DEALS = 10_000  # that a sampling agent may be asked to try for one move


class AgentError(SpadesError):
    """An agent could not be loaded, or failed to make a legal move."""


class MoveError(AgentError):
    """A failure at one of many views: `index` says which."""

    def __init__(self, message: str, index: int = 0) -> None:
        super().__init__(message)
        self.index = index


def checked(views: Views | Sequence[View], luck: ArrayLike) -> tuple[Views, Ints]:
    """What `act` was given, as kernels take it, once it is sure that each view has a move."""
    if not isinstance(views, Views):
        if not isinstance(views, Sequence) or not all(isinstance(view, View) for view in views):
            raise AgentError(f"an agent takes Views or a list of views, not {quote(views)}")
        views = Views.of(views)
    try:
        tables, luck = views._tables, np.ascontiguousarray(luck, np.int64)
    except (TypeError, ValueError, OverflowError):
        raise AgentError(f"luck must be whole numbers, not {quote(luck)}") from None
    if luck.shape != (len(tables),):
        raise AgentError(f"luck must have shape ({len(tables)},), not {luck.shape}")
    if ((tables["viewer"] != tables["turn"]) | (tables["phase"] == HAND_OVER)).any():
        raise AgentError("an agent can act only for the seat whose turn it is")
    return views, luck


def checked_actions(agent: "Agent", answer: object, size: int) -> Ints:
    """What `act` returned, once it is sure to hold a whole number for each view."""
    actions = np.asarray(answer)
    if actions.shape != (size,) or actions.dtype.kind not in "iu":
        raise AgentError(f"{agent.name} must return one whole number for each view")
    return actions.astype(np.int64)


class Agent(ABC):
    """A player. Subclass it and write `act`; several threads may call that at once."""

    name = "agent"
    _useful_batch: int | None = None  # the most views that it gains by getting at once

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

    def name_at(self, seat: int) -> str:
        """The name of whoever plays `seat`: one of the two, for `A+B`."""
        return self.name

    def caveat(self, rules: Rules) -> str | None:
        """A warning for the user, if the agent was not made for these rules."""
        return None

    def close(self) -> None:  # noqa: B027
        """Release what the agent holds, such as an outside program."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def useful_batch(agents: Sequence[Agent]) -> int | None:
    """How many views at once keep the outside bots among `agents` busy; None if there are none."""
    return max((agent._useful_batch for agent in agents if agent._useful_batch), default=None)


@contextmanager
def _among(rows: Ints) -> Iterator[None]:
    """Turn the index of a failure among `rows` into its place in the whole batch."""
    try:
        yield
    except MoveError as error:
        error.index = int(rows.take(error.index, mode="clip"))
        raise


class Combined(Agent):
    """Two agents that share the moves between them."""

    def __init__(self, first: Agent, second: Agent) -> None:
        self.parts = (first, second)
        self._useful_batch = useful_batch(self.parts)

    @abstractmethod
    def _goes_to_first(self, views: Views) -> NDArray[np.bool_]: ...

    def _shares(self, views: Views) -> list[tuple[Agent, Ints]]:
        first = self._goes_to_first(views)
        shares = zip(self.parts, (np.flatnonzero(first), np.flatnonzero(~first)), strict=True)
        return [(agent, rows) for agent, rows in shares if len(rows)]

    def act(self, views: Views, luck: Ints) -> Ints:
        views, luck = checked(views, luck)
        actions = np.empty(len(views), np.int64)
        for agent, rows in self._shares(views):
            with _among(rows):
                answer = agent.act(Views(views._tables.take(rows)), luck[rows])
            actions[rows] = checked_actions(agent, answer, len(rows))
        return actions

    def weigh(self, views: Views, luck: Ints) -> NDArray[np.float32]:
        views, luck = checked(views, luck)
        weights = np.empty((len(views), ACTIONS), np.float32)
        for agent, rows in self._shares(views):
            with _among(rows):
                weights[rows] = agent.weigh(Views(views._tables.take(rows)), luck[rows])
        return weights

    def caveat(self, rules: Rules) -> str | None:
        return self.parts[0].caveat(rules) or self.parts[1].caveat(rules)

    def close(self) -> None:
        with ExitStack() as stack:
            for agent in self.parts:
                stack.callback(agent.close)


class Spliced(Combined):
    """One agent's bids with another's cards."""

    def _goes_to_first(self, views: Views) -> NDArray[np.bool_]:
        return views._tables["phase"] == BIDDING


class Partnership(Combined):
    """Two different partners: the first in seat 0 or 1, the second in seat 2 or 3."""

    def _goes_to_first(self, views: Views) -> NDArray[np.bool_]:
        return views._tables["turn"] < 2

    def name_at(self, seat: int) -> str:
        return self.parts[seat >> 1].name_at(seat)
