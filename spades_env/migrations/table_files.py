"""Importing the files in which releases 0.1 and 0.2 kept the table's state.

It runs in the transaction that creates a database, and only reads the files. One that cannot be
read is named in a notice. It is then *pending*, as is one that is missing, and is imported at the
first start after it has changed or appeared. The same code rebuilds a lost database, from those
files and from the records that have been written since.
"""

import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields, replace
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from spades_env.errors import SpadesError
from spades_env.files import json_object, read_text
from spades_env.record import Record, read_record
from spades_env.rules import as_rules
from spades_env.table.match import (
    Day,
    Handover,
    LessonName,
    Match,
    MatchId,
    MatchInfo,
    new_match_id,
    occupants_of,
)
from spades_env.table.options import Preferences
from spades_env.table.store.career import Career, CareerStore, Points
from spades_env.table.store.database import Database, StorageError
from spades_env.table.store.logbook import HandTotals, Logbook
from spades_env.table.store.matches import MatchStore
from spades_env.table.store.players import LOCAL_PLAYER, FriendsTableStore, PlayerStore, Seating
from spades_env.table.store.puzzle_book import OwnPuzzle, PuzzleBook
from spades_env.validation import Bool, Int, Number, split_version, validate
from spades_env.wording import sentence

T = TypeVar("T")
Small = Annotated[Int, Field(ge=0, le=2**31)]
LogbookKey = Annotated[
    str,
    Field(pattern=r"^[0-9a-f]{12}-[0-9]{1,9}$", description="a match's id, a dash and a number"),
]

# Those releases stated 1 MiB, but could write a larger logbook than that.
_SIZE_LIMIT = 64 << 20
_ALL_COUNTED = -1  # in career.json's `counted`: every hand of the match, and its result
_MATCHES_REMEMBERED = 3000  # `counted` forgot the matches before these
_MANY_FILES = 500  # enough to take some seconds
_OLD_NAMES = ("settings.json", "career.json", "logbook.json", "saves", "tables", "web")
_TABLE_FILES = f"web/{'[0-9a-f]' * 32}.json"


@dataclass(frozen=True)
class _SettingsFile:
    opponents: str | None = None
    partner: str | None = None
    coach: str | None = None
    tutor: str | Bool | None = None
    cards: str | None = None
    pace: str | None = None
    rules: Any = None


@dataclass
class _CareerFile(Career):
    daily: dict[Day, tuple[Points, Points]] = field(default_factory=dict)
    counted: dict[MatchId, Annotated[Int, Field(ge=-1, le=2**31)]] = field(default_factory=dict)


@dataclass(frozen=True)
class _JudgedHand:
    day: Day
    coach: str
    bids: Small
    bid_loss: Number
    cards: Small
    card_loss: Number
    luck: Number


@dataclass(frozen=True)
class _Puzzle:
    cost: Number
    shown: Small = 0


@dataclass(frozen=True)
class _LogbookFile:
    hands: dict[LogbookKey, _JudgedHand] = field(default_factory=dict)
    puzzles: dict[LogbookKey, _Puzzle] = field(default_factory=dict)


@dataclass(frozen=True)
class _HostFile:
    token: Annotated[str, Field(pattern="^[0-9a-f]{32}$", description="32 hex digits")]


@dataclass(frozen=True)
class _TableFile(Seating):
    save: str = ""  # the name of its latest match's file


@dataclass(frozen=True)
class _SaveHeader:
    """The `table` object in the header of a save."""

    id: MatchId
    mode: Literal["practice", "career", "daily", "guided", "friends"]
    day: str
    replay_of: MatchId | None = None
    lesson: LessonName = "first"
    hidden: Bool = False
    handovers: list[Handover] = field(default_factory=list)


def import_table_files(database: Database, *, is_first_start: bool) -> None:
    """Fill a new database from the files beside it. It may hold rows of a damaged one already."""
    importer = _Importer(database, is_first_start=is_first_start)
    importer.note_missing(importer.folder / name for name in _OLD_NAMES)
    if not importer.player.preferences().changes():  # salvaged options are newer than the file
        importer.import_settings()
    importer.import_career_matches_and_logbook()
    if is_first_start:  # by any later time, a token in these files may have been revoked
        importer.import_host_token()
        importer.import_friends_tables(importer.oldest_first(_TABLE_FILES))


