"""The loss: PPO for the bidder and the card player, and regression for the networks that judge."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, mse_loss

from spades_env._core.layout import TABLE, Ints, Tables
from spades_env.agents.neural.features.inputs import BELIEF_CARDS
from spades_env.agents.neural.features.suits import write_belief_cards
from spades_env.training.config import Config
from spades_env.training.device.kernel import device_kernel
from spades_env.training.features import Choices, encode, views_at
from spades_env.training.networks import Networks
from spades_env.training.rollout import Decisions

_NO_CARD = -100  # the class that torch's cross-entropy skips
_BELIEF_STRIDE = 4  # neighbouring decisions teach the belief head much the same
_IMITATION_ENTROPY = 0.35  # leaves the copy unsure enough to explore


class Moves(NamedTuple):
    """One network's share of a minibatch."""

    choices: Choices
    chosen: Tensor  # indices of options
    old_log_probs: Tensor
    advantages: Tensor
    weights: Tensor  # these add up to one
    holders: Tensor  # (decisions / stride, BELIEF_CARDS)


class PolicyTerms(NamedTuple):
    loss: Tensor
    entropy: Tensor
    neglect: Tensor  # the options' mean negative log probability
    kl: Tensor  # from the policy that played
    clip_fraction: Tensor


class Minibatch(NamedTuple):
    bids: Moves
    cards: Moves
    open_tables: Tensor
    returns: Tensor
    scores: Tensor  # (2, hands, width)
    later_win_probs: Tensor


def gather_moves(
    decisions: Decisions, advantages: Tensor, kept: Tensor, rows: Tensor, bidding: bool
) -> Moves:
    """`kept` is the probability that each decision had of being among those learned from."""
    positions, _, moves, log_probs, contexts = decisions
    choices = encode(views_at(positions, rows), bidding, contexts.index_select(0, rows))
    chosen = (choices.moves == moves[rows][choices.owners]).nonzero()[:, 0]
    holders, weights = _true_holders(positions, rows), kept[rows].reciprocal()
    weights /= weights.sum()
    return Moves(choices, chosen, log_probs[rows], advantages[rows], weights, holders)


@device_kernel(positions=TABLE)
def _write_holders(first: int, last: int, positions: Tables, rows: Ints, holders: Ints) -> None:
    for index in range(first, last):
        table, cards = positions[rows[index * _BELIEF_STRIDE]], holders[index]
        write_belief_cards(table, cards)
        for at in range(len(cards)):
            card, cards[at] = cards[at], _NO_CARD
            for offset in range(3):
                if card >= 0 and table.hands[(table.turn + offset + 1) & 3] >> card & 1:
                    cards[at] = offset


def _true_holders(positions: Tensor, rows: Tensor) -> Tensor:
    holders = rows.new_empty(len(rows[::_BELIEF_STRIDE]), BELIEF_CARDS)
    _write_holders(len(holders), positions, rows, holders)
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


def policy_terms(logits: Tensor, moves: Moves, clip: float, imitate: bool) -> PolicyTerms:
    """PPO's clipped objective, or cross-entropy while imitating."""
    owners, weights, decisions = moves.choices.owners, moves.weights, len(moves.chosen)
    log_probs = _log_softmax(logits, owners, decisions)
    entropy = -(log_probs.exp() * log_probs) @ weights[owners]
    neglect = -log_probs @ (weights / moves.choices.starts.diff())[owners]
    taken = log_probs.index_select(0, moves.chosen)
    if imitate:
        return PolicyTerms(-taken @ weights, entropy, neglect, *logits.new_zeros(2))
    log_ratio = taken - moves.old_log_probs
    ratio, advantages = log_ratio.exp(), moves.advantages
    gain = torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)
    kl, clipped = ratio - 1 - log_ratio, ((ratio - 1).abs() > clip).float()
    return PolicyTerms(-gain @ weights, entropy, neglect, kl @ weights, clipped @ weights)


class Objective(nn.Module):
    """One module for the whole loss, so that DistributedDataParallel can wrap it."""

    def __init__(self, networks: Networks, config: Config) -> None:
        super().__init__()
        self.networks, self.config = networks, config

    def forward(
        self, batch: Minibatch, entropy_weight: float, imitate: bool
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """The loss, and the figures to log."""
        networks, config = self.networks, self.config
        figures: dict[str, Tensor] = {}
        loss = batch.returns.new_zeros(())
        for role, moves in (("bidder", batch.bids), ("player", batch.cards)):
            logits, summary = networks.option_logits(
                moves.choices, role == "bidder", _BELIEF_STRIDE
            )
            terms = policy_terms(logits, moves, config.clip, imitate)
            belief = self._belief_loss(summary, moves, role)
            factor = config.bid_entropy_factor if role == "bidder" else 1
            weight = _IMITATION_ENTROPY if imitate else factor * entropy_weight
            loss = loss + terms.loss - weight * terms.entropy + config.belief_weight * belief
            # Entropy's pull fades as a probability nears zero. Neglect's does not, so a move that
            # failed early, such as nil, is tried again later.
            loss = loss + factor * config.exploration * terms.neglect
            if imitate or config.learn in ("both", role):
                figures |= {
                    f"loss/{role}": terms.loss,
                    f"loss/{role}_belief": belief,
                    f"entropy/{role}": terms.entropy,
                    f"kl/{role}": terms.kl,
                    f"clip_fraction/{role}": terms.clip_fraction,
                }

        values = networks.critic_values(batch.open_tables)
        value = _mean(mse_loss(values, batch.returns, reduction="none"))
        odds, later = networks.match_logits(batch.scores), batch.later_win_probs
        match = _mean(binary_cross_entropy_with_logits(odds, later, reduction="none"))
        figures |= {"loss/value": value, "loss/match": match}
        loss = loss + value + match
        return loss, {name: figure.detach() for name, figure in figures.items()}

    def _belief_loss(self, summary: Tensor, moves: Moves, role: str) -> Tensor:
        holders, weights = moves.holders, moves.weights[::_BELIEF_STRIDE]
        logits = self.networks.belief_logits(summary, role)
        losses = cross_entropy(logits, holders, reduction="none").sum(dim=1)
        return losses @ weights / ((holders >= 0).sum(dim=1).float() @ weights).clamp(min=1e-9)
