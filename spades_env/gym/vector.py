"""`gymnasium.make_vec("Spades-v0", n)`: the one-seat environment at n tables, in one array.

For the same seeds and actions it returns what Gymnasium's `SyncVectorEnv` would.
"""

from collections.abc import Mapping
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from spades_env._core.episodes import mark_illegal, next_seeds, restart_rows, settle_rows
from spades_env._core.layout import Flags, Floats, Ints, Tables
from spades_env._core.moves import step_rows
from spades_env.agents import Agent
from spades_env.agents.calling import let_move
from spades_env.cards import ACTIONS
from spades_env.episode import MAX_TABLES, EpisodeSettings, Illegal, Options, Reward, RulesLike
from spades_env.errors import SpadesError, items, one_of, quote, whole_number
from spades_env.game import Episode, view_of
from spades_env.game_start import MAX_SEED
from spades_env.gym.hand_info import ENDING_SIZE, Endings, hand_info, write_endings
from spades_env.gym.one_seat import OtherSeats, deal_seed, implicit_seed
from spades_env.observation import Observation, observation_space, observe_seat, observe_tables
from spades_env.past_hands import PastHands
from spades_env.pickling import Picklable
from spades_env.render import RENDER_METADATA, check_render_mode, render
from spades_env.views import illegal_action_error, integers

Infos = dict[str, Any]

_NO_SEED = -1
_LIST = "_list"  # the suffix of a render mode that collects every frame


class _Outcome(NamedTuple):
    rewards: Floats  # (n, 2), by side
    terminated: Flags
    truncated: Flags
    endings: Endings

    @classmethod
    def blank(cls, size: int) -> "_Outcome":
        rewards, endings = np.zeros((size, 2), np.float32), np.zeros((size, ENDING_SIZE), np.int16)
        return cls(rewards, np.zeros(size, bool), np.zeros(size, bool), endings)

    @property
    def ended(self) -> Flags:
        return self.terminated | self.truncated


def _check_mode(mode: AutoresetMode | str) -> AutoresetMode:
    if isinstance(mode, AutoresetMode):
        return mode
    return AutoresetMode(one_of("autoreset_mode", mode, [known.value for known in AutoresetMode]))


