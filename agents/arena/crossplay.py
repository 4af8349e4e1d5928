"""Every agent as every other's partner, against fixed opponents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

from spades_env.agents.arena.duplicate import Evaluation, play_pairs, summarise
from spades_env.agents.arena.statistics import Interval
from spades_env.agents.arena.tables import Progress
from spades_env.agents.base import Agent, Partnership
from spades_env.rules import Rules


@dataclass(frozen=True)
class Crossplay:
    """`[i][j]` is for agent i beside agent j, or None if they were not played."""

    agents: list[str]
    opponents: str
    rules: str
    seed: int
    win_rate: list[list[float | None]]
    win_rate_ci: list[list[Interval | None]]
    points_per_hand: list[list[float | None]]
    points_per_hand_ci: list[list[Interval | None]]
    partnerships: list[Evaluation]


def play_partnerships(
    agents: Sequence[Agent],
    opponents: Agent,
    rules: Rules,
    seed: int,
    pairs: int,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Iterator[Evaluation]:
    """All get the same deals. Any seat may deal first, so B+A would only repeat A+B."""
    for first, second in combinations_with_replacement(agents, 2):
        side = Partnership(first, second)
        side.name = f"{first.name}+{second.name}"
        sides = [side, opponents]
        played = list(play_pairs(sides, rules, seed, pairs, workers, progress=progress))
        yield summarise(sides, rules, seed, played)


def tabulate(names: Sequence[str], partnerships: list[Evaluation]) -> Crossplay:
    """Of what `play_partnerships` gave, or of its beginning."""
    size, first = len(names), partnerships[0]

    def matrix(figure: str) -> list[list[Any]]:
        cells: list[list[Any]] = [[None] * size for _ in names]
        places = combinations_with_replacement(range(size), 2)
        for (row, column), result in zip(places, partnerships, strict=False):
            cells[row][column] = cells[column][row] = getattr(result, figure)
        return cells

    figures = map(matrix, ("win_rate", "win_rate_ci", "points_per_hand", "points_per_hand_ci"))
    win_rate, win_rate_ci, points, points_ci = figures
    return Crossplay(
        list(names), first.b, first.rules, first.seed,
        win_rate, win_rate_ci, points, points_ci, partnerships,
    )  # fmt: skip
