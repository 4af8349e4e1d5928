"""What everybody at the table can see: the part that a game, a view and a result share."""

from typing import Any, Literal

import numpy as np

from spades_env._core.bits import FACE_OF, SLOTS
from spades_env._core.knowledge import hand_size
from spades_env._core.layout import HAND_OVER, NO_BID, Table, Tables, migrated, unpack_rules
from spades_env._core.legal import write_mask
from spades_env._core.moves import cards_owed
from spades_env._core.scoring import counted_tricks
from spades_env.cards import ACTIONS, CARD_NAMES
from spades_env.rules import Rules

Phase = Literal["bidding", "exchange", "playing", "over"]
Play = tuple[int, str]  # a seat and its card
_PHASES: tuple[Phase, ...] = ("bidding", "exchange", "playing", "over")


def card_names(table: Table, cards: int) -> list[str]:
    """A bitboard's cards: clubs, diamonds, hearts, then trumps, each from low to high."""
    faces, cards = FACE_OF[table["rules"]["deck"]], int(cards)
    return [CARD_NAMES[faces[slot]] for slot in range(SLOTS) if cards >> slot & 1]


class Position:
    """What everybody at the table can see. Pairs are by side, fours by seat."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables  # of length one

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _tables=migrated(state["_tables"]))

    @property
    def _table(self) -> Table:
        return self._tables[0]

    @property
    def rules(self) -> Rules:
        return unpack_rules(self._table["rules"].item())

    @property
    def phase(self) -> Phase:
        return _PHASES[self._table["phase"]]

    @property
    def turn(self) -> int | None:
        """The seat to move, or None once the game is over."""
        return None if self._table["phase"] == HAND_OVER else int(self._table["turn"])

    @property
    def dealer(self) -> int:
        return int(self._table["dealer"])

    @property
    def hand_number(self) -> int:
        """How many hands came before this one."""
        return int(self._table["hand_number"])

    @property
    def scores(self) -> list[int]:
        return self._table["scores"].tolist()

    @property
    def bags(self) -> list[int]:
        return self._table["bags"].tolist()

    @property
    def winner(self) -> int | None:
        """The side that has won the match, or None."""
        winner = int(self._table["winner"])
        return None if winner < 0 else winner

    @property
    def bids(self) -> list[int | None]:
        """0 is nil, and None a bid not made: not yet, or in a hand that bids itself."""
        return [None if bid == NO_BID else bid for bid in self._table["bids"].tolist()]

    @property
    def blind(self) -> list[bool]:
        return [bool(blind) for blind in self._table["blind"]]

    @property
    def tricks(self) -> list[int]:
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
        return [hand_size(self._table, seat) for seat in range(4)]

    @property
    def cards_to_pass(self) -> int:
        """How many cards the seat to move has still to pass; 0 outside an exchange."""
        return cards_owed(self._table, int(self._table["turn"]))

    @property
    def trick_winner(self) -> int | None:
        """The seat that took this hand's last finished trick."""
        if self._table["play_count"] < 4:
            return None
        return self.trick[0][0] if self.trick else int(self._table["best_seat"])

    @property
    def spades_broken(self) -> bool:
        return bool(self._table["broken"])

    @property
    def plays(self) -> list[Play]:
        """Every card of this hand so far, with its seat."""
        table = self._table
        faces = FACE_OF[table["rules"]["deck"], table["plays"][: table["play_count"]]]
        return [
            (int(s), CARD_NAMES[face]) for s, face in zip(table["players"], faces, strict=False)
        ]

    @property
    def trick(self) -> list[Play]:
        """The cards of the trick in progress."""
        plays = self.plays
        return plays[len(plays) - len(plays) % 4 :]

    def _legal_actions(self) -> list[int]:
        mask = np.empty(ACTIONS, np.int8)
        write_mask(self._table, mask)
        return np.flatnonzero(mask).tolist()
