"""The low-noise measure: duplicate single hands from sampled scores."""

from itertools import islice
from threading import Event

import numpy as np
import pytest

from spades_env import Rules, SpadesError
from spades_env.agents import Agent, evaluate, evaluate_hands, load_agent
from spades_env.agents.arena.hands import StartingScores, play_hands
from spades_env.agents.arena.runner import ignore_progress

SHORT = "target=200"


def test_agents_that_never_differ_gain_exactly_nothing_and_get_no_interval():
    result = evaluate_hands("noisy+easy", "noisy+easy", hands=30, rules=SHORT)
    assert (result.differed, result.points_per_hand, result.win_rate) == (0, 0, 0.5)
    assert result.win_rate_ci is result.luck_adjusted is None


def test_it_agrees_with_whole_matches():
    hands = evaluate_hands("noisy", "standard-v1", hands=2000, rules=SHORT, critic=False)
    matches = evaluate("noisy", "standard-v1", pairs=500, rules=SHORT)
    assert hands.win_rate_ci[1] < 0.48
    assert hands.win_rate == pytest.approx(matches.win_rate, abs=0.05)
    assert hands.points_per_hand == pytest.approx(matches.points_per_hand, abs=3)


def test_swapping_the_agents_mirrors_it_and_workers_change_nothing():
    there = evaluate_hands("noisy", "easy", hands=14, rules=SHORT, scores="easy", workers=1)
    back = evaluate_hands("easy", "noisy", hands=14, rules=SHORT, scores="easy", workers=3)
    assert there.points_per_hand == -back.points_per_hand != 0
    gain, loss = (result.luck_adjusted.chance_per_hand for result in (there, back))
    assert gain == pytest.approx(-loss, abs=1e-4)


@pytest.mark.parametrize("rules", ["max_hands=3", "bag_limit=1,bag_points=1000", "target=30"])
def test_chances_are_withheld_under_rules_that_the_judge_does_not_know(rules):
    result = evaluate_hands("noisy", "standard-v1", hands=60, rules=[SHORT, rules], critic=False)
    known, unknown = result.by_rules.values()
    assert known.chance_per_hand_ci
    for gain in (unknown, result):
        assert gain.points_per_hand_ci
        assert gain.chance_per_hand is gain.chance_per_hand_ci is gain.win_rate is None


def test_the_win_rate_of_an_uneven_match_is_withheld():
    """Single hands would give `timid` 7% of the matches, and it wins under 1%."""
    result = evaluate_hands("timid", "standard-v1", hands=400, critic=False)
    assert result.chance_per_hand_ci[1] < 0
    assert result.win_rate is result.win_rate_ci is None


class SlightlyWorse(Agent):
    """`champion-v1`, except that `standard-v1` makes one move in thirty."""

    parts = load_agent("champion-v1"), load_agent("standard-v1")

    def act(self, views, luck):
        return np.where(luck % 30, *(part.act(views, luck) for part in self.parts))


def test_the_critic_takes_out_noise_and_leaves_the_loss():
    result = evaluate_hands(SlightlyWorse(), "champion-v1", hands=300, rules=SHORT)
    plain, adjusted = result.chance_per_hand_ci, result.luck_adjusted.chance_per_hand_ci
    assert adjusted[1] - adjusted[0] < 0.9 * (plain[1] - plain[0])
    assert plain[0] < result.luck_adjusted.chance_per_hand < plain[1]


def test_a_judge_that_sees_to_the_end_finds_no_luck(monkeypatch):
    """Then each move's gain is exact, and the gains add up to the result."""
    monkeypatch.setattr("spades_env.agents.arena.hands._CARDS_AHEAD", 52)
    agents = [load_agent("standard-v1"), load_agent("easy")]
    (chunk,) = islice(play_hands(agents, [Rules.parse(SHORT)], 0, 4, workers=1), 1)
    assert chunk.results["points"].any()
    assert chunk.results["points_luck"] == pytest.approx(0, abs=1e-4)


def test_the_critic_is_not_asked_about_scoring_that_it_does_not_know():
    assert not evaluate_hands(
        "noisy", "easy", hands=40, rules="target=99,nil_points=50"
    ).luck_adjusted


def test_the_scores_are_those_of_b_unless_another_agent_is_named():
    def result(**how):
        return evaluate_hands("noisy", "easy", hands=40, rules=SHORT, critic=False, **how)

    assert result() == result(scores="easy")
    assert result().chance_per_hand != result(scores="random").chance_per_hand


def test_pooled_rules_share_the_deals():
    result = evaluate_hands(
        "standard", "easy", hands=40, rules=[SHORT, f"jokers,{SHORT}"], critic=False
    )
    assert list(result.by_rules) == [f"classic,{SHORT}", f"jokers,{SHORT}"]
    assert result.hands == 40
    parts = [gain.points_per_hand for gain in result.by_rules.values()]
    assert result.points_per_hand == pytest.approx(np.mean(parts))
    with pytest.raises(SpadesError, match="hands must be a whole number from 7"):
        evaluate_hands("standard", "easy", hands=3, rules="all")


def test_scores_come_from_every_stage_of_a_match_with_new_cards():
    agent = load_agent("standard-v1")
    scores = StartingScores(agent, Rules(), np.arange(10), Event(), ignore_progress)
    tables, sources = scores.deal(np.arange(300))
    assert set(sources) == set(range(10))
    assert 9 < scores.hands_per_match < 15
    assert (tables["hand_number"] == 0).mean() == pytest.approx(
        1 / scores.hands_per_match, abs=0.05
    )
    assert 400 < tables["scores"].max() < 500
    assert tables["bags"].max() > 5
    assert len({table["hands"].tobytes() for table in tables}) == 300
