"""What a batch needs of the processor and Numba does not offer, in LLVM's own instructions."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from spades_env._core.jit import intrinsic

CACHE_LINE = 64  # bytes
_WORD = ir.IntType(64)


@intrinsic
def clear(typing: Any, array: Any) -> Any:
    """Zero a contiguous array."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        fields = context.make_array(array)(context, builder, arguments[0])
        cgutils.memset(builder, fields.data, builder.mul(fields.nitems, fields.itemsize), 0)

    return (types.void(array), build) if array.layout == "C" else None


@intrinsic
def prefetch(typing: Any, record: Any, offset: Any) -> Any:
    """Ask for the cache line `offset` bytes after a record's start. Any address is safe."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.add(builder.ptrtoint(arguments[0], _WORD), arguments[1])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_write_keep_data = [cgutils.int32_t(flag) for flag in (1, 3, 1)]
        builder.call(fetch, [builder.inttoptr(address, cgutils.voidptr_t), *to_write_keep_data])

    return types.void(record, types.int64), build
