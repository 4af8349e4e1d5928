"""Reading and writing users' files: size limits, encodings, and writes that cannot tear."""

import codecs
import json
import os
from pathlib import Path
from typing import Any
from uuid import uuid4

from spades_env.errors import SpadesError


def read_bytes(path: Path, limit: int) -> bytes:
    """A file of at most `limit` bytes."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise SpadesError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limit:
        raise SpadesError(f"{path} is larger than the limit of {limit:,} bytes")
    return data


def read_text(path: Path, limit: int) -> str:
    """A text file as editors save it: UTF-8 or UTF-16, with or without a BOM, any line ends."""
    data = read_bytes(path, limit)
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        raise SpadesError(f"{path} is not UTF-8 text") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _number(text: str) -> float:
    """Some languages write every number with a point, so 4.0 is the whole number 4."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def json_object(text: str) -> dict[str, Any]:
    """The JSON object in `text`."""
    try:
        value = json.loads(text.strip().lstrip("\ufeff"), parse_float=_number)
    except RecursionError:
        raise SpadesError("not JSON: nested too deeply") from None
    except ValueError as error:
        raise SpadesError(f"not JSON: {error}") from None
    if not isinstance(value, dict):
        raise SpadesError("expected a JSON object in braces")
    return value


def write_failure(error: OSError) -> str:
    """Where a folder is wanted, the system's "File exists" does not say what is wrong."""
    if isinstance(error, FileExistsError):
        return f"{error.filename} is a file, not a folder"
    return str(error.strerror)


def write_atomically(path: Path, data: bytes) -> None:
    """Write, then rename: a reader or a crash finds the old file or the new, never a part."""
    draft = path.parent / f".{path.name}.{uuid4().hex[:8]}.tmp"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SpadesError(f"cannot write {path}: {write_failure(error)}") from None
