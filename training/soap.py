"""SOAP (Vyas et al., 2024): Adam, run in the eigenbasis of each weight matrix's gradients.

The inputs here are strongly correlated and the layers small, so the rotation is cheap and pays.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
_MEMORY = 0.99
_REFRESH_STEPS = 16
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


def _direction(state: dict[str, Tensor], gradient: Tensor) -> Tensor:
    is_matrix = gradient.ndim == 2
    if not state:
        state["step"] = torch.zeros(())
        state["mean"], state["square"] = torch.zeros_like(gradient), torch.zeros_like(gradient)
        for side, size in zip(_SIDES, gradient.shape if is_matrix else (), strict=False):
            state[f"{side}_spread"] = gradient.new_zeros(size, size)
            state[f"{side}_basis"] = torch.eye(size, device=gradient.device)
    state["step"] += 1
    step = int(state["step"])
    mean = state["mean"].lerp_(gradient, 1 - _MOMENTUM)
    if is_matrix:
        state["rows_spread"].addmm_(gradient, gradient.T, beta=_MEMORY)
        state["columns_spread"].addmm_(gradient.T, gradient, beta=_MEMORY)
        if step % _REFRESH_STEPS == 0:
            _refresh_bases(state)
        rows, columns = state["rows_basis"], state["columns_basis"]
        gradient, mean = rows.T @ gradient @ columns, rows.T @ mean @ columns
    square = state["square"].lerp_(gradient.square(), 1 - _MEMORY)
    direction = mean / (square / (1 - _MEMORY**step)).sqrt_().add_(1e-7)
    # A turn of the basis can leave a large mean over a small second moment.
    direction.div_(1 - _MOMENTUM**step).clamp_(-3, 3)
    return rows @ direction @ columns.T if is_matrix else direction


class Soap(torch.optim.Optimizer):
    def __init__(
        self, groups: Iterable[dict[str, Any]], lr: float, weight_decay: float = 0.0
    ) -> None:
        super().__init__(groups, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    weight.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.sub_(_direction(self.state[weight], weight.grad), alpha=group["lr"])
