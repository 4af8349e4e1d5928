"""A measure of small gains: duplicate single hands, from sampled scores, scored in match chance.

Whole matches drift apart after one difference, and the rest of them is noise. Single hands stay
in step, and one that the two agents play alike adds exactly nothing.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from math import pi, sqrt
from statistics import NormalDist
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.copies import copy_tables
from spades_env._core.rng import branch
from spades_env.agents.arena.duplicate import MAX_PAIRS, loaded, pair_seeds, seat_names
from spades_env.agents.arena.luck import differ, luck_of
from spades_env.agents.arena.scores import Scores
from spades_env.agents.arena.statistics import Interval, ratio_interval
from spades_env.agents.arena.tables import DuplicateTables, Progress, chunks_of
from spades_env.agents.arena.tally import Rates, seat_statistics, side_statistics
from spades_env.agents.arena.workers import check_workers, in_order
from spades_env.agents.base import Agent
from spades_env.agents.names import model_from_name
from spades_env.agents.search.judging import match_chances
from spades_env.errors import SpadesError, whole_number
from spades_env.rules import PRESETS, Rules, as_rules
from spades_env.start import check_seed

_JUDGE = "champion-v1"  # it never changes, so neither does the measure
_DEALS_A_CHUNK = 200
_DEALS_A_MATCH, _FEWEST_MATCHES, _MOST_MATCHES = 40, 25, 400  # of the self-play that gives scores
_FEWEST_DIFFERENCES = 10  # that an interval can rest on
# For each deal. The numbers are A's, as a mean over the two tables.
_RESULT = np.dtype(
    [
        ("source", np.int64),  # the match that its score came from
        ("differed", np.bool_),
        *((name, np.float64) for name in ("points", "chance", "chance_a_match")),
        *((name, np.float64) for name in ("points_luck", "chance_luck", "chance_a_match_luck")),
    ]
)


@dataclass(frozen=True)
class Gain:
    """A's, with 95% intervals. They are None if the agents hardly ever differed."""

    points_per_hand: float  # A's points less B's
    points_per_hand_ci: Interval | None
    chance_per_hand: float  # of winning the match
    chance_per_hand_ci: Interval | None
    win_rate: float  # what that comes to over a match
    win_rate_ci: Interval | None


@dataclass(frozen=True)
class HandEvaluation(Gain):
    a: str
    b: str
    rules: str
    seed: int
    scores: str  # the agent whose self-play gave them
    hands: int  # deals, each played twice
    differed: int  # deals that did not go the same way both times
    luck_adjusted: Gain | None  # less noisy, but only as right as the critic
    by_rules: dict[str, Gain]
    sides: dict[str, Rates]
    seats: dict[str, list[dict[str, Any]]]


@dataclass(frozen=True)
class HandResults:
    rules: Rules
    results: NDArray[Any]
    sides: NDArray[Any]
    seats: NDArray[Any]


def pooled_rules(rules: object) -> list[Rules]:
    """From one set of rules, a list of them, their spellings joined by `+`, or `all` presets."""
    if isinstance(rules, str):
        rules = list(PRESETS) if rules.strip().lower() == "all" else rules.split("+")
    pool = rules if isinstance(rules, list | tuple) else [rules]
    if not pool:
        raise SpadesError("rules must hold at least one set of rules")
    return list(dict.fromkeys(map(as_rules, pool)))


