"""Who plays in training: the learner, its partners and its opponents."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from spades_env._core.layout import Ints
from spades_env.agents.base import Agent
from spades_env.agents.bots.rule_bots import RuleBot
from spades_env.agents.model_players import BaitingPlayer, NetworkPlayer, ReadablePlayer
from spades_env.agents.names import load_agent
from spades_env.agents.neural.features.critic_inputs import ITSELF, OTHER_NETWORK, RULE_BOT
from spades_env.agents.neural.model import Model
from spades_env.training.config import PAST, Config
from spades_env.training.networks import Networks

# A model without search is loaded as `Networks`, so that it plays in torch on the tables' device.
PoolMember = Agent | Networks

LEARNER = 0  # the learner's index in the pool
MAX_PAST_MODELS = 6


class AdaptedNetworks(Networks):
    """Networks that are shown views as an `AdaptedNetwork` is. They stand for `champion`."""


class BaitingNetworks(Networks):
    """Networks whose bid is replaced by any `bait_bid`, which is how `baiter` plays."""


_NETWORKS_BY_PLAYER: dict[type[Agent], type[Networks]] = {
    NetworkPlayer: Networks,
    ReadablePlayer: AdaptedNetworks,
    BaitingPlayer: BaitingNetworks,
}


class PlayerPool:
    """The learner, and the agents that the settings `partners` and `opponents` name.

    Attributes:
        names: Each member's name in the config. The learner's is "".
        members: The players, in the same order.
        past: The learner's earlier models. One of them at a time plays as "past".
    """

    def __init__(self, config: Config, learner: Networks, past: Sequence[Model] = ()) -> None:
        self._config, self.past = config, list(past)
        self.names = ["", *(config.partners | config.opponents)]
        self.members = [learner, *(_load_member(name, learner) for name in self.names[1:])]

    def add_past_model(self, model: Model, rng: np.random.Generator) -> None:
        """Keep a model. To make room a random one is dropped, so a few old ones tend to survive."""
        if len(self.past) >= MAX_PAST_MODELS:
            del self.past[rng.integers(len(self.past))]
        self.past.append(model)

    def draw_past_model(self, rng: np.random.Generator) -> None:
        """Choose which of the earlier models plays as "past" from now on."""
        for name, member in zip(self.names, self.members, strict=True):
            if name == PAST and isinstance(member, Networks):
                member.restore(self.past[rng.integers(len(self.past))].weights)

    def draw_seating(self, tables: int, rng: np.random.Generator) -> Ints:
        """Who plays at each table: an index into `members`, shape (tables, 4)."""
        rows, seat = np.arange(tables), rng.integers(4, size=tables)
        seating = np.full((tables, 4), LEARNER)
        seating[rows, seat ^ 2] = self._draw(self._config.partners, rng.random(tables))
        opponents = self._draw(self._config.opponents, rng.random(tables))
        seating[rows, seat ^ 1] = seating[rows, seat ^ 3] = opponents
        if share := self._config.mixed_opponents:
            mixed = np.flatnonzero((opponents == LEARNER) & (rng.random(tables) < share))
            partners = self._draw(self._config.partners, rng.random(len(mixed)))
            seating[mixed, seat[mixed] ^ rng.choice([1, 3], len(mixed))] = partners
        return seating

    def _draw(self, shares: dict[str, float], rolls: NDArray[np.float64]) -> Ints:
        """A member for each uniform roll. The learner gets whatever share the others leave."""
        indices = np.array([*(self.names.index(name, 1) for name in shares), LEARNER])
        return indices[np.searchsorted(np.cumsum(list(shares.values())), rolls)]

    def kinds(self) -> list[int]:
        """What the critic is told about each member: ITSELF, RULE_BOT or OTHER_NETWORK."""
        others = self.members[1:]
        return [ITSELF, *(RULE_BOT if isinstance(m, RuleBot) else OTHER_NETWORK for m in others)]

    def close(self) -> None:
        for member in self.members:
            if isinstance(member, Agent):
                member.close()


def _load_member(name: str, learner: Networks) -> PoolMember:
    if name == PAST:
        return Networks(learner.architecture, learner.user_module).to(learner.device).eval()
    agent = load_agent(name)
    if isinstance(agent, NetworkPlayer) and type(agent) in _NETWORKS_BY_PLAYER:
        return _NETWORKS_BY_PLAYER[type(agent)].from_model(agent.model, learner.device)
    return agent
