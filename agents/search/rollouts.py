"""Rollouts: the network plays sampled deals on in all four seats, to show what a move is worth."""

from dataclasses import dataclass
from math import nan, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import count, lowest
from spades_env._core.distinct import actions_of, distinct_moves
from spades_env._core.jit import kernel
from spades_env._core.layout import HAND_OVER, TABLE, Floats, Ints, Tables, copy_tables
from spades_env._core.moves import make_move, step_rows
from spades_env.agents.neural.network import Network, adapted, best_moves
from spades_env.agents.statistics import Z_95, student_t
from spades_env.views import views_of

TO_THE_END = 52  # cards
_BYTES = np.dtype((np.void, TABLE.itemsize))

Figures = NDArray[np.floating[Any]]  # a number for each rollout, or NaN where it does not apply


@dataclass(frozen=True)
class Rollouts:
    """k options, each tried in the first few of the same n weighted deals.

    Attributes:
        counts: Shape (k,). Option i was tried in the first `counts[i]` deals. The rest of its row
            in `ends` and `values` is padding.
        ends: Shape (k, n). The table where each rollout stopped.
        values: Shape (k, n). Its value to the searching side.
        weights: Shape (n,). The deals' weights, which sum to one.
        exhaustive: Whether every option was tried in every deal that fits.
    """

    counts: Ints
    ends: Tables
    values: Floats
    weights: Floats
    exhaustive: bool

    def mean(self, figures: Figures, option: int) -> float:
        """The option's weighted mean of `figures`, which have shape (k, n)."""
        return self._mean_and_error(figures[option], self.counts[option])[0]

    def lead(self, figures: Figures, first: int, second: int) -> tuple[float, float]:
        """How far `first` is above `second` in the deals that they share, and the error of that."""
        shared = min(self.counts[first], self.counts[second])
        return self._mean_and_error(figures[first] - figures[second], shared)

    def _mean_and_error(self, row: Figures, deals: int) -> tuple[float, float]:
        """The error is a standard error, widened for a small sample as Student's t would."""
        applies = ~np.isnan(row[:deals])
        values, weights = row[:deals][applies], self.weights[:deals][applies].astype(float)
        if not weights.sum():
            return nan, nan
        if np.ptp(values) == 0:
            return float(values[0]), 0.0
        weights /= weights.sum()
        mean = float(weights @ values)
        if self.exhaustive:
            return mean, 0.0
        freedom = max(1 / float(weights @ weights) - 1, 1e-3)  # the effective sample size, less 1
        return mean, student_t(freedom) / Z_95 * sqrt(
            float(weights @ (values - mean) ** 2) / freedom
        )


def play_on(network: Network, tables: Tables, until: Ints | int = TO_THE_END) -> None:
    """Play in place until `until` cards are out at each table. Each seat sees only its own view."""
    network, until = adapted(network), np.minimum(until, np.full(len(tables), TO_THE_END))
    _make_forced_moves(tables, until)
    while len(rows := np.flatnonzero(tables["play_count"] < until)):
        views = views_of(tables, rows)[0]._tables
        # Late in a hand a seat has the same cards in many deals, so each view is judged only once.
        _, firsts, places = np.unique(views.view(_BYTES), return_index=True, return_inverse=True)
        views = views.take(firsts)
        step_rows(tables, rows, actions_of(views, best_moves(network, views))[places])
        _make_forced_moves(tables, until)


@kernel
def _make_forced_moves(tables: Tables, until: Ints) -> None:
    for index in range(len(tables)):
        table = tables[index]
        while table.play_count < until[index] and count(distinct_moves(table)) == 1:
            make_move(table, lowest(distinct_moves(table)))


def roll_out(
    network: Network, deals: Tables, actions: Ints, cards_ahead: int
) -> tuple[Tables, Floats]:
    """Take an action in each of n deals, play on, and value the result.

    Args:
        network: Plays all four seats. Its critic values a hand that is still unfinished.
        deals: Shape (n,). Whole tables, which are left unchanged.
        actions: Shape (n,).
        cards_ahead: How many more cards to play. A hand whose scoring the critic does not know
            is always played to the end.

    Returns:
        The tables where play stopped, and their values to the side that took the action.
    """
    network, ends = adapted(network), copy_tables(deals)
    step_rows(ends, np.arange(len(ends)), actions)
    until = np.where(network.critic_applies(ends), ends["play_count"] + cards_ahead, TO_THE_END)
    play_on(network, ends, until)
    # The critic was trained only on positions where the mover has a choice.
    _make_forced_moves(ends, np.full(len(ends), TO_THE_END))
    values, over = np.empty(len(ends), np.float32), ends["phase"] == HAND_OVER
    if over.any():
        values[over] = network.finished_values(deals.compress(over), ends.compress(over))
    if len(unfinished := ends.compress(~over)):
        values[~over] = network.values(unfinished) * _mover_signs(unfinished)
    return ends, values * _mover_signs(deals)


def move_values(network: Network, deals: Tables, actions: Ints, cards_ahead: int) -> Floats:
    """The values from `roll_out`."""
    return roll_out(network, deals, actions, cards_ahead)[1]


def _mover_signs(tables: Tables) -> Ints:
    """1 where side 0 is to move, and -1 where side 1 is."""
    return 1 - 2 * (tables["turn"] & 1)
