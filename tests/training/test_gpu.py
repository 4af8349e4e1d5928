"""Training's kernels give on a GPU what they give on the processor. Skipped where there is none."""

import numpy as np
import pytest
import torch

from spades_env._core.layout import BIDDING
from spades_env.agents import load_agent
from spades_env.training import devices, input_tensors
from spades_env.training.config import Config
from spades_env.training.dealing import TrainingMatches
from spades_env.training.devices import table_field
from spades_env.training.metrics import Stopwatch
from spades_env.training.networks import Networks
from spades_env.training.pool import LEARNER
from spades_env.training.rollout import Rollout
from tests.training.test_learning import CHAMPION, trained

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
TABLES = 500


@pytest.fixture(autouse=True, params=["kernels on the GPU", "without the gpu extra"])
def where_kernels_run(request, monkeypatch):
    if request.param == "without the gpu extra":
        monkeypatch.setattr(devices, "gpu_runs_kernels", lambda: False)
    elif not devices.gpu_runs_kernels():
        pytest.skip("needs the gpu extra")


def matches(device):
    config = Config(hands_per_iteration=TABLES, house_rules=0.8, rare_rules=0.5)
    return TrainingMatches(config, torch.device(device))


def play(tables, players, seating):
    rollout = Rollout(players, torch.Generator(tables.device).manual_seed(0), ("bidder", "player"))
    return rollout.play(tables, seating.to(tables.device), Stopwatch())


def test_the_same_hands_are_dealt_played_and_scored():
    bots = [load_agent(name) for name in ("random", "easy", "standard", "noisy", "expert:2")]
    seating = torch.tensor(np.random.default_rng(0).integers(len(bots), size=(TABLES, 4)))
    here, there = matches("cpu"), matches("cuda")
    for hand in range(3):
        ours, theirs = (each.deal(np.random.default_rng(hand)) for each in (here, there))
        play(ours, bots, seating)
        play(theirs, bots, seating)
        assert torch.equal(ours, theirs.cpu())


def test_the_networks_get_the_same_inputs():
    networks = Networks(CHAMPION.architecture)
    networks.restore(CHAMPION.weights)
    made = play(
        matches("cpu").deal(np.random.default_rng(0)), [networks], torch.full((TABLES, 4), LEARNER)
    )

    def inputs(tables):
        seat_kinds = torch.arange(4 * len(tables), device=tables.device).view(-1, 4) % 3
        yield input_tensors.encode_for_critic(
            tables, seat_kinds, input_tensors.encode_contexts(tables)
        )
        yield input_tensors.encode_scores(tables)
        for bidding in (True, False):
            rows = ((table_field(tables, "phase") == BIDDING) == bidding).nonzero()[:, 0]
            views = input_tensors.views_at(tables, rows)
            yield from input_tensors.encode_decisions(
                views, bidding, input_tensors.encode_contexts(views)
            )

    for ours, theirs in zip(inputs(made.positions), inputs(made.positions.cuda()), strict=True):
        torch.testing.assert_close(ours, theirs.cpu())


def test_iterations_change_every_weight():
    config = Config(start_from="champion", hands_per_iteration=TABLES, device="cuda")
    weights = trained(config, CHAMPION, 2).weights
    assert all(np.isfinite(weight).all() for weight in weights.values())
    assert all((v != CHAMPION.weights[k]).any() for k, v in weights.items() if v.ndim == 2)
