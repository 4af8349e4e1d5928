"""What a hand scores, and when a match ends."""

from spades_env._core.jit import kernel
from spades_env._core.layout import HAND_OVER, NOBODY, HouseRules, Table

BAG_LIMIT = 10
BAG_PENALTY = 100
NIL_POINTS = 100


@kernel
def contract(table: Table, side: int) -> int:
    return max(table.bids[side], 0) + max(table.bids[side + 2], 0)


@kernel
def counted_tricks(table: Table, side: int) -> int:
    """The side's tricks that count towards its contract."""
    nil_helps = (table.rules.nil_tricks_help != 0) & (contract(table, side) > 0)
    tricks = 0
    for seat in (side, side + 2):
        tricks += table.tricks[seat] * ((table.bids[seat] != 0) | nil_helps)
    return tricks


@kernel
def contract_points(rules: HouseRules, bid: int, tricks: int) -> int:
    if tricks < bid:
        return -10 * bid
    return (200 if rules.ten_for_200 and bid >= 10 else 10 * bid) + tricks - bid


@kernel
def nil_stake(table: Table, seat: int) -> int:
    """What the seat's nil wins or loses; 0 if it bid none."""
    return NIL_POINTS * (1 + table.blind[seat]) if table.bids[seat] == 0 else 0


@kernel
def nil_points(table: Table, seat: int) -> int:
    return -nil_stake(table, seat) if table.tricks[seat] else nil_stake(table, seat)


@kernel
def new_bags(table: Table, side: int) -> int:
    """The side's overtricks, and its nil bidders' tricks."""
    counted = counted_tricks(table, side)
    uncounted = table.tricks[side] + table.tricks[side + 2] - counted
    return uncounted + max(counted - contract(table, side), 0)


@kernel
def settle_bags(rules: HouseRules, bags: int) -> tuple[int, int]:
    """The penalty for holding `bags`, and the bags left after it."""
    if not rules.bag_penalty:
        return 0, 0
    return BAG_PENALTY * (bags // BAG_LIMIT), bags % BAG_LIMIT


@kernel
def match_winner(rules: HouseRules, first: int, second: int) -> int:
    """The side that has won at these scores, or NOBODY."""
    ended = max(first, second) >= rules.target or min(first, second) <= rules.losing_score
    if not ended or first == second:
        return NOBODY
    return 0 if first > second else 1


@kernel
def score_hand(table: Table) -> None:
    rules = table.rules
    for side in range(2):
        penalty, bags = settle_bags(rules, table.bags[side] + new_bags(table, side))
        points = contract_points(rules, contract(table, side), counted_tricks(table, side))
        points += nil_points(table, side) + nil_points(table, side + 2) - penalty
        table.points[side] = points
        table.scores[side] += points
        table.bags[side] = bags
    table.phase = HAND_OVER
    table.winner = match_winner(rules, table.scores[0], table.scores[1])
    table.match_over = table.winner != NOBODY or table.hand_number + 1 >= rules.max_hands
