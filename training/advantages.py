"""From finished hands to what the networks learn from: rewards, advantages and returns."""

from typing import NamedTuple

import torch
from torch import Tensor

from spades_env._core.layout import BIDDING, NOBODY, TABLE, Floats, Ints, Tables
from spades_env.agents.neural.network import write_hand_values
from spades_env.training.config import Config
from spades_env.training.devices import device_kernel, table_field
from spades_env.training.input_tensors import encode_for_critic, encode_scores
from spades_env.training.metrics import Stopwatch
from spades_env.training.networks import Networks
from spades_env.training.rollout import Decisions

# How many positions the critic reads at a time: what fits in a CPU's cache, or fills a GPU.
_CRITIC_BATCH = {"cpu": 1024, "cuda": 2**18}
_BLIND_NIL_BONUS_FACTOR = 2


class Trajectories(NamedTuple):
    """One iteration's hands."""

    dealt: Tensor  # the tables before the first bid
    finished: Tensor  # the tables after the last card
    decisions: Decisions
    seat_kinds: Tensor  # (decisions, 4) who sat in each seat, as in `PlayerPool.kinds`


class Targets(NamedTuple):
    advantages: Tensor  # of every decision, with the nil bonus
    critic_inputs: Tensor  # of the sample of decisions that the critic learns from
    returns: Tensor  # of that sample
    scores: Tensor  # (2, hands, width) the match model's input at the start of each hand
    final_win_probs: Tensor  # side 0's chance in the match at the end of each hand
    explained_variance: float | None


@torch.no_grad()
def estimate_targets(
    played: Trajectories,
    networks: Networks,
    config: Config,
    nil_bonus: float,
    rng: torch.Generator,
    watch: Stopwatch,
) -> Targets:
    """Work out each hand's reward, and from it the targets of all the networks.

    docs/training.md gives the reward as an equation. The critic learns from bids and cards alike
    whichever role is being trained, because search asks it about both.
    """
    dealt, finished, decisions, _ = played
    rolls = torch.rand(len(decisions.moves), generator=rng, device=rng.device)
    for_critic = rolls < config.critic_share
    values, critic_inputs = _critic_values(played, networks, for_critic, watch)

    scores = encode_scores(dealt)
    final_win_probs = _win_probs(networks, finished, encode_scores(finished))
    chance_gained = final_win_probs - _win_probs(networks, dealt, scores)
    rewards = torch.empty_like(chance_gained)
    _write_rewards(len(rewards), dealt, finished, chance_gained, rewards)

    advantages = gae(decisions, values, rewards, config.gae_lambda)
    return Targets(
        advantages=advantages + nil_bonuses(decisions.positions, decisions.moves, nil_bonus),
        critic_inputs=critic_inputs,
        returns=(values + advantages)[for_critic],
        scores=scores,
        final_win_probs=final_win_probs,
        explained_variance=explained_variance(decisions, values, rewards),
    )


def _critic_values(
    played: Trajectories, networks: Networks, keep_input: Tensor, watch: Stopwatch
) -> tuple[Tensor, Tensor]:
    """The critic's value of every decision, and its inputs where `keep_input` is true."""
    decisions, values, kept_inputs = played.decisions, [], []
    columns = decisions.positions, played.seat_kinds, decisions.contexts, keep_input
    batches = (column.split(_CRITIC_BATCH[keep_input.device.type]) for column in columns)
    for positions, seat_kinds, contexts, keep in zip(*batches, strict=True):
        with watch("features"):
            inputs = encode_for_critic(positions, seat_kinds, contexts)
            kept_inputs.append(inputs.index_select(0, keep.nonzero()[:, 0]))
        with watch("network"):
            values.append(networks.critic_values(inputs))
    return torch.cat(values), torch.cat(kept_inputs)


def _win_probs(networks: Networks, tables: Tensor, scores: Tensor) -> Tensor:
    """Side 0's chance of winning each match. It is 1 or 0 once the match has been won."""
    winners = table_field(tables, "winner")
    return torch.where(winners == NOBODY, networks.match_logits(scores).sigmoid(), winners == 0)


@device_kernel(dealt=TABLE, ended=TABLE)
def _write_rewards(
    first: int, last: int, dealt: Tables, ended: Tables, gained: Floats, out: Floats
) -> None:
    write_hand_values(dealt[first:last], ended[first:last], gained[first:last], out[first:last])


def gae(decisions: Decisions, values: Tensor, rewards: Tensor, gae_lambda: float) -> Tensor:
    """Generalised advantage estimation along each hand's decisions, whichever side made them.

    `rewards` are side 0's. Each comes at the end of its hand, and is not discounted. `values` and
    the advantages are those of the side that makes each decision.
    """
    signs = 1 - 2 * (table_field(decisions.positions, "turn") & 1)
    hands = torch.arange(len(rewards) + 1, device=values.device)
    starts, out = torch.searchsorted(decisions.hands, hands), torch.empty_like(values)
    _gae(len(rewards), starts, signs * values, rewards, values.new_tensor([gae_lambda]), out)
    return signs * out


@device_kernel()
def _gae(
    first: int, last: int, starts: Ints, values: Floats, rewards: Floats, decay: Floats, out: Floats
) -> None:
    for hand in range(first, last):
        lambda_return = rewards[hand]
        for index in range(starts[hand + 1] - 1, starts[hand] - 1, -1):
            out[index] = lambda_return - values[index]
            lambda_return = values[index] + decay[0] * out[index]


def explained_variance(decisions: Decisions, values: Tensor, rewards: Tensor) -> float | None:
    """The share of the rewards' variance that the critic predicts, or None if they do not vary.

    GAE's returns are built from the critic's own values, so measuring on them would flatter it.
    """
    errors = gae(decisions, values, rewards, gae_lambda=1)
    if len(errors) < 2 or not (variance := float((values + errors).var())):
        return None
    return 1 - float(errors.var()) / variance


def nil_bonuses(positions: Tensor, moves: Tensor, points: float) -> Tensor:
    """A bonus for each bid of nil. Early nils fail, so without it the bidder stops trying them."""
    nils = (table_field(positions, "phase") == BIDDING) & (moves == 0)
    movers = table_field(positions, "turn").long()[:, None]
    looked = table_field(positions, "looked").gather(1, movers)[:, 0]
    return nils * torch.where(looked == 0, _BLIND_NIL_BONUS_FACTOR, 1) * (points / 100)
