"""Samplers, which give the search its deals.

`BeliefSampler` weights each deal by how well it explains the bids and cards that the other three
seats chose. It scores a pool of deals in stages, the bids first, and thins the pool after each
stage by priority sampling. So the network is seldom asked about a hopeless deal.
"""

from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from spades_env._core.bits import SLOTS, count
from spades_env._core.deal import open_bidding
from spades_env._core.distinct import distinct_moves, representative
from spades_env._core.jit import kernel
from spades_env._core.knowledge import hide
from spades_env._core.layout import NO_BID, Floats, Ints, Table, Tables, copy_tables, empty_tables
from spades_env._core.moves import LOOK_BID, exchange_of, make_bid, play_card
from spades_env._core.rng import branch, fraction
from spades_env.agents.neural.network import Network, adapted
from spades_env.agents.search.hidden_cards import every_deal, likely_deals
from spades_env.agents.search.params import SearchParams
from spades_env.agents.statistics import Doubles
from spades_env.game import View


class Sample(NamedTuple):
    """n weighted deals, in a random order.

    Attributes:
        deals: Shape (n,). Whole tables.
        weights: Shape (n,). They sum to one.
        inclusion: Shape (n,). If the deals were picked from a list of all that fit, each one's
            chance of being picked. Otherwise zeros.
    """

    deals: Tables
    weights: Doubles
    inclusion: Doubles

    @classmethod
    def unweighted(cls, deals: Tables) -> "Sample":
        return cls(deals, np.full(len(deals), 1 / len(deals)), np.zeros(len(deals)))

    def head(self, number: int) -> "Sample":
        """The first `number` deals, as a sample of their own."""
        weights, share = self.weights[:number], min(number / len(self.deals), 1)
        return Sample(self.deals[:number], weights / weights.sum(), self.inclusion[:number] * share)

    @property
    def is_exhaustive(self) -> bool:
        """Whether it holds every deal that fits."""
        return bool(self.inclusion.min() == 1)

    @property
    def noise(self) -> float:
        """The variance of a weighted mean, as a share of one deal's: 1 / n if unweighted."""
        return float(self.weights**2 @ (1 - self.inclusion))


class Sampler(Protocol):
    """Draws deals that fit a view. The same arguments must give the same deals."""

    def quick(self, view: View, number: int, seed: int) -> Sample:
        """`number` deals that cost little to draw, for screening the options."""

    def weighted(self, view: View, pool: int, number: int, seed: int) -> Sample:
        """At most `number` accurately weighted deals, picked from about `pool`."""


