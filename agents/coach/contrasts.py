"""Two options side by side: the forecast in which they differ, as a sentence."""

from dataclasses import dataclass

from spades_env.agents.coach.analysis import Option
from spades_env.agents.coach.wording import LEFT, ME, Seats, contrast, happens, points_words
from spades_env.cards import CARD_NAMES


@dataclass(frozen=True)
class Named:
    name: str  # as it follows "with"
    option: Option


def _forecast(option: Option, figure: str) -> float:
    if figure.startswith("nil_"):
        by_place = option.nils_made if figure.startswith("nil_made") else option.nils_to_come
        return by_place[int(figure[-1])] or 0.0
    return getattr(option, figure) or 0.0


def _event(figure: str, seats: Seats, how_often: str) -> str:
    ours, theirs = seats.side(ME), seats.pair(LEFT)
    if figure.startswith("nil_"):
        place = int(figure[-1])
        if figure.startswith("nil_made"):
            return happens(f"{seats.whose(place)} nil", "survives", how_often)
        nil = "blind nil" if figure.startswith("nil_blind") else "nil"
        return happens(seats.name(place), f"{seats.verb(place, 'bid', 'bids')} {nil}", how_often)
    subject, predicate = {
        "contract_made": (ours, "makes its contract"),
        "opponents_set": (f"{theirs} are", "set"),
        "bag_penalty": (ours, "pays the bag penalty"),
        "their_bag_penalty": (theirs, "pay the bag penalty"),
        "win_chance": (ours, "wins the match"),
        "goes_out": (ours, "wins the match this very hand"),
        "they_go_out": (theirs, "win the match this very hand"),
    }[figure]
    return happens(subject, predicate, how_often)


def side_by_side(figure: str, lead: float, first: Named, second: Named, seats: Seats) -> str | None:
    """`with KH, ...; with 4H, ...`, or None unless the two figures show `first`'s `lead`."""
    one, other = _forecast(first.option, figure), _forecast(second.option, figure)
    if (one - other) * lead <= 0:
        return None
    if figure in ("bags", "their_bags", "tricks"):
        if abs(one - other) < 0.1:
            return None
        takes = f"{seats.pair(LEFT)} take" if figure == "their_bags" else f"{seats.side(ME)} takes"
        noun = "tricks" if figure == "tricks" else "bags"
        clauses = f"{takes} {one:.1f} {noun} on average", f"{other:.1f}"
    elif words := contrast(one, other):
        clauses = _event(figure, seats, words[0]), words[1]
    else:
        return None
    return f"with {first.name}, {clauses[0]}; with {second.name}, {clauses[1]}"


def now_or_later(card: int, now: Option, later: Option) -> str | None:
    """How often `card` takes a trick if it is played `now`, and if it is kept."""
    words = contrast(dict(now.cards_win)[card], dict(later.cards_win)[card])
    if words is None:
        return None
    return f"played now, {happens(CARD_NAMES[card], 'takes a trick', words[0])}; kept, {words[1]}"


def better_off(first: Named, second: Named, seats: Seats) -> str | None:
    """By how many points `first` leads on the scorecard, if that is clear."""
    lead = first.option.points - second.option.points
    if lead < max(second.option.points_noise, 1):
        return None
    gain = f"{seats.side(ME)} ends the hand {points_words(lead)} better off on average"
    return f"with {first.name}, {gain} than with {second.name}"
