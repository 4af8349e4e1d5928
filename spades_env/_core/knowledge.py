"""What a seat knows, and dealing again the cards that it cannot see.

Every view is made by `hide`, so that function decides what a seat may see.

A redeal is uniform over the deals that agree with all that the seat has learned. Voids, hand sizes,
trumps bid and cards passed limit only how many cards of each suit the others hold. So `count_deals`
counts the deals suit by suit, and `redeal` samples from those counts without ever rejecting a deal.
"""

from math import comb

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import DECK_CARDS, SPADES, SUIT_CARDS, TRUMPS, Cards, count, lowest
from spades_env._core.deal import move_seed, shuffle
from spades_env._core.jit import inlined, kernel
from spades_env._core.layout import MIRROR, NO_BID, NOBODY, WHIZ, Ints, Table, Tables
from spades_env._core.moves import exchange_of
from spades_env._core.rng import advance, fraction, pick, pick_from
from spades_env.rules import MOST_PASSED

# At [suit, left, right]: the number of ways to deal that suit and the later ones so that the left
# and right opponents get that many cards, and the partner gets the rest.
DealCounts = NDArray[np.float64]

_MOST_CARDS = 13 + MOST_PASSED  # of a hand during an exchange; no suit is longer
_EXCHANGE_TRIES = 50_000_000  # the rarest exchange that fits is one draw in 1.7 million
_SIZES = range(_MOST_CARDS + 1)
_CHOOSE = np.array([[comb(n, k) for k in _SIZES] for n in _SIZES], np.float64)


@inlined
def hide(table: Table, seat: int) -> None:
    """Turn a copy of the table into the seat's view."""
    table.viewer = seat
    table.seed = 0  # the seed would reveal the hidden cards
    hand = table.hands[seat] if table.looked[seat] else 0
    for other in range(4):
        table.hands[other] = 0
    table.hands[seat] = hand
    table.passed[(seat + 1) & 3] = table.passed[(seat + 3) & 3] = 0


@kernel
def hide_all(tables: Tables, seat: int) -> None:
    for index in range(len(tables)):
        hide(tables[index], seat)


@kernel
def take_views(tables: Tables, rows: Ints, views: Tables, rng: Ints) -> None:
    """For each of `rows`, write the view and the seed of the seat to move."""
    for index in range(len(rows)):
        table = tables[rows[index]]
        views[index] = table
        hide(views[index], table.turn)
        rng[index] = move_seed(table)


@kernel
def own_cards(table: Table, seat: int) -> Cards:
    """The seat's cards, or none if it has not looked at them."""
    return table.hands[seat] & -table.looked[seat]


@kernel
def unseen_cards(table: Table, seat: int) -> Cards:
    """The cards still to be played, apart from those that the seat can see in its own hand."""
    return DECK_CARDS[table.rules.deck] & ~table.played & ~own_cards(table, seat)


@kernel
def partner_cards(table: Table, seat: int) -> Cards:
    """The cards that the seat knows its partner to hold, because it passed them."""
    return table.passed[seat] & ~table.hands[seat] & ~table.played


@kernel
def hand_size(table: Table, seat: int) -> int:
    return 13 - table.passes[seat] + table.passes[seat ^ 2] - count(table.played_by[seat])


@kernel
def bid_counts_trumps(table: Table, seat: int) -> bool:
    """Whether the seat's bid is the number of trumps that it was dealt."""
    bid, bidding = table.bids[seat], table.rules.bidding
    return (bidding == MIRROR and bid != NO_BID) or (bidding == WHIZ and bid > 0)


@kernel
def trump_range(table: Table, seat: int, other: int) -> tuple[int, int]:
    """The fewest and most trumps that `seat` knows `other` to hold from a Whiz or Mirror bid."""
    if not bid_counts_trumps(table, other):
        return 0, count(TRUMPS)
    left = table.bids[other] - count(table.played_by[other] & TRUMPS)
    if other == seat ^ 2:
        left += count(table.passed[seat] & TRUMPS) - count(table.passed[other] & TRUMPS)
        return left, left
    return max(left - table.passes[other], 0), left + table.passes[other ^ 2]


def empty_deal_counts() -> DealCounts:
    """An array for `count_deals` to fill. Kernels cannot allocate one."""
    return np.empty((5, _MOST_CARDS + 1, _MOST_CARDS + 1))


@kernel
def hidden_cards(table: Table, seat: int) -> Cards:
    """The cards whose holder the seat does not know."""
    return unseen_cards(table, seat) & ~partner_cards(table, seat)


@kernel
def _opponents_trumps(table: Table, seat: int) -> int:
    """How many trumps the opponents' bids show them to hold together, whatever they exchanged."""
    trumps = 0
    for other in ((seat + 1) & 3, (seat + 3) & 3):
        trumps += table.bids[other] if bid_counts_trumps(table, other) else 0
        trumps -= count(table.played_by[other] & TRUMPS)
    return trumps


