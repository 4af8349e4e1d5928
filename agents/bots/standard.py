"""`standard`: the habits of `standard-v1`, overruled by the score, a set or a house rule.

It estimates the hand's value with the current trick taken and with it left, and departs from its
habit when the two differ clearly.
"""

from spades_env._core.bits import DECK_CARDS, TRUMPS, Cards, beating, highest, lowest
from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, EXCHANGE, FREE, LOSE_SHORTFALL, NO_BID, Table
from spades_env._core.moves import LOOK_BID, exchange_of, legal_bids, legal_cards
from spades_env._core.scoring import (
    NIL_POINTS,
    bag_cost,
    bids_itself,
    contract,
    contract_points,
    counted_tricks,
    new_bags,
    nil_points,
    nil_stake,
    nil_tricks,
    settle_bags,
)
from spades_env.agents.bots.standard_v1 import (
    MARGIN,
    card_by_habit,
    opponents_expected_score,
    score_if_made,
    set_in_reach,
    v1_bid,
)
from spades_env.agents.bots.tactics import (
    card_to_pass,
    cheapest_sure_winner,
    duck,
    least_useful,
    live_nil,
    looks_safe,
    plays_later,
    tricks_left,
    tricks_needed,
)
from spades_env.agents.match_value import bag_weight, result_value, stake, win_chance

_CLEAR_GAIN = 0.25  # a difference in value, of about 25 points, that overrules a habit
_BAG_MARGIN = 3  # ducking begins this many bags before the penalty
_WORTHWHILE_NIL = 30  # the fewest `nil_points` for which it bids nil


@kernel
def sure_trumps(table: Table, hand: Cards) -> int:
    """The tricks that `hand`'s trumps must take, even if each higher trump captures one."""
    return sure_trumps_among(DECK_CARDS[table.rules.deck] & TRUMPS & ~table.played, hand)


@kernel
def sure_trumps_among(live: Cards, hand: Cards) -> int:
    """The same, given all the trumps that are still in play."""
    sure = higher = 0
    while live:
        card = 1 << highest(live)
        live &= ~card
        if not hand & card:
            higher += 1
        elif higher:
            higher -= 1
        else:
            sure += 1
    return sure


@kernel
def tricks_count(table: Table, seat: int) -> bool:
    """Whether the seat's tricks count towards its side's contract."""
    helps = table.rules.nil_tricks_help != 0 and contract(table, seat & 1) > 0
    return table.bids[seat] != 0 or helps


@kernel
def _side_result(table: Table, side: int, taker: int, later: int) -> tuple[int, int]:
    """The side's points and bags if `taker` takes this trick, and the side takes `later` more."""
    rules, bid = table.rules, contract(table, side)
    counted, uncounted = counted_tricks(table, side) + later, nil_tricks(table, side)
    nils = nil_points(table, side) + nil_points(table, side + 2)
    if taker & 1 == side:
        counted += tricks_count(table, taker)
        uncounted += not tricks_count(table, taker)
        nils -= 2 * nil_stake(table, taker) * (table.tricks[taker] == 0)
    if bids_itself(table):
        return 10 * counted, int(table.bags[side])
    penalty, bags = settle_bags(rules, table.bags[side] + uncounted + max(counted - bid, 0))
    nils += rules.nil_tricks_score * rules.overtrick_points * uncounted
    return contract_points(rules, bid, counted) + nils - penalty, bags


@kernel
def _value(table: Table, taker: int, later: int) -> float:
    """The hand's value to the mover's side, if that side takes `later` of the remaining tricks."""
    rules, us, scores = table.rules, table.turn & 1, table.scores
    ours, our_bags = _side_result(table, us, taker, later)
    theirs, their_bags = _side_result(table, 1 - us, taker, tricks_left(table) - 1 - later)
    chance = win_chance(rules, scores[us] + ours, scores[1 - us] + theirs, our_bags, their_bags)
    taken = table.tricks[us] + table.tricks[us + 2] + (taker & 1 == us) + later
    if rules.boston and taken % 13 == 0:
        chance = taken / 13
    bags = (our_bags - their_bags) * bag_weight(rules)
    return result_value(chance, stake(table), ours - theirs, bags)


@kernel
def _value_if_taken(table: Table, taker: int, kept: Cards) -> float:
    """The hand's expected value if `taker` takes this trick and the mover still holds `kept`.

    Every other nil is assumed to succeed. Each later trick that is not sure goes to a random side,
    with odds that grow with the tricks that the side needs, so the number taken is binomial.
    """
    us = table.turn & 1
    sure = min(sure_trumps(table, kept) * tricks_count(table, table.turn), tricks_left(table) - 1)
    open_tricks = tricks_left(table) - 1 - sure
    we_need = max(tricks_needed(table, us) - sure, 0)
    they_need = max(tricks_needed(table, 1 - us), 0)
    odds = (we_need + 1) / (they_need + 1)
    chance, value = (1 + odds) ** -open_tricks, 0.0
    for more in range(open_tricks + 1):
        value += chance * _value(table, taker, sure + more)
        chance *= odds * (open_tricks - more) / (more + 1)
    return value


@kernel
def _wants_tricks_by_habit(table: Table) -> bool:
    """Take tricks, whatever the score, until they would be bags that soon cost a penalty."""
    rules, side = table.rules, table.turn & 1
    needed = tricks_needed(table, side)
    hopeless = needed > tricks_left(table) and rules.set_penalty != LOSE_SHORTFALL
    useful = needed > 0 and not hopeless and tricks_count(table, table.turn)
    if useful or set_in_reach(table) or bids_itself(table) or bag_cost(rules) <= 0:
        return True
    if needed > 0 or rules.overtrick_points < 0:
        return False
    return table.bags[side] + new_bags(table, side) < rules.bag_limit - _BAG_MARGIN


