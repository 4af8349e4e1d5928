"""One iteration of PPO, from top to bottom: the steps, the minibatches, and the loss.

Every iteration seeds its own generators, so it depends only on the checkpoint before it.
"""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, mse_loss

from spades_env._core.layout import BIDDING, TABLE, Ints, Tables
from spades_env.agents.calling import users_code
from spades_env.agents.neural.features.inputs import BELIEF_CARDS
from spades_env.agents.neural.features.suits import write_belief_cards
from spades_env.agents.neural.model import Model
from spades_env.training.advantages import Targets, Trajectories, estimate_targets
from spades_env.training.checkpoint import Checkpoint, RunProgress
from spades_env.training.config import Config
from spades_env.training.dealing import TrainingMatches
from spades_env.training.devices import Ranks, allow_tf32, device_kernel, table_field
from spades_env.training.input_tensors import PolicyTensors, encode_decisions, views_at
from spades_env.training.metrics import Stopwatch, play_metrics
from spades_env.training.networks import Networks, resetting_dead_units
from spades_env.training.optimizers import make_optimizer, optimizer_tensors
from spades_env.training.pool import PlayerPool
from spades_env.training.rollout import Decisions, Rollout

_WARM_UP_ITERATIONS = 10
_ITERATIONS_PER_PAST_MODEL = 100
_ITERATIONS_PER_UNIT_RESET = 25
_LAST_UNIT_RESET = 0.8  # a share of the budget: after it, a new unit would have no time to learn
_FROZEN_ROLES = {"both": (), "bidder": ("player",), "player": ("bidder",)}
_IMITATION_ENTROPY = 0.35  # keeps the imitating policy uncertain enough to explore afterwards
_MIN_KEEP_PROB = 0.1
_BELIEF_STRIDE = 4  # neighbouring decisions teach the belief head much the same, so use one in four
_IGNORE_INDEX = -100  # the class that torch's cross-entropy skips


class PolicyBatch(NamedTuple):
    """The bids, or the cards, of a minibatch."""

    inputs: PolicyTensors
    chosen: Tensor  # the index of each move among the options
    old_log_probs: Tensor
    advantages: Tensor
    weights: Tensor  # importance weights, which add up to one
    holders: Tensor  # (decisions / _BELIEF_STRIDE, BELIEF_CARDS) the belief head's targets


class Minibatch(NamedTuple):
    bids: PolicyBatch
    cards: PolicyBatch
    critic_inputs: Tensor
    returns: Tensor
    scores: Tensor
    final_win_probs: Tensor


