"""What a batch needs of the processor and Numba does not offer, in LLVM's own instructions."""

import platform
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from spades_env._core.jit import intrinsic

Job = tuple[int, int]  # the addresses of a function and of its arguments

CACHE_LINE = 64  # bytes
_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
PAUSES_A_MICROSECOND = 40 if _IS_X86 else 1000  # roughly; elsewhere a pause does nothing
_WORD = ir.IntType(64)
_BARE = ir.FunctionType(ir.VoidType(), [])
_RANGED = ir.FunctionType(_WORD, [_WORD] * 3)  # arguments, start, stop; 1 if it raised


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


@intrinsic
def fetch_add(typing: Any, numbers: Any, index: Any, amount: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.atomic_rmw("add", address, arguments[2], "seq_cst")

    return types.int64(numbers, types.int64, types.int64), build


@intrinsic
def publish(typing: Any, numbers: Any, index: Any, value: Any) -> Any:
    """A thread that reads this value also sees all that was written before it."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        builder.store_atomic(arguments[2], address, "release", 8)

    return types.void(numbers, types.int64, types.int64), build


@intrinsic
def read(typing: Any, numbers: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_address(context, builder, signature, arguments), "acquire", 8)

    return types.int64(numbers, types.int64), build


@intrinsic
def pause(typing: Any) -> Any:
    """Tell the processor that this is a spin, which it need not hurry."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        if _IS_X86:
            name = "llvm.x86.sse2.pause"
            builder.call(cgutils.get_or_insert_function(builder.module, _BARE, name), [])

    return types.void(), build


@intrinsic
def call_address(typing: Any, function: Any) -> Any:
    """Call a C function that takes nothing."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.call(builder.inttoptr(arguments[0], _BARE.as_pointer()), [])

    return types.void(types.int64), build


@intrinsic
def run_job(typing: Any, function: Any, packed: Any, start: Any, stop: Any) -> Any:
    """Do a range of a job. Returns 1 if its kernel raised, as under NUMBA_BOUNDSCHECK it can."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.call(builder.inttoptr(arguments[0], _RANGED.as_pointer()), arguments[1:])

    return types.int64(*[types.int64] * 4), build


def job_maker(work: Any) -> Callable[[tuple[Any, ...]], Job]:
    """For kernels: packs the arguments of `work(start, stop, *arguments)` for `run_job`.

    They lie on the stack, so the job holds only until the kernel that made it returns.
    """

    def make(typing: Any, values: Any) -> Any:
        kinds = (types.int64, types.int64, *map(types.unliteral, values))
        work.compile(kinds)
        compiled = work.overloads[kinds]

        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            stored = cgutils.alloca_once_value(builder, arguments[0])
            function = ir.Function(builder.module, _RANGED, builder.module.get_unique_name("job"))
            function.linkage = "internal"
            body = ir.IRBuilder(function.append_basic_block())
            packed, *span = function.args
            unpacked = cgutils.unpack_tuple(body, body.load(body.inttoptr(packed, stored.type)))
            context.add_linking_libs([compiled.library])
            status, _ = context.call_internal_no_propagate(
                body, compiled.fndesc, compiled.signature, [*span, *unpacked]
            )
            body.ret(body.zext(status.is_error, _WORD))
            addresses = [builder.ptrtoint(pointer, _WORD) for pointer in (function, stored)]
            return context.make_tuple(builder, signature.return_type, addresses)

        return types.UniTuple(types.int64, 2)(values), build

    return intrinsic(make)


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
