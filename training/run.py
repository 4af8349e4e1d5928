"""A training run: how it starts or resumes, and its loop of iterations, logs, matches and saves."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, replace
from math import isfinite
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from spades_env.agents.base import AgentError
from spades_env.agents.model_players import NetworkPlayer, SearchPlayer
from spades_env.agents.names import NAMES, load_agent, plain_name, runs_code
from spades_env.agents.neural.model import Model, save_model
from spades_env.agents.teacher import model_without_search
from spades_env.errors import SpadesError, quote
from spades_env.record import records_in
from spades_env.training.checkpoint import (
    CHECKPOINT_FILE,
    MODEL_FILE,
    Checkpoint,
    RunProgress,
    check_file_sizes,
    load_checkpoint,
    save_run,
    snapshot_path,
)
from spades_env.training.config import (
    BUDGET_SETTINGS,
    FINE_TUNING_DEFAULTS,
    IMITATION_DEFAULTS,
    SEARCH_IMITATION_DEFAULTS,
    TRAINED_MODEL_DEFAULTS,
    Config,
    RawSettings,
    config_from,
)
from spades_env.training.dealing import rule_coverage
from spades_env.training.devices import Ranks, cpu_settings
from spades_env.training.idle_settings import refuse_idle_settings
from spades_env.training.imitation import AgentImitator, RecordImitator
from spades_env.training.learner import Learner
from spades_env.training.metrics import Stopwatch, TrainingLog
from spades_env.training.networks import grow_model, with_module
from spades_env.training.overrides import Overrides
from spades_env.training.ppo import PpoLearner
from spades_env.training.report import REPORT_FILE, Report, has_report, write_report

# It is called after each iteration with the run, and the latest win rate against each bot.
ProgressCallback = Callable[[Checkpoint, dict[str, float]], object]

# A resumed run may change its budget, and the settings that do not affect what it learns.
_CHANGEABLE_SETTINGS = (
    *BUDGET_SETTINGS, "device", "threads", "checkpoint_seconds", "keep_every",
    "match_seconds", "match_hands", "match_pairs", "match_against",
)  # fmt: skip
_SECONDS_PER_LOG_POINT = 5.0  # with a budget in minutes
_LOG_POINTS_PER_RUN = 200  # with a budget in hands


def new_run(folder: Path, overrides: Overrides) -> Checkpoint:
    """The state before a new run's first iteration. Nothing is written yet."""
    refuse_used_folder(folder)
    given, defaults = overrides.without_module_settings(), {}
    if given.start_from:
        model = model_without_search(given.start_from)
        defaults = _defaults_to_go_on_from(model)
    else:
        fresh = overrides.applied_to({})
        model = Model(fresh.network, {}, {}, user_module=fresh.user_module)
    if given.imitate:
        defaults |= FINE_TUNING_DEFAULTS if given.start_from else IMITATION_DEFAULTS
        defaults |= SEARCH_IMITATION_DEFAULTS if _teacher_searches(given) else {}
    config = overrides.applied_to(defaults)
    refuse_idle_settings(overrides, defaults, config)
    check_file_sizes(config)
    if config.user_module != model.user_module:
        if not (config.user_module and model.user_module):
            kinds = ("the built-in network", "a module")
            raise SpadesError(
                f"{config.start_from} holds {kinds[bool(model.user_module)]}, whose weights "
                f"{kinds[bool(config.user_module)]} cannot take: teach it with --imitate instead"
            )
        model = with_module(model, config.user_module, config.seed)
    if config.network != model.architecture:
        model = grow_model(model, config.network, config.seed)
    if not config.imitates_records:  # their rules are known only once they are read
        model = replace(model, coverage=rule_coverage(config, model.coverage))
    return Checkpoint(config, model)


def refuse_used_folder(folder: Path) -> None:
    if (folder / CHECKPOINT_FILE).exists() or (folder / MODEL_FILE).exists():
        raise SpadesError(f"{folder} already holds a run: add --resume, or choose another --out")


