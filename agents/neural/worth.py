"""What finished hands were worth by a model's own estimate of the match: training's reward."""

import numpy as np

from spades_env._core.jit import kernel
from spades_env._core.layout import Tables
from spades_env.agents.neural.blocks import Floats
from spades_env.agents.outlook import stake, worth


@kernel
def write_worths(before: Tables, after: Tables, gained: Floats, worths: Floats) -> None:
    for index in range(len(after)):
        start, end = before[index], after[index]
        bags = end.bags[0] - start.bags[0] - end.bags[1] + start.bags[1]
        worths[index] = worth(gained[index], stake(start), end.points[0] - end.points[1], bags)


def hand_worths(before: Tables, after: Tables, chance_gained: Floats) -> Floats:
    """Side 0's `worth` of each finished hand, given its gain in the chance of winning."""
    worths = np.empty(len(after), np.float32)
    write_worths(before, after, chance_gained, worths)
    return worths
