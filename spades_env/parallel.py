"""The PettingZoo environment in its parallel form, for trainers that take no other."""

from collections.abc import Mapping
from typing import Any

from gymnasium import spaces
from pettingzoo import ParallelEnv

from spades_env._core.observation import Floats
from spades_env.aec import SpadesEnv
from spades_env.episode import Illegal, Options, Reward, RulesLike
from spades_env.errors import SpadesError, quote
from spades_env.game import Episode, Game
from spades_env.observation import Observation
from spades_env.render import Frame

ByAgent = dict[str, Any]


class ParallelSpadesEnv(ParallelEnv):
    """Every seat observes at each step, but only the action of the seat to move is read.

    Each info names that seat as `active_agent`; the others' masks are all zero. PettingZoo lets any
    action of the space be stepped here, so by default an illegal one forfeits the episode.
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
        turns = SpadesEnv(rules, episode, render_mode, reward, illegal=illegal, all_rules=all_rules)
        self._turns, self.render_mode, self.state_space = turns, render_mode, turns.state_space
        self.observation_spaces, self.action_spaces = turns.observation_spaces, turns.action_spaces
        self.possible_agents = turns.possible_agents
        self.agents: list[str] = []

    @property
    def game(self) -> Game:
        """The referee's `Game`."""
        return self._turns.game

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self._turns.observation_space(agent)

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self._turns.action_space(agent)

    def reset(self, seed: int | None = None, options: Options = None) -> tuple[ByAgent, ByAgent]:
        self._turns.reset(seed, options)
        self.agents = list(self.possible_agents)
        return self._observations(), self._infos()

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if not self.agents:
            raise SpadesError("no episode is in progress: call reset()")
        turns, mover = self._turns, self._turns.agent_selection
        if not isinstance(actions, Mapping) or mover not in actions:
            raise SpadesError(f"actions must map {mover!r} to its action, not {quote(actions)}")
        turns.step(actions[mover])
        if turns.terminations[mover] or turns.truncations[mover]:
            self.agents = []
        endings = dict(turns.terminations), dict(turns.truncations)
        return self._observations(), dict(turns.rewards), *endings, self._infos()

    def state(self) -> Floats:
        return self._turns.state()

    def render(self) -> Frame:
        return self._turns.render()

    def _observations(self) -> dict[str, Observation]:
        return {agent: self._turns.observe(agent) for agent in self.possible_agents}

    def _infos(self) -> ByAgent:
        active = {"active_agent": self._turns.agent_selection}
        return {agent: info | active for agent, info in self._turns.infos.items()}


parallel_env = ParallelSpadesEnv
