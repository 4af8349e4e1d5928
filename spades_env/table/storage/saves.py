"""Unfinished matches on disk: a record each, locked by the table that is playing it."""

import re
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Literal, get_args
from uuid import uuid4

from filelock import FileLock, Timeout

from spades_env.errors import SpadesError, quote, unknown
from spades_env.game import Game
from spades_env.record import check_keys, read_record, write_record
from spades_env.table.seats import YOU
from spades_env.table.storage.home import Home, KeptFileError

Mode = Literal["practice", "career", "daily", "guided"]
MODES: tuple[Mode, ...] = get_args(Mode)
ID = re.compile(r"[0-9a-f]{12}")

_KEPT_OPEN = 5  # older unfinished matches are moved in with the records, unless in a career


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def check_day(day: object) -> str:
    try:
        return date.fromisoformat(day).isoformat()  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise SpadesError(f"a day is written like 2030-01-31, not {quote(day)}") from None


@dataclass(frozen=True)
class Ticket:
    """What a save holds beyond the game."""

    id: str
    mode: Mode
    day: str  # the UTC date on which the match began

    @classmethod
    def issue(cls, mode: Mode) -> "Ticket":
        return cls(uuid4().hex[:12], mode, today())


@dataclass
class Save:
    path: Path
    ticket: Ticket
    game: Game
    players: tuple[str, ...]

    def write(self) -> None:
        write_record(self.path, self.game, self.players, table=asdict(self.ticket))


def read_save(path: Path) -> Save:
    record = read_record(path)
    try:
        table = check_keys(record.table, ("id", "mode", "day"))
        if not isinstance(table.get("id"), str) or not ID.fullmatch(table["id"]):
            raise SpadesError(f"an id is twelve hex digits, not {quote(table.get('id'))}")
        if table.get("mode") not in MODES:
            raise unknown("mode", table.get("mode"), MODES)
        ticket = Ticket(table["id"], table["mode"], check_day(table.get("day")))
    except SpadesError as error:
        raise SpadesError(f"{path}, under table: {error}") from None
    return Save(path, ticket, record.game, record.players)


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
    """The `saves` folder, and the `records` folder where matches end up."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self.saves, self.records = home.folder / "saves", home.folder / "records"

    def path_for(self, ticket: Ticket) -> Path:
        return self.saves / f"{ticket.day}-{ticket.mode}-{ticket.id}.jsonl"

    def unfinished(self) -> list[Save]:
        """The saves that no table is playing, newest first."""
        found: list[Save] = []
        for path in newest_first(self.saves):
            hold = SaveLock(path)
            if hold.take():
                save = self.load(path)
                if save and not self._tidy_away(save, newer=len(found)):
                    found.append(save)
                hold.release()
        return found

    def _tidy_away(self, save: Save, newer: int) -> bool:
        """Keep the list short. A deal that you never bid on pushes no real match off it."""
        mode, game = save.ticket.mode, save.game
        with suppress(OSError, SpadesError):
            if newer and mode != "career" and not game.history and game.bids[YOU] is None:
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
