"""A run's folder: the checkpoint that it resumes from, and the model files.

The checkpoint is one file, which is replaced whole and always written first. The model files can be
made again from it.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from math import prod
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from filelock import FileLock, Timeout
from pydantic import Field

from spades_env.agents.neural.model import (
    MAX_MODEL_BYTES,
    Model,
    checked_model,
    model_header,
    read_model,
    save_model,
)
from spades_env.agents.neural.tensor_file import Tensors, read_tensors, with_prefix, write_tensors
from spades_env.agents.neural.torch_adapter import build_module
from spades_env.errors import SpadesError, quote
from spades_env.files import write_failure
from spades_env.migrations.checkpoints import upgrade_checkpoint
from spades_env.training.config import Config
from spades_env.training.dealing import check_saved_matches
from spades_env.training.devices import MAX_RANKS
from spades_env.training.optimizers import state_shapes
from spades_env.training.pool import MAX_PAST_MODELS
from spades_env.validation import Bool, Int, Number, split_version, validate

MODEL_FILE = "model.safetensors"
CHECKPOINT_FILE = "checkpoint.safetensors"

_FORMAT_VERSION = 3
_MAX_CHECKPOINT_BYTES = 16 * MAX_MODEL_BYTES
_WEIGHTS_SHARE = 0.98  # of a file's size limit: the rest is for its header and the matches


@dataclass(frozen=True)
class RunProgress:
    iterations: Annotated[Int, Field(ge=0, le=2**62)] = 0
    hands: Annotated[Int, Field(ge=0, le=2**62)] = 0
    seconds: Annotated[Number, Field(ge=0, le=10**12)] = 0.0
    converged: Bool = False  # whether learning from records has stopped so as not to overfit


@dataclass(frozen=True)
class RecordsState:
    """Where a run that learns from records has got to."""

    sha256: str  # of the hands that it read, which decide those that are held out
    halvings: dict[str, Annotated[Int, Field(ge=0, le=1000)]]  # of each part's learning rate


@dataclass(frozen=True)
class Checkpoint:
    """Everything that a run needs in order to continue."""

    config: Config
    model: Model  # it has no weights at the start of a new run, and its `runs` omit this one
    progress: RunProgress = RunProgress()
    past: Sequence[Model] = ()  # the pool's earlier models
    optimizer: Tensors = field(default_factory=dict)
    matches: Sequence[Tensors] = ()  # each rank's matches in progress
    snapshot: bool = False  # whether this model is also to be kept in snapshots/
    records: RecordsState | None = None

    @property
    def budget_spent(self) -> float:
        """The share of the budget that is spent. At 1 or more, the run is finished."""
        if self.progress.converged:
            return 1.0
        if self.config.hands:
            return self.progress.hands / self.config.hands
        return self.progress.seconds / (60 * self.config.minutes)


@dataclass(frozen=True)
class _Header:
    config: Config
    progress: RunProgress
    model: dict[str, Any]  # as in a model's own file
    past: Annotated[Int, Field(ge=0, le=100)]  # how many earlier models the tensors hold
    ranks: Annotated[Int, Field(ge=0, le=MAX_RANKS)]
    snapshot: Bool
    records: RecordsState | None = None


def save_run(folder: Path, run: Checkpoint) -> None:
    parts = {"model": run.model.weights, "optimizer": run.optimizer}
    parts |= {f"past{index}": model.weights for index, model in enumerate(run.past)}
    parts |= {f"matches{rank}": matches for rank, matches in enumerate(run.matches)}
    tensors = {f"{name}/{k}": v for name, values in parts.items() for k, v in values.items()}
    header = _Header(
        config=run.config,
        progress=run.progress,
        model=model_header(run.model),
        past=len(run.past),
        ranks=len(run.matches),
        snapshot=run.snapshot,
        records=run.records,
    )
    path, fields = folder / CHECKPOINT_FILE, asdict(header)
    _parse(path, _FORMAT_VERSION, fields, tensors)  # never replace a good file with a bad one
    write_tensors(path, "checkpoint", _FORMAT_VERSION, _MAX_CHECKPOINT_BYTES, fields, tensors)
    for path, model in _model_files(folder, run).items():
        save_model(path, model)


def load_checkpoint(path: Path) -> Checkpoint:
    header, tensors = read_tensors(path, "checkpoint", _FORMAT_VERSION, _MAX_CHECKPOINT_BYTES)
    return _parse(path, *split_version(header, "checkpoint", _FORMAT_VERSION), tensors)


def _parse(path: Path, version: int, fields: dict[str, Any], tensors: Tensors) -> Checkpoint:
    """Check a checkpoint's header and tensors. `path` is only for the errors."""
    try:
        fields, tensors = upgrade_checkpoint(version, fields, tensors)
        header = validate(_Header, fields)
        matches = [with_prefix(tensors, f"matches{rank}/") for rank in range(header.ranks)]
        for saved in matches:
            check_saved_matches(saved, header.config)
    except (KeyError, TypeError, ValueError, IndexError) as error:
        cause = error if isinstance(error, SpadesError) else quote(error)
        raise SpadesError(f"{path} is damaged: {cause}") from None

    prefixes = ["model/", *(f"past{index}/" for index in range(header.past))]
    model, *past = (
        checked_model(path, header.model, with_prefix(tensors, key)) for key in prefixes
    )
    # Otherwise a file could make us import a class that its settings do not show.
    if model.user_module != header.config.user_module:
        raise SpadesError(f"{path} is damaged: its model and its settings name different modules")

    optimizer = with_prefix(tensors, "optimizer/")
    for name, weight in model.weights.items():
        state = with_prefix(optimizer, f"{name}/")
        shapes = {key: value.shape for key, value in state.items()}
        finite = all(np.isfinite(value).all() for value in state.values())
        if state and not (finite and shapes == state_shapes(header.config.optimizer, weight.shape)):
            raise SpadesError(f"{path} holds a damaged optimizer state for {quote(name)}")
    config, progress = header.config, header.progress
    return Checkpoint(
        config, model, progress, past, optimizer, matches, header.snapshot, header.records
    )


