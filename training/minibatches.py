"""From an iteration's finished hands to what the update learns from."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from spades_env._core.layout import BIDDING, Ints, Tables
from spades_env.agents.neural.blocks import Floats
from spades_env.agents.neural.network import match_chances
from spades_env.agents.neural.open_table import encode_match, encode_open
from spades_env.agents.neural.worth import hand_worths
from spades_env.training.advantages import advantages, keep_chances, nil_bonuses
from spades_env.training.config import Config
from spades_env.training.networks import Networks
from spades_env.training.ppo import Minibatch, gather_moves
from spades_env.training.rollout import Decisions
from spades_env.training.stopwatch import Stopwatch

_BLOCK = 1024  # positions at a time: more would fall out of the processor's cache


class Played(NamedTuple):
    dealt: Tables
    finished: Tables
    decisions: Decisions
    seated: Ints  # for each decision, who sat in each seat


def _judge(
    played: Played, networks: Networks, studied: Ints, watch: Stopwatch
) -> tuple[Floats, Floats]:
    """The critic's value of every decision, and its inputs at the sorted rows `studied`."""
    decisions, values, inputs = played.decisions, [], []
    for first in range(0, max(len(decisions.moves), 1), _BLOCK):
        block = slice(first, first + _BLOCK)
        with watch("features"):
            tables = encode_open(
                decisions.positions[block], played.seated[block], decisions.contexts[block]
            )
            start, stop = np.searchsorted(studied, [block.start, block.stop])
            inputs.append(tables.take(studied[start:stop] - first, axis=0))
        with watch("network"), torch.no_grad():
            values.append(networks.critic_values(tables).cpu().numpy())
    return np.concatenate(values), np.concatenate(inputs)


def minibatches(
    played: Played,
    networks: Networks,
    config: Config,
    nil_bonus: float,
    rng: np.random.Generator,
    watch: Stopwatch,
) -> Iterator[Minibatch]:
    dealt, finished, decisions, _ = played
    studied = np.flatnonzero(rng.random(len(decisions.moves)) < config.critic_share)
    values, open_tables = _judge(played, networks, studied, watch)
    weights = networks.export()
    later = match_chances(weights, finished)
    rewards = hand_worths(dealt, finished, later - match_chances(weights, dealt))
    credit = advantages(decisions, values, rewards, config.gae_lambda)
    returns = (values + credit)[studied]
    credit += nil_bonuses(decisions.positions, decisions.moves, nil_bonus)
    credit /= np.sqrt(np.square(credit).sum() / max(len(credit), 1)) + 1e-6

    is_card, kept = decisions.positions["phase"] != BIDDING, np.ones_like(credit)
    if decisions.log_chances.any():  # a teacher's moves come with no chances
        chances = decisions.log_chances[is_card]
        kept[is_card] = keep_chances(credit[is_card], chances, config.card_share)
    bids = rng.permutation(np.flatnonzero(~is_card))
    cards = rng.permutation(np.flatnonzero(is_card & (rng.random(len(kept)) < kept)))
    scores = encode_match(dealt)
    for part in range(config.minibatches):
        # The critic's rows come hand by hand, so a stride gives it a little of every hand.
        share = slice(part, None, config.minibatches)
        with watch("features"):
            batch = Minibatch(
                gather_moves(decisions, credit, kept, bids[share].copy(), bidding=True),
                gather_moves(decisions, credit, kept, cards[share].copy(), bidding=False),
                open_tables[share],
                returns[share],
                scores[:, share],
                later[share],
            )
        yield batch
