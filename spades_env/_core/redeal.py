"""Deal again what a seat cannot see, evenly over the deals that agree with all it has learned.

What a seat learns (voids, hand sizes, trumps bid, cards passed) limits only how many cards of each
suit the others hold. So `count_deals` counts the deals suit by suit, and `redeal` draws from those
counts: no deal is ever rejected, however tight the position.
"""

from math import comb

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import SPADES, SUIT_CARDS, TRUMPS, Cards, count, lowest
from spades_env._core.deal import shuffle
from spades_env._core.jit import kernel
from spades_env._core.knowledge import (
    bid_counts_trumps,
    hand_size,
    partner_cards,
    trump_range,
    unseen_cards,
)
from spades_env._core.layout import NOBODY, Ints, Table, Tables
from spades_env._core.moves import exchange_of
from spades_env._core.rng import advance, fraction, pick, pick_from
from spades_env.rules import MOST_PASSED

Ways = NDArray[np.float64]

_MOST_CARDS = 13 + MOST_PASSED  # in a hand, in the middle of an exchange; no suit has more
_EXCHANGE_TRIES = 50_000_000  # the rarest exchange that fits is one draw in 1.7 million
_SIZES = range(_MOST_CARDS + 1)
_CHOOSE = np.array([[comb(n, k) for k in _SIZES] for n in _SIZES], np.float64)


def scratch() -> Ways:
    """Room for `count_deals`: at [suit, left, right], the ways to deal that suit and the later
    ones so that the left and right opponents get that many cards, and the partner the rest."""
    return np.empty((5, _MOST_CARDS + 1, _MOST_CARDS + 1))


@kernel
def hidden_cards(table: Table, seat: int) -> Cards:
    """The cards whose holder the seat does not know."""
    return unseen_cards(table, seat) & ~partner_cards(table, seat)


@kernel
def _trumps_owed(table: Table, seat: int) -> int:
    """How many trumps the opponents must still hold between them, whatever they exchanged."""
    owed = 0
    for other in ((seat + 1) & 3, (seat + 3) & 3):
        owed += table.bids[other] if bid_counts_trumps(table, other) else 0
        owed -= count(table.played_by[other] & TRUMPS)
    return owed


@kernel
def _share(table: Table, seat: int, other: int, suit: int) -> tuple[int, int]:
    """The fewest and most hidden cards of `suit` that `other` can hold."""
    fewest, most = 0, _MOST_CARDS
    if suit == SPADES:
        fewest, most = trump_range(table, seat, other)
        if other == seat ^ 2:
            known = count(partner_cards(table, seat) & TRUMPS)
            spare = count(hidden_cards(table, seat) & TRUMPS) - _trumps_owed(table, seat)
            fewest, most = max(fewest - known, 0), min(most - known, spare)
    return fewest, min(most, 0) if table.lacks[other] & SUIT_CARDS[suit] else most


@kernel
def _walk_splits(
    table: Table, seat: int, ways: Ways, suit: int, left_room: int, right_room: int, stop: float
) -> tuple[float, int, int]:
    """Add up the deals over the ways to split `suit`, until the sum passes `stop`.

    Returns the sum, and the two opponents' shares in the last split that added to it.
    """
    cards = count(hidden_cards(table, seat) & SUIT_CARDS[suit])
    left_least, left_most = _share(table, seat, (seat + 1) & 3, suit)
    partner_least, partner_most = _share(table, seat, seat ^ 2, suit)
    right_least, right_most = _share(table, seat, (seat + 3) & 3, suit)
    total, last_left, last_right = 0.0, 0, 0
    for left in range(left_least, min(left_most, left_room, cards) + 1):
        rest = cards - left
        least = max(right_least, rest - partner_most)
        for right in range(least, min(right_most, right_room, rest - partner_least) + 1):
            later = ways[suit + 1, left_room - left, right_room - right]
            if later > 0:
                total += _CHOOSE[cards, left] * _CHOOSE[rest, right] * later
                last_left, last_right = left, right
                if total > stop:
                    return total, left, right
    return total, last_left, last_right


@kernel
def count_deals(table: Table, seat: int, ways: Ways) -> float:
    """Fill `ways` for `redeal`. Returns the number of deals: 0 if the position is impossible."""
    if not table.looked[seat]:
        return 1.0  # nothing is known yet, and `redeal` shuffles the whole deck
    left_size, right_size = hand_size(table, (seat + 1) & 3), hand_size(table, (seat + 3) & 3)
    ways[:] = 0.0
    ways[4, 0, 0] = 1.0
    for suit in range(3, -1, -1):
        for left in range(left_size + 1):
            for right in range(right_size + 1):
                total, _, _ = _walk_splits(table, seat, ways, suit, left, right, np.inf)
                ways[suit, left, right] = total
    return ways[0, left_size, right_size]


@kernel
def _some_of(cards: Cards, how_many: int, rng: int) -> Cards:
    chosen = 0
    for _ in range(how_many):
        rng = advance(rng)
        chosen |= 1 << pick_from(rng, cards & ~chosen)
    return chosen


@kernel
def invent_passes(table: Table, seat: int, rng: int) -> None:
    """Give the other side an exchange that fits its new cards, and its Whiz or Mirror bids."""
    starter, _ = exchange_of(table, 1 - (seat & 1))
    if starter == NOBODY or not table.passes[starter]:
        return
    helper = starter ^ 2
    starter_cards = table.hands[starter] | table.played_by[starter]
    helper_cards = table.hands[helper] | table.played_by[helper]
    for _ in range(_EXCHANGE_TRIES):
        rng = advance(rng)
        returned = _some_of(starter_cards, table.passes[helper], rng)
        given = _some_of(helper_cards | returned, table.passes[starter], ~rng)
        table.passed[starter], table.passed[helper] = given, returned
        dealt = (helper_cards | returned) & ~given
        if not bid_counts_trumps(table, helper) or count(dealt & TRUMPS) == table.bids[helper]:
            return


@kernel
def redeal(table: Table, seat: int, ways: Ways, rng: int) -> None:
    """Fill in the other hands of a table or view. `count_deals` has filled `ways`."""
    if not table.looked[seat]:
        shuffle(table, rng)
        return
    left, partner, right = (seat + 1) & 3, seat ^ 2, (seat + 3) & 3
    left_room, right_room = hand_size(table, left), hand_size(table, right)
    table.hands[left] = table.hands[right] = 0
    table.hands[partner] = partner_cards(table, seat)
    for suit in range(4):
        rng = advance(rng)
        stop = fraction(rng) * ways[suit, left_room, right_room]
        _, to_left, to_right = _walk_splits(table, seat, ways, suit, left_room, right_room, stop)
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
def redeal_all(tables: Tables, seats: Ints, rng: Ints, ways: Ways) -> None:
    for index in range(len(tables)):
        count_deals(tables[index], seats[index], ways)
        redeal(tables[index], seats[index], ways, rng[index])
