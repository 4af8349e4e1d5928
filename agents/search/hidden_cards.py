"""Filling in the cards that a seat cannot see: at random, or in every way that fits."""

from math import exp

from spades_env._core.bits import FIRST_TRUMP, SUIT_CARDS, Cards, count
from spades_env._core.jit import kernel
from spades_env._core.knowledge import (
    DealCounts,
    bid_counts_trumps,
    count_deals,
    empty_deal_counts,
    hand_size,
    hidden_cards,
    invent_passes,
    partner_cards,
    redeal,
    suit_limits,
)
from spades_env._core.layout import NOBODY, Floats, Ints, Table, Tables, empty_tables
from spades_env._core.rng import advance, branch, fraction, pick, pick_from
from spades_env.agents.search.params import SearchParams


@kernel
def _known_cards(table: Table, seat: int, other: int) -> Cards:
    """The cards that `seat` knows `other` to hold."""
    return partner_cards(table, seat) if other == seat ^ 2 else 0


@kernel
def possible_cards(table: Table, seat: int, other: int) -> Cards:
    """The cards that `other` may hold, for all that `seat` has seen played and passed."""
    return hidden_cards(table, seat) & ~table.lacks[other] | _known_cards(table, seat, other)


def likely_deals(views: Tables, beliefs: Floats, seeds: Ints, number: int, swaps: int) -> Tables:
    """Draw whole tables that fit each of n views, as a belief head expects them.

    Args:
        views: Shape (n,).
        beliefs: Shape (n, 3, SLOTS), from `Network.beliefs`.
        seeds: Shape (n,).
        number: How many deals to draw for each view.
        swaps: The Metropolis steps to take from an evenly drawn deal.

    Returns:
        Shape (n, number).
    """
    deals = empty_tables(len(views) * number).reshape(len(views), number)
    _write_likely_deals(views, beliefs, seeds, swaps, empty_deal_counts(), deals)
    return deals


@kernel
def _write_likely_deals(
    views: Tables, beliefs: Floats, seeds: Ints, swaps: int, ways: DealCounts, deals: Tables
) -> None:
    for index in range(len(views)):
        seat = views[index].viewer
        count_deals(views[index], seat, ways)
        for number in range(deals.shape[1]):
            deals[index, number] = views[index]
            deal, rng = deals[index, number], branch(seeds[index], number)
            deal.viewer = NOBODY
            redeal(deal, seat, ways, rng)
            if deal.looked[seat]:
                _metropolis_swaps(deal, seat, beliefs[index], swaps, branch(rng, 0))
                invent_passes(deal, seat, branch(rng, 1))  # The old passes may no longer fit.


@kernel
def _metropolis_swaps(table: Table, seat: int, logits: Floats, swaps: int, rng: int) -> None:
    """Swap hidden cards between the other hands, so that the deal still fits what `seat` knows."""
    hidden = hidden_cards(table, seat)
    trumps_are_counted = False
    for other in range(4):
        trumps_are_counted |= bid_counts_trumps(table, other)
    for _ in range(swaps):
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
        if trumps_are_counted and (given >= FIRST_TRUMP) != (taken >= FIRST_TRUMP):
            continue
        after = logits[second, given] + logits[first, taken]
        if fraction(branch(rng, 2)) < exp(after - logits[first, given] - logits[second, taken]):
            table.hands[giver] ^= 1 << given | 1 << taken
            table.hands[taker] ^= 1 << given | 1 << taken


def every_deal(view: Tables, params: SearchParams) -> Tables:
    """All the whole tables that fit one view, or none if there are more than `params` allow."""
    limits = params.always_listed, params.sometimes_listed, params.most_listed
    deals = empty_tables(_number_to_list(view, *limits, empty_deal_counts()))
    if len(deals):
        _write_every_deal(view, deals)
    return deals


@kernel
def _number_to_list(views: Tables, always: int, sometimes: int, most: int, ways: DealCounts) -> int:
    view = views[0]
    hidden = count(hidden_cards(view, view.viewer))
    if hidden > sometimes:
        return 0
    number = int(count_deals(view, view.viewer, ways))
    return number if hidden <= always or number <= most else 0


@kernel
def _may_hold(view: Table, other: int, cards: Cards) -> bool:
    """Whether `other` can hold exactly these of the hidden cards."""
    if count(cards | _known_cards(view, view.viewer, other)) != hand_size(view, other):
        return False
    for suit in range(4):
        fewest, most = suit_limits(view, view.viewer, other, suit)
        if not fewest <= count(cards & SUIT_CARDS[suit]) <= most:
            return False
    return True


@kernel
def _write_every_deal(views: Tables, deals: Tables) -> None:
    view, found = views[0], 0
    seat, hidden = view.viewer, hidden_cards(view, view.viewer)
    left, partner, right = (seat + 1) & 3, seat ^ 2, (seat + 3) & 3
    # `(cards - 1) & whole` steps through the subsets of `whole`, from itself down to the empty one.
    left_cards = hidden + 1
    while left_cards:
        left_cards = (left_cards - 1) & hidden
        others = hidden & ~left_cards
        right_cards = others + 1 if _may_hold(view, left, left_cards) else 0
        while right_cards and found < len(deals):
            right_cards = (right_cards - 1) & others
            rest = others & ~right_cards
            if _may_hold(view, right, right_cards) and _may_hold(view, partner, rest):
                deals[found] = view
                deal = deals[found]
                deal.viewer = NOBODY
                deal.hands[left], deal.hands[right] = left_cards, right_cards
                deal.hands[partner] = rest | partner_cards(view, seat)
                invent_passes(deal, seat, found)
                found += 1
