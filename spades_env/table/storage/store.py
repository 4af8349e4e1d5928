"""The folders of matches. An unfinished one is locked by the table that is playing it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from spades_env.errors import SpadesError
from spades_env.table.storage.home import Home, KeptFileError
from spades_env.table.storage.saves import Save, Ticket, read_save

_KEPT_OPEN = 5  # older unfinished matches are moved in with the records, unless in a career


def newest_first(*folders: Path) -> list[Path]:
    written = {}
    with suppress(OSError):
        for path in (path for folder in folders for path in folder.glob("*.jsonl")):
            with suppress(OSError):  # another table may finish its match at any moment
                written[path] = path.stat().st_mtime_ns
    return sorted(written, key=lambda path: (written[path], path), reverse=True)


class SaveLock:
    """One table's right to a save. The system lets go of it if the process dies."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = FileLock(path.with_suffix(".lock"), blocking=False, thread_local=False)

    def take(self) -> bool:
        """False if another table has it."""
        try:
            self._lock.acquire()
        except Timeout:
            return False
        except (OSError, NotImplementedError):
            pass  # where no lock can be written no save can be either, and that has its message
        return True

    def release(self) -> None:
        if not self._lock.is_locked:
            return
        with suppress(OSError):
            for draft in self._path.parent.glob(f".{self._path.name}.*.tmp"):
                draft.unlink()  # left by a kill
        self._lock.release()
        with suppress(OSError):
            if not self._path.exists():
                Path(self._lock.lock_file).unlink()


class SaveStore:
    """`saves` for one person's matches, `tables` for friends', and `records` where both end up."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self.saves, self.records = home.folder / "saves", home.folder / "records"
        self.tables = home.folder / "tables"

    def path_for(self, ticket: Ticket) -> Path:
        folder = self.tables if ticket.mode == "friends" else self.saves
        return folder / f"{ticket.day}-{ticket.mode}-{ticket.id}.jsonl"

    def unfinished(self) -> list[Save]:
        """One person's saves that no table is playing, newest first."""
        found: list[Save] = []
        for save in self._unlocked(self.saves):
            if save.ticket.mode != "friends" and not self._tidy_away(save, newer=len(found)):
                found.append(save)
        return found

    def hosted(self) -> list[Save]:
        """Likewise, of the matches with friends."""
        return list(self._unlocked(self.tables))

    def _unlocked(self, folder: Path) -> Iterator[Save]:
        """Each is locked while the caller looks at it."""
        for path in newest_first(folder):
            lock = SaveLock(path)
            if lock.take():
                if save := self.load(path):
                    yield save
                lock.release()

    def _tidy_away(self, save: Save, newer: int) -> bool:
        """Keep the list short. A deal that you never began pushes no real match off it."""
        mode = save.ticket.mode
        with suppress(OSError, SpadesError):
            if (
                newer
                and mode != "career"
                and not save.game.history
                and not save.has_moved(save.seat)
            ):
                save.path.unlink()
                return True
            if newer >= _KEPT_OPEN and mode != "career":
                self.archive(save.path)
                return True
        return False

    def load(self, path: Path) -> Save | None:
        try:
            return self._home.load(path, read_save)
        except KeptFileError as error:
            self._home.tell(f"A save cannot be opened: {error}.")
            return None

    def archive(self, path: Path) -> Path:
        try:
            self.records.mkdir(exist_ok=True)
            return path.replace(self.records / path.name)
        except OSError as error:
            raise SpadesError(f"cannot move {path} to {self.records}: {error.strerror}") from None
