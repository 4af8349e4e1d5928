"""Duplicate matches: each set of deals is played twice, with the sides swapped."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.deal import start_matches
from spades_env._core.layout import NOBODY, Ints, blank_tables
from spades_env._core.rng import branch
from spades_env.agents.arena.sequential import (
    SequentialTest,
    check_hypotheses,
    score_counts,
    sequential_test,
)
from spades_env.agents.arena.statistics import Interval, ratio_interval, win_interval
from spades_env.agents.arena.tables import DuplicateTables, Progress, chunks_of
from spades_env.agents.arena.tally import Rates, seat_statistics, side_statistics
from spades_env.agents.arena.workers import in_order
from spades_env.agents.base import Agent
from spades_env.agents.names import load_agent
from spades_env.errors import whole_number
from spades_env.rules import Rules, as_rules
from spades_env.start import check_seed

MAX_PAIRS = 1_000_000
_PAIRS_A_CHUNK = 50
_MATCH_SEEDS = (1 << 53) - 1  # exact in any JSON reader; training's seeds are negative
_POINTS_A_HAND = 50  # roughly, for the progress bar

# Given the match's number, its seed, the side that A held, and the actions.
MatchSink = Callable[[int, int, int, list[int]], object]
Hypotheses = tuple[float, float]


@dataclass(frozen=True)
class Evaluation:
    """From A's side. Intervals are 95%, over pairs; a truncated match is half a win."""

    a: str
    b: str
    rules: str
    seed: int
    matches: int
    truncated: int
    win_rate: float
    win_rate_ci: Interval
    points_per_hand: float  # A's points less B's
    points_per_hand_ci: Interval | None
    hands_per_match: float
    sides: dict[str, Rates]
    # Pickles of release 0.1 lack the rest, and so find these defaults.
    seats: dict[str, list[dict[str, Any]]] | None = None
    sprt: SequentialTest | None = None
    pair_results: tuple[dict[str, float], ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class PairResults:
    """By pair: its seed, A's share of the two wins, the matches truncated, and the tallies."""

    seeds: Ints
    wins: NDArray[np.float64]
    truncated: Ints
    sides: NDArray[Any]
    seats: NDArray[Any]


def pair_seeds(seed: int, pairs: range) -> Ints:
    return np.array([branch(seed, pair) & _MATCH_SEEDS for pair in pairs], np.int64)


def _shares_done(duplicates: DuplicateTables) -> NDArray[np.float64]:
    """Of each match, as well as its score can tell."""
    tables = duplicates.tables
    points_left = np.maximum(tables["rules"]["target"] - tables["scores"].max(axis=1), 0)
    hands = tables["hand_number"]
    return np.where(duplicates.over, 1, hands / (hands + 1 + points_left / _POINTS_A_HAND))


def play_pairs(
    agents: Sequence[Agent],
    rules: Rules,
    seed: int,
    pairs: int,
    workers: int | None = None,
    sink: MatchSink | None = None,
    progress: Progress | None = None,
    sprt: Hypotheses | None = None,
) -> Iterator[PairResults]:
    """The results, a chunk at a time and in order. `sink` gets each match as soon as it ends."""

    def play(chunk: range, stop: Event) -> PairResults:
        seeds, tables = pair_seeds(seed, chunk), blank_tables(2 * len(chunk), rules)
        start_matches(tables, seeds.repeat(2))
        duplicates = DuplicateTables(agents, tables, chunk, one_hand=False, logged=bool(sink))
        done = np.zeros(len(tables))
        for hands in duplicates.play(stop):
            before, done = done, np.maximum(done, _shares_done(duplicates))
            if sink:
                for row in np.flatnonzero(duplicates.over & (before < 1)).tolist():
                    number = 2 * chunk.start + row
                    sink(number, int(seeds[row >> 1]), row & 1, duplicates.actions[row])
            if progress:
                progress(float((done - before).sum() / 2), hands)
        winners = tables["winner"].reshape(-1, 2)
        wins = np.where(winners == NOBODY, 0.5, winners == [0, 1]).mean(axis=1)
        truncated = (winners == NOBODY).sum(axis=1)
        return PairResults(seeds, wins, truncated, duplicates.sides, duplicates.seats)

    chunks = chunks_of(whole_number("pairs", pairs, 1, MAX_PAIRS), _PAIRS_A_CHUNK, agents)
    counts = score_counts(np.empty(0))
    with closing(in_order(play, chunks, workers)) as results:
        for played in results:
            yield played
            counts += score_counts(played.wins)
            if sprt and sequential_test(counts, *sprt).accepted:
                return


def seat_names(agents: Sequence[Agent]) -> list[list[str]]:
    return [[agent.name_at(0), agent.name_at(2)] for agent in agents]


def summarise(
    agents: Sequence[Agent],
    rules: Rules,
    seed: int,
    chunks: Sequence[PairResults],
    sprt: Hypotheses | None = None,
) -> Evaluation:
    columns = zip(*(vars(chunk).values() for chunk in chunks), strict=True)
    played = PairResults(*map(np.concatenate, columns))
    points, hands = played.sides["points"], played.sides["hands"][:, 0]
    lead = points[:, 0] - points[:, 1]
    by_pair = zip(*(x.tolist() for x in (played.seeds, played.wins, lead, hands)), strict=True)
    return Evaluation(
        a=agents[0].name,
        b=agents[1].name,
        rules=str(rules),
        seed=seed,
        matches=2 * len(lead),
        truncated=int(played.truncated.sum()),
        win_rate=float(played.wins.mean()),
        win_rate_ci=win_interval(played.wins),
        points_per_hand=float(lead.sum() / hands.sum()),
        points_per_hand_ci=ratio_interval(lead.astype(float), hands.astype(float)),
        hands_per_match=float(hands.mean() / 2),
        sides=side_statistics(played.sides),
        seats=seat_statistics(played.seats, seat_names(agents)),
        sprt=sequential_test(score_counts(played.wins), *sprt) if sprt else None,
        pair_results=tuple(
            dict(zip(("seed", "score", "points", "hands"), pair, strict=True)) for pair in by_pair
        ),
    )


@contextmanager
def loaded(names: Sequence[str | Agent]) -> Iterator[list[Agent]]:
    """The agents, closed afterwards. One that came ready-made is its owner's to close."""
    with ExitStack() as ours_to_close:
        yield [
            name if isinstance(name, Agent) else ours_to_close.enter_context(load_agent(name))
            for name in names
        ]


def evaluate(
    a: str | Agent,
    b: str | Agent,
    *,
    pairs: int = 200,
    seed: int = 0,
    rules: Rules | str | None = None,
    workers: int | None = None,
    sprt: Hypotheses | None = None,
) -> Evaluation:
    """Play `pairs` duplicate pairs of matches. The result does not depend on `workers`.

    With `sprt=(elo0, elo1)`, stop as soon as it is clear which is nearer to A's gain in Elo.
    """
    rules, seed = as_rules(rules), check_seed(seed)
    sprt = None if sprt is None else check_hypotheses(sprt)
    with loaded([a, b]) as agents:
        chunks = list(play_pairs(agents, rules, seed, pairs, workers, sprt=sprt))
        return summarise(agents, rules, seed, chunks, sprt)
