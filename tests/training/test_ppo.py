"""Advantages, the loss, and the figures that the log gives of them."""

from math import log

import numpy as np
import pytest
import torch

from spades_env import Game
from spades_env._core.layout import BIDDING, PLAYING, TABLE, copy_tables
from spades_env.agents.neural.network import hand_values
from spades_env.training.advantages import (
    AdvantageInputs,
    _critic_metrics,
    _write_rewards,
    nil_bonuses,
)
from spades_env.training.devices import tables_tensor
from spades_env.training.input_tensors import PolicyTensors
from spades_env.training.loss import clipped_loss, option_log_probs
from spades_env.training.minibatches import PolicyBatch, keep_probs
from spades_env.training.rollout import Decisions, Trajectories


def positions(size, **columns):
    tables = np.zeros(size, TABLE)
    for name, column in columns.items():
        tables[name] = column
    return tables_tensor(tables, torch.device("cpu"))


def inputs(turns, hands, values, rewards):
    made = Decisions(positions(len(turns), turn=turns), torch.tensor(hands), *[None] * 4)
    return AdvantageInputs(Trajectories(None, None, made, None), None, values, rewards, 0.8)


@pytest.mark.parametrize(("bag_limit", "bag_weight"), [(10, 1), (5, 2)])
def test_the_reward_weighs_a_bag_as_the_search_does(bag_limit, bag_weight):
    before = Game(f"bag_limit={bag_limit}", seed=0)._tables
    after = copy_tables(before)
    after["bags"][0, 0] = 1
    gained, reward = torch.zeros(1), torch.empty(1)
    tensors = (tables_tensor(tables, torch.device("cpu")) for tables in (before, after))
    _write_rewards(1, *tensors, gained, reward)
    assert reward.item() == hand_values(before, after, gained.numpy())[0]
    assert reward.item() == pytest.approx(0.15 * -8 * bag_weight / 100)


def test_advantages_run_along_each_hand_with_the_movers_sign():
    values, rewards = torch.tensor([0.2, -0.4, 0.8, 0.1]), torch.tensor([1.0, 9.0, -2.0])
    made = inputs([0, 3, 2, 1], [0, 0, 0, 2], values, rewards)
    by_lambda = {1: [0.8, -0.6, 0.2, 1.9], 0: [0.2, -0.4, 0.2, 1.9], 0.5: [0.45, -0.5, 0.2, 1.9]}
    for gae_lambda, advantages in by_lambda.items():
        assert made.gae(gae_lambda).tolist() == pytest.approx(advantages)


@pytest.mark.parametrize(("share", "explained"), [(1, 1), (0.5, 0.75), (0, 0), (-1, -3)])
def test_explained_variance_is_of_the_real_rewards(share, explained):
    rewards = torch.tensor([1.0, 2.0, 4.0])
    values = share * torch.tensor([1.0, -2.0, 4.0])
    metrics = _critic_metrics(inputs([0, 1, 2], [0, 1, 2], values, rewards))
    assert metrics["critic/explained_variance"] == pytest.approx(explained, abs=1e-6)


def test_decisions_with_large_gradients_are_kept_most_often():
    rng = np.random.default_rng(0)
    advantages, probs = [2, 2, *rng.normal(size=999)], [0.3, 0.999, *rng.random(999)]
    kept = keep_probs(torch.tensor(advantages), torch.tensor(probs).log(), 0.4).numpy()
    assert (kept[0], kept[1], kept.mean()) == pytest.approx((1, 0.1, 0.4), abs=0.01)


def test_the_bonus_is_for_a_bid_of_nil_and_doubles_when_the_mover_is_blind():
    looked = [[0, 1, 0, 0], [1, 1, 0, 1], [1] * 4, [1] * 4]
    made = positions(4, phase=[BIDDING] * 3 + [PLAYING], turn=[1, 2, 0, 0], looked=looked)
    bonuses = nil_bonuses(made, torch.tensor([0, 0, 3, 0]), 40)
    assert bonuses.tolist() == pytest.approx([0.4, 0.8, 0, 0])


@pytest.mark.parametrize(
    ("ratio", "advantage", "gain", "has_gradient", "clipped"),
    [
        (1.1, 1, 1.1, True, 0),
        (1.5, 1, 1.2, False, 1),
        (1.5, -1, -1.5, True, 1),
        (0.5, -1, -0.8, False, 1),
        (0.5, 1, 0.5, True, 1),
    ],
)
def test_clipping_limits_a_gain_but_never_a_loss(ratio, advantage, gain, has_gradient, clipped):
    logits, first = torch.zeros(2, requires_grad=True), torch.tensor([0])
    choices = PolicyTensors(*[None] * 4, owners=torch.tensor([0, 0]), starts=torch.tensor([0, 2]))
    old = torch.tensor([log(0.5 / ratio)])
    moves = PolicyBatch(choices, first, old, torch.tensor([advantage]), torch.ones(1), None)
    loss, _, clip_fraction = clipped_loss(option_log_probs(logits, moves), moves, clip=0.2)
    loss.backward()
    assert (-loss.item(), clip_fraction.item()) == pytest.approx((gain, clipped))
    assert bool(logits.grad.any()) == has_gradient
