"""Observations as trainers meet them: the spaces, and the blocks by name."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from spades_env._core.blocks import LAYOUTS, MORE_RULES_SIZE, OBSERVATION_SIZE, STATE_SIZE
from spades_env._core.layout import NOBODY, Tables
from spades_env._core.observation import Floats
from spades_env._core.observing import observe_all, observe_one, write_states
from spades_env.cards import ACTIONS
from spades_env.errors import SpadesError, quote, switch
from spades_env.view import View, Views

Observation = dict[str, NDArray[Any]]


def observation_size(all_rules: bool) -> int:
    return OBSERVATION_SIZE + MORE_RULES_SIZE * all_rules


def _state_size(all_rules: bool) -> int:
    return STATE_SIZE + MORE_RULES_SIZE * all_rules


def observation_space(all_rules: bool) -> spaces.Space[Any]:
    vector = spaces.Box(-1.0, 1.0, (observation_size(all_rules),), np.float32)
    return spaces.Dict(observation=vector, action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8))


def state_space(all_rules: bool) -> spaces.Box:
    return spaces.Box(-1.0, 1.0, (_state_size(all_rules),), np.float32)


def observe_tables(tables: Tables, seat: int, all_rules: bool) -> Observation:
    vectors = np.empty((len(tables), observation_size(all_rules)), np.float32)
    masks = np.empty((len(tables), ACTIONS), np.int8)
    observe_all(tables, seat, vectors, masks)
    return {"observation": vectors, "action_mask": masks}


def observe_seat(tables: Tables, seat: int, all_rules: bool) -> Observation:
    """At the only table."""
    vector, mask = np.empty(observation_size(all_rules), np.float32), np.empty(ACTIONS, np.int8)
    observe_one(tables, seat, vector, mask)
    return {"observation": vector, "action_mask": mask}


def observe(view: View | Views, *, all_rules: bool = False) -> Observation:
    """What an environment would show this seat, so that a trained policy can play as a bot.

    For `Views`, each array has a leading batch axis.
    """
    if not isinstance(view, View | Views):
        raise SpadesError(f"observe takes a View, such as game.view(), or Views, not {quote(view)}")
    look = observe_seat if isinstance(view, View) else observe_tables
    return look(view._tables, NOBODY, switch("all_rules", all_rules))


def states(tables: Tables, all_rules: bool) -> Floats:
    vectors = np.empty((len(tables), _state_size(all_rules)), np.float32)
    write_states(tables, vectors)
    return vectors


def blocks(vectors: ArrayLike) -> dict[str, Floats]:
    """Observations or states, of shape (..., size), split into their named blocks."""
    wanted = (
        f"blocks takes observations of size {OBSERVATION_SIZE} or states of size {STATE_SIZE} "
        f"({MORE_RULES_SIZE} more with all_rules)"
    )
    try:
        array = np.ascontiguousarray(vectors, np.float32)
    except (TypeError, ValueError, OverflowError):
        raise SpadesError(f"{wanted}, not {quote(vectors)}") from None
    if array.shape[-1] not in LAYOUTS:
        raise SpadesError(f"{wanted}, not shape {array.shape}")
    records = array.view(LAYOUTS[array.shape[-1]])[..., 0]
    return {name: records[name] for name in records.dtype.names or ()}
