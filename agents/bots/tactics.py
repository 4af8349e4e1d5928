"""The tactics of card play that the rule bots share.

First come facts about the position, then ways to win or duck a trick, then play around a nil. To
*ruff* is to trump a trick of another suit. `standard-v1` and `easy` are built on these functions,
so what they return must never change.
"""

from spades_env._core.bits import (
    FIRST_TRUMP,
    SIDE_CARDS,
    SUIT_CARDS,
    TRUMPS,
    Cards,
    above,
    beating,
    below,
    count,
    highest,
    lowest,
    suit_cards,
)
from spades_env._core.distinct import distinct_moves, representative
from spades_env._core.jit import kernel
from spades_env._core.knowledge import unseen_cards
from spades_env._core.layout import Table
from spades_env._core.moves import exchange_of
from spades_env._core.scoring import contract, counted_tricks
from spades_env.agents.bots.counting import most_dangerous


@kernel
def live_nil(table: Table, seat: int) -> bool:
    """Whether the seat bid nil and has not yet taken a trick."""
    return table.bids[seat] == 0 and table.tricks[seat] == 0


@kernel
def tricks_left(table: Table) -> int:
    """The tricks still to be won, including the one in progress."""
    return 13 - (table.play_count >> 2)


@kernel
def tricks_needed(table: Table, side: int) -> int:
    """The tricks that the side still needs for its contract. It is negative after overtricks."""
    return contract(table, side) - counted_tricks(table, side)


@kernel
def plays_later(table: Table, other: int) -> bool:
    """Whether `other` has still to play to this trick, after the seat to move."""
    return 0 < (other - table.turn) & 3 < 4 - (table.play_count & 3)


@kernel
def _may_hold(table: Table, other: int) -> Cards:
    """The cards that `other` could hold, as far as the seat to move knows."""
    return unseen_cards(table, table.turn) & ~table.lacks[other]


@kernel
def _may_ruff(table: Table, other: int, suit: Cards) -> bool:
    """Whether `other` is known to be out of a side suit, and may have a trump."""
    cards = _may_hold(table, other)
    return suit != TRUMPS and cards & suit == 0 and cards & TRUMPS != 0


@kernel
def looks_safe(table: Table, card: int) -> bool:
    """Whether `card`, if it is winning the trick, looks safe from the opponents still to play."""
    led = table.led if table.led else suit_cards(card)
    for offset in (1, 3):
        other = (table.turn + offset) & 3
        if not plays_later(table, other) or live_nil(table, other):
            continue
        cards = _may_hold(table, other)
        if card >= FIRST_TRUMP and led != TRUMPS:
            if _may_ruff(table, other, led) and cards & above(card):
                return False
        elif cards & above(card) or _may_ruff(table, other, led):
            return False
    return True


@kernel
def least_useful(table: Table, cards: Cards) -> int:
    """The card to discard: a low one from a short side suit, if it guards no high card."""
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
def _lowest_lead(table: Table, cards: Cards) -> int:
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


@kernel
def _side_lead(table: Table, legal: Cards) -> int:
    """A lead when there is no winner to cash: give the partner a ruff, prepare one, or lead low."""
    seat = table.turn
    has_trumps = table.hands[seat] & TRUMPS != 0
    choice, best = lowest(legal), -1000
    for suit in range(3):
        cards = SUIT_CARDS[suit]
        held = legal & cards
        if not held:
            continue
        value = count(held)
        if _may_ruff(table, seat ^ 2, cards) and table.bids[seat ^ 2] != 0:
            value = 30
        elif has_trumps and count(held) <= 2:
            value = 20 - count(held)
        if _may_ruff(table, (seat + 1) & 3, cards) or _may_ruff(table, (seat + 3) & 3, cards):
            value -= 25
        if value > best:
            choice, best = lowest(held), value
    return choice


@kernel
def lead_to_win(table: Table, legal: Cards) -> int:
    """Cash a side winner, or else draw trumps, or else lead a side suit."""
    for suit in range(3):
        held = legal & SUIT_CARDS[suit]
        if held and looks_safe(table, highest(held)):
            return highest(held)
    trumps = legal & TRUMPS
    safe_contract = tricks_needed(table, table.turn & 1) <= 0
    if trumps and (count(trumps) >= 4 or safe_contract or trumps == legal):
        top = highest(trumps)
        return top if looks_safe(table, top) else lowest(trumps)
    return _side_lead(table, legal)


@kernel
def cheapest_sure_winner(table: Table, winners: Cards) -> int:
    """The lowest of `winners` that looks safe, or -1 if none does."""
    while winners:
        if looks_safe(table, lowest(winners)):
            return lowest(winners)
        winners &= winners - 1
    return -1


