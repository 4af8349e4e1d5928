"""What a new model imitates first: `standard-v1`, made bolder with nil so that it is practised."""

import torch
from torch import Tensor

from spades_env._core.layout import BIDDING, TABLE, Ints, Tables
from spades_env.agents.bots.counting import nil_danger
from spades_env.agents.bots.standard import standard_choice
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.options import distinct_moves, stand_in
from spades_env.training.device.kernel import device_kernel

_BOLD_NIL = 0.7
_BLIND_PROB = 0.15


@device_kernel(views=TABLE)
def _write_lessons(first: int, last: int, views: Tables, rolls: Floats, moves: Ints) -> None:
    for index in range(first, last):
        view = views[index]
        seat, distinct = view.turn, distinct_moves(view)
        moves[index] = stand_in(distinct, standard_choice(view)[0])
        if view.phase == BIDDING and distinct & 1 and view.bids[seat ^ 2] != 0:
            if view.looked[seat]:
                bold = nil_danger(view.rules.deck, view.hands[seat]) < _BOLD_NIL
            else:
                bold = rolls[index] < _BLIND_PROB
            if bold:
                moves[index] = 0


def teacher_moves(views: Tensor, rng: torch.Generator) -> Tensor:
    rolls = torch.rand(len(views), generator=rng, device=views.device)
    moves = torch.empty_like(rolls, dtype=torch.int64)
    _write_lessons(len(views), views, rolls, moves)
    return moves