class Learner:
    """The state of a run on one rank: networks, optimizer, pool and matches in progress."""

    def __init__(self, start: Checkpoint, ranks: Ranks) -> None:
        config = self.config = start.config
        self._start_model, self._ranks = start.model, ranks
        self.iteration, self.hands = start.progress.iterations, start.progress.hands
        torch.manual_seed(config.seed)
        self.networks = Networks.from_model(start.model, ranks.device)
        self._optimizer = make_optimizer(self.networks, config, start.optimizer)
        self.pool = PlayerPool(config, self.networks, start.past)
        self._loss = Loss(self.networks, config)
        self._parallel_loss = ranks.data_parallel(self._loss, bool(start.model.user_module))
        saved = start.matches[ranks.rank] if ranks.rank < len(start.matches) else {}
        self.matches = TrainingMatches(config, ranks.device, saved)
        self._torch_rng = torch.Generator(ranks.device)
        self._rollout = Rollout(self.pool.members, self._torch_rng, config.learn)
        self._last_batch: Minibatch | None = None
        self._weights = list(self.networks.parameters())

    def iterate(self, progress: float, watch: Stopwatch) -> dict[str, float]:
        """Play one hand at every table, learn from them, and return metrics by TensorBoard tag.

        `progress` is the share of the budget that is spent, which the schedules follow.
        """
        rng = np.random.default_rng([self.config.seed, self._ranks.rank, self.iteration])
        self._torch_rng.manual_seed(int(rng.integers(2**63)))
        torch.manual_seed(int(rng.integers(2**63)))  # a user's module may have dropout
        due = self.iteration % _ITERATIONS_PER_UNIT_RESET == 0 and progress <= _LAST_UNIT_RESET
        reset = resetting_dead_units(self.networks, self.config.learn, self._ranks, self.iteration)
        with allow_tf32(True), reset if due else nullcontext():
            return self._play_and_learn(progress, rng, watch)

    def _play_and_learn(
        self, progress: float, rng: np.random.Generator, watch: Stopwatch
    ) -> dict[str, float]:
        config, pool = self.config, self.pool
        from_scratch = not config.start_from
        imitate = from_scratch and self.hands < config.imitation_hands
        bonus = _anneal(config.nil_bonus, 0, self.hands / config.nil_bonus_hands) * from_scratch
        learn = "both" if imitate else config.learn
        if self.iteration % _ITERATIONS_PER_PAST_MODEL == 0 or not pool.past or imitate:
            pool.add_past_model(self.model(), np.random.default_rng([config.seed, self.iteration]))

        # 1. Deal, and play the hands.
        with watch("engine"):
            tables = self.matches.deal(rng)
            dealt = tables.clone()
        seating = pool.draw_seating(len(tables), rng)
        seats = torch.tensor(seating, device=tables.device)
        decisions = self._rollout.play(tables, seats, imitate, watch)

        # 2. Compute the rewards, advantages and returns.
        seat_kinds = seats.new_tensor(pool.kinds())[seats].index_select(0, decisions.hands)
        played = Trajectories(dealt, tables, decisions, seat_kinds)
        targets = estimate_targets(played, self.networks, config, bonus, self._torch_rng, watch)

        # 3. Take one epoch of gradient steps.
        batches = make_minibatches(decisions, targets, config, learn, self._torch_rng, watch)
        metrics = self._update(batches, progress, learn, imitate, watch)

        self.iteration += 1
        self.hands += len(tables) * self._ranks.size
        if targets.explained_variance is not None:
            metrics["critic/explained_variance"] = targets.explained_variance
        if imitate:  # the imitated bot made the moves, so the results are not the learner's
            return metrics
        return metrics | play_metrics(tables, seating, pool.names) | {"schedule/nil_bonus": bonus}

    def _update(
        self,
        batches: Iterator[Minibatch],
        progress: float,
        learn: str,
        imitate: bool,
        watch: Stopwatch,
    ) -> dict[str, float]:
        config = self.config
        scheduled = _anneal(config.entropy, config.final_entropy, progress)
        entropy_weight = _IMITATION_ENTROPY if imitate else scheduled
        rate = _anneal(config.learning_rate, config.final_learning_rate, progress)
        if config.start_from:  # a new optimizer's first steps would damage trained weights
            rate *= min((self.iteration + 1) / _WARM_UP_ITERATIONS, 1)
        for group in self._optimizer.param_groups:
            group["lr"] = rate * group["lr_factor"]
        logged = []
        self.networks.train()
        for batch in batches:
            with watch("network"):
                loss, metrics = self._parallel_loss(batch, entropy_weight, imitate)
                with (
                    users_code(f"cannot train {config.module}") if config.module else nullcontext()
                ):
                    loss.backward()
                    metrics["gradient/norm"] = self._step(_FROZEN_ROLES[learn])
            logged.append(torch.stack(list(metrics.values())))
        self.networks.eval()
        # Each rank has changed its own buffers, such as BatchNorm's, but a save holds the leader's.
        for buffer in self.networks.buffers():
            self._ranks.broadcast([buffer])
        self._last_batch = batch
        means = dict(zip(metrics, torch.stack(logged).mean(dim=0).tolist(), strict=True))
        return means | {"schedule/learning_rate": rate, "schedule/entropy_weight": entropy_weight}

    def _step(self, frozen_roles: tuple[str, ...]) -> Tensor:
        """Apply the gradient, and return its norm before any clipping."""
        for name, stack in self.networks.items():
            if name.startswith(frozen_roles):
                stack.zero_grad()
        weights = [weight for weight in self._weights if weight.grad is not None]
        norm = nn.utils.clip_grad_norm_(weights, self.config.max_grad_norm or float("inf"))
        # Only the leader steps, because SOAP's bases would differ between kinds of processor.
        if self._ranks.is_leader:
            with allow_tf32(False):  # SOAP's weaker directions would be lost in the rounding
                self._optimizer.step()
        self._ranks.broadcast(weights)
        self._optimizer.zero_grad()
        return norm

    def model(self) -> Model:
        return replace(self._start_model, weights=self.networks.export())

    def checkpoint(self, progress: RunProgress, snapshot: bool) -> Checkpoint:
        """The whole run's state. Every rank must call this together."""
        optimizer = optimizer_tensors(self._optimizer, self.networks)
        matches = self._ranks.gather(self.matches.state())
        return Checkpoint(
            self.config, self.model(), progress, self.pool.past, optimizer, matches, snapshot
        )

    @torch.no_grad()
    def is_finite(self) -> bool:
        """Whether the weights, the optimizer's state and a freshly computed loss are all finite."""
        numbers: list[Tensor] = [*self.networks.parameters()]
        numbers += [value for state in self._optimizer.state.values() for value in state.values()]
        if self._last_batch:
            numbers.append(self._loss(self._last_batch, 0, True)[0])
        return all(bool(tensor.isfinite().all()) for tensor in numbers)


