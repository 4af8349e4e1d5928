"""A run's folder: what a new run starts from, and what an old one goes on from."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from spades_env.agents.names import model_path, runs_code
from spades_env.agents.neural.architecture import Architecture
from spades_env.agents.neural.model import Model, load_model
from spades_env.errors import SpadesError, quote
from spades_env.files import write_failure
from spades_env.training.checkpoint import Checkpoint, Progress, load_checkpoint
from spades_env.training.config import Config
from spades_env.training.matches import coverage
from spades_env.training.optim.growth import grown

MODEL = "model.safetensors"
CHECKPOINT = "checkpoint.safetensors"


def new_run(folder: Path, config: Config) -> Checkpoint:
    if (folder / CHECKPOINT).exists() or (folder / MODEL).exists():
        raise SpadesError(f"{folder} already holds a run: add --resume, or choose another --out")
    start = Model(config.network, {}, {})
    if config.start_from:
        start = load_model(model_path(config.start_from))
        if config.network not in (Architecture(), start.architecture):
            start = grown(start, config.network, config.seed)
    model = replace(start, coverage=coverage(config, start.coverage))
    return Checkpoint(replace(config, network=start.architecture), Progress(), model, [], {})


def old_run(folder: Path, minutes: float | None, given: Config | None) -> Checkpoint:
    """The run in `folder`, with `minutes` more to go, or else the rest of its own time.

    The run keeps its own settings: any that the user has `given` again must be the same.
    """
    if not (folder / CHECKPOINT).exists():
        raise SpadesError(f"{folder} holds no run to resume: it has no {CHECKPOINT}")
    checkpoint = load_checkpoint(folder / CHECKPOINT)
    own = checkpoint.config
    if given and replace(given, minutes=own.minutes, network=own.network) != own:
        raise SpadesError(
            f"--resume keeps the run's own settings, and these differ from {folder}'s"
        )
    outside = list(filter(runs_code, [*own.partners, *own.opponents, *own.match_against]))
    if outside and not given:
        raise SpadesError(
            f"the run in {folder} plays {quote(outside[0])}, and a checkpoint may not start "
            "code: repeat the run's own command, with --resume added"
        )
    spent = checkpoint.progress.seconds / 60
    if minutes is None:
        if spent >= checkpoint.config.minutes:
            raise SpadesError(f"the run in {folder} is finished: give --minutes to train it more")
        return checkpoint
    more = replace(checkpoint.config, minutes=minutes).minutes  # checked as any other setting
    return replace(checkpoint, config=replace(checkpoint.config, minutes=spent + more))


@contextmanager
def occupy(folder: Path) -> Iterator[None]:
    """Keep a second trainer out of the folder."""
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise SpadesError(f"another run is training in {folder}") from None
    except OSError as error:
        raise SpadesError(f"cannot write in {folder}: {write_failure(error)}") from None
    try:
        yield
    finally:
        lock.release()
