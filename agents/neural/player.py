"""A model as an agent."""

from collections.abc import Sequence

import numpy as np

from spades_env._core.layout import Ints, Tables
from spades_env.agents.base import MOST_DEALS, Agent, checked_luck
from spades_env.agents.neural.beliefs import holder_logits, likely_deals
from spades_env.agents.neural.blocks import Floats
from spades_env.agents.neural.choices import encode
from spades_env.agents.neural.lookahead import TO_THE_END, move_worths, play_on
from spades_env.agents.neural.model import Model
from spades_env.agents.neural.network import match_chances, option_logits
from spades_env.agents.neural.policy import (
    UNDECIDED,
    actions_of,
    best_moves,
    forced_moves,
    log_chances,
    open_choices,
)
from spades_env.cards import ACTIONS
from spades_env.errors import IllegalActionError, whole_number
from spades_env.refusal import why_illegal
from spades_env.rules import Rules
from spades_env.view import View, Views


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

    def judge(
        self, view: View, luck: int = 0, deals: int = 64, actions: Sequence[int] | None = None
    ) -> dict[int, Floats]:
        """Each action's worth, in points of lead, in each of the same likely deals.

        By default the actions are the legal ones, with only the lowest of cards that fare alike.
        """
        checked_luck(Views.of([view]), np.array([luck]))
        if actions is None:
            moves = encode(view._tables, view.phase == "bidding").moves
            actions = actions_of(view._tables, moves, np.zeros_like(moves)).tolist()
        for action in actions:
            if action not in view.legal_actions:
                raise IllegalActionError(why_illegal(view, action))
        tables = self._likely_deals(view, luck, deals).take(np.tile(range(deals), len(actions)))
        worths = move_worths(self.model.weights, tables, np.repeat(actions, deals), TO_THE_END)
        return dict(zip(actions, 100 * worths.reshape(len(actions), deals), strict=True))

    def win_chance(self, view: View, deals: int = 64) -> float:
        """The viewer's side's chance of winning the match, were all four seats this model."""
        tables = view._tables if view.turn is None else self._likely_deals(view, 0, deals)
        play_on(self.model.weights, tables)
        chance = float(match_chances(self.model.weights, tables).mean())
        return 1 - chance if view.seat & 1 else chance

    def _likely_deals(self, view: View, luck: int, deals: int) -> Tables:
        deals = whole_number("deals", deals, 1, MOST_DEALS)
        holders = holder_logits(self.model.weights, view._tables)
        return likely_deals(view._tables, holders, np.array([luck], np.int64), deals)[0]

    def caveat(self, rules: Rules) -> str | None:
        strange = ", ".join(self.model.untrained_for(rules))
        return (
            f"{self.name} was not trained with {strange}, and may play badly" if strange else None
        )
