"""Which player a model gets when it does not search."""

from spades_env.agents.neural.model import Model
from spades_env.agents.neural.player import NetworkPlayer


def network_player(name: str, model: Model) -> NetworkPlayer:
    return NetworkPlayer(model)
