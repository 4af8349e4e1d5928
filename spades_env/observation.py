"""Observations and states: their spaces, how to make them, and their blocks by name."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from spades_env._core.blocks import LAYOUTS, MORE_RULES_SIZE, OBSERVATION_SIZE, STATE_SIZE
from spades_env._core.distinct import distinct_masks
from spades_env._core.encoding import observe_all, observe_one, write_states
from spades_env._core.layout import NOBODY, Floats, Tables
from spades_env.cards import ACTIONS
from spades_env.errors import SpadesError, quote, true_or_false
from spades_env.game import View
from spades_env.views import Views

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
    """The observation at an array of one table, without a batch axis."""
    vector, mask = np.empty(observation_size(all_rules), np.float32), np.empty(ACTIONS, np.int8)
    observe_one(tables, seat, vector, mask)
    return {"observation": vector, "action_mask": mask}


def observe(view: View | Views, *, all_rules: bool = False, distinct: bool = False) -> Observation:
    """The observation that an environment would give, so that a trained policy can play as a bot.

    Args:
        view: A `View`, or `Views`.
        all_rules: Whether to add the 16 values that describe the scoring rules.
        distinct: Whether the mask keeps only the lowest of equivalent cards, as does the mask
            that a user's own module is given.

    Returns:
        A dict of "observation", float32 of shape (520,) or (536,), and "action_mask", int8 of shape
        (69,). For `Views`, both have a leading batch axis.

    Raises:
        SpadesError: An argument is of the wrong type.
    """
    if not isinstance(view, View | Views):
        raise SpadesError(f"observe takes a View, such as game.view(), or Views, not {quote(view)}")
    encode = observe_seat if isinstance(view, View) else observe_tables
    observation = encode(view._tables, NOBODY, true_or_false("all_rules", all_rules))
    if true_or_false("distinct", distinct):
        mask = observation["action_mask"]
        mask &= distinct_masks(view._tables).reshape(mask.shape)
    return observation


def states(tables: Tables, all_rules: bool) -> Floats:
    vectors = np.empty((len(tables), _state_size(all_rules)), np.float32)
    write_states(tables, vectors)
    return vectors


def blocks(vectors: ArrayLike) -> dict[str, Floats]:
    """Split observations or states into the named blocks of docs/observations.md.

    Args:
        vectors: Observations or states, of shape (..., size).

    Returns:
        For each block's name, a float32 array with the leading shape and then the block's own.

    Raises:
        SpadesError: The last axis is not the size of an observation or a state.
    """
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
