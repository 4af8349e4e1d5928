"""From the networks' scores to moves."""

from collections.abc import Iterator

import numpy as np

from spades_env._core.bits import count, lowest
from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, Ints, Tables
from spades_env._core.legal import action_of
from spades_env.agents.neural.blocks import Floats
from spades_env.agents.neural.choices import Choices, encode
from spades_env.agents.neural.network import Weights, option_logits
from spades_env.agents.options import distinct_moves

UNDECIDED = -1
_BLOCK = 1024  # decisions at a time: more would fall out of the processor's cache


@kernel
def _write_forced(views: Tables, moves: Ints) -> None:
    for index in range(len(views)):
        distinct = distinct_moves(views[index])
        moves[index] = lowest(distinct) if count(distinct) == 1 else UNDECIDED


def forced_moves(views: Tables) -> Ints:
    """Each view's move if it has no real choice, or else UNDECIDED."""
    moves = np.empty(len(views), np.int64)
    _write_forced(views, moves)
    return moves


def open_choices(views: Tables, moves: Ints) -> Iterator[tuple[Ints, bool, Choices]]:
    """The undecided views in groups for one network: their rows, whether they bid, and choices."""
    undecided, bids = moves == UNDECIDED, views["phase"] == BIDDING
    for bidding in (True, False):
        group = np.flatnonzero(undecided & (bids == bidding))
        for first in range(0, len(group), _BLOCK):
            rows = group[first : first + _BLOCK]
            yield rows, bidding, encode(views.take(rows), bidding)


@kernel
def _write_best(scores: Floats, starts: Ints, best: Ints) -> None:
    for index in range(len(best)):
        best[index] = starts[index]
        for option in range(starts[index] + 1, starts[index + 1]):
            if scores[option] > scores[best[index]]:
                best[index] = option


def best_options(scores: Floats, choices: Choices) -> Ints:
    best = np.empty(len(choices.situations), np.int64)
    _write_best(scores, choices.starts, best)
    return best


def log_chances(logits: Floats, choices: Choices) -> Floats:
    """The log-softmax over each decision's options."""
    firsts, owners = choices.starts[:-1], choices.owners
    shifted = logits - np.maximum.reduceat(logits, firsts)[owners]
    return shifted - np.log(np.add.reduceat(np.exp(shifted), firsts))[owners]


def best_moves(weights: Weights, views: Tables) -> Ints:
    moves = forced_moves(views)
    for rows, bidding, choices in open_choices(views, moves):
        moves[rows] = choices.moves[best_options(option_logits(weights, choices, bidding), choices)]
    return moves


@kernel
def _write_actions(views: Tables, rows: Ints, moves: Ints, actions: Ints) -> None:
    for index in range(len(rows)):
        actions[index] = action_of(views[rows[index]], moves[index])


def actions_of(views: Tables, moves: Ints, rows: Ints | None = None) -> Ints:
    """The action for each move, made at `rows` (by default, one move for each view)."""
    actions = np.empty(len(moves), np.int64)
    _write_actions(views, np.arange(len(views)) if rows is None else rows, moves, actions)
    return actions
