"""From an iteration's finished hands to what the update learns from."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from spades_env._core.layout import BIDDING, NOBODY
from spades_env.training.advantages import explained_variance, gae, keep_probs, nil_bonuses, rewards
from spades_env.training.config import Config
from spades_env.training.device.kernel import field
from spades_env.training.features import encode_match, encode_open
from spades_env.training.networks import Networks
from spades_env.training.ppo import Minibatch, gather_moves
from spades_env.training.rollout import Decisions
from spades_env.training.stopwatch import Stopwatch

# Positions at a time: what fits in the processor's cache, or fills a GPU.
_BLOCK = {"cpu": 1024, "cuda": 2**18}


class Trajectories(NamedTuple):
    dealt: Tensor
    finished: Tensor
    decisions: Decisions
    seated: Tensor  # for each decision, who sat in each seat


@torch.no_grad()
def _judge(
    played: Trajectories, networks: Networks, studied: Tensor, watch: Stopwatch
) -> tuple[Tensor, Tensor]:
    """The critic's value of every decision, and its inputs where `studied` is true."""
    decisions, values, inputs = played.decisions, [], []
    columns = decisions.positions, played.seated, decisions.contexts, studied
    blocks = (column.split(_BLOCK[studied.device.type]) for column in columns)
    for positions, seated, contexts, wanted in zip(*blocks, strict=True):
        with watch("features"):
            tables = encode_open(positions, seated, contexts)
            inputs.append(tables.index_select(0, wanted.nonzero()[:, 0]))
        with watch("network"):
            values.append(networks.critic_values(tables))
    return torch.cat(values), torch.cat(inputs)


@torch.no_grad()
def _win_probs(networks: Networks, tables: Tensor, scores: Tensor) -> Tensor:
    winners = field(tables, "winner")
    return torch.where(winners == NOBODY, networks.match_logits(scores).sigmoid(), winners == 0)


def minibatches(
    played: Trajectories,
    networks: Networks,
    config: Config,
    learn: str,
    nil_bonus: float,
    rng: torch.Generator,
    watch: Stopwatch,
) -> tuple[Iterator[Minibatch], dict[str, float]]:
    """The minibatches, each made when it is asked for, and the figures to log.

    The critic learns from every role's positions, since search asks it about all of them. The
    policy learns only from the moves of the roles in `learn`.
    """
    dealt, finished, decisions, _ = played

    def draw(probs: Tensor | float) -> Tensor:
        return torch.rand(len(decisions.moves), generator=rng, device=rng.device) < probs

    def shuffled(wanted: Tensor) -> Tensor:
        rows = wanted.nonzero()[:, 0]
        return rows[torch.randperm(len(rows), generator=rng, device=rng.device)]

    studied = draw(config.critic_share)
    values, open_tables = _judge(played, networks, studied, watch)
    scores = encode_match(dealt)
    later = _win_probs(networks, finished, encode_match(finished))
    outcomes = rewards(dealt, finished, later - _win_probs(networks, dealt, scores))
    advantages = gae(decisions, values, outcomes, config.gae_lambda)
    returns = (values + advantages)[studied]
    explained = explained_variance(decisions, values, outcomes)
    figures = {} if explained is None else {"critic/explained_variance": explained}
    advantages += nil_bonuses(decisions.positions, decisions.moves, nil_bonus)

    is_card = field(decisions.positions, "phase") != BIDDING
    is_bid, is_card = ~is_card & (learn != "player"), is_card & (learn != "bidder")
    learned, kept = advantages[is_bid | is_card], torch.ones_like(advantages)
    advantages /= (learned.square().sum() / max(len(learned), 1)).sqrt() + 1e-6
    if decisions.log_probs.any():  # a teacher's moves come with no probabilities
        log_probs = decisions.log_probs[is_card]
        kept[is_card] = keep_probs(advantages[is_card], log_probs, config.card_share)
    bids, cards = shuffled(is_bid), shuffled(is_card & draw(kept))

    def minibatch(part: int) -> Minibatch:
        # The critic's rows come hand by hand, so a stride gives it a little of every hand.
        share = slice(part, None, config.minibatches)
        with watch("features"):
            return Minibatch(
                gather_moves(decisions, advantages, kept, bids[share].contiguous(), bidding=True),
                gather_moves(decisions, advantages, kept, cards[share].contiguous(), bidding=False),
                open_tables[share],
                returns[share],
                scores[:, share],
                later[share],
            )

    return map(minibatch, range(config.minibatches)), figures
