"""An agent in the role of adviser: hints, the chance of winning, and what each move is worth."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import SLOTS
from spades_env._core.layout import TABLE
from spades_env._core.legal import move_of
from spades_env._core.redeal import scratch
from spades_env._core.rng import branch
from spades_env.agents.base import Agent, AgentError
from spades_env.agents.bots.expert import try_moves
from spades_env.agents.coach.bidding import seed_of
from spades_env.agents.coach.stock import reason_for
from spades_env.agents.neural.player import NetworkPlayer
from spades_env.agents.search.forecast import action_values, win_chance
from spades_env.view import View, Views

Values = dict[int, NDArray[np.floating[Any]]]  # by action: points in each of the same sampled deals

_FAINT = 0.02
_MOST_SHOWN = 4


@dataclass(frozen=True)
class Hint:
    action: int
    reason: str
    weights: dict[int, float]  # favourite first; empty if the coach saw nothing to weigh


class Coach:
    """Sees one seat's view, like a friend at that player's shoulder."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.name = agent.name

    def hint(self, view: View) -> Hint:
        weights = self.agent.weigh(Views.of([view]), np.array([seed_of(view)], np.int64))[0]
        liked = sorted(view.legal_actions, key=lambda action: -weights[action])[:_MOST_SHOWN]
        if not weights[liked[0]] > 0:
            raise AgentError(f"{self.name} chose no legal move")
        shown = {
            action: float(weights[action]) for action in liked if _FAINT <= weights[action] < 1
        }
        return Hint(liked[0], reason_for(view, liked[0]), shown)

    def win_chance(self, view: View) -> float | None:
        """The viewer's chance of winning the match. Only a network has an opinion."""
        if isinstance(self.agent, NetworkPlayer) and view.turn is not None:
            return win_chance(self.agent.network, view)
        return None

    def judge(self, view: View, actions: list[int], deals: int, luck: int) -> Values:
        """Play each action out in sampled deals: by the network, or else by `standard`."""
        if isinstance(self.agent, NetworkPlayer):
            return action_values(self.agent.network, view, actions, deals, luck)
        table, room, ways = view._table, np.empty(2, TABLE), scratch()
        moves = {action: move_of(table, action) for action in actions}
        tried, values = sum(1 << move for move in moves.values()), np.empty((deals, SLOTS))
        for deal in range(deals):
            try_moves(table, tried, 1, branch(luck, deal), room, ways, values[deal])
        return {action: 100 * values[:, move] for action, move in moves.items()}
