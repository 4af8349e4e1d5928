"""Worked hands: bids and tricks in, scores, bags and the winner out."""

from typing import NamedTuple

import pytest

from spades_env import Game, Rules
from spades_env._core.layout import NO_BID
from spades_env._core.scoring import score_hand
from spades_env.position import HandResult
from tests import reference


class Worked(NamedTuple):
    name: str
    bids: list
    tricks: list
    before: tuple  # scores, bags
    after: tuple
    winner: int | None = None
    rules: str = "classic"
    blind: tuple = (False,) * 4


FRESH = ([0, 0], [0, 0])
UNBID = [None] * 4
FIRST_BLIND = (True, False, False, False)
# fmt: off
WORKED = [
    Worked("made with two overtricks", [3, 3, 2, 3], [4, 3, 3, 3],
           FRESH, ([52, 60], [2, 0])),
    Worked("set", [3, 4, 3, 4], [3, 4, 2, 4],
           FRESH, ([-60, 80], [0, 0])),
    Worked("the tenth bag", [2, 4, 2, 3], [3, 4, 3, 3],
           ([0, 0], [9, 0]), ([-58, 70], [1, 0])),
    Worked("two bag penalties in one hand", [1, 1, 1, 1], [7, 0, 6, 0],
           ([0, 0], [9, 0]), ([-169, -20], [0, 0])),
    Worked("bags switched off", [1, 1, 1, 1], [7, 0, 6, 0],
           FRESH, ([31, -20], [0, 0]), rules="bag_penalty=false"),
    Worked("nil made", [0, 4, 4, 4], [0, 4, 5, 4],
           FRESH, ([141, 80], [1, 0])),
    Worked("nil failed", [0, 4, 4, 4], [1, 4, 4, 4],
           FRESH, ([-60, 80], [1, 0])),
    Worked("a nil's trick does not rescue the partner", [0, 4, 4, 5], [1, 4, 3, 5],
           FRESH, ([-140, 90], [1, 0])),
    Worked("unless the house says so", [0, 4, 4, 5], [1, 4, 3, 5],
           FRESH, ([-60, 90], [0, 0]), rules="nil_tricks_help=true"),
    Worked("two nils are scored apart", [0, 5, 0, 6], [0, 5, 2, 6],
           FRESH, ([0, 110], [2, 0])),
    Worked("blind nil made", [0, 4, 3, 5], [0, 4, 4, 5],
           ([0, 100], [0, 0]), ([231, 190], [1, 0]), blind=FIRST_BLIND),
    Worked("blind nil failed", [0, 4, 3, 5], [1, 4, 3, 5],
           ([0, 100], [0, 0]), ([-170, 190], [1, 0]), blind=FIRST_BLIND),
    Worked("bags are not the score's last digit", [2, 4, 2, 4], [3, 4, 2, 4],
           ([-61, 0], [9, 0]), ([-120, 80], [0, 0])),
    Worked("ten for two hundred", [5, 1, 5, 1], [6, 1, 5, 1],
           FRESH, ([201, 20], [1, 0]), rules="ten_for_200=true"),
    Worked("the target exactly", [2, 4, 2, 5], [2, 4, 2, 5],
           ([460, 0], [0, 0]), ([500, 90], [0, 0]), winner=0),
    Worked("the bag penalty comes before the finish", [2, 4, 2, 3], [3, 4, 3, 3],
           ([495, 0], [9, 0]), ([437, 70], [1, 0])),
    Worked("both pass the target", [3, 4, 3, 3], [3, 4, 3, 3],
           ([450, 445], [0, 0]), ([510, 515], [0, 0]), winner=1),
    Worked("a tie past the target plays on", [3, 4, 3, 3], [3, 4, 3, 3],
           ([450, 440], [0, 0]), ([510, 510], [0, 0])),
    Worked("the floor exactly", [3, 4, 3, 4], [3, 4, 2, 4],
           ([-140, 0], [0, 0]), ([-200, 80], [0, 0]), winner=1),
    Worked("the floor is judged on the whole hand", [0, 3, 6, 3], [1, 3, 6, 3],
           ([-150, 0], [0, 0]), ([-190, 60], [1, 0])),
    Worked("both under the floor", [4, 4, 4, 5], [3, 3, 4, 3],
           ([-150, -130], [0, 0]), ([-230, -220], [0, 0]), winner=1),
    Worked("a short game", [3, 4, 3, 3], [3, 4, 3, 3],
           ([240, 0], [0, 0]), ([300, 70], [0, 0]), winner=0, rules="target=300"),
    Worked("a nil for fifty", [0, 0, 6, 6], [0, 1, 6, 6],
           FRESH, ([110, 10], [0, 1]), rules="nil_points=50"),
    Worked("a blind nil has a price of its own", [0, 0, 5, 7], [0, 0, 6, 7],
           ([0, 100], [0, 0]), ([201, 210], [1, 0]), blind=FIRST_BLIND,
           rules="nil_points=40,blind_nil_points=150"),
    Worked("five bags cost fifty", [2, 3, 2, 3], [4, 3, 3, 3],
           ([0, 0], [3, 4]), ([-7, 60], [1, 4]), rules="bag_limit=5,bag_points=50"),
    Worked("every bag is a penalty", [1, 1, 1, 1], [13, 0, 0, 0],
           FRESH, ([-10_969, -20], [0, 0]), rules="bag_limit=1,bag_points=1000", winner=1),
    Worked("the hundredth bag", [2, 3, 2, 3], [3, 4, 3, 3],
           ([0, 0], [98, 98]), ([-58, 61], [0, 99]), rules="bag_limit=100"),
    Worked("overtricks cost ten, and are still bags", [2, 3, 2, 3], [3, 4, 3, 3],
           FRESH, ([20, 50], [2, 1]), rules="overtrick_points=-10"),
    Worked("overtricks cost ten with no bags counted", [2, 3, 2, 3], [3, 4, 3, 3],
           FRESH, ([20, 50], [0, 0]), rules="overtrick_points=-10,bag_penalty=false"),
    Worked("a nil's tricks score beside a set partner", [0, 4, 4, 4], [2, 4, 3, 4],
           FRESH, ([-134, 80], [2, 0]), rules="nil_tricks_score=true,overtrick_points=3"),
    Worked("but only once if they help", [0, 4, 4, 4], [2, 4, 3, 4],
           FRESH, ([-59, 80], [1, 0]), rules="nil_tricks_score=true,nil_tricks_help=true"),
    Worked("two nils' tricks never help, so they score", [0, 5, 0, 5], [1, 5, 2, 5],
           FRESH, ([-197, 100], [3, 0]), rules="nil_tricks_score=true,nil_tricks_help=true"),
    Worked("a set costs the tricks short", [4, 3, 4, 4], [3, 3, 3, 4],
           FRESH, ([-20, 70], [0, 0]), rules="set_penalty=short"),
    Worked("a set costs nothing, but a nil does", [0, 3, 6, 4], [1, 3, 5, 4],
           FRESH, ([-100, 70], [1, 0]), rules="set_penalty=none"),
    Worked("a Boston wins from behind", [1, 3, 1, 4], [0, 6, 0, 7],
           ([600, 0], [0, 0]), ([580, 76], [0, 6]), rules="boston=true", winner=1),
    Worked("a nil's trick counts towards a Boston", [0, 1, 9, 1], [1, 0, 12, 0],
           FRESH, ([-7, -20], [4, 0]), rules="boston=true", winner=0),
    Worked("twelve tricks are no Boston", [6, 1, 6, 1], [6, 1, 6, 0],
           FRESH, ([120, -20], [0, 0]), rules="boston=true"),
    Worked("a hand that bids itself", UNBID, [6, 2, 5, 0],
           ([0, 0], [9, 3]), ([110, 20], [9, 3]),
           rules="first_hand_bids_itself=true,ten_for_200=true,overtrick_points=-10"),
    Worked("a Boston in a hand that bids itself", UNBID, [0, 6, 0, 7],
           FRESH, ([0, 130], [0, 0]), rules="first_hand_bids_itself=true,boston=true", winner=1),
]
# fmt: on
each_hand = pytest.mark.parametrize("hand", WORKED, ids=lambda hand: hand.name)


