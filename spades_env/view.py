"""What one seat knows. Agents, observations, hints and the line protocol all start from here."""

from collections.abc import Iterable, Iterator, Sequence
from operator import index as as_index
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from spades_env._core.layout import TABLE, Tables, migrated
from spades_env._core.observing import write_histories
from spades_env.errors import SpadesError, quote
from spades_env.position import Phase, Play, Position, card_names

if TYPE_CHECKING:
    from spades_env.game import Game

__all__ = ["Phase", "Play", "Position", "View", "Views", "card_names"]

_MANY = (slice, list, range, np.ndarray)


class _IndexingError(SpadesError, IndexError):
    """Whichever of the two a caller expects."""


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
