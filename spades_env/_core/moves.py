"""Making a legal move. The last card scores the hand; dealing the next is the caller's choice."""

from spades_env._core.bits import FIRST_TRUMP, SIDE_CARDS, TRUMPS, beating, suit_cards
from spades_env._core.jit import inlined, kernel
from spades_env._core.layout import BIDDING, EXCHANGE, NOBODY, PLAYING, Ints, Table, Tables
from spades_env._core.legal import LOOK_BID, is_legal, move_of, spades_held_back
from spades_env._core.scoring import score_hand


@kernel
def exchange_of(table: Table, side: int) -> tuple[int, int]:
    """The seat that starts this side's exchange, and how many cards go each way."""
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
    unseen = not table.looked[seat]
    table.looked[seat] = 1
    if bid == LOOK_BID:
        return
    table.bids[seat] = bid
    table.blind[seat] = unseen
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
    seat, bit, place = table.turn & 3, 1 << card, table.play_count & 63  # masked: never negative
    # Masks stand in for branches here: across many tables, no branch on a card can be guessed.
    trumps = (card >= FIRST_TRUMP) & (table.led != TRUMPS)
    leads = table.led == 0
    table.lacks[seat] |= SIDE_CARDS & -int(trumps & spades_held_back(table))
    table.broken |= trumps & ((not leads) | (table.rules.forced_lead_breaks != 0))
    table.led |= suit_cards(card) & -int(leads)
    best = -int(leads | (bit & beating(table.best_card) != 0))
    table.best_card ^= (table.best_card ^ card) & best
    table.best_seat ^= (table.best_seat ^ seat) & best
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
