"""A small random generator (SplitMix64), so that seeds mean the same under any NumPy.

Its whole state is one int64, called `rng`, that callers pass in and keep.
"""

import numpy as np

from spades_env._core.bits import Cards, count, nth
from spades_env._core.jit import kernel

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


@kernel
def advance(rng: int) -> int:
    """The next state, which is also 64 random bits."""
    bits = np.uint64(rng) + _STEP
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@kernel
def branch(rng: int, label: int) -> int:
    """An independent stream for each `label`. The last xor keeps it from being run backwards."""
    root = advance(rng)
    return advance(root ^ advance(label)) ^ root


@kernel
def pick(rng: int, choices: int) -> int:
    """A number below `choices`, read from `rng`."""
    return (((rng >> 16) & 0xFFFFFFFF) * choices) >> 32


@kernel
def fraction(rng: int) -> float:
    """A number in [0, 1), read from `rng`."""
    return (rng & ((1 << 53) - 1)) / (1 << 53)


@kernel
def pick_from(rng: int, cards: Cards) -> int:
    """One of the set bits of `cards`."""
    return nth(cards, pick(rng, count(cards)))
