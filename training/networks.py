"""The networks in torch, and changes to a trained model: rebuilding, growing, resetting units.

The layers are the same as those with which `agents/neural` plays in NumPy.
"""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from spades_env._core.layout import Floats
from spades_env.agents.calling import users_code
from spades_env.agents.neural.architecture import MODULE, Architecture, UserModule
from spades_env.agents.neural.features.inputs import BELIEF_CARDS
from spades_env.agents.neural.model import Model
from spades_env.agents.neural.perceptron import Weights
from spades_env.agents.neural.torch_adapter import build_module, module_logits
from spades_env.errors import SpadesError, printable, quote
from spades_env.training.devices import Ranks, tables_array
from spades_env.training.input_tensors import PolicyTensors

_OUTPUT_STACKS = ("head", "belief", "critic", "match")
# A unit is dead if it fires on fewer than this share of its inputs. The rarest phase of the game
# has a larger share, so a unit that serves only that phase is kept.
_DEAD_FIRING_RATE = 5e-4
_MIN_INPUTS_TO_JUDGE = 2000  # with fewer, a live unit may stay silent by chance

_LayerAndReaders = tuple[nn.Linear, list[nn.Linear]]


class Stack(nn.ModuleList):
    """Linear layers with a ReLU between each two."""

    def forward(self, x: Tensor) -> Tensor:
        for layer, linear in enumerate(self):
            x = linear(x.relu_() if layer else x)
        return x


class Networks(nn.ModuleDict):
    """Everything that a model learns: two policies with belief heads, a critic and a match model.

    The two policies, or roles, are "bidder" and "player". Each has a trunk that reads the
    situation, and a head that scores one option at a time. A `user_module` replaces both.
    """

    def __init__(self, architecture: Architecture, user_module: UserModule | None = None) -> None:
        super().__init__()
        self.architecture, self.user_module = architecture, user_module
        for name, widths in architecture.stacks(policy=not user_module).items():
            layers = [nn.Linear(inputs, outputs) for inputs, outputs in pairwise(widths)]
            for linear in layers:
                # Outputs start near zero: a uniform policy, and no correction to the match formula.
                is_output = linear is layers[-1] and name.endswith(_OUTPUT_STACKS)
                nn.init.orthogonal_(linear.weight, 0.01 if is_output else 1.4)
                nn.init.zeros_(linear.bias)
            self[name] = Stack(layers)
        if user_module:
            self[MODULE] = build_module(user_module)

    @classmethod
    def from_model(cls, model: Model, device: torch.device) -> "Networks":
        """The model's networks. If it has no weights yet, they are newly initialised."""
        networks = cls(model.architecture, model.user_module).to(device).eval()
        if model.weights:
            networks.restore(model.weights)
        return networks

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def option_logits(
        self, inputs: PolicyTensors, bidding: bool, stride: int = 0
    ) -> tuple[Tensor, Tensor]:
        """Run a policy.

        Returns:
            The logit of each option, shape (m,). Then, for `belief_logits`, the trunk's output
            for one decision in every `stride`, or for none if `stride` is 0.
        """
        role = "bidder" if bidding else "player"
        wanted = slice(None, None, stride) if stride else slice(0)
        if self.user_module:
            hidden = self[f"{role}_trunk"](inputs.situations[wanted]).relu_()
            return self._module_logits(self.user_module, inputs), hidden
        hidden = self[f"{role}_trunk"](inputs.situations).relu_()
        options = self[f"{role}_option"](inputs.options)
        options += self[f"{role}_share"](hidden).index_select(0, inputs.owners)
        return self[f"{role}_head"](options.relu_())[:, 0], hidden[wanted]

    def _module_logits(self, user_module: UserModule, inputs: PolicyTensors) -> Tensor:
        if not len(inputs.views):  # few modules are written to accept an empty batch
            return inputs.situations.new_empty(0)
        options = inputs.owners.cpu().numpy(), inputs.moves.cpu().numpy()
        views = tables_array(inputs.views)
        return module_logits(user_module, self[MODULE], views, *options, inputs.past)

    def belief_logits(self, hidden: Tensor, role: str) -> Tensor:
        """Which of the other three seats holds each unseen card, shape (n, 3, BELIEF_CARDS)."""
        return self[f"{role}_belief"](hidden).view(-1, 3, BELIEF_CARDS)

    def critic_values(self, critic_inputs: Tensor) -> Tensor:
        return self["critic"](critic_inputs)[:, 0]

    def match_logits(self, scores: Tensor) -> Tensor:
        """Side 0's log-odds of winning the match, from the result of `encode_scores`.

        The last input is a formula's estimate. The network corrects it once from each side's point
        of view, so that the two sides' chances always add up to one.
        """
        correction = self["match"](scores)[..., 0]
        return scores[0, :, -1] + correction[0] - correction[1]

    def export(self) -> dict[str, Floats]:
        with users_code("the weights cannot be stored as NumPy arrays"):
            return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def restore(self, weights: Weights) -> None:
        with users_code("the stored weights do not fit the network"):
            self.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})


def part_of(name: str) -> str:
    """For a stack or a weight: "bidder", "player", "critic", "match" or "module"."""
    return name.partition(".")[0].partition("_")[0]


