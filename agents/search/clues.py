"""Clues, and the likelihood model's inputs for them.

A *clue* is something that a seat did with its hidden cards: a bid, a card, or an exchange with its
partner. The model's inputs come in two parts. The *public* part is the same for every hand that the
seat may have held, so it is encoded once. The *private* part is a few small patterns of the hand,
each of which picks one row of an embedding table.

The shipped model depends on both, so train it again after any change here.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import (
    DECK_CARDS,
    SUIT_CARDS,
    SUIT_OF,
    TRUMPS,
    Cards,
    above,
    beating,
    below,
    count,
    highest,
    suit_cards,
)
from spades_env._core.deal import open_bidding
from spades_env._core.jit import inlined, kernel
from spades_env._core.layout import (
    BIDDING,
    NO_BID,
    PLAYING,
    TABLE,
    Floats,
    Ints,
    Table,
    Tables,
    copy_tables,
)
from spades_env._core.moves import legal_cards, make_bid, play_card
from spades_env.agents.bots.counting import nil_danger, total_halves
from spades_env.agents.neural.features.context import baseline, with_contexts
from spades_env.agents.neural.features.inputs import BID, CARD, CONTEXT, SUIT, Rows
from spades_env.agents.neural.features.policy_inputs import write_bid, write_card
from spades_env.agents.neural.features.suits import Places, place_of, places_by_key, write_suits

Clue = Any  # one CLUE record
Clues = NDArray[Any]
CLUE = np.dtype(
    [
        ("table", TABLE),  # as it was before the move, with the seat to move
        ("move", np.int64),  # a bid, a card's slot, or EXCHANGED
    ],
    align=True,
)
EXCHANGED = -1
MOST_CLUES = 3 * (1 + 1 + 13)  # in one view: each other seat's bid, exchange and cards

PUBLIC = np.dtype(
    [
        ("suits", SUIT, 4),
        ("context", CONTEXT),
        ("card", CARD),
        ("bid", BID),
        ("place", np.float32, 4),  # of the card's suit
    ],
    align=True,
)

# Each kind of clue has its own rows in the embedding table.
_BID, _LEAD, _FOLLOW, _DISCARD = range(4)
_TOP_PATTERNS = 16 * 8  # which of a suit's four highest live cards are held, and the length
_END_PATTERNS = 8 * 8
_MOVE_PATTERNS = 288  # enough for any result of `_card_patterns` or `_bid_patterns`
_SUIT_ROWS = _TOP_PATTERNS + _END_PATTERNS
_KIND_ROWS = 4 * _SUIT_ROWS + 2 * _MOVE_PATTERNS
EMBEDDING_ROWS = 4 * _KIND_ROWS
PATTERNS = 10  # two for each suit, and two for the move


def empty_clues(size: int) -> Clues:
    return np.frombuffer(bytearray(size * CLUE.itemsize), CLUE)


def clues_in(view: Tables) -> Clues:
    """What the other three seats have done in this hand, from an array of one view."""
    clues = empty_clues(MOST_CLUES)
    return clues[: _write_clues(view, copy_tables(view), clues)]


@kernel
def _write_clues(views: Tables, replays: Tables, clues: Clues) -> int:
    view, replay, found = views[0], replays[0], 0
    tables = clues["table"]
    open_bidding(replay)
    while replay.phase == BIDDING and view.bids[replay.turn] != NO_BID:
        seat = replay.turn
        if not view.blind[seat]:
            replay.looked[seat] = 1
            if seat != view.viewer:
                tables[found], clues[found].move = replay, view.bids[seat]
                found += 1
        make_bid(replay, view.bids[seat])
    if view.phase != PLAYING:
        return found

    replay.phase = PLAYING
    for seat in range(4):
        replay.turn, replay.passes[seat] = seat, view.passes[seat]
        if view.passes[seat] and seat != view.viewer:
            tables[found], clues[found].move = replay, EXCHANGED
            found += 1
    replay.turn = (view.dealer + 1) & 3
    for play in range(view.play_count):
        if replay.turn != view.viewer:
            tables[found], clues[found].move = replay, view.plays[play]
            found += 1
        play_card(replay, view.plays[play])
    return found


@kernel
def _is_card(clue: Clue) -> bool:
    return clue.table.phase == PLAYING and clue.move != EXCHANGED


@kernel
def _live_cards(table: Table) -> Cards:
    return DECK_CARDS[table.rules.deck & 3] & ~table.played


@kernel
def _suit_key(clue: Clue, suit: int) -> int:
    cards = SUIT_CARDS[suit]
    is_played, is_led = _is_card(clue) and cards >> clue.move & 1 == 1, clue.table.led == cards
    return is_played << 8 | is_led << 7 | count(cards & ~clue.table.played) << 2 | suit


@kernel
def _public_places(clue: Clue) -> Places:
    """Trumps, then the side suits: the one played, the one led, and the rest by cards left."""
    return places_by_key(_suit_key(clue, 0), _suit_key(clue, 1), _suit_key(clue, 2))


def encode_public(clues: Clues) -> Floats:
    """Shape (n, width). It first clears all that is private from the clues' tables."""
    rows = np.zeros(len(clues), PUBLIC)
    _write_public(clues, rows)
    return with_contexts(rows, clues["table"])


