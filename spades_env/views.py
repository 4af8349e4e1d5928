"""`Views`, and the functions that look at many tables at once."""

from collections.abc import Iterable, Iterator, Sequence
from operator import index as as_index
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from spades_env._core.encoding import write_histories
from spades_env._core.knowledge import take_views
from spades_env._core.layout import TABLE, Ints, Tables, empty_tables
from spades_env.errors import IllegalActionError, SpadesError, quote
from spades_env.game import View, illegal_reason, view_of
from spades_env.pickling import Picklable

_MANY = (slice, list, range, np.ndarray)  # the kinds of index that select many views


class _IndexingError(SpadesError, IndexError):
    """A bad index. A caller may catch it as either kind of error."""


class Views(Picklable):
    """Many views in one array, each of a seat that is to move. This is what agents are given.

    Make them with `Views.of` or `Batch.views`.
    """

    def __init__(self, tables: Tables) -> None:
        if not isinstance(tables, np.ndarray):
            raise SpadesError("make Views with Views.of([view, ...]) or batch.views()")
        self._tables = tables

    @classmethod
    def of(cls, views: Iterable[View]) -> "Views":
        """Copy a list of views into one array.

        Raises:
            SpadesError: An item is not a `View`.
        """
        listed = list(views) if isinstance(views, Iterable) else None
        if listed is None or not all(isinstance(view, View) for view in listed):
            raise SpadesError(f"Views.of takes a list of View, not {quote(views)}")
        return cls(np.array([view._table for view in listed], TABLE))

    def history(self) -> NDArray[np.int16]:
        """The cards played in this hand, in order.

        Returns:
            int16, of shape (n, 52, 2): each card's seat, counted clockwise from the viewer, and its
            action. Both are -1 for the cards still to come.
        """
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


def views_of(tables: Tables, rows: Ints) -> tuple[Views, Ints]:
    """The views and the seeds of the seats to move at `rows`."""
    views, seeds = empty_tables(len(rows)), np.empty(len(rows), np.int64)
    take_views(tables, rows, views, seeds)
    return Views(views), seeds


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
