"""A round robin of duplicate matches, and the Elo ratings that fit it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import log

import numpy as np
from numpy.typing import NDArray

from spades_env._core.rng import branch
from spades_env.agents.arena.duplicate import Evaluation, play_pairs, summarise
from spades_env.agents.arena.tables import Progress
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
    elo_ci: tuple[float | None, float | None]  # None for an end that the matches leave open


@dataclass(frozen=True)
class Ladder:
    ratings: list[Rating]  # the best first
    pairings: list[Evaluation]


def fit_elo(wins: Numbers) -> Numbers:
    """Bradley-Terry by Newton's method. `wins[i, j]` counts i's wins over j; agent 0 gets 0."""
    wins = wins + _PRIOR_DRAW * (1 - np.eye(len(wins)))
    games, strengths = wins + wins.T, np.zeros(len(wins))
    for _ in range(100):
        probs = 1 / (1 + np.exp(strengths[None] - strengths[:, None]))
        slope, variance = (wins - games * probs).sum(axis=1), games * probs * (1 - probs)
        step = np.linalg.solve((np.diag(variance.sum(axis=1)) - variance)[1:, 1:], slope[1:])
        strengths[1:] += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-9:
            break
    return _ELO_A_LOGIT * strengths


def play_pairings(
    agents: Sequence[Agent],
    rules: Rules,
    seed: int,
    pairs: int,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Iterator[Evaluation]:
    """Each pairing gets deals of its own, so that the bootstrap may resample them apart."""
    for number, sides in enumerate(combinations(agents, 2)):
        deals = branch(seed, number) & MAX_SEED
        played = list(play_pairs(sides, rules, deals, pairs, workers, progress=progress))
        yield summarise(sides, rules, deals, played)


def _outranks(wins: Numbers) -> NDArray[np.bool_]:
    """`[i, j]`: whether i won a match against j, or against one who did, and so on.

    Only such a chain bounds how far j can be above i.
    """
    chains = (wins > 0) | np.eye(len(wins), dtype=bool)
    for link in range(len(wins)):
        chains |= chains[:, [link]] & chains[[link]]
    return chains


def rate(names: Sequence[str], pairings: list[Evaluation], seed: int) -> Ladder:
    """Of what `play_pairings` gave. An unfinished round robin gets no ratings."""
    places = list(combinations(range(len(names)), 2))
    if len(pairings) < len(places):
        return Ladder([], pairings)
    results = [np.array([pair["score"] for pair in match.pair_results]) for match in pairings]
    rng = np.random.default_rng(seed)

    def wins_by(share_of: Callable[[Numbers], float]) -> Numbers:
        wins = np.zeros((len(names), len(names)))
        for (first, second), scores in zip(places, results, strict=True):
            share, matches = share_of(scores), 2 * len(scores)
            wins[first, second], wins[second, first] = matches * share, matches * (1 - share)
        return wins

    def resampled(scores: Numbers) -> float:
        """The Bayesian bootstrap; its prior leaves some doubt even after a clean sweep."""
        values, counts = np.unique(scores, return_counts=True)
        return float(rng.dirichlet([*counts, 0.25, 0.25]) @ [*values, 0, 1])

    wins = wins_by(lambda scores: float(scores.mean()))
    elos, outranks = fit_elo(wins), _outranks(wins)
    samples = [fit_elo(wins_by(resampled)) for _ in range(_RESAMPLES)]
    lows, highs = np.percentile(samples, [2.5, 97.5], axis=0)
    ratings = []
    for index, (name, elo) in enumerate(zip(names, elos.tolist(), strict=True)):
        low = min(float(lows[index]), elo) if outranks[index, 0] else None
        high = max(float(highs[index]), elo) if outranks[0, index] else None
        ratings.append(Rating(name, elo, (low, high)))
    return Ladder(sorted(ratings, key=lambda rating: -rating.elo), pairings)
