"""Cards, bids and scores as people write them down at a real table."""

import re
from contextlib import suppress

from spades_env.cards import CARD_NAMES, parse_card
from spades_env.errors import SpadesError, quote

LONGEST_TEXT = 2000
BLIND_NIL = -1

_MARKS = re.compile("[\ufeff\ufe0e\ufe0f]")  # a BOM, and emoji style marks
_BETWEEN = r"\s,;/|"
_VOID = r"void|none|[-–—]"
_RANK = r"[bl]j|10|[2-9tjqka]"
_SUIT = r"spades?|hearts?|diamonds?|clubs?|[shdc♠♥♦♣♤♡♢♧]"
_LABEL = re.compile(rf"({_SUIT})\s*:?", re.IGNORECASE)
_COLON_LABEL = re.compile(rf"({_SUIT})\s*:", re.IGNORECASE)
_RUN = re.compile(rf"((?:{_RANK})+)({_SUIT})", re.IGNORECASE)  # AKQ♠
_BARE = re.compile(rf"(?:{_RANK})+|{_VOID}", re.IGNORECASE)  # a suit that goes unnamed
_HOLDING = re.compile(rf"({_RANK})|{_VOID}|[{_BETWEEN}]|([^{_BETWEEN}]+)", re.IGNORECASE)
_PAIR = re.compile(r"([-+]?\d{1,9})(?:\s*(?:[,:/]|to)\s*|\s+|-|\s+-\s+)([-+]?\d{1,9})")
_BIDS = {str(bid): bid for bid in range(14)} | {"nil": 0, "blind": BLIND_NIL}


def _clean(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise SpadesError(f"{quote(text)} is longer than the limit of {LONGEST_TEXT:,} characters")
    return _MARKS.sub("", text).strip()


def _words(text: str) -> list[str]:
    return re.findall(f"[^{_BETWEEN}]+", text)


def _holding(ranks: str, suit: str) -> list[str]:
    """One suit's cards, from `AK102` or `A K 10 2`."""
    cards = []
    for rank, stray in _HOLDING.findall(ranks):
        if stray:
            raise SpadesError(f"{quote(stray)} in {quote(ranks.strip())} is not a card's rank")
        if rank:
            is_joker = rank.upper() in ("BJ", "LJ")
            cards.append(CARD_NAMES[parse_card(rank if is_joker else rank + suit)])
    return cards


def _take_cards(words: list[str]) -> list[str]:
    """Remove the next card from `words`. It may be three of them: `ace of spades`."""
    for length in (1, 2, 3):
        with suppress(SpadesError):
            card = parse_card(" ".join(words[:length]))
            del words[:length]
            return [CARD_NAMES[card]]
    word = words.pop(0)
    if _RUN.sub("", word):
        parse_card(word)  # for its error
    return [card for ranks, suit in _RUN.findall(word) for card in _holding(ranks, suit)]


def read_cards(text: str) -> list[str]:
    """A list of cards, in order, each in any spelling that the table takes."""
    words, cards = _words(_clean(text)), []
    while words:
        cards += _take_cards(words)
    return cards


def _labelled(text: str, label: re.Pattern[str]) -> list[str]:
    before, *parts = label.split(text)
    suits = zip(parts[::2], parts[1::2], strict=True)
    return read_cards(before) + [card for suit, ranks in suits for card in _holding(ranks, suit)]


def read_hand(text: str) -> list[str]:
    """`AKQ2.T93.8.J7654` (spades first), `S: A K Q 2 H: 10 9 3`, `♠AKQ2 ♥T93`, or a list."""
    text = _clean(text)
    if _COLON_LABEL.search(text):
        return _labelled(text, _COLON_LABEL)
    if len(words := _words(text)) == 4 and all(map(_BARE.fullmatch, words)):
        text = ".".join(words)
    if "." in text:
        if text.count(".") != 3:
            raise SpadesError(
                f"{quote(text)} needs three dots, between spades, hearts, diamonds and clubs"
            )
        suits = zip(text.split("."), "SHDC", strict=True)
        return [card for ranks, suit in suits for card in _holding(ranks, suit)]
    try:
        return read_cards(text)
    except SpadesError:
        if not _LABEL.match(text):
            raise
    return _labelled(text, _LABEL)


def read_bids(text: str) -> list[int]:
    """`3 nil 4`, in order. A nil is 0, and a blind nil is BLIND_NIL."""
    words = _words(re.sub(r"blind[\s-]*nil", "blind", _clean(text).lower()))
    for word in words:
        if word not in _BIDS:
            raise SpadesError(
                f"{quote(word)} is not a bid: write 0 to 13, nil or blind nil, in the order made"
            )
    if len(words) > 4:
        raise SpadesError(f"there are four bids in a hand: {quote(words[4])} is a fifth")
    return [_BIDS[word] for word in words]


def read_pair(name: str, text: str) -> list[int]:
    """Ours and theirs, from `120,95`, `120-95` or `120 to -40`."""
    found = _PAIR.fullmatch(_clean(text).lower().replace("−", "-").replace("–", "-"))
    if found is None:
        raise SpadesError(f"{name} is two numbers, yours first, like 120,95: not {quote(text)}")
    return [int(found[1]), int(found[2])]
