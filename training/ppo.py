"""The loss: PPO for the bidder and the card player, and regression for the networks that judge."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, mse_loss

from spades_env._core.jit import kernel
from spades_env._core.layout import Ints, Tables
from spades_env.agents.neural.blocks import BELIEF_CARDS, Floats
from spades_env.agents.neural.choices import Choices, encode
from spades_env.agents.neural.suits import write_belief_cards
from spades_env.rows import views_of
from spades_env.training.config import Config
from spades_env.training.networks import Networks
from spades_env.training.rollout import Decisions

_NO_CARD = -100  # the class that torch's cross-entropy skips
_BELIEF_STRIDE = 4  # neighbouring decisions teach the belief head much the same
_IMITATION_ENTROPY = 0.35  # leaves the copy unsure enough to explore


class Moves(NamedTuple):
    """One network's share of a minibatch."""

    choices: Choices
    chosen: Ints  # indices of options
    old_log_chances: Floats
    advantages: Floats
    weights: Floats  # these add up to one
    holders: Ints  # (decisions / stride, BELIEF_CARDS)


class Minibatch(NamedTuple):
    bids: Moves
    cards: Moves
    open_tables: Floats
    returns: Floats
    scores: Floats  # (2, hands, width)
    later_chances: Floats


def gather_moves(
    decisions: Decisions, advantages: Floats, kept: Floats, rows: Ints, bidding: bool
) -> Moves:
    """`kept` is the chance that each decision had of being among those learned from."""
    views, _ = views_of(decisions.positions, rows)
    choices = encode(views._tables, bidding, decisions.contexts.take(rows, axis=0))
    chosen = np.flatnonzero(choices.moves == decisions.moves[rows][choices.owners])
    holders, weights = _true_holders(decisions.positions, rows), np.reciprocal(kept[rows])
    weights /= weights.sum()
    return Moves(choices, chosen, decisions.log_chances[rows], advantages[rows], weights, holders)


@kernel
def _write_holders(positions: Tables, rows: Ints, holders: Ints) -> None:
    for index in range(len(rows)):
        table, cards = positions[rows[index]], holders[index]
        write_belief_cards(table, cards)
        for at in range(len(cards)):
            card, cards[at] = cards[at], _NO_CARD
            for offset in range(3):
                if card >= 0 and table.hands[(table.turn + offset + 1) & 3] >> card & 1:
                    cards[at] = offset


def _true_holders(positions: Tables, rows: Ints) -> Ints:
    rows = rows[::_BELIEF_STRIDE].copy()
    holders = np.empty((len(rows), BELIEF_CARDS), np.int64)
    _write_holders(positions, rows, holders)
    return holders


def _mean(values: Tensor) -> Tensor:
    """Zero for no values: with more minibatches than hands, some get none."""
    return values.sum() / max(values.numel(), 1)


def _log_softmax(logits: Tensor, owners: Tensor, decisions: int) -> Tensor:
    peaks = logits.new_zeros(decisions)
    peaks.scatter_reduce_(0, owners, logits.detach(), "amax", include_self=False)
    shifted = logits - peaks[owners]
    totals = logits.new_zeros(decisions).index_add(0, owners, shifted.exp())
    return shifted - totals.log().index_select(0, owners)


class Objective(nn.Module):
    """One module for the whole loss, so that DistributedDataParallel can wrap it."""

    def __init__(self, networks: Networks, config: Config) -> None:
        super().__init__()
        self.networks, self.config = networks, config

    def forward(
        self, batch: Minibatch, entropy: float, imitate: bool
    ) -> tuple[Tensor, dict[str, float]]:
        """The loss, and the figures to log."""
        networks, config = self.networks, self.config
        figures: dict[str, Tensor] = {}
        loss = networks.tensor(0.0)
        for role, moves in (("bidder", batch.bids), ("player", batch.cards)):
            logits, summary = networks.option_logits(moves.choices, role == "bidder")
            policy, spread, neglect, kl = self._policy_terms(logits, moves, imitate)
            factor = config.bid_entropy_factor if role == "bidder" else 1
            belief = self._belief_loss(summary, moves, role)
            loss = loss + policy - (_IMITATION_ENTROPY if imitate else factor * entropy) * spread
            loss = loss + factor * config.exploration * neglect + config.belief_weight * belief
            figures |= {f"loss/{role}": policy, f"entropy/{role}": spread, f"kl/{role}": kl}
            figures[f"loss/{role}_belief"] = belief

        values, returns = networks.critic_values(batch.open_tables), networks.tensor(batch.returns)
        value = _mean(mse_loss(values, returns, reduction="none"))
        odds, later = networks.match_logits(batch.scores), networks.tensor(batch.later_chances)
        match = _mean(binary_cross_entropy_with_logits(odds, later, reduction="none"))
        figures |= {"loss/value": value, "loss/match": match}
        loss = loss + value + match
        return loss, {name: float(figure.detach()) for name, figure in figures.items()}

    def _belief_loss(self, summary: Tensor, moves: Moves, role: str) -> Tensor:
        holders = self.networks.tensor(moves.holders)
        logits = self.networks.belief_logits(summary[::_BELIEF_STRIDE], role)
        weights = self.networks.tensor(moves.weights[::_BELIEF_STRIDE].copy())
        losses = cross_entropy(logits, holders, reduction="none").sum(dim=1)
        return losses @ weights / ((holders >= 0).sum(dim=1).float() @ weights).clamp(min=1e-9)

    def _policy_terms(
        self, logits: Tensor, moves: Moves, imitate: bool
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The policy's loss, entropy, neglect, and KL divergence from the one that played.

        Neglect is the options' mean negative log chance. Entropy's pull fades as a chance nears
        zero; this one's does not, so a move that failed early, such as nil, is tried again later.
        """
        tensor, decisions = self.networks.tensor, len(moves.chosen)
        owners, weights = tensor(moves.choices.owners), tensor(moves.weights)
        log_chances = _log_softmax(logits, owners, decisions)
        entropy = -(log_chances.exp() * log_chances) @ weights[owners]
        neglect = -log_chances @ (weights / tensor(np.diff(moves.choices.starts)))[owners]
        taken = log_chances.index_select(0, tensor(moves.chosen))
        if imitate:
            return -taken @ weights, entropy, neglect, tensor(0.0)
        log_ratio = taken - tensor(moves.old_log_chances)
        ratio, advantages, clip = log_ratio.exp(), tensor(moves.advantages), self.config.clip
        gain = torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)
        return -gain @ weights, entropy, neglect, (ratio - 1 - log_ratio) @ weights
