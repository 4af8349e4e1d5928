"""The files that hold compiled kernels. A damaged, full or read-only cache costs only time."""

import hashlib
import os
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

from spades_env.errors import SpadesError
from spades_env.files import write_atomically

_IMPORT = re.compile(rb"^from (spades_env[\w.]+) import", re.MULTILINE)
_NO_EFFECT_ON_KERNELS = {__name__, "spades_env.errors", "spades_env.pickling"}
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_KEEP_UNUSED_SECONDS = 30 * 86_400


def entry_path(function: Callable[..., Any], *key: object) -> Path:
    """Where `function`'s code is kept. `key` is all that affects it, apart from the source."""
    digest = hashlib.sha256(repr((key, numba.__version__, sys.version)).encode()).hexdigest()
    return _folder(function.__module__) / f"{function.__name__}-{digest[:16]}"


def read_entry(path: Path) -> bytes | None:
    """The entry, or None if it is missing or damaged. Damaged machine code could do anything."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, data = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return data if hashlib.sha256(data).digest() == checksum else None


def write_entry(path: Path, data: bytes) -> None:
    with suppress(SpadesError):
        write_atomically(path, hashlib.sha256(data).digest() + data)
    _prune()


@cache
def _fingerprint(module: str) -> str:
    """A hash of a module's source, and of all that it imports from this package.

    Numba's own cache watches only a function's file, although the compiled code includes kernels
    and constants from other files.
    """
    file = getattr(sys.modules.get(module), "__file__", None)
    source = Path(file).read_bytes() if file else b""
    digest = hashlib.sha256(module.encode() + source)  # an entry refers to its module by name
    digest.update(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    for imported in map(bytes.decode, _IMPORT.findall(source)):
        if imported not in _NO_EFFECT_ON_KERNELS:
            digest.update(_fingerprint(imported).encode())
    return digest.hexdigest()[:16]


def _root() -> Path:
    folder = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("spades-env")
    return Path(folder, "kernels")


@cache
def _folder(module: str) -> Path:
    folder = _root() / _fingerprint(module)
    with suppress(OSError):
        os.utime(folder)  # so that `_prune` sees that it is in use
    return folder


@cache
def _prune() -> None:
    """Delete the folders of other versions of the source that have long gone unused."""
    with suppress(OSError):
        for folder in _root().glob("[0-9a-f]" * 16):
            if folder.stat().st_mtime < time.time() - _KEEP_UNUSED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
