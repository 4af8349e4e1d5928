"""What people hold against bot partners, as positions with one clearly right answer.

Seats are in bidding order, so seat 0 bids and leads first. Training never sees these positions.
"""

import pytest

from spades_env import Rules
from spades_env._core.bits import beating
from spades_env.agents import load_agent
from spades_env.agents.external.protocol import read_view
from spades_env.agents.levels import LADDER
from spades_env.cards import action_name
from spades_env.game_start import card_slot


@pytest.fixture(params=["standard", "expert", "champion"], scope="module")
def bot(request):
    return load_agent(request.param)


@pytest.fixture(params=[level.name for level in LADDER[1:-1]], scope="module")
def any_level(request):
    """The levels above `easy`, apart from the slow `champion-search`."""
    return load_agent(request.param)


def plays_with_seats(rules, tricks):
    """The plays with their seats, and the seat to move."""
    plays, leader = [], 0
    for trick in tricks.split(","):
        cards = trick.split()
        plays += [[(leader + i) % 4, card] for i, card in enumerate(cards)]
        slots, best = [card_slot(rules, card) for card in cards], 0
        for i, slot in enumerate(slots):
            best = i if beating(slots[best]) >> slot & 1 else best
        leader = (leader + (best if len(cards) == 4 else len(cards))) % 4
    return plays, leader


def move(bot, hand, bids, tricks="", rules="classic", scores=(0, 0), bags=(0, 0)):
    """`scores` and `bags` are the mover's side's first."""
    made = [int(bid) for bid in bids.split()]
    plays, seat = plays_with_seats(Rules.parse(rules), tricks)
    if len(made) < 4 or "exchange" in rules:
        seat = len(made) % 4
    order = -1 if seat % 2 else 1
    request = {
        "seat": seat,
        "dealer": 3,
        "hand": hand.split(),
        "bids": made + [None] * (4 - len(made)),
        "plays": plays,
        "scores": scores[::order],
        "bags": bags[::order],
        "rules": rules,
    }
    return action_name(bot.choose(read_view(request)))


@pytest.mark.parametrize(
    ("hand", "tricks"),
    [
        ("3D 6D 9D QD 2H 7H TH KH 3S 6S 9S QS", "AC 2C 5C 7C, 4C KC 8C"),
        ("2C 5C 8C JC 4D 7D TD AD 2S 4S 8S KS", "AH 3H 6H 9H, 2H KH 5H"),
        ("3C 4C 9C KC 3H 5H 8H JH 5S 7S JS AS", "AD 4D 7D 2D, 5D QD 9D"),
    ],
)
def test_does_not_trump_the_partners_winner(any_level, hand, tricks):
    assert not move(any_level, hand, "3 3 2 3", tricks).endswith("S")


@pytest.mark.parametrize(
    ("hand", "tricks", "overtake"),
    [
        ("2C 6C 9C 3D 7D JD 3H 6H AH 4S 8S TS KS", "5H KH 8H", "AH"),
        ("3C 7C AC 2D 5D 9D 4H 8H QH 2S 6S JS AS", "4C QC 9C", "AC"),
        ("4C 8C TC 2D 6D KD 3H 9H AH 3S 5S 9S QS", "3D QD 7D", "KD"),
    ],
)
def test_does_not_overtake_the_partners_winner(any_level, hand, tricks, overtake):
    assert move(any_level, hand, "2 3 3 3", tricks) != overtake


@pytest.mark.parametrize(
    "hand",
    [
        "2C 5C AC 3D 4D KD AD 2H 6H KH 4S 9S AS",
        "3C 4C KC AC 2D 6D AD 3H 5H AH 7S QS KS",
        "2C 3C QC KC 4D 5D AD 2H KH AH 5S JS AS",
    ],
)
def test_does_not_lead_low_into_the_partners_nil(any_level, hand):
    assert move(any_level, hand, "5 3 0 3")[0] in "QKA"


@pytest.mark.parametrize(
    ("hand", "bids", "tricks", "winners"),
    [
        (
            "2C 5D TD",
            "0 3 5 3",
            "3C 8C JC QC, 7H 6H 8H TH, KD 4D JD 3D, AD 2D 9D 3S, 5H AH 4H 3H, QH KH 9H 6S,"
            "KS 5S 2S 9S, 5C 7C 8S 4C, 2H JH 6C TS, QS AS 4S 9C, 8D 6D TC",
            "TD",
        ),
        (
            "4H 7H 6S 9S",
            "0 3 4 4",
            "2C TC JC AC, JH TH KH 3H, 8C 9C 5C 4C, QC 3C TD 6C, KC 7C JD TS, 2S 8S JS 3S,"
            "7D 5D AD 8D, 2D 5S 3D QD, AH 7S QH 8H, 9D 6D 4D",
            "6S 9S",
        ),
        (
            "KD 9S QS AS",
            "2 0 5 4",
            "2D 7D 5D 8D, KH 4H TH 3H, AH 9H 7H 8H, AC 7C 9C 8C, 2H JH JD 7S, 2S KS 5S TS,"
            "5H QH 3C 9D, 3D 4C QD 4D, 3S JS TD 8S, 6H JC 5C",
            "9S QS AS",
        ),
        (
            "4H KH",
            "5 1 0 3",
            "JC 3C TC 6C, QC 4C 8C 9C, AD 9D KD 6D, AH 9H QH 8H, 7D TD 8D JD, 2C 7C 5C 5H,"
            "KC AC 6H JS, 6S KS 9S 4S, AS 3S 2S QS, 8S 5S 3H 7S, TS JH 2D TH, 7H 5D 3D",
            "KH",
        ),
    ],
    ids=["covering-follow", "covering-ruff", "attacking-ruff", "attacking-follow"],
)
def test_takes_a_trick_that_the_contract_needs_beside_a_nil(any_level, hand, bids, tricks, winners):
    assert move(any_level, hand, bids, tricks) in winners.split()


