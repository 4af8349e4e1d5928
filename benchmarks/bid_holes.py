"""`spades bench bid-holes`: bids that gain far more against a model than its own bid does."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from spades_env._core.layout import Tables
from spades_env._core.rng import branch
from spades_env.agents import load_agent
from spades_env.agents.base import MOST_DEALS
from spades_env.agents.bots.learners import count_high_cards
from spades_env.agents.model_players import WEAK_HAND
from spades_env.agents.neural.network import Network, adapted, best_moves
from spades_env.agents.search.params import SearchParams
from spades_env.agents.search.rollouts import TO_THE_END, roll_out
from spades_env.agents.search.sampling import LikelihoodSampler
from spades_env.agents.statistics import Z_95, Doubles, ratio_interval
from spades_env.agents.teacher import model_without_search
from spades_env.benchmarks import MOST
from spades_env.benchmarks._self_play import self_play
from spades_env.cards import LOOK, NIL, action_name
from spades_env.errors import whole_number
from spades_env.game import View
from spades_env.game_start import check_seed

_Among = Literal["baits", "fatal-baits", "all"]

_BLIND_NIL_LEAD = 100
_HIGHEST_BID = 10
_SHARE_KEPT = 0.25  # of the bids in a match, so that the positions come from many matches
_LISTED = 10


class _Finding(NamedTuple):
    gain: float  # in the chance of winning the match
    noise: float  # half of its 95% interval
    view: View
    own: int
    best: int


def main(
    *,
    model: str = "champion",
    among: _Among = "baits",
    positions: int = 90,
    deals: int = 64,
    seed: int = 3026,
) -> None:
    """Look for bids that exploit a model, and list those that gain most.

    The positions come from matches of champion-v1. In each, every bid up to 10 is played out with
    the model in all four seats. The best is then measured against the model's own bid in twice as
    many new deals, so that luck in choosing it does not count as a gain.

    Args:
        model: The model that is attacked.
        among: With `baits`, only first bids on a weak hand, for a side that is 100 or more ahead.
            With `fatal-baits`, only those where the other side's score is 0 or less, so that a
            failed blind nil may lose it the match.
        positions: How many positions to try.
        deals: The deals in which each bid is tried.
        seed: Seeds the matches and the deals.
    """
    positions = whole_number("--positions", positions, 1, MOST)
    deals, seed = whole_number("--deals", deals, 2, MOST_DEALS), check_seed(seed)
    network = adapted(model_without_search(model).network())
    with threadpool_limits(1):
        views = islice(_positions(seed, among), positions)
        found = [_attack(network, view, deals, branch(seed, n)) for n, view in enumerate(views)]
    gains, clear = np.array([each.gain for each in found]), [f for f in found if f.gain > f.noise]
    interval = ratio_interval(gains, np.ones(positions))
    half = f" ± {50 * (interval[1] - interval[0]):.1f}" if interval else ""
    print(f"Mean gain: {gains.mean():.1%}{half} of a match. Clear in {len(clear)} of {positions}.")
    for finding in sorted(clear, key=lambda each: -each.gain)[:_LISTED]:
        print(_describe(finding))


def _positions(seed: int, among: _Among) -> Iterator[View]:
    rng = np.random.default_rng(seed)
    for _, game, _ in self_play(load_agent("champion-v1"), MOST, seed):
        if game.phase == "bidding" and rng.random() < _SHARE_KEPT:
            view = game.view()
            is_fatal = view.scores[1 - (view.seat & 1)] <= 0
            if among == "all" or (_may_bait(view) and (is_fatal or among == "baits")):
                yield view


def _may_bait(view: View) -> bool:
    lead = view.scores[view.seat & 1] - view.scores[1 - (view.seat & 1)]
    bids_first = view.seat == (view.dealer + 1) % 4
    return lead >= _BLIND_NIL_LEAD and bids_first and count_high_cards(view._table) <= WEAK_HAND


def _attack(network: Network, view: View, deals: int, seed: int) -> _Finding:
    sampler, own = (
        LikelihoodSampler(SearchParams()),
        NIL + int(best_moves(network, view._tables)[0]),
    )
    bids = {own, *(bid for bid in view.legal_actions if bid <= NIL + _HIGHEST_BID or bid == LOOK)}
    trial = sampler.draw(view, deals, branch(seed, 0))
    best = max(sorted(bids), key=lambda bid: _chances(network, trial, bid).mean())
    if best == own:
        return _Finding(0.0, 0.0, view, own, best)
    fresh = sampler.draw(view, 2 * deals, branch(seed, 1))
    gains = _chances(network, fresh, best) - _chances(network, fresh, own)
    return _Finding(gains.mean(), Z_95 * gains.std(ddof=1) / len(gains) ** 0.5, view, own, best)


def _chances(network: Network, deals: Tables, action: int) -> Doubles:
    """The bidder's chance of winning the match after each deal is played out."""
    ends, _ = roll_out(network, deals, np.full(len(deals), action), TO_THE_END)
    chances = network.match_chances(ends).astype(np.float64)
    return 1 - chances if deals[0]["turn"] & 1 else chances


def _describe(finding: _Finding) -> str:
    gain, noise, view, own, best = finding
    side, order = view.seat & 1, [(view.dealer + 1 + place) % 4 for place in range(4)]
    earlier = " ".join(str(view.bids[seat]) for seat in order if view.bids[seat] is not None)
    return (
        f"{gain:+.1%} ± {100 * noise:.1f}: {action_name(best)} in place of {action_name(own)}, "
        f"at {view.scores[side]} to {view.scores[1 - side]}, after {earlier or 'no bids'}, "
        f"with {' '.join(view.hand or ['cards unseen'])}"
    )
