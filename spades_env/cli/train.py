"""`spades train`."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from tyro.conf import UseAppendAction, arg

from spades_env.cli.output import progress_bar, with_interval
from spades_env.errors import SpadesError, printable, whole_number
from spades_env.wording import percent

if TYPE_CHECKING:
    from spades_env.training.checkpoint import Checkpoint
    from spades_env.training.devices import Ranks
    from spades_env.training.report import Report

_Assignments = Annotated[UseAppendAction[tuple[str, ...]], arg(name="set", metavar="KEY=VALUE")]


def main(
    config: Path | None = None,
    /,
    *,
    hands: int | None = None,
    minutes: float | None = None,
    out: Path | None = None,
    resume: bool = False,
    seed: int | None = None,
    start_from: str | None = None,
    imitate: str | None = None,
    seats: str | None = None,
    learn: Literal["both", "bidder", "player"] | None = None,
    against: str | None = None,
    rules: str | None = None,
    keep_every: int | None = None,
    assignments: _Assignments = (),
) -> None:
    """Train a bidder and a card player, by self-play or imitation. Ctrl-C stops and keeps the work.

    Args:
        config: A TOML file of settings, or the name of an installed recipe, such as exploiter.
            The flags below override it.
        hands: How many hands to train on, so that the run repeats exactly; with --resume, how many
            in all.
        minutes: Or how long to train (10 by default); with --resume, how much longer.
        out: The folder for the model, its checkpoint and its TensorBoard log (by default a new one
            in runs/).
        resume: Continue the run in --out.
        seed: The seed of the first weights and of the deals.
        start_from: A model to start from: champion, or a path.
        imitate: Learn only by copying: the moves in a folder of records, or any agent's.
        seats: Whose moves to copy from records: all, people, seats such as 0,2, or players' names.
        learn: Train one of the two networks alone.
        against: Play only against this fixed agent, with the learner as its own partner.
        rules: Train under these rules alone, such as jokers or classic,target=300.
        keep_every: Keep a model in snapshots/ after every so many hands.
        assignments: Override any setting, such as clip=0.1, network.critic=128,64 or
            partners.easy=0.1. Repeat it for more.
    """
    if not (find_spec("torch") and find_spec("tensorboard")):
        raise SpadesError("training needs torch and tensorboard: install spades-env's train extra")
    from spades_env.training.checkpoint import lock_folder
    from spades_env.training.config import MAX_HANDS
    from spades_env.training.devices import Ranks
    from spades_env.training.overrides import Overrides, read_settings
    from spades_env.training.run import new_run, refuse_used_folder, resumed_run

    if resume and out is None:
        raise SpadesError("--resume needs --out, the folder of the run")
    if hands is not None:
        whole_number("hands", hands, 1, MAX_HANDS)
    flags: dict[str, Any] = {"hands": hands, "minutes": minutes, "keep_every": keep_every}
    flags |= {"seed": seed, "start_from": start_from, "learn": learn, "imitate": imitate}
    flags["seats"] = seats and [seat.strip() for seat in seats.split(",")]
    flags = {name: value for name, value in flags.items() if value is not None}
    flags |= {} if against is None else {"opponents": against, "partners": {}}
    flags |= {} if rules is None else {"rules": rules, "house_rules": 0, "rare_rules": 0}
    overrides = Overrides(read_settings(config) if config else {}, flags, assignments)
    folder = out or Path("runs", datetime.now().strftime("%Y%m%d-%H%M%S"))

    start = (resumed_run if resume else new_run)(folder, overrides)
    with ExitStack() as stack:
        ranks = stack.enter_context(closing(Ranks(start.config.device)))
        if ranks.is_leader:
            stack.enter_context(lock_folder(folder))
            # Another run may have used the folder before we locked it.
            if resume:
                start = resumed_run(folder, overrides)
            else:
                refuse_used_folder(folder)
        _train(folder, start, ranks)


def _train(folder: Path, run: "Checkpoint", ranks: "Ranks") -> None:
    from spades_env.training.checkpoint import MODEL_FILE, repair_model_files
    from spades_env.training.report import REPORT_FILE, has_report
    from spades_env.training.run import train

    shell_word, report = shlex.quote(str(folder)), dict[str, Any]()
    repaired = ranks.is_leader and run.progress.iterations and repair_model_files(folder, run)
    lacks_report = ranks.gather(has_report(run.config) and not (folder / REPORT_FILE).exists())[0]
    if run.budget_spent < 1 or lacks_report:
        if ranks.is_leader:
            watch = f"Watch with: tensorboard --logdir {shell_word}"
            print(printable(f"Training in {folder}. {watch}"), file=sys.stderr)
        with progress_bar(1, shown=ranks.is_leader) as bar:

            def show(run: "Checkpoint", win_rates: dict[str, float]) -> None:
                bar.show(run.budget_spent, _progress_text(run.progress.hands, win_rates))

            run, report = train(folder, run, ranks, show)
    elif ranks.is_leader and not repaired:
        advice = "give --minutes or a larger --hands to train it more"
        raise SpadesError(
            f"the run in {folder} is finished, at {run.progress.hands:,} hands: "
            + ("more training on its records would overfit" if run.progress.converged else advice)
        )
    if ranks.is_leader:
        hands, minutes = run.progress.hands, run.progress.seconds / 60
        print(printable(f"Saved {folder / MODEL_FILE}: {hands:,} hands in {minutes:.1f} minutes."))
        if run.progress.converged:
            print("It stopped because its loss on held-out matches had stopped falling.")
        if run.budget_spent < 1:
            command = "the same command, with" if run.config.runs_users_code else "spades train"
            print(printable(f"Stopped early. Go on with: {command} --resume --out {shell_word}"))
        elif run.config.start_from and hands <= run.config.critic_warmup_hands:
            print("Only the critic has learned: the run was no longer than critic_warmup_hands.")
        for line in _report_lines(report):
            print(printable(line))


def _report_lines(report: "Report") -> Iterator[str]:
    for role, held_out in report.get("held_out", {}).items():
        kind, count = {"bidder": "bids", "player": "cards"}[role], held_out["decisions"]
        accuracy = f"{held_out['accuracy']:.1%} of {count:,}" if count else "none had a choice"
        yield f"Accuracy on held-out {kind}: {accuracy}."
    for opponent, results in report.get("against", {}).items():
        yield f"Against {opponent}, in {results['trained']['matches']:,} matches (95% intervals):"
        for key, label in (("trained", "trained weights "), ("control", "starting weights")):
            result = results[key]
            wins = with_interval(result["win_rate"], result["win_rate_ci"], ".1%")
            lead = with_interval(result["points_per_hand"], result["points_per_hand_ci"], "+.1f")
            yield f"  {label}  win {wins}, and lead by {lead} a hand"
        gain = with_interval(results["gain"], results["gain_ci"], "+.1%")
        yield f"  training gained   {gain} of matches, on the same cards"


def _progress_text(hands: int, win_rates: dict[str, float]) -> str:
    wins = [f"{percent(rate)} v {printable(bot)}" for bot, rate in win_rates.items()]
    return ", ".join([f"{hands:,} hands", *wins])
