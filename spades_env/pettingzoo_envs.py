"""The PettingZoo environments, in AEC and parallel form.

| Import       | `spades_env.env()`, `spades_env.parallel_env()`              |
|--------------|--------------------------------------------------------------|
| Agents       | `player_0` to `player_3`; 0 and 2 are partners, as are 1, 3  |
| Actions      | `Discrete(69)`: 54 cards, bids 0 to 13, look                 |
| Observations | `{"observation": float32 vector, "action_mask": int8[69]}`   |
| Rewards      | at the end of a hand, the same for both partners             |
| Episode      | a match, or one hand                                         |
"""

from collections.abc import Iterator, Mapping
from typing import Any

from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv

from spades_env._core.episodes import POINTS
from spades_env._core.layout import Floats
from spades_env.cards import ACTIONS, LOOK
from spades_env.episode import EpisodeSettings, Illegal, Options, Reward, RulesLike, side_info
from spades_env.errors import IllegalActionError, SpadesError, quote, unknown
from spades_env.game import Episode, Game, as_action
from spades_env.observation import Observation, observation_space, observe_seat, state_space, states
from spades_env.pickling import Picklable
from spades_env.render import RENDER_METADATA, Frame, check_render_mode, render

ByAgent = dict[str, Any]

AGENTS = ("player_0", "player_1", "player_2", "player_3")
_SEATS = {agent: seat for seat, agent in enumerate(AGENTS)}
_NO_REWARDS = dict.fromkeys(AGENTS, 0.0)


class _LoopError(SpadesError, AssertionError):
    """A loop over `agent_iter` did not step. PettingZoo's environments raise `AssertionError`."""


