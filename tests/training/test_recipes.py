"""The GPU recipes, rehearsed at a tiny size on the processor."""

from pathlib import Path

import numpy as np
import pytest
import torch

from spades_env._core.layout import HAND_OVER
from spades_env.agents import load_agent
from spades_env.agents.calling import let_move
from spades_env.agents.names import model_from_name
from spades_env.rules import Rules
from spades_env.training.config import Config
from spades_env.training.dealing import TrainingMatches
from spades_env.training.devices import tables_array
from spades_env.training.metrics import Stopwatch
from spades_env.training.networks import Networks
from spades_env.training.pool import PlayerPool
from spades_env.training.rollout import Rollout
from tests.training.support import progress, set_flags, train

TINY = set_flags(device="cpu", hands_per_iteration=16, minibatches=1, optimizer="adam")


@pytest.mark.slow
def test_the_champions_recipe_resumes_and_the_exploiter_trains_against_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    champion = ["models/champion-5.toml", *TINY, "--out", "runs/champion-5"]
    assert train(*champion, "--hands", 16) == 0
    assert train(*champion, "--hands", 32, "--resume") == 0
    assert (
        train(
            "models/exploiter-gpu.toml",
            *TINY,
            "--set",
            "control_pairs=1",
            "--hands",
            16,
            "--out",
            "exploiter",
        )
        == 0
    )

    start, exploiter = model_from_name("champion-v2"), model_from_name("exploiter")
    assert progress(Path("runs/champion-5")).iterations == 2
    assert [run["hands"] for run in exploiter.runs[len(start.runs) :]] == [32, 16]
    assert exploiter.architecture.player_trunk > start.architecture.player_trunk
    rare = Rules.parse("classic,nil_points=50,bag_limit=5,set_penalty=short,boston=true")
    assert start.untrained_for(rare)
    assert not exploiter.untrained_for(rare)


def test_the_baiter_plays_in_training_as_it_does_at_a_table():
    config, cpu = Config(hands_per_iteration=128, opponents={"baiter": 1}), torch.device("cpu")
    pool = PlayerPool(config, Networks(config.network))
    tables = TrainingMatches(config, cpu).deal(np.random.default_rng(0))
    expected = {name: tables_array(tables).copy() for name in ("baiter", "champion-v1")}
    for name, played in expected.items():
        agent = load_agent(name)
        while len(rows := np.flatnonzero(played["phase"] != HAND_OVER)):
            let_move(agent, played, rows)

    seating = torch.full((len(tables), 4), pool.names.index("baiter"))
    Rollout(pool.members, torch.Generator(), ("bidder", "player")).play(
        tables, seating, Stopwatch()
    )
    assert (tables_array(tables)["bids"] == expected["baiter"]["bids"]).all()
    assert (tables_array(tables)["bids"] != expected["champion-v1"]["bids"]).any()


def test_the_second_champion_has_the_firsts_card_player_and_a_new_bidder():
    first, second = (model_from_name(name).weights for name in ("champion-v1", "champion-v2"))
    changed = {name.split("_")[0] for name in first if (first[name] != second[name]).any()}
    assert "bidder" in changed and "player" not in changed
