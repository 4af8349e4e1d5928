"""The loss of all the networks on one minibatch."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, mse_loss

from spades_env.agents.neural.architecture import MODULE
from spades_env.training.config import Config
from spades_env.training.hooks import LossInputs, call_loss
from spades_env.training.minibatches import BELIEF_STRIDE, Minibatch, PolicyBatch
from spades_env.training.networks import Networks


class Schedule(NamedTuple):
    """What the loss needs to know of the point that a run has reached."""

    progress: float = 0.0  # the share of the budget that is spent
    bid_entropy: float = 0.0  # the weight of the entropy bonus
    card_entropy: float = 0.0


class Loss(nn.Module):
    """It is a module so that DistributedDataParallel can wrap it."""

    def __init__(
        self,
        networks: Networks,
        config: Config,
        reference: Networks | None = None,
        users_loss: Callable[[LossInputs], object] | None = None,
    ) -> None:
        super().__init__()
        self.networks, self.config = networks, config
        # These are kept as functions, so that they are no part of the module that is trained.
        self._reference_logits = reference.option_logits if reference else None
        self._users_loss = partial(users_loss) if users_loss else None

    def forward(self, batch: Minibatch, schedule: Schedule) -> tuple[Tensor, dict[str, Tensor]]:
        """Return the loss, and the metrics to log."""
        networks = self.networks
        values = networks.critic_values(batch.critic_inputs)
        value_loss = _mean(mse_loss(values, batch.returns, reduction="none"))
        logits, win_probs = networks.match_logits(batch.scores), batch.final_win_probs
        match_loss = _mean(binary_cross_entropy_with_logits(logits, win_probs, reduction="none"))
        loss = value_loss + match_loss
        metrics = {"loss/value": value_loss, "loss/match": match_loss}
        for role, moves in (("bidder", batch.bids), ("player", batch.cards)):
            policy_loss, policy_metrics = self._policy_loss(role, moves, schedule)
            loss = loss + policy_loss
            if len(moves.chosen):
                metrics |= policy_metrics
        return loss, {name: metric.detach() for name, metric in metrics.items()}

    def _policy_loss(
        self, role: str, moves: PolicyBatch, schedule: Schedule
    ) -> tuple[Tensor, dict[str, Tensor]]:
        networks, config, bidding = self.networks, self.config, role == "bidder"
        logits, hidden = networks.option_logits(moves.inputs, bidding, BELIEF_STRIDE)
        log_probs = option_log_probs(logits, moves)
        option_weights = moves.weights[moves.inputs.owners]

        if moves.teacher_probs is None:
            loss, kl, clip_fraction = clipped_loss(log_probs, moves, config.clip)
            metrics = {f"kl/{role}": kl, f"clip_fraction/{role}": clip_fraction}
        else:
            loss = -(moves.teacher_probs * log_probs) @ option_weights
            agrees = _best_options(logits, moves) == _best_options(moves.teacher_probs, moves)
            metrics = {f"accuracy/{role}": agrees.float() @ moves.weights}
        entropy = -(log_probs.exp() * log_probs) @ option_weights
        belief = _belief_loss(networks.belief_logits(hidden, role), moves)
        metrics |= {f"loss/{role}": loss, f"entropy/{role}": entropy, f"loss/{role}_belief": belief}
        entropy_weight = schedule.bid_entropy if bidding else schedule.card_entropy
        loss = loss - entropy_weight * entropy + config.belief_weight * belief

        # The entropy's gradient vanishes as a probability nears zero. This term's does not, so a
        # move that failed early in training, such as nil, is tried again later.
        uniform_weights = option_weights / moves.inputs.starts.diff()[moves.inputs.owners]
        exploration = config.exploration * (config.bid_entropy_factor if bidding else 1)
        loss = loss - exploration * log_probs @ uniform_weights

        if self._reference_logits:
            with torch.no_grad():
                fixed = option_log_probs(self._reference_logits(moves.inputs, bidding)[0], moves)
            divergence = (log_probs.exp() * (log_probs - fixed)) @ option_weights
            metrics[f"reference_kl/{role}"] = divergence
            loss = loss + config.kl_weight * divergence
        if self._users_loss and len(moves.chosen):
            module = networks[MODULE] if networks.user_module else None
            inputs = LossInputs(role, moves, log_probs, module, schedule.progress)
            added, curves = call_loss(self._users_loss, config.loss, inputs)
            metrics |= curves | {f"loss/{role}_added": added}
            loss = loss + added
        return loss, metrics


def clipped_loss(
    log_probs: Tensor, moves: PolicyBatch, clip: float
) -> tuple[Tensor, Tensor, Tensor]:
    """PPO's loss, the KL divergence from the policy that played, and the share that is clipped."""
    log_ratio = log_probs.index_select(0, moves.chosen) - moves.old_log_probs
    ratio, advantages, weights = log_ratio.exp(), moves.advantages, moves.weights
    surrogate = torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)
    kl, clipped = ratio - 1 - log_ratio, ((ratio - 1).abs() > clip).float()
    return -surrogate @ weights, kl @ weights, clipped @ weights


def option_log_probs(logits: Tensor, moves: PolicyBatch) -> Tensor:
    """A log-softmax over each decision's options."""
    owners = moves.inputs.owners
    shifted = logits - _by_decision(logits.detach(), moves, "amax")[owners]
    totals = logits.new_zeros(len(moves.chosen)).index_add(0, owners, shifted.exp())
    return shifted - totals.log().index_select(0, owners)


def _best_options(scores: Tensor, moves: PolicyBatch) -> Tensor:
    """The index of each decision's first option with its highest score."""
    is_best = scores == _by_decision(scores.detach(), moves, "amax")[moves.inputs.owners]
    indices = torch.arange(len(scores), device=scores.device)
    return _by_decision(indices.where(is_best, len(scores)), moves, "amin")


def _by_decision(values: Tensor, moves: PolicyBatch, reduction: str) -> Tensor:
    reduced = values.new_zeros(len(moves.chosen))
    return reduced.scatter_reduce_(0, moves.inputs.owners, values, reduction, include_self=False)


def _belief_loss(logits: Tensor, moves: PolicyBatch) -> Tensor:
    """The mean cross-entropy of an unseen card's holder."""
    holders, weights = moves.holders, moves.weights[::BELIEF_STRIDE]
    losses = cross_entropy(logits, holders, reduction="none").sum(dim=1)
    return losses @ weights / ((holders >= 0).sum(dim=1).float() @ weights).clamp(min=1e-9)


def _mean(values: Tensor) -> Tensor:
    """The mean, or zero of no values: with more minibatches than hands, some are empty."""
    return values.sum() / max(values.numel(), 1)
