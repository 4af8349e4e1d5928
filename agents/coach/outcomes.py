"""Figures about how a hand ends for side 0, and which of them a move has already decided."""

from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import beating, highest
from spades_env._core.jit import kernel
from spades_env._core.knowledge import unseen_cards
from spades_env._core.layout import (
    BIDDING,
    HAND_OVER,
    NO_BID,
    NOBODY,
    Ints,
    Table,
    Tables,
    copy_tables,
)
from spades_env._core.moves import exchange_of, step_rows
from spades_env._core.scoring import contract, counted_tricks, new_bags, score_hand
from spades_env.agents.bots.standard import sure_trumps
from spades_env.agents.coach.match_forecast import is_out_of_reach
from spades_env.game import View
from spades_env.game_start import card_slot
from spades_env.notation import parse_card

SideFigure = Literal[
    "our_points",
    "their_points",
    "contract",
    "their_contract",
    "contract_made",
    "opponents_set",
    "our_nil_made",
    "their_nil_made",
    "bags",
    "their_bags",
    "bag_penalty",
    "their_bag_penalty",
    "tricks",
    "win_chance",  # known only if the hand ends the match
    "match_result",  # likewise, but a match with no winner counts as half a win
    "goes_out",  # whether we win the match with this hand
    "they_go_out",
]


@dataclass(frozen=True)
class NilBid:
    """Whether the seat bids nil or, if its cards are still face down, blind nil."""

    seat: int


@dataclass(frozen=True)
class NilMade:
    """Whether the seat's nil succeeds."""

    seat: int


@dataclass(frozen=True)
class CardWins:
    """Whether one of the mover's cards takes a trick, now or later."""

    action: int


Figure = SideFigure | NilBid | NilMade | CardWins
Outcomes = dict[Figure, NDArray[np.float64]]  # A figure is NaN in a hand where it does not apply.

_RESULT_BY_WINNER = np.array([1, 0, 0.5])  # for side 0, side 1 and NOBODY


def outcomes(view: View, ends: Tables) -> Outcomes:
    """The figures of `ends`, which are ways for `view` to finish. Each has the shape of `ends`."""
    tables, rules = copy_tables(ends.ravel()), view.rules
    contracts, counted, bags = np.empty((3, 2, len(tables)), np.int64)
    _write_sides(tables, contracts, counted, bags)
    made = np.where(contracts > 0, counted >= contracts, np.nan)
    penalised = (bags + np.array(view.bags)[:, None] >= rules.bag_limit) & rules.bag_penalty
    tricks, points, nils = tables["tricks"].T, tables["points"].T, tables["bids"].T == 0
    nils_made = np.where(nils, tricks == 0, np.nan)
    found: Outcomes = {
        "our_points": points[0],
        "their_points": points[1],
        "contract": contracts[0],
        "their_contract": contracts[1],
        "contract_made": made[0],
        "opponents_set": 1 - made[1],
        "our_nil_made": np.fmin(nils_made[0], nils_made[2]),
        "their_nil_made": np.fmin(nils_made[1], nils_made[3]),
        "bags": bags[0],
        "their_bags": bags[1],
        "bag_penalty": penalised[0],
        "their_bag_penalty": penalised[1],
        "tricks": tricks[0] + tricks[2],
        "win_chance": np.where(tables["match_over"], tables["winner"] == 0, np.nan),
        "match_result": np.where(tables["match_over"], _RESULT_BY_WINNER[tables["winner"]], np.nan),
        "goes_out": tables["winner"] == 0,
        "they_go_out": tables["winner"] == 1,
    }
    for seat in range(4):
        found[NilBid(seat)] = nils[seat] if view.looked[seat] else tables["blind"][:, seat]
        found[NilMade(seat)] = nils_made[seat]
    return {figure: row.astype(np.float64).reshape(ends.shape) for figure, row in found.items()}


@kernel
def _write_sides(tables: Tables, contracts: Ints, counted: Ints, bags: Ints) -> None:
    for index in range(len(tables)):
        for side in range(2):
            contracts[side, index] = contract(tables[index], side)
            counted[side, index] = counted_tricks(tables[index], side)
            bags[side, index] = new_bags(tables[index], side)


