"""Cards and moves as people type them."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from spades_env import SpadesError
from spades_env.cards import ACTIONS, CARD_NAMES, action_name
from spades_env.notation import parse_action, parse_card


@pytest.mark.parametrize(
    ("typed", "card"),
    [
        ("TD", "TD"),
        ("10d", "TD"),
        ("q♥", "QH"),
        ("♠A", "AS"),
        ("♠\ufe0fA", "AS"),
        ("ace of spades", "AS"),
        ("  Ten of Clubs\r\n", "TC"),
        ("\ufeff2c", "2C"),
        ("big joker", "BJ"),
        ("lj", "LJ"),
    ],
)
def test_a_card_is_read_however_it_is_typed(typed, card):
    assert CARD_NAMES[parse_card(typed)] == card


def test_actions_are_numbered_as_the_manual_says():
    moves = ["2C", "AC", "2D", "2H", "2S", "AS", "LJ", "BJ", "nil", "0", "1", "13", "look"]
    assert list(map(parse_action, moves)) == [0, 12, 13, 26, 39, 51, 52, 53, 54, 54, 55, 67, 68]


def test_every_action_reads_back_from_its_name():
    assert [parse_action(action_name(action)) for action in range(ACTIONS)] == list(range(ACTIONS))


@pytest.mark.parametrize("number", [-1, ACTIONS, 3.0, None])
def test_what_is_no_action_has_no_name(number):
    with pytest.raises(SpadesError, match="from 0 to 68"):
        action_name(number)


@pytest.mark.parametrize("typed", ["", "1S", "11H", "AX", "14", "-1", "AS KS", "A" * 999, 5, None])
def test_what_is_no_move_is_refused(typed):
    with pytest.raises(SpadesError, match="is not a move"):
        parse_action(typed)


@pytest.mark.parametrize("typed", ["1 3", "1 0"])
def test_two_numbers_are_not_read_as_one_bid(typed):
    with pytest.raises(SpadesError, match="is not a move"):
        parse_action(typed)


@given(st.text() | st.text("0123456789tjqkacdhs♠♥ of", max_size=6) | st.binary() | st.integers())
@example(10**5000)
@example("\ud800\x1b[2J")
def test_any_input_gives_an_action_or_a_short_printable_error(typed):
    try:
        assert 0 <= parse_action(typed) < ACTIONS
    except SpadesError as error:
        assert len(str(error)) < 200
        assert str(error).isprintable()
