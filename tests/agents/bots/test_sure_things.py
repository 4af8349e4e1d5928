"""No level from `expert` upwards passes up a sure contract, set or nil."""

from collections import defaultdict
from itertools import islice

import numpy as np
import pytest
from hypothesis import given

from spades_env import Game, action_name
from spades_env._core.distinct import distinct_moves, representative
from spades_env._core.layout import HAND_OVER, empty_tables
from spades_env._core.moves import legal_cards, play_card
from spades_env._core.scoring import contract, counted_tricks
from spades_env.agents import load_agent
from spades_env.agents.bots import sure_things
from spades_env.agents.bots.sure_things import sound_moves
from spades_env.agents.coach.judge import Judge
from spades_env.agents.external.protocol import read_view
from spades_env.agents.levels import LADDER
from spades_env.agents.search.hidden_cards import every_deal
from spades_env.agents.search.params import SearchParams
from spades_env.benchmarks.blind_spots.card_problems import card_problems
from tests.support import deal, play, positions

NAMES = [level.name for level in LADDER]
LEVELS = NAMES[NAMES.index("expert") :]


def position(hand, bids, dealer, plays, **more):
    """Seat 0's view. Each play is a seat and a card, such as 3:5H."""
    plays = [[int(each[0]), each[2:]] for each in plays.split()]
    request = {"seat": 0, "dealer": dealer, "hand": hand.split(), "bids": bids, "plays": plays}
    return read_view(request | {"scores": [0, 0], "bags": [0, 0]} | more)


def certain_set(**more):
    """The opponents need both of the last two tricks, and KD takes this one."""
    plays = """3:5H 0:JH 1:4H 2:2H  0:AC 1:3C 2:7C 3:2C  0:KC 1:9C 2:3H 3:4C  0:QC 1:TC 2:5D 3:5C
        0:8C 1:7S 2:KS 3:6C  2:AH 3:8H 0:QH 1:6H  2:KH 3:2S 0:6S 1:7H  0:AS 1:8S 2:3S 3:5S
        0:QS 1:TS 2:4S 3:9S  0:JS 1:3D 2:7D 3:6D  0:2D 1:AD 2:TD 3:8D  1:4D 2:9H 3:QD"""
    return position("JD KD", [4, 2, 3, 1], 2, plays, **more)


def contract_beside_a_nil(**more):
    """Seat 0 needs one more trick, and KS takes this one. The ace is still out."""
    plays = """1:4H 2:3H 3:KH 0:AH  0:AD 1:7D 2:5D 3:4D  0:AC 1:6C 2:KC 3:3C  0:KD 1:9D 2:2D 3:6D
        0:JC 1:QC 2:7C 3:TC  1:TD 2:5C 3:JD 0:3D  3:8H 0:2S 1:9H 2:QH  0:8D 1:5S 2:4C 3:QD
        1:7S 2:6S 3:9S"""
    return position("2C 3S 4S 8S KS", [6, 2, 0, 2], 0, plays, **more)


def slots(cards):
    return [slot for slot in range(56) if cards >> slot & 1]


def sound_cards(view):
    return " ".join(map(action_name, slots(int(sound_moves(view._tables)[0]))))


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(("view", "card"), [(certain_set(), "KD"), (contract_beside_a_nil(), "KS")])
def test_a_level_takes_the_sure_thing(level, view, card):
    agent = load_agent(level)
    assert {action_name(agent.choose(view, seed)) for seed in range(4)} == {card}
    assert action_name(agent.weigh([view], [0])[0].argmax()) == card


@pytest.mark.parametrize(("view", "card"), [(certain_set(), "KD"), (contract_beside_a_nil(), "KS")])
def test_the_coach_agrees(view, card):
    assert action_name(Judge(load_agent("champion")).hint(view).action) == card


def test_the_frozen_champion_still_ducks_the_set():
    assert action_name(load_agent("champion-v1").choose(certain_set())) == "JD"


def test_a_set_is_not_forced_if_its_bag_penalty_stops_the_side_going_out():
    assert sound_cards(certain_set(scores=[440, 380], bags=[5, 0])) == "KD"
    assert sound_cards(certain_set(scores=[440, 380], bags=[6, 0])) == "JD KD"


