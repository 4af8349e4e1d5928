"""The networks' forward passes in NumPy. `training/networks.py` holds the same ones in torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from spades_env._core.layout import NOBODY, Tables
from spades_env.agents.neural.blocks import (
    BELIEF_CARDS,
    BID,
    CARD_OPTION,
    MATCH,
    OPEN_TABLE,
    SITUATION,
    Floats,
    width,
)
from spades_env.agents.neural.choices import Choices
from spades_env.agents.neural.open_table import encode_match
from spades_env.errors import SpadesError, items, whole_number

Weights = Mapping[str, Floats]


@dataclass(frozen=True)
class Architecture:
    """The widths of the hidden layers. A trunk reads the situation; a head scores each option."""

    player_trunk: tuple[int, ...] = (256, 160)
    player_head: tuple[int, ...] = (128, 64)
    bidder_trunk: tuple[int, ...] = (160, 128)
    bidder_head: tuple[int, ...] = (64, 32)
    critic: tuple[int, ...] = (256, 128, 64)
    match: tuple[int, ...] = (32, 32)

    def __post_init__(self) -> None:
        for name, widths in list(vars(self).items()):
            checked = tuple(whole_number(name, w, 1, 2048) for w in items(name, widths))
            if not 1 <= len(checked) <= 8:
                raise SpadesError(f"{name} must list from 1 to 8 layer widths")
            object.__setattr__(self, name, checked)

    def stacks(self) -> dict[str, tuple[int, ...]]:
        """Every stack of linear layers: its input's width, then each layer's."""
        stacks = {
            "critic": (width(OPEN_TABLE), *self.critic, 1),
            "match": (width(MATCH), *self.match, 1),
        }
        for role, option in (("player", CARD_OPTION), ("bidder", BID)):
            trunk, head = getattr(self, f"{role}_trunk"), getattr(self, f"{role}_head")
            stacks[f"{role}_trunk"] = (width(SITUATION), *trunk)
            stacks[f"{role}_share"] = (trunk[-1], head[0])
            stacks[f"{role}_option"] = (width(option), head[0])
            stacks[f"{role}_head"] = (*head, 1)
            stacks[f"{role}_belief"] = (trunk[-1], 3 * BELIEF_CARDS)
        return stacks

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The name and shape of every tensor in a model."""
        shapes: dict[str, tuple[int, ...]] = {}
        for name, widths in self.stacks().items():
            for layer, (inputs, outputs) in enumerate(pairwise(widths)):
                shapes[f"{name}.{layer}.weight"] = (outputs, inputs)
                shapes[f"{name}.{layer}.bias"] = (outputs,)
        return shapes


def _relu(x: Floats) -> Floats:
    return np.maximum(x, 0, out=x)


def _stack(weights: Weights, name: str, x: Floats) -> Floats:
    """Linear layers with a ReLU between each two."""
    layer = 0
    while f"{name}.{layer}.weight" in weights:
        x = (_relu(x) if layer else x) @ weights[f"{name}.{layer}.weight"].T
        x += weights[f"{name}.{layer}.bias"]
        layer += 1
    return x


def option_logits(weights: Weights, choices: Choices, bidding: bool) -> Floats:
    """Shape (m,): a softmax over each decision's options gives the policy."""
    role = "bidder" if bidding else "player"
    summary = _relu(_stack(weights, f"{role}_trunk", choices.situations))
    options = _stack(weights, f"{role}_option", choices.options)
    options += _stack(weights, f"{role}_share", summary)[choices.owners]
    return _stack(weights, f"{role}_head", _relu(options))[:, 0]


def belief_logits(weights: Weights, situations: Floats, bidding: bool) -> Floats:
    """Shape (n, 3, BELIEF_CARDS): left opponent, partner or right opponent, for each card."""
    role = "bidder" if bidding else "player"
    summary = _relu(_stack(weights, f"{role}_trunk", situations))
    return _stack(weights, f"{role}_belief", summary).reshape(-1, 3, BELIEF_CARDS)


def critic_values(weights: Weights, open_tables: Floats) -> Floats:
    """Shape (n,): the hand's expected worth to the mover's side."""
    return _stack(weights, "critic", open_tables)[:, 0]


def match_chances(weights: Weights, tables: Tables) -> Floats:
    """Shape (n,): side 0's chance of winning the match, from the score alone."""
    sides = encode_match(tables)
    correction = _stack(weights, "match", sides)[..., 0]
    chances = 1 / (1 + np.exp(-(sides[0, :, -1] + correction[0] - correction[1])))
    return np.where(tables["winner"] == NOBODY, chances, tables["winner"] == 0).astype(np.float32)
