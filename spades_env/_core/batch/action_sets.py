"""A table's legal actions in one word, so that a batch can check and pick without its tables.

For cards, bit n is the action n. For bids the word is negative, and bit n is the action `NIL + n`.
"""

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import count
from spades_env._core.jit import inlined, kernel
from spades_env._core.layout import BIDDING, Ints, Table
from spades_env._core.legal import legal_moves
from spades_env._core.planes import faces_of, mask_writer
from spades_env._core.rng import advance, pick
from spades_env.cards import NIL
from spades_env.rules import MOST_PASSED

Bytes = NDArray[np.int8]

REFUSED = -1
_ACTION_BITS = 2**63 - 1
_MOST_CHOICES = 13 + MOST_PASSED  # the cards of a hand in the middle of an exchange


@inlined
def write_choices(table: Table, mask: Bytes) -> int:
    """Fill the mask, and return the same as a word."""
    moves, bidding = legal_moves(table), table.phase == BIDDING
    faces = faces_of(table.rules.deck, moves)
    mask_writer(mask, (0 if bidding else faces, moves if bidding else 0), False)
    return faces | int(bidding) << 63


@inlined
def _first_action(choices: int) -> int:
    return NIL if choices < 0 else 0


@inlined
def _allows(choices: int, action: int) -> bool:
    """Safe for any integer."""
    place = action - _first_action(choices)
    return (place == place & 63) & ((choices & _ACTION_BITS) >> (place & 63) & 1 == 1)


@kernel
def check_actions(choices: Ints, actions: Ints, checked: Bytes) -> bool:
    """Whether all the actions are legal. They are copied to `checked`, or REFUSED there."""
    signs = 0
    for index in range(len(choices)):  # with no early exit, this runs on vector instructions
        action = actions[index]
        action = action if _allows(choices[index], action) else REFUSED
        checked[index] = action
        signs |= action
    return signs >= 0


@kernel
def pick_actions(start: int, stop: int, choices: Ints, rng: int, actions: Ints) -> None:
    choices, actions, rng = choices[start:stop], actions[start:stop], rng + start
    for index in range(len(choices)):
        bits = choices[index] & _ACTION_BITS
        skipped = pick(advance(rng + index), count(bits))
        for passed in range(_MOST_CHOICES - 1):  # as `nth`, but with no branch to guess wrong
            bits &= bits - (passed < skipped)
        actions[index] = _first_action(choices[index]) + count(~bits & (bits - 1))
