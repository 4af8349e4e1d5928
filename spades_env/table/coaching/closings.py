"""The last word of each lesson, on how the learner's hand went. The learner sits South."""

from spades_env.scorecard import HandResult
from spades_env.table.seats import Names
from spades_env.table.wording.words import plural

_AGAIN = "Replay the hand, and ask for hints."


def first(result: HandResult, names: Names) -> str:
    ours, rules = result.sides[0], result.rules
    outcome = "fell short, so it was set" if ours.was_set else "made it"
    return (
        f"Your side bid {ours.contract}, took {ours.tricks} and {outcome}. A made contract scores "
        f"10 for each trick bid and {rules.overtrick_points} for each extra trick; a set one loses "
        f"10 for each trick bid. A nil wins or loses {rules.nil_points} by itself. A match goes on "
        f"until one side has {rules.target}. That is the whole game: you are ready for a match."
    )


def nil(result: HandResult, names: Names) -> str:
    points = result.rules.nil_points
    if result.bids[0] != 0:
        return f"This hand could have tried for nil, and {points} points. {_AGAIN}"
    if result.tricks[0]:
        return f"Your nil failed, which cost {points}. {_AGAIN}"
    return f"You made your nil: {points} points, for a hand that could hardly win a trick."


def cover(result: HandResult, names: Names) -> str:
    if result.tricks[2]:
        return f"{names[2]}'s nil failed. Not every one can be saved. {_AGAIN}"
    if result.sides[0].was_set:
        return f"{names[2]}'s nil came home, but your own contract did not. {_AGAIN}"
    return f"{names[2]}'s nil came home, and so did your contract: that is a full cover."


def setting(result: HandResult, names: Names) -> str:
    theirs = result.sides[1]
    if not theirs.was_set:
        return f"The opponents made their {theirs.contract}. {_AGAIN}"
    return (
        f"You set them: they lost {-theirs.contract_points} where they hoped to score "
        f"{10 * theirs.contract}."
    )


def bags(result: HandResult, names: Names) -> str:
    ours = result.sides[0]
    if ours.was_set:
        return f"Your side was set: the contract comes before the bags. {_AGAIN}"
    taken = f"Your side took {plural(ours.new_bags, 'bag')}"
    if ours.bag_penalties:
        return f"{taken}, and paid {-ours.bag_points}. {_AGAIN}"
    return f"{taken}, and stayed clear of the penalty."
