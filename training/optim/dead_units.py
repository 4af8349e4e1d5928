"""Giving dead ReLU units a new start, after Sokar et al. (2023).

Left alone, a third to two thirds of a trunk's units stop firing within an hour, and never return.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from spades_env.training.device.ranks import Ranks
from spades_env.training.networks import Networks

_DEAD = 5e-4  # a share of the inputs, below that of the rarest phase
_FEWEST_INPUTS = 2000  # with fewer, a silent unit may only have been unlucky

Layer = tuple[nn.Linear, list[nn.Linear]]  # hidden units, and the layers that read them


def _trunk_layers(networks: Networks, learn: str) -> list[Layer]:
    layers: list[Layer] = []
    if networks.own:  # how a user's module is wired is not known here
        return layers
    for role in ("bidder", "player") if learn == "both" else (learn,):
        trunk, share, belief = (
            [layer for layer in networks[f"{role}_{part}"].children() if type(layer) is nn.Linear]
            for part in ("trunk", "share", "belief")
        )
        layers += [(layer, [reader]) for layer, reader in pairwise(trunk)]
        layers.append((trunk[-1], share + belief))
    return layers


@torch.no_grad()
def _restart(layer: nn.Linear, readers: list[nn.Linear], dead: Tensor, seed: int) -> None:
    """A dead unit becomes a blend of two live ones, unheard until its readers learn to use it."""
    live = (~dead).nonzero()[:, 0]
    if len(live):
        draws = np.random.default_rng(seed).integers(len(live), size=(2, int(dead.sum())))
        first, second = live[torch.as_tensor(draws, device=live.device)]
        for weights in (layer.weight, layer.bias):
            weights[dead] = (weights[first] + weights[second]) / 2
        for reader in readers:
            reader.weight[:, dead] = 0


@contextmanager
def restarting_dead_units(
    networks: Networks, learn: str, ranks: Ranks, seed: int
) -> Iterator[None]:
    """Watch the trunks at work, then restart the silent units, alike on every rank."""
    layers = _trunk_layers(networks, learn)
    fired = [np.zeros(layer.out_features) for layer, _ in layers]
    inputs: dict[int, int] = defaultdict(int)

    def watch(index: int, _: nn.Module, __: object, outputs: Tensor) -> None:
        fired[index] += (outputs > 0).sum(dim=0).cpu().numpy()
        inputs[index] += len(outputs)

    with ExitStack() as hooks:
        for index, (layer, _) in enumerate(layers):
            hooks.callback(layer.register_forward_hook(partial(watch, index)).remove)
        yield
    fired, inputs = ranks.gather((fired, inputs))[0]
    for index, (layer, readers) in enumerate(layers):
        if inputs[index] >= _FEWEST_INPUTS:
            dead = torch.tensor(fired[index] < _DEAD * inputs[index], device=networks.device)
            _restart(layer, readers, dead, seed)
