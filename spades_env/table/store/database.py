"""The SQLite file: opening it, transactions, and what happens when it cannot be used.

Any number of processes may have it open. Within a process, threads take turns on one connection.
"""

import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from threading import RLock
from typing import Any, Literal
from uuid import uuid4

from spades_env.errors import SpadesError, printable
from spades_env.files import write_failure
from spades_env.validation import NewerFileError

VERSION = 3

CreatedFor = Literal["first start", "lost file", "newer file"]  # lost: damaged, emptied or deleted

_SCHEMA = Path(__file__).with_name("schema.sql")
_SETTINGS = (
    "journal_mode = WAL",
    "synchronous = FULL",  # a commit is on the disk before the move is acknowledged
    "foreign_keys = ON",
    "secure_delete = ON",  # what a player deletes does not linger in the file's free pages
)
_BUSY_SECONDS = 5  # how long a write waits for another process
_MOST_LOST_ROWS = 100_000  # in a row, after which the rest of a damaged table is given up
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class StorageError(SpadesError):
    """The database cannot be read or written now."""


class DamagedRowError(StorageError):
    """SQLite can read a row, but what it holds makes no sense."""


class Notices:
    """Messages that are waiting for a front end to show them to the player."""

    def __init__(self) -> None:
        self.waiting: list[str] = []
        self.echo: Callable[[str], object] | None = None  # is also given each one, at once
        self._given: set[str] = set()

    def add(self, notice: str) -> None:
        """Each notice is given once, so that a full disk does not interrupt every move."""
        if notice not in self._given:
            self._given.add(notice)
            self._give(printable(notice))

    def withdraw(self, notice: str, news: str) -> None:
        """Say that the trouble behind `notice` is over. If it comes back, it is reported again."""
        self._given.discard(notice)
        self._give(news)

    def _give(self, notice: str) -> None:
        self.waiting.append(notice)
        if self.echo:
            self.echo(notice)

    def take(self) -> list[str]:
        notices, self.waiting = self.waiting, []
        return notices


