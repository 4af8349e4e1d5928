"""The small parts of sentences for players: seats, cards, counts and chances.

A card is always written like `QH`. Each front end finds these and draws or spells them its own way.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from spades_env.cards import NIL, RANKS, SUIT_NAMES, SUITS, action_name, suit_of
from spades_env.errors import printable

if TYPE_CHECKING:  # It loads Numba, which `--help` must not wait for.
    from spades_env.position import Position

Names = Sequence[str]  # the four players' names, by seat

YOU = "You"  # among `Names`, the player who is being addressed
COMPASS = ("South", "West", "North", "East")
# A card in a sentence, but not inside a path or a file's name.
CARD = re.compile(r"(?<![\w/\\.-])(?:[2-9TJQKA][CDHS]|[LB]J)(?![\w/\\-]|\.\w)")
ME, LEFT, PARTNER, RIGHT = range(4)  # places, counted from the seat to move
HELD_ORDER = (3, 2, 0, 1)  # the suits in a hand: spades first, and colours alternating

_RARE = 0.05  # a smaller chance is "almost never"
_JOKERS = {"LJ": "little joker", "BJ": "big joker"}
_RANK_WORDS = (*map(str, range(2, 11)), "jack", "queen", "king", "ace")

# The zero-width non-joiner and joiner, the tags in flags, and emoji that Python may not know yet.
_JOINERS = re.compile("[\u200c\u200d\U000e0020-\U000e007f\U0001f000-\U0001faff]")
_LONGEST_PERSON_NAME = 64  # in code points, of which one letter may take several


def addressed_to(names: Names, viewer: int | None) -> Names:
    """The names with `You` in the viewer's seat."""
    return tuple(YOU if seat == viewer else name for seat, name in enumerate(names))


def short_name(name: str, width: int = 24) -> str:
    """A long name keeps its end, which is the telling part of a path."""
    name = printable(name)
    return name if len(name) <= width else "..." + name[3 - width :]


def person_name(name: str) -> str:
    """Unlike `short_name`, it keeps the invisible joiners in emoji and in Persian."""
    visible = _JOINERS.sub("", name)
    return name if short_name(visible, _LONGEST_PERSON_NAME) == visible else short_name(name)


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if abs(count) == 1 else f"{count} {noun}s"


def sentence(text: object) -> str:
    """The text with a capital letter and a full stop."""
    words = str(text)
    return words[:1].upper() + words[1:] + ("" if words.endswith((".", "?")) else ".")


def joined(*sentences: str | None) -> str:
    """Those that are not empty, as one text."""
    return " ".join(filter(None, sentences))


def does(name: str, verb: str) -> str:
    """`You bid`, but `West bids`."""
    return f"{name} {verb}" + ("" if name == YOU else "es" if verb.endswith("s") else "s")


def whose(name: str) -> str:
    return "your" if name == YOU else f"{name}'s"


def percent(share: float | None, decimals: int = 0) -> str:
    """A share from 0 to 1, or a dash for None. Nothing is rounded to 0% or to 100%.

    What would be is written like `<1%` or `>99.9%`. The page's percent.js must do the same.
    """
    if share is None:
        return "-"
    step, spec = 0.01 / 10**decimals, f".{decimals}%"
    if 0 < share < step:
        return f"<{step:{spec}}"
    if 1 - step < share < 1:
        return f">{1 - step:{spec}}"
    return format(share, spec)


def partners(names: Names, side: int) -> tuple[int, int]:
    """A side's seats, yours first."""
    return (side + 2, side) if names[side + 2] == YOU else (side, side + 2)


def sides_in_order(names: Names) -> tuple[int, int]:
    """Your side first."""
    return (1, 0) if YOU in names[1::2] else (0, 1)


def side_name(names: Names, side: int) -> str:
    return " and ".join(names[seat] for seat in partners(names, side))


def by_suit(cards: list[str], deck: str) -> dict[int, list[str]]:
    """A hand as people hold it, high cards first."""
    return {s: [c for c in reversed(cards) if suit_of(c, deck) == s] for s in HELD_ORDER}


