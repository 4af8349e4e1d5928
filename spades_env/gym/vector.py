"""`gymnasium.make_vec("Spades-v0", n)`: the one-seat environment at n tables, in one array.

For the same seeds and actions it returns what Gymnasium's `SyncVectorEnv` would.
"""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from spades_env._core.episodes import Flags
from spades_env._core.layout import Ints, Tables, migrated
from spades_env._core.moves import step_rows
from spades_env._core.observation import Floats
from spades_env._core.seated import mark_illegal, restart_rows, settle_rows
from spades_env.agents import Agent
from spades_env.agents.seating import let_move
from spades_env.cards import ACTIONS
from spades_env.episode import MAX_TABLES, Illegal, Options, Reward, RulesLike, Settings
from spades_env.errors import SpadesError, items, one_of, quote, whole_number
from spades_env.game import Episode
from spades_env.gym.company import Company
from spades_env.gym.seeding import NO_SEED, given_seeds
from spades_env.gym.tables import Infos, Singles, collects, flagged, side_infos
from spades_env.observation import Observation, observation_space, observe_tables
from spades_env.render import RENDER_METADATA, check_render_mode
from spades_env.rows import integers, refusal
from spades_env.start import MAX_SEED


class _Outcome(NamedTuple):
    rewards: Floats  # (n, 2), by side
    terminated: Flags
    truncated: Flags

    @classmethod
    def blank(cls, size: int) -> "_Outcome":
        return cls(np.zeros((size, 2), np.float32), np.zeros(size, bool), np.zeros(size, bool))

    @property
    def ended(self) -> Flags:
        return self.terminated | self.truncated


def _check_mode(mode: AutoresetMode | str) -> AutoresetMode:
    if isinstance(mode, AutoresetMode):
        return mode
    return AutoresetMode(one_of("autoreset_mode", mode, [known.value for known in AutoresetMode]))


