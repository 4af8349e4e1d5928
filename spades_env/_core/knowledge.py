"""What a seat knows: the one door between the referee's table and everybody else."""

from spades_env._core.bits import DECK_CARDS, TRUMPS, Cards, count
from spades_env._core.deal import move_seed
from spades_env._core.jit import inlined, kernel
from spades_env._core.layout import MIRROR, NO_BID, WHIZ, Ints, Table, Tables


@inlined
def hide(table: Table, seat: int) -> None:
    """Turn a copy of the table into the seat's view."""
    table.viewer = seat
    table.seed = 0  # it would deal the hidden cards again
    hand = table.hands[seat] if table.looked[seat] else 0
    for other in range(4):
        table.hands[other] = 0
    table.hands[seat] = hand
    table.passed[(seat + 1) & 3] = table.passed[(seat + 3) & 3] = 0


@kernel
def take_views(tables: Tables, rows: Ints, views: Tables, rng: Ints) -> None:
    """For each of `rows`, the view and the seed of the seat to move."""
    for index in range(len(rows)):
        table = tables[rows[index]]
        views[index] = table
        hide(views[index], table.turn)
        rng[index] = move_seed(table)


@kernel
def own_cards(table: Table, seat: int) -> Cards:
    return table.hands[seat] & -table.looked[seat]


@kernel
def unseen_cards(table: Table, seat: int) -> Cards:
    """The cards still to be played that the seat is not looking at."""
    return DECK_CARDS[table.rules.deck] & ~table.played & ~own_cards(table, seat)


@kernel
def partner_cards(table: Table, seat: int) -> Cards:
    """The cards that the seat knows its partner to hold, having passed them."""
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
