"""Which moves the seat to move may make. All of it can be read from that seat's view."""

from typing import Any

from numpy.typing import NDArray

from spades_env._core.bits import FACE_OF, SIDE_CARDS, SLOT_OF, TRUMPS, Cards, count, lowest
from spades_env._core.jit import inlined, kernel
from spades_env._core.layout import (
    BIDDING,
    EXCHANGE,
    HAND_OVER,
    MIRROR,
    NO_BID,
    SUICIDE,
    WHIZ,
    Table,
    Tables,
)
from spades_env._core.rng import pick_from
from spades_env.cards import ACTIONS, LOOK, NIL

Bids = int  # bit n is a bid of n; bit LOOK_BID is looking at the cards

LOOK_BID = LOOK - NIL
SUICIDE_BID = 4
_ANY_BID = (1 << 14) - 1


@kernel
def legal_bids(table: Table) -> Bids:
    seat, rules = table.turn, table.rules
    partner_bid = table.bids[seat ^ 2]
    shortfall = 0 if partner_bid == NO_BID else max(rules.min_team_bid - partner_bid, 0)
    if not table.looked[seat]:
        return (1 << LOOK_BID) | (shortfall == 0)
    spades = count(table.hands[seat] & TRUMPS)
    if rules.bidding == MIRROR:
        return 1 << spades
    if rules.bidding == WHIZ:
        return (1 << spades) | 1
    if rules.bidding == SUICIDE:
        positive = _ANY_BID & -(1 << SUICIDE_BID)
        if partner_bid == NO_BID:
            return positive | 1
        return positive if partner_bid == 0 else 1
    return _ANY_BID & -(1 << max(shortfall, 1 - rules.nil))


@kernel
def spades_held_back(table: Table) -> bool:
    """Whether a spade may now be led, or thrown on another suit, only from a hand of spades."""
    rules = table.rules
    thrown_early = (table.led != 0) & (table.play_count < 4) & (rules.trump_first_trick == 0)
    return thrown_early | ((table.led | table.broken | rules.lead_spades_anytime) == 0)


@inlined
def legal_cards(table: Table) -> Cards:
    hand = table.hands[table.turn & 3]
    if table.phase == EXCHANGE:
        return hand
    following = hand & table.led
    side_cards = hand & SIDE_CARDS & -int(spades_held_back(table))
    others = side_cards | (hand & -int(side_cards == 0))
    return following | (others & -int(following == 0))


@inlined
def legal_moves(table: Table) -> int:
    """The legal bids or cards, by the phase. A *move* is a bit of this: a bid, or a card's slot."""
    if table.phase == HAND_OVER:
        return 0
    return legal_bids(table) if table.phase == BIDDING else legal_cards(table)


@kernel
def action_of(table: Table, move: int) -> int:
    return NIL + move if table.phase == BIDDING else FACE_OF[table.rules.deck, move]


@kernel
def move_of(table: Table, action: int) -> int:
    """The move for an action that belongs to this phase."""
    return action - NIL if table.phase == BIDDING else SLOT_OF[table.rules.deck & 3, action & 63]


@kernel
def is_legal(table: Table, action: int) -> bool:
    """Safe for any integer."""
    if not 0 <= action < ACTIONS or (action >= NIL) != (table.phase == BIDDING):
        return False
    move = move_of(table, action)
    return move >= 0 and (legal_moves(table) >> move) & 1 == 1


@kernel
def first_illegal(tables: Tables, actions: NDArray[Any]) -> int:
    """The first table whose action is illegal, or -1."""
    for index in range(len(tables)):
        if not is_legal(tables[index], actions[index]):
            return index
    return -1


@kernel
def write_mask(table: Table, mask: NDArray[Any]) -> None:
    """Fill `mask`, of shape (69,), for the seat to move."""
    mask[:] = 0
    moves = legal_moves(table)
    while moves:
        mask[action_of(table, lowest(moves))] = 1
        moves &= moves - 1


@kernel
def random_action(table: Table, rng: int) -> int:
    return action_of(table, pick_from(rng, legal_moves(table)))
