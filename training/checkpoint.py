"""All that a run needs in order to go on, in one file that is replaced whole."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch

from spades_env.agents.neural.model import MAX_MODEL_BYTES, Model, checked_model, model_header
from spades_env.agents.neural.tensor_file import Tensors, read_tensors, write_tensors
from spades_env.errors import SpadesError, quote, whole_number
from spades_env.training.config import Config, config_from, real_number

FORMAT_VERSION = 1
MAX_CHECKPOINT_BYTES = 16 * MAX_MODEL_BYTES


@dataclass(frozen=True)
class Progress:
    iterations: int = 0
    hands: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class Checkpoint:
    config: Config
    progress: Progress
    model: Model  # its `runs` are those before this one
    past: list[Model]
    optimizer: Tensors  # by "<weight's name>/<state's name>"


def optimizer_tensors(optimizer: torch.optim.Optimizer, networks: torch.nn.Module) -> Tensors:
    return {
        f"{name}/{key}": value.cpu().contiguous().numpy()
        for name, weight in networks.named_parameters()
        for key, value in optimizer.state.get(weight, {}).items()
    }


def restore_optimizer(
    optimizer: torch.optim.Optimizer, networks: torch.nn.Module, tensors: Tensors
) -> None:
    for name, weight in networks.named_parameters():
        for key, value in _part(tensors, name).items():
            device = "cpu" if key == "step" else weight.device
            optimizer.state[weight][key] = torch.tensor(value, device=device)


def _part(tensors: Tensors, name: str) -> Tensors:
    prefix = f"{name}/"
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}


def save_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    parts = {"model": checkpoint.model.weights, "optimizer": checkpoint.optimizer}
    parts |= {f"past{index}": model.weights for index, model in enumerate(checkpoint.past)}
    header = {
        "config": asdict(checkpoint.config),
        "progress": asdict(checkpoint.progress),
        "model": model_header(checkpoint.model),
        "past": len(checkpoint.past),
    }
    tensors = {f"{part}/{k}": v for part, values in parts.items() for k, v in values.items()}
    write_tensors(path, "checkpoint", FORMAT_VERSION, header, tensors)


def _progress(saved: dict[str, Any]) -> Progress:
    iterations, hands = (whole_number(key, saved[key], 0, 2**62) for key in ("iterations", "hands"))
    return Progress(iterations, hands, real_number("seconds", saved["seconds"], 0, 1e12))


def _state_shapes(optimizer: str, shape: tuple[int, ...]) -> dict[str, tuple[int, ...]]:
    if optimizer == "adam":
        return {"step": (), "exp_avg": shape, "exp_avg_sq": shape}
    shapes = {"step": (), "mean": shape, "square": shape}
    for side, size in zip(("rows", "columns"), shape if len(shape) == 2 else (), strict=False):
        shapes |= {f"{side}_spread": (size, size), f"{side}_basis": (size, size)}
    return shapes


def load_checkpoint(path: Path) -> Checkpoint:
    header, tensors = read_tensors(path, "checkpoint", FORMAT_VERSION, MAX_CHECKPOINT_BYTES)
    try:
        config, progress = config_from(header["config"]), _progress(header["progress"])
        past = [f"past{index}" for index in range(whole_number("past", header["past"], 0, 100))]
        description = dict(header["model"])
    except (KeyError, TypeError, ValueError) as error:
        raise SpadesError(f"{path} has a damaged description: {quote(error)}") from None
    model, *earlier = (
        checked_model(path, description, _part(tensors, p)) for p in ["model", *past]
    )
    optimizer = _part(tensors, "optimizer")
    for name, weight in model.weights.items():
        shapes = {key: value.shape for key, value in _part(optimizer, name).items()}
        if shapes and shapes != _state_shapes(config.optimizer, weight.shape):
            raise SpadesError(f"{path} holds a damaged optimizer state for {name}")
    return Checkpoint(config, progress, model, earlier, optimizer)
