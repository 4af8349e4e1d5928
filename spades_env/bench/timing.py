"""Timing loops against each other."""

import time
from collections.abc import Callable, Mapping, Sequence
from statistics import median

Loop = Callable[[], int]  # plays whole hands, deals included, and returns the decisions made

_ROUNDS = 9


def rounds(
    loops: Sequence[Loop], count: int, seconds: float, clock: Callable[[], float]
) -> list[list[float]]:
    """Each loop's steps a second in each of `count` rounds, which come to about `seconds` a loop.

    The loops take turns, so that a machine's slow spells fall on all alike.
    """
    rates: list[list[float]] = [[] for _ in loops]
    for loop in loops:
        loop()  # compiles, and fills the caches
    for _ in range(count):
        for loop, own in zip(loops, rates, strict=True):
            steps, began = 0, clock()
            while (elapsed := clock() - began) < seconds / count or not steps:
                steps += loop()
            own.append(steps / elapsed)
    return rates


def race(
    loops: Mapping[str, Loop], seconds: float, clock: Callable[[], float] = time.process_time
) -> dict[str, float]:
    """Each loop's steps a second in its median round."""
    rates = rounds(list(loops.values()), _ROUNDS, seconds, clock)
    return dict(zip(loops, map(median, rates), strict=True))
