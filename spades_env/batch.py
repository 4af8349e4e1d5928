"""Many tables stepped at once, as NumPy arrays: the fast way to do self-play."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from spades_env._core.batch.action_sets import REFUSED
from spades_env._core.batch.stepping import pick_all, step_all
from spades_env._core.blocks import OBSERVATION_SIZE
from spades_env._core.copies import copy_tables
from spades_env._core.episodes import Flags, Masks, next_seed
from spades_env._core.layout import TABLE, Ints, Tables, migrated
from spades_env._core.observation import Floats
from spades_env._core.redeal import redeal_all, scratch
from spades_env.cards import ACTIONS
from spades_env.episode import MAX_TABLES, Options, Reward, RulesLike, Settings, table_seeds
from spades_env.errors import SpadesError, items, quote, whole_number
from spades_env.game import Episode, Game
from spades_env.observation import states
from spades_env.recycle import Recycler
from spades_env.rows import integers, refusal, views_of
from spades_env.threads import MAX_THREADS, watched_board
from spades_env.view import Views

Seeds = int | Sequence[int] | Ints | None
_NO_ACTIONS = np.empty(0, np.int64)
_TABLES_A_THREAD = 256  # fewer take less time than handing them over does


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


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A batch at one moment, for `Batch.restore`."""

    _tables: Tables
    _luck: int

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _tables=migrated(state["_tables"]))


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
    ) -> None:
        if not isinstance(observe, bool):
            raise SpadesError(f"observe must be True or False, not {quote(observe)}")
        self._size = whole_number("size", size, 1, MAX_TABLES)
        self._settings = Settings.checked(rules, episode, reward)
        useful = max(self._size // _TABLES_A_THREAD, 1)
        self._threads = min(whole_number("threads", threads, 1, MAX_THREADS), useful)
        self._observations = Recycler((self._size, OBSERVATION_SIZE if observe else 0))
        self._started: Tables | None = None
        self._luck = 0

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy shares no table, and works out afresh what follows from its tables."""
        vars(self).update(state)
        if self._started is not None:
            self._seat(copy_tables(migrated(self._started)), self._luck)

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
        return self._advance(self._tables, integers("actions", actions, self._size, copy=False))

    def random_actions(self) -> Ints:
        """A legal action for each table, all equally likely; shape (n,)."""
        actions = np.empty(len(self._tables), np.int64)
        self._luck = next_seed(self._luck)
        pick_all(watched_board(self._threads), self._choices, self._luck, actions)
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
        return states(self._tables)

    def snapshot(self) -> Snapshot:
        return Snapshot(copy_tables(self._tables), self._luck)

    def restore(self, snapshot: Snapshot) -> Step:
        """Go back to a snapshot of this batch, or of another of the same size."""
        if not isinstance(snapshot, Snapshot) or len(snapshot._tables) != self._size:
            raise SpadesError(f"restore takes the snapshot of a batch of {self._size} tables")
        return self._seat(copy_tables(snapshot._tables), snapshot._luck)

    def load(self, games: Sequence[Game]) -> Step:
        """Copy a game to each table, which keeps that game's rules until the next `reset`."""
        tables = np.empty(self._size, TABLE)
        for index, game in enumerate(items("games", games, self._size)):
            if not isinstance(game, Game) or game.over:
                raise SpadesError(f"games[{index}] must be a Game in progress, not {quote(game)}")
            tables[index] = game._table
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
        seeds = table_seeds(next_seed(self._luck) if seed is None else seed, self._size)
        redeal_all(tables, checked, seeds, scratch())
        tables["seed"] = seeds
        return self._seat(tables, int(seeds[0]))

    def _seat(self, tables: Tables, luck: int) -> Step:
        self._choices = np.zeros(self._size, np.int64)
        self._checked = np.zeros(self._size + 1, np.int8)
        self._started, self._luck = tables, luck
        return self._advance(tables, _NO_ACTIONS)

    def _advance(self, tables: Tables, actions: Ints) -> Step:
        size, settings, board = self._size, self._settings, watched_board(self._threads)
        step = Step(
            self._observations.take(),
            np.empty((size, ACTIONS), np.int8),
            np.empty(size, np.int64),
            np.empty((size, 2), np.float32),
            np.empty(size, np.bool_),
            np.empty(size, np.bool_),
            np.empty((size, 2), np.int64),
        )
        inputs = (actions, self._checked, self._choices, tables, settings.reward, settings.one_hand)
        if not step_all(board, *inputs, *step):
            row = int(np.argmax(self._checked == REFUSED))
            raise refusal(tables, row, int(actions[row]))
        return step
