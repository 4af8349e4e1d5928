"""Rewards, and the advantage of each decision of a hand."""

import torch
from torch import Tensor

from spades_env._core.layout import BIDDING, TABLE, Ints, Tables
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.neural.hand_values import write_values
from spades_env.training.device.kernel import device_kernel, field
from spades_env.training.rollout import Decisions

_BLIND_BONUS_FACTOR = 2
_RAREST_KEEP = 0.1


@device_kernel(dealt=TABLE, ended=TABLE)
def _rewards(
    first: int, last: int, dealt: Tables, ended: Tables, gained: Floats, out: Floats
) -> None:
    write_values(dealt[first:last], ended[first:last], gained[first:last], out[first:last])


def rewards(dealt: Tensor, finished: Tensor, chance_gained: Tensor) -> Tensor:
    """Side 0's value of each hand."""
    out = torch.empty_like(chance_gained)
    _rewards(len(out), dealt, finished, chance_gained, out)
    return out


@device_kernel()
def _gae(
    first: int, last: int, starts: Ints, values: Floats, ends: Floats, decay: Floats, out: Floats
) -> None:
    for hand in range(first, last):
        ahead = ends[hand]
        for index in range(starts[hand + 1] - 1, starts[hand] - 1, -1):
            out[index] = ahead - values[index]
            ahead = values[index] + decay[0] * out[index]


def gae(decisions: Decisions, values: Tensor, rewards: Tensor, gae_lambda: float) -> Tensor:
    """GAE along each hand's own decisions, whichever side made them.

    `rewards` are side 0's, by hand; `values` and the result are the mover's side's.
    """
    signs = 1 - 2 * (field(decisions.positions, "turn") & 1)
    hands = torch.arange(len(rewards) + 1, device=values.device)
    starts, out = torch.searchsorted(decisions.hands, hands), torch.empty_like(values)
    _gae(len(rewards), starts, signs * values, rewards, values.new_tensor([gae_lambda]), out)
    return signs * out


def explained_variance(decisions: Decisions, values: Tensor, rewards: Tensor) -> float | None:
    """Of the hands' real rewards: returns that are built on the values would flatter them."""
    errors = gae(decisions, values, rewards, gae_lambda=1)
    if len(errors) < 2 or not (variance := float((values + errors).var())):
        return None
    return 1 - float(errors.var()) / variance


def nil_bonuses(positions: Tensor, moves: Tensor, points: float) -> Tensor:
    """A reward for bidding nil. Without it early nils fail, and nobody learns to play them."""
    nils = (field(positions, "phase") == BIDDING) & (moves == 0)
    looked = field(positions, "looked").gather(1, field(positions, "turn").long()[:, None])[:, 0]
    return nils * torch.where(looked == 0, _BLIND_BONUS_FACTOR, 1) * (points / 100)


def keep_probs(advantages: Tensor, log_probs: Tensor, share: float) -> Tensor:
    """With what probability to learn from each decision, so as to keep about `share` of them.

    A decision's gradient is its advantage times 1 - p of its move, and most are tiny. Sampling by
    that size, with importance weights, saves work at little noise.
    """
    size = advantages.abs() * (1 - log_probs.exp()) + 1e-6
    if share == 1 or not len(size):
        return torch.ones_like(size)
    scale = share / size.mean()
    for _ in range(8):
        scale *= share / (scale * size).clamp(_RAREST_KEEP, 1).mean()
    return (scale * size).clamp(_RAREST_KEEP, 1)
