"""All that a run needs in order to go on, in one file that is replaced whole."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from spades_env.agents.neural.model import MAX_MODEL_BYTES, Model, checked_model, model_header
from spades_env.agents.neural.tensor_file import Tensors, part, read_tensors, write_tensors
from spades_env.errors import SpadesError, quote, whole_number
from spades_env.training.config import Config, real_number
from spades_env.training.config_file import config_from
from spades_env.training.device.ranks import MOST_RANKS
from spades_env.training.matches import check_matches
from spades_env.training.optim.optimizer import state_shapes

FORMAT_VERSION = 2
MAX_CHECKPOINT_BYTES = 16 * MAX_MODEL_BYTES


@dataclass(frozen=True)
class Progress:
    iterations: int = 0
    hands: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class Checkpoint:
    config: Config
    model: Model  # its `runs` are those before this one; with no weights, it is yet to be made
    progress: Progress = Progress()
    past: Sequence[Model] = ()
    optimizer: Tensors = field(default_factory=dict)
    matches: Sequence[Tensors] = ()  # those in progress, by rank
    snapshot: bool = False  # whether this model is one of those to keep

    @property
    def share_done(self) -> float:
        """Of the budget. The schedules follow it."""
        if self.config.hands:
            return self.progress.hands / self.config.hands
        return self.progress.seconds / (60 * self.config.minutes)


def save_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    parts = {"model": checkpoint.model.weights, "optimizer": checkpoint.optimizer}
    parts |= {f"past{index}": model.weights for index, model in enumerate(checkpoint.past)}
    parts |= {f"matches{rank}": matches for rank, matches in enumerate(checkpoint.matches)}
    header = {
        "config": asdict(checkpoint.config),
        "progress": asdict(checkpoint.progress),
        "model": model_header(checkpoint.model),
        "past": len(checkpoint.past),
        "ranks": len(checkpoint.matches),
        "snapshot": checkpoint.snapshot,
    }
    tensors = {f"{name}/{k}": v for name, values in parts.items() for k, v in values.items()}
    _checked(path, header, tensors)  # what could not be loaded replaces nothing
    write_tensors(path, "checkpoint", FORMAT_VERSION, MAX_CHECKPOINT_BYTES, header, tensors)


def load_checkpoint(path: Path) -> Checkpoint:
    header, tensors = read_tensors(path, "checkpoint", FORMAT_VERSION, MAX_CHECKPOINT_BYTES)
    if header["version"] > 1:
        return _checked(path, header, tensors)
    # Version 1 kept no matches, and SOAP's first moments in the weights' own basis.
    checkpoint = _checked(path, header | {"ranks": 0, "snapshot": False}, tensors)
    for name in checkpoint.model.weights:
        if "rows_basis" in (state := part(checkpoint.optimizer, f"{name}/")):
            state["mean"][:] = state["rows_basis"].T @ state["mean"] @ state["columns_basis"]
    return checkpoint


def _progress(saved: dict[str, Any]) -> Progress:
    iterations, hands = (whole_number(key, saved[key], 0, 2**62) for key in ("iterations", "hands"))
    return Progress(iterations, hands, real_number("seconds", saved["seconds"], 0, 1e12))


def _checked(path: Path, header: dict[str, Any], tensors: Tensors) -> Checkpoint:
    try:
        config, progress = config_from(header["config"]), _progress(header["progress"])
        past = [f"past{index}/" for index in range(whole_number("past", header["past"], 0, 100))]
        ranks = range(whole_number("ranks", header["ranks"], 0, MOST_RANKS))
        matches = [check_matches(part(tensors, f"matches{rank}/"), config) for rank in ranks]
        description, snapshot = dict(header["model"]), bool(header["snapshot"])
    except (KeyError, TypeError, ValueError, IndexError) as error:
        raise SpadesError(f"{path} has a damaged description: {quote(error)}") from None
    model, *earlier = (
        checked_model(path, description, part(tensors, prefix)) for prefix in ["model/", *past]
    )
    if model.own != config.own:  # or the file could name a class that its settings do not show
        raise SpadesError(f"{path} is damaged: its model and its settings name unlike modules")
    optimizer = part(tensors, "optimizer/")
    for name, weight in model.weights.items():
        state = part(optimizer, f"{name}/")
        shapes = {key: value.shape for key, value in state.items()}
        finite = all(np.isfinite(value).all() for value in state.values())
        if state and not (finite and shapes == state_shapes(config.optimizer, weight.shape)):
            raise SpadesError(f"{path} holds a damaged optimizer state for {quote(name)}")
    return Checkpoint(config, model, progress, earlier, optimizer, matches, snapshot)
