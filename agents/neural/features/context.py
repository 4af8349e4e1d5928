"""The CONTEXT block: bids, tricks, the score, the rules and the stakes, all of them public.

The *stakes* are the values of the hand's possible results at this score.
"""

from math import tanh

from spades_env._core.bits import DECK_KIND, FIRST_TRUMP, TRUMPS, above, count
from spades_env._core.jit import inlined, kernel
from spades_env._core.knowledge import unseen_cards
from spades_env._core.layout import BIDDING, FREE, NO_BID, Floats, HouseRules, Table, Tables
from spades_env._core.scoring import (
    BAG_LIMIT,
    bag_cost,
    contract,
    contract_points,
    counted_tricks,
    new_bags,
    nil_points,
    nil_stake,
    nil_tricks,
    nil_value,
    settle_bags,
)
from spades_env.agents.match_value import (
    bag_weight,
    hands_left,
    lead_logit,
    result_value,
    side_chance,
    stake,
    win_chance,
)
from spades_env.agents.neural.features.inputs import Row, Rows, flat

SideResult = tuple[int, int, int]  # a side's contract, its tricks that count, and its nils' points
Baseline = tuple[float, float]  # the mover's side's chance as the hand began, and the stake
_SoFar = tuple[Baseline, SideResult, SideResult]  # the results so far: ours, then theirs

USUAL_BID = 3


@kernel
def write_thermometer(value: int, scale: float, out: Floats) -> None:
    """Write `value / scale`, then whether `value` is at least 1, 2, 3... until `out` is full."""
    out[0] = value / scale
    for level in range(1, len(out)):
        out[level] = value >= level


@kernel
def nearness(points: int) -> float:
    """1 for a distance of no points, falling towards 0 over a few hundred."""
    return 1 / (1 + max(points, 0) / 100)


@kernel
def _write_seats(table: Table, row: Row) -> None:
    for offset in range(4):
        seat = (table.turn + offset) & 3
        bid, tricks = table.bids[seat], table.tricks[seat]
        row.has_bid[offset] = bid != NO_BID
        row.bid[offset] = max(bid, 0) / 3
        row.live_nil[offset] = bid == 0 and tricks == 0
        row.failed_nil[offset] = bid == 0 and tricks > 0
        row.blind[offset] = table.blind[seat] or not table.looked[seat]
        row.tricks[offset] = tricks / 3
        row.own_need[offset] = max(bid - tricks, 0) / 2


@kernel
def _write_trick(table: Table, row: Row) -> None:
    us, left = table.turn & 1, 13 - (table.play_count >> 2)
    ours = max(contract(table, us) - counted_tricks(table, us), 0)
    theirs = max(contract(table, 1 - us) - counted_tricks(table, 1 - us), 0)
    write_thermometer(ours, 4, row.our_need)
    write_thermometer(theirs, 4, row.their_need)
    write_thermometer(left - ours + 1, 6, row.our_slack)
    write_thermometer(left - theirs + 1, 6, row.their_slack)
    row.spare_tricks = min(left - ours - theirs, 6) / 3
    row.phase[table.phase] = 1
    bidding = table.phase == BIDDING
    row.position[(table.turn - table.dealer - 1 if bidding else table.play_count) & 3] = 1
    row.progress[0], row.progress[1], row.progress[2] = left / 8, left == 13, table.broken
    if table.led:
        higher = count(unseen_cards(table, table.turn) & above(table.best_card))
        row.trick_holder[((table.best_seat - table.turn) & 3) - 1] = 1  # never the seat to move
        row.best_card[0], row.best_card[1] = higher / 5, higher == 0
        row.best_card[2] = table.best_card >= FIRST_TRUMP and table.led != TRUMPS


@kernel
def _bags_matter(rules: HouseRules) -> bool:
    return rules.bag_penalty != 0 and bag_cost(rules) > 0


