"""A position typed as people write it is the position at the table, or an error that says why."""

import random
from dataclasses import replace

import pytest

from spades_env import Game, Rules, SpadesError
from spades_env.agents import load_agent
from spades_env.agents.coach.judge import canonical_view
from spades_env.agents.coach.presentation import understood
from spades_env.agents.coach.typed_advice import advise
from spades_env.agents.coach.typed_position import read_position
from spades_env.agents.coach.typed_text import PositionText
from spades_env.broken_rules import BrokenRuleError
from spades_env.cards import suit_of
from spades_env.rules import PRESETS
from tests import handwriting
from tests.agents.coach.support import judge, typed_view
from tests.support import random_position

HAND = "AKQ2.T93.8.J7654"
BIDS = {"bids": "3 3 3 3"}
LATE = {
    "bids": "West 3, North 2, East 4, you 3",
    "tricks": "you 2, West 3, North 1, East 2",
    "played": "9H JH",
}


def position(hand, **texts):
    return read_position(PositionText(hand, **texts))


@pytest.mark.parametrize(
    ("hand", "rest", "words"),
    [
        ("AKQ2.T93.8.J765", {}, "13 cards, not 12"),
        ("AKK2.T93.8.J7654", {}, "KS is in your hand twice"),
        ("xxxxxxxxx.A.A.AK", {}, "too many small spades"),
        (HAND, {"bids": "blind nil"}, "East may not bid blind nil: only a side that is 100"),
        (HAND, {"bids": "West 3, West 4"}, "two numbers for West"),
        (HAND, {"bids": "West 3"}, "East's bid is missing"),
        (HAND, {"bids": "3 3", "played": "2C"}, "all four bids are needed"),
        (HAND, BIDS | {"played": "8D"}, "8D is in your hand, but East played it"),
        (HAND, BIDS | {"played": "2C 2C"}, "2C was played twice"),
        (HAND, BIDS | {"played": "AH 2D 2H 3H 5H 6H 7H"}, "North cannot have played 6H"),
        (HAND, BIDS | {"played": "AH 8D 2H 4H 5H"}, "you cannot have played 8D"),
        (HAND, BIDS | {"played": "West 2H, East 5H"}, "written as East's card, but it was North's"),
        (HAND, BIDS | {"played": "West 2H"}, "it is North's turn"),
        (HAND, BIDS | {"played": "xH xH 3H xH xD"}, "nobody can tell which card wins"),
        (HAND, BIDS | {"played": "xH xH xH"}, "nobody can tell which card wins"),
        (HAND, BIDS | {"played": "AH 4H 5H 6H KH"}, "4H was yours, but your hand lacks it"),
        (HAND, BIDS | {"played": "2H", "gone": "AH"}, "AH is said to be gone"),
        (HAND, {"bids": "3", "dealer": "west"}, "it is not your turn"),
        (HAND, {"score": "ahead"}, "the score is two numbers"),
        (HAND, {"bags": "12,0"}, "bags"),
        ("unseen", {}, "only while its side is 100 behind"),
        ("K9.Q4..7", BIDS, "give the tricks that each has won"),
        ("K9.Q4..7", LATE | BIDS, "whose bid is whose"),
        ("K9.Q4..76", LATE, "hold 5 cards, after 8 tricks, not 6"),
        ("K9.Q4..7", LATE | {"tricks": "you 3, West 3, East 2"}, "of all four players"),
        ("K9.Q4..7", LATE | {"tricks": "you 3, W 3, N 0, E 2"}, "North cannot have won 0"),
        ("K9.Q4..7", LATE | {"played": "AH 2H 5H 7D 9H JH 3H"}, "played 7D while holding"),
        ("K9.Q4..7", LATE | {"gone": "3 hearts"}, "a count or a card"),
        ("K9.Q4..7", LATE | {"voids": "you hearts"}, "you are not out of hearts"),
        ("K9.Q4..7", LATE | {"gone": "KS"}, "KS is in your hand, and also among the cards gone"),
    ],
)
def test_an_impossible_position_names_what_is_at_fault(hand, rest, words):
    with pytest.raises(SpadesError, match=words):
        typed_view(hand, **rest)


