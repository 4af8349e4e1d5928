"""Samplers, which give the search its deals.

A deal is as likely as the other three seats' bids and cards would be, with those hands.
`LikelihoodSampler` draws deals in that proportion by the Metropolis algorithm. A seat's moves
depend on its own hand alone, so after a swap of two cards only two seats need to be judged again.
"""

from math import log
from typing import NamedTuple, Protocol

import numpy as np

from spades_env._core.jit import kernel
from spades_env._core.knowledge import (
    DealCounts,
    count_deals,
    empty_deal_counts,
    invent_passes,
    redeal,
)
from spades_env._core.layout import NOBODY, Ints, Table, Tables, empty_tables
from spades_env._core.rng import advance, branch, fraction
from spades_env.agents.search.hidden_cards import needs_rotations, propose_rotation, propose_swap
from spades_env.agents.search.likelihood import Evidence, log_likelihood, shipped_likelihood_model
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
        return cls(deals, np.full(len(deals), 1 / max(len(deals), 1)), np.zeros(len(deals)))

    @classmethod
    def from_list(cls, deals: Tables, log_weights: Doubles, number: int, seed: int) -> "Sample":
        """At most `number` of all the deals that fit. None is picked twice."""
        rows, log_chances = priority_sample(log_weights, number, branch(seed, 0))
        order = np.argsort(_uniforms(branch(seed, 1), len(rows)))
        rows, log_chances = rows[order], log_chances[order]
        weights = np.exp(log_weights[rows] - log_chances - log_weights.max())
        return cls(deals.take(rows), weights / weights.sum(), np.exp(log_chances))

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
    """Says which deals are likely, for a seat on or off turn."""

    def draw(self, view: View, number: int, seed: int) -> Tables:
        """`number` whole tables, each drawn in proportion to its chance. The seed fixes them."""

    def log_weights(self, view: View, deals: Tables) -> Doubles:
        """The log of each deal's chance, plus any constant."""


class LikelihoodSampler:
    """The sampler that reads the other seats' moves with the shipped likelihood model."""

    def __init__(self, params: SearchParams) -> None:
        self._model, self._params = shipped_likelihood_model(), params

    def draw(self, view: View, number: int, seed: int) -> Tables:
        params, deals = self._params, empty_tables(number)
        schedule = params.deals_per_chain, params.first_swaps, params.later_swaps
        buffers = empty_deal_counts(), np.zeros(4), np.zeros(4, np.int64)
        _run_chains(view._tables, self._evidence(view), schedule, seed, *buffers, deals)
        return deals

    def log_weights(self, view: View, deals: Tables) -> Doubles:
        evidence, totals = self._evidence(view), np.zeros(len(deals))
        for seat in {0, 1, 2, 3} - {view.seat}:
            hands, places = np.unique(deals["hands"][:, seat], return_inverse=True)
            by_hand = np.empty(len(hands))
            _write_log_likelihoods(evidence, seat, hands, by_hand)
            totals += by_hand[places]
        return totals

    def _evidence(self, view: View) -> Evidence:
        return self._model.evidence(view._tables, self._params.slip_rates)


@kernel
def _write_log_likelihoods(evidence: Evidence, seat: int, hands: Ints, logs: Doubles) -> None:
    for index in range(len(hands)):
        logs[index] = log_likelihood(evidence, seat, hands[index])


@kernel
def _run_chains(
    views: Tables,
    evidence: Evidence,
    schedule: tuple[int, int, int],
    seed: int,
    ways: DealCounts,
    logs: Doubles,
    changes: Ints,
    deals: Tables,
) -> None:
    """Fill `deals` from Markov chains that each start at an evenly drawn deal.

    `ways`, `logs` and `changes` are working memory.
    """
    seat, (deals_per_chain, first_swaps, later_swaps) = views[0].viewer, schedule
    chains = (len(deals) + deals_per_chain - 1) // deals_per_chain
    count_deals(views[0], seat, ways)
    for index in range(len(deals)):
        deal, rng, starts_chain = deals[index], branch(seed, index), index < chains
        deals[index] = views[0] if starts_chain else deals[index - chains]
        deal.viewer = NOBODY
        if starts_chain:
            redeal(deal, seat, ways, rng)
        swaps = first_swaps if starts_chain else later_swaps
        _metropolis_swaps(deal, seat, evidence, swaps, branch(rng, 0), logs)
        if needs_rotations(views[0]):
            _metropolis_rotations(deal, seat, evidence, swaps, branch(rng, 2), changes)
        invent_passes(deal, seat, branch(rng, 1))  # The old passes may no longer fit.


@kernel
def _metropolis_swaps(
    deal: Table, seat: int, evidence: Evidence, swaps: int, rng: int, logs: Doubles
) -> None:
    """Offer that many swaps, and make each with the chance that keeps likely deals likely."""
    for other in range(4):
        logs[other] = log_likelihood(evidence, other, deal.hands[other])
    for _ in range(swaps):
        rng = advance(rng)
        first, second, cards = propose_swap(deal, seat, rng)
        if not cards:
            continue
        least = logs[first] + logs[second] + log(1 - fraction(branch(rng, 2)))
        first_log = log_likelihood(evidence, first, deal.hands[first] ^ cards)
        if first_log <= least:  # The other seat's log is at most 0, so it cannot make up for this.
            continue
        second_log = log_likelihood(evidence, second, deal.hands[second] ^ cards)
        if first_log + second_log > least:
            deal.hands[first] ^= cards
            deal.hands[second] ^= cards
            logs[first], logs[second] = first_log, second_log


@kernel
def _metropolis_rotations(
    deal: Table, seat: int, evidence: Evidence, rotations: int, rng: int, changes: Ints
) -> None:
    """The same, for cards that go round all three hands."""
    for _ in range(rotations):
        rng = advance(rng)
        if not propose_rotation(deal, seat, rng, changes):
            continue
        gain = 0.0
        for other in range(4):
            gain += log_likelihood(evidence, other, deal.hands[other] ^ changes[other])
            gain -= log_likelihood(evidence, other, deal.hands[other])
        if gain > log(1 - fraction(branch(rng, 2))):
            for other in range(4):
                deal.hands[other] ^= changes[other]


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
