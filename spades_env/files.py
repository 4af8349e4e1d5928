"""Reading and writing users' files: size limits, encodings, and writes that cannot tear."""

import io
import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import webencodings

from spades_env.errors import SpadesError

_CHUNK_BYTES = 1 << 20
_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.5, 1, 1, 1)  # seconds, for a reader to let go of a file


def read_bytes(path: Path, limit: int) -> bytes:
    """A file of at most `limit` bytes. It is read in chunks, since a pipe does not say its size."""
    data = io.BytesIO()
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            while size <= limit and data.write(file.read(_CHUNK_BYTES)):
                size = data.tell()
    except OSError as error:
        raise SpadesError(f"cannot read {path}: {error.strerror}") from None
    if size > limit:
        raise SpadesError(f"{path} is larger than the limit of {limit:,} bytes")
    return data.getvalue()


def decode_text(data: bytes, source: object) -> str:
    """UTF-8, or whatever a BOM says. `source` names the bytes in an error."""
    try:
        return webencodings.decode(data, "utf-8", errors="strict")[0]
    except UnicodeDecodeError:
        raise SpadesError(f"{source} is not UTF-8 text") from None


def read_text(path: Path, limit: int) -> str:
    """A text file as editors save it, with any line ends."""
    return decode_text(read_bytes(path, limit), path).replace("\r\n", "\n").replace("\r", "\n")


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


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses to replace a file while it is being read."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)


def _drop_drafts(path: Path) -> None:
    """Those that killed writers left. A live writer that loses its own has been overtaken."""
    draft = re.compile(rf"\.{re.escape(path.name)}\.[0-9a-f]{{8}}\.tmp")
    with suppress(OSError):
        for name in filter(draft.fullmatch, os.listdir(path.parent)):  # noqa: PTH208  # the quickest
            (path.parent / name).unlink(missing_ok=True)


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
            try:
                _replace(draft, path)
            except FileNotFoundError:
                path.stat()  # if it is there, another write of it has overtaken this one
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SpadesError(f"cannot write {path}: {write_failure(error)}") from None
    _drop_drafts(path)
