"""The named blocks of the networks' inputs. Seats run from the mover: self, left, partner, right.

Ranks are counted among the cards not yet played, and suits come in a canonical order, so that the
three decks look alike to a network, as do the three side suits.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.layout import Floats

FEATURE_VERSION = 1

Rows = NDArray[Any]  # an array of one of the records below
Row = Any


def _record(*fields: Any) -> np.dtype[Any]:
    # Without the alignment, a GPU would write each number byte by byte.
    return np.dtype(list(fields), align=True)


def _blocks(**sizes: int) -> np.dtype[Any]:
    return _record(*((k, np.float32, n) if n > 1 else (k, np.float32) for k, n in sizes.items()))


SUIT = _blocks(
    is_led=1,
    mine_from_top=8,
    mine_from_bottom=4,
    length=6,
    unseen=3,
    partner_passed=2,
    # For each of the other three seats:
    void=3,
    likely_length=3,
    opened=3,  # has led this suit
    discarded=3,
    dropped_high=3,  # lost a trick with a card that had unseen cards below it
    declined=3,  # let an opponent's card stand that an unseen card would have beaten
    uncashed=3,  # led a loser while this suit's best card, still unseen, was a winner
    played=3,
    last_rank=3,  # the share of the unseen cards that are below its last card of this suit
    nil_room=3,  # for an unbroken nil, how many cards its play has not ruled out
)
CONTEXT = _blocks(
    has_bid=4,
    bid=4,
    live_nil=4,
    failed_nil=4,
    blind=4,
    tricks=4,
    own_need=4,
    our_need=5,
    their_need=5,
    our_slack=5,  # how many more tricks the side can afford to lose
    their_slack=5,
    spare_tricks=1,
    phase=3,
    position=4,
    trick_holder=3,
    best_card=3,
    progress=3,
    to_target=2,
    to_floor=2,
    lead=3,
    bags=2,
    bags_near=4,
    stakes=8,  # the values of the hand's possible results
    deck=2,
    bidding=3,
    options=10,
)
CARD = _blocks(
    is_trump=1,
    unseen_above=4,
    unseen_below=3,
    mine_above=2,
    mine_below=2,
    equals=1,  # how many higher cards in the hand are equivalent to it
    wins=1,
    cheapest_winner=1,
    highest_loser=1,
    overtakes_partner=1,
    ruffs=1,
    discards=1,
    survives=3,  # the chance that each later seat cannot beat it
    forces=3,  # the chance that each later seat must beat it
    nil_above=3,  # how many of the cards in each seat's `nil_room` are above this one
    nil_below=3,
)
BID = _blocks(kind=3, size=8, contract=2, table_total=4, over_partner=1, outcomes=3)

SITUATION = _record(("suits", SUIT, 4), ("context", CONTEXT))
CARD_OPTION = _record(("suit", SUIT), ("card", CARD))

# The critic sees every hand. It judges sampled deals and training's tables, and never makes a move.
OPEN_HANDS = _blocks(
    holders=4 * (9 + 3 * 5),  # who holds the top nine trumps, and the top five of each side suit
    lengths=16,
    voids=16,
    lowest=16,
    led_suit=4,
    playout_tricks=4,
    playout_margins=10,
    playout_nils=4,
    playout_value=1,
    strangers=8,  # for each seat, whether it is a rule bot, and whether another network
)
OPEN_TABLE = _record(("cards", OPEN_HANDS), ("context", CONTEXT))
MATCH = _blocks(to_target=2, to_floor=2, lead=1, hands_left=1, bags=2, deals=1, rules=9, logit=1)

# The belief head names the holder of each unseen card: trumps, then side suits, each from the top.
BELIEF_CARDS = 16 + 3 * 13


def width(record: np.dtype[Any]) -> int:
    return record.itemsize // 4


def flat(rows: Rows) -> Floats:
    """The same memory, viewed as a matrix of shape (n, width)."""
    return rows.view(np.float32).reshape(len(rows), width(rows.dtype))
