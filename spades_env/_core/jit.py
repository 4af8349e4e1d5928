"""Compiling with Numba: the `kernel` decorator, and intrinsics written in LLVM's IR.

This is the only module that uses the internals of Numba or llvmlite, so it is the one to check
before a newer Numba is allowed.

By default Numba gives every function a Python wrapper, optimises it together with its callees and
makes machine code of it, and then repeats the last two steps in each caller. Here only a kernel
that Python calls becomes machine code. The kernels that it calls stop at LLVM's bitcode.
"""

import pickle
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from math import prod
from pathlib import Path
from typing import Any, TypeVar, cast

from llvmlite import binding, ir
from numba import extending, types
from numba.core import caching, cgutils, codegen, compiler, event, serialize
from numba.core.registry import CPUDispatcher

from spades_env._core.kernel_cache import entry_path, read_entry, write_entry

Function = TypeVar("Function", bound=Callable[..., Any])
_Value = Any  # a value in LLVM's IR
_Piece = tuple[int, _Value]  # an index into a row, and the vector to store there
# Kernels call a writer as `write(row, values, stream)`. `stream` must be a constant. If it is true,
# the stores bypass the processor's cache, and they must start at a multiple of 32 bytes.
RowWriter = Callable[[Any, tuple[int, ...], bool], None]

CACHE_LINE = 64  # bytes
_VECTOR_BYTES = 32
_FLOAT_ONE = 0x3F800000  # the bits of 1.0 as a float32
_BYTE, _INT, _WORD, _FLOAT = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.FloatType()
_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def kernel(function: Function) -> Function:
    """Compile `function` on first use. It runs without the GIL, and may not allocate arrays.

    Allocation would need reference counting, which costs more than the rules themselves do.
    """
    return cast(Function, _Kernel(function, forceinline=False))


def inlined(function: Function) -> Function:
    """A kernel that is always inlined, for loops in which the cost of a call is measurable."""
    return cast(Function, _Kernel(function, forceinline=True))


def summing(function: Function) -> Function:
    """A kernel that may add up floats in any order, which lets it use vector instructions."""
    return cast(Function, _Kernel(function, forceinline=False, fastmath={"reassoc", "contract"}))


def on_first_compile(notify: Callable[[], object]) -> None:
    """Call `notify` once, when a kernel is first found to be missing from the disk cache."""
    event.register("numba:compile", _FirstCompile(notify))


class _Kernel(CPUDispatcher):
    """The dispatcher that Python calls. Other kernels see its `_Callee` in its place."""

    def __init__(self, function: Callable[..., Any], **own_options: object) -> None:
        options = _OPTIONS | own_options
        super().__init__(function, targetoptions=options, pipeline_class=_MachineCodePipeline)
        self._cache = _MachineCodeCache(function)
        self._callee = _Callee(function, options)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self._callee)


class _Callee(CPUDispatcher):
    """The dispatcher that other kernels call. It compiles only as far as bitcode."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=options, pipeline_class=_BitcodePipeline)
        self._cache = _BitcodeCache(function)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        named = {name: _widened(kind) for name, kind in dict(kws).items()}
        return super().get_call_template(tuple(map(_widened, args)), named)

    def add_overload(self, cres: Any) -> None:
        # Numba registers a function under its entry point. Bitcode has none, so use the descriptor.
        self.overloads[tuple(cres.signature.args)] = cres
        self.targetctx.insert_user_function(cres.fndesc, cres.fndesc, [cres.library])

    def get_overload(self, sig: Any) -> Any:
        compiled: Any = self.overloads[tuple(sig)]
        return compiled.fndesc


def _widened(kind: Any) -> Any:
    """Without this, Numba compiles a function again for each constant and each width of integer."""
    kind = types.unliteral(kind)
    return types.int64 if kind in types.signed_domain else kind


class _MachineCode(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Run one pass at -O1. Numba's two passes at -O3 make our kernels no faster."""
        options = binding.create_pipeline_tuning_options(speed_level=1)
        options.loop_vectorization, options.slp_vectorization = True, False
        builder = binding.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