@kernel
def _write_score(table: Table, row: Row) -> None:
    rules, us = table.rules, table.turn & 1
    for index in range(2):
        side = us ^ index
        row.to_target[index] = nearness(rules.target - table.scores[side])
        row.to_floor[index] = nearness(table.scores[side] - rules.losing_score)
        if _bags_matter(rules):
            bags = table.bags[side] + (0 if table.phase == BIDDING else new_bags(table, side))
            # Under another limit, show the count that is as far from the usual one.
            bags = max(bags + BAG_LIMIT - rules.bag_limit, 0)
            row.bags[index] = bags / 6
            row.bags_near[2 * index], row.bags_near[2 * index + 1] = 7 <= bags < 10, bags == 9
    ours, theirs = table.scores[us], table.scores[1 - us]
    row.lead[0] = tanh((ours - theirs) / 200)
    row.lead[1] = tanh(lead_logit(rules, ours, theirs, table.bags[us], table.bags[1 - us]) / 3)
    row.lead[2] = 1 / (0.5 + hands_left(rules, ours, theirs))


@kernel
def _write_rules(rules: HouseRules, row: Row) -> None:
    if rules.deck:
        row.deck[DECK_KIND[rules.deck] - 1] = 1
    if rules.bidding != FREE:
        row.bidding[rules.bidding - 1] = 1
    options = (
        rules.blind_nil, rules.bag_penalty, rules.trump_first_trick, rules.forced_lead_breaks,
        rules.lead_spades_anytime, rules.nil_tricks_help, rules.ten_for_200,
    )  # fmt: skip
    for index in range(len(options)):
        row.options[index] = options[index]
    row.options[1] = bag_cost(rules) <= 0
    row.options[7] = rules.min_team_bid / 4
    row.options[8], row.options[9] = rules.nil_exchange / 2, rules.blind_nil_exchange / 2


@kernel
def _write_context(table: Table, row: Row) -> None:
    _write_seats(table, row)
    _write_trick(table, row)
    _write_score(table, row)
    _write_rules(table.rules, row)
    if table.phase != BIDDING:
        _write_play_stakes(table, row.stakes)


@kernel
def write_contexts(tables: Tables, rows: Rows) -> None:
    """`tables` may be whole tables or their movers' views: the context is the same."""
    for index in range(len(tables)):
        _write_context(tables[index], rows[index])


def with_contexts(rows: Rows, tables: Tables) -> Floats:
    """Fill in the context of each of `rows`, and return them as a matrix."""
    write_contexts(tables, rows["context"])
    return flat(rows)


# The stakes


@kernel
def baseline(table: Table) -> Baseline:
    return side_chance(table, table.turn & 1), stake(table)


@inlined
def _score_result(table: Table, side: int, result: SideResult) -> tuple[int, int]:
    """The points that a result scores, and the bags that the side is left with."""
    bid, tricks, nils = result
    bags = table.bags[side] + nil_tricks(table, side) + max(tricks - bid, 0)
    penalty, bags = settle_bags(table.rules, bags)
    return contract_points(table.rules, bid, tricks) + nils - penalty, bags


@inlined
def _payoff(table: Table, start: Baseline, ours: SideResult, theirs: SideResult) -> float:
    """The value of a pair of results to the mover's side, limited to 4 either way."""
    us, them = table.turn & 1, 1 - (table.turn & 1)
    our_points, our_bags = _score_result(table, us, ours)
    their_points, their_bags = _score_result(table, them, theirs)
    our_score, their_score = table.scores[us] + our_points, table.scores[them] + their_points
    chance = win_chance(table.rules, our_score, their_score, our_bags, their_bags)
    bags = (our_bags - table.bags[us] - their_bags + table.bags[them]) * bag_weight(table.rules)
    return min(
        max(result_value(chance - start[0], start[1], our_points - their_points, bags), -4.0), 4.0
    )


