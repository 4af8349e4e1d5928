"""The SQLite file: opening it, transactions, and what happens when it cannot be used.

Any number of processes may have it open. Within a process, threads take turns on one connection.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import RLock
from typing import Any
from uuid import uuid4

from spades_env.errors import SpadesError, printable
from spades_env.files import write_failure
from spades_env.validation import NewerFileError

VERSION = 1

_SCHEMA = Path(__file__).with_name("schema.sql")
_BUSY_SECONDS = 5  # how long a write waits for another process
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class StorageError(SpadesError):
    """The database cannot be read or written now. Nothing was changed."""


class Notices:
    """Messages that are waiting for a front end to show them to the player."""

    def __init__(self) -> None:
        self.waiting: list[str] = []
        self._given: set[str] = set()

    def add(self, notice: str) -> None:
        """Each notice is given once, so that a full disk does not interrupt every move."""
        if notice not in self._given:
            self._given.add(notice)
            self.waiting.append(printable(notice))

    def withdraw(self, notice: str, news: str) -> None:
        """Say that the trouble behind `notice` is over. If it comes back, it is reported again."""
        self._given.discard(notice)
        self.waiting.append(news)

    def take(self) -> list[str]:
        notices, self.waiting = self.waiting, []
        return notices


class Database:
    """A connection to the file, or to a stand-in in memory if the file cannot be used.

    Args:
        path: The file, which is created if it is missing.
        notices: Where trouble with the file is reported.
        populate: Adds the first rows to a new database, in the transaction that creates it.
    """

    def __init__(
        self, path: Path, notices: Notices, populate: Callable[["Database"], None]
    ) -> None:
        self.path, self.notices, self._populate = path, notices, populate
        self.unusable_because: str | None = None  # set while the stand-in is in use
        self.is_complete = True  # false for a stand-in that could not copy the file
        self._lock = RLock()
        self._open()

    def execute(self, sql: str, *values: object) -> list[Any]:
        """Run one statement and return its rows. Outside a transaction it commits by itself."""
        with self._lock:
            in_transaction = self._connection.in_transaction
            try:
                return self._connection.execute(sql, values).fetchall()
            except sqlite3.DatabaseError as error:
                if in_transaction or _code(error) not in _DAMAGE_CODES:
                    raise StorageError(f"cannot use {self.path}: {error}") from error
                self._replace_damaged_file(error)
                return self.execute(sql, *values)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Everything inside is stored, or nothing is. A nested one joins the outer one."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            # IMMEDIATE takes the write lock first, so what is read inside cannot go stale.
            self.execute("BEGIN IMMEDIATE")
            try:
                yield
                self.execute("COMMIT")
            except BaseException as error:
                with suppress(sqlite3.Error):
                    self._connection.rollback()
                if error.__cause__ and _code(error.__cause__) in _DAMAGE_CODES:
                    self._replace_damaged_file(error.__cause__)
                raise

    def require_file(self) -> None:
        """Raise `StorageError` if what is written will be gone when the process ends."""
        if self.unusable_because:
            raise StorageError(self.unusable_because)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _open(self) -> None:
        try:
            self._open_file()
        except NewerFileError as error:
            self.notices.add(f"{error}.")
            self._open_stand_in(f"{self.path} is from a newer spades-env", copy_file=False)
        except OSError as error:
            self._open_stand_in(f"cannot write {self.path}: {write_failure(error)}")
        except (sqlite3.DatabaseError, StorageError) as error:
            cause = error.__cause__ or error
            if _code(cause) in _DAMAGE_CODES:
                self._replace_damaged_file(cause)
            else:
                self._open_stand_in(f"cannot write {self.path}: {cause}")

    def _open_file(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(mode=0o600)  # it holds tokens and seeds
        self._file_id = self.path.stat().st_ino
        self._connection = _connect(self.path)
        while True:
            try:
                return self._prepare()
            except (sqlite3.OperationalError, StorageError) as error:
                # Another process is creating the database, and a large import takes minutes.
                if _code(error.__cause__ or error) != sqlite3.SQLITE_BUSY:
                    raise

    def _prepare(self) -> None:
        if (version := self._version()) > VERSION:
            raise NewerFileError(
                f"{self.path} was written in format {version} by a newer spades-env, and is left "
                "as it is. Upgrade to open it. Until then you can play, but nothing is saved"
            )
        # With FULL, a commit is on the disk before the move is acknowledged.
        for setting in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
            self._connection.execute(f"PRAGMA {setting}")
        if version == 0:
            self._create()

    def _version(self) -> int:
        return self._connection.execute("PRAGMA user_version").fetchone()[0]

    def _create(self) -> None:
        """It is all one transaction, so after a kill the next start begins again."""
        with self.transaction():
            if self._version() == 0:  # unless another process has just done it
                # `executescript` would commit, so the statements are run one by one.
                for statement in _SCHEMA.read_text(encoding="utf-8").split(";\n"):
                    self.execute(statement)
                self._populate(self)
                self.execute(f"PRAGMA user_version = {VERSION}")

    def _open_stand_in(self, reason: str, *, copy_file: bool = True) -> None:
        """Play goes on in memory, starting from whatever the file holds if that can be read."""
        with suppress(AttributeError):  # the file was never opened
            self._connection.close()
        self.unusable_because, self._connection = reason, _connect(":memory:")
        self.is_complete = False
        # An immutable connection would miss the commits that are still in a write-ahead log.
        if copy_file and not _has_log(self.path):
            read_only = f"{self.path.absolute().as_uri()}?immutable=1"
            with suppress(sqlite3.Error), closing(sqlite3.connect(read_only, uri=True)) as file:
                if file.execute("PRAGMA user_version").fetchone()[0] == VERSION:
                    file.backup(self._connection)
                    self.is_complete = True
        self._create()

    def _replace_damaged_file(self, error: BaseException) -> None:
        if self.unusable_because:  # the damage was copied into the stand-in
            self._open_stand_in(self.unusable_because, copy_file=False)
            return
        self._connection.close()
        kept = f"{self.path}.damaged-{uuid4().hex[:6]}"
        try:
            if self.path.stat().st_ino == self._file_id:  # or another process has replaced it
                for suffix in ("-shm", "-wal", ""):
                    with suppress(FileNotFoundError):
                        Path(f"{self.path}{suffix}").rename(f"{kept}{suffix}")
                self.notices.add(
                    f"{self.path} is damaged: {error}. It is kept as {Path(kept).name}, and a new "
                    "one has been started."
                )
        except OSError:
            self._open_stand_in(f"{self.path} is damaged: {error}", copy_file=False)
        else:
            self._open()


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)


def _has_log(path: Path) -> bool:
    with suppress(OSError):
        return Path(f"{path}-wal").stat().st_size > 0
    return False


def _code(error: BaseException) -> int:
    """SQLite's primary result code, or 0 for an error of another kind."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
