"""The player's own folder, and what becomes of a file in it that cannot be read."""

import json
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import platformdirs

from spades_env.errors import SpadesError
from spades_env.files import json_object, read_text, write_atomically
from spades_env.record import NewerFileError, check_format
from spades_env.table.seats import printable

Loaded = TypeVar("Loaded")

SIZE_LIMIT = 1 << 20  # of the career and of the settings
_VERSION = 1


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


def read_document(
    path: Path, kind: str, keys: Collection[str], build: Callable[[dict[str, Any]], Loaded]
) -> Loaded:
    """A versioned JSON object, checked by `build`."""
    text = read_text(path, SIZE_LIMIT)
    try:
        fields = json_object(text)
        check_format(fields, kind, _VERSION, keys)
        return build({key: fields[key] for key in keys if key in fields})
    except SpadesError as error:
        raise type(error)(f"{path}: {error}") from None


def write_document(path: Path, kind: str, fields: dict[str, Any]) -> None:
    document = {"format": kind, "version": _VERSION, **fields}
    write_atomically(path, json.dumps(document, indent=1).encode() + b"\n")
