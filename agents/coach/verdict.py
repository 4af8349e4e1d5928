"""What a move cost, read from the analysis of its position."""

from dataclasses import dataclass
from typing import Literal

from spades_env.agents.coach.analysis import Option
from spades_env.agents.coach.wording import points_words

Grade = Literal["forced", "best", "noise", "inaccuracy", "mistake", "blunder"]

MISTAKE, BLUNDER = 0.02, 0.06  # chance of winning; early in a match, about 12 and 35 points


@dataclass(frozen=True)
class Verdict:
    """The costs are against `best`, the hint. A noise is half of a 95% interval."""

    action: int
    best: int
    grade: Grade
    cost: float = 0.0  # in the chance of winning the match
    cost_noise: float = 0.0
    points_cost: float = 0.0  # on the scorecard: ours less theirs
    points_noise: float = 0.0
    reason: str = ""
    cost_words: str = ""

    @property
    def is_mistake(self) -> bool:
        return self.grade in ("mistake", "blunder")


@dataclass(frozen=True)
class Decision:
    """A move of a match, and the verdict on it."""

    hand: int
    move: int  # its place in `Game.actions`
    seat: int
    stage: str
    is_bid: bool
    win_chance: float | None  # of the mover's side, after the move; None if that was forced
    verdict: Verdict


def graded(action: int, best: int, option: Option, reason: str) -> Verdict:
    """The verdict on `action`, of an `option` that is not the choice."""
    grade: Grade = "inaccuracy" if option.is_worse else "noise"
    if option.cost > option.cost_noise and option.cost >= MISTAKE:
        is_grave = option.cost >= max(BLUNDER, MISTAKE + option.cost_noise)
        grade = "blunder" if is_grave else "mistake"
    costs = option.cost, option.cost_noise, option.points_cost, option.points_noise
    return Verdict(action, best, grade, *costs, reason, _cost_words(option))


def _cost_words(option: Option) -> str:
    if not option.is_worse:
        return "Within the noise"
    share = f"{option.cost:.1%}" if option.cost >= 0.0005 else "under 0.1%"
    words, points = f"Costs {share} in winning chances", option.points_cost
    if abs(points) < 1:
        return f"{words}, and no points this hand"
    about = "" if abs(points) > option.points_noise else "perhaps "
    link = "and" if points > 0 else "though it gains"
    return f"{words}, {link} {about}{points_words(abs(points))} this hand"
