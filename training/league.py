"""Who the learner plays with and against, besides itself."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from spades_env._core.layout import Ints
from spades_env.agents.base import Agent
from spades_env.agents.bots.players import RuleBot
from spades_env.agents.names import load_agent
from spades_env.agents.neural.features.open_table import ITSELF, OTHER_NETWORK, RULE_BOT
from spades_env.agents.neural.model import Model
from spades_env.agents.neural.player import NetworkPlayer
from spades_env.agents.search.players import ReadablePlayer
from spades_env.training.config import PAST, Config
from spades_env.training.networks import Networks

Player = Agent | Networks  # a bare model plays in torch, beside the tables

LEARNER = 0
PAST_SELVES = 6
_BARE = NetworkPlayer, ReadablePlayer  # which differ only in their pick among equal cards


class League:
    def __init__(self, config: Config, learner: Networks, past: Sequence[Model] = ()) -> None:
        self._config, self.past = config, list(past)
        self.names = ["", *(config.partners | config.opponents)]
        self.players = [learner, *(_load(name, learner) for name in self.names[1:])]

    def remember(self, model: Model, rng: np.random.Generator) -> None:
        """Keep a past self. Dropping one at random leaves a few old ones among the recent."""
        if len(self.past) >= PAST_SELVES:
            del self.past[rng.integers(len(self.past))]
        self.past.append(model)

    def draw(self, tables: int, rng: np.random.Generator) -> Ints:
        """Each seat's index among the players, for one hand at each table."""
        for name, player in zip(self.names, self.players, strict=True):
            if name == PAST and isinstance(player, Networks):
                player.restore(self.past[rng.integers(len(self.past))].weights)
        rows, seat = np.arange(tables), rng.integers(4, size=tables)
        seating = np.full((tables, 4), LEARNER)
        seating[rows, seat ^ 2] = self._draw(self._config.partners, rng.random(tables))
        opponents = self._draw(self._config.opponents, rng.random(tables))
        seating[rows, seat ^ 1] = seating[rows, seat ^ 3] = opponents
        if share := self._config.mixed_opponents:
            mixed = np.flatnonzero((opponents == LEARNER) & (rng.random(tables) < share))
            strangers = self._draw(self._config.partners, rng.random(len(mixed)))
            seating[mixed, seat[mixed] ^ rng.choice([1, 3], len(mixed))] = strangers
        return seating

    def _draw(self, shares: dict[str, float], rolls: NDArray[np.float64]) -> Ints:
        indices = np.array([*(self.names.index(name, 1) for name in shares), LEARNER])
        return indices[np.searchsorted(np.cumsum(list(shares.values())), rolls)]

    def kinds(self) -> list[int]:
        """What the critic is told of each player."""
        others = self.players[1:]
        return [ITSELF, *(RULE_BOT if isinstance(p, RuleBot) else OTHER_NETWORK for p in others)]

    def close(self) -> None:
        for player in self.players:
            if isinstance(player, Agent):
                player.close()


def _load(name: str, learner: Networks) -> Player:
    if name == PAST:
        return Networks(learner.architecture, learner.own).to(learner.device).eval()
    agent = load_agent(name)
    if isinstance(agent, NetworkPlayer) and type(agent) in _BARE:
        return Networks.of(agent.model, learner.device)
    return agent