class SpadesEnv(Picklable, AECEnv):
    """The AEC environment: four seats, one move at a time.

    It checks actions and the order of calls itself, because PettingZoo's wrappers for that would
    take longer than the step does.

    Args:
        rules: `Rules`, their spelling, or a dict of the fields to change. By default, `classic`.
        episode: "match" or "hand".
        render_mode: None, "ansi", "human" or "rgb_array".
        reward: "difference", "points" or "win".
        illegal: With "raise", an illegal action raises and changes nothing. With "forfeit", it ends
            the episode, and its side gets a large negative reward.
        all_rules: Whether observations and states also describe the scoring rules.

    Raises:
        SpadesError: An argument is invalid.
    """

    metadata = {"name": "spades_v0", "is_parallelizable": False, **RENDER_METADATA}  # noqa: RUF012

    def __init__(
        self,
        rules: RulesLike = None,
        episode: Episode = "match",
        render_mode: str | None = None,
        reward: Reward = "difference",
        *,
        illegal: Illegal = "raise",
        all_rules: bool = False,
    ) -> None:
        super().__init__()
        self._settings = EpisodeSettings.checked(rules, episode, reward, all_rules)
        self._forfeit_reward = self._settings.forfeit_reward(illegal)
        self.render_mode = check_render_mode(render_mode)
        self.possible_agents = list(AGENTS)
        # A space holds a random generator, so each seat has its own to seed.
        self.observation_spaces = {agent: observation_space(all_rules) for agent in AGENTS}
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in AGENTS}
        self.state_space = state_space(all_rules)
        self._game: Game | None = None

    @property
    def game(self) -> Game:
        """The episode's `Game`, with every card in sight."""
        if self._game is None:
            raise SpadesError("call reset() first")
        return self._game

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """A dict space with `observation` and `action_mask`.

        Args:
            agent: "player_0" to "player_3".
        """
        return self.observation_spaces[AGENTS[_seat_of(agent)]]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """`Discrete(69)`: 54 cards, 14 bids, and looking at one's cards.

        Args:
            agent: "player_0" to "player_3".
        """
        return self.action_spaces[AGENTS[_seat_of(agent)]]

    def reset(self, seed: int | None = None, options: Options = None) -> None:
        """Start an episode.

        Args:
            seed: Decides the deals. By default it is derived from the previous episode's seed.
            options: `hands`, `dealer`, `scores` and `bags`, as for `Game`. Other keys are ignored.

        Raises:
            SpadesError: The seed or an option is invalid.
        """
        self._game = game = self._settings.new_game(seed, options, self._game)
        self.agents = list(AGENTS)
        self.rewards = _NO_REWARDS.copy()
        self._cumulative_rewards = _NO_REWARDS.copy()
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self._over, self._stepped = False, True
        self._skip_agent_selection = None
        self._update_side_infos(game)
        self._select_agent(game)

    def step(self, action: Any) -> None:
        """Make a move for `agent_selection`.

        Args:
            action: A number from 0 to 68, or None once the episode is over.

        Raises:
            IllegalActionError: The action is illegal, and does not forfeit the episode.
        """
        game, self._stepped = self.game, True
        if self._over:
            self._step_after_end(action)
            return
        try:
            result = game.step(action)
        except IllegalActionError:
            if self._forfeit_reward is None or as_action(action) < 0:
                raise
            self._forfeit_episode(game, self._forfeit_reward)
            return
        self._cumulative_rewards[self.agent_selection] = 0.0
        if result is None:
            self.rewards = _NO_REWARDS.copy()
        else:
            self._set_outcome(self._settings.rewards(result), *self._settings.ending(game))
            self._update_side_infos(game)
        self._select_agent(game)

    def _set_outcome(self, by_side: list[float], terminated: bool, truncated: bool) -> None:
        self.rewards = dict(zip(AGENTS, by_side * 2, strict=True))
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(AGENTS, terminated)
        self.truncations = dict.fromkeys(AGENTS, truncated)
        self._over = terminated or truncated

    def _forfeit_episode(self, game: Game, penalty: float) -> None:
        offender = self.agent_selection
        # The other side gains what the offender's side loses, if the reward is zero-sum.
        rewards = [0.0 if self._settings.reward == POINTS else -penalty] * 2
        rewards[_SEATS[offender] & 1] = penalty
        self._cumulative_rewards[offender] = 0.0
        self._set_outcome(rewards, terminated=True, truncated=False)
        self._select_agent(game)
        self.infos[offender]["illegal_action"] = 1

    def _update_side_infos(self, game: Game) -> None:
        more = {} if self._forfeit_reward is None else {"illegal_action": 0}
        self._side_infos = [side_info(game, side) | more for side in range(2)]

    def _select_agent(self, game: Game) -> None:
        self.agent_selection = AGENTS[game._tables["turn"].item()]
        even, odd = self._side_infos
        self.infos = {
            "player_0": even.copy(),
            "player_1": odd.copy(),
            "player_2": even.copy(),
            "player_3": odd.copy(),
        }
        if self.render_mode == "human":
            self.render()

    def _step_after_end(self, action: object) -> None:
        if not self.agents:
            raise IllegalActionError("the episode is over: call reset()")
        if action is not None:
            raise IllegalActionError("the episode is over: the only action left is None")
        self._was_dead_step(None)

    def observe(self, agent: str) -> Observation:
        """What one seat knows.

        Args:
            agent: "player_0" to "player_3".

        Returns:
            A dict with `observation`, and `action_mask`, which is all zeros off turn.
        """
        return observe_seat(self.game._tables, _seat_of(agent), self._settings.all_rules)

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """The observation, reward, termination, truncation and info of `agent_selection`.

        Args:
            observe: If false, the observation is None.
        """
        if self._game is None or not self.agents:
            raise SpadesError("call reset() first")
        return super().last(observe)

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        """Yield the agent to move, until the episode is over. Call `step` after each.

        Args:
            max_iter: The most agents to yield.
        """
        if self._game is None:
            raise SpadesError("call reset() first")
        for turn in range(max_iter):
            if not self.agents:
                return
            if turn and not self._stepped:
                raise _LoopError("call step() or reset() in each turn of a loop over agent_iter")
            self._stepped = False
            yield self.agent_selection

    def state(self) -> Floats:
        """The whole position, all four hands included, for a central critic. Shape (789,).

        With `all_rules` the shape is (805,).
        """
        return states(self.game._tables, self._settings.all_rules)[0]

    def render(self) -> Frame:
        """The table as the seat to move sees it."""
        return render(self.game.view(), self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""


def _seat_of(agent: str) -> int:
    try:
        return _SEATS[agent]
    except (KeyError, TypeError):
        raise unknown("agent", agent, AGENTS) from None


class _ParallelInfo(dict[str, Any]):
    """An info in which `active_agent` can be looked up, but is not one of the items.

    That key is PettingZoo's convention and its value is text, while TorchRL's wrapper makes a
    tensor of every item.
    """

    def __missing__(self, key: str) -> str:
        if key != "active_agent":
            raise KeyError(key)
        return AGENTS[self["active_seat"]]

    def __contains__(self, key: object) -> bool:
        return key == "active_agent" or super().__contains__(key)

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def copy(self) -> "_ParallelInfo":
        return _ParallelInfo(self)


class ParallelSpadesEnv(Picklable, ParallelEnv):
    """The parallel environment, for trainers that take no other.

    Every seat observes at each step, but only the action of the seat to move is read. Each info
    has that seat's number as `active_seat`, and its name as `active_agent`. The other seats' masks
    allow only action 68, which does nothing for them. PettingZoo's tests step unmasked actions
    here, so by default an illegal action forfeits the episode.

    Args:
        rules: As for `env`.
        episode: As for `env`.
        render_mode: As for `env`.
        reward: As for `env`.
        illegal: "forfeit" or "raise", as for `env`.
        all_rules: As for `env`.
    """

    metadata = SpadesEnv.metadata | {"is_parallelizable": True}

    def __init__(
        self,
        rules: RulesLike = None,
        episode: Episode = "match",
        render_mode: str | None = None,
        reward: Reward = "difference",
        *,
        illegal: Illegal = "forfeit",
        all_rules: bool = False,
    ) -> None:
        aec = SpadesEnv(rules, episode, render_mode, reward, illegal=illegal, all_rules=all_rules)
        self._aec, self.render_mode, self.state_space = aec, render_mode, aec.state_space
        self.observation_spaces, self.action_spaces = aec.observation_spaces, aec.action_spaces
        self.possible_agents = aec.possible_agents
        self.agents: list[str] = []

    @property
    def game(self) -> Game:
        """The episode's `Game`, with every card in sight."""
        return self._aec.game

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """A dict space with `observation` and `action_mask`.

        Args:
            agent: "player_0" to "player_3".
        """
        return self._aec.observation_space(agent)

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """`Discrete(69)`: 54 cards, 14 bids, and looking at one's cards.

        Args:
            agent: "player_0" to "player_3".
        """
        return self._aec.action_space(agent)

    def reset(self, seed: int | None = None, options: Options = None) -> tuple[ByAgent, ByAgent]:
        """Start an episode.

        Args:
            seed: Decides the deals. By default it is derived from the previous episode's seed.
            options: `hands`, `dealer`, `scores` and `bags`, as for `Game`. Other keys are ignored.

        Returns:
            Each agent's observation, and each agent's info.
        """
        self._aec.reset(seed, options)
        self.agents = list(self.possible_agents)
        return self._observations(), self._infos()

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        """Make one move.

        Args:
            actions: Actions by agent. Only that of the seat to move is read.

        Returns:
            Observations, rewards, terminations, truncations and infos, each by agent.

        Raises:
            SpadesError: The seat to move has no action, or no episode is in progress.
        """
        if not self.agents:
            raise SpadesError("no episode is in progress: call reset()")
        aec, mover = self._aec, self._aec.agent_selection
        if not isinstance(actions, Mapping) or mover not in actions:
            raise SpadesError(f"actions must map {mover!r} to its action, not {quote(actions)}")
        aec.step(actions[mover])
        if aec.terminations[mover] or aec.truncations[mover]:
            self.agents = []
        endings = dict(aec.terminations), dict(aec.truncations)
        return self._observations(), dict(aec.rewards), *endings, self._infos()

    def state(self) -> Floats:
        """The whole position, for a central critic."""
        return self._aec.state()

    def render(self) -> Frame:
        """The table as the seat to move sees it."""
        return self._aec.render()

    def _observations(self) -> dict[str, Observation]:
        observations = {agent: self._aec.observe(agent) for agent in self.possible_agents}
        for agent in self.agents:
            # A trainer samples an action for every live agent, and cannot from an empty mask.
            if agent != self._aec.agent_selection:
                observations[agent]["action_mask"][LOOK] = 1
        return observations

    def _infos(self) -> ByAgent:
        active = {"active_seat": _SEATS[self._aec.agent_selection]}
        return {agent: _ParallelInfo(info | active) for agent, info in self._aec.infos.items()}


env = raw_env = SpadesEnv
parallel_env = ParallelSpadesEnv
