"""A search's result as forecasts: what each option leads to, and how it differs from the choice."""

from dataclasses import dataclass
from math import isnan

from spades_env._core.scoring import contract_points
from spades_env.agents.coach.holdings import Holdings
from spades_env.agents.coach.match_forecast import LEAST_OPEN_CHANCE
from spades_env.agents.coach.outcomes import (
    CardWins,
    Figure,
    NilBid,
    NilMade,
    card_outcomes,
    decided,
    outcomes,
)
from spades_env.agents.search.result import Cost, SearchResult
from spades_env.agents.search.rollouts import Figures
from spades_env.agents.statistics import Z_95
from spades_env.cards import NIL
from spades_env.errors import IllegalActionError
from spades_env.notation import parse_card

# Costs in the chance of winning. Early in a match they are about 12 and 35 points.
MISTAKE, BLUNDER = 0.02, 0.06
LEAST_COST = 0.0005  # for it to be quoted

# The most chance that is left for what no rollout showed. Hopeless options get the fewest deals,
# and the usual share of one deal would have a bid of 13 made 2 times in 100.
_MOST_UNSEEN_CHANCE = 0.005
_SAME_POINTS, _SAME_CHANCE = 3.0, 0.005
# A difference is kept if it is worth this many points, and is this many standard errors.
_LEAST_POINTS, _LEAST_ERRORS = 0.5, 1.2
# Points for what no rule prices. They are low, so that a reason names their cause if one shows.
_GOING_OUT_POINTS, _TRICK_POINTS = 50, 4


@dataclass(frozen=True)
class Difference:
    """A figure in which an option differs from the choice."""

    figure: Figure
    lead: float  # the choice's figure less the option's, in the same deals
    points: float  # roughly what that is worth to the choice; used only to rank differences
    is_clear: bool  # One that is within the noise can explain a clear cost, but proves none.


@dataclass(frozen=True)
class Option:
    """A bid or a group of equivalent cards, and what the mover's side can expect from it.

    A chance is exactly 0 or 1 only once it is decided, and None where it does not apply. Tuples of
    four are for the mover, left, partner and right. A noise is half of a 95% interval.
    """

    actions: tuple[int, ...]
    win_chance: float
    points: float  # in this hand, ours less theirs
    our_points: float
    their_points: float
    contract_made: float | None
    opponents_set: float | None
    our_nil_made: float | None  # If the side has two nils, the chance that both succeed.
    their_nil_made: float | None
    bags: float  # taken in this hand
    their_bags: float
    bag_penalty: float  # the chance of paying it in this hand
    their_bag_penalty: float
    tricks: float
    goes_out: float  # the chance of winning the match with this very hand
    they_go_out: float
    takes_trick: float | None  # the chance that this card takes this trick
    cards_win: tuple[tuple[int, float], ...]  # each held card's chance of ever taking a trick
    nils_made: tuple[float | None, ...]
    nils_to_come: tuple[float | None, ...]  # the chance of `NilBid`, for a seat yet to bid
    cost: float  # the chance of winning lost against the choice, with no winner as half a win
    cost_noise: float
    points_cost: float
    points_noise: float
    # The costs above are never below zero unless that is clear: the search has chosen on more
    # evidence than the rollouts hold, so their noise must not seem to refute it. These may be.
    measured: Cost
    is_worse: bool  # whether its cost is clear of the noise
    policy_prob: float
    deals: int  # how many it was played out in
    is_exhaustive: bool  # whether those are all the deals that fit
    differences: tuple[Difference, ...]  # from the choice, with the one worth most points first

    @property
    def costs_only_points(self) -> bool:
        return self.is_worse and self.cost < LEAST_COST

    @property
    def costs_little(self) -> bool:
        """Whether its cost, clear or not, is too small for a player to care."""
        return self.points_cost < _SAME_POINTS and self.cost < _SAME_CHANCE

    @property
    def is_as_good(self) -> bool:
        """An option may be neither this nor worse."""
        return self.costs_little and not self.is_worse


@dataclass(frozen=True)
class Analysis:
    action: int  # the choice
    options: tuple[Option, ...]  # the choice's, then the others in order of cost
    plays_for_points: bool  # whether `max_hands` will probably stop the match
    holdings: Holdings

    def option(self, action: int) -> Option:
        for option in self.options:
            if action in option.actions:
                return option
        raise IllegalActionError(f"action {action} is not legal in this position")


