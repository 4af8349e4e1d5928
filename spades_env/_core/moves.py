"""Which moves are legal, and making them.

An *action* is a number from 0 to 68, as users see it. A *move* is the core's form of it: a bid in
the bidding, and otherwise a card's slot. Legality depends only on what the mover can see. The last
card scores the hand, and the caller decides whether to deal the next.
"""

from typing import Any

from numpy.typing import NDArray

from spades_env._core.bits import (
    ACTION_OF,
    FIRST_TRUMP,
    SIDE_CARDS,
    SLOT_OF,
    TRUMPS,
    Cards,
    beating,
    count,
    suit_cards,
)
from spades_env._core.jit import inlined, kernel
from spades_env._core.layout import (
    BIDDING,
    EXCHANGE,
    HAND_OVER,
    MIRROR,
    NO_BID,
    NOBODY,
    PLAYING,
    SUICIDE,
    WHIZ,
    Ints,
    Table,
    Tables,
)
from spades_env._core.rng import pick_from
from spades_env._core.scoring import score_hand
from spades_env.cards import ACTIONS, LOOK, NIL

Bids = int  # bit n is a bid of n; bit LOOK_BID is looking at the cards

LOOK_BID = LOOK - NIL
_SUICIDE_BID = 4  # the lowest bid, other than nil, in Suicide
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
        positive = _ANY_BID & -(1 << _SUICIDE_BID)
        if partner_bid == NO_BID:
            return positive | 1
        return positive if partner_bid == 0 else 1
    return _ANY_BID & -(1 << max(shortfall, 1 - rules.nil))


@kernel
def spades_held_back(table: Table) -> bool:
    """Whether only a hand of nothing but spades may now lead one, or play one on another suit."""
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
    """The legal bids or cards as a set of bits, depending on the phase."""
    if table.phase == HAND_OVER:
        return 0
    return legal_bids(table) if table.phase == BIDDING else legal_cards(table)


@kernel
def action_of(table: Table, move: int) -> int:
    return NIL + move if table.phase == BIDDING else ACTION_OF[table.rules.deck, move]


@kernel
def move_of(table: Table, action: int) -> int:
    """The move for an action, which must be of the kind that this phase takes."""
    return action - NIL if table.phase == BIDDING else SLOT_OF[table.rules.deck & 3, action & 63]


@kernel
def is_legal(table: Table, action: int) -> bool:
    """Whether the action is legal. Any integer may be passed."""
    if not 0 <= action < ACTIONS or (action >= NIL) != (table.phase == BIDDING):
        return False
    move = move_of(table, action)
    return move >= 0 and (legal_moves(table) >> move) & 1 == 1


@kernel
def first_illegal(tables: Tables, actions: NDArray[Any]) -> int:
    """The index of the first table whose action is illegal, or -1."""
    for index in range(len(tables)):
        if not is_legal(tables[index], actions[index]):
            return index
    return -1


@kernel
def random_action(table: Table, rng: int) -> int:
    return action_of(table, pick_from(rng, legal_moves(table)))


@kernel
def exchange_of(table: Table, side: int) -> tuple[int, int]:
    """The seat that starts this side's exchange (or NOBODY), and how many cards go each way."""
    for offset in range(1, 5):
        seat = (table.dealer + offset) & 3
        if seat & 1 == side and table.bids[seat] == 0:
            rules = table.rules
            return seat, rules.blind_nil_exchange if table.blind[seat] else rules.nil_exchange
    return NOBODY, 0


@kernel
def cards_owed(table: Table, seat: int) -> int:
    """How many cards the seat has still to pass, once the bidding is over."""
    return 0 if table.phase == BIDDING else exchange_of(table, seat & 1)[1] - table.passes[seat]


@kernel
def _pass_or_lead(table: Table) -> None:
    """After the bidding: give the turn to whoever still owes a card, or else to the leader."""
    leader = (table.dealer + 1) & 3
    for side in (leader & 1, 1 - (leader & 1)):
        starter, cards = exchange_of(table, side)
        if cards and table.passes[starter ^ 2] < cards:
            table.phase = EXCHANGE
            table.turn = starter if table.passes[starter] < cards else starter ^ 2
            return
    table.phase = PLAYING
    table.turn = leader


@kernel
def make_bid(table: Table, bid: int) -> None:
    seat = table.turn
    blind = not table.looked[seat]
    table.looked[seat] = 1
    if bid == LOOK_BID:
        return
    table.bids[seat] = bid
    table.blind[seat] = blind
    if seat == table.dealer:
        _pass_or_lead(table)
    else:
        table.turn = (seat + 1) & 3


@kernel
def pass_card(table: Table, card: int) -> None:
    seat = table.turn
    table.hands[seat] &= ~(1 << card)
    table.hands[seat ^ 2] |= 1 << card
    table.passed[seat] |= 1 << card
    table.passes[seat] += 1
    _pass_or_lead(table)


@inlined
def play_card(table: Table, card: int) -> None:
    seat, bit, place = table.turn & 3, 1 << card, table.play_count & 63  # so no index is negative
    # Across many tables a branch on a card is unpredictable, so masks replace every such `if`.
    fresh_trump = (card >= FIRST_TRUMP) & (table.led != TRUMPS)  # not following a trump lead
    leads = table.led == 0
    # A trump that was held back shows that the hand has no side cards.
    table.lacks[seat] |= SIDE_CARDS & -int(fresh_trump & spades_held_back(table))
    table.broken |= fresh_trump & ((not leads) | (table.rules.forced_lead_breaks != 0))
    table.led |= suit_cards(card) & -int(leads)
    now_winning = -int(leads | (bit & beating(table.best_card) != 0))
    table.best_card ^= (table.best_card ^ card) & now_winning
    table.best_seat ^= (table.best_seat ^ seat) & now_winning
    table.lacks[seat] |= table.led & -int(bit & table.led == 0)

    table.hands[seat] &= ~bit
    table.played |= bit
    table.played_by[seat] |= bit
    table.plays[place] = card
    table.players[place] = seat
    table.play_count = place + 1
    if table.play_count & 3:
        table.turn = (seat + 1) & 3
        return
    table.tricks[table.best_seat] += 1
    table.turn = table.best_seat
    table.led = 0
    if table.play_count == 52:
        score_hand(table)


@inlined
def make_move(table: Table, move: int) -> None:
    if table.phase == PLAYING:
        play_card(table, move)
    elif table.phase == BIDDING:
        make_bid(table, move)
    else:
        pass_card(table, move)


@inlined
def step(table: Table, action: int) -> None:
    make_move(table, move_of(table, action))


@kernel
def try_step(tables: Tables, action: int) -> int:
    """Step the first table if the action is legal. Returns the new phase, or -1 if it is not."""
    table = tables[0]
    if not is_legal(table, action):
        return -1
    step(table, action)
    return table.phase


@kernel
def step_rows(tables: Tables, rows: Ints, actions: Ints) -> None:
    for index in range(len(rows)):
        step(tables[rows[index]], actions[index])
