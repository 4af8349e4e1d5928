"""Giving a model wider and deeper networks that, to begin with, compute just what it did."""

from dataclasses import asdict, replace

import numpy as np
import torch

from spades_env.agents.neural.architecture import Architecture
from spades_env.agents.neural.model import Model
from spades_env.errors import SpadesError
from spades_env.training.networks import Networks


def _check_room(old: Architecture, new: Architecture) -> None:
    for name, widths in asdict(old).items():
        wanted = getattr(new, name)
        least = [*widths, *widths[-1:] * (len(wanted) - len(widths))]
        if len(wanted) < len(least) or any(np.less(wanted, least)):
            raise SpadesError(
                f"a model's networks can only grow: [network] {name} must be at least {least}"
            )


def grown(model: Model, architecture: Architecture, seed: int) -> Model:
    """New units start at random, unheard by the old ones, which pass through any new layers."""
    _check_room(model.architecture, architecture)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        weights = Networks(architecture).export()
    for name, widths in model.architecture.stacks().items():
        layers = [
            (model.weights[f"{name}.{layer}.weight"], model.weights[f"{name}.{layer}.bias"])
            for layer in range(len(widths) - 1)
        ]
        at = len(layers) - (not name.endswith("trunk"))  # the others end in their output
        added = len(architecture.stacks()[name]) - len(widths)
        layers[at:at] = [(np.eye(widths[at], dtype="f"), np.zeros(widths[at], "f"))] * added
        for layer, (weight, bias) in enumerate(layers):
            old_units = weights[f"{name}.{layer}.weight"][: len(bias)]
            old_units[:] = 0
            old_units[:, : weight.shape[1]] = weight
            weights[f"{name}.{layer}.bias"][: len(bias)] = bias
    return replace(model, architecture=architecture, weights=weights)
