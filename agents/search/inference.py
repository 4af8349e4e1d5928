"""Deals weighted by how well they explain the bids and cards that the other three seats chose.

A pool of deals from the belief head faces the evidence in stages, the bids first. After each stage
it is thinned by priority sampling, so that the network is seldom asked about a hopeless deal.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import SLOTS
from spades_env._core.copies import copy_tables, empty_tables
from spades_env._core.jit import kernel
from spades_env._core.layout import Ints, Tables
from spades_env._core.rng import branch, fraction
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.neural.network import Network
from spades_env.agents.search.judging import familiar
from spades_env.agents.search.replay import wind_back, write_bids, write_plays
from spades_env.agents.search.sampling import every_deal, likely_deals

Doubles = NDArray[np.float64]

# Each seat either plays like the network or is a stranger, and its moves decide which. By kind:
_SHARPNESS = np.array([1.0, 0.4])  # the power of the policy
_SLIPS = np.array([0.04, 0.3])  # the share of moves made at random
_TEMPER = 0.75  # the power of the whole likelihood: a little bias for much less variance
_COUNTED_TWICE = 0.5  # the belief head has read the same evidence, so this much of it is undone
_CARDS_A_STAGE = 12


class Sample(NamedTuple):
    """n deals in a random order."""

    deals: Tables
    weights: Doubles  # they sum to one
    certainty: Doubles  # a listed deal's chance of being here; 0 for sampled deals

    def head(self, number: int) -> "Sample":
        weights, share = self.weights[:number], min(number / len(self.deals), 1)
        return Sample(self.deals[:number], weights / weights.sum(), self.certainty[:number] * share)

    @property
    def noise(self) -> float:
        """The variance of a weighted mean, as a share of one deal's: 1 / n for a plain sample."""
        return float(self.weights**2 @ (1 - self.certainty))


def plain_sample(deals: Tables) -> Sample:
    return Sample(deals, np.full(len(deals), 1 / len(deals)), np.zeros(len(deals)))


@kernel
def _wind_back(view: Tables, past: Tables, plays: int) -> None:
    wind_back(view[0], past[0], plays)


def beliefs_of(network: Network, view: Tables) -> Floats:
    """One view's beliefs. Off turn they are those of its last card: weights add the rest."""
    table = view[0]
    if table["turn"] != table["viewer"]:
        own = np.flatnonzero(table["players"][: table["play_count"]] == table["viewer"])
        if not len(own):
            return np.zeros((1, 3, SLOTS), np.float32)
        now, view = view, copy_tables(view)
        _wind_back(now, view, own[-1])
    return network.beliefs(familiar(view))


def _log_likelihoods(
    network: Network, deals: Tables, others: Ints, plays: tuple[int, int] | None
) -> Doubles:
    """Shape (deal, seat, kind of player), for the bids or else for a range of the plays."""
    # A seat's choices depend on its own hand alone, which many deals share.
    keys = deals["hands"][:, others] << 2 | others
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    tables, seats = deals.take(firsts // 3), others[firsts % 3]
    room = len(tables) * (_CARDS_A_STAGE // 4 if plays else 1) + 1
    views, (moves, owners) = empty_tables(room), np.empty((2, room), np.int64)
    if plays:
        found = write_plays(tables, seats, *plays, views, moves, owners)
    else:
        found = write_bids(tables, seats, views, moves, owners)
    totals = np.zeros((len(tables), 2))
    if found:
        logits = network.logits(familiar(views[:found]))
        gaps = logits - logits.max(axis=1, keepdims=True)
        odds = np.exp(gaps[:, None] * _SHARPNESS[:, None].astype(np.float32))
        probs = odds[np.arange(found), :, moves[:found]] / odds.sum(axis=2)
        at_random = 1 / np.isfinite(logits).sum(axis=1, keepdims=True)
        np.add.at(totals, owners[:found], np.log((1 - _SLIPS) * probs + _SLIPS * at_random))
    return totals[places.reshape(keys.shape)]


@kernel
def _write_draws(rng: int, draws: Doubles) -> None:
    for index in range(len(draws)):
        draws[index] = 1 - fraction(branch(rng, index))


def _draws(rng: int, number: int) -> Doubles:
    draws = np.empty(number)
    _write_draws(rng, draws)
    return draws


def _thin(log_weights: Doubles, number: int, rng: int) -> tuple[Ints, Doubles]:
    """Keep `number` by priority sampling. Returns their rows, and the log of each one's chance."""
    if number >= len(log_weights):
        return np.arange(len(log_weights)), np.zeros(len(log_weights))
    priorities = log_weights - np.log(_draws(rng, len(log_weights)))
    order = np.argsort(-priorities)
    return order[:number], np.minimum(log_weights[order[:number]] - priorities[order[number]], 0)


def weighted_deals(
    network: Network, view: Tables, beliefs: Floats, rng: int, pool: int, number: int
) -> Sample:
    """At most `number` deals for one view: the survivors of `pool`, or of all if those are few."""
    others = (int(view[0]["viewer"]) + np.arange(1, 4)) & 3
    listed = len(deals := every_deal(view)) > 0
    log_priors = np.zeros(len(deals))
    if not listed:
        deals = likely_deals(view, beliefs, np.array([rng], np.int64), pool)[0]
        held = deals["hands"][:, others, None] >> np.arange(SLOTS) & 1
        log_priors = -_COUNTED_TWICE * (held * beliefs).sum(axis=(1, 2))
    played = int(view[0]["play_count"])
    stages = [None, *pairwise([*range(0, played, _CARDS_A_STAGE), played])]
    sizes = np.geomspace(max(len(deals), number), number, len(stages) + 1)[1:].round()
    evidence, log_kept = np.zeros((len(deals), 3, 2)), np.zeros(len(deals))
    for stage, (plays, size) in enumerate(zip(stages, sizes, strict=True)):
        evidence += _log_likelihoods(network, deals, others, plays)
        log_fits = _TEMPER * np.logaddexp(evidence[..., 0], evidence[..., 1]).sum(axis=1)
        rows, chances = _thin(log_priors + log_fits - log_kept, int(size), branch(rng, -2 - stage))
        deals, evidence, log_priors = deals.take(rows), evidence[rows], log_priors[rows]
        log_fits, log_kept = log_fits[rows], log_kept[rows] + chances
    order = np.argsort(_draws(branch(rng, -1), len(deals)))
    log_weights = (log_priors + log_fits - log_kept)[order]
    weights = np.exp(log_weights - log_weights.max())
    return Sample(deals.take(order), weights / weights.sum(), listed * np.exp(log_kept[order]))
