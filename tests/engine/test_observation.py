"""Each block of the observation and the state, against the same facts read from `Game`."""

import numpy as np
import pytest
from hypothesis import given, settings

from spades_env import Batch, Game, Rules, SpadesError, blocks, observe
from spades_env.cards import CARD_NAMES, NIL
from spades_env.rules import BIDDINGS, DECKS
from tests import reference
from tests.support import ONE_SUIT_EACH, play, positions

SWITCHES = (
    "blind_nil bag_penalty trump_first_trick forced_lead_breaks lead_spades_anytime "
    "nil_tricks_help ten_for_200"
)
MORE_SWITCHES = "nil nil_tricks_score boston first_hand_bids_itself"


def plane(cards):
    return [name in cards for name in CARD_NAMES]


def one_of(choices, chosen):
    return [choice == chosen for choice in choices]


def leader(trick, deck):
    return reference.trick_winner(trick, deck) if trick else None


def shown_voids(game, seat):
    """The suits that the seat failed to follow; a forced spade shows more, tested apart."""
    deck, plays = game.rules.deck, game.plays
    return {
        led
        for place, (player, card) in enumerate(plays)
        if player == seat
        and (led := reference.suit(plays[place - place % 4][1], deck)) != reference.suit(card, deck)
    }


def needed(game, side):
    bids, tricks = game.bids[side::2], game.tricks[side::2]
    contract = sum(bid or 0 for bid in bids)
    helps = game.rules.nil_tricks_help and contract > 0
    counted = sum(t for b, t in zip(bids, tricks, strict=True) if b != 0 or helps)
    assert (game.contracts[side], game.counted_tricks[side]) == (contract, counted)
    return contract - counted


def public_facts(game, seat):
    rules, trick = game.rules, game.trick
    seats = [(seat + place) % 4 for place in range(4)]
    sides = [each % 2 for each in seats[:2]]
    return {
        "played": [plane({card for who, card in game.plays if who == each}) for each in seats],
        "trick": plane({card for _, card in trick}),
        "led": one_of("CDHS", trick and reference.suit(trick[0][1], rules.deck)),
        "winning": one_of(seats, leader(trick, rules.deck)),
        "broken": [game.spades_broken],
        "phase": one_of(["bidding", "exchange", "playing", "over"], game.phase),
        "turn": one_of(seats, game.turn),
        "dealer": one_of(seats, game.dealer),
        "has_bid": [game.bids[each] is not None for each in seats],
        "bids": [(game.bids[each] or 0) / 13 for each in seats],
        "nil": [game.bids[each] == 0 for each in seats],
        "blind": [game.blind[each] for each in seats],
        "tricks": [game.tricks[each] / 13 for each in seats],
        "needed": [needed(game, side) / 13 for side in sides],
        "scores": [game.scores[side] / 1000 for side in sides],
        "bags": [game.bags[side] / 10 for side in sides],
        "hands_left": [(rules.max_hands - game.hand_number) / 100],
        "target": [rules.target / 1000],
        "losing_score": [(rules.losing_score or -1000) / 1000],
        "deck": one_of(DECKS, rules.deck),
        "bidding": one_of(BIDDINGS, rules.bidding),
        "switches": [getattr(rules, switch) for switch in SWITCHES.split()],
        "min_team_bid": [rules.min_team_bid / 13],
        "exchanges": [rules.nil_exchange / 3, rules.blind_nil_exchange / 3],
        "more_switches": [getattr(rules, switch) for switch in MORE_SWITCHES.split()],
        "set_penalty": one_of(["bid", "short", "none"], rules.set_penalty),
        "pass_four": [rules.nil_exchange == 4, rules.blind_nil_exchange == 4],
        "stakes": np.divide([rules.nil_points, rules.blind_nil_points, rules.bag_points], 1000),
        "overtrick_points": [rules.overtrick_points / 10],
        "bag_limit": [rules.bag_limit / 100],
        "all_bags": [game.bags[side] / 100 for side in sides],
    }


def check(found, facts, game, seat):
    for place, voids in enumerate(found.pop("voids")):
        other = (seat + place) % 4
        said = {suit for suit, void in zip("CDHS", voids, strict=True) if void}
        held = {reference.suit(card, game.rules.deck) for card in game.hands[other]}
        assert said >= shown_voids(game, other)
        assert not said & held
    assert set(found) == set(facts)
    for name, values in facts.items():
        assert np.allclose(found[name], np.array(values, float).clip(-1, 1), atol=1e-6), name


@pytest.mark.slow
@settings(max_examples=3 * settings.default.max_examples)
@given(positions)
def test_every_block_of_the_observation_means_what_it_says(game):
    deck = game.rules.deck
    for seat in range(4):
        view = game.view(seat)
        hand = view.hand or []
        suits = [reference.suit(card, deck) for card in hand]
        beats = {c for c in hand if game.trick and leader([*game.trick, (4, c)], deck) == 4}
        facts = public_facts(game, seat) | {
            "hand": plane(hand),
            "winners": plane(beats),
            "exchanged": plane(view.passed + view.received),
            "suit_lengths": [suits.count(suit) / 16 for suit in "CDHS"],
            "looked": [view.hand is not None],
        }
        observation = observe(view, all_rules=True)
        assert np.array_equal(observe(view)["observation"], observation["observation"][:-16])
        check(blocks(observation["observation"]), facts, game, seat)
        assert np.flatnonzero(observation["action_mask"]).tolist() == view.legal_actions


@given(positions)
def test_every_block_of_the_state_means_what_it_says(game):
    batch, plain = Batch(1, all_rules=True), Batch(1)
    step = batch.load([game])
    plain.load([game])
    assert np.array_equal(step.observations[0], observe(game.view(), all_rules=True)["observation"])
    assert np.array_equal(plain.state(), batch.state()[:, :-16])
    facts = public_facts(game, 0) | {
        "hands": [plane(hand) for hand in game.hands],
        "passed": [plane(game.view(seat).passed) for seat in range(4)],
        "looked": [game.view(seat).hand is not None for seat in range(4)],
    }
    check(blocks(batch.state()[0]), facts, game, 0)


def test_a_forced_spade_lead_shows_three_voids():
    game = play(Game(hands=ONE_SUIT_EACH, dealer=2), "13 1 1 1 AS")
    assert blocks(observe(game.view(3))["observation"])["voids"][0].tolist() == [1, 1, 1, 0]


def test_extreme_scores_and_rules_stay_between_minus_one_and_one():
    rules = Rules(target=100_000, losing_score=-100_000, max_hands=10_000, min_team_bid=13)
    game = play(Game(rules, scores=[99_000, -99_000], dealer=3), "13 look 13 13 look 13")
    vector = observe(game.view())["observation"]
    assert (vector.min(), vector.max()) == (-1, 1)


def test_blocks_keeps_the_leading_axes():
    assert blocks(Batch(6).reset(0).observations.reshape(2, 3, -1))["played"].shape == (
        2,
        3,
        4,
        NIL,
    )


@pytest.mark.parametrize("wrong", [np.zeros(7), [10**400], "vector", {"observation": []}])
def test_blocks_and_observe_refuse_other_things(wrong):
    with pytest.raises(SpadesError, match="blocks takes"):
        blocks(wrong)
    with pytest.raises(SpadesError, match="takes a View"):
        observe(wrong)
