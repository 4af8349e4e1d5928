"""The search of one position. The player and the coach both call `search`.

An *action* is the environment's number, from 0 to 68. A *move* is the core's: the tricks of a bid,
or a card's slot. An *option* is an index into the distinct legal moves. The search tries the
options in rounds of likely deals, and drops each once it is unlikely to be the best. It chooses the
one whose gain over the policy's *favourite*, less its penalty, is highest.
"""

from dataclasses import replace

import numpy as np

from spades_env._core.bits import SLOTS
from spades_env._core.distinct import actions_of, distinct_moves, representative
from spades_env._core.jit import kernel
from spades_env._core.knowledge import DealCounts, empty_deal_counts
from spades_env._core.layout import BIDDING, FREE, NO_BID, Floats, Ints, Tables, empty_tables
from spades_env._core.rng import branch
from spades_env.agents.bots.expert import try_moves
from spades_env.agents.bots.standard import standard_move, sure_trumps
from spades_env.agents.bots.sure_things import sound_moves
from spades_env.agents.neural.network import Network, adapted
from spades_env.agents.search.endgame import dominance_penalties
from spades_env.agents.search.hidden_cards import every_deal
from spades_env.agents.search.params import SearchParams
from spades_env.agents.search.posterior import REFINING, SCREENING, Posterior, expected_improvement
from spades_env.agents.search.readable import readable_actions, style_penalties
from spades_env.agents.search.result import SearchResult
from spades_env.agents.search.rollouts import TO_THE_END, Rollouts, roll_out
from spades_env.agents.search.sampling import LikelihoodSampler, Sample, Sampler
from spades_env.agents.statistics import Doubles
from spades_env.errors import IllegalActionError, SpadesError
from spades_env.game import View, illegal_reason
from spades_env.past_hands import PastHands

_BID_TRIAL_STREAM, _SCREENING_STREAM, _REFINING_STREAM = range(3)  # of the search's seed


def search(
    network: Network,
    view: View,
    params: SearchParams,
    sampler: Sampler | None = None,
    *,
    seed: int = 0,
    proposed: int | None = None,
) -> SearchResult:
    """Look ahead from one position.

    Args:
        network: Gives the prior, plays all four seats in the rollouts, and values them.
        view: The view of the seat to move.
        params: `SearchParams()` to play, `COACH_PARAMS` to coach, or a changed copy of either.
        sampler: Draws the deals. By default it is a `LikelihoodSampler`.
        seed: The result depends on nothing but this and the other arguments.
        proposed: A legal action to choose in place of the search's own, unless the forecasts
            show a clearly better one. Without `params.forecast_all` it is always chosen.

    Returns:
        The choice, and all that was found about each option.

    Raises:
        SpadesError: The view's seat is not to move, or `proposed` is illegal.
    """
    if not view.legal_actions:
        raise SpadesError(f"seat {view.seat} is not to move, so there is nothing to search")
    if proposed is not None and proposed not in view.legal_actions:
        raise IllegalActionError(illegal_reason(view, proposed))
    # Every seat saw the same past hands, so the rollouts may show them to all four.
    network = network.with_past_hands(PastHands.of([view._past]))
    state = _Search(network, view, params, sampler or LikelihoodSampler(params), seed)
    result = _forecast_all(state) if params.forecast_all else _find_best(state)
    if proposed is not None:
        result = replace(result, chosen=result.option_of(proposed), action=proposed)
    if params.forecast_all:
        # The choice must never be a move that the forecasts beside it show to be worse.
        costs = {option: result.cost(option) for option in range(len(result.moves))}
        if better := [option for option, cost in costs.items() if (-cost).is_clear(params)]:
            best = min(better, key=lambda option: (costs[option].chance, costs[option].points))
            result = replace(result, chosen=best, action=state.action(best))
    return result


def _find_best(state: "_Search") -> SearchResult:
    """Spend the budget only while it is in doubt which option is best."""
    params, options, done = state.params, state.plausible, 0
    scale = (params.threshold_budget / params.budget) ** 0.5
    threshold = params.least_improvement.at(state.cards_played) * scale
    is_blind, usual_round = state.view.hand is None, params.first_round.at(state.cards_played)
    first_round = params.first_blind_round if is_blind else round(usual_round)
    total = state.plan_deals(params.budget if len(options) > 1 else 0)
    while len(options) > 1 and done < total:
        done = min(2 * done or first_round, total)
        state.refine(np.union1d(options, [state.favourite]), done)
        options = options[state.improvements(options) > threshold]
    return state.result(state.best(options))


