"""The one thing that makes the choice better than another option, in words."""

from collections.abc import Iterator

from spades_env.agents.coach.contrasts import Named, better_off, now_or_later, side_by_side
from spades_env.agents.coach.differences import Difference
from spades_env.agents.coach.wording import ME, Seats, happens, often
from spades_env.cards import NIL
from spades_env.view import View

_BAGS = ("bags", "their_bags")
_MANY_BAGS = 0.3
_FAIR_SHARE = 0.3  # of a gap in points, for a difference to be named as its cause or its price
_SOUND_NIL = 0.7
_HARDLY_SAFER, _A_LITTLE_SAFER = 0.05, 0.15
_TELLING = 0.03  # a gap in a chance that is worth quoting


class Duel:
    """The choice against `other`. Its clauses are for a caller to make sentences of."""

    def __init__(self, view: View, seats: Seats, best: Named, other: Named) -> None:
        self.view, self.seats, self.best, self.other = view, seats, best, other
        option = other.option
        self._shown = [d for d in option.differences if d.is_clear or option.is_worse]

    def decider(self) -> str | None:
        """None if the forecasts show nothing for the choice."""
        if self.view.phase == "bidding":
            return self._between_bids() or self._cause() or self._result()
        return self.card_cause() or self._result()

    def card_cause(self) -> str | None:
        """A decider that says how the choice gains, and not just by how much."""
        if self.other.option.cost <= 0 and self.other.option.points_cost <= 0:
            return None
        return self._cause() or self._trick_play()

    def merit(self) -> str | None:
        """What the other move does better."""
        merits = self._said(-1)
        return next((s for s, d in merits if d.figure not in _BAGS or self._bags_matter(d)), None)

    def price(self) -> str | None:
        """What the choice gives up for its decider, where a player would wonder at it."""
        gain = next((d.points for _, d in self._said(1) if d.figure not in (*_BAGS, "tricks")), 0)
        for difference in self._shown:
            if difference.is_clear and _FAIR_SHARE * gain <= -difference.points < gain:
                return _price_words(difference.figure, self.seats)
        return None

    def _said(self, sign: int) -> Iterator[tuple[str, Difference]]:
        """The differences for the choice (1) or against it (-1) that the forecasts bear out."""
        first, second = (self.best, self.other)[::sign]
        for difference in self._shown:
            if sign * difference.points > 0 and not difference.figure.startswith("card_"):
                lead = sign * difference.lead
                figure = difference.figure
                if figure.startswith("nil_bid") and not self.view.looked[int(figure[-1])]:
                    figure = figure.replace("bid", "blind")
                if words := side_by_side(figure, lead, first, second, self.seats):
                    yield words, difference

    def _cause(self) -> str | None:
        """The weightiest difference, if it is enough to explain the gap."""
        option = self.other.option
        against = max((-d.points for d in self._shown if d.is_clear), default=0)
        for words, difference in self._said(1):
            is_bags = difference.figure in _BAGS
            if difference.figure == "tricks" or (is_bags and not self._bags_matter(difference)):
                continue
            least = _FAIR_SHARE * (option.points_cost - option.points_noise / 2)
            if difference.points >= max(least, against if is_bags else 0):
                return words
        return None

    def _bags_matter(self, bags: Difference) -> bool:
        """A player thinks of bags in the play, when they are many or all else is settled."""
        best = self.best.option
        if self.view.phase != "playing" or best.nils_made[ME]:
            return False
        chances = (best.contract_made, best.opponents_set, *best.nils_made)
        is_settled = not any(_TELLING < (chance or 0) < 1 - _TELLING for chance in chances)
        return is_settled or abs(bags.lead) >= _MANY_BAGS

    def _trick_play(self) -> str | None:
        """A card that wins more often now than later, or later than now; or just more tricks."""
        for difference in self._shown:
            if difference.figure.startswith("card_") and difference.points > 0:
                card, best, other = int(difference.figure[10:]), self.best.option, self.other.option
                now, later = (best, other) if card in best.actions else (other, best)
                is_borne_out = dict(best.cards_win)[card] > dict(other.cards_win)[card]
                if is_borne_out and (words := now_or_later(card, now, later)):
                    return words
        return next((words for words, d in self._said(1) if d.figure == "tricks"), None)

    def _result(self) -> str | None:
        best, other = self.best, self.other
        if other.option.cost > max(other.option.cost_noise, _TELLING):
            match = side_by_side("win_chance", 1, best, other, self.seats)
            return better_off(best, other, self.seats) or match
        return better_off(best, other, self.seats)

    def _between_bids(self) -> str | None:
        best, other = self.best.option, self.other.option
        if other.actions == (NIL,):
            is_risky = (other.nils_made[ME] or 0) < _SOUND_NIL
            return nil_chance(self.other, too_low=True) if is_risky else None
        if best.actions == (NIL,) or self.view.hand is None:
            return self._result()
        safer = (other.contract_made or 0) - (best.contract_made or 0)
        if other.actions > best.actions:
            if safer > -_TELLING:
                return None
            return side_by_side("contract_made", 1, self.best, self.other, self.seats)
        if cause := self._cause():
            return cause
        if safer >= _A_LITTLE_SAFER or self.view.rules.overtrick_points >= 10:
            return None
        how = "hardly any" if safer < _HARDLY_SAFER else "only a little"
        return f"a bid of {self.other.name} is {how} safer, and scores less for the same tricks"


def nil_chance(nil: Named, *, too_low: bool = False) -> str:
    how_often = often(nil.option.nils_made[ME] or 0)
    verb = "survives only" if too_low and how_often[0].isdigit() else "survives"
    return happens(f"a {nil.name} here", verb, how_often)


def _price_words(figure: str, seats: Seats) -> str | None:
    if figure.startswith("nil_made"):
        place = int(figure[-1])
        loss = "smaller chance of breaking" if place % 2 else "added risk to"
        return f"the {loss} {seats.whose(place)} nil"
    return {
        "contract_made": "the added risk to the contract",
        "opponents_set": "the smaller chance of a set",
        "bag_penalty": "the added risk of the bag penalty",
    }.get(figure)