class _Bitcode(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Do nothing: the code is optimised as part of the kernel that Python calls."""

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _MachineCodePipeline(compiler.Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _MachineCode(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(func)


class _BitcodePipeline(compiler.Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.flags.no_cpython_wrapper = self.state.flags.no_compile = True
        self.state.library = _Bitcode(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)


class _DiskCache(caching.NullCache):
    """Replaces Numba's cache, which raises when a file is damaged or cannot be written."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def _path(self, signature: Any, generator: Any) -> Path:
        key = type(self).__name__, str(signature), generator.magic_tuple()
        return entry_path(self._function, *key)

    def _serializable(self, cres: Any) -> Any:
        raise NotImplementedError

    def save_overload(self, sig: Any, cres: Any) -> None:
        if not cres.library.has_dynamic_globals:  # those addresses are valid in this process only
            write_entry(self._path(sig, cres.codegen), serialize.dumps(self._serializable(cres)))


class _MachineCodeCache(_DiskCache):
    def _serializable(self, cres: Any) -> Any:
        return cres._reduce()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        if not (data := read_entry(self._path(sig, target_context.codegen()))):
            return None
        return compiler.CompileResult._rebuild(target_context, *pickle.loads(data))


class _BitcodeCache(_DiskCache):
    def _serializable(self, cres: Any) -> Any:
        cres.fndesc.typemap = cres.fndesc.calltypes = None  # large, and no longer needed
        return cres.library._final_module.as_bitcode(), cres.fndesc, cres.signature

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if not (data := read_entry(self._path(sig, target_context.codegen()))):
            return None
        bitcode, fndesc, signature = pickle.loads(data)
        library = _Bitcode(target_context.codegen(), fndesc.qualname)
        library._final_module = binding.parse_bitcode(bitcode)
        library._finalize_final_module()
        return compiler.compile_result(library=library, fndesc=fndesc, signature=signature)


class _FirstCompile(event.Listener):
    def __init__(self, notify: Callable[[], object]) -> None:
        self._notify_once = cache(notify)

    def on_start(self, event: Any) -> None:
        if isinstance(event.data["dispatcher"], _Kernel):  # and not a user's own @njit
            self._notify_once()

    def on_end(self, event: object) -> None:
        """Numba requires this method."""


# Launching a kernel on a GPU through the CUDA driver, without numba-cuda's own launcher.


def with_entry_name(ptx: str, name: str) -> str:
    """One kernel's PTX, with `name` in place of the mangled name that Numba gave to its entry."""
    (mangled,) = re.findall(r"\.entry (\S+)\(", ptx)
    return ptx.replace(mangled, name)


def array_words(
    address: int, item_size: int, shape: Sequence[int], strides: Sequence[int]
) -> list[int]:
    """The 64-bit parameters in which compiled code receives an array. Strides are in bytes."""
    # The first two point to whatever owns the memory, and nothing that Numba knows of does.
    return [0, 0, prod(shape), item_size, address, *shape, *strides]


# Intrinsics: processor instructions that Numba does not offer. Only kernels can call them, and
# they leave out the first argument, which is Numba's typing context.


def _intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    return extending.intrinsic(prefer_literal=True)(typer)


@_intrinsic
def popcount(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@_intrinsic
def trailing_zeros(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, _, args: builder.cttz(
        args[0], context.get_constant(types.boolean, False)
    )


@_intrinsic
def leading_zeros(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, _, args: builder.ctlz(
        args[0], context.get_constant(types.boolean, False)
    )


@_intrinsic
def fill_zeros(typing: Any, array: Any) -> Any:
    """Zero a contiguous array with `memset`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        fields = context.make_array(array)(context, builder, arguments[0])
        cgutils.memset(builder, fields.data, builder.mul(fields.nitems, fields.itemsize), 0)

    return (types.void(array), build) if array.layout == "C" else None


@_intrinsic
def prefetch(typing: Any, record: Any, offset: Any) -> Any:
    """Prefetch the cache line `offset` bytes after a record's start. Any address is safe."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.add(builder.ptrtoint(arguments[0], _WORD), arguments[1])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # The flags mean: for writing, keep in every level of the cache, and data rather than code.
        flags = [cgutils.int32_t(flag) for flag in (1, 3, 1)]
        builder.call(fetch, [builder.inttoptr(address, cgutils.voidptr_t), *flags])

    return types.void(record, types.int64), build


# Row writers: intrinsics that fill part of an array with vector instructions and no branch. A loop
# over a hand's cards would end at an unpredictable point, and one mispredicted branch costs as much
# as writing a whole row in this way.


def flag_writer(widths: Sequence[int], offset: int) -> RowWriter:
    """A writer that lays the lowest `widths[i]` bits of each `values[i]` end to end, as float32."""
    return _row_writer(partial(_flag_pieces, widths), len(widths), offset)


def byte_writer(widths: Sequence[int], offset: int) -> RowWriter:
    """The same as `flag_writer`, for a row of int8."""
    return _row_writer(partial(_byte_pieces, widths), len(widths), offset)


def number_writer(divisors: Sequence[int], offset: int) -> RowWriter:
    """A writer of each `values[i] / divisors[i]` as a float32, clipped to [-1, 1]."""
    return _row_writer(partial(_number_pieces, divisors), len(divisors), offset)


def _row_writer(pieces: Callable[..., Iterator[_Piece]], size: int, offset: int) -> RowWriter:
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

    return _intrinsic(write)


def _vector(element: Any, values: Sequence[float]) -> _Value:
    return ir.Constant(ir.VectorType(element, len(values)), [element(value) for value in values])


def _bit_window(builder: Any, words: Sequence[_Value], widths: Sequence[int], start: int) -> _Value:
    """The 64 bits from `start` on, when the low bits of the words are laid end to end."""
    bits, offset = _WORD(0), -start
    for word, width in zip(words, widths, strict=True):
        if -width < offset < 64:
            shift = builder.shl if offset >= 0 else builder.lshr
            own_bits = builder.and_(word, _WORD((1 << width) - 1))
            bits = builder.or_(bits, shift(own_bits, _WORD(abs(offset))))
        offset += width
    return bits


def _byte_pieces(widths: Sequence[int], builder: Any, words: Sequence[_Value]) -> Iterator[_Piece]:
    for start in range(0, sum(widths), _VECTOR_BYTES):
        places = range(min(sum(widths) - start, _VECTOR_BYTES))
        bits = builder.bitcast(_bit_window(builder, words, widths, start), ir.VectorType(_BYTE, 8))
        source_bytes = builder.shuffle_vector(bits, bits, _vector(_INT, [n // 8 for n in places]))
        masks = _vector(_BYTE, [1 << n % 8 for n in places])
        found = builder.icmp_unsigned("==", builder.and_(source_bytes, masks), masks)
        yield start, builder.zext(found, masks.type)


def _flag_pieces(widths: Sequence[int], builder: Any, words: Sequence[_Value]) -> Iterator[_Piece]:
    """Turn each bit into 0.0 or 1.0 with one integer multiplication.

    The bits of 1.0 end in 23 zeros, so they are a multiple of each of a word's lowest 24 bits.
    """
    for first in range(0, sum(widths), 24):
        bits = builder.bitcast(_bit_window(builder, words, widths, first), ir.VectorType(_INT, 2))
        for start in range(0, min(sum(widths) - first, 24), 8):
            places = range(start, min(start + 8, sum(widths) - first))
            repeated = builder.shuffle_vector(bits, bits, _vector(_INT, [0] * len(places)))
            found = builder.and_(repeated, _vector(_INT, [1 << n for n in places]))
            factors = _vector(_INT, [_FLOAT_ONE >> n for n in places])
            yield first + start, builder.mul(found, factors)


def _number_pieces(
    divisors: Sequence[int], builder: Any, numbers: Sequence[_Value]
) -> Iterator[_Piece]:
    lanes = _VECTOR_BYTES // 4
    for start in range(0, len(numbers), lanes):
        scales = _vector(_FLOAT, [1 / divisor for divisor in divisors[start : start + lanes]])
        integers = _vector(_INT, [0] * scales.type.count)
        for lane, number in enumerate(numbers[start : start + lanes]):
            integers = builder.insert_element(integers, builder.trunc(number, _INT), _INT(lane))
        quotients = builder.fmul(builder.sitofp(integers, scales.type), scales)
        for comparison, limit in (("<", 1), (">", -1)):
            limits = _vector(_FLOAT, [limit] * scales.type.count)
            within = builder.fcmp_ordered(comparison, quotients, limits)
            quotients = builder.select(within, quotients, limits)
        yield start, quotients
