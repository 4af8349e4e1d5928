"""A training run: iterations until the budget is spent, with logs, matches and saves between."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from math import isfinite
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from spades_env.agents.names import load_agent
from spades_env.agents.neural.player import NetworkPlayer
from spades_env.errors import SpadesError
from spades_env.training.checkpoint import Checkpoint, Progress
from spades_env.training.device.precision import limited_threads
from spades_env.training.device.ranks import Ranks
from spades_env.training.folder import CHECKPOINT, save
from spades_env.training.learner import Learner
from spades_env.training.metrics import Metrics
from spades_env.training.stopwatch import Stopwatch

_LOG_SECONDS = 5.0
_LOG_POINTS = 200  # of a run with a budget in hands

# Told where the run stands, and the latest win rate against each bot.
Reporter = Callable[[Checkpoint, dict[str, float]], object]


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


class _Due(NamedTuple):
    log: bool
    matches: bool
    snapshot: bool
    save: bool


def _passed(period: float, before: float, now: float) -> bool:
    """Whether a multiple of `period` lies between; never, if the period is 0."""
    return period > 0 and now // period > before // period


def _due(before: Progress, run: Checkpoint, stopped: bool) -> _Due:
    """The chores after an iteration. With a budget in hands, only saves follow the clock."""
    config, now, finished = run.config, run.progress, run.share_done >= 1
    clock: tuple[float, float]
    if config.hands:
        clock, logs = (before.hands, now.hands), config.hands / _LOG_POINTS
        matches = float(config.match_hands if config.match_seconds else 0)
    else:
        clock, logs, matches = (before.seconds, now.seconds), _LOG_SECONDS, config.match_seconds
    snapshot = _passed(config.keep_every, before.hands, now.hands)
    # The first iteration is saved at once, so that a folder with anything in it can be resumed.
    saves = _passed(config.checkpoint_seconds, before.seconds, now.seconds) or now.iterations == 1
    return _Due(
        log=_passed(logs, *clock) or finished or stopped,
        # A run that had any matches ends with one, which is its result in a sweep.
        matches=_passed(matches, 0 if finished else clock[0], clock[1]),
        snapshot=snapshot,
        save=saves or snapshot or finished or stopped,
    )


def _whole(run: Checkpoint, learner: Learner, ranks: Ranks, snapshot: bool) -> Checkpoint:
    return replace(
        run,
        model=learner.model(),
        past=learner.league.past,
        optimizer=learner.optimizer_state(),
        matches=ranks.gather(learner.matches.state()),
        snapshot=snapshot,
    )


def _divergence(folder: Path) -> SpadesError:
    kept = "The last save is kept" if (folder / CHECKPOINT).exists() else "Nothing was saved"
    return SpadesError(f"training diverged: lower learning_rate, or set max_grad_norm. {kept}")


def train(folder: Path, run: Checkpoint, ranks: Ranks, report: Reporter) -> Checkpoint:
    """Train until the budget is spent or a stop is asked for, and return the last save."""
    config, win_rates = run.config, dict[str, float]()
    with limited_threads(config.threads), _stop_requests() as stop, ExitStack() as undo:
        learner = Learner(run, ranks)
        undo.callback(learner.league.close)
        bots = [undo.enter_context(load_agent(n)) for n in config.match_against if ranks.leads]
        metrics = Metrics(folder, config, run.progress.hands)
        began, stopped = None, False
        while run.share_done < 1 and not stopped:
            before, watch = run.progress, Stopwatch()
            figures = learner.iterate(run.share_done, watch)
            # The first iteration may have compiled the kernels, so the clock starts after it.
            began = began or perf_counter() - before.seconds
            figures |= {f"speed/{part}_share": share for part, share in watch.shares().items()}
            figures["speed/hands_per_second"] = (learner.hands - before.hands) / watch.elapsed
            mine = perf_counter() - began, stop.is_set(), all(map(isfinite, figures.values()))
            clocks, stops, finite = zip(*ranks.gather(mine), strict=True)
            run = replace(run, progress=Progress(learner.iteration, learner.hands, clocks[0]))
            due = _due(before, run, stopped := any(stops))
            if not all(finite) or (
                (due.save or due.matches) and not all(ranks.gather(learner.is_sound()))
            ):
                raise _divergence(folder)
            if due.save:
                run = _whole(run, learner, ranks, due.snapshot)
            if not ranks.leads:
                continue
            metrics.note(figures)
            if due.log:
                metrics.average(learner.hands)
            try:
                if due.matches:
                    player = NetworkPlayer(learner.model())
                    win_rates = metrics.play_matches(player, bots, learner.hands)
            finally:  # a bot that fails costs its matches, and not the training before them
                if due.save:
                    save(folder, run)
            metrics.flush()
            report(run, win_rates)
    return run