@pytest.mark.parametrize(
    ("hand", "rest", "rule", "changes"),
    [
        (HAND, BIDS | {"played": "AH 5H 3S"}, "first trick", {"trump_first_trick": True}),
        (
            "AKQ2.-.8432.J7654",
            BIDS | {"played": "5H 6H 2S 7H"},
            "first",
            {"trump_first_trick": True},
        ),
        (HAND, BIDS | {"played": "3S"}, "before spades are broken", {"lead_spades_anytime": True}),
        (HAND, {"score": "520,100"}, "already over", {"target": 1000}),
        (
            "AKQ2.T93.8.J765",
            LATE | {"tricks": "you 1, W 0, N 0, E 0", "played": "", "gone": "3S"},
            "before spades are broken",
            {"lead_spades_anytime": True},
        ),
        (HAND, {"bids": "3", "rules": "suicide"}, "in Suicide", {"bidding": "free"}),
        (HAND, {"bids": "7 7", "rules": "mirror"}, "in Mirror", {"bidding": "free"}),
        (HAND, {"bids": "nil", "rules": "nil=false"}, "nil is not played", {"nil": True}),
        (HAND, {"bids": "1 3 1", "rules": "min_team_bid=4"}, "at least 4", {"min_team_bid": 0}),
        (
            HAND,
            {"bids": "blind nil", "rules": "casual", "score": "200,0"},
            "no blind",
            {"blind_nil": True},
        ),
        ("BJKQ2.T93.8.J7654", {}, "BJ is not in the standard deck", {"deck": "jokers"}),
        ("BJKQ2.T93.2.J7654", {"rules": "jokers"}, "leaves out 2D", {"red_two_out": "hearts"}),
        ("BJKQ2.T93.2.J7654", {}, "BJ is not in", {"deck": "jokers", "red_two_out": "hearts"}),
        ("KQ2.T932.2.J7654", {"rules": "jokers"}, "leaves out 2D", {"deck": "standard"}),
        (
            "KQ2.T93.8.J7654",
            {"bids": "nil 3 3 3", "passed": "AS"},
            "no exchange",
            {"nil_exchange": 1, "blind_nil_exchange": 1},
        ),
    ],
)
def test_a_broken_rule_is_named_with_the_house_rule_that_allows_it(hand, rest, rule, changes):
    with pytest.raises(BrokenRuleError, match=rule) as caught:
        typed_view(hand, **rest)
    assert caught.value.changes == changes
    if "passed" not in rest:
        assert typed_view(hand, **rest | {"rules": str(caught.value.allowing)}).turn == 0


@pytest.mark.parametrize("rules", ["classic", "jokers", "jokers,red_two_out=hearts", "jjdd"])
def test_no_house_rule_is_offered_for_cards_that_no_deck_holds(rules):
    with pytest.raises(SpadesError, match="No deck has a joker") as caught:
        typed_view("BJKQ.T932.2.J7654", rules=rules)
    assert not isinstance(caught.value, BrokenRuleError)


def in_any_style(rng, view):
    """South's view, written down by somebody."""
    with_seats = rng.random() < 0.5
    both_exchange = view.rules.nil_exchange and all(0 in view.bids[side::2] for side in (0, 1))
    needs_dealer = both_exchange or (view.rules.nil_exchange and not view.plays)
    return PositionText(
        hand=handwriting.hand(rng, view.hand, view.rules.deck) if view.hand else "Unseen",
        bids=handwriting.bids(rng, view, with_seats=with_seats),
        played=handwriting.plays(rng, view.plays, with_seats=rng.random() < 0.5),
        score=rng.choice(("{},{}", "{} to {}", "us {} them {}")).format(*view.scores),
        bags="{} {}".format(*view.bags),
        rules=str(view.rules),
        passed=handwriting.cards(rng, view.passed),
        received=handwriting.cards(rng, view.received),
        dealer=handwriting.seat(rng, view.dealer) if needs_dealer or rng.random() < 0.2 else "",
        hands_played=view.hand_number,
    )


def from_the_echo(lines):
    played = "\n".join(text for label, text in lines.items() if label.split()[0] == "Trick")
    names = ("hand", "bids", "score", "bags", "rules", "passed", "received", "dealer", "tricks")
    texts = {name: lines.get(name.title(), "") for name in names}
    return PositionText(played=played, hands_played=int(lines.get("Hands played", 0)), **texts)


RULE_SETS = [
    *PRESETS,
    "jokers,red_two_out=hearts",
    "nil_exchange=2,blind_nil_exchange=4",
    "first_hand_bids_itself=true",
]


@pytest.mark.parametrize("rules", RULE_SETS)
def test_a_position_reads_back_from_any_style_and_from_our_own_echo(rules):
    rng = random.Random(rules)
    for seed in range(60):
        view = canonical_view(random_position(Rules.parse(rules), seed).view())
        text = in_any_style(rng, view)
        read = read_position(text)
        assert canonical_view(read.views[0]) == view, text
        assert read_position(from_the_echo(understood(read))).views == read.views


def test_a_later_hand_is_the_position_that_its_score_describes():
    game, rng = Game("classic", 4), random.Random(0)
    while not game.history or len(game.plays) < 9:
        game.step(rng.choice(game.legal_actions[1:4] or game.legal_actions))
    view = canonical_view(game.view())
    assert canonical_view(read_position(in_any_style(rng, view)).views[0]) == view


def test_a_nil_bidder_who_is_to_pass_need_not_name_the_dealer():
    assert typed_view(HAND, bids="3 nil 3 3", rules="nil_exchange=2").phase == "exchange"


