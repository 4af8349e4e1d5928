"""Reviews, skill and luck read the same analysis as the hint."""

import json

import pytest

from spades_env import Game
from spades_env.agents import load_agent
from spades_env.agents.coach.review import Review, Skill
from spades_env.record import rewound
from tests.agents.coach import support

BOT = load_agent("standard")
JUDGE = support.judge(playouts=168)


def one_hand(south, seed=2):
    game = Game("nil_exchange=1", seed, scores=[0, 120])
    while not game.history:
        view = game.view()
        game.step(south(view) if view.seat == 0 else BOT.choose(view, game.luck))
    return game


def hinted(view):
    return JUDGE.hint(view).action


def last_legal(view):
    return view.legal_actions[-1]


def test_whoever_follows_every_hint_is_never_marked_and_does_as_the_coach_would():
    game = one_hand(hinted)
    review = Review(JUDGE, game)
    moves = review.moves(0, [0])
    assert {review.verdict(move).grade for move in moves} == {"best", "forced"}
    assert (review.skill(moves).per_bid, review.skill(moves).per_card) == (0, 0)
    again = Review(JUDGE, one_hand(last_legal)).replay(0, 0, [BOT] * 4)
    assert again.plays == game.history[0].plays


def test_a_mistake_leads_back_to_its_position():
    game = one_hand(last_legal)
    review = Review(JUDGE, game)
    [bid] = [move for move in review.mistakes(review.moves(0, [0])) if move.stage == "Bidding"]
    verdict = review.verdict(bid)
    view = rewound(game, bid.index).view()
    assert game.actions[bid.index] == verdict.action
    assert verdict.best == hinted(view)
    best, made = (JUDGE.analyse(view).option(a) for a in (hinted(view), verdict.action))
    assert verdict.points_cost == pytest.approx(best.points - made.points)


def test_the_report_is_json_with_the_costliest_mistake_first():
    report = json.loads(json.dumps(Review(JUDGE, one_hand(last_legal)).report([0], [0])))
    [south] = report["seats"]
    assert south["bids"] == 1  # South also looked at the cards, which is a decision but no bid
    assert report["decisions"] == 2 + south["cards"] > 5
    worst, second, *_ = report["mistakes"]
    assert worst["cost"] > second["cost"]
    # South bids 13, and then passes the ace of spades to its partner's nil.
    assert {(each["action"], each["hand"]) for each in (worst, second)} == {(13, 1), ("AS", 1)}
    assert south["lost_per_bid"] > 0.02
    before, after = report["win_chances"]
    assert after < before < 0.5


def test_luck_is_the_deals_whoever_played_it():
    good, bad = (Review(JUDGE, one_hand(south)) for south in (hinted, last_legal))
    assert good.luck(0, 0) == bad.luck(0, 0) == -bad.luck(0, 1) != 0


def test_a_loss_per_move_is_never_negative():
    total = Skill(2, 0.02, 20, -0.02)
    assert (total.per_bid, total.per_card, Skill().per_bid) == (0.01, 0, None)
