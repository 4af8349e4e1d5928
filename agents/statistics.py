"""The statistics of duplicate play: intervals, a sequential test, and Elo ratings.

One sample is a pair: two matches on the same deals, with the sides swapped. A pair's score is A's
share of its two wins.
"""

from dataclasses import dataclass
from math import log, sqrt
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from spades_env.errors import SpadesError, items, quote
from spades_env.pickling import Picklable

Doubles = NDArray[np.float64]
Interval = tuple[float, float]  # always 95%
Hypotheses = tuple[float, float]  # A's gain in Elo under H0, and under H1

Z_95 = 1.96  # the standard errors in half of a 95% interval
_T_95 = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447)  # for 1 to 6 degrees of freedom

_ERROR_RATE = 0.05  # of each kind, in the sequential test
_LLR_BOUND = log((1 - _ERROR_RATE) / _ERROR_RATE)
_PAIR_SCORES = (0, 0.25, 0.5, 0.75, 1)  # the quarters come from truncated matches
_MIN_COUNT = 1e-3  # stands in for the count of a score that no pair has had yet
_MAX_ELO = 1000

_ELO_PER_LOGIT = 400 / log(10)
_PRIOR_WINS = 0.5  # imaginary wins each way in a pairing, which keep a clean sweep's rating finite


def win_interval(pair_scores: Doubles) -> Interval:
    """Wilson's interval for the mean score, at the sample size that the pairs' variance implies.

    Unlike a normal interval it stays between 0 and 1, and has some width after a clean sweep.
    """
    return mean_win_interval(pair_scores[None])


def mean_win_interval(pair_scores: Doubles) -> Interval:
    """`win_interval` for the mean over several fixed opponents. The shape is (opponents, pairs).

    The opponents are not a sample, so only the variance within each row counts.
    """
    rows, mean = len(pair_scores), float(pair_scores.mean())
    # One imaginary pair won and one lost keep a small sample's variance above zero.
    padded = np.concatenate([pair_scores, np.tile([0.0, 1.0], (rows, 1))], axis=1)
    variance = padded.var(axis=1).mean()
    size = pair_scores.size * float(padded.mean() * (1 - padded.mean()) / variance)
    centre = (mean + Z_95**2 / (2 * size)) / (1 + Z_95**2 / size)
    half = Z_95 * sqrt(mean * (1 - mean) / size + Z_95**2 / (4 * size**2)) / (1 + Z_95**2 / size)
    return (centre - half if mean > 0 else 0.0), (centre + half if mean < 1 else 1.0)


def student_t(degrees_of_freedom: float) -> float:
    """The half-width of a 95% interval, in standard errors. Fractions are interpolated."""
    n, z = degrees_of_freedom, Z_95
    if n <= len(_T_95):
        return float(np.interp(n, range(1, len(_T_95) + 1), _T_95))
    # The Cornish-Fisher series, which is within 0.3% from here on.
    return z + (z**3 + z) / (4 * n) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * n**2)


def ratio_interval(totals: Doubles, counts: Doubles) -> Interval | None:
    """The interval of sum(totals) / sum(counts) by the delta method, or None for one sample."""
    if len(totals) < 2:
        return None
    ratio = float(totals.sum() / counts.sum())
    error = float((totals - ratio * counts).std(ddof=1) / counts.mean()) / sqrt(len(totals))
    if ratio and not error:  # the samples agree by chance, so their variance is unknown
        return None
    half = student_t(len(totals) - 1) * error
    return ratio - half, ratio + half


def interval_over_runs(figures: Doubles, of_deals: Interval) -> Interval:
    """Student's interval for the mean of several runs' figures, widened to hold `of_deals`.

    The runs played the same deals, so their spread leaves out the luck that they shared.
    """
    if len(figures) < 2:
        return of_deals
    mean, error = float(figures.mean()), float(figures.std(ddof=1)) / sqrt(len(figures))
    half = student_t(len(figures) - 1) * error
    return min(mean - half, of_deals[0]), max(mean + half, of_deals[1])


@dataclass(frozen=True)
class SequentialTest(Picklable):
    """Where a generalised SPRT stands. H0 is that A is `elo0` stronger than B, and H1 `elo1`."""

    elo0: float
    elo1: float
    llr: float  # the log-likelihood ratio of H1 to H0
    bound: float  # the test ends when `llr` reaches plus or minus this
    accepted: Literal["H0", "H1"] | None


def check_hypotheses(elos: object) -> Hypotheses:
    low, high = items("sprt", elos, 2)
    if isinstance(low, Real) and isinstance(high, Real):
        elo0, elo1 = float(low), float(high)
        if -_MAX_ELO <= elo0 < elo1 <= _MAX_ELO:
            return elo0, elo1
    raise SpadesError(
        f"sprt takes two Elo gains within ±{_MAX_ELO}, the smaller first, not {quote(elos)}"
    )


def score_counts(pair_scores: Doubles) -> NDArray[np.int64]:
    """How many pairs had each of the five possible scores."""
    return np.bincount(np.rint(4 * pair_scores).astype(np.int64), minlength=len(_PAIR_SCORES))


def sequential_test(counts: NDArray[np.int64], elo0: float, elo1: float) -> SequentialTest:
    """The test that fishtest uses, on a result of `score_counts`."""
    padded = np.maximum(counts, _MIN_COUNT).tolist()
    llr = _log_likelihood(padded, elo1) - _log_likelihood(padded, elo0) if counts.any() else 0.0
    accepted: Literal["H0", "H1"] = "H1" if llr > 0 else "H0"
    return SequentialTest(elo0, elo1, llr, _LLR_BOUND, accepted if abs(llr) >= _LLR_BOUND else None)


def _log_likelihood(counts: list[float], elo: float) -> float:
    """The highest log-likelihood, up to a constant, of any distribution with this Elo's mean score.

    That distribution is proportional to `count / (1 + tilt * gap)`, where `gap` is a score less
    the mean. Bisection finds the tilt at which the expected gap is zero.
    """
    mean = 1 / (1 + 10 ** (-elo / 400))
    cells = [(count, score - mean) for count, score in zip(counts, _PAIR_SCORES, strict=True)]
    low, high = -1 / (1 - mean), 1 / mean
    for _ in range(32):
        tilt = (low + high) / 2
        expected_gap = sum([count * gap / (1 + tilt * gap) for count, gap in cells])
        low, high = (tilt, high) if expected_gap > 0 else (low, tilt)
    return -sum(count * log(1 + tilt * gap) for count, gap in cells)


def fit_elo(wins: Doubles) -> Doubles:
    """Bradley-Terry ratings by Newton's method. `wins[i, j]` is i's wins over j. Agent 0 gets 0."""
    wins = wins + _PRIOR_WINS * (1 - np.eye(len(wins)))
    games, strengths = wins + wins.T, np.zeros(len(wins))
    for _ in range(100):
        probs = 1 / (1 + np.exp(strengths[None] - strengths[:, None]))
        slope, variance = (wins - games * probs).sum(axis=1), games * probs * (1 - probs)
        step = np.linalg.solve((np.diag(variance.sum(axis=1)) - variance)[1:, 1:], slope[1:])
        strengths[1:] += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-9:
            break
    return _ELO_PER_LOGIT * strengths