@kernel
def follow_to_win(table: Table, legal: Cards, cheapest_equivalent: bool) -> int:
    """Follow to a trick that the side wants.

    With no safe winner it may play its highest. `cheapest_equivalent` makes it play the lowest card
    that is equivalent to that one instead. `standard` sets the flag, and `standard-v1` does not.
    """
    seat, best = table.turn, table.best_card
    winners = legal & beating(best)
    partner_on_top = table.best_seat == seat ^ 2 and table.bids[seat ^ 2] != 0
    unseen = unseen_cards(table, seat)
    if partner_on_top:
        outrankable = unseen & above(best) != 0 or not winners & TRUMPS
        if looks_safe(table, best) or not winners or not outrankable:
            return least_useful(table, legal)
    if not winners:
        return least_useful(table, legal)
    sure = cheapest_sure_winner(table, winners)
    if table.led != TRUMPS and lowest(winners) >= FIRST_TRUMP:
        return lowest(winners)
    if sure >= 0:
        return sure
    if plays_later(table, seat ^ 2) and table.bids[seat ^ 2] != 0:
        return lowest(legal)
    if partner_on_top and count(unseen & above(best) & ~above(highest(winners))) < 2:
        return lowest(legal)
    if _may_ruff(table, (seat + 1) & 3, table.led):
        return lowest(winners)
    if cheapest_equivalent:
        return lowest(legal & -(1 << representative(distinct_moves(table), highest(winners))))
    return highest(winners)


@kernel
def _highest_loser(table: Table, losers: Cards) -> int:
    return highest(losers & TRUMPS) if losers & TRUMPS else highest_ranked(table, losers)


@kernel
def duck(table: Table, legal: Cards) -> int:
    """Try to lose the trick, and to be rid of a high card in doing so."""
    if not table.led:
        return _lowest_lead(table, legal)
    losers = legal & ~beating(table.best_card)
    if losers:
        return _highest_loser(table, losers)
    last = table.play_count & 3 == 3
    side_cards = legal & SIDE_CARDS
    return highest(side_cards or legal) if last else lowest(legal)


@kernel
def card_to_pass(table: Table) -> int:
    """In an exchange, the nil bidder passes its most dangerous card, and its partner a low one."""
    seat = table.turn
    hand = table.hands[seat]
    starter, _ = exchange_of(table, seat & 1)
    if seat == starter:
        return most_dangerous(hand, hand, unseen_cards(table, seat))
    return _lowest_lead(table, hand & SIDE_CARDS or hand)


@kernel
def protect_own_nil(table: Table, legal: Cards) -> int:
    """Play to keep the mover's own nil alive."""
    if not table.led:
        return _lowest_lead(table, legal)
    losers = legal & ~beating(table.best_card)
    if not losers:
        return highest(legal) if table.play_count & 3 == 3 else lowest(legal)
    if losers & table.led:
        return highest(losers)
    seat = table.turn
    return most_dangerous(losers, table.hands[seat], unseen_cards(table, seat))


@kernel
def _cover_lead(table: Table, legal: Cards) -> int:
    """The top card of the suit in which the partner is least likely to be forced above it."""
    theirs = _may_hold(table, table.turn ^ 2)
    choice, best = 0, -1000
    for suit in range(4):
        held = legal & SUIT_CARDS[suit]
        if held:
            card = highest(held)
            over, under = count(theirs & above(card)), count(theirs & below(card))
            value = count(held) + (20 if over == 0 else 2 * (under - 2 * over) - 10)
            value -= 4 * (SUIT_CARDS[suit] == TRUMPS)
            if value > best:
                choice, best = card, value
    return choice


@kernel
def cover_nil(table: Table, legal: Cards, cheapest_equivalent: bool) -> int:
    """Play to keep the partner's nil alive."""
    partner = table.turn ^ 2
    if not table.led:
        return _cover_lead(table, legal)
    winners = legal & beating(table.best_card)
    if table.best_seat == partner and winners:
        return lowest(winners)
    if winners and plays_later(table, partner):
        threats = _may_hold(table, partner) & table.led & beating(table.best_card)
        if count(threats) > 1 or (threats and winners & table.led):
            return highest(winners) if winners & table.led else lowest(winners)
    if tricks_needed(table, table.turn & 1) > 0:
        return follow_to_win(table, legal, cheapest_equivalent)
    return least_useful(table, legal & ~winners or legal)


@kernel
def attack_nil(
    table: Table, legal: Cards, target: int, wants_tricks: bool, cheapest_equivalent: bool
) -> int:
    """Play to make `target`, an opponent who bid nil, take a trick."""
    if not table.led:
        targets = 0
        for suit in range(4):
            if _may_hold(table, target) & SUIT_CARDS[suit]:
                targets |= legal & SUIT_CARDS[suit]
        if targets:
            return _lowest_lead(table, targets)
        return lead_to_win(table, legal) if wants_tricks else duck(table, legal)
    losers = legal & ~beating(table.best_card)
    if table.best_seat == target and losers:
        return _highest_loser(table, losers) if losers & table.led else least_useful(table, losers)
    if plays_later(table, target):
        threats = _may_hold(table, target) & table.led & beating(table.best_card)
        if count(threats) > count(_may_hold(table, target) & table.led & ~threats):
            if losers & table.led:
                return highest(losers)
            return least_useful(table, losers or legal)
    return follow_to_win(table, legal, cheapest_equivalent) if wants_tricks else duck(table, legal)
