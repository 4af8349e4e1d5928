"""A normal posterior for each option's gain over the policy's favourite.

In self-play, an option's true gain is proportional to its *spread*: how much the gain varies from
deal to deal. So the prior is stated in spreads, and its mean falls as the policy likes the option
less.
"""

import numpy as np

from spades_env._core.layout import Floats, Ints
from spades_env.agents.search.params import SearchParams
from spades_env.agents.search.sampling import Sample
from spades_env.agents.statistics import Doubles

# The sources of evidence. Only a search with `forecast_all` has the first.
SCREENING, REFINING = range(2)


class Posterior:
    """Combines the prior with what each source of evidence has shown.

    Args:
        gaps: Shape (k,). How far each option's logit is below the favourite's.
        prior_std: The prior's standard deviation at no gap, in spreads.
        params: The rest of the prior.

    Attributes:
        mean: Shape (k,), in units of value.
        std: Shape (k,), likewise.
    """

    def __init__(self, gaps: Floats, prior_std: float, params: SearchParams) -> None:
        self._params = params
        gaps = np.minimum(gaps, params.widest_prior_gap)
        self._prior_mean = -params.loss_per_logit * gaps
        self._prior_std = prior_std + params.std_per_logit * gaps
        # These have a row for each source, and a column for each option.
        self._means, self._variances, self._effective_deals = np.zeros((3, 2, len(gaps)))
        self._errors = np.full((2, len(gaps)), np.inf)  # of each mean, in squared spreads
        self._update()

    def observe(
        self,
        source: int,
        options: Ints,
        gains: Floats,
        sample: Sample,
        relative_variance: float,
        bias: float,
    ) -> None:
        """Replace what `source` says of `options`.

        Args:
            source: SCREENING or REFINING.
            options: Shape (m,).
            gains: Shape (m, n). Each option's gain in each deal of the sample.
            sample: The n deals.
            relative_variance: The variance of one such gain, as a multiple of that of a gain
                that the critic judged.
            bias: The error in their mean that no number of deals removes, in spreads.
        """
        means = gains @ sample.weights
        variances = (gains - means[:, None]) ** 2 @ sample.weights
        self._means[source, options] = means
        self._variances[source, options] = variances / relative_variance
        self._effective_deals[source, options] = 1 / (sample.weights @ sample.weights)
        self._errors[source, options] = relative_variance * sample.noise + bias**2
        self._update()

    def _update(self) -> None:
        params, deals = self._params, self._effective_deals
        imagined_squares = params.imagined_deals * params.usual_spread**2
        squares = (self._variances * deals).sum(axis=0) + imagined_squares
        spread = np.sqrt(squares / (deals.sum(axis=0) + params.imagined_deals))

        precisions = 1 / self._errors
        precision = precisions.sum(axis=0) + 1e-9
        residual = (precisions * self._means).sum(axis=0) / precision / spread - self._prior_mean

        # Widen the prior by as much of the squared residual as it cannot plausibly explain.
        plausible = params.surprise**2 * (self._prior_std**2 + 1 / precision)
        prior_precision = 1 / (self._prior_std**2 + np.maximum(residual**2 - plausible, 0))
        total_precision = precision + prior_precision
        self.mean = spread * (self._prior_mean + residual * precision / total_precision)
        self.std = spread / np.sqrt(total_precision)


def expected_improvement(behind: Doubles, std: Doubles) -> Doubles:
    """What learning the truth would gain, for options whose means are `behind` the best's.

    This approximates the normal distribution's formula to within 20%.
    """
    z = np.minimum(behind / std, 10)
    return std * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) / (1 + 1.25 * z + z**2)
