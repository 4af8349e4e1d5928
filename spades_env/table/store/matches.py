"""A player's matches, finished or not.

Each change is one transaction, and is accepted only if the stored match is still at the revision
that the writer last saw. Several terminals and pages can therefore have one match open, unlocked.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from threading import RLock
from typing import Any

from spades_env.errors import SpadesError
from spades_env.files import json_object
from spades_env.record import game_from_header, game_header
from spades_env.table.match import (
    WHOLE_MATCH_ASSISTED,
    Assistance,
    Handover,
    Match,
    MatchInfo,
    Occupant,
)
from spades_env.table.store.board import add_first_try
from spades_env.table.store.career import CareerStore
from spades_env.table.store.database import Database, StorageError
from spades_env.validation import Bool, validate

_ROWS_AT_ONCE = 32
_NEWEST = "(SELECT coalesce(max(recency), 0) FROM matches WHERE player = ?1)"
_DROPPED_NOTICE = (
    "Moves that could not be saved are dropped, because that match has since been played on in "
    "another window."
)


class StaleMatchError(SpadesError):
    """Another terminal or page has changed the match since this copy of it was read."""


@dataclass(frozen=True)
class _Details:
    """The `details` column: all of a match but its actions."""

    info: MatchInfo
    header: dict[str, Any]
    occupants: tuple[Occupant, Occupant, Occupant, Occupant]
    handovers: list[Handover]
    is_for_board: Bool = False


def encode_match(match: Match) -> tuple[str, bytes]:
    """The `details` and `actions` columns."""
    south, west, north, east = match.occupants
    header, occupants = game_header(match.game), (south, west, north, east)
    details = _Details(match.info, header, occupants, match.handovers, match.is_for_board)
    return json.dumps(asdict(details)), bytes(match.game.actions)


def decode_match(details: str, actions: bytes, revision: int = 0) -> Match:
    """The moves are replayed through the rules, so the result is a legal game or an error."""
    stored = validate(_Details, json_object(details))
    game = game_from_header(stored.header, list(actions))
    occupants = list(stored.occupants)
    return Match(stored.info, game, occupants, stored.handovers, revision, stored.is_for_board)


class MatchStore:
    """Threads may share it.

    A match that cannot be written, as when the disk is full, waits in memory. Reads find it there,
    and every later write tries it again.

    Args:
        database: Where the matches are kept.
        player: Whose matches they are.
        records: The folder to which each finished match is also written, as a record.
            A visitor has none.
    """

    def __init__(self, database: Database, player: int, records: Path | None) -> None:
        self._database, self._player, self._records = database, player, records
        self._careers = CareerStore(database, player)
        self._unsaved: dict[str, Match] = {}  # by id, the most recently played last
        self._unsaved_assistance: list[tuple[str, Assistance]] = []  # with each match's id
        self._failure: str | None = None  # why the last write failed
        self._lock = RLock()

    # Reading

    def load(self, match_id: str) -> Match | None:
        return self._unsaved.get(match_id) or next(self._select("id = ?3", match_id), None)

    def revision(self, match_id: str) -> int:
        """0 for a match that is not stored."""
        rows = self._database.execute("SELECT revision FROM matches WHERE id = ?", [match_id])
        return rows[0][0] if rows else 0

    def count(self, *, with_friends: bool) -> int:
        """How many matches the player has stored: with friends, or else alone."""
        kind = "mode = 'friends'" if with_friends else "mode NOT IN ('friends', 'deleted')"
        sql = f"SELECT count(*) FROM matches WHERE player = ? AND {kind}"
        return self._database.execute(sql, [self._player])[0][0]

    def has_played_seed(self, seed: int) -> bool:
        """Whether the player has moved in a stored match that has this seed's deals."""
        sql = (
            "SELECT 1 FROM matches WHERE player = ? AND is_begun AND json_valid(details) "
            "AND json_extract(details, '$.header.seed') = ? LIMIT 1"
        )
        return bool(self._database.execute(sql, [self._player, seed]))

    def assistance(self, match: Match) -> list[Assistance]:
        sql = "SELECT kind, move, last_hand FROM assistance WHERE player = ? AND match = ?"
        rows = self._database.execute(sql, [self._player, match.info.id])
        return [Assistance(*row) for row in rows]

    @property
    def has_unsaved(self) -> bool:
        return bool(self._unsaved or self._unsaved_assistance)

    @property
    def is_failing(self) -> bool:
        """Whether the last write failed."""
        return self._failure is not None

    def is_empty(self) -> bool:
        stored = self._database.execute(
            "SELECT 1 FROM matches WHERE player = ? LIMIT 1", [self._player]
        )
        return not stored and not self._unsaved

    def newest_first(self) -> Iterator[Match]:
        """Every match, read a few at a time."""
        return self._with_unsaved(self._select("TRUE"))

    def unfinished(self) -> Iterator[Match]:
        """Those that the player can continue alone, newest first.

        A deal in which the player has made no move is left out, unless it is the newest.
        """
        matches = self._played_alone(f"NOT is_over AND (is_begun OR recency = {_NEWEST})")
        return (match for match in matches if not match.game.over)  # as an unsaved one may be

    def played_alone(self, after: str = "") -> Iterator[Match]:
        """Those in which the player has moved, newest first: all, or those after one of them."""
        if not after:
            return (match for match in self._played_alone("is_begun") if match.is_begun)
        is_older = "recency < (SELECT recency FROM matches WHERE id = ?3)"
        return self._select(f"mode != 'friends' AND is_begun AND {is_older}", after)

    def latest(self) -> Match | None:
        """The match that the player last played alone."""
        return next(self._played_alone("TRUE"), None)

    def is_latest(self, match: Match) -> bool:
        sql = f"SELECT 1 FROM matches WHERE id = ?2 AND recency = {_NEWEST}"
        return bool(self._database.execute(sql, [self._player, match.info.id]))

    def is_dismissed(self, match: Match) -> bool:
        sql = "SELECT 1 FROM matches WHERE id = ? AND is_dismissed"
        return bool(self._database.execute(sql, [match.info.id]))

    def running_match(self, info: MatchInfo) -> Match | None:
        """The unfinished career match, or try at the same day's deal, that rules out `info`."""
        for other in self._unsaved.copy().values():
            if other.info.is_exclusive_with(info) and not other.game.over:
                return other
        running_id = self._stored_running_match(info)
        running = self.load(running_id) if running_id else None
        return running if running and not running.game.over else None

    def is_saved(self, match: Match) -> bool:
        return match.info.id not in self._unsaved and not self._database.in_memory_because

    def require_saved(self) -> None:
        """Before exiting: try once more, and raise `StorageError` if any move would be lost."""
        self.retry_unsaved()
        if self._failure:
            raise StorageError(f"the match could not be saved: {self._failure}")

    def record_path(self, match: Match) -> Path | None:
        return self._records and self._records / match.file_name

    def _select(self, condition: str, *values: object) -> Iterator[Match]:
        """Stored matches, newest first. In `condition`, `?1` is the player and `?3` a value."""
        before = 2**62
        while rows := self._database.execute(
            "SELECT recency, id, details, actions, revision FROM matches WHERE player = ?1 "
            f"AND mode != 'deleted' AND recency < ?2 AND {condition} "
            f"ORDER BY recency DESC LIMIT {_ROWS_AT_ONCE}",
            [self._player, before, *values],
        ):
            before = rows[-1][0]
            for _, match_id, *columns in rows:
                try:
                    yield decode_match(*columns)
                except SpadesError as error:
                    where = f"Match {match_id} in {self._database.path}"
                    self._database.notices.add(f"{where} is damaged, and is left there: {error}.")

    def _played_alone(self, condition: str) -> Iterator[Match]:
        matches = self._with_unsaved(self._select(f"mode != 'friends' AND {condition}"))
        return (match for match in matches if match.info.mode != "friends")  # nor an unsaved one

    def _with_unsaved(self, stored: Iterator[Match]) -> Iterator[Match]:
        unsaved = self._unsaved.copy()
        yield from reversed(unsaved.values())
        yield from (match for match in stored if match.info.id not in unsaved)

    # Writing

    def add(self, match: Match) -> Match:
        """Store and return a new match, or return the running one that must be played first."""
        with self._lock:
            self.retry_unsaved()
            try:
                # Looking and adding are one transaction, so two tables cannot both deal a new one.
                with self._database.transaction():
                    if running := self.running_match(match.info):
                        return running
                    revision = self._write(match)
                match.revision = revision
                self._database.require_file()
            except StorageError:
                if running := self.running_match(match.info):
                    return running
                self.save(match)
            return match

    def save(self, match: Match) -> None:
        """Store a match as it now stands. Trouble with the disk is reported as a notice.

        Raises:
            StaleMatchError: The stored match has changed since `match` was read. It is left as is.
            SpadesError: It has been deleted.
        """
        with self._lock:
            self._unsaved.pop(match.info.id, None)
            self._unsaved[match.info.id] = match
            if not self._write_unsaved(match):
                if self.load(match.info.id) is None:
                    raise SpadesError("this match has been deleted")
                raise StaleMatchError("this match has moved on in another window")

    def retry_unsaved(self) -> None:
        with self._lock:
            if self.has_unsaved:
                self._write_unsaved()

    def rewrite_record(self, match: Match) -> None:
        """After a change of names. A match that has no record in `records` is given none."""
        if (path := self.record_path(match)) and path.exists():
            match.write_record(path)

    def add_assistance(self, match: Match, assistance: Assistance) -> None:
        with self._lock:
            self._unsaved_assistance.append((match.info.id, assistance))
            with suppress(StorageError):  # the next write tries again, and reports a failure
                self._write_assistance()

    def drop_unplayed(self) -> None:
        """Forget deals in which nobody has moved, and which can be dealt afresh at no gain."""
        with suppress(StorageError), self._database.transaction():
            for (match_id,) in self._database.execute(
                "DELETE FROM matches INDEXED BY unfinished WHERE player = ? AND NOT is_over "
                "AND NOT is_begun AND mode IN ('practice', 'guided') RETURNING id",
                [self._player],
            ):
                self._delete_assistance(match_id)

    def make_current(self, match: Match) -> None:
        """Put a match that is being continued at the head of the list."""
        with suppress(StorageError):  # its next move does the same
            self._database.execute(
                f"UPDATE matches SET recency = {_NEWEST} + 1 WHERE id = ?2 AND recency < {_NEWEST}",
                [self._player, match.info.id],
            )

    def set_dismissed(self, match: Match, is_dismissed: bool) -> None:
        """Note that the player has gone on from a finished match's result, or come back to it."""
        with suppress(StorageError):  # the result is then shown once more
            self._database.execute(
                "UPDATE matches SET is_dismissed = ? WHERE id = ?", [is_dismissed, match.info.id]
            )

    def delete(self, match: Match) -> None:
        """Delete a match's moves, puzzles and record. One that is unfinished is given up.

        Raises:
            StorageError: It cannot be deleted.
        """
        with self._lock, self._database.transaction():
            self._database.require_file()
            if match.info.id in self._unsaved:
                self._write(match)  # so that its hands are counted
            elif self.revision(match.info.id) != match.revision:
                raise StaleMatchError("this match has moved on in another window")
            self._careers.count_as_given_up(match)
            add_first_try(self._database, self._player, match)
            self._delete_assistance(match.info.id)
            self._database.execute(
                "UPDATE matches SET mode = 'deleted', details = '{}', actions = x'', is_over = 1, "
                "has_record = 1, revision = revision + 1 WHERE id = ?",
                [match.info.id],
            )
            for (puzzle,) in self._database.execute(  # a puzzle holds the moves that led to it
                "DELETE FROM puzzles WHERE player = ? AND json_extract(details, '$.info.id') = ? "
                "RETURNING origin || '-' || move",
                [self._player, match.info.id],
            ):
                sql = "DELETE FROM puzzle_cards WHERE player = ? AND puzzle = ?"
                self._database.execute(sql, [self._player, puzzle])
            try:
                if record := self.record_path(match):
                    record.unlink(missing_ok=True)
            except OSError as error:
                raise StorageError(f"its record cannot be deleted: {error.strerror}") from None
        self._unsaved.pop(match.info.id, None)

    def add_imported(self, match: Match, *, has_record: bool) -> None:
        """Store a match from an old file, as the newest. Call it within a transaction.

        One that has been deleted stays deleted.
        """
        sql = "SELECT 1 FROM matches WHERE id = ? AND mode = 'deleted'"
        if self._database.execute(sql, [match.info.id]):
            return
        self.add_assistance(match, WHOLE_MATCH_ASSISTED)  # no file says which moves had help
        self._write(match)
        self._database.execute(
            "UPDATE matches SET has_record = ?, is_dismissed = is_over WHERE id = ?",
            [has_record and match.game.over, match.info.id],
        )

    def _write_unsaved(self, just_played: Match | None = None) -> bool:
        """Write the waiting matches, oldest first. Returns False if `just_played` is stale."""
        is_accepted = True
        try:
            self._write_assistance()  # first, since it decides whether a finished match is rated
            for match in list(self._unsaved.values()):
                try:
                    with self._database.transaction():
                        revision = self._write(match)
                    match.revision = revision
                except StaleMatchError:
                    if match is just_played:
                        is_accepted = False
                    else:
                        self._database.notices.add(_DROPPED_NOTICE)
                del self._unsaved[match.info.id]
            self._write_records()
            self._database.require_file()
        except StorageError as error:
            self._failure = str(error)
            self._database.notices.add(_failure_notice(self._failure))
        else:
            if self._failure:
                notice, self._failure = _failure_notice(self._failure), None
                self._database.notices.withdraw(notice, "The match is being saved again.")
        return is_accepted

    def _write(self, match: Match) -> int:
        """Within a transaction: store the match, count its new hands, and return its revision."""
        info, stored = match.info, self.revision(match.info.id)
        if stored not in (0, match.revision):
            raise StaleMatchError
        details, actions = encode_match(match)
        self._database.execute(
            f"""
            INSERT INTO matches (
                player, id, mode, day, details, actions, revision, is_begun, is_over, is_duplicate,
                recency
            )
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, {_NEWEST} + 1)
            ON CONFLICT (id) DO UPDATE SET
                details = excluded.details, actions = excluded.actions,
                revision = excluded.revision, is_begun = excluded.is_begun,
                is_over = excluded.is_over, recency = excluded.recency
            """,
            [
                self._player,
                info.id,
                info.mode,
                info.day,
                details,
                actions,
                match.revision + 1,
                match.is_begun,
                match.game.over,
                self._stored_running_match(info) is not None,
            ],
        )
        self._careers.count(match)
        self._note_players(match)
        if match.game.over:
            add_first_try(self._database, self._player, match)
        return match.revision + 1

    def _note_players(self, match: Match) -> None:
        """Keep what finds a person's matches, and saves them from being cleared away."""
        friends = {occupant.player for occupant in match.everyone if occupant.player}
        for player in friends:
            self._database.execute(
                "INSERT OR IGNORE INTO participants SELECT id, ? FROM players WHERE id = ?",
                [match.info.id, player],
            )
        if match.is_begun:
            for player in friends | {self._player}:
                sql = "UPDATE accounts SET has_moved = 1 WHERE player = ? AND NOT has_moved"
                self._database.execute(sql, [player])

    def _delete_assistance(self, match_id: str) -> None:
        sql = "DELETE FROM assistance WHERE player = ? AND match = ?"
        self._database.execute(sql, [self._player, match_id])

    def _write_assistance(self) -> None:
        while self._unsaved_assistance:
            match_id, assistance = self._unsaved_assistance[0]
            row = [self._player, match_id, *astuple(assistance)]
            self._database.execute("INSERT OR IGNORE INTO assistance VALUES (?, ?, ?, ?, ?)", row)
            del self._unsaved_assistance[0]

    def _stored_running_match(self, info: MatchInfo) -> str | None:
        if info.mode not in ("career", "daily"):
            return None
        rows = self._database.execute(
            "SELECT id FROM matches INDEXED BY unfinished_by_mode WHERE player = ? AND mode = ? "
            "AND NOT is_over AND (mode = 'career' OR day = ?) AND id != ? ORDER BY recency DESC",
            [self._player, info.mode, info.day, info.id],
        )
        return rows[0][0] if rows else None

    def _write_records(self) -> None:
        """A record is written after its match is stored, so one that a kill prevented follows."""
        if self._records is None:
            return
        waiting = self._database.execute(
            "SELECT id FROM matches INDEXED BY awaiting_record "
            "WHERE player = ? AND is_over AND NOT has_record",
            [self._player],
        )
        for match in filter(None, (self.load(match_id) for (match_id,) in waiting)):
            try:
                match.write_record(self._records / match.file_name)
            except SpadesError as error:
                self._database.notices.add(f"A finished match has no record yet: {error}.")
                return
            self._database.execute(
                "UPDATE matches SET has_record = 1 WHERE id = ?", [match.info.id]
            )


def _failure_notice(reason: str) -> str:
    return f"The match is not being saved: {reason}. You can play on."
