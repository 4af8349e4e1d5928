"""Sets of cards as int64 bitboards.

A card's bit is its *slot*: 13 slots for each side suit, then the trumps, weakest first. So a
higher slot beats a lower one of its suit in every deck, and a trump is above all side cards.
"""

from typing import Any

import numpy as np
from numba import types

from spades_env._core.jit import intrinsic, kernel
from spades_env.cards import CARD_NAMES, NIL, PROMOTED, REMOVED
from spades_env.rules import DECKS

Cards = int

SPADES = 3
FIRST_TRUMP = 39
SLOTS = 56
SIDE_CARDS = (1 << FIRST_TRUMP) - 1
TRUMPS = (1 << SLOTS) - 1 - SIDE_CARDS
SUIT_CARDS = np.array([0x1FFF, 0x1FFF << 13, 0x1FFF << 26, TRUMPS], np.int64)
SUIT_OF = np.minimum(np.arange(SLOTS, dtype=np.int64) // 13, SPADES)
_SUIT_CARDS_OF = np.resize(SUIT_CARDS[SUIT_OF], 64)

# By deck: a card action's slot, a slot's card action (-1 for none), and all the deck's cards.
SLOT_OF = np.full((len(DECKS), NIL), -1, np.int64)
FACE_OF = np.full((len(DECKS), SLOTS), -1, np.int64)
DECK_CARDS = np.zeros(len(DECKS), np.int64)
for _deck, _name in enumerate(DECKS):
    for _face, _card in enumerate(CARD_NAMES):
        if _card not in REMOVED[_name]:
            _slot = 52 + PROMOTED[_name].index(_card) if _card in PROMOTED[_name] else _face
            SLOT_OF[_deck, _face], FACE_OF[_deck, _slot] = _slot, _face
            DECK_CARDS[_deck] |= 1 << _slot


@intrinsic
def _ones(context: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def _trailing_zeros(context: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda target, builder, _, args: builder.cttz(
        args[0], target.get_constant(types.boolean, False)
    )


@intrinsic
def _leading_zeros(context: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda target, builder, _, args: builder.ctlz(
        args[0], target.get_constant(types.boolean, False)
    )


@kernel
def count(cards: Cards) -> int:
    return _ones(cards)


@kernel
def lowest(cards: Cards) -> int:
    return _trailing_zeros(cards)


@kernel
def highest(cards: Cards) -> int:
    """The highest slot in `cards`, or -1 if there is none."""
    return 63 - _leading_zeros(cards)


@kernel
def nth(cards: Cards, index: int) -> int:
    """The slot with `index` of `cards` below it."""
    for _ in range(index):
        cards &= cards - 1
    return lowest(cards)


@kernel
def suit_cards(card: int) -> Cards:
    return _SUIT_CARDS_OF[card & 63]  # masked, so that Numba need not test for a negative index


@kernel
def above(card: int) -> Cards:
    """The higher cards of the same suit."""
    return suit_cards(card) & -(2 << card)


@kernel
def below(card: int) -> Cards:
    """The lower cards of the same suit."""
    return suit_cards(card) & ((1 << card) - 1)


@kernel
def beating(card: int) -> Cards:
    """The cards that take a trick from `card`."""
    return (suit_cards(card) | TRUMPS) & -(2 << card)
