"""A run's TensorBoard log, and its periodic matches against the bots."""

import json
import time
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from tensorboard.summary.writer.record_writer import RecordWriter
from torch.utils.tensorboard import summary

from spades_env.agents.arena.duplicate import evaluate
from spades_env.agents.base import Agent
from spades_env.errors import SpadesError
from spades_env.files import write_failure
from spades_env.training.config import Config

# These matches guide the choice of a model, so their deals are kept apart from any small seed.
_SELECTION_SEED = 2**60


def _flat(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """By the keys that `--set` takes."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = (
                value if isinstance(value, str | float | int) else json.dumps(value)
            )
    return flat


class Metrics:
    """Steps are hands played. Figures are averaged between writes.

    Events are written in this thread. In `SummaryWriter`'s, a full disk is a traceback or a hang.
    """

    def __init__(self, folder: Path, config: Config, hands: int) -> None:
        self._config, self._path = config, folder / f"events.out.tfevents.{time.time():.6f}"
        self._figures: dict[str, list[float]] = defaultdict(list)
        lines = json.dumps(asdict(config), indent=2).splitlines()
        # A killed run may have logged past its checkpoint. A START drops that stretch, but
        # TensorBoard's Python loader passes over the first that it meets.
        start = Event(step=hands + 1 if hands else 0, session_log={"status": SessionLog.START})
        text = summary.text("config", "\n".join("    " + line for line in lines))
        self._events = [
            Event(file_version="brain.Event:2"),
            *[start] * 2,
            Event(step=hands, summary=text),
            Event(summary=hparams_pb(_flat(asdict(config)), trial_id=str(folder))),
        ]

    def note(self, figures: dict[str, float]) -> None:
        for name, figure in figures.items():
            self._figures[name].append(figure)

    def _add(self, figures: dict[str, float], hands: int) -> None:
        self._events += [Event(step=hands, summary=summary.scalar(*f)) for f in figures.items()]

    def average(self, hands: int) -> None:
        """Make one point of the figures noted since the last."""
        self._add({name: fmean(figures) for name, figures in self._figures.items()}, hands)
        self._figures.clear()

    def flush(self) -> None:
        try:
            with self._path.open("ab") as file:
                for event in self._events:
                    event.wall_time = time.time()
                    RecordWriter(file).write(event.SerializeToString())
        except OSError as error:
            raise SpadesError(f"cannot write {self._path}: {write_failure(error)}") from None
        self._events.clear()

    def play_matches(self, player: Agent, opponents: list[Agent], hands: int) -> dict[str, float]:
        """Log matches under the run's most frequent rules, and return the win rates."""
        config, win_rates = self._config, {}
        rules = max(config.rules, key=config.rules.__getitem__)
        for opponent in opponents:
            seed, pairs, name = _SELECTION_SEED + hands, config.match_pairs, opponent.name
            result = evaluate(player, opponent, pairs=pairs, seed=seed, rules=rules, workers=1)
            win_rates[name] = result.win_rate
            figures = {f"win_rate/{name}": result.win_rate, f"lead/{name}": result.points_per_hand}
            self._add(figures, hands)
        return win_rates