class OneSeatVectorEnv(Picklable, VectorEnv[Observation, Any, Any]):
    """The one-seat environment at many tables. Each agent is asked for all its moves at once.

    It takes the arguments of `OneSeatEnv`, and these.

    Args:
        num_envs: The number of tables.
        autoreset_mode: "NextStep", "SameStep" or "Disabled", as in Gymnasium.
        max_episode_steps: Truncate an episode after this many steps.

    Raises:
        SpadesError: An argument is invalid, or an agent cannot be loaded.
    """

    def __init__(
        self,
        num_envs: int = 1,
        rules: RulesLike = None,
        episode: Episode = "match",
        render_mode: str | None = None,
        reward: Reward = "difference",
        *,
        opponents: str | Agent = "standard",
        partner: str | Agent | None = None,
        seat: int = 0,
        illegal: Illegal = "forfeit",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        all_rules: bool = False,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,  # so that the arguments of `make` work here too
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_TABLES)
        if disable_env_checker not in (None, True):
            raise SpadesError('disable_env_checker=False needs vectorization_mode="sync"')
        self._settings = EpisodeSettings.checked(rules, episode, reward, all_rules)
        if not _collects_frames(render_mode):
            check_render_mode(render_mode)
        self.render_mode = render_mode
        self._step_limit: int | None = None
        if max_episode_steps not in (None, -1):
            self._step_limit = whole_number("max_episode_steps", max_episode_steps, 1, MAX_SEED)
        self.autoreset_mode = _check_mode(autoreset_mode)  # where TorchRL looks for it
        self.metadata = {**RENDER_METADATA, "autoreset_mode": self.autoreset_mode}
        self._forfeit_reward = self._settings.forfeit_reward(illegal)
        self._other_seats = OtherSeats(seat, opponents, partner)
        self._other_seats.warn_about(self._settings.rules)
        self.single_observation_space = observation_space(all_rules)
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._maybe_tables: Tables | None = None
        self._ended = np.zeros(self.num_envs, bool)
        self._steps = np.zeros(self.num_envs, np.int64)  # in each table's episode
        self._failed = False  # whether an agent raised, which leaves tables at another seat's turn
        self._table_envs = TableEnvs(self)

    @property
    def _tables(self) -> Tables:
        if self._maybe_tables is None or self._failed:
            raise SpadesError("call reset() first")
        return self._maybe_tables

    @cached_property
    def _past(self) -> PastHands:
        """It is made on first use, because an older pickle has none."""
        return PastHands(self.num_envs)

    def reset(
        self, *, seed: int | list[int | None] | None = None, options: Options = None
    ) -> tuple[Observation, Infos]:
        """Start new episodes. Table i takes `seed + i`, or `seed[i]` from a list.

        As in all Gymnasium's vector environments, the option `reset_mask` selects some tables.
        """
        reset_mask = options.get("reset_mask") if isinstance(options, Mapping) else None
        selected = self._selected_tables(reset_mask)
        given = np.where(selected, _given_seeds(self, seed), _NO_SEED)
        seeds, rows = given.copy(), np.flatnonzero(selected & (given == _NO_SEED))
        seeds[rows] = self._table_envs.next_seeds(rows)
        fresh = self._settings.new_tables(seeds, options)
        if selected.all():
            self._maybe_tables, self._failed = fresh, False
        else:
            self._tables[selected] = fresh[selected]
        super().reset(seed=int(seed) if isinstance(seed, Integral) else None)
        self._table_envs.record_seeds(given)
        self._ended &= ~selected
        self._steps[selected] = 0
        self._past.clear(selected)
        outcome = _Outcome.blank(self.num_envs)
        outcome.terminated[:] = self._ended
        self._let_others_move(outcome)
        self._table_envs.collect_frame(selected, restarted=selected)
        return self._report(np.zeros(self.num_envs, bool), outcome.endings, selected)

    def step(self, actions: Any) -> tuple[Observation, Any, Flags, Flags, Infos]:
        actions = integers("actions", actions, self.num_envs)
        if self.autoreset_mode is AutoresetMode.DISABLED and self._ended.any():
            raise SpadesError(f"the episode at table {self._ended.argmax()} is over: call reset()")
        illegal = self._forfeiting_tables(actions)
        outcome = _Outcome.blank(self.num_envs)
        rows = np.flatnonzero(~illegal & ~self._ended)
        step_rows(self._tables, rows, actions[rows])
        self._settle(rows, outcome)
        if illegal.any():
            outcome.rewards[illegal], outcome.terminated[illegal] = self._forfeit_reward, True
        self._steps += 1
        self._restart(self._ended)
        self._let_others_move(outcome)
        if self._step_limit:
            outcome.truncated[self._steps >= self._step_limit] = True

        restarted = self._ended
        observations, infos = self._report(illegal, outcome.endings)
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            self._ended = outcome.ended
        elif outcome.ended.any():
            observations, infos = self._restart_now(outcome, observations, infos)
            restarted = outcome.ended
        self._table_envs.collect_frame(np.ones(self.num_envs, bool), restarted)
        rewards = outcome.rewards[:, self._other_seats.seat & 1].astype(np.float64)
        return observations, rewards, outcome.terminated, outcome.truncated, infos

    def action_masks(self) -> Flags:
        """The legal actions, of shape (n, 69). A table that awaits its reset may have none."""
        return self._observe()["action_mask"].astype(np.bool_)

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Each table's attribute or, if that is a method, its result."""
        found = [getattr(self._table_envs[row], name) for row in range(self.num_envs)]
        return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set an attribute on every table. A list gives each table its own value."""
        listed = values if isinstance(values, list | tuple) else [values] * self.num_envs
        for row, value in enumerate(items("values", listed, self.num_envs)):
            setattr(self._table_envs[row], name, value)

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "_other_seats"):  # older Gymnasium also calls this if __init__ raised
            self._other_seats.close()

    def _restart(self, ended: Flags) -> None:
        if len(rows := np.flatnonzero(ended)):
            restart_rows(self._tables, rows, self._table_envs.next_seeds(rows))
            self._steps[rows] = 0
            self._past.clear(rows)

    def _selected_tables(self, reset_mask: object) -> Flags:
        if reset_mask is None:
            return np.ones(self.num_envs, bool)
        wanted = (self.num_envs,), np.bool_
        if not isinstance(reset_mask, np.ndarray) or (reset_mask.shape, reset_mask.dtype) != wanted:
            raise SpadesError(
                f"reset_mask must be an array of {self.num_envs} bools, not {quote(reset_mask)}"
            )
        return reset_mask

    def _forfeiting_tables(self, actions: Ints) -> Flags:
        """Where the action forfeits the episode. A table that is about to restart ignores it."""
        illegal = np.empty(self.num_envs, bool)
        mark_illegal(self._tables, actions, illegal)
        illegal &= ~self._ended
        outside = (actions < 0) | (actions >= ACTIONS)
        refused = np.flatnonzero(illegal if self._forfeit_reward is None else illegal & outside)
        if len(refused):
            raise illegal_action_error(self._tables, refused[0], actions[refused[0]])
        return illegal

    def _settle(self, rows: Ints, outcome: _Outcome) -> None:
        tables, settings = self._tables, self._settings
        if self._past.append(tables, rows):
            write_endings(tables, rows, self._other_seats.seat, outcome.endings)
            results = outcome.rewards, outcome.terminated, outcome.truncated
            settle_rows(tables, rows, settings.reward, settings.one_hand, *results)

    def _let_others_move(self, outcome: _Outcome) -> None:
        others, turns = self._other_seats, self._tables["turn"]
        try:
            while (waiting := (turns != others.seat) & ~outcome.ended).any():
                opposing = ((turns ^ others.seat) & 1).astype(bool)
                for agent, its_turn in ((others.opponents, opposing), (others.partner, ~opposing)):
                    if len(rows := (waiting & its_turn).nonzero()[0]):
                        let_move(agent, self._tables, rows, self._past)
                        self._settle(rows, outcome)
        except BaseException:
            self._failed = True
            raise

    def _restart_now(
        self, outcome: _Outcome, last: Observation, last_infos: Infos
    ) -> tuple[Observation, Infos]:
        """Restart the ended tables in this step, and put their last observations in the infos."""
        ended, final = outcome.ended, np.full(self.num_envs, None, object)
        for row in np.flatnonzero(ended):
            final[row] = {key: array[row].copy() for key, array in last.items()}
        unflagged = {key: value for key, value in last_infos.items() if not key.startswith("_")}
        ending = {"final_obs": final, "final_info": _with_presence_flags(unflagged, ended)}
        self._restart(ended)
        self._let_others_move(_Outcome.blank(self.num_envs))
        endings = outcome.endings * ~ended[:, None]  # a restarted table has the info of a reset
        observations, infos = self._report(np.zeros(self.num_envs, bool), endings)
        return observations, infos | _with_presence_flags(ending, ended)

    def _observe(self) -> Observation:
        return observe_tables(self._tables, self._other_seats.seat, self._settings.all_rules)

    def _report(
        self, illegal: Flags, endings: Endings, selected: Flags | None = None
    ) -> tuple[Observation, Infos]:
        if self.render_mode == "human":
            self.render()
        observations = self._observe()
        infos = _side_infos(self._tables, self._other_seats.seat & 1) | {
            "illegal_action": illegal.astype(np.int64),
            "action_mask": observations["action_mask"].copy(),
            **hand_info(endings),
        }
        return observations, _with_presence_flags(infos, self._selected_tables(selected))


class TableEnv(Picklable, gymnasium.Env[Any, Any]):
    """One table as an environment: the object that `call`, `get_attr` and `set_attr` reach."""

    def __init__(self, vector: OneSeatVectorEnv, row: int) -> None:
        self._vector, self._row = vector, row
        self.metadata = RENDER_METADATA
        self.render_mode, self.spec = vector.render_mode, vector.spec
        self.observation_space = vector.single_observation_space
        self.action_space = vector.single_action_space
        self._frames: list[Any] = []

    def seed_with(self, seed: int) -> None:
        super().reset(seed=None if seed == _NO_SEED else int(seed))

    def reset(self, **_: Any) -> Any:
        raise NotImplementedError("reset some tables with the vector's option reset_mask")

    def action_masks(self) -> Flags:
        observation = observe_seat(self._table(), self._vector._other_seats.seat, False)
        return observation["action_mask"].astype(bool)

    def render(self) -> Any:
        if not _collects_frames(self.render_mode):
            return self._draw()
        frames, self._frames = self._frames, []
        return frames

    def collect_frame(self, restarted: bool) -> None:
        """Keep a frame, as Gymnasium's `RenderCollection` does after each reset and step."""
        self._frames = [*([] if restarted else self._frames), self._draw()]

    def _table(self) -> Tables:
        return self._vector._tables[self._row : self._row + 1]

    def _draw(self) -> Any:
        view = view_of(self._table(), self._vector._other_seats.seat)
        return render(view, self.render_mode and self.render_mode.removesuffix(_LIST))


