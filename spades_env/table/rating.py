"""Ratings on the Elo scale: the levels', a player's, and what they do to the chance of winning.

A side plays at the mean of its two ratings. A gap counts in full in a match to 500. It shrinks
with the square root of the points left to play for, as a random walk's drift does beside its noise.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import exp, log, sqrt

from spades_env.agents.coach.analysis import short_of_certain
from spades_env.agents.levels import LADDER, Level
from spades_env.position import Position
from spades_env.table.match import Match, Occupant, level_of

_RATINGS = {level.name: level.rating for level in LADDER}
_PER_POINT = log(10) / 400  # of rating, in the log of the odds
_FULL_MATCH = 500  # points
_ONE_HAND = 50  # points: about what a side scores in a hand
_DRIFT = 30  # how far a player's true rating may move from one match to the next


@dataclass(frozen=True)
class RatedMatch:
    day: str
    partner: int  # a rating
    opponents: int
    points: int  # to play for, as the match began
    won: bool

    @classmethod
    def of(cls, match: Match, won: bool) -> "RatedMatch | None":
        """None unless both the partner and the opponents are levels."""
        partner, opponents = (
            level_of(match.occupants[match.seat ^ 2].name),
            level_of(match.opponent),
        )
        if partner is None or opponents is None:
            return None
        rules = match.game.rules
        points = min(rules.target, rules.max_hands * _ONE_HAND)
        return cls(match.info.day, _RATINGS[partner], _RATINGS[opponents], points, won)


@dataclass(frozen=True)
class Rating:
    """A player's, by Glicko's update. `deviation` is its standard error."""

    value: float = 1200
    deviation: float = 400

    @classmethod
    def after(cls, matches: Iterable[RatedMatch]) -> "Rating":
        """`matches` are oldest first."""
        rating = cls()
        for match in matches:
            gap = (rating.value + match.partner) / 2 - match.opponents
            expected = _shifted(0.5, gap, match.points)
            slope = _PER_POINT * sqrt(match.points / _FULL_MATCH) / 2  # the player is half the side
            information = slope**2 * expected * (1 - expected)
            variance = 1 / (1 / (rating.deviation**2 + _DRIFT**2) + information)
            value = rating.value + variance * slope * (match.won - expected)
            rating = cls(value, min(sqrt(variance), cls.deviation))
        return rating

    @property
    def next_level(self) -> Level:
        """The one that gives the most even match, with a partner of that level."""
        return min(LADDER, key=lambda level: abs(level.rating - self.value))


def seat_ratings(occupants: Sequence[Occupant], person: float) -> list[float]:
    """An agent that is no level, nor a version of one, counts as `champion`, as in any forecast."""

    def rating(agent: str) -> float:
        return _RATINGS[level_of(re.sub(r"-v\d+$|:\d+$", "", agent)) or "champion"]

    return [person if occupant.is_person else rating(occupant.name) for occupant in occupants]


def allowing_for(chance: float, ratings: Sequence[float], position: Position, side: int) -> float:
    """A side's chance of the match at this table, from its `chance` among four equal players."""
    if chance in (0, 1):
        return chance
    gap = (sum(ratings[side::2]) - sum(ratings[1 - side :: 2])) / 2
    rules = position.rules
    points = min(
        rules.target - max(position.scores), (rules.max_hands - position.hand_number) * _ONE_HAND
    )
    played = len(position.plays) / 52 * _ONE_HAND if position.turn is not None else 0
    return short_of_certain(_shifted(chance, gap, max(points, _ONE_HAND) - played))


def _shifted(chance: float, gap: float, points: float) -> float:
    odds = (
        chance
        / (1 - chance)
        * exp(_PER_POINT * gap * sqrt(min(points, 20 * _FULL_MATCH) / _FULL_MATCH))
    )
    return odds / (1 + odds)
