"""Sampling the hidden cards, and weighting the samples."""

import numpy as np
import pytest
from hypothesis import given

from spades_env import Game, View
from spades_env._core.knowledge import count_deals, empty_deal_counts, hide_all
from spades_env._core.layout import empty_tables
from spades_env.agents import load_agent
from spades_env.agents.search.hidden_cards import every_deal
from spades_env.agents.search.params import SearchParams
from spades_env.agents.search.sampling import (
    BeliefSampler,
    priority_sample,
    write_past_bids,
    write_past_plays,
)
from spades_env.cards import LOOK, parse_action
from tests.support import deal, play, positions, random_position, rules_strategy, seeds

NETWORK = load_agent("champion").network
SAMPLER = BeliefSampler(NETWORK, SearchParams())
HAND = "2C 5C 9C 3D 7D JD KD 4H QH 2S 4S 8S TS"


def assert_fit(deals, game, view):
    for index, table in enumerate(deals):
        assert not (table["hands"] & table["lacks"]).any()
        assert [int(h).bit_count() for h in table["hands"]] == [len(h) for h in game.hands]
        assert all(count_deals(table, seat, empty_deal_counts()) > 0 for seat in range(4))
        seen = deals.take([index])
        hide_all(seen, view.seat)
        assert View(seen) == view


def sample(view, pool, number):
    return SAMPLER.weighted(view, pool, number, seed=1)


def finish(game, plays):
    agent = load_agent("standard-v1")
    while len(game.plays) < plays:
        game.step(agent.choose(game.view()))
    return game


@given(game=positions, seed=seeds)
def test_weighted_deals_agree_with_all_that_any_seat_knows(game, seed):
    view = game.view(seed % 4)
    found = sample(view, 6, 3)
    assert_fit(found.deals, game, view)
    assert found.weights.sum() == pytest.approx(1)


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
    deals = SAMPLER.quick(finish(game, 1).view(), 100, seed=1).deals
    given, returned = deals["passed"][:, 0], deals["passed"][:, 2]
    held = deals["hands"] | deals["played_by"]
    assert not (returned & ~held[:, 0]).any()
    assert not (given & ~returned & ~held[:, 2]).any()


@given(rules=rules_strategy, seed=seeds)
def test_a_choice_is_judged_from_the_view_that_its_maker_had(rules, seed):
    game, seat = random_position(rules, seed), seed % 4
    again, start = set(), game._start
    replayed = Game(rules, seed, episode="hand", scores=start.scores, bags=start.bags)
    for action in game.actions:
        if replayed.turn == seat and action != LOOK:
            view = replayed.view()
            again.add((*view.bids, *view.plays, *(view.hand or ()), *view._table["lacks"]))
        replayed.step(action)
    views, (moves, owners) = empty_tables(15), np.empty((2, 15), np.int64)
    seats = np.array([seat])
    found = write_past_bids(game._tables, seats, views, moves, owners)
    found += write_past_plays(game._tables, seats, 0, len(game.plays), views[found:], moves, owners)
    for row in range(found):
        view = View(views[row : row + 1])
        assert (*view.bids, *view.plays, *view.hand, *view._table["lacks"]) in again
    assert found or game.bids[seat] is None or game.blind[seat]


def test_thinning_keeps_each_deals_weight_on_average():
    weights = np.array([8, 4, 1, 1, 0.5, 0.5])
    totals = np.zeros(6)
    for seed in range(3000):
        rows, log_chances = priority_sample(np.log(weights), 3, seed)
        totals[rows] += weights[rows] / np.exp(log_chances)
    np.testing.assert_allclose(totals / 3000, weights, rtol=0.15)


def test_believes_that_a_nil_bidder_lacks_the_ace_of_spades():
    view = play(Game(hands=deal(HAND), dealer=3), "3 nil 4 4").view()
    deals = SAMPLER.quick(view, 300, seed=1).deals
    assert (deals["hands"][:, 1] >> parse_action("AS") & 1).mean() < 0.1


def test_the_bids_alone_place_the_ace_of_spades_for_a_seat_off_turn():
    found = sample(play(Game(hands=deal(HAND), dealer=0), "nil 7").view(0), 400, 100)
    holds = found.weights @ (found.deals["hands"] >> parse_action("AS") & 1)
    assert holds[1] < 0.25 < 0.45 < holds[2]


def test_off_turn_the_beliefs_are_those_of_the_seats_last_card():
    game = finish(Game(seed=4), 9)
    before = game.view()
    after = finish(game, 10).view(before.seat)
    np.testing.assert_array_equal(SAMPLER.beliefs(after), NETWORK.beliefs(before._tables))