def summarise(result: SearchResult, no_winner: Figures, holdings: Holdings) -> Analysis:
    """The analysis in a search of seat 0's view that was made with `forecast_all`.

    `no_winner` is the chance, after each rollout, that `max_hands` stops the match.
    """
    forecasts = _Forecasts(result, no_winner)
    options = [forecasts.option(index) for index in range(len(result.moves))]
    choice = options.pop(result.chosen)
    options.sort(key=lambda option: (option.cost, option.points_cost, option.measured.chance))
    return Analysis(result.action, (choice, *options), forecasts.plays_for_points, holdings)


def short_of_certain(chance: float, gap: float = LEAST_OPEN_CHANCE) -> float:
    return min(max(chance, gap), 1 - gap)


def _without_unclear_gains(cost: Cost) -> Cost:
    """No option is clearly better for the match than the choice, but one may clearly score more."""
    scores_more = cost.chance > 0 and -cost.points > cost.points_noise
    points = cost.points if scores_more else max(cost.points, 0.0)
    return cost._replace(chance=max(cost.chance, 0.0), points=points)


class _Forecasts:
    """Averages over a search's rollouts. Each method takes the index of an option."""

    def __init__(self, result: SearchResult, no_winner: Figures) -> None:
        self.result, self.view, self.rollouts = result, result.view, result.rollouts
        self.no_winner = no_winner
        self.plays_for_points = self.rollouts.mean(no_winner, result.chosen) > 0.5
        ends = result.rollouts.ends
        self.figures = outcomes(self.view, ends) | card_outcomes(self.view, ends)
        self.groups = result.action_groups()
        self.decided = [decided(self.view, group[0]) for group in self.groups]

    def option(self, index: int) -> Option:
        view, result, actions = self.view, self.result, self.groups[index]
        certain, certain_of_choice = self.decided[index], self.decided[result.chosen]

        def mean(figure: Figure) -> float:
            return certain.get(figure, self._mean(figure, index))

        def chance(figure: Figure, applies: bool = True) -> float | None:
            if not applies or isnan(value := mean(figure)):
                return None
            return (
                value if figure in certain else short_of_certain(value, self._unseen_chance(index))
            )

        nils = [bid == 0 for bid in view.bids]
        nils[0] |= actions[0] == NIL
        to_bid = [view.phase == "bidding" and bid is None for bid in view.bids]
        to_bid[0] &= view.hand is None and not nils[0]  # A seat that looks has still to bid.
        cards = list(map(parse_card, view.hand or ()))

        assert result.win_chances is not None
        cost, of_choice = result.cost(index), self.rollouts.mean(result.win_chances, result.chosen)
        if "match_result" in certain:
            noise = 0.0 if "match_result" in certain_of_choice else cost.chance_noise
            cost = cost._replace(chance=of_choice - certain["match_result"], chance_noise=noise)
        # Where nobody is likely to win, a gain that is mere noise must not excuse lost points.
        if self.plays_for_points and 0 < -cost.chance <= cost.chance_noise:
            cost = cost._replace(chance=0.0)
        measured, cost = cost, _without_unclear_gains(cost)
        # An option's own mean is noisier than the choice's mean less its cost.
        win_chance = of_choice - cost.chance
        if self.no_winner.any():
            # Near `max_hands` the match turns on this hand, so it must agree with the other
            # means. The search counts a match with no winner as half a win, which is taken out.
            win_chance = self.rollouts.mean(result.win_chances - self.no_winner / 2, index)
        return Option(
            actions=actions,
            win_chance=certain.get("win_chance", short_of_certain(win_chance)),
            points=self.rollouts.mean(result.margins(), result.chosen) - cost.points,
            our_points=mean("our_points"),
            their_points=mean("their_points"),
            contract_made=chance("contract_made"),
            opponents_set=chance("opponents_set"),
            our_nil_made=chance("our_nil_made", nils[0] or nils[2]),
            their_nil_made=chance("their_nil_made", nils[1] or nils[3]),
            bags=mean("bags"),
            their_bags=mean("their_bags"),
            bag_penalty=chance("bag_penalty") or 0.0,
            their_bag_penalty=chance("their_bag_penalty") or 0.0,
            tricks=mean("tricks"),
            goes_out=chance("goes_out") or 0.0,
            they_go_out=chance("they_go_out") or 0.0,
            takes_trick=chance(CardWins(actions[0]), view.phase == "playing"),
            cards_win=tuple((card, chance(CardWins(card)) or 0.0) for card in cards),
            nils_made=tuple(chance(NilMade(seat), nils[seat]) for seat in range(4)),
            nils_to_come=tuple(chance(NilBid(seat), to_bid[seat]) for seat in range(4)),
            cost=cost.chance,
            cost_noise=cost.chance_noise,
            points_cost=cost.points,
            points_noise=cost.points_noise,
            measured=measured,
            is_worse=measured.is_clear(result.params),
            policy_prob=float(result.probs[index]),
            deals=int(self.rollouts.counts[index]),
            is_exhaustive=self.rollouts.exhaustive,
            differences=self._differences(index),
        )

    def _mean(self, figure: Figure, index: int) -> float:
        return self.rollouts.mean(self.figures[figure], index)

    def _lead(self, figure: Figure, index: int) -> tuple[float, float]:
        """How far the choice is above the option, and the standard error of that."""
        return self.rollouts.lead(self.figures[figure], self.result.chosen, index)

    def _unseen_chance(self, index: int) -> float:
        """What no rollout showed may still happen: in another deal, or with other play."""
        deals = int(self.rollouts.counts[index])
        return (
            LEAST_OPEN_CHANCE
            if self.rollouts.exhaustive
            else min(0.5 / (deals + 1), _MOST_UNSEEN_CHANCE)
        )

    def _differences(self, index: int) -> tuple[Difference, ...]:
        if index == self.result.chosen:
            return ()
        found = []
        prices = self._score_prices(index) | self._nil_prices(index) | self._trick_prices(index)
        for figure, price in prices.items():
            lead, error = self._lead(figure, index)
            if abs(lead) > _LEAST_ERRORS * error and abs(lead * price) >= _LEAST_POINTS:
                found.append(Difference(figure, lead, lead * price, abs(lead) > Z_95 * error))
        return tuple(sorted(found, key=lambda difference: -abs(difference.points)))

    # A figure's *price* is the points that one more of it brings to side 0, under these rules.

    def _score_prices(self, index: int) -> dict[Figure, float]:
        rules, packed_rules = self.view.rules, self.view._table["rules"]

        def made_less_set(contract: Figure) -> float:
            bid = round(self._mean(contract, index))
            made, failed = (contract_points(packed_rules, bid, won) for won in (bid, bid - 1))
            return made - failed

        # A bag costs its share of a penalty, but only if the match goes on.
        goes_on = 1 - self.rollouts.mean(self.rollouts.ends["match_over"].astype(float), index)
        penalty = rules.bag_points * rules.bag_penalty
        bag = penalty / rules.bag_limit * goes_on - rules.overtrick_points
        return {
            "contract_made": made_less_set("contract"),
            "opponents_set": made_less_set("their_contract"),
            "bag_penalty": -penalty,
            "their_bag_penalty": penalty,
            "goes_out": _GOING_OUT_POINTS,
            "they_go_out": -_GOING_OUT_POINTS,
            "bags": -bag,
            "their_bags": bag,
        }

    def _nil_prices(self, index: int) -> dict[Figure, float]:
        view, rules = self.view, self.view.rules
        prices: dict[Figure, float] = {}
        for seat, bid in enumerate(view.bids):
            is_blind = view.blind[seat] or not view.looked[seat]
            points = (-1) ** seat * (rules.blind_nil_points if is_blind else rules.nil_points)
            if bid == 0:
                prices[NilMade(seat)] = 2 * points
            elif bid is None and seat:
                # A later nil is good or bad by how often it succeeds after the bid that invites it.
                choice_invites = self._lead(NilBid(seat), index)[0] > 0
                made = self._mean(NilMade(seat), self.result.chosen if choice_invites else index)
                prices[NilBid(seat)] = 0 if isnan(made) else points * (2 * made - 1)
        return prices

    def _trick_prices(self, index: int) -> dict[Figure, float]:
        """Tricks have a price only if the choice takes more of them, and they still matter."""
        view = self.view
        if view.phase != "playing" or (view.bids[0] == 0 and not view.tricks[0]):
            return {}
        chances = self._mean("contract_made", index), self._mean("opponents_set", index)
        tricks_matter = any(0 < chance < 1 for chance in chances) or None in view.bids
        if not tricks_matter or self._lead("tricks", index)[0] <= 0:
            return {}
        prices: dict[Figure, float] = {"tricks": _TRICK_POINTS}
        for group in (self.groups[self.result.chosen], self.groups[index]):
            if len(group) == 1:  # Among equivalent cards, it means nothing which takes the trick.
                prices[CardWins(group[0])] = _TRICK_POINTS
        return prices
