"""What finished hands came to for side 0, and which of that a move has already decided."""

from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import TRUMPS, beating, highest
from spades_env._core.copies import copy_tables
from spades_env._core.jit import kernel
from spades_env._core.knowledge import unseen_cards
from spades_env._core.layout import BIDDING, HAND_OVER, PLAYING, Ints, Table, Tables
from spades_env._core.legal import move_of
from spades_env._core.moves import step_rows
from spades_env._core.scoring import contract, counted_tricks, new_bags, score_hand
from spades_env.view import View

Samples = NDArray[np.float64]
Outcomes = dict[str, Samples]  # a figure for each table; NaN where it does not apply


@kernel
def _write_sides(tables: Tables, sides: Ints) -> None:
    for index in range(len(tables)):
        for side in range(2):
            sides[0, side, index] = contract(tables[index], side)
            sides[1, side, index] = counted_tricks(tables[index], side)
            sides[2, side, index] = new_bags(tables[index], side)


@kernel
def _score_all(tables: Tables) -> None:
    for index in range(len(tables)):
        score_hand(tables[index])


def outcomes(view: View, ends: Tables) -> Outcomes:
    """`ends` are ways in which seat 0's `view` might finish. Each figure has their shape."""
    tables, rules = copy_tables(ends.ravel()), view.rules
    sides = np.empty((3, 2, len(tables)), np.int64)
    _write_sides(tables, sides)
    contracts, counted, bags = sides
    made = np.where(contracts > 0, counted >= contracts, np.nan)
    overflows = (bags + np.array(view.bags)[:, None] >= rules.bag_limit) & rules.bag_penalty
    tricks, points, nils = tables["tricks"].T, tables["points"].T, tables["bids"].T == 0
    found = {
        "our_points": points[0],
        "their_points": points[1],
        "contract_made": made[0],
        "opponents_set": 1 - made[1],
        "contract": contracts[0],
        "their_contract": contracts[1],
        "bags": bags[0],
        "their_bags": bags[1],
        "bag_penalty": overflows[0],
        "their_bag_penalty": overflows[1],
        "tricks": tricks[0] + tricks[2],
        "won": np.where(tables["winner"] >= 0, tables["winner"] == 0, np.nan),
        "goes_out": tables["winner"] == 0,
        "they_go_out": tables["winner"] == 1,
    }
    for seat in range(4):
        # Of a seat whose cards are still face down, only a blind nil is news.
        found[f"nil_bid_{seat}"] = nils[seat] if view.looked[seat] else tables["blind"][:, seat]
        found[f"nil_made_{seat}"] = np.where(nils[seat], tricks[seat] == 0, np.nan)
    for name, side in (("our_nil_made", 0), ("their_nil_made", 1)):
        found[name] = np.fmin(found[f"nil_made_{side}"], found[f"nil_made_{side + 2}"])
    return {name: column.astype(np.float64).reshape(ends.shape) for name, column in found.items()}


def card_outcomes(view: View, ends: Tables) -> Outcomes:
    """Whether each legal card took a trick, in hands that were really played out."""
    if view.phase != "playing":
        return {}
    takers = np.concatenate([ends["players"][..., 4::4], ends["best_seat"][..., None]], axis=-1)
    won = takers.repeat(4, axis=-1) == ends["players"]
    slots = {action: move_of(view._table, action) for action in view.legal_actions}
    return {
        f"card_wins_{action}": (won & (ends["plays"] == slot)).any(axis=-1).astype(np.float64)
        for action, slot in slots.items()
    }


def after_move(view: View, action: int) -> Tables:
    """The view's table, one move on."""
    tables = copy_tables(view._tables)
    step_rows(tables, np.zeros(1, np.int64), np.array([action], np.int64))
    return tables


def possible_takers(table: Table) -> set[int]:
    """For all that seat 0 knows, who may take the trick to which it has just played."""
    higher, later = unseen_cards(table, 0) & beating(table["best_card"]), -table["play_count"] % 4
    able = {seat for seat in range(1, 1 + later) if higher & ~int(table["lacks"][seat])}
    return {int(table["best_seat"]), *able}


def _sure_trumps(table: Table) -> int:
    """The tricks that seat 0 takes however anybody plays: each higher trump beats only one."""
    rules, before_exchange = table["rules"], table["phase"] < PLAYING
    if before_exchange and (rules["nil_exchange"] or rules["blind_nil_exchange"]):
        return 0
    own, others, sure = int(table["hands"][0]) & TRUMPS, unseen_cards(table, 0) & TRUMPS, 0
    while own:
        if others > own:
            others ^= 1 << highest(others)
        else:
            sure += 1
        own ^= 1 << highest(own)
    return sure


@cache
def _shares(tricks: int) -> Ints:
    """Shape (n, 4): every way to share `tricks` among the seats."""
    firsts = (three for three in product(range(tricks + 1), repeat=3) if sum(three) <= tricks)
    return np.array([(*three, tricks - sum(three)) for three in firsts], np.int64)


def decided(view: View, action: int) -> dict[str, float]:
    """The outcomes that are the same after `action` however the other tricks fall."""
    after = after_move(view, action)
    table, in_trick = after[0], bool(after[0]["led"])
    shares = _shares(13 - int(table["tricks"].sum()) - in_trick)
    shares = shares[shares[:, 0] >= _sure_trumps(table)]
    if in_trick:
        takers = np.eye(4, dtype=np.int64)[sorted(possible_takers(table))]
        shares = (shares + takers[:, None]).reshape(-1, 4)
    ends = after.take(np.zeros(len(shares), np.int64))
    if table["phase"] != HAND_OVER:
        ends["tricks"] += shares.astype(np.int8)
        _score_all(ends)
    found = outcomes(view, ends)
    if table["phase"] == BIDDING:
        # A bid still to come changes its side's contract, and so every score.
        closed = ((table["bids"] >= 0).reshape(2, 2).all(axis=0)).tolist()
        names = [*np.compress(closed, ["contract_made", "opponents_set"]), "our_nil_made"]
        found = {name: found[name] for name in found if name in names or "nil_made_" in name}
    sure = {name: float(column[0]) for name, column in found.items() if np.ptp(column) == 0}
    if view.phase == "playing":
        winners = possible_takers(table) if in_trick else {int(table["best_seat"])}
        if winners == {0} or 0 not in winners:
            sure[f"card_wins_{action}"] = float(0 in winners)
    return sure
