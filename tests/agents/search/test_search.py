"""The searching player, the analysis, and the chance of winning."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from spades_env import Game, action_name
from spades_env._core.layout import HAND_OVER
from spades_env.agents import evaluate, load_agent
from spades_env.agents.neural.perceptron import Perceptron
from spades_env.agents.search.analysis import analyse
from spades_env.agents.search.forecast import win_chance
from spades_env.agents.search.gains import STUDY, Gains
from spades_env.agents.search.inference import plain_sample
from spades_env.agents.search.judging import match_chances
from spades_env.cards import NIL
from tests.support import deal, play, positions, seeds

CHAMPION, SEARCHER = load_agent("champion"), load_agent("champion-search:8")
NETWORK = CHAMPION.network


class WithoutCritic(Perceptron):
    def values(self, deals):
        raise AssertionError("the critic does not know this scoring")


@settings(max_examples=25)
@given(game=positions, seed=seeds)
def test_moves_are_legal_under_any_rules(game, seed):
    for agent in (CHAMPION, SEARCHER):
        assert agent.choose(game.view(), seed) in game.legal_actions


@settings(max_examples=15)
@given(game=positions, seed=seeds)
def test_an_analysis_finishes_the_hand_after_every_legal_action(game, seed):
    found = analyse(NETWORK, game.view(), seed, playouts=3)
    assert sorted(sum(found.options, ())) == game.legal_actions
    assert found.action in found.options[found.chosen]
    assert (found.ends["phase"] == HAND_OVER).all()
    assert 1 <= found.counts.min() <= found.counts[found.chosen] == len(found.weights)
    assert ((found.win_chances >= 0) & (found.win_chances <= 1)).all()
    assert np.isfinite(found.gains).all()


def test_a_move_depends_on_its_view_and_seed_and_not_on_the_batch():
    views = [play(Game(seed=seed), "3 3 3 3").view() for seed in range(3)]
    alone = [SEARCHER.choose(view, seed) for seed, view in enumerate(views)]
    assert SEARCHER.act(views, np.arange(3)).tolist() == alone


def test_judges_nil_with_the_ace_of_spades_to_be_costly():
    found = analyse(NETWORK, Game(hands=deal("AS KS AH"), dealer=3).view(), 0, playouts=60)
    assert found.gains[found.options.index((NIL,))] < -0.6


def test_overrules_a_network_that_likes_every_bid_alike():
    weights = dict(CHAMPION.model.weights)
    last = max(name for name in weights if name.startswith("bidder_head") and "weight" in name)
    weights[last] = np.zeros_like(weights[last])
    model, view = (
        replace(CHAMPION.model, weights=weights),
        Game(hands=deal("AS KS QS AH"), dealer=3).view(),
    )
    assert action_name(type(CHAMPION)(model).choose(view)) == "nil"
    assert action_name(type(SEARCHER)(model, 32).choose(view)) != "nil"


def test_a_certain_gain_outweighs_any_dislike_of_the_policy():
    gains = Gains(np.array([0.0, 30.0, 30.0]), width=0.1)
    seen = np.array([np.full(12, 0.3), np.tile([0.35, -0.25], 6)])
    gains.observe(STUDY, np.array([1, 2]), seen, plain_sample(np.empty(12)), 1.0)
    assert gains.mean[1] > 0.25 > 0 > gains.mean[2]


@pytest.mark.parametrize("rules", ["nil_points=50", "boston=true", "first_hand_bids_itself=true"])
def test_other_scoring_is_played_out_and_never_left_to_the_critic(rules):
    searcher = load_agent("champion-search:2")
    searcher.network, game = WithoutCritic(CHAMPION.model.weights), Game(rules, seed=2)
    for _ in range(6):
        game.step(searcher.choose(game.view(), game.luck))
    with pytest.raises(AssertionError, match="does not know"):
        searcher.choose(Game(seed=2).view())


def test_plays_for_every_trick_of_a_hand_that_bids_itself():
    rules = "first_hand_bids_itself=true,max_hands=1"
    assert evaluate(CHAMPION, "champion-v1", pairs=40, rules=rules).points_per_hand_ci[0] > 0


def test_the_match_chance_follows_the_rules():
    def chance(rules, bags):
        return match_chances(NETWORK, Game(rules, 1, bags=[bags, 0])._tables)[0]

    assert chance("bag_limit=5", 4) < chance("bag_limit=20", 4) < chance("bag_points=0", 4) == 0.5
    hands = deal("", "", "", " ".join(rank + "S" for rank in "23456789TJQKA"))
    boston = play(
        Game("boston=true", hands=hands, dealer=3, scores=[90, 0], episode="hand"), "1 1 1 1"
    )
    while not boston.over:
        boston.step(boston.legal_actions[0])
    assert win_chance(NETWORK, boston.view(1)) == 1


def test_every_seat_has_a_sound_chance_of_winning_on_turn_or_off():
    game = play(Game("casual", 1, scores=[450, 200], dealer=3), "3 3 3 3")
    game.step(CHAMPION.choose(game.view()))  # seat 0 now holds the trick, off turn
    chances = [win_chance(NETWORK, game.view(seat), deals=16) for seat in range(4)]
    assert min(chances[::2]) > 0.8 > 0.2 > max(chances[1::2])
