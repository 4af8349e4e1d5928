"""`Rules`: what it accepts, what it refuses, and its spelling."""

from dataclasses import FrozenInstanceError

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spades_env import Game, Rules, SpadesError
from spades_env.rules import FIELDS, PRESETS, as_rules
from tests.support import rules_strategy


@pytest.mark.parametrize(
    "fields",
    [
        {"target": 0},
        {"target": 500.0},
        {"target": True},
        {"target": 10**30},
        {"target": None},
        {"losing_score": 0},
        {"deck": "tarot"},
        {"deck": ["standard"]},
        {"bidding": None},
        {"blind_nil": 1},
        {"blind_nil": "false"},
        {"nil_exchange": 5},
        {"blind_nil_exchange": -1},
        {"min_team_bid": 14},
        {"min_team_bid": 4, "bidding": "whiz"},
        {"max_hands": 0},
        {"nil": False, "bidding": "suicide"},
        {"nil_points": 1001},
        {"blind_nil_points": -1},
        {"bag_limit": 0},
        {"bag_limit": 101},
        {"bag_points": 1001},
        {"overtrick_points": -11},
        {"set_penalty": None},
        {"boston": "yes"},
    ],
    ids=str,
)
def test_a_value_that_makes_no_game_is_refused_by_name(fields):
    with pytest.raises(SpadesError, match=next(iter(fields))):
        Rules(**fields)


def test_a_field_that_another_makes_irrelevant_is_accepted():
    idle = "nil=no,nil_exchange=4,nil_points=50,bag_penalty=no,bag_limit=1,set_penalty=None"
    assert Rules.parse(idle).set_penalty == "none"


def test_rules_are_frozen():
    with pytest.raises(FrozenInstanceError):
        Rules().target = 300


def test_a_numpy_integer_is_stored_as_a_plain_one():
    assert type(Rules(target=np.int32(300)).target) is int


def test_any_field_can_change_on_top_of_a_preset():
    changed = Rules(deck="jokers", target=300, losing_score=None, blind_nil=False)
    assert Rules.parse(" Jokers, target=300, losing-score=none, blind_nil=off") == changed
    assert Rules.preset("jokers", target=300, losing_score=None, blind_nil=False) == changed
    assert as_rules(changed.changes()) == changed


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("jokerz", "did you mean 'jokers'"),
        ("targt=300", "did you mean 'target'"),
        ("deck=jjd", "did you mean 'jjdd'"),
        ("whiz,jokers", "field=value"),
        ("target=", "target must be"),
        ("target=" + "9" * 5000, "target must be"),
        ("name=whiz", "unknown rule"),
        ("cls=1", "unknown rule"),
    ],
    ids=lambda text: text[:24],
)
def test_a_misspelling_gets_advice(text, advice):
    with pytest.raises(SpadesError, match=advice):
        Rules.parse(text)


@given(rules_strategy)
def test_rules_survive_their_spelling_and_the_core(rules):
    assert Rules.parse(str(rules)) == rules
    assert Game(rules, 0).rules == rules


_WORDS = st.sampled_from([*FIELDS, *PRESETS, "=", "=", ",", ",", "none", "true", "-", "3", "−200"])
_VALUES = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.lists(st.none())


@given(
    st.lists(_WORDS | st.text(max_size=3)).map("".join)
    | st.dictionaries(st.sampled_from(FIELDS) | st.text() | st.integers(), _VALUES)
    | _VALUES
)
def test_any_input_gives_playable_rules_or_a_clear_error(spelling):
    try:
        rules = as_rules(spelling)
    except SpadesError as error:
        assert len(str(error)) < 400
    else:
        assert Game(rules, 0).legal_actions
