"""Duplicate matches: each set of deals is played twice, with the sides swapped."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from spades_env._core.deal import next_hand, start_matches
from spades_env._core.jit import kernel
from spades_env._core.layout import HAND_OVER, NOBODY, Ints, Tables, blank_tables
from spades_env._core.rng import branch
from spades_env.agents.arena.statistics import Interval, ratio_interval, win_interval
from spades_env.agents.arena.tally import TALLY, add_hand, rates
from spades_env.agents.base import Agent
from spades_env.agents.names import load_agent
from spades_env.agents.seating import let_move
from spades_env.errors import whole_number
from spades_env.rules import Rules, as_rules
from spades_env.start import check_seed
from spades_env.threads import usable_cores

MAX_PAIRS = 1_000_000
# Fixed, because a network's rounding can depend on its batch: the workers must not change that.
_PAIRS_A_CHUNK = 50
_MATCH_SEEDS = (1 << 53) - 1  # exact in any JSON reader; training's seeds are negative

# Given the match's number, its seed, the side that A held, and the actions.
MatchSink = Callable[[int, int, int, list[int]], object]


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
    sides: dict[str, dict[str, float | None]]


@dataclass(frozen=True)
class PairResults:
    """By pair: A's share of the two wins, the matches truncated, and A's and B's tallies."""

    wins: NDArray[np.float64]
    truncated: Ints
    tallies: NDArray[Any]


@kernel
def _deal_on(tables: Tables, tallies: NDArray[Any], movers: Ints) -> None:
    """Count and follow finished hands. `movers` gets 0 for A, 1 for B, -1 for a finished match."""
    for match in range(len(tables)):
        table, a_side = tables[match], match & 1
        if movers[match] == NOBODY:
            continue
        if table.phase == HAND_OVER:
            for side in range(2):
                add_hand(tallies[match >> 1, side ^ a_side], table, side)
            if table.match_over:
                movers[match] = NOBODY
                continue
            next_hand(table)
        movers[match] = (table.turn & 1) ^ a_side


def _play_chunk(
    agents: list[Agent], rules: Rules, seed: int, pairs: range, sink: MatchSink | None, stop: Event
) -> PairResults:
    seeds = np.repeat([branch(seed, pair) & _MATCH_SEEDS for pair in pairs], 2)
    tables = blank_tables(len(seeds), rules)
    start_matches(tables, seeds)
    tallies, movers = np.zeros((len(pairs), 2), TALLY), np.zeros(len(seeds), np.int64)
    logs: list[list[int]] = [[] for _ in seeds]
    while movers.max() != NOBODY and not stop.is_set():
        for mover, agent in enumerate(agents):
            _deal_on(tables, tallies, movers)
            rows = np.flatnonzero(movers == mover)
            if len(rows):
                actions = let_move(agent, tables, rows)
                if sink:
                    for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
                        logs[row].append(action)
    if sink and not stop.is_set():
        for match, log in enumerate(logs):
            sink(2 * pairs.start + match, int(seeds[match]), match & 1, log)
    winners = tables["winner"].reshape(-1, 2)
    wins = np.where(winners == NOBODY, 0.5, winners == [0, 1]).mean(axis=1)
    return PairResults(wins, (winners == NOBODY).sum(axis=1), tallies)


def play_pairs(
    agents: list[Agent],
    rules: Rules,
    seed: int,
    pairs: int,
    workers: int | None = None,
    sink: MatchSink | None = None,
    progress: Callable[[int], object] | None = None,
) -> PairResults:
    """Play the pairs on threads. `progress` is told how many more are done."""
    pairs = whole_number("pairs", pairs, 1, MAX_PAIRS)
    workers = usable_cores() if workers is None else whole_number("workers", workers, 1, 1024)
    size = min(_PAIRS_A_CHUNK, -(-pairs // 2))
    stop = Event()

    def play(first: int) -> PairResults:
        chunk = range(first, min(first + size, pairs))
        try:
            played = _play_chunk(agents, rules, seed, chunk, sink, stop)
        except BaseException:
            stop.set()
            raise
        if progress:
            progress(len(chunk))
        return played

    with threadpool_limits(1, "blas"), ThreadPoolExecutor(workers) as pool:
        try:
            chunks = list(pool.map(play, range(0, pairs, size)))
        finally:
            stop.set()
    return PairResults(
        np.concatenate([chunk.wins for chunk in chunks]),
        np.concatenate([chunk.truncated for chunk in chunks]),
        np.concatenate([chunk.tallies for chunk in chunks]),
    )


def summarise(agents: list[Agent], rules: Rules, seed: int, played: PairResults) -> Evaluation:
    ours, theirs = played.tallies[:, 0], played.tallies[:, 1]
    lead, hands = (ours["points"] - theirs["points"]).astype(float), ours["hands"].astype(float)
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
        points_per_hand_ci=ratio_interval(lead, hands),
        hands_per_match=float(hands.mean() / 2),
        sides={"a": rates(ours), "b": rates(theirs)},
    )


def evaluate(
    a: str | Agent,
    b: str | Agent,
    *,
    pairs: int = 200,
    seed: int = 0,
    rules: Rules | str | None = None,
    workers: int | None = None,
) -> Evaluation:
    """Play `pairs` duplicate pairs of matches. The result does not depend on `workers`."""
    rules, seed = as_rules(rules), check_seed(seed)
    with ExitStack() as ours_to_close:
        agents = [
            side if isinstance(side, Agent) else ours_to_close.enter_context(load_agent(side))
            for side in (a, b)
        ]
        return summarise(agents, rules, seed, play_pairs(agents, rules, seed, pairs, workers))
