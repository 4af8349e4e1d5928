"""One position's search: a glance at each plausible option, then a study of those that may win."""

import numpy as np

from spades_env._core.bits import SLOTS
from spades_env._core.copies import empty_tables
from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, FREE, NO_BID, Ints, Tables
from spades_env._core.redeal import Ways, scratch
from spades_env._core.rng import branch
from spades_env.agents.bots.careful import careful_move
from spades_env.agents.bots.expert import Totals, try_moves
from spades_env.agents.bots.outcomes import sure_trumps
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.neural.network import Network
from spades_env.agents.neural.policy import actions_of
from spades_env.agents.options import distinct_moves, stand_in
from spades_env.agents.search import endgame, readable
from spades_env.agents.search.gains import GLANCE, STUDY, Gains, expected_improvement
from spades_env.agents.search.inference import (
    Doubles,
    Sample,
    beliefs_of,
    plain_sample,
    weighted_deals,
)
from spades_env.agents.search.judging import familiar, known_scoring
from spades_env.agents.search.playouts import TO_THE_END, look_ahead
from spades_env.agents.search.sampling import every_deal, likely_deals

# After one more round of the table, the critic has most of what a whole playout would show, with
# a fifth of its variance and a fifth of its cost.
_CARDS_AHEAD = 4
_PLAYOUT_COARSENESS = ([0, 16, 36], [4.0, 4.0, 1.0])  # by the cards played
_GLANCE_PLAYS_OUT, _STUDY_PLAYS_OUT = 40, 32  # cards played
# The prior's width, in spreads. The policy errs most in the last tricks.
_CARD_WIDTH, _BID_WIDTH, _UNTRAINED_BID_WIDTH = ([0, 20, 40], [0.1, 0.15, 0.45]), 0.25, 0.6
# The widest gap in logits that is worth a glance. In the last tricks every card is.
_PLAUSIBLE_BID, _PLAUSIBLE_CARD = 6.5, ([0, 31, 32], [5, 9, 99])
_NOMINEE_GAP = 6.0
_BID_TRIALS = 16


@kernel
def _nominees(views: Tables, rng: int, room: Tables, ways: Ways, values: Totals) -> int:
    """Moves to try whatever the policy says: `standard`'s, and the best bid in its playouts."""
    view = views[0]
    moves = distinct_moves(view)
    nominees = 1 << stand_in(moves, careful_move(view))
    if view.phase == BIDDING:
        try_moves(view, moves, _BID_TRIALS, rng, room, ways, values)
        best = careful_move(view)
        for bid in range(len(values)):
            if moves >> bid & 1 and values[bid] > values[best]:
                best = bid
        nominees |= 1 << best
    return nominees


@kernel
def _sure_bid(views: Tables) -> int:
    """The bid up to which the mover's own trumps make the side's contract for certain."""
    view = views[0]
    partner_bid = view.bids[view.turn ^ 2]
    if view.phase != BIDDING or view.rules.bidding != FREE or partner_bid == NO_BID:
        return 0
    return sure_trumps(view, view.hands[view.turn]) - partner_bid


