"""Observations, states and histories of whole arrays of tables or views.

The width of `vectors` says whether they are to hold `all_rules`. For views, a `seat` of NOBODY
stands for each one's own.
"""

import numpy as np
from numpy.typing import NDArray

from spades_env._core.batch.action_sets import Bytes, write_choices
from spades_env._core.bits import FACE_OF
from spades_env._core.blocks import OBSERVATION_SIZE, STATE_SIZE
from spades_env._core.jit import inlined, kernel
from spades_env._core.layout import NOBODY, Table, Tables
from spades_env._core.observation import Floats, write_more_rules, write_observation, write_state


@inlined
def _observe(table: Table, seat: int, vector: Floats, mask: Bytes) -> None:
    observer = table.viewer if seat == NOBODY else seat
    write_observation(table, observer, vector)
    if len(vector) > OBSERVATION_SIZE:
        write_more_rules(table, observer, vector)
    if table.turn == observer:
        write_choices(table, mask)
    else:
        mask[:] = 0


@kernel
def observe_one(tables: Tables, seat: int, vector: Floats, mask: Bytes) -> None:
    _observe(tables[0], seat, vector, mask)


@kernel
def observe_all(tables: Tables, seat: int, vectors: Floats, masks: Bytes) -> None:
    for index in range(len(tables)):
        _observe(tables[index], seat, vectors[index], masks[index])


@kernel
def write_states(tables: Tables, vectors: Floats) -> None:
    for index in range(len(tables)):
        write_state(tables[index], vectors[index])
        if vectors.shape[1] > STATE_SIZE:
            write_more_rules(tables[index], 0, vectors[index])


@kernel
def write_histories(views: Tables, histories: NDArray[np.int16]) -> None:
    """Each card played, as its seat from the viewer and its action. The rest is left alone."""
    for index in range(len(views)):
        view, history = views[index], histories[index]
        faces = FACE_OF[view.rules.deck]
        for place in range(np.uint64(view.play_count)):  # Numba tests a signed index for < 0
            history[place, 0] = (view.players[place] - view.viewer) & 3
            history[place, 1] = faces[view.plays[place] & 63]
