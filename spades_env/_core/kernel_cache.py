"""Compiled kernels on disk. It is only a cache: damaged, full or read-only, it costs time alone."""

import hashlib
import os
import pickle
import re
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, compiler, serialize

from spades_env.errors import SpadesError
from spades_env.files import write_atomically

_IMPORT = re.compile(rb"^from (spades_env[\w.]+) import", re.MULTILINE)
_SHAPES_NO_CODE = {__name__, "spades_env.errors"}
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_UNUSED_SECONDS = 30 * 86_400


@cache
def _fingerprint(module: str) -> str:
    """A hash of a module's source and of all that it imports from this package.

    Numba watches only a function's own file, yet compiles in the kernels and constants of others.
    """
    file = getattr(sys.modules.get(module), "__file__", None)
    source = Path(file).read_bytes() if file else b""
    digest = hashlib.sha256(module.encode() + source)  # an entry names its module
    digest.update(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    for imported in _IMPORT.findall(source):
        if imported.decode() not in _SHAPES_NO_CODE:
            digest.update(_fingerprint(imported.decode()).encode())
    return digest.hexdigest()[:16]


def _root() -> Path:
    named = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("spades-env")
    return Path(named, "kernels")


@cache
def _folder(module: str) -> Path:
    folder = _root() / _fingerprint(module)
    with suppress(OSError):
        os.utime(folder)  # in use, so not to be pruned
    return folder


@cache
def _prune() -> None:
    """Drop what other versions of the source left behind, once it has long gone unused."""
    with suppress(OSError):
        for folder in _root().glob("[0-9a-f]" * 16):
            if folder.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)


def entry(function: Callable[..., Any], *key: object) -> Path:
    """Where `function`'s code is kept. `key` is whatever else, beside the source, shaped it."""
    digest = hashlib.sha256(repr((key, numba.__version__, sys.version)).encode()).hexdigest()
    return _folder(function.__module__) / f"{function.__name__}-{digest[:16]}"


def recall(path: Path) -> bytes | None:
    """None unless the entry is just as it was stored: damaged machine code could do anything."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, data = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return data if hashlib.sha256(data).digest() == checksum else None


def store(path: Path, data: bytes) -> None:
    with suppress(SpadesError):
        write_atomically(path, hashlib.sha256(data).digest() + data)
    _prune()


class KernelCache(caching.NullCache):
    """In place of Numba's own, which raises when a file is damaged or cannot be written."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def _entry(self, signature: Any, codegen: Any) -> Path:
        return entry(self._function, str(signature), codegen.magic_tuple())

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        data = recall(self._entry(sig, target_context.codegen()))
        return data and compiler.CompileResult._rebuild(target_context, *pickle.loads(data))

    def save_overload(self, sig: Any, cres: Any) -> None:
        if not cres.library.has_dynamic_globals:  # addresses that hold in this process only
            store(self._entry(sig, cres.codegen), serialize.dumps(cres._reduce()))
