"""Measuring small gains: duplicate single hands at sampled scores, judged by the match chance.

Two whole matches drift apart after one different move, and the rest of them is noise. Two single
hands start from the same score, and a deal that the agents play alike adds exactly nothing.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from math import isnan, nan, pi, sqrt
from statistics import NormalDist
from threading import Event
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spades_env._core.deal import next_hand, open_bidding, shuffle, start_matches
from spades_env._core.distinct import actions_of
from spades_env._core.jit import kernel
from spades_env._core.layout import NOBODY, Ints, Tables, blank_tables, copy_tables
from spades_env._core.moves import step_rows
from spades_env._core.rng import branch, pick
from spades_env._core.scoring import default_scoring
from spades_env.agents.arena.notebook import html_table, share_text, signed_text
from spades_env.agents.arena.play_counts import Rates, rates_by_seat, rates_by_side
from spades_env.agents.arena.provenance import AgentDetails, agent_details, package_version
from spades_env.agents.arena.runner import (
    MAX_PAIRS,
    DuplicateTables,
    ProgressCallback,
    ignore_progress,
    loaded_agents,
    pair_seeds,
)
from spades_env.agents.arena.workers import map_chunks, split_into_chunks
from spades_env.agents.base import Agent
from spades_env.agents.match_value import stake
from spades_env.agents.names import model_from_name
from spades_env.agents.neural.network import Network, adapted, best_moves, hand_values
from spades_env.agents.search.rollouts import move_values
from spades_env.agents.statistics import Doubles, Interval, ratio_interval
from spades_env.errors import SpadesError, true_or_false, whole_number
from spades_env.game_start import check_seed
from spades_env.pickling import Picklable
from spades_env.rules import PRESETS, Rules, as_rules
from spades_env.views import views_of

_JUDGE = "champion-v1"  # this model never changes, so neither does the measure
_DEALS_PER_CHUNK = 200
# How many matches of self-play the scores are sampled from.
_DEALS_PER_MATCH, _MIN_MATCHES, _MAX_MATCHES = 40, 25, 400
_SCORE_STREAM = -3  # the branch of a deal's seed that picks its score; the core uses the others
_MIN_DIFFERENCES = 10  # with fewer deals whose results differ, there is no interval
# The network plays this many cards after a move, before the critic judges it. With none there is
# less noise, but the policy has learned the critic's errors, so all other moves look too bad.
_CARDS_AHEAD = 4
_NO_MOVE = -1
# A win rate that is further than this from 50% is withheld. It assumes that both sides meet the
# same scores, and in an uneven match they do not.
_WIDEST_EDGE = 0.1

# One deal's result for A, as a mean over the two tables. Each figure has a part that is luck.
_FIGURES = ("points", "chance", "chance_per_match")
_DEAL_RESULT = np.dtype(
    [("source_match", np.int64), ("differed", np.bool_)]
    + [(name + suffix, np.float64) for name in _FIGURES for suffix in ("", "_luck")]
)


@dataclass(frozen=True)
class Gain(Picklable):
    """A's gain over B. The 95% intervals are None if the agents hardly ever differed.

    A figure is None where single hands cannot measure it: see docs/evaluation.md.
    """

    points_per_hand: float  # A's points less B's
    points_per_hand_ci: Interval | None
    chance_per_hand: float | None  # the gain in the chance of winning the match
    chance_per_hand_ci: Interval | None
    win_rate: float | None  # what that gain comes to over a whole match
    win_rate_ci: Interval | None

    def _repr_html_(self) -> str:
        return _gains_as_html("A's gain over B", {"as played": self})


@dataclass(frozen=True)
class HandEvaluation(Gain):
    """The result of duplicate single hands. docs/evaluation.md describes each field."""

    a: str
    b: str
    rules: str
    seed: int
    scores: str  # the agent whose self-play gave the starting scores
    hands: int  # deals, each played twice
    differed: int  # deals that did not go the same way both times
    luck_adjusted: Gain | None  # less noisy, but only as accurate as the critic
    by_rules: dict[str, Gain]
    sides: dict[str, Rates]
    seats: dict[str, list[dict[str, Any]]]
    version: str | None = None  # Both are None in a result that an earlier release pickled.
    agents: AgentDetails | None = field(default=None, repr=False)

    def _repr_html_(self) -> str:
        title = f"{self.a} against {self.b}: {self.hands} deals, {self.rules}, seed {self.seed}"
        return _gains_as_html(title, labelled_gains(self))


def labelled_gains(result: HandEvaluation) -> dict[str, Gain]:
    """The rows of a result's table."""
    rows: dict[str, Gain] = {"as played": result}
    if result.luck_adjusted:
        rows["luck taken out"] = result.luck_adjusted
    return rows | result.by_rules if len(result.by_rules) > 1 else rows


