"""The observation and the state: float32 vectors of named blocks, every value in [-1, 1].

Cards are numbered as their actions are. Seats run clockwise from the observer (itself, left,
partner, right), and sides are its own, then the other. The state is laid out from seat 0.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import FACE_OF, SUIT_CARDS, SUIT_OF, Cards, beating, count, lowest
from spades_env._core.jit import kernel
from spades_env._core.knowledge import hide
from spades_env._core.layout import HAND_OVER, NO_BID, NO_FLOOR, HouseRules, Table, Tables
from spades_env._core.legal import write_mask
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
    Block("passed", (NIL,), "cards given to the partner"),
    Block("received", (NIL,), "cards taken from the partner"),
    Block("suit_lengths", (4,), "cards held in C, D, H and trumps, over 16"),
)
REFEREE_BLOCKS = (
    Block("hands", (4, NIL), "cards held, by seat"),
    Block("passed", (4, NIL), "cards given to the partner, by seat"),
)
PUBLIC_BLOCKS = (
    Block("played", (4, NIL), "cards played in this hand, by seat"),
    Block("order", (NIL,), "n/52 for the nth card played"),
    Block("trick", (NIL,), "cards of the trick in progress"),
    Block("led", (4,), "the suit led to it"),
    Block("winning", (4,), "the seat that is winning it"),
    Block("voids", (4, 4), "by seat, the suits that the play has shown it to lack"),
    Block("broken", (1,), "spades are broken"),
    Block("phase", (4,), "bidding, exchange, playing, over"),
    Block("turn", (4,), "the seat to move"),
    Block("dealer", (4,), "the seat that dealt"),
    Block("looked", (4,), "seats that have seen their cards"),
    Block("has_bid", (4,), "seats that have bid"),
    Block("bids", (4,), "bids, over 13"),
    Block("nil", (4,), "seats that bid nil"),
    Block("blind", (4,), "seats that bid it blind"),
    Block("passes", (4,), "cards given in the exchange, over 3"),
    Block("tricks", (4,), "tricks taken, over 13"),
    Block("needed", (2,), "by side, contract less counted tricks, over 13"),
    Block("scores", (2,), "scores, over 1000"),
    Block("to_target", (2,), "target less score, over 500"),
    Block("to_floor", (2,), "score less `losing_score`, over 500; 1 with no floor"),
    Block("bags", (2,), "bags, over 10"),
    Block("hands_left", (1,), "hands before `max_hands`, this one included, over 100"),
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


def _record(blocks: tuple[Block, ...]) -> np.dtype[Any]:
    return np.dtype([(block.name, np.float32, block.shape) for block in blocks])


OBSERVATION = _record(PRIVATE_BLOCKS + PUBLIC_BLOCKS)
STATE = _record(REFEREE_BLOCKS + PUBLIC_BLOCKS)
OBSERVATION_SIZE = OBSERVATION.itemsize // 4
STATE_SIZE = STATE.itemsize // 4


@kernel
def _scaled(value: int, unit: int) -> float:
    return min(max(value, -unit), unit) * (1 / unit)


@kernel
def _write_cards(deck: int, cards: Cards, out: Floats) -> None:
    while cards:
        out[FACE_OF[deck, lowest(cards)]] = 1
        cards &= cards - 1


@kernel
def _write_play(table: Table, seat: int, out: Blocks) -> None:
    faces, cards = FACE_OF[table.rules.deck], table.play_count
    for place in range(cards):
        face = faces[table.plays[place]]
        out.played[(table.players[place] - seat) & 3, face] = 1
        out.order[face] = (place + 1) * (1 / 52)
    if table.led:
        for place in range(cards & ~3, cards):
            out.trick[faces[table.plays[place]]] = 1
        out.led[SUIT_OF[lowest(table.led)]] = 1
        out.winning[(table.best_seat - seat) & 3] = 1
    out.broken[0] = table.broken
    out.phase[table.phase] = 1
    out.turn[(table.turn - seat) & 3] = table.phase != HAND_OVER
    out.dealer[(table.dealer - seat) & 3] = 1


@kernel
def _write_seats(table: Table, seat: int, out: Blocks) -> None:
    for place in range(4):
        other = (seat + place) & 3
        bid = table.bids[other]
        out.looked[place] = table.looked[other]
        out.has_bid[place] = bid != NO_BID
        out.bids[place] = max(bid, 0) * (1 / 13)
        out.nil[place] = bid == 0
        out.blind[place] = table.blind[other]
        out.passes[place] = table.passes[other] * (1 / 3)
        out.tricks[place] = table.tricks[other] * (1 / 13)
        for suit in range(4):
            out.voids[place, suit] = (table.lacks[other] >> (13 * suit)) & 1


@kernel
def _write_sides(table: Table, seat: int, out: Blocks) -> None:
    target, floor = table.rules.target, table.rules.losing_score
    for place in range(2):
        side = (seat + place) & 1
        score = table.scores[side]
        out.needed[place] = _scaled(contract(table, side) - counted_tricks(table, side), 13)
        out.scores[place] = _scaled(score, 1000)
        out.to_target[place] = _scaled(target - score, 500)
        out.to_floor[place] = 1 if floor == NO_FLOOR else _scaled(score - floor, 500)
        out.bags[place] = table.bags[side] * (1 / 10)
    out.hands_left[0] = _scaled(table.rules.max_hands - table.hand_number, 100)


@kernel
def _write_rules(rules: HouseRules, out: Blocks) -> None:
    out.deck[rules.deck] = 1
    out.bidding[rules.bidding] = 1
    switches = (
        rules.blind_nil,
        rules.bag_penalty,
        rules.trump_first_trick,
        rules.forced_lead_breaks,
        rules.lead_spades_anytime,
        rules.nil_tricks_help,
        rules.ten_for_200,
    )
    for place, switch in enumerate(switches):
        out.switches[place] = switch
    out.min_team_bid[0] = rules.min_team_bid * (1 / 13)
    out.exchanges[0] = rules.nil_exchange * (1 / 3)
    out.exchanges[1] = rules.blind_nil_exchange * (1 / 3)


@kernel
def _write_public(table: Table, seat: int, out: Blocks) -> None:
    _write_play(table, seat, out)
    _write_seats(table, seat, out)
    _write_sides(table, seat, out)
    _write_rules(table.rules, out)


@kernel
def write_observation(table: Table, seat: int, scratch: Tables, vector: Floats) -> None:
    """Fill `vector` from the seat's view, which is made in `scratch[0]`."""
    scratch[0] = table
    view = scratch[0]
    hide(view, seat)
    vector.fill(0)
    out = vector.view(OBSERVATION)[0]
    deck, hand = view.rules.deck, view.hands[seat]
    _write_cards(deck, hand, out.hand)
    _write_cards(deck, hand & beating(view.best_card) if view.led else 0, out.winners)
    _write_cards(deck, view.passed[seat], out.passed)
    _write_cards(deck, view.passed[seat ^ 2], out.received)
    for suit in range(4):
        out.suit_lengths[suit] = count(hand & SUIT_CARDS[suit]) * (1 / 16)
    _write_public(view, seat, out)


@kernel
def observe_one(
    tables: Tables, seat: int, scratch: Tables, vector: Floats, mask: NDArray[np.int8]
) -> None:
    """The seat's observation and mask at the first table."""
    write_observation(tables[0], seat, scratch, vector)
    if tables[0].turn == seat:
        write_mask(scratch[0], mask)
    else:
        mask.fill(0)


@kernel
def write_states(tables: Tables, vectors: Floats) -> None:
    for index in range(len(tables)):
        table = tables[index]
        vectors[index].fill(0)
        out = vectors[index].view(STATE)[0]
        for seat in range(4):
            _write_cards(table.rules.deck, table.hands[seat], out.hands[seat])
            _write_cards(table.rules.deck, table.passed[seat], out.passed[seat])
        _write_public(table, 0, out)
