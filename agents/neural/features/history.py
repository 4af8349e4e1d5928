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
    lowest,
    suit_cards,
)
from spades_env._core.jit import kernel
from spades_env._core.knowledge import unseen_cards
from spades_env._core.layout import Table
from spades_env.agents.bots.reading import live_nil
from spades_env.agents.neural.features.inputs import Rows

Places = int  # two bits for each suit: a tuple would be read through a branch
NilRooms = tuple[Cards, Cards, Cards]  # left, partner, right


@kernel
def place_of(places: Places, suit: int) -> int:
    return places >> 2 * suit & 3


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
    opened = uncashed = 0  # four bits for each seat, one for each suit
    for first in range(0, view.play_count, 4):
        card, shift = int(view.plays[first]), 4 * ((view.players[first] - view.turn) & 3)
        opened |= 1 << SUIT_OF[card & 63] + shift
        loser = live & above(card) != 0
        for suit in range(4):
            cards = live & SUIT_CARDS[suit]
            uncashed |= (loser & (cards & unseen > cards & ~unseen)) << suit + shift
        for play in range(first, first + 4):
            live &= ~(1 << view.plays[play])
    for suit in range(4):
        row = rows[place_of(places, suit)]
        for index in range(3):
            row.opened[index] = opened >> 4 * index + 4 + suit & 1
            row.uncashed[index] = uncashed >> 4 * index + 4 + suit & 1


@kernel
def _write_plays(view: Table, places: Places, rows: Rows) -> None:
    """Masks stand in for branches, since no branch on a card can be guessed."""
    unseen = unseen_cards(view, view.turn)
    led = best = holder = others = ducks = discards = declines = 0  # the last four are by play
    for play in range(view.play_count):
        card, seat, leads = int(view.plays[play]), int(view.players[play]), play & 3 == 0
        led ^= (led ^ suit_cards(card)) & -int(leads)
        loses, follows = (not leads) & (beating(best) >> card & 1 == 0), led >> card & 1
        best ^= (best ^ card) & loses - 1
        holder ^= (holder ^ seat) & loses - 1
        others |= (seat != view.turn) << play
        ducks |= (loses & follows) << play
        discards |= (loses & ~follows) << play
        declines |= ((holder != seat ^ 2) & (unseen & led & beating(best) != 0)) << play
    while others:
        play = lowest(others) & 63
        others &= others - 1
        card, index = int(view.plays[play]), (view.players[play] - view.turn - 1) & 3
        row, ducked = rows[place_of(places, SUIT_OF[card & 63])], ducks >> play & 1
        share = count(unseen & below(card)) / max(count(unseen & suit_cards(card)), 1)
        row.last_rank[index] = share
        row.played[index] += 1 / 3
        row.discarded[index] += 0.5 * (discards >> play & 1)
        row.dropped_high[index] = max(row.dropped_high[index], share * ducked)
        row.declined[index] = max(row.declined[index], (play & 3) / 3 * (ducked & declines >> play))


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
            rows[place_of(places, suit)].nil_room[index] = (
                count(rooms[index] & SUIT_CARDS[suit]) / 4
            )
    return rooms
