"""What a search found, and what each option costs against its choice."""

from dataclasses import dataclass
from math import hypot
from typing import NamedTuple

import numpy as np

from spades_env._core.layout import Floats, Ints
from spades_env._core.moves import move_of
from spades_env.agents.search.params import SearchParams
from spades_env.agents.search.rollouts import Figures, Rollouts
from spades_env.agents.statistics import Z_95, Doubles
from spades_env.errors import SpadesError
from spades_env.game import View


class Cost(NamedTuple):
    """What an option loses against the choice. Each noise is half of a 95% interval."""

    chance: float  # of winning the match
    chance_noise: float
    points: float  # in this hand, ours less theirs
    points_noise: float

    def __neg__(self) -> "Cost":
        return Cost(-self.chance, self.chance_noise, -self.points, self.points_noise)

    def is_clear(self, params: SearchParams) -> bool:
        """Whether it exceeds the noise: for the match, or in points with no gain for the match."""
        if self.chance > max(self.chance_noise, params.negligible_chance):
            return True
        gains_nothing = self.chance > -params.negligible_chance / 2
        return gains_nothing and self.points > max(self.points_noise, params.negligible_points)


@dataclass(frozen=True)
class SearchResult:
    """All that a search found about the k options in a position.

    Attributes:
        view: The position.
        params: The settings of the search.
        action: The choice, as an action.
        chosen: The choice, as an option.
        moves: Shape (k,). Each option's distinct move, from low to high.
        probs: Shape (k,). The policy's probability for each.
        gains: Shape (k,). The posterior mean of each one's gain in value over the policy's
            favourite, from the policy, the critic and the rollouts together.
        gain_stds: Shape (k,). The posterior standard deviation of that gain.
        penalties: Shape (k,). What was taken off each gain before choosing: for a card that is
            hard to read, or beaten in the endgame. It is infinite for an option that is ruled out.
        rollouts: Those in the n deals. n is 0 if only one option was plausible.
        win_chances: Shape (k, n). The searching side's chance of winning the match after each
            rollout. It is None without `params.forecast_all`.
    """

    view: View
    params: SearchParams
    action: int
    chosen: int
    moves: Ints
    probs: Floats
    gains: Doubles
    gain_stds: Doubles
    penalties: Floats
    rollouts: Rollouts
    win_chances: Floats | None

    def option_of(self, action: int) -> int:
        """The option that a legal action belongs to."""
        move = move_of(self.view._table, action)
        return int(np.searchsorted(self.moves, move, side="right")) - 1

    def action_groups(self) -> list[tuple[int, ...]]:
        """Each option's equivalent actions, from low to high."""
        groups: list[tuple[int, ...]] = [()] * len(self.moves)
        for action in sorted(self.view.legal_actions, key=lambda a: move_of(self.view._table, a)):
            groups[self.option_of(action)] += (action,)
        return groups

    def margins(self) -> Doubles:
        """Shape (k, n): the searching side's points in each finished hand, less the other's."""
        points, side = self.rollouts.ends["points"].astype(np.float64), self.view.seat & 1
        return points[..., side] - points[..., 1 - side]

    def cost(self, option: int) -> Cost:
        """What `option` loses against the choice. This needs `params.forecast_all`."""
        if self.win_chances is None:
            raise SpadesError("a cost needs a search with forecast_all=True")
        return Cost(*self._loss(self.win_chances, option), *self._loss(self.margins(), option))

    def _loss(self, figures: Figures, option: int) -> tuple[float, float]:
        """The choice's lead over `option` in a figure that rises with the value, and its noise.

        The posterior knows the gap in value better than the rollouts alone show it, because the
        critic has seen more deals. So the value is used as a control variate: only the part of the
        figure that it does not explain is read from the rollouts.
        """
        rollouts, chosen = self.rollouts, self.chosen
        lead, error = rollouts.lead(figures, chosen, option)
        shared = np.minimum(rollouts.counts, rollouts.counts[chosen])
        always_the_same = lead and not error and shared[option] >= self.params.deals_to_agree
        if option == chosen or rollouts.exhaustive or always_the_same:
            return lead, 0.0
        played = np.arange(figures.shape[1]) < shared[:, None]
        value_gaps = (rollouts.values - rollouts.values[chosen])[played]
        figure_gaps = (figures - figures[chosen])[played]
        slope = float(value_gaps @ figure_gaps / max(value_gaps @ value_gaps, 1e-9))
        rest, rest_error = rollouts.lead(figures - slope * rollouts.values, chosen, option)
        gap = float(self.gains[chosen] - self.gains[option])
        gap_error = hypot(self.gain_stds[chosen], self.gain_stds[option])
        return rest + slope * gap, Z_95 * hypot(rest_error, slope * gap_error)
