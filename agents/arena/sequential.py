"""A sequential test on pairs of matches: the generalised SPRT, as fishtest uses it."""

from dataclasses import dataclass
from math import log
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from spades_env.errors import SpadesError, items, quote

ERROR_RATE = 0.05  # of each kind
BOUND = log((1 - ERROR_RATE) / ERROR_RATE)
_SCORES = (0, 0.25, 0.5, 0.75, 1)  # of a pair: the quarters come from truncated matches
_LARGEST_ELO = 1000
_UNSEEN = 1e-3  # the count of a score that no pair has had yet


@dataclass(frozen=True)
class SequentialTest:
    """H0: A is `elo0` stronger than B. H1: it is `elo1` stronger."""

    elo0: float
    elo1: float
    llr: float  # the log-likelihood ratio of H1 to H0
    bound: float  # the test ends at plus or minus this
    accepted: Literal["H0", "H1"] | None


def check_hypotheses(elos: object) -> tuple[float, float]:
    low, high = items("sprt", elos, 2)
    if isinstance(low, Real) and isinstance(high, Real):
        first, second = float(low), float(high)
        if -_LARGEST_ELO <= first < second <= _LARGEST_ELO:
            return first, second
    raise SpadesError(
        f"sprt takes two Elo gains within ±{_LARGEST_ELO}, the smaller first, not {quote(elos)}"
    )


def score_counts(pair_scores: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.bincount(np.rint(4 * pair_scores).astype(np.int64), minlength=len(_SCORES))


def _log_likelihood(counts: list[float], elo: float) -> float:
    """Up to a constant, under the likeliest distribution of scores that has this Elo's mean.

    That one is `count / (1 + tilt * gap)`, for the tilt at which the gaps' mean is zero.
    """
    mean = 1 / (1 + 10 ** (-elo / 400))
    cells = [(count, score - mean) for count, score in zip(counts, _SCORES, strict=True)]
    low, high = -1 / (1 - mean), 1 / mean
    for _ in range(32):
        tilt = (low + high) / 2
        too_high = sum([count * gap / (1 + tilt * gap) for count, gap in cells]) > 0
        low, high = (tilt, high) if too_high else (low, tilt)
    return -sum(count * log(1 + tilt * gap) for count, gap in cells)


def sequential_test(counts: NDArray[np.int64], elo0: float, elo1: float) -> SequentialTest:
    """Where the test stands, given `score_counts`."""
    padded = np.maximum(counts, _UNSEEN).tolist()
    llr = _log_likelihood(padded, elo1) - _log_likelihood(padded, elo0)
    return SequentialTest(
        elo0, elo1, llr, BOUND, "H1" if llr >= BOUND else "H0" if llr <= -BOUND else None
    )
