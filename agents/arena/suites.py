"""The frozen benchmarks, whose scores can be compared between papers and between releases.

Nothing that a released suite plays may change. A change is a new suite, with a new version.
"""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache
from itertools import combinations, product
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from spades_env._core.rng import branch
from spades_env.agents.arena.duplicate import Evaluation, Pairing, play_pairings
from spades_env.agents.arena.notebook import html_table, share_text, signed_text
from spades_env.agents.arena.provenance import AgentDetails, agent_details, package_version
from spades_env.agents.arena.runner import ProgressCallback, ignore_progress, loaded_agents
from spades_env.agents.arena.tournaments import check_agents, partnership
from spades_env.agents.base import Agent, Partnership
from spades_env.agents.names import load_agent
from spades_env.agents.statistics import (
    Doubles,
    Interval,
    interval_over_runs,
    mean_win_interval,
    ratio_interval,
)
from spades_env.errors import SpadesError, one_of, printable, quote
from spades_env.pickling import Picklable
from spades_env.rules import Rules

# This is added to the seed of every pair. Other measurements deal from seeds below 2**53, whatever
# their own seed is, and training deals from negative ones.
_SEED_OFFSET = 2**62


class Fixture(NamedTuple):
    """One row of a suite. With a `partner`, the agent and the opponent each play beside it."""

    opponent: str
    partner: str | None
    rules: str


class Suite(NamedTuple):
    """Each fixture has `pairs` pairs of matches, on deals of its own."""

    fixtures: tuple[Fixture, ...]
    pairs: int
    seed: int


SUITES = {
    "strength-v1": Suite(
        tuple(
            Fixture(opponent, None, rules)
            for opponent in ("standard-v1", "expert-v1:30", "champion-v1")
            for rules in ("classic", "casual", "jokers", "jjdd", "whiz", "mirror", "suicide")
        ),
        pairs=150,
        seed=1,
    ),
    "teamwork-v1": Suite(
        tuple(
            Fixture("champion-v1", partner, "classic")
            for partner in ("bold-v1", "bag-shy-v1", "rookie-1-v1", "rookie-2-v1")
        ),
        pairs=1000,
        seed=2,
    ),
}


@dataclass(frozen=True)
class SuiteRow(Picklable):
    """One fixture's figures. With several agents they are means, as `score` is."""

    opponent: str
    partner: str | None
    rules: str
    matches: int  # of each agent
    win_rate: float  # A truncated match counts half.
    win_rate_ci: Interval
    points_per_hand: float
    points_per_hand_ci: Interval | None


@dataclass(frozen=True)
class SuiteResult(Picklable):
    """The result of a suite. docs/evaluation.md describes each field."""

    suite: str
    score: float | None  # the mean of the rows' win rates; None if the suite was cut short
    score_ci: Interval | None
    runs: list[dict[str, Any]]  # each measured `agent`, with its own `score` and `score_ci`
    rows: list[SuiteRow]
    version: str | None
    agents: AgentDetails

    def _repr_html_(self) -> str:
        names = ", ".join(run["agent"] for run in self.runs)
        title = f"{self.suite} of {names}: {share_text(self.score, self.score_ci)}"
        rows = (
            [
                row.opponent,
                row.partner or "itself",
                row.rules,
                share_text(row.win_rate, row.win_rate_ci),
                signed_text(row.points_per_hand, row.points_per_hand_ci),
            ]
            for row in self.rows
        )
        return html_table(title, ["opponent", "partner", "rules", "wins", "lead per hand"], rows)


def evaluate_suite(
    agents: str | Agent | Sequence[str | Agent],
    suite: str,
    *,
    workers: int | None = None,
    executor: Executor | None = None,
) -> SuiteResult:
    """Play a frozen benchmark, whose opponents, rules, deals and length are all fixed.

    Args:
        agents: An agent or its name, or a list of them to pool, such as one recipe's seeds.
        suite: "strength-v1" or "teamwork-v1".
        workers: As for `evaluate`.
        executor: As for `evaluate`.

    Returns:
        One score with its 95% interval, and the rows that it is the mean of.

    Raises:
        SpadesError: An argument is invalid.
        AgentError: An agent could not be loaded, or failed to make a legal move.
    """
    names: Sequence[Any] = agents if isinstance(agents, list | tuple) else [agents]
    check_suite(suite, names)
    with loaded_agents(names) as players:
        results = list(play_suite(players, suite, workers, executor))
        return summarise_suite(players, suite, results)


