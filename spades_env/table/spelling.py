"""Cards as people read them. Sentences carry `QH`, and each table spells that its own way."""

import re

from spades_env.cards import RANKS, SUIT_NAMES, SUITS

# Not inside a path or a file's name.
CARD = re.compile(r"(?<![\w/\\.-])(?:[2-9TJQKA][CDHS]|[LB]J)(?![\w/\\-]|\.\w)")

_JOKERS = {"LJ": "little joker", "BJ": "big joker"}
_RANK_WORDS = (*map(str, range(2, 11)), "jack", "queen", "king", "ace")


def _in_words(card: str) -> str:
    if card in _JOKERS:
        return _JOKERS[card]
    return f"{_RANK_WORDS[RANKS.index(card[0])]} of {SUIT_NAMES[SUITS.index(card[1])]}"


def spoken(text: str) -> str:
    """For a screen reader, which would read `AS` as a word and `2D` as a shape."""
    listed = re.sub(f"({CARD.pattern}) (?={CARD.pattern})", r"\1, ", text)
    return CARD.sub(lambda found: _in_words(found[0]), listed)
