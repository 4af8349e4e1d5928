"""`expert`: it tries its candidate moves in random deals that agree with all that it has seen.

Each trial is played to the end of the hand by `standard-v1` in all four seats.
"""

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import SLOTS, lowest
from spades_env._core.distinct import distinct_moves, representative
from spades_env._core.jit import kernel
from spades_env._core.knowledge import DealCounts, count_deals, empty_deal_counts, redeal
from spades_env._core.layout import BIDDING, MIRROR, TABLE, Ints, Table, Tables
from spades_env._core.moves import action_of, legal_bids, make_move
from spades_env._core.rng import branch
from spades_env.agents.base import Agent, check_inputs
from spades_env.agents.bots.counting import nil_danger
from spades_env.agents.bots.standard import standard_bid, standard_card, standard_move
from spades_env.agents.bots.standard_v1 import play_out, v1_bid, v1_move
from spades_env.agents.bots.sure_things import sound_moves
from spades_env.agents.match_value import hand_value
from spades_env.pickling import Picklable
from spades_env.views import Views

MoveValues = NDArray[np.float64]  # indexed by move

_DEFAULT_DEALS = 150
_IMPLAUSIBLE_NIL = 1.2  # by `nil_danger`
_ATTEMPTS = 12  # at drawing a deal in which the nils are plausible
# A move must beat the default move by this much, so that sampling noise wastes no high card.
_LEAST_GAIN = 0.004
_ANY_MOVE = -1  # as a set of bits


@kernel
def _nils_are_plausible(table: Table, seat: int) -> bool:
    """Whether each other seat that chose nil after seeing its cards has a hand fit for nil."""
    if table.rules.bidding == MIRROR:  # there a nil is not a choice
        return True
    for other in range(4):
        if other != seat and table.bids[other] == 0 and not table.blind[other]:
            cards = table.hands[other] | table.played_by[other]
            if nil_danger(table.rules.deck, cards) > _IMPLAUSIBLE_NIL:
                return False
    return True


@kernel
def try_moves(
    view: Table,
    moves: int,
    deals: int,
    rng: int,
    spare: Tables,
    counts: DealCounts,
    values: MoveValues,
) -> None:
    """Set `values[move]` to the mean value of each of `moves`, all in the same random deals.

    `spare`, an array of two tables, and `counts` are working memory.
    """
    seat = view.turn
    count_deals(view, seat, counts)
    spare[0] = view
    values[:] = 0.0
    for deal in range(deals):
        for attempt in range(_ATTEMPTS):
            redeal(spare[0], seat, counts, branch(rng, _ATTEMPTS * deal + attempt))
            if _nils_are_plausible(spare[0], seat):
                break
        untried = moves
        while untried:
            spare[1] = spare[0]
            make_move(spare[1], lowest(untried))
            play_out(spare[1])
            values[lowest(untried)] += hand_value(view, spare[1], seat & 1) / deals
            untried &= untried - 1


@kernel
def _candidates(view: Table, allowed: int, default: int, v1: bool) -> int:
    """The moves to try: in the bidding, nil and the best other bid; later, each allowed card."""
    if view.phase != BIDDING:
        distinct = distinct_moves(view)
        cards, usual = distinct & allowed, 1 << representative(distinct, default)
        return cards & ~usual | 1 << default if cards & usual else cards
    if not view.looked[view.turn] or view.bids[view.turn ^ 2] == 0:
        return 1 << default
    bid = v1_bid(view, False) if v1 else standard_bid(view, False)
    return legal_bids(view) & 1 | 1 << bid


@kernel
def _expert_actions(
    views: Tables,
    allowed: Ints,
    rng: Ints,
    deals: int,
    v1: bool,
    spare: Tables,
    counts: DealCounts,
    values: MoveValues,
    actions: Ints,
) -> None:
    for index in range(len(views)):
        view = views[index]
        best = v1_move(view) if v1 else standard_move(view)
        moves = _candidates(view, allowed[index], best, v1)
        if not moves >> best & 1 and view.phase != BIDDING:
            best = standard_card(view, moves)
        if moves & (moves - 1):
            try_moves(view, moves, deals, rng[index], spare, counts, values)
            values[best] += _LEAST_GAIN
            while moves:
                if values[lowest(moves)] > values[best]:
                    best = lowest(moves)
                moves &= moves - 1
        actions[index] = action_of(view, best)


class Expert(Picklable, Agent):
    """`expert`. It tries each candidate move in `deals` deals."""

    name = "expert"
    _plays_like_v1 = False

    def __init__(self, deals: int = _DEFAULT_DEALS) -> None:
        self.deals = deals

    def act(self, views: Views, luck: Ints) -> Ints:
        views, seeds = check_inputs(views, luck)
        tables, actions = views._tables, np.empty(len(views), np.int64)
        allowed = np.full(len(tables), _ANY_MOVE) if self._plays_like_v1 else sound_moves(tables)
        buffers = np.empty(2, TABLE), empty_deal_counts(), np.empty(SLOTS)
        _expert_actions(tables, allowed, seeds, self.deals, self._plays_like_v1, *buffers, actions)
        return actions


class ExpertV1(Expert):
    """`expert-v1`, whose default move is that of `standard-v1`. It may pass up a sure thing."""

    _plays_like_v1 = True
