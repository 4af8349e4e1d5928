"""Checks each sentence of a reason against the position and the analysis.

It shares no code with the engine or the coach. Each `form` is a template for one kind of statement,
with a test of its truth. A sentence of no known form fails, so no new kind can go unchecked.
The forms are in `card_facts` and `forecast_facts`.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

NAMES = ("You", "West", "North", "East")

SUITS = {"club": "C", "diamond": "D", "heart": "H", "spade": "S"}
_TOP_TRUMPS = {"standard": [], "jokers": ["LJ", "BJ"], "jjdd": ["2S", "2D", "LJ", "BJ"]}
_LEFT_OUT = {"standard": [], "jokers": ["2D", "2C"], "jjdd": ["2C", "2H"]}
_SLOTS = {
    "CARD": r"[2-9TJQKA][CDHS]|[LB]J",
    "MOVE": r"[2-9TJQKA][CDHS]|[LB]J|\d+|nil|blind nil|a look",
    "LIST": r"(?:[2-9TJQKA][CDHS]|[LB]J|\d+|nil|blind nil|a look|, | or | and )+",
    "WHO": r"[Yy]ou|West|North|East",
    "WHOSE": r"[Yy]our|West's|North's|East's",
    "SUIT": "|".join(SUITS),
    "OFTEN": r"(?:almost )?(?:always|never)|\d+ (?:times? )?in 100?",
    "PAIR": r"(?:[Yy]ou|West|North|East) and (?:West|North|East)",
    "FIGURE": r"\d+(?:\.\d)?",
    "TEXT": r".+?",
}
_JOINTS = re.compile(r", (?:and|but|so) |[:;,] ")
Test = Callable[..., bool]
_FORMS: list[tuple[re.Pattern[str], Test]] = []


def _either_case(letter: re.Match[str]) -> str:
    return f"[{letter[0]}{letter[0].upper()}]"


def form(*templates: str) -> Callable[[Test], Test]:
    """Register a test for these templates. It is passed what fills their capitalised slots."""

    def register(test: Test) -> Test:
        for template in templates:
            pattern = re.sub(r"[A-Z]{3,}", lambda slot: f"({_SLOTS[slot[0]]})", template)
            _FORMS.append((re.compile(re.sub("^[a-z]", _either_case, pattern)), test))
        return test

    return register


class Evidence:
    """What the mover knows, and the analysis.

    Attributes:
        options: By the name of each legal move.
        best: The coach's move.
        asked: The move that the coach was asked about.
        sentence: The one that is being checked.
        card: The one of those two moves that it is about.
    """

    def __init__(self, view: Any, options: dict[str, Any], best: str, holdings: Any) -> None:
        self.view, self.options, self.holdings = view, options, holdings
        self.best = self.asked = self.card = best
        self.sentence = ""
        self.choice, self.side = options[best], view.seat % 2
        self.hand, self.trick, self.top = view.hand or [], view.trick, _TOP_TRUMPS[view.rules.deck]
        deck = {rank + suit for rank in "23456789TJQKA" for suit in "CDHS"} | set(self.top)
        played = {card for _, card in view.plays}
        keeps_2d = view.rules.deck == "jokers" and view.rules.red_two_out == "hearts"
        self.out = (
            deck - set(_LEFT_OUT["jjdd" if keeps_2d else view.rules.deck]) - played - set(self.hand)
        )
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

    def is_us(self, whose: str) -> bool:
        return self.place(whose) % 2 == 0

    def are_them(self, pair: str) -> bool:
        return {self.place(name) for name in pair.split(" and ")} == {1, 3}

    def is_subject(self, card: str) -> bool:
        return card in self.legal and card in (self.best, self.asked)

    def wins(self, card: str) -> bool:
        return not self.trick or self.beats(card, self.winning()[1])

    def follows(self, card: str) -> bool:
        return bool(self.trick) and self.suit(card) == self.suit(self.trick[0][1])

    def is_to_come(self, name: str) -> bool:
        return 0 < self.place(name) < 4 - len(self.trick)

    def has_nil(self, name: str) -> bool:
        return self.view.bids[seat_of(name)] == 0 == self.view.tricks[seat_of(name)]

    def of_suit(self, cards: Iterable[str], suit: str) -> list[str]:
        """From low to high. `suit` is a letter or a word."""
        return sorted((c for c in cards if self.suit(c) == SUITS.get(suit, suit)), key=self.rank)

    def over(self, card: str) -> list[str]:
        """The higher cards of its suit that are still out."""
        return [o for o in self.of_suit(self.out, self.suit(card)) if self.beats(o, card)]

    def are_equal_later(self, card: str, other: str) -> bool:
        return self.suit(card) == self.suit(other) and self.over(card) == self.over(other)

    def is_low(self, card: str) -> bool:
        return 2 * len(self.over(card)) >= len(self.of_suit(self.out, self.suit(card)))

    def short(self, side: int) -> int:
        """Of its contract, in tricks. It is negative for a side with overtricks."""
        return self.view.contracts[side] - self.view.counted_tricks[side]

    def bags(self, side: int) -> int:
        view = self.view
        uncounted = sum(view.tricks[side::2]) - view.counted_tricks[side]
        return view.bags[side] + max(-self.short(side), 0) + uncounted


def seat_of(name: str) -> int:
    return 0 if name.lower().startswith("you") else NAMES.index(name.removesuffix("'s"))


def cards_in(text: str) -> list[str]:
    return re.findall(rf"\b(?:{_SLOTS['CARD']})\b", text)


def is_true(at: Evidence, statement: str) -> bool:
    """Whether it is a true statement of a known form, or two of them joined."""
    for pattern, test in _FORMS:
        if (found := pattern.fullmatch(statement)) and test(at, *found.groups()):
            return True
    return any(
        is_true(at, statement[: joint.start()]) and is_true(at, statement[joint.end() :])
        for joint in _JOINTS.finditer(statement)
    )


def false_sentences(at: Evidence, text: str) -> Iterator[str]:
    """The sentences of `text` that are false, or of no known form."""
    for sentence in re.split(r"(?<=\.) ", text):
        at.sentence = sentence
        named = next(filter(at.is_subject, cards_in(sentence)), at.best)
        at.card = at.asked if sentence.startswith("The idea") else named
        if not sentence.endswith(".") or not is_true(at, sentence[:-1]):
            yield sentence


def means(words: str, chance: float | None) -> bool:
    """Whether words such as `7 times in 10` or `almost never` are true of `chance`."""
    if chance is None:
        return False
    if figures := re.findall(r"\d+", words):
        times, out_of = map(int, figures)
        return 0 < chance < 1 and abs(times - min(max(chance * out_of, 1), out_of - 1)) <= 0.501
    likelihood = chance if words.endswith("always") else 1 - chance
    return 0.9499 <= likelihood < 1 if words.startswith("almost") else likelihood == 1
