"""House rules that change the moves of a hand, and not only its score."""

import random

import numpy as np
import pytest

import spades_env
from spades_env import Batch, Game, IllegalActionError, Rules, SpadesError, action_name, observe
from spades_env.agents import load_agent
from spades_env.agents.external.protocol import describe
from spades_env.agents.teacher import Teacher
from spades_env.record import read_record, write_record
from tests.support import ONE_SUIT_EACH, deal, play


def test_without_nil_nobody_bids_it_or_is_dealt_face_down():
    game = Game("nil=false", 1, scores=[0, 300], dealer=3)
    assert all(game.looked)
    assert [action_name(action) for action in game.legal_actions] == list(map(str, range(1, 14)))
    with pytest.raises(IllegalActionError, match="nil is not played at this table: bid 1 or more"):
        game.step("nil")


def test_starting_bags_stay_below_the_limit():
    assert Game("bag_limit=100", bags=[99, 0]).bags == [99, 0]
    with pytest.raises(SpadesError, match="bags must be a whole number from 0 to 4"):
        Game("bag_limit=5", bags=[5, 0])


def test_a_partner_passes_back_any_of_seventeen_cards():
    game = play(Game("nil_exchange=4", hands=ONE_SUIT_EACH, dealer=3), "nil 1 1 13 AC KC QC JC")
    assert (game.turn, game.cards_to_pass, game.cards_held) == (2, 4, [9, 13, 17, 13])
    batch = Batch(500, observe=False)
    batch.load([game] * 500)
    assert np.unique(batch.random_actions()).tolist() == game.legal_actions
    assert play(game, "2H 3H 4H AC").phase == "playing"


def test_only_the_first_hand_bids_itself():
    rules = "first_hand_bids_itself=true,blind_nil_exchange=2"
    game = Game(rules, 1, hands=ONE_SUIT_EACH, dealer=3, scores=[0, 200], bags=[9, 9])
    assert (game.phase, game.turn, game.bids, game.looked) == ("playing", 0, [None] * 4, [True] * 4)
    with pytest.raises(IllegalActionError, match="the first hand bids itself"):
        game.step("3")
    while not game.history:
        game.step(game.legal_actions[0])
    assert (game.history[0].bids, game.scores, game.bags) == ([None] * 4, [0, 330], [9, 9])
    assert (game.phase, game.looked) == ("bidding", [False, True, False, True])


def test_a_boston_ends_the_episode_with_the_winners_reward():
    env = spades_env.env("first_hand_bids_itself=true,boston=true", "match", "ansi", "win")
    env.reset(seed=1, options={"hands": ONE_SUIT_EACH, "scores": [490, 0]})
    assert "player_0: took 0" in env.render()
    for _ in range(52):
        env.step(env.game.legal_actions[0])
    assert (env.game.scores, list(env.rewards.values())) == ([490, 130], [-1, 1, -1, 1])
    assert all(env.terminations.values())


KEEPS_2D = "jokers,red_two_out=hearts"


def with_red_suits_swapped(card):
    return card.translate(str.maketrans("DH", "HD"))


def test_the_two_of_diamonds_is_a_plain_diamond_when_the_two_of_hearts_is_out(tmp_path):
    hands = [list(map(with_red_suits_swapped, h)) for h in deal("3H", "2H", deck="jokers")]
    game = play(Game(KEEPS_2D, hands=hands, dealer=3), "3 3 3 3 3D 2D")
    assert not game.spades_broken
    assert describe(game.view())["rules"] == {"deck": "jokers", "red_two_out": "hearts"}
    write_record(tmp_path / "match.jsonl", game, ["a", "b", "c", "d"])
    assert read_record(tmp_path / "match.jsonl").game.view() == game.view()
    with pytest.raises(SpadesError, match="2H is not in"):
        Game(KEEPS_2D, hands=deal(deck="jokers"))


def test_only_the_cards_of_an_observation_show_which_red_two_is_out():
    hands = deal("AS KS QS JS TS 9S 8S 7S 6S 5S 4S 3S 2S", deck="jokers")
    others = [["2D" if card == "2H" else card for card in hand] for hand in hands]
    usual = Game("jokers", hands=hands, dealer=3).view()
    changed = Game(KEEPS_2D, hands=others, dealer=3).view()
    assert (observe(usual)["observation"] == observe(changed)["observation"]).all()


def test_the_champion_plays_alike_whichever_red_two_is_out():
    teacher, rng = Teacher("champion"), random.Random(0)
    assert load_agent("champion").caveat(Rules.parse(KEEPS_2D)) is None
    usual = Game("jokers", 5, dealer=0)
    hands = [list(map(with_red_suits_swapped, hand)) for hand in usual.hands]
    swapped, agreed = Game(KEEPS_2D, hands=hands, dealer=0), []
    while not usual.history:
        first, second = map(action_name, teacher.probs([usual.view(), swapped.view()]).argmax(1))
        agreed.append(with_red_suits_swapped(first) == second)
        move = action_name(rng.choice(usual.legal_actions))
        usual.step(move)
        swapped.step(with_red_suits_swapped(move))
    assert sum(agreed) >= len(agreed) - 3  # a tie between equal suits may fall either way
