"""Reviews, skill and luck read the same analysis as the hint."""

import json

import pytest

from spades_env import Game
from spades_env.agents import load_agent
from spades_env.agents.coach import review
from spades_env.agents.coach.skill import Skill, luck, skill_of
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
    decisions = list(review.review_hand(JUDGE, game, 0, [0]))
    assert {decision.verdict.grade for decision in decisions} == {"best", "forced"}
    assert len(decisions) == review.count_moves(game, 0, [0])
    assert (skill_of(decisions).per_bid, skill_of(decisions).per_card) == (0, 0)
    again = review.replay(JUDGE, one_hand(last_legal), 0, 0, [BOT] * 4)
    assert again.plays == game.history[0].plays


def test_a_mistake_leads_back_to_its_position():
    game = one_hand(last_legal)
    worst = review.mistakes(review.review_hand(JUDGE, game, 0, [0]))[0]
    view = rewound(game, worst.move).view()
    assert (worst.stage, game.actions[worst.move]) == ("Bidding", worst.verdict.action)
    assert worst.verdict.best == hinted(view)
    best, made = (JUDGE.analyse(view).option(a) for a in (hinted(view), worst.verdict.action))
    assert worst.verdict.points_cost == pytest.approx(best.points - made.points)


def test_the_report_is_json_with_the_costliest_mistake_first():
    report = json.loads(json.dumps(review.report(JUDGE, one_hand(last_legal), [0], [0])))
    [south] = report["seats"]
    assert report["decisions"] == south["bids"] + south["cards"] > 5
    assert (report["mistakes"][0]["action"], report["mistakes"][0]["hand"]) == (13, 1)
    assert south["lost_per_bid"] > 0.02
    before, after = report["win_chances"]
    assert after < before < 0.5


def test_luck_is_the_deals_whoever_played_it():
    good, bad = one_hand(hinted), one_hand(last_legal)
    assert luck(JUDGE, good, 0, 0) == luck(JUDGE, bad, 0, 0) == -luck(JUDGE, bad, 0, 1) != 0


def test_skills_add_up():
    total = Skill(1, 0.02, 10, 0.01) + Skill(1, 0.0, 10, -0.03)
    assert (total.per_bid, total.per_card, Skill().per_bid) == (0.01, 0, None)
