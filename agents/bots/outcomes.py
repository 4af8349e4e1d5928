"""What the trick in progress is worth at this score, under these rules, to whoever takes it."""

from spades_env._core.bits import DECK_CARDS, TRUMPS, Cards, highest
from spades_env._core.jit import kernel
from spades_env._core.layout import Table
from spades_env._core.scoring import (
    bids_itself,
    contract,
    contract_points,
    counted_tricks,
    nil_points,
    nil_stake,
    nil_tricks,
    settle_bags,
)
from spades_env.agents.bots.reading import tricks_left, tricks_needed
from spades_env.agents.match_value import bag_weight, result_value, stake, win_chance


@kernel
def sure_trumps(table: Table, hand: Cards) -> int:
    """The tricks that `hand`'s trumps must take, even if each higher trump captures one."""
    live = DECK_CARDS[table.rules.deck] & TRUMPS & ~table.played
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
    """The side's points and bags if `taker` takes this trick, and the side `later` more."""
    rules, bid = table.rules, contract(table, side)
    counted, idle = counted_tricks(table, side) + later, nil_tricks(table, side)
    nils = nil_points(table, side) + nil_points(table, side + 2)
    if taker & 1 == side:
        counted += tricks_count(table, taker)
        idle += not tricks_count(table, taker)
        nils -= 2 * nil_stake(table, taker) * (table.tricks[taker] == 0)
    if bids_itself(table):
        return 10 * counted, int(table.bags[side])
    penalty, bags = settle_bags(rules, table.bags[side] + idle + max(counted - bid, 0))
    nils += rules.nil_tricks_score * rules.overtrick_points * idle
    return contract_points(rules, bid, counted) + nils - penalty, bags


@kernel
def _value(table: Table, taker: int, later: int) -> float:
    """The hand's value to the mover's side, which takes `later` of the tricks after this one."""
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
def value_if_taken(table: Table, taker: int, kept: Cards) -> float:
    """The hand's value if `taker` takes this trick and the mover still holds `kept`.

    Every other nil survives. The later tricks that are not sure fall as coins, weighted by need.
    """
    us = table.turn & 1
    sure = min(sure_trumps(table, kept) * tricks_count(table, table.turn), tricks_left(table) - 1)
    open_tricks = tricks_left(table) - 1 - sure
    odds = (max(tricks_needed(table, us) - sure, 0) + 1) / (
        max(tricks_needed(table, 1 - us), 0) + 1
    )
    chance, value = (1 + odds) ** -open_tricks, 0.0
    for more in range(open_tricks + 1):
        value += chance * _value(table, taker, sure + more)
        chance *= odds * (open_tricks - more) / (more + 1)
    return value
