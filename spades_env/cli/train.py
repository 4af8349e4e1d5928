"""`spades train`."""

import sys
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from spades_env.cli.output import progress_bar
from spades_env.errors import SpadesError

if TYPE_CHECKING:
    from spades_env.training.checkpoint import Checkpoint, Progress
    from spades_env.training.device.ranks import Ranks


def main(
    config: Path | None = None,
    /,
    *,
    minutes: float | None = None,
    out: Path | None = None,
    resume: bool = False,
    seed: int | None = None,
    start_from: str | None = None,
    learn: Literal["both", "bidder", "player"] | None = None,
    against: str | None = None,
    rules: str | None = None,
) -> None:
    """Train a bidder and a card player by self-play. Ctrl-C stops and keeps the work.

    Args:
        config: A TOML file of settings. The flags below override it.
        minutes: How long to train (10 by default); with --resume, how much longer.
        out: The folder for the model, its checkpoint and its TensorBoard log (by default a new one
            in runs/).
        resume: Go on with the run in --out.
        seed: The seed of the first weights and of the deals.
        start_from: A model to start from: champion, or a path.
        learn: Train one of the two networks alone.
        against: Play only against this fixed agent, with the learner as its own partner.
        rules: Train under these rules alone, such as jokers or classic,target=300.
    """
    if not (find_spec("torch") and find_spec("tensorboard")):
        raise SpadesError("training needs torch and tensorboard: install spades-env's train extra")
    from spades_env.training.config import Config, read_config
    from spades_env.training.device.ranks import Ranks
    from spades_env.training.folder import new_run, occupy, old_run

    flags = {"seed": seed, "start_from": start_from, "learn": learn}
    changes: dict[str, Any] = {name: value for name, value in flags.items() if value is not None}
    changes |= {} if against is None else {"opponents": against, "partners": {}}
    changes |= {} if rules is None else {"rules": rules, "house_rules": 0}
    if resume and out is None:
        raise SpadesError("--resume needs --out, the folder of the run")
    restated = bool(config or changes)
    changes |= {} if minutes is None else {"minutes": minutes}
    folder = out or Path("runs", datetime.now().strftime("%Y%m%d-%H%M%S"))
    settings = replace(read_config(config) if config else Config(), **changes)

    def starting_point() -> "Checkpoint":
        if resume:
            return old_run(folder, minutes, settings if restated else None)
        return new_run(folder, settings)

    start = starting_point()
    with ExitStack() as undo:
        ranks = undo.enter_context(closing(Ranks(start.config.device)))
        if ranks.leads:
            undo.enter_context(occupy(folder))
            start = starting_point()  # another run may have used the folder before we held it
        _train(folder, start, ranks)


def _train(folder: Path, start: "Checkpoint", ranks: "Ranks") -> None:
    from spades_env.training.folder import MODEL
    from spades_env.training.run import train

    seconds = 60 * start.config.minutes
    if ranks.leads:
        print(f"Training in {folder}. Watch with: tensorboard --logdir {folder}", file=sys.stderr)
    with progress_bar(seconds, shown=ranks.leads) as bar:

        def report(progress: "Progress", win_rates: dict[str, float]) -> None:
            wins = "".join(f", {rate:.0%} v {bot}" for bot, rate in win_rates.items())
            bar.show(progress.seconds, f"{progress.hands:,} hands{wins}")

        done = train(folder, start, ranks, report)
    if ranks.leads:
        print(f"Saved {folder / MODEL}: {done.hands:,} hands in {done.seconds / 60:.1f} minutes.")
        if done.seconds < seconds:
            print(f"Stopped early. Go on with: spades train --resume --out {folder}")