def test_the_hand_may_be_given_as_it_was_dealt():
    rest = BIDS | {"played": "AH 3H 2H 4H 5H"}
    assert typed_view(HAND, **rest) == typed_view("AKQ2.T9.8.J7654", **rest)
    assert typed_view("AKQ2.T9x.8.J7654", **rest) == typed_view(HAND, **rest)


def test_a_hand_that_is_labelled_with_a_seat_sits_there():
    read = position(f"W:{HAND}", bids="South 3", score="100,20")
    assert (read.views[0].seat, read.views[0].scores) == (1, [20, 100])
    assert understood(read)["Score"] == "100 to 20"


@pytest.mark.parametrize(
    ("rest", "bags"),
    [
        ({"score": "424,449"}, [4, 9]),
        ({"score": "-47,60"}, [3, 0]),
        ({"score": "424,449", "bags": "1,2"}, [1, 2]),
        ({"score": "424,449", "bags": "us 2"}, [2, 9]),
        ({"score": "424,449", "rules": "overtrick_points=-1"}, [0, 0]),
    ],
)
def test_bags_are_taken_from_the_score_and_that_is_said(rest, bags):
    read = position(HAND, **rest)
    assert read.views[0].bags == bags
    assert ("bags" in " ".join(read.facts.assumed)) == ("," not in rest.get("bags", ""))


def test_an_x_is_the_lowest_free_card_and_advice_says_if_its_rank_matters():
    read = position("xx.Txxx.xxx.J9xx", bids="4 4 3")
    assert "2S 3S 2H 3H 4H 2D 3D 4D 2C 3C" in read.facts.assumed[-1]
    assert read.raised_views[0].hand[:4] == ["7C", "8C", "9C", "JC"]
    (doubt,) = advise(judge("champion", 128), read).doubts
    assert "ranks of the small cards matter" in doubt
    assert not advise(judge("champion", 128), position("AKQJT9.AKx.AK.AK", bids="1 1 1")).doubts


def test_an_x_in_the_current_trick_is_tried_below_and_above_those_in_the_hand():
    read = position("AKQ2.K9x.8.J7654", **BIDS, played="xH")
    low, high = read.views[0], read.raised_views[0]
    assert (low.trick, low.hand[6]) == ([(3, "2H")], "3H")
    assert (high.trick, high.hand[6]) == ([(3, "8H")], "7H")


def late_views(rules):
    bot = load_agent("standard")
    for seed in range(3):
        game = Game(rules, seed)
        while len(game.plays) < 25 + 7 * seed:
            game.step(bot.choose(game.view(), game.luck))
        yield canonical_view(game.view())


@pytest.mark.parametrize("rules", ["classic", "jjdd", "mirror", "first_hand_bids_itself=true"])
def test_every_guess_at_the_forgotten_tricks_fits_all_that_is_remembered(rules):
    rng = random.Random(0)
    for view in late_views(rules):
        finished = len(view.plays) - len(view.trick)
        gone = rng.sample([card for _, card in view.plays[: finished - 4]], 8)
        led = [suit_of(view.plays[n - n % 4][1], view.rules.deck) for n in range(finished)]
        voids = {
            (seat, suit)
            for (seat, card), suit in zip(view.plays, led, strict=False)
            if suit_of(card, view.rules.deck) != suit
        }
        text = replace(
            in_any_style(rng, view),
            bids=handwriting.bids(rng, view, with_seats=True),
            played=handwriting.plays(rng, view.plays[finished - 4 :], with_seats=False),
            tricks=", ".join(f"{'SWNE'[seat]} {view.tricks[seat]}" for seat in range(4)),
            gone=handwriting.cards(rng, gone),
            voids=", ".join(f"{handwriting.COMPASS[seat]} {'♣♦♥♠'[suit]}" for seat, suit in voids),
            broken=view.spades_broken,
        )
        guesses = read_position(text).views
        assert len({tuple(guess.plays) for guess in guesses}) > 1
        for guess in guesses:
            keys = ("hand", "bids", "tricks", "spades_broken", "legal_actions")
            assert [getattr(guess, key) for key in keys] == [getattr(view, key) for key in keys]
            assert guess.plays[finished - 4 :] == view.plays[finished - 4 :]
            assert {card for _, card in guess.plays} >= set(gone)
            hands = guess.sample_game(0).hands
            assert all(suit_of(c, view.rules.deck) != suit for s, suit in voids for c in hands[s])


def test_late_advice_says_how_much_was_guessed():
    advice = advise(judge(), position("K9.Q4..7", **LATE, gone="AH KH"))
    assert "guess 30 of the 32 cards in the 8 earlier tricks" in advice.doubts[0]
    assert [option.actions for option in advice.hint.options] == [(36,), (28,)]  # QH, then 4H


def test_two_sides_tricks_are_shared_out_and_that_is_said():
    read = position("K9.Q4..7", **LATE | {"tricks": "you and North 3, West and East 5"})
    assert all(view.tricks == [2, 2, 1, 3] for view in read.views)
    assert "shared" in read.facts.assumed[-1]
