"""Filling in the cards that a seat cannot see: at random, or in every way that fits."""

from math import exp

from spades_env._core.bits import SPADES, SUIT_CARDS, TRUMPS, Cards, count, lowest
from spades_env._core.jit import kernel
from spades_env._core.knowledge import (
    DealCounts,
    count_deals,
    empty_deal_counts,
    hand_size,
    hidden_cards,
    invent_passes,
    partner_cards,
    redeal,
    suit_limits,
)
from spades_env._core.layout import NOBODY, Floats, Ints, Table, Tables, copy_tables, empty_tables
from spades_env._core.rng import advance, branch, fraction, pick, pick_from
from spades_env.agents.search.params import SearchParams

_BELIEF_SWAPS = 150


@kernel
def _known_cards(table: Table, seat: int, other: int) -> Cards:
    """The cards that `seat` knows `other` to hold."""
    return partner_cards(table, seat) if other == seat ^ 2 else 0


@kernel
def possible_cards(table: Table, seat: int, other: int) -> Cards:
    """The cards that `other` may hold, for all that `seat` has seen played and passed."""
    return hidden_cards(table, seat) & ~table.lacks[other] | _known_cards(table, seat, other)


def believed_deals(views: Tables, beliefs: Floats, seeds: Ints) -> Tables:
    """Draw one whole table for each of n views, as a belief head expects it.

    This is quick for many views at once. For many deals of one view, a `Sampler` is more accurate.

    Args:
        views: Shape (n,).
        beliefs: Shape (n, 3, SLOTS), from `Network.beliefs`.
        seeds: Shape (n,).
    """
    deals = copy_tables(views)
    _redeal_as_believed(deals, beliefs, seeds, empty_deal_counts())
    return deals


@kernel
def _redeal_as_believed(deals: Tables, beliefs: Floats, seeds: Ints, ways: DealCounts) -> None:
    for index in range(len(deals)):
        deal, seat, rng = deals[index], deals[index].viewer, branch(seeds[index], 0)
        count_deals(deal, seat, ways)
        deal.viewer = NOBODY
        redeal(deal, seat, ways, rng)
        if deal.looked[seat]:
            _swap_towards_beliefs(deal, seat, beliefs[index], branch(rng, 0))
            invent_passes(deal, seat, branch(rng, 1))  # The old passes may no longer fit.


@kernel
def _swap_towards_beliefs(deal: Table, seat: int, logits: Floats, rng: int) -> None:
    """Metropolis steps, under which each card lies where the belief head expects it."""
    for _ in range(_BELIEF_SWAPS):
        rng = advance(rng)
        first, second, cards = propose_swap(deal, seat, rng)
        if not cards:
            continue
        given, taken = lowest(cards & deal.hands[first]), lowest(cards & deal.hands[second])
        at_first, at_second = logits[(first - seat - 1) & 3], logits[(second - seat - 1) & 3]
        gain = at_second[given] + at_first[taken] - at_first[given] - at_second[taken]
        if fraction(branch(rng, 2)) < exp(gain):
            deal.hands[first] ^= cards
            deal.hands[second] ^= cards


@kernel
def propose_swap(deal: Table, seat: int, rng: int) -> tuple[int, int, Cards]:
    """Two seats, and a hidden card of each, whose swap would still fit all that `seat` knows.

    The cards are 0 if this try found none. Swapping them back is just as likely to be proposed.
    """
    holders = 3 if deal.looked[seat] else 4  # Before it looks, the seat's own cards are hidden too.
    place, hidden = pick(rng, holders), hidden_cards(deal, seat)
    first, second = (seat + 1 + place) & 3, (seat + 1 + (place + 1) % holders) & 3
    to_give = deal.hands[first] & hidden & ~deal.lacks[second]
    to_take = deal.hands[second] & hidden & ~deal.lacks[first]
    if not (to_give and to_take):
        return first, second, 0
    cards = 1 << pick_from(branch(rng, 0), to_give) | 1 << pick_from(branch(rng, 1), to_take)
    fits = _trumps_fit(deal, seat, first, cards) and _trumps_fit(deal, seat, second, cards)
    return first, second, cards if fits else 0


@kernel
def needs_rotations(view: Table) -> bool:
    """Whether swaps alone may not reach every deal, as no hidden card can go to all three seats."""
    cards = hidden_cards(view, view.viewer)
    for offset in range(1, 4):
        cards &= ~view.lacks[(view.viewer + offset) & 3]
    return cards == 0


@kernel
def propose_rotation(deal: Table, seat: int, rng: int, changes: Ints) -> bool:
    """Have each other seat hand a hidden card to the next, and say whether the deal would fit.

    `changes` gets the cards that leave or join each hand. The way back is just as likely.
    """
    hidden, step = hidden_cards(deal, seat), 1 + pick(rng, 2)
    changes[:] = 0
    for place in range(3):
        giver, taker = (seat + 1 + place) & 3, (seat + 1 + (place + step) % 3) & 3
        if not deal.hands[giver] & hidden:
            return False
        card = 1 << pick_from(branch(rng, 3 + place), deal.hands[giver] & hidden)
        if card & deal.lacks[taker]:
            return False
        changes[giver] |= card
        changes[taker] |= card
    fits = True
    for other in range(4):
        fits &= _trumps_fit(deal, seat, other, changes[other])
    return fits


@kernel
def _trumps_fit(deal: Table, seat: int, other: int, change: Cards) -> bool:
    """Whether any Whiz or Mirror bid allows the seat `other` to trade between these two cards."""
    if count(change & TRUMPS) != 1:
        return True
    fewest, most = suit_limits(deal, seat, other, SPADES)
    return fewest <= count((deal.hands[other] ^ change) & hidden_cards(deal, seat) & TRUMPS) <= most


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
