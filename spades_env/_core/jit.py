"""The `kernel` decorator: Numba, with a disk cache that cannot go stale."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from numba import extending, types
from numba.core import event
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


class _Kernel(CPUDispatcher):
    """What Python calls. Other kernels call its `Callee`, which is far quicker to compile."""

    def __init__(self, function: Callable[..., Any], forceinline: bool) -> None:
        options = _OPTIONS | {"forceinline": forceinline}
        super().__init__(function, targetoptions=options)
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
