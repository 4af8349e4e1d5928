"""Writing observations and states. Each tuple here follows the order of `blocks.py`."""

from collections.abc import Iterator
from math import prod

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import SUIT_CARDS, Cards, beating, count
from spades_env._core.blocks import (
    MORE_RULES_PARTS,
    MORE_RULES_SIZE,
    OBSERVATION_PARTS,
    STATE_PARTS,
    Part,
)
from spades_env._core.jit import inlined, kernel
from spades_env._core.knowledge import own_cards
from spades_env._core.layout import HAND_OVER, HouseRules, Table
from spades_env._core.planes import Writer, faces_of, flag_writer, number_writer
from spades_env._core.scoring import contract, counted_tricks

Floats = NDArray[np.float32]
Values = tuple[int, ...]

# Of a set of whole suits, one product gathers each suit's lowest bit into a row of four.
_SUIT_FEET = sum(1 << 13 * suit for suit in range(4))
_GATHER_AT = 39
_GATHER = sum(1 << _GATHER_AT - 12 * suit for suit in range(4))
# And likewise the lowest bit of each seat's byte.
_BYTE_FEET, _GATHER_BYTES = 0x01010101, 0x01020408


def _writers(parts: tuple[Part, ...]) -> Iterator[Writer]:
    """One for each part: all the values at once would not fit the processor's registers."""
    offset = 0
    for part in parts:
        widths = [block.shape[-1] for block in part for _ in range(prod(block.shape[:-1]))]
        units = [block.unit for block in part for _ in range(block.shape[0])]
        yield number_writer(units, offset) if part[0].unit else flag_writer(widths, offset)
        offset += sum(widths)


_write_cards, _write_played, _write_flags, _write_numbers = _writers(OBSERVATION_PARTS)
_write_state_flags, _write_state_numbers = _writers(STATE_PARTS)
_write_more_flags, _write_more_numbers = _writers(MORE_RULES_PARTS)


@inlined
def _from_seat(values: Table, seat: int) -> tuple[int, int, int, int]:
    return values[seat & 3], values[(seat + 1) & 3], values[(seat + 2) & 3], values[(seat + 3) & 3]


@inlined
def _faces(deck: int, cards: Values) -> Values:
    a, b, c, d = cards
    if not deck:  # slots are actions already
        return a, b, c, d
    return faces_of(deck, a), faces_of(deck, b), faces_of(deck, c), faces_of(deck, d)


@inlined
def _suits(cards: Cards) -> int:
    return (cards & _SUIT_FEET) * _GATHER >> _GATHER_AT


@inlined
def _bytes(by_seat: NDArray[np.int8]) -> int:
    return int(by_seat.view(np.uint32)[0])


@inlined
def _seats(flags: int, seat: int) -> int:
    """The lowest bit of each of four bytes, as a row that starts from `seat`."""
    return ((flags & _BYTE_FEET) * _GATHER_BYTES >> 24 & 15) * 17 >> seat


@inlined
def _trick(table: Table) -> Cards:
    in_trick, first = table.play_count & 3, min(table.play_count & 60, 48)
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
    rules, lacks, bids = table.rules, _from_seat(table.lacks, seat), _bytes(table.bids)
    return (
        _suits(table.led),
        (table.led != 0) << ((table.best_seat - seat) & 3),
        *(_suits(lacks[0]), _suits(lacks[1]), _suits(lacks[2]), _suits(lacks[3])),
        table.broken,
        1 << table.phase,
        (table.phase != HAND_OVER) << ((table.turn - seat) & 3),
        1 << ((table.dealer - seat) & 3),
        _seats(~bids >> 7, seat),
        _seats(~((bids & 15 * _BYTE_FEET) + 15 * _BYTE_FEET) >> 4, seat),  # only 0 does not carry
        _seats(_bytes(table.blind), seat),
        1 << rules.deck,
        1 << rules.bidding,
        _switches(rules),
    )


@inlined
def _needed(table: Table, side: int) -> int:
    return contract(table, side) - counted_tricks(table, side)


@inlined
def _public_numbers(table: Table, seat: int) -> Values:
    rules, bids, us, them = table.rules, _from_seat(table.bids, seat), seat & 1, ~seat & 1
    return (
        *(max(bids[0], 0), max(bids[1], 0), max(bids[2], 0), max(bids[3], 0)),
        *_from_seat(table.tricks, seat),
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
    """It reads nothing that `hide` blanks, and so needs no copy of a view."""
    hand, exchanged = own_cards(table, seat), table.passed[seat] | table.passed[seat ^ 2]
    winners = hand & beating(table.best_card) & -int(table.led != 0)
    return _faces(table.rules.deck, (hand, winners, exchanged, _trick(table)))


@inlined
def _played(table: Table, seat: int) -> Values:
    return _faces(table.rules.deck, _from_seat(table.played_by, seat))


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
    """For an aligned row of a batch so large that the cache could not keep it anyway."""
    _write_cards(row, _observed_cards(table, seat), True)
    _write_played(row, _played(table, seat), True)
    _write_flags(row, (table.looked[seat], *_public_flags(table, seat)), True)
    _write_numbers(row, _observed_numbers(table, seat), True)


@kernel
def write_state(table: Table, row: Floats) -> None:
    hands = _faces(table.rules.deck, _from_seat(table.hands, 0))
    passed = _faces(table.rules.deck, _from_seat(table.passed, 0))
    looked = _seats(_bytes(table.looked), 0)
    cards = (*hands, *passed, faces_of(table.rules.deck, _trick(table)), *_played(table, 0))
    _write_state_flags(row, (*cards, looked, *_public_flags(table, 0)), False)
    _write_state_numbers(row, _public_numbers(table, 0), False)


@kernel
def write_more_rules(table: Table, seat: int, row: Floats) -> None:
    """Fill the end of a row that has room for `all_rules`."""
    rules, end = table.rules, row[len(row) - MORE_RULES_SIZE :]
    switches = rules.nil | rules.nil_tricks_score << 1
    switches |= rules.boston << 2 | rules.first_hand_bids_itself << 3
    fours = (rules.nil_exchange == 4) | (rules.blind_nil_exchange == 4) << 1
    _write_more_flags(end, (switches, 1 << rules.set_penalty, fours), False)
    stakes = rules.nil_points, rules.blind_nil_points, rules.bag_points, rules.overtrick_points
    bags = rules.bag_limit, table.bags[seat & 1], table.bags[~seat & 1]
    _write_more_numbers(end, (*stakes, *bags), False)
