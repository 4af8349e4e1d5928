"""`champion-search`: the network's choice, overruled where looking ahead shows a better one."""

import numpy as np

from spades_env._core.layout import Ints, Tables
from spades_env._core.luck import branch
from spades_env.agents.base import Agent, checked_luck
from spades_env.agents.neural.beliefs import holder_logits, likely_deals
from spades_env.agents.neural.blocks import Floats
from spades_env.agents.neural.choices import Choices
from spades_env.agents.neural.lookahead import move_worths
from spades_env.agents.neural.model import Model
from spades_env.agents.neural.network import option_logits
from spades_env.agents.neural.player import NetworkPlayer
from spades_env.agents.neural.policy import actions_of, best_options, forced_moves, open_choices
from spades_env.view import Views

DEALS = 128
_DEALS_A_ROUND = 16


class Searcher(NetworkPlayer):
    """Each option has a belief about its worth over the network's favourite: a prior from the
    policy, updated by rounds of sampled deals. An option leaves once it is unlikely to be best."""

    worth_a_logit = 0.01
    prior_spread = 0.03
    optimism = 1.0
    cards_ahead = 52

    def __init__(self, model: Model, deals: int | None = None) -> None:
        super().__init__(model)
        self.deals = deals or DEALS

    def act(self, views: Views, luck: Ints) -> Ints:
        tables, luck = views._tables, checked_luck(views, luck)
        moves = forced_moves(tables)
        for rows, bidding, choices in open_choices(tables, moves):
            logits = option_logits(self.model.weights, choices, bidding)
            gains = self._gains(tables.take(rows), luck[rows], choices, logits)
            moves[rows] = choices.moves[best_options(gains, choices)]
        return actions_of(tables, moves)

    def weigh(self, views: Views, luck: Ints) -> Floats:
        return Agent.weigh(self, views, luck)

    def _gains(self, views: Tables, luck: Ints, choices: Choices, logits: Floats) -> Floats:
        """Each option's expected gain over the favourite of its decision."""
        weights, owners = self.model.weights, choices.owners
        favourites = best_options(logits, choices)[owners]
        is_favourite = favourites == np.arange(len(logits))
        actions, holders = actions_of(views, choices.moves, owners), holder_logits(weights, views)
        prior = self.worth_a_logit * (logits - logits[favourites])
        gains, doubt = prior.copy(), np.full(len(logits), self.prior_spread)
        tries, total, squares = np.zeros((3, len(logits)))
        for first in range(0, self.deals, _DEALS_A_ROUND):
            best = best_options(gains, choices)[owners]
            rivals = (gains + self.optimism * doubt > gains[best]) & (best != np.arange(len(best)))
            undecided = np.unique(owners[rivals])
            if not len(undecided):
                break
            is_open = np.isin(owners, undecided)
            tried = np.flatnonzero(
                is_open & (rivals | is_favourite | (best == np.arange(len(best))))
            )
            number = min(_DEALS_A_ROUND, self.deals - first)
            draws = np.array([branch(seed, first) for seed in luck[undecided]])
            deals = likely_deals(views.take(undecided), holders[undecided], draws, number)
            deals = deals.take(np.searchsorted(undecided, owners[tried]), axis=0).ravel()
            worths = move_worths(weights, deals, actions[tried].repeat(number), self.cards_ahead)
            worths = worths.reshape(len(tried), number)
            leads = worths - worths[np.searchsorted(tried, favourites[tried])]
            tries[tried] += number
            total[tried] += leads.sum(axis=1)
            squares[tried] += np.square(leads).sum(axis=1)
            # A few deals often show no spread at all, so one imaginary deal shows a usual one.
            noise = (squares - total**2 / np.maximum(tries, 1) + 0.3**2) / (tries + 1)
            precision = tries / noise + 1 / self.prior_spread**2
            gains = ((total / noise + prior / self.prior_spread**2) / precision).astype(np.float32)
            doubt = precision**-0.5
        return gains
