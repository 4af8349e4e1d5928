"""A finished hand, itemised."""

from dataclasses import dataclass

from spades_env._core.copies import copy_tables
from spades_env._core.layout import Table, Tables
from spades_env._core.scoring import contract, contract_points, counted_tricks, new_bags, nil_points
from spades_env.view import Position


@dataclass(frozen=True)
class SideScore:
    """One side's line of the scorecard. `points` is the sum of the three items before it."""

    contract: int
    tricks: int  # those that count towards the contract
    new_bags: int
    contract_points: int  # overtricks included
    nil_points: int
    bag_points: int  # the penalty: zero or less
    points: int

    @property
    def was_set(self) -> bool:
        return self.tricks < self.contract


def _side_score(table: Table, side: int) -> SideScore:
    bid, tricks = contract(table, side), counted_tricks(table, side)
    made = contract_points(table["rules"], bid, tricks)
    nils = nil_points(table, side) + nil_points(table, side + 2)
    points = int(table["points"][side])
    return SideScore(bid, tricks, new_bags(table, side), made, nils, points - made - nils, points)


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
        return [_side_score(self._table, side) for side in range(2)]
