"""Of cards that are equal or nearly so, the one that a good player would choose."""

import pytest

from spades_env.agents import load_agent
from tests.agents.bots.test_manners import move

REST = "3H 6H 9H 4S 7S"


@pytest.fixture(params=["champion", "champion-search"], scope="module")
def bot(request):
    return load_agent(request.param)


def test_a_nil_throws_the_higher_of_two_equal_losers(bot):
    assert move(bot, "2C 3C 5C 6C 2D 3D 4D 2H 3H 4H 5H QH KH", "3 4 3 0", "9H 8H AH") == "KH"


def test_covers_a_nil_with_the_higher_of_two_equal_winners(bot):
    assert move(bot, "KC AC 2D 3D 4D 2H 3H 4H 5H 2S 3S 4S 5S", "3 3 3 0", "9C") == "AC"


def test_wins_with_the_cheaper_of_two_equal_winners(bot):
    assert move(bot, f"QC KC 2D 5D 8D JD 2H 5H {REST}", "3 3 3 3", "4C 7C JC") == "QC"


@pytest.mark.parametrize(
    ("hand", "trick", "lowest"),
    [
        (f"2C 5C 9C KC 2D 4D 7D 9D {REST}", "5D QD 6D", "2D"),
        (f"2C 5C 9C KC QC 3D JD 8C {REST}", "5D KD 6D", "3D"),
        (f"3C 6C 9C JC 3D 8D TD 2H {REST}", "AC", "3C"),
    ],
)
def test_the_search_loses_a_trick_with_its_lowest_card(hand, trick, lowest):
    assert move(load_agent("champion-search"), hand, "3 3 3 3", trick) == lowest
