"""How Gymnasium's seeds and generators decide the deals."""

from numbers import Integral
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv

from spades_env._core.layout import Ints
from spades_env.errors import SpadesError, items, quote
from spades_env.start import MAX_SEED

NO_SEED = -1
_ASSIGNED = -1  # `np_random_seed`, once `np_random` has been set by hand


def deal_seed(seed: object) -> int:
    """Gymnasium's own seeds have 128 bits, of which a deal uses the lowest 63."""
    if isinstance(seed, bool) or not isinstance(seed, Integral) or int(seed) < 0:
        raise SpadesError(f"seed must be a whole number from 0 up, not {quote(seed)}")
    return int(seed) & MAX_SEED


def own_seed(env: Any, first: bool) -> int | None:
    """For a reset without a seed. None: the deals follow from the episode before."""
    if env.np_random_seed == _ASSIGNED:
        return int(env.np_random.integers(MAX_SEED))
    return deal_seed(env.np_random_seed) if first else None


def counted_from(seed: object, vector: VectorEnv[Any, Any, Any]) -> Ints:
    return (deal_seed(seed) + np.arange(vector.num_envs, dtype=np.int64)) & MAX_SEED


def given_seeds(vector: VectorEnv[Any, Any, Any], seed: object) -> Ints:
    """What a vector's `reset(seed=seed)` gives each of its tables."""
    if seed is None and (seed := own_seed(vector, first=False)) is None:
        return np.full(vector.num_envs, NO_SEED)
    if not isinstance(seed, list | tuple | np.ndarray):
        return counted_from(seed, vector)
    listed = items("seed", seed, vector.num_envs)
    return np.array([NO_SEED if each is None else deal_seed(each) for each in listed], np.int64)