class TableEnvs(Picklable):
    """Each table's `TableEnv`, made on first use, and its seed, as `SyncVectorEnv` would keep."""

    def __init__(self, vector: OneSeatVectorEnv) -> None:
        self._vector = vector
        self._seeds = np.full(vector.num_envs, _NO_SEED)  # the last seed that each was given
        self._envs: dict[int, TableEnv] = {}

    def __getitem__(self, row: int) -> TableEnv:
        if row not in self._envs:
            self._envs[row] = TableEnv(self._vector, row)
            self._envs[row].seed_with(self._seeds[row])
        return self._envs[row]

    def record_seeds(self, given: Ints) -> None:
        self._seeds = np.where(given == _NO_SEED, self._seeds, given)
        for row, env in self._envs.items():
            env.seed_with(given[row])

    def next_seeds(self, rows: Ints) -> Ints:
        """The seeds for tables that restart without being given one."""
        vector, started = self._vector, self._vector._maybe_tables
        if started is None:
            seeds = self._seeds[rows] = _consecutive_seeds(vector.np_random_seed, vector)[rows]
        else:
            next_seeds(started, rows, seeds := np.empty(len(rows), np.int64))
        for place, row in enumerate(rows.tolist() if self._envs else ()):
            if (seed := implicit_seed(self[row], first=started is None)) is not None:
                seeds[place] = seed
        return seeds

    def collect_frame(self, moved: Flags, restarted: Flags) -> None:
        if _collects_frames(self._vector.render_mode):
            for row in np.flatnonzero(moved).tolist():
                self[row].collect_frame(restarted[row])


