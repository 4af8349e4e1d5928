"""SOAP (Vyas et al., 2024): Adam, run in the eigenbasis of each weight matrix's gradients.

The inputs here are strongly correlated and the layers small, so the rotation is cheap and pays.
Both of Adam's moments are kept in the basis. Weights that are no small matrix get plain Adam.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
_MEMORY = 0.99
_REFRESH_STEPS = {"cpu": 16, "cuda": 64}  # a GPU is slow at QR, beside its other work
_COVARIANCE_STEPS = 4  # the bases turn slowly, so a sample of the gradients finds them
_LONGEST_SIDE = 2048
_SIDES = ("rows", "columns")


def state_shapes(shape: Sequence[int]) -> dict[str, tuple[int, ...]]:
    """What is kept for a weight. A `spread` is a covariance of the gradients."""
    shapes = {"step": (), "mean": tuple(shape), "square": tuple(shape)}
    if len(shape) == 2 and max(shape) <= _LONGEST_SIDE:
        for side, size in zip(_SIDES, shape, strict=True):
            shapes |= {f"{side}_spread": (size, size), f"{side}_basis": (size, size)}
    return shapes


def _first_state(gradient: Tensor) -> dict[str, Tensor]:
    state = {key: gradient.new_zeros(shape) for key, shape in state_shapes(gradient.shape).items()}
    for key in state:
        if key.endswith("basis"):
            state[key].fill_diagonal_(1)
    return state | {"step": torch.zeros(())}


def _refresh_bases(state: dict[str, Tensor]) -> None:
    """One step of power iteration, keeping each second moment with its direction."""
    mean = state["rows_basis"] @ state["mean"] @ state["columns_basis"].T
    for axis, side in enumerate(_SIDES):
        basis = state[f"{side}_basis"]
        stretched = state[f"{side}_spread"] @ basis
        order = (basis * stretched).sum(0).argsort(descending=True)
        state["square"] = state["square"].index_select(axis, order)
        # The added basis keeps directions that no gradient has reached from being lost.
        floor = 1e-6 * stretched.abs().max() + 1e-20
        # Laid out as a restored one is: the order of a product's sums follows the layout.
        turned = torch.linalg.qr((stretched + floor * basis).index_select(1, order)).Q
        state[f"{side}_basis"] = turned.contiguous()
    state["mean"] = state["rows_basis"].T @ mean @ state["columns_basis"]


def _turn(state: dict[str, Tensor], gradient: Tensor, step: int) -> Tensor:
    """Update the bases, and give the gradient in them."""
    if "rows_basis" not in state:
        return gradient
    if step % _COVARIANCE_STEPS == 0:
        state["rows_spread"].addmm_(gradient, gradient.T, beta=_MEMORY**_COVARIANCE_STEPS)
        state["columns_spread"].addmm_(gradient.T, gradient, beta=_MEMORY**_COVARIANCE_STEPS)
    if step % _REFRESH_STEPS[gradient.device.type] == 0:
        _refresh_bases(state)
    return state["rows_basis"].T @ gradient @ state["columns_basis"]


def _directions(states: list[dict[str, Tensor]], gradients: list[Tensor]) -> list[Tensor]:
    """All the weights at once, as torch's own optimizers go: on a GPU the calls are the cost."""
    torch._foreach_add_([state["step"] for state in states], 1)
    steps = [int(state["step"]) for state in states]
    turned = list(map(_turn, states, gradients, steps))
    means, squares = ([state[key] for state in states] for key in ("mean", "square"))
    torch._foreach_lerp_(means, turned, 1 - _MOMENTUM)
    torch._foreach_lerp_(squares, torch._foreach_mul(turned, turned), 1 - _MEMORY)
    unbias = [(1 - _MOMENTUM**step) ** 2 / (1 - _MEMORY**step) for step in steps]
    sizes = torch._foreach_mul(squares, unbias)
    torch._foreach_sqrt_(sizes)
    torch._foreach_add_(sizes, 1e-7)
    directions = list(torch._foreach_div(means, sizes))
    # A turn of the basis can leave a large mean over a small second moment.
    torch._foreach_clamp_min_(directions, -3)
    torch._foreach_clamp_max_(directions, 3)
    return directions


class Soap(torch.optim.Optimizer):
    def __init__(
        self, groups: Iterable[dict[str, Any]], lr: float, weight_decay: float = 0.0
    ) -> None:
        super().__init__(groups, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        moved = [(w, g) for g in self.param_groups for w in g["params"] if w.grad is not None]
        for weight, _ in moved:
            self.state[weight] = self.state[weight] or _first_state(weight.grad)
        states = [self.state[weight] for weight, _ in moved]
        directions = _directions(states, [weight.grad for weight, _ in moved])
        for (weight, group), state, direction in zip(moved, states, directions, strict=True):
            rate, shrink = group["lr"], 1 - group["lr"] * group["weight_decay"]
            if "rows_basis" in state:
                half_turned = state["rows_basis"] @ direction
                weight.addmm_(half_turned, state["columns_basis"].T, beta=shrink, alpha=-rate)
            else:
                weight.mul_(shrink).sub_(direction, alpha=rate)
