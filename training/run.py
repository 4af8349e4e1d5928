"""A training run: iterations until the time is up, with logs, matches and checkpoints between."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, replace
from math import inf
from pathlib import Path
from time import perf_counter

from spades_env.agents.names import load_agent
from spades_env.agents.neural.model import save_model
from spades_env.agents.neural.player import NetworkPlayer
from spades_env.errors import SpadesError
from spades_env.training.checkpoint import (
    Checkpoint,
    Progress,
    optimizer_tensors,
    restore_optimizer,
    save_checkpoint,
)
from spades_env.training.device.ranks import Ranks, limited_threads
from spades_env.training.folder import CHECKPOINT, MODEL
from spades_env.training.learner import Learner
from spades_env.training.metrics import Metrics
from spades_env.training.stopwatch import Stopwatch

_LOG_SECONDS = 5.0

# Told the progress, and the latest win rate against each bot.
Reporter = Callable[[Progress, dict[str, float]], object]


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Ctrl-C or SIGTERM asks for a stop at the end of the iteration. A second Ctrl-C insists."""
    asked = threading.Event()

    def ask(number: int, _: object) -> None:
        if asked.is_set() and number == signal.SIGINT:
            raise KeyboardInterrupt
        asked.set()

    with ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                undo.callback(signal.signal, number, signal.signal(number, ask))
        yield asked


class _Every:
    """Says yes once in each period of training time; never, if the period is 0."""

    def __init__(self, period: float, now: float) -> None:
        self._period, self._last = period or inf, now

    def due(self, now: float) -> bool:
        if now - self._last < self._period:
            return False
        self._last = now
        return True


class _Keeper:
    """The leading rank's chores."""

    def __init__(self, folder: Path, learner: Learner, progress: Progress, undo: ExitStack) -> None:
        config = learner.config
        self._folder, self._learner = folder, learner
        self._bots = [undo.enter_context(load_agent(name)) for name in config.match_against]
        self._metrics = undo.enter_context(closing(Metrics(folder, config, progress.hands)))
        self._logs, self._matches, self._saves = (
            _Every(period, progress.seconds)
            for period in (_LOG_SECONDS, config.match_seconds, config.checkpoint_seconds)
        )
        self.win_rates: dict[str, float] = {}

    def after_iteration(self, progress: Progress, figures: dict[str, float], last: bool) -> None:
        self._metrics.note(figures)
        if self._saves.due(progress.seconds) or last:
            self._save(progress)
        if self._matches.due(progress.seconds) and not last:
            player = NetworkPlayer(self._learner.model())
            self.win_rates = self._metrics.play_matches(player, self._bots, progress.hands)
        if self._logs.due(progress.seconds) or last:
            self._metrics.write(progress.hands)

    def _save(self, progress: Progress) -> None:
        learner, model = self._learner, self._learner.model()
        optimizer = optimizer_tensors(learner.optimizer, learner.networks)
        checkpoint = Checkpoint(learner.config, progress, model, learner.league.past, optimizer)
        save_checkpoint(self._folder / CHECKPOINT, checkpoint)
        this_run = {"config": asdict(learner.config), **asdict(progress)}
        save_model(self._folder / MODEL, replace(model, runs=[*model.runs, this_run]))


def train(folder: Path, start: Checkpoint, ranks: Ranks, report: Reporter) -> Progress:
    """Train until the config's minutes are spent or a stop is asked for, then save."""
    config, progress = start.config, start.progress
    with limited_threads(config.threads), _stop_requests() as stop, ExitStack() as undo:
        learner = Learner(config, start.model, ranks, progress.iterations, progress.hands)
        undo.callback(learner.league.close)
        learner.league.past = list(start.past)
        restore_optimizer(learner.optimizer, learner.networks, start.optimizer)
        keeper = _Keeper(folder, learner, progress, undo) if ranks.leads else None
        began, last = None, False
        while not last:
            watch = Stopwatch()
            figures = learner.iterate(progress.seconds / (60 * config.minutes), watch)
            # The first iteration may have compiled the kernels, so the clock starts after it.
            began = began or perf_counter() - progress.seconds
            speed = {f"speed/{part}_share": share for part, share in watch.shares().items()}
            speed["speed/hands_per_second"] = (learner.hands - progress.hands) / watch.elapsed
            clocks, stops = zip(*ranks.gather((perf_counter() - began, stop.is_set())), strict=True)
            progress = Progress(learner.iteration, learner.hands, clocks[0])
            last = any(stops) or progress.seconds >= 60 * config.minutes
            if not all(abs(figure) < inf for figure in figures.values()):
                raise SpadesError("training diverged: lower learning_rate. The last save is kept")
            if keeper:
                keeper.after_iteration(progress, figures | speed, last)
                report(progress, keeper.win_rates)
    return progress
