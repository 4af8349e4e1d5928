"""Averages over the search's playouts, and how far to trust them."""

from dataclasses import dataclass
from math import hypot, nan, sqrt

import numpy as np

from spades_env.agents.coach.outcomes import Outcomes, Samples
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.search.analysis import Analysis

Z = 1.96  # standard errors in half of a 95% interval

_NEVER_QUITE = 0.001
_ENOUGH_TO_AGREE = 6  # deals: the very same gap in this many is taken as exact


@dataclass(frozen=True)
class Playouts:
    """Figures have shape (options, deals). Option i was played in the first `found.counts[i]`."""

    found: Analysis
    outcomes: Outcomes
    chosen: int

    def _average(self, row: Samples | Floats, deals: int) -> tuple[float, float]:
        """The mean of the first `deals` where the figure applies, and its standard error."""
        applies = ~np.isnan(row[:deals])
        values, weights = row[:deals][applies], self.found.weights[:deals][applies].astype(float)
        if not weights.sum():
            return nan, nan
        if np.ptp(values) == 0:
            return float(values[0]), 0.0
        weights /= weights.sum()
        mean, overlap = float(weights @ values), float(weights @ weights)
        if self.found.exhaustive:
            return mean, 0.0
        freedom = max(1 / overlap - 1, 1e-3)  # uneven weights make for fewer deals
        student = 1 + 1.3 / freedom + 1.5 / freedom**2  # about t over z, at 95%
        return mean, student * sqrt(float(weights @ (values - mean) ** 2) / freedom)

    def mean(self, figure: Samples | Floats, option: int) -> float:
        return self._average(figure[option], self.found.counts[option])[0]

    def lead(self, figure: Samples | Floats, option: int) -> tuple[float, float]:
        """How far the choice is above `option` in the deals that they share, and the error."""
        deals = min(self.found.counts[option], self.found.counts[self.chosen])
        return self._average(figure[self.chosen] - figure[option], deals)

    def loss(self, figure: Samples | Floats, option: int) -> tuple[float, float]:
        """As `lead`, with its noise, for a figure that follows the search's value.

        The search knows each option's value better than these playouts show it, as its critic has
        seen more deals. So the value is a control variate: only the rest is read off the playouts.
        """
        found = self.found
        lead, error = self.lead(figure, option)
        shared = np.minimum(found.counts, found.counts[self.chosen])
        is_fixed = lead and not error and shared[option] >= _ENOUGH_TO_AGREE
        if option == self.chosen or found.exhaustive or is_fixed:
            return lead, 0.0
        played = np.arange(figure.shape[1]) < shared[:, None]
        values = (found.values - found.values[self.chosen])[played]
        slope = float(values @ (figure - figure[self.chosen])[played] / max(values @ values, 1e-9))
        rest, rest_error = self.lead(figure - slope * found.values, option)
        gap = float(found.gains[self.chosen] - found.gains[option])
        gap_error = hypot(found.gain_stds[self.chosen], found.gain_stds[option])
        return rest + slope * gap, Z * hypot(rest_error, slope * gap_error)

    def unproven(self, chance: float, option: int) -> float:
        """What no sampled deal showed may still happen, unless every deal was played."""
        margin = 0 if self.found.exhaustive else 0.5 / (int(self.found.counts[option]) + 1)
        return min(max(chance, margin), 1 - margin)

    def unproven_match(self, chance: float, option: int) -> float:
        """Likewise for the match, which is never certain while another hand may be dealt."""
        for name, result in (("goes_out", 1.0), ("they_go_out", 0.0)):
            if self.found.exhaustive and self.mean(self.outcomes[name], option) == 1:
                return result
        return min(max(chance, _NEVER_QUITE), 1 - _NEVER_QUITE)
