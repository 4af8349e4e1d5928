"""The coach's reasons: what a card does at the table, and why one move is better than another."""

from collections.abc import Sequence

from spades_env._core.bits import FIRST_TRUMP, SUIT_OF, TRUMPS, above, beating, below, suit_cards
from spades_env._core.knowledge import unseen_cards
from spades_env._core.moves import legal_moves, move_of
from spades_env.agents.coach.analysis import MISTAKE, Analysis, Option
from spades_env.agents.coach.contrasts import Comparison, NamedOption, nil_chance
from spades_env.agents.coach.outcomes import after_move, possible_winners
from spades_env.cards import CARD_NAMES, LOOK, NIL, SUIT_NAMES
from spades_env.game import View
from spades_env.position import card_names
from spades_env.wording import (
    LEFT,
    ME,
    PARTNER,
    RIGHT,
    Seats,
    choice_words,
    happens,
    listed,
    named_sentence,
    often,
)

_MOST_NAMED = 3  # options in one sentence
_SAME_POINTS, _SAME_CHANCE = 2.0, 0.004  # A player would not care about smaller costs.
_CLOSE_POINTS = 12
_TEMPTING_NIL = 0.35  # A nil that succeeds this often is worth explaining away.


class Reasons:
    """Sentences about seat 0's `view`. They say nothing that `analysis` does not hold."""

    def __init__(self, view: View, analysis: Analysis, seats: Seats) -> None:
        self.view, self.analysis, self.seats = view, analysis, seats
        self._choice, *others = analysis.options
        self._others = sorted(others, key=lambda option: -option.policy_prob)

    def for_choice(self, action: int) -> str:
        """The reason for the hint, or for a card that is equivalent to it."""
        if not self._others:
            return self._no_choice()
        best = self._named(action)
        if self.view.phase == "bidding":
            return _joined(*self._for_bid(best))
        return _joined(self._card_fact(action), *self._for_card(best))

    def against(self, action: int) -> str:
        """Why the choice is better than `action`, which is another option."""
        best, other = self._named(self.analysis.action), self._named(action)
        if _is_as_good(other.option) and self.view.phase != "bidding":
            return f"{other.name} does about as well as {best.name}."
        return self._explained(best, other) or _unexplained(best, [other])

    def for_move(self, action: int) -> str:
        """What can be said for any legal move, and how it compares with the choice."""
        if action in self._choice.actions:
            return self.for_choice(action)
        best, made = self._named(self.analysis.action), self._named(action)
        comparison = self._compare(best, made)
        fact = _as_sentence(nil_chance(made)) if action == NIL else self._card_fact(action)
        merit = _as_sentence(comparison.merit())
        if not made.option.is_worse:
            close = f"The coach would choose {best.name}, but it is too close to call."
            return _joined(fact, merit, close)
        explanation = _as_sentence(comparison.explanation())
        if comparison.other_is_risky_nil:  # The explanation would repeat the fact.
            return f"{explanation} The coach prefers {best.name}."
        return _joined(fact, merit, f"The coach prefers {best.name}.", explanation)

    def _named(self, action: int) -> NamedOption:
        name = "a look" if action == LOOK else choice_words(self.view, action)
        return NamedOption(name, self.analysis.option(action))

    def _compare(self, best: NamedOption, other: NamedOption) -> Comparison:
        return Comparison(self.view, self.seats, best, other)

    def _card_fact(self, action: int) -> str:
        if action >= NIL:
            return ""
        return _CardFact(self.view, self.analysis.option(action), action, self.seats).sentence()

    def _no_choice(self) -> str:
        actions = self._choice.actions
        if len(actions) == 1:
            return "The rules allow nothing else."
        cards = listed([CARD_NAMES[action] for action in reversed(actions)])
        return f"{cards} are equals here: no card that matters ranks between them."

    def _explained(self, best: NamedOption, other: NamedOption) -> str | None:
        comparison = self._compare(best, other)
        if (explanation := comparison.explanation()) is None:
            return None
        option = other.option
        is_close = option.cost < MISTAKE and option.points_cost < _CLOSE_POINTS
        doubt = "It is close" if is_close else "It is hard to be sure"
        said = _as_sentence(explanation) if option.is_worse else f"{doubt}, but {explanation}."
        drawback = comparison.drawback() if self.view.phase != "bidding" else None
        return f"{said} That outweighs {drawback}." if drawback else said

    def _for_card(self, best: NamedOption) -> list[str]:
        """Compare with the most tempting other card, preferring one that loses for a cause."""
        others = [self._named(option.actions[0]) for option in self._others]
        as_good = [other for other in others if _is_as_good(other.option)]
        rivals = [other for other in others if other not in as_good]
        if not rivals:
            return ["It hardly matters: every card comes out about the same."]
        rivals.sort(key=lambda rival: not self._compare(best, rival).card_cause())
        explained = next(filter(None, (self._explained(best, rival) for rival in rivals)), None)
        if explained is None:
            return [_unexplained(best, [o for o in others if not o.option.is_worse] or others)]
        names = [other.name for other in as_good[:_MOST_NAMED]]
        return [explained, f"{listed(names, 'or')} does about as well." if names else ""]

    def _for_bid(self, best: NamedOption) -> list[str]:
        """Compare with the bids on either side, and with nil if that is tempting."""
        analysis = self.analysis
        action, others = analysis.action, [option.actions[0] for option in analysis.options[1:]]
        bids = [bid for bid in (action + 1, action - 1) if bid in others and bid != NIL]
        safer = [b for b in others if NIL < b < action and not _is_gamble(analysis.option(b))]
        is_gamble = bool(safer) and self.view.hand is not None and _is_gamble(self._choice)
        if is_gamble:
            bids = safer[:1]
        elif action == NIL or not bids:
            bids = others[:1]
        elif NIL in others and (analysis.option(NIL).nils_made[ME] or 0) >= _TEMPTING_NIL:
            bids = [NIL, bids[0]]
        rivals = [self._named(bid) for bid in bids]
        close = [rival for rival in rivals if not rival.option.is_worse]

        clauses = [nil_chance(best)] if action == NIL else []
        clauses += filter(None, (self._compare(best, rival).explanation() for rival in rivals))
        said = [*map(_as_sentence, clauses)] or [_unexplained(best, close or rivals)]
        if is_gamble:
            how_often = often(best.option.contract_made or 0)
            made = happens(self.seats.side(ME), "makes its contract", how_often)
            said.append(f"It is a gamble: {made}.")
        if clauses and close:
            names = listed([rival.name for rival in close], "or")
            said.append(f"It could be just as good to choose {names}.")
        return said