def _gains_as_html(title: str, gains: dict[str, Gain]) -> str:
    headers = ["", "lead per hand", "match chance per hand", "implied share of wins"]
    rows = (
        [
            label,
            signed_text(gain.points_per_hand, gain.points_per_hand_ci),
            signed_text(gain.chance_per_hand, gain.chance_per_hand_ci, "+.2%"),
            share_text(gain.win_rate, gain.win_rate_ci),
        ]
        for label, gain in gains.items()
    )
    return html_table(title, headers, rows)


class DealResults(NamedTuple):
    """Some deals under one set of rules. Each array has a row for each deal."""

    rules: Rules
    results: NDArray[Any]  # _DEAL_RESULT
    sides: NDArray[Any]  # as in `DuplicateTables`
    seats: NDArray[Any]


def evaluate_hands(
    a: str | Agent,
    b: str | Agent,
    *,
    hands: int = 2000,
    seed: int = 0,
    rules: Rules | str | Sequence[Rules | str] | None = None,
    workers: int | None = None,
    critic: bool | None = None,
    scores: str | Agent | None = None,
    executor: Executor | None = None,
) -> HandEvaluation:
    """Play duplicate single hands between two agents, to measure a small gain with little noise.

    Args:
        a: An agent, or its name. It plays both seats of a side.
        b: Its opponent.
        hands: How many deals to play. Each is played twice, with the sides swapped.
        seed: Fixes the deals and the agents' random choices.
        rules: One set of rules, a list of them, or "all" the presets. They share the deals evenly.
        workers: As for `evaluate`.
        critic: Whether to compute `luck_adjusted`, which takes time. By default it is computed
            under the scoring that the critic knows.
        scores: The agent whose matches against itself give the starting scores. By default it is B.
        executor: As for `evaluate`.

    Returns:
        A's gain in points and in match chance with 95% intervals, and each side's statistics.

    Raises:
        SpadesError: An argument is invalid.
        AgentError: An agent could not be loaded, or failed to make a legal move.
    """
    rule_sets, seed = parse_rule_sets(rules), check_seed(seed)
    with loaded_agents([a, b] if scores is None else [a, b, scores]) as agents:
        chunks = list(
            play_hands(agents, rule_sets, seed, hands, workers, critic, executor=executor)
        )
        return summarise_hands(agents, seed, chunks)


def parse_rule_sets(rules: object) -> list[Rules]:
    """Accept one set of rules, a list of them, their spellings joined by `+`, or "all"."""
    if isinstance(rules, str):
        rules = list(PRESETS) if rules.strip().lower() == "all" else rules.split("+")
    rule_sets = rules if isinstance(rules, list | tuple) else [rules]
    if not rule_sets:
        raise SpadesError("rules must hold at least one set of rules")
    parsed = list(map(as_rules, rule_sets))
    if twice := [each for each in parsed if parsed.count(each) > 1]:
        raise SpadesError(f"rules holds {twice[0]} twice")
    return parsed