def check_suite(name: str, agents: Sequence[str | Agent]) -> Suite:
    check_agents("a suite", agents, fewest=1)
    return SUITES[one_of("suite", name, SUITES)]


@cache
def _frozen_agent(name: str) -> Agent:
    """The fixtures share one copy of each, which keeps small what other processes are sent."""
    return load_agent(name)


def play_suite(
    agents: Sequence[Agent],
    name: str,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Iterator[list[Evaluation]]:
    """For each fixture in turn, yield every agent's result. All of them play the same deals."""
    suite, pairings = SUITES[name], []
    _warn_of_repeated_weights(agents)
    for (number, fixture), agent in product(enumerate(suite.fixtures), agents):
        sides = [agent, _frozen_agent(fixture.opponent)]
        if fixture.partner:
            if isinstance(agent, Partnership):
                raise SpadesError(
                    f"{name} chooses the partner: name one agent, not {quote(agent.name)}"
                )
            sides = [partnership(side, _frozen_agent(fixture.partner)) for side in sides]
        seed = branch(suite.seed, number)
        pairings.append(Pairing(sides, Rules.parse(fixture.rules), seed, _SEED_OFFSET))
    row = []
    for result in play_pairings(pairings, suite.pairs, workers, executor, progress):
        row.append(result)
        if len(row) == len(agents):
            yield row
            row = []


def _warn_of_repeated_weights(agents: Sequence[Agent]) -> None:
    """Runs that were given the same seed have the same weights, which is easy to miss."""
    details = agent_details(agents).items()
    for (first, one), (second, other) in combinations(details, 2):
        if one["sha256"] and one["sha256"] == other["sha256"]:
            notice = (
                f"{first} and {second} have the same weights, so the interval is not over seeds"
            )
            logging.getLogger(__name__).warning(printable(notice))


def summarise_suite(
    agents: Sequence[Agent], name: str, results: Sequence[Sequence[Evaluation]]
) -> SuiteResult:
    """Pool the results of `play_suite`. An unfinished suite has rows, but no score."""
    fixtures = SUITES[name].fixtures
    scores = np.array([_by_pair(row, "score") for row in results])  # (fixtures, agents, pairs)
    finished = len(results) == len(fixtures)
    runs = []
    for index, agent in enumerate(agents):
        own = _pooled_wins(scores[:, [index]]) if finished else (None, None)
        runs.append({"agent": agent.name, "score": own[0], "score_ci": own[1]})
    score, score_ci = _pooled_wins(scores) if finished else (None, None)
    frozen = [_frozen_agent(n) for each in fixtures for n in (each.opponent, each.partner) if n]
    return SuiteResult(
        suite=name,
        score=score,
        score_ci=score_ci,
        runs=runs,
        rows=[_row(fixture, row) for fixture, row in zip(fixtures, results, strict=False)],
        version=package_version(),
        agents=agent_details([*agents, *frozen]),
    )


def _by_pair(results: Sequence[Evaluation], figure: str) -> Doubles:
    """Shape (agents, pairs)."""
    return np.array([[pair[figure] for pair in result.pair_results] for result in results], float)


def _pooled_wins(scores: Doubles) -> tuple[float, Interval]:
    """The mean of the pairs' scores, which have shape (fixtures, agents, pairs)."""
    of_deals = mean_win_interval(scores.mean(axis=1))
    low, high = interval_over_runs(scores.mean(axis=(0, 2)), of_deals)
    return float(scores.mean()), (max(low, 0.0), min(high, 1.0))


def _row(fixture: Fixture, results: Sequence[Evaluation]) -> SuiteRow:
    win_rate, win_rate_ci = _pooled_wins(_by_pair(results, "score")[None])
    leads = np.array([result.points_per_hand for result in results])
    of_deals = ratio_interval(*(_by_pair(results, key).sum(axis=0) for key in ("points", "hands")))
    return SuiteRow(
        **fixture._asdict(),
        matches=results[0].matches,
        win_rate=win_rate,
        win_rate_ci=win_rate_ci,
        points_per_hand=fmean(leads),
        points_per_hand_ci=interval_over_runs(leads, of_deals) if of_deals else None,
    )