def _teacher_searches(config: Config) -> bool:
    """Whether `imitate` is a search. A name that is neither records nor an agent raises."""
    name = config.imitate
    if config.imitates_records:
        return False
    if plain_name(name) in NAMES and records_in(Path(name)):
        raise SpadesError(f"{name} is an agent, and a folder of records: for that, write ./{name}")
    try:
        with load_agent(name) as agent:
            return isinstance(agent, SearchPlayer)
    except AgentError as error:
        raise SpadesError(
            f"{quote(name)} is not a folder of records, nor an agent: {error}"
        ) from None


def _defaults_to_go_on_from(model: Model) -> RawSettings:
    defaults = TRAINED_MODEL_DEFAULTS | {"network": asdict(model.architecture)}
    if own := model.user_module:
        defaults |= {"module": own.name, "arguments": own.arguments, "all_rules": own.all_rules}
    return defaults


def resumed_run(folder: Path, overrides: Overrides) -> Checkpoint:
    """The run in `folder`. Most settings are fixed: if given again, they must be the same.

    A budget in minutes on the command line is additional. Any other is the run's total.
    """
    if not (folder / CHECKPOINT_FILE).exists():
        raise SpadesError(f"{folder} holds no run to resume: it has no {CHECKPOINT_FILE}")
    run = load_checkpoint(folder / CHECKPOINT_FILE)
    stored, asked = run.config, overrides.applied_to(asdict(run.config))
    for name, value in vars(stored).items():
        if name not in _CHANGEABLE_SETTINGS and value != getattr(asked, name):
            raise SpadesError(
                f"--resume keeps the run's own settings, and {folder} has {name} = {quote(value)}"
            )
    refuse_idle_settings(overrides, asdict(stored), asked)
    _check_user_named_all_code(folder, asked, overrides)

    changes = {name: getattr(asked, name) for name in _CHANGEABLE_SETTINGS}
    if "minutes" in overrides.on_command_line():
        changes["minutes"] += run.progress.seconds / 60
    # `asked` may list a pool's members in another order, which would change the seeded draws.
    return replace(run, config=config_from(asdict(stored) | changes))


def _check_user_named_all_code(folder: Path, config: Config, overrides: Overrides) -> None:
    """A file must never start code, so the user has to name each module and program again."""
    given = overrides.without_module_settings()
    trusted = {*given.names_to_load(), given.start_from.rpartition("@")[2]}
    for name in config.names_to_load():
        if runs_code(name) and name not in trusted:
            raise SpadesError(
                f"the run in {folder} loads {quote(name)}, and a checkpoint may not start "
                "code: repeat the run's own command, with --resume added"
            )


def make_learner(run: Checkpoint, ranks: Ranks) -> Learner:
    if not run.config.imitate:
        return PpoLearner(run, ranks)
    return (RecordImitator if run.config.imitates_records else AgentImitator)(run, ranks)


def train(
    folder: Path, run: Checkpoint, ranks: Ranks, show: ProgressCallback
) -> tuple[Checkpoint, Report]:
    """Train until the budget is spent or a signal asks for a stop.

    Returns:
        The last save, and the report of a finished run, which is empty for most.
    """
    config = run.config
    with cpu_settings(config.threads), closing(make_learner(run, ranks)) as learner:
        if ranks.is_leader and config.control_pairs and not run.progress.iterations:
            save_model(snapshot_path(folder, 0), learner.model())
        if run.budget_spent < 1:
            run = _iterate_until_done(folder, run, learner, ranks, show)
        is_due = ranks.is_leader and run.budget_spent >= 1 and has_report(config)
        return run, write_report(folder, learner) if is_due else {}


