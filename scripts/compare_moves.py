"""Measure a gain that is too small or too slow for play: judge only the moves that differ.

python -m scripts.compare_moves champion-search:1000 champion-search --hands 200
python -m scripts.compare_moves champion-search champion-search --no-b-tolls

A plays matches in all four seats, and B is asked for each move too. Where they differ,
`champion-v1` plays the hand out after both moves: in the true deal, which is unbiased but noisy,
and in many deals drawn afresh and weighed as the search weighs them, which shares its mistakes
about the hidden cards. A gain that B would still have found a trick later is counted all the same.
"""

from collections.abc import Iterator
from contextlib import nullcontext
from itertools import count, islice
from unittest.mock import patch

import numpy as np
import tyro
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from spades_env import Game
from spades_env._core.bits import SLOTS
from spades_env._core.rng import branch
from spades_env.agents import Agent, load_agent
from spades_env.agents.arena.statistics import ratio_interval
from spades_env.agents.names import model_from_name
from spades_env.agents.neural.network import Network
from spades_env.agents.search import readable
from spades_env.agents.search.inference import beliefs_of, weighted_deals
from spades_env.agents.search.playouts import TO_THE_END, look_ahead

_POOL, _DEALS = 2000, 200
_REFEREE_STREAM = 99  # of a move's seed: not one that the search draws from


def gains(network: Network, game: Game, ours: int, theirs: int) -> NDArray[np.float64]:
    """Of one action over another. Rows: weighed deals, the true deal. Columns: points, value."""
    view, side = game.view()._tables, game.view().seat & 1
    seed = branch(game.luck, _REFEREE_STREAM)
    sample = weighted_deals(network, view, beliefs_of(network, view), seed, _POOL, _DEALS)
    deals, results = np.concatenate([sample.deals, game._tables]), []
    for action in (ours, theirs):
        ends, values = look_ahead(network, deals, np.full(len(deals), action), TO_THE_END)
        lead = ends["points"][:, side] - ends["points"][:, 1 - side]
        results.append(np.array([lead, 100 * values]))
    gained = results[0] - results[1]
    return np.array([gained[:, :-1] @ sample.weights, gained[:, -1]])


def hands_of(a: Agent, b: Agent, seed: int, b_tolls: bool) -> Iterator[list[NDArray[np.float64]]]:
    """For each hand, the gain of each of A's moves that B would not make."""
    network = model_from_name("champion-v1").network()
    untolled = patch.object(readable, "tolls", lambda views: np.zeros((len(views), SLOTS)))
    for match in count():
        game, found = Game(seed=branch(seed, match) % 2**62), []
        while not game.over:
            ours = a.choose(game.view(), game.luck)
            with nullcontext() if b_tolls else untolled:
                theirs = b.choose(game.view(), game.luck)
            if ours != theirs:
                found.append(gains(network, game, ours, theirs))
            if game.step(ours):
                yield found
                found = []


def main(a: str, b: str, /, *, hands: int = 100, seed: int = 4026, b_tolls: bool = True) -> None:
    """Prints A's gain for one side, in a hand, with 95% intervals.

    Args:
        b_tolls: Whether B's search pays for cards that are hard to read.
    """
    with threadpool_limits(1), load_agent(a) as first, load_agent(b) as second:
        found = list(islice(hands_of(first, second, seed, b_tolls), hands))
    print(f"{sum(map(len, found))} moves differ in {hands} hands")
    totals = np.array([sum(moves, np.zeros((2, 2))) for moves in found]) / 2
    for row, judge in enumerate(("weighed deals", "true deal")):
        for column, unit in enumerate(("points", "value x 100")):
            figures = totals[:, row, column]
            interval = ratio_interval(figures, np.ones(hands))
            half = f" ± {(interval[1] - interval[0]) / 2:.2f}" if interval else ""
            print(f"{judge:14}{unit:12}{figures.mean():+.2f}{half}")


if __name__ == "__main__":
    tyro.cli(main)
