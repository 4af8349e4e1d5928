"""What all the environments share: their settings, and how episodes start, pay and end."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from spades_env._core.episodes import WIN, derive_seeds, hand_reward, next_seed, start_tables
from spades_env._core.layout import Ints, Tables, blank_tables
from spades_env.errors import SpadesError, items, one_of, quote, true_or_false, whole_number
from spades_env.game import Episode, Game, check_episode
from spades_env.game_start import MAX_SEED, OPTIONS, GameStart, check_seed
from spades_env.pickling import Picklable
from spades_env.position import HandResult, Position
from spades_env.rules import Rules, as_rules

Reward = Literal["points", "difference", "win"]
Illegal = Literal["forfeit", "raise"]
RulesLike = Rules | str | Mapping[str, Any] | None
Options = Mapping[str, Any] | None

REWARDS: tuple[Reward, ...] = get_args(Reward)
MAX_TABLES = 1 << 20
_FORFEIT_POINTS = -1000.0


def _known_options(options: object) -> dict[str, Any]:
    """The reset options that we know. Others are ignored, because wrappers pass their own."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise SpadesError(f"options must be a mapping, not {quote(options)}")
    return {name: options[name] for name in OPTIONS if name in options}


def table_seeds(seed: object, size: int) -> Ints:
    """A seed for each table: those listed, or unrelated ones drawn from a single seed."""
    if isinstance(seed, list | tuple) or np.ndim(seed) > 0:  # type: ignore[arg-type]
        listed = items("seed", seed, size)
        return np.array([whole_number("seed", each, 0, MAX_SEED) for each in listed], np.int64)
    seeds = np.empty(size, np.int64)
    derive_seeds(check_seed(seed), seeds)
    return seeds


@dataclass(frozen=True)
class EpisodeSettings(Picklable):
    """The arguments that all the environments take. `checked` builds one from user input."""

    rules: Rules
    episode: Episode
    reward: int  # an index into REWARDS
    all_rules: bool = False

    @classmethod
    def checked(
        cls, rules: RulesLike, episode: Episode, reward: Reward, all_rules: bool
    ) -> "EpisodeSettings":
        reward = one_of("reward", reward, REWARDS)
        all_rules = true_or_false("all_rules", all_rules)
        return cls(as_rules(rules), check_episode(episode), REWARDS.index(reward), all_rules)

    @property
    def one_hand(self) -> bool:
        return self.episode == "hand"

    def new_game(self, seed: int | None, options: Options, previous: Game | None) -> Game:
        """Start an episode. If no seed is given, one is derived from the previous game's."""
        if seed is None and previous is not None:
            seed = next_seed(previous._start.table_seed)
        return Game(self.rules, seed, episode=self.episode, **_known_options(options))

    def new_tables(self, seeds: Ints, options: Options) -> Tables:
        """For each seed, the table that `new_game` would start with."""
        start = GameStart.checked(self.rules, 0, **_known_options(options))
        tables = blank_tables(len(seeds), self.rules)
        start_tables(tables, seeds, start.deal(), start.hands is not None, start.dealer is not None)
        return tables

    def rewards(self, result: HandResult) -> list[float]:
        """Each side's reward for a finished hand."""
        table = result._table
        return [float(hand_reward(table, side, self.reward, self.one_hand)) for side in range(2)]

    def forfeit_reward(self, illegal: Illegal) -> float | None:
        """The reward for an illegal action, or None if such an action should raise."""
        if one_of("illegal", illegal, get_args(Illegal)) == "raise":
            return None
        return -1.0 if self.reward == WIN else _FORFEIT_POINTS

    def ending(self, game: Game) -> tuple[bool, bool]:
        """Whether the episode is terminated, and whether it is truncated."""
        truncated = game.truncated and not self.one_hand
        return game.over and not truncated, truncated


def side_info(position: Position, side: int) -> dict[str, Any]:
    """The entries of an info dict, for one side."""
    scores, bags = position.scores, position.bags
    return {
        "hand_number": position.hand_number,
        "score": scores[side],
        "opponent_score": scores[1 - side],
        "bags": bags[side],
        "opponent_bags": bags[1 - side],
        "won": int(position.winner == side),
    }
