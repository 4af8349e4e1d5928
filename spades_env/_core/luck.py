"""A small random generator (SplitMix64), so that seeds mean the same under any NumPy.

Its whole state is one int64, called `luck`, that callers pass in and keep.
"""

import numpy as np

from spades_env._core.bits import Cards, count, nth
from spades_env._core.jit import kernel

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


@kernel
def advance(luck: int) -> int:
    """The next state, which is also 64 random bits."""
    bits = np.uint64(luck) + _STEP
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@kernel
def branch(luck: int, label: int) -> int:
    """An independent stream for each `label`. The last xor keeps it from being run backwards."""
    root = advance(luck)
    return advance(root ^ advance(label)) ^ root


@kernel
def pick(luck: int, choices: int) -> int:
    """A number below `choices`, read from `luck`."""
    return (((luck >> 16) & 0xFFFFFFFF) * choices) >> 32


@kernel
def fraction(luck: int) -> float:
    """A number in [0, 1), read from `luck`."""
    return (luck & ((1 << 53) - 1)) / (1 << 53)


@kernel
def pick_from(luck: int, cards: Cards) -> int:
    """One of the set bits of `cards`."""
    return nth(cards, pick(luck, count(cards)))
