"""Duplicate matches among many agents: a ladder with Elo ratings, and cross-play of partners."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.rng import branch
from spades_env.agents.arena.duplicate import Evaluation, Pairing, play_pairings
from spades_env.agents.arena.notebook import html_table, share_text, signed_text
from spades_env.agents.arena.provenance import AgentDetails, agent_details, package_version
from spades_env.agents.arena.runner import loaded_agents
from spades_env.agents.base import Agent, Partnership
from spades_env.agents.statistics import Doubles, Interval, fit_elo
from spades_env.errors import SpadesError, items
from spades_env.game_start import MAX_SEED, check_seed
from spades_env.pickling import Picklable
from spades_env.rules import Rules, as_rules

_MAX_AGENTS = 64
_BOOTSTRAP_SAMPLES = 400


@dataclass(frozen=True)
class Rating(Picklable):
    agent: str
    elo: float | None  # relative to the first agent named; None unless both ends are bounded
    elo_ci: tuple[float | None, float | None]  # an end is None if the matches do not bound it


@dataclass(frozen=True)
class Ladder(Picklable):
    """The result of a round robin. docs/evaluation.md describes each field."""

    ratings: list[Rating]  # the best first
    pairings: list[Evaluation]
    version: str | None
    agents: AgentDetails

    def _repr_html_(self) -> str:
        rows = ([rating.agent, elo_text(rating)] for rating in self.ratings)
        return html_table("A ladder of duplicate matches", ["agent", "Elo"], rows)


@dataclass(frozen=True)
class Crossplay(Picklable):
    """In each matrix, `[i][j]` is for agents i and j as partners, or None if not measured."""

    agents: AgentDetails  # the partners, in the matrices' order
    opponents: str
    rules: str
    seed: int
    win_rate: list[list[float | None]]
    win_rate_ci: list[list[Interval | None]]
    points_per_hand: list[list[float | None]]
    points_per_hand_ci: list[list[Interval | None]]
    partnerships: list[Evaluation]
    version: str | None

    def _repr_html_(self) -> str:
        def table(figure: str, text: Callable[..., str], values: Any, intervals: Any) -> str:
            title = f"{figure} as partners against {self.opponents}: {self.rules}, seed {self.seed}"
            lines = zip(self.agents, values, intervals, strict=True)
            rows = ([name, *map(text, row, ends)] for name, row, ends in lines)
            return html_table(title, ["", *self.agents], rows)

        leads = table("Lead per hand", signed_text, self.points_per_hand, self.points_per_hand_ci)
        share = "Score" if any(result.truncated for result in self.partnerships) else "Wins"
        return leads + table(share, share_text, self.win_rate, self.win_rate_ci)


def evaluate_ladder(
    agents: Sequence[str | Agent],
    *,
    pairs: int = 100,
    seed: int = 0,
    rules: Rules | str | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Ladder:
    """Play a round robin of duplicate matches, and fit Elo ratings.

    Args:
        agents: A list of two or more agents, or their names. The first is rated 0.
        pairs: How many pairs of matches each two agents play.
        seed: Fixes the deals and the agents' random choices.
        rules: The rules, or their spelling. The default is `classic`.
        workers: As for `evaluate`.
        executor: As for `evaluate`.

    Returns:
        The ratings with their 95% intervals, best first, and the result of every pairing.

    Raises:
        SpadesError: An argument is invalid.
        AgentError: An agent could not be loaded, or failed to make a legal move.
    """
    rules, seed = as_rules(rules), check_seed(seed)
    check_agents("a ladder", agents)
    with loaded_agents(agents) as players:
        results = play_pairings(ladder_pairings(players, rules, seed), pairs, workers, executor)
        return summarise_ladder(players, list(results), seed)


def evaluate_crossplay(
    agents: Sequence[str | Agent],
    *,
    opponents: str | Agent = "standard-v1",
    pairs: int = 100,
    seed: int = 0,
    rules: Rules | str | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Crossplay:
    """Seat every agent beside every other, and beside itself, against the same opponents.

    Args:
        agents: A list of two or more agents, or their names.
        opponents: The side that they all play against.
        pairs: How many pairs of matches each partnership plays.
        seed: Fixes the deals, which every partnership shares, and the agents' random choices.
        rules: The rules, or their spelling. The default is `classic`.
        workers: As for `evaluate`.
        executor: As for `evaluate`.

    Returns:
        Matrices of wins and leads with their 95% intervals, and each partnership's result.

    Raises:
        SpadesError: An argument is invalid.
        AgentError: An agent could not be loaded, or failed to make a legal move.
    """
    rules, seed = as_rules(rules), check_seed(seed)
    check_agents("cross-play", agents)
    with loaded_agents([*agents, opponents]) as players:
        results = play_pairings(crossplay_pairings(players, rules, seed), pairs, workers, executor)
        return summarise_crossplay(players[:-1], list(results))


def check_agents(what: str, agents: Sequence[str | Agent], fewest: int = 2) -> None:
    """A result tells agents apart by their names, so no two may have the same."""
    listed = items("agents", agents)
    names = {(agent.name if isinstance(agent, Agent) else str(agent)).strip() for agent in listed}
    if not fewest <= len(names) == len(listed) <= _MAX_AGENTS:
        raise SpadesError(f"{what} takes from {fewest} to {_MAX_AGENTS} agents, each named once")


def partnership(first: Agent, second: Agent) -> Partnership:
    side = Partnership(first, second)
    side.name = f"{first.name}+{second.name}"
    return side


def elo_text(rating: Rating) -> str:
    low, high = rating.elo_ci
    if low is not None and high is not None:
        return signed_text(rating.elo, (low, high), ".0f")
    if low is not None:
        return f"above {low:.0f}"
    return "unknown" if high is None else f"below {high:.0f}"


def ladder_pairings(agents: Sequence[Agent], rules: Rules, seed: int) -> list[Pairing]:
    """A round robin. Each pairing has its own deals, so the bootstrap can resample it by itself."""
    return [
        Pairing(sides, rules, branch(seed, number) & MAX_SEED)
        for number, sides in enumerate(combinations(agents, 2))
    ]


def summarise_ladder(agents: Sequence[Agent], pairings: list[Evaluation], seed: int) -> Ladder:
    """Fit ratings to the results of `ladder_pairings`. An unfinished round robin gets none."""
    indices = list(combinations(range(len(agents)), 2))
    if len(pairings) < len(indices):
        return Ladder([], pairings, package_version(), agent_details(agents))
    results = [np.array([pair["score"] for pair in match.pair_results]) for match in pairings]
    rng = np.random.default_rng(seed)

    def win_matrix(mean_of: Callable[[Doubles], float]) -> Doubles:
        wins = np.zeros((len(agents), len(agents)))
        for (first, second), scores in zip(indices, results, strict=True):
            share, matches = mean_of(scores), 2 * len(scores)
            wins[first, second], wins[second, first] = matches * share, matches * (1 - share)
        return wins

    def resampled_mean(scores: Doubles) -> float:
        """The Bayesian bootstrap. Its prior leaves some doubt even after a clean sweep."""
        values, counts = np.unique(scores, return_counts=True)
        return float(rng.dirichlet([*counts, 0.25, 0.25]) @ [*values, 0, 1])

    has_beaten, leads = np.zeros((len(agents), len(agents)), bool), np.zeros(len(agents))
    for (first, second), match in zip(indices, pairings, strict=True):
        has_beaten[first, second], has_beaten[second, first] = match.won > 0, match.lost > 0
        leads[[first, second]] += match.points_per_hand, -match.points_per_hand

    elos = fit_elo(win_matrix(lambda scores: float(scores.mean())))
    chains = _chains_of_wins(has_beaten)
    samples = [fit_elo(win_matrix(resampled_mean)) for _ in range(_BOOTSTRAP_SAMPLES)]
    lows, highs = np.percentile(samples, [2.5, 97.5], axis=0)
    ratings = []
    for index in np.argsort(-(leads if is_ordered_by_lead(pairings) else elos), kind="stable"):
        elo = float(elos[index])
        low = min(float(lows[index]), elo) if chains[index, 0] else None
        high = max(float(highs[index]), elo) if chains[0, index] else None
        # After a clean sweep the fit depends only on its prior, and is good only for ordering.
        ratings.append(
            Rating(agents[index].name, None if None in (low, high) else elo, (low, high))
        )
    return Ladder(ratings, pairings, package_version(), agent_details(agents))


def is_ordered_by_lead(pairings: list[Evaluation]) -> bool:
    """Wins cannot order the agents if two of them played without a winner."""
    return any(match.win_rate is None for match in pairings)


def _chains_of_wins(has_beaten: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """`[i, j]` is whether i won a match against j, or against an agent that did, and so on.

    Only such a chain puts a bound on how far j can be above i.
    """
    chains = has_beaten | np.eye(len(has_beaten), dtype=bool)
    for link in range(len(chains)):
        chains |= chains[:, [link]] & chains[[link]]
    return chains


def crossplay_pairings(agents: Sequence[Agent], rules: Rules, seed: int) -> list[Pairing]:
    """Every partnership against the last of `agents`, all on the same deals.

    Any seat may deal first, so A+B also stands for B+A.
    """
    *partners, opponents = agents
    return [
        Pairing([partnership(first, second), opponents], rules, seed)
        for first, second in combinations_with_replacement(partners, 2)
    ]


def summarise_crossplay(agents: Sequence[Agent], partnerships: list[Evaluation]) -> Crossplay:
    """Arrange the results of `crossplay_pairings`, which may be unfinished, as matrices."""

    def matrix(figure: str) -> list[list[Any]]:
        cells: list[list[Any]] = [[None] * len(agents) for _ in agents]
        indices = combinations_with_replacement(range(len(agents)), 2)
        for (row, column), result in zip(indices, partnerships, strict=False):
            cells[row][column] = cells[column][row] = getattr(result, figure)
        return cells

    return Crossplay(
        agents=agent_details(agents),
        opponents=partnerships[0].b,
        rules=partnerships[0].rules,
        seed=partnerships[0].seed,
        win_rate=matrix("win_rate"),
        win_rate_ci=matrix("win_rate_ci"),
        points_per_hand=matrix("points_per_hand"),
        points_per_hand_ci=matrix("points_per_hand_ci"),
        partnerships=partnerships,
        version=package_version(),
    )
