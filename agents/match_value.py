"""A formula for the chance of winning a match from its scores and bags.

`expert` plays for it, the network reads what is at stake from it, and training refines it.
It is part of the network's feature version: under the default scoring, its numbers never change.
"""

from math import exp, sqrt

from spades_env._core.jit import kernel
from spades_env._core.layout import NOBODY, HouseRules, Table
from spades_env._core.scoring import NIL_POINTS, match_winner

_POINTS_A_HAND = 48
_BAGS_A_HAND = 1.3
_BAG_COST = 8
_SPREAD = 75  # of a hand's score difference
_NILS_SHARE = 0.3  # of a nil's points, squared, in that spread's square
_SMALLEST_STAKE = 0.04
_POINTS_SHARE = 0.15


@kernel
def hands_left(rules: HouseRules, ours: int, theirs: int) -> float:
    return max(rules.target - max(ours, theirs), 0) / _POINTS_A_HAND + 0.5


@kernel
def bag_weight(rules: HouseRules) -> float:
    """How many of the usual bags, ten for 100, one bag is worth."""
    return rules.bag_points / (10 * rules.bag_limit)


@kernel
def _bag_burden(rules: HouseRules, bags: int, hands: float) -> float:
    """Bags cost nothing if the match ends before the penalty."""
    due = min((bags + _BAGS_A_HAND * hands) / rules.bag_limit, 1.0)
    return _BAG_COST * bag_weight(rules) * bags * due**2


@kernel
def lead_logit(rules: HouseRules, ours: int, theirs: int, our_bags: int, their_bags: int) -> float:
    hands = hands_left(rules, ours, theirs)
    lead = ours - theirs - _bag_burden(rules, our_bags, hands)
    lead += _bag_burden(rules, their_bags, hands)
    spread = sqrt(_SPREAD**2 + _NILS_SHARE * ((rules.nil * rules.nil_points) ** 2 - NIL_POINTS**2))
    return 1.7 / spread * lead / sqrt(hands)


@kernel
def win_chance(rules: HouseRules, ours: int, theirs: int, our_bags: int, their_bags: int) -> float:
    """Between hands, with evenly matched sides."""
    winner = match_winner(rules, ours, theirs)
    if winner != NOBODY:
        return 1.0 - winner
    return 1 / (1 + exp(-lead_logit(rules, ours, theirs, our_bags, their_bags)))


@kernel
def side_chance(table: Table, side: int) -> float:
    if table.winner != NOBODY:  # a Boston wins at any score
        return 1.0 if table.winner == side else 0.0
    scores, bags = table.scores, table.bags
    return win_chance(table.rules, scores[side], scores[1 - side], bags[side], bags[1 - side])


@kernel
def stake(table: Table) -> float:
    """How much winning chance 100 points move at this score. It is the same for both sides."""
    rules, first, second = table.rules, table.scores[0], table.scores[1]
    better = win_chance(rules, first + 50, second - 50, table.bags[0], table.bags[1])
    worse = win_chance(rules, first - 50, second + 50, table.bags[0], table.bags[1])
    return max((better - worse) / 2, _SMALLEST_STAKE)


@kernel
def result_value(
    chance_gained: float, at_stake: float, points_gained: int, bags_gained: float
) -> float:
    """What a hand's result is worth, in units of about 100 points of lead.

    Dividing by the stake keeps lopsided scores from looking as if nothing mattered; the small share
    of points keeps play sensible where the match really is decided.
    """
    points = (points_gained - _BAG_COST * bags_gained) / 100
    return (1 - _POINTS_SHARE) * chance_gained / at_stake + _POINTS_SHARE * points


@kernel
def hand_value(before: Table, after: Table, side: int) -> float:
    """The `result_value` to `side` of going from `before` to the finished hand `after`."""
    chance = side_chance(after, side) - side_chance(before, side)
    bags = after.bags[side] - before.bags[side] - after.bags[1 - side] + before.bags[1 - side]
    points = after.points[side] - after.points[1 - side]
    return result_value(chance, stake(before), points, bags * bag_weight(before.rules))
