"""A user's own torch module as a `Network`. It is imported only for a model that needs it."""

import copy
import inspect
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy

from spades_env._core.distinct import actions_of
from spades_env._core.layout import Floats, Ints, Tables
from spades_env.agents.calling import import_object, users_code
from spades_env.agents.neural.architecture import MODULE, UserModule
from spades_env.agents.neural.features.policy_inputs import PolicyInputs, encode
from spades_env.agents.neural.perceptron import Perceptron, Weights
from spades_env.agents.neural.tensor_file import with_prefix
from spades_env.cards import ACTIONS
from spades_env.errors import SpadesError, quote
from spades_env.game import Game
from spades_env.observation import observe
from spades_env.past_hands import PastHands
from spades_env.pickling import reduce_to_call
from spades_env.views import Views


def build_module(user_module: UserModule) -> nn.Module:
    """A new instance of the user's class, in `eval()` mode, in which every weight has its shape."""
    found = import_object(user_module.name)
    if not (isinstance(found, type) and issubclass(found, nn.Module)):
        raise SpadesError(f"{user_module.name} is not a subclass of torch.nn.Module")
    with users_code(f"cannot build {user_module.name} from its arguments"):
        module = found(**copy.deepcopy(user_module.arguments)).eval()
    if any(map(is_lazy, module.state_dict().values())):
        # A lazy layer makes its weights on its first input, so ask the module about a first bid.
        views, first = Views.of([Game(seed=0).view()])._tables, np.zeros(1, np.int64)
        with torch.no_grad():
            module_logits(user_module, module, views, owners=first, moves=first)
    for name, value in module.state_dict().items():
        if is_lazy(value) or not isinstance(value, Tensor):
            raise SpadesError(
                f"{user_module.name} cannot be saved: its {quote(name)} is not a tensor, "
                "or belongs to a lazy layer that the first bid of a hand does not reach"
            )
    return module


def describe_module(
    module: object, arguments: dict[str, Any] | None, all_rules: bool
) -> tuple[UserModule, Weights]:
    """What a model's file holds of a module, after checking that it can be rebuilt from that."""
    if not isinstance(module, nn.Module):
        raise SpadesError(f"module must be a torch.nn.Module, not {quote(module)}")
    name = f"{type(module).__module__}:{type(module).__qualname__}"
    if "<locals>" in name:
        raise SpadesError(f"{name} could not be loaded again: define it at the top of its file")
    user_module = UserModule(name, arguments or {}, all_rules)
    asked = _sample_options()
    with users_code(f"{name} cannot be copied"):
        original = copy.deepcopy(module).cpu().eval()
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        expected = module_logits(user_module, original, *asked)
        if not expected.isfinite().all():
            raise SpadesError(f"{name} gives logits that are not finite numbers")
        try:
            rebuilt = build_module(user_module)
            rebuilt.load_state_dict(original.state_dict())
            is_same = torch.allclose(module_logits(user_module, rebuilt, *asked), expected)
            fault = "" if is_same else "it gives other logits"
        except (RuntimeError, SpadesError) as error:
            fault = " ".join(str(error).split())[:200]
    if fault:
        raise SpadesError(
            f"{name} is another network when it is built from {quote(user_module.arguments)} "
            f"({fault}): give save_module its constructor's arguments, as in "
            "arguments={'width': 128}, and the module itself in place of any wrapper"
        )
    # Another program cannot import `__main__`, so the file suggests the script's own name.
    script = Path(getattr(sys.modules["__main__"], "__file__", "")).stem
    if name.startswith("__main__:") and script.isidentifier():
        user_module = replace(user_module, name=name.replace("__main__", script, 1))
    with users_code("the weights cannot be stored as NumPy arrays"):
        return user_module, {key: value.numpy() for key, value in rebuilt.state_dict().items()}


def _sample_options() -> tuple[Tables, Ints, Ints]:
    """Every choice of a card in one hand, as `module_logits` takes them."""
    game, views = Game(seed=0), []
    while not game.history:
        if game.phase == "playing":
            views.append(game.view())
        game.step(game.legal_actions[-1])
    tables = Views.of(views)._tables
    inputs = encode(tables, bidding=False)
    return tables, inputs.owners, inputs.moves


def asks_for_past_hands(module: nn.Module) -> bool:
    """Whether the module's `forward` has a parameter called `past_hands`."""
    return "past_hands" in _parameter_names(type(module).forward)


@cache
def _parameter_names(function: Callable[..., Any]) -> frozenset[str]:
    return frozenset(inspect.signature(function).parameters)


def module_logits(
    user_module: UserModule,
    module: nn.Module,
    views: Tables,
    owners: Ints,
    moves: Ints,
    past: PastHands | None = None,
) -> Tensor:
    """The module's logit for each option, where option i is `moves[i]` in `views[owners[i]]`.

    `past` has a row for each view. It is read only if the module asks, and None means no hands.
    """
    actions, mask = actions_of(views, moves, owners), np.zeros((len(views), ACTIONS), bool)
    mask[owners, actions] = True
    seen = observe(Views(views), all_rules=user_module.all_rules)["observation"]
    inputs = seen, mask, Views(views).history().astype(np.int64)
    device = next(module.parameters(), torch.empty(0)).device
    asked_for = {}
    if asks_for_past_hands(module):
        asked_for["past_hands"] = {
            name: torch.as_tensor(array, device=device).long()
            for name, array in Views(views, past).past_hands().items()
        }
    with users_code(f"{user_module.name} failed"):
        logits = module(*(torch.as_tensor(array, device=device) for array in inputs), **asked_for)
    if not (isinstance(logits, Tensor) and logits.shape == mask.shape):
        gave = f"shape {tuple(logits.shape)}" if isinstance(logits, Tensor) else type(logits)
        raise SpadesError(
            f"{user_module.name} must return logits of shape {mask.shape}, not {gave}"
        )
    places = torch.as_tensor(owners * ACTIONS + actions, device=device)
    return logits.flatten().index_select(0, places).float()


class ModuleNetwork(Perceptron):
    """The module is the policy. Beliefs, values and the match chance are the built-in networks'."""

    _past: PastHands | None = None

    def __init__(self, user_module: UserModule, weights: Weights) -> None:
        super().__init__(weights)
        with torch.random.fork_rng(devices=[]):  # Initial weights must not use the caller's seed.
            self._user_module, self._module = user_module, build_module(user_module)
        state = {
            name: torch.tensor(value) for name, value in with_prefix(weights, f"{MODULE}.").items()
        }
        with users_code(f"the model's weights do not fit {user_module.name}"):
            self._module.load_state_dict(state)

    def __reduce__(self) -> tuple[Any, ...]:
        return reduce_to_call(ModuleNetwork, (self._user_module, self._weights), {})

    def with_past_hands(self, past: PastHands) -> "ModuleNetwork":
        if not asks_for_past_hands(self._module):
            return self
        duplicate = object.__new__(type(self))  # `copy.copy` would build the module again
        vars(duplicate).update(vars(self), _past=past)
        return duplicate

    @torch.no_grad()
    def _option_logits(
        self, views: Tables, rows: Ints, inputs: PolicyInputs, bidding: bool
    ) -> Floats:
        past = self._past
        if past is not None:
            past = past.take(np.zeros_like(rows) if len(past) == 1 else rows)
        owners, moves = inputs.owners, inputs.moves
        logits = module_logits(self._user_module, self._module, views, owners, moves, past)
        if not logits.isfinite().all():
            raise SpadesError(f"{self._user_module.name} gave a logit that is not a finite number")
        return logits.numpy()
