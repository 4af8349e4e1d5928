"""The grammar's vocabulary, and the first step in reading cards: splitting text into runs."""

import re
import unicodedata
from typing import Literal, NamedTuple

from spades_env.cards import RANKS, SUITS
from spades_env.errors import SpadesError, quote

LONGEST_TEXT = 2000
SMALL = "x"  # the rank of a small card whose real rank is not given
JOKERS = ("BJ", "LJ")
NUMBER_WORDS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve", "thirteen",
)  # fmt: skip

RANK_OF = {
    **{rank.lower(): rank for rank in (*RANKS, *JOKERS, SMALL)},
    **dict(zip((*NUMBER_WORDS[2:11], "jack", "queen", "king", "ace"), RANKS, strict=True)),
    **{"10": "T", "deuce": "2", "trey": "3", "×": SMALL},
}
_SUIT_WORDS = (
    "c club clubs ♣ ♧",
    "d diamond diamonds ♦ ♢",
    "h heart hearts ♥ ♡ ❤",
    "s spade spades ♠ ♤",
)
SUIT_OF = {
    word: suit for suit, words in zip(SUITS, _SUIT_WORDS, strict=True) for word in words.split()
}

_JOKER_WORDS = {
    "BJ": re.compile(r"(big|high)[\s-]*joker", re.IGNORECASE),
    "LJ": re.compile(r"(little|small|low)[\s-]*joker", re.IGNORECASE),
}
_PIECE = re.compile("|".join(sorted([*RANK_OF, *SUIT_OF, "of"], key=len, reverse=True)))
_WORD = re.compile(r"""[:=]|-+|[^\s,;/|.:=()\[\]{}"'‘’“”&+•-]+""")
_NO_CARDS = re.compile(r"\b(void|none|no (spade|heart|diamond|club)s?)\b", re.IGNORECASE)
_FILLERS = ("and", "the", "then")
# The shape of a word has a letter for each piece: Rank, Joker, Suit or Of.
_SUIT_AFTER = re.compile("J*R[RJ]*O?S|J+")
_SUIT_BEFORE = re.compile("S[RJ]*|J+")
_INVISIBLE = re.compile("[\ufeff\ufe0e\ufe0f\u200b-\u200f\u2060-\u2069]")
_DASH = re.compile("[\u2010-\u2015\u2212]")


class Run(NamedTuple):
    """Some ranks, a suit, or both, written as one word. With neither, it marks a void.

    Attributes:
        text: As it was written.
        ranks: Each is one of RANKS, a joker or SMALL.
        suit: One of SUITS.
        suit_comes: Whether the suit goes with the ranks after it, as in `♠AK` and `Spades:`, or
            with those before it, as in `AK♠` and `of spades`. None if the word does not show.
    """

    text: str
    ranks: tuple[str, ...] = ()
    suit: str | None = None
    suit_comes: Literal["first", "last"] | None = None

    @property
    def lacks_suit(self) -> bool:
        return self.suit is None and any(rank not in JOKERS for rank in self.ranks)

    @property
    def is_void(self) -> bool:
        return not (self.ranks or self.suit)

    def cards(self, suit: str | None = None) -> list[str]:
        """`suit` is for a run that has none of its own."""
        return [rank if rank in JOKERS else f"{rank}{self.suit or suit}" for rank in self.ranks]


def cleaned(text: str) -> str:
    """The text without what a phone or a word processor adds: style marks, odd spaces, dashes."""
    if len(text) > LONGEST_TEXT:
        raise SpadesError(f"{quote(text)} is longer than the limit of {LONGEST_TEXT:,} characters")
    plain = _DASH.sub("-", _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)))
    return "\n".join(" ".join(line.split()) for line in plain.strip().splitlines())


def with_short_jokers(text: str) -> str:
    for name, words in _JOKER_WORDS.items():
        text = words.sub(name, text)
    return text


def runs_in(text: str) -> list[Run]:
    """Split text into runs. A colon or an `of` becomes part of the run beside it."""
    runs: list[Run] = []
    words = iter(_WORD.findall(_NO_CARDS.sub(" - ", with_short_jokers(text))))
    for word in words:
        if word in ":=":
            if not runs or runs[-1].ranks or not runs[-1].suit:
                raise SpadesError(f"in {quote(text)}, only a suit may come before {quote(word)}")
            runs[-1] = runs[-1]._replace(suit_comes="first")
        elif word.lower() == "of":
            suit = next(words, "")
            if not runs or not runs[-1].lacks_suit or suit.lower() not in SUIT_OF:
                written = f"{runs[-1].text if runs else ''} of {suit}".strip()
                raise SpadesError(f"{quote(written)} is not a card: write it like ace of spades")
            before = runs.pop()
            runs.append(
                Run(f"{before.text} of {suit}", before.ranks, SUIT_OF[suit.lower()], "last")
            )
        elif word.startswith("-"):
            runs.append(Run(word))
        elif word.lower() not in _FILLERS:
            runs += _runs_in_word(word)
    return runs


def _runs_in_word(word: str) -> list[Run]:
    if word.lower() in ("joker", "jokers"):
        raise SpadesError(f"{quote(word)} could be either: write BJ or LJ, for big or little")
    if _PIECE.sub("", word.lower()):
        raise SpadesError(f"{quote(word)} is not a card: write rank then suit, like QH or 10d")
    pieces = _PIECE.findall(word.lower())
    shape = "".join(map(_letter, pieces))

    def run(found: re.Match[str], suit_comes: Literal["first", "last"] | None) -> Run:
        part = pieces[found.start() : found.end()]
        ranks = tuple(RANK_OF[piece] for piece in part if piece in RANK_OF)
        suit = next((SUIT_OF[piece] for piece in part if piece in SUIT_OF), None)
        return Run(word, ranks, suit, suit_comes if suit else None)

    if whole := re.fullmatch("[RJ]+|S", shape):
        return [run(whole, None)]
    if not _SUIT_AFTER.sub("", shape):
        return [run(found, "last") for found in _SUIT_AFTER.finditer(shape)]
    if not _SUIT_BEFORE.sub("", shape):
        return [run(found, "first") for found in _SUIT_BEFORE.finditer(shape)]
    raise SpadesError(
        f"in {quote(word)} it is not clear which ranks go with which suit: put spaces between"
    )


def _letter(piece: str) -> str:
    if piece in RANK_OF:
        return "J" if RANK_OF[piece] in JOKERS else "R"
    return "S" if piece in SUIT_OF else "O"
