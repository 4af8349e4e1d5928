"""Many tables stepped at once, as NumPy arrays: the fast way to do self-play."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from spades_env._core.batch.action_sets import REFUSED, check_actions, pick_actions
from spades_env._core.batch.stepping import advance_tables
from spades_env._core.copies import copy_tables, empty_tables
from spades_env._core.episodes import Flags, Masks, next_seed
from spades_env._core.layout import HAND_OVER, NOBODY, Ints, Tables, migrated
from spades_env._core.observation import Floats
from spades_env.cards import ACTIONS
from spades_env.episode import MAX_TABLES, Options, Reward, RulesLike, Settings, table_seeds
from spades_env.errors import SpadesError, items, quote, switch, whole_number
from spades_env.game import Episode, Game, deal_unseen
from spades_env.observation import observation_size, states
from spades_env.recycle import Recycler
from spades_env.rows import integers, refusal, views_of
from spades_env.threads import MAX_THREADS, in_slices
from spades_env.view import View, Views

Seeds = int | Sequence[int] | Ints | None
# Fewer than these take less time than handing them to a thread does.
_OBSERVATIONS_A_THREAD, _STEPS_A_THREAD, _PICKS_A_THREAD = 1024, 4096, 16_384


class Step(NamedTuple):
    """Every table after a move. The arrays are new, and yours to keep or change.

    The first three are for the seat that moves next: where an episode has ended, in a new one.
    """

    observations: Floats  # (n, observation size); (n, 0) with `observe=False`
    masks: Masks  # (n, 69)
    seats: Ints  # (n,)
    rewards: Floats  # (n, 2), by side: what the move paid
    terminated: Flags  # (n,)
    truncated: Flags  # (n,)
    scores: Ints  # (n, 2), by side; the final scores where an episode has ended


def _renamed(state: dict[str, Any]) -> dict[str, Any]:
    """Pickles of release 0.1 call the seed `_luck`."""
    return {"_seed" if name == "_luck" else name: value for name, value in state.items()}


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A batch at one moment, for `Batch.restore`."""

    _tables: Tables
    _seed: int

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(_renamed(state), _tables=migrated(state["_tables"]))


def _tables_of(games: object, size: int) -> Tables:
    if isinstance(games, Views) and len(games) == size and HAND_OVER not in games._tables["phase"]:
        return copy_tables(games._tables)
    tables = empty_tables(size)
    listed = items("games", list(games) if isinstance(games, Views) else games, size)
    for index, game in enumerate(listed):
        if not isinstance(game, Game | View) or game.turn is None:
            wanted = "a Game in progress, or a View of one"
            raise SpadesError(f"games[{index}] must be {wanted}, not {quote(game)}")
        tables[index] = game._table
    return tables


class Player(Protocol):
    def act(self, views: Views, luck: Ints) -> Ints: ...