class Search:
    """`view` holds one view of the seat to move. An *option* is a place in `moves`."""

    def __init__(self, network: Network, view: Tables, seed: int) -> None:
        self._network, self._view, self._seed = network, view, seed
        self._played, bidding = int(view[0]["play_count"]), view[0]["phase"] == BIDDING
        logits = network.logits(familiar(view))[0]
        self.moves = np.flatnonzero(np.isfinite(logits))
        self.gaps = logits.max() - logits[self.moves]
        self.handicaps = readable.tolls(view)[0, self.moves]
        self.lists_deals = len(self.moves) > 1 and len(deals := every_deal(view)) > 0
        if self.lists_deals:
            self.handicaps += endgame.handicaps(deals, self.moves)
        self.handicaps[(self.moves > 0) & (self.moves < _sure_bid(view))] = np.inf
        allowed = np.isfinite(self.handicaps)
        self.favourite = int(np.where(allowed, self.gaps, np.inf).argmin())

        nominees = _nominees(view, branch(seed, 0), empty_tables(2), scratch(), np.empty(SLOTS))
        nominated = (nominees >> self.moves & 1) == 1
        gaps = np.maximum(self.gaps - self.gaps[self.favourite], 0)
        near = gaps <= (_PLAUSIBLE_BID if bidding else np.interp(self._played, *_PLAUSIBLE_CARD))
        self.plausible = np.flatnonzero(allowed & (near | nominated))
        known = bool(known_scoring(view)[0])
        # The critic has never seen what follows a bid that the policy would never make.
        self._trusts_critic = known and not (bidding and gaps[nominated].max() > 2 * _PLAUSIBLE_BID)
        bid_width = _BID_WIDTH if self._trusts_critic else _UNTRAINED_BID_WIDTH
        width = bid_width if bidding else float(np.interp(self._played, *_CARD_WIDTH))
        self.gains = Gains(np.where(nominated, np.minimum(gaps, _NOMINEE_GAP), gaps), width)
        self._beliefs = beliefs_of(network, view)

    def means(self) -> Doubles:
        """Each option's gain over the favourite."""
        return np.where(np.arange(len(self.moves)) == self.favourite, 0, self.gains.mean)

    def best(self, options: Ints) -> int:
        return int(options[(self.means() - self.handicaps)[options].argmax()])

    def action(self, option: int) -> int:
        return int(readable.plainest_actions(self._view, self.moves[[option]])[0])

    def promise(self, options: Ints) -> Doubles:
        """What more evidence on each of `options` may gain; infinite for the best of them."""
        best, scores = self.best(options), self.means() - self.handicaps
        # The favourite's gain is zero for certain, so against it the doubt is the best's.
        stds = self.gains.std[np.where(options == self.favourite, best, options)]
        promise = expected_improvement(scores[best] - scores[options], stds)
        return np.where(options == best, np.inf, promise)

    def glance(self, options: Ints, number: int) -> None:
        """Try `options`, the favourite among them, in deals straight from the belief head."""
        seeds = np.array([branch(self._seed, 1)], np.int64)
        deals = likely_deals(self._view, self._beliefs, seeds, number)[0]
        plays_out = not self._trusts_critic or self._played >= _GLANCE_PLAYS_OUT
        values = self.try_options(options, deals, plays_out)[1]
        self.observe(GLANCE, options, values, plain_sample(deals), plays_out)

    def sample(self, pool: int, number: int) -> Sample:
        seed = branch(self._seed, 2)
        return weighted_deals(self._network, self._view, self._beliefs, seed, pool, number)

    def study(self, options: Ints, sample: Sample, first_round: int, least: float) -> Ints:
        """Try `options` in doubling rounds, while they promise `least`. Returns those left."""
        plays_out = not self._trusts_critic or self._played >= _STUDY_PLAYS_OUT
        values, done = np.zeros((len(self.moves), len(sample.deals)), np.float32), 0
        while len(options) > 1 and done < len(sample.deals):
            tried, seen = (
                np.union1d(options, [self.favourite]),
                sample.head(2 * done or first_round),
            )
            new = slice(done, done := len(seen.deals))
            values[tried, new] = self.try_options(tried, sample.deals[new], plays_out)[1]
            self.observe(STUDY, tried, values[tried, :done], seen, plays_out)
            options = options[self.promise(options) > least]
        return options

    def try_options(self, options: Ints, deals: Tables, plays_out: bool) -> tuple[Tables, Floats]:
        """Where each option leads in each deal, and its value: shapes (options, deals)."""
        shape = len(options), len(deals)
        actions = actions_of(self._view, self.moves[options], np.zeros(len(options), np.int64))
        tables = deals.take(np.tile(np.arange(len(deals)), len(options)))
        ahead = TO_THE_END if plays_out else _CARDS_AHEAD
        ends, values = look_ahead(self._network, tables, actions.repeat(len(deals)), ahead)
        return ends.reshape(shape), values.reshape(shape)

    def observe(
        self, source: int, options: Ints, values: Floats, sample: Sample, played_out: bool
    ) -> None:
        coarseness = float(np.interp(self._played, *_PLAYOUT_COARSENESS)) if played_out else 1.0
        gains = values - values[options == self.favourite]
        self.gains.observe(source, options, gains, sample, coarseness)
