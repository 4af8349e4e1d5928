"""The compiled core against the plain reference, move by move."""

import random

import pytest
from hypothesis import given, settings

from spades_env import Game, IllegalActionError, Rules
from spades_env.cards import ACTIONS, CARD_NAMES, LOOK, NIL
from spades_env.rules import PRESETS
from tests import reference
from tests.support import random_move, random_options, rules_strategy, seeds


def as_move(action):
    return CARD_NAMES[action] if action < NIL else "look" if action == LOOK else action - NIL


def follow_hand(game, rng):
    first = not game.history
    hand = reference.Hand(game.rules, game.hands, game.dealer, game.scores, game.bags, first)
    assert {card for held in game.hands for card in held} == reference.whole_deck(game.rules)
    assert [len(held) for held in game.hands] == [13] * 4
    result = None
    while result is None:
        assert (game.phase, game.turn) == (hand.phase, hand.turn)
        assert (game.tricks, game.spades_broken) == (hand.tricks, hand.broken)
        assert (game.looked, game.cards_held) == (hand.looked, list(map(len, hand.hands)))
        assert game.cards_to_pass == hand.passers.count(hand.turn)
        assert game.trick_winner == (hand.leader if any(hand.tricks) else None)
        assert {as_move(action) for action in game.legal_actions} == set(hand.legal())
        if as_move(other := rng.randrange(ACTIONS)) not in hand.legal():
            with pytest.raises(IllegalActionError):
                game.step(other)
        action = random_move(game, rng)
        hand.move(as_move(action))
        result = game.step(action)
    assert hand.phase == "over"
    assert (result.bids, result.blind, result.tricks) == (hand.bids, hand.blind, hand.tricks)
    assert (game.scores, game.bags) == (hand.scores, hand.bags)
    return hand


def follow_match(game, rng):
    rules = game.rules
    for number in range(1, rules.max_hands + 1):
        hand = follow_hand(game, rng)
        winner = reference.match_winner(rules, hand.scores, hand.tricks)
        assert game.winner == winner
        assert game.over == (winner is not None or number == rules.max_hands)
        if game.over:
            assert game.truncated == (winner is None)
            return
        assert game.dealer == (hand.dealer + 1) % 4


@pytest.mark.slow
@settings(max_examples=4 * settings.default.max_examples)
@given(rules_strategy, seeds)
def test_the_core_agrees_under_random_rules(rules, seed):
    rng = random.Random(seed)
    follow_match(Game(rules, seed, **random_options(rules, rng)), rng)


@pytest.mark.parametrize("preset", PRESETS)
def test_the_core_agrees_under_each_preset(preset):
    follow_match(Game(Rules.preset(preset, max_hands=8), 5), random.Random(5))


@given(rules_strategy, seeds)
def test_the_core_agrees_on_freak_deals(rules, seed):
    """Shuffled hands almost never have a void on the first trick, or nothing but spades."""
    rng = random.Random(seed)
    cards = sorted(reference.whole_deck(rules))
    cards.sort(key=lambda card: reference.suit(card, rules.deck))
    for _ in range(rng.randrange(4)):
        first, second = rng.sample(range(52), 2)
        cards[first], cards[second] = cards[second], cards[first]
    hands = [cards[start : start + 13] for start in rng.sample(range(0, 52, 13), 4)]
    follow_hand(Game(rules, seed, hands=hands, **random_options(rules, rng)), rng)