def scored(hand):
    tables = Game(hand.rules, 0, scores=hand.before[0], bags=hand.before[1])._tables
    bids = [NO_BID if bid is None else bid for bid in hand.bids]
    tables["bids"], tables["blind"], tables["tricks"] = bids, hand.blind, hand.tricks
    score_hand(tables[0])
    return HandResult(tables)


@each_hand
def test_the_core_scores_the_worked_hand(hand):
    result = scored(hand)
    assert (result.scores, result.bags) == hand.after
    assert result.winner == hand.winner
    for side in result.sides:
        assert side.contract_points + side.nil_points + side.bag_points == side.points


@each_hand
def test_the_reference_scores_the_worked_hand(hand):
    rules = Rules.parse(hand.rules)
    for side in range(2):
        figures = (list(each[side::2]) for each in (hand.bids, hand.blind, hand.tricks))
        points, bags = reference.score_side(rules, *figures, hand.before[1][side])
        assert (hand.before[0][side] + points, bags) == (hand.after[0][side], hand.after[1][side])
    assert reference.match_winner(rules, hand.after[0], hand.tricks) == hand.winner


def test_the_scorecard_itemises_a_failed_nil_that_brings_the_tenth_bag():
    ours, theirs = scored(Worked("", [0, 5, 3, 4], [1, 4, 4, 4], ([0, 0], [8, 0]), ())).sides
    assert (ours.contract, ours.tricks, ours.new_bags, ours.was_set) == (3, 4, 2, False)
    assert (ours.contract_points, ours.nil_points, ours.bag_points) == (31, -100, -100)
    assert ours.points == -169
    assert (theirs.was_set, theirs.points) == (True, -90)


def test_the_scorecard_itemises_a_familys_own_rules():
    rules = "nil_tricks_score=true,overtrick_points=2,bag_limit=3,bag_points=25,boston=true"
    hand = Worked("", [0, 1, 7, 1], [3, 0, 10, 0], ([0, 0], [2, 2]), (), rules=rules)
    ours, theirs = scored(hand).sides
    assert (ours.contract_points, ours.overtrick_points) == (76, 6)
    assert (ours.nil_points, ours.nil_trick_points) == (-94, 6)
    assert (ours.bag_points, ours.bag_penalties, theirs.bag_penalties) == (-50, 2, 0)
    assert (ours.boston, theirs.boston) == (True, False)
