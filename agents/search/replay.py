"""Winding a table back, to see an earlier choice of this hand as its maker saw it."""

from spades_env._core.bits import count
from spades_env._core.deal import open_bidding
from spades_env._core.jit import kernel
from spades_env._core.knowledge import hide
from spades_env._core.layout import NO_BID, Ints, Table, Tables
from spades_env._core.legal import LOOK_BID
from spades_env._core.moves import exchange_of, make_bid, play_card
from spades_env.agents.options import distinct_moves, stand_in


@kernel
def wind_back(table: Table, past: Table, plays: int) -> None:
    """Take `past`, a copy of `table`, back to when `plays` cards had been played."""
    for seat in range(4):
        past.hands[seat] |= past.played_by[seat]
        past.played_by[seat] = past.lacks[seat] = past.tricks[seat] = 0
    past.broken = past.played = past.led = past.play_count = 0
    past.turn = (past.dealer + 1) & 3
    past.plays[:] = 0
    past.players[:] = 0
    for play in range(plays):
        play_card(past, table.plays[play])


@kernel
def _wind_back_to_bid(table: Table, past: Table, seat: int) -> None:
    """Take `past`, a copy of `table`, back to the seat's bid, with the cards that it was dealt."""
    cards = table.hands[seat] | table.played_by[seat]
    given, received = table.passed[seat], table.passed[seat ^ 2]
    passed_first = seat == exchange_of(table, seat & 1)[0]
    past.hands[seat] = cards & ~received | given if passed_first else (cards | given) & ~received
    open_bidding(past)
    while past.turn != seat or not past.looked[seat]:
        looks = not (past.looked[past.turn] or table.blind[past.turn])
        make_bid(past, LOOK_BID if looks else table.bids[past.turn])


@kernel
def write_bids(deals: Tables, seats: Ints, views: Tables, moves: Ints, owners: Ints) -> int:
    """The view behind the bid of `seats[i]` in `deals[i]`, unless blind. Returns how many."""
    found = 0
    for index in range(len(deals)):
        deal, seat = deals[index], seats[index]
        if deal.bids[seat] != NO_BID and not deal.blind[seat]:
            views[found] = deal
            _wind_back_to_bid(deal, views[found], seat)
            hide(views[found], seat)
            moves[found], owners[found] = deal.bids[seat], index
            found += 1
    return found


@kernel
def write_plays(
    deals: Tables, seats: Ints, first: int, last: int, views: Tables, moves: Ints, owners: Ints
) -> int:
    """Likewise for the seat's real choices among plays `first:last`. The last view is scratch."""
    found, past = 0, views[-1]
    for index in range(len(deals)):
        deal, seat = deals[index], seats[index]
        views[-1] = deal
        wind_back(deal, past, first)
        for play in range(first, last):
            if past.turn == seat and count(distinct_moves(past)) > 1:
                views[found] = past
                hide(views[found], seat)
                moves[found] = stand_in(distinct_moves(past), deal.plays[play])
                owners[found] = index
                found += 1
            play_card(past, deal.plays[play])
    return found