def with_module(model: Model, user_module: UserModule, seed: int) -> Model:
    """A model whose module is built from other arguments, and keeps each weight that it still has.

    Raises:
        SpadesError: A weight has changed its shape.
    """
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        weights = Networks(model.architecture, user_module).export()
    for name in sorted(weights.keys() & model.weights.keys()):
        if (shape := weights[name].shape) != model.weights[name].shape:
            raise SpadesError(
                f"with these arguments {user_module.name} cannot take the model's weights: "
                f"{quote(name)} has shape {model.weights[name].shape}, and would have {shape}"
            )
    for change, names in (
        ("start untrained", weights.keys() - model.weights.keys()),
        ("are dropped", model.weights.keys() - weights.keys()),
    ):
        if names:
            logging.getLogger(__name__).warning(
                printable(f"With these arguments, some weights {change}: {quote(sorted(names))}")
            )
    kept = {name: model.weights.get(name, fresh) for name, fresh in weights.items()}
    return replace(model, weights=kept, user_module=user_module)


def grow_model(model: Model, architecture: Architecture, seed: int) -> Model:
    """Give a model wider or deeper networks that, at first, compute exactly what it did.

    A new unit has random incoming weights, and weights of zero into the old units. A new layer
    passes the old units through unchanged.
    """
    if model.user_module:
        raise SpadesError("only the built-in network can grow: leave [network] as the model has it")
    _check_not_smaller(model.architecture, architecture)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        weights = Networks(architecture).export()
    for name, widths in model.architecture.stacks().items():
        layers = [
            (model.weights[f"{name}.{layer}.weight"], model.weights[f"{name}.{layer}.bias"])
            for layer in range(len(widths) - 1)
        ]
        # New layers go at the end of a trunk, and before the output layer of any other stack.
        at = len(layers) if name.endswith("trunk") else len(layers) - 1
        added = len(architecture.stacks()[name]) - len(widths)
        layers[at:at] = [(np.eye(widths[at], dtype="f"), np.zeros(widths[at], "f"))] * added
        for layer, (weight, bias) in enumerate(layers):
            old_units = weights[f"{name}.{layer}.weight"][: len(bias)]
            old_units[:] = 0
            old_units[:, : weight.shape[1]] = weight
            weights[f"{name}.{layer}.bias"][: len(bias)] = bias
    return replace(model, architecture=architecture, weights=weights)


def _check_not_smaller(old: Architecture, new: Architecture) -> None:
    for name, widths in asdict(old).items():
        wanted = getattr(new, name)
        least = [*widths, *widths[-1:] * (len(wanted) - len(widths))]
        if len(wanted) < len(least) or any(np.less(wanted, least)):
            raise SpadesError(
                f"a model's networks can only grow: [network] {name} must be at least {least}"
            )


@contextmanager
def resetting_dead_units(
    networks: Networks, roles: tuple[str, ...], ranks: Ranks, seed: int
) -> Iterator[None]:
    """Count how often each trunk unit fires inside the block, then reset those that are dead.

    This follows Sokar et al. (2023). Left alone, a third to two thirds of a trunk's ReLU units stop
    firing within an hour, and never recover.
    """
    layers = _trunk_layers(networks, roles)
    fired = [np.zeros(layer.out_features) for layer, _ in layers]
    inputs = [0] * len(layers)

    def count(index: int, _layer: nn.Module, _inputs: object, outputs: Tensor) -> None:
        fired[index] += (outputs > 0).sum(dim=0).cpu().numpy()
        inputs[index] += len(outputs)

    with ExitStack() as hooks:
        for index, (layer, _) in enumerate(layers):
            hooks.callback(layer.register_forward_hook(partial(count, index)).remove)
        yield
    # Every rank uses the leader's counts, so that all reset the same units.
    fired, inputs = ranks.gather((fired, inputs))[0]
    for (layer, readers), firings, seen in zip(layers, fired, inputs, strict=True):
        if seen >= _MIN_INPUTS_TO_JUDGE:
            dead = torch.tensor(firings < _DEAD_FIRING_RATE * seen, device=networks.device)
            _reset_units(layer, readers, dead, seed)


def _trunk_layers(networks: Networks, roles: tuple[str, ...]) -> list[_LayerAndReaders]:
    """Each trunk layer of the roles that learn, with the layers that read its output."""
    layers: list[_LayerAndReaders] = []
    if networks.user_module:  # we do not know how a user's module is wired
        return layers
    for role in roles:
        trunk, share, belief = (
            [layer for layer in networks[f"{role}_{part}"].children() if type(layer) is nn.Linear]
            for part in ("trunk", "share", "belief")
        )
        layers += [(layer, [reader]) for layer, reader in pairwise(trunk)]
        layers.append((trunk[-1], share + belief))
    return layers


@torch.no_grad()
def _reset_units(layer: nn.Linear, readers: list[nn.Linear], dead: Tensor, seed: int) -> None:
    """Reset each dead unit to the mean of two live units, with outgoing weights of zero."""
    live = (~dead).nonzero()[:, 0]
    if len(live):
        draws = np.random.default_rng(seed).integers(len(live), size=(2, int(dead.sum())))
        first, second = live[torch.as_tensor(draws, device=live.device)]
        for weights in (layer.weight, layer.bias):
            weights[dead] = (weights[first] + weights[second]) / 2
        for reader in readers:
            reader.weight[:, dead] = 0
