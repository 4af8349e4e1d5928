"""Duplicate matches among many agents: a ladder with Elo ratings, and cross-play of partners."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.rng import branch
from spades_env.agents.arena.duplicate import Evaluation, play_pairs, summarise_pairs
from spades_env.agents.arena.runner import ProgressCallback
from spades_env.agents.base import Agent, Partnership
from spades_env.agents.statistics import Doubles, Interval, fit_elo
from spades_env.game_start import MAX_SEED
from spades_env.rules import Rules

Pairing = tuple[Sequence[Agent], int]  # two sides, and the seed of their deals

_BOOTSTRAP_SAMPLES = 400


@dataclass(frozen=True)
class Rating:
    agent: str
    elo: float | None  # relative to the first agent named; None unless both ends are bounded
    elo_ci: tuple[float | None, float | None]  # an end is None if the matches do not bound it


@dataclass(frozen=True)
class Ladder:
    ratings: list[Rating]  # the best first
    pairings: list[Evaluation]


@dataclass(frozen=True)
class Crossplay:
    """In each matrix, `[i][j]` is for agents i and j as partners, or None if not measured."""

    agents: list[str]
    opponents: str
    rules: str
    seed: int
    win_rate: list[list[float | None]]
    win_rate_ci: list[list[Interval | None]]
    points_per_hand: list[list[float | None]]
    points_per_hand_ci: list[list[Interval | None]]
    partnerships: list[Evaluation]


def play_pairings(
    pairings: Iterable[Pairing],
    rules: Rules,
    pairs: int,
    workers: int | None,
    progress: ProgressCallback,
) -> Iterator[Evaluation]:
    for sides, seed in pairings:
        chunks = list(play_pairs(sides, rules, seed, pairs, workers, progress=progress))
        yield summarise_pairs(sides, rules, seed, chunks)


def ladder_pairings(agents: Sequence[Agent], seed: int) -> Iterator[Pairing]:
    """A round robin. Each pairing has its own deals, so the bootstrap can resample it by itself."""
    for number, sides in enumerate(combinations(agents, 2)):
        yield sides, branch(seed, number) & MAX_SEED


def summarise_ladder(agents: Sequence[Agent], pairings: list[Evaluation], seed: int) -> Ladder:
    """Fit ratings to the results of `ladder_pairings`. An unfinished round robin gets none."""
    indices = list(combinations(range(len(agents)), 2))
    if len(pairings) < len(indices):
        return Ladder([], pairings)
    results = [np.array([pair["score"] for pair in match.pair_results]) for match in pairings]
    rng = np.random.default_rng(seed)

    def win_matrix(mean_of: Callable[[Doubles], float]) -> Doubles:
        wins = np.zeros((len(agents), len(agents)))
        for (first, second), scores in zip(indices, results, strict=True):
            share, matches = mean_of(scores), 2 * len(scores)
            wins[first, second], wins[second, first] = matches * share, matches * (1 - share)
        return wins

    def resampled_mean(scores: Doubles) -> float:
        """The Bayesian bootstrap. Its prior leaves some doubt even after a clean sweep."""
        values, counts = np.unique(scores, return_counts=True)
        return float(rng.dirichlet([*counts, 0.25, 0.25]) @ [*values, 0, 1])

    has_beaten, leads = np.zeros((len(agents), len(agents)), bool), np.zeros(len(agents))
    for (first, second), match in zip(indices, pairings, strict=True):
        has_beaten[first, second], has_beaten[second, first] = match.won > 0, match.lost > 0
        leads[[first, second]] += match.points_per_hand, -match.points_per_hand

    elos = fit_elo(win_matrix(lambda scores: float(scores.mean())))
    chains = _chains_of_wins(has_beaten)
    samples = [fit_elo(win_matrix(resampled_mean)) for _ in range(_BOOTSTRAP_SAMPLES)]
    lows, highs = np.percentile(samples, [2.5, 97.5], axis=0)
    ratings = []
    for index in np.argsort(-(leads if is_ordered_by_lead(pairings) else elos), kind="stable"):
        elo = float(elos[index])
        low = min(float(lows[index]), elo) if chains[index, 0] else None
        high = max(float(highs[index]), elo) if chains[0, index] else None
        # After a clean sweep the fit depends only on its prior, and is good only for ordering.
        ratings.append(
            Rating(agents[index].name, None if None in (low, high) else elo, (low, high))
        )
    return Ladder(ratings, pairings)


def is_ordered_by_lead(pairings: list[Evaluation]) -> bool:
    """Wins cannot order the agents if two of them played without a winner."""
    return any(match.win_rate is None for match in pairings)


def _chains_of_wins(has_beaten: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """`[i, j]` is whether i won a match against j, or against an agent that did, and so on.

    Only such a chain puts a bound on how far j can be above i.
    """
    chains = has_beaten | np.eye(len(has_beaten), dtype=bool)
    for link in range(len(chains)):
        chains |= chains[:, [link]] & chains[[link]]
    return chains


def crossplay_pairings(agents: Sequence[Agent], seed: int) -> Iterator[Pairing]:
    """Every partnership against the last of `agents`, all on the same deals.

    Any seat may deal first, so A+B also stands for B+A.
    """
    *partners, opponents = agents
    for first, second in combinations_with_replacement(partners, 2):
        side = Partnership(first, second)
        side.name = f"{first.name}+{second.name}"
        yield [side, opponents], seed


def summarise_crossplay(agents: Sequence[Agent], partnerships: list[Evaluation]) -> Crossplay:
    """Arrange the results of `crossplay_pairings`, which may be unfinished, as matrices."""

    def matrix(figure: str) -> list[list[Any]]:
        cells: list[list[Any]] = [[None] * len(agents) for _ in agents]
        indices = combinations_with_replacement(range(len(agents)), 2)
        for (row, column), result in zip(indices, partnerships, strict=False):
            cells[row][column] = cells[column][row] = getattr(result, figure)
        return cells

    return Crossplay(
        agents=[agent.name for agent in agents],
        opponents=partnerships[0].b,
        rules=partnerships[0].rules,
        seed=partnerships[0].seed,
        win_rate=matrix("win_rate"),
        win_rate_ci=matrix("win_rate_ci"),
        points_per_hand=matrix("points_per_hand"),
        points_per_hand_ci=matrix("points_per_hand_ci"),
        partnerships=partnerships,
    )
