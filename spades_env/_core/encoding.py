"""Encoding tables as observations, states, action masks and histories.

The tuples that are passed to the row writers follow the order of the blocks in `blocks.py`.
"""

from collections.abc import Iterator
from math import prod

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import (
    ACTION_OF,
    DECK_KIND,
    SUIT_CARDS,
    Cards,
    as_action_bits,
    beating,
    count,
)
from spades_env._core.blocks import (
    MORE_RULES_PARTS,
    MORE_RULES_SIZE,
    OBSERVATION_PARTS,
    OBSERVATION_SIZE,
    STATE_PARTS,
    STATE_SIZE,
    Part,
)
from spades_env._core.jit import RowWriter, byte_writer, flag_writer, inlined, kernel, number_writer
from spades_env._core.knowledge import own_cards
from spades_env._core.layout import (
    BIDDING,
    HAND_OVER,
    NOBODY,
    Bytes,
    Floats,
    HouseRules,
    Table,
    Tables,
)
from spades_env._core.moves import legal_moves
from spades_env._core.scoring import contract, counted_tricks
from spades_env.cards import ACTIONS, NIL

Values = tuple[int, ...]

# Multiplying by a gather constant moves one bit from each of four groups into four adjacent bits.
_LOWEST_OF_EACH_SUIT = sum(1 << 13 * suit for suit in range(4))
_GATHERED_SUITS_AT = 39
_GATHER_SUITS = sum(1 << _GATHERED_SUITS_AT - 12 * suit for suit in range(4))
_LOWEST_OF_EACH_BYTE = 0x01010101
_LOW_NIBBLES = 0x0F0F0F0F
_GATHER_BYTES = 0x01020408


def _writers(parts: tuple[Part, ...]) -> Iterator[RowWriter]:
    """A writer for each part. With a single writer, the values would not fit in the registers."""
    offset = 0
    for part in parts:
        widths = [block.shape[-1] for block in part for _ in range(prod(block.shape[:-1]))]
        divisors = [block.divisor for block in part for _ in range(block.shape[0])]
        yield number_writer(divisors, offset) if part[0].divisor else flag_writer(widths, offset)
        offset += sum(widths)


_write_cards, _write_played, _write_flags, _write_numbers = _writers(OBSERVATION_PARTS)
_write_state_flags, _write_state_numbers = _writers(STATE_PARTS)
_write_more_flags, _write_more_numbers = _writers(MORE_RULES_PARTS)
_write_mask = byte_writer((NIL, ACTIONS - NIL), 0)  # takes the legal cards and the legal bids


@inlined
def _clockwise_from(values: Table, seat: int) -> tuple[int, int, int, int]:
    return values[seat & 3], values[(seat + 1) & 3], values[(seat + 2) & 3], values[(seat + 3) & 3]


@inlined
def _action_bits(deck: int, sets: Values) -> Values:
    """`as_action_bits` for four sets of cards."""
    a, b, c, d = sets
    if not deck:  # in the standard deck, a card's slot is its action
        return a, b, c, d
    a, b = as_action_bits(deck, a), as_action_bits(deck, b)
    return a, b, as_action_bits(deck, c), as_action_bits(deck, d)


@inlined
def _suit_flags(cards: Cards) -> int:
    """For a set of whole suits, four bits that say which suits it has."""
    return (cards & _LOWEST_OF_EACH_SUIT) * _GATHER_SUITS >> _GATHERED_SUITS_AT


@inlined
def _packed(by_seat: NDArray[np.int8]) -> int:
    """The four seats' bytes as one word."""
    return int(by_seat.view(np.uint32)[0])


@inlined
def _seat_flags(flags: int, seat: int) -> int:
    """The lowest bit of each seat's byte, as four bits that run clockwise from `seat`."""
    gathered = (flags & _LOWEST_OF_EACH_BYTE) * _GATHER_BYTES >> 24 & 15
    return gathered * 0x11 >> seat  # two copies side by side, so that the shift rotates them


