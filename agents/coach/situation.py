"""The position as a player would describe it, and an `Idea`: a technique that is found in it."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from spades_env._core.bits import SPADES, SUIT_CARDS, SUIT_OF
from spades_env._core.knowledge import unseen_cards
from spades_env.agents.bots.standard import sure_trumps
from spades_env.agents.coach.analysis import Analysis, Option
from spades_env.agents.coach.outcomes import Figure, NilMade
from spades_env.cards import NIL, SUIT_NAMES
from spades_env.game import View
from spades_env.game_start import card_slot
from spades_env.notation import parse_card
from spades_env.position import Play, card_names
from spades_env.wording import LEFT, ME, Seats

HONOURS = 2  # A card with at most this many above it, in other hands, may well take a trick.

_LOW = 3  # A card is low if it beats at most this many of those still out.
_HOPELESS_NIL = 0.02
_MANY_BAGS = 4  # short of the penalty


@dataclass(frozen=True)
class Inference:
    """A statement about the hidden cards, with its evidence."""

    statement: str
    probability: float


@dataclass(frozen=True)
class Idea:
    """A move as an example of a technique.

    Attributes:
        technique: A key of `TECHNIQUES`.
        headline: The advice in a few words, such as `Cover North's nil`.
        detail: How this move does that. It must also read well without the headline.
        aims: The forecasts that the technique is meant to improve.
        inference: What it relies on, if that is not in plain sight.
    """

    technique: str
    headline: str
    detail: str
    aims: tuple[Figure, ...]
    inference: Inference | None = None

    @property
    def nil(self) -> int | None:
        """The seat whose nil it is about, if any."""
        return next((aim.seat for aim in self.aims if isinstance(aim, NilMade)), None)

    @property
    def sentence(self) -> str:
        return f"{self.headline}: {self.detail}."


@dataclass(frozen=True)
class Reason:
    text: str  # one or two sentences
    technique: str | None = None  # a key of `TECHNIQUES`
    inference: Inference | None = None  # the one that the text relies on


class Situation:
    """Seat 0's view and its analysis. A card is a name, and lists of cards run from low to high.

    Functions call it `at`, for "at this table". The members under "Words" give parts of sentences,
    in the second person or the third: `at.we` is "your side", or "West's side".

    Attributes:
        to_come: The seats that have yet to play to this trick, after the mover.
        led: The suit that was led, or None if the mover leads.
        winner: The seat that is winning the trick so far, or None likewise.
        top: The card with which it is winning.
        tricks_left: Including this one.
    """

    def __init__(self, view: View, analysis: Analysis, seats: Seats) -> None:
        self.view, self.analysis, self.seats, self.rules = view, analysis, seats, view.rules
        self.choice = analysis.options[0]
        self.hand, self.trick = view.hand or [], view.trick
        self.unseen = card_names(view._table, unseen_cards(view._table, ME))
        self.legal = [card for card in self.hand if parse_card(card) in view.legal_actions]
        self.to_come = list(range(1, 4 - len(self.trick)))
        self.led = self.suit(self.trick[0][1]) if self.trick else None
        self.winner: int | None = self.best_play(self.trick)[0] if self.trick else None
        self.top = self.best_play(self.trick)[1] if self.trick else ""
        self.tricks_left = 13 - sum(view.tricks)
        self._chances = self.card_chances(self.choice)

    # Cards

    def slot(self, card: str) -> int:
        return card_slot(self.rules, card)

    def suit(self, card: str) -> int:
        return int(SUIT_OF[self.slot(card)])

    def beats(self, card: str, other: str) -> bool:
        is_in_play = self.suit(card) in (self.suit(other), SPADES)
        return is_in_play and self.slot(card) > self.slot(other)

    def best_play(self, trick: list[Play]) -> Play:
        best = trick[0]
        for play in trick[1:]:
            best = play if self.beats(play[1], best[1]) else best
        return best

    def held(self, suit: int) -> list[str]:
        return [card for card in self.hand if self.suit(card) == suit]

    def still_out(self, suit: int) -> list[str]:
        return [card for card in self.unseen if self.suit(card) == suit]

    def out_above(self, card: str) -> list[str]:
        """The higher cards of its suit that other seats hold."""
        return [other for other in self.still_out(self.suit(card)) if self.beats(other, card)]

    def is_master(self, card: str) -> bool:
        return not self.out_above(card)

    def is_low(self, card: str) -> bool:
        beaten = len(self.still_out(self.suit(card))) - len(self.out_above(card))
        return beaten <= min(_LOW, len(self.out_above(card)))

    @property
    def sure_spades(self) -> int:
        """The tricks that the mover's spades must take."""
        return sure_trumps(self.view._table, self.view._table["hands"][ME])

    def option(self, card: str) -> Option:
        return self.analysis.option(parse_card(card))

    def are_equal_later(self, card: str, other: str) -> bool:
        """Whether no card that is still out ranks between them, so either is as good to keep."""
        return self.suit(card) == self.suit(other) and self.out_above(card) == self.out_above(other)

    def higher(self, card: str) -> list[str]:
        """The mover's cards above this one in its suit, leaving out those that are equal later."""
        return [other for other in self._unequal(card) if self.beats(other, card)]

    def lower(self, card: str) -> list[str]:
        return [other for other in self._unequal(card) if self.beats(card, other)]

    def _unequal(self, card: str) -> list[str]:
        return [own for own in self.held(self.suit(card)) if not self.are_equal_later(card, own)]

    def card_chances(self, option: Option) -> dict[str, float]:
        """The chance that each card in the hand takes a trick, now or later, after an option.

        It is an accident which of two touching cards the rollouts win with, so the higher one is
        given the higher chance.
        """
        found = dict(option.cards_win)
        chances: dict[str, float] = {}
        for _, run in groupby(self.hand, lambda card: (self.suit(card), self.out_above(card))):
            cards = list(run)
            chances |= zip(cards, sorted(found[parse_card(c)] for c in cards), strict=True)
        return chances

    def chance_to_win(self, card: str) -> float:
        """After the coach's own move."""
        return self._chances[card]

    # The trick

    def wins(self, card: str) -> bool:
        """Whether the card would be winning the trick so far, as any lead would."""
        return not self.trick or self.beats(card, self.top)

    def follows(self, card: str) -> bool:
        return self.suit(card) == self.led

    def ruffs(self, card: str) -> bool:
        return bool(self.trick) and not self.follows(card) and self.wins(card)

    def discards(self, card: str) -> bool:
        return bool(self.trick) and self.suit(card) not in (self.led, SPADES)

    @property
    def can_win(self) -> bool:
        return any(map(self.wins, self.legal))

    def is_void(self, seat: int, suit: int) -> bool:
        """Whether another seat has shown that it is out of the suit."""
        return bool(self.view._table["lacks"][seat] & SUIT_CARDS[suit])

    # Nils and contracts. A seat stands for its side where a side is meant.

    def has_nil(self, seat: int) -> bool:
        """Whether the seat's nil is unbroken, and some move leaves it a real chance."""
        chances = (option.nils_made[seat] or 0 for option in self.analysis.options)
        return self.view.bids[seat] == 0 and max(chances) > _HOPELESS_NIL

    def needs(self, seat: int) -> int:
        """The tricks that a side is short of its contract."""
        return max(self.view.contracts[seat % 2] - self.view.counted_tricks[seat % 2], 0)

    def tricks_count(self, seat: int) -> bool:
        """Whether the seat's tricks count towards its side's contract, as a nil's may not."""
        return self.view.bids[seat] != 0 or self.rules.nil_tricks_help

    def bags_now(self, seat: int) -> int:
        """A side's bags, with those that it has taken in this hand."""
        side, view = seat % 2, self.view
        spare = max(view.counted_tricks[side] - view.contracts[side], 0)
        return view.bags[side] + spare + sum(view.tricks[side::2]) - view.counted_tricks[side]

    def is_near_penalty(self, seat: int) -> bool:
        bags = self.bags_now(seat)
        return self.rules.bag_penalty and bags > 0 and 0 < self.rules.bag_limit - bags <= _MANY_BAGS

    def is_fighting(self, seat: int) -> bool:
        """Whether a side is short of its contract, and can still make it."""
        return 0 < self.needs(seat) <= self.tricks_left

    @property
    def bid(self) -> int:
        """The coach's bid, in tricks."""
        return self.analysis.action - NIL

    # Words

    @property
    def my(self) -> str:
        return self.seats.whose(ME)

    @property
    def we(self) -> str:
        return self.seats.side(ME)

    @property
    def they(self) -> str:
        return self.seats.pair(LEFT)

    @property
    def top_words(self) -> str:
        assert self.winner is not None
        return f"{self.seats.whose(self.winner)} {self.top}"

    def nil_words(self, seat: int) -> str:
        return f"{self.seats.whose(seat)} nil"

    def says(self, seat: int, with_you: str, with_name: str) -> str:
        """A seat's name, and the form of a verb that goes with it."""
        return f"{self.seats.name(seat)} {self.seats.verb(seat, with_you, with_name)}"

    def out_words(self, seat: int, suit: int) -> str:
        return f"{self.says(seat, 'are', 'is')} out of {SUIT_NAMES[suit]}"

    def suit_word(self, card: str) -> str:
        """Like `heart`."""
        return SUIT_NAMES[self.suit(card)][:-1]

    def tops_words(self, card: str) -> str:
        """For a master card."""
        if not self.still_out(self.suit(card)):
            return f"nobody else has a {self.suit_word(card)}"
        return f"{card} tops every {self.suit_word(card)} still out"

    def play_words(self, card: str) -> str:
        """An instruction to play the card, which says what it does to the trick."""
        if not self.trick:
            return f"lead {card}"
        if self.ruffs(card):
            return f"{'overruff' if self.suit(self.top) == SPADES else 'ruff'} with {card}"
        if self.wins(card):
            return f"go over {self.top_words} with {card}"
        if self.discards(card):
            return f"throw {card}"
        return f"stay under {self.top_words} with {card}"


CardTest = Callable[[Situation, str], Idea | None]  # the idea that a legal card is an example of
