"""Whether the forecasts bear an idea out: the choice must beat a rival in the way that it says."""

from spades_env.agents.coach.analysis import Option
from spades_env.agents.coach.contrasts import main_difference
from spades_env.agents.coach.outcomes import CardWins, NilMade
from spades_env.agents.coach.situation import Idea, Situation

_LEAST_NIL_GAIN = 0.05  # in its chance


def _gain(idea: Idea, rival: Option) -> float:
    """The points that the choice gains over `rival` in what the idea aims at."""
    return sum(
        difference.points
        for difference in rival.differences
        if difference.figure in idea.aims
        or (isinstance(difference.figure, CardWins) and "tricks" in idea.aims)
    )


def helps_with_nil(at: Situation, idea: Idea, rival: Option) -> bool:
    """A nil outweighs all else in a player's mind, so it need not be the largest part of a gain."""
    nil = idea.aims[0]
    if not isinstance(nil, NilMade) or rival.is_as_good:
        return False
    lead = (at.choice.nils_made[nil.seat] or 0) - (rival.nils_made[nil.seat] or 0)
    is_ahead = (-lead if nil.seat % 2 else lead) >= _LEAST_NIL_GAIN
    largest = max((difference.points for difference in rival.differences), default=0)
    return 0 < _gain(idea, rival) >= largest / 3 or is_ahead


def shows_in_forecasts(idea: Idea, rival: Option) -> bool:
    """Whether the choice does better than `rival`, and largely in the way that the idea says."""
    if rival.is_as_good:
        return False
    if not idea.aims:
        return rival.is_worse or main_difference(rival) is not None
    largest = max((difference.points for difference in rival.differences), default=0)
    return _gain(idea, rival) > 0 and 2 * _gain(idea, rival) >= largest


def is_only_explanation(idea: Idea, rival: Option) -> bool:
    """Whether `rival` is clearly worse, and the forecasts point to no other cause.

    The critic sees gains that a few dozen deals are too few to trace to any one forecast.
    """
    is_about_cards = "tricks" in idea.aims or isinstance(idea.aims[0], NilMade)
    other_cause = any(each.is_clear and each.points > 0 for each in rival.differences)
    return is_about_cards and rival.is_worse and _gain(idea, rival) >= 0 and not other_cause
