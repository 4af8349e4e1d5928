"""A copy of the database that is taken while it is in use, and putting such a copy back."""

import os
import sqlite3
from contextlib import closing, suppress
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
    if backup.name.startswith(database.name):
        raise SpadesError(f"{backup} is a name that the database itself uses: choose another")
    if backup.exists() and not _is_a_backup(backup):
        raise SpadesError(f"{backup} exists, and is not a backup: choose another name")
    _copy(database, backup)


def restore(backup: Path, database: Path) -> Path | None:
    """Make `backup` the database. Returns where the one that it replaces is kept, if any was."""
    _check_sound(backup)
    if database.exists() and _is_in_use(database):
        raise SpadesError(f"{database} is in use: stop spades web, and any other table, first")
    token = uuid4().hex[:6]
    checked, kept = (Path(f"{database}.{role}-{token}") for role in ("restoring", "replaced"))
    _copy(backup, checked)  # first, so that a full disk changes nothing
    had_one = database.exists()
    for suffix in ("-shm", "-wal", ""):
        if (old := Path(f"{database}{suffix}")).exists():
            old.rename(f"{kept}{suffix}")
    checked.rename(database)
    return kept if had_one else None


def _read_only(path: Path) -> "closing[sqlite3.Connection]":
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True))


def _is_a_backup(path: Path) -> bool:
    """A table's own database, whatever it is called, is in WAL mode. A backup is not."""
    with suppress(sqlite3.Error), _read_only(path) as file:
        file.execute("SELECT 1 FROM players, matches LIMIT 1")
        return file.execute("PRAGMA journal_mode").fetchone()[0] != "wal"
    return False


def _check_sound(path: Path) -> None:
    if not path.is_file():
        raise SpadesError(f"{path} is not a file")
    try:
        with _read_only(path) as file:
            if file.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise SpadesError(f"{path} was written by a newer spades-env: upgrade to open it")
            (finding,) = file.execute("PRAGMA integrity_check(1)").fetchone()
            sql = "SELECT id FROM matches WHERE NOT json_valid(details)"
            if damaged := file.execute(sql).fetchone():
                finding = f"match {damaged[0]} is damaged"
    except sqlite3.Error as error:
        finding = str(error)
    if finding != "ok":
        raise SpadesError(f"{path} is not a sound backup of the table: {finding}")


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
