"""Normal beliefs about each option's gain over the network's favourite.

In self-play, an option's true gain is in proportion to how much its gain varies from deal to deal.
So the prior is stated in units of that spread: its mean falls with the option's gap in logits.
"""

import numpy as np

from spades_env._core.layout import Ints
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.search.inference import Doubles, Sample

GLANCE, STUDY = range(2)  # the two sources of evidence

_LOSS_A_LOGIT, _WIDTH_A_LOGIT, _WIDEST_GAP = 0.07, 0.02, 12
_USUAL_SPREAD, _IMAGINED_DEALS = 0.17, 2  # since a few real deals often agree exactly
_BIAS = np.array([[0.25], [0.1]])  # by source, in spreads: a glance's deals are not weighted
_SURPRISE = 2.5  # standard deviations, past which the prior gives way


class Gains:
    """`mean` and `std` have shape (k,). `width` is the prior's at no gap, in spreads."""

    def __init__(self, gaps: Floats, width: float) -> None:
        gaps = np.minimum(gaps, _WIDEST_GAP)
        self._prior, self._width = -_LOSS_A_LOGIT * gaps, width + _WIDTH_A_LOGIT * gaps
        self._means, self._scatter, self._deals = np.zeros((3, 2, len(gaps)))
        self._noise = np.full((2, len(gaps)), np.inf)
        self._update()

    def observe(
        self, source: int, options: Ints, gains: Floats, sample: Sample, coarseness: float
    ) -> None:
        """Replace what `source` says of `options`. `gains` has shape (len(options), deals).

        `coarseness` is the variance of one such gain, against one that the critic judged.
        """
        means = gains @ sample.weights
        self._means[source, options] = means
        self._scatter[source, options] = (gains - means[:, None]) ** 2 @ sample.weights / coarseness
        self._deals[source, options] = 1 / (sample.weights @ sample.weights)
        self._noise[source, options] = coarseness * sample.noise
        self._update()

    def _update(self) -> None:
        squares = (self._scatter * self._deals).sum(axis=0) + _IMAGINED_DEALS * _USUAL_SPREAD**2
        spread = np.sqrt(squares / (self._deals.sum(axis=0) + _IMAGINED_DEALS))
        precisions = 1 / (self._noise + _BIAS**2)
        precision = precisions.sum(axis=0) + 1e-9
        surplus = (precisions * self._means).sum(axis=0) / precision / spread - self._prior
        expected = _SURPRISE**2 * (self._width**2 + 1 / precision)
        prior_precision = 1 / (self._width**2 + np.maximum(surplus**2 - expected, 0))
        self.mean = spread * (self._prior + surplus * precision / (precision + prior_precision))
        self.std = spread / np.sqrt(precision + prior_precision)


def expected_improvement(behind: Doubles, std: Doubles) -> Doubles:
    """What knowing the truth would gain, for options that are `behind` the best by that much."""
    z = np.minimum(behind / std, 10)
    return std * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) / (1 + 1.25 * z + z**2)  # within 20%
