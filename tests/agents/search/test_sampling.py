"""Sampling the hidden cards in proportion to how well they explain the moves seen."""

import numpy as np
import pytest
from hypothesis import given

from spades_env import Game, View
from spades_env._core.knowledge import count_deals, empty_deal_counts, hide_all
from spades_env.agents import load_agent
from spades_env.agents.search.clues import EXCHANGED, clues_in
from spades_env.agents.search.hidden_cards import believed_deals, every_deal, needs_rotations
from spades_env.agents.search.params import SearchParams
from spades_env.agents.search.sampling import LikelihoodSampler, Sample, priority_sample
from spades_env.benchmarks.sampler import mid_hand_games
from spades_env.cards import LOOK
from spades_env.notation import parse_action
from tests.support import deal, play, positions, random_position, rules_strategy, seeds

NETWORK = load_agent("champion").network
SAMPLER = LikelihoodSampler(SearchParams())
HAND = "2C 5C 9C 3D 7D JD KD 4H QH 2S 4S 8S TS"


def assert_fit(deals, game, view):
    for index, table in enumerate(deals):
        assert not (table["hands"] & table["lacks"]).any()
        assert [int(h).bit_count() for h in table["hands"]] == [len(h) for h in game.hands]
        assert all(count_deals(table, seat, empty_deal_counts()) > 0 for seat in range(4))
        seen = deals.take([index])
        hide_all(seen, view.seat)
        assert View(seen) == view


def holders(deals, card):
    """For each seat, the share of the deals in which it holds the card."""
    return (deals["hands"] >> parse_action(card) & 1).mean(axis=0)


def finish(game, plays, players="standard-v1"):
    agent = load_agent(players)
    while len(game.plays) < plays:
        game.step(agent.choose(game.view(), game.luck))
    return game


@given(game=positions, seed=seeds)
def test_drawn_deals_agree_with_all_that_any_seat_knows(game, seed):
    view = game.view(seed % 4)
    assert_fit(SAMPLER.draw(view, 10, seed), game, view)


@given(game=positions, seed=seeds)
def test_believed_deals_do_too(game, seed):
    view = game.view()
    beliefs = NETWORK.beliefs(view._tables)
    assert_fit(believed_deals(view._tables, beliefs, np.array([seed])), game, view)


@given(rules=rules_strategy, seed=seeds)
def test_every_deal_lists_each_deal_once_and_the_real_one_among_them(rules, seed):
    game = finish(random_position(rules, seed, "bidding"), 43)
    view = game.view()
    deals = every_deal(view._tables, SearchParams())
    layouts = {tuple(hands) for hands in deals["hands"]}
    assert len(layouts) == len(deals) == count_deals(view._table, view.seat, empty_deal_counts())
    assert tuple(game._table["hands"]) in layouts
    assert_fit(deals[::9].copy(), game, view)


def test_a_card_that_an_opponent_passed_back_is_in_the_nils_hand():
    game = play(Game("nil_exchange=2", seed=1, dealer=3), "nil 3 4 3")
    deals = SAMPLER.draw(finish(game, 1).view(), 100, seed=1)
    given, returned = deals["passed"][:, 0], deals["passed"][:, 2]
    held = deals["hands"] | deals["played_by"]
    assert not (returned & ~held[:, 0]).any()
    assert not (given & ~returned & ~held[:, 2]).any()


@given(rules=rules_strategy, seed=seeds)
def test_a_clue_is_the_table_that_its_maker_saw(rules, seed):
    game, viewer = random_position(rules, seed), seed % 4
    fields, start, seen = ("turn", "bids", "played", "lacks", "tricks", "led"), game._start, []
    replayed = Game(rules, seed, episode="hand", scores=start.scores, bags=start.bags)
    for action in game.actions:
        view = replayed.view()
        if view.seat != viewer and view.phase != "exchange" and view.hand and action != LOOK:
            seen.append([view._table[field].tolist() for field in fields])
        replayed.step(action)
    clues = clues_in(game.view(viewer)._tables)
    tables = clues["table"][clues["move"] != EXCHANGED]
    assert [[table[field].tolist() for field in fields] for table in tables] == seen


def assert_drawn_as_weighted(view):
    listed = every_deal(view._tables, SearchParams(always_listed=15, sometimes_listed=15))
    exact = Sample.from_list(listed, SAMPLER.log_weights(view, listed), len(listed), seed=0)

    def cards(deals):
        return (deals["hands"][..., None] >> np.arange(56) & 1).reshape(len(deals), -1)

    expected = exact.weights @ cards(exact.deals)
    assert abs(cards(listed).mean(axis=0) - expected).max() > 0.15
    drawn = LikelihoodSampler(SearchParams(first_swaps=600)).draw(view, 3000, seed=1)
    assert abs(cards(drawn).mean(axis=0) - expected).max() < 0.04


@pytest.mark.parametrize("rules", ["classic", "whiz", "jjdd,nil_exchange=2"])
def test_long_chains_draw_deals_in_proportion_to_their_weights(rules):
    assert_drawn_as_weighted(finish(Game(rules, seed=5), 41).view())


def test_they_do_even_where_the_voids_allow_no_swap_between_suits():
    view = finish(Game(seed=9, episode="hand"), 35, "standard+nil-lover").view()
    assert needs_rotations(view._table)
    assert_drawn_as_weighted(view)


@pytest.mark.parametrize("players", [("champion",), ("bold", "bag-shy", "rookie-1")])
def test_the_true_deal_is_far_likelier_than_most_that_fit(players):
    even, beaten = LikelihoodSampler(SearchParams(deals_per_chain=1, first_swaps=0)), []
    for game in mid_hand_games(players, 20, seed=1):
        view = game.view()
        others = SAMPLER.log_weights(view, even.draw(view, 50, seed=1))
        beaten.append((SAMPLER.log_weights(view, game._tables) > others).mean())
    assert np.mean(beaten) > 0.85


def test_thinning_keeps_each_deals_weight_on_average():
    weights = np.array([8, 4, 1, 1, 0.5, 0.5])
    totals = np.zeros(6)
    for seed in range(3000):
        rows, log_chances = priority_sample(np.log(weights), 3, seed)
        totals[rows] += weights[rows] / np.exp(log_chances)
    np.testing.assert_allclose(totals / 3000, weights, rtol=0.15)


def test_believes_that_a_nil_bidder_lacks_the_ace_of_spades():
    view = play(Game(hands=deal(HAND), dealer=3), "3 nil 4 4").view()
    assert holders(SAMPLER.draw(view, 300, seed=1), "AS")[1] < 0.1


def test_believes_that_a_blind_nil_has_passed_the_ace_of_spades():
    game = Game("blind_nil_exchange=2", hands=deal(HAND), dealer=3, scores=[100, 0])
    play(game, "3 nil 3 look 3")
    assert holders(SAMPLER.draw(finish(game, 1).view(0), 300, seed=1), "AS")[1] < 0.1


def test_the_bids_alone_place_the_ace_of_spades_for_a_seat_off_turn():
    view = play(Game(hands=deal(HAND), dealer=0), "nil 7").view(0)
    holds = holders(SAMPLER.draw(view, 200, seed=1), "AS")
    assert holds[1] < 0.25 < 0.45 < holds[2]


def test_high_bids_tell_a_seat_that_its_unseen_hand_is_weak():
    def own_ace(bids):
        view = play(Game(seed=1, dealer=0, scores=[0, 100]), bids).view()
        return holders(SAMPLER.draw(view, 400, seed=1), "AS")[0]

    assert own_ace("5 look 4 4") < 0.15 < 0.4 < own_ace("1 look 2 2")
