"""Starting a match and dealing a hand. A deal is a function of seed and hand number alone."""

import numpy as np

from spades_env._core.bits import DECK_CARDS, Cards, highest
from spades_env._core.jit import kernel
from spades_env._core.layout import (
    BIDDING,
    BLIND_NIL_DEFICIT,
    FREE,
    NO_BID,
    NOBODY,
    PLAYING,
    Ints,
    Table,
    Tables,
)
from spades_env._core.rng import advance, branch, pick
from spades_env._core.scoring import bids_itself

# Streams of a match's seed. The deals take the labels from 0 up.
_DEALER_STREAM = -1
_MOVE_STREAM = -2
_LANES = 1 | 1 << 16 | 1 << 32
_SALTS = np.array([room * 0x9E3779B97F4A7C15 % 2**63 for room in range(53)], np.int64)


@kernel
def _in_deck(deck: Cards, places: int) -> Cards:
    """The deck's cards at these places, counted from its lowest."""
    gaps = ~deck & ((1 << highest(deck)) - 1)
    while gaps:
        places += places & -(gaps & -gaps)  # doubling moves the later places up by one
        gaps &= gaps - 1
    return places


@kernel
def shuffle(table: Table, rng: int) -> None:
    """Give each card to a seat, with a chance in proportion to the room left in its hand.

    Three lanes of one word stand for the first hand, the first two and the first three.
    """
    rooms = 13 | 26 << 16 | 39 << 32
    one = two = three = 0
    for first in range(0, 52, 13):
        taken = 0
        for card in range(13):
            left = 52 - first - card
            # No draw waits for the one before, so the processor works on several at once.
            place = pick(advance(rng ^ _SALTS[left]), left)
            fits = (rooms + (127 - place) * _LANES) >> 7 & _LANES  # where place < room
            rooms -= fits
            taken |= fits << card
        one |= (taken & 0xFFFF) << first
        two |= (taken >> 16 & 0xFFFF) << first
        three |= taken >> 32 << first
    deck = DECK_CARDS[table.rules.deck]
    table.hands[0], table.hands[1] = _in_deck(deck, one), _in_deck(deck, two ^ one)
    table.hands[2], table.hands[3] = _in_deck(deck, three ^ two), deck ^ _in_deck(deck, three)


@kernel
def may_bid_blind(table: Table, side: int) -> bool:
    rules = table.rules
    behind = table.scores[1 - side] - table.scores[side] >= BLIND_NIL_DEFICIT
    allowed = (rules.blind_nil & rules.nil != 0) & (rules.bidding == FREE)
    return behind and allowed and not bids_itself(table)


@kernel
def open_bidding(table: Table) -> None:
    """Clear the last hand away. The cards, dealer and scores are already in place."""
    table.phase = PLAYING if bids_itself(table) else BIDDING
    table.turn = (table.dealer + 1) & 3
    for seat in range(4):
        table.looked[seat] = not may_bid_blind(table, seat & 1)
        table.bids[seat] = NO_BID
        table.blind[seat] = table.passed[seat] = table.passes[seat] = table.tricks[seat] = 0
        table.played_by[seat] = table.lacks[seat] = 0
    table.points[:] = 0
    table.plays[:] = 0
    table.players[:] = 0
    table.broken = table.played = table.led = table.play_count = 0
    table.best_card = table.best_seat = 0


@kernel
def start_match(table: Table, seed: int) -> None:
    table.seed = seed
    table.hand_number = table.match_over = 0
    table.winner = table.viewer = NOBODY
    table.scores[:] = 0
    table.bags[:] = 0
    table.dealer = pick(branch(seed, _DEALER_STREAM), 4)
    shuffle(table, branch(seed, table.hand_number))
    open_bidding(table)


@kernel
def next_hand(table: Table) -> None:
    table.hand_number += 1
    table.dealer = (table.dealer + 1) & 3
    shuffle(table, branch(table.seed, table.hand_number))
    open_bidding(table)


@kernel
def start_matches(tables: Tables, seeds: Ints) -> None:
    for index in range(len(tables)):
        start_match(tables[index], seeds[index])


@kernel
def moves_made(table: Table) -> int:
    """In this hand, with a look at the cards counted whether or not it was a choice."""
    moves = table.play_count
    for seat in range(4):
        moves += table.looked[seat] + (table.bids[seat] != NO_BID) + table.passes[seat]
    return moves


@kernel
def move_seed(table: Table) -> int:
    """The seed of whoever moves now: a function of the seed and the move's place in the match."""
    return branch(branch(table.seed, _MOVE_STREAM), 128 * table.hand_number + moves_made(table))
