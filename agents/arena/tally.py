"""Counting what each side, and each seat, did in finished hands."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.jit import kernel
from spades_env._core.layout import NO_BID, Table
from spades_env._core.scoring import contract, counted_tricks, new_bags

Rates = dict[str, float | None]

_NILS = ("bids", "nils", "nils_made", "blind_nils", "blind_nils_made")
_SIDE = ("hands", "points", "contracts", "tricks_bid", "sets", "bags", *_NILS)
_SEAT = ("hands", "tricks", "tricks_bid", "short", *_NILS)
TALLY = np.dtype([(name, np.int64) for name in _SIDE])
SEAT_TALLY = np.dtype([(name, np.int64) for name in _SEAT])


@kernel
def _add_bid(tally: Any, table: Table, seat: int) -> None:
    bid, made, blind = table.bids[seat], table.tricks[seat] == 0, table.blind[seat] != 0
    tally.bids += bid != NO_BID  # a hand may bid itself
    tally.tricks_bid += max(bid, 0)
    if bid == 0:
        tally.nils += not blind
        tally.nils_made += made and not blind
        tally.blind_nils += blind
        tally.blind_nils_made += made and blind


@kernel
def add_hand(tally: Any, table: Table, side: int) -> None:
    tally.hands += 1
    tally.points += table.points[side]
    tally.contracts += contract(table, side) > 0
    tally.sets += counted_tricks(table, side) < contract(table, side)
    tally.bags += new_bags(table, side)
    for seat in (side, side + 2):
        _add_bid(tally, table, seat)


@kernel
def add_seat(tally: Any, table: Table, seat: int) -> None:
    tally.hands += 1
    tally.tricks += table.tricks[seat]
    tally.short += table.tricks[seat] < table.bids[seat]
    _add_bid(tally, table, seat)


def _share(part: int, whole: float) -> float | None:
    return part / whole if whole else None


def _totals(tallies: NDArray[Any]) -> dict[str, int]:
    return {name: int(tallies[name].sum()) for name in tallies.dtype.names or ()}


def _nil_rates(total: dict[str, int]) -> Rates:
    return {
        "nil_rate": _share(total["nils"], total["bids"]),
        "nil_success": _share(total["nils_made"], total["nils"]),
        "blind_nil_rate": _share(total["blind_nils"], total["bids"]),
        "blind_nil_success": _share(total["blind_nils_made"], total["blind_nils"]),
    }


def rates(tallies: NDArray[Any]) -> Rates:
    """A side's statistics over `tallies`. A share of nothing is None."""
    total = _totals(tallies)
    return {
        "points_per_hand": _share(total["points"], total["hands"]),
        "mean_contract": _share(total["tricks_bid"], total["bids"] / 2),
        "set_rate": _share(total["sets"], total["contracts"]),
        "bags_per_hand": _share(total["bags"], total["hands"]),
    } | _nil_rates(total)


def seat_rates(tallies: NDArray[Any]) -> Rates:
    total = _totals(tallies)
    bids_of_tricks = total["bids"] - total["nils"] - total["blind_nils"]
    return {
        "mean_bid": _share(total["tricks_bid"], total["bids"]),
        "tricks_per_hand": _share(total["tricks"], total["hands"]),
        "short_rate": _share(total["short"], bids_of_tricks),
    } | _nil_rates(total)


def side_statistics(sides: NDArray[Any]) -> dict[str, Rates]:
    """`sides` has shape (pairs, 2): A's tallies, then B's."""
    return {key: rates(sides[:, index]) for index, key in enumerate("ab")}


def seat_statistics(seats: NDArray[Any], names: list[list[str]]) -> dict[str, list[dict[str, Any]]]:
    """`seats` has shape (pairs, 2, 2), and `names` (2, 2): by side, then by partner."""
    return {
        key: [{"agent": names[side][i], **seat_rates(seats[:, side, i])} for i in range(2)]
        for side, key in enumerate("ab")
    }
