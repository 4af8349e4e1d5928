"""Playing two agents at many pairs of tables."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.deal import next_hand
from spades_env._core.jit import kernel
from spades_env._core.layout import HAND_OVER, NOBODY, Ints, Tables
from spades_env._core.rng import branch
from spades_env.agents.arena.play_counts import SEAT_COUNTS, SIDE_COUNTS, count_seat, count_side
from spades_env.agents.base import Agent, AgentError, MoveError
from spades_env.agents.calling import legal_choice, let_move
from spades_env.agents.external.protocol import describe
from spades_env.agents.names import load_agent
from spades_env.past_hands import PastHands
from spades_env.views import views_of

# It is called with the work done since its last call: in pairs of tables, and in hands.
ProgressCallback = Callable[[float, int], object]

MAX_PAIRS = 1_000_000
_SEED_MASK = (1 << 53) - 1  # keeps a seed exact in any JSON reader, and apart from training's


def ignore_progress(pairs: float, hands: int) -> None:
    pass


@contextmanager
def loaded_agents(names: Sequence[str | Agent]) -> Iterator[list[Agent]]:
    """Load agents by name, and close them afterwards. One that is already an `Agent` stays open."""
    with ExitStack() as stack:
        yield [n if isinstance(n, Agent) else stack.enter_context(load_agent(n)) for n in names]


def pair_seeds(seed: int, pairs: range) -> Ints:
    return np.array([branch(seed, pair) & _SEED_MASK for pair in pairs], np.int64)


class DuplicateTables:
    """Tables in pairs with the same cards. Agent A is side 0 at even rows, and side 1 at odd ones.

    Attributes:
        sides: SIDE_COUNTS, shape (pairs, 2): A's, then B's.
        seats: SEAT_COUNTS, shape (pairs, 2, 2): A's or B's, then each of the two partners'.
        actions: The actions made at each table, if it is `logged`.
    """

    def __init__(
        self, agents: Sequence[Agent], tables: Tables, pairs: range, *, one_hand: bool, logged: bool
    ) -> None:
        self.tables, self._agents, self._pairs, self._one_hand = tables, agents, pairs, one_hand
        self.sides = np.zeros((len(pairs), 2), SIDE_COUNTS)
        self.seats = np.zeros((len(pairs), 2, 2), SEAT_COUNTS)
        self.actions: list[list[int]] = [[] for _ in tables] if logged else []
        self._movers = np.zeros(len(tables), np.int64)  # 0 for A, 1 for B, NOBODY at the end
        self._past = PastHands(len(tables))

    @property
    def over(self) -> NDArray[np.bool_]:
        return self._movers == NOBODY

    def play(self, stop: Event) -> Iterator[int]:
        """Play to the end, or until `stop` is set. Whenever hands end, yield how many did."""
        while self._movers.max() != NOBODY and not stop.is_set():
            for mover, agent in enumerate(self._agents):
                ended = _advance(self.tables, self._one_hand, self.sides, self.seats, self._movers)
                if ended:
                    yield ended
                if len(rows := np.flatnonzero(self._movers == mover)):
                    self._move(agent, rows)

    def _move(self, agent: Agent, rows: Ints) -> None:
        try:
            actions = let_move(agent, self.tables, rows, self._past)
        except AgentError as error:
            raise self._with_location(error, agent, rows) from error
        if not self._one_hand:
            self._past.append(self.tables, rows)
        if self.actions:
            for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
                self.actions[row].append(action)

    def _with_location(self, error: AgentError, agent: Agent, rows: Ints) -> AgentError:
        """The same error, with the match, the seat and the request at which it happened."""
        if isinstance(error, MoveError) and error.index < len(rows):
            return MoveError(f"{error}. That was {self._location(rows[error.index])}")
        # The agent raised on a whole batch. It is stateless, so one view will make it raise again.
        if error.__cause__:
            for row, view, seed in zip(rows, *views_of(self.tables, rows, self._past), strict=True):
                try:
                    legal_choice(agent, view, int(seed))
                except AgentError as repeated:
                    return MoveError(f"{repeated}. That was {self._location(row)}")
        first = self._location(rows[0])
        return AgentError(f"{error}. The first of its {len(rows)} moves was {first}")

    def _location(self, row: int) -> str:
        (view,), (seed,) = views_of(self.tables, np.array([row]))
        request = describe(view, int(seed))
        del request["all_rules"]  # it is long, and `rules` says the same
        del request["past_hands"]  # they would fill the screen
        number = 2 * self._pairs[row >> 1] + (row & 1) + 1
        game = f"match {number}, hand {view.hand_number + 1}"
        where = f"single hand {number}" if self._one_hand else game
        return f"in {where}, at seat {view.seat}, with the request {json.dumps(request)}"


@kernel
def _advance(
    tables: Tables, one_hand: bool, sides: NDArray[Any], seats: NDArray[Any], movers: Ints
) -> int:
    """Count each finished hand, deal the next, and update `movers`. Return how many finished."""
    finished = 0
    for row in range(len(tables)):
        table, a_side = tables[row], row & 1
        if movers[row] == NOBODY:
            continue
        if table.phase == HAND_OVER:
            finished += 1
            for side in range(2):
                count_side(sides[row >> 1, side ^ a_side], table, side)
            for seat in range(4):
                count_seat(seats[row >> 1, (seat & 1) ^ a_side, seat >> 1], table, seat)
            if one_hand or table.match_over:
                movers[row] = NOBODY
                continue
            next_hand(table)
        movers[row] = (table.turn & 1) ^ a_side
    return finished
