"""Sets of cards as int64 bitboards.

A card's bit is called its *slot*. There are 13 slots for each side suit, then the trumps, each from
low to high. So in every deck a higher slot beats a lower one of its suit, and every trump is above
all the side cards. A card's slot equals its action, unless the deck promotes it above the ace.
"""

import numpy as np

from spades_env._core.jit import inlined, kernel, leading_zeros, popcount, trailing_zeros
from spades_env.cards import CARD_NAMES, NIL, PROMOTED
from spades_env.rules import CARD_SETS, DECKS

Cards = int

SPADES = 3
FIRST_TRUMP = 39
SLOTS = 56
_FIRST_PROMOTED = 52  # the slots from here on are for trumps that rank above the ace
SIDE_CARDS = (1 << FIRST_TRUMP) - 1
TRUMPS = (1 << SLOTS) - 1 - SIDE_CARDS
SUIT_CARDS = np.array([0x1FFF, 0x1FFF << 13, 0x1FFF << 26, TRUMPS], np.int64)
SUIT_OF = np.minimum(np.arange(SLOTS, dtype=np.int64) // 13, SPADES)
_SUIT_CARDS_OF = np.resize(SUIT_CARDS[SUIT_OF], 64)

# Indexed first by a table's `rules.deck`, which is a place in CARD_SETS: each card action's slot,
# and each slot's action. -1 means not in the deck.
SLOT_OF = np.full((len(CARD_SETS), NIL), -1, np.int64)
ACTION_OF = np.full((len(CARD_SETS), SLOTS), -1, np.int64)
DECK_CARDS = np.zeros(len(CARD_SETS), np.int64)  # the bitboard of the whole deck
DECK_KIND = np.array([DECKS.index(name) for name, _ in CARD_SETS], np.int64)  # a place in DECKS
for _deck, (_name, _left_out) in enumerate(CARD_SETS):
    for _action, _card in enumerate(CARD_NAMES):
        if _card not in _left_out:
            _promoted = PROMOTED[_name]
            _slot = _FIRST_PROMOTED + _promoted.index(_card) if _card in _promoted else _action
            SLOT_OF[_deck, _action], ACTION_OF[_deck, _slot] = _slot, _action
            DECK_CARDS[_deck] |= 1 << _slot

# For each deck, and each of the 16 sets of promoted slots: the actions of those cards, as bits.
_PROMOTED_ACTIONS = np.array(
    [
        [
            sum(1 << action for n, action in enumerate(actions) if action >= 0 and held >> n & 1)
            for held in range(16)
        ]
        for actions in ACTION_OF[:, _FIRST_PROMOTED:].tolist()
    ],
    np.int64,
)


@kernel
def count(cards: Cards) -> int:
    return popcount(cards)


@kernel
def lowest(cards: Cards) -> int:
    """The lowest slot in `cards`, which must not be empty."""
    return trailing_zeros(cards)


@kernel
def highest(cards: Cards) -> int:
    """The highest slot in `cards`, or -1 if there is none."""
    return 63 - leading_zeros(cards)


@kernel
def nth(cards: Cards, index: int) -> int:
    """The slot of the card at `index`, counted from the lowest of `cards`."""
    for _ in range(index):
        cards &= cards - 1
    return lowest(cards)


@kernel
def suit_cards(card: int) -> Cards:
    """All the slots of this card's suit."""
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
    """The cards that would beat `card` in a trick that it is winning."""
    return (suit_cards(card) | TRUMPS) & -(2 << card)


@inlined
def as_action_bits(deck: int, cards: Cards) -> int:
    """The same cards, with each one's bit moved from its slot to its action."""
    unmoved = cards & ((1 << _FIRST_PROMOTED) - 1)
    return unmoved | _PROMOTED_ACTIONS[deck & 3, (cards >> _FIRST_PROMOTED) & 15]
