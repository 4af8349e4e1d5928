"""How hard it is to find the best move in a position."""

from collections.abc import Collection
from typing import Literal

from spades_env._core.distinct import distinct_moves
from spades_env._core.moves import move_of
from spades_env.agents.bots.standard import standard_move
from spades_env.game import View

DIFFICULTIES = ("easy", "medium", "hard")

Difficulty = Literal[0, 1, 2]  # an index into DIFFICULTIES


def difficulty_of(view: View, answers: Collection[int]) -> Difficulty:
    """A step harder if playing by the book misses the answer, and another for a wide choice."""
    table = view._table
    is_missed = standard_move(table) not in {move_of(table, action) for action in answers}
    is_wide = int(distinct_moves(table)).bit_count() > 3
    return 2 if is_missed and is_wide else 1 if is_missed or is_wide else 0
