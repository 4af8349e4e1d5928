"""A run's optimizer, AdamW or SOAP, and its state as named tensors for a checkpoint."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

from spades_env.agents.neural.tensor_file import Tensors, with_prefix
from spades_env.training.config import Config
from spades_env.training.networks import Networks

# These networks define the reward and the baseline, so their jitter is noise for the policy.
_LEARNING_RATE_FACTORS = {"match": 0.1, "critic": 0.5}

_BETA1, _BETA2 = 0.9, 0.99  # SOAP's decay rates, as in Adam
_STEPS_PER_BASIS_UPDATE = {"cpu": 16, "cuda": 64}  # QR is relatively slow on a GPU
_STEPS_PER_COVARIANCE_UPDATE = 4  # the bases change slowly, so a sample of gradients is enough
_MAX_ROTATED_SIZE = 2048
_SIDES = ("rows", "columns")


def make_optimizer(networks: Networks, config: Config, state: Tensors) -> torch.optim.Optimizer:
    """The configured optimizer. `state` is a result of `optimizer_tensors`, or empty."""
    groups = [
        {"params": list(stack.parameters()), "lr_factor": _LEARNING_RATE_FACTORS.get(name, 1.0)}
        for name, stack in networks.items()
    ]
    kind = Soap if config.optimizer == "soap" else torch.optim.AdamW
    optimizer = kind(groups, config.learning_rate, weight_decay=config.weight_decay)
    for name, weight in networks.named_parameters():
        for key, value in with_prefix(state, f"{name}/").items():
            device = "cpu" if key == "step" else weight.device
            optimizer.state[weight][key] = torch.tensor(value, device=device)
    return optimizer


def optimizer_tensors(optimizer: torch.optim.Optimizer, networks: Networks) -> Tensors:
    """The optimizer's state, with keys such as "critic.0.weight/step"."""
    return {
        f"{name}/{key}": value.cpu().contiguous().numpy()
        for name, weight in networks.named_parameters()
        for key, value in optimizer.state.get(weight, {}).items()
    }


def state_shapes(optimizer: str, shape: Sequence[int]) -> dict[str, tuple[int, ...]]:
    """The tensors that an optimizer keeps for a weight of this shape. Checkpoints hold these keys.

    For SOAP, `mean` and `square` are Adam's two moments, a `spread` is a covariance of the
    gradients, and a `basis` holds that covariance's eigenvectors.
    """
    if optimizer == "adam":
        return {"step": (), "exp_avg": tuple(shape), "exp_avg_sq": tuple(shape)}
    shapes = {"step": (), "mean": tuple(shape), "square": tuple(shape)}
    if len(shape) == 2 and max(shape) <= _MAX_ROTATED_SIZE:
        for side, size in zip(_SIDES, shape, strict=True):
            shapes |= {f"{side}_spread": (size, size), f"{side}_basis": (size, size)}
    return shapes


class Soap(torch.optim.Optimizer):
    """SOAP (Vyas et al., 2024): Adam, run in the eigenbasis of each weight matrix's gradients.

    Our inputs are strongly correlated and our layers small, so the rotation is cheap and helps.
    Both of Adam's moments are kept in that basis. Vectors and very large matrices get plain Adam.
    """

    def __init__(
        self, groups: Iterable[dict[str, Any]], lr: float, weight_decay: float = 0.0
    ) -> None:
        super().__init__(groups, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        moved = [(w, g) for g in self.param_groups for w in g["params"] if w.grad is not None]
        for weight, _ in moved:
            self.state[weight] = self.state[weight] or _initial_state(weight.grad)
        states = [self.state[weight] for weight, _ in moved]
        directions = _adam_directions(states, [weight.grad for weight, _ in moved])
        for (weight, group), state, direction in zip(moved, states, directions, strict=True):
            rate, shrink = group["lr"], 1 - group["lr"] * group["weight_decay"]
            if "rows_basis" in state:  # rotate the direction back, and step
                half_rotated = state["rows_basis"] @ direction
                weight.addmm_(half_rotated, state["columns_basis"].T, beta=shrink, alpha=-rate)
            else:
                weight.mul_(shrink).sub_(direction, alpha=rate)


def _initial_state(gradient: Tensor) -> dict[str, Tensor]:
    shapes = state_shapes("soap", gradient.shape)
    state = {key: gradient.new_zeros(shape) for key, shape in shapes.items()}
    for key in state:
        if key.endswith("basis"):
            state[key].fill_diagonal_(1)
    return state | {"step": torch.zeros(())}


def _adam_directions(states: list[dict[str, Tensor]], gradients: list[Tensor]) -> list[Tensor]:
    """Adam's step for each weight, in that weight's eigenbasis.

    Like torch's optimizers, it handles all weights in each call, because calls are a GPU's cost.
    """
    torch._foreach_add_([state["step"] for state in states], 1)
    steps = [int(state["step"]) for state in states]
    rotated = list(map(_rotate, states, gradients, steps))
    means, squares = ([state[key] for state in states] for key in ("mean", "square"))
    torch._foreach_lerp_(means, rotated, 1 - _BETA1)
    torch._foreach_lerp_(squares, torch._foreach_mul(rotated, rotated), 1 - _BETA2)
    bias_corrections = [(1 - _BETA1**step) ** 2 / (1 - _BETA2**step) for step in steps]
    denominators = torch._foreach_mul(squares, bias_corrections)
    torch._foreach_sqrt_(denominators)
    torch._foreach_add_(denominators, 1e-7)
    directions = list(torch._foreach_div(means, denominators))
    # A change of basis can leave a large first moment over a small second moment.
    torch._foreach_clamp_min_(directions, -3)
    torch._foreach_clamp_max_(directions, 3)
    return directions


def _rotate(state: dict[str, Tensor], gradient: Tensor, step: int) -> Tensor:
    """Update the covariances and bases if they are due, and return the gradient in those bases."""
    if "rows_basis" not in state:
        return gradient
    if step % _STEPS_PER_COVARIANCE_UPDATE == 0:
        decay = _BETA2**_STEPS_PER_COVARIANCE_UPDATE
        state["rows_spread"].addmm_(gradient, gradient.T, beta=decay)
        state["columns_spread"].addmm_(gradient.T, gradient, beta=decay)
    if step % _STEPS_PER_BASIS_UPDATE[gradient.device.type] == 0:
        _update_bases(state)
    return state["rows_basis"].T @ gradient @ state["columns_basis"]


def _update_bases(state: dict[str, Tensor]) -> None:
    """Take one step of power iteration. Each second moment stays with its own direction."""
    mean = state["rows_basis"] @ state["mean"] @ state["columns_basis"].T
    for axis, side in enumerate(_SIDES):
        basis = state[f"{side}_basis"]
        product = state[f"{side}_spread"] @ basis
        order = (basis * product).sum(0).argsort(descending=True)
        state["square"] = state["square"].index_select(axis, order)
        # Adding a little of the old basis keeps the directions that no gradient has reached.
        floor = 1e-6 * product.abs().max() + 1e-20
        new_basis = torch.linalg.qr((product + floor * basis).index_select(1, order)).Q
        # Rounding depends on the memory layout, so use the one that a resumed run would have.
        state[f"{side}_basis"] = new_basis.contiguous()
    state["mean"] = state["rows_basis"].T @ mean @ state["columns_basis"]
