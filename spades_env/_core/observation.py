"""The observation and the state: float32 vectors of named blocks, every value in [-1, 1].

Cards are numbered as their actions are. Seats run clockwise from the observer (itself, left,
partner, right), and sides are its own, then the other. The state is laid out from seat 0.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import SUIT_CARDS, Cards, beating, count
from spades_env._core.jit import inlined, kernel
from spades_env._core.knowledge import own_cards
from spades_env._core.layout import HAND_OVER, NO_BID, HouseRules, Table, Tables
from spades_env._core.legal import write_mask
from spades_env._core.planes import faces_of, spread
from spades_env._core.scoring import contract, counted_tricks
from spades_env.cards import NIL

Floats = NDArray[np.float32]
Blocks = Any  # one OBSERVATION or STATE record


class Block(NamedTuple):
    name: str
    shape: tuple[int, ...]
    meaning: str


PRIVATE_BLOCKS = (
    Block("hand", (NIL,), "cards held; none before looking"),
    Block("winners", (NIL,), "cards held that beat the best card of the trick in progress"),
    Block("exchanged", (NIL,), "cards given to the partner, or taken from it"),
    Block("suit_lengths", (4,), "cards held in C, D, H and trumps, over 16"),
    Block("looked", (1,), "the seat has seen its cards"),
)
REFEREE_BLOCKS = (
    Block("hands", (4, NIL), "cards held, by seat"),
    Block("passed", (4, NIL), "cards given to the partner, by seat"),
    Block("looked", (4,), "seats that have seen their cards"),
)
PUBLIC_BLOCKS = (
    Block("played", (4, NIL), "cards played in this hand, by seat"),
    Block("trick", (NIL,), "cards of the trick in progress"),
    Block("led", (4,), "the suit led to it"),
    Block("winning", (4,), "the seat that is winning it"),
    Block("voids", (4, 4), "by seat, the suits that the play has shown it to lack"),
    Block("broken", (1,), "spades are broken"),
    Block("phase", (4,), "bidding, exchange, playing, over"),
    Block("turn", (4,), "the seat to move"),
    Block("dealer", (4,), "the seat that dealt"),
    Block("has_bid", (4,), "seats that have bid"),
    Block("bids", (4,), "bids, over 13"),
    Block("nil", (4,), "seats that bid nil"),
    Block("blind", (4,), "seats that bid it blind"),
    Block("tricks", (4,), "tricks taken, over 13"),
    Block("needed", (2,), "by side, contract less counted tricks, over 13"),
    Block("scores", (2,), "scores, over 1000"),
    Block("bags", (2,), "bags, over 10"),
    Block("hands_left", (1,), "hands before `max_hands`, this one included, over 100"),
    Block("target", (1,), "over 1000"),
    Block("losing_score", (1,), "over 1000; -1 with no floor"),
    Block("deck", (3,), "standard, jokers, jjdd"),
    Block("bidding", (4,), "free, whiz, mirror, suicide"),
    Block(
        "switches",
        (7,),
        "`blind_nil`, `bag_penalty`, `trump_first_trick`, `forced_lead_breaks`, "
        "`lead_spades_anytime`, `nil_tricks_help`, `ten_for_200`",
    ),
    Block("min_team_bid", (1,), "over 13"),
    Block("exchanges", (2,), "`nil_exchange` and `blind_nil_exchange`, over 3"),
)

_FLAG = np.array([0, 1], np.float32)
# Of a set of whole suits, one product gathers each suit's lowest bit into a row of four.
_SUIT_FEET = sum(1 << 13 * suit for suit in range(4))
_GATHER_AT = 39
_GATHER = sum(1 << _GATHER_AT - 12 * suit for suit in range(4))


def _record(blocks: tuple[Block, ...]) -> np.dtype[Any]:
    return np.dtype([(block.name, np.float32, block.shape) for block in blocks])


OBSERVATION = _record(PRIVATE_BLOCKS + PUBLIC_BLOCKS)
STATE = _record(REFEREE_BLOCKS + PUBLIC_BLOCKS)
OBSERVATION_SIZE = OBSERVATION.itemsize // 4
STATE_SIZE = STATE.itemsize // 4


@inlined
def _over(value: int, unit: int) -> Any:
    return np.float32(value) * np.float32(1 / unit)


@inlined
def _write_cards(deck: int, cards: Cards, out: Floats) -> None:
    spread(faces_of(deck, cards), NIL, out)


@inlined
def _write_seat(table: Table, deck: int, seat: int, place: int, out: Blocks) -> None:
    bid = table.bids[seat]
    _write_cards(deck, table.played_by[seat], out.played[place])
    spread((table.lacks[seat] & _SUIT_FEET) * _GATHER >> _GATHER_AT, 4, out.voids[place])
    out.has_bid[place], out.nil[place] = _FLAG[int(bid != NO_BID)], _FLAG[int(bid == 0)]
    out.blind[place] = table.blind[seat]
    out.bids[place] = _over(max(bid, 0), 13)
    out.tricks[place] = _over(table.tricks[seat], 13)


@inlined
def _write_side(table: Table, side: int, place: int, out: Blocks) -> None:
    out.needed[place] = _over(min(contract(table, side) - counted_tricks(table, side), 13), 13)
    out.scores[place] = _over(min(max(table.scores[side], -1000), 1000), 1000)
    out.bags[place] = _over(table.bags[side], 10)


@inlined
def _write_play(table: Table, deck: int, seat: int, out: Blocks) -> None:
    in_trick, first = table.play_count & 3, min(table.play_count & 60, 48)
    trick = 0
    for place in range(3):
        trick |= (place < in_trick) << table.plays[first + place]
    _write_cards(deck, trick, out.trick)
    spread((table.led & _SUIT_FEET) * _GATHER >> _GATHER_AT, 4, out.led)
    spread((in_trick != 0) << ((table.best_seat - seat) & 3), 4, out.winning)
    spread(1 << table.phase, 4, out.phase)
    spread((table.phase != HAND_OVER) << ((table.turn - seat) & 3), 4, out.turn)
    spread(1 << ((table.dealer - seat) & 3), 4, out.dealer)
    out.broken[0] = table.broken


@inlined
def _write_rules(rules: HouseRules, out: Blocks) -> None:
    out.target[0] = _over(min(rules.target, 1000), 1000)
    out.losing_score[0] = _over(max(rules.losing_score, -1000), 1000)
    spread(1 << rules.deck, 3, out.deck)
    spread(1 << rules.bidding, 4, out.bidding)
    out.switches[0], out.switches[1] = rules.blind_nil, rules.bag_penalty
    out.switches[2], out.switches[3] = rules.trump_first_trick, rules.forced_lead_breaks
    out.switches[4], out.switches[5] = rules.lead_spades_anytime, rules.nil_tricks_help
    out.switches[6] = rules.ten_for_200
    out.min_team_bid[0] = _over(rules.min_team_bid, 13)
    out.exchanges[0] = _over(rules.nil_exchange, 3)
    out.exchanges[1] = _over(rules.blind_nil_exchange, 3)


@inlined
def _write_public(table: Table, deck: int, seat: int, out: Blocks) -> None:
    for place in range(4):
        _write_seat(table, deck, (seat + place) & 3, place, out)
    for place in range(2):
        _write_side(table, (seat + place) & 1, place, out)
    _write_play(table, deck, seat, out)
    _write_rules(table.rules, out)
    out.hands_left[0] = _over(min(table.rules.max_hands - table.hand_number, 100), 100)


@inlined
def write_observation(table: Table, seat: int, out: Blocks) -> None:
    """Fill an OBSERVATION. It reads nothing that `hide` blanks, and so needs no copy of a view."""
    deck, hand = table.rules.deck, own_cards(table, seat)
    _write_cards(deck, hand, out.hand)
    _write_cards(deck, hand & beating(table.best_card) & -int(table.led != 0), out.winners)
    _write_cards(deck, table.passed[seat] | table.passed[seat ^ 2], out.exchanged)
    for suit in range(4):
        out.suit_lengths[suit] = _over(count(hand & SUIT_CARDS[suit]), 16)
    out.looked[0] = table.looked[seat]
    _write_public(table, deck, seat, out)


@kernel
def observe_one(tables: Tables, seat: int, vector: Floats, mask: NDArray[np.int8]) -> None:
    """The seat's observation and mask at the first table."""
    write_observation(tables[0], seat, vector.view(OBSERVATION)[0])
    if tables[0].turn == seat:
        write_mask(tables[0], mask)
    else:
        mask[:] = 0


@kernel
def write_states(tables: Tables, vectors: Floats) -> None:
    for index in range(len(tables)):
        table, out = tables[index], vectors[index].view(STATE)[0]
        for seat in range(4):
            _write_cards(table.rules.deck, table.hands[seat], out.hands[seat])
            _write_cards(table.rules.deck, table.passed[seat], out.passed[seat])
            out.looked[seat] = table.looked[seat]
        _write_public(table, table.rules.deck, 0, out)
