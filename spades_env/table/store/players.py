"""A player's own row, their account and options, and the tables of friends that they own."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import lru_cache
from hashlib import sha256
from secrets import token_hex
from threading import RLock
from typing import Annotated, Literal

from pydantic import Field

from spades_env.errors import SpadesError
from spades_env.files import json_object
from spades_env.table.options import Preferences
from spades_env.table.store.database import DamagedRowError, Database, StorageError
from spades_env.validation import Bool, Int, validate

LOCAL_PLAYER = 1  # whoever runs the command
NO_SUCH_TABLE = "there is no such table: it is closed, or the link is cut short"

# Why an agent plays for somebody until they ask for their seat again.
Absence = Literal["idle", "standing"]


def new_token() -> str:
    return token_hex(16)


def digest(token: str) -> str:
    """The token of a seat, or of a visitor, is stored only as this."""
    return sha256(token.encode(errors="replace")).hexdigest()


@dataclass(frozen=True)
class Account:
    name: str = ""  # on the daily board
    consents: bool = False  # to their matches being used for research
    has_moved: bool = False


@lru_cache(1024)  # they are read for every scene
def _preferences_of(rows: tuple[tuple[str, str], ...]) -> Preferences:
    return Preferences.from_changes({name: json.loads(value) for name, value in rows})


class PlayerStore:
    def __init__(self, database: Database, player: int) -> None:
        self._database, self._player = database, player

    def token(self) -> str:
        sql = "SELECT token FROM players WHERE id = ?"
        return self._database.execute(sql, [self._player])[0][0]

    def create(self) -> None:
        """A player who exists is left as they are."""
        self._database.execute(
            "INSERT OR IGNORE INTO players VALUES (?, ?)", [self._player, new_token()]
        )

    def replace_token(self) -> None:
        self._database.require_file()
        self.set_token(new_token())

    def set_token(self, token: str) -> None:
        self._database.execute("UPDATE players SET token = ? WHERE id = ?", [token, self._player])

    def account(self) -> Account:
        sql = "SELECT name, consents, has_moved FROM accounts WHERE player = ?"
        rows = self._database.execute(sql, [self._player])
        return Account(rows[0][0], *map(bool, rows[0][1:])) if rows else Account()

    def set_name(self, name: str) -> None:
        with self._database.transaction():
            self._set_in_account("name", name)
            if name:
                self._set_in_account("was_named", True)

    def set_consent(self, consents: bool) -> None:
        self._set_in_account("consents", consents)

    def _set_in_account(self, column: str, value: object) -> None:
        self._database.require_file()
        self._database.execute(
            f"INSERT INTO accounts (player, {column}) VALUES (?1, ?2) "
            f"ON CONFLICT (player) DO UPDATE SET {column} = ?2",
            [self._player, value],
        )

    def preferences(self) -> Preferences:
        sql = "SELECT name, value FROM options WHERE player = ?"
        rows = self._database.execute(sql, [self._player])
        try:
            return _preferences_of(tuple(rows))
        except ValueError as error:
            raise DamagedRowError(f"the options cannot be read: {error}") from None

    def set_preferences(self, preferences: Preferences) -> None:
        with self._database.transaction():
            self._database.execute("DELETE FROM options WHERE player = ?", [self._player])
            for name, value in preferences.changes().items():
                row = (self._player, name, json.dumps(value))
                self._database.execute("INSERT INTO options VALUES (?, ?, ?)", row)

    def set_option(self, option: str, value: str) -> None:
        """Change one option, and leave the others as any other table has just stored them."""
        self._database.require_file()
        with self._database.transaction():
            self.set_preferences(self.preferences().changed(option, value))


@dataclass(frozen=True)
class Guest:
    name: Annotated[str, Field(min_length=1)]
    digest: Annotated[str, Field(pattern="^[0-9a-f]{64}$", description="a SHA-256 in hex")]
    player: Int = 0  # their id, or 0 for a friend at a private server, who is no player there
    absence: Absence | None = None
    is_ready: Bool = False  # they have asked for a rematch
    earlier_digest: str = ""  # of the device from which this one took the seat over


def player_key(player: int) -> str:
    """How a player is listed in `Seating.removed` and `Seating.departed`."""
    return f"player {player}"


@dataclass(frozen=True)
class Seating:
    """A table of friends. `guests` and `agents` are by seat."""

    guests: Annotated[tuple[Guest | None, ...], Field(min_length=4, max_length=4)] = (None,) * 4
    # An empty name means the opponents of the owner's options.
    agents: Annotated[tuple[str, ...], Field(min_length=4, max_length=4)] = ("",) * 4
    hidden: Bool = False  # whether the guests are not told which agent sits where
    match: str = ""  # the id of its latest match
    timer: Int = 0  # the seconds that a person has for a card, or 0 for no limit
    # People, each as the digest of a seat's token and perhaps as a player's id:
    removed: tuple[str, ...] = ()  # those whom the owner has removed
    departed: tuple[str, ...] = ()  # those who have given up a seat in the latest match
    last_used: str = ""  # a UTC date


class FriendsTableStore:
    """Tables by the token in their link. As with matches, a failed write waits in memory."""

    def __init__(self, database: Database, player: int) -> None:
        self._database, self._player = database, player
        self._unsaved: dict[str, Seating] = {}
        self._lock = RLock()

    @property
    def has_unsaved(self) -> bool:
        return bool(self._unsaved)

    def all(self) -> dict[str, Seating]:
        return self._select("TRUE") | self._unsaved

    def find(self, token: str) -> Seating | None:
        return self._unsaved.get(token) or self._select("token = ?", token).get(token)

    def load(self, token: str) -> Seating:
        if (seating := self.find(token)) is None:
            raise SpadesError(NO_SUCH_TABLE)
        return seating

    def _select(self, condition: str, *values: str) -> dict[str, Seating]:
        sql = f"SELECT token, seating FROM friends_tables WHERE player = ? AND {condition}"
        tables = {}
        for token, text in self._database.execute(f"{sql} ORDER BY rowid", [self._player, *values]):
            try:
                tables[token] = validate(Seating, json_object(text))
            except SpadesError as error:
                where = f"A table of friends in {self._database.path}"
                self._database.notices.add(f"{where} is damaged, and is left there: {error}.")
        return tables

    def save(self, token: str, seating: Seating) -> None:
        with self._lock:
            self._unsaved[token] = seating
            try:
                self._write_unsaved()
                self._database.require_file()
            except StorageError as error:
                self._database.notices.add(f"The seats are not being saved: {error}.")

    def retry_unsaved(self) -> None:
        with self._lock, suppress(StorageError):
            self._write_unsaved()

    def delete(self, token: str) -> None:
        with self._lock:
            self._database.execute("DELETE FROM friends_tables WHERE token = ?", [token])
            self._unsaved.pop(token, None)

    def save_or_raise(self, token: str, seating: Seating) -> None:
        self._database.execute(
            "INSERT INTO friends_tables VALUES (?, ?, ?) "
            "ON CONFLICT (token) DO UPDATE SET seating = excluded.seating",
            [token, self._player, json.dumps(asdict(seating))],
        )

    def _write_unsaved(self) -> None:
        for token, seating in list(self._unsaved.items()):
            self.save_or_raise(token, seating)
            del self._unsaved[token]
