"""Starting a match and dealing a hand. A deal depends only on the seed and the hand's number."""

import numpy as np

from spades_env._core.bits import DECK_CARDS, Cards, highest
from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, FREE, NO_BID, NOBODY, PLAYING, Ints, Table, Tables
from spades_env._core.rng import advance, branch, pick
from spades_env._core.scoring import bids_itself

_BLIND_NIL_DEFICIT = 100  # how far behind a side must be to bid blind nil
# Labels of the random streams that branch from a match's seed. Hand n is dealt from stream n.
_DEALER_STREAM = -1
_MOVE_STREAM = -2
EPISODE_STREAM = -3
_LANES = 1 | 1 << 16 | 1 << 32  # a one in each of three 16-bit lanes
_SALTS = np.array([left * 0x9E3779B97F4A7C15 % 2**63 for left in range(53)], np.int64)


@kernel
def _spread_over_deck(deck: Cards, places: int) -> Cards:
    """Turn a set of positions in the sorted deck, from 0 to 51, into a set of slots."""
    gaps = ~deck & ((1 << highest(deck)) - 1)
    while gaps:
        places += places & -(gaps & -gaps)  # this shifts the bits above the lowest gap up by one
        gaps &= gaps - 1
    return places


@kernel
def shuffle(table: Table, rng: int) -> None:
    """Deal all the cards. Each goes to a seat with a chance in proportion to its free places.

    `rooms` holds three counts, in three lanes of one word: the free places in the first hand, in
    the first two hands, and in the first three. `one`, `two` and `three` collect the cards that go
    to those same groups of hands.
    """
    rooms = 13 | 26 << 16 | 39 << 32
    one = two = three = 0
    for first in range(0, 52, 13):
        taken = 0
        for card in range(13):
            left = 52 - first - card
            # The draws do not depend on each other, so the processor can overlap them.
            place = pick(advance(rng ^ _SALTS[left]), left)
            fits = (rooms + (127 - place) * _LANES) >> 7 & _LANES  # 1 in lanes where place < room
            rooms -= fits
            taken |= fits << card
        one |= (taken & 0xFFFF) << first
        two |= (taken >> 16 & 0xFFFF) << first
        three |= taken >> 32 << first
    deck = DECK_CARDS[table.rules.deck]
    table.hands[0] = _spread_over_deck(deck, one)
    table.hands[1] = _spread_over_deck(deck, two ^ one)
    table.hands[2] = _spread_over_deck(deck, three ^ two)
    table.hands[3] = deck ^ _spread_over_deck(deck, three)


@kernel
def _may_bid_blind(table: Table, side: int) -> bool:
    rules = table.rules
    behind = table.scores[1 - side] - table.scores[side] >= _BLIND_NIL_DEFICIT
    allowed = (rules.blind_nil & rules.nil != 0) & (rules.bidding == FREE)
    return behind and allowed and not bids_itself(table)


@kernel
def open_bidding(table: Table) -> None:
    """Reset the table for a new hand. The cards, the dealer and the scores are already in place."""
    table.phase = PLAYING if bids_itself(table) else BIDDING
    table.turn = (table.dealer + 1) & 3
    for seat in range(4):
        table.looked[seat] = not _may_bid_blind(table, seat & 1)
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
    """The moves made in this hand. Seeing the cards counts as one, even where it was no choice."""
    moves = table.play_count
    for seat in range(4):
        moves += table.looked[seat] + (table.bids[seat] != NO_BID) + table.passes[seat]
    return moves


@kernel
def move_seed(table: Table) -> int:
    """The seed for the agent that moves now. It depends only on the seed and the move's number."""
    return branch(branch(table.seed, _MOVE_STREAM), 128 * table.hand_number + moves_made(table))
