"""The matches that training plays: their rules, their scores, and the next hand of each."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from spades_env._core.deal import next_hand, open_bidding, start_match
from spades_env._core.layout import FREE, RULES, TABLE, Ints, Tables, pack_rules
from spades_env.agents.neural.model import COVERED, Coverage
from spades_env.rules import Rules
from spades_env.training.config import Config
from spades_env.training.device.kernel import device_kernel, field, tables_tensor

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


@device_kernel(tables=TABLE)
def _deal_next(first: int, last: int, tables: Tables) -> None:
    for index in range(first, last):
        if not tables[index].match_over:
            next_hand(tables[index])


@device_kernel(tables=TABLE)
def _start(first: int, last: int, tables: Tables, seeds: Ints, scores: Ints, bags: Ints) -> None:
    for index in range(first, last):
        table = tables[index]
        start_match(table, seeds[index])
        for side in range(2):
            table.scores[side], table.bags[side] = scores[index, side], bags[index, side]
        open_bidding(table)


def _packed(rules: list[Rules]) -> NDArray[Any]:
    return np.array([pack_rules(each) for each in rules], RULES)


class Matches:
    """Matches that run on from one iteration to the next, a hand at a time."""

    def __init__(self, config: Config, rng: np.random.Generator, device: torch.device) -> None:
        self._config, self._rng, self._device = config, rng, device
        self._presets = _packed([Rules.parse(spelling) for spelling in config.rules])
        self._shares = np.array(list(config.rules.values())) / sum(config.rules.values())
        self._options = {
            name: _packed([Rules(**{name: value}) for value in values])[name]
            for name, values in _HOUSE_OPTIONS.items()
        }
        self._tables = self._new(config.hands_per_iteration, midway_share=1)
        self._dealt = True

    def deal(self) -> Tensor:
        """The tables, each at the first bid of a hand. The caller plays the hands out."""
        if not self._dealt:
            _deal_next(len(self._tables), self._tables)
            over = field(self._tables, "match_over").nonzero()[:, 0]
            self._tables[over] = self._new(len(over), _MIDWAY_STARTS)
        self._dealt = False
        return self._tables

    def _draw_rules(self, size: int) -> NDArray[Any]:
        rng = self._rng
        rules = self._presets[rng.choice(len(self._presets), size, p=self._shares)]
        at_home = rng.random(size) < self._config.house_rules
        for name, values in self._options.items():
            changed = at_home & (rng.random(size) < _CHANGE_CHANCE)
            if name == "min_team_bid":
                changed &= rules["bidding"] == FREE
            rules[name][changed] = rng.choice(values, changed.sum())
        return rules

    def _new(self, size: int, midway_share: float) -> Tensor:
        rng, blank = self._rng, np.zeros(size, TABLE)
        blank["rules"] = self._draw_rules(size)
        rules, midway = blank["rules"][:, None], rng.random((size, 1)) < midway_share
        scores = rules["target"] * rng.random((size, 1)) ** 0.6
        scores = scores - rng.exponential(60, (size, 2)) + rng.normal(0, 40, (size, 2))
        scores = scores.clip(rules["losing_score"] + 1, rules["target"] - 1).astype(np.int64)
        bags = rng.integers(10, size=(size, 2)) * rules["bag_penalty"]
        # Negative, so that no evaluation can be dealt a match that training saw.
        seeds = -1 - rng.integers(2**62, size=size)
        tables, starts = tables_tensor(blank, self._device), (seeds, scores * midway, bags * midway)
        _start(size, tables, *(torch.tensor(column, device=self._device) for column in starts))
        return tables
