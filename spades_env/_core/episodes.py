"""Episodes over tables: their seeds, their rewards, and what follows a hand."""

import numpy as np
from numpy.typing import NDArray

from spades_env._core.deal import next_hand, open_bidding, start_match
from spades_env._core.jit import inlined, kernel
from spades_env._core.layout import HAND_OVER, NOBODY, Ints, Table, Tables
from spades_env._core.observation import Floats
from spades_env._core.rng import branch

Flags = NDArray[np.bool_]
Masks = NDArray[np.int8]

POINTS, DIFFERENCE, WIN = range(3)

_EPISODE_STREAM = -3  # beside the streams in deal.py
_SEED_BITS = 2**63 - 1


@kernel
def derived_seed(seed: int, label: int) -> int:
    return branch(branch(seed, _EPISODE_STREAM), label) & _SEED_BITS


@kernel
def next_seed(seed: int) -> int:
    """The seed of the episode that follows the one with this seed."""
    return derived_seed(seed, -1)


@kernel
def derive_seeds(seed: int, seeds: Ints) -> None:
    for index in range(len(seeds)):
        seeds[index] = derived_seed(seed, index)


@kernel
def start_tables(
    tables: Tables, seeds: Ints, model: Tables, same_hands: bool, same_dealer: bool
) -> None:
    """Start a match at each table with the scores and bags of `model[0]`."""
    for index in range(len(tables)):
        table = tables[index]
        start_match(table, seeds[index])
        for side in range(2):
            table.scores[side], table.bags[side] = model[0].scores[side], model[0].bags[side]
        if same_hands:
            for seat in range(4):
                table.hands[seat] = model[0].hands[seat]
        if same_dealer:
            table.dealer = model[0].dealer
        open_bidding(table)


@kernel
def hand_reward(table: Table, side: int, reward: int, one_hand: bool) -> int:
    """What the hand that has just ended pays to a side."""
    lead = table.points[side] - table.points[1 - side]
    if reward == POINTS:
        return table.points[side]
    if reward == DIFFERENCE:
        return lead
    if one_hand:
        return (lead > 0) - (lead < 0)
    return (table.winner == side) - (table.winner == 1 - side)


@inlined
def settle(table: Table, reward: int, one_hand: bool, rewards: Floats) -> tuple[bool, bool]:
    """Add a move's pay to `rewards`, by side, and deal on. Returns terminated and truncated."""
    if table.phase != HAND_OVER:
        return False, False
    for side in range(2):
        rewards[side] += hand_reward(table, side, reward, one_hand)
    if one_hand or table.winner != NOBODY:
        return True, False
    if table.match_over:
        return False, True
    next_hand(table)
    return False, False
