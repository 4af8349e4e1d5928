"""What the possible results of this hand are worth at this score."""

from spades_env._core.jit import inlined, kernel
from spades_env._core.layout import NO_BID, Table
from spades_env._core.scoring import (
    contract,
    contract_points,
    counted_tricks,
    nil_points,
    nil_stake,
    nil_tricks,
    nil_value,
    settle_bags,
)
from spades_env.agents.match_value import bag_weight, result_value, side_chance, stake, win_chance
from spades_env.agents.neural.features.inputs import Floats

Result = tuple[int, int, int]  # a side's contract, the tricks that count, and its nils' points
Footing = tuple[float, float]  # the side's chance as the hand began, and the stake
_Now = tuple[Footing, Result, Result]  # with each side's result so far, ours first

_USUAL_BID = 3


@kernel
def footing(table: Table) -> Footing:
    return side_chance(table, table.turn & 1), stake(table)


@inlined
def _settle(table: Table, side: int, result: Result) -> tuple[int, int]:
    bid, tricks, nils = result
    bags = table.bags[side] + nil_tricks(table, side) + max(tricks - bid, 0)
    penalty, bags = settle_bags(table.rules, bags)
    return contract_points(table.rules, bid, tricks) + nils - penalty, bags


@inlined
def _payoff(table: Table, start: Footing, ours: Result, theirs: Result) -> float:
    us, them = table.turn & 1, 1 - (table.turn & 1)
    our_points, our_bags = _settle(table, us, ours)
    their_points, their_bags = _settle(table, them, theirs)
    our_score, their_score = table.scores[us] + our_points, table.scores[them] + their_points
    chance = win_chance(table.rules, our_score, their_score, our_bags, their_bags)
    bags = (our_bags - table.bags[us] - their_bags + table.bags[them]) * bag_weight(table.rules)
    return min(
        max(result_value(chance - start[0], start[1], our_points - their_points, bags), -4.0), 4.0
    )


@kernel
def expected_contract(table: Table, side: int) -> int:
    """With a usual bid for each seat, other than the mover, that has yet to make one."""
    bid = contract(table, side)
    for seat in (side, side + 2):
        bid += _USUAL_BID * (table.bids[seat] == NO_BID and seat != table.turn)
    return bid


@kernel
def _nils(table: Table, side: int) -> int:
    return nil_points(table, side) + nil_points(table, side + 2)


@kernel
def _so_far(table: Table, side: int) -> Result:
    return contract(table, side), counted_tricks(table, side), _nils(table, side)


@kernel
def _if_we_take(table: Table, now: _Now, more: int, our_loss: int, their_loss: int) -> float:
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
def write_play_stakes(table: Table, out: Floats) -> None:
    """The value of just making the contract, then what each other result gains or loses by it."""
    us, left = table.turn & 1, 13 - (table.play_count >> 2)
    ours, theirs = _so_far(table, us), _so_far(table, 1 - us)
    now = footing(table), ours, theirs
    need, to_set = max(ours[0] - ours[1], 0), left + 1 - theirs[0] + theirs[1]
    par = _if_we_take(table, now, need, 0, 0)
    out[0] = par
    if need:
        out[1] = par - _if_we_take(table, now, need - 1, 0, 0)
    out[2] = _if_we_take(table, now, to_set, 0, 0) - par
    most = to_set - 1  # that we can take while they still make theirs
    all_bags = par if most == need else _if_we_take(table, now, most, 0, 0)
    for bags in (1, 2):
        some = all_bags if need + bags >= most else _if_we_take(table, now, need + bags, 0, 0)
        out[2 + bags] = 2 * (some - par)
    out[5] = all_bags - par
    if _nil_swing(table, us):
        out[6] = (par - _if_we_take(table, now, need, _nil_swing(table, us), 0)) / 2
    if _nil_swing(table, 1 - us):
        out[7] = (_if_we_take(table, now, need, 0, _nil_swing(table, 1 - us)) - par) / 2


@kernel
def write_bid_stakes(table: Table, start: Footing, bid: int, out: Floats) -> None:
    """The value of `bid` if all make theirs, if it fails, and if the opponents are set."""
    us, them = table.turn & 1, 1 - (table.turn & 1)
    ours, theirs = expected_contract(table, us) + bid, expected_contract(table, them)
    our_nils, their_nils = _nils(table, us), _nils(table, them)
    nil = nil_value(table.rules, 1 - table.looked[table.turn]) if bid == 0 else 0
    spare = max(13 - ours - theirs, 0) // 2
    they_make = theirs, theirs + spare, their_nils
    we_make = ours, ours + spare, our_nils + nil
    we_fail = ours, ours - (bid > 0), our_nils - nil
    out[0] = _payoff(table, start, we_make, they_make)
    out[1] = _payoff(table, start, we_fail, they_make)
    out[2] = _payoff(table, start, we_make, (theirs, theirs - 1, their_nils))