@kernel
def _wants_tricks(table: Table) -> bool:
    """Whether this trick is better taken than left to an opponent who has not bid nil."""
    seat = table.turn
    opponent = (seat + 1 if table.bids[(seat + 1) & 3] else seat + 3) & 3
    if table.bids[opponent] == 0:
        return _wants_tricks_by_habit(table)
    gain = _value_if_taken(table, seat, 0) - _value_if_taken(table, opponent, 0)
    return gain > 0 if abs(gain) > _CLEAR_GAIN else _wants_tricks_by_habit(table)


@kernel
def _decides_trick(table: Table) -> bool:
    """Whether the mover simply chooses between taking this trick and leaving it where it is."""
    seat = table.turn
    if table.play_count & 3 == 3:
        return True
    for offset in range(4):
        other = (seat + offset) & 3
        if live_nil(table, other) and (other == seat or plays_later(table, other)):
            return False
    return table.led != 0 and (table.best_seat != seat ^ 2 or looks_safe(table, table.best_card))


@kernel
def standard_card(table: Table, legal: Cards) -> int:
    """The card to play out of `legal`, which may be only some of the legal cards."""
    if legal & (legal - 1) == 0:
        return lowest(legal)
    card = card_by_habit(table, legal, _wants_tricks(table), True)
    winners = legal & beating(table.best_card)
    losers = legal & ~winners
    if not (winners and losers and _decides_trick(table)):
        return card
    takes, hand = winners >> card & 1, table.hands[table.turn]
    winner = card if takes else cheapest_sure_winner(table, winners)
    if winner < 0:
        return card
    needs_tricks = tricks_needed(table, table.turn & 1) > 0 and tricks_count(table, table.turn)
    loser = least_useful(table, losers) if needs_tricks else duck(table, losers)
    gain = _value_if_taken(table, table.turn, hand & ~(1 << winner))
    gain -= _value_if_taken(table, table.best_seat, hand & ~(1 << loser))
    if takes:
        return loser if gain < -_CLEAR_GAIN else card
    return winner if gain > _CLEAR_GAIN else card


@kernel
def _blind_or_look(table: Table) -> int:
    """Like `standard-v1`, but also bid blind when only that can beat a side about to win."""
    rules, theirs = table.rules, opponents_expected_score(table)
    if not legal_bids(table) & 1 or rules.blind_nil_points <= max(rules.nil_points, NIL_POINTS):
        return LOOK_BID
    short = theirs + MARGIN - score_if_made(table, table.turn & 1, 0)
    last_hope = theirs >= rules.target and rules.nil_points <= short < rules.blind_nil_points
    return 0 if last_hope and table.bids[table.turn ^ 2] > 0 else v1_bid(table, True)


@kernel
def _nil_can_pay(table: Table) -> bool:
    """Whether a nil is worth enough, and no trump kept after the exchange must take a trick."""
    kept = table.hands[table.turn] & TRUMPS
    for _ in range(table.rules.nil_exchange):
        kept &= ~(1 << highest(kept | 1))
    return table.rules.nil_points >= _WORTHWHILE_NIL and sure_trumps(table, kept) == 0


@kernel
def _least_to_win(table: Table) -> int:
    """The second partner's lowest bid that wins the match if all is made, or 14 if none does."""
    enough = max(table.rules.target, opponents_expected_score(table) + MARGIN + 1)
    for bid in range(1, 14):
        if legal_bids(table) >> bid & 1 and score_if_made(table, table.turn & 1, bid) >= enough:
            return bid
    return 14


@kernel
def standard_bid(table: Table, may_nil: bool) -> int:
    """The bid. Without `may_nil`, a seat that has looked bids nil only if the rules force it."""
    seat, rules = table.turn, table.rules
    if not table.looked[seat]:
        return _blind_or_look(table)
    bid = v1_bid(table, may_nil and _nil_can_pay(table))
    if rules.bidding != FREE:
        return bid
    partner_bid = table.bids[seat ^ 2]
    if partner_bid == 13 and may_nil and legal_bids(table) & 1:
        return 0  # any other bid is sure to be set
    sure = min(sure_trumps(table, table.hands[seat]), 13 - max(partner_bid, 0))
    if partner_bid != NO_BID:
        least, usual = _least_to_win(table), max(v1_bid(table, False), sure)
        # Underbidding makes bags, whose penalty is taken before the match can be won.
        room = rules.bag_limit - _BAG_MARGIN - table.bags[seat & 1] if rules.bag_penalty else 13
        if least <= usual:
            return max(least, usual - max(room - 1, 0))
    return max(bid, sure) if bid else bid


@kernel
def _standard_pass(table: Table) -> int:
    """A nil bidder first passes a trump that is sure to take a trick."""
    seat = table.turn
    hand = table.hands[seat]
    if seat == exchange_of(table, seat & 1)[0] and sure_trumps(table, hand):
        return highest(hand)
    return card_to_pass(table)


@kernel
def standard_move(table: Table) -> int:
    if table.phase == BIDDING:
        return standard_bid(table, True)
    if table.phase == EXCHANGE:
        return _standard_pass(table)
    return standard_card(table, legal_cards(table))
