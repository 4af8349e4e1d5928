"""Filling in the hidden cards: as the belief head expects, or in every way that fits."""

from math import exp

from spades_env._core.bits import FIRST_TRUMP, TRUMPS, Cards, count
from spades_env._core.copies import empty_tables
from spades_env._core.jit import kernel
from spades_env._core.knowledge import bid_counts_trumps, hand_size, partner_cards, trump_range
from spades_env._core.layout import NOBODY, Ints, Table, Tables
from spades_env._core.redeal import Ways, count_deals, hidden_cards, invent_passes, redeal, scratch
from spades_env._core.rng import advance, branch, fraction, pick, pick_from
from spades_env.agents.neural.features.inputs import Floats

_SWAPS = 150
_ALWAYS_LISTED, _NEVER_LISTED = 9, 13  # hidden cards: nine lie in at most 1,680 ways
_MOST_LISTED = 200  # deals, of ten to twelve hidden cards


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
                invent_passes(deal, seat, branch(draw, 1))  # again, for the swapped cards


def likely_deals(views: Tables, logits: Floats, rng: Ints, number: int) -> Tables:
    """Shape (n, number): whole tables that fit each view. `logits` are a network's `beliefs`."""
    deals = empty_tables(len(views) * number).reshape(len(views), number)
    _write_deals(views, logits, rng, scratch(), deals)
    return deals


@kernel
def _may_hold(view: Table, other: int, cards: Cards) -> bool:
    fewest, most = trump_range(view, view.viewer, other)
    fits = count(cards) == hand_size(view, other) and not cards & view.lacks[other]
    return fits and fewest <= count(cards & TRUMPS) <= most


@kernel
def _write_every_deal(views: Tables, deals: Tables) -> None:
    view, found = views[0], 0
    seat, hidden = view.viewer, hidden_cards(view, view.viewer)
    left, partner, right = (seat + 1) & 3, seat ^ 2, (seat + 3) & 3
    owed = 0  # trumps that the opponents' bids promise, whatever they exchanged
    for other in (left, right):
        owed += view.bids[other] * bid_counts_trumps(view, other)
        owed -= count(view.played_by[other] & TRUMPS)
    lefts = hidden + 1
    while lefts:
        lefts = (lefts - 1) & hidden  # the next subset
        rights = (hidden & ~lefts) + 1 if _may_hold(view, left, lefts) else 0
        while rights and found < len(deals):
            rights = (rights - 1) & hidden & ~lefts
            rest = hidden & ~lefts & ~rights | partner_cards(view, seat)
            enough = count((lefts | rights) & TRUMPS) >= owed
            if enough and _may_hold(view, right, rights) and _may_hold(view, partner, rest):
                deals[found] = view
                deal = deals[found]
                deal.viewer = NOBODY
                deal.hands[left], deal.hands[right], deal.hands[partner] = lefts, rights, rest
                invent_passes(deal, seat, found)
                found += 1


@kernel
def _deals_to_list(views: Tables, ways: Ways) -> int:
    view = views[0]
    hidden = count(hidden_cards(view, view.viewer))
    if hidden >= _NEVER_LISTED:
        return 0
    number = int(count_deals(view, view.viewer, ways))
    return number if hidden <= _ALWAYS_LISTED or number <= _MOST_LISTED else 0


def every_deal(view: Tables) -> Tables:
    """All the whole tables that fit one view, in the last tricks; none while there are too many."""
    deals = empty_tables(_deals_to_list(view, scratch()))
    if len(deals):
        _write_every_deal(view, deals)
    return deals
