"""What the bidder and the card player read: a situation, and a row for each distinct move."""

from math import exp, log
from typing import NamedTuple

import numpy as np

from spades_env._core.bits import (
    FIRST_TRUMP,
    SUIT_OF,
    TRUMPS,
    Cards,
    above,
    beating,
    below,
    count,
    highest,
    lowest,
    suit_cards,
)
from spades_env._core.distinct import distinct_moves
from spades_env._core.jit import inlined, kernel
from spades_env._core.knowledge import unseen_cards
from spades_env._core.layout import PLAYING, Floats, Ints, Table, Tables
from spades_env._core.moves import LOOK_BID
from spades_env.agents.neural.features.context import (
    USUAL_BID,
    Baseline,
    baseline,
    expected_contract,
    with_contexts,
    write_bid_stakes,
    write_thermometer,
)
from spades_env.agents.neural.features.inputs import BID, CARD_OPTION, SITUATION, Row, Rows, flat
from spades_env.agents.neural.features.suits import (
    NilCards,
    Places,
    place_of,
    suit_places,
    write_suits,
)

_LOGS = np.array([0.0, *(log(number) for number in range(1, 17))])


class PolicyInputs(NamedTuple):
    """n decisions with m options in all. Decision i has the options `starts[i]:starts[i + 1]`."""

    situations: Floats  # (n, width)
    options: Floats  # (m, width)
    moves: Ints  # (m,)
    owners: Ints  # (m,) the decision that each option belongs to
    starts: Ints  # (n + 1,)


@kernel
def _chance_of_none(some: int, of: int, length: float) -> float:
    """The chance that a holding of about `length` cards, out of `of`, has none of `some`."""
    if some == 0 or length == 0:
        return 1.0
    return 0.0 if some >= of else exp((_LOGS[of - some] - _LOGS[of]) * length * 1.15)


@inlined
def _write_prospects(view: Table, card: int, places: Places, suits: Rows, row: Row) -> None:
    """Write how a card that would be winning the trick fares against each seat still to play."""
    led = view.led or suit_cards(card)
    unseen = unseen_cards(view, view.turn)
    followers, trumps = count(unseen & led), count(unseen & TRUMPS)
    higher = unseen & beating(card)
    for index in range(3 - (view.play_count & 3)):
        length = 3 * suits[place_of(places, SUIT_OF[lowest(led)])].likely_length[index]
        void = 1.0 if length == 0 else (1 - min(length / followers, 1.0)) ** followers
        no_ruff = _chance_of_none(count(higher & TRUMPS), trumps, 3 * suits[0].likely_length[index])
        no_higher = _chance_of_none(count(higher & led), followers, max(length, 1.0))
        no_lower = _chance_of_none(count(unseen & led & ~higher), followers, max(length, 1.0))
        row.survives[index] = void * no_ruff + (1 - void) * no_higher
        row.forces[index] = (1 - void) * no_lower


@inlined
def write_card(view: Table, card: int, moves: Cards, places: Places, suits: Rows, row: Row) -> None:
    hand, unseen = view.hands[view.turn], unseen_cards(view, view.turn)
    over, under = count(unseen & above(card)), count(unseen & below(card))
    row.is_trump = card >= FIRST_TRUMP
    write_thermometer(over, 4, row.unseen_above)
    write_thermometer(under, 4, row.unseen_below)
    next_rival = unseen & above(card)
    equals = hand & above(card) & ((1 << lowest(next_rival)) - 1 if next_rival else -1)
    row.equals = count(equals) / 2
    write_thermometer(count(hand & above(card) & ~equals), 3, row.mine_above)
    write_thermometer(count(hand & below(card)), 3, row.mine_below)
    if view.phase != PLAYING:
        return
    winners = moves & beating(view.best_card) if view.led else moves
    wins = winners >> card & 1
    if view.led:
        follows = view.led >> card & 1
        row.wins = wins
        row.cheapest_winner = wins and card == lowest(winners)
        row.highest_loser = card == highest(moves & ~winners & suit_cards(card))
        row.overtakes_partner = wins and view.best_seat == view.turn ^ 2
        row.ruffs = card >= FIRST_TRUMP and not follows
        row.discards = card < FIRST_TRUMP and not follows
    if wins:
        _write_prospects(view, card, places, suits, row)


@kernel
def _write_against_nils(card: int, nil_cards: NilCards, row: Row) -> None:
    for index in range(3):
        row.nil_above[index] = min(count(nil_cards[index] & above(card)), 4) / 2
        row.nil_below[index] = min(count(nil_cards[index] & below(card)), 4) / 2


@kernel
def write_bid(view: Table, start: Baseline, move: int, row: Row) -> None:
    looks, us = move == LOOK_BID, view.turn & 1
    bid = USUAL_BID if looks else move  # A look is valued as the bid that it may lead to.
    row.kind[0], row.kind[1] = bid == 0, looks
    row.kind[2] = bid == 0 and not view.looked[view.turn]
    write_thermometer(bid, 3, row.size)
    ours = expected_contract(view, us) + bid
    row.contract[0], row.contract[1] = ours / 5, ours >= 10
    write_thermometer(
        min(max(ours + expected_contract(view, 1 - us) - 11, -4), 6), 2, row.table_total
    )
    row.over_partner = bid == 0 and view.bids[view.turn ^ 2] == 0
    write_bid_stakes(view, start, bid, row.outcomes)


@kernel
def count_options(views: Tables, sizes: Ints) -> None:
    for index in range(len(views)):
        sizes[index] = count(distinct_moves(views[index]))


@kernel
def write_bids(views: Tables, situations: Rows, options: Rows, moves: Ints) -> None:
    at = 0
    for index in range(len(views)):
        view = views[index]
        write_suits(view, suit_places(view), situations[index].suits)
        start, left = baseline(view), distinct_moves(view)
        while left:
            moves[at] = lowest(left)
            write_bid(view, start, moves[at], options[at])
            left &= left - 1
            at += 1


@kernel
def write_cards(views: Tables, situations: Rows, options: Rows, moves: Ints) -> None:
    at = 0
    for index in range(len(views)):
        view, suits = views[index], situations[index].suits
        places, distinct = suit_places(view), distinct_moves(view)
        nil_cards = write_suits(view, places, suits)
        left = distinct
        while left:
            card = moves[at] = lowest(left)
            options[at].suit = suits[place_of(places, SUIT_OF[card])]
            write_card(view, card, distinct, places, suits, options[at].card)
            _write_against_nils(card, nil_cards, options[at].card)
            left &= left - 1
            at += 1


def encode(views: Tables, bidding: bool) -> PolicyInputs:
    """The policy's inputs for `views`, which are all in the bidding or all past it."""
    sizes = np.empty(len(views), np.int64)
    count_options(views, sizes)
    starts = np.concatenate([[0], sizes.cumsum()])
    situations = np.zeros(len(views), SITUATION)
    options = np.zeros(starts[-1], BID if bidding else CARD_OPTION)
    moves = np.empty(starts[-1], np.int64)
    (write_bids if bidding else write_cards)(views, situations, options, moves)
    owners = np.repeat(np.arange(len(views)), sizes)
    return PolicyInputs(with_contexts(situations, views), flat(options), moves, owners, starts)
