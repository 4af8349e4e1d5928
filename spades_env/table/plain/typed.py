"""What people type at the plain table, other than moves."""

import re
from typing import TextIO

from spades_env.cards import NIL, parse_action
from spades_env.errors import SpadesError, quote, whole_number
from spades_env.table.study import Study

_LONGEST_LINE = 5000
_WHY = re.compile(
    r"(?:(?P<seat>[a-z]+)\W+(?:trick\s*)?(?P<when>bid|\d+)|(?P<card>.+?))(?:\W+hand\s*(?P<hand>\d+))?"
)


def read_line(source: TextIO) -> str | None:
    """None at the end of the input. What runs past the limit is dropped."""
    line = rest = source.readline(_LONGEST_LINE)
    while len(rest) == _LONGEST_LINE and not rest.endswith("\n"):
        rest = source.readline(_LONGEST_LINE)
    return line.replace("\ufeff", "").strip() if line else None


def as_action(typed: str) -> int | None:
    try:
        return parse_action(typed)
    except SpadesError:
        return None


def number(name: str, typed: str, most: int) -> int:
    """A typed number from 1, as an index."""
    value = int(typed) if typed.isdecimal() and len(typed) < 9 else typed
    return whole_number(name, value, 1, most) - 1


def hand_number(study: Study, typed: str | None) -> int:
    return number("the hand", typed, study.hands) if typed else study.hands - 1


def move_asked_about(study: Study, typed: str) -> tuple[int, int]:
    """The hand and place of `QH`, `north bid` or `north 5`, each with an optional `hand 2`."""
    usage = "ask about a finished hand like this: why QH, why north bid, why west 5 hand 2"
    if not (asked := _WHY.fullmatch(typed.lower()[:80])):
        raise SpadesError(usage)
    hand = hand_number(study, asked["hand"])
    frames = study.frames(hand)
    seats = {name.lower(): seat for seat, name in enumerate(study.names)}
    seats |= {"me": study.stage.seat, "partner": study.stage.seat ^ 2}
    if asked["seat"] in seats:
        when = asked["when"]
        stage = "Bidding" if when == "bid" else f"Trick {number('the trick', when, 13) + 1}"
        found = [f for f in frames if f.seat == seats[asked["seat"]] and f.stage == stage]
    elif (card := as_action(asked["card"] or "")) is not None and card < NIL:
        found = [frame for frame in frames if frame.action == card]
    else:
        raise SpadesError(usage)
    if not found:
        raise SpadesError(f"hand {hand + 1} has no move {quote(typed)}")
    return hand, found[-1].place
