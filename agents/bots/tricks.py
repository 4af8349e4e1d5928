"""Ordinary card play: leading and following to win tricks, and ducking to avoid bags."""

from spades_env._core.bits import (
    FIRST_TRUMP,
    SIDE_CARDS,
    SUIT_CARDS,
    TRUMPS,
    Cards,
    above,
    beating,
    count,
    highest,
    lowest,
)
from spades_env._core.jit import kernel
from spades_env._core.knowledge import unseen_cards
from spades_env._core.layout import Table
from spades_env.agents.bots.reading import (
    highest_ranked,
    holds_up,
    least_useful,
    lowest_lead,
    may_ruff,
    plays_later,
    tricks_needed,
)
from spades_env.agents.bots.reasons import Choice, Reason


@kernel
def _side_lead(table: Table, legal: Cards) -> Choice:
    """With no winner to cash: give the partner a ruff, or prepare one, or else lead low."""
    seat = table.turn
    has_trumps = table.hands[seat] & TRUMPS != 0
    choice, best = (lowest(legal), Reason.LEAD_LOW), -1000
    for suit in range(3):
        cards = SUIT_CARDS[suit]
        held = legal & cards
        if not held:
            continue
        value, reason = count(held), Reason.LEAD_LOW
        if may_ruff(table, seat ^ 2, cards) and table.bids[seat ^ 2] != 0:
            value, reason = 30, Reason.LEAD_FOR_RUFF
        elif has_trumps and count(held) <= 2:
            value, reason = 20 - count(held), Reason.LEAD_SHORT
        if may_ruff(table, (seat + 1) & 3, cards) or may_ruff(table, (seat + 3) & 3, cards):
            value -= 25
        if value > best:
            choice, best = (lowest(held), reason), value
    return choice


@kernel
def lead_to_win(table: Table, legal: Cards) -> Choice:
    for suit in range(3):
        held = legal & SUIT_CARDS[suit]
        if held and holds_up(table, highest(held)):
            return highest(held), Reason.CASH_WINNER
    trumps = legal & TRUMPS
    safe_contract = tricks_needed(table, table.turn & 1) <= 0
    if trumps and (count(trumps) >= 4 or safe_contract or trumps == legal):
        top = highest(trumps)
        return top if holds_up(table, top) else lowest(trumps), Reason.DRAW_TRUMPS
    return _side_lead(table, legal)


@kernel
def cheapest_sure_winner(table: Table, winners: Cards) -> int:
    """-1 if none of `winners` holds up."""
    while winners:
        if holds_up(table, lowest(winners)):
            return lowest(winners)
        winners &= winners - 1
    return -1


@kernel
def follow_to_win(table: Table, legal: Cards) -> Choice:
    seat, best = table.turn, table.best_card
    winners = legal & beating(best)
    partner_on_top = table.best_seat == seat ^ 2 and table.bids[seat ^ 2] != 0
    unseen = unseen_cards(table, seat)
    if partner_on_top:
        outrankable = unseen & above(best) != 0 or not winners & TRUMPS
        if holds_up(table, best) or not winners or not outrankable:
            return least_useful(table, legal), Reason.PARTNER_HAS_IT
    if not winners:
        return least_useful(table, legal), Reason.CANNOT_WIN
    sure = cheapest_sure_winner(table, winners)
    if table.led != TRUMPS and lowest(winners) >= FIRST_TRUMP:
        return lowest(winners), Reason.TRUMP
    if sure >= 0:
        return sure, Reason.WIN_CHEAPLY
    if plays_later(table, seat ^ 2) and table.bids[seat ^ 2] != 0:
        return lowest(legal), Reason.SECOND_LOW
    if partner_on_top and count(unseen & above(best) & ~above(highest(winners))) < 2:
        return lowest(legal), Reason.PARTNER_HAS_IT
    if may_ruff(table, (seat + 1) & 3, table.led):
        return lowest(winners), Reason.WIN_CHEAPLY
    return highest(winners), Reason.PLAY_HIGH


@kernel
def highest_loser(table: Table, losers: Cards) -> int:
    return highest(losers & TRUMPS) if losers & TRUMPS else highest_ranked(table, losers)


@kernel
def duck(table: Table, legal: Cards) -> Choice:
    if not table.led:
        return lowest_lead(table, legal), Reason.DUCK
    losers = legal & ~beating(table.best_card)
    if losers:
        return highest_loser(table, losers), Reason.DUCK
    last = table.play_count & 3 == 3
    side_cards = legal & SIDE_CARDS
    return highest(side_cards or legal) if last else lowest(legal), Reason.DUCK
