"""Counting what each side did in finished hands."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.jit import kernel
from spades_env._core.layout import Table
from spades_env._core.scoring import contract, counted_tricks, new_bags

_COUNTS = (
    "hands", "points", "contracts", "tricks_bid", "sets", "bags",
    "nils", "nils_made", "blind_nils", "blind_nils_made",
)  # fmt: skip
TALLY = np.dtype([(name, np.int64) for name in _COUNTS])


@kernel
def add_hand(tally: Any, table: Table, side: int) -> None:
    tally.hands += 1
    tally.points += table.points[side]
    tally.contracts += contract(table, side) > 0
    tally.tricks_bid += contract(table, side)
    tally.sets += counted_tricks(table, side) < contract(table, side)
    tally.bags += new_bags(table, side)
    for seat in (side, side + 2):
        if table.bids[seat] == 0:
            made, blind = table.tricks[seat] == 0, table.blind[seat] != 0
            tally.nils += not blind
            tally.nils_made += made and not blind
            tally.blind_nils += blind
            tally.blind_nils_made += made and blind


def rates(tallies: NDArray[Any]) -> dict[str, float | None]:
    """A side's habits over `tallies`. A share of nothing is None."""
    total = {name: int(tallies[name].sum()) for name in _COUNTS}

    def share(part: str, whole: int) -> float | None:
        return total[part] / whole if whole else None

    hands = total["hands"]
    return {
        "points_per_hand": share("points", hands),
        "mean_contract": share("tricks_bid", hands),
        "set_rate": share("sets", total["contracts"]),
        "bags_per_hand": share("bags", hands),
        "nil_rate": share("nils", 2 * hands),
        "nil_success": share("nils_made", total["nils"]),
        "blind_nil_rate": share("blind_nils", 2 * hands),
        "blind_nil_success": share("blind_nils_made", total["blind_nils"]),
    }