@kernel
def suit_limits(table: Table, seat: int, other: int, suit: int) -> tuple[int, int]:
    """The fewest and most hidden cards of `suit` that `other` can hold."""
    fewest, most = 0, _MOST_CARDS
    if suit == SPADES:
        fewest, most = trump_range(table, seat, other)
        if other == seat ^ 2:
            known = count(partner_cards(table, seat) & TRUMPS)
            spare = count(hidden_cards(table, seat) & TRUMPS) - _opponents_trumps(table, seat)
            fewest, most = max(fewest - known, 0), min(most - known, spare)
    return fewest, min(most, 0) if table.lacks[other] & SUIT_CARDS[suit] else most


@kernel
def _sum_splits(
    table: Table,
    seat: int,
    counts: DealCounts,
    suit: int,
    left_room: int,
    right_room: int,
    stop: float,
) -> tuple[float, int, int]:
    """Add up the deals for each way to split `suit`, stopping once the sum passes `stop`.

    Returns the sum, and how many cards the left and the right opponent get in the last split added.
    """
    cards = count(hidden_cards(table, seat) & SUIT_CARDS[suit])
    left_least, left_most = suit_limits(table, seat, (seat + 1) & 3, suit)
    partner_least, partner_most = suit_limits(table, seat, seat ^ 2, suit)
    right_least, right_most = suit_limits(table, seat, (seat + 3) & 3, suit)
    total, last_left, last_right = 0.0, 0, 0
    for left in range(left_least, min(left_most, left_room, cards) + 1):
        rest = cards - left
        least = max(right_least, rest - partner_most)
        for right in range(least, min(right_most, right_room, rest - partner_least) + 1):
            later = counts[suit + 1, left_room - left, right_room - right]
            if later > 0:
                total += _CHOOSE[cards, left] * _CHOOSE[rest, right] * later
                last_left, last_right = left, right
                if total > stop:
                    return total, left, right
    return total, last_left, last_right


@kernel
def count_deals(table: Table, seat: int, counts: DealCounts) -> float:
    """Fill `counts` for `redeal`. Returns the number of deals: 0 if the position is impossible."""
    if not table.looked[seat]:
        return 1.0  # nothing is known yet, and `redeal` shuffles the whole deck
    left_size, right_size = hand_size(table, (seat + 1) & 3), hand_size(table, (seat + 3) & 3)
    counts[:] = 0.0
    counts[4, 0, 0] = 1.0
    for suit in range(3, -1, -1):
        for left in range(left_size + 1):
            for right in range(right_size + 1):
                total, _, _ = _sum_splits(table, seat, counts, suit, left, right, np.inf)
                counts[suit, left, right] = total
    return counts[0, left_size, right_size]


@kernel
def _random_subset(cards: Cards, how_many: int, rng: int) -> Cards:
    chosen = 0
    for _ in range(how_many):
        rng = advance(rng)
        chosen |= 1 << pick_from(rng, cards & ~chosen)
    return chosen


@kernel
def invent_passes(table: Table, seat: int, rng: int) -> None:
    """Give the other side a random exchange that fits its cards and any Whiz or Mirror bids."""
    starter, _ = exchange_of(table, 1 - (seat & 1))
    if starter == NOBODY or not table.passes[starter]:
        return
    receiver = starter ^ 2
    starter_cards = table.hands[starter] | table.played_by[starter]
    receiver_cards = table.hands[receiver] | table.played_by[receiver]
    for _ in range(_EXCHANGE_TRIES):
        rng = advance(rng)
        returned = _random_subset(starter_cards, table.passes[receiver], rng)
        given = _random_subset(receiver_cards | returned, table.passes[starter], ~rng)
        table.passed[starter], table.passed[receiver] = given, returned
        dealt = (receiver_cards | returned) & ~given
        if not bid_counts_trumps(table, receiver) or count(dealt & TRUMPS) == table.bids[receiver]:
            return


@kernel
def redeal(table: Table, seat: int, counts: DealCounts, rng: int) -> None:
    """Fill in the other hands of a table or view. `count_deals` has filled `counts`."""
    if not table.looked[seat]:
        shuffle(table, rng)
        return
    left, partner, right = (seat + 1) & 3, seat ^ 2, (seat + 3) & 3
    left_room, right_room = hand_size(table, left), hand_size(table, right)
    table.hands[left] = table.hands[right] = 0
    table.hands[partner] = partner_cards(table, seat)
    for suit in range(4):
        rng = advance(rng)
        stop = fraction(rng) * counts[suit, left_room, right_room]
        _, to_left, to_right = _sum_splits(table, seat, counts, suit, left_room, right_room, stop)
        left_room -= to_left
        right_room -= to_right
        cards = hidden_cards(table, seat) & SUIT_CARDS[suit]
        while cards:
            rng = advance(rng)
            place = pick(rng, count(cards))
            holder = left if place < to_left else right if place < to_left + to_right else partner
            to_left -= holder == left
            to_right -= holder == right
            table.hands[holder] |= 1 << lowest(cards)
            cards &= cards - 1
    invent_passes(table, seat, rng)


@kernel
def redeal_all(tables: Tables, seats: Ints, rng: Ints, counts: DealCounts) -> None:
    for index in range(len(tables)):
        count_deals(tables[index], seats[index], counts)
        redeal(tables[index], seats[index], counts, rng[index])
