"""What a run measures about itself, and the TensorBoard log that holds it."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from tensorboard.summary.writer.record_writer import RecordWriter
from torch import Tensor
from torch.utils.tensorboard import summary

from spades_env._core.jit import kernel
from spades_env._core.layout import Ints, Tables
from spades_env.agents.arena.duplicate import evaluate
from spades_env.agents.arena.play_counts import SIDE_COUNTS, count_side, side_rates
from spades_env.agents.base import Agent
from spades_env.errors import SpadesError, printable
from spades_env.files import write_failure
from spades_env.training.config import Config
from spades_env.training.devices import tables_array
from spades_env.training.pool import LEARNER

Metrics = dict[str, float]  # by TensorBoard tag

# People choose models by the periodic matches, so their seeds are far from any that people type.
_PERIODIC_MATCH_SEED = 2**60
_MAX_COUNTED_HANDS = 16_384  # counting more would keep a GPU waiting
_FILE_VERSION = "brain.Event:2"
# TensorBoard reads a folder's files in the order of their names, and keeps the first settings that
# it meets. So the settings have a file that comes first, which a resumed run replaces.
_HPARAMS_FILE = "events.out.tfevents.0.hparams"


class TrainingLog:
    """A run's TensorBoard log. The step of every point is the number of hands played.

    Events are written in the caller's thread. `SummaryWriter` has its own thread, in which a full
    disk causes a traceback or a hang.
    """

    def __init__(self, folder: Path, config: Config, hands: int) -> None:
        self._config, self._path = config, folder / f"events.out.tfevents.{time.time():.6f}"
        self._pending: dict[str, list[float]] = defaultdict(list)
        lines = json.dumps(asdict(config), indent=2).splitlines()
        text = summary.text("config", "\n".join("    " + line for line in lines))
        # A killed run may have logged past its checkpoint, and a START event drops those points.
        # There are two, because TensorBoard's Python loader ignores the first START that it reads.
        start = Event(step=hands + 1 if hands else 0, session_log={"status": SessionLog.START})
        self._events = [
            Event(file_version=_FILE_VERSION),
            *[start] * 2,
            Event(step=hands, summary=text),
        ]
        settings = hparams_pb(_flatten(asdict(config)), trial_id=printable(str(folder)))
        self._hparams = [Event(file_version=_FILE_VERSION), Event(summary=settings)]

    def accumulate(self, metrics: dict[str, float]) -> None:
        for tag, value in metrics.items():
            self._pending[tag].append(value)

    def add_means(self, hands: int) -> None:
        """Add one point to each curve: the mean of what has accumulated since the last point."""
        self._add({tag: fmean(values) for tag, values in self._pending.items()}, hands)
        self._pending.clear()

    def play_matches(
        self, player: Agent, opponents: list[Agent], rules: str, hands: int
    ) -> dict[str, float]:
        """Play and log the periodic matches, and return the win rates."""
        config, win_rates = self._config, {}
        for opponent in opponents:
            seed, pairs, name = _PERIODIC_MATCH_SEED + hands, config.match_pairs, opponent.name
            result = evaluate(player, opponent, pairs=pairs, seed=seed, rules=rules, workers=1)
            if result.win_rate is not None:
                win_rates[name] = result.win_rate
                self._add({f"win_rate/{name}": result.win_rate}, hands)
            self._add({f"lead/{name}": result.points_per_hand}, hands)
        return win_rates

    def _add(self, metrics: dict[str, float], hands: int) -> None:
        for tag, value in metrics.items():
            self._events.append(Event(step=hands, summary=summary.scalar(printable(tag), value)))

    def flush(self) -> None:
        if self._hparams:
            _write_events(self._path.with_name(_HPARAMS_FILE), "wb", self._hparams)
        _write_events(self._path, "ab", self._events)
        self._hparams, self._events = [], []


def _write_events(path: Path, mode: str, events: list[Event]) -> None:
    try:
        with path.open(mode) as file:
            for event in events:
                event.wall_time = time.time()
                RecordWriter(file).write(event.SerializeToString())
    except OSError as error:
        raise SpadesError(f"cannot write {path}: {write_failure(error)}") from None


def _flatten(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """The settings as plain values, under the dotted keys that `--set` takes."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        name = prefix + printable(key)  # the log holds only UTF-8, which a path need not be
        if isinstance(value, dict):
            flat |= _flatten(value, f"{name}.")
        elif isinstance(value, float | int):
            flat[name] = value
        else:
            flat[name] = printable(value) if isinstance(value, str) else json.dumps(value)
    return flat


def play_metrics(tables: Tensor, seating: Ints, names: list[str]) -> Metrics:
    """The `play/*`, `pool/*` and `partner/*` metrics of finished hands. `names` are the pool's."""
    counts = np.zeros(1, SIDE_COUNTS)
    against, beside = np.zeros((2, len(names), 2), np.int64)
    _count_sides(tables_array(tables[:_MAX_COUNTED_HANDS]), seating, counts, against, beside)
    rates = {f"play/{name}": rate for name, rate in side_rates(counts).items() if rate is not None}
    for prefix, leads in (("pool", against), ("partner", beside)):
        others = zip(names[1:], leads[1:].tolist(), strict=True)
        rates |= {f"{prefix}/{name}": lead / hands for name, (lead, hands) in others if hands}
    return rates


@kernel
def _count_sides(
    tables: Tables, seating: Ints, counts: NDArray[Any], against: Ints, beside: Ints
) -> None:
    """Count the sides on which the learner has a seat.

    `against` and `beside` have a row for each member: the learner's total lead, and the number of
    hands. `counts` and `against` get only the sides on which it has both seats.
    """
    for index in range(len(tables)):
        table, seats = tables[index], seating[index]
        for side in range(2):
            if seats[side] != LEARNER and seats[side + 2] != LEARNER:
                continue
            lead = table.points[side] - table.points[1 - side]
            partner = seats[side + 2] if seats[side] == LEARNER else seats[side]
            beside[partner, 0] += lead
            beside[partner, 1] += 1
            if partner == LEARNER:
                count_side(counts[0], table, side)
                if seats[1 - side] == seats[3 - side]:
                    against[seats[1 - side], 0] += lead
                    against[seats[1 - side], 1] += 1


class Stopwatch:
    """Measures where the training loop's time goes: `with watch("engine"): ...`."""

    def __init__(self) -> None:
        self._began = perf_counter()
        self._seconds = {"engine": 0.0, "features": 0.0, "network": 0.0}

    @contextmanager
    def __call__(self, part: str) -> Iterator[None]:
        began = perf_counter()
        yield
        self._seconds[part] += perf_counter() - began

    @property
    def elapsed(self) -> float:
        return perf_counter() - self._began

    def shares(self) -> dict[str, float]:
        """Each part's share of the time so far. `other` is bookkeeping and the pool's agents."""
        shares = {part: seconds / self.elapsed for part, seconds in self._seconds.items()}
        return shares | {"other": 1 - sum(shares.values())}
