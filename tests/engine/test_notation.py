"""One grammar reads what people write, and refuses what has two meanings."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spades_env import Game, SpadesError
from spades_env.notation import (
    WrittenBid,
    hands_by_seat,
    parse_action,
    read_bids,
    read_cards,
    read_hand,
    read_pair,
    read_plays,
    read_seat,
    read_voids,
)
from tests import handwriting

CARDS = "AS KS QS 2S TH 9H 3H 8D JC 7C 6C 5C 4C"
NAMES = ("Ada", "Jack", "Mary Ann", "JD")


@pytest.mark.parametrize(
    "text",
    [
        "AKQ2.T93.8.J7654",
        "AKQ2.T93.8.J7654.",
        "AKQ2 1093 8 J7654",
        "AKQ2-T93-8-J7654",
        "AKQ2, T93, 8, J7654",
        "A, K, Q, 2 / 10, 9, 3 / 8 / J, 7, 6, 5, 4",
        "\ufeff akq2 . 1093 . 8 . j7654\r\n",
        "A K Q 2\n10 9 3\n8\nJ 7 6 5 4",
        "A K Q 2\n\n10 9 3\n\n8\n\nJ 7 6 5 4\n",
        "S: A K Q 2 H: 10 9 3 D: 8 C: J 7 6 5 4",
        "Clubs: J,7,6,5,4; diamonds: 8; Hearts: 10,9,3\nspades:AKQ2",
        "Spades: Ace, King, Queen, 2 Hearts: Ten, 9, 3 Diamonds: 8 Clubs: Jack, 7, 6, 5 and 4.",
        "Spades - A K Q 2, Hearts - 10 9 3, Diamonds - 8, Clubs - J 7 6 5 4",
        "♠\ufe0fAKQ2 ❤\ufe0f1093 ♦\ufe0f8 ♣\ufe0fJ7654",
        "S AKQ2 H T93 D 8 C J7654",
        "SAKQ2HT93D8CJ7654",
        "♠ A K Q 2 ♥ 10 9 3 ♦ 8 ♣ J 7 6 5 4",
        "♠A K Q 2 ♥10 9 3 ♦8 ♣J 7 6 5 4",
        "AKQ2♠ T93♥ 8♦ J7654♣",
        "A K Q 2 ♠ 10 9 3 ♥ 8 ♦ J 7 6 5 4 ♣",
        "AKQ2 of spades, T93 of hearts, 8 of diamonds and J7654 of clubs",
        "A♠K♠Q♠2♠10♥9♥3♥8♦J♣7♣6♣5♣4♣",
        "♠A ♠K ♠Q ♠2 ♥10 ♥9 ♥3 ♦8 ♣J ♣7 ♣6 ♣5 ♣4",
        CARDS.lower().replace(" ", ","),
        CARDS.replace(" ", "-"),
        str(CARDS.split()),
        "Your cards: AS KS QS 2S, TH 9H 3H, JC 7C 6C 5C 4C, 8D",
        "ace of spades, ♠K, queen spades, deuce of spades 10h 9♥ H3 8 d JC 7C 6C 5C four of clubs",
    ],
)
def test_every_way_of_writing_a_hand_reads_alike(text):
    assert sorted(read_hand(text)) == sorted(CARDS.split())


@pytest.mark.parametrize(
    ("text", "cards"),
    [
        ("BJLJJ...2", "BJ LJ JS 2C"),
        ("BJ LJ J.-.-.2", "BJ LJ JS 2C"),
        ("BJ LJ J - - 2", "BJ LJ JS 2C"),
        ("S: BJ LJ J H: - D: void C: 2", "BJ LJ JS 2C"),
        ("♠ BJ LJ J ♥ ♦ ♣ 2", "BJ LJ JS 2C"),
        ("Spades: Big Joker, Little Joker, J Clubs: 2", "BJ LJ JS 2C"),
        ("big joker, lj, JS, 2C", "BJ LJ JS 2C"),
        ("♠ BJ 2♦ A 9 5 ♥ K ♦ Q 7", "BJ 2D AS 9S 5S KH QD 7D"),
        ("BJ 2D A95.K.Q7.", "BJ 2D AS 9S 5S KH QD 7D"),
        ("BJ 2♦ A95♠ K♥ Q7♦", "BJ 2D AS 9S 5S KH QD 7D"),
        ("AKQx.Txx.x.Jxxxx", "AS KS QS xS TH xH xH xD JC xC xC xC xC"),
        ("A 2♦", "AD 2D"),
        ("BJ2DA9.K.Q.J", "BJ 2D AS 9S KH QD JC"),
        ("A2-T--J", "AS 2S TH JC"),
        ("♠A2 ♥T ♦none ♣J", "AS 2S TH JC"),
        ("A2 of spades, no hearts, J of clubs", "AS 2S JC"),
    ],
)
def test_jokers_voids_and_small_cards(text, cards):
    assert read_hand(text) == cards.split()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("AKQ2.T93.8", "three dots"),
        ("AKQ2.T93.8.J765Z", "'J765Z'"),
        (CARDS.replace("9H", "1H"), "'1H' is not a card"),
        (CARDS.replace("KS", "K"), "'K' is not a card"),
        (CARDS.replace("3H", "3"), "'3' is not a card"),
        ("♠ BJ 2 ♦ A 9 5 ♥ K 9 3 ♦ Q 7 ♣ J 8 4", "diamonds are listed twice"),
        ("♠BJ2♦A95♥K93♦Q7♣J84", "diamonds are listed twice"),
        ("2♦A95 K93♥", "'2♦A95' it is not clear"),
        ("♠ A K 5♥ 4 3", "'5♥' stands among the spades"),
        ("♠AKQ2 T93 ♦8 ♣J7654", "'♠AKQ2' and 'T93' look like two suits"),
        ("AKQ2 T93♥ 8♦ J7654♣", "look like two suits"),
        ("♠ BJ ♦2 A 9 5 ♥ K 9 3", "could be spades or diamonds"),
        ("♠A K Q♥", "'Q♥' stands among the spades"),
        ("♠AKQ2 ♥T93 ♦8 7 ♣", "could hold 7D or 7C"),
        ("Spades: joker, A, K", "'joker' could be either"),
        ("AKQ2.T93.8.J7654" * 200, "limit"),
    ],
)
def test_what_is_unclear_is_refused_with_the_part_at_fault(text, words):
    with pytest.raises(SpadesError, match=words):
        read_hand(text)


@pytest.mark.parametrize("deck", ["classic", "jokers", "jjdd", "jokers,red_two_out=hearts"])
def test_a_hand_of_any_size_reads_back_from_any_style(deck):
    rng = random.Random(deck)
    for seed in range(1000):
        game = Game(deck, seed)
        kept = rng.sample(game.hands[0], rng.choice((13, rng.randrange(1, 13))))
        held = [card for card in game.hands[0] if card in kept]
        text = handwriting.hand(rng, held, game.rules.deck)
        assert sorted(read_hand(hands_by_seat(text)[0])) == sorted(held), text


def test_a_pbn_deal_gives_each_hand_to_its_seat():
    assert hands_by_seat('[Deal "N:A... - .K.. ..Q."]') == {2: "A...", 0: ".K..", 1: "..Q."}
    assert hands_by_seat("West: AS KS") == {1: "AS KS"}
    assert hands_by_seat("S:AKQx Txx x Jxxxx") == {0: "AKQx Txx x Jxxxx"}
    assert hands_by_seat("S: A K") == {0: "S: A K"}


@pytest.mark.parametrize(
    "text",
    [
        "West 3, North nil, East 4",
        "W3 N0 E4",
        "Bids: left: three; partner: nil; right: 4",
        "3 (West), nil (North), 4 (East)",
        "Jack 3, mary ann nil, JD 4",
        "West bids 3. North looks at the cards. North bids nil. East bids 4.",
        "Bids: West 3; North nil; East 4. Bid 7 of 13, so far.",
    ],
)
def test_bids_with_their_seats(text):
    assert read_bids(text, NAMES) == [WrittenBid(1, 3), WrittenBid(2, 0), WrittenBid(3, 4)]


@pytest.mark.parametrize(
    "text",
    [
        "West 3 (took 2), North blind nil (took 1)",
        "Tricks: West 2 of 3; North blind, took 1",
        "West bid 3 and won 2 tricks, North blind-nil took 1",
    ],
)
def test_bids_with_the_tricks_taken(text):
    assert read_bids(text) == [WrittenBid(1, 3, False, 2), WrittenBid(2, 0, True, 1)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("3, blind 6", "'blind 6' is not played here"),
        ("3 14", "'14' is not a bid"),
        ("3 -1", "'-1' is not a bid"),
        ("3.5", "'3.5' is not a bid"),
        ("3 no bid 4", "nobody passes"),
        ("3 pass", "'pass' is not a bid"),
        ("double nil", "'double' is not a bid"),
        ("3 3 3 3 5", "'5' is a fifth"),
        ("West 3, North, East 4", "no number beside it"),
    ],
)
def test_what_is_no_bid_is_refused(text, words):
    with pytest.raises(SpadesError, match=words):
        read_bids(text)


@pytest.mark.parametrize(
    "text",
    [
        "North 2H, East JH, you AH, West 5H",
        "N 2H E JH S AH W 5H",
        "N: ♥2, E: jack of hearts, S: ace of hearts, W: 5 h",
        "2H (North) JH (East) AH (South) 5H (West)",
        "Mary Ann 2H, JD: JH, Ada AH, Jack 5H",
        "Trick 3: North leads 2H. East plays JH. You play AH. West plays 5H. You take the trick.",
        "Last trick: North 2H, East JH, You AH, West 5H. You took it.",
    ],
)
def test_a_trick_with_its_seats(text):
    plays = [(play.seat, play.card) for play in read_plays(text, NAMES)]
    assert plays == [(2, "2H"), (3, "JH"), (0, "AH"), (1, "5H")]


def test_a_name_that_is_also_a_card_does_not_swallow_one():
    plays = read_plays("JD 2D, jack of clubs, 3 S", NAMES)
    assert [play.card for play in plays] == ["JD", "2D", "JC", "3S"]
    assert not any(play.seat for play in plays)


@pytest.mark.parametrize("text", ["AH 2 5 3S", "AH 2H 5", "AH, Wset 2H", "AH 2H North 5H West"])
def test_a_trick_with_a_part_missing_is_refused(text):
    with pytest.raises(SpadesError):
        read_plays(text)


def test_seats_and_voids():
    assert [read_seat(word, NAMES) for word in ("South", "w", " PARTNER ", "jd")] == [0, 1, 2, 3]
    assert read_seat("left", me=3) == 0
    with pytest.raises(SpadesError, match="did you mean 'west'"):
        read_seat("wets")
    assert read_voids("West is out of hearts. East: ♣ and d") == [(1, 2), (3, 0), (3, 1)]
    assert read_voids("West and East have no clubs") == [(1, 0), (3, 0)]
    for text in ("hearts", "West", "West has hearts, no clubs", "West clubs or diamonds"):
        with pytest.raises(SpadesError, match="write voids like"):
            read_voids(text)


@pytest.mark.parametrize(
    "text",
    ["120,-95", "120 -95", "120 to −95", "120--95", " 120 : -95 ", "them -95, us-120",
     "Ada and Mary Ann 120; Jack and JD -95"],
)  # fmt: skip
def test_a_score_may_be_below_zero(text):
    assert read_pair("the score", text, NAMES) == [120, -95]


def test_a_move_at_the_table_is_read_by_the_same_grammar():
    moves = ["❤\ufe0fQ", "queen hearts", "three", "bid 3", "blind nil"]
    assert list(map(parse_action, moves)) == [36, 36, 57, 57, 54]


PIECES = [*"AK2xsH♦:.,-S3(\n", "10", "BJ", "of", "nil", "blind", "took", "West", "you", "Jack"]


@given(st.lists(st.sampled_from([*PIECES, " ", " "])).map("".join) | st.text())
def test_any_text_gives_a_reading_or_an_error(text):
    for read in (read_hand, read_cards, read_bids, read_plays, read_voids, hands_by_seat):
        try:
            read(text)
        except SpadesError as error:
            assert str(error).isprintable()
