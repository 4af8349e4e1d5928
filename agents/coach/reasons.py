"""Why the coach chooses as it does: the difference in outcomes that decides, or that none does."""

from collections.abc import Sequence

from spades_env.agents.coach.analysis import Analysis, Option
from spades_env.agents.coach.contrasts import Named
from spades_env.agents.coach.deciders import Duel, nil_chance
from spades_env.agents.coach.facts import Card
from spades_env.agents.coach.verdict import MISTAKE
from spades_env.agents.coach.wording import ME, Seats, happens, listed, move_name, often
from spades_env.cards import CARD_NAMES, LOOK, NIL
from spades_env.view import View

_MOST_NAMED = 3
_SAME_POINTS, _SAME_CHANCE = 2.0, 0.004  # what a player would not trouble over
_CLOSE_POINTS = 12
_TEMPTING_NIL = 0.35


class Reasons:
    """Sentences about seat 0's `view`. None of them says anything that `analysis` does not hold."""

    def __init__(self, view: View, analysis: Analysis, seats: Seats) -> None:
        self.view, self.analysis, self.seats = view, analysis, seats
        self._choice, *others = analysis.options
        self._others = sorted(others, key=lambda option: -option.appeal)

    def for_choice(self, action: int) -> str:
        """For the hint, or a card that is its equal."""
        if not self._others:
            return self._no_choice()
        best = self._named(action)
        if self.view.phase == "bidding":
            return _joined(*self._for_bid(best))
        return _joined(self._fact(action), *self._for_card(best))

    def against(self, action: int) -> str:
        """Why the choice is better than `action`, another option."""
        best, other = self._named(self.analysis.action), self._named(action)
        if _is_alike(other.option) and self.view.phase != "bidding":
            return f"{other.name} does about as well as {best.name}."
        return self._decided(best, other) or _no_decider(best, [other])

    def for_move(self, action: int) -> str:
        """What can be said for any move, and how it stands to the choice."""
        if action in self._choice.actions:
            return self.for_choice(action)
        best, made = self._named(self.analysis.action), self._named(action)
        duel = self._duel(best, made)
        what = _sentence(nil_chance(made)) if action == NIL else self._fact(action)
        merit = _sentence(duel.merit())
        if not made.option.is_worse:
            close = f"The coach would choose {best.name}, but the gap is within the noise."
            return _joined(what, merit, close)
        decider = _sentence(duel.decider())
        if action == NIL and " here " in decider:
            return f"{decider} The coach prefers {best.name}."
        return _joined(what, merit, f"The coach prefers {best.name}.", decider)

    def _named(self, action: int) -> Named:
        name = "a look" if action == LOOK else move_name(self.view, action)
        return Named(name, self.analysis.option(action))

    def _duel(self, best: Named, other: Named) -> Duel:
        return Duel(self.view, self.seats, best, other)

    def _fact(self, action: int) -> str:
        if action >= NIL:
            return ""
        return Card(self.view, self.analysis.option(action), action, self.seats).described()

    def _no_choice(self) -> str:
        actions = self._choice.actions
        if len(actions) == 1:
            return "The rules allow nothing else."
        cards = listed([CARD_NAMES[action] for action in reversed(actions)])
        return f"{cards} are equals here: no card that matters ranks between them."

    def _decided(self, best: Named, other: Named) -> str | None:
        duel = self._duel(best, other)
        if (decider := duel.decider()) is None:
            return None
        option = other.option
        is_close = option.cost < MISTAKE and option.points_cost < _CLOSE_POINTS
        doubt = "It is close" if is_close else "The gap is within the noise"
        said = _sentence(decider) if option.is_worse else f"{doubt}, but {decider}."
        price = duel.price() if self.view.phase != "bidding" else None
        return f"{said} That outweighs {price}." if price else said

    def _for_card(self, best: Named) -> list[str]:
        """Against the most tempting card for which there is a cause to name, or else a result."""
        others = [self._named(option.actions[0]) for option in self._others]
        alike = [other for other in others if _is_alike(other.option)]
        rivals = [other for other in others if other not in alike]
        if not rivals:
            return ["It hardly matters: every card comes out about the same."]
        rivals.sort(key=lambda rival: not self._duel(best, rival).card_cause())
        decider = next(filter(None, (self._decided(best, rival) for rival in rivals)), None)
        if decider is None:
            return [_no_decider(best, [o for o in others if not o.option.is_worse] or others)]
        names = [other.name for other in alike[:_MOST_NAMED]]
        return [decider, f"{listed(names, 'or')} does about as well." if names else ""]

    def _for_bid(self, best: Named) -> list[str]:
        """Against the bids on either side, and against nil if that is tempting."""
        analysis = self.analysis
        action, others = analysis.action, [option.actions[0] for option in analysis.options[1:]]
        bids = [bid for bid in (action + 1, action - 1) if bid in others and bid != NIL]
        safer = [
            bid for bid in others if NIL < bid < action and not _is_gamble(analysis.option(bid))
        ]
        is_gamble = bool(safer) and self.view.hand is not None and _is_gamble(self._choice)
        if is_gamble:
            bids = safer[:1]
        elif action == NIL or not bids:
            bids = others[:1]
        elif NIL in others and (analysis.option(NIL).nils_made[ME] or 0) >= _TEMPTING_NIL:
            bids = [NIL, bids[0]]
        rivals = [self._named(bid) for bid in bids]
        said = [nil_chance(best)] if action == NIL else []
        said += filter(None, (self._duel(best, rival).decider() for rival in rivals))
        close = [rival for rival in rivals if not rival.option.is_worse]
        made = happens(
            self.seats.side(ME), "makes its contract", often(best.option.contract_made or 0)
        )
        warning = f"It is a gamble: {made}." if is_gamble else ""
        if not said:
            return [_no_decider(best, close or rivals), warning]
        noise = (
            f"The gap to {listed([r.name for r in close], 'or')} is within the noise."
            if close
            else ""
        )
        return [*map(_sentence, said), warning, noise]


def _is_gamble(option: Option) -> bool:
    return (option.contract_made or 0) < 0.5


def _is_alike(option: Option) -> bool:
    small = abs(option.points_cost) < _SAME_POINTS and abs(option.cost) < _SAME_CHANCE
    return small and not option.is_worse and not any(d.is_clear for d in option.differences)


def _no_decider(best: Named, others: Sequence[Named]) -> str:
    """`others` are all worse than the choice, or none of them is."""
    names = [other.name for other in others[:_MOST_NAMED]]
    if others[0].option.is_worse:
        return f"No one thing decides, but {best.name} comes out ahead of {listed(names)}."
    return f"It is too close to call between {listed([best.name, *names])}."


def _sentence(clause: str | None) -> str:
    return f"{clause[0].upper()}{clause[1:]}." if clause else ""


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