def _anneal(first: float, final: float, progress: float) -> float:
    return first + (final - first) * min(progress, 1.0)


def make_minibatches(
    decisions: Decisions,
    targets: Targets,
    config: Config,
    learn: str,
    rng: torch.Generator,
    watch: Stopwatch,
) -> Iterator[Minibatch]:
    """Normalise the advantages, sample the card decisions, and yield shuffled minibatches.

    Only the roles in `learn` get any decisions. Features are large, so each minibatch is encoded
    only when it is needed.
    """
    bidding = table_field(decisions.positions, "phase") == BIDDING
    is_bid, is_card = bidding & (learn != "player"), ~bidding & (learn != "bidder")
    learned = targets.advantages[is_bid | is_card]
    root_mean_square = (learned.square().sum() / max(len(learned), 1)).sqrt()
    advantages = targets.advantages / (root_mean_square + 1e-6)

    probs = torch.ones_like(advantages)
    if decisions.log_probs.any():  # imitated moves have no probabilities, and are all kept
        log_probs = decisions.log_probs[is_card]
        probs[is_card] = keep_probs(advantages[is_card], log_probs, config.card_share)

    def shuffled(wanted: Tensor) -> Tensor:
        rows = wanted.nonzero()[:, 0]
        return rows[torch.randperm(len(rows), generator=rng, device=rng.device)]

    bids = shuffled(is_bid)
    cards = shuffled(is_card & (torch.rand(len(probs), generator=rng, device=rng.device) < probs))

    for index in range(config.minibatches):
        # The critic's rows are in the order of the hands, so a stride takes a little of each hand.
        part = slice(index, None, config.minibatches)
        with watch("features"):
            bid_batch = _policy_batch(decisions, advantages, probs, bids[part], bidding=True)
            card_batch = _policy_batch(decisions, advantages, probs, cards[part], bidding=False)
        yield Minibatch(
            bid_batch,
            card_batch,
            targets.critic_inputs[part],
            targets.returns[part],
            targets.scores[:, part],
            targets.final_win_probs[part],
        )


def keep_probs(advantages: Tensor, log_probs: Tensor, share: float) -> Tensor:
    """The probability of learning from each decision, scaled to keep about `share` of them.

    A decision's gradient is its advantage times 1 - p, where p is the probability of its move, and
    most are tiny. Sampling by that size, with importance weights, saves work and adds little noise.
    """
    size = advantages.abs() * (1 - log_probs.exp()) + 1e-6
    if share == 1 or not len(size):
        return torch.ones_like(size)
    scale = share / size.mean()
    for _ in range(8):  # clamping moves the mean, so the scale is found by iteration
        scale *= share / (scale * size).clamp(_MIN_KEEP_PROB, 1).mean()
    return (scale * size).clamp(_MIN_KEEP_PROB, 1)


def _policy_batch(
    decisions: Decisions, advantages: Tensor, probs: Tensor, rows: Tensor, bidding: bool
) -> PolicyBatch:
    """Encode the decisions at `rows`. `probs` is each decision's probability of being sampled."""
    positions, _, moves, log_probs, contexts = decisions
    rows = rows.contiguous()
    inputs = encode_decisions(views_at(positions, rows), bidding, contexts.index_select(0, rows))
    chosen = (inputs.moves == moves[rows][inputs.owners]).nonzero()[:, 0]
    weights = probs[rows].reciprocal()
    weights /= weights.sum()
    holders = rows.new_empty(len(rows[::_BELIEF_STRIDE]), BELIEF_CARDS)
    _write_holders(len(holders), positions, rows, holders)
    return PolicyBatch(inputs, chosen, log_probs[rows], advantages[rows], weights, holders)


@device_kernel(positions=TABLE)
def _write_holders(first: int, last: int, positions: Tables, rows: Ints, holders: Ints) -> None:
    """Write who holds each unseen card: 0 for the mover's left, 1 for partner, 2 for its right."""
    for index in range(first, last):
        table, slots = positions[rows[index * _BELIEF_STRIDE]], holders[index]
        write_belief_cards(table, slots)  # each slot gets a card, which its holder then replaces
        for slot in range(len(slots)):
            card, slots[slot] = slots[slot], _IGNORE_INDEX
            for offset in range(3):
                if card >= 0 and table.hands[(table.turn + offset + 1) & 3] >> card & 1:
                    slots[slot] = offset