def test_a_nil_is_saved_at_the_last_moment():
    hands = deal("AC 2C", "3C", "9C", "4C")
    covering = play(Game(hands=hands, dealer=0), "3 nil 3 3 3C 9C 4C").view()
    assert sound_cards(covering) == "AC"
    own = play(Game(hands=hands, dealer=0), "3 3 3 nil 3C 9C 4C").view()
    assert sound_cards(own) == "2C"


def test_a_nil_is_not_given_up_while_its_best_trump_can_go_under_a_higher_one():
    game = Game("lead_spades_anytime=true", hands=deal("KS 2C", "AS", "2S", "3S"), dealer=0)
    view = play(game, "3 3 3 nil AS 2S 3S").view()
    assert sure_things._is_at_stake(view._table, sure_things._OWN_NIL)
    game = Game("lead_spades_anytime=true", hands=deal("AS 2C", "KS", "2S", "3S"), dealer=0)
    view = play(game, "3 3 3 nil KS 2S 3S").view()
    assert not sure_things._is_at_stake(view._table, sure_things._OWN_NIL)


def test_an_opponents_nil_is_not_rescued_for_the_contract():
    hands = deal("AC 2C", "3C", "4C", "9C")
    for their_bid, cards in (("3", "AC"), ("nil", "2C AC")):
        view = play(Game(hands=hands, dealer=0), f"3 nil {their_bid} 1 3C 4C 9C").view()
        assert sound_cards(view) == cards


def test_a_sure_trump_keeps_the_contract_safe_without_this_trick():
    view = play(
        Game(hands=deal("AC 2C AS", "3C", "4C", "9C"), dealer=0), "3 nil 3 1 3C 4C 9C"
    ).view()
    assert sound_cards(view) == "2C AC"


@pytest.mark.slow
def test_a_nil_may_be_given_up_where_a_set_is_certainly_worth_more():
    kinds = card_problems(1, 1000)
    posed = [
        each for name in kinds if name.startswith("give up") for each in islice(kinds[name], 5)
    ]
    for view, right in posed:
        distinct, sound = distinct_moves(view._table), int(sound_moves(view._tables)[0])
        assert any(sound >> representative(distinct, card) & 1 for card in right), view
    assert len(posed) >= 4


@given(game=positions)
def test_some_distinct_move_is_always_sound(game):
    view = game.view()
    sound = int(sound_moves(view._tables)[0])
    assert sound and not sound & ~distinct_moves(view._table)


def is_sure(deals, seat, reached):
    """Whether one way of playing the seat's cards reaches the goal in all the deals."""
    if deals[0]["phase"] == HAND_OVER:
        return reached(deals[0])
    by_card = defaultdict(list)
    for row in range(len(deals)):
        for card in slots(legal_cards(deals[row])):
            by_card[card].append(row)
    results = (is_sure(after(deals[rows], card), seat, reached) for card, rows in by_card.items())
    return any(results) if deals[0]["turn"] == seat else all(results)


def after(deals, card):
    deals = deals.copy()
    for row in range(len(deals)):
        play_card(deals[row], card)
    return deals


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules", ["classic", "whiz", "mirror", "jjdd,nil_exchange=2,nil_tricks_help=true"]
)
def test_the_proof_agrees_with_trying_every_deal_and_every_play(rules):
    players, answers = load_agent("bold+nil-lover"), []
    for seed in range(60):
        game = Game(rules, seed, episode="hand")
        while len(game.plays) < 41 + seed % 4:
            game.step(players.choose(game.view(), game.luck))
        view, seat, side = game.view(), game.turn, game.turn & 1
        goals = {
            sure_things._CONTRACT: lambda end, s=side: counted_tricks(end, s) >= contract(end, s),
            sure_things._SET: lambda end, s=1 - side: counted_tricks(end, s) < contract(end, s),
            sure_things._OWN_NIL: lambda end, own=seat: not end["tricks"][own],
            sure_things._PARTNERS_NIL: lambda end, partner=seat ^ 2: not end["tricks"][partner],
        }
        deals = every_deal(view._tables, SearchParams())
        for card in slots(distinct_moves(view._table)):
            secured = sure_things._goals_secured(view._table, card, empty_tables(20))
            for goal, reached in goals.items():
                if sure_things._is_at_stake(view._table, goal):
                    answers.append(is_sure(after(deals, card), seat, reached))
                    assert secured >> goal & 1 == answers[-1], (seed, card, goal)
    assert 10 < np.sum(answers) < len(answers) - 10
