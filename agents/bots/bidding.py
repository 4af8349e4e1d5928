"""How `standard-v1` bids: by the count, with an eye on its partner, the table and the score."""

from spades_env._core.bits import DECK_CARDS, highest, lowest
from spades_env._core.jit import kernel
from spades_env._core.layout import FREE, NO_BID, SUICIDE, Table
from spades_env._core.legal import LOOK_BID, legal_bids
from spades_env._core.scoring import contract, contract_points, nil_stake
from spades_env.agents.bots.counting import most_dangerous, nil_danger, safe_for_nil, suggested_bid
from spades_env.agents.bots.reasons import Choice, Reason

MARGIN = 2  # for the other side's overtricks
_USUAL_BID = 3
_LONGEST_STRETCH = 2
_SOUND_NIL = 0.3
_FAIR_NIL = 0.6
_DESPERATE_NIL = 1.0


@kernel
def nearest_legal(legal: int, bid: int) -> int:
    """The lowest legal bid from `bid` up, or else the highest."""
    higher = legal & -(1 << bid)
    return lowest(higher) if higher else highest(legal)


@kernel
def score_if_made(table: Table, side: int, extra: int) -> int:
    """The side's score if it makes exactly what it has bid, and `extra` tricks bid on top."""
    bid = contract(table, side) + extra
    nils = nil_stake(table, side) + nil_stake(table, side + 2)
    return table.scores[side] + contract_points(table.rules, bid, bid) + nils


@kernel
def their_prospect(table: Table) -> int:
    left = (table.turn + 1) & 3
    to_come = (table.bids[left] == NO_BID) + (table.bids[left ^ 2] == NO_BID)
    return score_if_made(table, left & 1, _USUAL_BID * to_come)


@kernel
def blind_or_look(table: Table) -> Choice:
    """Go blind when an exchange makes it a fair bet, or when nothing else can save the match."""
    seat, rules = table.turn, table.rules
    partner_bid = table.bids[seat ^ 2]
    behind = table.scores[1 - (seat & 1)] - table.scores[seat & 1]
    desperate = their_prospect(table) >= rules.target and behind >= 160
    helped = rules.blind_nil_exchange >= 2 and behind >= 200
    if legal_bids(table) & 1 and partner_bid >= 3 and (desperate or helped):
        return 0, Reason.BLIND_NIL
    return LOOK_BID, Reason.LOOK


@kernel
def _trim_for_table(table: Table, bid: int) -> int:
    """Big bids elsewhere, the partner's above all, mean that this hand's half tricks won't come."""
    total = bid
    for offset in range(1, 4):
        other = table.bids[(table.turn + offset) & 3]
        total += 2 if other == NO_BID else other
    trimmed = bid - min(max(total - 12, 0), 2)
    return max(min(trimmed, 13 - table.bids[table.turn ^ 2]), 1)


@kernel
def _mind_the_score(table: Table, bid: int, may_nil: bool) -> Choice:
    """The second partner's bid, when this hand can end the match. COUNT: nothing to mind."""
    seat, rules = table.turn, table.rules
    side, theirs = seat & 1, their_prospect(table)
    if theirs >= rules.target and score_if_made(table, side, bid) <= theirs + MARGIN:
        for stretch in range(bid + 1, min(bid + _LONGEST_STRETCH, 13) + 1):
            if score_if_made(table, side, stretch) > theirs + MARGIN:
                return stretch, Reason.STRETCH_FOR_MATCH
        nil_wins = score_if_made(table, side, 0) + rules.nil_points > theirs + MARGIN
        if may_nil and nil_wins and nil_danger(rules.deck, table.hands[seat]) < _DESPERATE_NIL:
            return 0, Reason.NIL_FOR_MATCH
    modest = max(bid - 1, 1)
    wins = score_if_made(table, side, modest) >= max(rules.target, theirs + MARGIN + 1)
    if wins and table.bags[side] < 6:
        return modest, Reason.ENOUGH_TO_WIN
    if rules.ten_for_200 and contract(table, side) + bid == 9:
        return bid + 1, Reason.HOUSE_RULE
    return bid, Reason.COUNT


@kernel
def _danger_after_exchange(table: Table) -> float:
    deck, hand = table.rules.deck, table.hands[table.turn]
    for _ in range(table.rules.nil_exchange):
        hand &= ~(1 << most_dangerous(hand, hand, DECK_CARDS[deck] & ~hand))
    return nil_danger(deck, hand)


@kernel
def plain_bid(table: Table, may_nil: bool) -> Choice:
    """The bid under free bidding. Without `may_nil`, the best bid other than nil."""
    seat = table.turn
    hand, partner_bid = table.hands[seat], table.bids[seat ^ 2]
    counted = suggested_bid(table.rules.deck, hand)
    bid, reason = _trim_for_table(table, counted), Reason.COUNT
    if partner_bid != NO_BID:
        bid, reason = _mind_the_score(table, bid, may_nil)
    eased = table.rules.nil_exchange > 0 and _danger_after_exchange(table) < _SOUND_NIL
    if may_nil and reason != Reason.ENOUGH_TO_WIN and (safe_for_nil(hand) or eased):
        return 0, Reason.SAFE_NIL
    return bid, Reason.TRIM_FOR_TABLE if reason == Reason.COUNT and bid < counted else reason


@kernel
def choose_bid(table: Table, may_nil: bool) -> Choice:
    """`standard`'s bid. Without `may_nil`, nil only where the rules force it."""
    seat, rules, legal = table.turn, table.rules, legal_bids(table)
    if legal & (legal - 1) == 0:
        return lowest(legal), Reason.FORCED
    if not table.looked[seat]:
        return blind_or_look(table)
    hand = table.hands[seat]
    may_nil = may_nil and legal & 1 != 0 and table.bids[seat ^ 2] != 0
    if rules.bidding == FREE:
        bid, reason = plain_bid(table, may_nil)
    else:
        # In Suicide one of the two must go nil, so a middling hand should.
        limit = 1.4 if rules.bidding == SUICIDE else _FAIR_NIL
        if may_nil and nil_danger(rules.deck, hand) < limit:
            return 0, Reason.NIL_IS_LESSER_EVIL
        bid, reason = suggested_bid(rules.deck, hand), Reason.COUNT
    allowed = nearest_legal(legal, bid)
    return allowed, reason if allowed == bid else Reason.HOUSE_RULE
