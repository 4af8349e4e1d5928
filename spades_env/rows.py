"""Rows of an array of tables: checking what is meant for them, and looking at them."""

import numpy as np

from spades_env._core.copies import copy_tables, empty_tables, hide_all
from spades_env._core.knowledge import take_views
from spades_env._core.layout import Ints, Tables
from spades_env.errors import IllegalActionError, SpadesError, quote
from spades_env.refusal import why_illegal
from spades_env.view import View, Views


def integers(name: str, values: object, size: int, *, copy: bool = True) -> Ints:
    """`values` as kernels take them: by default a copy, so that they cannot change once checked."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError, RuntimeError):
        raise SpadesError(f"{name} must be {size} whole numbers, not {quote(values)}") from None
    if array.shape != (size,) or array.dtype.kind not in "iu":
        found = f"{array.dtype} of shape {array.shape}"
        raise SpadesError(f"{name} must be whole numbers of shape ({size},), not {found}")
    return array.astype(np.int64, copy=copy or not array.flags.carray)


def view_at(tables: Tables, row: int, seat: int) -> View:
    view = copy_tables(tables[row : row + 1])
    hide_all(view, seat)
    return View(view)


def views_of(tables: Tables, rows: Ints) -> tuple[Views, Ints]:
    """The views and the seeds of the seats to move at `rows`."""
    views, seeds = empty_tables(len(rows)), np.empty(len(rows), np.int64)
    take_views(tables, rows, views, seeds)
    return Views(views), seeds


def refusal(tables: Tables, row: int, action: int) -> IllegalActionError:
    reason = why_illegal(view_at(tables, row, tables["turn"][row]), action)
    return IllegalActionError(f"action {action} at table {row}: {reason}")
