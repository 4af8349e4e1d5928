"""The whole benchmark, as lines of Markdown that come as they are measured."""

import os
import platform
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from statistics import median, quantiles

from spades_env.aec import env
from spades_env.bench import peers, scaling
from spades_env.bench.loops import aec_loop, batch_loop, dealing_loop, vector_loop, views_loop
from spades_env.bench.timing import Loop, race, rounds

_PACKAGES = ("numba", "numpy", "pettingzoo", "open_spiel", "rlcard", "torch")
_BATCH_TABLES, _VIEWED_TABLES, _VECTOR_TABLES = 8192, 2048, 1024
_THREADED_TABLES = {"masks": (16_384, 32_768), "observations": (2500, 16_384)}
_THREAD_ROUNDS, _THREAD_ROUND_SECONDS = 16, 0.1
_SCALED_TABLES = (200, 2000, 20_000)
_KINDS = (("masks", False), ("observations", True))
_PAIRS_A_SECOND = 100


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


def _head(*titles: str) -> Iterator[str]:
    yield ""
    yield _row(*titles)
    yield "|" + "-" * 46 + "|" + ("-" * 13 + ":|") * (len(titles) - 1)


def _against(name: str, ours: Loop, others: dict[str, Loop], seconds: float) -> Iterator[str]:
    rates = race({name: ours, **others}, seconds)
    yield _row(name, f"{rates[name]:,.0f}", "")
    for other in sorted(others, key=lambda other: -rates[other]):
        yield _row(f"- {other}", f"{rates[other]:,.0f}", f"{rates[name] / rates[other]:.1f}x")


def _one_core(seconds: float) -> Iterator[str]:
    yield from _head("One core, random legal play", "steps/s", "ours/theirs")
    for kind, observe in _KINDS:
        ours, others = batch_loop(_BATCH_TABLES, observe=observe), peers.open_spiel(observe=observe)
        yield from _against(f"Batch of {_BATCH_TABLES:,}, {kind}", ours, others, seconds)
    viewing = {"views, observe(views) and history()": views_loop(_VIEWED_TABLES)}
    ours = batch_loop(_VIEWED_TABLES, observe=True)
    yield from _against(f"Batch of {_VIEWED_TABLES:,}, observations", ours, viewing, seconds)
    others = peers.open_spiel_rl() | peers.pettingzoo_games() | peers.rlcard()
    yield from _against("AEC loop with last()", aec_loop(env(episode="hand")), others, seconds)
    name = f"Gymnasium vector of {_VECTOR_TABLES:,}, with standard-v1"
    yield from _against(name, vector_loop(_VECTOR_TABLES), {}, seconds)


def _gain(name: str, one: Sequence[float], two: Sequence[float]) -> str:
    low, middle, high = quantiles(shared / alone for alone, shared in zip(one, two, strict=True))
    rates = (f"{median(one):,.0f}", f"{median(two):,.0f}")
    return _row(name, *rates, f"{middle:.2f}x", f"{low:.2f}-{high:.2f}")


def _threads(seconds: float) -> Iterator[str]:
    yield from _head("Threads, steps/s", "one", "two", "gain", "middle half")
    pairs = {
        f"Batch of {size:,}, {kind}": [batch_loop(size, observe=observe, threads=n) for n in (1, 2)]
        for kind, observe in _KINDS
        for size in _THREADED_TABLES[kind]
    }
    pairs["Control: deals, with nothing shared"] = [dealing_loop(1), dealing_loop(2)]
    # What a second core is worth drifts over tens of seconds, so every row spans the whole time.
    loops = [loop for pair in pairs.values() for loop in pair]
    count = max(round(_THREAD_ROUNDS * seconds), 2)
    rates = rounds(loops, count, count * _THREAD_ROUND_SECONDS, time.perf_counter)
    yield from map(_gain, pairs, rates[::2], rates[1::2])


def _training_split(measured: dict[str, float]) -> Iterator[str]:
    yield from _head("Training, whole loop", "")
    yield _row("hands/s", f"{measured['hands_per_second']:,.0f}")
    for part in ("engine", "features", "network", "other"):
        yield _row(f"share of the time: {part}", f"{measured[part]:.1%}")


def _growth(costs: Sequence[scaling.Cost]) -> Iterator[str]:
    for before, cost in zip([None, *costs], costs, strict=False):
        memory = "-" if cost.megabytes is None else f"{cost.megabytes:,.1f}"
        growth = f"{10 * cost.unit_seconds / before.unit_seconds:.1f}x" if before else ""
        yield _row(cost.work, f"{1 / cost.unit_seconds:,.0f}", growth, memory)


def report(seconds: float, training: bool) -> Iterator[str]:
    yield _machine()
    # Training comes first: its memory is the process's peak, which large batches would hide.
    trained = []
    if training and find_spec("torch"):
        trained = [scaling.training(share * seconds) for share in (2, 20)]
        yield from _training_split(trained[-1][1])
    yield from _one_core(seconds)
    yield from _threads(seconds)

    yield from _head("Ten times the work (steps, matches, hands)", "a second", "time", "peak MB")
    for observe in (False, True):
        yield from _growth(scaling.tables(_SCALED_TABLES, seconds / 2, observe=observe))
    pairs = max(round(_PAIRS_A_SECOND * seconds), 1)
    yield from _growth(scaling.matches((pairs, 10 * pairs), seconds))
    yield from _growth([cost for cost, _ in trained])

    for extra, module in (("bench", "pyspiel"), ("train", "torch")):
        if not find_spec(module):
            yield f"\nSome rows are missing: they need the `{extra}` extra."
