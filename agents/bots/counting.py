"""Judging a hand: how many tricks it should take, and how fit it is for nil."""

from spades_env._core.bits import (
    DECK_CARDS,
    FIRST_TRUMP,
    SPADES,
    SUIT_CARDS,
    TRUMPS,
    Cards,
    above,
    below,
    count,
    highest,
    lowest,
)
from spades_env._core.jit import kernel

_FIVE, _SEVEN, _KING, _ACE = 3, 5, 11, 12
_SIDE_ACES = sum(1 << (13 * suit + _ACE) for suit in range(3))
_SIDE_KINGS = sum(1 << (13 * suit + _KING) for suit in range(3))


@kernel
def _top_trumps(deck: int) -> tuple[Cards, Cards]:
    """The deck's two highest trumps, which count as the ace and the king of spades."""
    top = 1 << highest(DECK_CARDS[deck])
    return top, top >> 1


@kernel
def half_tricks(deck: int, hand: Cards) -> tuple[int, int, int, int, int]:
    """The hand's count in half tricks, item by item.

    The items are top trumps, side aces, long trumps, short suits and side kings.
    """
    ace, king = _top_trumps(deck)
    trumps = count(hand & TRUMPS)
    top = (hand & ace != 0) + (hand & king != 0 and (hand & ace != 0 or trumps >= 3))
    long = max(trumps - 3, 0)
    if count(DECK_CARDS[deck] & TRUMPS) > 13:
        # With 15 or 16 trumps, length counts from one card later, and the third highest counts too.
        long = max(trumps - 4, 0) + (hand & king >> 1 != 0 and trumps >= 4)
    short = kings = 0
    for suit in range(3):
        cards = hand & SUIT_CARDS[suit]
        short += count(cards) <= 1 and trumps >= 3
        kings += cards & _SIDE_KINGS != 0 and 2 <= count(cards) <= 3
    return 2 * top, 2 * count(hand & _SIDE_ACES), long, short, kings


@kernel
def total_halves(deck: int, hand: Cards) -> int:
    top, aces, long, short, kings = half_tricks(deck, hand)
    return top + aces + long + short + kings


@kernel
def suggested_bid(deck: int, hand: Cards) -> int:
    """The count plus a half, with halves rounded up."""
    return min(total_halves(deck, hand) // 2 + 1, 13)


@kernel
def safe_for_nil(hand: Cards) -> bool:
    """The rule of thumb for nil that docs/bots.md gives under "The count"."""
    trumps = hand & TRUMPS
    if hand & _SIDE_ACES or count(hand & _SIDE_KINGS) > 1:
        return False
    if count(trumps) > 2 or highest(trumps) > FIRST_TRUMP + _SEVEN:
        return False
    for suit in range(SPADES):
        cards = hand & SUIT_CARDS[suit]
        if cards and lowest(cards) > 13 * suit + _FIVE:
            return False
    return True


@kernel
def card_danger(card: int, hand: Cards, others: Cards) -> float:
    """Roughly the chance that `card` must take a trick. `others` are the cards still out."""
    under, over = count(others & below(card)), count(others & above(card))
    guards = count(hand & below(card))
    if card >= FIRST_TRUMP:
        return 1.0 if over == 0 or guards >= 3 else (under / (under + over)) ** 3 + 0.06 * guards
    height = under / max(under + over, 1)
    return max(height - 0.2 * guards, 0.0) ** 3 * 0.8**guards + 0.01 * height


@kernel
def nil_danger(deck: int, hand: Cards) -> float:
    """The sum of the cards' dangers: under 0.3 is a good nil, over 1 a poor one."""
    danger, cards = 0.0, hand
    while cards:
        danger += card_danger(lowest(cards), hand, DECK_CARDS[deck] & ~hand)
        cards &= cards - 1
    return danger


@kernel
def most_dangerous(cards: Cards, hand: Cards, others: Cards) -> int:
    """The top card of the suit, among `cards`, that a nil bidder should be rid of first."""
    choice, worst = 0, -1.0
    for suit in range(4):
        left, danger = cards & SUIT_CARDS[suit], -0.5
        while left:
            danger = max(danger, 0.0) + card_danger(lowest(left), hand, others)
            left &= left - 1
        if danger > worst and danger >= 0:
            choice, worst = highest(cards & SUIT_CARDS[suit]), danger
    return choice
