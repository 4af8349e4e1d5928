"""The searching player, the search's result, and the chance of winning."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

from spades_env import Game, SpadesError, action_name
from spades_env._core.layout import HAND_OVER
from spades_env.agents import evaluate, load_agent
from spades_env.agents.coach.judge import Judge
from spades_env.agents.neural.network import adapted
from spades_env.agents.neural.perceptron import Perceptron
from spades_env.agents.search.params import COACH_PARAMS, SearchParams
from spades_env.agents.search.posterior import REFINING, Posterior
from spades_env.agents.search.sampling import Sample
from spades_env.agents.search.search import search
from spades_env.cards import NIL
from tests.support import deal, play, positions, seeds

CHAMPION, SEARCHER = load_agent("champion"), load_agent("champion-search:8")
NETWORK = CHAMPION.network


def forecast(view, budget, **arguments):
    return search(NETWORK, view, replace(COACH_PARAMS, budget=budget), **arguments)


class WithoutCritic(Perceptron):
    def values(self, deals):
        raise AssertionError("the critic does not know this scoring")


@pytest.mark.slow
@settings(max_examples=25)
@given(game=positions, seed=seeds)
def test_moves_are_legal_under_any_rules(game, seed):
    for agent in (CHAMPION, SEARCHER):
        assert agent.choose(game.view(), seed) in game.legal_actions


@settings(max_examples=15)
@given(game=positions, seed=seeds)
def test_a_forecast_finishes_the_hand_after_every_legal_action(game, seed):
    found = forecast(game.view(), 3, seed=seed)
    groups, rollouts = found.action_groups(), found.rollouts
    assert sorted(sum(groups, ())) == game.legal_actions
    assert found.action in groups[found.chosen]
    assert (rollouts.ends["phase"] == HAND_OVER).all()
    assert 1 <= rollouts.counts.min() <= rollouts.counts.max() == len(rollouts.weights)
    assert ((found.win_chances >= 0) & (found.win_chances <= 1)).all()
    assert np.isfinite(found.gains).all()


def test_a_move_depends_on_its_view_and_seed_and_not_on_the_batch():
    views = [play(Game(seed=seed), "3 3 3 3").view() for seed in range(3)]
    alone = [SEARCHER.choose(view, seed) for seed, view in enumerate(views)]
    assert SEARCHER.act(views, np.arange(3)).tolist() == alone


def test_judges_nil_with_the_ace_of_spades_to_be_costly():
    found = forecast(Game(hands=deal("AS KS AH"), dealer=3).view(), 60)
    assert found.gains[found.option_of(NIL)] - found.gains[found.chosen] < -0.6


def test_a_proposed_move_is_kept_unless_another_is_clearly_better():
    view = Game(hands=deal("AS KS AH"), dealer=3).view()
    own = forecast(view, 60).action
    assert forecast(view, 60, proposed=own + 1).action == own + 1
    assert forecast(view, 60, proposed=NIL).action in (own - 1, own, own + 1)


def test_the_player_makes_the_move_that_the_search_finds_with_its_params():
    view, player = play(Game(seed=1), "3 3 3 3").view(), load_agent("champion-search:8")
    usual = player.choose(view, 5)
    assert usual == search(NETWORK, view, SearchParams(budget=8), seed=5).action
    player.params = SearchParams(budget=8, style_penalty=9)
    assert usual != player.choose(view, 5) == search(NETWORK, view, player.params, seed=5).action


def test_the_search_takes_its_deals_from_the_sampler_that_it_is_given():
    game = play(Game(seed=1), "3 3 3 3")

    class TrueDeal:
        def draw(self, view, number, seed):
            return game._tables.repeat(number)

    ends = forecast(game.view(), 8, sampler=TrueDeal()).rollouts.ends
    assert (ends["played_by"] == game._table["hands"]).all()


def test_overrules_a_network_that_likes_every_bid_alike():
    weights = dict(CHAMPION.model.weights)
    last = max(name for name in weights if name.startswith("bidder_head") and "weight" in name)
    weights[last] = np.zeros_like(weights[last])
    model = replace(CHAMPION.model, weights=weights)
    view = Game(hands=deal("AS KS QS AH"), dealer=3).view()
    assert action_name(type(CHAMPION)(model).choose(view)) == "nil"
    assert action_name(type(SEARCHER)(model, 32).choose(view)) != "nil"


def test_finds_the_blind_nil_that_is_the_last_hope():
    view = play(Game(seed=1, dealer=0, scores=[320, 495]), "2 look 4 1").view()
    searcher = load_agent("champion-search")
    assert [searcher.choose(view, seed) for seed in range(10)] == [NIL] * 10


def test_a_certain_gain_outweighs_any_dislike_of_the_policy():
    gains = Posterior(np.array([0.0, 30.0, 30.0]), prior_std=0.1, params=SearchParams())
    seen = np.array([np.full(12, 0.3), np.tile([0.35, -0.25], 6)])
    gains.observe(REFINING, np.array([1, 2]), seen, Sample.unweighted(np.empty(12)), 1.0, 0.1)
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
        return adapted(NETWORK).match_chances(Game(rules, 1, bags=[bags, 0])._tables)[0]

    assert chance("bag_limit=5", 4) < chance("bag_limit=20", 4) < chance("bag_points=0", 4) == 0.5
    hands = deal("", "", "", " ".join(rank + "S" for rank in "23456789TJQKA"))
    boston = play(
        Game("boston=true", hands=hands, dealer=3, scores=[90, 0], episode="hand"), "1 1 1 1"
    )
    while not boston.over:
        boston.step(boston.legal_actions[0])
    assert Judge(CHAMPION).win_chance(boston.view(1)) == 1


def test_every_seat_has_a_sound_chance_of_winning_on_turn_or_off():
    game = play(Game("casual", 1, scores=[450, 200], dealer=3), "3 3 3 3")
    game.step(CHAMPION.choose(game.view()))  # seat 0 now holds the trick, off turn
    chances = [Judge(CHAMPION).win_chance(game.view(seat), deals=16) for seat in range(4)]
    assert min(chances[::2]) > 0.8 > 0.2 > max(chances[1::2])


def test_the_manuals_example_runs(capsys):
    page = (Path(__file__).parents[3] / "docs" / "the-search.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(code, {})
    assert int(capsys.readouterr().out.split()[0]) in Game(seed=1).legal_actions


def test_a_search_that_makes_no_sense_is_refused():
    game = Game(seed=1, dealer=3)
    for attempt, words in (
        (lambda: forecast(game.view(1), 8), "not to move"),
        (lambda: forecast(game.view(), 8, proposed=0), "bid"),
        (lambda: forecast(game.view(), 0), "budget must be"),
        (lambda: search(NETWORK, game.view(), SearchParams(budget=8)).cost(0), "forecast_all"),
    ):
        with pytest.raises(SpadesError, match=words):
            attempt()
