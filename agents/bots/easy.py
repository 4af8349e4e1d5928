"""`easy`: a beginner who counts high cards, and likes to play them."""

from spades_env._core.bits import (
    DECK_CARDS,
    SIDE_CARDS,
    TRUMPS,
    beating,
    count,
    highest,
    lowest,
)
from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, EXCHANGE, Table
from spades_env._core.legal import LOOK_BID, legal_bids, legal_cards
from spades_env._core.rng import fraction
from spades_env.agents.bots.bidding import nearest_legal
from spades_env.agents.bots.nils import choose_pass, dodge
from spades_env.agents.bots.reading import highest_ranked, least_useful, live_nil

_SIDE_ACES_AND_KINGS = sum(0b11 << (13 * suit + 11) for suit in range(3))
_HIGH_TRUMPS = 4
_ONE_MORE = 0.3
_PLAYS_HIGHEST = 0.6


@kernel
def _easy_bid(table: Table, rng: int) -> int:
    if not table.looked[table.turn]:
        return LOOK_BID
    high_trumps = TRUMPS & -(2 << highest(DECK_CARDS[table.rules.deck]) - _HIGH_TRUMPS)
    bid = count(table.hands[table.turn] & (_SIDE_ACES_AND_KINGS | high_trumps))
    return nearest_legal(legal_bids(table), max(bid + (fraction(rng) < _ONE_MORE), 1))


@kernel
def easy_move(table: Table, rng: int) -> int:
    if table.phase == BIDDING:
        return _easy_bid(table, rng)
    if table.phase == EXCHANGE:
        return choose_pass(table)[0]
    legal = legal_cards(table)
    if live_nil(table, table.turn):
        return dodge(table, legal)[0]
    if fraction(rng) < _PLAYS_HIGHEST or not table.led:
        return highest_ranked(table, legal if table.led else legal & SIDE_CARDS or legal)
    winners = legal & beating(table.best_card)
    return lowest(winners) if winners else least_useful(table, legal)
