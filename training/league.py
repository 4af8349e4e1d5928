"""Who the learner plays with and against, besides itself."""

import numpy as np

from spades_env._core.layout import Ints
from spades_env.agents.base import Agent
from spades_env.agents.bots.players import RuleBot
from spades_env.agents.names import load_agent
from spades_env.agents.neural.model import Model
from spades_env.agents.neural.open_table import ITSELF, OTHER_NETWORK, RULE_BOT
from spades_env.agents.neural.player import NetworkPlayer
from spades_env.training.config import PAST, Config

LEARNER = -1
_PAST_SELVES = 6


class League:
    def __init__(self, config: Config, rng: np.random.Generator) -> None:
        self._config, self._rng = config, rng
        self._names = list(config.partners | config.opponents)
        self._fixed = {name: load_agent(name) for name in self._names if name != PAST}
        self.past: list[Model] = []

    def remember(self, model: Model) -> None:
        """Keep a past self. Dropping one at random leaves a few old ones among the recent."""
        if len(self.past) >= _PAST_SELVES:
            del self.past[self._rng.integers(len(self.past))]
        self.past.append(model)

    def draw(self, tables: int) -> tuple[list[Agent], Ints]:
        """Agents for one hand at each table, and each seat's index among them, or LEARNER."""
        past = NetworkPlayer(self.past[self._rng.integers(len(self.past))])
        agents = [self._fixed.get(name, past) for name in self._names]
        rows, seat = np.arange(tables), self._rng.integers(4, size=tables)
        seating = np.full((tables, 4), LEARNER)
        seating[rows, seat ^ 2] = self._draw(self._config.partners, tables)
        seating[rows, seat ^ 1] = seating[rows, seat ^ 3] = self._draw(
            self._config.opponents, tables
        )
        return agents, seating

    def _draw(self, shares: dict[str, float], tables: int) -> Ints:
        indices = np.array([*map(self._names.index, shares), LEARNER])
        return indices[np.searchsorted(np.cumsum(list(shares.values())), self._rng.random(tables))]

    def close(self) -> None:
        for agent in self._fixed.values():
            agent.close()


def kinds(agents: list[Agent], seating: Ints) -> Ints:
    """What the critic is told of each seat."""
    of_agents = [RULE_BOT if isinstance(agent, RuleBot) else OTHER_NETWORK for agent in agents]
    return np.array([*of_agents, ITSELF])[seating]
