"""Many tables stepped at once, as NumPy arrays: the fast way to do self-play."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from spades_env._core.batch_step import ILLEGAL, advance_tables, check_actions, pick_actions
from spades_env._core.episodes import next_seed
from spades_env._core.hand_log import HAND, SHORTEST_HAND
from spades_env._core.jit import CACHE_LINE
from spades_env._core.layout import (
    HAND_OVER,
    NO_BID,
    NOBODY,
    Bytes,
    Flags,
    Floats,
    Ints,
    Tables,
    copy_tables,
    empty_tables,
)
from spades_env.cards import ACTIONS
from spades_env.episode import MAX_TABLES, EpisodeSettings, Options, Reward, RulesLike, table_seeds
from spades_env.errors import SpadesError, items, quote, true_or_false, whole_number
from spades_env.game import Episode, Game, View, deal_unseen
from spades_env.observation import observation_size, states
from spades_env.past_hands import Arrays, PastHands, hand_arrays
from spades_env.pickling import Picklable, reduce_to_call
from spades_env.threads import MAX_THREADS, in_slices
from spades_env.views import Views, illegal_action_error, integers, views_of

Seeds = int | Sequence[int] | Ints | None
# The fewest tables worth giving to a thread. For fewer, the handover takes longer than the work.
_OBSERVATIONS_PER_THREAD, _STEPS_PER_THREAD, _PICKS_PER_THREAD = 1024, 4096, 16_384
_POOLED_BUFFERS = 2  # a loop still holds one step's array while it asks for the next


class Step(NamedTuple):
    """Every table after a move. The arrays are new, so the caller may keep or change them.

    The first three fields are for the seat that moves next. Where an episode has just ended, they
    belong to the next episode.
    """

    observations: Floats  # (n, observation size); (n, 0) with `observe=False`
    masks: Bytes  # (n, 69)
    seats: Ints  # (n,)
    rewards: Floats  # (n, 2), by side: the move's reward
    terminated: Flags  # (n,)
    truncated: Flags  # (n,)
    scores: Ints  # (n, 2), by side; the final scores where an episode has ended

    def __reduce__(self) -> tuple[Any, ...]:
        return reduce_to_call(type(self), tuple(self), {})


@dataclass(frozen=True, eq=False)
class Snapshot(Picklable):
    """A batch at one moment, for `Batch.restore`."""

    _tables: Tables
    _seed: int
    _past: PastHands | None = None  # None in a pickle from before there were past hands


class _Actor(Protocol):
    """An `Agent`, which this module cannot import because the agents are built on it."""

    def act(self, views: Views, luck: Ints) -> Ints: ...


class Batch(Picklable):
    """Many tables, each of which starts a new episode as soon as one ends.

    Call a batch from one thread at a time. In the shapes below, n is `size`.

    Args:
        size: The number of tables, up to 1,048,576.
        rules: `Rules`, their spelling, or a dict of the fields to change. By default, `classic`.
        episode: "match" or "hand".
        reward: "difference", "points" or "win".
        observe: Whether steps include observations.
        threads: The most threads to use. Results do not depend on it.
        all_rules: Whether observations and states also describe the scoring rules.

    Raises:
        SpadesError: An argument is invalid.
    """

    _rebuilt_attributes = ("_buffer_pool", "_choices", "_checked", "_room", "_moves")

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
        self._settings = EpisodeSettings.checked(rules, episode, reward, all_rules)
        self._threads = whole_number("threads", threads, 1, MAX_THREADS)
        self._observe = true_or_false("observe", observe)
        self._maybe_tables: Tables | None = None
        self._seed = 0
        self._rebuild()

    def _rebuild(self) -> None:
        width = observation_size(self._settings.all_rules) if self._observe else 0
        self._buffer_pool = BufferPool((self._size, width))
        if self._maybe_tables is not None:  # copied, so that even a shallow copy is independent
            past = vars(self).get("_past")  # an older pickle has none
            self._adopt(copy_tables(self._maybe_tables), self._seed, past)

    def __len__(self) -> int:
        return self._size

    @property
    def _tables(self) -> Tables:
        if self._maybe_tables is None:
            raise SpadesError("call reset() first")
        return self._maybe_tables

    def reset(self, seed: Seeds = None, options: Options = None) -> Step:
        """Start a new episode at every table.

        Args:
            seed: One seed, from which the tables get unrelated deals, or a list of n, with which
                table i deals as `Game(seed=seed[i])`. By default it is derived from the last.
            options: `hands`, `dealer`, `scores` and `bags`, as for `Game`, for these episodes only.

        Returns:
            The `Step` for the new positions.

        Raises:
            SpadesError: A seed or an option is invalid.
        """
        if seed is None and self._maybe_tables is not None:
            seed = next_seed(self._maybe_tables["seed"][0])
        seeds = table_seeds(seed, self._size)
        return self._adopt(self._settings.new_tables(seeds, options), int(seeds[0]), None)

    def step(self, actions: ArrayLike) -> Step:
        """Make one move at each table.

        Args:
            actions: Integers, of shape (n,).

        Returns:
            The `Step` for the new positions.

        Raises:
            IllegalActionError: An action is illegal. The message names its table, and no table has
                changed.
        """
        tables, actions = self._tables, integers("actions", actions, self._size, copy=False)
        if not check_actions(self._choices, actions, self._checked):
            row = int(np.argmax(self._checked == ILLEGAL))
            raise illegal_action_error(tables, row, int(actions[row]))
        if self._moves % SHORTEST_HAND == 0 and not self._settings.one_hand:
            self._room = self._past.reserve()  # no table can finish two hands before the next time
        self._moves += 1
        return self._advance(tables, moving=True)

    def ended_hands(self) -> Arrays:
        """Where the last move ended a hand, and how that hand went, even if it ended the episode.

        Returns:
            A dict of arrays. "ended" is bool, of shape (n,). The rest are int16, by seat and by
            side: "dealer" (n,); "bids", "blind" and "tricks" (n, 4); "points" (n, 2); and "plays"
            (n, 52, 2), each a seat and an action. Where no hand ended, "blind" and "points" are 0
            and the others are -1. Only `step` ends hands: after `reset`, `restore`, `load` or
            `redeal`, none has ended.
        """
        ended = _awaits_first_move(self._tables) & (self._moves > 0)
        hands = self._room[0].take(np.flatnonzero(ended))
        return {"ended": ended} | hand_arrays(hands, np.zeros(len(hands), np.int64), ended)

    def random_actions(self) -> Ints:
        """A uniformly random legal action for each table. Shape (n,)."""
        actions = np.empty(len(self._tables), np.int64)
        self._seed = next_seed(self._seed)
        threads = min(self._threads, self._size // _PICKS_PER_THREAD)
        in_slices(pick_actions, self._size, threads, self._choices, self._seed, actions)
        return actions

    def ask(self, agent: _Actor) -> Ints:
        """Ask an agent for its move at each table, without making the moves.

        Args:
            agent: An agent from `load_agent`.

        Returns:
            Its actions, of shape (n,).
        """
        if not callable(getattr(agent, "act", None)):
            raise SpadesError(f"ask takes an agent from load_agent, not {quote(agent)}")
        return agent.act(*views_of(self._tables, np.arange(self._size), self._past))

    def views(self) -> Views:
        """What the seat to move knows at each table."""
        return views_of(self._tables, np.arange(self._size), self._past)[0]

    def state(self) -> Floats:
        """The whole position at each table, for a central critic. Shape (n, 789).

        With `all_rules` the shape is (n, 805).
        """
        return states(self._tables, self._settings.all_rules)

    def snapshot(self) -> Snapshot:
        """A copy of every table, for `restore`."""
        return Snapshot(copy_tables(self._tables), self._seed, self._past.copy())

    def restore(self, snapshot: Snapshot) -> Step:
        """Go back to a snapshot.

        Args:
            snapshot: From this batch, or from another of the same size.

        Returns:
            The `Step` for the new positions.

        Raises:
            SpadesError: The snapshot is not of a batch of this size.
        """
        if not isinstance(snapshot, Snapshot) or len(snapshot._tables) != self._size:
            raise SpadesError(f"restore takes the snapshot of a batch of {self._size} tables")
        return self._adopt(copy_tables(snapshot._tables), snapshot._seed, snapshot._past)

    def load(self, games: Sequence[Game | View] | Views, seed: Seeds = None) -> Step:
        """Copy a position to each table, which keeps that position's rules until the next `reset`.

        Args:
            games: n games or views. A view is given a random deal that fits it.
            seed: Decides those deals. With a list, view i gets that of `sample_game(seed[i])`.

        Returns:
            The `Step` for the new positions.

        Raises:
            SpadesError: There are not n games in progress, or a seed is invalid or has no view.
        """
        tables, past = _positions_of(games, self._size)
        rows = np.flatnonzero(tables["viewer"] != NOBODY)
        if len(rows):
            if seed is None and self._maybe_tables is not None:
                seed = next_seed(self._seed)
            views = tables[rows]
            seats = views["viewer"].astype(np.int64)
            deal_unseen(views, seats, table_seeds(seed, self._size)[rows])
            tables[rows] = views
        elif seed is not None:
            raise SpadesError("seed deals only views: to deal games again, call redeal after load")
        return self._adopt(tables, int(tables["seed"][0]), past)

    def redeal(self, seats: ArrayLike | None = None, seed: Seeds = None) -> Step:
        """At each table, deal again all that one seat cannot see, later hands included.

        Args:
            seats: One seat, or one for each table. By default, the seat to move.
            seed: One seed, or a list of n. By default it is derived from the last.

        Returns:
            The `Step` for the new positions.

        Raises:
            SpadesError: A seat or a seed is invalid.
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
        return self._adopt(tables, int(seeds[0]), self._past)

    def _adopt(self, tables: Tables, seed: int, past: PastHands | None) -> Step:
        """Make `tables` the batch's own, and return the step for their positions."""
        self._choices = np.zeros(self._size, np.int64)
        self._checked = np.zeros(self._size, np.int8)
        self._maybe_tables, self._seed, self._moves = tables, seed, 0
        self._past = PastHands(self._size) if past is None else past.copy()
        # A hand that ends its episode never becomes a past hand, so it needs no room in the log.
        self._room = np.empty(self._size, HAND), 0, self._past._chains
        return self._advance(tables, moving=False)

    def _advance(self, tables: Tables, moving: bool) -> Step:
        size, settings = self._size, self._settings
        step = Step(
            self._buffer_pool.take(),
            np.empty((size, ACTIONS), np.int8),
            np.empty(size, np.int64),
            np.empty((size, 2), np.float32),
            np.empty(size, np.bool_),
            np.empty(size, np.bool_),
            np.empty((size, 2), np.int64),
        )
        inputs = (moving, self._checked, self._choices, tables, settings.reward, settings.one_hand)
        arguments: tuple[Any, ...] = (*inputs, *self._room, *step)
        if self._threads == 1:  # in a small batch, the cost of one more call is measurable
            advance_tables(0, size, *arguments)
            return step
        least = _OBSERVATIONS_PER_THREAD if step.observations.size else _STEPS_PER_THREAD
        in_slices(advance_tables, size, min(self._threads, size // least), *arguments)
        return step


def _awaits_first_move(tables: Tables) -> Flags:
    """Where no move has been made in the hand. A look makes a seat differ from its partner."""
    nobody_looked = (tables["looked"][:, :2] == tables["looked"][:, 2:]).all(axis=1)
    return nobody_looked & (tables["bids"] == NO_BID).all(axis=1) & (tables["play_count"] == 0)


def _positions_of(games: object, size: int) -> tuple[Tables, PastHands]:
    if isinstance(games, Views) and len(games) == size and HAND_OVER not in games._tables["phase"]:
        return copy_tables(games._tables), games._past
    tables, past = empty_tables(size), []
    listed = items("games", list(games) if isinstance(games, Views) else games, size)
    for index, game in enumerate(listed):
        if not isinstance(game, Game | View) or game.turn is None:
            wanted = "a Game in progress, or a View of one"
            raise SpadesError(f"games[{index}] must be {wanted}, not {quote(game)}")
        tables[index] = game._table
        past.append(game._past if isinstance(game, View) else game._past_hands())
    return tables, PastHands.of(past)


class BufferPool:
    """Aligned, uninitialised float32 arrays of one shape, in the memory of those since dropped.

    The operating system takes back a freed array of many megabytes, and zeroes the memory again for
    the next step. That takes longer than writing the observations does.
    """

    def __init__(self, shape: tuple[int, int]) -> None:
        self._shape = shape
        self._lent: list[tuple[memoryview, weakref.ref[Floats]]] = []

    def take(self) -> Floats:
        if not self._shape[1]:
            return np.empty(self._shape, np.float32)
        free = next((n for n, (_, array) in enumerate(self._lent) if array() is None), None)
        if free is None:
            memory = _aligned_memory(4 * self._shape[0] * self._shape[1])
        else:
            memory, _ = self._lent.pop(free)
        # An array over a memoryview is the base of all its views, so it lives as long as any does.
        flat = np.frombuffer(memory, np.float32)
        self._lent = [*self._lent, (memory, weakref.ref(flat))][-_POOLED_BUFFERS:]
        return flat.reshape(self._shape)

    def __reduce__(self) -> tuple[Any, ...]:
        return BufferPool, (self._shape,)


def _aligned_memory(size: int) -> memoryview:
    memory = np.empty(size + CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % CACHE_LINE :][:size].data