class OneSeatVectorEnv(VectorEnv[Observation, Any, Any]):
    """Takes the arguments of `OneSeatEnv`. Each agent is asked for all its tables at once."""

    _step_limit: int | None = None
    _failed = False  # an agent did, so some tables are not at the learner's turn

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
        disable_env_checker: bool | None = None,  # for `gymnasium.make`; there is none here
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_TABLES)
        self._settings = Settings.checked(rules, episode, reward, all_rules)
        self.render_mode = render_mode if collects(render_mode) else check_render_mode(render_mode)
        if max_episode_steps not in (None, -1):
            self._step_limit = whole_number("max_episode_steps", max_episode_steps, 1, MAX_SEED)
        self.autoreset_mode = _check_mode(autoreset_mode)  # where TorchRL looks for it
        self.metadata = {**RENDER_METADATA, "autoreset_mode": self.autoreset_mode}
        self._forfeit = self._settings.forfeit(illegal)
        self._company = Company(seat, opponents, partner)
        self._company.warn_about(self._settings.rules)
        self.single_observation_space = observation_space(all_rules)
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._started: Tables | None = None
        self._ended = np.zeros(self.num_envs, bool)
        self._steps = np.zeros(self.num_envs, np.int64)  # in each table's episode
        self._singles = Singles(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_singles" not in state:  # release 0.1
            self._steps, self._singles = np.zeros(self.num_envs, np.int64), Singles(self)
        if self._started is not None:
            self._started = migrated(self._started)

    @property
    def _tables(self) -> Tables:
        if self._started is None or self._failed:
            raise SpadesError("call reset() first")
        return self._started

    def reset(
        self, *, seed: int | list[int | None] | None = None, options: Options = None
    ) -> tuple[Observation, Infos]:
        """As in all Gymnasium's vector environments, table i takes `seed + i`, and the option
        `reset_mask` limits the reset to some tables."""
        chosen = self._chosen(options.get("reset_mask") if isinstance(options, Mapping) else None)
        given = np.where(chosen, given_seeds(self, seed), NO_SEED)
        seeds, rows = given.copy(), np.flatnonzero(chosen & (given == NO_SEED))
        seeds[rows] = self._singles.next_seeds(rows)
        fresh = self._settings.new_tables(seeds, options)
        if chosen.all():
            self._started, self._failed = fresh, False
        else:
            self._tables[chosen] = fresh[chosen]
        super().reset(seed=int(seed) if isinstance(seed, Integral) else None)
        self._singles.note_seeds(given)
        self._ended &= ~chosen
        self._steps[chosen] = 0
        outcome = _Outcome.blank(self.num_envs)
        outcome.terminated[:] = self._ended
        self._let_others_move(outcome)
        self._singles.collect(chosen, restarted=chosen)
        return self._report(np.zeros(self.num_envs, bool), chosen)

    def step(self, actions: Any) -> tuple[Observation, Any, Flags, Flags, Infos]:
        actions = integers("actions", actions, self.num_envs)
        if self.autoreset_mode is AutoresetMode.DISABLED and self._ended.any():
            raise SpadesError(f"the episode at table {self._ended.argmax()} is over: call reset()")
        illegal = self._check(actions)
        outcome = _Outcome.blank(self.num_envs)
        rows = np.flatnonzero(~illegal & ~self._ended)
        step_rows(self._tables, rows, actions[rows])
        self._settle(rows, outcome)
        if illegal.any():
            outcome.rewards[illegal], outcome.terminated[illegal] = self._forfeit, True
        self._steps += 1
        self._restart(self._ended)
        self._let_others_move(outcome)
        if self._step_limit:
            outcome.truncated[self._steps >= self._step_limit] = True

        restarted = self._ended
        observations, infos = self._report(illegal)
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            self._ended = outcome.ended
        elif outcome.ended.any():
            observations, infos = self._restart_now(outcome.ended, observations, infos)
            restarted = outcome.ended
        self._singles.collect(np.ones(self.num_envs, bool), restarted)
        rewards = outcome.rewards[:, self._company.seat & 1].astype(np.float64)
        return observations, rewards, outcome.terminated, outcome.truncated, infos

    def action_masks(self) -> Flags:
        """Shape (n, 69). A table that is waiting for its reset may have no legal action."""
        return self._observe()["action_mask"].astype(np.bool_)

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Each table's attribute or, if that is a method, its result."""
        found = [getattr(self._singles[row], name) for row in range(self.num_envs)]
        return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """A list gives each table its own value."""
        listed = values if isinstance(values, list | tuple) else [values] * self.num_envs
        for row, value in enumerate(items("values", listed, self.num_envs)):
            setattr(self._singles[row], name, value)

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "_company"):  # older releases also close one that failed to build
            self._company.close()

    def _restart(self, ended: Flags) -> None:
        rows = np.flatnonzero(ended)
        restart_rows(self._tables, rows, self._singles.next_seeds(rows))
        self._steps[rows] = 0

    def _chosen(self, reset_mask: object) -> Flags:
        if reset_mask is None:
            return np.ones(self.num_envs, bool)
        wanted = (self.num_envs,), np.bool_
        if not isinstance(reset_mask, np.ndarray) or (reset_mask.shape, reset_mask.dtype) != wanted:
            raise SpadesError(
                f"reset_mask must be an array of {self.num_envs} bools, not {quote(reset_mask)}"
            )
        return reset_mask

    def _check(self, actions: Ints) -> Flags:
        """The tables whose action forfeits. A table that is about to restart ignores its own."""
        illegal = np.empty(self.num_envs, bool)
        mark_illegal(self._tables, actions, illegal)
        illegal &= ~self._ended
        outside = (actions < 0) | (actions >= ACTIONS)
        refused = np.flatnonzero(illegal if self._forfeit is None else illegal & outside)
        if len(refused):
            raise refusal(self._tables, refused[0], actions[refused[0]])
        return illegal

    def _settle(self, rows: Ints, outcome: _Outcome) -> None:
        settle_rows(self._tables, rows, self._settings.reward, self._settings.one_hand, *outcome)

    def _let_others_move(self, outcome: _Outcome) -> None:
        company, turns = self._company, self._tables["turn"]
        try:
            while (waiting := (turns != company.seat) & ~outcome.ended).any():
                theirs = ((turns ^ company.seat) & 1).astype(bool)
                for agent, mine in ((company.opponents, theirs), (company.partner, ~theirs)):
                    if len(rows := np.flatnonzero(waiting & mine)):
                        let_move(agent, self._tables, rows)
                        self._settle(rows, outcome)
        except BaseException:
            self._failed = True
            raise

    def _restart_now(
        self, ended: Flags, last: Observation, last_infos: Infos
    ) -> tuple[Observation, Infos]:
        final = np.full(self.num_envs, None, object)
        for row in np.flatnonzero(ended):
            final[row] = {key: array[row].copy() for key, array in last.items()}
        final_info = flagged({k: v for k, v in last_infos.items() if k[0] != "_"}, ended)
        self._restart(ended)
        self._let_others_move(_Outcome.blank(self.num_envs))
        observations, infos = self._report(illegal=np.zeros(self.num_envs, bool))
        return observations, infos | flagged({"final_obs": final, "final_info": final_info}, ended)

    def _observe(self) -> Observation:
        return observe_tables(self._tables, self._company.seat, self._settings.all_rules)

    def _report(self, illegal: Flags, chosen: Flags | None = None) -> tuple[Observation, Infos]:
        if self.render_mode == "human":
            self.render()
        observations = self._observe()
        infos = side_infos(self._tables, self._company.seat & 1) | {
            "illegal_action": illegal.astype(np.int64),
            "action_mask": observations["action_mask"].copy(),
        }
        return observations, flagged(infos, self._chosen(chosen))
