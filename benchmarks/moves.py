"""`spades bench moves`: measure a gain that is too small or too slow to show in whole matches."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from spades_env._core.rng import branch
from spades_env.agents import load_agent
from spades_env.agents.model_players import SearchPlayer
from spades_env.agents.names import model_from_name
from spades_env.agents.neural.network import Network
from spades_env.agents.search.params import SearchParams
from spades_env.agents.search.rollouts import TO_THE_END, roll_out
from spades_env.agents.search.sampling import LikelihoodSampler
from spades_env.agents.statistics import ratio_interval
from spades_env.benchmarks import MOST
from spades_env.benchmarks._self_play import self_play
from spades_env.errors import SpadesError, whole_number
from spades_env.game import Game

_DEALS = 100
_REFEREE_STREAM = 99  # of a move's seed. The search does not draw from this one.


def main(
    *,
    a: str = "champion-search",
    b: str = "champion",
    hands: int = 100,
    seed: int = 4026,
    b_readable: bool = True,
) -> None:
    """Compare two agents on only the moves where they differ.

    A plays all four seats, and B is asked for each move too. Where they differ, champion-v1 plays
    the hand out after both moves. It does so in the true deal, which is unbiased but noisy, and in
    many deals drawn as the search draws them, which shares the search's mistakes about the
    hidden cards. A gain that B would still have found a trick later is counted all the same.
    The result is A's gain for one side in a hand, with 95% intervals.

    Args:
        a: The agent whose gain is measured.
        b: The agent that it is compared with.
        hands: How many hands to play.
        seed: Seeds the matches.
        b_readable: Whether B's search has its penalties for cards that are hard to read.
    """
    network = model_from_name("champion-v1").network()
    gains, differing = np.zeros((whole_number("--hands", hands, 1, MOST), 2, 2)), 0
    with threadpool_limits(1), load_agent(a) as first, load_agent(b) as second:
        if not b_readable:
            if not isinstance(second, SearchPlayer):
                raise SpadesError(f"--no-b-readable needs an agent that searches, not {b}")
            second.params = replace(second.params, style_penalty=0, waste_penalty=0)
        for hand, game, action in self_play(first, hands, seed):
            if (other := second.choose(game.view(), game.luck)) != action:
                gains[hand] += _gain(network, game, action, other) / 2  # A plays for both sides.
                differing += 1
    print(f"{differing} moves differ in {hands} hands")
    for row, referee in enumerate(("sampled deals", "true deal")):
        for column, unit in enumerate(("points", "value x 100")):
            by_hand = gains[:, row, column]
            interval = ratio_interval(by_hand, np.ones(hands))
            half = f" ± {(interval[1] - interval[0]) / 2:.2f}" if interval else ""
            print(f"{referee:16}{unit:12}{by_hand.mean():+.2f}{half}")


def _gain(network: Network, game: Game, ours: int, theirs: int) -> NDArray[np.float64]:
    """One action's gain over another. Rows: sampled deals, true deal. Columns: points, value."""
    view, side = game.view(), game.view().seat & 1
    drawn = LikelihoodSampler(SearchParams()).draw(view, _DEALS, branch(game.luck, _REFEREE_STREAM))
    deals, results = np.concatenate([drawn, game._tables]), []
    for action in (ours, theirs):
        ends, values = roll_out(network, deals, np.full(len(deals), action), TO_THE_END)
        lead = ends["points"][:, side] - ends["points"][:, 1 - side]
        results.append(np.array([lead, 100 * values]))
    gained = results[0] - results[1]
    return np.array([gained[:, :-1].mean(axis=1), gained[:, -1]])
