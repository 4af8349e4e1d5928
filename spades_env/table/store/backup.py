"""A copy of the database that is taken while it is in use, and putting such a copy back."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from spades_env.errors import SpadesError
from spades_env.files import write_failure
from spades_env.table.store.database import VERSION


def back_up(database: Path, backup: Path) -> None:
    """Write `backup` in one step. It replaces an earlier backup, but no other kind of file."""
    if not database.is_file():
        raise SpadesError(f"there is nothing to back up: {database} does not exist")
    if backup.resolve().parent == database.resolve().parent and backup.name.startswith(
        database.name
    ):
        raise SpadesError(f"{backup} is a name that the database itself uses: choose another")
    if backup.exists():
        try:
            _check_kind(backup)
        except SpadesError:
            raise SpadesError(
                f"{backup} exists, and is not a backup: choose another name"
            ) from None
    _copy(database, backup)


def restore(backup: Path, database: Path) -> Path | None:
    """Make `backup` the database. Returns where the one that it replaces is kept, if any was."""
    _check_kind(backup)
    if database.exists() and _is_in_use(database):
        raise SpadesError(f"{database} is in use: stop spades web, and any other table, first")
    token = uuid4().hex[:6]
    checked, kept = (Path(f"{database}.{role}-{token}") for role in ("restoring", "replaced"))
    _copy(backup, checked)  # first, so that a damaged backup changes nothing
    had_one = database.exists()
    for suffix in ("-shm", "-wal", ""):
        if (old := Path(f"{database}{suffix}")).exists():
            old.rename(f"{kept}{suffix}")
    checked.rename(database)
    return kept if had_one else None


def _read_only(path: Path) -> "closing[sqlite3.Connection]":
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True))


def _check_kind(path: Path) -> None:
    if not path.is_file():
        raise SpadesError(f"{path} is not a file")
    try:
        with _read_only(path) as file:
            (version,) = file.execute("PRAGMA user_version").fetchone()
            file.execute("SELECT 1 FROM players, matches LIMIT 1")
    except sqlite3.Error as error:
        raise SpadesError(f"{path} is not a sound backup of the table: {error}") from None
    if version > VERSION:
        raise SpadesError(f"{path} was written by a newer spades-env: upgrade to open it")


def _copy(source: Path, target: Path) -> None:
    """VACUUM INTO reads one snapshot, so it neither waits for a writer nor makes one wait."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".backup-", dir=target.parent) as folder:
            draft = Path(folder, "draft")
            draft.touch(mode=0o600)  # it holds tokens and seeds
            with _read_only(source) as file:
                file.execute("VACUUM INTO ?", [os.fspath(draft)])
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(target)
    except sqlite3.Error as error:
        raise SpadesError(f"cannot copy {source}: {error}") from None
    except OSError as error:
        raise SpadesError(f"cannot write {target}: {write_failure(error)}") from None


def _is_in_use(database: Path) -> bool:
    """In WAL mode, any open connection holds a lock that rules out an exclusive one."""
    try:
        with closing(sqlite3.connect(database, timeout=0)) as file:
            file.execute("PRAGMA locking_mode = EXCLUSIVE")
            file.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:  # a damaged one is what a restore is for
        return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
    return False
