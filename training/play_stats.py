"""What the learner did in an iteration's hands, for the log."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from spades_env._core.jit import kernel
from spades_env._core.layout import Ints, Tables
from spades_env.agents.arena.tally import TALLY, add_hand, rates
from spades_env.training.device.kernel import tables_array
from spades_env.training.league import LEARNER

_MOST_HANDS = 16_384  # more would keep a GPU waiting


@kernel
def _tally(tables: Tables, seating: Ints, tallies: NDArray[Any], leads: Ints) -> None:
    for index in range(len(tables)):
        table = tables[index]
        for side in range(2):
            if seating[index, side] == LEARNER and seating[index, side + 2] == LEARNER:
                add_hand(tallies[0], table, side)
                opponent = seating[index, 1 - side]
                if opponent == seating[index, 3 - side]:
                    leads[opponent, 0] += table.points[side] - table.points[1 - side]
                    leads[opponent, 1] += 1


def play_stats(tables: Tensor, seating: Ints, names: list[str]) -> dict[str, float]:
    """Over the sides that the learner held whole. `names` are those of the league's players."""
    tallies, leads = np.zeros(1, TALLY), np.zeros((len(names), 2), np.int64)
    _tally(tables_array(tables[:_MOST_HANDS]), seating, tallies, leads)
    figures = {f"play/{name}": rate for name, rate in rates(tallies).items() if rate is not None}
    others = zip(names[1:], leads[1:].tolist(), strict=True)
    return figures | {f"pool/{name}": lead / hands for name, (lead, hands) in others if hands}
