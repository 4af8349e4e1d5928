"""A position typed as people write it is the position at the table, or an error that says why."""

import random

import pytest

from spades_env import Game, Rules, SpadesError
from spades_env.agents.coach.judge import canonical_view
from spades_env.agents.coach.notation import read_hand, read_pair, typed_view
from spades_env.rules import PRESETS
from tests.support import random_position

HAND = "AKQ2.T93.8.J7654"
CARDS = "AS KS QS 2S TH 9H 3H 8D JC 7C 6C 5C 4C"


@pytest.mark.parametrize(
    "text",
    [
        HAND,
        "AKQ2 1093 8 J7654",
        "\ufeff akq2 . 1093 . 8 . j7654\r\n",
        "S: A K Q 2 H: 10 9 3 D: 8 C: J 7 6 5 4",
        "Clubs: J,7,6,5,4; diamonds: 8; Hearts: 10,9,3\nspades:AKQ2",
        "♠AKQ2 ♥\ufe0fT93 ♦8 ♣J7654",
        "S AKQ2 H T93 D 8 C J7654",
        "♠ A K Q 2 ♥ 10 9 3 ♦ 8 ♣ J 7 6 5 4",
        "AKQ2♠ T93♥ 8♦ J7654♣",
        "A♠K♠Q♠2♠10♥9♥3♥8♦J♣7♣6♣5♣4♣",
        CARDS.lower().replace(" ", ","),
        "ace of spades, ♠K, queen spades, deuce of spades 10h 9♥ H3 8 d JC 7C 6C 5C four of clubs",
    ],
)
def test_every_way_of_writing_a_hand_reads_alike(text):
    assert sorted(read_hand(text)) == sorted(CARDS.split())


@pytest.mark.parametrize(
    "text", ["BJLJJ...2", "BJ LJ J.-.-.2", "S: BJ LJ J H: - D: void C: 2", "big joker, lj, JS, 2C"]
)
def test_jokers_and_voids(text):
    assert read_hand(text) == ["BJ", "LJ", "JS", "2C"]


@pytest.mark.parametrize("text", ["120,-95", "120 -95", "120 to −95", "120--95", " 120 : -95 "])
def test_a_score_may_be_below_zero(text):
    assert read_pair("the score", text) == [120, -95]


@pytest.mark.parametrize(
    ("hand", "rest", "words"),
    [
        ("AKQ2.T93.8.J765", {}, "13 cards, not 12"),
        ("AKQ2.T93.8", {}, "three dots"),
        ("AKQ2.T93.8.J765Z", {}, "'Z'"),
        ("AKK2.T93.8.J7654", {}, "KS is in your hand twice"),
        (CARDS.replace("9H", "1H"), {}, "'1H' is not a card"),
        (CARDS.replace("KS", "K"), {}, "'K' is not a card"),
        (CARDS.replace("KS", "BJ"), {}, "BJ is not in the standard deck"),
        (HAND * 200, {}, "limit"),
        (HAND, {"bids": "3 14"}, "'14' is not a bid"),
        (HAND, {"bids": "3 3 3 3 5"}, "'5' is a fifth"),
        (HAND, {"bids": "blind nil"}, "East may not bid blind"),
        (HAND, {"bids": "3", "rules": "suicide"}, "East may not bid 3"),
        (HAND, {"bids": "3 3", "played": "2C"}, "2C was played, so all four bids"),
        (HAND, {"bids": "3 3 3 3", "played": "8D"}, "8D is in your hand, but East played it"),
        (HAND, {"bids": "3 3 3 3", "played": "2C 2C"}, "2C was played twice"),
        (
            HAND,
            {"bids": "3 3 3 3", "played": "AH 2D 2H 3H 5H 6H 7H"},
            "North cannot have played 6H",
        ),
        (HAND, {"bids": "3 3 3 3", "played": "AH 8D 2H 4H 5H"}, "ou cannot have played 8D"),
        (HAND, {"bids": "3", "dealer": 1}, "North must bid|not your turn|East"),
        (HAND, {"score": "ahead"}, "the score is two numbers"),
        (HAND, {"bags": "12,0"}, "bags"),
        ("unseen", {}, "unseen only while"),
    ],
)
def test_an_impossible_position_names_what_is_at_fault(hand, rest, words):
    with pytest.raises(SpadesError, match=words):
        typed_view(hand, **rest)


def as_typed(view):
    order = [(view.dealer + place) % 4 for place in range(1, 5)]
    bids = ["blind nil" if view.blind[s] else view.bids[s] for s in order]
    side = view.seat % 2
    return {
        "hand": " ".join(view.hand or ["unseen"]),
        "bids": " ".join(str(bid) for bid in bids if bid is not None),
        "played": " ".join(card for _, card in view.plays),
        "score": f"{view.scores[side]},{view.scores[1 - side]}",
        "bags": f"{view.bags[side]},{view.bags[1 - side]}",
        "rules": str(view.rules),
        "passed": " ".join(view.passed),
        "received": " ".join(view.received),
    }


RULE_SETS = [*PRESETS, "nil_exchange=2,blind_nil_exchange=4", "first_hand_bids_itself=true"]


@pytest.mark.parametrize("rules", RULE_SETS)
def test_the_order_of_play_is_enough_to_find_any_seats_position(rules):
    for seed in range(30):
        view = random_position(Rules.parse(rules), seed).view()
        if "itself" in rules and not view.plays:
            continue  # its starting score would make it a later hand
        both_exchange = "exchange" in rules and all(0 in view.bids[side::2] for side in (0, 1))
        dealer = (view.dealer - view.seat) % 4 if both_exchange else None
        assert canonical_view(typed_view(**as_typed(view), dealer=dealer)) == canonical_view(view)


def test_a_later_hand_is_the_position_that_its_score_describes():
    game, rng = Game("classic", 4), random.Random(0)
    while not game.history or len(game.plays) < 9:
        game.step(rng.choice(game.legal_actions[1:4] or game.legal_actions))
    assert canonical_view(typed_view(**as_typed(game.view()))) == canonical_view(game.view())


def test_the_hand_may_be_given_as_it_was_dealt():
    rest = {"bids": "3 3 3 3", "played": "AH 3H 2H 4H 5H"}
    assert typed_view(HAND, **rest) == typed_view("AKQ2.T9.8.J7654", **rest)
