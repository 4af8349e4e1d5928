"""A log of finished hands, shared by many tables. `PastHands` is its interface.

Hands are only ever added to a log. Each table has a *chain*: the index of its latest hand in the
log, and its number of hands. Each hand says how far back the one before it is. So a copy of some
chains stays valid, whatever is played later.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.jit import kernel
from spades_env._core.layout import HAND_OVER, Ints, Table, Tables

Hand = Any  # one HAND record
Log = NDArray[Any]  # an array of them
Chains = Ints  # shape (n, 2)

LATEST, COUNT = range(2)  # the columns of `Chains`
SEAT_SHIFT = 6
SHORTEST_HAND = 52  # moves

# A hand holds only what all four seats saw, so nothing in it needs hiding. Pickles of games and
# views hold these bytes, so a change here needs a new version of the pickles.
HAND = np.dtype(
    [
        ("back", np.int32),  # 1 in a log that holds each table's hands together
        ("plays", np.uint8, 52),  # each is `seat << SEAT_SHIFT | slot`
        ("bids", np.int8, 4),
        ("blind", np.int8, 4),
        ("tricks", np.int8, 4),
        ("points", np.int16, 2),
        ("dealer", np.int16),
        ("deck", np.int16),
    ],
    align=True,
)


@kernel
def write_hand(table: Table, hand: Hand, index: int, chain: Ints) -> None:
    """Write the table's finished hand to `hand`, which is at `index` in its log, and chain it."""
    # Four bytes are copied at a time, because a batch does this as it steps.
    slots, seats = table.plays.view(np.uint32), table.players.view(np.uint32)
    plays = hand.plays.view(np.uint32)
    for trick in range(13):
        plays[trick] = seats[trick] << SEAT_SHIFT | slots[trick]
    hand.bids.view(np.uint32)[0] = table.bids.view(np.uint32)[0]
    hand.blind.view(np.uint32)[0] = table.blind.view(np.uint32)[0]
    hand.tricks.view(np.uint32)[0] = table.tricks.view(np.uint32)[0]
    hand.points.view(np.uint32)[0] = table.points.view(np.uint32)[0]
    hand.dealer, hand.deck = table.dealer, table.rules.deck
    hand.back = index - chain[LATEST]
    chain[LATEST] = index
    chain[COUNT] += 1


@kernel
def log_finished(tables: Tables, rows: Ints, log: Log, used: int, chains: Chains) -> int:
    """Add the hands that are over at `rows` to a log of `used` hands. Returns how many were."""
    index = used
    for row in rows:
        if tables[row].phase == HAND_OVER:
            write_hand(tables[row], log[index], index, chains[row])
            index += 1
    return index - used


@kernel
def gather(log: Log, chains: Chains, gathered: Log) -> None:
    """Copy the hands of each chain in turn, oldest first, to the start of `gathered`."""
    start = 0
    for row in range(len(chains)):
        index, count = chains[row, LATEST], chains[row, COUNT]
        for place in range(start + count - 1, start - 1, -1):
            gathered[place] = log[index]
            gathered[place].back = 1
            index -= log[index].back
        start += count
