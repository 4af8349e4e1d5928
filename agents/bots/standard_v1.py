"""`standard-v1`: it bids by counting its hand, and plays by fixed habits.

Version 1 of the networks' features includes this bot's playout, so its moves must never change.
`standard.py` improves on it.
"""

from spades_env._core.bits import DECK_CARDS, Cards, highest, lowest
from spades_env._core.jit import kernel
from spades_env._core.layout import (
    BIDDING,
    EXCHANGE,
    FREE,
    HAND_OVER,
    NO_BID,
    PLAYING,
    SUICIDE,
    Table,
)
from spades_env._core.moves import LOOK_BID, legal_bids, legal_cards, make_move, play_card
from spades_env._core.scoring import contract, contract_points, new_bags, nil_stake
from spades_env.agents.bots.counting import most_dangerous, nil_danger, safe_for_nil, suggested_bid
from spades_env.agents.bots.tactics import (
    attack_nil,
    card_to_pass,
    cover_nil,
    duck,
    follow_to_win,
    lead_to_win,
    live_nil,
    protect_own_nil,
    tricks_left,
    tricks_needed,
)

MARGIN = 2  # points allowed for the other side's overtricks
_USUAL_BID = 3
_MOST_OVERBID = 2  # tricks
_DUCKING_BAGS = 7
# Limits on `nil_danger`.
_SOUND_NIL = 0.3
_FAIR_NIL = 0.6
_DESPERATE_NIL = 1.0
_SUICIDE_NIL = 1.4  # in Suicide one of the partners must bid nil, so even a middling hand should


@kernel
def nearest_legal(legal: int, bid: int) -> int:
    """The lowest legal bid from `bid` up, or else the highest."""
    higher = legal & -(1 << bid)
    return lowest(higher) if higher else highest(legal)


@kernel
def score_if_made(table: Table, side: int, extra: int) -> int:
    """The side's score if it bids `extra` more tricks, and makes exactly all that it has bid."""
    bid = contract(table, side) + extra
    nils = nil_stake(table, side) + nil_stake(table, side + 2)
    return table.scores[side] + contract_points(table.rules, bid, bid) + nils


@kernel
def opponents_expected_score(table: Table) -> int:
    """The opponents' score if they make their bids, taking the usual bid for any still to come."""
    left = (table.turn + 1) & 3
    to_come = (table.bids[left] == NO_BID) + (table.bids[left ^ 2] == NO_BID)
    return score_if_made(table, left & 1, _USUAL_BID * to_come)


@kernel
def _blind_or_look(table: Table) -> int:
    """Bid blind nil if an exchange makes it a fair bet, or if nothing else can save the match."""
    seat, rules = table.turn, table.rules
    partner_bid = table.bids[seat ^ 2]
    behind = table.scores[1 - (seat & 1)] - table.scores[seat & 1]
    desperate = opponents_expected_score(table) >= rules.target and behind >= 160
    helped = rules.blind_nil_exchange >= 2 and behind >= 200
    if legal_bids(table) & 1 and partner_bid >= 3 and (desperate or helped):
        return 0
    return LOOK_BID


@kernel
def trim_for_table(table: Table, bid: int) -> int:
    """Bid less when the others have bid a lot, because the half tricks counted will not come."""
    total = bid
    for offset in range(1, 4):
        other = table.bids[(table.turn + offset) & 3]
        total += 2 if other == NO_BID else other
    trimmed = bid - min(max(total - 12, 0), 2)
    return max(min(trimmed, 13 - table.bids[table.turn ^ 2]), 1)


@kernel
def _bid_for_the_match(table: Table, bid: int, may_nil: bool) -> tuple[int, bool]:
    """Adjust the second partner's bid when this hand can end the match.

    Returns the bid, and whether it is a safe bid that is enough to win, which rules out a nil.
    """
    seat, rules = table.turn, table.rules
    side, theirs = seat & 1, opponents_expected_score(table)
    if theirs >= rules.target and score_if_made(table, side, bid) <= theirs + MARGIN:
        for overbid in range(bid + 1, min(bid + _MOST_OVERBID, 13) + 1):
            if score_if_made(table, side, overbid) > theirs + MARGIN:
                return overbid, False
        nil_wins = score_if_made(table, side, 0) + rules.nil_points > theirs + MARGIN
        if may_nil and nil_wins and nil_danger(rules.deck, table.hands[seat]) < _DESPERATE_NIL:
            return 0, False
    underbid = max(bid - 1, 1)
    wins = score_if_made(table, side, underbid) >= max(rules.target, theirs + MARGIN + 1)
    if wins and table.bags[side] < 6:
        return underbid, True
    if rules.ten_for_200 and contract(table, side) + bid == 9:
        return bid + 1, False
    return bid, False


