"""The `kernel` decorator: Numba, with a disk cache that cannot go stale."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba import extending
from numba.core import event

from spades_env._core.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` on first use. It runs without the GIL, and may not allocate arrays.

    Without allocation there is no reference counting, which costs more than the rules do.
    """
    return _compile(function, forceinline=False)


def inlined(function: Function) -> Function:
    """A kernel that is copied into its callers, for loops where the call itself would show."""
    return _compile(function, forceinline=True)


def intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    """A function written in LLVM's own instructions, which only kernels can call."""
    return extending.intrinsic(prefer_literal=True)(typer)


def _compile(function: Function, forceinline: bool) -> Function:
    njit: Any = numba.njit  # its stubs leave out two of these options
    compile_ = njit(
        nogil=True,
        error_model="numpy",
        no_cfunc_wrapper=True,
        forceinline=forceinline,
        _nrt=False,
    )
    dispatcher = compile_(function)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


class _FirstCompile(event.Listener):
    def __init__(self, tell: Callable[[], object]) -> None:
        self.tell = cache(tell)

    def on_start(self, event: object) -> None:
        self.tell()

    def on_end(self, event: object) -> None:
        """Only the start is news."""


def on_first_compile(tell: Callable[[], object]) -> None:
    """Call `tell` once, if a kernel turns out not to be in the cache."""
    event.register("numba:compile", _FirstCompile(tell))
