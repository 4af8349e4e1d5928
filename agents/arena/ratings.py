"""A round robin of duplicate matches, and the Elo ratings that fit it."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from math import log

import numpy as np
from numpy.typing import NDArray

from spades_env._core.rng import branch
from spades_env.agents.arena.duplicate import Evaluation, play_pairs, summarise
from spades_env.agents.arena.statistics import Interval
from spades_env.agents.base import Agent
from spades_env.rules import Rules
from spades_env.start import MAX_SEED

Numbers = NDArray[np.float64]

_ELO_A_LOGIT = 400 / log(10)
_RESAMPLES = 400
_PRIOR_DRAW = 0.5  # imaginary wins each way in a pairing, which keep a clean sweep's rating finite


@dataclass(frozen=True)
class Rating:
    agent: str
    elo: float  # above the first agent named
    elo_ci: Interval


@dataclass(frozen=True)
class Ladder:
    ratings: list[Rating]  # the best first
    pairings: list[Evaluation]


def fit_elo(wins: Numbers) -> Numbers:
    """Bradley-Terry by Newton's method. `wins[i, j]` counts i's wins over j; agent 0 gets 0."""
    wins = wins + _PRIOR_DRAW * (1 - np.eye(len(wins)))
    games, strengths = wins + wins.T, np.zeros(len(wins))
    for _ in range(100):
        chances = 1 / (1 + np.exp(strengths[None] - strengths[:, None]))
        slope, spread = (wins - games * chances).sum(axis=1), games * chances * (1 - chances)
        step = np.linalg.solve((np.diag(spread.sum(axis=1)) - spread)[1:, 1:], slope[1:])
        strengths[1:] += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-9:
            break
    return _ELO_A_LOGIT * strengths


def _wins(agents: int, shares: dict[tuple[int, int], float], pairs: int) -> Numbers:
    wins = np.zeros((agents, agents))
    for (first, second), share in shares.items():
        wins[first, second], wins[second, first] = 2 * pairs * share, 2 * pairs * (1 - share)
    return wins


def play_ladder(
    agents: list[Agent],
    rules: Rules,
    seed: int,
    pairs: int,
    workers: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> Ladder:
    """Each pairing gets deals of its own, so that the bootstrap may resample them apart."""
    results, pairings = {}, []
    for number, (first, second) in enumerate(combinations(range(len(agents)), 2)):
        sides, deals = [agents[first], agents[second]], branch(seed, number) & MAX_SEED
        played = play_pairs(sides, rules, deals, pairs, workers, progress=progress)
        results[first, second] = played.wins
        pairings.append(summarise(sides, rules, deals, played))

    def fit(share_of: Callable[[Numbers], float]) -> Numbers:
        shares = {pairing: share_of(scores) for pairing, scores in results.items()}
        return fit_elo(_wins(len(agents), shares, pairs))

    rng = np.random.default_rng(seed)

    def resampled(scores: Numbers) -> float:
        """The Bayesian bootstrap; its prior leaves some doubt even after a clean sweep."""
        values, counts = np.unique(scores, return_counts=True)
        return float(rng.dirichlet([*counts, 0.25, 0.25]) @ [*values, 0, 1])

    elos = fit(lambda scores: float(scores.mean()))
    lows, highs = np.percentile([fit(resampled) for _ in range(_RESAMPLES)], [2.5, 97.5], axis=0)
    ratings = [
        Rating(agent.name, float(elo), (float(min(low, elo)), float(max(high, elo))))
        for agent, elo, low, high in zip(agents, elos, lows, highs, strict=True)
    ]
    return Ladder(sorted(ratings, key=lambda rating: -rating.elo), pairings)
