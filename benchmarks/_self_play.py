"""Matches with one agent in all four seats, for the benchmarks that look at single moves."""

from collections.abc import Iterator
from itertools import count

from spades_env._core.rng import branch
from spades_env.agents import Agent
from spades_env.benchmarks import MOST
from spades_env.errors import whole_number
from spades_env.game import Game
from spades_env.game_start import check_seed


def self_play(agent: Agent, hands: int, seed: int) -> Iterator[tuple[int, Game, int]]:
    """Play `hands` hands of one match after another.

    Before each move this yields the number of hands finished, the game, and the agent's action.
    """
    hands, seed = whole_number("--hands", hands, 1, MOST), check_seed(seed)
    games = (Game(seed=branch(seed, match) % 2**62) for match in count())
    game, finished = next(games), 0
    while finished < hands:
        action = agent.choose(game.view(), game.luck)
        yield finished, game, action
        finished += game.step(action) is not None
        if game.over:
            game = next(games)
