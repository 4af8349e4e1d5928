"""The scores at which hands are played, sampled from whole matches."""

from dataclasses import dataclass
from threading import Event

import numpy as np

from spades_env._core.copies import copy_tables
from spades_env._core.deal import next_hand, open_bidding, shuffle, start_matches
from spades_env._core.jit import kernel
from spades_env._core.layout import Ints, Tables, blank_tables
from spades_env._core.rng import branch, pick
from spades_env.agents.arena.tables import DuplicateTables, Progress
from spades_env.agents.base import Agent
from spades_env.rules import Rules

_SCORE_STREAM = -3  # of a deal's seed; `_core/deal.py` has the others


@kernel
def _next_hands(tables: Tables) -> None:
    for index in range(len(tables)):
        next_hand(tables[index])


@kernel
def _deal_at(starts: Tables, seeds: Ints, tables: Tables, sources: Ints) -> None:
    for index in range(len(tables)):
        tables[index] = starts[pick(branch(seeds[index], _SCORE_STREAM), len(starts))]
        table = tables[index]
        sources[index], table.seed = table.seed, seeds[index]
        shuffle(table, branch(table.seed, table.hand_number))
        open_bidding(table)


@dataclass(frozen=True)
class Scores:
    """The start of every hand of some matches: its score, bags, dealer and number."""

    starts: Tables
    hands_per_match: float

    @classmethod
    def of_self_play(
        cls, agent: Agent, rules: Rules, seeds: Ints, stop: Event, progress: Progress | None = None
    ) -> "Scores":
        tables, starts = blank_tables(len(seeds), rules), []
        start_matches(tables, seeds)
        while len(tables) and not stop.is_set():
            starts.append(copy_tables(tables))
            one_hand = DuplicateTables(
                [agent, agent], tables, range(len(tables)), one_hand=True, logged=False
            )
            for hands in one_hand.play(stop):
                if progress:
                    progress(0, hands)
            tables = tables.compress(tables["match_over"] == 0)
            _next_hands(tables)
        return cls(np.concatenate(starts), sum(map(len, starts)) / len(seeds))

    def deal(self, seeds: Ints) -> tuple[Tables, Ints]:
        """For each seed, new cards at one of the scores, and the seed of the match that had it."""
        tables, sources = np.empty(len(seeds), self.starts.dtype), np.empty_like(seeds)
        _deal_at(self.starts, seeds, tables, sources)
        return tables, sources
