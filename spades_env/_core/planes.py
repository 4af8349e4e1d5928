"""Bitboards to rows of zeros and ones, without a branch.

A loop over a hand's cards ends where the processor cannot guess, and one wrong guess costs as much
as a whole row written with vector instructions.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from spades_env._core.bits import FACE_OF, Cards
from spades_env._core.jit import inlined, intrinsic
from spades_env.cards import ACTIONS, NIL

_BID_ACTIONS = ACTIONS - NIL
_REGISTER_BITS = 256
_FIRST_PROMOTED = 52  # below this slot, a card's slot is its action
# By deck, and by the bits of the four promoted slots: the actions of those cards, as bits.
_PROMOTED_FACES = np.array(
    [
        [sum(1 << f for n, f in enumerate(faces) if f >= 0 and held >> n & 1) for held in range(16)]
        for faces in FACE_OF[:, _FIRST_PROMOTED:].tolist()
    ],
    np.int64,
)


def _vector(element: Any, values: list[int]) -> Any:
    return ir.Constant(ir.VectorType(element, len(values)), [element(value) for value in values])


def _flags(builder: Any, bits: Any, places: range, lane_bits: int) -> Any:
    """A vector that says whether the bit at each of `places` is set, in lanes of that size."""
    word = ir.IntType(lane_bits)
    words = builder.bitcast(bits, ir.VectorType(word, 64 // lane_bits))
    holders = _vector(ir.IntType(32), [place // lane_bits for place in places])
    wanted = _vector(word, [1 << place % lane_bits for place in places])
    found = builder.and_(builder.shuffle_vector(words, words, holders), wanted)
    return builder.icmp_unsigned("==", found, wanted)


def _store_bits(context: Any, builder: Any, bits: Any, row_type: Any, row: Any, width: int) -> None:
    element, size = context.get_value_type(row_type.dtype), row_type.dtype.bitwidth
    data = context.make_array(row_type)(context, builder, row).data
    lanes = min(_REGISTER_BITS // size, 1 << (width.bit_length() - 1))
    ones, zeros = _vector(element, [1] * lanes), _vector(element, [0] * lanes)
    # The last vector overlaps the one before, so that none is written past the end.
    for start in (*range(0, width - lanes, lanes), width - lanes):
        flags = _flags(builder, bits, range(start, start + lanes), size)
        place = builder.bitcast(builder.gep(data, [ir.IntType(64)(start)]), ones.type.as_pointer())
        builder.store(builder.select(flags, ones, zeros), place, align=1)


@intrinsic
def spread(typing: Any, bits: Any, width: Any, row: Any) -> Any:
    """Set the first `width` items of a contiguous array to the lowest bits; `width` is constant."""
    if not isinstance(width, types.IntegerLiteral) or row.layout != "C":
        return None
    return types.void(types.int64, width, row), lambda context, builder, _, args: _store_bits(
        context, builder, args[0], row, args[2], width.literal_value
    )


@inlined
def faces_of(deck: int, cards: Cards) -> int:
    """The same cards with a bit for each one's action, not its slot."""
    plain = cards & ((1 << _FIRST_PROMOTED) - 1)
    return plain | _PROMOTED_FACES[deck & 3, (cards >> _FIRST_PROMOTED) & 15]


@inlined
def spread_mask(faces: int, bids: int, mask: Any) -> None:
    spread(faces, NIL, mask)
    spread(bids, _BID_ACTIONS, mask[NIL:])
