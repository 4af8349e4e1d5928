"""One analysis of a position: the choice, and a forecast and a cost for every option."""

from dataclasses import dataclass

import numpy as np

from spades_env.agents.coach.differences import Difference, differences
from spades_env.agents.coach.estimates import Playouts
from spades_env.agents.coach.outcomes import Samples, card_outcomes, decided, outcomes
from spades_env.agents.search import analysis as search
from spades_env.cards import NIL
from spades_env.errors import IllegalActionError
from spades_env.view import View

_TRIFLING_CHANCE, _TRIFLING_POINTS = 0.002, 1.0


@dataclass(frozen=True)
class Option:
    """Actions that must fare alike, as the mover's side can expect them to.

    A chance is exactly 0 or 1 only once it is decided, and None where it does not apply. Fours
    are by place: the mover, left, partner, right. A noise is half of a 95% interval.
    """

    actions: tuple[int, ...]
    win_chance: float
    points: float  # this hand's, ours less theirs
    our_points: float
    their_points: float
    contract_made: float | None
    opponents_set: float | None
    our_nil_made: float | None  # of two nils, both
    their_nil_made: float | None
    bags: float  # this hand's
    their_bags: float
    bag_penalty: float
    their_bag_penalty: float
    tricks: float
    goes_out: float  # the chance of winning the match with this very hand
    they_go_out: float
    takes_trick: float | None  # this trick, with this card
    cards_win: tuple[tuple[int, float], ...]  # each legal card's chance of ever taking a trick
    nils_made: tuple[float | None, ...]
    nils_to_come: tuple[float | None, ...]  # of a seat yet to bid; blind, if it may be
    cost: float  # the chance of winning that it loses against the choice
    cost_noise: float
    points_cost: float
    points_noise: float
    appeal: float  # how much the network likes it at a glance
    deals: int
    differences: tuple[Difference, ...]  # from the choice, the weightiest first

    @property
    def is_worse(self) -> bool:
        return self._clearly_loses(self.cost, self.points_cost)

    @property
    def is_better(self) -> bool:
        return self._clearly_loses(-self.cost, -self.points_cost)

    def _clearly_loses(self, chance: float, points: float) -> bool:
        """Beyond the noise: for the match, or else for the scorecard at no gain to the match."""
        if chance > max(self.cost_noise, _TRIFLING_CHANCE):
            return True
        is_level = chance > -_TRIFLING_CHANCE / 2
        return is_level and points > max(self.points_noise, _TRIFLING_POINTS)


@dataclass(frozen=True)
class Analysis:
    action: int
    options: tuple[Option, ...]  # the choice, then the others from the cheapest

    def option(self, action: int) -> Option:
        for option in self.options:
            if action in option.actions:
                return option
        raise IllegalActionError(f"action {action} is not legal in this position")


def summarise(view: View, found: search.Analysis, action: int) -> Analysis:
    """What the search `found` in seat 0's view, measured against the choice of `action`."""
    chosen = next(place for place, group in enumerate(found.options) if action in group)
    playouts = Playouts(found, outcomes(view, found.ends) | card_outcomes(view, found.ends), chosen)
    settled = [decided(view, group[0]) for group in found.options]
    options = [_option(view, playouts, settled, place) for place in range(len(settled))]
    choice = options.pop(chosen)
    options.sort(key=lambda option: (option.cost, option.points_cost))
    return Analysis(action, (choice, *options))


def _option(view: View, playouts: Playouts, settled: list[dict[str, float]], place: int) -> Option:
    found, figures = playouts.found, playouts.outcomes
    actions, sure, choice = found.options[place], settled[place], settled[playouts.chosen]

    def mean(name: str) -> float:
        return sure.get(name, playouts.mean(figures[name], place))

    def chance(name: str, applies: bool = True) -> float | None:
        if not applies or np.isnan(value := mean(name)):
            return None
        return value if name in sure else playouts.unproven(value, place)

    bids = list(view.bids)
    if actions[0] == NIL:
        bids[0] = 0
    nils = [bid == 0 for bid in bids]
    to_bid = [view.phase == "bidding" and bid is None for bid in bids]
    to_bid[0] &= view.hand is None
    cards = view.legal_actions if view.phase == "playing" else []
    margins: Samples = figures["our_points"] - figures["their_points"]
    cost, cost_noise = playouts.loss(found.win_chances, place)
    if "won" in sure and "won" in choice:
        cost, cost_noise = choice["won"] - sure["won"], 0.0
    points_cost, points_noise = playouts.loss(margins, place)
    win_chance = playouts.mean(found.win_chances, playouts.chosen) - cost
    return Option(
        actions=actions,
        win_chance=sure.get("won", playouts.unproven_match(win_chance, place)),
        points=playouts.mean(margins, playouts.chosen) - points_cost,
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
        takes_trick=chance(f"card_wins_{actions[0]}", bool(cards)),
        cards_win=tuple((card, chance(f"card_wins_{card}") or 0.0) for card in cards),
        nils_made=tuple(chance(f"nil_made_{seat}", nils[seat]) for seat in range(4)),
        nils_to_come=tuple(chance(f"nil_bid_{seat}", to_bid[seat]) for seat in range(4)),
        cost=cost,
        cost_noise=cost_noise,
        points_cost=points_cost,
        points_noise=points_noise,
        appeal=float(found.probs[place]),
        deals=int(found.counts[place]),
        differences=differences(view, playouts, place),
    )
