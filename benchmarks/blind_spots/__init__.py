"""`spades bench blind-spots`: positions with one clearly right answer that is not the usual one."""

from collections.abc import Sequence
from contextlib import ExitStack
from itertools import islice

import numpy as np

from spades_env.agents import Agent, Views, load_agent
from spades_env.benchmarks import MOST
from spades_env.benchmarks.blind_spots.bid_problems import Problem, bid_problems
from spades_env.benchmarks.blind_spots.card_problems import card_problems
from spades_env.errors import SpadesError, printable, whole_number
from spades_env.game_start import check_seed

_TABLES_PER_PROBLEM = 200  # of bots' play, to search for each card problem


def main(
    *, agents: tuple[str, ...] = ("standard", "champion-search"), each: int = 20, seed: int = 3026
) -> None:
    """Count how often agents find the right move when the score, a nil or a set changes it.

    Args:
        agents: Who is tested.
        each: The most problems of each kind.
        seed: Seeds the problems.
    """
    if not agents:
        raise SpadesError("--agents takes at least one agent")
    each, seed = whole_number("--each", each, 1, MOST), check_seed(seed)
    with ExitStack() as stack:
        players = [stack.enter_context(load_agent(name)) for name in agents]
        print("posed", *map(printable, agents))
        rows = []
        for kind, posed in problems(seed, each).items():
            rows.append([len(posed), *(count_solved(player, posed) for player in players)])
            print(*(f"{number:5}" for number in rows[-1]), kind, flush=True)
    print(*(f"{sum(column):5}" for column in zip(*rows, strict=True)), "in all")


def problems(seed: int, each: int) -> dict[str, list[Problem]]:
    """Up to `each` problems of every kind, by the kind's name."""
    kinds = card_problems(seed, _TABLES_PER_PROBLEM * each) | bid_problems(seed)
    return {name: list(islice(found, each)) for name, found in kinds.items()}


def count_solved(agent: Agent, posed: Sequence[Problem]) -> int:
    if not posed:
        return 0
    actions = agent.act(Views.of([view for view, _ in posed]), np.arange(len(posed)))
    return sum(action in right for action, (_, right) in zip(actions, posed, strict=True))
