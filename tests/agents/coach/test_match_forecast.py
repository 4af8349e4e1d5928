"""The chance of winning follows every rule that ends a match."""

import pytest

from spades_env import Game
from spades_env.agents import evaluate
from spades_env.agents.coach.review import Review
from spades_env.cards import NIL
from tests.agents.coach.support import judge, typed_view
from tests.table.support import played

HAND = "AKQ2.T93.8.J7654"


@pytest.mark.parametrize("name", ["standard", "champion"])
def test_a_win_that_nobody_can_have_has_no_chance_and_moves_are_graded_by_points(name):
    view = typed_view(HAND, rules="max_hands=1,losing_score=none")
    coach = judge(name, 220)
    assert {option.win_chance for option in coach.analyse(view).options} == {0}
    assert coach.win_chance(view) == 0
    verdict = coach.verdict(view, NIL + 13)
    assert (verdict.grade, verdict.cost) == ("blunder", 0)
    assert verdict.cost_words == f"Costs {verdict.points_cost:.0f} points this hand"


def test_lost_points_are_a_mistake_where_only_a_loss_can_end_the_match():
    view = typed_view("AKQJT98765432.-.-.-", rules="max_hands=1")
    assert judge(playouts=220).verdict(view, NIL + 1).is_mistake


def test_in_the_last_hand_only_a_bid_that_reaches_the_target_is_advised():
    position = {"bids": "2 2 3", "score": "430,100", "rules": "max_hands=10"}
    early, last = (
        judge("champion", 220).analyse(typed_view(HAND, hands_played=hands, **position))
        for hands in (0, 9)
    )
    assert early.action < NIL + 5 <= last.action
    assert last.option(early.action).win_chance == 0 < last.options[0].win_chance


def test_a_small_chance_of_a_win_is_not_bought_with_a_large_risk_of_a_loss():
    analysis = judge(playouts=220).analyse(typed_view("AKQ32.32.432.432", rules="max_hands=2"))
    assert NIL + 2 <= analysis.action <= NIL + 5
    assert analysis.option(NIL + 13).cost > 0.05 > analysis.options[0].win_chance


@pytest.mark.parametrize("name", ["standard", "champion"])
def test_the_chance_at_the_start_is_half_that_of_the_match_having_a_winner(name):
    game, matches = Game("max_hands=9", 0), evaluate(name, name, pairs=300, rules="max_hands=9")
    [chance] = judge(name).match_chances(game.rules, game._tables, 0)
    assert chance == pytest.approx((1 - matches.truncated / 600) / 2, abs=0.06)


def test_a_lead_is_worth_what_play_shows_it_to_be_under_other_scoring():
    games = [Game("bag_limit=1,bag_points=1000", seed, scores=[300, 0]) for seed in range(200)]
    [chance] = judge().match_chances(games[0].rules, games[0]._tables, 0)
    assert chance == pytest.approx(sum(played(game).winner == 0 for game in games) / 200, abs=0.1)


def test_a_match_that_stops_with_no_winner_ends_at_no_chance_for_either_side():
    review = Review(judge(), played(Game("max_hands=2", 3)))
    for side in (0, 1):
        *before, end = review.chances_between_hands(side)
        assert 0 == end < min(before) <= max(before) < 0.05


def test_an_open_match_is_never_certain():
    game = played(Game("classic", 1, scores=[499, -190]), lambda game: game.plays)
    assert 0 < judge().win_chance(game.view(1)) < 0.01 < 0.99 < judge().win_chance(game.view(0)) < 1
