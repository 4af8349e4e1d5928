"""From a network's logits to moves and actions."""

import numpy as np

from spades_env._core.bits import count, lowest
from spades_env._core.jit import kernel
from spades_env._core.layout import Ints, Tables
from spades_env._core.legal import action_of
from spades_env.agents.neural.network import Network
from spades_env.agents.options import distinct_moves

UNDECIDED = -1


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


def best_moves(network: Network, views: Tables) -> Ints:
    return network.logits(views).argmax(axis=1)


@kernel
def _write_actions(views: Tables, rows: Ints, moves: Ints, actions: Ints) -> None:
    for index in range(len(rows)):
        actions[index] = action_of(views[rows[index]], moves[index])


def actions_of(views: Tables, moves: Ints, rows: Ints | None = None) -> Ints:
    """The action for each move, made at `rows` (by default, one move for each view)."""
    actions = np.empty(len(moves), np.int64)
    rows = np.arange(len(views)) if rows is None else np.ascontiguousarray(rows)
    _write_actions(views, rows, np.ascontiguousarray(moves), actions)
    return actions