def _is_gamble(option: Option) -> bool:
    return (option.contract_made or 0) < 0.5


def _is_as_good(option: Option) -> bool:
    small = abs(option.points_cost) < _SAME_POINTS and abs(option.cost) < _SAME_CHANCE
    return small and not option.is_worse and not any(d.is_clear for d in option.differences)


def _unexplained(best: NamedOption, others: Sequence[NamedOption]) -> str:
    """Either all of `others` are clearly worse than the choice, or none of them is."""
    names = [other.name for other in others[:_MOST_NAMED]]
    if others[0].option.is_worse:
        return f"No one thing decides, but {best.name} comes out ahead of {listed(names)}."
    return f"It is too close to call between {listed([best.name, *names])}."


def _as_sentence(clause: str | None) -> str:
    """For a clause that does not start with a player's name, which would keep its own case."""
    return f"{clause[0].upper()}{clause[1:]}." if clause else ""


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


class _CardFact:
    """What a legal card of seat 0 does at the table, in one sentence."""

    def __init__(self, view: View, option: Option, action: int, seats: Seats) -> None:
        self.view, self.table, self.option, self.seats = view, view._table, option, seats
        self.action, self.name, self.slot = action, CARD_NAMES[action], move_of(self.table, action)
        self.suit_plural = SUIT_NAMES[SUIT_OF[self.slot]]
        self.suit_singular = self.suit_plural[:-1]

    def sentence(self) -> str:
        if self.view.phase == "exchange":
            return named_sentence(f"{self.name} {rank}") if (rank := self._rank()) else ""
        if not self.view.trick:
            return named_sentence(self._as_lead())
        wins = beating(self.table["best_card"]) >> self.slot & 1
        return named_sentence(self._as_winner() if wins else self._as_loser())

    def _rank(self) -> str | None:
        """`is your lowest heart`. None for a middle card, or if the whole suit is equivalent."""
        hand = int(self.table["hands"][ME])
        higher, lower = hand & above(self.slot), hand & below(self.slot)
        if (higher and lower) or (higher | lower).bit_count() == len(self.option.actions) - 1 > 0:
            return None
        rank = "lowest" if higher else "highest" if lower else "only"
        return f"is {self.seats.whose(ME)} {rank} {self.suit_singular}"

    def _winning_card(self) -> str:
        [card] = card_names(self.table, 1 << int(self.table["best_card"]))
        return f"{self.seats.whose(self.table['best_seat'])} {card}"

    def _takes_trick(self, subject: str) -> str:
        if len(self.view.trick) == 3:
            return f"{subject} takes the trick"
        if possible_winners(after_move(self.view, self.action)[0]) == {ME}:
            return f"{subject} is sure to take the trick"
        return happens(subject, "takes the trick", often(self.option.takes_trick or 0))

    def _as_lead(self) -> str:
        unseen, suit = unseen_cards(self.table, ME), suit_cards(self.slot)
        if not unseen & suit:
            return self._takes_trick(f"{self.name} is in a suit that nobody else holds, and")
        is_top = not unseen & above(self.slot)
        rank = f"tops every {self.suit_singular} still out" if is_top else self._rank()
        voids = [seat for seat in (PARTNER, LEFT, RIGHT) if self.table["lacks"][seat] & suit]
        if not voids or (is_top and suit == TRUMPS):
            return self._takes_trick(f"{self.name} {rank}, and" if rank else self.name)
        names = listed([self.seats.name(seat) for seat in voids])
        verb = self.seats.verb(voids[0], "are", "is") if len(voids) == 1 else "are"
        start = f"{self.name} {rank}" if rank else self._takes_trick(self.name)
        return f"{start}, and {names} {verb} out of {self.suit_plural}"

    def _as_winner(self) -> str:
        table = self.table
        if self.slot >= FIRST_TRUMP and table["led"] != TRUMPS:
            verb = "overtrumps" if table["best_card"] >= FIRST_TRUMP else "trumps"
        else:
            verb = "overtakes" if table["best_seat"] == PARTNER else "beats"
        winners = legal_moves(table) & beating(table["best_card"])
        if winners & above(self.slot) and not winners & below(self.slot):
            verb = f"is {self.seats.whose(ME)} cheapest card that {verb}"
        return self._takes_trick(f"{self.name} {verb} {self._winning_card()}, and")

    def _as_loser(self) -> str:
        table, seats, rank, target = self.table, self.seats, self._rank(), self._winning_card()
        legal, winning_seat = legal_moves(table), int(table["best_seat"])
        losers = legal & ~beating(table["best_card"])
        follows = table["led"] >> self.slot & 1
        on_nil = (table["bids"] == 0) & (table["tricks"] == 0)
        if follows and losers & below(self.slot) and not losers & above(self.slot):
            return f"{self.name} is {seats.whose(ME)} highest card that stays under {target}"
        if winning_seat == PARTNER and not on_nil[ME]:
            state = f"{target} is winning the trick"
        elif losers == legal and not (on_nil[ME] or on_nil[winning_seat]):
            state = f"{seats.name(ME)} cannot beat {target}"
        else:
            verb = "stays under" if follows or self.slot >= FIRST_TRUMP else "is a discard under"
            state = f"{self.name} {verb} {target}"
            return f"{state}, and {rank}" if rank and not follows else state
        return f"{state}, and {self.name} {rank}" if rank else state
