"""The speed report: Markdown tables whose lines are yielded as they are measured."""

import os
import platform
import re
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from statistics import median, quantiles

from spades_env.benchmarks.speed import loops
from spades_env.benchmarks.speed.loops import Loop, batch_loop
from spades_env.pettingzoo_envs import env
from spades_env.wording import percent

Cost = tuple[str, float, float | None]  # some work, its units a second, and its peak megabytes

_PACKAGES = ("numba", "numpy", "pettingzoo", "open_spiel", "rlcard", "torch")
_BATCH_TABLES, _VIEWED_TABLES, _VECTOR_TABLES = 8192, 2048, 1024
_THREADED_TABLES = {"masks": (16_384, 32_768), "observations": (2500, 16_384)}
_ROUNDS, _THREAD_ROUNDS, _THREAD_ROUND_SECONDS = 9, 16, 0.1
_SCALED_TABLES = (200, 2000, 20_000)
_BATCH_KINDS = (("masks", False), ("observations", True))
_PAIRS_PER_SECOND = 100


def speed_report(seconds: float, training: bool) -> Iterator[str]:
    yield _machine()
    # Training comes first: its memory is the process's peak, which large batches would hide.
    can_train = find_spec("torch") and find_spec("tensorboard")
    training_costs: list[Cost] = []
    if training and can_train:
        for duration in (2 * seconds, 20 * seconds):
            rate, shares = time_training(duration)
            megabytes = _process_peak_megabytes()
            training_costs.append((f"{duration:g} s of training", rate, megabytes))
        yield from _header("Training, whole loop", "")
        yield _row("hands/s", f"{rate:,.0f}")
        for part, share in shares.items():
            yield _row(f"share of the time: {part}", percent(share, 1))
    yield from _one_core_table(seconds)
    yield from _threads_table(seconds)
    yield from _scaling_table(seconds)
    yield from _scaling_rows(training_costs)
    for extra, installed in (("bench", find_spec("pyspiel")), ("train", can_train)):
        if not installed:
            yield f"\nSome rows are missing: they need the `{extra}` extra."


def _machine() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError):
        if named := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            processor = named[1]
    versions = [f"Python {platform.python_version()}"]
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions.append(f"{package} {version(package)}")
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}; {', '.join(versions)}"


def _row(*cells: str) -> str:
    first, *figures = cells
    return f"| {first:<44} | " + " | ".join(f"{figure:>12}" for figure in figures) + " |"


def _header(*titles: str) -> Iterator[str]:
    yield ""
    yield _row(*titles)
    yield "|" + "-" * 46 + "|" + ("-" * 13 + ":|") * (len(titles) - 1)


def _one_core_table(seconds: float) -> Iterator[str]:
    def compare(name: str, ours: Loop, others: dict[str, Loop]) -> Iterator[str]:
        rates = median_rates({name: ours, **others}, seconds)
        yield _row(name, f"{rates[name]:,.0f}", "")
        for other in sorted(others, key=lambda other: -rates[other]):
            yield _row(f"- {other}", f"{rates[other]:,.0f}", f"{rates[name] / rates[other]:.1f}x")

    yield from _header("One core, random legal play", "steps/s", "ours/theirs")
    for kind, observe in _BATCH_KINDS:
        ours = batch_loop(_BATCH_TABLES, observe=observe)
        others = loops.open_spiel_loops(observe=observe)
        yield from compare(f"Batch of {_BATCH_TABLES:,}, {kind}", ours, others)
    ours = batch_loop(_VIEWED_TABLES, observe=True)
    others = {"views, observe(views) and history()": loops.views_loop(_VIEWED_TABLES)}
    yield from compare(f"Batch of {_VIEWED_TABLES:,}, observations", ours, others)
    others = loops.open_spiel_rl_loops() | loops.pettingzoo_loops() | loops.rlcard_loops()
    yield from compare("AEC loop with last()", loops.aec_loop(env(episode="hand")), others)
    name = f"Gymnasium vector of {_VECTOR_TABLES:,}, with standard-v1"
    yield from compare(name, loops.vector_loop(_VECTOR_TABLES), {})


