"""Two agents at many tables, which go in twos: the same cards, with the sides swapped."""

import json
from collections.abc import Callable, Iterator, Sequence
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.deal import next_hand
from spades_env._core.jit import kernel
from spades_env._core.layout import HAND_OVER, NOBODY, Ints, Tables
from spades_env.agents.arena.tally import SEAT_TALLY, TALLY, add_hand, add_seat
from spades_env.agents.base import Agent, AgentError, MoveError, useful_batch
from spades_env.agents.external.protocol import describe
from spades_env.agents.seating import choice_of, let_move
from spades_env.rows import views_of

# Told how much more of the work is done, in pairs of tables, and how many more hands.
Progress = Callable[[float, int], object]

_FEWEST_PAIRS = 4


def chunks_of(pairs: int, most: int, agents: Sequence[Agent]) -> list[range]:
    """The pairs to play together. A network's rounding can depend on them, so workers have no say.

    Outside bots are slow and gain little from a batch; small chunks lose less if they fail.
    """
    size = min(most, -(-pairs // 2), max(useful_batch(agents) or most, _FEWEST_PAIRS))
    return [range(first, min(first + size, pairs)) for first in range(0, pairs, size)]


@kernel
def _deal_on(
    tables: Tables, one_hand: bool, sides: NDArray[Any], seats: NDArray[Any], movers: Ints
) -> int:
    """Count and follow finished hands. `movers` gets 0 for A, 1 for B, NOBODY once all is over."""
    finished = 0
    for row in range(len(tables)):
        table, a_side = tables[row], row & 1
        if movers[row] == NOBODY:
            continue
        if table.phase == HAND_OVER:
            finished += 1
            for side in range(2):
                add_hand(sides[row >> 1, side ^ a_side], table, side)
            for seat in range(4):
                add_seat(seats[row >> 1, (seat & 1) ^ a_side, seat >> 1], table, seat)
            if one_hand or table.match_over:
                movers[row] = NOBODY
                continue
            next_hand(table)
        movers[row] = (table.turn & 1) ^ a_side
    return finished


class DuplicateTables:
    """A holds side 0 at the even rows, and side 1 at the odd ones."""

    def __init__(
        self, agents: Sequence[Agent], tables: Tables, pairs: range, *, one_hand: bool, logged: bool
    ) -> None:
        self.tables, self._agents, self._pairs, self._one_hand = tables, agents, pairs, one_hand
        self.sides = np.zeros((len(pairs), 2), TALLY)  # by pair, then A or B
        self.seats = np.zeros((len(pairs), 2, 2), SEAT_TALLY)  # then the first or second
        self.actions: list[list[int]] = [[] for _ in tables] if logged else []
        self._movers = np.zeros(len(tables), np.int64)

    @property
    def over(self) -> NDArray[np.bool_]:
        return self._movers == NOBODY

    def play(self, stop: Event) -> Iterator[int]:
        """Play to the end, or until `stop`. Whenever hands end, it yields how many."""
        while self._movers.max() != NOBODY and not stop.is_set():
            for mover, agent in enumerate(self._agents):
                if hands := _deal_on(
                    self.tables, self._one_hand, self.sides, self.seats, self._movers
                ):
                    yield hands
                if len(rows := np.flatnonzero(self._movers == mover)):
                    self._move(agent, rows)

    def _move(self, agent: Agent, rows: Ints) -> None:
        try:
            actions = let_move(agent, self.tables, rows)
        except AgentError as error:
            raise self._placed(error, agent, rows) from error
        if self.actions:
            for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
                self.actions[row].append(action)

    def _placed(self, error: AgentError, agent: Agent, rows: Ints) -> AgentError:
        """The error again, with the match, the seat and the request."""
        if isinstance(error, MoveError) and error.index < len(rows):
            return MoveError(f"{error}. That was {self._place(rows[error.index])}")
        if error.__cause__:  # it raised at a whole batch; being stateless, it will at one view too
            for row, view, luck in zip(rows, *views_of(self.tables, rows), strict=True):
                try:
                    choice_of(agent, view, int(luck))
                except AgentError as alone:
                    return MoveError(f"{alone}. That was {self._place(row)}")
        return AgentError(f"{error}. The first of its {len(rows)} moves was {self._place(rows[0])}")

    def _place(self, row: int) -> str:
        (view,), (luck,) = views_of(self.tables, np.array([row]))
        request = describe(view, int(luck))
        del request["all_rules"]  # long, and `rules` says as much
        number = 2 * self._pairs[row >> 1] + (row & 1) + 1
        game = f"match {number}, hand {view.hand_number + 1}"
        where = f"single hand {number}" if self._one_hand else game
        return f"in {where}, at seat {view.seat}, with the request {json.dumps(request)}"
