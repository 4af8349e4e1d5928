"""Cards that a person can read: of options that are nearly equal, play the one `standard` would.

Each card has a small penalty that grows with its place in `standard`'s order of preference. The
search plays a card only if it gains more than that.
"""

import numpy as np

from spades_env._core.bits import FIRST_TRUMP, SLOTS, Cards, beating, suit_cards
from spades_env._core.distinct import distinct_moves, equivalent_moves
from spades_env._core.jit import kernel
from spades_env._core.layout import PLAYING, Floats, Ints, Table, Tables
from spades_env._core.moves import action_of
from spades_env.agents.bots.standard import standard_card
from spades_env.agents.bots.tactics import live_nil, looks_safe, tricks_needed
from spades_env.agents.search.params import SearchParams


def style_penalties(views: Tables, params: SearchParams) -> Floats:
    """Shape (n, SLOTS): the penalty for each distinct move. Bids and passes have none."""
    penalties = np.zeros((len(views), SLOTS), np.float32)
    _write_penalties(views, float(params.style_penalty), float(params.waste_penalty), penalties)
    return penalties


@kernel
def _write_penalties(views: Tables, step: float, waste: float, penalties: Floats) -> None:
    for index in range(len(views)):
        view = views[index]
        left = distinct_moves(view) if view.phase == PLAYING else 0
        preferred, penalty = 0, 0.0
        while left:
            card = standard_card(view, left)
            is_wasteful = preferred & _cards_with_same_effect(view, card) != 0
            penalties[index, card] = penalty + waste * is_wasteful
            left, preferred = left & ~(1 << card), preferred | 1 << card
            penalty = (penalty + 2 * step) / 2  # 0, 1, 1.5, 1.75... steps


@kernel
def _cards_with_same_effect(view: Table, card: int) -> Cards:
    """The cards that would leave this trick with the same side as `card` does.

    This applies only to a seat that follows with a plain aim: to keep its nil or make its
    contract, with no opposing nil to attack. Otherwise there are none.
    """
    seat, winners = view.turn, beating(view.best_card)
    attacking = live_nil(view, (seat + 1) & 3) or live_nil(view, (seat + 3) & 3)
    if not view.led or attacking or not (live_nil(view, seat) or tricks_needed(view, seat & 1) > 0):
        return 0
    if not winners >> card & 1:
        return ~winners if card >= FIRST_TRUMP else ~winners & suit_cards(card)
    if view.best_seat == seat ^ 2 and view.bids[seat ^ 2] != 0 and looks_safe(view, view.best_card):
        return ~winners | suit_cards(card)
    return winners & suit_cards(card) if view.play_count & 3 == 3 else 0


def readable_actions(views: Tables, moves: Ints) -> Ints:
    """Shape (n,): the action for each distinct move. `standard` picks among equivalent cards."""
    actions = np.empty(len(views), np.int64)
    _write_readable(views, np.ascontiguousarray(moves), actions)
    return actions


@kernel
def _write_readable(views: Tables, moves: Ints, actions: Ints) -> None:
    for index in range(len(views)):
        view, move = views[index], moves[index]
        if view.phase == PLAYING:
            move = standard_card(view, equivalent_moves(view, move))
        actions[index] = action_of(view, move)
