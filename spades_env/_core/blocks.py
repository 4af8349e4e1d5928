"""The named blocks of the observation and the state: float32, every value in [-1, 1].

Cards are numbered as their actions are. Seats run clockwise from the observer (itself, left,
partner, right), and sides are its own, then the other. The state is laid out from seat 0.
"""

from typing import Any, NamedTuple

import numpy as np

from spades_env.cards import NIL


class Block(NamedTuple):
    name: str
    shape: tuple[int, ...]
    meaning: str
    divisor: int = 0  # what its numbers are divided by; 0 for a block of flags


_OWN_CARDS = (
    Block("hand", (NIL,), "cards held; none before looking"),
    Block("winners", (NIL,), "cards held that beat the best card of the trick in progress"),
    Block("exchanged", (NIL,), "cards given to the partner, or taken from it"),
)
_OWN_FLAGS = (Block("looked", (1,), "the seat has seen its cards"),)
_OWN_NUMBERS = (Block("suit_lengths", (4,), "cards held in C, D, H and trumps", 16),)
_STATE_CARDS = (
    Block("hands", (4, NIL), "cards held, by seat"),
    Block("passed", (4, NIL), "cards given to the partner, by seat"),
)
_STATE_FLAGS = (Block("looked", (4,), "seats that have seen their cards"),)
_TRICK = (Block("trick", (NIL,), "cards of the trick in progress"),)
_PLAYED = (Block("played", (4, NIL), "cards played in this hand, by seat"),)
_PUBLIC_FLAGS = (
    Block("led", (4,), "the suit led to the trick in progress"),
    Block("winning", (4,), "the seat that is winning that trick"),
    Block("voids", (4, 4), "by seat, the suits that the play has shown it to lack"),
    Block("broken", (1,), "spades are broken"),
    Block("phase", (4,), "bidding, exchange, playing, over"),
    Block("turn", (4,), "the seat to move"),
    Block("dealer", (4,), "the seat that dealt"),
    Block("has_bid", (4,), "seats that have bid"),
    Block("nil", (4,), "seats that bid nil"),
    Block("blind", (4,), "seats that bid blind nil"),
    Block("deck", (3,), "standard, jokers, jjdd"),
    Block("bidding", (4,), "free, whiz, mirror, suicide"),
    Block(
        "switches",
        (7,),
        "`blind_nil`, `bag_penalty`, `trump_first_trick`, `forced_lead_breaks`, "
        "`lead_spades_anytime`, `nil_tricks_help`, `ten_for_200`",
    ),
)
_PUBLIC_NUMBERS = (
    Block("bids", (4,), "bids", 13),
    Block("tricks", (4,), "tricks taken", 13),
    Block("needed", (2,), "by side, contract less counted tricks", 13),
    Block("scores", (2,), "scores", 1000),
    Block("bags", (2,), "bags", 10),
    Block("hands_left", (1,), "hands before `max_hands`, this one included", 100),
    Block("target", (1,), "the score that ends the match", 1000),
    Block("losing_score", (1,), "the low score that ends it, or -1000 for none", 1000),
    Block("min_team_bid", (1,), "the lowest contract allowed", 13),
    Block("exchanges", (2,), "`nil_exchange` and `blind_nil_exchange`", 3),
)

# With `all_rules`, these follow the observation or the state.
_MORE_FLAGS = (
    Block("more_switches", (4,), "`nil`, `nil_tricks_score`, `boston`, `first_hand_bids_itself`"),
    Block("set_penalty", (3,), "bid, short, none"),
    Block("pass_four", (2,), "`nil_exchange` is 4, and `blind_nil_exchange` is 4"),
)
_MORE_NUMBERS = (
    Block("stakes", (3,), "`nil_points`, `blind_nil_points` and `bag_points`", 1000),
    Block("overtrick_points", (1,), "what an overtrick scores", 10),
    Block("bag_limit", (1,), "the bags that cost a penalty", 100),
    Block("all_bags", (2,), "bags again, since `bags` stops at ten", 100),
)

Part = tuple[Block, ...]
# One row writer fills a part, so a part holds only flags or only numbers. For speed, each part of
# the observation has a multiple of eight values.
OBSERVATION_PARTS: tuple[Part, ...] = (
    _OWN_CARDS + _TRICK,
    _PLAYED,
    _OWN_FLAGS + _PUBLIC_FLAGS,
    _OWN_NUMBERS + _PUBLIC_NUMBERS,
)
STATE_PARTS = _STATE_CARDS + _TRICK + _PLAYED + _STATE_FLAGS + _PUBLIC_FLAGS, _PUBLIC_NUMBERS
MORE_RULES_PARTS = _MORE_FLAGS, _MORE_NUMBERS


def _dtype(parts: tuple[Part, ...]) -> np.dtype[Any]:
    return np.dtype([(block.name, np.float32, block.shape) for part in parts for block in part])


OBSERVATION, STATE = _dtype(OBSERVATION_PARTS), _dtype(STATE_PARTS)
OBSERVATION_SIZE, STATE_SIZE = OBSERVATION.itemsize // 4, STATE.itemsize // 4
MORE_RULES_SIZE = _dtype(MORE_RULES_PARTS).itemsize // 4
LAYOUTS = {  # by size
    layout.itemsize // 4: layout
    for parts in (OBSERVATION_PARTS, STATE_PARTS)
    for layout in (_dtype(parts), _dtype(parts + MORE_RULES_PARTS))
}