def play_hands(
    agents: Sequence[Agent],
    rule_sets: Sequence[Rules],
    seed: int,
    hands: int,
    workers: int | None = None,
    critic: bool | None = None,
    progress: ProgressCallback = ignore_progress,
    executor: Executor | None = None,
) -> Iterator[DealResults]:
    """Yield the results a chunk at a time, in order.

    The first two `agents` are A and B. The last plays the matches that give the starting scores.
    """
    hands = whole_number("hands", hands, len(rule_sets), MAX_PAIRS)
    with_luck = critic is None or true_or_false("critic", critic)
    if critic and not any(default_scoring(blank_tables(1, rules)[0]) for rules in rule_sets):
        raise SpadesError("the critic knows only the default scoring: leave out --critic")
    judge = model_from_name(_JUDGE)
    network = judge.network()
    matches = min(max(hands // len(rule_sets) // _DEALS_PER_MATCH, _MIN_MATCHES), _MAX_MATCHES)
    match_seeds = pair_seeds(branch(seed, -1), range(matches))

    # The two functions below may be pickled with the variables that they use.
    sides, scorer = agents[:2], agents[-1]

    def sample_scores(rules: Rules, stop: Event, report: ProgressCallback) -> StartingScores:
        return StartingScores(scorer, rules, match_seeds, stop, report)

    scores = list(map_chunks(sample_scores, rule_sets, [scorer], progress, workers, executor))

    def play(job: tuple[int, range], stop: Event, report: ProgressCallback) -> DealResults:
        rule_set, deals = job
        starts, sources = scores[rule_set].deal(pair_seeds(seed, deals).repeat(2))
        played = DuplicateTables(sides, copy_tables(starts), deals, one_hand=True, logged=True)
        for finished in played.play(stop):
            report(finished / 2, finished)
        results = np.zeros(len(deals), _DEAL_RESULT)
        if not stop.is_set():
            results = _judge_deals(network, starts, played, with_luck)
        # The judge's chances know nothing of `max_hands`, or of rules that it never met.
        if scores[rule_set].had_no_winner or judge.untrained_for(rule_sets[rule_set]):
            results["chance"] = nan
        results["source_match"], length = sources[::2], scores[rule_set].hands_per_match
        results["chance_per_match"] = results["chance"] * length
        results["chance_per_match_luck"] = results["chance_luck"] * length
        return DealResults(rule_sets[rule_set], results, played.sides, played.seats)

    # The sets of rules take turns, so that a run which is cut short has some of each.
    deals_each = -(-hands // len(rule_sets))
    jobs = [
        (rule_set, deals)
        for chunk in split_into_chunks(deals_each, _DEALS_PER_CHUNK, sides)
        for rule_set in range(len(rule_sets))
        if (deals := range(rule_set, hands, len(rule_sets))[chunk.start : chunk.stop])
    ]
    yield from map_chunks(play, jobs, sides, progress, workers, executor)


class StartingScores:
    """The score, bags, dealer and number of every hand in some matches of self-play."""

    def __init__(
        self, agent: Agent, rules: Rules, seeds: Ints, stop: Event, progress: ProgressCallback
    ) -> None:
        tables, starts = blank_tables(len(seeds), rules), []
        start_matches(tables, seeds)
        self.had_no_winner = False  # whether `max_hands` stopped any of the matches
        while len(tables) and not stop.is_set():
            starts.append(copy_tables(tables))
            rows = range(len(tables))
            one_hand = DuplicateTables([agent, agent], tables, rows, one_hand=True, logged=False)
            for hands in one_hand.play(stop):
                progress(0, hands)
            self.had_no_winner |= NOBODY in tables["winner"][tables["match_over"] != 0]
            tables = tables.compress(tables["match_over"] == 0)
            _deal_next_hands(tables)
        self._starts = np.concatenate(starts)
        self.hands_per_match = len(self._starts) / len(seeds)

    def deal(self, seeds: Ints) -> tuple[Tables, Ints]:
        """For each seed: new cards at one of the scores, and the seed of the match that had it."""
        tables, sources = np.empty(len(seeds), self._starts.dtype), np.empty_like(seeds)
        _deal_at_random_scores(self._starts, seeds, tables, sources)
        return tables, sources


@kernel
def _deal_next_hands(tables: Tables) -> None:
    for index in range(len(tables)):
        next_hand(tables[index])


@kernel
def _deal_at_random_scores(starts: Tables, seeds: Ints, tables: Tables, sources: Ints) -> None:
    for index in range(len(tables)):
        tables[index] = starts[pick(branch(seeds[index], _SCORE_STREAM), len(starts))]
        table = tables[index]
        sources[index], table.seed = table.seed, seeds[index]
        shuffle(table, branch(table.seed, table.hand_number))
        open_bidding(table)


def _judge_deals(
    network: Network, starts: Tables, played: DuplicateTables, critic: bool
) -> NDArray[Any]:
    """A's gain on each deal, and with `critic` the part of it that was luck.

    As in GNU Backgammon, a hand's result is what the critic expected of the deal, plus what each
    move gained over the network's own choice (skill), plus what the critic did not foresee (luck).
    In duplicate play the first part cancels, so the luck is the result less the skill.
    """
    ends, logs = played.tables, played.actions
    gained = adapted(network).match_chances(ends) - adapted(network).match_chances(starts)
    results = np.zeros(len(starts) // 2, _DEAL_RESULT)
    results["differed"] = [one != other for one, other in zip(logs[::2], logs[1::2], strict=True)]
    results["points"] = _mean_for_a(ends["points"][:, 0].astype(float) - ends["points"][:, 1])
    results["chance"] = _mean_for_a(gained)
    if critic and default_scoring(starts[0]):  # the critic knows no other scoring
        luck = hand_values(starts, ends, gained) - _skill(network, starts, logs)
        results["points_luck"] = _mean_for_a(luck)
        results["chance_luck"] = _mean_for_a(luck * [stake(start) for start in starts])
    results[~results["differed"]] = 0  # removes even the network's rounding errors
    return results


def _mean_for_a(side_0: NDArray[Any]) -> NDArray[Any]:
    """Turn side 0's figure at each table into A's for each deal."""
    return (side_0[::2] - side_0[1::2]) / 2


def _skill(network: Network, starts: Tables, logs: list[list[int]]) -> Doubles:
    """For each table, the value that side 0's moves gained, less that which side 1's gained.

    The moves before a pair's two tables first differ would cancel, so they are not judged.
    """
    actions = np.full((len(logs), max(map(len, logs))), _NO_MOVE)
    for row, log in enumerate(logs):
        actions[row, : len(log)] = log
    alike = np.logical_and.accumulate(actions[::2] == actions[1::2], axis=1)
    judged = (actions != _NO_MOVE) & ~alike.repeat(2, axis=0)

    # Replay the hands, and keep the position before each judged move.
    tables, kept = copy_tables(starts), []
    for column, wanted in zip(actions.T, judged.T, strict=True):
        kept.append(tables.compress(wanted))
        rows = np.flatnonzero(column != _NO_MOVE)
        step_rows(tables, rows, column[rows])
    move_numbers, table_rows = np.nonzero(judged.T)
    positions, made = np.concatenate(kept), actions[table_rows, move_numbers]

    views = views_of(positions, np.arange(len(positions)))[0]._tables
    preferred = actions_of(views, best_moves(network, views))
    unusual = np.flatnonzero(made != preferred)
    both = np.concatenate([made[unusual], preferred[unusual]])
    values = move_values(network, positions.take(np.tile(unusual, 2)), both, _CARDS_AHEAD)
    made_values, preferred_values = values.reshape(2, -1)
    gains = (made_values - preferred_values) * (1 - 2 * (positions["turn"][unusual] & 1))
    return np.bincount(table_rows[unusual], gains, minlength=len(starts)).astype(np.float64)


def summarise_hands(
    agents: Sequence[Agent], seed: int, chunks: Sequence[DealResults]
) -> HandEvaluation:
    results = np.concatenate([chunk.results for chunk in chunks])
    by_rules = {
        str(rules): _gain(np.concatenate([c.results for c in chunks if c.rules == rules]))
        for rules in dict.fromkeys(chunk.rules for chunk in chunks)
    }
    has_luck = np.count_nonzero(results["points_luck"]) >= _MIN_DIFFERENCES
    return HandEvaluation(
        **vars(_gain(results)),
        a=agents[0].name,
        b=agents[1].name,
        rules="+".join(by_rules),
        seed=seed,
        scores=agents[-1].name,
        hands=len(results),
        differed=int(results["differed"].sum()),
        luck_adjusted=_gain(results, luck_adjusted=True) if has_luck else None,
        by_rules=by_rules,
        sides=rates_by_side(np.concatenate([chunk.sides for chunk in chunks])),
        seats=rates_by_seat(np.concatenate([chunk.seats for chunk in chunks]), agents),
        version=package_version(),
        agents=agent_details(agents),
    )


def _gain(results: NDArray[Any], *, luck_adjusted: bool = False) -> Gain:
    # The scores are random too, so deals whose scores came from one match count as one sample.
    _, samples, sizes = np.unique(results["source_match"], return_inverse=True, return_counts=True)

    def estimate(name: str) -> tuple[float, Interval | None]:
        values, luck = results[name], results[f"{name}_luck"]
        if luck_adjusted and luck.any():  # a control variate, weighted by least squares
            values = values - luck * (values @ luck) / (luck @ luck)
        interval = ratio_interval(np.bincount(samples, values).astype(float), sizes.astype(float))
        enough = np.count_nonzero(values) >= _MIN_DIFFERENCES
        return float(values.mean()), interval if enough else None

    points, chance = estimate("points"), estimate("chance")
    per_match, ends = estimate("chance_per_match")
    if isnan(per_match):
        return Gain(*points, None, None, None, None)
    if abs(_win_rate(per_match) - 0.5) > _WIDEST_EDGE:
        return Gain(*points, *chance, None, None)
    win_rate_ci = (_win_rate(ends[0]), _win_rate(ends[1])) if ends else None
    return Gain(*points, *chance, _win_rate(per_match), win_rate_ci)


def _win_rate(chance_per_match: float) -> float:
    """Treat the lead as a random walk with drift. Near 50%, the hands' gains simply add up."""
    return NormalDist().cdf(sqrt(2 * pi) * chance_per_match)
