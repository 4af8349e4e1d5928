"""The networks in torch, layer for layer as `agents/neural/network.py` plays them."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from spades_env.agents.neural.architecture import Architecture
from spades_env.agents.neural.features.inputs import BELIEF_CARDS, Floats
from spades_env.agents.neural.perceptron import Weights
from spades_env.training.features import Choices

_OUTPUT_STACKS = ("head", "belief", "critic", "match")


class Stack(nn.ModuleList):
    """Linear layers with a ReLU between each two."""

    def forward(self, x: Tensor) -> Tensor:
        for layer, linear in enumerate(self):
            x = linear(x.relu_() if layer else x)
        return x


class Networks(nn.ModuleDict):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        for name, widths in architecture.stacks().items():
            layers = [nn.Linear(inputs, outputs) for inputs, outputs in pairwise(widths)]
            for linear in layers:
                # Outputs start near zero: an even policy, and no correction to the match formula.
                is_output = linear is layers[-1] and name.endswith(_OUTPUT_STACKS)
                nn.init.orthogonal_(linear.weight, 0.01 if is_output else 1.4)
                nn.init.zeros_(linear.bias)
            self[name] = Stack(layers)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def option_logits(self, choices: Choices, bidding: bool) -> tuple[Tensor, Tensor]:
        """The options' logits, shape (m,), and the trunk's summary of each situation."""
        role = "bidder" if bidding else "player"
        summary = self[f"{role}_trunk"](choices.situations).relu_()
        options = self[f"{role}_option"](choices.options)
        options += self[f"{role}_share"](summary).index_select(0, choices.owners)
        return self[f"{role}_head"](options.relu_())[:, 0], summary

    def belief_logits(self, summary: Tensor, role: str) -> Tensor:
        return self[f"{role}_belief"](summary).view(-1, 3, BELIEF_CARDS)

    def critic_values(self, open_tables: Tensor) -> Tensor:
        return self["critic"](open_tables)[:, 0]

    def match_logits(self, sides: Tensor) -> Tensor:
        """Side 0's log-odds: the formula's, with a correction that is odd between the sides."""
        correction = self["match"](sides)[..., 0]
        return sides[0, :, -1] + correction[0] - correction[1]

    def export(self) -> dict[str, Floats]:
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def restore(self, weights: Weights) -> None:
        self.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