@inlined
def _trick(table: Table) -> Cards:
    """The cards of the trick in progress."""
    in_trick = table.play_count & 3
    first = min(table.play_count & 60, 48)  # where the trick starts in `plays`, kept in bounds
    trick = 0
    for place in range(3):
        trick |= (place < in_trick) << table.plays[first + place]
    return trick


@inlined
def _switches(rules: HouseRules) -> int:
    scoring = rules.blind_nil | rules.bag_penalty << 1
    spades = rules.trump_first_trick | rules.forced_lead_breaks << 1
    spades |= rules.lead_spades_anytime << 2
    return scoring | spades << 2 | rules.nil_tricks_help << 5 | rules.ten_for_200 << 6


@inlined
def _public_flags(table: Table, seat: int) -> Values:
    rules, lacks, bids = table.rules, _clockwise_from(table.lacks, seat), _packed(table.bids)
    return (
        _suit_flags(table.led),
        (table.led != 0) << ((table.best_seat - seat) & 3),
        *(_suit_flags(lacks[0]), _suit_flags(lacks[1])),
        *(_suit_flags(lacks[2]), _suit_flags(lacks[3])),
        table.broken,
        1 << table.phase,
        (table.phase != HAND_OVER) << ((table.turn - seat) & 3),
        1 << ((table.dealer - seat) & 3),
        _seat_flags(~bids >> 7, seat),  # only NO_BID has its sign bit set
        _seat_flags(~((bids & _LOW_NIBBLES) + _LOW_NIBBLES) >> 4, seat),  # only nil does not carry
        _seat_flags(_packed(table.blind), seat),
        1 << DECK_KIND[rules.deck & 3],
        1 << rules.bidding,
        _switches(rules),
    )


@inlined
def _needed(table: Table, side: int) -> int:
    return contract(table, side) - counted_tricks(table, side)


@inlined
def _public_numbers(table: Table, seat: int) -> Values:
    rules, bids, us, them = table.rules, _clockwise_from(table.bids, seat), seat & 1, ~seat & 1
    return (
        *(max(bids[0], 0), max(bids[1], 0), max(bids[2], 0), max(bids[3], 0)),
        *_clockwise_from(table.tricks, seat),
        *(_needed(table, us), _needed(table, them)),
        *(table.scores[us], table.scores[them]),
        *(table.bags[us], table.bags[them]),
        rules.max_hands - table.hand_number,
        rules.target,
        rules.losing_score,
        rules.min_team_bid,
        *(rules.nil_exchange, rules.blind_nil_exchange),
    )


@inlined
def _observed_cards(table: Table, seat: int) -> Values:
    """This reads nothing that `hide` blanks, so it can be given a full table as well as a view."""
    hand, exchanged = own_cards(table, seat), table.passed[seat] | table.passed[seat ^ 2]
    winners = hand & beating(table.best_card) & -int(table.led != 0)
    return _action_bits(table.rules.deck, (hand, winners, exchanged, _trick(table)))


@inlined
def _played(table: Table, seat: int) -> Values:
    return _action_bits(table.rules.deck, _clockwise_from(table.played_by, seat))


@inlined
def _observed_numbers(table: Table, seat: int) -> Values:
    hand = own_cards(table, seat)
    return (
        *(count(hand & SUIT_CARDS[0]), count(hand & SUIT_CARDS[1])),
        *(count(hand & SUIT_CARDS[2]), count(hand & SUIT_CARDS[3])),
        *_public_numbers(table, seat),
    )


@inlined
def write_observation(table: Table, seat: int, row: Floats) -> None:
    _write_cards(row, _observed_cards(table, seat), False)
    _write_played(row, _played(table, seat), False)
    _write_flags(row, (table.looked[seat], *_public_flags(table, seat)), False)
    _write_numbers(row, _observed_numbers(table, seat), False)