def card_outcomes(view: View, ends: Tables) -> Outcomes:
    """Whether each card in the hand took a trick for seat 0. `ends` were played card by card."""
    # The winner of each trick leads the next one.
    winners = np.concatenate([ends["players"][..., 4::4], ends["best_seat"][..., None]], axis=-1)
    won = (winners.repeat(4, axis=-1) == 0) & (ends["players"] == 0)
    slots = {parse_card(card): card_slot(view.rules, card) for card in view.hand or ()}
    return {
        CardWins(action): (won & (ends["plays"] == slot)).any(axis=-1).astype(np.float64)
        for action, slot in slots.items()
    }


def after_move(view: View, action: int) -> Tables:
    """A copy of the view's table, with `action` taken."""
    tables = copy_tables(view._tables)
    step_rows(tables, np.zeros(1, np.int64), np.array([action], np.int64))
    return tables


def possible_winners(table: Table) -> set[int]:
    """The seats that may win the trick to which seat 0 has just played, for all that it knows."""
    higher, later = unseen_cards(table, 0) & beating(table["best_card"]), -table["play_count"] % 4
    able = {seat for seat in range(1, 1 + later) if higher & ~int(table["lacks"][seat])}
    return {int(table["best_seat"]), *able}


def decided(view: View, action: int) -> dict[Figure, float]:
    """The figures that are certain after `action`, whoever wins the remaining tricks."""
    after = after_move(view, action)
    table = after[0]
    found = outcomes(view, _possible_ends(after))
    if table["phase"] == BIDDING:
        # A bid still to come changes its side's contract, and so every score.
        we_have_bid, they_have_bid = (table["bids"] >= 0).reshape(2, 2).all(axis=0)
        known: list[Figure] = ["our_nil_made", *map(NilMade, range(4))]
        if we_have_bid:
            known.append("contract_made")
        if they_have_bid:
            known.append("opponents_set")
        found = {figure: found[figure] for figure in known}
    certain = {figure: float(row[0]) for figure, row in found.items() if np.ptp(row) == 0}
    if is_out_of_reach(view.rules, after, 0)[0]:
        certain |= {"win_chance": 0.0, "goes_out": 0.0}
    if view.phase == "playing":
        winners = possible_winners(table) if table["led"] else {int(table["best_seat"])}
        if winners == {0} or 0 not in winners:
            certain[CardWins(action)] = float(0 in winners)
    return certain


def _possible_ends(tables: Tables) -> Tables:
    """The first table, scored under each way in which the remaining tricks might be shared."""
    table, in_trick = tables[0], bool(tables[0]["led"])
    shares = _trick_shares(13 - int(table["tricks"].sum()) - in_trick)
    shares = shares[shares[:, 0] >= _fewest_tricks(table)]
    if in_trick:
        winners = np.eye(4, dtype=np.int64)[sorted(possible_winners(table))]
        shares = (shares + winners[:, None]).reshape(-1, 4)
    ends = tables.take(np.zeros(len(shares), np.int64))
    if table["phase"] != HAND_OVER:
        ends["tricks"] += shares.astype(np.int8)
        _score_all(ends)
    return ends


@kernel
def _fewest_tricks(table: Table) -> int:
    """The tricks that seat 0's trumps must take, even if it passes the highest in an exchange."""
    starter, passes = exchange_of(table, 0)
    if table.phase == BIDDING and starter == NOBODY and NO_BID in (table.bids[0], table.bids[2]):
        may_be_blind = not (table.looked[0] and table.looked[2])
        passes = max(table.rules.nil_exchange, table.rules.blind_nil_exchange * may_be_blind)
    hand = table.hands[0]
    for _ in range(passes - table.passes[0]):
        if hand:
            hand &= ~(1 << highest(hand))
    return sure_trumps(table, hand)


@cache
def _trick_shares(tricks: int) -> Ints:
    """Shape (n, 4): every way to share `tricks` among the seats."""
    firsts = (three for three in product(range(tricks + 1), repeat=3) if sum(three) <= tricks)
    return np.array([(*three, tricks - sum(three)) for three in firsts], np.int64)


@kernel
def _score_all(tables: Tables) -> None:
    for index in range(len(tables)):
        score_hand(tables[index])
