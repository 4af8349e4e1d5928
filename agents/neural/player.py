"""A model as an agent."""

from functools import cached_property

import numpy as np

from spades_env._core.layout import Ints
from spades_env.agents.base import Agent, checked
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.neural.model import Model
from spades_env.agents.neural.network import Network
from spades_env.agents.neural.policy import actions_of, best_moves
from spades_env.cards import ACTIONS
from spades_env.rules import Rules
from spades_env.view import Views


class NetworkPlayer(Agent):
    """Makes the move that its network likes best."""

    name = "model"

    def __init__(self, model: Model) -> None:
        self.model = model

    @cached_property
    def network(self) -> Network:
        return self.model.network()

    def act(self, views: Views, luck: Ints) -> Ints:
        views, _ = checked(views, luck)
        return actions_of(views._tables, best_moves(self.network, views._tables))

    def weigh(self, views: Views, luck: Ints) -> Floats:
        """The policy. Of cards that must fare alike, the lowest takes the weight of all."""
        views, _ = checked(views, luck)
        probs = self.network.probs(views._tables)
        rows, moves = probs.nonzero()
        weights = np.zeros((len(views), ACTIONS), np.float32)
        weights[rows, actions_of(views._tables, moves, rows)] = probs[rows, moves]
        return weights

    def caveat(self, rules: Rules) -> str | None:
        strange = ", ".join(self.model.untrained_for(rules))
        return (
            f"{self.name} was not trained with {strange}, and may play badly" if strange else None
        )
