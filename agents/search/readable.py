"""Cards that a person can read: of options that are nearly equal, the one `standard` would play.

Each card pays a toll by its place in `standard`'s order of preference, and must gain more than
that to be played.
"""

import numpy as np

from spades_env._core.bits import FIRST_TRUMP, SLOTS, Cards, beating, lowest, suit_cards
from spades_env._core.jit import kernel
from spades_env._core.layout import PLAYING, Ints, Table, Tables
from spades_env._core.legal import action_of, legal_cards
from spades_env.agents.bots.careful import careful_card
from spades_env.agents.bots.reading import holds_up, live_nil, tricks_needed
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.options import distinct_moves, stand_in

_TOLL = 0.002  # in value: a fifth of a point
_WASTE = 0.02  # more, where a plainer card does the same for this trick


@kernel
def _does_the_same(view: Table, card: int) -> Cards:
    """The cards that would leave this trick with the same side, where the seat's aim is plain."""
    seat, winners = view.turn, beating(view.best_card)
    attacking = live_nil(view, (seat + 1) & 3) or live_nil(view, (seat + 3) & 3)
    if not view.led or attacking or not (live_nil(view, seat) or tricks_needed(view, seat & 1) > 0):
        return 0
    if not winners >> card & 1:
        return ~winners if card >= FIRST_TRUMP else ~winners & suit_cards(card)
    if view.best_seat == seat ^ 2 and view.bids[seat ^ 2] != 0 and holds_up(view, view.best_card):
        return ~winners | suit_cards(card)
    return winners & suit_cards(card) if view.play_count & 3 == 3 else 0


@kernel
def _write_tolls(views: Tables, tolls: Floats) -> None:
    for index in range(len(views)):
        view = views[index]
        left = distinct_moves(view) if view.phase == PLAYING else 0
        plainer, toll = 0, 0.0
        while left:
            card = careful_card(view, left)
            tolls[index, card] = toll + _WASTE * (plainer & _does_the_same(view, card) != 0)
            left, plainer = left & ~(1 << card), plainer | 1 << card
            toll = (toll + 2 * _TOLL) / 2


def tolls(views: Tables) -> Floats:
    """Shape (n, SLOTS), by move."""
    found = np.zeros((len(views), SLOTS), np.float32)
    _write_tolls(views, found)
    return found


@kernel
def _write_plainest(views: Tables, moves: Ints, actions: Ints) -> None:
    for index in range(len(views)):
        view, move = views[index], moves[index]
        if view.phase == PLAYING:
            distinct, cards, equals = distinct_moves(view), legal_cards(view), 0
            while cards:
                equals |= (stand_in(distinct, lowest(cards)) == move) << lowest(cards)
                cards &= cards - 1
            move = careful_card(view, equals)
        actions[index] = action_of(view, move)


def plainest_actions(views: Tables, moves: Ints) -> Ints:
    """The action for each distinct move: of cards that must fare alike, `standard`'s choice."""
    actions = np.empty(len(views), np.int64)
    _write_plainest(views, np.ascontiguousarray(moves), actions)
    return actions
