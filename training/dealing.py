"""The matches that training plays: their rules, starting scores, deals and seats."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from spades_env._core.deal import next_hand, open_bidding, start_match
from spades_env._core.layout import (
    FREE,
    NOBODY,
    RULES,
    TABLE,
    Ints,
    Tables,
    blank_tables,
    pack_rules,
    unpack_rules,
)
from spades_env.agents.neural.model import COVERED, Coverage
from spades_env.agents.neural.tensor_file import Tensors, with_prefix
from spades_env.errors import SpadesError
from spades_env.past_hands import PastHands
from spades_env.rules import FIELDS, Rules
from spades_env.training.config import Config
from spades_env.training.devices import device_kernel, table_field, tables_array, tables_tensor

# The values that `house_rules` and `rare_rules` draw from. The order of these tables decides what
# a seed draws, so add new rules at the end.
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
_RARE_OPTIONS: dict[str, list[Any]] = {
    "nil": [False, True],
    "nil_points": [50, 50, 60, 100],
    "blind_nil_points": [100, 100, 150, 200],
    "bag_limit": [5, 5, 7, 10],
    "bag_points": [50, 50, 100],
    "overtrick_points": [-10, -1, 0, 1],
    "nil_tricks_score": [False, True],
    "set_penalty": ["bid", "short", "none"],
    "boston": [False, True],
    "first_hand_bids_itself": [False, True],
    "nil_exchange": [0, 4],
    "blind_nil_exchange": [0, 4],
}
_FREE_BIDDING_ONLY = ("min_team_bid", "nil")
_CHANGE_PROB = 0.35  # for each rule, in a match whose rules are varied

# This share of new matches starts at a random score, so that lopsided scores and last hands are
# seen often.
_RANDOM_SCORE_SHARE = 0.3
# Apart from the rules, these are all the fields that the next hand inherits. A checkpoint stores
# them by name, so that the layout of a table is free to change.
_SAVED_FIELDS = ("seed", "hand_number", "dealer", "scores", "bags", "match_over")
_PAST_HANDS = "past_hands."


class TrainingMatches:
    """One match at each table. Every iteration plays one more hand of each.

    Attributes:
        tables: The hands that were last dealt. The caller plays them in place.
        seating: Shape (tables, 4). Who is in each seat, as an index into the pool.
    """

    def __init__(self, config: Config, device: torch.device, saved: Tensors | None = None) -> None:
        """`saved` is a result of `state`, to resume from."""
        self._size, self._device = config.hands_per_iteration, device
        self._rules, self._keeps_seats = _RuleSampler(config), config.partner_per == "match"
        self.tables = tables_tensor(_restore_tables(saved) if saved else np.zeros(0, TABLE), device)
        self.seating = np.array((saved or {}).get("seating", np.zeros((self._size, 4))), np.int64)
        self._is_new = np.zeros(self._size, bool)
        # Only a user's own code can read past hands, and keeping them would slow a GPU down.
        self._past = PastHands(self._size) if config.runs_users_code else None
        if self._past is not None and (hands := with_prefix(saved or {}, _PAST_HANDS)):
            self._past = PastHands.from_arrays(hands)

    def abandon_those_of(self, member: int) -> None:
        """Make the next `deal` replace every match in which this member of the pool has a seat."""
        if len(self.tables):
            has_seat = torch.tensor((self.seating == member).any(axis=1), device=self._device)
            table_field(self.tables, "match_over")[has_seat] = 1

    def deal(self, rng: np.random.Generator) -> Tensor:
        """Deal a hand at every table, replacing finished matches, and return `tables`."""
        if not len(self.tables):
            self.tables, self._is_new[:] = self._new_matches(self._size, 1, rng), True
        else:
            _deal_next_hands(self._size, self.tables)
            over = table_field(self.tables, "match_over") != 0
            self._is_new = over.cpu().numpy()
            self.tables[over] = self._new_matches(int(self._is_new.sum()), _RANDOM_SCORE_SHARE, rng)
        if self._past is not None:
            self._past.clear(self._is_new)
        return self.tables

    def seat(self, seating: Ints) -> None:
        """Seat the hands just dealt. With `partner_per = "match"`, only new matches change."""
        keep = ~self._is_new[:, None] & self._keeps_seats
        self.seating = np.where(keep, self.seating, seating)

    def past_hands(self) -> PastHands | None:
        """Each table's finished hands, or None if nobody in this run can read them."""
        return None if self._past is None else self._past.copy()

    def remember_hands(self) -> None:
        """Call this once the hands have been played."""
        if self._past is not None:
            self._past.append(tables_array(self.tables), np.arange(self._size))

    def state(self) -> Tensors:
        """What a checkpoint stores. Call it only once the hands have been played."""
        tables = tables_array(self.tables)
        state = {f"rules.{name}": tables["rules"][name].copy() for name in FIELDS}
        state |= {name: tables[name].copy() for name in _SAVED_FIELDS}
        if self._keeps_seats:
            state["seating"] = self.seating.copy()
        if self._past is not None:
            state |= {_PAST_HANDS + name: array for name, array in self._past.to_arrays().items()}
        return state

    def _new_matches(self, size: int, midway_share: float, rng: np.random.Generator) -> Tensor:
        """New matches, of which about `midway_share` start at a random score."""
        blank = np.zeros(size, TABLE)
        blank["rules"] = self._rules.draw(size, rng)
        rules, midway = blank["rules"][:, None], rng.random((size, 1)) < midway_share
        scores = rules["target"] * rng.random((size, 1)) ** 0.6
        scores = scores - rng.exponential(60, (size, 2)) + rng.normal(0, 40, (size, 2))
        scores = scores.clip(rules["losing_score"] + 1, rules["target"] - 1).astype(np.int64)
        bags = (rng.random((size, 2)) * rules["bag_limit"]).astype(np.int64) * rules["bag_penalty"]
        rules["first_hand_bids_itself"][midway] = False  # their first hand is already over
        # The seeds are negative, so that no evaluation can be dealt a match that training saw.
        seeds = -1 - rng.integers(2**62, size=size)
        tables, starts = tables_tensor(blank, self._device), (seeds, scores * midway, bags * midway)
        _start(size, tables, *(torch.tensor(column, device=self._device) for column in starts))
        return tables