class Loss(nn.Module):
    """The loss of all the networks. It is a module so that DistributedDataParallel can wrap it."""

    def __init__(self, networks: Networks, config: Config) -> None:
        super().__init__()
        self.networks, self.config = networks, config

    def forward(
        self, batch: Minibatch, entropy_weight: float, imitate: bool
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """Return the loss, and the metrics to log."""
        networks, config = self.networks, self.config
        metrics: dict[str, Tensor] = {}
        loss = batch.returns.new_zeros(())
        for role, moves in (("bidder", batch.bids), ("player", batch.cards)):
            logits, hidden = networks.option_logits(moves.inputs, role == "bidder", _BELIEF_STRIDE)
            terms = policy_terms(logits, moves, config.clip, imitate)
            belief = _belief_loss(networks.belief_logits(hidden, role), moves)
            factor = config.bid_entropy_factor if role == "bidder" else 1
            weight = entropy_weight if imitate else factor * entropy_weight
            loss = loss + terms.loss - weight * terms.entropy + config.belief_weight * belief
            # The entropy's gradient vanishes as a probability nears zero. This term's does not, so
            # a move that failed early in training, such as nil, is tried again later.
            loss = loss + factor * config.exploration * terms.uniform_cross_entropy
            if imitate or config.learn in ("both", role):
                metrics |= {
                    f"loss/{role}": terms.loss,
                    f"loss/{role}_belief": belief,
                    f"entropy/{role}": terms.entropy,
                }
            if not imitate and config.learn in ("both", role):
                metrics |= {
                    f"kl/{role}": terms.approx_kl,
                    f"clip_fraction/{role}": terms.clip_fraction,
                }

        values = networks.critic_values(batch.critic_inputs)
        value_loss = _mean(mse_loss(values, batch.returns, reduction="none"))
        logits, win_probs = networks.match_logits(batch.scores), batch.final_win_probs
        match_loss = _mean(binary_cross_entropy_with_logits(logits, win_probs, reduction="none"))
        metrics |= {"loss/value": value_loss, "loss/match": match_loss}
        loss = loss + value_loss + match_loss
        return loss, {name: metric.detach() for name, metric in metrics.items()}


class PolicyTerms(NamedTuple):
    loss: Tensor
    entropy: Tensor
    uniform_cross_entropy: Tensor  # the mean negative log probability of a decision's options
    approx_kl: Tensor  # from the policy that played the hands
    clip_fraction: Tensor


def policy_terms(logits: Tensor, moves: PolicyBatch, clip: float, imitate: bool) -> PolicyTerms:
    """PPO's clipped loss, or cross-entropy while imitating. Each term is a weighted mean."""
    owners, weights = moves.inputs.owners, moves.weights
    log_probs = _log_softmax_by_decision(logits, owners, len(moves.chosen))
    entropy = -(log_probs.exp() * log_probs) @ weights[owners]
    uniform = -log_probs @ (weights / moves.inputs.starts.diff())[owners]
    new_log_probs = log_probs.index_select(0, moves.chosen)
    if imitate:
        return PolicyTerms(-new_log_probs @ weights, entropy, uniform, *logits.new_zeros(2))
    log_ratio = new_log_probs - moves.old_log_probs
    ratio, advantages = log_ratio.exp(), moves.advantages
    surrogate = torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)
    kl, clipped = ratio - 1 - log_ratio, ((ratio - 1).abs() > clip).float()
    return PolicyTerms(-surrogate @ weights, entropy, uniform, kl @ weights, clipped @ weights)


def _log_softmax_by_decision(logits: Tensor, owners: Tensor, decisions: int) -> Tensor:
    peaks = logits.new_zeros(decisions)
    peaks.scatter_reduce_(0, owners, logits.detach(), "amax", include_self=False)
    shifted = logits - peaks[owners]
    totals = logits.new_zeros(decisions).index_add(0, owners, shifted.exp())
    return shifted - totals.log().index_select(0, owners)


def _belief_loss(logits: Tensor, moves: PolicyBatch) -> Tensor:
    """The mean cross-entropy of an unseen card's holder."""
    holders, weights = moves.holders, moves.weights[::_BELIEF_STRIDE]
    losses = cross_entropy(logits, holders, reduction="none").sum(dim=1)
    return losses @ weights / ((holders >= 0).sum(dim=1).float() @ weights).clamp(min=1e-9)


def _mean(values: Tensor) -> Tensor:
    """The mean, or zero of no values: with more minibatches than hands, some are empty."""
    return values.sum() / max(values.numel(), 1)
