"""What finished hands were worth by a model's own estimate of the match: training's reward."""

import numpy as np

from spades_env._core.jit import kernel
from spades_env._core.layout import Tables
from spades_env.agents.match_value import result_value, stake
from spades_env.agents.neural.features.inputs import Floats


@kernel
def write_values(before: Tables, after: Tables, gained: Floats, values: Floats) -> None:
    for index in range(len(after)):
        start, end = before[index], after[index]
        bags = end.bags[0] - start.bags[0] - end.bags[1] + start.bags[1]
        values[index] = result_value(
            gained[index], stake(start), end.points[0] - end.points[1], bags
        )


def hand_values(before: Tables, after: Tables, chance_gained: Floats) -> Floats:
    """Side 0's `result_value` of each finished hand, given its gain in the chance of winning."""
    values = np.empty(len(after), np.float32)
    write_values(before, after, chance_gained, values)
    return values
