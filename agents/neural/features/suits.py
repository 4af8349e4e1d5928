"""The SUIT blocks: the mover's holding in each suit, and what the play says of the other hands."""

from spades_env._core.bits import (
    DECK_CARDS,
    SPADES,
    SUIT_CARDS,
    SUIT_OF,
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
from spades_env._core.jit import inlined, kernel
from spades_env._core.knowledge import (
    hand_size,
    own_cards,
    partner_cards,
    trump_range,
    unseen_cards,
)
from spades_env._core.layout import Ints, Table
from spades_env.agents.bots.tactics import live_nil
from spades_env.agents.neural.features.context import write_thermometer
from spades_env.agents.neural.features.inputs import Row, Rows

# Each suit's place in the canonical order, in two bits. Indexing a tuple would cost a branch.
Places = int
# The cards that the left, partner and right may hold, for those with an unbroken nil.
NilCards = tuple[Cards, Cards, Cards]


@kernel
def _suit_key(view: Table, suit: int) -> int:
    held = own_cards(view, view.turn) & SUIT_CARDS[suit]
    return (count(held) << 16) + (held >> 13 * suit << 2) + suit


@kernel
def suit_places(view: Table) -> Places:
    """Each suit's place in the canonical order: trumps, then the mover's side suits by length."""
    return places_by_key(_suit_key(view, 0), _suit_key(view, 1), _suit_key(view, 2))


@kernel
def places_by_key(clubs: int, diamonds: int, hearts: int) -> Places:
    """Trumps first, then the side suits from the highest key to the lowest."""
    return (
        1 + (diamonds > clubs) + (hearts > clubs)
        | 1 + (clubs > diamonds) + (hearts > diamonds) << 2
        | 1 + (clubs > hearts) + (diamonds > hearts) << 4
    )


@kernel
def place_of(places: Places, suit: int) -> int:
    return places >> 2 * suit & 3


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
    write_thermometer(count(mine), 4, row.length)
    row.unseen[0], row.unseen[1], row.unseen[2] = count(unseen) / 6, unseen == 0, count(unseen) < 3
    passed = partner_cards(view, view.turn) & cards
    if passed:
        row.partner_passed[0] = count(passed) / 2
        row.partner_passed[1] = 1 / (1 + count(unseen & above(highest(passed))))


@kernel
def _write_lengths(view: Table, places: Places, rows: Rows) -> None:
    """Share each suit's unseen cards among the other seats, in proportion to their hand sizes."""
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
def write_suits(view: Table, places: Places, rows: Rows) -> NilCards:
    """Fill in `rows`, which are the four SUIT blocks in the canonical order."""
    for suit in range(4):
        _write_holding(view, suit, rows[place_of(places, suit)])
    _write_lengths(view, places, rows)
    return _write_history(view, places, rows)


@kernel
def write_belief_cards(view: Table, cards: Ints) -> None:
    """Write the slot of the card that each output of the belief head is about, or -1 for none."""
    cards[:] = -1
    places, unseen = suit_places(view), unseen_cards(view, view.turn)
    for suit in range(4):
        at = 0 if SUIT_CARDS[suit] == TRUMPS else 16 + 13 * (place_of(places, suit) - 1)
        left = unseen & SUIT_CARDS[suit]
        while left:
            cards[at] = highest(left)
            left &= ~(1 << highest(left))
            at += 1


# What the cards played so far say of the other hands


@kernel
def _nil_cards(view: Table, other: int) -> Cards:
    """The cards that a seat with an unbroken nil may hold. For any other seat, none.

    This assumes that it plays its highest card that loses, or its lowest if all would win.
    """
    if not live_nil(view, other):
        return 0
    possible, best = unseen_cards(view, view.turn) & ~view.lacks[other], 0
    for play in range(view.play_count):
        card = int(view.plays[play])
        on_top = play & 3 == 0 or (1 << card) & beating(best) != 0
        if view.players[play] == other:
            possible &= ~below(card) if on_top else ~above(card) | beating(best)
        best = card if on_top else best
    return possible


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
    # This uses masks in place of branches, which the processor could not predict.
    unseen = unseen_cards(view, view.turn)
    led = best = holder = others = ducks = discards = declines = (
        0  # the last four have a bit per play
    )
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
def _write_history(view: Table, places: Places, rows: Rows) -> NilCards:
    _write_leads(view, places, rows)
    _write_plays(view, places, rows)
    seat = view.turn
    nil_cards = (
        _nil_cards(view, (seat + 1) & 3),
        _nil_cards(view, seat ^ 2),
        _nil_cards(view, (seat + 3) & 3),
    )
    for suit in range(4):
        for index in range(3):
            rows[place_of(places, suit)].nil_room[index] = (
                count(nil_cards[index] & SUIT_CARDS[suit]) / 4
            )
    return nil_cards
