"""Checks what the coach says against the position, with none of the engine's or the coach's code.

A sentence of no known form is a failure too, so a new kind of statement cannot go unchecked.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

NAMES = ("You", "West", "North", "East")

_SUITS = {"club": "C", "diamond": "D", "heart": "H", "spade": "S"}
_TOP_TRUMPS = {"standard": [], "jokers": ["LJ", "BJ"], "jjdd": ["2S", "2D", "LJ", "BJ"]}
_LEFT_OUT = {"standard": [], "jokers": ["2D", "2C"], "jjdd": ["2C", "2H"]}
_SLOTS = {
    "CARD": r"[2-9TJQKA][CDHS]|[LB]J",
    "MOVE": r"[2-9TJQKA][CDHS]|[LB]J|\d+|nil|blind nil|a look",
    "LIST": r"(?:[2-9TJQKA][CDHS]|[LB]J|\d+|nil|blind nil|a look|, | or | and )+",
    "WHO": r"[Yy]ou|West|North|East",
    "WHOSE": r"[Yy]our|West's|North's|East's",
    "SUIT": "|".join(_SUITS),
    "OFTEN": r"(?:almost )?(?:always|never)|\d+ (?:times? )?in 100?",
    "FIGURE": r"\d+(?:\.\d)?",
    "TEXT": r".+?",
}
Test = Callable[..., bool]
_FORMS: list[tuple[re.Pattern[str], Test]] = []


def form(*templates: str) -> Callable[[Test], Test]:
    """Register a test for statements of these forms. It is given what fills their slots."""

    def register(test: Test) -> Test:
        for template in templates:
            pattern = re.sub(r"[A-Z]{3,}", lambda slot: f"({_SLOTS[slot[0]]})", template)
            _FORMS.append((re.compile(pattern), test))
        return test

    return register


class Position:
    """What the mover knows, and the analysis. `card` is the one that a sentence is about."""

    def __init__(self, view: Any, options: dict[str, Any], best: str) -> None:
        self.view, self.options, self.best, self.card = view, options, best, ""
        self.hand, self.trick, self.top = view.hand or [], view.trick, _TOP_TRUMPS[view.rules.deck]
        deck = {rank + suit for rank in "23456789TJQKA" for suit in "CDHS"} | set(self.top)
        played = {card for _, card in view.plays}
        self.out = deck - set(_LEFT_OUT[view.rules.deck]) - played - set(self.hand)
        self.legal = [card for card in self.hand if card in options]

    def suit(self, card: str) -> str:
        return "S" if card in self.top else card[1]

    def rank(self, card: str) -> int:
        return 13 + self.top.index(card) if card in self.top else "23456789TJQKA".index(card[0])

    def beats(self, card: str, other: str) -> bool:
        if self.suit(card) == self.suit(other):
            return self.rank(card) > self.rank(other)
        return self.suit(card) == "S"

    def winning(self) -> tuple[int, str]:
        best = self.trick[0]
        for play in self.trick[1:]:
            best = play if self.beats(play[1], best[1]) else best
        return best

    def is_winning(self, whose: str, card: str) -> bool:
        return self.winning() == (seat_of(whose), card)

    def is_void(self, seat: int, suit: str) -> bool:
        """Whether it has shown out, or has played a spade that only a hand of spades may."""
        plays, rules, broken = self.view.plays, self.view.rules, False
        for place, (player, card) in enumerate(plays):
            led, own = self.suit(plays[place - place % 4][1]), self.suit(card)
            early_lead = place % 4 == 0 and not broken and not rules.lead_spades_anytime
            early_throw = place < 4 and led != "S" and not rules.trump_first_trick
            only_spades = own == "S" and (early_lead or early_throw)
            if player == seat and (suit == led != own or (only_spades and suit != "S")):
                return True
            broken |= own == "S" and (led != "S" or rules.forced_lead_breaks)
        return False

    def place(self, name: str) -> int:
        return (seat_of(name) - self.view.seat) % 4


def seat_of(name: str) -> int:
    return 0 if name.lower().startswith("you") else NAMES.index(name.removesuffix("'s"))


def is_true(at: Position, statement: str) -> bool:
    return any(
        test(at, *found.groups())
        for pattern, test in _FORMS
        if (found := pattern.fullmatch(statement))
    )


def untruths(at: Position, reason: str) -> Iterator[str]:
    """The sentences of `reason` that are false, or of no known form."""
    for sentence in re.split(r"(?<=\.) ", reason):
        at.card = next(iter(re.findall(rf"^(?:{_SLOTS['CARD']})", sentence)), "")
        if not sentence.endswith(".") or not is_true(at, sentence[:-1]):
            yield sentence


def means(words: str, chance: float | None) -> bool:
    if chance is None:
        return False
    if figures := re.findall(r"\d+", words):
        times, out_of = map(int, figures)
        return 0 < chance < 1 and abs(times - min(max(chance * out_of, 1), out_of - 1)) <= 0.501
    likelihood = chance if words.endswith("always") else 1 - chance
    return 0.9499 <= likelihood < 1 if words.startswith("almost") else likelihood == 1


@form("TEXT, and TEXT")
def both(at: Position, first: str, second: str) -> bool:
    return is_true(at, first) and (is_true(at, second) or is_true(at, f"{at.card} {second}"))


@form("CARD is WHOSE (lowest|highest|only) SUIT")
def ranks(at: Position, card: str, whose: str, rank: str, suit: str) -> bool:
    cards = sorted((held for held in at.hand if at.suit(held) == _SUITS[suit]), key=at.rank)
    named = {"lowest": cards[:1], "highest": cards[-1:], "only": cards}[rank]
    return at.place(whose) == 0 and named == [card] and (rank == "only" or len(cards) > 1)


@form("CARD tops every SUIT still out")
def is_master(at: Position, card: str, suit: str) -> bool:
    out = [other for other in at.out if at.suit(other) == _SUITS[suit]]
    return at.suit(card) == _SUITS[suit] and bool(out) and all(at.beats(card, o) for o in out)


@form("CARD is in a suit that nobody else holds")
def is_alone(at: Position, card: str) -> bool:
    return all(at.suit(other) != at.suit(card) for other in at.out)


@form("TEXT (is|are) out of SUITs")
def are_void(at: Position, who: str, verb: str, suit: str) -> bool:
    names = re.split(", | and ", who)
    if not all(re.fullmatch(_SLOTS["WHO"], name) for name in names):
        return False
    agrees = (verb == "is") == (len(names) == 1 and seat_of(who) != 0)
    return agrees and all(at.is_void(seat_of(name), _SUITS[suit]) for name in names)


@form("CARD (beats|overtakes|trumps|overtrumps) WHOSE CARD")
def goes_over(at: Position, card: str, verb: str, whose: str, other: str) -> bool:
    if at.suit(card) != at.suit(at.trick[0][1]):
        right = "overtrumps" if at.suit(other) == "S" else "trumps"
    else:
        right = "overtakes" if at.place(whose) == 2 else "beats"
    return at.is_winning(whose, other) and at.beats(card, other) and verb == right


@form(r"CARD is WHOSE cheapest card that (\w+) WHOSE CARD")
def is_cheapest(at: Position, card: str, mine: str, verb: str, whose: str, other: str) -> bool:
    winners = sorted((held for held in at.legal if at.beats(held, other)), key=at.rank)
    return at.place(mine) == 0 and winners[0] == card and goes_over(at, card, verb, whose, other)


@form("CARD is a discard under WHOSE CARD")
def is_discard(at: Position, card: str, whose: str, other: str) -> bool:
    return at.suit(card) not in ("S", at.suit(at.trick[0][1])) and at.is_winning(whose, other)


@form("CARD stays under WHOSE CARD")
def stays_under(at: Position, card: str, whose: str, other: str) -> bool:
    return at.is_winning(whose, other) and not at.beats(card, other)


@form("CARD is WHOSE highest card that stays under WHOSE CARD")
def is_highest_loser(at: Position, card: str, mine: str, whose: str, other: str) -> bool:
    highest = max((held for held in at.legal if not at.beats(held, other)), key=at.rank)
    return at.place(mine) == 0 and highest == card and at.is_winning(whose, other)


@form("WHO cannot beat WHOSE CARD")
def cannot_beat(at: Position, who: str, whose: str, other: str) -> bool:
    beaten = any(at.beats(card, other) for card in at.legal)
    return at.place(who) == 0 and at.is_winning(whose, other) and not beaten


form("WHOSE CARD is winning the trick")(Position.is_winning)


@form("CARD takes the trick")
def takes(at: Position, card: str) -> bool:
    return len(at.trick) == 3 and at.beats(card, at.winning()[1])


@form("CARD is sure to take the trick")
def is_sure(at: Position, card: str) -> bool:
    later = [(at.view.seat + place) % 4 for place in range(1, 4 - len(at.trick))]
    higher = {at.suit(other) for other in at.out if at.beats(other, card)}
    is_safe = all(at.is_void(seat, suit) for seat in later for suit in higher)
    return is_safe and (not at.trick or at.beats(card, at.winning()[1]))


@form("CARD takes the trick OFTEN", "CARD OFTEN takes the trick")
def may_take(at: Position, card: str, often: str) -> bool:
    return means(often, at.options[card].takes_trick)


@form("The rules allow nothing else")
def is_forced(at: Position) -> bool:
    return len(at.options) == 1


@form("LIST are equals here: no card that matters ranks between them")
def are_equals(at: Position, listed: str) -> bool:
    cards = sorted(re.findall(_SLOTS["CARD"], listed), key=at.rank)
    rivals = at.out | {at.winning()[1]} if at.trick else at.out
    between = [r for r in rivals if at.beats(r, cards[0]) and at.beats(cards[-1], r)]
    return len(set(map(at.suit, cards))) == 1 and set(cards) == set(at.legal) and not between
