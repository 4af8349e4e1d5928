"""The matches that training plays: their scores, and the next hand of each."""

import numpy as np
import torch
from torch import Tensor

from spades_env._core.deal import next_hand, open_bidding, start_match
from spades_env._core.layout import (
    NOBODY,
    TABLE,
    Ints,
    Tables,
    blank_tables,
    pack_rules,
    unpack_rules,
)
from spades_env.agents.neural.tensor_file import Tensors, part
from spades_env.errors import SpadesError
from spades_env.rules import FIELDS, Rules
from spades_env.training.config import Config
from spades_env.training.device.kernel import device_kernel, field, tables_array, tables_tensor
from spades_env.training.rule_mix import RuleMix

_MIDWAY_STARTS = 0.3  # so that lopsided scores and last hands are met often
# With the rules, all that the next hand takes from the last. Stored by name, not by layout.
_CARRIED = ("seed", "hand_number", "dealer", "scores", "bags", "match_over")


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


def _restored(saved: Tensors) -> Tables:
    """A rule that is newer than the checkpoint is at its default."""
    tables = blank_tables(len(saved["seed"]), Rules())
    tables["winner"] = tables["viewer"] = NOBODY
    for name in _CARRIED:
        tables[name] = saved[name]
    for name, values in part(saved, "rules.").items():
        tables["rules"][name] = values
    return tables


def check_matches(saved: Tensors, config: Config) -> Tensors:
    """`saved`, if kernels can safely play on from it."""
    tables = _restored(saved)
    for packed in set(tables["rules"].tolist()):
        if pack_rules(unpack_rules(packed)) != packed:
            raise SpadesError("its matches have unknown rules")
    if len(tables) != config.hands_per_iteration or (tables["bags"] < 0).any():
        raise SpadesError("its matches do not fit its settings")
    return saved


class Matches:
    """Matches that run on from one iteration to the next, a hand at a time."""

    def __init__(self, config: Config, device: torch.device, saved: Tensors | None = None) -> None:
        self._size, self._device, self._rules = config.hands_per_iteration, device, RuleMix(config)
        self._tables = tables_tensor(_restored(saved), device) if saved else None

    def deal(self, rng: np.random.Generator) -> Tensor:
        """The tables, each at the start of a hand. The caller plays the hands out."""
        if self._tables is None:
            self._tables = self._new(self._size, 1, rng)
        else:
            _deal_next(self._size, self._tables)
            over = field(self._tables, "match_over").nonzero()[:, 0]
            self._tables[over] = self._new(len(over), _MIDWAY_STARTS, rng)
        return self._tables

    def state(self) -> Tensors:
        """For a checkpoint, once the hands have been played out."""
        assert self._tables is not None
        tables = tables_array(self._tables)
        rules = {f"rules.{name}": tables["rules"][name].copy() for name in FIELDS}
        return rules | {name: tables[name].copy() for name in _CARRIED}

    def _new(self, size: int, midway_share: float, rng: np.random.Generator) -> Tensor:
        blank = np.zeros(size, TABLE)
        blank["rules"] = self._rules.draw(size, rng)
        rules, midway = blank["rules"][:, None], rng.random((size, 1)) < midway_share
        scores = rules["target"] * rng.random((size, 1)) ** 0.6
        scores = scores - rng.exponential(60, (size, 2)) + rng.normal(0, 40, (size, 2))
        scores = scores.clip(rules["losing_score"] + 1, rules["target"] - 1).astype(np.int64)
        bags = (rng.random((size, 2)) * rules["bag_limit"]).astype(np.int64) * rules["bag_penalty"]
        rules["first_hand_bids_itself"][midway] = False  # that hand is behind them
        # Negative, so that no evaluation can be dealt a match that training saw.
        seeds = -1 - rng.integers(2**62, size=size)
        tables, starts = tables_tensor(blank, self._device), (seeds, scores * midway, bags * midway)
        _start(size, tables, *(torch.tensor(column, device=self._device) for column in starts))
        return tables
