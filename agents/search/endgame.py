"""The last tricks, solved with open cards in every deal that fits.

Averaging such values would credit a card with later guesses that are always right (strategy
fusion). So the values are used only to find *dominated* cards: those that are never better than
some other card, and sometimes worse.
"""

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import highest, lowest
from spades_env._core.distinct import distinct_moves
from spades_env._core.jit import kernel
from spades_env._core.layout import HAND_OVER, Floats, Ints, Tables, empty_tables
from spades_env._core.moves import play_card
from spades_env.agents.match_value import hand_value

# How the mover plays its later cards: seeing every hand, or by a plan that needs no guess.
_OPEN_CARDS, _ALWAYS_LOW, _ALWAYS_HIGH = range(3)
PLANS = (_ALWAYS_LOW, _ALWAYS_HIGH)
_TOLERANCE = 1e-5


@kernel
def _minimax(line: Tables, depth: int, plan: int, alpha: float, beta: float) -> float:
    """The value of `line[depth]` to the mover of `line[0]`, by alpha-beta search.

    `line` holds a table for each depth of the search.
    """
    table, seat = line[depth], line[0].turn
    if table.phase == HAND_OVER:
        return hand_value(line[0], table, seat & 1)
    cards, ours = distinct_moves(table), (table.turn ^ seat) & 1 == 0
    if table.turn == seat and plan != _OPEN_CARDS:
        cards = 1 << (lowest(cards) if plan == _ALWAYS_LOW else highest(cards))
    while cards and alpha < beta:
        line[depth + 1] = table
        play_card(line[depth + 1], lowest(cards))
        cards &= cards - 1
        value = _minimax(line, depth + 1, plan, alpha, beta)
        if ours:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
    return alpha if ours else beta


@kernel
def _write_values(deals: Tables, card: int, plan: int, line: Tables, values: Floats) -> None:
    for index in range(len(deals)):
        line[0] = deals[index]
        line[1] = deals[index]
        play_card(line[1], card)
        values[index] = _minimax(line, line[1].play_count - line[0].play_count, plan, -1e9, 1e9)


def solve(deals: Tables, card: int, plan: int = _OPEN_CARDS) -> Floats:
    """Shape (n,): the card's value to the mover's side in each deal, against the best defence."""
    values = np.empty(len(deals), np.float32)
    _write_values(deals, card, plan, empty_tables(53 - int(deals[0]["play_count"])), values)
    return values


def _dominated_by(better: Floats, values: Floats) -> NDArray[np.bool_]:
    """Shape (cards,): which rows of `values` are never above `better`, and sometimes below."""
    never_better = (values <= better + _TOLERANCE).all(axis=1)
    return np.asarray(never_better & (values < better - _TOLERANCE).any(axis=1))


def dominance_penalties(deals: Tables, cards: Ints, guess_penalty: float) -> Floats:
    """A penalty for each of `cards`, given every deal that fits.

    It is infinite if another card dominates it by following a fixed plan, `guess_penalty` if one
    does so only by guessing right later, and otherwise 0.
    """
    values = np.stack([solve(deals, card) for card in cards])
    penalties = np.zeros(len(cards), np.float32)
    for card, best_case in zip(cards, values, strict=True):
        dominated = _dominated_by(best_case, values)
        penalties[dominated] = np.maximum(penalties[dominated], guess_penalty)
        for plan in PLANS:
            if np.isfinite(penalties[dominated]).any():
                penalties[_dominated_by(solve(deals, card, plan), values)] = np.inf
    return penalties