def _iterate_until_done(
    folder: Path, run: Checkpoint, learner: Learner, ranks: Ranks, show: ProgressCallback
) -> Checkpoint:
    config, win_rates = run.config, dict[str, float]()
    with _stop_on_signal() as stop, ExitStack() as stack:
        bot_names = config.match_against if ranks.is_leader else ()
        bots = [stack.enter_context(load_agent(name)) for name in bot_names]
        log = TrainingLog(folder, config, run.progress.hands)
        began, stopped = None, False
        while run.budget_spent < 1 and not stopped:
            before, watch = run.progress, Stopwatch()
            metrics = learner.iterate(run.budget_spent, watch)
            # The first iteration may have compiled the kernels, so the clock starts after it.
            began = began or perf_counter() - before.seconds
            metrics |= {f"speed/{part}_share": share for part, share in watch.shares().items()}
            metrics["speed/hands_per_second"] = (learner.hands - before.hands) / watch.elapsed

            # All ranks must agree on what is due, so they follow the leader's clock.
            status = perf_counter() - began, stop.is_set(), all(map(isfinite, metrics.values()))
            clocks, stops, finite = zip(*ranks.gather(status), strict=True)
            progress = RunProgress(learner.iteration, learner.hands, clocks[0], learner.converged)
            run = replace(run, progress=progress)
            stopped = any(stops)
            due = _tasks_due(before, run, stopped)
            uses_weights = due.save or due.matches
            if not all(finite) or (uses_weights and not all(ranks.gather(learner.is_finite()))):
                raise _divergence_error(folder)
            if due.save:
                run = learner.checkpoint(run.progress, due.snapshot)
            if not ranks.is_leader:
                continue

            log.accumulate(metrics)
            if due.log:
                log.add_means(learner.hands)
            try:
                if due.matches:
                    player = NetworkPlayer(learner.model())
                    win_rates = log.play_matches(player, bots, learner.main_rules, learner.hands)
            finally:  # save the training even if a bot fails in the matches
                if due.save:
                    (folder / REPORT_FILE).unlink(missing_ok=True)  # it is of earlier weights
                    save_run(folder, run)
            log.flush()
            show(run, win_rates)
    return run


class _TasksDue(NamedTuple):
    log: bool
    matches: bool
    snapshot: bool
    save: bool


def _tasks_due(before: RunProgress, run: Checkpoint, stopped: bool) -> _TasksDue:
    """What to do after an iteration. With a budget in hands, only saves follow the clock."""
    config, now, finished = run.config, run.progress, run.budget_spent >= 1
    span: tuple[float, float]
    if config.hands:
        span, log_period = (before.hands, now.hands), config.hands / _LOG_POINTS_PER_RUN
        match_period = float(config.match_hands)
    else:
        span, log_period = (before.seconds, now.seconds), _SECONDS_PER_LOG_POINT
        match_period = config.match_seconds
    snapshot = _crossed(config.keep_every, before.hands, now.hands)
    timed_save = _crossed(config.checkpoint_seconds, before.seconds, now.seconds)
    return _TasksDue(
        log=_crossed(log_period, *span) or finished or stopped,
        # A run that had any matches also ends with some, which are its result in a sweep.
        matches=config.plays_matches
        and _crossed(match_period, 0 if finished else span[0], span[1]),
        snapshot=snapshot,
        # The first iteration is saved at once, so that a folder with anything in it can be resumed.
        save=now.iterations == 1 or timed_save or snapshot or finished or stopped,
    )


def _crossed(period: float, before: float, now: float) -> bool:
    """Whether a multiple of `period` was passed between `before` and `now`. 0 means never."""
    return period > 0 and now // period > before // period


def _divergence_error(folder: Path) -> SpadesError:
    kept = "The last save is kept" if (folder / CHECKPOINT_FILE).exists() else "Nothing was saved"
    return SpadesError(f"training diverged: lower learning_rate, or set max_grad_norm. {kept}")


@contextmanager
def _stop_on_signal() -> Iterator[threading.Event]:
    """Yield an event that the first Ctrl-C or SIGTERM sets.

    Later signals go to the handlers that were there before, because an iteration in which a bot
    hangs never ends.
    """
    stop, handlers = threading.Event(), ExitStack()

    def handle(_number: int, _frame: object) -> None:
        handlers.close()
        stop.set()

    with handlers:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                previous = signal.signal(number, handle)
                handlers.callback(signal.signal, number, previous)
        yield stop
