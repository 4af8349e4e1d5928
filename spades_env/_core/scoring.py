"""What a hand scores, and when a match ends."""

from spades_env._core.jit import kernel
from spades_env._core.layout import HAND_OVER, LOSE_BID, LOSE_NOTHING, NOBODY, HouseRules, Table

# The defaults of three rules, for agents and features that were made before these could change.
BAG_LIMIT = 10
BAG_PENALTY = 100
NIL_POINTS = 100


@kernel
def bids_itself(table: Table) -> bool:
    """Whether this hand has no bidding: every bid stays NO_BID, and every trick scores 10."""
    return (table.rules.first_hand_bids_itself != 0) & (table.hand_number == 0)


@kernel
def default_scoring(table: Table) -> bool:
    """Whether this hand scores nils, bags, overtricks and sets as the default rules do."""
    rules = table.rules
    nils = (rules.nil_points == NIL_POINTS) & (rules.blind_nil_points == 2 * NIL_POINTS)
    bags = (rules.bag_limit == BAG_LIMIT) & (rules.bag_points == BAG_PENALTY)
    tricks = (rules.overtrick_points == 1) & (rules.set_penalty == LOSE_BID)
    extras = (rules.nil_tricks_score | rules.boston != 0) | bids_itself(table)
    return nils & bags & tricks & (not extras)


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
def nil_tricks(table: Table, side: int) -> int:
    """The tricks of the side's nil bidders that do not count towards its contract."""
    return table.tricks[side] + table.tricks[side + 2] - counted_tricks(table, side)


@kernel
def contract_points(rules: HouseRules, bid: int, tricks: int) -> int:
    """What a contract of `bid` scores with that many tricks, overtricks included."""
    if tricks >= bid:
        made = 200 if rules.ten_for_200 and bid >= 10 else 10 * bid
        return made + rules.overtrick_points * (tricks - bid)
    if rules.set_penalty == LOSE_NOTHING:
        return 0
    return -10 * (bid if rules.set_penalty == LOSE_BID else bid - tricks)


@kernel
def trick_points(table: Table, side: int) -> int:
    """What the side's counted tricks score, in a hand that was bid or one that bids itself."""
    tricks = counted_tricks(table, side)
    if bids_itself(table):
        return 10 * tricks
    return contract_points(table.rules, contract(table, side), tricks)


@kernel
def nil_value(rules: HouseRules, blind: int) -> int:
    return rules.blind_nil_points if blind else rules.nil_points


@kernel
def nil_stake(table: Table, seat: int) -> int:
    """What the seat's nil wins or loses; 0 if it bid none."""
    return nil_value(table.rules, table.blind[seat]) if table.bids[seat] == 0 else 0


@kernel
def nil_points(table: Table, seat: int) -> int:
    return -nil_stake(table, seat) if table.tricks[seat] else nil_stake(table, seat)


@kernel
def nil_trick_points(table: Table, side: int) -> int:
    rules = table.rules
    return rules.nil_tricks_score * rules.overtrick_points * nil_tricks(table, side)


@kernel
def overtricks(table: Table, side: int) -> int:
    return 0 if bids_itself(table) else max(counted_tricks(table, side) - contract(table, side), 0)


@kernel
def new_bags(table: Table, side: int) -> int:
    return overtricks(table, side) + nil_tricks(table, side)


@kernel
def bag_cost(rules: HouseRules) -> float:
    """The average cost of an overtrick, in points: 9 by default, and 0 or less if it is no loss."""
    return rules.bag_penalty * rules.bag_points / rules.bag_limit - rules.overtrick_points


@kernel
def settle_bags(rules: HouseRules, bags: int) -> tuple[int, int]:
    """The penalty for holding `bags`, and the bags left after it."""
    if not rules.bag_penalty:
        return 0, 0
    return rules.bag_points * (bags // rules.bag_limit), bags % rules.bag_limit


@kernel
def hand_points(table: Table, side: int) -> tuple[int, int]:
    """What the side would score if the hand ended now, and the bags that it would be left with."""
    penalty, bags = settle_bags(table.rules, table.bags[side] + new_bags(table, side))
    nils = nil_points(table, side) + nil_points(table, side + 2) + nil_trick_points(table, side)
    return trick_points(table, side) + nils - penalty, bags


@kernel
def has_boston(table: Table, side: int) -> bool:
    """Whether the side has won the match by taking every trick."""
    return (table.rules.boston != 0) & (table.tricks[side] + table.tricks[side + 2] == 13)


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
        points, bags = hand_points(table, side)
        table.points[side] = points
        table.scores[side] += points
        table.bags[side] = bags
    table.phase = HAND_OVER
    table.winner = match_winner(rules, table.scores[0], table.scores[1])
    for side in range(2):
        if has_boston(table, side):
            table.winner = side
    table.match_over = table.winner != NOBODY or table.hand_number + 1 >= rules.max_hands