class BeliefSampler:
    """Draws deals from a network's belief head, and weights them by its policy."""

    def __init__(self, network: Network, params: SearchParams) -> None:
        self._network, self._params = adapted(network), params

    def beliefs(self, view: View) -> Floats:
        """Shape (1, 3, SLOTS). The head reads only views of the seat to move.

        So for a seat off turn these are its beliefs at its last card. The weights add the rest.
        """
        if view.turn == view.seat:
            return self._network.beliefs(view._tables)
        own_plays = [place for place, (seat, _) in enumerate(view.plays) if seat == view.seat]
        if not own_plays:
            return np.zeros((1, 3, SLOTS), np.float32)
        past = copy_tables(view._tables)
        _rewind_first(view._tables, past, own_plays[-1])
        return self._network.beliefs(past)

    def quick(self, view: View, number: int, seed: int) -> Sample:
        return Sample.unweighted(self._draw(view, self.beliefs(view), number, seed))

    def weighted(self, view: View, pool: int, number: int, seed: int) -> Sample:
        """In the last tricks the pool is every deal that fits, whatever `pool` is."""
        params, others = self._params, (view.seat + np.arange(1, 4)) & 3
        deals = every_deal(view._tables, params)
        is_listed, log_priors = len(deals) > 0, np.zeros(len(deals))
        if not is_listed:
            beliefs = self.beliefs(view)
            deals = self._draw(view, beliefs, pool, seed)
            held = deals["hands"][:, others, None] >> np.arange(SLOTS) & 1
            log_priors = -params.belief_discount * (held * beliefs).sum(axis=(1, 2))

        played = int(view._table["play_count"])
        stages = [None, *pairwise([*range(0, played, 4 * params.tricks_per_stage), played])]
        sizes = np.geomspace(max(len(deals), number), number, len(stages) + 1)[1:].round()
        by_kind, log_inclusion = np.zeros((len(deals), 3, 2)), np.zeros(len(deals))
        for stage, (plays, size) in enumerate(zip(stages, sizes, strict=True)):
            by_kind += self._log_likelihoods(deals, others, plays)
            by_seat = np.logaddexp(by_kind[..., 0], by_kind[..., 1])  # A seat may be either kind.
            log_targets = log_priors + params.likelihood_power * by_seat.sum(axis=1)
            rows, log_chances = priority_sample(
                log_targets - log_inclusion, int(size), branch(seed, -2 - stage)
            )
            deals, by_kind, log_priors = deals.take(rows), by_kind[rows], log_priors[rows]
            log_targets, log_inclusion = log_targets[rows], log_inclusion[rows] + log_chances

        order = np.argsort(_uniforms(branch(seed, -1), len(deals)))
        log_weights = (log_targets - log_inclusion)[order]
        weights = np.exp(log_weights - log_weights.max())
        inclusion = is_listed * np.exp(log_inclusion[order])
        return Sample(deals.take(order), weights / weights.sum(), inclusion)

    def _draw(self, view: View, beliefs: Floats, number: int, seed: int) -> Tables:
        seeds = np.array([seed], np.int64)
        return likely_deals(view._tables, beliefs, seeds, number, self._params.swaps)[0]

    def _log_likelihoods(
        self, deals: Tables, others: Ints, plays: tuple[int, int] | None
    ) -> Doubles:
        """Shape (deal, other seat, kind of player), for a range of plays or, if None, the bids."""
        # A seat's choices depend on its own hand alone, so score each different hand only once.
        keys = deals["hands"][:, others] << 2 | others
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        tables, seats = deals.take(firsts // 3), others[firsts % 3]
        most = len(tables) * (self._params.tricks_per_stage if plays else 1) + 1
        views, (moves, owners) = empty_tables(most), np.empty((2, most), np.int64)
        if plays:
            found = write_past_plays(tables, seats, *plays, views, moves, owners)
        else:
            found = write_past_bids(tables, seats, views, moves, owners)
        totals = np.zeros((len(tables), 2))
        if found:
            chances = self._move_chances(views[:found], moves[:found])
            np.add.at(totals, owners[:found], np.log(chances))
        return totals[places.reshape(keys.shape)]

    def _move_chances(self, views: Tables, moves: Ints) -> Doubles:
        """Shape (n, 2): the chance that each kind of player makes the move in the view."""
        powers = np.array(self._params.policy_powers, np.float32)
        slips = np.array(self._params.slip_rates)
        logits = self._network.logits(views)
        odds = np.exp((logits - logits.max(axis=1, keepdims=True))[:, None] * powers[:, None])
        by_policy = odds[np.arange(len(views)), :, moves] / odds.sum(axis=2)
        at_random = 1 / np.isfinite(logits).sum(axis=1, keepdims=True)
        return (1 - slips) * by_policy + slips * at_random


def priority_sample(log_weights: Doubles, number: int, seed: int) -> tuple[Ints, Doubles]:
    """Keep `number` items, and return their rows and the log of each one's chance of being kept.

    An item's weight divided by that chance is, on average, its weight before.
    """
    if number >= len(log_weights):
        return np.arange(len(log_weights)), np.zeros(len(log_weights))
    priorities = log_weights - np.log(_uniforms(seed, len(log_weights)))
    order = np.argsort(-priorities)
    return order[:number], np.minimum(log_weights[order[:number]] - priorities[order[number]], 0)


def _uniforms(seed: int, number: int) -> Doubles:
    """Random numbers above 0 and up to 1."""
    draws = np.empty(number)
    _write_uniforms(seed, draws)
    return draws


@kernel
def _write_uniforms(seed: int, draws: Doubles) -> None:
    for index in range(len(draws)):
        draws[index] = 1 - fraction(branch(seed, index))


# Rewinding a table, to see an earlier decision of this hand as its maker saw it


@kernel
def _rewind_first(tables: Tables, past: Tables, plays: int) -> None:
    _rewind(tables[0], past[0], plays)


@kernel
def _rewind(table: Table, past: Table, plays: int) -> None:
    """Take `past`, a copy of `table`, back to when `plays` cards had been played."""
    for seat in range(4):
        past.hands[seat] |= past.played_by[seat]
        past.played_by[seat] = past.lacks[seat] = past.tricks[seat] = 0
    past.broken = past.played = past.led = past.play_count = 0
    past.turn = (past.dealer + 1) & 3
    past.plays[:] = 0
    past.players[:] = 0
    for play in range(plays):
        play_card(past, table.plays[play])


@kernel
def _rewind_to_bid(table: Table, past: Table, seat: int) -> None:
    """Take `past`, a copy of `table`, back to the seat's bid, with the cards that it was dealt."""
    cards = table.hands[seat] | table.played_by[seat]
    given, received = table.passed[seat], table.passed[seat ^ 2]
    passed_first = seat == exchange_of(table, seat & 1)[0]
    past.hands[seat] = cards & ~received | given if passed_first else (cards | given) & ~received
    open_bidding(past)
    while past.turn != seat or not past.looked[seat]:
        looks = not (past.looked[past.turn] or table.blind[past.turn])
        make_bid(past, LOOK_BID if looks else table.bids[past.turn])


@kernel
def write_past_bids(deals: Tables, seats: Ints, views: Tables, moves: Ints, owners: Ints) -> int:
    """Write the view in which `seats[i]` bid in `deals[i]`, its bid, and i as the owner.

    Blind bids and bids not yet made are skipped. Returns how many were written.
    """
    found = 0
    for index in range(len(deals)):
        deal, seat = deals[index], seats[index]
        if deal.bids[seat] != NO_BID and not deal.blind[seat]:
            views[found] = deal
            _rewind_to_bid(deal, views[found], seat)
            hide(views[found], seat)
            moves[found], owners[found] = deal.bids[seat], index
            found += 1
    return found


@kernel
def write_past_plays(
    deals: Tables, seats: Ints, first: int, last: int, views: Tables, moves: Ints, owners: Ints
) -> int:
    """Likewise for the seat's unforced cards among plays `first:last`. `views[-1]` is scratch."""
    found, past = 0, views[-1]
    for index in range(len(deals)):
        deal, seat = deals[index], seats[index]
        views[-1] = deal
        _rewind(deal, past, first)
        for play in range(first, last):
            if past.turn == seat and count(distinct_moves(past)) > 1:
                views[found] = past
                hide(views[found], seat)
                moves[found] = representative(distinct_moves(past), deal.plays[play])
                owners[found] = index
                found += 1
            play_card(past, deal.plays[play])
    return found
