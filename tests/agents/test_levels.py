"""The ladder of levels, and the habits that set each apart from the next.

test_manners.py checks the levels as partners. Seat 0 bids and leads first.
"""

import pickle

import numpy as np
import pytest

from spades_env import Game, SpadesError
from spades_env.agents import load_agent
from spades_env.agents.levels import LADDER
from spades_env.agents.names import NAMES
from spades_env.rules import PRESETS
from tests.agents.bots.test_manners import move
from tests.support import random_position

LEARNERS = ["beginner", "novice", "improver"]
AGENTS = {name: load_agent(name) for name in [*LEARNERS, "standard", "advanced", "master"]}
NIL_HAND = "2C 3C 5C 8C 2D 4D 5D 9D 2H 3H 6H 7H 2S"
# Ten tricks, and three cards of the eleventh, which an opponent has trumped.
LATE_IN_THE_HAND = (
    "6H AH 8H 2H, 7D JD 6D 4D, 4C 3C KC AC, 8D AD 7S 5D, 9C TC QC 4S, 5H 3H KH 5S,"
    "2D 6S 9S TD, QH 2S 3D 9H, JC 5C TH TS, 4H 3S 9D JH, 2C 6C 8S"
)


def moves(names, *position, **options):
    return [move(AGENTS[name], *position, **options) for name in names]


def test_each_level_is_a_built_in_agent_with_its_own_title_and_a_short_style():
    assert {level.name for level in LADDER} <= set(NAMES)
    assert len({level.title for level in LADDER}) == len(LADDER)
    assert max(len(level.style) for level in LADDER) <= 60


def test_beginner_leads_low_where_novice_leads_its_king_and_improver_a_short_suit():
    hand = "2C 5C 8C 9C KC 6D 9D 4H 7H 8H 3S 6S 9S"
    assert moves(LEARNERS, hand, "2 3 3 3") == ["2C", "KC", "6D"]


def test_beginner_does_not_trump_early_and_novice_trumps_too_high():
    hand = "3D 6D 9D QD 2H 7H TH KH 3S 6S 9S QS"
    beginner, *others = moves(LEARNERS, hand, "3 3 3 3", "AC 2C 5C 7C, KC 4C 8C")
    assert not beginner.endswith("S")
    assert others == ["3S", "3S"]
    assert moves(["novice", "improver"], hand, "3 3 3 3", "AC 2C 5C 7C, KC") == ["QS", "3S"]


def test_beginner_trumps_late_in_the_hand():
    assert moves(["beginner"], "7H QS KS", "2 2 5 4", LATE_IN_THE_HAND) == ["QS"]


def test_novice_plays_high_in_second_seat_where_improver_plays_low():
    hand = "3C 9C KC 4D 7D 8D 5H 9H JH 2S 6S 7S TS"
    assert moves(["novice", "improver"], hand, "3 3 3 3", "5C") == ["KC", "3C"]


def test_only_improver_bids_for_long_trumps_and_short_suits():
    hand = "4C AC 5D 3H 6H 9H 2S 3S 5S 6S 8S 9S TS"
    assert moves(LEARNERS, hand, "") == ["1", "1", "4"]


def test_only_improver_bids_for_the_match():
    hand = "4C 8C AC 5D 9D KD 6H TH AH 3S 5S 8S 9S"
    assert moves(LEARNERS, hand, "2 3 2", scores=(455, 490)) == ["3", "3", "5"]


@pytest.mark.parametrize(("rules", "bid"), [("classic", "1"), ("whiz", "nil"), ("suicide", "nil")])
def test_a_learner_bids_nil_only_where_the_rules_leave_few_other_bids(rules, bid):
    assert moves(LEARNERS, NIL_HAND, "", rules=rules) == [bid] * 3


def test_improver_takes_a_bag_that_standard_ducks():
    hand = "2D 8D AD 5H 9H JH 2S 6S 7S TS"
    tricks = "AC 2C 4C 6C, KC 3C 5C 7C, 8C 9C TC QC, 3D 4D 5D"
    assert moves(["improver", "standard"], hand, "1 2 1 2", tricks, bags=(8, 0)) == ["8D", "2D"]


def test_improver_overtakes_a_nil_that_standard_stays_under():
    hand = "7C AC 4D 7D 8D 5H 9H JH QH 2S 6S 7S TS"
    assert moves(["improver", "standard"], hand, "0 3 4 3", "9C") == ["AC", "7C"]


@pytest.mark.parametrize(
    ("name", "bidder", "player"),
    [("advanced", "expert", "standard"), ("master", "standard", "champion")],
)
def test_a_level_bids_like_one_agent_and_plays_like_another(name, bidder, player):
    for phase, other in (("bidding", bidder), ("playing", player)):
        views = [random_position(PRESETS["classic"], seed, phase).view() for seed in range(12)]
        luck = np.arange(len(views))
        assert (AGENTS[name].act(views, luck) == load_agent(other).act(views, luck)).all()


@pytest.mark.parametrize("preset", PRESETS)
def test_moves_are_legal_throughout_a_hand_under_every_preset(preset):
    agents = [AGENTS[name] for name in [*LEARNERS, "advanced", "master"]]
    game = Game(preset, 1, episode="hand", scores=[0, 150])
    while not game.over:
        choices = [agent.choose(game.view(), game.luck) for agent in agents]
        assert set(choices) <= set(game.legal_actions)
        game.step(choices[game.turn])


@pytest.mark.parametrize("name", AGENTS)
def test_a_level_can_be_pickled(name):
    twin, view = pickle.loads(pickle.dumps(AGENTS[name])), Game(seed=1).view()
    assert (twin.name, twin.choose(view)) == (name, AGENTS[name].choose(view))


def test_a_level_that_is_not_a_model_takes_no_search():
    with pytest.raises(SpadesError, match="'master' is not a model"):
        load_agent("master-search")
