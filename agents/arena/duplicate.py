"""Duplicate matches: each set of deals is played twice, with the sides swapped."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from threading import Event
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spades_env._core.deal import start_matches
from spades_env._core.layout import NOBODY, Ints, blank_tables
from spades_env.agents.arena.play_counts import Rates, rates_by_seat, rates_by_side
from spades_env.agents.arena.runner import (
    MAX_PAIRS,
    DuplicateTables,
    ProgressCallback,
    ignore_progress,
    loaded_agents,
    pair_seeds,
)
from spades_env.agents.arena.workers import map_on_threads, split_into_chunks
from spades_env.agents.base import Agent
from spades_env.agents.statistics import (
    Doubles,
    Hypotheses,
    Interval,
    SequentialTest,
    check_hypotheses,
    ratio_interval,
    score_counts,
    sequential_test,
    win_interval,
)
from spades_env.errors import whole_number
from spades_env.game_start import check_seed
from spades_env.pickling import Picklable
from spades_env.rules import Rules, as_rules

# It is called with a finished match's number, its seed, each seat's name, and its actions.
MatchCallback = Callable[[int, int, list[str], list[int]], object]

_PAIRS_PER_CHUNK = 50
_POINTS_PER_HAND = 50  # a rough figure, for the progress bar


@dataclass(frozen=True)
class Evaluation(Picklable):
    """The result of duplicate matches, from A's side. docs/evaluation.md describes each field."""

    a: str
    b: str
    rules: str
    seed: int
    matches: int
    truncated: int  # matches that `max_hands` stopped with no winner
    win_rate: float | None  # A truncated match counts half. It is None if all were truncated.
    win_rate_ci: Interval | None
    points_per_hand: float  # A's points less B's
    points_per_hand_ci: Interval | None
    hands_per_match: float
    sides: dict[str, Rates]
    seats: dict[str, list[dict[str, Any]]] | None  # None only in a result that release 0.1 made
    sprt: SequentialTest | None
    pair_results: tuple[dict[str, float], ...] = field(repr=False)

    @property
    def won(self) -> int:
        """The number of matches that A won."""
        if self.win_rate is None:
            return 0
        return round(self.win_rate * self.matches - self.truncated / 2)

    @property
    def lost(self) -> int:
        """The number of matches that B won."""
        return self.matches - self.truncated - self.won


class PairResults(NamedTuple):
    """Some pairs of matches. Each array has a row for each pair."""

    seeds: Ints
    scores: Doubles  # A's share of the two wins
    truncated: Ints
    sides: NDArray[Any]  # as in `DuplicateTables`
    seats: NDArray[Any]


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
    """Play duplicate matches between two agents.

    Args:
        a: An agent, or its name. It plays both seats of a side.
        b: Its opponent.
        pairs: How many pairs of matches to play, or with `sprt` the most to play.
        seed: Fixes the deals and the agents' random choices.
        rules: The rules, or their spelling. The default is `classic`.
        workers: How many threads to use, by default one for each core. The result is the same.
        sprt: Two gains in Elo. Play stops as soon as it is clear which is nearer to A's.

    Returns:
        A's wins and lead with their 95% intervals, and each side's statistics.

    Raises:
        SpadesError: An argument is invalid.
        AgentError: An agent could not be loaded, or failed to make a legal move.
    """
    rules, seed = as_rules(rules), check_seed(seed)
    sprt = None if sprt is None else check_hypotheses(sprt)
    with loaded_agents([a, b]) as agents:
        chunks = list(play_pairs(agents, rules, seed, pairs, workers, sprt=sprt))
        return summarise_pairs(agents, rules, seed, chunks, sprt)


