"""Bitboards to rows of zeros and ones, without a branch.

A loop over a hand's cards ends where the processor cannot guess, and one wrong guess costs as much
as a whole row written with vector instructions. Numba will not make those, so this is LLVM's IR.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from spades_env._core.bits import FACE_OF, Cards
from spades_env._core.jit import inlined, intrinsic
from spades_env.cards import ACTIONS, NIL

Value = Any  # of LLVM's
Piece = tuple[int, Value]  # a vector, and where in the row it goes
# For kernels: `write(row, values, stream)`. With `stream`, a constant, the stores bypass the cache,
# and where they start must be a multiple of 32 bytes.
Writer = Callable[[Any, tuple[int, ...], bool], None]

_VECTOR_BYTES = 32
_ONE = 0x3F800000  # as a float32
_BYTE, _INT, _WORD, _FLOAT = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.FloatType()
_FIRST_PROMOTED = 52  # below this slot, a card's slot is its action
# By deck, and by the bits of the four promoted slots: the actions of those cards, as bits.
_PROMOTED_FACES = np.array(
    [
        [sum(1 << f for n, f in enumerate(faces) if f >= 0 and held >> n & 1) for held in range(16)]
        for faces in FACE_OF[:, _FIRST_PROMOTED:].tolist()
    ],
    np.int64,
)


def _vector(element: Any, values: Sequence[float]) -> Value:
    return ir.Constant(ir.VectorType(element, len(values)), [element(value) for value in values])


def _window(builder: Any, words: Sequence[Value], widths: Sequence[int], start: int) -> Value:
    """64 bits from `start` on, of the words' low bits laid end to end."""
    bits, offset = _WORD(0), -start
    for word, width in zip(words, widths, strict=True):
        if -width < offset < 64:
            shift = builder.shl if offset >= 0 else builder.lshr
            own_bits = builder.and_(word, _WORD((1 << width) - 1))
            bits = builder.or_(bits, shift(own_bits, _WORD(abs(offset))))
        offset += width
    return bits


def _byte_pieces(widths: Sequence[int], builder: Any, words: Sequence[Value]) -> Iterator[Piece]:
    for start in range(0, sum(widths), _VECTOR_BYTES):
        places = range(min(sum(widths) - start, _VECTOR_BYTES))
        bits = builder.bitcast(_window(builder, words, widths, start), ir.VectorType(_BYTE, 8))
        holders = builder.shuffle_vector(bits, bits, _vector(_INT, [n // 8 for n in places]))
        wanted = _vector(_BYTE, [1 << n % 8 for n in places])
        found = builder.icmp_unsigned("==", builder.and_(holders, wanted), wanted)
        yield start, builder.zext(found, wanted.type)


def _float_pieces(widths: Sequence[int], builder: Any, words: Sequence[Value]) -> Iterator[Piece]:
    """A float's 1.0 ends in 23 zero bits, so it is a multiple of each of the lowest 24."""
    for first in range(0, sum(widths), 24):
        bits = builder.bitcast(_window(builder, words, widths, first), ir.VectorType(_INT, 2))
        for start in range(0, min(sum(widths) - first, 24), 8):
            places = range(start, min(start + 8, sum(widths) - first))
            copies = builder.shuffle_vector(bits, bits, _vector(_INT, [0] * len(places)))
            found = builder.and_(copies, _vector(_INT, [1 << n for n in places]))
            yield first + start, builder.mul(found, _vector(_INT, [_ONE >> n for n in places]))


def _number_pieces(units: Sequence[int], builder: Any, numbers: Sequence[Value]) -> Iterator[Piece]:
    most_lanes = _VECTOR_BYTES // 4
    for start in range(0, len(numbers), most_lanes):
        scales = _vector(_FLOAT, [1 / unit for unit in units[start : start + most_lanes]])
        whole = _vector(_INT, [0] * scales.type.count)
        for lane, number in enumerate(numbers[start : start + most_lanes]):
            whole = builder.insert_element(whole, builder.trunc(number, _INT), _INT(lane))
        quotients = builder.fmul(builder.sitofp(whole, scales.type), scales)
        for keeps, limit in (("<", 1), (">", -1)):
            limits = _vector(_FLOAT, [limit] * scales.type.count)
            within = builder.fcmp_ordered(keeps, quotients, limits)
            quotients = builder.select(within, quotients, limits)
        yield start, quotients


def _writer(pieces: Callable[..., Iterator[Piece]], size: int, offset: int) -> Writer:
    def write(typing: Any, row: Any, values: Any, stream: Any) -> Any:
        def build(context: Any, builder: Any, _: Any, arguments: Any) -> None:
            data = context.make_array(row)(context, builder, arguments[0]).data
            for start, vector in pieces(builder, cgutils.unpack_tuple(builder, arguments[1])):
                place = builder.gep(data, [_WORD(offset + start)])
                store = builder.store(vector, builder.bitcast(place, vector.type.as_pointer()), 1)
                if stream.literal_value:
                    store.align = _VECTOR_BYTES
                    store.set_metadata("nontemporal", builder.module.add_metadata([_INT(1)]))

        usable = isinstance(stream, types.BooleanLiteral) and row.layout == "C"
        signature = types.void(row, types.UniTuple(types.int64, size), stream)
        return (signature, build) if usable else None

    return intrinsic(write)


def flag_writer(widths: Sequence[int], offset: int) -> Writer:
    """Takes a word for each width, and lays that many of its low bits end to end, as float32."""
    return _writer(partial(_float_pieces, widths), len(widths), offset)


def number_writer(units: Sequence[int], offset: int) -> Writer:
    """Takes an integer for each unit, and writes each quotient as a float32 within [-1, 1]."""
    return _writer(partial(_number_pieces, units), len(units), offset)


# Takes the legal cards and the legal bids.
mask_writer = _writer(partial(_byte_pieces, (NIL, ACTIONS - NIL)), 2, 0)


@inlined
def faces_of(deck: int, cards: Cards) -> int:
    """The same cards with a bit for each one's action, not its slot."""
    plain = cards & ((1 << _FIRST_PROMOTED) - 1)
    return plain | _PROMOTED_FACES[deck & 3, (cards >> _FIRST_PROMOTED) & 15]
