"""Playing a nil, covering the partner's, attacking an opponent's, and the exchange."""

from spades_env._core.bits import (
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
)
from spades_env._core.jit import kernel
from spades_env._core.knowledge import unseen_cards
from spades_env._core.layout import Table
from spades_env._core.moves import exchange_of
from spades_env.agents.bots.counting import most_dangerous
from spades_env.agents.bots.reading import (
    least_useful,
    lowest_lead,
    may_hold,
    plays_later,
    tricks_needed,
)
from spades_env.agents.bots.reasons import Choice, Reason
from spades_env.agents.bots.tricks import duck, follow_to_win, highest_loser, lead_to_win


@kernel
def choose_pass(table: Table) -> Choice:
    seat = table.turn
    hand = table.hands[seat]
    starter, _ = exchange_of(table, seat & 1)
    if seat == starter:
        return most_dangerous(hand, hand, unseen_cards(table, seat)), Reason.PASS_DANGER
    return lowest_lead(table, hand & SIDE_CARDS or hand), Reason.PASS_LOW


@kernel
def dodge(table: Table, legal: Cards) -> Choice:
    """Keep one's own nil alive."""
    if not table.led:
        return lowest_lead(table, legal), Reason.DODGE
    losers = legal & ~beating(table.best_card)
    if not losers:
        return highest(legal) if table.play_count & 3 == 3 else lowest(legal), Reason.DODGE
    if losers & table.led:
        return highest(losers), Reason.DODGE
    seat = table.turn
    return most_dangerous(losers, table.hands[seat], unseen_cards(table, seat)), Reason.SHED_DANGER


@kernel
def _cover_lead(table: Table, legal: Cards) -> int:
    """The top of the suit where the partner can least be above it."""
    theirs = may_hold(table, table.turn ^ 2)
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
def cover_nil(table: Table, legal: Cards) -> Choice:
    partner = table.turn ^ 2
    if not table.led:
        return _cover_lead(table, legal), Reason.COVER_HIGH
    winners = legal & beating(table.best_card)
    if table.best_seat == partner and winners:
        return lowest(winners), Reason.COVER_OVERTAKE
    if winners and plays_later(table, partner):
        threats = may_hold(table, partner) & table.led & beating(table.best_card)
        if count(threats) > 1 or (threats and winners & table.led):
            card = highest(winners) if winners & table.led else lowest(winners)
            return card, Reason.COVER_HIGH
    if tricks_needed(table, table.turn & 1) > 0:
        return follow_to_win(table, legal)
    return least_useful(table, legal & ~winners or legal), Reason.COVER_SAVE


@kernel
def attack_nil(table: Table, legal: Cards, target: int, wants_tricks: bool) -> Choice:
    if not table.led:
        targets = 0
        for suit in range(4):
            if may_hold(table, target) & SUIT_CARDS[suit]:
                targets |= legal & SUIT_CARDS[suit]
        if targets:
            return lowest_lead(table, targets), Reason.ATTACK_LOW
        return lead_to_win(table, legal) if wants_tricks else duck(table, legal)
    losers = legal & ~beating(table.best_card)
    if table.best_seat == target and losers:
        card = highest_loser(table, losers) if losers & table.led else least_useful(table, losers)
        return card, Reason.ATTACK_UNDER
    if plays_later(table, target):
        threats = may_hold(table, target) & table.led & beating(table.best_card)
        if count(threats) > count(may_hold(table, target) & table.led & ~threats):
            if losers & table.led:
                return highest(losers), Reason.ATTACK_LOW
            return least_useful(table, losers or legal), Reason.ATTACK_LOW
    return follow_to_win(table, legal) if wants_tricks else duck(table, legal)
