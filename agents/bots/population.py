"""Partners who differ as people do: `standard-v1`, each with one habit of its own."""

from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, PLAYING, Table
from spades_env._core.legal import legal_bids, legal_cards
from spades_env._core.rng import fraction
from spades_env._core.scoring import bag_cost, bids_itself
from spades_env.agents.bots.bidding import choose_bid, nearest_legal
from spades_env.agents.bots.counting import nil_danger
from spades_env.agents.bots.reading import live_nil, tricks_needed
from spades_env.agents.bots.standard import advise_card, choose_card, standard_choice
from spades_env.agents.bots.tricks import follow_to_win, lead_to_win

PARTNERS = ("timid", "bold", "nil-lover", "careless", "bag-shy")
_TIMID, _BOLD, _NIL_LOVER, _CARELESS, _BAG_SHY = range(len(PARTNERS))
_STRONG_BID = 3
_TEMPTING_NIL = 1.0  # by `nil_danger`
_FORGETS = 0.5


@kernel
def _bid(kind: int, table: Table) -> int:
    seat, legal = table.turn, legal_bids(table)
    bid = choose_bid(table, kind != _TIMID)[0]
    if bid == 0 or not table.looked[seat]:
        return bid
    if kind == _TIMID:
        return nearest_legal(legal, max(bid - 1, 1))
    if kind == _BOLD and bid >= _STRONG_BID:
        return nearest_legal(legal, bid + 1)
    may_nil = kind == _NIL_LOVER and legal & 1 != 0 and table.bids[seat ^ 2] != 0
    return 0 if may_nil and nil_danger(table.rules.deck, table.hands[seat]) < _TEMPTING_NIL else bid


@kernel
def _card(kind: int, table: Table, rng: int) -> int:
    seat, legal = table.turn, legal_cards(table)
    if kind == _BOLD:
        return advise_card(table, legal, True)[0]
    if kind == _BAG_SHY and bag_cost(table.rules) > 0 and not bids_itself(table):
        needed = tricks_needed(table, seat & 1)
        done_its_share = table.tricks[seat] >= table.bids[seat]
        return advise_card(table, legal, needed > done_its_share)[0]
    covering = live_nil(table, seat ^ 2) and not live_nil(table, seat)
    if kind == _CARELESS and covering and fraction(rng) < _FORGETS:
        return (follow_to_win(table, legal) if table.led else lead_to_win(table, legal))[0]
    return choose_card(table)[0]


@kernel
def partner_move(kind: int, table: Table, rng: int) -> int:
    """`kind` is a place in PARTNERS."""
    if table.phase == BIDDING:
        return _bid(kind, table)
    return _card(kind, table, rng) if table.phase == PLAYING else standard_choice(table)[0]
