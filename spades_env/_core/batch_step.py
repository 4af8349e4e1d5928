"""The loops behind `Batch`.

`choices` holds each table's legal actions in one word, as `write_choices` returns them. With it, a
batch can check actions and pick random ones without reading its tables.
"""

import numpy as np

from spades_env._core.bits import count
from spades_env._core.blocks import OBSERVATION_SIZE
from spades_env._core.deal import start_match
from spades_env._core.encoding import (
    stream_observation,
    write_choices,
    write_more_rules,
    write_observation,
)
from spades_env._core.episodes import next_seed, settle
from spades_env._core.hand_log import COUNT, Chains, Log, write_hand
from spades_env._core.jit import CACHE_LINE, fill_zeros, inlined, kernel, prefetch
from spades_env._core.layout import HAND_OVER, TABLE, Bytes, Flags, Floats, Ints, Tables
from spades_env._core.moves import step
from spades_env._core.rng import advance, pick
from spades_env.cards import NIL
from spades_env.rules import MOST_PASSED

ILLEGAL = -1
_ACTION_BITS = 2**63 - 1
_MOST_CHOICES = 13 + MOST_PASSED  # the size of a hand during an exchange
STREAMED_TABLES = 3000  # with this many tables, two steps' observations overflow a large cache
_TABLE_BYTES = TABLE.itemsize
_PREFETCH_BYTES = 12 * _TABLE_BYTES  # far enough ahead to hide the latency of memory


@inlined
def _first_action(choices: int) -> int:
    return NIL if choices < 0 else 0


@inlined
def _allows(choices: int, action: int) -> bool:
    """Whether the action is among the choices. Any integer may be passed."""
    place = action - _first_action(choices)
    return (place == place & 63) & ((choices & _ACTION_BITS) >> (place & 63) & 1 == 1)


@kernel
def check_actions(choices: Ints, actions: Ints, checked: Bytes) -> bool:
    """Whether all the actions are legal. Each is copied to `checked`, as ILLEGAL if it is not."""
    signs = 0  # negative once any action is ILLEGAL
    for index in range(len(choices)):  # without an early exit, this loop is vectorised
        action = actions[index]
        action = action if _allows(choices[index], action) else ILLEGAL
        checked[index] = action
        signs |= action
    return signs >= 0


@kernel
def pick_actions(start: int, stop: int, choices: Ints, rng: int, actions: Ints) -> None:
    """Pick a uniformly random legal action for the tables from `start` to `stop`."""
    choices, actions, rng = choices[start:stop], actions[start:stop], rng + start
    for index in range(len(choices)):
        bits = choices[index] & _ACTION_BITS
        skipped = pick(advance(rng + index), count(bits))
        for passed in range(_MOST_CHOICES - 1):  # like `nth`, but with no unpredictable branch
            bits &= bits - (passed < skipped)
        lowest_left = count(~bits & (bits - 1))
        actions[index] = _first_action(choices[index]) + lowest_left


@kernel
def advance_tables(
    start: int,
    stop: int,
    moving: bool,
    checked: Bytes,
    choices: Ints,
    tables: Tables,
    reward: int,
    one_hand: bool,
    hands: Log,
    first_hand: int,
    chains: Chains,
    observations: Floats,
    masks: Bytes,
    seats: Ints,
    rewards: Floats,
    terminated: Flags,
    truncated: Flags,
    scores: Ints,
) -> None:
    """Make the `checked` moves if `moving`, and fill a `Step`'s arrays from `start` to `stop`.

    `observations` must be aligned, as the arrays of a `BufferPool` are. A hand that ends is
    written to `hands`, which comes from `PastHands.reserve` with the two arguments after it.
    """
    observe, stream = observations.shape[1] > 0, len(tables) >= STREAMED_TABLES
    fill_zeros(rewards[start:stop])
    fill_zeros(terminated[start:stop])
    fill_zeros(truncated[start:stop])
    for index in range(np.uint64(start), np.uint64(stop)):  # unsigned skips a test for < 0
        table = tables[index]
        for offset in range(_PREFETCH_BYTES, _PREFETCH_BYTES + _TABLE_BYTES, CACHE_LINE):
            prefetch(table, offset)
        if moving:
            step(table, checked[index])
        scores[index, 0], scores[index, 1] = table.scores[0], table.scores[1]
        if table.phase == HAND_OVER:
            place = np.int64(index).item()  # signed, like `first_hand`
            write_hand(table, hands[index], first_hand + place, chains[index])
            terminated[index], truncated[index] = settle(table, reward, one_hand, rewards[index])
            if terminated[index] or truncated[index]:
                start_match(table, next_seed(table.seed))
                chains[index, COUNT] = 0
        seats[index] = table.turn
        choices[index] = write_choices(table, masks[index])
        if observe and stream:
            stream_observation(table, table.turn & 3, observations[index])
        elif observe:
            write_observation(table, table.turn & 3, observations[index])
    if observations.shape[1] > OBSERVATION_SIZE:
        for index in range(start, stop):
            write_more_rules(tables[index], tables[index].turn, observations[index])
