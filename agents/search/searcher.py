"""`champion-search`: the network's choice, overruled where looking ahead shows a better one.

Each option carries a belief about its gain over the network's favourite. The policy gives the
prior, rounds of sampled deals update it, and an option leaves once it is unlikely to be the best.
"""

import numpy as np

from spades_env._core.layout import BIDDING, Ints, Tables
from spades_env._core.rng import branch
from spades_env.agents.base import Agent, checked_luck
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.neural.model import Model
from spades_env.agents.neural.player import NetworkPlayer
from spades_env.agents.neural.policy import UNDECIDED, actions_of, forced_moves
from spades_env.agents.search.playouts import move_values
from spades_env.agents.search.sampling import likely_deals
from spades_env.view import Views

DEALS = 96
_DEALS_A_ROUND = 12
# After one more round of the table, the critic has most of what a whole playout would show, with
# a fifth of its variance and a fifth of its cost.
_CARDS_AHEAD = 4
_OPTIMISM = 1.0  # standard deviations
# The prior, in value (1 is about 100 points), as long playouts measure it.
_CARD_LOGIT, _BID_LOGIT = 0.01, 0.03
_FIRST_CARD_STD, _LAST_CARD_STD, _BID_STD = 0.03, 0.1, 0.06
_USUAL_NOISE = 0.25  # stands for one imaginary deal, since a few real ones often agree exactly


class _Gains:
    """Normal beliefs about each option's gain."""

    def __init__(self, prior: Floats, std: Floats) -> None:
        self._prior, self._prior_precision = prior, std**-2
        self._tries, self._total, self._squares = np.zeros((3, len(prior)))
        self.mean, self.std = prior, std

    def observe(self, options: Ints, gains: Floats) -> None:
        """`gains` has shape (len(options), deals)."""
        self._tries[options] += gains.shape[1]
        self._total[options] += gains.sum(axis=1)
        self._squares[options] += np.square(gains).sum(axis=1)
        scatter = self._squares - self._total**2 / np.maximum(self._tries, 1)
        noise = (scatter + _USUAL_NOISE**2) / (self._tries + 1)
        precision = self._tries / noise + self._prior_precision
        mean = (self._total / noise + self._prior * self._prior_precision) / precision
        self.mean, self.std = mean.astype(np.float32), (precision**-0.5).astype(np.float32)


def _prior(views: Tables, owners: Ints, logit_gaps: Floats) -> _Gains:
    bids = (views["phase"] == BIDDING)[owners]
    card_std = np.interp(views["play_count"][owners], [0, 48], [_FIRST_CARD_STD, _LAST_CARD_STD])
    mean = np.where(bids, _BID_LOGIT, _CARD_LOGIT) * logit_gaps
    return _Gains(mean.astype(np.float32), np.where(bids, _BID_STD, card_std))


class Searcher(NetworkPlayer):
    """`deals` is the most that one move may try."""

    def __init__(self, model: Model, deals: int | None = None) -> None:
        super().__init__(model)
        self.deals = deals or DEALS

    def act(self, views: Views, luck: Ints) -> Ints:
        tables, luck = views._tables, checked_luck(views, luck)
        moves = forced_moves(tables)
        if len(rows := np.flatnonzero(moves == UNDECIDED)):
            moves[rows] = self._search(tables.take(rows), luck[rows]).argmax(axis=1)
        return actions_of(tables, moves)

    def weigh(self, views: Views, luck: Ints) -> Floats:
        return Agent.weigh(self, views, luck)

    def _search(self, views: Tables, seeds: Ints) -> Floats:
        """Each move's gain over the network's favourite, laid out as `Network.logits` are."""
        by_move = self.network.logits(views)
        owners, moves = np.isfinite(by_move).nonzero()
        logits, options = by_move[owners, moves], np.arange(len(moves))

        def best_of(scores: Floats) -> Ints:
            """For each option, the one that scores best in its view."""
            by_move[owners, moves] = scores
            return np.flatnonzero(by_move.argmax(axis=1)[owners] == moves)[owners]

        favourites, actions = best_of(logits), actions_of(views, moves, owners)
        holders = self.network.beliefs(views)
        gains = _prior(views, owners, logits - logits[favourites])
        for first in range(0, self.deals, _DEALS_A_ROUND):
            best = best_of(gains.mean)
            # The favourite's gain is zero for certain, so against it the spread is the best's.
            std = np.where(options == favourites, gains.std[best], gains.std)
            rivals = (options != best) & (gains.mean + _OPTIMISM * std > gains.mean[best])
            undecided = np.unique(owners[rivals])
            if not len(undecided):
                break
            needed = (options == best) | (options == favourites)
            tried = np.flatnonzero(rivals | (needed & np.isin(owners, undecided)))
            number = min(_DEALS_A_ROUND, self.deals - first)
            draws = np.array([branch(seed, first) for seed in seeds[undecided]])
            deals = likely_deals(views.take(undecided), holders[undecided], draws, number)
            deals = deals.take(np.searchsorted(undecided, owners[tried]), axis=0).ravel()
            values = move_values(self.network, deals, actions[tried].repeat(number), _CARDS_AHEAD)
            values = values.reshape(len(tried), number)
            gains.observe(tried, values - values[np.searchsorted(tried, favourites[tried])])
        by_move[owners, moves] = gains.mean
        return by_move
