"""Advice, hints and the review say true things, and owe nothing to a hidden card."""

import random

import numpy as np
import pytest

from spades_env import Game
from spades_env.agents import load_agent
from spades_env.agents.bots.reasons import Reason
from spades_env.agents.coach.adviser import Coach
from spades_env.agents.coach.bidding import NIL_TRIALS, bid_advice
from spades_env.agents.coach.stock import WORDS, reason_for
from spades_env.agents.coach.review import judge_move
from spades_env.cards import NIL, parse_card
from spades_env.table.study import Study
from tests.support import deal, play, random_position, random_rules
from tests.table.support import PLAYERS, open_club, played, seated, sit, type_in


def to_bid(hand, rules="classic"):
    return Game(rules, 0, hands=deal(hand), dealer=3).view()


def test_the_count_is_itemised_and_halves_round_up():
    advice = bid_advice(to_bid("AS 4S AH 5H 4H 3H KD 3D 2D 9C 8C 7C 6C"))
    assert advice.count == {"top spades": 1, "side aces": 1, "guarded kings": 0.5}
    assert advice.action == NIL + 3


def test_nil_risk_tells_a_low_hand_from_one_with_the_ace_of_spades():
    low = bid_advice(to_bid("2S 2H 3H 4H 5H 2D 3D 4D 5D 2C 3C 4C 5C"))
    assert (low.action, low.exposed) == (NIL, [])
    assert low.nil_survivals > 0.9 * NIL_TRIALS
    high = bid_advice(to_bid("AS KH 2D 3D 4D 5D 6D KD 2C 3C 4C 5C 6C"))
    assert (high.nil_survivals, high.exposed) == (0, ["AS", "KH"])


def test_nil_risk_is_left_out_where_nil_may_not_be_bid():
    assert bid_advice(to_bid("AS 2S", "mirror")).nil_survivals is None


def test_every_reason_of_the_bot_has_words():
    assert set(WORDS) == set(Reason)


@pytest.mark.parametrize(
    ("moves", "card", "words"),
    [
        ("3 3 3 3 AC", "2C", "cannot win"),
        ("3 3 3 3 5C", "KC", "Play high"),
        ("3 3 3 3 5C", "2C", "Second hand low"),
        ("3 nil 3 3 AC", "KC", "Keep your nil alive"),
        ("nil 3 3 3 5C", "2C", "stay under"),
        ("3 3 3 nil 5C", "KC", "room underneath"),
    ],
)
def test_the_reason_fits_the_card_even_when_it_is_not_the_bots_own(moves, card, words):
    hands = deal("AC 5C AH KH QH JH TH 9H 8H 7H 6H 5H 4H", "KC 2C AD KD QD JD TD 9D 8D 7D 6D 5D 4D")
    view = play(Game("classic", 0, hands=hands, dealer=3), moves).view()
    assert words in reason_for(view, parse_card(card))


def test_every_legal_move_has_a_reason_under_any_rules():
    for seed in range(150):
        view = random_position(random_rules(random.Random(seed)), seed).view()
        assert all(reason_for(view, action).endswith(".") for action in view.legal_actions)


@pytest.mark.parametrize("name", ["standard", "champion"])
def test_the_review_condemns_a_nil_with_the_top_spades(name):
    verdict = judge_move(Coach(load_agent(name)), to_bid("AS KS QS AH"), NIL)
    assert verdict.is_mistake
    assert verdict.cost > 50
    assert verdict.better > NIL


class CoinToss(Coach):
    """Every move is worth the same, but for noise."""

    def judge(self, view, actions, deals, luck):
        noise = np.random.default_rng(luck % 2**32)
        return {action: noise.normal(0, 60, deals) for action in actions}


def test_the_luckiest_of_equal_moves_is_not_called_better():
    coach = CoinToss(load_agent("standard"))
    verdicts = [judge_move(coach, Game("classic", seed).view(), NIL + 3) for seed in range(200)]
    assert sum(bool(verdict and verdict.is_mistake) for verdict in verdicts) <= 10
    assert any(verdict and not verdict.is_clear for verdict in verdicts)


def test_a_review_leaves_out_the_hand_in_progress():
    game = played(Game("classic", 1), lambda game: game.history and game.plays)
    assert Study(open_club(), game, PLAYERS).hands == 1


def your_positions(count):
    """Your turn in every phase: unseen cards, bidding, the exchange and the play."""
    wanted = {"unseen": count, "bidding": count, "exchange": count, "playing": 2 * count}
    seed = 0
    while any(wanted.values()):
        seed += 1
        phase = ("bidding", "exchange", "playing")[seed % 3]
        game = random_position(random_rules(random.Random(seed)), seed, phase)
        kind = "unseen" if game.view().hand is None else game.phase
        if game.turn == 0 and wanted[kind]:
            wanted[kind] -= 1
            yield game


def with_hidden_cards(club, game):
    """Change the cards under an open match, whose save could not replay to them."""
    club.match._save.game = game
    return club


@pytest.mark.parametrize("coach", ["expert", "champion"])
def test_no_line_depends_on_a_hidden_card(coach):
    def lines(game):
        with with_hidden_cards(seated(Game("classic", 0), coach=coach), game) as club:
            verdict = judge_move(club.coach, game.view(), game.legal_actions[-1])
            return type_in(club, "hint", "table", "last", "score", "AS 2C", "review"), verdict

    for game in your_positions(2):
        twin = game.redeal(0, 99)
        assert twin.hands != game.hands or len(game.plays) > 40
        assert lines(twin) == lines(game)


def test_no_screen_depends_on_a_hidden_card():
    async def script(you):
        await you.settle()
        await you.press("h")
        await you.settle()
        await you.see("to win")
        return you.text()

    def screen(game):
        return sit(with_hidden_cards(seated(Game("classic", 0), coach="champion"), game), script)

    for game in your_positions(1):
        assert screen(game.redeal(0, 99)) == screen(game)


def test_the_opponents_exchange_is_told_without_its_cards():
    game = play(Game("nil_exchange=2", 0, dealer=0), "nil 3 3")
    told = type_in(seated(game), "3")
    assert told.count("West passes a card.") == told.count("East passes a card.") == 2
