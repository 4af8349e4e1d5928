"""Counting what each side and each seat did in finished hands, and turning counts into rates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.jit import kernel
from spades_env._core.layout import NO_BID, Table
from spades_env._core.scoring import contract, counted_tricks, new_bags
from spades_env.agents.base import Agent

Rates = dict[str, float | None]  # a rate is None if there was nothing to count

_BID_FIELDS = ("bids", "tricks_bid", "nils", "nils_made", "blind_nils", "blind_nils_made")
_SIDE_FIELDS = ("hands", "points", "contracts", "sets", "bags", *_BID_FIELDS)
_SEAT_FIELDS = ("hands", "tricks", "short_of_bid", *_BID_FIELDS)
SIDE_COUNTS = np.dtype([(name, np.int64) for name in _SIDE_FIELDS])
SEAT_COUNTS = np.dtype([(name, np.int64) for name in _SEAT_FIELDS])


@kernel
def _count_bid(counts: Any, table: Table, seat: int) -> None:
    bid, made, blind = table.bids[seat], table.tricks[seat] == 0, table.blind[seat] != 0
    counts.bids += bid != NO_BID  # under `first_hand_bids_itself`, the first hand has no bids
    counts.tricks_bid += max(bid, 0)
    if bid == 0:
        counts.nils += not blind
        counts.nils_made += made and not blind
        counts.blind_nils += blind
        counts.blind_nils_made += made and blind


@kernel
def count_side(counts: Any, table: Table, side: int) -> None:
    """Add a finished hand to a SIDE_COUNTS record."""
    counts.hands += 1
    counts.points += table.points[side]
    counts.contracts += contract(table, side) > 0
    counts.sets += counted_tricks(table, side) < contract(table, side)
    counts.bags += new_bags(table, side)
    for seat in (side, side + 2):
        _count_bid(counts, table, seat)


@kernel
def count_seat(counts: Any, table: Table, seat: int) -> None:
    """Add a finished hand to a SEAT_COUNTS record."""
    counts.hands += 1
    counts.tricks += table.tricks[seat]
    counts.short_of_bid += table.tricks[seat] < table.bids[seat]
    _count_bid(counts, table, seat)


def side_rates(counts: NDArray[Any]) -> Rates:
    total = _totals(counts)
    return {
        "points_per_hand": _ratio(total["points"], total["hands"]),
        "mean_contract": _ratio(total["tricks_bid"], total["bids"] / 2),
        "set_rate": _ratio(total["sets"], total["contracts"]),
        "bags_per_hand": _ratio(total["bags"], total["hands"]),
    } | _nil_rates(total)


def seat_rates(counts: NDArray[Any]) -> Rates:
    total = _totals(counts)
    bids_of_tricks = total["bids"] - total["nils"] - total["blind_nils"]
    return {
        "mean_bid": _ratio(total["tricks_bid"], total["bids"]),
        "tricks_per_hand": _ratio(total["tricks"], total["hands"]),
        "short_rate": _ratio(total["short_of_bid"], bids_of_tricks),
    } | _nil_rates(total)


def _nil_rates(total: dict[str, int]) -> Rates:
    return {
        "nil_rate": _ratio(total["nils"], total["bids"]),
        "nil_success": _ratio(total["nils_made"], total["nils"]),
        "blind_nil_rate": _ratio(total["blind_nils"], total["bids"]),
        "blind_nil_success": _ratio(total["blind_nils_made"], total["blind_nils"]),
    }


def _totals(counts: NDArray[Any]) -> dict[str, int]:
    return {name: int(counts[name].sum()) for name in counts.dtype.names or ()}


def _ratio(part: int, whole: float) -> float | None:
    return part / whole if whole else None


def rates_by_side(counts: NDArray[Any]) -> dict[str, Rates]:
    """A result's `sides`. `counts` has shape (pairs, 2): A's, then B's."""
    return {key: side_rates(counts[:, side]) for side, key in enumerate("ab")}


def rates_by_seat(counts: NDArray[Any], agents: Sequence[Agent]) -> dict[str, list[dict[str, Any]]]:
    """A result's `seats`. `counts` has shape (pairs, 2, 2): A or B, then each of its partners."""
    return {
        key: [
            {"agent": agents[side].name_at(2 * partner), **seat_rates(counts[:, side, partner])}
            for partner in range(2)
        ]
        for side, key in enumerate("ab")
    }