@inlined
def stream_observation(table: Table, seat: int, row: Floats) -> None:
    """Like `write_observation`, but bypassing the processor's cache. The row must be aligned."""
    _write_cards(row, _observed_cards(table, seat), True)
    _write_played(row, _played(table, seat), True)
    _write_flags(row, (table.looked[seat], *_public_flags(table, seat)), True)
    _write_numbers(row, _observed_numbers(table, seat), True)


@kernel
def _write_state(table: Table, row: Floats) -> None:
    hands = _action_bits(table.rules.deck, _clockwise_from(table.hands, 0))
    passed = _action_bits(table.rules.deck, _clockwise_from(table.passed, 0))
    looked = _seat_flags(_packed(table.looked), 0)
    trick = as_action_bits(table.rules.deck, _trick(table))
    cards = (*hands, *passed, trick, *_played(table, 0))
    _write_state_flags(row, (*cards, looked, *_public_flags(table, 0)), False)
    _write_state_numbers(row, _public_numbers(table, 0), False)


@kernel
def write_more_rules(table: Table, seat: int, row: Floats) -> None:
    """Fill the blocks of `all_rules`, at the end of a row that has room for them."""
    rules, end = table.rules, row[len(row) - MORE_RULES_SIZE :]
    switches = rules.nil | rules.nil_tricks_score << 1
    switches |= rules.boston << 2 | rules.first_hand_bids_itself << 3
    fours = (rules.nil_exchange == 4) | (rules.blind_nil_exchange == 4) << 1
    _write_more_flags(end, (switches, 1 << rules.set_penalty, fours), False)
    stakes = rules.nil_points, rules.blind_nil_points, rules.bag_points, rules.overtrick_points
    bags = rules.bag_limit, table.bags[seat & 1], table.bags[~seat & 1]
    _write_more_numbers(end, (*stakes, *bags), False)


@inlined
def write_choices(table: Table, mask: Bytes) -> int:
    """Fill the action mask, and return the legal actions packed into one word.

    For cards, bit n of the word is the action n. For bids the word is negative, and bit n is the
    action `NIL + n`.
    """
    moves, bidding = legal_moves(table), table.phase == BIDDING
    bits = as_action_bits(table.rules.deck, moves)
    _write_mask(mask, (0 if bidding else bits, moves if bidding else 0), False)
    return bits | int(bidding) << 63


@inlined
def _observe(table: Table, seat: int, vector: Floats, mask: Bytes) -> None:
    """A `seat` of NOBODY means the view's own. The length of `vector` decides `all_rules`."""
    observer = table.viewer if seat == NOBODY else seat
    write_observation(table, observer, vector)
    if len(vector) > OBSERVATION_SIZE:
        write_more_rules(table, observer, vector)
    if table.turn == observer:
        write_choices(table, mask)
    else:
        mask[:] = 0


@kernel
def observe_one(tables: Tables, seat: int, vector: Floats, mask: Bytes) -> None:
    _observe(tables[0], seat, vector, mask)


@kernel
def observe_all(tables: Tables, seat: int, vectors: Floats, masks: Bytes) -> None:
    for index in range(len(tables)):
        _observe(tables[index], seat, vectors[index], masks[index])


@kernel
def write_states(tables: Tables, vectors: Floats) -> None:
    for index in range(len(tables)):
        _write_state(tables[index], vectors[index])
        if vectors.shape[1] > STATE_SIZE:
            write_more_rules(tables[index], 0, vectors[index])


@kernel
def write_histories(views: Tables, histories: NDArray[np.int16]) -> None:
    """For each card played, write its seat counted from the viewer, and its action."""
    for index in range(len(views)):
        view, history = views[index], histories[index]
        actions = ACTION_OF[view.rules.deck]
        for place in range(np.uint64(view.play_count)):  # unsigned skips a test for < 0
            history[place, 0] = (view.players[place] - view.viewer) & 3
            history[place, 1] = actions[view.plays[place] & 63]