@pytest.mark.parametrize(
    ("hand", "bids"),
    [
        ("2C 4C 9C KC 3D 5D 8D 2H 5H JH QH 3S 7S", "3 0 4"),
        ("3C 5C TC 2D 4D 9D KD 4H 7H 8H QH 6S 7S", "0 4"),
    ],
)
def test_does_not_leave_the_partners_nil_uncovered_with_a_second(any_level, hand, bids):
    assert move(any_level, hand, bids) != "nil"


@pytest.mark.parametrize(
    ("hand", "bids", "most"),
    [
        ("4C 8C AC 5D 9D KD 6H TH AH 3S 5S 8S 9S", "2 7 2", 3),
        ("3C 9C KC 4D 7D AD 5H JH KH 2S 6S 7S TS", "3 6 3", 2),
    ],
)
def test_bids_less_when_the_partner_has_bid_the_tricks_away(any_level, hand, bids, most):
    assert move(any_level, hand, bids) in [str(bid) for bid in range(1, most + 1)]


@pytest.mark.parametrize("bags", [7, 8, 9])
def test_takes_the_bag_that_sets_the_opponents(bot, bags):
    # They bid seven and need all three tricks. Our tenth bag costs 100, but the set ends the match.
    tricks = (
        "6H AH 8H 2H, 7D JD 6D 4D, 4C 3C KC AC, 8D AD 7S 5D, 9C TC QC 4S, 5H 3H KH 5S,"
        "2D 6S 9S TD, QH 2S 3D 9H, JC 5C TH TS, 4H 3S 9D JH, 2C 6C 8S"
    )
    scores = (400, 450) if bags == 9 else (200, 200)
    assert move(bot, "7H QS KS", "2 2 5 4", tricks, scores=scores, bags=(bags, 0)) != "7H"


@pytest.mark.parametrize(
    ("hand", "bids", "scores", "least"),
    [
        ("4C 8C AC 5D 9D KD 6H TH AH 3S 5S 8S 9S", "2 3 2", (455, 490), 5),
        ("3C 9C AC 4D 7D AD 5H JH QH 2S 6S 7S AS", "1 4 2", (440, 495), 5),
    ],
)
def test_overbids_when_the_usual_bid_loses_the_match(bot, hand, bids, scores, least):
    assert move(bot, hand, bids, scores=scores) in [str(bid) for bid in range(least, least + 3)]


@pytest.mark.parametrize(
    "hand",
    ["2C 5C 9C KC 4D 8D JD 5H 9H QH KH 6S 7S", "3C 7C QC 5D 9D TD KD 4H 8H JH QH 5S 7S"],
)
def test_risks_no_nil_when_a_small_bid_wins_the_match(bot, hand):
    assert move(bot, hand, "3 4 3", scores=(470, 380)) == "1"


def test_bids_ten_for_two_hundred(bot):
    hand = "4C 8C AC 5D 9D AD 6H QH KH 3S 8S JS AS"
    assert move(bot, hand, "1 5 1", rules="ten_for_200=true") in ("5", "6")


def test_goes_nil_with_one_ace_when_it_can_be_passed(bot):
    hand = "2C 3C 6C 8C 2D 4D 7D 3H 4H 5H 9H 2S AS"
    assert move(bot, hand, "3 4 3", rules="nil_exchange=2") == "nil"


def test_a_nil_passes_the_ace_of_spades(bot):
    hand = "2C 3C 6C 8C 2D 4D 7D 3H 4H 5H 9H 2S AS"
    assert move(bot, hand, "0 3 4 3", rules="nil_exchange=1") == "AS"


@pytest.mark.parametrize(
    ("hand", "tricks", "trump"),
    [
        ("3C 4C 7C 9C 3D 5D 6D TD 3H 5H 8H 5S 2S", "4S 9S AS", "2S"),
        ("2D 3D 4D 6D 8D 9D 3H 4H 5H 7H 9H TH 3S", "4C 9C AC", "2D"),
    ],
)
def test_a_nil_knows_that_the_deuces_are_high_in_jjdd(bot, hand, tricks, trump):
    rules = "jjdd,lead_spades_anytime=true,trump_first_trick=true"
    assert move(bot, hand, "3 5 3 0", tricks, rules) != trump
