"""The rules that training draws for its matches, and that a model may then claim to know."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.layout import FREE, RULES, pack_rules
from spades_env.agents.neural.model import COVERED, Coverage
from spades_env.rules import Rules
from spades_env.training.config import Config

# What `house_rules` draws from.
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
# And `rare_rules`. The order of both decides what a seed draws: add at the end.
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
_CHANGE_PROB = 0.35  # for each option


def _variations(config: Config) -> list[tuple[float, dict[str, list[Any]]]]:
    shares = (config.house_rules, _HOUSE_OPTIONS), (config.rare_rules, _RARE_OPTIONS)
    return [(share, options) for share, options in shares if share]


def coverage(config: Config, earlier: Coverage) -> Coverage:
    """The rules that a model has met after this run."""
    presets = [Rules.parse(spelling) for spelling in config.rules]
    free = any(rules.bidding == "free" for rules in presets)
    met = {}
    for name in COVERED:
        # A rule that is newer than the earlier model was at its default.
        values = [*earlier.get(name, [getattr(Rules, name)] if earlier else [])]
        values += [getattr(rules, name) for rules in presets]
        if free or name not in _FREE_BIDDING_ONLY:
            values += [v for _, options in _variations(config) for v in options.get(name, [])]
        met[name] = list(dict.fromkeys(values))
    return met


def _packed(rules: list[Rules]) -> NDArray[Any]:
    return np.array([pack_rules(each) for each in rules], RULES)


class RuleMix:
    def __init__(self, config: Config) -> None:
        self._presets = _packed([Rules.parse(spelling) for spelling in config.rules])
        self._shares = np.array(list(config.rules.values())) / sum(config.rules.values())
        self._variations = [
            (share, {k: _packed([Rules(**{k: v}) for v in vs])[k] for k, vs in options.items()})
            for share, options in _variations(config)
        ]

    def draw(self, size: int, rng: np.random.Generator) -> NDArray[Any]:
        """RULES records."""
        rules = self._presets[rng.choice(len(self._presets), size, p=self._shares)]
        for share, options in self._variations:
            varied = rng.random(size) < share
            for name, values in options.items():
                changed = varied & (rng.random(size) < _CHANGE_PROB)
                if name in _FREE_BIDDING_ONLY:
                    changed &= rules["bidding"] == FREE
                rules[name][changed] = rng.choice(values, changed.sum())
        return rules
