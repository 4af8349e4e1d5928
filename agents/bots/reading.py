"""What a player reads off the table during the play, from its own cards and the public ones."""

from spades_env._core.bits import (
    FIRST_TRUMP,
    SIDE_CARDS,
    SUIT_CARDS,
    TRUMPS,
    Cards,
    above,
    below,
    count,
    highest,
    lowest,
    suit_cards,
)
from spades_env._core.jit import kernel
from spades_env._core.knowledge import unseen_cards
from spades_env._core.layout import Table
from spades_env._core.scoring import contract, counted_tricks


@kernel
def live_nil(table: Table, seat: int) -> bool:
    return table.bids[seat] == 0 and table.tricks[seat] == 0


@kernel
def tricks_left(table: Table) -> int:
    """The trick in progress included."""
    return 13 - (table.play_count >> 2)


@kernel
def tricks_needed(table: Table, side: int) -> int:
    """Negative once the side has overtricks."""
    return contract(table, side) - counted_tricks(table, side)


@kernel
def plays_later(table: Table, other: int) -> bool:
    """Whether `other` has still to play to this trick, after the seat to move."""
    return 0 < (other - table.turn) & 3 < 4 - (table.play_count & 3)


@kernel
def may_hold(table: Table, other: int) -> Cards:
    return unseen_cards(table, table.turn) & ~table.lacks[other]


@kernel
def may_ruff(table: Table, other: int, suit: Cards) -> bool:
    """Whether `other` is known to be out of a side suit, and may have a trump."""
    cards = may_hold(table, other)
    return suit != TRUMPS and cards & suit == 0 and cards & TRUMPS != 0


@kernel
def holds_up(table: Table, card: int) -> bool:
    """Whether `card`, once on top of the trick, looks safe from the opponents still to play."""
    led = table.led if table.led else suit_cards(card)
    for offset in (1, 3):
        other = (table.turn + offset) & 3
        if not plays_later(table, other) or live_nil(table, other):
            continue
        cards = may_hold(table, other)
        if card >= FIRST_TRUMP and led != TRUMPS:
            if may_ruff(table, other, led) and cards & above(card):
                return False
        elif cards & above(card) or may_ruff(table, other, led):
            return False
    return True


@kernel
def least_useful(table: Table, cards: Cards) -> int:
    """The card to throw away: low, from a short side suit that guards nothing."""
    if not cards & SIDE_CARDS:
        return lowest(cards)
    unseen = unseen_cards(table, table.turn)
    choice, least = 0, 1000
    for suit in range(3):
        held = cards & SUIT_CARDS[suit]
        if held:
            card = lowest(held)
            guards = count(held) == count(unseen & above(highest(held))) + 1 <= 3
            value = count(unseen & below(card)) + count(held) + 8 * guards
            value += 30 * (unseen & above(card) == 0)
            if value < least:
                choice, least = card, value
    return choice


@kernel
def lowest_lead(table: Table, cards: Cards) -> int:
    """The card most likely to lose a trick that it leads."""
    unseen = unseen_cards(table, table.turn)
    choice, best = 0, -1000
    for suit in range(4):
        held = cards & SUIT_CARDS[suit]
        if held:
            card = lowest(held)
            over = count(unseen & above(card))
            value = min(over, 4) - 2 * count(unseen & below(card)) - 20 * (over == 0)
            if value > best:
                choice, best = card, value
    return choice


@kernel
def highest_ranked(table: Table, cards: Cards) -> int:
    """The card with the fewest unseen cards above it in its suit."""
    unseen = unseen_cards(table, table.turn)
    choice, fewest = 0, 1000
    for suit in range(4):
        held = cards & SUIT_CARDS[suit]
        if held and count(unseen & above(highest(held))) < fewest:
            choice = highest(held)
            fewest = count(unseen & above(choice))
    return choice
