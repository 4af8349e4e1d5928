"""Observations as trainers meet them: the spaces, and the blocks by name."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from spades_env._core.blocks import OBSERVATION, OBSERVATION_SIZE, STATE, STATE_SIZE
from spades_env._core.layout import Tables
from spades_env._core.observation import (
    Floats,
    observe_one,
    write_states,
)
from spades_env.cards import ACTIONS
from spades_env.errors import SpadesError, quote
from spades_env.view import View

Observation = dict[str, NDArray[Any]]


def vector_space(size: int) -> spaces.Box:
    return spaces.Box(-1.0, 1.0, (size,), np.float32)


def observation_space() -> spaces.Space[Any]:
    mask = spaces.Box(0, 1, (ACTIONS,), np.int8)
    return spaces.Dict(observation=vector_space(OBSERVATION_SIZE), action_mask=mask)


def observe_seat(tables: Tables, seat: int) -> Observation:
    vector, mask = np.empty(OBSERVATION_SIZE, np.float32), np.empty(ACTIONS, np.int8)
    observe_one(tables, seat, vector, mask)
    return {"observation": vector, "action_mask": mask}


def observe(view: View) -> Observation:
    """What an environment would show this seat, so that a trained policy can play as a bot."""
    if not isinstance(view, View):
        raise SpadesError(f"observe takes a View, such as game.view(), not {quote(view)}")
    return observe_seat(view._tables, view.seat)


def states(tables: Tables) -> Floats:
    vectors = np.empty((len(tables), STATE_SIZE), np.float32)
    write_states(tables, vectors)
    return vectors


def blocks(vectors: ArrayLike) -> dict[str, Floats]:
    """Observations or states, of shape (..., size), split into their named blocks."""
    layouts = {(OBSERVATION_SIZE,): OBSERVATION, (STATE_SIZE,): STATE}
    wanted = f"blocks takes observations of size {OBSERVATION_SIZE} or states of size {STATE_SIZE}"
    try:
        array = np.ascontiguousarray(vectors, np.float32)
    except (TypeError, ValueError, OverflowError):
        raise SpadesError(f"{wanted}, not {quote(vectors)}") from None
    if array.shape[-1:] not in layouts:
        raise SpadesError(f"{wanted}, not shape {array.shape}")
    records = array.view(layouts[array.shape[-1:]])[..., 0]
    return {name: records[name] for name in records.dtype.names or ()}
