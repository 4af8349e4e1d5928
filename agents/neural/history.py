"""What the cards played so far say of the other three hands."""

from spades_env._core.bits import (
    DECK_CARDS,
    SUIT_CARDS,
    SUIT_OF,
    Cards,
    above,
    beating,
    below,
    count,
    highest,
)
from spades_env._core.jit import kernel
from spades_env._core.knowledge import unseen_cards
from spades_env._core.layout import Table
from spades_env.agents.bots.reading import live_nil
from spades_env.agents.neural.blocks import Rows

Places = tuple[int, int, int, int]  # by suit
NilRooms = tuple[Cards, Cards, Cards]  # left, partner, right


@kernel
def _nil_room(view: Table, other: int) -> Cards:
    """What a live nil may hold, if it sheds its highest loser and otherwise plays its lowest."""
    if not live_nil(view, other):
        return 0
    room, best = unseen_cards(view, view.turn) & ~view.lacks[other], 0
    for play in range(view.play_count):
        card = int(view.plays[play])
        on_top = play & 3 == 0 or (1 << card) & beating(best) != 0
        if view.players[play] == other:
            room &= ~below(card) if on_top else ~above(card) | beating(best)
        best = card if on_top else best
    return room


@kernel
def _write_leads(view: Table, places: Places, rows: Rows) -> None:
    unseen, live = unseen_cards(view, view.turn), DECK_CARDS[view.rules.deck]
    for first in range(0, view.play_count, 4):
        card, index = int(view.plays[first]), ((view.players[first] - view.turn) & 3) - 1
        if index >= 0:
            rows[places[SUIT_OF[card]]].opened[index] = 1
            for suit in range(4 if live & above(card) else 0):
                cards = live & SUIT_CARDS[suit]
                if cards and unseen >> highest(cards) & 1:
                    rows[places[suit]].uncashed[index] = 1
        for play in range(first, first + 4):
            live &= ~(1 << view.plays[play])


@kernel
def _write_plays(view: Table, places: Places, rows: Rows) -> None:
    unseen = unseen_cards(view, view.turn)
    led = best = holder = 0
    for play in range(view.play_count):
        card, seat = int(view.plays[play]), int(view.players[play])
        suit, index = SUIT_OF[card], ((seat - view.turn) & 3) - 1
        led = led if play & 3 else suit
        on_top = play & 3 == 0 or (1 << card) & beating(best) != 0
        if on_top:
            best, holder = card, seat
        if index < 0:
            continue
        row, rivals = rows[places[suit]], unseen & SUIT_CARDS[suit]
        share = count(rivals & below(card)) / max(count(rivals), 1)
        row.last_rank[index] = share
        row.played[index] += 1 / 3
        ducked = (suit == led) & (not on_top)
        declined = ducked & (holder != seat ^ 2) & (rivals & beating(best) != 0)
        row.discarded[index] += 0.5 * ((suit != led) & (not on_top))
        row.dropped_high[index] = max(row.dropped_high[index], share * ducked)
        row.declined[index] = max(row.declined[index], (play & 3) / 3 * declined)


@kernel
def write_history(view: Table, places: Places, rows: Rows) -> NilRooms:
    _write_leads(view, places, rows)
    _write_plays(view, places, rows)
    seat = view.turn
    rooms = (
        _nil_room(view, (seat + 1) & 3),
        _nil_room(view, seat ^ 2),
        _nil_room(view, (seat + 3) & 3),
    )
    for suit in range(4):
        for index in range(3):
            rows[places[suit]].nil_room[index] = count(rooms[index] & SUIT_CARDS[suit]) / 4
    return rooms
