"""Intervals for duplicate matches. The sample is the pair of matches on one set of deals."""

from math import sqrt

import numpy as np
from numpy.typing import NDArray

Interval = tuple[float, float]
Z = 1.96  # 95%
_FIRST_TS = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447)


def win_interval(pair_scores: NDArray[np.float64]) -> Interval:
    """The interval of the mean of scores from 0 to 1.

    Wilson's, at the sample size that the pairs' variance is worth, so that it stays inside 0 to 1
    and does not shrink to nothing when one side wins every match.
    """
    pairs, mean = len(pair_scores), float(pair_scores.mean())
    # One imaginary pair won and one lost keep a small sample from claiming no variance.
    padded = np.concatenate([pair_scores, [0.0, 1.0]])
    size = pairs * float(padded.mean() * (1 - padded.mean()) / padded.var())
    centre = (mean + Z**2 / (2 * size)) / (1 + Z**2 / size)
    half = Z * sqrt(mean * (1 - mean) / size + Z**2 / (4 * size**2)) / (1 + Z**2 / size)
    return max(centre - half, 0.0), min(centre + half, 1.0)


def student(freedom: int) -> float:
    """What stands for Z when the variance is estimated from few samples: Student's t."""
    if freedom <= len(_FIRST_TS):
        return _FIRST_TS[freedom - 1]
    # Cornish and Fisher's series, which is within 0.3% from here on.
    return Z + (Z**3 + Z) / (4 * freedom) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * freedom**2)


def ratio_interval(totals: NDArray[np.float64], counts: NDArray[np.float64]) -> Interval | None:
    """The interval of sum(totals) / sum(counts) by the delta method; None for a single pair."""
    if len(totals) < 2:
        return None
    ratio = float(totals.sum() / counts.sum())
    error = float((totals - ratio * counts).std(ddof=1) / counts.mean()) / sqrt(len(totals))
    if ratio and not error:  # pairs that agree by chance show no spread, which is not to have none
        return None
    half = student(len(totals) - 1) * error
    return ratio - half, ratio + half