@device_kernel(tables=TABLE)
def _deal_next_hands(first: int, last: int, tables: Tables) -> None:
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


def _restore_tables(saved: Tensors) -> Tables:
    """The tables of a saved state. A rule that is newer than the checkpoint gets its default."""
    tables = blank_tables(len(saved["seed"]), Rules())
    tables["winner"] = tables["viewer"] = NOBODY
    for name in _SAVED_FIELDS:
        tables[name] = saved[name]
    for name, values in with_prefix(saved, "rules.").items():
        tables["rules"][name] = values
    return tables


def check_saved_matches(saved: Tensors, config: Config) -> None:
    """Raise unless kernels, which check no bounds, can safely play on from a saved state."""
    tables = _restore_tables(saved)
    for packed in set(tables["rules"].tolist()):
        if pack_rules(unpack_rules(packed)) != packed:
            raise SpadesError("its matches have unknown rules")
    if len(tables) != config.hands_per_iteration or (tables["bags"] < 0).any():
        raise SpadesError("its matches do not fit its settings")
    if config.partner_per == "match":
        seating, members = saved["seating"], 1 + len(config.partners | config.opponents)
        if seating.shape != (len(tables), 4) or not np.isin(seating, range(members)).all():
            raise SpadesError("its seats do not fit its settings")
    if hands := with_prefix(saved, _PAST_HANDS):
        counts, stored = hands["counts"], len(hands["dealer"])
        in_range = counts.dtype == np.int64 and ((counts >= 0) & (counts <= stored)).all()
        if not in_range or counts.shape != (len(tables),) or counts.sum() != stored:
            raise SpadesError("its past hands do not fit its matches")
        PastHands.from_arrays(hands)


class _RuleSampler:
    """Draws a preset for each match, and then changes some of its rules at random."""

    def __init__(self, config: Config) -> None:
        self._presets = _packed([Rules.parse(spelling) for spelling in config.rules])
        self._shares = np.array(list(config.rules.values())) / sum(config.rules.values())
        self._variations = [
            (share, {name: _packed_values(name, values) for name, values in options.items()})
            for share, options in _variations(config)
        ]

    def draw(self, size: int, rng: np.random.Generator) -> NDArray[Any]:
        rules = self._presets[rng.choice(len(self._presets), size, p=self._shares)]
        for share, options in self._variations:
            varied = rng.random(size) < share
            for name, values in options.items():
                changed = varied & (rng.random(size) < _CHANGE_PROB)
                if name in _FREE_BIDDING_ONLY:
                    changed &= rules["bidding"] == FREE
                rules[name][changed] = rng.choice(values, changed.sum())
                if name == "deck":  # the packed deck also says which red two is out
                    rules["red_two_out"][changed] = 0
        return rules


def _variations(config: Config) -> list[tuple[float, dict[str, list[Any]]]]:
    """Each table of options that the run uses, after the share of matches that it varies."""
    shares = (config.house_rules, _HOUSE_OPTIONS), (config.rare_rules, _RARE_OPTIONS)
    return [(share, options) for share, options in shares if share]


def _packed(rules: list[Rules]) -> NDArray[Any]:
    return np.array([pack_rules(each) for each in rules], RULES)


def _packed_values(name: str, values: list[Any]) -> NDArray[Any]:
    """The values of one rule, as the compiled core stores them."""
    return _packed([Rules(**{name: value}) for value in values])[name]


def rule_coverage(config: Config, earlier: Coverage) -> Coverage:
    """The values of each rule that this run can draw, added to those of `earlier` runs."""
    presets = [Rules.parse(spelling) for spelling in config.rules]
    has_free_bidding = any(rules.bidding == "free" for rules in presets)
    coverage = with_rules_met(earlier, presets)
    for name in COVERED:
        if has_free_bidding or name not in _FREE_BIDDING_ONLY:
            drawn = [value for _, options in _variations(config) for value in options.get(name, [])]
            coverage[name] = list(dict.fromkeys(coverage[name] + drawn))
    return coverage


def with_rules_met(earlier: Coverage, met: Sequence[Rules]) -> Coverage:
    coverage = {}
    for name in COVERED:
        # If a rule is newer than the earlier model, that model was trained with its default.
        values = earlier.get(name, [getattr(Rules, name)] if earlier else [])
        coverage[name] = list(dict.fromkeys([*values, *(getattr(rules, name) for rules in met)]))
    return coverage
