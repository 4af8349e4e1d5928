"""Rewards, and their credit to each decision of a hand."""

import numpy as np

from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, Ints, Tables
from spades_env.agents.neural.blocks import Floats
from spades_env.training.rollout import Decisions

_BLIND_BONUS_FACTOR = 2
_RAREST_KEEP = 0.1


@kernel
def _write_advantages(
    hands: Ints, signs: Floats, values: Floats, ahead: Floats, smoothing: float, out: Floats
) -> None:
    for index in range(len(hands) - 1, -1, -1):
        hand, sign = hands[index], signs[index]
        out[index] = sign * ahead[hand] - values[index]
        ahead[hand] = smoothing * ahead[hand] + (1 - smoothing) * sign * values[index]


def advantages(decisions: Decisions, values: Floats, rewards: Floats, smoothing: float) -> Floats:
    """GAE along each hand's own decisions, whichever side made them.

    `rewards` are side 0's, by hand; `values` and the result are the mover's side's.
    """
    signs = (1 - 2 * (decisions.positions["turn"] & 1)).astype(np.float32)
    out = np.empty_like(values)
    _write_advantages(decisions.hands, signs, values, rewards.copy(), smoothing, out)
    return out


def nil_bonuses(positions: Tables, moves: Ints, points: float) -> Floats:
    """A reward for bidding nil. Without it early nils fail, and nobody learns to play them."""
    nils = (positions["phase"] == BIDDING) & (moves == 0)
    blind = positions["looked"][np.arange(len(moves)), positions["turn"]] == 0
    return (nils * np.where(blind, _BLIND_BONUS_FACTOR, 1) * points / 100).astype(np.float32)


def keep_chances(advantages: Floats, log_chances: Floats, share: float) -> Floats:
    """With what chance to learn from each decision, so as to keep about `share` of them.

    A decision's gradient is its advantage times the doubt about its move, and most are tiny.
    Sampling by that size, and weighting by one over the chance, saves work at little noise.
    """
    size = np.abs(advantages) * (1 - np.exp(log_chances)) + 1e-6
    if share == 1 or not len(size):
        return np.ones_like(size)
    scale = share / size.mean()
    for _ in range(8):
        scale *= share / np.clip(scale * size, _RAREST_KEEP, 1).mean()
    return np.clip(scale * size, _RAREST_KEEP, 1).astype(np.float32)
