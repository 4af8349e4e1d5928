"""What a new model imitates first: `standard`, but bolder with nil, so that nil gets practised."""

import numpy as np

from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, Ints, Tables
from spades_env._core.luck import advance, fraction
from spades_env.agents.bots.counting import nil_danger
from spades_env.agents.bots.standard import standard_choice
from spades_env.agents.options import distinct_moves, stand_in

_BOLD_NIL = 0.7
_BLIND_CHANCE = 0.15


@kernel
def _write_lessons(views: Tables, luck: Ints, moves: Ints) -> None:
    for index in range(len(views)):
        view = views[index]
        seat, distinct = view.turn, distinct_moves(view)
        moves[index] = stand_in(distinct, standard_choice(view)[0])
        if view.phase == BIDDING and distinct & 1 and view.bids[seat ^ 2] != 0:
            if view.looked[seat]:
                bold = nil_danger(view.rules.deck, view.hands[seat]) < _BOLD_NIL
            else:
                bold = fraction(advance(luck[index])) < _BLIND_CHANCE
            if bold:
                moves[index] = 0


def teacher_moves(views: Tables, luck: Ints) -> Ints:
    moves = np.empty(len(views), np.int64)
    _write_lessons(views, luck, moves)
    return moves
