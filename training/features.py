"""The networks' inputs as tensors, written by the kernels that `agents/neural` plays with."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from spades_env._core.knowledge import take_views
from spades_env._core.layout import TABLE, Ints, Tables
from spades_env.agents.neural.features.choices import count_options, write_bids, write_cards
from spades_env.agents.neural.features.context import write_contexts
from spades_env.agents.neural.features.inputs import (
    BID,
    CARD_OPTION,
    CONTEXT,
    MATCH,
    OPEN_TABLE,
    SITUATION,
    Rows,
    width,
)
from spades_env.agents.neural.features.open_table import write_matches, write_open
from spades_env.training.device.kernel import device_kernel


class Choices(NamedTuple):
    """As in `agents/neural/features/choices.py`, with the views for a user's own module."""

    views: Tensor
    situations: Tensor
    options: Tensor
    moves: Tensor
    owners: Tensor
    starts: Tensor


def _blank(rows: int, record: np.dtype[Any], beside: Tensor) -> Tensor:
    return torch.zeros(rows, width(record), device=beside.device)


def _blank_with_contexts(record: np.dtype[Any], contexts: Tensor) -> Tensor:
    return torch.nn.functional.pad(contexts, (width(record) - width(CONTEXT), 0))


@device_kernel(tables=TABLE, views=TABLE)
def _views(first: int, last: int, tables: Tables, rows: Ints, views: Tables, rng: Ints) -> None:
    take_views(tables, rows[first:last], views[first:last], rng[first:last])


def views_at(tables: Tensor, rows: Tensor) -> Tensor:
    """The views of the seats to move."""
    views = tables.new_empty(len(rows), TABLE.itemsize)
    _views(len(rows), tables, rows, views, torch.empty_like(rows))
    return views


@device_kernel(views=TABLE, rows=CONTEXT)
def _contexts(first: int, last: int, views: Tables, rows: Rows) -> None:
    write_contexts(views[first:last], rows[first:last])


def encode_contexts(views: Tensor) -> Tensor:
    contexts = _blank(len(views), CONTEXT, views)
    _contexts(len(views), views, contexts)
    return contexts


@device_kernel(views=TABLE)
def _sizes(first: int, last: int, views: Tables, sizes: Ints) -> None:
    count_options(views[first:last], sizes[first:last])


@device_kernel(views=TABLE, rows=SITUATION, options=BID)
def _bids(
    first: int, last: int, views: Tables, starts: Ints, rows: Rows, options: Rows, moves: Ints
) -> None:
    at = starts[first]
    write_bids(views[first:last], rows[first:last], options[at:], moves[at:])


@device_kernel(views=TABLE, rows=SITUATION, options=CARD_OPTION)
def _cards(
    first: int, last: int, views: Tables, starts: Ints, rows: Rows, options: Rows, moves: Ints
) -> None:
    at = starts[first]
    write_cards(views[first:last], rows[first:last], options[at:], moves[at:])


def encode(views: Tensor, bidding: bool, contexts: Tensor) -> Choices:
    """The choices of `views`, which are all in the bidding or all past it."""
    sizes = torch.zeros(len(views) + 1, dtype=torch.int64, device=views.device)
    _sizes(len(views), views, sizes[1:])
    starts = sizes.cumsum(0)
    total = int(starts[-1])
    situations = _blank_with_contexts(SITUATION, contexts)
    options, moves = _blank(total, BID if bidding else CARD_OPTION, views), starts.new_empty(total)
    (_bids if bidding else _cards)(len(views), views, starts, situations, options, moves)
    owners = torch.repeat_interleave(sizes[1:], output_size=total)
    return Choices(views, situations, options, moves, owners, starts)


@device_kernel(tables=TABLE, room=TABLE, rows=OPEN_TABLE)
def _open(first: int, last: int, tables: Tables, seated: Ints, room: Tables, rows: Rows) -> None:
    write_open(tables[first:last], seated[first:last], room[first:last], rows[first:last])


def encode_open(tables: Tensor, seated: Tensor, contexts: Tensor) -> Tensor:
    """The critic's input for whole tables. `seated` has shape (n, 4)."""
    rows = _blank_with_contexts(OPEN_TABLE, contexts)
    _open(len(tables), tables, seated, torch.empty_like(tables), rows)
    return rows


@device_kernel(tables=TABLE, ours=MATCH, theirs=MATCH)
def _matches(first: int, last: int, tables: Tables, ours: Rows, theirs: Rows) -> None:
    write_matches(tables[first:last], ours[first:last], theirs[first:last])


def encode_match(tables: Tensor) -> Tensor:
    """The score between hands as each side sees it, shape (2, n, width)."""
    sides = torch.zeros(2, len(tables), width(MATCH), device=tables.device)
    _matches(len(tables), tables, sides[0], sides[1])
    return sides
