"""A formula for the chance of winning a match from its scores and bags.

`expert` plays for it, the network reads what is at stake from it, and training refines it.
It is part of the network's feature version: a change here changes what old models see.
"""

from math import exp, sqrt

from spades_env._core.jit import kernel
from spades_env._core.layout import NOBODY, HouseRules, Table
from spades_env._core.scoring import BAG_LIMIT, match_winner

_POINTS_A_HAND = 48
_BAGS_A_HAND = 1.3
_BAG_COST = 8
_LOGIT_A_POINT = 1.7 / 75  # a hand's score difference has a spread of about 75
_SMALLEST_STAKE = 0.04
_POINTS_SHARE = 0.15


@kernel
def hands_left(rules: HouseRules, ours: int, theirs: int) -> float:
    return max(rules.target - max(ours, theirs), 0) / _POINTS_A_HAND + 0.5


@kernel
def _bag_burden(bags: int, hands: float) -> float:
    """Bags cost nothing if the match ends before the tenth."""
    return _BAG_COST * bags * min((bags + _BAGS_A_HAND * hands) / BAG_LIMIT, 1.0) ** 2


@kernel
def lead_logit(rules: HouseRules, ours: int, theirs: int, our_bags: int, their_bags: int) -> float:
    hands = hands_left(rules, ours, theirs)
    lead = ours - theirs - _bag_burden(our_bags, hands) + _bag_burden(their_bags, hands)
    return _LOGIT_A_POINT * lead / sqrt(hands)


@kernel
def win_chance(rules: HouseRules, ours: int, theirs: int, our_bags: int, their_bags: int) -> float:
    """Between hands, with evenly matched sides."""
    winner = match_winner(rules, ours, theirs)
    if winner != NOBODY:
        return 1.0 - winner
    return 1 / (1 + exp(-lead_logit(rules, ours, theirs, our_bags, their_bags)))


@kernel
def side_chance(table: Table, side: int) -> float:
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
    chance_gained: float, at_stake: float, points_gained: int, bags_gained: int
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
    return result_value(chance, stake(before), after.points[side] - after.points[1 - side], bags)
