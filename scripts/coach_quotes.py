"""Checks that the forecasts in a reason are those of the analysis, and favour the right move.

Importing this adds its forms to those of `coach_facts`.
"""

import re
from typing import Any

from scripts.coach_facts import Position, form, is_true, means, seat_of

_EVENTS = {
    "side makes its contract": ("contract_made", 1),
    "side pays the bag penalty": ("bag_penalty", -1),
    "side wins the match": ("win_chance", 1),
    "side wins the match this very hand": ("goes_out", 1),
    "win the match this very hand": ("they_go_out", -1),
    "are set": ("opponents_set", 1),
    "pay the bag penalty": ("their_bag_penalty", 1),
}
_OFTEN = re.compile(r" ((?:almost )?(?:always|never)|\d+ times? in 100?)\b")


def _option(at: Position, move: str) -> Any:
    return at.options[{"a look": "look", "blind nil": "nil"}.get(move, move)]


def _subject(at: Position, clause: str) -> tuple[set[int], str]:
    """The places that a clause is about, and the rest of it."""
    words = clause.split(" ")
    length = 3 if words[1] == "and" else 1
    return {at.place(name) for name in words[:length:2]}, " ".join(words[length:])


def _nil_bid(at: Position, seat: int) -> str:
    return f"{'bids' if seat else 'bid'} {'nil' if at.view.looked[seat] else 'blind nil'}"


@form("[Ww]ith MOVE, TEXT; with MOVE, OFTEN")
def contrasts(at: Position, first: str, clause: str, second: str, other_often: str) -> bool:
    if not (often := _OFTEN.search(clause)):
        return False
    places, event = _subject(at, _OFTEN.sub("", clause))
    options, place = (_option(at, first), _option(at, second)), min(places)
    if event == "nil survives":
        (one, other), sign = (option.nils_made[place] for option in options), -1 if place % 2 else 1
    elif event == _nil_bid(at, seat_of(clause.split()[0])):
        one, other = (option.nils_to_come[place] for option in options)
        sign = one - other  # a nil may be good or bad for either side
    elif event in _EVENTS and (places <= {0, 2} if "side" in event else places == {1, 3}):
        field, sign = _EVENTS[event]
        one, other = (getattr(option, field) for option in options)
    else:
        return False
    return means(often[1], one) and means(other_often, other) and (one - other) * sign > 0


@form("[Ww]ith MOVE, TEXT FIGURE (bags|tricks) on average; with MOVE, FIGURE")
def averages(
    at: Position, first: str, who: str, one: str, noun: str, second: str, two: str
) -> bool:
    places, verb = _subject(at, who)
    if (places, verb, noun) == ({1, 3}, "take", "bags"):
        noun = "their_bags"
    elif places - {0, 2} or verb != "side takes":
        return False
    quoted = ((first, one), (second, two))
    return one != two and all(
        abs(getattr(_option(at, move), noun) - float(figure)) <= 0.0501 for move, figure in quoted
    )


@form("[Ww]ith MOVE, WHOSE side ends the hand FIGURE points? better off on average than with MOVE")
def scores_more(at: Position, first: str, whose: str, lead: str, second: str) -> bool:
    gap = _option(at, first).points - _option(at, second).points
    return at.place(whose) % 2 == 0 and abs(gap - float(lead)) <= 0.501


@form(
    "[Pp]layed now, CARD takes a trick OFTEN; kept, OFTEN",
    "[Pp]layed now, CARD OFTEN takes a trick; kept, OFTEN",
)
def times_a_card(at: Position, card: str, now: str, kept: str) -> bool:
    own, best = at.options[card], at.options[at.best]
    [action] = own.actions
    others = (
        [option for option in at.options.values() if option is not own] if own is best else [best]
    )
    chances = [dict(option.cards_win)[action] for option in others]
    favours_best = [chance for chance in chances if (chance < own.takes_trick) == (own is best)]
    return means(now, own.takes_trick) and any(means(kept, chance) for chance in favours_best)


@form("[Aa] bid of MOVE is (hardly any|only a little) safer, and scores less for the same tricks")
def underbids(at: Position, bid: str, how: str) -> bool:
    safer = at.options[bid].contract_made - at.options[at.best].contract_made
    return int(bid) < int(at.best) and safer < (0.05 if how == "hardly any" else 0.15)


@form("It is close, but TEXT", "The gap is within the noise, but TEXT")
def is_close(at: Position, statement: str) -> bool:
    return sum(not option.is_worse for option in set(at.options.values())) > 1 and is_true(
        at, statement
    )


@form(
    "[Aa] (nil|blind nil) here survives (?:only )?OFTEN", "[Aa] (nil|blind nil) here OFTEN survives"
)
def nil_survives(at: Position, nil: str, often: str) -> bool:
    is_blind = at.view.hand is None
    return is_blind == (nil == "blind nil") and means(often, at.options["nil"].nils_made[0])


def _options(at: Position, listed: str) -> list[Any]:
    return [_option(at, move) for move in re.split(", | or | and ", listed)]


@form("LIST does about as well(?: as MOVE)?")
def does_as_well(at: Position, listed: str, best: str | None = None) -> bool:
    alike = all(not o.is_worse and abs(o.points_cost) < 3 for o in _options(at, listed))
    return alike and is_choice(at, best or at.best)


@form("It hardly matters: every card comes out about the same")
def all_alike(at: Position) -> bool:
    return does_as_well(at, ", ".join(at.options))


@form("The coach prefers MOVE", "The coach would choose MOVE, but the gap is within the noise")
def is_choice(at: Position, move: str) -> bool:
    return _option(at, move) is at.options[at.best]


@form("It is too close to call between LIST", "The gap to LIST is within the noise")
def are_close(at: Position, listed: str) -> bool:
    return not any(option.is_worse for option in _options(at, listed))


@form("No one thing decides, but MOVE comes out ahead of LIST")
def is_ahead(at: Position, move: str, listed: str) -> bool:
    return is_choice(at, move) and all(option.is_worse for option in _options(at, listed))


@form("That outweighs TEXT")
def names_a_price(at: Position, price: str) -> bool:
    owner = re.search(r"(\S+) nil$", price)
    return not owner or at.view.bids[seat_of(owner[1])] == 0


@form("It is a gamble: TEXT")
def gambles(at: Position, clause: str) -> bool:
    often = _OFTEN.search(clause)
    places, event = _subject(at, _OFTEN.sub("", clause))
    is_ours = places <= {0, 2} and event == "side makes its contract"
    return is_ours and means(often[1], at.options[at.best].contract_made)


@form("The count says MOVE(, which the rules do not allow here|)")
def counts(at: Position, bid: str, refusal: str) -> bool:
    return bid != at.best and bool(refusal) == (bid not in at.options)
