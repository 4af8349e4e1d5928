"""A model as an agent."""

import numpy as np

from spades_env._core.layout import Ints
from spades_env.agents.base import Agent, checked_luck
from spades_env.agents.neural.blocks import Floats
from spades_env.agents.neural.model import Model
from spades_env.agents.neural.network import option_logits
from spades_env.agents.neural.policy import (
    UNDECIDED,
    actions_of,
    best_moves,
    forced_moves,
    log_chances,
    open_choices,
)
from spades_env.cards import ACTIONS
from spades_env.rules import Rules
from spades_env.view import Views


class NetworkPlayer(Agent):
    """Makes the move that its networks like best."""

    name = "model"

    def __init__(self, model: Model) -> None:
        self.model = model

    def act(self, views: Views, luck: Ints) -> Ints:
        checked_luck(views, luck)
        return actions_of(views._tables, best_moves(self.model.weights, views._tables))

    def weigh(self, views: Views, luck: Ints) -> Floats:
        """The policy. Of cards that must fare alike, the lowest takes the weight of all."""
        checked_luck(views, luck)
        tables = views._tables
        weights, moves = np.zeros((len(tables), ACTIONS), np.float32), forced_moves(tables)
        forced = np.flatnonzero(moves != UNDECIDED)
        weights[forced, actions_of(tables, moves[forced], forced)] = 1
        for rows, bidding, choices in open_choices(tables, moves):
            logits, owners = (
                option_logits(self.model.weights, choices, bidding),
                rows[choices.owners],
            )
            actions = actions_of(tables, choices.moves, owners)
            weights[owners, actions] = np.exp(log_chances(logits, choices))
        return weights

    def caveat(self, rules: Rules) -> str | None:
        strange = ", ".join(self.model.untrained_for(rules))
        return (
            f"{self.name} was not trained with {strange}, and may play badly" if strange else None
        )
