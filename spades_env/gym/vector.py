"""`gymnasium.make_vec("Spades-v0", n)`: the one-seat environment at n tables, in one array.

For the same seeds and actions it returns what Gymnasium's `SyncVectorEnv` would.
"""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from spades_env._core.blocks import OBSERVATION_SIZE
from spades_env._core.episodes import Flags, next_seed
from spades_env._core.layout import Ints, Tables, migrated
from spades_env._core.moves import step_rows
from spades_env._core.observation import Floats
from spades_env._core.seated import mark_illegal, observe_all, restart_rows, settle_rows
from spades_env.agents import Agent
from spades_env.agents.seating import let_move
from spades_env.cards import ACTIONS
from spades_env.episode import MAX_TABLES, Options, Reward, RulesLike, Settings, table_seeds
from spades_env.errors import SpadesError, one_of, quote, whole_number
from spades_env.game import Episode
from spades_env.gym.company import Company, Illegal, forfeit_reward
from spades_env.observation import Observation, observation_space
from spades_env.render import RENDER_METADATA, check_render_mode, render
from spades_env.rows import integers, refusal, view_at
from spades_env.start import MAX_SEED, check_seed

Infos = dict[str, Any]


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


def _flagged(values: Infos, present: Flags) -> Infos:
    """Gymnasium's form for infos: beside each key, `_key` says which tables have it."""
    return values | {f"_{key}": present.copy() for key in values}


class OneSeatVectorEnv(VectorEnv[Observation, Any, Any]):
    """Takes the arguments of `OneSeatEnv`. Each agent is asked for all its tables at once."""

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
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_TABLES)
        self._settings = Settings.checked(rules, episode, reward)
        self.render_mode = check_render_mode(render_mode)
        self.autoreset_mode = _check_mode(autoreset_mode)  # where TorchRL looks for it
        self.metadata = {**RENDER_METADATA, "autoreset_mode": self.autoreset_mode}
        self._forfeit = forfeit_reward(illegal, self._settings)
        self._company = Company(seat, opponents, partner)
        self._company.warn_about(self._settings.rules)
        self.single_observation_space = observation_space()
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._started: Tables | None = None
        self._ended = np.zeros(self.num_envs, bool)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._started is not None:
            self._started = migrated(self._started)

    @property
    def _tables(self) -> Tables:
        if self._started is None:
            raise SpadesError("call reset() first")
        return self._started

    def reset(
        self, *, seed: int | list[int] | None = None, options: Options = None
    ) -> tuple[Observation, Infos]:
        """As in all Gymnasium's vector environments, table i takes `seed + i`, and the option
        `reset_mask` limits the reset to some tables."""
        fresh = self._settings.new_tables(self._seeds(seed), options)
        chosen = self._chosen(None if options is None else options.get("reset_mask"))
        if chosen.all():
            self._started = fresh
        else:
            self._tables[chosen] = fresh[chosen]
        super().reset(seed=seed if isinstance(seed, int) else None)
        self._ended &= ~chosen
        outcome = _Outcome.blank(self.num_envs)
        outcome.terminated[:] = self._ended
        self._let_others_move(outcome)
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
        restart_rows(self._tables, np.flatnonzero(self._ended))
        self._let_others_move(outcome)

        observations, infos = self._report(illegal)
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            self._ended = outcome.ended
        elif outcome.ended.any():
            observations, infos = self._restart_now(outcome.ended, observations, infos)
        rewards = outcome.rewards[:, self._company.seat & 1].astype(np.float64)
        return observations, rewards, outcome.terminated, outcome.truncated, infos

    def action_masks(self) -> Flags:
        """Shape (n, 69). A table that is waiting for its reset may have no legal action."""
        return self._observe()["action_mask"].astype(np.bool_)

    def render(self) -> tuple[Any, ...]:
        views = (view_at(self._tables, row, self._company.seat) for row in range(self.num_envs))
        return tuple(render(view, self.render_mode) for view in views)

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "_company"):  # older releases also close one that failed to build
            self._company.close()

    def _seeds(self, seed: int | list[int] | None) -> Ints:
        if seed is None and self._started is not None:
            return np.array([next_seed(last) for last in self._started["seed"]], np.int64)
        if seed is None or np.isscalar(seed):
            return (check_seed(seed) + np.arange(self.num_envs, dtype=np.int64)) & MAX_SEED
        return table_seeds(seed, self.num_envs)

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
            self._started = None  # some tables are not at the learner's turn
            raise

    def _restart_now(
        self, ended: Flags, last: Observation, last_infos: Infos
    ) -> tuple[Observation, Infos]:
        final = np.full(self.num_envs, None, object)
        for row in np.flatnonzero(ended):
            final[row] = {key: array[row].copy() for key, array in last.items()}
        final_info = _flagged({k: v for k, v in last_infos.items() if k[0] != "_"}, ended)
        restart_rows(self._tables, np.flatnonzero(ended))
        self._let_others_move(_Outcome.blank(self.num_envs))
        observations, infos = self._report(illegal=np.zeros(self.num_envs, bool))
        return observations, infos | _flagged({"final_obs": final, "final_info": final_info}, ended)

    def _observe(self) -> Observation:
        vectors = np.empty((self.num_envs, OBSERVATION_SIZE), np.float32)
        masks = np.empty((self.num_envs, ACTIONS), np.int8)
        observe_all(self._tables, self._company.seat, vectors, masks)
        return {"observation": vectors, "action_mask": masks}

    def _report(self, illegal: Flags, chosen: Flags | None = None) -> tuple[Observation, Infos]:
        if self.render_mode == "human":
            self.render()
        observations, tables, side = self._observe(), self._tables, self._company.seat & 1
        infos = {
            "hand_number": tables["hand_number"].astype(np.int64),
            "score": tables["scores"][:, side].astype(np.int64),
            "opponent_score": tables["scores"][:, 1 - side].astype(np.int64),
            "bags": tables["bags"][:, side].astype(np.int64),
            "opponent_bags": tables["bags"][:, 1 - side].astype(np.int64),
            "won": (tables["winner"] == side).astype(np.int64),
            "illegal_action": illegal.astype(np.int64),
            "action_mask": observations["action_mask"].copy(),
        }
        return observations, _flagged(infos, self._chosen(chosen))
