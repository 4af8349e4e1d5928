"""Intervals for duplicate matches. The sample is the pair of matches on one set of deals."""

from math import sqrt

import numpy as np
from numpy.typing import NDArray

Interval = tuple[float, float]
Z = 1.96  # 95%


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


def ratio_interval(totals: NDArray[np.float64], counts: NDArray[np.float64]) -> Interval | None:
    """The interval of sum(totals) / sum(counts) by the delta method; None for a single pair."""
    if len(totals) < 2:
        return None
    ratio = float(totals.sum() / counts.sum())
    error = float((totals - ratio * counts).std(ddof=1) / counts.mean()) / sqrt(len(totals))
    return ratio - Z * error, ratio + Z * error
