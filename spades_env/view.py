"""What one seat knows. Agents, observations, hints and the line protocol all start from here."""

from collections.abc import Iterable, Iterator, Sequence
from operator import index as as_index
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import FACE_OF, SLOTS
from spades_env._core.knowledge import hand_size
from spades_env._core.layout import HAND_OVER, NO_BID, TABLE, Table, Tables, migrated, unpack_rules
from spades_env._core.legal import write_mask
from spades_env._core.moves import cards_owed
from spades_env._core.observing import write_histories
from spades_env._core.scoring import counted_tricks
from spades_env.cards import ACTIONS, CARD_NAMES
from spades_env.errors import SpadesError, quote
from spades_env.rules import Rules

if TYPE_CHECKING:
    from spades_env.game import Game

Phase = Literal["bidding", "exchange", "playing", "over"]
Play = tuple[int, str]  # a seat and its card
_PHASES: tuple[Phase, ...] = ("bidding", "exchange", "playing", "over")
_MANY = (slice, list, range, np.ndarray)


class _IndexingError(SpadesError, IndexError):
    """Whichever of the two a caller expects."""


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


class View(Position):
    """A copy of what one seat knows. Get one from `Game.view`."""

    @property
    def seat(self) -> int:
        return int(self._table["viewer"])

    @property
    def hand(self) -> list[str] | None:
        """The cards held, or None while the seat may still bid blind nil."""
        table, seat = self._table, self.seat
        return card_names(table, table["hands"][seat]) if table["looked"][seat] else None

    @property
    def passed(self) -> list[str]:
        """The cards given to the partner in an exchange."""
        return card_names(self._table, self._table["passed"][self.seat])

    @property
    def received(self) -> list[str]:
        """The cards taken from the partner in an exchange."""
        return card_names(self._table, self._table["passed"][self.seat ^ 2])

    @property
    def legal_actions(self) -> list[int]:
        """Empty when it is not this seat's turn."""
        return self._legal_actions() if self.turn == self.seat else []

    def sample_game(self, seed: int | None = None) -> "Game":
        """A match that this seat cannot tell from the real one, with every such deal as likely.

        Later hands are dealt from the seed. Its `actions` and `history` start empty.
        """
        from spades_env.game import Game  # which is built on this module

        return Game._sampled(self, seed)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self._tables.tobytes() == other._tables.tobytes()

    def __hash__(self) -> int:
        return hash(self._tables.tobytes())

    def __repr__(self) -> str:
        return f"View(seat={self.seat}, hand={self.hand}, bids={self.bids}, trick={self.trick})"


class Views:
    """Many views, each of a seat that is to move, in the one array that compiled agents read."""

    def __init__(self, tables: Tables) -> None:
        if not isinstance(tables, np.ndarray):
            raise SpadesError("make Views with Views.of([view, ...]) or batch.views()")
        self._tables = tables

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._tables = migrated(state["_tables"])

    @classmethod
    def of(cls, views: Iterable[View]) -> "Views":
        listed = list(views) if isinstance(views, Iterable) else None
        if listed is None or not all(isinstance(view, View) for view in listed):
            raise SpadesError(f"Views.of takes a list of View, not {quote(views)}")
        return cls(np.array([view._table for view in listed], TABLE))

    def history(self) -> NDArray[np.int16]:
        """This hand's cards in order, shape (n, 52, 2): the seat, counted clockwise from the
        viewer, and the card's action. Both are -1 for the cards still to come."""
        histories = np.full((len(self), 52, 2), -1, np.int16)
        write_histories(self._tables, histories)
        return histories

    def __len__(self) -> int:
        return len(self._tables)

    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> "Views": ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, index: SupportsIndex) -> View: ...
    def __getitem__(self, index: Any) -> "View | Views":
        """A number gives a `View`; a slice, a list of numbers or a mask gives `Views`."""
        try:
            rows = np.arange(len(self))[index] if isinstance(index, _MANY) else as_index(index)
            if np.ndim(rows) > 1:
                raise IndexError
        except (TypeError, ValueError, IndexError):
            wanted = f"a number, a slice, a list of numbers below {len(self)} or a mask"
            raise _IndexingError(f"index Views by {wanted}, not {quote(index)}") from None
        return (Views if np.ndim(rows) else View)(self._tables.take(np.atleast_1d(rows)))

    def __iter__(self) -> Iterator[View]:
        return (self[index] for index in range(len(self)))
