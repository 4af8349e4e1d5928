"""Why the coach chooses as it does: the difference in outcomes that decides, or that none does."""

from collections.abc import Sequence

from spades_env.agents.coach.analysis import Analysis, Option
from spades_env.agents.coach.contrasts import Named, better_off, side_by_side
from spades_env.agents.coach.facts import Card
from spades_env.agents.coach.wording import (
    ME,
    Seats,
    happens,
    listed,
    move_name,
    often,
    sentence,
)
from spades_env.cards import CARD_NAMES, LOOK, NIL
from spades_env.view import View

_MOST_NAMED = 3
_SAME_POINTS, _SAME_CHANCE = 2.0, 0.004  # what a player would not trouble over
_FAIR_SHARE = 0.3  # of the deciding difference, from which its price is worth naming
_TEMPTING_NIL, _SOUND_NIL = 0.35, 0.7


class Reasons:
    """Sentences about seat 0's `view`. None of them says anything that `analysis` does not hold."""

    def __init__(self, view: View, analysis: Analysis, seats: Seats) -> None:
        self.view, self.analysis, self.seats = view, analysis, seats
        self.choice, *others = analysis.options
        self.others = sorted(others, key=lambda option: -option.appeal)

    def for_choice(self, action: int) -> str:
        """For the hint, or a card that is its equal."""
        if not self.others:
            return self._no_choice()
        best = self._named(action)
        if self.view.phase == "bidding":
            return " ".join(self._for_bid(best))
        return _joined(self._fact(action), *self._for_card(best))

    def against(self, action: int, *, priced: bool = True) -> str:
        """Why the choice is better than `action`, another option."""
        best, other = self._named(self.analysis.action), self._named(action)
        return self._decider(best, other, priced=priced) or _no_clear_gap(best, [other])

    def for_move(self, action: int) -> str:
        """What can be said for any move, and how it stands to the choice."""
        if action in self.choice.actions:
            return self.for_choice(action)
        best, made = self._named(self.analysis.action), self._named(action)
        merit = self._nil_chance(made) if action == NIL else self._fact(action)
        if gain := self._weightiest(best, made, favours_choice=False):
            merit = _joined(merit, _capital(gain[0]))
        if not made.option.is_worse:
            return _joined(
                merit, f"Nothing clear separates it from {best.name}, the coach's choice."
            )
        decider = self._decider(best, made, priced=False)
        return _joined(merit, f"The coach prefers {best.name}.", decider or "")

    def _named(self, action: int) -> Named:
        name = "a look" if action == LOOK else move_name(self.view, action)
        return Named(name, self.analysis.option(action))

    def _fact(self, action: int) -> str:
        if action >= NIL:
            return ""
        return Card(self.view, self.analysis.option(action), action, self.seats).described()

    def _no_choice(self) -> str:
        actions = self.choice.actions
        if len(actions) == 1:
            return "The rules allow nothing else."
        cards = listed([CARD_NAMES[action] for action in reversed(actions)])
        return f"{cards} are equals here: no card that matters ranks between them."

    def _weightiest(
        self, best: Named, other: Named, *, favours_choice: bool
    ) -> tuple[str, float] | None:
        """The words and points of the largest difference one way, led by the move it favours."""
        first, second, sign = (best, other, 1) if favours_choice else (other, best, -1)
        for difference in other.option.differences:
            lead, points = sign * difference.lead, sign * difference.points
            if points > 0 and (
                words := side_by_side(difference.figure, lead, first, second, self.seats)
            ):
                return words, points
        return None

    def _decider(self, best: Named, other: Named, *, priced: bool = True) -> str | None:
        """What makes the choice better than `other`. None if the forecasts show nothing."""
        option, seats = other.option, self.seats
        if option.cost <= 0 and option.points_cost <= 0:
            return None
        if NIL in option.actions and (option.nils_made[ME] or 0) < _SOUND_NIL:
            return self._nil_chance(other, too_low=True)
        gain = self._weightiest(best, other, favours_choice=True)
        scores = better_off(best, other, seats)
        if self.view.phase == "bidding" and gain and gain[1] < option.points_cost / 2:
            gain = None  # most of the gap is in the bids themselves
        if gain is None:
            if not option.is_worse and self.view.phase != "bidding":
                return None
            words = scores or side_by_side("win_chance", 1, best, other, seats)
            gain = (words, option.points_cost) if words else None
        if gain is None:
            return None
        said = _capital(gain[0]) if option.is_worse else f"It is close, but {gain[0]}."
        price = self._price(best, other, gain[1]) if priced else None
        return f"{said} That outweighs {price}." if price else said

    def _price(self, best: Named, other: Named, gain: float) -> str | None:
        """What the choice gives up, where a player would wonder at it."""
        for difference in other.option.differences:
            if -difference.points >= max(_FAIR_SHARE * gain, _SAME_POINTS):
                return _price_words(difference.figure, self.seats)
        return None

    def _nil_chance(self, nil: Named, *, too_low: bool = False) -> str:
        how_often = often(nil.option.nils_made[ME] or 0)
        verb = "survives only" if too_low and how_often[0].isdigit() else "survives"
        return sentence(happens(f"A {nil.name} here", verb, how_often))

    def _for_card(self, best: Named) -> list[str]:
        others = [self._named(option.actions[0]) for option in self.others]
        alike = [other for other in others if _is_alike(other.option)]
        rivals = sorted((o for o in others if o not in alike), key=lambda o: not o.option.is_worse)
        decider = next(filter(None, (self._decider(best, rival) for rival in rivals)), None)
        if decider is None:
            if len(alike) == len(others):
                return ["It hardly matters: every card comes out about the same."]
            return [_no_clear_gap(best, [o for o in others if not o.option.is_worse] or others)]
        names = [other.name for other in alike[:_MOST_NAMED]]
        return [decider, f"{listed(names, 'or')} does about as well." if names else ""]

    def _for_bid(self, best: Named) -> list[str]:
        """Against the bids on either side, and against nil if that is tempting."""
        action = self.analysis.action
        others = [option.actions[0] for option in self.analysis.options[1:]]
        if action == NIL or self.view.hand is None:
            rivals, said = others[:1], [self._nil_chance(best)] if action == NIL else []
        else:
            rivals, said = (
                [bid for bid in (action + 1, action - 1) if bid in others and bid != NIL],
                [],
            )
            if NIL in others:
                is_tempting = (self.analysis.option(NIL).nils_made[ME] or 0) >= _TEMPTING_NIL
                rivals = [NIL, *rivals[:1]] if is_tempting or not rivals else rivals
        for rival in map(self._named, rivals or others[:1]):
            said.append(self._decider(best, rival, priced=False) or _no_clear_gap(best, [rival]))
        return said


def _is_alike(option: Option) -> bool:
    small = abs(option.points_cost) < _SAME_POINTS and abs(option.cost) < _SAME_CHANCE
    return small and not option.is_worse and not option.differences


def _price_words(figure: str, seats: Seats) -> str:
    if figure.startswith("nil_"):
        place = int(figure[-1])
        if figure.startswith("nil_bid"):
            return f"its effect on {seats.whose(place)} bid"
        if place % 2:
            return f"the lost chance of breaking {seats.whose(place)} nil"
        return f"the added risk to {seats.whose(place)} nil"
    return {
        "contract_made": "the added risk to the contract",
        "opponents_set": "the lost chance of a set",
        "bags": "the extra bags",
        "bag_penalty": "the added risk of the bag penalty",
    }.get(figure, "the bags that it spares them")


def _no_clear_gap(best: Named, others: Sequence[Named]) -> str:
    names = listed([other.name for other in others[:_MOST_NAMED]], "or")
    return f"No one forecast clearly separates {best.name} from {names}."


def _capital(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
