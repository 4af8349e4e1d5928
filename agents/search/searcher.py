"""`champion-search`: the network's choice, overruled where looking ahead shows a better one."""

import numpy as np

from spades_env._core.layout import Ints, Tables
from spades_env.agents.base import Agent, checked
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.neural.model import Model
from spades_env.agents.neural.player import NetworkPlayer
from spades_env.agents.neural.policy import UNDECIDED, forced_moves
from spades_env.agents.search.readable import plainest_actions
from spades_env.agents.search.search import Search
from spades_env.view import Views

DEALS = 128
_GLANCED, _STUDIED = 10, 5  # one deal in so many, of the budget
_FEWEST, _FIRST_ROUND = 8, 32  # deals
# In value, by the cards played, at the usual budget. Late in a hand a study sees far more: the
# moves so far say much of the cards, and few cards are left to play.
_WORTH_A_STUDY = ([0, 20, 32], [0.012, 0.01, 0.002])


class Searcher(NetworkPlayer):
    """`deals` is the most that one move may draw."""

    def __init__(self, model: Model, deals: int | None = None) -> None:
        super().__init__(model)
        self.deals = deals or DEALS

    def act(self, views: Views, luck: Ints) -> Ints:
        views, seeds = checked(views, luck)
        tables = views._tables
        moves = forced_moves(tables)
        for row in np.flatnonzero(moves == UNDECIDED):
            moves[row] = self._move(tables.take([row]), int(seeds[row]))
        return plainest_actions(tables, moves)

    def weigh(self, views: Views, luck: Ints) -> Floats:
        return Agent.weigh(self, views, luck)

    def _move(self, view: Tables, seed: int) -> int:
        search, fewest = Search(self.network, view, seed), min(_FEWEST, self.deals)
        least = np.interp(view[0]["play_count"], *_WORTH_A_STUDY) * (DEALS / self.deals) ** 0.5
        options = search.plausible
        # A glance can miss the one deal that matters, and a study of listed deals costs no more.
        if len(options) > 1 and not search.lists_deals:
            search.glance(options, max(self.deals // _GLANCED, fewest))
            promise = search.promise(options)
            # Weighing the deals is most of a study's cost, so fainter hopes may as well come along.
            in_doubt = (promise > least).sum() > 1
            options = options[promise > least / 4 if in_doubt else np.isinf(promise)]
        if len(options) > 1:
            sample = search.sample(self.deals, max(self.deals // _STUDIED, fewest))
            options = search.study(options, sample, _FIRST_ROUND, least / 4)
        return int(search.moves[search.best(options)])