def import_pending_files(database: Database) -> None:
    """If a pending file has changed or appeared, import what the database still lacks."""
    with suppress(StorageError):  # as on a full disk: the next start tries again
        if all(_stamp(path) == stamp for path, stamp in _pending_files(database).items()):
            return
        with database.transaction():
            pending = _pending_files(database)  # another process may have just imported them
            database.execute("DROP TABLE IF EXISTS pending_imports")
            importer = _Importer(database, pending)
            importer.note_missing(pending)
            if importer.folder / "settings.json" in pending:
                importer.import_settings()
            importer.import_career_matches_and_logbook()
            tables = importer.oldest_first(_TABLE_FILES)
            importer.import_friends_tables(
                [t for t in tables if t in pending or t.parent in pending]
            )


def _pending_files(database: Database) -> dict[Path, str]:
    """Each pending file, and its stamp when it was last tried."""
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'pending_imports'"):
        return {}
    rows = database.execute("SELECT name, stamp FROM pending_imports")
    return {database.path.parent / os.fsdecode(name): stamp for name, stamp in rows}


def _stamp(path: Path) -> str:
    """Text that changes when the file is edited, replaced, deleted or made readable."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"


class _Importer:
    """`pending` are the files that an earlier import into this database could not read or find."""

    def __init__(
        self, database: Database, pending: Collection[Path] = (), *, is_first_start: bool = False
    ) -> None:
        self.folder, self.player = database.path.parent, PlayerStore(database, LOCAL_PLAYER)
        self._database, self._pending, self._is_first_start = database, pending, is_first_start
        self._careers = CareerStore(database, LOCAL_PLAYER)
        self._match_ids: dict[Path, str] = {}  # the id under which each file's match is stored

    def note_missing(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if not _stamp(path):
                self._note_pending(path)

    def import_settings(self) -> None:
        """An option that is no longer at its default in the database keeps its value."""
        settings = self._read("settings.json", "spades-settings", 2, _SettingsFile)
        if settings is None:
            return
        with self._reporting(self.folder / "settings.json"):
            given = {name: value for name, value in vars(settings).items() if value is not None}
            rules = as_rules(given.pop("rules", None)).changes()
            newer = self.player.preferences().changes()
            self.player.set_preferences(Preferences.from_changes(rules | given | newer))

    def import_career_matches_and_logbook(self) -> None:
        """Doing it twice adds nothing."""
        self._import_matches(self._import_career())
        self._import_logbook()

    def _import_career(self) -> Collection[str] | None:
        """Returns the matches that career.json lists as counted, or None if it is not there."""
        old = self._read("career.json", "spades-career", 1, _CareerFile)
        if old is None:
            # Deleting it was how a player began a career afresh, with the old records still there.
            return () if self._is_first_start else None
        if self.folder / "career.json" in self._pending:
            self._careers.forget()  # what was played meanwhile is counted again, on top of this
        if not self._careers.exists():
            self._careers.write(Career(**{f.name: getattr(old, f.name) for f in fields(Career)}))
        for day, scores in old.daily.items():
            self._careers.add_daily_result(day, scores)
        for match_id, hands in old.counted.items():
            self._careers.mark_counted(match_id, max(hands, 0), has_result=hands == _ALL_COUNTED)
        return old.counted

    def _import_matches(self, counted: Collection[str] | None) -> None:
        store = MatchStore(self._database, LOCAL_PLAYER, self.folder / "records")
        paths = self.oldest_first("records/*.jsonl", "saves/*.jsonl", "tables/*.jsonl")
        if len(paths) > _MANY_FILES:
            print(f"Importing {len(paths):,} matches. This happens once.", file=sys.stderr)
        stored = dict(self._database.execute("SELECT id, recency FROM matches ORDER BY recency"))
        for path in paths:
            is_record = path.parent.name == "records"
            if (match := self._read_match(path, is_optional=is_record)) is None:
                continue
            origin, game = match.info.origin, match.game
            if counted is not None and origin not in counted and _was_forgotten(path, counted):
                self._careers.mark_counted(origin, len(game.history), has_result=game.over)
            # This adds only what career.json lacks, as after a kill between saving and counting.
            self._careers.count(match)
            if match.info.id not in stored or path in self._pending:
                _add_match(store, match, has_record=is_record)
            self._match_ids[path] = match.info.id
        for match in filter(None, map(store.load, stored)):  # those without a file too
            self._careers.count(match)

    def _import_logbook(self) -> None:
        old = self._read("logbook.json", "spades-logbook", 1, _LogbookFile) or _LogbookFile()
        logbook = Logbook(self._database, LOCAL_PLAYER)
        for key, hand in old.hands.items():
            origin, number = key.split("-")
            totals = HandTotals(1, hand.bids, hand.bid_loss, hand.cards, hand.card_loss, hand.luck)
            logbook.add_hand(hand.coach, origin, int(number) - 1, hand.day, totals)
        for key, puzzle in old.puzzles.items():
            match = self._read_match(self.folder / "puzzles" / f"{key}.jsonl")
            if match and _ends_in_a_choice(match):
                PuzzleBook(self._database, LOCAL_PLAYER).add(
                    OwnPuzzle(match), puzzle.cost, puzzle.shown
                )

    def import_host_token(self) -> None:
        if host := self._read("web/host.json", "spades-web-host", 1, _HostFile):
            self.player.set_token(host.token)

    def import_friends_tables(self, paths: list[Path]) -> None:
        tables = FriendsTableStore(self._database, LOCAL_PLAYER)
        for path in paths:
            if (old := self._read(f"web/{path.name}", "spades-web-table", 1, _TableFile)) is None:
                continue
            save = self.folder / "tables" / old.save
            if save in _pending_files(self._database):
                self._note_pending(path)  # without its match, its seats could change hands
            else:
                match_id = self._match_ids.get(save, "")
                tables.save_or_raise(
                    path.stem, Seating(old.guests, old.agents, old.hidden, match_id)
                )

    def oldest_first(self, *patterns: str) -> list[Path]:
        modified = {}
        for pattern in patterns:
            with suppress(OSError):  # a folder that cannot be listed
                for path in self.folder.glob(pattern):
                    modified[path] = path.lstat().st_mtime_ns
        return sorted(modified, key=lambda path: (modified[path], path))

    def _read(self, name: str, format_name: str, version: int, kind: Callable[..., T]) -> T | None:
        """A file that is one versioned JSON object, or None if it is missing or unreadable."""
        path = self.folder / name
        with self._reporting(path):
            if path.exists():
                document = json_object(read_text(path, _SIZE_LIMIT))
                return validate(kind, split_version(document, format_name, version)[1])  # type: ignore[arg-type]
        return None

    def _read_match(self, path: Path, *, is_optional: bool = False) -> Match | None:
        """With `is_optional`, a sound record that the table did not write is passed over."""
        with self._reporting(path):
            record = read_record(path)
            if record.table is not None or not is_optional:
                return _match_of(record)
        return None

    @contextmanager
    def _reporting(self, path: Path) -> Iterator[None]:
        try:
            yield
        except StorageError:
            raise  # the database is at fault, and not the file
        except (SpadesError, OSError) as error:
            cause = str(error) if str(path) in str(error) else f"{path}: {error}"
            notice = sentence(f"a file was not imported, and is left as it is: {cause}")
            self._database.notices.add(f"{notice} It is tried again when it has changed.")
            self._note_pending(path)

    def _note_pending(self, path: Path) -> None:
        name = os.fsencode(path.relative_to(self.folder))
        self._database.execute("CREATE TABLE IF NOT EXISTS pending_imports (player, name, stamp)")
        row = [LOCAL_PLAYER, name, _stamp(path)]
        self._database.execute("INSERT INTO pending_imports VALUES (?, ?, ?)", row)


def _was_forgotten(record: Path, counted: Collection[str]) -> bool:
    """Whether a match that career.json does not list is in its totals all the same."""
    if record.parent.name != "records" and len(counted) < _MATCHES_REMEMBERED:
        return False
    header = read_text(record, _SIZE_LIMIT).lstrip().partition("\n")[0]
    return json_object(header)["version"] < 3  # later ones were written after career.json


def _add_match(store: MatchStore, match: Match, *, has_record: bool) -> None:
    """Store a match, of which an older file may have had the same id."""
    if older := store.load(match.info.id):
        moves, older_moves = match.game.actions, older.game.actions
        if moves[: len(older_moves)] == older_moves:  # the same match, perhaps played further
            match.revision = older.revision
        else:  # it was finished, and then replayed
            match.info = replace(match.info, id=new_match_id())
    store.add_imported(match, has_record=has_record)


def _match_of(record: Record) -> Match:
    header = validate(_SaveHeader, record.table)
    try:
        day = date.fromisoformat(header.day).isoformat()
    except ValueError:
        raise SpadesError("day must be a date like 2030-01-31") from None
    people = record.people if header.mode == "friends" else record.people or (0,)
    if header.mode != "friends" and len(people) > 1:
        raise SpadesError(f"a {header.mode} match has one person, not {len(people)}")
    info = MatchInfo(
        header.id, header.replay_of or header.id, header.mode, day, header.lesson, header.hidden
    )
    return Match(info, record.game, occupants_of(record.players, people), header.handovers)


def _ends_in_a_choice(puzzle: Match) -> bool:
    if not puzzle.game.actions:
        return False
    before = puzzle.cut_off(len(puzzle.game.actions) - 1).game
    return puzzle.people == (before.turn,) and len(before.legal_actions) > 1
