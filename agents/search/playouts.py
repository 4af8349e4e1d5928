"""Letting the network play sampled deals on, in all four seats, to see what they are worth."""

import numpy as np

from spades_env._core.bits import count, lowest
from spades_env._core.copies import copy_tables
from spades_env._core.jit import kernel
from spades_env._core.layout import HAND_OVER, Ints, Tables
from spades_env._core.moves import make_move, step_rows
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.neural.network import Network
from spades_env.agents.neural.policy import actions_of, best_moves
from spades_env.agents.options import distinct_moves
from spades_env.agents.search.judging import familiar, finished_values, known_scoring
from spades_env.rows import views_of

TO_THE_END = 52


@kernel
def _make_forced_moves(tables: Tables, until: Ints) -> None:
    for index in range(len(tables)):
        table = tables[index]
        while table.play_count < until[index] and count(distinct_moves(table)) == 1:
            make_move(table, lowest(distinct_moves(table)))


def play_on(network: Network, tables: Tables, until: Ints | int = TO_THE_END) -> None:
    """Play until each table has seen `until` cards. Every seat decides from its own view."""
    until = np.minimum(until, np.full(len(tables), TO_THE_END))
    _make_forced_moves(tables, until)
    while len(rows := np.flatnonzero(tables["play_count"] < until)):
        views = views_of(tables, rows)[0]._tables
        step_rows(tables, rows, actions_of(views, best_moves(network, familiar(views))))
        _make_forced_moves(tables, until)


def look_ahead(
    network: Network, deals: Tables, actions: Ints, cards_ahead: int
) -> tuple[Tables, Floats]:
    """Where an action leads in each deal, and its value to the mover's side.

    The network plays `cards_ahead` more cards; if that is not the end, the critic judges the rest.
    A hand whose scoring the critic does not know is played out.
    """
    ends = copy_tables(deals)
    step_rows(ends, np.arange(len(ends)), actions)
    play_on(
        network, ends, np.where(known_scoring(ends), ends["play_count"] + cards_ahead, TO_THE_END)
    )
    # The critic has learned only positions with a choice.
    _make_forced_moves(ends, np.full(len(ends), TO_THE_END))
    values = np.empty(len(ends), np.float32)
    over = ends["phase"] == HAND_OVER
    if over.any():
        values[over] = finished_values(network, deals.compress(over), ends.compress(over))
    if len(unfinished := ends.compress(~over)):
        values[~over] = network.values(unfinished) * _signs(unfinished)
    return ends, values * _signs(deals)


def move_values(network: Network, deals: Tables, actions: Ints, cards_ahead: int) -> Floats:
    return look_ahead(network, deals, actions, cards_ahead)[1]


def _signs(tables: Tables) -> Ints:
    """1 where side 0 is to move, and -1 where side 1 is."""
    return 1 - 2 * (tables["turn"] & 1)
