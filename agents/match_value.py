"""A formula for the chance of winning a match, and the value of a hand's result that follows.

`expert` maximises this value, the network has it among its inputs, and training learns a
correction to the formula. Stored models depend on these numbers: under the default scoring they
may change only with a new feature version.
"""

from math import exp, sqrt

from spades_env._core.jit import kernel
from spades_env._core.layout import NOBODY, HouseRules, Table
from spades_env._core.scoring import NIL_POINTS, match_winner

# What a side usually gains in one hand.
_POINTS_PER_HAND = 48
_BAGS_PER_HAND = 1.3
_BAG_COST = 8  # in points
# The standard deviation of the difference between the sides' points in a hand. Its variance grows
# by the given share of the square of what a nil is worth.
_HAND_STD = 75
_NIL_VARIANCE_SHARE = 0.3
_SMALLEST_STAKE = 0.04
_POINTS_SHARE = 0.15


@kernel
def hands_left(rules: HouseRules, ours: int, theirs: int) -> float:
    """About how many more hands the match will last, from the two scores."""
    return max(rules.target - max(ours, theirs), 0) / _POINTS_PER_HAND + 0.5


@kernel
def bag_weight(rules: HouseRules) -> float:
    """What a bag costs, as a multiple of its cost when ten bags lose 100 points."""
    return rules.bag_points / (10 * rules.bag_limit)


@kernel
def _expected_bag_cost(rules: HouseRules, bags: int, hands: float) -> float:
    # Bags cost nothing if the match ends before the penalty is due.
    due = min((bags + _BAGS_PER_HAND * hands) / rules.bag_limit, 1.0)
    return _BAG_COST * bag_weight(rules) * bags * due**2


@kernel
def lead_logit(rules: HouseRules, ours: int, theirs: int, our_bags: int, their_bags: int) -> float:
    """The log odds that our lead survives the hands left, if it moves as a random walk."""
    hands = hands_left(rules, ours, theirs)
    lead = ours - theirs - _expected_bag_cost(rules, our_bags, hands)
    lead += _expected_bag_cost(rules, their_bags, hands)
    nil_variance = _NIL_VARIANCE_SHARE * ((rules.nil * rules.nil_points) ** 2 - NIL_POINTS**2)
    # The logistic function of 1.7 z is close to the normal distribution function of z.
    return 1.7 / sqrt(_HAND_STD**2 + nil_variance) * lead / sqrt(hands)


@kernel
def win_chance(rules: HouseRules, ours: int, theirs: int, our_bags: int, their_bags: int) -> float:
    """Our chance of winning the match, between hands, against an equal side."""
    winner = match_winner(rules, ours, theirs)
    if winner != NOBODY:
        return 1.0 - winner
    return 1 / (1 + exp(-lead_logit(rules, ours, theirs, our_bags, their_bags)))


@kernel
def side_chance(table: Table, side: int) -> float:
    """The side's `win_chance` at the table's score."""
    if table.winner != NOBODY:  # a Boston wins at any score
        return 1.0 if table.winner == side else 0.0
    scores, bags = table.scores, table.bags
    return win_chance(table.rules, scores[side], scores[1 - side], bags[side], bags[1 - side])


@kernel
def stake(table: Table) -> float:
    """How much 100 points of lead change the chance of winning at this score, for either side."""
    rules, first, second = table.rules, table.scores[0], table.scores[1]
    better = win_chance(rules, first + 50, second - 50, table.bags[0], table.bags[1])
    worse = win_chance(rules, first - 50, second + 50, table.bags[0], table.bags[1])
    return max((better - worse) / 2, _SMALLEST_STAKE)


@kernel
def result_value(
    chance_gained: float, at_stake: float, points_gained: int, bags_gained: float
) -> float:
    """The *value* of a hand's result, where 1 is about 100 points of lead.

    It is mostly the gain in the chance of winning. Dividing that by the stake keeps it from
    vanishing at lopsided scores. The small share of points keeps play sensible once the match
    really is decided.
    """
    points = (points_gained - _BAG_COST * bags_gained) / 100
    return (1 - _POINTS_SHARE) * chance_gained / at_stake + _POINTS_SHARE * points


@kernel
def hand_value_given(before: Table, after: Table, side: int, chance_gained: float) -> float:
    """The `result_value` to `side` of a hand that was in play `before` and is finished `after`."""
    bags = after.bags[side] - before.bags[side] - after.bags[1 - side] + before.bags[1 - side]
    points = after.points[side] - after.points[1 - side]
    return result_value(chance_gained, stake(before), points, bags * bag_weight(before.rules))


@kernel
def hand_value(before: Table, after: Table, side: int) -> float:
    """The same, with the gain in the chance of winning taken from the formula."""
    chance_gained = side_chance(after, side) - side_chance(before, side)
    return hand_value_given(before, after, side, chance_gained)
