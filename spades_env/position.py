"""What everybody at the table can see, and the result of a finished hand.

`Position` is the base class of `Game`, `View` and `HandResult`.
"""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from spades_env._core.bits import ACTION_OF, SLOTS
from spades_env._core.encoding import write_choices
from spades_env._core.jit import kernel
from spades_env._core.knowledge import hand_size
from spades_env._core.layout import (
    HAND_OVER,
    NO_BID,
    Table,
    Tables,
    copy_tables,
    unpack_rules,
)
from spades_env._core.moves import cards_owed
from spades_env._core.scoring import (
    contract,
    counted_tricks,
    has_boston,
    new_bags,
    nil_points,
    nil_trick_points,
    overtricks,
    trick_points,
)
from spades_env.cards import ACTIONS, CARD_NAMES
from spades_env.pickling import Picklable
from spades_env.rules import Rules

Phase = Literal["bidding", "exchange", "playing", "over"]
Play = tuple[int, str]  # a seat and its card
_PHASES: tuple[Phase, ...] = ("bidding", "exchange", "playing", "over")


def card_names(table: Table, cards: int) -> list[str]:
    """A bitboard's cards: clubs, diamonds, hearts, then trumps, each from low to high."""
    actions, cards = ACTION_OF[table["rules"]["deck"]], int(cards)
    return [CARD_NAMES[actions[slot]] for slot in range(SLOTS) if cards >> slot & 1]


class Position(Picklable):
    """The public state of a table. A list of two values is by side, and a list of four by seat.

    Side 0 is seats 0 and 2, and side 1 is seats 1 and 3.
    """

    def __init__(self, tables: Tables) -> None:
        self._tables = tables  # of length one

    def __copy__(self) -> Self:
        """A shortcut past `__reduce__`, because a user's search may copy a game at every node."""
        duplicate = object.__new__(type(self))
        vars(duplicate).update(vars(self))
        return duplicate

    @property
    def _table(self) -> Table:
        return self._tables[0]

    @property
    def rules(self) -> Rules:
        """The rules of the match."""
        return unpack_rules(self._table["rules"].item())

    @property
    def phase(self) -> Phase:
        """ "bidding", "exchange", "playing" or "over"."""
        return _PHASES[self._table["phase"]]

    @property
    def turn(self) -> int | None:
        """The seat to move, or None once the game is over."""
        return None if self._table["phase"] == HAND_OVER else int(self._table["turn"])

    @property
    def dealer(self) -> int:
        """The seat that dealt this hand."""
        return int(self._table["dealer"])

    @property
    def hand_number(self) -> int:
        """How many hands came before this one."""
        return int(self._table["hand_number"])

    @property
    def scores(self) -> list[int]:
        """Each side's score. It changes only when a hand ends."""
        return self._table["scores"].tolist()

    @property
    def bags(self) -> list[int]:
        """Each side's bags. They change only when a hand ends."""
        return self._table["bags"].tolist()

    @property
    def winner(self) -> int | None:
        """The side that has won the match, or None."""
        winner = int(self._table["winner"])
        return None if winner < 0 else winner

    @property
    def bids(self) -> list[int | None]:
        """Each seat's bid. 0 is nil. It is None before the bid, and in a hand that bids itself."""
        return [None if bid == NO_BID else bid for bid in self._table["bids"].tolist()]

    @property
    def blind(self) -> list[bool]:
        """Whether each seat bid blind nil."""
        return [bool(blind) for blind in self._table["blind"]]

    @property
    def tricks(self) -> list[int]:
        """The tricks that each seat has taken in this hand."""
        return self._table["tricks"].tolist()

    @property
    def contracts(self) -> list[int]:
        """Each side's bids so far, added up."""
        return [sum(bid or 0 for bid in self.bids[side::2]) for side in range(2)]

    @property
    def counted_tricks(self) -> list[int]:
        """Each side's tricks that count towards its contract."""
        return [counted_tricks(self._table, side) for side in range(2)]

    @property
    def looked(self) -> list[bool]:
        """False for a seat whose cards are face down, since it may still bid blind nil."""
        return [bool(looked) for looked in self._table["looked"]]

    @property
    def cards_held(self) -> list[int]:
        """How many cards each seat holds."""
        return [hand_size(self._table, seat) for seat in range(4)]

    @property
    def cards_to_pass(self) -> int:
        """How many cards the seat to move has still to pass; 0 outside an exchange."""
        return cards_owed(self._table, int(self._table["turn"]))

    @property
    def trick_winner(self) -> int | None:
        """The seat that took this hand's last finished trick, or None before the first."""
        if self._table["play_count"] < 4:
            return None
        return self.trick[0][0] if self.trick else int(self._table["best_seat"])

    @property
    def spades_broken(self) -> bool:
        """Whether a spade has been played on another suit in this hand."""
        return bool(self._table["broken"])

    @property
    def plays(self) -> list[Play]:
        """Every card of this hand so far, with its seat."""
        table = self._table
        actions = ACTION_OF[table["rules"]["deck"], table["plays"][: table["play_count"]]]
        plays = zip(table["players"], actions, strict=False)
        return [(int(seat), CARD_NAMES[action]) for seat, action in plays]

    @property
    def trick(self) -> list[Play]:
        """The cards of the trick in progress."""
        plays = self.plays
        return plays[len(plays) - len(plays) % 4 :]

    def _legal_actions(self) -> list[int]:
        mask = np.empty(ACTIONS, np.int8)
        write_choices(self._table, mask)
        return np.flatnonzero(mask).tolist()


@dataclass(frozen=True)
class SideScore(Picklable):
    """One side's score for a hand.

    Attributes:
        contract: The side's bids, added up. It is 0 in a hand that bids itself.
        tricks: The tricks that count towards the contract.
        new_bags: The bags taken in this hand.
        contract_points: For the contract, with `overtrick_points` included.
        nil_points: For its nils, with `nil_trick_points` included.
        bag_points: The bag penalty, which is zero or less.
        points: The sum of those three.
        overtrick_points: What the extra tricks scored.
        nil_trick_points: What the nil bidders' tricks scored.
        bag_penalties: How many penalties it paid.
        boston: Whether it won the match by taking every trick.
    """

    contract: int
    tricks: int
    new_bags: int
    contract_points: int
    nil_points: int
    bag_points: int
    points: int
    overtrick_points: int
    nil_trick_points: int
    bag_penalties: int
    boston: bool

    @property
    def was_set(self) -> bool:
        """Whether the side fell short of its contract."""
        return self.tricks < self.contract


@kernel
def _itemise(table: Table, side: int) -> tuple[Any, ...]:
    """The fields of a `SideScore`, in order."""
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
        self._tables["seed"] = 0  # the seed would reveal the later deals

    @property
    def points(self) -> list[int]:
        """What each side scored in this hand."""
        return self._table["points"].tolist()

    @property
    def sides(self) -> list[SideScore]:
        """Each side's points, itemised."""
        return [SideScore(*_itemise(self._table, side)) for side in range(2)]