def play_pairs(
    agents: Sequence[Agent],
    rules: Rules,
    seed: int,
    pairs: int,
    workers: int | None = None,
    on_match: MatchCallback | None = None,
    progress: ProgressCallback = ignore_progress,
    sprt: Hypotheses | None = None,
) -> Iterator[PairResults]:
    """Yield the results a chunk at a time, in order. `on_match` is called as each match ends."""

    def play(chunk: range, stop: Event) -> PairResults:
        seeds, tables = pair_seeds(seed, chunk), blank_tables(2 * len(chunk), rules)
        start_matches(tables, seeds.repeat(2))
        duplicates = DuplicateTables(agents, tables, chunk, one_hand=False, logged=bool(on_match))
        done = np.zeros(len(tables))
        for hands in duplicates.play(stop):
            before, done = done, np.maximum(done, _estimate_share_done(duplicates))
            if on_match:
                for row in np.flatnonzero(duplicates.over & (before < 1)).tolist():
                    number = 2 * chunk.start + row
                    players = [agents[(seat ^ row) & 1].name_at(seat) for seat in range(4)]
                    on_match(number, int(seeds[row >> 1]), players, duplicates.actions[row])
            progress(float((done - before).sum() / 2), hands)
        winners = tables["winner"].reshape(-1, 2)
        scores = np.where(winners == NOBODY, 0.5, winners == [0, 1]).mean(axis=1)
        truncated = (winners == NOBODY).sum(axis=1)
        return PairResults(seeds, scores, truncated, duplicates.sides, duplicates.seats)

    pairs = whole_number("pairs", pairs, 1, MAX_PAIRS)
    chunks = split_into_chunks(pairs, _PAIRS_PER_CHUNK, agents)
    counts = score_counts(np.empty(0))
    with closing(map_on_threads(play, chunks, workers)) as results:
        for played in results:
            yield played
            counts += _counts_for_test(played.scores, played.truncated)
            if sprt and sequential_test(counts, *sprt).accepted:
                return


def _counts_for_test(scores: Doubles, truncated: Ints) -> NDArray[np.int64]:
    """A pair with no winner scores a half whoever is stronger, so it is no evidence of a tie."""
    return score_counts(scores[truncated < 2])


def _estimate_share_done(duplicates: DuplicateTables) -> Doubles:
    """How much of each match has been played, judging by its score."""
    tables = duplicates.tables
    points_left = np.maximum(tables["rules"]["target"] - tables["scores"].max(axis=1), 0)
    hands = tables["hand_number"]
    return np.where(duplicates.over, 1, hands / (hands + 1 + points_left / _POINTS_PER_HAND))


def summarise_pairs(
    agents: Sequence[Agent],
    rules: Rules,
    seed: int,
    chunks: Sequence[PairResults],
    sprt: Hypotheses | None = None,
) -> Evaluation:
    seeds, scores, truncated, sides, seats = map(np.concatenate, zip(*chunks, strict=True))
    leads, hands = sides["points"][:, 0] - sides["points"][:, 1], sides["hands"][:, 0]
    by_pair = zip(seeds.tolist(), scores.tolist(), leads.tolist(), hands.tolist(), strict=True)
    had_winner, counts = (truncated < 2).any(), _counts_for_test(scores, truncated)
    return Evaluation(
        a=agents[0].name,
        b=agents[1].name,
        rules=str(rules),
        seed=seed,
        matches=2 * len(seeds),
        truncated=int(truncated.sum()),
        win_rate=float(scores.mean()) if had_winner else None,
        win_rate_ci=win_interval(scores) if had_winner else None,
        points_per_hand=float(leads.sum() / hands.sum()),
        points_per_hand_ci=ratio_interval(leads.astype(float), hands.astype(float)),
        hands_per_match=float(hands.mean() / 2),
        sides=rates_by_side(sides),
        seats=rates_by_seat(seats, agents),
        sprt=sequential_test(counts, *sprt) if sprt else None,
        pair_results=tuple(
            dict(zip(("seed", "score", "points", "hands"), pair, strict=True)) for pair in by_pair
        ),
    )
