"""Reading and writing users' files: size limits, encodings, and atomic writes."""

import io
import json
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO
from uuid import uuid4

import webencodings

from spades_env.errors import SpadesError

_CHUNK_BYTES = 1 << 20
_CREATE_ATTEMPTS = 20
_RETRY_SECONDS = (0.01, 0.03, 0.1, 0.3, 0.5, 1, 1, 1)


def read_bytes(path: Path, limit: int) -> bytes:
    """Read a file of at most `limit` bytes. It is read in chunks, because a pipe has no size."""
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


def read_text(path: Path, limit: int) -> str:
    return decode_text(read_bytes(path, limit), str(path))


def decode_text(data: bytes, source: str) -> str:
    """Text in UTF-8, or in the encoding that its BOM names, with any line ends."""
    try:
        text, _ = webencodings.decode(data, "utf-8", errors="strict")
    except UnicodeDecodeError:
        raise SpadesError(f"{source} is not UTF-8 text") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _number(text: str) -> float:
    """Some languages write every number with a point, so read 4.0 as the whole number 4."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def json_object(text: str) -> dict[str, Any]:
    """Parse `text`, which must be a JSON object."""
    try:
        value = json.loads(text.strip().lstrip("\ufeff"), parse_float=_number)
    except RecursionError:
        raise SpadesError("not JSON: nested too deeply") from None
    except json.JSONDecodeError as error:
        # In JSON Lines the caller knows the line's number, and "line 1" would contradict it.
        line = f"line {error.lineno}, " if "\n" in error.doc else ""
        raise SpadesError(f"not JSON: {error.msg} ({line}column {error.colno})") from None
    except ValueError as error:  # an enormous number
        raise SpadesError(f"not JSON: {error}") from None
    if not isinstance(value, dict):
        raise SpadesError("expected a JSON object in braces")
    return value


def write_failure(error: OSError) -> str:
    """The cause of a failed write. The system's "File exists" is unclear if a folder is wanted."""
    if isinstance(error, FileExistsError):
        return f"{error.filename} is a file, not a folder"
    return str(error.strerror)


def _replace(draft: Path, path: Path) -> None:
    """Rename with retries, because Windows refuses to replace a file while it is being read."""
    for pause in _RETRY_SECONDS:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)


def _create_draft(draft: Path) -> BinaryIO:
    """Create the draft in its folder, which another writer may remove at any moment."""
    for _ in range(_CREATE_ATTEMPTS):
        with suppress(FileExistsError):
            draft.parent.mkdir()
        with suppress(FileNotFoundError):
            return draft.open("wb")
    return draft.open("wb")


def write_atomically(path: Path, data: bytes) -> None:
    """Write a draft, then rename it, so that a reader or a crash never finds half a file.

    The drafts of one file share a hidden folder beside it, which a successful write removes. That
    clears the drafts of killed writers without listing the file's own folder, which may be large.
    """
    drafts = path.parent / f".{path.name}.tmp"
    draft = drafts / uuid4().hex[:8]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _create_draft(draft) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        try:
            _replace(draft, path)
        except FileNotFoundError:
            path.stat()  # If the file exists, a concurrent write replaced it and removed our draft.
    except OSError as error:
        raise SpadesError(f"cannot write {path}: {write_failure(error)}") from None
    else:
        shutil.rmtree(drafts, ignore_errors=True)
    finally:
        with suppress(OSError):  # After a failure, only our own draft may be removed.
            draft.unlink(missing_ok=True)
            drafts.rmdir()
