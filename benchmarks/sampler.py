"""`spades bench sampler`: how quickly the search draws deals, and how near the truth they are."""

from collections.abc import Iterator
from time import process_time

import numpy as np
from threadpoolctl import threadpool_limits

from spades_env._core.bits import SLOTS
from spades_env._core.knowledge import hidden_cards
from spades_env._core.layout import Tables
from spades_env._core.rng import branch
from spades_env.agents import load_agent
from spades_env.agents.search.params import SearchParams
from spades_env.agents.search.sampling import LikelihoodSampler, Sampler
from spades_env.agents.statistics import Doubles
from spades_env.benchmarks import MOST
from spades_env.errors import whole_number
from spades_env.game import Game
from spades_env.game_start import check_seed

# The likelihood model has met none of the strangers.
_TABLES = {"champion": ("champion",), "strangers": ("bold", "bag-shy", "rookie-1", "expert:30")}
_FIRST_CARD, _LAST_CARD = 16, 35  # tricks 5 to 9
_DEALS = 100
_SMOOTHING = 0.01  # A holder that no deal shows still gets a third of this chance.


def main(*, positions: int = 300, seed: int = 3026) -> None:
    """Draw 100 deals twice in positions at tricks 5 to 9, and compare them with the true deal.

    The effective deals are how many independent ones would vary as much as the two samples do. The
    likelihood is the geometric mean, over the hidden cards, of the share of the deals that put a
    card in the right hand. Deals drawn evenly from all that fit are shown for comparison.

    Args:
        positions: How many positions to take from each kind of table.
        seed: Seeds the hands and the deals.
    """
    positions, seed = whole_number("--positions", positions, 1, MOST), check_seed(seed)
    samplers = {
        "search": LikelihoodSampler(SearchParams()),
        "even": LikelihoodSampler(SearchParams(deals_per_chain=1, first_swaps=0)),
    }
    print("players    deals    ms  effective  per ms  likelihood")
    with threadpool_limits(1):
        for players, names in _TABLES.items():
            games = list(mid_hand_games(names, positions, seed))
            for label, sampler in samplers.items():
                milliseconds, effective, likelihood = _measure(sampler, games, seed)
                figures = f"{milliseconds:5.1f}{effective:11.0f}{effective / milliseconds:8.1f}"
                print(f"{players:11}{label:6}{figures}{likelihood:12.1%}")


def mid_hand_games(names: tuple[str, ...], number: int, seed: int) -> Iterator[Game]:
    """First hands that are stopped in tricks 5 to 9, with any of the agents in each seat."""
    agents, rng = [load_agent(name) for name in names], np.random.default_rng(seed)
    for index in range(number):
        game, seats = Game(seed=branch(seed, index) % 2**62), rng.integers(len(agents), size=4)
        cards = rng.integers(_FIRST_CARD, _LAST_CARD + 1)
        while len(game.plays) < cards:
            view = game.view()
            game.step(agents[seats[view.seat]].choose(view, game.luck))
        yield game


def _measure(sampler: Sampler, games: list[Game], seed: int) -> tuple[float, float, float]:
    """The milliseconds for a sample, its effective deals, and the likelihood of the truth."""
    sampler.draw(games[0].view(), 1, 0)  # This only loads the kernels.
    seconds, deal_variance, sample_variance, logs = 0.0, 0.0, 0.0, []
    for index, game in enumerate(games):
        view, started = game.view(), process_time()
        samples = [sampler.draw(view, _DEALS, branch(seed, 2 * index + each)) for each in (0, 1)]
        seconds += process_time() - started
        hidden = hidden_cards(view._table, view.seat)
        first, second, truth = (_shares(deals, hidden) for deals in (*samples, game._tables))
        deal_variance += (first * (1 - second)).sum()
        sample_variance += ((first - second) ** 2).sum() / 2
        for shares in (first, second):
            logs += list(np.log((1 - _SMOOTHING) * (shares * truth).sum(axis=0) + _SMOOTHING / 3))
    return 500 * seconds / len(games), deal_variance / sample_variance, np.exp(np.mean(logs))


def _shares(deals: Tables, cards: int) -> Doubles:
    """Shape (4, cards): the share of the deals in which each seat holds each of the cards."""
    slots = np.flatnonzero(cards >> np.arange(SLOTS) & 1)
    return (deals["hands"][..., None] >> slots & 1).mean(axis=0)
