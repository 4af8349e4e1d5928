"""Comparing the choice with one other option: which forecast explains the gap, in words."""

from collections.abc import Iterator
from dataclasses import dataclass

from spades_env.agents.coach.analysis import Difference, Option
from spades_env.agents.coach.outcomes import CardWins, Figure, NilBid, NilMade
from spades_env.cards import CARD_NAMES, NIL
from spades_env.game import View
from spades_env.wording import (
    LEFT,
    ME,
    Seats,
    contrast,
    happens,
    is_count,
    often,
    points_words,
)

_BAGS = ("bags", "their_bags")
_MANY_BAGS = 0.3
_LEAST_SHARE = 0.3  # of a gap in points, for a difference to be named as its cause or its drawback
_SOUND_NIL = 0.7  # A nil that succeeds less often than this is risky.
_HARDLY_SAFER, _A_LITTLE_SAFER = 0.05, 0.15
_WORTH_QUOTING = 0.03  # a gap between two chances


@dataclass(frozen=True)
class NamedOption:
    name: str  # as it reads after "with": "KH", "4" or "a look"
    option: Option


class Comparison:
    """The choice, `best`, against `other`. Methods return clauses, or None if there is none."""

    def __init__(self, view: View, seats: Seats, best: NamedOption, other: NamedOption) -> None:
        self.view, self.seats, self.best, self.other = view, seats, best, other
        option = other.option
        self._differences = [d for d in option.differences if d.is_clear or option.is_worse]

    @property
    def other_is_risky_nil(self) -> bool:
        """If so, the explanation is that nil's chance."""
        option = self.other.option
        return option.actions == (NIL,) and (option.nils_made[ME] or 0) < _SOUND_NIL

    def explanation(self) -> str | None:
        """What makes the choice better: a cause if there is one, or else the size of the gap."""
        if self.view.phase == "bidding":
            return self._between_bids() or self._main_cause() or self._gap()
        return self.card_cause() or self._gap()

    def card_cause(self) -> str | None:
        """An explanation that says how the choice of card gains, and not just by how much."""
        if self.other.option.cost <= 0 and self.other.option.points_cost <= 0:
            return None
        return self._main_cause() or self._trick_play()

    def merit(self) -> str | None:
        """What the other option does better."""
        for words, difference in self._clauses(for_best=False):
            if difference.figure not in _BAGS or self._bags_matter(difference):
                return words
        return None

    def drawback(self) -> str | None:
        """What the choice gives up for its gain, if that is enough for a player to wonder at."""
        gains = (d for _, d in self._clauses(for_best=True) if d.figure not in (*_BAGS, "tricks"))
        gain = next((difference.points for difference in gains), 0)
        for difference in self._differences:
            if difference.is_clear and _LEAST_SHARE * gain <= -difference.points < gain:
                return self._drawback_words(difference.figure)
        return None

    def _clauses(self, *, for_best: bool) -> Iterator[tuple[str, Difference]]:
        """The differences in one option's favour that the two forecasts bear out, with words."""
        sign = 1 if for_best else -1
        first, second = (self.best, self.other) if for_best else (self.other, self.best)
        for difference in self._differences:
            figure = difference.figure
            if sign * difference.points <= 0 or isinstance(figure, CardWins):
                continue
            if words := self._side_by_side(figure, sign * difference.lead, first, second):
                yield words, difference

    def _main_cause(self) -> str | None:
        """The difference worth most points, if it is enough to explain the gap."""
        option = self.other.option
        least = _LEAST_SHARE * (option.points_cost - option.points_noise / 2)
        largest_against = max((-d.points for d in self._differences if d.is_clear), default=0)
        for words, difference in self._clauses(for_best=True):
            is_bags = difference.figure in _BAGS
            if difference.figure == "tricks" or (is_bags and not self._bags_matter(difference)):
                continue
            if difference.points >= max(least, largest_against if is_bags else 0):
                return words
        return None

    def _bags_matter(self, bags: Difference) -> bool:
        """A player thinks of bags only in the play, when they are many or all else is settled."""
        best = self.best.option
        if self.view.phase != "playing" or best.nils_made[ME]:
            return False
        chances = (best.contract_made, best.opponents_set, *best.nils_made)
        in_doubt = any(_WORTH_QUOTING < (chance or 0) < 1 - _WORTH_QUOTING for chance in chances)
        return not in_doubt or abs(bags.lead) >= _MANY_BAGS

    def _trick_play(self) -> str | None:
        """A card that wins more often now than later, or later than now; or just more tricks."""
        best, other = self.best.option, self.other.option
        for difference in self._differences:
            if isinstance(difference.figure, CardWins) and difference.points > 0:
                card = difference.figure.action
                with_best, with_other = dict(best.cards_win)[card], dict(other.cards_win)[card]
                plays_it = card in best.actions
                now, kept = (with_best, with_other) if plays_it else (with_other, with_best)
                if with_best > with_other and (words := contrast(now, kept)):
                    takes = happens(CARD_NAMES[card], "takes a trick", words[0])
                    return f"played now, {takes}; kept, {words[1]}"
        clauses = self._clauses(for_best=True)
        return next((words for words, each in clauses if each.figure == "tricks"), None)

    def _gap(self) -> str | None:
        """How far the choice leads in points or, failing that, in the match."""
        best, other = self.best, self.other
        lead = best.option.points - other.option.points
        if lead >= max(other.option.points_noise, 1):
            gain = f"{self.seats.side(ME)} ends the hand {points_words(lead)} better off on average"
            return f"with {best.name}, {gain} than with {other.name}"
        if other.option.cost > max(other.option.cost_noise, _WORTH_QUOTING):
            return self._side_by_side("win_chance", 1, best, other)
        return None

    def _between_bids(self) -> str | None:
        best, other = self.best.option, self.other.option
        if other.actions == (NIL,):
            return nil_chance(self.other, too_low=True) if self.other_is_risky_nil else None
        if best.actions == (NIL,) or self.view.hand is None:
            return self._gap()
        safer = (other.contract_made or 0) - (best.contract_made or 0)
        if other.actions > best.actions:
            if safer > -_WORTH_QUOTING:
                return None
            return self._side_by_side("contract_made", 1, self.best, self.other)
        if cause := self._main_cause():
            return cause
        if safer >= _A_LITTLE_SAFER or self.view.rules.overtrick_points >= 10:
            return None
        how = "hardly any" if safer < _HARDLY_SAFER else "only a little"
        return f"a bid of {self.other.name} is {how} safer, and scores less for the same tricks"

    def _side_by_side(
        self, figure: Figure, lead: float, first: NamedOption, second: NamedOption
    ) -> str | None:
        """`with KH, ...; with 4H, ...`, if the two forecasts differ in the direction of `lead`."""
        one, other = _forecast(first.option, figure), _forecast(second.option, figure)
        if (one - other) * lead <= 0:
            return None
        if figure in (*_BAGS, "tricks"):
            if abs(one - other) < 0.1:
                return None
            ours, theirs = f"{self.seats.side(ME)} takes", f"{self.seats.pair(LEFT)} take"
            takes = theirs if figure == "their_bags" else ours
            noun = "tricks" if figure == "tricks" else "bags"
            clauses = f"{takes} {one:.1f} {noun} on average", f"{other:.1f}"
        elif words := contrast(one, other):
            clauses = happens(*self._event(figure), words[0]), words[1]
        else:
            return None
        return f"with {first.name}, {clauses[0]}; with {second.name}, {clauses[1]}"

    def _event(self, figure: Figure) -> tuple[str, str]:
        """The subject and the predicate that say that `figure` happens."""
        seats = self.seats
        if isinstance(figure, NilMade):
            return f"{seats.whose(figure.seat)} nil", "survives"
        if isinstance(figure, NilBid):
            nil = "nil" if self.view.looked[figure.seat] else "blind nil"
            return seats.name(figure.seat), f"{seats.verb(figure.seat, 'bid', 'bids')} {nil}"
        ours, theirs = seats.side(ME), seats.pair(LEFT)
        events: dict[Figure, tuple[str, str]] = {
            "contract_made": (ours, "makes its contract"),
            "opponents_set": (f"{theirs} are", "set"),
            "bag_penalty": (ours, "pays the bag penalty"),
            "their_bag_penalty": (theirs, "pay the bag penalty"),
            "win_chance": (ours, "wins the match"),
            "goes_out": (ours, "wins the match this very hand"),
            "they_go_out": (theirs, "win the match this very hand"),
        }
        return events[figure]

    def _drawback_words(self, figure: Figure) -> str | None:
        if isinstance(figure, NilMade):
            loss = "smaller chance of breaking" if figure.seat % 2 else "added risk to"
            return f"the {loss} {self.seats.whose(figure.seat)} nil"
        drawbacks: dict[Figure, str] = {
            "contract_made": "the added risk to the contract",
            "opponents_set": "the smaller chance of a set",
            "bag_penalty": "the added risk of the bag penalty",
        }
        return drawbacks.get(figure)


def _forecast(option: Option, figure: Figure) -> float:
    match figure:
        case NilMade(seat):
            return option.nils_made[seat] or 0.0
        case NilBid(seat):
            return option.nils_to_come[seat] or 0.0
        case CardWins(action):
            return dict(option.cards_win)[action]
    return getattr(option, figure) or 0.0


def nil_chance(nil: NamedOption, *, too_low: bool = False) -> str:
    """`a nil here survives 6 times in 10`, with an `only` if that is `too_low`."""
    how_often = often(nil.option.nils_made[ME] or 0)
    verb = "survives only" if too_low and is_count(how_often) else "survives"
    return happens(f"a {nil.name} here", verb, how_often)
