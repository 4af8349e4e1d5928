"""`expert`: tries its choices in deals that agree with all it has seen; `standard-v1` plays on."""

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import lowest
from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, MIRROR, Ints, Table, Tables
from spades_env._core.legal import action_of, legal_bids
from spades_env._core.moves import make_move
from spades_env._core.redeal import Ways, count_deals, redeal
from spades_env._core.rng import branch
from spades_env.agents.bots.bidding import choose_bid
from spades_env.agents.bots.careful import careful_bid, careful_move
from spades_env.agents.bots.counting import nil_danger
from spades_env.agents.bots.standard import play_out, standard_choice
from spades_env.agents.match_value import hand_value
from spades_env.agents.options import distinct_moves, stand_in

Totals = NDArray[np.float64]

DEALS = 150
_WILD_NIL = 1.2
_ATTEMPTS = 12
_HABIT = 0.004  # value by which a move must beat `standard`'s, so that noise wastes no high card


@kernel
def _nils_are_plausible(table: Table, seat: int) -> bool:
    """Whether everybody else who chose nil with open eyes has a hand for it."""
    for other in range(4):
        if other != seat and table.bids[other] == 0 and not table.blind[other]:
            cards = table.hands[other] | table.played_by[other]
            if table.rules.bidding != MIRROR and nil_danger(table.rules.deck, cards) > _WILD_NIL:
                return False
    return True


@kernel
def try_moves(
    view: Table, moves: int, deals: int, rng: int, room: Tables, ways: Ways, values: Totals
) -> None:
    """Set `values[move]` to each move's mean value over the same deals. `room` is two tables."""
    seat = view.turn
    count_deals(view, seat, ways)
    room[0] = view
    values[:] = 0.0
    for deal in range(deals):
        for attempt in range(_ATTEMPTS):
            redeal(room[0], seat, ways, branch(rng, _ATTEMPTS * deal + attempt))
            if _nils_are_plausible(room[0], seat):
                break
        left = moves
        while left:
            room[1] = room[0]
            make_move(room[1], lowest(left))
            play_out(room[1])
            values[lowest(left)] += hand_value(view, room[1], seat & 1) / deals
            left &= left - 1


@kernel
def _candidates(view: Table, habit: int, careful: bool) -> int:
    if view.phase != BIDDING:
        distinct = distinct_moves(view)
        return distinct & ~(1 << stand_in(distinct, habit)) | 1 << habit
    if not view.looked[view.turn] or view.bids[view.turn ^ 2] == 0:
        return 1 << habit
    return legal_bids(view) & 1 | 1 << (
        careful_bid(view, False) if careful else choose_bid(view, False)[0]
    )


@kernel
def expert_actions(
    views: Tables,
    rng: Ints,
    deals: int,
    careful: bool,
    room: Tables,
    ways: Ways,
    values: Totals,
    actions: Ints,
) -> None:
    """Its habit is the newest `standard`'s move if `careful`, and else `standard-v1`'s."""
    for index in range(len(views)):
        view = views[index]
        best = careful_move(view) if careful else standard_choice(view)[0]
        moves = _candidates(view, best, careful)
        if moves & (moves - 1):
            try_moves(view, moves, deals, rng[index], room, ways, values)
            values[best] += _HABIT
            while moves:
                if values[lowest(moves)] > values[best]:
                    best = lowest(moves)
                moves &= moves - 1
        actions[index] = action_of(view, best)