class Batch:
    """`size` tables, each of which starts a new episode as soon as one ends.

    Results do not depend on `threads`. Call a batch from one thread at a time.
    """

    def __init__(
        self,
        size: int,
        rules: RulesLike = None,
        *,
        episode: Episode = "match",
        reward: Reward = "difference",
        observe: bool = True,
        threads: int = 1,
        all_rules: bool = False,
    ) -> None:
        self._size = whole_number("size", size, 1, MAX_TABLES)
        self._settings = Settings.checked(rules, episode, reward, all_rules)
        self._threads = whole_number("threads", threads, 1, MAX_THREADS)
        width = observation_size(all_rules) if switch("observe", observe) else 0
        self._observations = Recycler((self._size, width))
        self._started: Tables | None = None
        self._seed = 0

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy shares no table, and works out afresh what follows from its tables."""
        vars(self).update(_renamed(state))
        if self._started is not None:
            self._seat(copy_tables(migrated(self._started)), self._seed)

    def __len__(self) -> int:
        return self._size

    @property
    def _tables(self) -> Tables:
        if self._started is None:
            raise SpadesError("call reset() first")
        return self._started

    def reset(self, seed: Seeds = None, options: Options = None) -> Step:
        """Start every table afresh. With a list of seeds, table i deals as `Game(seed=seed[i])`.

        `options` are those of the PettingZoo environment, and hold for these episodes only.
        """
        if seed is None and self._started is not None:
            seed = next_seed(self._started["seed"][0])
        seeds = table_seeds(seed, self._size)
        return self._seat(self._settings.new_tables(seeds, options), int(seeds[0]))

    def step(self, actions: ArrayLike) -> Step:
        """Make one move at each table. If any is illegal, this raises and no table changes."""
        tables, actions = self._tables, integers("actions", actions, self._size, copy=False)
        if not check_actions(self._choices, actions, self._checked):
            row = int(np.argmax(self._checked == REFUSED))
            raise refusal(tables, row, int(actions[row]))
        return self._advance(tables, moving=True)

    def random_actions(self) -> Ints:
        """A legal action for each table, all equally likely; shape (n,)."""
        actions = np.empty(len(self._tables), np.int64)
        self._seed = next_seed(self._seed)
        threads = min(self._threads, self._size // _PICKS_A_THREAD)
        in_slices(pick_actions, self._size, threads, self._choices, self._seed, actions)
        return actions

    def ask(self, agent: Player) -> Ints:
        """The action that an agent from `load_agent` would take at each table; shape (n,)."""
        if not callable(getattr(agent, "act", None)):
            raise SpadesError(f"ask takes an agent from load_agent, not {quote(agent)}")
        return agent.act(*views_of(self._tables, np.arange(self._size)))

    def views(self) -> Views:
        """What the seat to move knows at each table."""
        return views_of(self._tables, np.arange(self._size))[0]

    def state(self) -> Floats:
        """The whole position at each table, for a central critic; shape (n, state size)."""
        return states(self._tables, self._settings.all_rules)

    def snapshot(self) -> Snapshot:
        return Snapshot(copy_tables(self._tables), self._seed)

    def restore(self, snapshot: Snapshot) -> Step:
        """Go back to a snapshot of this batch, or of another of the same size."""
        if not isinstance(snapshot, Snapshot) or len(snapshot._tables) != self._size:
            raise SpadesError(f"restore takes the snapshot of a batch of {self._size} tables")
        return self._seat(copy_tables(snapshot._tables), snapshot._seed)

    def load(self, games: Sequence[Game | View] | Views, seed: Seeds = None) -> Step:
        """Copy a game to each table, which keeps that game's rules until the next `reset`.

        A view gets a deal that fits it: with a list of seeds, that of `sample_game(seed[i])`.
        """
        tables = _tables_of(games, self._size)
        rows = np.flatnonzero(tables["viewer"] != NOBODY)
        if len(rows):
            if seed is None and self._started is not None:
                seed = next_seed(self._seed)
            views = tables[rows]
            seats = views["viewer"].astype(np.int64)
            deal_unseen(views, seats, table_seeds(seed, self._size)[rows])
            tables[rows] = views
        return self._seat(tables, int(tables["seed"][0]))

    def redeal(self, seats: ArrayLike | None = None, seed: Seeds = None) -> Step:
        """Deal again all that a seat cannot see at each table, later hands included.

        `seats` is one seat, or one for each table; by default the seat to move.
        """
        tables = self._tables
        if seats is None:
            seats = tables["turn"]
        elif np.isscalar(seats):
            seats = np.full(self._size, whole_number("seats", seats, 0, 3))
        checked = integers("seats", seats, self._size)
        if checked.min() < 0 or checked.max() > 3:
            raise SpadesError("seats must be from 0 to 3")
        seeds = table_seeds(next_seed(self._seed) if seed is None else seed, self._size)
        deal_unseen(tables, checked, seeds)
        return self._seat(tables, int(seeds[0]))

    def _seat(self, tables: Tables, seed: int) -> Step:
        self._choices = np.zeros(self._size, np.int64)
        self._checked = np.zeros(self._size, np.int8)
        self._started, self._seed = tables, seed
        return self._advance(tables, moving=False)

    def _advance(self, tables: Tables, moving: bool) -> Step:
        size, settings = self._size, self._settings
        step = Step(
            self._observations.take(),
            np.empty((size, ACTIONS), np.int8),
            np.empty(size, np.int64),
            np.empty((size, 2), np.float32),
            np.empty(size, np.bool_),
            np.empty(size, np.bool_),
            np.empty((size, 2), np.int64),
        )
        least = _OBSERVATIONS_A_THREAD if step.observations.size else _STEPS_A_THREAD
        inputs = (moving, self._checked, self._choices, tables, settings.reward, settings.one_hand)
        in_slices(advance_tables, size, min(self._threads, size // least), *inputs, *step)
        return step
