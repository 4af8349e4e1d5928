"""Sampling the hidden cards as the belief head expects them to lie."""

from math import exp

import numpy as np

from spades_env._core.bits import FIRST_TRUMP
from spades_env._core.jit import kernel
from spades_env._core.knowledge import bid_counts_trumps
from spades_env._core.layout import NOBODY, TABLE, Ints, Table, Tables
from spades_env._core.redeal import Ways, count_deals, hidden_cards, redeal, scratch
from spades_env._core.rng import advance, branch, fraction, pick, pick_from
from spades_env.agents.neural.features.inputs import Floats

_SWAPS = 150


@kernel
def _lean(table: Table, seat: int, logits: Floats, rng: int) -> None:
    """Metropolis swaps between hidden hands. Each keeps the deal one that the seat could face."""
    hidden = hidden_cards(table, seat)
    counted = False
    for other in range(4):
        counted |= bid_counts_trumps(table, other)
    for _ in range(_SWAPS):
        rng = advance(rng)
        first = pick(rng, 3)
        second = (first + 1) % 3
        giver, taker = (seat + first + 1) & 3, (seat + second + 1) & 3
        if not (table.hands[giver] & hidden and table.hands[taker] & hidden):
            continue
        given = pick_from(branch(rng, 0), table.hands[giver] & hidden)
        taken = pick_from(branch(rng, 1), table.hands[taker] & hidden)
        if table.lacks[taker] >> given & 1 or table.lacks[giver] >> taken & 1:
            continue
        if counted and (given >= FIRST_TRUMP) != (taken >= FIRST_TRUMP):
            continue
        gain = logits[second, given] + logits[first, taken]
        if fraction(branch(rng, 2)) < exp(gain - logits[first, given] - logits[second, taken]):
            table.hands[giver] ^= 1 << given | 1 << taken
            table.hands[taker] ^= 1 << given | 1 << taken


@kernel
def _write_deals(views: Tables, logits: Floats, rng: Ints, ways: Ways, deals: Tables) -> None:
    for index in range(len(views)):
        seat = views[index].viewer
        count_deals(views[index], seat, ways)
        for number in range(deals.shape[1]):
            deals[index, number] = views[index]
            deal, draw = deals[index, number], branch(rng[index], number)
            deal.viewer = NOBODY
            redeal(deal, seat, ways, draw)
            if deal.looked[seat]:
                _lean(deal, seat, logits[index], branch(draw, 0))


def likely_deals(views: Tables, logits: Floats, rng: Ints, number: int) -> Tables:
    """Shape (n, number): whole tables that fit each view. `logits` are a network's `beliefs`."""
    deals = np.empty((len(views), number), TABLE)
    _write_deals(views, logits, rng, scratch(), deals)
    return deals
