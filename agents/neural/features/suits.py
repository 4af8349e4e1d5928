"""The SUIT blocks: the mover's holding in each suit, and what the play says of the others'."""

from spades_env._core.bits import (
    SPADES,
    SUIT_CARDS,
    TRUMPS,
    above,
    count,
    highest,
)
from spades_env._core.jit import inlined, kernel
from spades_env._core.knowledge import (
    hand_size,
    own_cards,
    partner_cards,
    trump_range,
    unseen_cards,
)
from spades_env._core.layout import Ints, Table
from spades_env.agents.neural.features.context import steps
from spades_env.agents.neural.features.history import NilRooms, Places, place_of, write_history
from spades_env.agents.neural.features.inputs import Row, Rows


@kernel
def _suit_key(view: Table, suit: int) -> int:
    held = own_cards(view, view.turn) & SUIT_CARDS[suit]
    return (count(held) << 16) + (held >> 13 * suit << 2) + suit


@kernel
def suit_places(view: Table) -> Places:
    """Each suit's place in the canonical order: trumps, then the mover's side suits by length."""
    clubs, diamonds, hearts = _suit_key(view, 0), _suit_key(view, 1), _suit_key(view, 2)
    return (
        1 + (diamonds > clubs) + (hearts > clubs)
        | 1 + (clubs > diamonds) + (hearts > diamonds) << 2
        | 1 + (clubs > hearts) + (diamonds > hearts) << 4
    )


@inlined
def _write_holding(view: Table, suit: int, row: Row) -> None:
    cards = SUIT_CARDS[suit]
    mine, unseen = own_cards(view, view.turn) & cards, unseen_cards(view, view.turn) & cards
    row.is_led = view.led == cards
    live = mine | unseen
    for rank in range(len(row.mine_from_top)):
        top = 1 << highest(live | 1)
        row.mine_from_top[rank] = mine & live & top != 0
        live &= ~top
    live = mine | unseen
    for rank in range(len(row.mine_from_bottom)):
        row.mine_from_bottom[rank] = mine & live & -live != 0
        live &= live - 1
    steps(count(mine), 4, row.length)
    row.unseen[0], row.unseen[1], row.unseen[2] = count(unseen) / 6, unseen == 0, count(unseen) < 3
    passed = partner_cards(view, view.turn) & cards
    if passed:
        row.partner_passed[0] = count(passed) / 2
        row.partner_passed[1] = 1 / (1 + count(unseen & above(highest(passed))))


@kernel
def _write_lengths(view: Table, places: Places, rows: Rows) -> None:
    """Share out each suit's unseen cards, by the room that each seat has for them."""
    seat = view.turn
    unseen = unseen_cards(view, seat)
    for index in range(3):
        other = (seat + index + 1) & 3
        density = hand_size(view, other) / max(count(unseen & ~view.lacks[other]), 1)
        for suit in range(4):
            possible = unseen & SUIT_CARDS[suit] & ~view.lacks[other]
            rows[place_of(places, suit)].void[index] = possible == 0
            rows[place_of(places, suit)].likely_length[index] = density if possible else 0.0
    for suit in range(4):
        row = rows[place_of(places, suit)]
        total = row.likely_length[0] + row.likely_length[1] + row.likely_length[2] + 1e-9
        for index in range(3):
            length = count(unseen & SUIT_CARDS[suit]) * row.likely_length[index] / total
            if suit == SPADES:
                fewest, most = trump_range(view, seat, (seat + index + 1) & 3)
                length = min(max(length, fewest), most)
                row.void[index] = length == 0
            row.likely_length[index] = length / 3


@kernel
def write_suits(view: Table, places: Places, rows: Rows) -> NilRooms:
    """`rows` are four SUIT blocks of zeros."""
    for suit in range(4):
        _write_holding(view, suit, rows[place_of(places, suit)])
    _write_lengths(view, places, rows)
    return write_history(view, places, rows)


@kernel
def write_belief_cards(view: Table, cards: Ints) -> None:
    """The slot that each output of the belief head speaks of, or -1."""
    cards[:] = -1
    places, unseen = suit_places(view), unseen_cards(view, view.turn)
    for suit in range(4):
        at = 0 if SUIT_CARDS[suit] == TRUMPS else 16 + 13 * (place_of(places, suit) - 1)
        left = unseen & SUIT_CARDS[suit]
        while left:
            cards[at] = highest(left)
            left &= ~(1 << highest(left))
            at += 1
