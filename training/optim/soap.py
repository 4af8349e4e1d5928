"""SOAP (Vyas et al., 2024): Adam, run in the eigenbasis of each weight matrix's gradients.

The inputs here are strongly correlated and the layers small, so the rotation is cheap and pays.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
_MEMORY = 0.99
_REFRESH_STEPS = {"cpu": 16, "cuda": 64}  # a GPU is slow at QR, beside its other work
_SIDES = ("rows", "columns")


def _refresh_bases(state: dict[str, Tensor]) -> None:
    """One step of power iteration, keeping each second moment with its direction."""
    for axis, side in enumerate(_SIDES):
        basis = state[f"{side}_basis"]
        stretched = state[f"{side}_spread"] @ basis
        order = (basis * stretched).sum(0).argsort(descending=True)
        state["square"] = state["square"].index_select(axis, order)
        # The added basis keeps directions that no gradient has reached from being lost.
        floor = 1e-6 * stretched.abs().max() + 1e-20
        state[f"{side}_basis"] = torch.linalg.qr((stretched + floor * basis)[:, order]).Q


def _first_state(gradient: Tensor) -> dict[str, Tensor]:
    state = {"step": torch.zeros(())}
    state["mean"], state["square"] = torch.zeros_like(gradient), torch.zeros_like(gradient)
    for side, size in zip(_SIDES, gradient.shape if gradient.ndim == 2 else (), strict=False):
        state[f"{side}_spread"] = gradient.new_zeros(size, size)
        state[f"{side}_basis"] = torch.eye(size, device=gradient.device)
    return state


def _turn(state: dict[str, Tensor], gradient: Tensor) -> tuple[Tensor, Tensor]:
    """Update the bases, and give the gradient and its mean in them."""
    if gradient.ndim != 2:
        return gradient, state["mean"]
    state["rows_spread"].addmm_(gradient, gradient.T, beta=_MEMORY)
    state["columns_spread"].addmm_(gradient.T, gradient, beta=_MEMORY)
    if int(state["step"]) % _REFRESH_STEPS[gradient.device.type] == 0:
        _refresh_bases(state)
    rows, columns = state["rows_basis"].T, state["columns_basis"]
    return rows @ gradient @ columns, rows @ state["mean"] @ columns


def _directions(states: list[dict[str, Tensor]], gradients: list[Tensor]) -> list[Tensor]:
    """All the weights at once, as torch's own optimizers go: on a GPU the calls are the cost."""
    torch._foreach_add_([state["step"] for state in states], 1)
    steps = [int(state["step"]) for state in states]
    torch._foreach_lerp_([state["mean"] for state in states], gradients, 1 - _MOMENTUM)
    turned, means = zip(*map(_turn, states, gradients), strict=True)
    squares = [state["square"] for state in states]
    torch._foreach_lerp_(squares, torch._foreach_mul(turned, turned), 1 - _MEMORY)
    sizes = torch._foreach_div(squares, [1 - _MEMORY**step for step in steps])
    torch._foreach_sqrt_(sizes)
    torch._foreach_add_(sizes, 1e-7)
    torch._foreach_mul_(sizes, [1 - _MOMENTUM**step for step in steps])
    directions = torch._foreach_div(means, sizes)
    # A turn of the basis can leave a large mean over a small second moment.
    torch._foreach_clamp_min_(directions, -3)
    torch._foreach_clamp_max_(directions, 3)
    return [
        state["rows_basis"] @ way @ state["columns_basis"].T if way.ndim == 2 else way
        for state, way in zip(states, directions, strict=True)
    ]


class Soap(torch.optim.Optimizer):
    def __init__(
        self, groups: Iterable[dict[str, Any]], lr: float, weight_decay: float = 0.0
    ) -> None:
        super().__init__(groups, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        weights, rates, shrinks = [], [], []
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    self.state[weight] = self.state[weight] or _first_state(weight.grad)
                    weights.append(weight)
                    rates.append(group["lr"])
                    shrinks.append(1 - group["lr"] * group["weight_decay"])
        directions = _directions([self.state[w] for w in weights], [w.grad for w in weights])
        torch._foreach_mul_(directions, rates)
        torch._foreach_mul_(weights, shrinks)
        torch._foreach_sub_(weights, directions)
