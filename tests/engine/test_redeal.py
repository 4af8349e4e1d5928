"""Dealing again what a seat cannot see: evenly, over the deals that fit all it has learned."""

import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spades_env import Game, Rules
from spades_env._core.knowledge import count_deals, empty_deal_counts
from tests import reference
from tests.support import positions, random_move, random_position, seeds


def replays(game, hands, passed):
    """Whether the reference accepts the game's bids and cards from a deal that leads to `hands`."""
    dealt = [
        [*hand, *(card for who, card in game.plays if who == seat)]
        for seat, hand in enumerate(hands)
    ]
    order = [(game.dealer + step) % 4 for step in (1, 2, 3, 4)]
    passes = []
    for first in order[:2]:
        pair = sorted((first, (first + 2) % 4), key=lambda seat: game.bids[seat] != 0)
        passes += [(seat, card) for seat in pair for card in passed[seat]]
    for seat, card in reversed(passes):
        if card not in dealt[(seat + 2) % 4]:
            return False
        dealt[(seat + 2) % 4].remove(card)
        dealt[seat].append(card)
    if [len(hand) for hand in dealt] != [13] * 4:
        return False
    hand = reference.Hand(game.rules, dealt, game.dealer, game.scores, game.bags)
    moves = []
    for seat in order:
        if game.bids[seat] is not None:
            looks = not hand.looked[seat] and not game.blind[seat]
            moves += ["look", game.bids[seat]] if looks else [game.bids[seat]]
    for move in moves + [card for _, card in passes + game.plays]:
        if move not in hand.legal():
            return False
        hand.move(move)
    return True


def check_fits(game, seat, seed):
    twin = game.redeal(seat, seed)
    assert twin.view(seat) == game.view(seat)
    cards = [card for hand in twin.hands for card in hand] + [card for _, card in twin.plays]
    assert sorted(cards) == sorted(reference.whole_deck(game.rules))
    assert replays(twin, twin.hands, [twin.view(other).passed for other in range(4)])


@pytest.mark.slow
@settings(max_examples=4 * settings.default.max_examples)
@given(positions, seeds)
def test_a_new_deal_could_have_been_bid_and_played_as_this_one_was(game, seed):
    for seat in range(4):
        check_fits(game, seat, seed)


@settings(max_examples=4 * settings.default.max_examples)
@given(
    st.sampled_from(["whiz", "mirror"]),
    st.sampled_from(["standard", "jjdd"]),
    st.integers(1, 4),
    st.sampled_from(["exchange", "playing"]),
    seeds,
)
def test_a_new_deal_keeps_the_spades_that_were_bid_through_an_exchange(
    bidding, deck, cards, phase, seed
):
    game = random_position(Rules(bidding=bidding, deck=deck, nil_exchange=cards), seed, phase)
    for seat in range(4):
        check_fits(game, seat, seed)


def ending(rules, seed, cards_played):
    rng, game = random.Random(seed), Game(rules, seed)
    while len(game.plays) < cards_played:
        game.step(random_move(game, rng))
    return game


def every_deal(game):
    """By brute force, the deals that the seat to move cannot tell from this one."""
    seat, hands = game.turn, game.hands
    left, partner, right = ((seat + step) % 4 for step in (1, 2, 3))
    unseen = {*hands[left], *hands[partner], *hands[right]}
    passed = [game.view(other).passed for other in range(4)]
    for to_left in combinations(sorted(unseen), len(hands[left])):
        rest = unseen - set(to_left)
        for to_right in combinations(sorted(rest), len(hands[right])):
            hands[left], hands[partner], hands[right] = to_left, rest - set(to_right), to_right
            if replays(game, hands, passed):
                yield tuple(map(frozenset, hands))


@pytest.mark.parametrize("rules", ["classic", "jjdd", "whiz", "mirror", "casual"])
def test_the_deals_counted_are_exactly_those_that_fit(rules):
    for seed in range(6):
        game = ending(rules, seed, cards_played=43 + seed % 3)
        counted = count_deals(game._table, game.turn, empty_deal_counts())
        assert counted == len(list(every_deal(game)))


@pytest.mark.parametrize("bidding", ["free", "whiz"])
def test_the_count_allows_for_the_cards_that_a_seat_passed(bidding):
    games = (ending(Rules(bidding=bidding, nil_exchange=3), seed, 43) for seed in range(200))
    ours_only = (g for g in games if g.view().passed and not g.view((g.turn + 1) % 4).passed)
    for _ in range(4):
        game = next(ours_only)
        counted = count_deals(game._table, game.turn, empty_deal_counts())
        assert counted == len(list(every_deal(game)))


def chi_square_is_small(counts, expected):
    """Within five standard deviations of its mean."""
    freedom = len(counts) - 1
    statistic = sum((count - expected) ** 2 / expected for count in counts)
    return statistic < freedom + 5 * (2 * freedom) ** 0.5


@pytest.mark.parametrize("rules", ["classic", "whiz"])
def test_every_deal_that_fits_is_drawn_equally_often(rules):
    games = (ending(rules, seed, cards_played=42) for seed in range(100))
    game, deals = next((g, d) for g in games if 20 <= len(d := set(every_deal(g))) <= 90)
    drawn = Counter(
        tuple(map(frozenset, game.redeal(game.turn, seed).hands)) for seed in range(40 * len(deals))
    )
    assert set(drawn) == deals
    assert chi_square_is_small(drawn.values(), 40)


def test_before_looking_a_seats_own_cards_are_dealt_again():
    game = Game(seed=1, scores=[0, 100], dealer=3)
    assert game.redeal(0, 2).hands[0] != game.hands[0]
    assert game.redeal(1, 2).hands[1] == game.hands[1]


def test_a_first_deal_gives_each_card_to_each_seat_equally_often():
    holders = np.array([Game(seed=seed)._tables["hands"][0] for seed in range(2000)])
    counts = (holders[..., None] >> np.arange(52) & 1).sum(axis=0)
    assert chi_square_is_small(counts.ravel(), 500)
