"""Every setting of the search. The defaults are `champion-search`'s.

Gains and penalties are in units of *value*, where 1 is about 100 points of lead. An option's *gap*
is how far its logit is below that of the policy's favourite. Its *spread* is the standard
deviation, from deal to deal, of its gain over the favourite.
"""

from dataclasses import dataclass

import numpy as np

from spades_env.errors import whole_number
from spades_env.pickling import Picklable


@dataclass(frozen=True)
class Curve(Picklable):
    """A setting that changes with the number of cards played, along straight lines."""

    cards_played: tuple[int, ...]
    values: tuple[float, ...]

    def at(self, cards_played: int) -> float:
        return float(np.interp(cards_played, self.cards_played, self.values))


@dataclass(frozen=True, kw_only=True)
class SearchParams(Picklable):
    """The search's settings. Each is explained beside its default, in this class's source."""

    # ---- The budget

    # If false, look only for the best move, and stop as soon as it is clear. If true, play every
    # option to the end of the hand, so that the result has a forecast and a cost for each.
    forecast_all: bool = False
    # The most deals to draw or, with `forecast_all`, the number of whole hands to play out.
    budget: int = 128

    # ---- Spending it on the best move

    # Options with a wider gap are dropped. In the last tricks every card is tried.
    widest_bid_gap: float = 6.5
    widest_card_gap: Curve = Curve((0, 31, 32), (5, 9, 99))
    # Deals in the first round. Each later round doubles the total. In the last tricks one rare deal
    # may be all that tells two cards apart.
    first_round: Curve = Curve((0, 16, 36), (8, 16, 24))
    first_blind_round: int = 48  # A blind nil is a long shot, whose worth a few deals do not show.
    # An option is tried in another round only if its expected improvement is above this.
    least_improvement: Curve = Curve((20, 28, 36), (0.006, 0.003, 0.002))
    threshold_budget: int = 128  # Above this budget that threshold falls, as a standard error does.

    # ---- Spending it on every option (`forecast_all`)

    contenders: int = 3  # Half the budget is spread evenly, and this many options share the rest.
    fewest_forecast_deals: int = 20  # for any option, even if that takes more than the budget
    most_forecast_deals: int = 200
    # The critic first screens the plausible options, in `budget / screening_divisor` other deals.
    screening_divisor: int = 5
    shortest_rollout: int = 8  # A rollout is charged by its cards, but for no fewer than this.
    # A smaller cost than these, in the chance of winning and in points, is never called clear.
    negligible_chance: float = 0.002
    negligible_points: float = 1.0
    deals_to_agree: int = 6  # The very same cost in this many deals is taken to be exact.

    # ---- The rule bots' candidates, which are tried whatever the policy thinks of them

    bid_trials: int = 16  # Deals in which `standard-v1` plays out each bid, to propose the best.
    candidate_gap: float = 6.0  # The prior treats a candidate's gap as at most this.
    # The critic has never seen what follows a bid with a wider gap, so bids are then played out.
    untrained_bid_gap: float = 13.0

    # ---- Rollouts

    # Cards played before the critic judges a deal. After one round of the table it has most of what
    # a whole rollout would show, with a fifth of the variance and a fifth of the cost.
    cards_ahead: int = 4
    # After this many cards, the critic's error outweighs its saving, and rollouts go to the end of
    # the hand. With `forecast_all` they always do, and this is where screening stops.
    to_end_from: int = 22
    # The variance of a rollout to the end, as a multiple of that of one that the critic judges.
    full_rollout_variance: Curve = Curve((22, 30, 36, 41), (4.6, 2.7, 1.5, 1.0))

    # ---- The prior on an option's gain, in spreads

    loss_per_logit: float = 0.07  # The prior's mean falls by this much for each unit of gap,
    std_per_logit: float = 0.02  # and its standard deviation grows by this much,
    widest_prior_gap: float = 12  # up to this gap.
    # The standard deviation at no gap. The policy errs most in the last tricks.
    card_prior_std: Curve = Curve((6, 16, 24, 32), (0.1, 0.3, 0.4, 0.55))
    bid_prior_std: float = 0.35
    untrained_bid_prior_std: float = 0.6  # for bids that the critic cannot judge
    # Evidence that is more standard deviations than this from the prior widens the prior.
    surprise: float = 2.5
    # The error that no number of deals removes: if the critic judges them, and if played out.
    critic_bias: float = 0.25
    full_rollout_bias: float = 0.1
    # A few deals often agree exactly, so a spread starts from some imagined deals with a usual one.
    usual_spread: float = 0.17  # in value
    imagined_deals: int = 2

    # ---- Sampling deals

    deals_per_chain: int = 8
    first_swaps: int = 120  # Metropolis steps from an evenly drawn deal to a chain's first deal,
    later_swaps: int = 30  # and from each of its deals to the next.
    # The share of a seat's moves that are taken to be random: if it plays like the champion, and if
    # it plays like the rule bots. So no single move can rule a hand out.
    slip_rates: tuple[float, float] = (0.005, 0.1)

    # ---- The endgame, where every deal that fits is listed and solved

    always_listed: int = 9  # Up to this many hidden cards, which lie in at most 1,680 ways.
    sometimes_listed: int = 12  # Up to this many hidden cards too,
    most_listed: int = 200  # if they lie in at most this many ways.
    guess_penalty: float = 0.01  # For a card that another beats only if later guesses go right.

    # ---- Readable cards

    style_penalty: float = 0.002  # For the second card in `standard`'s order; up to twice it later.
    waste_penalty: float = 0.02  # More, if a card earlier in that order does the same in the trick.

    def __post_init__(self) -> None:
        whole_number("budget", self.budget, 1, 2**31)


# The coach's intervals take the deals to be independent, so its chains move further between them.
COACH_PARAMS = SearchParams(forecast_all=True, budget=128, later_swaps=90)
