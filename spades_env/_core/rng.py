"""A small random generator (SplitMix64), so that a seed means the same under any NumPy.

Its whole state is one int64, called `rng`, which the caller keeps. `pick`, `fraction` and
`pick_from` only read the state, so call `advance` between two draws.
"""

import numpy as np

from spades_env._core.bits import Cards, count, nth
from spades_env._core.jit import kernel

_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_MULTIPLIER_1 = np.uint64(0xBF58476D1CE4E5B9)
_MULTIPLIER_2 = np.uint64(0x94D049BB133111EB)


@kernel
def advance(rng: int) -> int:
    """The next state, which is also 64 random bits."""
    bits = np.uint64(rng) + _INCREMENT
    bits = (bits ^ (bits >> np.uint64(30))) * _MULTIPLIER_1
    bits = (bits ^ (bits >> np.uint64(27))) * _MULTIPLIER_2
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@kernel
def branch(rng: int, label: int) -> int:
    """The state of an independent stream for each `label`.

    The last xor stops anyone from working out `rng` from the result.
    """
    root = advance(rng)
    return advance(root ^ advance(label)) ^ root


@kernel
def pick(rng: int, choices: int) -> int:
    """A random whole number from 0 to `choices - 1`."""
    return (((rng >> 16) & 0xFFFFFFFF) * choices) >> 32


@kernel
def fraction(rng: int) -> float:
    """A random number in [0, 1)."""
    return (rng & ((1 << 53) - 1)) / (1 << 53)


@kernel
def pick_from(rng: int, cards: Cards) -> int:
    """The index of a random set bit of `cards`."""
    return nth(cards, pick(rng, count(cards)))
