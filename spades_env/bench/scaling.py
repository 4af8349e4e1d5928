"""What ten times the work costs, in time and in memory."""

import sys
import tracemalloc
from collections.abc import Callable
from typing import NamedTuple

from spades_env.agents import evaluate
from spades_env.bench.loops import batch_loop
from spades_env.bench.timing import Loop, race


class Cost(NamedTuple):
    work: str
    unit_seconds: float  # for one step, match or hand
    megabytes: float | None


def _traced_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def tables(sizes: tuple[int, ...], seconds: float, *, observe: bool) -> list[Cost]:
    kind = "observations" if observe else "masks only"
    names = {size: f"{size:,} tables, {kind}" for size in sizes}
    rates = race({names[size]: batch_loop(size, observe=observe) for size in sizes}, seconds)

    def memory(size: int) -> float:
        return _traced_megabytes(lambda: batch_loop(size, observe=observe)())

    return [Cost(name, 1 / rates[name], memory(size)) for size, name in names.items()]


def _match_loop(pairs: int) -> Loop:
    def play() -> int:
        evaluate("standard-v1", "standard-v1", pairs=pairs, workers=1)
        return 2 * pairs

    return play


def matches(sizes: tuple[int, ...], seconds: float) -> list[Cost]:
    """`sizes` are in pairs."""
    loops = {f"{2 * pairs:,} matches": _match_loop(pairs) for pairs in sizes}
    rates = race(loops, seconds)
    return [Cost(name, 1 / rates[name], _traced_megabytes(loop)) for name, loop in loops.items()]


def training(seconds: float) -> tuple[Cost, dict[str, float]]:
    """Memory is the whole process's peak, since tracemalloc cannot see torch's."""
    from spades_env.training.speed import measure_training

    measured = measure_training(seconds)
    cost = Cost(f"{seconds:g} s of training", 1 / measured["hands_per_second"], _peak_megabytes())
    return cost, measured


def _peak_megabytes() -> float | None:
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6
