"""A run's folder. The checkpoint is written first, and the other files can be made from it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock, Timeout

from spades_env.agents.neural.model import Model, read_model, save_model
from spades_env.errors import SpadesError
from spades_env.files import write_failure
from spades_env.training.checkpoint import Checkpoint, save_checkpoint

MODEL = "model.safetensors"
CHECKPOINT = "checkpoint.safetensors"
SNAPSHOTS = "snapshots"


def _models(folder: Path, checkpoint: Checkpoint) -> dict[Path, Model]:
    this_run = {"config": asdict(checkpoint.config), **asdict(checkpoint.progress)}
    model = replace(checkpoint.model, runs=[*checkpoint.model.runs, this_run])
    snapshot = folder / SNAPSHOTS / f"{checkpoint.progress.hands}.safetensors"
    return dict.fromkeys([folder / MODEL, *[snapshot] * checkpoint.snapshot], model)


def save(folder: Path, checkpoint: Checkpoint) -> None:
    save_checkpoint(folder / CHECKPOINT, checkpoint)
    for path, model in _models(folder, checkpoint).items():
        save_model(path, model)


def _is_current(path: Path, model: Model) -> bool:
    try:
        stored = read_model(path).runs
    except SpadesError:
        return False
    return [run.get("hands") for run in stored] == [run.get("hands") for run in model.runs]


def complete(folder: Path, checkpoint: Checkpoint) -> bool:
    """Write what a kill or a full disk kept the last save from writing. Says if there was any."""
    due = [pair for pair in _models(folder, checkpoint).items() if not _is_current(*pair)]
    for path, model in due:
        save_model(path, model)
    return bool(due)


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
