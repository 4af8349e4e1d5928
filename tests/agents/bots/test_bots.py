"""The rule bots' counting and card play."""

import numpy as np
import pytest

from spades_env import Game, Rules, action_name
from spades_env._core.deal import start_matches
from spades_env._core.layout import blank_tables
from spades_env.agents import evaluate, load_agent
from spades_env.agents.bots.counting import safe_for_nil, suggested_bid, total_halves
from spades_env.agents.bots.standard import standard_move
from spades_env.agents.bots.standard_v1 import v1_move
from spades_env.game_start import card_slot
from spades_env.position import card_names
from spades_env.rules import DECKS
from tests.support import deal, play


def bits(hand, deck="standard"):
    return sum(1 << card_slot(Rules(deck=deck), card) for card in hand.split())


@pytest.mark.parametrize(
    ("hand", "tricks", "bid"),
    [
        ("2C 3C 4C 5C 2D 3D 4D 2H 3H 4H 2S 3S 4S", 0, 1),
        ("2C 3C 4C AC 2D 3D AD 2H 3H KH 2S 3S 4S", 2.5, 3),
        ("2C 3C 4C AC 2D 3D 4D 2H 3H 4H 5H KS AS", 3, 4),
        ("2C 3C 4C 5C 2D 3D 4D 2H 3H 4H 5H 2S KS", 0, 1),
        ("2C 3C 4C KC 2D 3D 4D KH 2S 3S 4S 5S KS", 2.5, 3),
    ],
)
def test_the_count_and_its_bid(hand, tricks, bid):
    assert total_halves(0, bits(hand)) == 2 * tricks
    assert suggested_bid(0, bits(hand)) == bid


def test_the_jokers_play_the_ace_and_king_of_spades():
    side_cards = "3C 4C 5C 6C 3D 4D 5D 6D 3H 4H 5H"
    assert total_halves(1, bits(f"{side_cards} LJ BJ", "jokers")) == 4
    assert total_halves(1, bits(f"{side_cards} KS AS", "jokers")) == 0


def test_the_tables_bids_add_up_alike_with_every_deck():
    totals = []
    for number, deck in enumerate(DECKS):
        tables = blank_tables(1500, Rules(deck=deck))
        start_matches(tables, np.arange(1500))
        totals.append(4 * np.mean([suggested_bid(number, hand) for hand in tables["hands"].flat]))
    assert max(totals) - min(totals) < 0.6


@pytest.mark.parametrize(
    ("hand", "safe"),
    [
        ("2C 9C KC 5D QD JD 3H 8H 9H TH JH 2S 7S", True),
        ("2C 9C TC JC QC KC 5D 7D 8D 9D JD QD 7S", True),
        ("2C 9C AC 5D QD JD 3H 8H 9H TH JH 2S 7S", False),
        ("2C 9C KC 5D KD JD 3H 8H 9H TH JH 2S 7S", False),
        ("2C 9C KC 5D QD JD 3H 8H 9H TH JH 2S 8S", False),
        ("2C 9C KC 5D QD JD 3H 8H 9H TH 3S 2S 7S", False),
        ("2C 9C KC 6D QD JD 3H 8H 9H TH JH 2S 7S", False),
    ],
)
def test_safe_for_nil(hand, safe):
    assert safe_for_nil(bits(hand)) == safe


def card_of_both_versions(game):
    table = game.view()._table
    card = v1_move(table)
    assert standard_move(table) == card
    return card_names(table, 1 << card)[0]


def test_overtakes_the_partners_nil():
    game = Game(hands=deal("9C", "2C", "3C TC AC"), dealer=3)
    assert card_of_both_versions(play(game, "nil 3 4 3 9C 2C")) == "TC"


def test_stays_under_an_opponents_nil():
    game = Game(hands=deal("9C", "7C AC"), dealer=3)
    assert card_of_both_versions(play(game, "nil 3 4 3 9C")) == "7C"


@pytest.mark.parametrize(
    ("rules", "bags", "card"),
    [
        ("classic", 7, "QD"),
        ("classic", 6, "AD"),
        ("bag_points=0", 9, "AD"),
        ("bag_limit=20", 9, "AD"),
        ("bag_limit=5", 2, "QD"),
        ("overtrick_points=-10", 0, "QD"),
    ],
)
def test_ducks_with_its_highest_loser_when_bags_will_soon_cost(rules, bags, card):
    hands = deal("AC KC 2H", "2C 3C 3H KD", "4C 5C 4H 2D QD AD", "6C 7C AH 3D")
    game = Game(rules, hands=hands, dealer=3, bags=[bags, 0])
    play(game, "1 2 1 2 AC 2C 4C 6C KC 3C 5C 7C 2H 3H 4H AH 3D")
    game.step(next(card for card in game.hands[0] if card.endswith("D")))
    assert action_name(load_agent("standard").choose(play(game, "KD").view())) == card


@pytest.mark.parametrize(
    ("name", "rules", "nil"),
    [
        ("standard", "classic", True),
        ("standard", "nil=false", False),
        ("standard", "nil_points=0", False),
        ("expert", "classic", True),
        ("expert", "nil=false", False),
    ],
)
def test_bids_nil_only_where_there_is_one_to_win(name, rules, nil):
    game = Game(rules, hands=deal("2C 3C 5C 8C 2D 4D 5D 9D 2H 3H 6H 7H 2S"), dealer=3)
    assert (action_name(load_agent(name).choose(game.view())) == "nil") == nil


@pytest.mark.slow
def test_the_levels_come_in_order():
    assert evaluate("easy", "random", pairs=20).win_rate > 0.8
    assert evaluate("standard", "easy", pairs=20).win_rate > 0.8
    assert evaluate("expert:20", "standard", pairs=15).points_per_hand > 0