def choice_words(position: "Position", action: int) -> str:
    """A move's name, for the position in which it is made."""
    unseen = position.turn is not None and not position.looked[position.turn]
    return "blind nil" if action == NIL and unseen else action_name(action)


def bid_words(position: "Position", seat: int) -> str:
    bid = position.bids[seat]
    return "-" if bid is None else "blind nil" if position.blind[seat] else str(bid or "nil")


def is_unbid(position: "Position") -> bool:
    """Whether this hand is played without bidding, under `first_hand_bids_itself`."""
    return position.phase != "bidding" and None in position.bids


def _in_words(card: str) -> str:
    if card in _JOKERS:
        return _JOKERS[card]
    return f"{_RANK_WORDS[RANKS.index(card[0])]} of {SUIT_NAMES[SUITS.index(card[1])]}"


def spell_out_cards(text: str) -> str:
    """For a screen reader, which would read `AS` as a word and `2D` as a shape."""
    listed = re.sub(f"({CARD.pattern}) (?={CARD.pattern})", r"\1, ", text)
    return CARD.sub(lambda found: _in_words(found[0]), listed)


@dataclass(frozen=True)
class Seats:
    """The players' names by place. Methods take a place, which may stand for its side."""

    names: tuple[str, ...]

    @classmethod
    def around(cls, seat: int, names: Sequence[str]) -> "Seats":
        return cls(tuple(names[(seat + place) % 4] for place in range(4)))

    def name(self, place: int) -> str:
        return "you" if self.names[place] == YOU else self.names[place]

    def whose(self, place: int) -> str:
        return whose(self.names[place])

    def verb(self, place: int, with_you: str, with_name: str) -> str:
        return with_you if self.names[place] == YOU else with_name

    def pair(self, place: int) -> str:
        both = sorted((place, place ^ 2), key=lambda each: self.names[each] != YOU)
        return " and ".join(map(self.name, both))

    def side(self, place: int) -> str:
        return "your side" if self.names[place ^ 2] == YOU else f"{self.whose(place)} side"


def listed(words: Sequence[str], joint: str = "and") -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} {joint} {words[-1]}"


def _often(chance: float, out_of: int, unit: bool) -> str:
    if chance in (0, 1):
        return "always" if chance else "never"
    if out_of == 10 and not _RARE <= chance < 1 - _RARE:
        return "almost always" if chance > 0.5 else "almost never"
    times = min(max(int(chance * out_of + 0.5), 1), out_of - 1)
    noun = "" if not unit else "time " if times == 1 else "times "
    return f"{times} {noun}in {out_of}"


def often(chance: float) -> str:
    """`7 times in 10`. Only a chance of exactly 0 or 1 is `never` or `always`."""
    return _often(chance, 10, unit=True)


def contrast(first: float, second: float) -> tuple[str, str] | None:
    """Two chances in words that tell them apart, or None if even hundredths do not.

    Tenths are used unless they would exaggerate a small gap.
    """
    for out_of in (10, 100) if abs(first - second) >= 0.07 else (100,):
        words = _often(first, out_of, unit=True)
        if words != _often(second, out_of, unit=True):
            return words, _often(second, out_of, unit=not is_count(words))
    return None


def is_count(how_often: str) -> bool:
    """Whether words from `often` are like `3 times in 10`, and not an adverb like `never`."""
    return how_often[0].isdigit()


def happens(subject: str, predicate: str, how_often: str) -> str:
    """A clause with `how_often` in its place: `it never rains`, but `it rains 3 times in 10`."""
    if is_count(how_often):
        return f"{subject} {predicate} {how_often}"
    return f"{subject} {how_often} {predicate}"


def named_sentence(words: str, end: str = ".") -> str:
    """Like `sentence`, for words that may start with a player's name, which keeps its own case."""
    return re.sub(r"^your?\b", lambda found: found[0].capitalize(), words) + end


def points_words(points: float) -> str:
    return "1 point" if round(points) == 1 else f"{points:.0f} points"