def play_hands(
    agents: Sequence[Agent],
    pool: Sequence[Rules],
    seed: int,
    hands: int,
    workers: int | None = None,
    critic: bool = True,
    progress: Progress | None = None,
) -> Iterator[HandResults]:
    """The results, a chunk at a time and in order. The sets of rules share the deals evenly.

    `agents` are A and B, and a third if it is to play for the scores in B's place.
    """
    hands, workers = whole_number("hands", hands, len(pool), MAX_PAIRS), check_workers(workers)
    network = model_from_name(_JUDGE).network()
    matches = range(min(max(hands // len(pool) // _DEALS_A_MATCH, _FEWEST_MATCHES), _MOST_MATCHES))
    seeds, agents, scorer = pair_seeds(branch(seed, -1), matches), agents[:2], agents[-1]

    def sample_scores(rules: Rules, stop: Event) -> Scores:
        return Scores.of_self_play(scorer, rules, seeds, stop, progress)

    scores = list(in_order(sample_scores, pool, workers))

    def play(job: tuple[int, range], stop: Event) -> HandResults:
        which, chunk = job
        starts, sources = scores[which].deal(pair_seeds(seed, chunk).repeat(2))
        ends = copy_tables(starts)
        duplicates = DuplicateTables(agents, ends, chunk, one_hand=True, logged=True)
        for finished in duplicates.play(stop):
            if progress:
                progress(finished / 2, finished)
        results = np.zeros(len(chunk), _RESULT)
        if not stop.is_set():
            gained = match_chances(network, ends) - match_chances(network, starts)
            results["differed"] = differ(duplicates.actions)
            results["points"] = _to_a(ends["points"][:, 0].astype(float) - ends["points"][:, 1])
            results["chance"] = _to_a(gained)
            if critic:
                luck, stakes = luck_of(network, starts, ends, gained, duplicates.actions)
                results["points_luck"], results["chance_luck"] = _to_a(luck), _to_a(luck * stakes)
            results[~results["differed"]] = 0  # not even the network's rounding
            results["source"] = sources[::2]
            results["chance_a_match"] = results["chance"] * scores[which].hands_per_match
            results["chance_a_match_luck"] = results["chance_luck"] * scores[which].hands_per_match
        return HandResults(pool[which], results, duplicates.sides, duplicates.seats)

    jobs = [
        (which, part)
        for chunk in chunks_of(-(-hands // len(pool)), _DEALS_A_CHUNK, agents)
        for which in range(len(pool))
        if (part := range(which, hands, len(pool))[chunk.start : chunk.stop])
    ]
    with closing(in_order(play, jobs, workers)) as results:
        yield from results


def _to_a(side_0: NDArray[Any]) -> NDArray[Any]:
    return (side_0[::2] - side_0[1::2]) / 2


def _win_rate(chance_a_match: float) -> float:
    """A lead that drifts as a random walk does: near a half, the gains simply add up."""
    return NormalDist().cdf(sqrt(2 * pi) * chance_a_match)


def _gain(results: NDArray[Any], *, adjusted: bool = False) -> Gain:
    # Deals whose scores came from one match are one sample: the scores were drawn by chance too.
    _, samples, sizes = np.unique(results["source"], return_inverse=True, return_counts=True)

    def figure(name: str) -> tuple[float, Interval | None]:
        values, luck = results[name], results[f"{name}_luck"]
        if adjusted and luck.any():  # a control variate, at the weight that least squares gives
            values = values - luck * (values @ luck) / (luck @ luck)
        supported = np.count_nonzero(values) >= _FEWEST_DIFFERENCES
        interval = ratio_interval(np.bincount(samples, values).astype(float), sizes.astype(float))
        return float(values.mean()), interval if supported else None

    total, ends = figure("chance_a_match")
    wins = (_win_rate(ends[0]), _win_rate(ends[1])) if ends else None
    return Gain(*figure("points"), *figure("chance"), _win_rate(total), wins)


def summarise_hands(
    agents: Sequence[Agent], seed: int, chunks: Sequence[HandResults]
) -> HandEvaluation:
    results = np.concatenate([chunk.results for chunk in chunks])
    by_rules = {
        str(rules): _gain(np.concatenate([c.results for c in chunks if c.rules == rules]))
        for rules in dict.fromkeys(chunk.rules for chunk in chunks)
    }
    has_luck = np.count_nonzero(results["points_luck"]) >= _FEWEST_DIFFERENCES
    return HandEvaluation(
        **vars(_gain(results)),
        a=agents[0].name,
        b=agents[1].name,
        rules="+".join(by_rules),
        seed=seed,
        scores=agents[-1].name,
        hands=len(results),
        differed=int(results["differed"].sum()),
        luck_adjusted=_gain(results, adjusted=True) if has_luck else None,
        by_rules=by_rules,
        sides=side_statistics(np.concatenate([chunk.sides for chunk in chunks])),
        seats=seat_statistics(np.concatenate([c.seats for c in chunks]), seat_names(agents[:2])),
    )


def evaluate_hands(
    a: str | Agent,
    b: str | Agent,
    *,
    hands: int = 2000,
    seed: int = 0,
    rules: Rules | str | Sequence[Rules | str] | None = None,
    workers: int | None = None,
    critic: bool = True,
    scores: str | Agent | None = None,
) -> HandEvaluation:
    """Play `hands` deals twice each. Several `rules`, or `"all"` the presets, are pooled.

    The scores come from B's matches against itself, or from those of the agent `scores`.
    `critic=False` saves the time that `luck_adjusted` takes.
    """
    pool, seed = pooled_rules(rules), check_seed(seed)
    with loaded([a, b] if scores is None else [a, b, scores]) as agents:
        chunks = list(play_hands(agents, pool, seed, hands, workers, critic))
        return summarise_hands(agents, seed, chunks)
