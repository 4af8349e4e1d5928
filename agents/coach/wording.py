"""Seats and chances in a player's words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from spades_env.cards import NIL, action_name
from spades_env.view import View

YOU = "You"
COMPASS = ("South", "West", "North", "East")
ME, LEFT, PARTNER, RIGHT = range(4)  # places, counted from the seat to move

_RARE = 0.05  # A smaller chance is "almost never".


@dataclass(frozen=True)
class Seats:
    """The players' names by place. Methods take a place, which may stand for its side."""

    names: tuple[str, ...]

    @classmethod
    def around(cls, seat: int, names: Sequence[str]) -> "Seats":
        return cls(tuple(names[(seat + place) % 4] for place in range(4)))

    def name(self, place: int) -> str:
        return "you" if self.names[place] == YOU else self.names[place]

    def whose(self, place: int) -> str:
        return "your" if self.names[place] == YOU else f"{self.names[place]}'s"

    def verb(self, place: int, with_you: str, with_name: str) -> str:
        return with_you if self.names[place] == YOU else with_name

    def pair(self, place: int) -> str:
        both = sorted((place, place ^ 2), key=lambda each: self.names[each] != YOU)
        return " and ".join(map(self.name, both))

    def side(self, place: int) -> str:
        return "your side" if self.names[place ^ 2] == YOU else f"{self.whose(place)} side"


def listed(words: Sequence[str], joint: str = "and") -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} {joint} {words[-1]}"


def move_name(view: View, action: int) -> str:
    """`QH`, `4`, `nil`, `blind nil` or `look`."""
    return "blind nil" if action == NIL and view.hand is None else action_name(action)


def _often(chance: float, out_of: int, unit: bool) -> str:
    if chance in (0, 1):
        return "always" if chance else "never"
    if out_of == 10 and not _RARE <= chance < 1 - _RARE:
        return "almost always" if chance > 0.5 else "almost never"
    times = min(max(int(chance * out_of + 0.5), 1), out_of - 1)
    noun = "" if not unit else "time " if times == 1 else "times "
    return f"{times} {noun}in {out_of}"


def often(chance: float) -> str:
    """`7 times in 10`. Only a chance of exactly 0 or 1 is `never` or `always`."""
    return _often(chance, 10, unit=True)


def contrast(first: float, second: float) -> tuple[str, str] | None:
    """Two chances in words that tell them apart, or None if even hundredths do not.

    Tenths are used unless they would exaggerate a small gap.
    """
    for out_of in (10, 100) if abs(first - second) >= 0.07 else (100,):
        words = _often(first, out_of, unit=True)
        if words != _often(second, out_of, unit=True):
            return words, _often(second, out_of, unit=not is_count(words))
    return None


def is_count(how_often: str) -> bool:
    """Whether words from `often` are like `3 times in 10`, and not an adverb like `never`."""
    return how_often[0].isdigit()


def happens(subject: str, predicate: str, how_often: str) -> str:
    """A clause with `how_often` in its place: `it never rains`, but `it rains 3 times in 10`."""
    if is_count(how_often):
        return f"{subject} {predicate} {how_often}"
    return f"{subject} {how_often} {predicate}"


def sentence(words: str) -> str:
    """Add a full stop, and capitalise `you` or `your`. A player's name keeps its own case."""
    return re.sub(r"^your?\b", lambda found: found[0].capitalize(), words) + "."


def points_words(points: float) -> str:
    return "1 point" if round(points) == 1 else f"{points:.0f} points"
