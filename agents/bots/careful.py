"""`standard`: version 1's advice, overruled where the score, a set or a house rule says so."""

from spades_env._core.bits import TRUMPS, Cards, beating, highest, lowest
from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, EXCHANGE, FREE, LOSE_SHORTFALL, NO_BID, Table
from spades_env._core.legal import LOOK_BID, legal_bids, legal_cards
from spades_env._core.moves import exchange_of
from spades_env._core.scoring import NIL_POINTS, bag_cost, bids_itself, new_bags
from spades_env.agents.bots.bidding import MARGIN, choose_bid, score_if_made, their_prospect
from spades_env.agents.bots.nils import choose_pass
from spades_env.agents.bots.outcomes import sure_trumps, tricks_count, value_if_taken
from spades_env.agents.bots.reading import (
    holds_up,
    least_useful,
    live_nil,
    plays_later,
    tricks_left,
    tricks_needed,
)
from spades_env.agents.bots.reasons import Reason
from spades_env.agents.bots.standard import advise_card, set_in_reach
from spades_env.agents.bots.tricks import cheapest_sure_winner, duck
from spades_env.agents.options import distinct_moves, stand_in

_CLEAR = 0.25  # the value, about 25 points, at which a trick's worth overrules habit
_BAGS_SHORT = 3  # of the penalty, where ducking begins
_WORTHWHILE_NIL = 30  # points


@kernel
def _likes_tricks(table: Table) -> bool:
    """The habit, whatever the score: take tricks until they are bags that will soon cost."""
    rules, side = table.rules, table.turn & 1
    needed = tricks_needed(table, side)
    in_vain = needed > tricks_left(table) and rules.set_penalty != LOSE_SHORTFALL
    useful = needed > 0 and not in_vain and tricks_count(table, table.turn)
    if useful or set_in_reach(table) or bids_itself(table) or bag_cost(rules) <= 0:
        return True
    if needed > 0 or rules.overtrick_points < 0:
        return False
    return table.bags[side] + new_bags(table, side) < rules.bag_limit - _BAGS_SHORT


@kernel
def _wants_tricks(table: Table) -> bool:
    seat = table.turn
    rival = (seat + 1 if table.bids[(seat + 1) & 3] else seat + 3) & 3
    if table.bids[rival] == 0:
        return _likes_tricks(table)
    gain = value_if_taken(table, seat, 0) - value_if_taken(table, rival, 0)
    return gain > 0 if abs(gain) > _CLEAR else _likes_tricks(table)


@kernel
def _can_settle(table: Table) -> bool:
    """Whether the mover's choice is a plain one: to take this trick, or to leave it where it is."""
    seat = table.turn
    if table.play_count & 3 == 3:
        return True
    for offset in range(4):
        other = (seat + offset) & 3
        if live_nil(table, other) and (other == seat or plays_later(table, other)):
            return False
    return table.led != 0 and (table.best_seat != seat ^ 2 or holds_up(table, table.best_card))


@kernel
def careful_card(table: Table, legal: Cards) -> int:
    """The card to play out of `legal`, which may be only some of the legal cards."""
    if legal & (legal - 1) == 0:
        return lowest(legal)
    card, reason = advise_card(table, legal, _wants_tricks(table))
    if reason == Reason.PLAY_HIGH:  # the cheapest card that is as high
        card = lowest(legal & -(1 << stand_in(distinct_moves(table), card)))
    winners = legal & beating(table.best_card)
    losers = legal & ~winners
    if not (winners and losers and _can_settle(table)):
        return card
    takes, hand = winners >> card & 1, table.hands[table.turn]
    winner = card if takes else cheapest_sure_winner(table, winners)
    if winner < 0:
        return card
    needy = tricks_needed(table, table.turn & 1) > 0 and tricks_count(table, table.turn)
    loser = least_useful(table, losers) if needy else duck(table, losers)[0]
    gain = value_if_taken(table, table.turn, hand & ~(1 << winner))
    gain -= value_if_taken(table, table.best_seat, hand & ~(1 << loser))
    if takes:
        return loser if gain < -_CLEAR else card
    return winner if gain > _CLEAR else card


@kernel
def _blind_or_look(table: Table) -> int:
    """Blind as well where that alone can outscore a side that is going out."""
    rules, theirs = table.rules, their_prospect(table)
    if not legal_bids(table) & 1 or rules.blind_nil_points <= max(rules.nil_points, NIL_POINTS):
        return LOOK_BID
    short = theirs + MARGIN - score_if_made(table, table.turn & 1, 0)
    last_hope = theirs >= rules.target and rules.nil_points <= short < rules.blind_nil_points
    return 0 if last_hope and table.bids[table.turn ^ 2] > 0 else choose_bid(table, True)[0]


@kernel
def _nil_can_pay(table: Table) -> bool:
    kept = table.hands[table.turn] & TRUMPS
    for _ in range(table.rules.nil_exchange):
        kept &= ~(1 << highest(kept | 1))
    return table.rules.nil_points >= _WORTHWHILE_NIL and sure_trumps(table, kept) == 0


@kernel
def _least_to_win(table: Table) -> int:
    """The second partner's lowest bid that wins the match if all is made; 14 if none does."""
    enough = max(table.rules.target, their_prospect(table) + MARGIN + 1)
    for bid in range(1, 14):
        if legal_bids(table) >> bid & 1 and score_if_made(table, table.turn & 1, bid) >= enough:
            return bid
    return 14


@kernel
def careful_bid(table: Table, may_nil: bool) -> int:
    """Without `may_nil`, nil only where the rules force it."""
    seat, rules = table.turn, table.rules
    if not table.looked[seat]:
        return _blind_or_look(table)
    bid = choose_bid(table, may_nil and _nil_can_pay(table))[0]
    if rules.bidding != FREE:
        return bid
    partner_bid = table.bids[seat ^ 2]
    if partner_bid == 13 and may_nil and legal_bids(table) & 1:
        return 0  # any other bid is sure to be set
    sure = min(sure_trumps(table, table.hands[seat]), 13 - max(partner_bid, 0))
    if partner_bid != NO_BID:
        least, usual = _least_to_win(table), max(choose_bid(table, False)[0], sure)
        # Underbidding makes bags, and their penalty comes before the finish.
        room = rules.bag_limit - _BAGS_SHORT - table.bags[seat & 1] if rules.bag_penalty else 13
        if least <= usual:
            return max(least, usual - max(room - 1, 0))
    return max(bid, sure) if bid else bid


@kernel
def _careful_pass(table: Table) -> int:
    """A nil passes a trump that must take a trick before any card that only may."""
    seat = table.turn
    hand = table.hands[seat]
    if seat == exchange_of(table, seat & 1)[0] and sure_trumps(table, hand):
        return highest(hand)
    return choose_pass(table)[0]


@kernel
def careful_move(table: Table) -> int:
    if table.phase == BIDDING:
        return careful_bid(table, True)
    if table.phase == EXCHANGE:
        return _careful_pass(table)
    return careful_card(table, legal_cards(table))
