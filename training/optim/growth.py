"""Giving a model wider and deeper networks that, to begin with, compute just what it did."""

from dataclasses import asdict, replace

import numpy as np
import torch

from spades_env.agents.neural.architecture import Architecture
from spades_env.agents.neural.model import Model
from spades_env.errors import SpadesError
from spades_env.training.networks import Networks

# Widths that a config has without asking for them: today's defaults, and those of release 0.1.
_UNASKED = Architecture(), Architecture((256, 160), (128, 64), (160, 128), (64, 32), (256, 128, 64))


def grown_widths(own: Architecture, config: Architecture) -> Architecture:
    """A model's `own` widths, but for those that the config sets apart from the defaults."""
    asked = {
        name: widths
        for name, widths in asdict(config).items()
        if all(widths != getattr(default, name) for default in _UNASKED)
    }
    return replace(own, **asked)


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
    if model.own:
        raise SpadesError("only the built-in network can grow: leave [network] as the model has it")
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
