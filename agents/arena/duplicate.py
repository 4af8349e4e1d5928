"""Duplicate matches: each set of deals is played twice, with the sides swapped."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from threading import Event
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spades_env._core.deal import start_matches
from spades_env._core.layout import NOBODY, Ints, blank_tables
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
_Match = tuple[int, int, list[str], list[int]]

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
    version: str | None = None  # Both are None in a result that an earlier release pickled.
    agents: AgentDetails | None = field(default=None, repr=False)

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

    def _repr_html_(self) -> str:
        title = f"{self.a} against {self.b}: {self.matches} matches, {self.rules}, seed {self.seed}"
        cells = {
            "score" if self.truncated else "wins": share_text(self.win_rate, self.win_rate_ci),
            "lead per hand": signed_text(self.points_per_hand, self.points_per_hand_ci),
            "hands per match": f"{self.hands_per_match:.1f}",
        }
        if self.truncated:
            cells["matches with no winner"] = str(self.truncated)
        if self.sprt:
            cells["sequential test"] = self.sprt.accepted or "undecided"
        return html_table(title, list(cells), [list(cells.values())])


class Pairing(NamedTuple):
    """Two sides, and the matches that they are to play."""

    sides: Sequence[Agent]
    rules: Rules
    seed: int
    seed_offset: int = 0  # added to the seed of each pair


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
    executor: Executor | None = None,
) -> Evaluation:
    """Play duplicate matches between two agents.

    Args:
        a: An agent, or its name. It plays both seats of a side.
        b: Its opponent.
        pairs: How many pairs of matches to play, or with `sprt` the most to play.
        seed: Fixes the deals and the agents' random choices.
        rules: The rules, or their spelling. The default is `classic`.
        workers: How many cores to use, by default all. The result is the same. A search runs in
            processes, and so does your own Python bot if this is given. With `executor`, it is
            how many tasks to keep submitted, 64 by default.
        sprt: Two gains in Elo. Play stops as soon as it is clear which is nearer to A's.
        executor: Plays the matches, such as on a cluster. It is left running.

    Returns:
        A's wins and lead with their 95% intervals, and each side's statistics.

    Raises:
        SpadesError: An argument is invalid.
        AgentError: An agent could not be loaded, or failed to make a legal move, or the
            executor failed.
    """
    rules, seed = as_rules(rules), check_seed(seed)
    sprt = None if sprt is None else check_hypotheses(sprt)
    with loaded_agents([a, b]) as agents:
        chunks = list(play_pairs(agents, rules, seed, pairs, workers, sprt=sprt, executor=executor))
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
    executor: Executor | None = None,
) -> Iterator[PairResults]:
    """Yield the results a chunk at a time, in order. `on_match` is called for each match."""
    pairings = [Pairing(agents, rules, seed)]
    chunks = _chunks_of(pairings, pairs)
    counts = score_counts(np.empty(0))
    with closing(_play_chunks(pairings, chunks, workers, executor, progress, on_match)) as results:
        for played in results:
            yield played
            counts += _counts_for_test(played.scores, played.truncated)
            if sprt and sequential_test(counts, *sprt).accepted:
                return


def play_pairings(
    pairings: Sequence[Pairing],
    pairs: int,
    workers: int | None,
    executor: Executor | None,
    progress: ProgressCallback = ignore_progress,
) -> Iterator[Evaluation]:
    """Yield each pairing's result in order. No worker waits for the others between pairings."""
    chunks = _chunks_of(pairings, pairs)
    with closing(_play_chunks(pairings, chunks, workers, executor, progress, None)) as results:
        for pairing, own_chunks in zip(pairings, chunks, strict=True):
            played = list(islice(results, len(own_chunks)))
            yield summarise_pairs(pairing.sides, pairing.rules, pairing.seed, played)


def _chunks_of(pairings: Sequence[Pairing], pairs: int) -> list[list[range]]:
    pairs = whole_number("pairs", pairs, 1, MAX_PAIRS)
    return [split_into_chunks(pairs, _PAIRS_PER_CHUNK, pairing.sides) for pairing in pairings]


def _play_chunks(
    pairings: Sequence[Pairing],
    chunks: Sequence[Sequence[range]],
    workers: int | None,
    executor: Executor | None,
    progress: ProgressCallback,
    on_match: MatchCallback | None,
) -> Generator[PairResults, None, None]:
    def report(pairs: float, hands: int, matches: list[_Match]) -> None:
        if on_match:
            for match in matches:
                on_match(*match)
        progress(pairs, hands)

    jobs = [(number, chunk) for number, own in enumerate(chunks) for chunk in own]
    agents = list({id(side): side for pairing in pairings for side in pairing.sides}.values())
    work = partial(_play_chunk, pairings, bool(on_match))
    return map_chunks(work, jobs, agents, report, workers, executor)


def _play_chunk(
    pairings: Sequence[Pairing],
    logged: bool,
    job: tuple[int, range],
    stop: Event,
    report: Callable[[float, int, list[_Match]], object],
) -> PairResults:
    (agents, rules, seed, seed_offset), chunk = pairings[job[0]], job[1]
    seeds, tables = pair_seeds(seed, chunk) + seed_offset, blank_tables(2 * len(chunk), rules)
    start_matches(tables, seeds.repeat(2))
    duplicates = DuplicateTables(agents, tables, chunk, one_hand=False, logged=logged)
    done = np.zeros(len(tables))
    for hands in duplicates.play(stop):
        before, done = done, np.maximum(done, _estimate_share_done(duplicates))
        matches = []
        if logged:
            for row in np.flatnonzero(duplicates.over & (before < 1)).tolist():
                number = 2 * chunk.start + row
                players = [agents[(seat ^ row) & 1].name_at(seat) for seat in range(4)]
                matches.append((number, int(seeds[row >> 1]), players, duplicates.actions[row]))
        report(float((done - before).sum() / 2), hands, matches)
    winners = tables["winner"].reshape(-1, 2)
    scores = np.where(winners == NOBODY, 0.5, winners == [0, 1]).mean(axis=1)
    truncated = (winners == NOBODY).sum(axis=1)
    return PairResults(seeds, scores, truncated, duplicates.sides, duplicates.seats)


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
        version=package_version(),
        agents=agent_details(agents),
    )
