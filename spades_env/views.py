"""`Views`, and the functions that look at many tables at once."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from operator import index as as_index
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from spades_env._core.encoding import write_histories
from spades_env._core.knowledge import take_views
from spades_env._core.layout import TABLE, Ints, Tables, empty_tables
from spades_env.errors import IllegalActionError, SpadesError, quote
from spades_env.game import View, illegal_reason, view_of
from spades_env.past_hands import Arrays, PastHands
from spades_env.pickling import Picklable

_MANY = (slice, list, range, np.ndarray)  # the kinds of index that select many views


class _IndexingError(SpadesError, IndexError):
    """A bad index. A caller may catch it as either kind of error."""


class Views(Picklable):
    """Many views in one array, each of a seat that is to move. This is what agents are given.

    Make them with `Views.of` or `Batch.views`.
    """

    def __init__(self, tables: Tables, past: PastHands | None = None) -> None:
        if not isinstance(tables, np.ndarray):
            raise SpadesError("make Views with Views.of([view, ...]) or batch.views()")
        self._tables = tables
        if past is not None:
            self._past = past

    @cached_property
    def _past(self) -> PastHands:
        """For views that were given no past hands, or pickled before there were any."""
        return PastHands(len(self))

    @classmethod
    def of(cls, views: Iterable[View]) -> "Views":
        """Copy a list of views into one array.

        Args:
            views: Views from `Game.view`, of any games.

        Returns:
            The same views, in the same order.

        Raises:
            SpadesError: An item is not a `View`.
        """
        listed = list(views) if isinstance(views, Iterable) else None
        if listed is None or not all(isinstance(view, View) for view in listed):
            raise SpadesError(f"Views.of takes a list of View, not {quote(views)}")
        tables = np.frombuffer(bytearray().join([view._tables.tobytes() for view in listed]), TABLE)
        return cls(tables, PastHands.of([view._past for view in listed]))

    def history(self) -> NDArray[np.int16]:
        """The cards played in this hand, in order.

        Returns:
            int16, of shape (n, 52, 2): each card's seat, counted clockwise from the viewer, and its
            action. Both are -1 for the cards still to come.
        """
        histories = np.full((len(self), 52, 2), -1, np.int16)
        write_histories(self._tables, histories)
        return histories

    def past_hands(self) -> Arrays:
        """Each view's `past_hands`, with seats counted clockwise from the viewer, its side first.

        Returns:
            A dict of arrays. "count", of shape (n,), is each view's number of hands, and h is the
            largest of these, or 1 if that is more. The rest are int16, with the oldest hand first:
            "dealer" (n, h); "bids", "blind" and "tricks" (n, h, 4); "points" (n, h, 2); and "plays"
            (n, h, 52, 2), as in `history`. After a view's last hand, "blind" and "points" are 0
            and the others are -1. The bids of a hand that bid itself are -1 too.
        """
        return self._past.seen_from(self._tables["viewer"])

    def _take(self, rows: Ints) -> "Views":
        return Views(self._tables.take(rows), self._past.take(rows))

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
        if isinstance(rows, np.ndarray):
            return self._take(rows)
        return View(self._tables.take([rows]), self._past.match(rows % len(self)))

    def __iter__(self) -> Iterator[View]:
        return (self[index] for index in range(len(self)))


def views_of(tables: Tables, rows: Ints, past: PastHands | None = None) -> tuple[Views, Ints]:
    """The views and the seeds of the seats to move at `rows`. `past` has a row for each table."""
    views, seeds = empty_tables(len(rows)), np.empty(len(rows), np.int64)
    take_views(tables, rows, views, seeds)
    return Views(views, None if past is None else past.take(rows)), seeds


def integers(name: str, values: object, size: int, *, copy: bool = True) -> Ints:
    """Check that `values` has one integer for each of `size` tables, and return it as int64.

    By default the result is a copy, so that the caller cannot change it after it is checked.
    """
    try:
        array = np.asarray(values)
    except (TypeError, ValueError, RuntimeError):
        raise SpadesError(f"{name} must be {size} whole numbers, not {quote(values)}") from None
    if array.shape != (size,) or array.dtype.kind not in "iu":
        found = f"{array.dtype} of shape {array.shape}"
        raise SpadesError(f"{name} must be whole numbers of shape ({size},), not {found}")
    return array.astype(np.int64, copy=copy or not array.flags.carray)


def illegal_action_error(tables: Tables, row: int, action: int) -> IllegalActionError:
    view = view_of(tables[row : row + 1], tables["turn"][row])
    return IllegalActionError(f"action {action} at table {row}: {illegal_reason(view, action)}")
