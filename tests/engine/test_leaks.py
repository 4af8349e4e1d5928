"""Dealing again what a seat cannot see changes nothing that it is shown."""

import random

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from hypothesis import given

import spades_env
from spades_env import Batch, Game, IllegalActionError, Rules
from spades_env.cards import ACTIONS, LOOK, NIL
from spades_env.observation import observe_seat
from spades_env.render import render
from tests.support import ONE_SUIT_EACH, positions, random_move, random_position, seeds

SWAPS = Rules(nil_exchange=2, blind_nil_exchange=3)


def illegal_reasons(game):
    reasons = []
    for action in set(range(ACTIONS)) - set(game.legal_actions):
        with pytest.raises(IllegalActionError) as refused:
            game.step(action)
        reasons.append(str(refused.value))
    return reasons


def shown_to(seat, game):
    """Everything that reaches a seat, through every interface."""
    env = spades_env.env(game.rules)
    env.reset()
    env._game = game
    view = game.view(seat)
    shown = {
        "view": view._tables.tobytes(),
        "observation": env.observe(f"player_{seat}"),
        "text": render(view, "ansi"),
        "picture": render(view, "rgb_array").tobytes(),
    }
    if seat == game.turn:
        shown |= {"batch": tuple(Batch(1).load([game])), "illegal_reasons": illegal_reasons(game)}
    return shown


def check_no_leak(game, seat, seed):
    twin = game.redeal(seat, seed)
    assert data_equivalence(shown_to(seat, game), shown_to(seat, twin), exact=True)
    return twin.hands != game.hands


@given(positions, seeds)
def test_nothing_leaks_anywhere_in_a_hand(game, seed):
    check_no_leak(game, game.turn, seed)
    check_no_leak(game, seed % 4, seed)


@pytest.mark.parametrize("seed", range(3))
def test_nothing_leaks_through_blind_bids_and_their_exchanges(seed):
    rng, game = random.Random(seed), Game(SWAPS, seed, scores=[0, 150], dealer=seed)
    blind = exchanges = 0
    while game.phase != "playing":
        blind += game.view().hand is None
        exchanges += game.phase == "exchange"
        for seat in range(4):
            assert check_no_leak(game, seat, seed + 100)
        first_to_bid = game.bids[game.turn ^ 2] is None and game.phase == "bidding"
        game.step(NIL if first_to_bid else random_move(game, rng))
    assert (blind >= 2, exchanges) == (True, 10)


@given(positions)
def test_an_observation_holds_only_what_the_view_does(game):
    for seat in range(4):
        direct = observe_seat(game._tables, seat, False)
        assert data_equivalence(spades_env.observe(game.view(seat)), direct, exact=True)


def test_the_other_side_learns_only_how_many_cards_moved():
    game = next(
        game
        for game in (random_position(SWAPS, seed, "playing") for seed in range(100))
        if game.view(0).passed
    )
    assert game.view(2).received == game.view(0).passed
    assert not game.view(1)._tables["passed"][0, ::2].any()


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_two_deals_look_the_same_until_the_seat_looks(mode):
    """Through `reset` and `step` alone, with the info and the environments' own rendering."""

    def seen(hands, actions):
        options = {"hands": hands, "dealer": 3, "scores": [0, 100]}
        aec, gym = spades_env.env(render_mode=mode), gymnasium.make("Spades-v0", render_mode=mode)
        aec.reset(seed=1, options=options)
        latest = gym.reset(seed=1, options=options)
        for action in actions:
            aec.step(action)
            latest = gym.step(action)
        return [aec.last(), np.array(aec.render())], [latest, np.array(gym.render())]

    def same(first, second):
        return data_equivalence(first[0], second[0]) and np.array_equal(first[1], second[1])

    for actions, alike in (([], True), ([LOOK], False)):
        pairs = zip(seen(ONE_SUIT_EACH, actions), seen(ONE_SUIT_EACH[::-1], actions), strict=True)
        assert [same(*pair) for pair in pairs] == [alike, alike]
