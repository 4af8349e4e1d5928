"""Safetensors files with one versioned JSON header: the container of models and checkpoints."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.numpy
from numpy.typing import NDArray

from spades_env.errors import SpadesError, quote, whole_number
from spades_env.files import read_bytes, write_atomically
from spades_env.validation import NewerFileError

Tensors = Mapping[str, NDArray[Any]]

_KEY = "spades_env"


def write_tensors(
    path: Path, kind: str, version: int, limit: int, header: dict[str, Any], tensors: Tensors
) -> None:
    """Replace the file whole, unless it would be larger than `limit` bytes."""
    metadata = {_KEY: json.dumps({"format": kind, "version": version, **header})}
    data = safetensors.numpy.save(dict(tensors), metadata)
    if len(data) > limit:
        raise SpadesError(f"cannot write {path}: it would pass the limit of {limit:,} bytes")
    write_atomically(path, data)


def with_prefix(tensors: Tensors, prefix: str) -> Tensors:
    """The tensors whose names start with `prefix`, under their names without it."""
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}


def check_version(path: Path, what: str, found: object, newest: int) -> None:
    """Refuse a version that is not a whole number, or is newer than this release reads."""
    if whole_number(f"{path} is damaged: its version", found, 1, 2**31) > newest:
        raise NewerFileError(
            f"{path} has {what} {found}, and this release reads up to {newest}: upgrade spades-env"
        )


def read_tensors(path: Path, kind: str, version: int, limit: int) -> tuple[dict[str, Any], Tensors]:
    """The header and the tensors of a file of this `kind`, in any format up to `version`."""
    data = read_bytes(path, limit)
    try:
        tensors = safetensors.numpy.load(data)
        # The library reads metadata only from a path, which may be replaced while we read.
        length = int.from_bytes(data[:8], "little")
        header = dict(json.loads(json.loads(data[8 : 8 + length])["__metadata__"][_KEY]))
    except (safetensors.SafetensorError, ValueError, KeyError, TypeError, RecursionError):
        raise SpadesError(f"{path} is not a spades-env {kind}, or is damaged") from None
    if header.get("format") != kind:
        raise SpadesError(f"{path} is a {quote(header.get('format'))} file, not a {kind}")
    check_version(path, f"{kind} format", header.get("version"), version)
    return header, tensors
