"""The player's own folder, and what becomes of a file in it that cannot be read."""

import json
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import platformdirs
from filelock import FileLock, Timeout

from spades_env.errors import SpadesError, printable, quote
from spades_env.files import json_object, read_text, write_atomically
from spades_env.record import NewerFileError, check_format

Loaded = TypeVar("Loaded")

SIZE_LIMIT = 1 << 20  # of a document
_LOCK_WAIT = 5


class KeptFileError(SpadesError):
    """A file that cannot be used now, and must not be written over."""


class Home:
    """The folder, and the news about its files that the player has yet to be told."""

    def __init__(self, folder: Path | None = None) -> None:
        named = os.environ.get("SPADES_HOME") or platformdirs.user_data_dir("spades-env", False)
        self.folder = folder or Path(named).expanduser()
        self._notices: list[str] = []
        self._told: set[str] = set()

    def tell(self, notice: str) -> None:
        """Each notice is given once, so that a full disk does not interrupt every move."""
        if notice not in self._told:
            self._told.add(notice)
            self._notices.append(printable(notice))

    def recovered(self, notice: str, news: str) -> None:
        """The trouble behind `notice` is over, and would be worth telling if it came back."""
        self._told.discard(notice)
        self._notices.append(news)

    def take_notices(self) -> list[str]:
        notices, self._notices = self._notices, []
        return notices

    def load(self, path: Path, read: Callable[[Path], Loaded]) -> Loaded | None:
        """None if there is no such file, or if it was damaged and has been set aside."""
        try:
            path.open("rb").close()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise KeptFileError(f"cannot read {path}: {error.strerror}") from None
        try:
            return read(path)
        except NewerFileError as error:
            raise KeptFileError(f"{error}. The file is left as it is") from None
        except SpadesError as error:
            aside = path.with_name(f"{path.name}.damaged-{uuid4().hex[:6]}")
            try:
                path.rename(aside)
            except FileNotFoundError:  # another table has just dealt with it
                return None
            except OSError:
                raise KeptFileError(f"{error}. The file is left as it is") from None
            self.tell(f"A file is damaged: {error}. It is kept as {aside.name}.")
            return None


@dataclass(frozen=True)
class Document:
    """A kind of file that is one versioned JSON object."""

    format: str
    version: int
    keys: Collection[str]

    def read(self, path: Path, build: Callable[[dict[str, Any]], Loaded]) -> Loaded:
        """`build` checks the values."""
        text = read_text(path, SIZE_LIMIT)
        try:
            fields = json_object(text)
            check_format(fields, self.format, self.version, self.keys)
            return build({key: fields[key] for key in self.keys if key in fields})
        except SpadesError as error:
            raise type(error)(f"{path}: {error}") from None

    def write(self, path: Path, fields: dict[str, Any]) -> None:
        document = {"format": self.format, "version": self.version, **fields}
        write_atomically(path, json.dumps(document, indent=1).encode() + b"\n")


def entries(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise SpadesError(f"{name} must be a JSON object, not {quote(value)}")
    return value


@contextmanager
def taking_turns(path: Path) -> Iterator[None]:
    """Other tables wait while a file that they share is read and written back."""
    lock = FileLock(path.with_suffix(".lock"), timeout=_LOCK_WAIT)
    try:
        lock.acquire()
    except Timeout:
        raise SpadesError(f"another table is holding {path}") from None
    except (OSError, NotImplementedError):
        pass  # a folder that takes no lock can still be read
    try:
        yield
    finally:
        lock.release()
