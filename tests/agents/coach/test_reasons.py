"""Reasons are true of their position, and name the difference that decides."""

from itertools import islice

import pytest

from spades_env import action_name
from spades_env.benchmarks.coach import check_reasons, sample_positions
from spades_env.benchmarks.coach.fact_checker import NAMES, Evidence, false_sentences
from spades_env.cards import parse_card
from spades_env.wording import contrast, often
from tests.agents.coach.support import judge, view_after

SOUTH = "AC 9C 5C AH KH QH JH TH 9H 8H 7H 6H 5H"
WEST = "KC 6C 2C AD KD QD JD TD 9D 8D 7D 6D 5D"


@pytest.mark.slow
@pytest.mark.parametrize(("coach", "size"), [("standard", 70), ("champion", 6)])
def test_every_statement_in_a_reason_is_true(coach, size):
    checked = [check_reasons(judge(coach, 32), view) for view in islice(sample_positions(1), size)]
    assert [wrong for _, found in checked for wrong in found] == []
    assert sum(reasons for reasons, _ in checked) > 3 * size


@pytest.mark.parametrize(
    "lie",
    [
        "KC is West's lowest club.",
        "2C is your lowest club.",
        "KC beats your 9C, and takes the trick.",
        "KC beats your 9C, and is sure to take the trick.",
        "KC trumps your 9C, and almost never takes the trick.",
        "West cannot beat your 9C.",
        "2C is West's highest card that stays under your 9C.",
        "North is out of clubs.",
        "With KC, West's side always makes its contract; with 2C, never.",
        "Play high: it wins.",
    ],
)
def test_the_checker_catches_a_lie(lie):
    view = view_after("3 3 3 3 9C", SOUTH, WEST)
    analysis = judge().analyse(view)
    options = {action_name(action): analysis.option(action) for action in view.legal_actions}
    assert list(false_sentences(Evidence(view, options, action_name(analysis.action)), lie)) == [
        lie
    ]


@pytest.mark.parametrize(
    ("moves", "card", "words"),
    [
        ("3 3 3 3 AC", "2C", "West cannot beat your AC, and 2C is West's lowest club."),
        ("3 nil 3 3 9C", "6C", "6C is West's highest card that stays under your 9C."),
        ("3 3 3 3 5C", "6C", "6C is West's cheapest card that beats your 5C"),
        ("3 3 3 3", "AC", "AC tops every club still out"),
        ("3 3 3 3", "5C", "5C is your lowest club, and"),
    ],
)
def test_a_reason_starts_with_what_the_card_does(moves, card, words):
    assert judge().why(view_after(moves, SOUTH, WEST), parse_card(card), NAMES).startswith(words)


def test_a_nil_bidder_hears_of_the_nil_in_the_second_or_the_third_person():
    east = "KC 2C 2D 3D 4D 5D 6D 2H 3H 4H 5H 6H 7H"
    view = view_after("3 3 3 nil 5C 3C 4C", "5C", "3C", "4C", east)
    for name, whose in (("You", "your"), ("ada", "ada's")):
        verdict = judge(playouts=256).verdict(view, parse_card("KC"), ["Bo", "Cy", "Di", name])
        assert verdict.is_mistake
        assert f", {whose} nil " in verdict.reason


def test_equal_cards_are_called_so():
    view = view_after("3 3 3 3 5D", "5D", "KD QD 2C 3C 4C 5C 6C 7C 8C 9C TC JC QC")
    assert judge().hint(view).reason.startswith("KD and QD are equals")
    assert judge().verdict(view, parse_card("KD")).grade == "forced"


def test_only_a_certainty_is_always_or_never():
    words = [often(chance) for chance in (0, 0.001, 0.1, 0.65, 0.999, 1)]
    assert words == [
        "never",
        "almost never",
        "1 time in 10",
        "7 times in 10",
        "almost always",
        "always",
    ]
    assert contrast(0.9, 0.6) == ("9 times in 10", "6 in 10")
    assert contrast(0.86, 0.84) == ("86 times in 100", "84 in 100")
    assert contrast(0.501, 0.5) is None