@kernel
def expected_contract(table: Table, side: int) -> int:
    """The side's contract, if each seat yet to bid, apart from the mover, makes the usual bid."""
    bid = contract(table, side)
    for seat in (side, side + 2):
        bid += USUAL_BID * (table.bids[seat] == NO_BID and seat != table.turn)
    return bid


@kernel
def _nil_points(table: Table, side: int) -> int:
    return nil_points(table, side) + nil_points(table, side + 2)


@kernel
def _so_far(table: Table, side: int) -> SideResult:
    return contract(table, side), counted_tricks(table, side), _nil_points(table, side)


@kernel
def _if_we_take(table: Table, now: _SoFar, more: int, our_loss: int, their_loss: int) -> float:
    """The value of taking `more` of the remaining tricks, with nil points lost on either side."""
    start, (our_bid, our_tricks, our_nils), (their_bid, their_tricks, their_nils) = now
    left = 13 - (table.play_count >> 2)
    more = min(max(more, 0), left)
    ours = our_bid, our_tricks + more, our_nils - our_loss
    theirs = their_bid, their_tricks + left - more, their_nils - their_loss
    return _payoff(table, start, ours, theirs)


@kernel
def _nil_swing(table: Table, side: int) -> int:
    """What the side loses if one of its live nils fails."""
    first = nil_stake(table, side) * (table.tricks[side] == 0)
    return 2 * max(first, nil_stake(table, side + 2) * (table.tricks[side + 2] == 0))


@kernel
def _write_play_stakes(table: Table, out: Floats) -> None:
    """Write the value of exactly making the contract, then how far other results are from it.

    Those are: falling one trick short, setting the opponents, taking one, two or all of the spare
    tricks as bags, losing our nil, and breaking theirs.
    """
    us, left = table.turn & 1, 13 - (table.play_count >> 2)
    ours, theirs = _so_far(table, us), _so_far(table, 1 - us)
    now = baseline(table), ours, theirs
    need, to_set = max(ours[0] - ours[1], 0), left + 1 - theirs[0] + theirs[1]
    exact = _if_we_take(table, now, need, 0, 0)
    out[0] = exact
    if need:
        out[1] = exact - _if_we_take(table, now, need - 1, 0, 0)
    out[2] = _if_we_take(table, now, to_set, 0, 0) - exact
    most = to_set - 1  # the most tricks that we can take without setting them
    all_bags = exact if most == need else _if_we_take(table, now, most, 0, 0)
    for bags in (1, 2):
        some = all_bags if need + bags >= most else _if_we_take(table, now, need + bags, 0, 0)
        out[2 + bags] = 2 * (some - exact)
    out[5] = all_bags - exact
    if _nil_swing(table, us):
        out[6] = (exact - _if_we_take(table, now, need, _nil_swing(table, us), 0)) / 2
    if _nil_swing(table, 1 - us):
        out[7] = (_if_we_take(table, now, need, 0, _nil_swing(table, 1 - us)) - exact) / 2


@kernel
def write_bid_stakes(table: Table, start: Baseline, bid: int, out: Floats) -> None:
    """Write the value of `bid` if both sides succeed, if it fails, and if the opponents are set."""
    us, them = table.turn & 1, 1 - (table.turn & 1)
    ours, theirs = expected_contract(table, us) + bid, expected_contract(table, them)
    our_nils, their_nils = _nil_points(table, us), _nil_points(table, them)
    nil = nil_value(table.rules, 1 - table.looked[table.turn]) if bid == 0 else 0
    spare = max(13 - ours - theirs, 0) // 2
    they_make = theirs, theirs + spare, their_nils
    we_make = ours, ours + spare, our_nils + nil
    we_fail = ours, ours - (bid > 0), our_nils - nil
    out[0] = _payoff(table, start, we_make, they_make)
    out[1] = _payoff(table, start, we_fail, they_make)
    out[2] = _payoff(table, start, we_make, (theirs, theirs - 1, their_nils))
