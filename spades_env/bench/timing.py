"""Timing loops against each other."""

import time
from collections.abc import Callable, Mapping
from statistics import median

Loop = Callable[[], int]  # plays whole hands, deals included, and returns the decisions made

_ROUNDS = 9


def race(
    loops: Mapping[str, Loop], seconds: float, clock: Callable[[], float] = time.process_time
) -> dict[str, float]:
    """Each loop's median steps a second, after about `seconds` of running.

    They take turns in short rounds, so that a machine's slow spells fall on all alike.
    """
    rates: dict[str, list[float]] = {name: [] for name in loops}
    for loop in loops.values():
        loop()  # compiles, and fills the caches
    for _ in range(_ROUNDS):
        for name, loop in loops.items():
            steps, began = 0, clock()
            while (elapsed := clock() - began) < seconds / _ROUNDS or not steps:
                steps += loop()
            rates[name].append(steps / elapsed)
    return {name: median(each) for name, each in rates.items()}
