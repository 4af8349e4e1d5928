"""The networks in torch, layer for layer as `agents/neural/perceptron.py` plays them."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from spades_env.agents.neural.architecture import Architecture
from spades_env.agents.neural.features.inputs import BELIEF_CARDS, Floats
from spades_env.agents.neural.model import Model
from spades_env.agents.neural.own import MODULE, OwnModule
from spades_env.agents.neural.perceptron import Weights
from spades_env.agents.neural.torch_adapter import build_module, module_logits
from spades_env.agents.user_code import users_code
from spades_env.training.device.kernel import tables_array
from spades_env.training.features import Choices

_OUTPUT_STACKS = ("head", "belief", "critic", "match")


class Stack(nn.ModuleList):
    """Linear layers with a ReLU between each two."""

    def forward(self, x: Tensor) -> Tensor:
        for layer, linear in enumerate(self):
            x = linear(x.relu_() if layer else x)
        return x


class Networks(nn.ModuleDict):
    """All that a model learns. A user's `own` module takes the place of the built-in policy."""

    def __init__(self, architecture: Architecture, own: OwnModule | None = None) -> None:
        super().__init__()
        self.architecture, self.own = architecture, own
        for name, widths in architecture.stacks(policy=not own).items():
            layers = [nn.Linear(inputs, outputs) for inputs, outputs in pairwise(widths)]
            for linear in layers:
                # Outputs start near zero: an even policy, and no correction to the match formula.
                is_output = linear is layers[-1] and name.endswith(_OUTPUT_STACKS)
                nn.init.orthogonal_(linear.weight, 0.01 if is_output else 1.4)
                nn.init.zeros_(linear.bias)
            self[name] = Stack(layers)
        if own:
            self[MODULE] = build_module(own)

    @classmethod
    def of(cls, model: Model, device: torch.device) -> "Networks":
        """With new weights, if the model has none."""
        networks = cls(model.architecture, model.own).to(device).eval()
        if model.weights:
            networks.restore(model.weights)
        return networks

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def option_logits(
        self, choices: Choices, bidding: bool, stride: int = 0
    ) -> tuple[Tensor, Tensor]:
        """The options' logits, shape (m,), and the trunk's summary of each `stride`th situation."""
        role = "bidder" if bidding else "player"
        wanted = slice(None, None, stride) if stride else slice(0)
        if self.own:
            summary = self[f"{role}_trunk"](choices.situations[wanted]).relu_()
            return self._own_logits(self.own, choices), summary
        summary = self[f"{role}_trunk"](choices.situations).relu_()
        options = self[f"{role}_option"](choices.options)
        options += self[f"{role}_share"](summary).index_select(0, choices.owners)
        return self[f"{role}_head"](options.relu_())[:, 0], summary[wanted]

    def _own_logits(self, own: OwnModule, choices: Choices) -> Tensor:
        if not len(choices.views):  # few modules are written for an empty batch
            return choices.situations.new_empty(0)
        owners, moves = choices.owners.cpu().numpy(), choices.moves.cpu().numpy()
        return module_logits(own, self[MODULE], tables_array(choices.views), owners, moves)

    def belief_logits(self, summary: Tensor, role: str) -> Tensor:
        return self[f"{role}_belief"](summary).view(-1, 3, BELIEF_CARDS)

    def critic_values(self, open_tables: Tensor) -> Tensor:
        return self["critic"](open_tables)[:, 0]

    def match_logits(self, sides: Tensor) -> Tensor:
        """Side 0's log-odds: the formula's, with a correction that is odd between the sides."""
        correction = self["match"](sides)[..., 0]
        return sides[0, :, -1] + correction[0] - correction[1]

    def export(self) -> dict[str, Floats]:
        with users_code("the weights cannot be stored as NumPy arrays"):
            return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def restore(self, weights: Weights) -> None:
        with users_code("the stored weights do not fit the network"):
            self.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
