"""Episodes over tables: rewards, what follows a hand, and the loops behind `Batch`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import count
from spades_env._core.crew import take_chunk
from spades_env._core.deal import next_hand, open_bidding, start_match
from spades_env._core.jit import inlined, kernel
from spades_env._core.layout import BIDDING, HAND_OVER, NOBODY, Ints, Table, Tables
from spades_env._core.legal import legal_moves
from spades_env._core.luck import advance, branch, pick
from spades_env._core.moves import step
from spades_env._core.observation import Floats, stream_observation, write_observation
from spades_env._core.planes import faces_of, mask_writer
from spades_env.cards import NIL

Flags = NDArray[np.bool_]
Masks = NDArray[np.int8]
Choices = NDArray[Any]  # of CHOICE

POINTS, DIFFERENCE, WIN = range(3)
# A table's legal actions: bit n is the action `first + n`. Checking a batch of actions against
# these reads 16 bytes a table, and not the table.
CHOICE = np.dtype([("first", np.int64), ("bits", np.int64)])

_EPISODE_STREAM = -3  # beside the streams in deal.py
STREAMED_TABLES = 3000  # from here on, two steps' observations outgrow a large cache
_MOST_CHOICES = 16  # the cards of a hand in the middle of an exchange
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


@inlined
def write_choices(table: Table, mask: Masks, choice: Any) -> None:
    moves, bidding = legal_moves(table), table.phase == BIDDING
    faces = faces_of(table.rules.deck, moves)
    mask_writer(mask, (0 if bidding else faces, moves if bidding else 0), False)
    choice.first, choice.bits = NIL if bidding else 0, faces


@inlined
def _refuses(choice: Any, action: int) -> bool:
    """Safe for any integer."""
    place = action - choice.first
    return (place != place & 63) | ((choice.bits >> (place & 63)) & 1 == 0)


@kernel
def first_refused(choices: Choices, actions: Ints) -> int:
    """The first table whose action is not among its choices, or -1."""
    first = len(choices)
    for index in range(len(choices)):  # with no early exit, this runs on vector instructions
        first = min(first, index if _refuses(choices[index], actions[index]) else len(choices))
    return first if first < len(choices) else -1


@kernel
def pick_choices(start: int, stop: int, choices: Choices, luck: int, actions: Ints) -> None:
    choices, actions, luck = choices[start:stop], actions[start:stop], luck + start
    for index in range(len(choices)):
        bits = choices[index].bits
        skipped = pick(advance(luck + index), count(bits))
        for passed in range(_MOST_CHOICES - 1):  # as `nth`, but with no branch to guess wrong
            bits &= bits - (passed < skipped)
        actions[index] = choices[index].first + count(~bits & (bits - 1))


@kernel
def advance_tables(
    start: int,
    stop: int,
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
    """Step a range of tables, unless `actions` is empty, and fill the fields of a `Step`.

    Rewards and endings are written only where a hand ends, so they must come in as zeros.
    Observations must be aligned, as a `Recycler` makes them.
    """
    observe, stream = observations.shape[1] > 0, len(tables) >= STREAMED_TABLES
    for index in range(max(start, 0), stop):  # so that Numba need not test for a negative one
        table = tables[index]
        if len(actions):
            step(table, actions[index])
        scores[index, 0], scores[index, 1] = table.scores[0], table.scores[1]
        if table.phase == HAND_OVER:
            terminated[index], truncated[index] = settle(table, reward, one_hand, rewards[index])
            if terminated[index] or truncated[index]:
                start_match(table, next_seed(table.seed))
        seats[index] = table.turn
        write_choices(table, masks[index], choices[index])
        if observe and stream:
            stream_observation(table, table.turn & 3, observations[index])
        elif observe:
            write_observation(table, table.turn & 3, observations[index])


@kernel
def share_picks(counters: Ints, latest_job: Ints, thread: int, *arguments: Any) -> None:
    finished = 0
    while True:
        start, stop = take_chunk(counters, latest_job, thread, finished)
        if start == stop:
            return
        pick_choices(start, stop, *arguments)
        finished += stop - start


@kernel
def share_steps(counters: Ints, latest_job: Ints, thread: int, *arguments: Any) -> None:
    finished = 0
    while True:
        start, stop = take_chunk(counters, latest_job, thread, finished)
        if start == stop:
            return
        advance_tables(start, stop, *arguments)
        finished += stop - start
