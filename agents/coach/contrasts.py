"""The forecast in which the choice does better than another option, where no technique says why."""

from spades_env.agents.coach.analysis import Difference, Option
from spades_env.agents.coach.outcomes import CardWins, Figure, NilBid, NilMade
from spades_env.agents.coach.situation import Situation
from spades_env.wording import choice_words, contrast, happens

_LEAST_SHARE = 0.3  # of a gap in points, for a difference to be named as its cause
_MORE_OR_FEWER = {
    "tricks": "more tricks",
    "bags": "fewer bags",
    "their_bags": "more bags",
}


def name_of(at: Situation, action: int) -> str:
    """A move as it reads after `with`."""
    name = choice_words(at.view, action)
    return "a look" if name == "look" else name


def main_difference(rival: Option) -> Difference | None:
    """The one in the choice's favour that is worth most, if it is enough to explain the gap."""
    least = _LEAST_SHARE * (rival.points_cost - rival.points_noise / 2)
    for difference in rival.differences:
        is_shown = difference.is_clear or rival.is_worse
        if is_shown and difference.points > 0 and _is_a_gain_to_players(difference):
            return difference if difference.points >= least else None
    return None


def _is_a_gain_to_players(difference: Difference) -> bool:
    """A bag is worth a point in a match's last hand, but nobody would give that as a reason."""
    if difference.figure in ("bags", "their_bags"):
        return (difference.lead < 0) == (difference.figure == "bags")
    return not isinstance(difference.figure, CardWins)


def contrast_words(at: Situation, action: int, difference: Difference) -> str | None:
    """The choice against the legal `action` in one figure, if their forecasts agree with it."""
    figure, rival = difference.figure, at.analysis.option(action)
    best, other = name_of(at, at.analysis.action), name_of(at, action)
    ours, theirs = _forecast(at.choice, figure), _forecast(rival, figure)
    if (ours - theirs) * difference.lead <= 0:
        return None
    if figure in _MORE_OR_FEWER:
        side = at.they if figure == "their_bags" else at.we
        return f"{best} tends to give {side} {_MORE_OR_FEWER[str(figure)]} than {other}"
    if not (words := contrast(ours, theirs)):
        return None
    return f"with {best}, {happens(*_event(at, figure), words[0])}; with {other}, {words[1]}"


def _event(at: Situation, figure: Figure) -> tuple[str, str]:
    """The subject and the predicate that say that `figure` happens."""
    if isinstance(figure, NilMade):
        return at.nil_words(figure.seat), "survives"
    if isinstance(figure, NilBid):
        nil = "nil" if at.view.looked[figure.seat] else "blind nil"
        return at.seats.name(figure.seat), f"{at.seats.verb(figure.seat, 'bid', 'bids')} {nil}"
    events: dict[Figure, tuple[str, str]] = {
        "contract_made": (at.we, "makes its contract"),
        "opponents_set": (f"{at.they} are", "set"),
        "bag_penalty": (at.we, "pays the bag penalty"),
        "their_bag_penalty": (at.they, "pay the bag penalty"),
        "goes_out": (at.we, "wins the match this very hand"),
        "they_go_out": (at.they, "win the match this very hand"),
    }
    return events[figure]


def _forecast(option: Option, figure: Figure) -> float:
    match figure:
        case NilMade(seat):
            return option.nils_made[seat] or 0.0
        case NilBid(seat):
            return option.nils_to_come[seat] or 0.0
    return getattr(option, str(figure)) or 0.0