def _collects_frames(render_mode: object) -> bool:
    return render_mode in (f"ansi{_LIST}", f"rgb_array{_LIST}")


def _with_presence_flags(values: Infos, present: Flags) -> Infos:
    """Gymnasium's form for infos: beside each key, `_key` says which tables have it."""
    return values | {f"_{key}": present.copy() for key in values}


def _side_infos(tables: Tables, side: int) -> dict[str, Ints]:
    """`side_info` for every table, as arrays."""
    columns = {
        "hand_number": tables["hand_number"],
        "score": tables["scores"][:, side],
        "opponent_score": tables["scores"][:, 1 - side],
        "bags": tables["bags"][:, side],
        "opponent_bags": tables["bags"][:, 1 - side],
        "won": tables["winner"] == side,
    }
    return {name: column.astype(np.int64) for name, column in columns.items()}


def _consecutive_seeds(seed: object, vector: VectorEnv[Any, Any, Any]) -> Ints:
    return (deal_seed(seed) + np.arange(vector.num_envs, dtype=np.int64)) & MAX_SEED


def _given_seeds(vector: VectorEnv[Any, Any, Any], seed: object) -> Ints:
    """The seed that `reset(seed=seed)` gives each table, or _NO_SEED."""
    if seed is None and (seed := implicit_seed(vector, first=False)) is None:
        return np.full(vector.num_envs, _NO_SEED)
    if not isinstance(seed, list | tuple | np.ndarray):
        return _consecutive_seeds(seed, vector)
    listed = items("seed", seed, vector.num_envs)
    return np.array([_NO_SEED if each is None else deal_seed(each) for each in listed], np.int64)
