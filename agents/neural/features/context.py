"""The CONTEXT block: bids, tricks, the score and the rules, all of them public."""

from math import tanh

from spades_env._core.bits import FIRST_TRUMP, TRUMPS, above, count
from spades_env._core.jit import kernel
from spades_env._core.knowledge import unseen_cards
from spades_env._core.layout import BIDDING, FREE, NO_BID, HouseRules, Table, Tables
from spades_env._core.scoring import BAG_LIMIT, bag_cost, contract, counted_tricks, new_bags
from spades_env.agents.match_value import hands_left, lead_logit
from spades_env.agents.neural.features.inputs import Floats, Row, Rows, flat
from spades_env.agents.neural.features.stakes import write_play_stakes


@kernel
def steps(value: int, scale: float, out: Floats) -> None:
    """`value` scaled, then whether it is at least 1, 2, 3..., as far as `out` has room."""
    out[0] = value / scale
    for level in range(1, len(out)):
        out[level] = value >= level


@kernel
def nearness(points: int) -> float:
    """1 at no distance, fading over a few hands' points."""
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
    steps(ours, 4, row.our_need)
    steps(theirs, 4, row.their_need)
    steps(left - ours + 1, 6, row.our_slack)
    steps(left - theirs + 1, 6, row.their_slack)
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
            bags = max(bags + BAG_LIMIT - rules.bag_limit, 0)  # as far from the usual penalty
            row.bags[index] = bags / 6
            row.bags_near[2 * index], row.bags_near[2 * index + 1] = 7 <= bags < 10, bags == 9
    ours, theirs = table.scores[us], table.scores[1 - us]
    row.lead[0] = tanh((ours - theirs) / 200)
    row.lead[1] = tanh(lead_logit(rules, ours, theirs, table.bags[us], table.bags[1 - us]) / 3)
    row.lead[2] = 1 / (0.5 + hands_left(rules, ours, theirs))


@kernel
def _write_rules(rules: HouseRules, row: Row) -> None:
    if rules.deck:
        row.deck[rules.deck - 1] = 1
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
        write_play_stakes(table, row.stakes)


@kernel
def write_contexts(tables: Tables, rows: Rows) -> None:
    """A table and its mover's view have the same context."""
    for index in range(len(tables)):
        _write_context(tables[index], rows[index])


def with_contexts(rows: Rows, tables: Tables) -> Floats:
    """`rows` as a matrix, with their last block filled in."""
    write_contexts(tables, rows["context"])
    return flat(rows)