def snapshot_path(folder: Path, hands: int) -> Path:
    return folder / "snapshots" / f"{hands}.safetensors"


def _model_files(folder: Path, run: Checkpoint) -> dict[Path, Model]:
    progress = run.progress
    this_run = {
        "config": asdict(run.config),
        "iterations": progress.iterations,
        "hands": progress.hands,
    }
    if not run.config.hands:  # a run that repeats must give the same bytes, so it stores no time
        this_run["seconds"] = progress.seconds
    model = replace(run.model, runs=[*run.model.runs, this_run])
    files = {folder / MODEL_FILE: model}
    if run.snapshot:
        files[snapshot_path(folder, progress.hands)] = model
    return files


def repair_model_files(folder: Path, run: Checkpoint) -> bool:
    """Write the model files that a kill or a full disk left out, and return whether any were."""
    stale = [file for file in _model_files(folder, run).items() if not _is_current(*file)]
    for path, model in stale:
        save_model(path, model)
    return bool(stale)


def _is_current(path: Path, model: Model) -> bool:
    try:
        stored = read_model(path).runs
    except SpadesError:
        return False
    return [run.get("hands") for run in stored] == [run.get("hands") for run in model.runs]


def check_file_sizes(config: Config) -> None:
    """Refuse, before any training, a network whose files would be too large to load."""
    user_module = config.user_module
    weights = [(shape, 4) for shape in config.network.shapes(policy=not user_module).values()]
    if user_module:
        tensors = build_module(user_module).state_dict().values()
        weights += [(tuple(tensor.shape), tensor.element_size()) for tensor in tensors]
    model_bytes = sum(prod(shape) * item_bytes for shape, item_bytes in weights)
    optimizer_bytes = sum(
        prod(state) * item_bytes
        for shape, item_bytes in weights
        for state in state_shapes(config.optimizer, shape).values()
    )
    checkpoint_bytes = (1 + MAX_PAST_MODELS) * model_bytes + optimizer_bytes
    for name, size, limit in (
        ("model", model_bytes, MAX_MODEL_BYTES),
        ("checkpoint", checkpoint_bytes, _MAX_CHECKPOINT_BYTES),
    ):
        if size > _WEIGHTS_SHARE * limit:
            raise SpadesError(
                f"the network is too large: its {name} would take "
                f"{size >> 20:,} MiB, and the limit is {int(_WEIGHTS_SHARE * limit) >> 20:,}"
            )


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Create a run's folder, and keep any second trainer out of it."""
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
