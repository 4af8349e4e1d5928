"""`spades bench search-time`: the processor time that an agent takes for one move."""

from time import process_time

import numpy as np
from threadpoolctl import threadpool_limits

from spades_env.agents import load_agent
from spades_env.benchmarks import MOST
from spades_env.errors import SpadesError, printable, whole_number
from spades_env.game import Game

_MOVES_IN_A_HAND = 56


def main(
    *, agents: tuple[str, ...] = ("champion", "champion-search"), hands: int = 6, seed: int = 3026
) -> None:
    """Time agents on one core, one view at a time.

    Every agent faces the same positions: all those of a match with champion-v1 in every seat.

    Args:
        agents: Who is timed.
        hands: The most hands of that match to use.
        seed: Seeds the match.
    """
    if not agents:
        raise SpadesError("--agents takes at least one agent")
    whole_number("--hands", hands, 1, MOST)
    game, player, positions = Game(seed=seed), load_agent("champion-v1"), []
    while not game.over and game.hand_number < hands:
        positions.append((game.view(), game.luck))
        game.step(player.choose(*positions[-1]))
    for name in agents:
        with threadpool_limits(1), load_agent(name) as agent:
            for position in positions[:_MOVES_IN_A_HAND:4]:  # These only load the kernels.
                agent.choose(*position)
            times = []
            for position in positions:
                start = process_time()
                agent.choose(*position)
                times.append(1000 * (process_time() - start))
        figures = f"mean {np.mean(times):.1f} ms, longest {max(times):.0f} ms, {len(times)} moves"
        print(f"{printable(name)}: {figures}")