def _forecast_all(state: "_Search") -> SearchResult:
    """Play every option out in enough deals for a forecast, and the likeliest few in more."""
    params, size = state.params, len(state.moves)
    options = np.arange(size)
    if len(state.plausible) > 1 and state.uses_critic:
        state.screen(state.plausible)

    rollouts = params.budget * 52 // max(52 - state.cards_played, params.shortest_rollout)
    each, contenders = max(rollouts // (2 * size), 1), min(size, params.contenders)
    each_contender = (rollouts - each * (size - contenders)) // max(contenders, 2)
    # Any option's forecast may be shown, so none may rest on a handful of deals.
    each = max(each, params.fewest_forecast_deals)
    wanted = min(max(each_contender, each), params.most_forecast_deals, params.budget)
    total = state.plan_deals(wanted)
    first_round = total if state.sample.is_exhaustive or size == contenders else min(each, total)
    state.refine(options, first_round)

    options = options[np.isfinite(state.penalties)]
    if first_round < total:
        ranked = options[np.argsort(-state.improvements(options))]
        others = ranked[ranked != state.favourite][: contenders - 1]
        # Bid advice always says how often a nil survives, so that needs as many deals as any.
        is_nil = (state.moves[options] == 0) & (state.view.phase == "bidding")
        options = np.union1d(others, [state.favourite, *options[is_nil]])
        state.refine(options, total)
    return state.result(state.best(options))


class _Search:
    """The prior over one position's options, and the evidence gathered so far."""

    def __init__(
        self, network: Network, view: View, params: SearchParams, sampler: Sampler, seed: int
    ) -> None:
        self.network, self.view, self.params = adapted(network), view, params
        self.sampler, self.seed = sampler, seed
        tables, is_bid = view._tables, view.phase == "bidding"
        self.cards_played = int(view._table["play_count"])
        logits = self.network.logits(tables)[0]
        self.moves = np.flatnonzero(np.isfinite(logits))
        self.gaps = logits.max() - logits[self.moves]

        self.listed = every_deal(tables, params)  # empty until the last tricks
        self.penalties = _penalties(tables, self.moves, self.listed, params)
        allowed = np.isfinite(self.penalties)
        self.favourite = int(np.where(allowed, self.gaps, np.inf).argmin())

        gaps = np.maximum(self.gaps - self.gaps[self.favourite], 0)
        widest = params.widest_bid_gap if is_bid else params.widest_card_gap.at(self.cards_played)
        is_candidate = self._bot_candidates() >> self.moves & 1 == 1
        self.plausible = np.flatnonzero(allowed & ((gaps <= widest) | is_candidate))

        is_untrained_bid = is_bid and gaps[is_candidate].max() > params.untrained_bid_gap
        trusts_critic = bool(self.network.critic_applies(tables)[0]) and not is_untrained_bid
        self.uses_critic = trusts_critic and self.cards_played < params.to_end_from
        if is_bid:
            std = params.bid_prior_std if trusts_critic else params.untrained_bid_prior_std
        else:
            std = params.card_prior_std.at(self.cards_played)
        prior_gaps = np.where(is_candidate, np.minimum(gaps, params.candidate_gap), gaps)
        self.posterior = Posterior(prior_gaps, std, params)

    def _bot_candidates(self) -> int:
        seed, trials = branch(self.seed, _BID_TRIAL_STREAM), self.params.bid_trials
        buffers = empty_tables(2), empty_deal_counts(), np.empty(SLOTS)
        return _candidates(self.view._tables, trials, seed, *buffers)

    def screen(self, options: Ints) -> None:
        """Have the critic judge `options`, which include the favourite, in deals of their own."""
        number = max(self.params.budget // self.params.screening_divisor, 1)
        deals = self.sampler.draw(self.view, number, branch(self.seed, _SCREENING_STREAM))
        values = self._roll_out(options, deals, to_end=False)[1]
        self._observe(SCREENING, options, values, Sample.unweighted(deals), to_end=False)

    def plan_deals(self, most: int) -> int:
        """Make room for at most that many deals for `refine`, and return how many it can have.

        Listed deals are picked now. Any others are drawn only when a round needs them.
        """
        if len(self.listed) and most:
            log_weights = self.sampler.log_weights(self.view, self.listed)
            seed = branch(self.seed, _REFINING_STREAM)
            self.sample = Sample.from_list(self.listed, log_weights, most, seed)
        else:
            self.sample = Sample.unweighted(empty_tables(most))
        options, deals = len(self.moves), len(self.sample.deals)
        self.counts = np.zeros(options, np.int64)
        self.ends = empty_tables(options * deals).reshape(options, deals)
        self.values = np.zeros((options, deals), np.float32)
        return deals

    def refine(self, options: Ints, until: int) -> None:
        """Try `options` in more of the deals, up to the first `until`.

        They must include the favourite, and all have been tried in every deal so far.
        """
        done = int(self.counts.max())
        new = slice(done, until)
        if not len(self.listed):
            seed = branch(branch(self.seed, _REFINING_STREAM), done)
            self.sample.deals[new] = self.sampler.draw(self.view, until - done, seed)
        to_end = self.params.forecast_all or not self.uses_critic
        ends, values = self._roll_out(options, self.sample.deals[new], to_end)
        self.ends[options, new], self.values[options, new] = ends, values
        self.counts[options] = until
        sample = self.sample.head(until)
        self._observe(REFINING, options, self.values[options, :until], sample, to_end)

    def _roll_out(self, options: Ints, deals: Tables, to_end: bool) -> tuple[Tables, Floats]:
        """Where each option leads in each deal, and its value, both of shape (options, deals)."""
        shape = len(options), len(deals)
        rows = np.zeros(len(options), np.int64)
        actions = actions_of(self.view._tables, self.moves[options], rows).repeat(len(deals))
        tables = deals.take(np.tile(np.arange(len(deals)), len(options)))
        cards_ahead = TO_THE_END if to_end else self.params.cards_ahead
        ends, values = roll_out(self.network, tables, actions, cards_ahead)
        return ends.reshape(shape), values.reshape(shape)

    def _observe(
        self, source: int, options: Ints, values: Floats, sample: Sample, to_end: bool
    ) -> None:
        params, gains = self.params, values - values[options == self.favourite]
        variance = params.full_rollout_variance.at(self.cards_played) if to_end else 1.0
        bias = params.full_rollout_bias if to_end else params.critic_bias
        self.posterior.observe(source, options, gains, sample, variance, bias)

    def _zero_for_favourite(self, figures: Doubles) -> Doubles:
        """The favourite's gain over itself is known exactly, whatever the posterior holds."""
        return np.where(np.arange(len(self.moves)) == self.favourite, 0, figures)

    def _scores(self) -> Doubles:
        return self._zero_for_favourite(self.posterior.mean) - self.penalties

    def best(self, options: Ints) -> int:
        return int(options[self._scores()[options].argmax()])

    def improvements(self, options: Ints) -> Doubles:
        """The expected improvement from more evidence on each option; infinite for the best."""
        best, scores = self.best(options), self._scores()
        # Between the favourite and the best, all of the doubt is in the best's gain.
        stds = self.posterior.std[np.where(options == self.favourite, best, options)]
        improvements = expected_improvement(scores[best] - scores[options], stds)
        return np.where(options == best, np.inf, improvements)

    def action(self, option: int) -> int:
        return int(readable_actions(self.view._tables, self.moves[[option]])[0])

    def result(self, chosen: int) -> SearchResult:
        counts, done = self.counts, self.counts.max()
        sample = self.sample.head(done) if done else self.sample
        ends, values = self.ends[:, :done], self.values[:, :done]
        win_chances = None
        if self.params.forecast_all:
            for option, count in enumerate(counts):  # Pad with real hands, so all can be scored.
                ends[option, count:] = ends[chosen, count:]
            chances = self.network.match_chances(ends.ravel()).reshape(ends.shape)
            win_chances = 1 - chances if self.view.seat & 1 else chances
        weights, odds = sample.weights.astype(np.float32), np.exp(-self.gaps)
        exhaustive = 0 < counts.min() == len(weights) and sample.is_exhaustive
        return SearchResult(
            view=self.view,
            params=self.params,
            action=self.action(chosen),
            chosen=chosen,
            moves=self.moves,
            probs=odds / odds.sum(),
            gains=self._zero_for_favourite(self.posterior.mean),
            gain_stds=self._zero_for_favourite(self.posterior.std),
            penalties=self.penalties,
            rollouts=Rollouts(counts, ends, values, weights, bool(exhaustive)),
            win_chances=win_chances,
        )


def _penalties(view: Tables, moves: Ints, listed: Tables, params: SearchParams) -> Floats:
    """What is taken off each option's gain. An infinite penalty rules the option out."""
    penalties = style_penalties(view, params)[0, moves]
    penalties[(moves > 0) & (moves < _sure_bid(view))] = np.inf
    if len(listed) and len(moves) > 1:
        penalties += dominance_penalties(listed, moves, params.guess_penalty)
    is_sound = sound_moves(view)[0] >> moves & 1 == 1
    # If every sound card is dominated, then another is certainly worth more than the sure thing.
    if np.isfinite(penalties[is_sound]).any():
        penalties[~is_sound] = np.inf
    return penalties


@kernel
def _candidates(
    views: Tables, trials: int, rng: int, tables: Tables, ways: DealCounts, values: Doubles
) -> int:
    """`standard`'s move and, in the bidding, the bid that does best in `trials` bots' playouts."""
    view = views[0]
    moves = distinct_moves(view)
    candidates = 1 << representative(moves, standard_move(view))
    if view.phase == BIDDING:
        try_moves(view, moves, trials, rng, tables, ways, values)
        best = standard_move(view)
        for bid in range(len(values)):
            if moves >> bid & 1 and values[bid] > values[best]:
                best = bid
        candidates |= 1 << best
    return candidates


@kernel
def _sure_bid(views: Tables) -> int:
    """The highest bid at which the mover's own trumps are sure to make the side's contract."""
    view = views[0]
    partner_bid = view.bids[view.turn ^ 2]
    if view.phase != BIDDING or view.rules.bidding != FREE or partner_bid == NO_BID:
        return 0
    return sure_trumps(view, view.hands[view.turn]) - partner_bid