@kernel
def _write_public(clues: Clues, rows: Rows) -> None:
    for index in range(len(clues)):
        clue, row = clues[index], rows[index]
        table, places = clue.table, _public_places(clue)
        table.hands[:] = 0
        table.passed[:] = 0
        write_suits(table, places, row.suits)
        if _is_card(clue):
            write_card(table, clue.move, 1 << clue.move, places, row.suits, row.card)
            row.place[place_of(places, SUIT_OF[clue.move])] = 1
        elif clue.move != EXCHANGED:
            write_bid(table, baseline(table), clue.move, row.bid)


@inlined
def _held_from_top(hand: Cards, cards: Cards, number: int) -> int:
    """A bit for each of the highest `number` of `cards`, set if the hand holds it."""
    pattern = 0
    for _ in range(number):
        top = cards & 1 << highest(cards | 1)
        pattern, cards = 2 * pattern + (hand & top != 0), cards ^ top
    return pattern


@inlined
def _held_from_bottom(hand: Cards, cards: Cards, number: int) -> int:
    pattern = 0
    for _ in range(number):
        pattern, cards = 2 * pattern + (hand & cards & -cards != 0), cards & cards - 1
    return pattern


@inlined
def _end_pattern(held: Cards, live: Cards) -> int:
    """How many live cards are below a holding's lowest card, and how many above its highest."""
    under, over = count(live & (held & -held) - 1), count(live & -(2 << highest(held | 1)))
    return 8 * min(under, 7) + min(over, 7)


@inlined
def _card_patterns(table: Table, card: int, hand: Cards) -> tuple[int, int]:
    """The hand's cards near the one played, and what else the seat could have done in the trick."""
    live, legal = _live_cards(table), legal_cards(table)
    winners = legal & beating(table.best_card) if table.led else legal
    near = 4 * _held_from_bottom(hand, live & above(card), 2)
    near += _held_from_top(hand, live & below(card), 2)
    near = 9 * near + 3 * min(count(hand & above(card)), 2) + min(count(hand & below(card)), 2)
    others = legal & ~(1 << card)
    choices = (
        (winners & others & below(card) != 0)
        | (others & ~winners & above(card) != 0) << 1
        | (others & winners != 0) << 2
        | (others & ~winners != 0) << 3
        | (others & ~suit_cards(card) != 0) << 4
    )
    wins = winners >> card & 1
    return 2 * near + wins, 8 * choices + 2 * (table.play_count & 3) + wins


@inlined
def _bid_patterns(table: Table, bid: int, hand: Cards) -> tuple[int, int]:
    """The hand's middle trumps, and how well the bid fits a rule of thumb."""
    deck = table.rules.deck
    trumps = _held_from_top(hand, DECK_CARDS[deck] & TRUMPS, 8)
    if bid > 0:
        return trumps, min(max(total_halves(deck, hand) - 2 * bid, -12), 12) + 12
    return trumps, 32 + 32 * (bid == EXCHANGED) + min(int(8 * nil_danger(deck, hand)), 31)


@inlined
def write_patterns(clue: Clue, hand: Cards, rows: Ints) -> None:
    """Write which rows of the embedding table stand for `hand`, as it was before the move."""
    table, live, places = clue.table, _live_cards(clue.table), _public_places(clue)
    if _is_card(clue):
        table.hands[table.turn & 3] = hand
        kind = _LEAD if not table.led else _FOLLOW if table.led >> clue.move & 1 else _DISCARD
        first, second = _card_patterns(table, clue.move, hand)
    else:
        kind = _BID
        first, second = _bid_patterns(table, clue.move, hand)
    for suit in range(4):
        cards, start = live & SUIT_CARDS[suit], kind * _KIND_ROWS
        start += place_of(places, suit) * _SUIT_ROWS
        rows[2 * suit] = start + 8 * _held_from_top(hand, cards, 4) + min(count(hand & cards), 7)
        rows[2 * suit + 1] = start + _TOP_PATTERNS + _end_pattern(hand & cards, cards)
    rows[8] = kind * _KIND_ROWS + 4 * _SUIT_ROWS + first
    rows[9] = kind * _KIND_ROWS + 4 * _SUIT_ROWS + _MOVE_PATTERNS + second
