"""A claim is allowed exactly when no layout of the unseen cards, and no defence, can beat it."""

import random
from itertools import combinations, permutations

import pytest

from spades_env import Game, Rules
from spades_env.agents import load_agent
from spades_env.agents.coach.claim import claim_lead, why_no_claim
from spades_env.cards import PROMOTED, RANKS, suit_of
from tests.support import ONE_SUIT_EACH, deal, play, random_move

RULE_SETS = ("classic", "whiz", "jokers", "mirror,nil_exchange=3")


def height(card, deck):
    return 13 + PROMOTED[deck].index(card) if card in PROMOTED[deck] else RANKS.index(card[0])


def layouts(game):
    """Every way to share the unseen cards that agrees with who has shown out of what."""
    deck, seat, plays = game.rules.deck, game.turn, game.plays
    others, voids, broken = [(seat + offset) % 4 for offset in (1, 2, 3)], set(), False
    for place, (player, card) in enumerate(plays):
        led, suit = suit_of(plays[place - place % 4][1], deck), suit_of(card, deck)
        voids |= {(player, led)} if suit != led else set()
        if suit == 3 and place % 4 == 0 and not broken:
            voids |= {(player, side_suit) for side_suit in range(3)}
        broken |= suit == 3 != led
    unseen, size = {c for other in others for c in game.hands[other]}, len(game.hands[seat])
    for left in combinations(unseen, size):
        for partner in combinations(unseen - set(left), size):
            layout = (left, partner, tuple(unseen - set(left) - set(partner)))
            if not any(
                (o, suit_of(c, deck)) in voids
                for o, h in zip(others, layout, strict=True)
                for c in h
            ):
                yield layout


def can_stop(hand, leads, deck):
    """Whether one defender, playing as it likes, can win one of these leads."""
    if not leads:
        return False
    suit = suit_of(leads[0], deck)
    for card in [card for card in hand if suit_of(card, deck) == suit] or hand:
        follows = suit_of(card, deck) == suit
        wins = height(card, deck) > height(leads[0], deck) if follows else suit_of(card, deck) == 3
        if wins or can_stop([other for other in hand if other != card], leads[1:], deck):
            return True
    return False


def wins_them_all(game):
    deck, hands = game.rules.deck, {hand for layout in layouts(game) for hand in layout}
    for order in permutations(game.hands[game.turn]):
        trumps = [suit_of(card, deck) == 3 for card in order]
        may_lead = game.spades_broken or trumps == sorted(trumps)
        if may_lead and not any(can_stop(hand, order, deck) for hand in hands):
            return True
    return False


@pytest.mark.parametrize("deck", ["standard", "jjdd"])
def test_claims_agree_with_trying_every_order_against_every_layout(deck):
    answers = []
    for seed in range(120):
        rng, game = random.Random(seed), Game(Rules(deck=deck), seed, episode="hand")
        play(game, "3 3 3 3")
        while len(game.plays) < (40 if seed % 4 == 0 else 44):
            game.step(random_move(game, rng))
        answers.append(why_no_claim(game.view()) is None)
        assert answers[-1] == wins_them_all(game), seed
    assert 5 < sum(answers) < 100


@pytest.mark.slow
def test_a_claim_takes_every_trick_whatever_the_others_play():
    longest, bot = 0, load_agent("standard")
    for seed in range(150):
        rules, rng = RULE_SETS[seed % len(RULE_SETS)], random.Random(seed)
        game = Game(rules, seed, episode="hand")
        while not game.over and why_no_claim(game.view()):
            game.step(bot.choose(game.view(), game.luck))
        if not game.over:
            seat, left = game.turn, len(game.hands[game.turn])
            due, longest = game.tricks[seat] + left, max(longest, left)
            while not game.over:
                game.step(claim_lead(game.view()) if game.turn == seat else random_move(game, rng))
            assert game.tricks[seat] == due
    assert longest >= 4


def test_no_claim_off_lead_or_while_a_nil_stands():
    def opening(bids):
        return play(Game("classic", 0, hands=ONE_SUIT_EACH[::-1], dealer=3), bids)

    assert why_no_claim(opening("9 1 1 1").view()) is None
    assert "nil" in why_no_claim(opening("9 nil 1 1").view())
    assert "your own lead" in why_no_claim(opening("9 1 1 1 AS").view())
    assert "your own lead" in why_no_claim(opening("9 1 1 1").view(2))


@pytest.mark.parametrize(
    ("rules", "side_cards", "allowed"),
    [
        ("classic", "AH KH", False),  # the second heart must be led, and can be trumped
        ("lead_spades_anytime=on", "AH KH", True),
        ("classic", "AH", True),  # nobody may trump the first trick
        ("trump_first_trick=on", "AH", False),
    ],
)
def test_a_claim_minds_when_spades_may_be_played(rules, side_cards, allowed):
    spades = [f"{rank}S" for rank in RANKS[len(side_cards.split()) :]]
    game = play(Game(rules, 0, hands=deal(" ".join([side_cards, *spades])), dealer=3), "9 1 1 1")
    assert (why_no_claim(game.view()) is None) == allowed
