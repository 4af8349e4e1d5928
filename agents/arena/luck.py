"""Telling luck from skill in played hands, as GNU Backgammon's luck-adjusted result does.

A hand's result is what the critic expected of the deal, plus what each move gained over the
network's own choice (skill), plus all that the critic did not see coming (luck). In duplicate
play the first part cancels, so the luck is the result less the skill.
"""

import numpy as np
from numpy.typing import NDArray

from spades_env._core.copies import copy_tables
from spades_env._core.layout import Ints, Tables
from spades_env._core.moves import step_rows
from spades_env._core.scoring import default_scoring
from spades_env.agents.match_value import stake
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.neural.hand_values import hand_values
from spades_env.agents.neural.network import Network
from spades_env.agents.neural.policy import actions_of, best_moves
from spades_env.agents.search.playouts import move_values
from spades_env.rows import views_of

Logs = list[list[int]]
Numbers = NDArray[np.float64]

# The network plays these after a move, before the critic judges it. With none there is less noise,
# but the policy has learned the critic's errors, and every other move looks worse than it is.
_CARDS_AHEAD = 4
_NO_MOVE = -1


def differ(logs: Logs) -> list[bool]:
    """For each two tables, whether they saw different moves."""
    return [first != second for first, second in zip(logs[::2], logs[1::2], strict=True)]


def luck_of(
    network: Network, starts: Tables, ends: Tables, chance_gained: Floats, logs: Logs
) -> tuple[Numbers, Numbers]:
    """Side 0's luck at each table, as a value, and the match chance that a value of 1 is there.

    The critic knows only the default scoring, and sees no luck under any other.
    """
    if not default_scoring(starts[0]):
        return np.zeros(len(starts)), np.zeros(len(starts))
    actions = np.full((len(logs), max(map(len, logs))), _NO_MOVE)
    for row, log in enumerate(logs):
        actions[row, : len(log)] = log
    luck = hand_values(starts, ends, chance_gained) - _skill(network, starts, actions)
    return luck, np.array([stake(start) for start in starts])


def _skill(network: Network, starts: Tables, actions: Ints) -> Numbers:
    """For each table, the value that side 0's moves gained less that which side 1's did.

    Moves that both tables of a pair share would cancel, and so are not judged.
    """
    alike = np.logical_and.accumulate(actions[::2] == actions[1::2], axis=1)
    tables, judged = copy_tables(starts), (actions != _NO_MOVE) & ~alike.repeat(2, axis=0)
    positions = []
    for column, wanted in zip(actions.T, judged.T, strict=True):
        positions.append(tables.compress(wanted))
        rows = np.flatnonzero(column != _NO_MOVE)
        step_rows(tables, rows, column[rows])
    places, owners = np.nonzero(judged.T)
    deals, made = np.concatenate(positions), actions[owners, places]
    views = views_of(deals, np.arange(len(deals)))[0]._tables
    usual = actions_of(views, best_moves(network, views))
    odd = np.flatnonzero(made != usual)
    both = np.concatenate([made[odd], usual[odd]])
    values = move_values(network, deals.take(np.tile(odd, 2)), both, _CARDS_AHEAD).reshape(2, -1)
    gains = (values[0] - values[1]) * (1 - 2 * (deals["turn"][odd] & 1))
    return np.bincount(owners[odd], gains, minlength=len(starts)).astype(np.float64)
