"""The `kernel` decorator: Numba, with a disk cache that cannot go stale."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from llvmlite import binding
from numba import extending, types
from numba.core import codegen, compiler, event
from numba.core.registry import CPUDispatcher

from spades_env._core.callees import Callee
from spades_env._core.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def kernel(function: Function) -> Function:
    """Compile `function` on first use. It runs without the GIL, and may not allocate arrays.

    Without allocation there is no reference counting, which costs more than the rules do.
    """
    return cast(Function, _Kernel(function, forceinline=False))


def inlined(function: Function) -> Function:
    """A kernel that is copied into its callers, for loops where the call itself would show."""
    return cast(Function, _Kernel(function, forceinline=True))


def intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    """A function written in LLVM's own instructions, which only kernels can call."""
    return extending.intrinsic(prefer_literal=True)(typer)


class _MachineCode(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """One pass at LLVM's first level. Numba's two, at the third, run our kernels no faster."""
        options = binding.create_pipeline_tuning_options(speed_level=1)
        options.loop_vectorization, options.slp_vectorization = True, False
        builder = binding.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


class _Pipeline(compiler.Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _MachineCode(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(func)


class _Kernel(CPUDispatcher):
    """What Python calls. Other kernels call its `Callee`, which is far quicker to compile."""

    def __init__(self, function: Callable[..., Any], forceinline: bool) -> None:
        options = _OPTIONS | {"forceinline": forceinline}
        super().__init__(function, targetoptions=options, pipeline_class=_Pipeline)
        self._cache = KernelCache(function)
        self._callee = Callee(function, options)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self._callee)


class _FirstCompile(event.Listener):
    def __init__(self, tell: Callable[[], object]) -> None:
        self.tell = cache(tell)

    def on_start(self, event: Any) -> None:
        if isinstance(event.data["dispatcher"], _Kernel):  # not a user's own @njit
            self.tell()

    def on_end(self, event: object) -> None:
        """Only the start is news."""


def on_first_compile(tell: Callable[[], object]) -> None:
    """Call `tell` once, if a kernel turns out not to be in the cache."""
    event.register("numba:compile", _FirstCompile(tell))
