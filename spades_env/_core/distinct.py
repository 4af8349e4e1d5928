"""Distinct moves: the legal moves, with equivalent cards counted once.

Two cards of one suit in a hand are *equivalent* if no unseen card ranks between them, and neither
does the card that is winning the trick. They take the same tricks, so the lowest represents all.

A *move* is a bid or a card's slot, and a set of moves is a bit mask. An *action* is the public
number for a move.
"""

import numpy as np

from spades_env._core.bits import Cards, below, count, highest, lowest
from spades_env._core.jit import kernel
from spades_env._core.knowledge import unseen_cards
from spades_env._core.layout import HAND_OVER, NOBODY, PLAYING, Bytes, Flags, Ints, Table, Tables
from spades_env._core.moves import action_of, legal_moves, move_of
from spades_env.cards import ACTIONS

NOT_FORCED = -1


@kernel
def distinct_moves(table: Table) -> int:
    legal = legal_moves(table)
    if table.phase != PLAYING:
        return legal
    ranked: Cards = unseen_cards(table, table.turn) | legal
    if table.led:
        ranked |= 1 << table.best_card
    distinct, cards = legal, legal
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        lower = ranked & below(card)
        if lower and legal >> highest(lower) & 1:
            distinct &= ~(1 << card)
    return distinct


@kernel
def representative(distinct: int, move: int) -> int:
    """The one of the `distinct` moves that represents a legal `move`."""
    return highest(distinct & ((2 << move) - 1))


@kernel
def equivalent_moves(table: Table, move: int) -> int:
    """The legal moves that the distinct `move` represents, itself included."""
    distinct, legal, found = distinct_moves(table), legal_moves(table), 0
    while legal:
        found |= (representative(distinct, lowest(legal)) == move) << lowest(legal)
        legal &= legal - 1
    return found


@kernel
def _write_forced(views: Tables, moves: Ints) -> None:
    for index in range(len(views)):
        distinct = distinct_moves(views[index])
        moves[index] = lowest(distinct) if count(distinct) == 1 else NOT_FORCED


def forced_moves(views: Tables) -> Ints:
    """Shape (n,): each view's only distinct move, or NOT_FORCED if it has several."""
    moves = np.empty(len(views), np.int64)
    _write_forced(views, moves)
    return moves


@kernel
def _write_actions(views: Tables, rows: Ints, moves: Ints, actions: Ints) -> None:
    for index in range(len(rows)):
        actions[index] = action_of(views[rows[index]], moves[index])


def actions_of(views: Tables, moves: Ints, rows: Ints | None = None) -> Ints:
    """The action for `moves[i]` in `views[rows[i]]`. By default each view has one move."""
    actions = np.empty(len(moves), np.int64)
    rows = np.arange(len(views)) if rows is None else np.ascontiguousarray(rows)
    _write_actions(views, rows, np.ascontiguousarray(moves), actions)
    return actions


@kernel
def _write_moves(views: Tables, actions: Ints, moves: Ints) -> None:
    for index in range(len(views)):
        moves[index] = move_of(views[index], actions[index])


def moves_of(views: Tables, actions: Ints) -> Ints:
    """The move for one legal action in each view."""
    moves = np.empty_like(actions)
    _write_moves(views, actions, moves)
    return moves


@kernel
def _write_representatives(views: Tables, actions: Bytes) -> None:
    for index in range(len(views)):
        view = views[index]
        if view.phase == HAND_OVER or (view.viewer != NOBODY and view.viewer != view.turn):
            continue
        distinct, legal = distinct_moves(view), legal_moves(view)
        while legal:
            move = lowest(legal)
            actions[index, action_of(view, move)] = action_of(view, representative(distinct, move))
            legal &= legal - 1


def representative_actions(views: Tables) -> Bytes:
    """Shape (n, 69): the action that represents each legal action, and -1 for the others."""
    actions = np.full((len(views), ACTIONS), -1, np.int8)
    _write_representatives(views, actions)
    return actions


def distinct_masks(views: Tables) -> Flags:
    """Shape (n, 69): whether each action is that of a distinct move."""
    return representative_actions(views) == np.arange(ACTIONS, dtype=np.int8)
