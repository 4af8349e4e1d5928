"""Which player a model gets when it does not search."""

import numpy as np

from spades_env._core.layout import Ints
from spades_env.agents.base import checked
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.neural.model import Model
from spades_env.agents.neural.player import NetworkPlayer
from spades_env.agents.neural.policy import best_moves
from spades_env.agents.search.judging import familiar
from spades_env.agents.search.readable import plainest_actions
from spades_env.cards import ACTIONS
from spades_env.view import Views


class ReadablePlayer(NetworkPlayer):
    """The network's favourite move, and of cards that must fare alike the one a person expects."""

    def act(self, views: Views, luck: Ints) -> Ints:
        tables = checked(views, luck)[0]._tables
        return plainest_actions(tables, best_moves(self.network, familiar(tables)))

    def weigh(self, views: Views, luck: Ints) -> Floats:
        """The policy. Of cards that must fare alike, the one it would play takes all."""
        tables = checked(views, luck)[0]._tables
        probs = self.network.probs(familiar(tables))
        rows, moves = probs.nonzero()
        weights = np.zeros((len(tables), ACTIONS), np.float32)
        weights[rows, plainest_actions(tables.take(rows), moves)] = probs[rows, moves]
        return weights


def network_player(name: str, model: Model) -> NetworkPlayer:
    """Only `champion` may change between releases: any other model keeps its moves."""
    return ReadablePlayer(model) if name == "champion" else NetworkPlayer(model)