@kernel
def _danger_after_exchange(table: Table) -> float:
    deck, hand = table.rules.deck, table.hands[table.turn]
    for _ in range(table.rules.nil_exchange):
        hand &= ~(1 << most_dangerous(hand, hand, DECK_CARDS[deck] & ~hand))
    return nil_danger(deck, hand)


@kernel
def _free_bid(table: Table, may_nil: bool) -> int:
    """The bid under free bidding. Without `may_nil`, it is the best bid other than nil."""
    seat = table.turn
    hand, partner_bid = table.hands[seat], table.bids[seat ^ 2]
    bid, enough_to_win = trim_for_table(table, suggested_bid(table.rules.deck, hand)), False
    if partner_bid != NO_BID:
        bid, enough_to_win = _bid_for_the_match(table, bid, may_nil)
    exchange_helps = table.rules.nil_exchange > 0 and _danger_after_exchange(table) < _SOUND_NIL
    if may_nil and not enough_to_win and (safe_for_nil(hand) or exchange_helps):
        return 0
    return bid


@kernel
def v1_bid(table: Table, may_nil: bool) -> int:
    """The bid. Without `may_nil`, a seat that has looked bids nil only if the rules force it."""
    seat, rules, legal = table.turn, table.rules, legal_bids(table)
    if legal & (legal - 1) == 0:
        return lowest(legal)
    if not table.looked[seat]:
        return _blind_or_look(table)
    hand = table.hands[seat]
    may_nil = may_nil and legal & 1 != 0 and table.bids[seat ^ 2] != 0
    if rules.bidding == FREE:
        bid = _free_bid(table, may_nil)
    else:
        limit = _SUICIDE_NIL if rules.bidding == SUICIDE else _FAIR_NIL
        if may_nil and nil_danger(rules.deck, hand) < limit:
            return 0
        bid = suggested_bid(rules.deck, hand)
    return nearest_legal(legal, bid)


@kernel
def set_in_reach(table: Table) -> bool:
    """Whether one or two more tricks would set the other side."""
    theirs = tricks_needed(table, 1 - (table.turn & 1))
    return theirs > 0 and 0 <= tricks_left(table) - theirs <= 1


@kernel
def _wants_tricks(table: Table) -> bool:
    """False only when a trick would be a costly bag, with no set of the other side in reach."""
    side = table.turn & 1
    if tricks_needed(table, side) > 0 or set_in_reach(table):
        return True
    return not table.rules.bag_penalty or table.bags[side] + new_bags(table, side) < _DUCKING_BAGS


@kernel
def card_by_habit(table: Table, legal: Cards, wants_tricks: bool, cheapest_equivalent: bool) -> int:
    """The card to play out of `legal`. See `follow_to_win` for `cheapest_equivalent`."""
    seat = table.turn
    if legal & (legal - 1) == 0:
        return lowest(legal)
    if live_nil(table, seat):
        return protect_own_nil(table, legal)
    if live_nil(table, seat ^ 2):
        return cover_nil(table, legal, cheapest_equivalent)
    needed = tricks_needed(table, seat & 1)
    # Attacking a nil means losing tricks, so do it only while the contract has tricks to spare.
    spare = tricks_left(table) - needed - max(tricks_needed(table, 1 - (seat & 1)), 0)
    for offset in (3, 1):
        other = (seat + offset) & 3
        if live_nil(table, other):
            caught = table.led != 0 and table.best_seat == other
            if needed <= 0 or spare > 1 or (caught and needed < tricks_left(table)):
                return attack_nil(table, legal, other, wants_tricks, cheapest_equivalent)
    if not wants_tricks:
        return duck(table, legal)
    if table.led:
        return follow_to_win(table, legal, cheapest_equivalent)
    return lead_to_win(table, legal)


@kernel
def v1_card(table: Table) -> int:
    legal = legal_cards(table)
    return card_by_habit(table, legal, legal & (legal - 1) != 0 and _wants_tricks(table), False)


@kernel
def v1_move(table: Table) -> int:
    if table.phase == BIDDING:
        return v1_bid(table, True)
    return card_to_pass(table) if table.phase == EXCHANGE else v1_card(table)


@kernel
def play_out(table: Table) -> None:
    """Finish the hand with `standard-v1` in every seat."""
    while table.phase < PLAYING:
        make_move(table, v1_move(table))
    while table.phase != HAND_OVER:
        play_card(table, v1_card(table))
