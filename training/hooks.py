"""A user's own `loss` and `advantages`: what they are given, and how they are called."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from spades_env._core.distinct import actions_of
from spades_env.agents.calling import import_object, users_code
from spades_env.cards import ACTIONS
from spades_env.errors import SpadesError, quote
from spades_env.training.advantages import AdvantageInputs
from spades_env.training.minibatches import PolicyBatch
from spades_env.views import Views

__all__ = ["AdvantageInputs", "LossInputs"]

# For an action that is not an option. Unlike minus infinity, it gives 0 when multiplied by 0.
_NO_CHANCE = -1e9


class LossInputs:
    """What an added loss is given: the n bids, or the n cards, of one minibatch. n is never 0.

    Attributes:
        role: "bidder" or "player".
        weights: Shape (n,), adding up to one. Cards are sampled unevenly, so the mean of a term
            over the policy's decisions is `term @ weights`, and not `term.mean()`.
        advantages: Shape (n,), scaled to a root mean square of one.
        old_log_probs: Shape (n,). Of each move, under the policy that made it.
        module: The user's own module, or None if the policy is the built-in network.
        progress: The share of the budget that is spent.
    """

    def __init__(
        self,
        role: str,
        moves: PolicyBatch,
        option_log_probs: Tensor,
        module: nn.Module | None,
        progress: float,
    ) -> None:
        self.role, self.module, self.progress = role, module, progress
        self.weights, self.advantages = moves.weights, moves.advantages
        self.old_log_probs = moves.old_log_probs
        self._moves, self._option_log_probs = moves, option_log_probs
        self._curves: dict[str, Tensor] = {}

    @cached_property
    def views(self) -> Views:
        """What each seat could see."""
        return self._moves.inputs.as_views()

    @cached_property
    def log_probs(self) -> Tensor:
        """Shape (n, 69), with gradients: the policy now. It is -1e9 outside `action_mask`."""
        blank = self._option_log_probs.new_full((len(self.weights), ACTIONS), _NO_CHANCE)
        places = self._moves.inputs.owners, self._option_actions
        return blank.index_put(places, self._option_log_probs)

    @cached_property
    def action_mask(self) -> Tensor:
        """Shape (n, 69), bool: the distinct legal actions."""
        return self.log_probs > _NO_CHANCE

    @cached_property
    def actions(self) -> Tensor:
        """Shape (n,): the action that was taken."""
        return self._option_actions[self._moves.chosen]

    def log(self, name: str, value: Tensor | float) -> None:
        """Draw a number in TensorBoard.

        Args:
            name: The curve is called `custom/NAME`.
            value: One number. It is skipped if it is not finite.
        """
        number = torch.as_tensor(value).detach().to(self.weights).reshape(())
        if number.isfinite():
            self._curves[f"custom/{name}"] = number

    @cached_property
    def _option_actions(self) -> Tensor:
        inputs = self._moves.inputs
        moves, owners = inputs.moves.cpu().numpy(), inputs.owners.cpu().numpy()
        return inputs.moves.new_tensor(actions_of(self.views._tables, moves, owners))


def load_hook(setting: str, name: str) -> Callable[[Any], object] | None:
    """The function that a setting names as `module:callable`, or None if it names none."""
    if not name:
        return None
    found = import_object(name)
    if not callable(found):
        raise SpadesError(f"{setting} must name a function, and {name} is {quote(found)}")
    return found


def call_loss(
    function: Callable[[LossInputs], object], name: str, inputs: LossInputs
) -> tuple[Tensor, dict[str, Tensor]]:
    """The loss that a user's function adds, and the points of the curves that it logged."""
    with users_code(f"loss {name} failed"):
        added = function(inputs)
    if isinstance(added, int | float):
        added = inputs.weights.new_tensor(added)
    if not (isinstance(added, Tensor) and added.numel() == 1):
        gave = f"shape {tuple(added.shape)}" if isinstance(added, Tensor) else quote(added)
        raise SpadesError(f"loss {name} must return one number, or 0 to add nothing, not {gave}")
    if not added.isfinite() and inputs._option_log_probs.isfinite().all():
        raise SpadesError(f"loss {name} returned {added.item()}")
    return added.reshape(()).to(inputs.weights), inputs._curves
