"""A finished hand, itemised."""

from dataclasses import dataclass
from typing import Any

from spades_env._core.copies import copy_tables
from spades_env._core.jit import kernel
from spades_env._core.layout import Table, Tables
from spades_env._core.scoring import (
    BAG_PENALTY,
    contract,
    counted_tricks,
    has_boston,
    new_bags,
    nil_points,
    nil_trick_points,
    overtricks,
    trick_points,
)
from spades_env.view import Position


@dataclass(frozen=True)
class SideScore:
    """One side's line of the scorecard. `points` is the sum of the three items before it."""

    contract: int  # 0 in a hand that bids itself
    tricks: int  # those that count towards the contract
    new_bags: int
    contract_points: int  # overtricks included
    nil_points: int  # `nil_trick_points` included
    bag_points: int  # the penalty: zero or less
    points: int
    overtrick_points: int = 0
    nil_trick_points: int = 0
    bag_penalties: int = 0  # how many
    boston: bool = False  # the side won the match by taking every trick

    @property
    def was_set(self) -> bool:
        return self.tricks < self.contract

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Release 0.1 had one way of scoring, and did not list these items."""
        overtricks, penalties = max(state["tricks"] - state["contract"], 0), state["bag_points"]
        vars(self).update(overtrick_points=overtricks, bag_penalties=-penalties // BAG_PENALTY)
        vars(self).update(state)


@kernel
def _itemise(table: Table, side: int) -> tuple[Any, ...]:
    rules, bags = table.rules, new_bags(table, side)
    made, points = trick_points(table, side), table.points[side]
    nils = nil_points(table, side) + nil_points(table, side + 2) + nil_trick_points(table, side)
    return (
        *(contract(table, side), counted_tricks(table, side), bags),
        *(made, nils, points - made - nils, points),
        rules.overtrick_points * overtricks(table, side),
        nil_trick_points(table, side),
        rules.bag_penalty * -((table.bags[side] - bags) // rules.bag_limit),
        has_boston(table, side),
    )


class HandResult(Position):
    """The table as a hand ended: its bids, plays and tricks, and the scores and bags after it."""

    def __init__(self, tables: Tables) -> None:
        super().__init__(copy_tables(tables))
        self._tables["seed"] = 0  # it would deal the hands to come

    @property
    def points(self) -> list[int]:
        return self._table["points"].tolist()

    @property
    def sides(self) -> list[SideScore]:
        return [SideScore(*_itemise(self._table, side)) for side in range(2)]
