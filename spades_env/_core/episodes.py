"""Episodes over tables: rewards, what follows a hand, and the loops behind `Batch`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import lowest
from spades_env._core.deal import next_hand, open_bidding, start_match
from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, HAND_OVER, NOBODY, Ints, Table, Tables
from spades_env._core.legal import action_of, legal_moves
from spades_env._core.luck import advance, branch, pick_from
from spades_env._core.moves import step
from spades_env._core.observation import Floats, write_observation
from spades_env.cards import NIL

Flags = NDArray[np.bool_]
Masks = NDArray[np.int8]
Choices = NDArray[Any]  # of CHOICE

POINTS, DIFFERENCE, WIN = range(3)
# A table's legal actions: bit n is the action `first + n`. Checking a batch of actions against
# these reads 16 bytes a table, and not the table.
CHOICE = np.dtype([("first", np.int64), ("bits", np.int64)])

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


@kernel
def step_episode(
    table: Table, action: int, reward: int, one_hand: bool, rewards: Floats
) -> tuple[bool, bool]:
    """Make a legal move and add its pay to `rewards`, by side. Returns terminated, truncated."""
    step(table, action)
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


@kernel
def write_choices(table: Table, mask: Masks, choice: Any) -> None:
    mask.fill(0)
    first = NIL if table.phase == BIDDING else 0
    moves, bits = legal_moves(table), 0
    while moves:
        action = action_of(table, lowest(moves))
        mask[action] = 1
        bits |= 1 << (action - first)
        moves &= moves - 1
    choice.first, choice.bits = first, bits


@kernel
def first_refused(choices: Choices, actions: Ints) -> int:
    """The first table whose action, which may be any integer, is not among its choices; or -1."""
    for index in range(len(choices)):
        first, action = choices[index].first, actions[index]
        if not (first <= action < first + NIL and (choices[index].bits >> (action - first)) & 1):
            return index
    return -1


@kernel
def pick_choices(choices: Choices, luck: int, actions: Ints) -> None:
    for index in range(len(choices)):
        choice = choices[index]
        actions[index] = choice.first + pick_from(advance(luck + index), choice.bits)


@kernel
def advance_tables(
    start: int,
    stop: int,
    scratch: Tables,
    tables: Tables,
    choices: Choices,
    actions: Ints,
    reward: int,
    one_hand: bool,
    observations: Floats,
    masks: Masks,
    seats: Ints,
    rewards: Floats,
    terminated: Flags,
    truncated: Flags,
    scores: Ints,
) -> None:
    """Step a range of tables, unless `actions` is empty, and describe each while it is in cache.

    The arrays from `observations` on are the fields of `Step`.
    """
    for index in range(start, stop):
        table = tables[index]
        rewards[index, 0] = rewards[index, 1] = 0
        ended = cut = False
        if len(actions):
            ended, cut = step_episode(table, actions[index], reward, one_hand, rewards[index])
        terminated[index], truncated[index] = ended, cut
        scores[index, 0], scores[index, 1] = table.scores[0], table.scores[1]
        if ended or cut:
            start_match(table, next_seed(table.seed))
        seats[index] = table.turn
        write_choices(table, masks[index], choices[index])
        if observations.shape[1]:
            write_observation(table, table.turn, scratch, observations[index])
