"""What finished hands are worth, and what to do where the rules are not those of training."""

import numpy as np

from spades_env._core.copies import copy_tables
from spades_env._core.jit import kernel
from spades_env._core.layout import Tables
from spades_env._core.scoring import bids_itself, default_scoring
from spades_env.agents.match_value import hand_value, side_chance
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.neural.hand_values import hand_values
from spades_env.agents.neural.network import Network


@kernel
def _write_known(tables: Tables, known: np.ndarray) -> None:
    for index in range(len(tables)):
        known[index] = default_scoring(tables[index])


def known_scoring(tables: Tables) -> np.ndarray:
    """Shape (n,): whether the hand is scored as critics and match models assume."""
    known = np.empty(len(tables), np.bool_)
    _write_known(tables, known)
    return known


@kernel
def _write_formula(before: Tables, after: Tables, chances: Floats, values: Floats) -> None:
    for index in range(len(after)):
        chances[index] = side_chance(after[index], 0)
        values[index] = hand_value(before[index], after[index], 0)


def _by_formula(before: Tables, after: Tables) -> tuple[Floats, Floats]:
    chances, values = np.empty((2, len(after)), np.float32)
    _write_formula(before, after, chances, values)
    return chances, values


def match_chances(network: Network, tables: Tables) -> Floats:
    """Shape (n,): side 0's chance of winning the match, between hands, under any rules."""
    formula = _by_formula(tables, tables)[0]
    return np.where(known_scoring(tables), network.match_chances(tables), formula)


def finished_values(network: Network, before: Tables, after: Tables) -> Floats:
    """Shape (n,): the value to side 0 of each hand that was in play `before` and is now over."""
    gained = network.match_chances(after) - network.match_chances(before)
    formula = _by_formula(before, after)[1]
    return np.where(known_scoring(before), hand_values(before, after, gained), formula)


@kernel
def _invent_contracts(views: Tables) -> None:
    for index in range(len(views)):
        view = views[index]
        if bids_itself(view):
            share = (16 - (view.play_count >> 2)) // 4  # of the tricks left, rounded up
            for seat in range(4):
                view.bids[seat] = view.tricks[seat] + share
                view.scores[seat & 1] = view.bags[seat & 1] = 0
            view.rules.first_hand_bids_itself = view.rules.bag_penalty = 0


def familiar(views: Tables) -> Tables:
    """`views` for a policy, which knows only hands that were bid.

    In a hand that bids itself every trick counts, as it does when both sides need half the rest.
    """
    if not views["rules"]["first_hand_bids_itself"].any():
        return views
    views = copy_tables(views)
    _invent_contracts(views)
    return views
