"""Turning played hands into the minibatches that the loss reads."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from spades_env._core.layout import BIDDING, TABLE, Ints, Tables
from spades_env.agents.neural.features.inputs import BELIEF_CARDS
from spades_env.agents.neural.features.suits import write_belief_cards
from spades_env.training.advantages import Targets
from spades_env.training.config import Config
from spades_env.training.devices import device_kernel, table_field
from spades_env.training.input_tensors import PolicyTensors, encode_decisions, past_at, views_at
from spades_env.training.metrics import Stopwatch
from spades_env.training.rollout import Trajectories

BELIEF_STRIDE = 4  # neighbouring decisions teach the belief head much the same, so use one in four

_MIN_KEEP_PROB = 0.1
_IGNORE_INDEX = -100  # the class that torch's cross-entropy skips


class PolicyBatch(NamedTuple):
    """The bids, or the cards, of a minibatch."""

    inputs: PolicyTensors
    chosen: Tensor  # the index of each move among the options
    old_log_probs: Tensor
    advantages: Tensor
    weights: Tensor  # importance weights, which add up to one
    holders: Tensor  # (decisions / BELIEF_STRIDE, BELIEF_CARDS) the belief head's targets
    teacher_probs: Tensor | None = None  # of each option, in imitation


class Minibatch(NamedTuple):
    bids: PolicyBatch
    cards: PolicyBatch
    critic_inputs: Tensor
    returns: Tensor
    scores: Tensor
    final_win_probs: Tensor


def make_minibatches(
    played: Trajectories,
    targets: Targets,
    config: Config,
    roles: tuple[str, ...],
    rng: torch.Generator,
    watch: Stopwatch,
) -> Iterator[Minibatch]:
    """Normalise the advantages, sample the card decisions, and yield shuffled minibatches.

    Only the policies in `roles` get any decisions. Features are large, so each minibatch is encoded
    only when it is needed.
    """
    decisions = played.decisions
    bidding = table_field(decisions.positions, "phase") == BIDDING
    is_bid, is_card = bidding & ("bidder" in roles), ~bidding & ("player" in roles)
    learned = targets.advantages[is_bid | is_card]
    root_mean_square = (learned.square().sum() / max(len(learned), 1)).sqrt()
    advantages = targets.advantages / (root_mean_square + 1e-6)

    probs = torch.ones_like(advantages)
    if not decisions.are_imitated:
        log_probs = decisions.log_probs[is_card]
        probs[is_card] = keep_probs(advantages[is_card], log_probs, config.card_share)

    def shuffled(wanted: Tensor) -> Tensor:
        rows = wanted.nonzero()[:, 0]
        return rows[torch.randperm(len(rows), generator=rng, device=rng.device)]

    for _ in range(config.epochs):
        rolls = torch.rand(len(probs), generator=rng, device=rng.device)
        bids, cards = shuffled(is_bid), shuffled(is_card & (rolls < probs))
        for index in range(config.minibatches):
            # The critic's rows are in the order of the hands, so a stride takes some of each hand.
            part = slice(index, None, config.minibatches)
            with watch("features"):
                bid_batch = _policy_batch(played, advantages, probs, bids[part], bidding=True)
                card_batch = _policy_batch(played, advantages, probs, cards[part], bidding=False)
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
    played: Trajectories, advantages: Tensor, probs: Tensor, rows: Tensor, bidding: bool
) -> PolicyBatch:
    """Encode the decisions at `rows`. `probs` is each decision's probability of being sampled."""
    positions, hands, moves, log_probs, contexts, teacher_probs = played.decisions
    rows = rows.contiguous()
    inputs = encode_decisions(views_at(positions, rows), bidding, contexts.index_select(0, rows))
    inputs = inputs._replace(past=past_at(played.past, hands[rows]))
    chosen = (inputs.moves == moves[rows][inputs.owners]).nonzero()[:, 0]
    weights = probs[rows].reciprocal()
    weights /= weights.sum()
    holders = rows.new_empty(len(rows[::BELIEF_STRIDE]), BELIEF_CARDS)
    _write_holders(len(holders), positions, rows, holders)
    batch = PolicyBatch(inputs, chosen, log_probs[rows], advantages[rows], weights, holders)
    if played.decisions.are_imitated:
        return batch._replace(teacher_probs=teacher_probs[rows[inputs.owners], inputs.moves])
    return batch


@device_kernel(positions=TABLE)
def _write_holders(first: int, last: int, positions: Tables, rows: Ints, holders: Ints) -> None:
    """Write who holds each unseen card: 0 for the mover's left, 1 for partner, 2 for its right."""
    for index in range(first, last):
        table, slots = positions[rows[index * BELIEF_STRIDE]], holders[index]
        write_belief_cards(table, slots)  # each slot gets a card, which its holder then replaces
        for slot in range(len(slots)):
            card, slots[slot] = slots[slot], _IGNORE_INDEX
            for offset in range(3):
                if card >= 0 and table.hands[(table.turn + offset + 1) & 3] >> card & 1:
                    slots[slot] = offset