class Database:
    """A connection to the file or, if the file cannot be written, to a database in memory.

    Args:
        path: The file, which is created if it is missing.
        notices: Where trouble with the file is reported.
        populate: Adds the first rows to a new database, in the transaction that creates it.

    Attributes:
        in_memory_because: Why the file is not in use, or None if it is.
        is_stand_in: Whether it is an empty one in memory, in place of a file that is unreadable.
    """

    def __init__(
        self, path: Path, notices: Notices, populate: Callable[["Database", CreatedFor], None]
    ) -> None:
        self.path, self.notices, self._populate = path, notices, populate
        self.in_memory_because: str | None = None
        self.is_stand_in = False
        self._damaged_file: Path | None = None  # the one that is being replaced
        # An emptied or deleted database looks like a new one, except that this file is beside it.
        self._marker = path.with_name(f".{path.name}.created")
        self._lock = RLock()
        self._open()

    def execute(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        """Run one statement and return its rows. Outside a transaction it commits by itself."""
        with self._lock:
            in_transaction = self._connection.in_transaction
            try:
                return self._connection.execute(sql, values).fetchall()
            except sqlite3.DatabaseError as error:
                if in_transaction or _code(error) not in _DAMAGE_CODES:
                    raise StorageError(f"cannot use {self.path}: {error}") from error
                self.replace_damaged_file(error)
                return self.execute(sql, values)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Everything inside is stored, or nothing is. A nested one joins the outer one."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            if not self.in_memory_because and self._file_has_moved():
                self._connection.close()  # what we wrote to it would be lost
                self._open()
            # IMMEDIATE takes the write lock first, so what is read inside cannot go stale.
            self.execute("BEGIN IMMEDIATE")
            try:
                yield
                self.execute("COMMIT")
            except BaseException as error:
                with suppress(sqlite3.Error):
                    self._connection.rollback()
                if error.__cause__ and _code(error.__cause__) in _DAMAGE_CODES:
                    self.replace_damaged_file(error.__cause__)
                raise

    def require_file(self) -> None:
        """Raise `StorageError` if what is written will be gone when the process ends."""
        if self.in_memory_because:
            raise StorageError(self.in_memory_because)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _open(self) -> None:
        try:
            self._open_file()
        except NewerFileError as error:
            self.notices.add(f"{error}.")
            self._open_in_memory(f"{self.path} is from a newer spades-env", "newer file")
        except OSError as error:
            self._open_in_memory(f"cannot write {self.path}: {write_failure(error)}")
        except (sqlite3.DatabaseError, StorageError) as error:
            cause = error.__cause__ or error
            if _code(cause) in _DAMAGE_CODES:
                self.replace_damaged_file(cause)
            else:
                self._open_in_memory(f"cannot write {self.path}: {cause}")

    def _open_file(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(mode=0o600)  # it holds tokens and seeds
        self._file_id = self.path.stat().st_ino
        self._connection = _connect(self.path)
        for attempt in count():
            try:
                return self._prepare()
            except (sqlite3.OperationalError, StorageError) as error:
                # Another process is creating the database, and a large import takes minutes.
                if _code(error.__cause__ or error) != sqlite3.SQLITE_BUSY:
                    raise
                if attempt == 0:
                    print(f"Waiting for another process to set up {self.path}.", file=sys.stderr)

    def _file_has_moved(self) -> bool:
        """Whether the file that we have open has been deleted, or replaced as damaged."""
        try:
            return self.path.stat().st_ino != self._file_id
        except OSError:
            return True

    def _prepare(self) -> None:
        if (version := self._version()) > VERSION:
            raise NewerFileError(
                f"{self.path} was written in format {version} by a newer spades-env, and is left "
                "as it is. Upgrade to open it. Until then you can play, but nothing is saved"
            )
        for setting in _SETTINGS:
            self._connection.execute(f"PRAGMA {setting}")
        if version < VERSION:
            self._create("lost file" if self._damaged_file else "first start")
        with suppress(OSError):  # the disk may be full, and the next start tries again
            self._marker.touch(mode=0o600)

    def _version(self) -> int:
        return self._connection.execute("PRAGMA user_version").fetchone()[0]

    def _create(self, reason: CreatedFor) -> None:
        """Create or upgrade it in one transaction, so after a kill the next start begins again."""
        with self.transaction():
            version = self._version()  # another process may have just done it
            if version < VERSION:
                # `executescript` would commit, so the statements are run one by one.
                for statement in _SCHEMA.read_text(encoding="utf-8").split(";\n"):
                    self.execute(statement)
                self.execute(f"PRAGMA user_version = {VERSION}")
            if version == 0:
                if damaged_file := self._damaged_file:
                    self._damaged_file = None
                    self._salvage(damaged_file)
                elif reason == "first start" and self._marker.exists():
                    reason = "lost file"
                    if not self.in_memory_because:
                        self.notices.add(
                            f"{self.path} had been emptied or deleted. A new one has been made "
                            "from your records. Options and unfinished matches may be lost."
                        )
                self._populate(self, reason)

    def _salvage(self, damaged_file: Path) -> None:
        """Copy every row that can still be read."""
        tables = self.execute("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rowid")
        self.execute("PRAGMA defer_foreign_keys = ON")  # a lost player is created afterwards
        lost = {name for (name,) in tables}
        with suppress(sqlite3.Error), closing(_connect(damaged_file)) as old:
            old.execute("SELECT 1 FROM sqlite_master")  # Without its schema, no row can be read.
            for (name,) in tables:
                try:
                    self._insert_rows(name, old.execute(f"SELECT * FROM {name}"))
                    lost.remove(name)
                except sqlite3.Error:
                    self._insert_rows(name, _rows_around_damage(old, name))
        if lost & {"careers", "counted"}:  # one without the other would count hands twice, or never
            self.execute("DELETE FROM careers")
            self.execute("DELETE FROM counted")

    def _insert_rows(self, table: str, rows: Iterable[Sequence[object]]) -> None:
        """Rows that are there already, or that break a constraint, are left out."""
        for row in rows:
            marks = ", ".join("?" * len(row))
            self._connection.execute(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", row)

    def _open_in_memory(self, because: str, reason: CreatedFor = "first start") -> None:
        """Play goes on in memory, from a copy of the file if that is sound and readable."""
        with suppress(AttributeError):  # the file was never opened
            self._connection.close()
        self.in_memory_because, self._connection = because, _connect(":memory:")
        self.is_stand_in = True
        # An immutable connection would miss the commits that are still in a write-ahead log.
        if reason == "first start" and not _has_log(self.path):
            read_only = f"{self.path.absolute().as_uri()}?immutable=1"
            with suppress(sqlite3.Error), closing(sqlite3.connect(read_only, uri=True)) as file:
                if file.execute("PRAGMA user_version").fetchone()[0] in range(1, VERSION + 1):
                    file.backup(self._connection)
                    self.is_stand_in = False
        self._create(reason)

    def replace_damaged_file(self, error: BaseException) -> None:
        """Keep the file under another name, and make a new one from what can be read of it."""
        damaged = f"{self.path} is damaged: {error}"
        if self.in_memory_because:  # the damage was copied into memory
            self._open_in_memory(damaged, "lost file")
            return
        self._connection.close()
        if not self._file_has_moved():  # or another process has replaced it
            kept = Path(f"{self.path}.damaged-{uuid4().hex[:6]}")
            try:
                for suffix in ("-shm", "-wal", ""):
                    with suppress(FileNotFoundError):
                        Path(f"{self.path}{suffix}").rename(f"{kept}{suffix}")
            except OSError:
                self._open_in_memory(damaged, "lost file")
                return
            self._damaged_file = kept
            self.notices.add(
                f"{damaged}. It is kept as {kept.name}. A new one has been made from what could be "
                "read of it, and from your records. Options and unfinished matches may be lost."
            )
        self._open()


def _connect(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    # A byte that is not UTF-8 then spoils its own row, and not every query that reaches the row.
    connection.text_factory = partial(str, encoding="utf-8", errors="replace")
    return connection


def _rows_around_damage(connection: sqlite3.Connection, table: str) -> Iterator[Sequence[object]]:
    """A scan stops at the first bad page, so look up one rowid after another."""
    rowid = last_found = 0
    while rowid - last_found < _MOST_LOST_ROWS:
        try:
            sql = f"SELECT rowid, * FROM {table} WHERE rowid >= ? ORDER BY rowid LIMIT 1"
            row = connection.execute(sql, [rowid]).fetchone()
        except sqlite3.OperationalError:  # the table has no rowids, or is missing
            return
        except sqlite3.DatabaseError:
            rowid += 1
            continue
        if row is None:
            return
        yield row[1:]
        rowid = last_found = max(row[0], rowid) + 1


def _has_log(path: Path) -> bool:
    with suppress(OSError):
        return Path(f"{path}-wal").stat().st_size > 0
    return False


def _code(error: BaseException) -> int:
    """SQLite's primary result code, or 0 for an error of another kind."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
