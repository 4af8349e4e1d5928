"""`python -m tests.agents.search.timing AGENT...`: processor time for a move, one view at a time.

Every agent faces the same positions: all those of a few hands between four of `champion-v1`.
"""

import time
from argparse import ArgumentParser

import numpy as np
from threadpoolctl import threadpool_limits

from spades_env import Game
from spades_env.agents import load_agent


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="+")
    parser.add_argument("--hands", type=int, default=6)
    arguments = parser.parse_args()
    game, player, moves = Game(seed=3026), load_agent("champion-v1"), []
    while not game.over and game.hand_number < arguments.hands:
        moves.append((game.view(), game.luck))
        game.step(player.choose(*moves[-1]))
    for name in arguments.agents:
        agent, times = load_agent(name), []
        for move in moves[:56:4] + moves:  # the first few only load the kernels
            start = time.process_time()
            agent.choose(*move)
            times.append(1000 * (time.process_time() - start))
        times = times[-len(moves) :]
        print(
            f"{name}: mean {np.mean(times):.1f} ms, longest {max(times):.0f} ms, {len(times)} moves"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
