"""Encoding tables as the networks' input tensors, with the same kernels that play uses."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from spades_env._core.knowledge import take_views
from spades_env._core.layout import TABLE, Ints, Tables
from spades_env.agents.neural.features.context import write_contexts
from spades_env.agents.neural.features.critic_inputs import write_matches, write_open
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
from spades_env.agents.neural.features.policy_inputs import count_options, write_bids, write_cards
from spades_env.past_hands import PastHands
from spades_env.training.devices import device_kernel, tables_array
from spades_env.views import Views


class PolicyTensors(NamedTuple):
    """n decisions with m options in all. Those of decision i are `starts[i]:starts[i + 1]`."""

    views: Tensor  # (n, bytes in a table) a user's own module gets its inputs from these
    situations: Tensor  # (n, width) the features that a decision's options have in common
    options: Tensor  # (m, width)
    moves: Tensor  # (m,) the bid or card of each option
    owners: Tensor  # (m,) the decision of each option
    starts: Tensor  # (n + 1,)
    past: PastHands | None = None  # each decision's past hands, if the run keeps them

    def as_views(self) -> Views:
        """The decisions, on the processor, as an agent or a user's own code is shown them."""
        return Views(tables_array(self.views), self.past)


def past_at(past: PastHands | None, rows: Tensor) -> PastHands | None:
    return None if past is None else past.take(rows.cpu().numpy())


def _rows_ending_in(contexts: Tensor, record: np.dtype[Any]) -> Tensor:
    """Rows as wide as `record`, zero apart from the context block at their end."""
    return torch.nn.functional.pad(contexts, (width(record) - width(CONTEXT), 0))


@device_kernel(tables=TABLE, views=TABLE)
def _views(first: int, last: int, tables: Tables, rows: Ints, views: Tables, seeds: Ints) -> None:
    take_views(tables, rows[first:last], views[first:last], seeds[first:last])


def views_at(tables: Tensor, rows: Tensor) -> Tensor:
    """What the seat to move can see, at each of `rows`."""
    views = tables.new_empty(len(rows), TABLE.itemsize)
    _views(len(rows), tables, rows, views, torch.empty_like(rows))
    return views


@device_kernel(views=TABLE, rows=CONTEXT)
def _contexts(first: int, last: int, views: Tables, rows: Rows) -> None:
    write_contexts(views[first:last], rows[first:last])


def encode_contexts(views: Tensor) -> Tensor:
    """The block of features that both the policy and the critic read."""
    contexts = torch.zeros(len(views), width(CONTEXT), device=views.device)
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


def encode_decisions(views: Tensor, bidding: bool, contexts: Tensor) -> PolicyTensors:
    """The policy's inputs. The `views` are either all in the bidding or all past it."""
    sizes = torch.zeros(len(views) + 1, dtype=torch.int64, device=views.device)
    _sizes(len(views), views, sizes[1:])
    starts = sizes.cumsum(0)
    total = int(starts[-1])
    situations = _rows_ending_in(contexts, SITUATION)
    options = torch.zeros(total, width(BID if bidding else CARD_OPTION), device=views.device)
    moves = starts.new_empty(total)
    (_bids if bidding else _cards)(len(views), views, starts, situations, options, moves)
    owners = torch.repeat_interleave(sizes[1:], output_size=total)
    return PolicyTensors(views, situations, options, moves, owners, starts)


@device_kernel(tables=TABLE, spare=TABLE, rows=OPEN_TABLE)
def _open(first: int, last: int, tables: Tables, kinds: Ints, spare: Tables, rows: Rows) -> None:
    write_open(tables[first:last], kinds[first:last], spare[first:last], rows[first:last])


def encode_for_critic(tables: Tensor, seat_kinds: Tensor, contexts: Tensor) -> Tensor:
    """The critic's input, with all four hands. `seat_kinds`, shape (n, 4), says who is playing."""
    rows = _rows_ending_in(contexts, OPEN_TABLE)
    _open(len(tables), tables, seat_kinds, torch.empty_like(tables), rows)
    return rows


@device_kernel(tables=TABLE, ours=MATCH, theirs=MATCH)
def _matches(first: int, last: int, tables: Tables, ours: Rows, theirs: Rows) -> None:
    write_matches(tables[first:last], ours[first:last], theirs[first:last])


def encode_scores(tables: Tensor) -> Tensor:
    """The match model's input: the score as each side sees it, shape (2, n, width)."""
    sides = torch.zeros(2, len(tables), width(MATCH), device=tables.device)
    _matches(len(tables), tables, sides[0], sides[1])
    return sides
