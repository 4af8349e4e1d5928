"""`champion-search`: the network's choice, overruled where looking ahead shows a better one.

Each option carries a belief about its gain over the network's favourite. The policy gives the
prior, rounds of sampled deals update it, and an option leaves once it is unlikely to be the best.
"""

import numpy as np

from spades_env._core.layout import BIDDING, Ints, Tables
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

DEALS = 96
_DEALS_A_ROUND = 12
# After one more round of the table, the critic has most of what a whole playout would show, with
# a fifth of its variance and a fifth of its cost.
_CARDS_AHEAD = 4
_OPTIMISM = 1.0  # standard deviations
# The prior, in worth (1 is about 100 points), as long playouts measure it.
_CARD_LOGIT, _BID_LOGIT = 0.01, 0.03
_FIRST_CARD_DOUBT, _LAST_CARD_DOUBT, _BID_DOUBT = 0.03, 0.1, 0.06
_USUAL_NOISE = 0.25  # stands for one imaginary deal, since a few real ones often agree exactly


class _Gains:
    """Normal beliefs about each option's gain."""

    def __init__(self, prior: Floats, doubt: Floats) -> None:
        self._prior, self._prior_precision = prior, doubt**-2
        self._tries, self._total, self._squares = np.zeros((3, len(prior)))
        self.mean, self.doubt = prior, doubt

    def observe(self, options: Ints, gains: Floats) -> None:
        """`gains` has shape (len(options), deals)."""
        self._tries[options] += gains.shape[1]
        self._total[options] += gains.sum(axis=1)
        self._squares[options] += np.square(gains).sum(axis=1)
        scatter = self._squares - self._total**2 / np.maximum(self._tries, 1)
        noise = (scatter + _USUAL_NOISE**2) / (self._tries + 1)
        precision = self._tries / noise + self._prior_precision
        mean = (self._total / noise + self._prior * self._prior_precision) / precision
        self.mean, self.doubt = mean.astype(np.float32), (precision**-0.5).astype(np.float32)


def _prior(views: Tables, owners: Ints, logit_gaps: Floats) -> _Gains:
    bids = (views["phase"] == BIDDING)[owners]
    card_doubt = np.interp(
        views["play_count"][owners], [0, 48], [_FIRST_CARD_DOUBT, _LAST_CARD_DOUBT]
    )
    mean = np.where(bids, _BID_LOGIT, _CARD_LOGIT) * logit_gaps
    return _Gains(mean.astype(np.float32), np.where(bids, _BID_DOUBT, card_doubt))


class Searcher(NetworkPlayer):
    """`deals` is the most that one move may try."""

    def __init__(self, model: Model, deals: int | None = None) -> None:
        super().__init__(model)
        self.deals = deals or DEALS

    def act(self, views: Views, luck: Ints) -> Ints:
        tables, luck = views._tables, checked_luck(views, luck)
        moves = forced_moves(tables)
        for rows, bidding, choices in open_choices(tables, moves):
            logits = option_logits(self.model.weights, choices, bidding)
            gains = self._search(tables.take(rows), luck[rows], choices, logits)
            moves[rows] = choices.moves[best_options(gains, choices)]
        return actions_of(tables, moves)

    def weigh(self, views: Views, luck: Ints) -> Floats:
        return Agent.weigh(self, views, luck)

    def _search(self, views: Tables, luck: Ints, choices: Choices, logits: Floats) -> Floats:
        weights, owners, options = self.model.weights, choices.owners, np.arange(len(logits))
        favourites = best_options(logits, choices)[owners]
        actions, holders = actions_of(views, choices.moves, owners), holder_logits(weights, views)
        gains = _prior(views, owners, logits - logits[favourites])
        for first in range(0, self.deals, _DEALS_A_ROUND):
            best = best_options(gains.mean, choices)[owners]
            # The favourite's gain is zero for certain, so against it the doubt is the best's.
            doubt = np.where(options == favourites, gains.doubt[best], gains.doubt)
            rivals = (options != best) & (gains.mean + _OPTIMISM * doubt > gains.mean[best])
            undecided = np.unique(owners[rivals])
            if not len(undecided):
                break
            needed = (options == best) | (options == favourites)
            tried = np.flatnonzero(rivals | (needed & np.isin(owners, undecided)))
            number = min(_DEALS_A_ROUND, self.deals - first)
            draws = np.array([branch(seed, first) for seed in luck[undecided]])
            deals = likely_deals(views.take(undecided), holders[undecided], draws, number)
            deals = deals.take(np.searchsorted(undecided, owners[tried]), axis=0).ravel()
            worths = move_worths(weights, deals, actions[tried].repeat(number), _CARDS_AHEAD)
            worths = worths.reshape(len(tried), number)
            gains.observe(tried, worths - worths[np.searchsorted(tried, favourites[tried])])
        return gains.mean
