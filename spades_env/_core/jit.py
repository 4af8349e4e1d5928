"""The `kernel` decorator: Numba, with a disk cache that cannot go stale."""

import hashlib
import os
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba import extending
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_IMPORT = re.compile(rb"^from (spades_env[\w.]+) import", re.MULTILINE)


@cache
def _fingerprint(module: str) -> str:
    """A hash of a module's source and of all that it imports from this package.

    Numba watches only a function's own file, yet compiles in the kernels and constants of others.
    """
    file = getattr(sys.modules.get(module), "__file__", None)
    source = Path(file).read_bytes() if file else b""
    digest = hashlib.sha256(source)
    digest.update(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    for imported in _IMPORT.findall(source):
        digest.update(_fingerprint(imported.decode()).encode())
    return digest.hexdigest()[:16]


@cache
def cache_folder(module: str) -> str | None:
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("spades-env")
    folder = Path(root, "kernels", _fingerprint(module))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return str(folder) if os.access(folder, os.W_OK) else None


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
    folder = cache_folder(function.__module__)
    njit: Any = numba.njit  # its stubs leave out two of these options
    compile_ = njit(
        nogil=True,
        cache=folder is not None,
        error_model="numpy",
        no_cfunc_wrapper=True,
        forceinline=forceinline,
        _nrt=False,
    )
    # Numba reads this setting as it wraps a function; other users of Numba keep their own.
    config: Any = numba.config
    theirs, config.CACHE_DIR = config.CACHE_DIR, folder or ""
    try:
        return cast(Function, compile_(function))
    finally:
        config.CACHE_DIR = theirs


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
