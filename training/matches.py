"""The matches that training plays: their rules, their scores, and the next hand of each."""

from dataclasses import replace
from typing import Any

import numpy as np

from spades_env._core.deal import next_hand, open_bidding, start_match
from spades_env._core.jit import kernel
from spades_env._core.layout import NO_FLOOR, TABLE, Tables, pack_rules
from spades_env.agents.neural.model import COVERED, Coverage
from spades_env.rules import Rules
from spades_env.training.config import Config

# What `house_rules` draws from. Each option is changed with the chance below.
_HOUSE_OPTIONS: dict[str, list[Any]] = {
    "target": [100, 200, 250, 300, 300, 500, 1000],
    "losing_score": [None, -100, -200, -500],
    "deck": ["standard", "jokers", "jjdd"],
    "blind_nil": [False, True],
    "bag_penalty": [False, True],
    "trump_first_trick": [False, True],
    "forced_lead_breaks": [False, True],
    "lead_spades_anytime": [False, True],
    "min_team_bid": [0, 1, 2, 3, 4, 4, 4, 4, 5, 6, 7],
    "nil_exchange": [0, 1, 1, 2, 3],
    "blind_nil_exchange": [0, 1, 2, 2, 3],
    "nil_tricks_help": [False, True],
    "ten_for_200": [False, True],
}
_CHANGE_CHANCE = 0.35
_MIDWAY_STARTS = 0.3  # so that lopsided scores and last hands are met often


def coverage(config: Config, earlier: Coverage) -> Coverage:
    """The rules that a model has met after this run."""
    presets = [Rules.parse(spelling) for spelling in config.rules]
    met = {}
    for name in COVERED:
        values = [*earlier.get(name, []), *(getattr(rules, name) for rules in presets)]
        values += _HOUSE_OPTIONS.get(name, []) if config.house_rules else []
        met[name] = list(dict.fromkeys(values))
    return met


@kernel
def _deal_next(tables: Tables) -> None:
    for index in range(len(tables)):
        if not tables[index].match_over:
            next_hand(tables[index])


class Matches:
    """Matches that run on from one iteration to the next, a hand at a time."""

    def __init__(self, config: Config, rng: np.random.Generator) -> None:
        self._config, self._rng = config, rng
        self._presets = [Rules.parse(spelling) for spelling in config.rules]
        self._shares = np.array(list(config.rules.values())) / sum(config.rules.values())
        self._tables = np.zeros(config.hands_per_iteration, TABLE)
        for row in range(len(self._tables)):
            self._start(row, midway=True)
        self._dealt = True

    def deal(self) -> Tables:
        """The tables, each at the first bid of a hand. The caller plays the hands out."""
        if not self._dealt:
            _deal_next(self._tables)
            for row in np.flatnonzero(self._tables["match_over"]).tolist():
                self._start(row, midway=self._rng.random() < _MIDWAY_STARTS)
        self._dealt = False
        return self._tables

    def _draw_rules(self) -> Rules:
        rng = self._rng
        rules = self._presets[rng.choice(len(self._presets), p=self._shares)]
        if rng.random() >= self._config.house_rules:
            return rules
        changes = {
            name: values[rng.integers(len(values))]
            for name, values in _HOUSE_OPTIONS.items()
            if rng.random() < _CHANGE_CHANCE and (name != "min_team_bid" or rules.bidding == "free")
        }
        return replace(rules, **changes)

    def _start(self, row: int, midway: bool) -> None:
        rng, rules = self._rng, self._draw_rules()
        self._tables["rules"][row] = pack_rules(rules)
        table = self._tables[row]
        # Negative, so that no evaluation can be dealt a match that training saw.
        start_match(table, -1 - int(rng.integers(2**62)))
        if midway:
            scores = (
                rules.target * rng.random() ** 0.6 - rng.exponential(60, 2) + rng.normal(0, 40, 2)
            )
            table["scores"] = scores.clip((rules.losing_score or NO_FLOOR) + 1, rules.target - 1)
            table["bags"] = rng.integers(10, size=2) * rules.bag_penalty
            open_bidding(table)
