"""The `Agent` interface, and agents that are made of two others.

An agent is given views and seeds, and returns actions. It remembers nothing between calls.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, HAND_OVER, Ints, Tables
from spades_env.cards import ACTIONS
from spades_env.errors import SpadesError, quote
from spades_env.game import View
from spades_env.pickling import Picklable
from spades_env.rules import Rules
from spades_env.views import Views

MOST_DEALS = 10_000  # The most deals that a user may ask an agent to sample for one move.


class AgentError(SpadesError):
    """An agent could not be loaded, or failed to make a legal move."""


class MoveError(AgentError):
    """An agent failed on one view of a batch. `index` is that view's place in the batch."""

    def __init__(self, message: str, index: int = 0) -> None:
        super().__init__(message)
        self.index = index


class Agent(ABC):
    """A player. Subclass it and write `act`; several threads may call that at once.

    Attributes:
        name: What results and errors call the agent. `load_agent` sets it.
    """

    name = "agent"
    # For an outside bot, the number of views beyond which a larger batch is no faster.
    _useful_batch: int | None = None

    @abstractmethod
    def act(self, views: Views, luck: Ints) -> Ints:
        """Choose an action in each of n views.

        Args:
            views: Views of seats that are to move. The built-in agents also take a list.
            luck: Shape (n,). A seed for each view, for any random choice made there.

        Returns:
            Shape (n,): a legal action for each view.

        Raises:
            AgentError: A view's seat is not to move, or `luck` has the wrong shape.
        """

    def weigh(self, views: Views, luck: Ints) -> NDArray[np.float32]:
        """Say how much the agent likes each action, in each of n views.

        Args:
            views: As for `act`.
            luck: As for `act`.

        Returns:
            Shape (n, 69), with rows that sum to one. By default the action that `act` chooses
            has all the weight.
        """
        return np.eye(ACTIONS, dtype=np.float32)[self.act(views, luck)]

    def choose(self, view: View, luck: int = 0) -> int:
        """Choose an action in one view.

        Args:
            view: The view of the seat to move.
            luck: A seed for any random choice, such as `Game.luck`.

        Returns:
            The action.

        Raises:
            AgentError: The view's seat is not to move.
        """
        if view.turn != view.seat:
            raise AgentError(f"it is not seat {view.seat}'s turn")
        return int(self.act(Views.of([view]), np.array([luck], np.int64))[0])

    def name_at(self, seat: int) -> str:
        """The name of whoever plays a seat.

        Args:
            seat: From 0 to 3.

        Returns:
            The agent's own name or, for the partnership `A+B`, that of A or B.
        """
        return self.name

    def caveat(self, rules: Rules) -> str | None:
        """Say whether the agent was made for these rules.

        Args:
            rules: The rules that it is about to play.

        Returns:
            A warning to show to the user, or None if all is well.
        """
        return None

    def close(self) -> None:  # noqa: B027
        """Release what the agent holds, such as an outside program."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def check_turns(views: Views | Sequence[View]) -> Views:
    """`views` as `Views`, after checking that the seat of each is to move."""
    if not isinstance(views, Views):
        if not isinstance(views, Sequence) or not all(isinstance(view, View) for view in views):
            raise AgentError(f"an agent takes Views or a list of views, not {quote(views)}")
        views = Views.of(views)
    if not _all_to_move(views._tables):
        raise AgentError("an agent can act only for the seat whose turn it is")
    return views


@kernel
def _all_to_move(views: Tables) -> bool:
    """It is compiled because every move is checked, and NumPy took longer than a bot's move."""
    for index in range(len(views)):
        if views[index].viewer != views[index].turn or views[index].phase == HAND_OVER:
            return False
    return True


def check_inputs(views: Views | Sequence[View], luck: ArrayLike) -> tuple[Views, Ints]:
    """Check the arguments of `act`, and return the views and seeds as kernels take them."""
    views = check_turns(views)
    try:
        seeds = np.ascontiguousarray(luck, np.int64)
    except (TypeError, ValueError, OverflowError):
        raise AgentError(f"luck must be whole numbers, not {quote(luck)}") from None
    if seeds.shape != (len(views),):
        raise AgentError(f"luck must have shape ({len(views)},), not {seeds.shape}")
    return views, seeds


def check_actions(agent: Agent, answer: object, size: int) -> Ints:
    """Check that what `act` returned is `size` whole numbers, and return them as an array."""
    actions = np.asarray(answer)
    if actions.shape != (size,) or actions.dtype.kind not in "iu":
        raise AgentError(f"{agent.name} must return one whole number for each view")
    return actions.astype(np.int64)


def useful_batch(agents: Sequence[Agent]) -> int | None:
    """How many views at once keep the outside bots among `agents` busy; None if there are none."""
    return max((agent._useful_batch for agent in agents if agent._useful_batch), default=None)


@contextmanager
def _reindexing_errors(rows: Ints) -> Iterator[None]:
    """Turn a `MoveError`'s index among `rows` into its index in the whole batch."""
    try:
        yield
    except MoveError as error:
        error.index = int(rows.take(error.index, mode="clip"))
        raise


class Combined(Picklable, Agent):
    """Two agents that share the moves between them."""

    def __init__(self, first: Agent, second: Agent) -> None:
        self.parts = (first, second)
        self._useful_batch = useful_batch(self.parts)

    @abstractmethod
    def _goes_to_first(self, views: Views) -> NDArray[np.bool_]: ...

    def _rows_by_agent(self, views: Views) -> list[tuple[Agent, Ints]]:
        first = self._goes_to_first(views)
        shares = zip(self.parts, (np.flatnonzero(first), np.flatnonzero(~first)), strict=True)
        return [(agent, rows) for agent, rows in shares if len(rows)]

    def act(self, views: Views, luck: Ints) -> Ints:
        views, seeds = check_inputs(views, luck)
        actions = np.empty(len(views), np.int64)
        for agent, rows in self._rows_by_agent(views):
            with _reindexing_errors(rows):
                answer = agent.act(views._take(rows), seeds[rows])
            actions[rows] = check_actions(agent, answer, len(rows))
        return actions

    def weigh(self, views: Views, luck: Ints) -> NDArray[np.float32]:
        views, seeds = check_inputs(views, luck)
        weights = np.empty((len(views), ACTIONS), np.float32)
        for agent, rows in self._rows_by_agent(views):
            with _reindexing_errors(rows):
                weights[rows] = agent.weigh(views._take(rows), seeds[rows])
        return weights

    def caveat(self, rules: Rules) -> str | None:
        return self.parts[0].caveat(rules) or self.parts[1].caveat(rules)

    def close(self) -> None:
        with ExitStack() as stack:  # closes one even if the other raises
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
