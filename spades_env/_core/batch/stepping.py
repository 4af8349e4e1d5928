"""The loop behind `Batch`, over a slice of its tables."""

import numpy as np

from spades_env._core.batch.action_sets import Bytes, write_choices
from spades_env._core.batch.native import CACHE_LINE, clear, prefetch
from spades_env._core.blocks import OBSERVATION_SIZE
from spades_env._core.deal import start_match
from spades_env._core.episodes import Flags, next_seed, settle
from spades_env._core.jit import kernel
from spades_env._core.layout import HAND_OVER, TABLE, Ints, Tables
from spades_env._core.moves import step
from spades_env._core.observation import (
    Floats,
    stream_observation,
    write_more_rules,
    write_observation,
)

STREAMED_TABLES = 3000  # from here on, two steps' observations outgrow a large cache
_TABLE_BYTES = TABLE.itemsize
_AHEAD = 12 * _TABLE_BYTES  # far enough for memory to answer before that table's turn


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
    observations: Floats,
    masks: Bytes,
    seats: Ints,
    rewards: Floats,
    terminated: Flags,
    truncated: Flags,
    scores: Ints,
) -> None:
    """Fill a range of a `Step`'s fields. Observations must be aligned, as a `Recycler`'s are."""
    observe, stream = observations.shape[1] > 0, len(tables) >= STREAMED_TABLES
    clear(rewards[start:stop])
    clear(terminated[start:stop])
    clear(truncated[start:stop])
    for index in range(np.uint64(start), np.uint64(stop)):  # Numba tests a signed index for < 0
        table = tables[index]
        for offset in range(_AHEAD, _AHEAD + _TABLE_BYTES, CACHE_LINE):
            prefetch(table, offset)
        if moving:
            step(table, checked[index])
        scores[index, 0], scores[index, 1] = table.scores[0], table.scores[1]
        if table.phase == HAND_OVER:
            terminated[index], truncated[index] = settle(table, reward, one_hand, rewards[index])
            if terminated[index] or truncated[index]:
                start_match(table, next_seed(table.seed))
        seats[index] = table.turn
        choices[index] = write_choices(table, masks[index])
        if observe and stream:
            stream_observation(table, table.turn & 3, observations[index])
        elif observe:
            write_observation(table, table.turn & 3, observations[index])
    if observations.shape[1] > OBSERVATION_SIZE:
        for index in range(start, stop):
            write_more_rules(tables[index], tables[index].turn, observations[index])
