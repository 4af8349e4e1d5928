"""Partners that stay for a match, and past hands in training."""

import sys
from pathlib import Path

import numpy as np
import pytest
from torch import nn

from examples.adaptive_partner import Adaptive, partners_habit
from spades_env import Game
from spades_env.agents import Views, load_agent
from spades_env.training.checkpoint import MODEL_FILE
from spades_env.training.devices import Ranks, tables_array
from spades_env.training.metrics import Stopwatch
from spades_env.training.overrides import Overrides
from spades_env.training.run import make_learner, new_run
from tests.training.support import set_flags, train

HERE = "tests.training.test_memory"
NETWORK = dict.fromkeys(["player_trunk", "bidder_trunk", "critic", "match"], (4,))
SMALL = {"hands_per_iteration": 24, "minibatches": 1, "imitation_hands": 0, "network": NETWORK}
SEEN = []


class Remembering(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(1, 69)

    def forward(self, observation, action_mask, history, past_hands):
        return self.layer(past_hands["tricks"][..., 2].clamp(min=0).sum(1, keepdim=True).float())


def watching_bot(view):
    SEEN.append(view)
    return view.legal_actions[0]


def watching_loss(batch):
    SEEN.extend(batch.views)
    return 0


def learner_with(**settings):
    SEEN.clear()
    return make_learner(new_run(Path("unused"), Overrides(SMALL | settings)), Ranks("cpu"))


def seatings_by_match(learner, iterations):
    seatings = {}
    for _ in range(iterations):
        learner.iterate(0, Stopwatch())
        seeds = tables_array(learner.matches.tables)["seed"]
        for seed, seats in zip(seeds.tolist(), learner.matches.seating.tolist(), strict=True):
            seatings.setdefault(seed, []).append(tuple(seats))
    return seatings


@pytest.mark.parametrize(("per", "stays"), [("match", True), ("hand", False)])
def test_a_partner_stays_for_a_match_only_when_asked(per, stays):
    learner = learner_with(partner_per=per, partners={"timid": 0.4, "bold": 0.4})
    matches = seatings_by_match(learner, 4).values()
    assert max(map(len, matches)) == 4
    assert len(matches) > 24
    assert all(len(set(seats)) == 1 for seats in matches) == stays
    assert {"partner/timid", "partner/bold"} <= learner.iterate(0, Stopwatch()).keys()


def test_no_match_outlasts_the_earlier_model_that_sits_in_it(monkeypatch):
    monkeypatch.setattr("spades_env.training.self_play._ITERATIONS_PER_PAST_PARTNER", 2)
    learner = learner_with(partner_per="match", partners={"past": 0.5}, opponents="easy")
    longest = {True: 0, False: 0}
    for seats in seatings_by_match(learner, 4).values():
        has_past = learner.pool.names.index("past") in seats[0]
        longest[has_past] = max(longest[has_past], len(seats))
    assert longest == {True: 2, False: 4}


@pytest.mark.parametrize(
    "settings", [{"partners": f"{HERE}:watching_bot"}, {"loss": f"{HERE}:watching_loss"}]
)
def test_a_users_code_is_shown_each_matchs_own_past_hands(settings):
    learner, hands = learner_with(**settings), {}
    for _ in range(3):
        SEEN.clear()
        learner.iterate(0, Stopwatch())
        tables = tables_array(learner.matches.tables)
        expected = {tuple(hands.get(seed, [])) for seed in tables["seed"].tolist()}
        shown = {tuple(tuple(hand.points) for hand in view.past_hands) for view in SEEN}
        assert shown == expected
        assert all(len(view.past_hands) == view.hand_number for view in SEEN)
        for seed, points in zip(tables["seed"].tolist(), tables["points"].tolist(), strict=True):
            hands.setdefault(seed, []).append(tuple(points))
    assert max(map(len, shown)) == 2


def test_a_module_that_remembers_resumes_to_the_same_bytes(config, tmp_path, monkeypatch):
    own = set_flags(module=f"{HERE}:Remembering", partner_per="match", hands_per_iteration=16)
    command = [config, *own, "--set", "imitation_hands=0", "--hands", 48, "--out"]
    assert train(*command, tmp_path / "whole") == 0
    with monkeypatch.context() as patch:
        patch.setattr("spades_env.training.run.TrainingLog.flush", sys.exit)
        with pytest.raises(SystemExit):
            train(*command, tmp_path / "broken")
    assert train(*command, tmp_path / "broken", "--resume") == 0
    whole, broken = ((tmp_path / name / MODEL_FILE).read_bytes() for name in ("whole", "broken"))
    assert whole == broken


def test_the_example_bids_higher_beside_a_timid_partner_and_lower_beside_a_bold_one():
    adaptive, champion, shifts, habits = Adaptive(), load_agent("champion-v1"), {}, {}
    for name in ("timid", "bold"):
        partner, views = load_agent(name), []
        for seed in range(6):
            game = Game("casual", seed)
            while not game.over:
                if game.turn == 0 and game.phase == "bidding":
                    views.append(game.view())
                game.step((partner if game.turn == 2 else champion).choose(game.view(), game.luck))
        views, luck = Views.of(views), np.zeros(len(views), int)
        shifts[name] = (adaptive.act(views, luck) - champion.act(views, luck)).mean()
        habits[name] = partners_habit(views).mean()
    assert habits["timid"] > 0 > habits["bold"]
    assert shifts["timid"] > 0 > shifts["bold"]
