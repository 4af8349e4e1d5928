"""The moves that are worth telling apart: of cards that must fare alike, only the lowest."""

from spades_env._core.bits import Cards, below, highest, lowest
from spades_env._core.jit import kernel
from spades_env._core.knowledge import unseen_cards
from spades_env._core.layout import PLAYING, Table
from spades_env._core.legal import legal_moves


@kernel
def distinct_moves(table: Table) -> int:
    legal = legal_moves(table)
    if table.phase != PLAYING:
        return legal
    rivals: Cards = unseen_cards(table, table.turn) | legal
    if table.led:
        rivals |= 1 << table.best_card
    distinct, cards = legal, legal
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        lower = rivals & below(card)
        if lower and legal >> highest(lower) & 1:
            distinct &= ~(1 << card)
    return distinct


@kernel
def stand_in(distinct: int, move: int) -> int:
    """The distinct move that stands for a legal `move`."""
    return highest(distinct & ((2 << move) - 1))
