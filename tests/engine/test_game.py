"""`Game`: its start, its illegal moves, and the rules that random play seldom meets."""

import copy
import pickle
import random

import numpy as np
import pytest

from spades_env import Game, IllegalActionError, Rules, SpadesError
from spades_env.cards import action_name
from tests.support import ONE_SUIT_EACH, deal, play, random_move


def legal(game):
    return [action_name(action) for action in game.legal_actions]


def test_a_deal_depends_on_the_seed_and_hand_number_alone():
    games = [Game("losing_score=none", 7), Game("losing_score=none", 7)]
    for luck, game in enumerate(games):
        rng = random.Random(luck)
        while game.hand_number < 2:
            game.step(random_move(game, rng))
    assert games[0].actions != games[1].actions
    assert games[0].hands == games[1].hands != Game(seed=7).hands


def test_a_seed_deals_the_same_cards_in_every_release():
    assert " ".join(Game(seed=1).hands[0]) == "9C TC KC AC 2D 3D TD 4H 6H 5S 6S 9S QS"


def test_the_deuce_of_diamonds_is_a_trump_in_jjdd():
    hands = deal("3D AD", "2D 4D", "5D", "6D", deck="jjdd")
    game = play(Game("jjdd", hands=hands, dealer=3), "3 3 3 3 3D")
    assert "4D" in legal(game)
    assert "2D" not in legal(game)


def test_a_forced_spade_lead_breaks_spades_only_if_the_house_says_so():
    for rules, broken in (("classic", False), ("casual", True)):
        game = play(Game(rules, hands=ONE_SUIT_EACH, dealer=2), "13 1 1 1 AS")
        assert game.spades_broken == broken


def test_a_side_may_go_blind_from_exactly_a_hundred_behind():
    assert legal(Game(scores=[0, 100], dealer=3)) == ["nil", "look"]
    assert "look" not in legal(Game(scores=[1, 100], dealer=3))
    assert "look" not in legal(Game(scores=[0, 100], dealer=0))
    assert "look" not in legal(Game("whiz", scores=[0, 100], dealer=3))


def test_a_partner_may_pass_back_the_card_just_received():
    game = Game(Rules(nil_exchange=1), hands=ONE_SUIT_EACH, dealer=3)
    play(game, "nil 3 3 3 AC AC")
    assert (game.phase, game.hands) == ("playing", ONE_SUIT_EACH)
    assert game.view(0).passed == game.view(0).received == ["AC"]


SHORT_IN_CLUBS = deal("2C AS", "2S 2D 3D 4D 5D 6D 7D 8D 9D TD JD QD KD", "3C AH")


@pytest.mark.parametrize(
    ("rules", "moves", "wrong", "reason"),
    [
        ("classic", "", "2C", "time to bid"),
        ("classic", "", "look", "already seen"),
        ("classic", "", 69, "from 0 to 68"),
        ("classic", "", -1, "from 0 to 68"),
        ("classic", "", 10**30, "from 0 to 68"),
        ("classic", "", 57.0, "whole number"),
        ("classic", "", True, "whole number"),
        ("classic", "", None, "whole number"),
        ("classic", "", np.array([57, 58]), "whole number"),
        ("classic", "", "banana", "not a move"),
        ("classic", "3 3 3 3", "4", "bidding is over"),
        ("classic", "3 3 3 3", "2D", "do not hold 2D"),
        ("classic", "3 3 3 3", "BJ", "do not hold BJ"),
        ("classic", "3 3 3 3", "AS", "not broken"),
        ("classic", "3 3 3 3 2C", "2S", "first trick"),
        ("classic", "3 3 3 3 2C 2D", "AH", "clubs were led"),
        ("whiz", "", "5", "nil or 4"),
        ("mirror", "", "nil", "number of spades: 4"),
        ("suicide", "", "3", "4 or more"),
        ("min_team_bid=4", "1 3", "2", "bid 3 or more"),
    ],
)
def test_an_illegal_move_gets_its_reason_and_changes_nothing(rules, moves, wrong, reason):
    game = play(Game(rules, hands=SHORT_IN_CLUBS, dealer=3), moves)
    before = game._tables.tobytes(), list(game.actions)
    with pytest.raises(IllegalActionError, match=reason):
        game.step(wrong)
    assert (game._tables.tobytes(), game.actions) == before


def test_a_finished_game_takes_no_more_moves():
    game = Game(seed=0, episode="hand")
    while not game.over:
        game.step(game.legal_actions[0])
    assert (game.legal_actions, game.turn, len(game.history)) == ([], None, 1)
    with pytest.raises(IllegalActionError, match="over"):
        game.step(0)


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ({"seed": -1}, "seed"),
        ({"seed": 2**63}, "seed"),
        ({"seed": "1"}, "seed"),
        ({"episode": "hands"}, "did you mean 'hand'"),
        ({"episode": np.array(["hand", "match"])}, "unknown episode"),
        ({"dealer": 4}, "dealer"),
        ({"scores": [0]}, "scores"),
        ({"scores": [0, 0.5]}, "scores"),
        ({"scores": [0, 10**19]}, "scores"),
        ({"bags": [10, 0]}, "bags"),
        ({"bags": [1, 0], "rules": "bag_penalty=false"}, "bags"),
        ({"hands": ONE_SUIT_EACH[:3]}, "hands must be a list of 4"),
        ({"hands": [*ONE_SUIT_EACH[:3], ["AS"]]}, r"hands\[3\]"),
        ({"hands": [ONE_SUIT_EACH[0]] * 4}, "2C twice"),
        ({"hands": ONE_SUIT_EACH, "rules": "jokers"}, "2C is not in the jokers deck"),
        ({"hands": [list(range(13))] * 4}, "not a card"),
        ({"rules": 5}, "rules must be"),
    ],
)
def test_a_bad_start_is_refused_by_name(start, cause):
    with pytest.raises(SpadesError, match=cause):
        Game(**start)


@pytest.mark.parametrize(
    "clone", [Game.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_a_copy_moves_on_by_itself(clone):
    game = play(Game(seed=3), "3 3")
    twin = play(clone(game), "4")
    assert (len(game.actions), game.bids.count(None)) == (2, 2)
    assert play(game, "4").view() == twin.view()


def test_a_view_is_a_copy_that_does_not_follow_the_game():
    game = Game(seed=3)
    view = game.view()
    game.step("3")
    assert view.bids == [None] * 4
    with pytest.raises(SpadesError, match="seat"):
        game.view(4)
