"""Where an option parts from the choice, and about how many points each difference is worth."""

from dataclasses import dataclass
from math import isnan

from spades_env._core.scoring import contract_points
from spades_env.agents.coach.estimates import Playouts, Z
from spades_env.view import View

_TRIFLE = 0.5  # points
_CONTRACTS = ("contract_made", "opponents_set")
_FAINTEST = 1.2  # standard errors
# Stakes in points for what no rule prices. They are low, so that its cause is named if one shows.
_GOING_OUT, _TRICK = 50, 4


@dataclass(frozen=True)
class Difference:
    figure: str  # a key of `outcomes`
    lead: float  # the choice's figure less the option's, in the same deals
    points: float  # what that is worth to the choice, or costs it; only for ranking
    is_clear: bool  # a fainter one can explain a clear cost, but proves none


def differences(view: View, playouts: Playouts, option: int) -> tuple[Difference, ...]:
    if option == playouts.chosen:
        return ()
    found = []
    for figure, stake in (
        _stakes(view, playouts, option) | _tricks(view, playouts, option)
    ).items():
        lead, error = playouts.lead(playouts.outcomes[figure], option)
        if abs(lead) > _FAINTEST * error and abs(lead * stake) >= _TRIFLE:
            found.append(Difference(figure, lead, lead * stake, abs(lead) > Z * error))
    return tuple(sorted(found, key=lambda difference: -abs(difference.points)))


def _tricks(view: View, playouts: Playouts, option: int) -> dict[str, float]:
    """Stakes for tricks, and for the two cards' own, where the choice takes more that matter."""
    if view.phase != "playing" or (view.bids[0] == 0 and not view.tricks[0]):
        return {}
    figures, bids = playouts.outcomes, view.bids
    in_doubt = any(0 < playouts.mean(figures[name], option) < 1 for name in _CONTRACTS)
    if not (in_doubt or None in bids) or playouts.lead(figures["tricks"], option)[0] <= 0:
        return {}
    # Of equal cards, which one takes the trick means nothing.
    groups = (playouts.found.options[place] for place in (playouts.chosen, option))
    cards = {f"card_wins_{group[0]}": _TRICK for group in groups if len(group) == 1}
    return {"tricks": _TRICK, **cards}


def _stakes(view: View, playouts: Playouts, option: int) -> dict[str, float]:
    """The points that one more of each figure brings to side 0, under these rules."""
    rules, figures = view.rules, playouts.outcomes

    def mean(name: str) -> float:
        return playouts.mean(figures[name], option)

    def swing(contract: float) -> float:
        bid, packed = round(contract), view._table["rules"]
        return contract_points(packed, bid, bid) - contract_points(packed, bid, bid - 1)

    # A bag costs its share of a penalty, but only if the match goes on.
    goes_on = 1 - mean("goes_out") - mean("they_go_out")
    penalty = rules.bag_points * rules.bag_penalty
    bag = penalty / rules.bag_limit * goes_on - rules.overtrick_points
    stakes = {
        "contract_made": swing(mean("contract")),
        "opponents_set": swing(mean("their_contract")),
        "bag_penalty": -penalty,
        "their_bag_penalty": penalty,
        "goes_out": _GOING_OUT,
        "they_go_out": -_GOING_OUT,
        "bags": -bag,
        "their_bags": bag,
    }
    for seat, bid in enumerate(view.bids):
        is_blind = view.blind[seat] or not view.looked[seat]
        points = (-1) ** seat * (rules.blind_nil_points if is_blind else rules.nil_points)
        if bid == 0:
            stakes[f"nil_made_{seat}"] = 2 * points
        elif bid is None and seat:
            # A nil that this bid invites is good or bad news by how such nils fare.
            is_invited = playouts.lead(figures[f"nil_bid_{seat}"], option)[0] > 0
            inviter = playouts.chosen if is_invited else option
            fared = playouts.mean(figures[f"nil_made_{seat}"], inviter)
            stakes[f"nil_bid_{seat}"] = 0 if isnan(fared) else points * (2 * fared - 1)
    return {figure: float(stake) for figure, stake in stakes.items()}
