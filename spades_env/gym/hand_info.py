"""The entries of an info that say whether a step ended a hand, and how."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.jit import kernel
from spades_env._core.layout import HAND_OVER, Ints, Tables

Endings = NDArray[np.int16]  # a row for each table, which is all zeros if no hand ended there

_ENDED, _BIDS, _BLIND, _TRICKS, _POINTS, ENDING_SIZE = 0, 1, 5, 9, 13, 15  # the first columns


@kernel
def write_endings(tables: Tables, rows: Ints, viewer: int, endings: Endings) -> None:
    """Describe each hand that is over at `rows`, with seats and sides counted from the viewer."""
    for row in rows:
        table, ending = tables[row], endings[row]
        if table.phase != HAND_OVER:
            continue
        ending[_ENDED] = 1
        for place in range(4):
            seat = (viewer + place) & 3
            ending[_BIDS + place] = table.bids[seat]
            ending[_BLIND + place] = table.blind[seat]
            ending[_TRICKS + place] = table.tricks[seat]
        for place in range(2):
            ending[_POINTS + place] = table.points[(viewer + place) & 1]


def hand_info(endings: Endings) -> dict[str, Any]:
    """The entries for one row of endings, or for all the rows as arrays."""
    ended = endings.item(_ENDED) if endings.ndim == 1 else endings[:, _ENDED].astype(np.int64)
    return {
        "hand_ended": ended,
        "hand_bids": endings[..., _BIDS:_BLIND],
        "hand_blind": endings[..., _BLIND:_TRICKS],
        "hand_tricks": endings[..., _TRICKS:_POINTS],
        "hand_points": endings[..., _POINTS:],
    }