def _threads_table(seconds: float) -> Iterator[str]:
    yield from _header("Threads, steps/s", "one", "two", "gain", "middle half")
    pairs = {
        f"Batch of {size:,}, {kind}": [batch_loop(size, observe=observe, threads=n) for n in (1, 2)]
        for kind, observe in _BATCH_KINDS
        for size in _THREADED_TABLES[kind]
    }
    pairs["Control: deals, with nothing shared"] = [loops.dealing_loop(n) for n in (1, 2)]
    # The gain from a second core drifts over tens of seconds, so all the rows take turns.
    all_loops = [loop for pair in pairs.values() for loop in pair]
    count = max(round(_THREAD_ROUNDS * seconds), 2)
    rates = _rates_by_round(all_loops, count, count * _THREAD_ROUND_SECONDS, time.perf_counter)
    yield from map(_threads_row, pairs, rates[::2], rates[1::2])


def _threads_row(name: str, one: Sequence[float], two: Sequence[float]) -> str:
    low, middle, high = quantiles(shared / alone for alone, shared in zip(one, two, strict=True))
    rates = (f"{median(one):,.0f}", f"{median(two):,.0f}")
    return _row(name, *rates, f"{middle:.2f}x", f"{low:.2f}-{high:.2f}")


def _scaling_table(seconds: float) -> Iterator[str]:
    def measure(makers: dict[str, Callable[[], Loop]], seconds: float) -> Iterator[str]:
        rates = median_rates({name: make() for name, make in makers.items()}, seconds)
        return _scaling_rows([(n, rates[n], _traced_megabytes(makers[n])) for n in makers])

    yield from _header("Ten times the work (steps, matches, hands)", "a second", "time", "peak MB")
    for kind, observe in (("masks only", False), ("observations", True)):
        make = partial(batch_loop, observe=observe)
        yield from measure(
            {f"{n:,} tables, {kind}": partial(make, n) for n in _SCALED_TABLES}, seconds / 2
        )
    pairs = max(round(_PAIRS_PER_SECOND * seconds), 1)
    sizes = pairs, 10 * pairs
    yield from measure({f"{2 * n:,} matches": partial(loops.match_loop, n) for n in sizes}, seconds)


def _scaling_rows(costs: Sequence[Cost]) -> Iterator[str]:
    """Each row is for ten times the work of the one before, and says how much longer that took."""
    previous_rate = None
    for work, rate, megabytes in costs:
        growth = f"{10 * previous_rate / rate:.1f}x" if previous_rate else ""
        yield _row(work, f"{rate:,.0f}", growth, "-" if megabytes is None else f"{megabytes:,.1f}")
        previous_rate = rate


def _rates_by_round(
    timed: Sequence[Loop], rounds: int, seconds: float, clock: Callable[[], float]
) -> list[list[float]]:
    """Each loop's steps a second in each round. A loop's rounds add up to about `seconds`.

    The loops take turns, so that a machine's slow spells affect all of them alike.
    """
    rates: list[list[float]] = [[] for _ in timed]
    for loop in timed:
        loop()  # compiles, and fills the caches
    for _ in range(rounds):
        for loop, own_rates in zip(timed, rates, strict=True):
            steps, began = 0, clock()
            while (elapsed := clock() - began) < seconds / rounds or not steps:
                steps += loop()
            own_rates.append(steps / elapsed)
    return rates


def median_rates(
    timed: Mapping[str, Loop], seconds: float, clock: Callable[[], float] = time.process_time
) -> dict[str, float]:
    """Each loop's steps a second in its median round."""
    rates = _rates_by_round(list(timed.values()), _ROUNDS, seconds, clock)
    return dict(zip(timed, map(median, rates), strict=True))


def time_training(seconds: float) -> tuple[float, dict[str, float]]:
    """Hands a second at the default settings after imitation, and each part's share of the time."""
    from spades_env.agents.neural.model import Model
    from spades_env.training.checkpoint import Checkpoint
    from spades_env.training.config import Config
    from spades_env.training.devices import Ranks, cpu_settings
    from spades_env.training.metrics import Stopwatch
    from spades_env.training.ppo import PpoLearner

    config = Config(device="cpu")
    with cpu_settings(config.threads):
        learner = PpoLearner(
            Checkpoint(config, Model(config.network, {}, {})), Ranks(config.device)
        )
        while learner.hands <= config.imitation_hands + config.hands_per_iteration:
            learner.iterate(0, Stopwatch())
        hands, watch = learner.hands, Stopwatch()
        while watch.elapsed < seconds:
            learner.iterate(0, watch)
        return (learner.hands - hands) / watch.elapsed, watch.shares()


def _traced_megabytes(make_loop: Callable[[], Loop]) -> float:
    """The peak memory of making a loop and running it once."""
    tracemalloc.start()
    try:
        make_loop()()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def _process_peak_megabytes() -> float | None:
    """The whole process's peak so far. It is used for torch, which tracemalloc cannot see."""
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6
