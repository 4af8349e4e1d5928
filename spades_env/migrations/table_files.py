"""Importing the files in which releases 0.1 and 0.2 kept the table's state.

It runs in the transaction that creates a database, and only reads the files. One that cannot be
read is named in a notice, and the others are imported all the same. It also rebuilds what a damaged
database has lost, from those files and from the records that have been written since.
"""

import sys
from collections.abc import Callable, Iterator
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
from spades_env.table.store.database import Database
from spades_env.table.store.logbook import HandTotals, Logbook
from spades_env.table.store.matches import MatchStore
from spades_env.table.store.players import LOCAL_PLAYER, FriendsTableStore, PlayerStore, Seating
from spades_env.validation import Bool, Int, Number, split_version, validate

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


def import_table_files(database: Database, *, after_damage: bool = False) -> None:
    """Give the local player what the files beside `database` hold, and the database lacks."""
    importer = _Importer(database)
    importer.import_settings()
    ids_by_file = importer.import_matches(importer.import_career())
    importer.import_logbook()
    if not after_damage:  # by then, a token in those files may have been revoked
        importer.import_web_files(ids_by_file)


class _Importer:
    def __init__(self, database: Database) -> None:
        self._database, self._folder = database, database.path.parent
        self._player = PlayerStore(database, LOCAL_PLAYER)
        self._careers = CareerStore(database, LOCAL_PLAYER)

    def import_settings(self) -> None:
        settings = self._read("settings.json", "spades-settings", 2, _SettingsFile)
        if settings is None or self._player.preferences().changes():
            return
        preferences = None
        with self._reporting(self._folder / "settings.json"):
            given = {name: value for name, value in vars(settings).items() if value is not None}
            rules = as_rules(given.pop("rules", None)).changes()
            preferences = Preferences.from_changes(rules | given)
        if preferences:
            self._player.set_preferences(preferences)

    def import_career(self) -> dict[str, int]:
        """Returns, by match, how many of its hands are already in the totals."""
        old = self._read("career.json", "spades-career", 1, _CareerFile) or _CareerFile()
        if not self._careers.exists():
            self._careers.write(Career(**{f.name: getattr(old, f.name) for f in fields(Career)}))
        for day, scores in old.daily.items():
            self._careers.add_daily_result(day, scores)
        for match_id, hands in old.counted.items():
            self._careers.mark_counted(match_id, max(hands, 0), has_result=hands == _ALL_COUNTED)
        return old.counted

    def import_matches(self, counted: dict[str, int]) -> dict[Path, str]:
        """Returns the id under which each file's match is stored."""
        store = MatchStore(self._database, LOCAL_PLAYER, self._folder / "records")
        paths = self._oldest_first("records/*.jsonl", "saves/*.jsonl", "tables/*.jsonl")
        if len(paths) > _MANY_FILES:
            print(f"Importing {len(paths):,} matches. This happens once.", file=sys.stderr)
        salvaged = {match_id for (match_id,) in self._database.execute("SELECT id FROM matches")}
        ids = {}
        for path in paths:
            is_record = path.parent.name == "records"
            if (match := self._read_match(path, is_optional=is_record)) is None:
                continue
            origin, game = match.info.origin, match.game
            may_be_forgotten = is_record or len(counted) >= _MATCHES_REMEMBERED
            if origin not in counted and may_be_forgotten and _is_from_old_release(path):
                self._careers.mark_counted(origin, len(game.history), has_result=game.over)
            # This adds only what career.json lacks, as after a kill between saving and counting.
            self._careers.count(match)
            if match.info.id not in salvaged:
                ids[path] = _add_match(store, match, has_record=is_record)
        return ids

    def import_logbook(self) -> None:
        old = self._read("logbook.json", "spades-logbook", 1, _LogbookFile) or _LogbookFile()
        logbook = Logbook(self._database, LOCAL_PLAYER)
        for key, hand in old.hands.items():
            origin, number = key.split("-")
            totals = HandTotals(1, hand.bids, hand.bid_loss, hand.cards, hand.card_loss, hand.luck)
            logbook.add_hand(hand.coach, origin, int(number) - 1, hand.day, totals)
        for key, puzzle in old.puzzles.items():
            match = self._read_match(self._folder / "puzzles" / f"{key}.jsonl")
            if match and _ends_in_a_choice(match):
                logbook.add_puzzle(match, puzzle.cost, puzzle.shown)

    def import_web_files(self, ids_by_file: dict[Path, str]) -> None:
        if host := self._read("web/host.json", "spades-web-host", 1, _HostFile):
            self._player.set_token(host.token)
        tables = FriendsTableStore(self._database, LOCAL_PLAYER)
        for path in self._oldest_first(f"web/{'[0-9a-f]' * 32}.json"):
            if old := self._read(f"web/{path.name}", "spades-web-table", 1, _TableFile):
                match_id = ids_by_file.get(self._folder / "tables" / old.save, "")
                tables.write(path.stem, Seating(old.guests, old.agents, old.hidden, match_id))

    def _oldest_first(self, *patterns: str) -> list[Path]:
        modified = {}
        for pattern in patterns:
            with suppress(OSError):  # a folder that cannot be listed
                for path in self._folder.glob(pattern):
                    modified[path] = path.lstat().st_mtime_ns
        return sorted(modified, key=lambda path: (modified[path], path))

    def _read(self, name: str, format_name: str, version: int, kind: Callable[..., T]) -> T | None:
        """A file that is one versioned JSON object, or None if it is missing or unreadable."""
        path = self._folder / name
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
        except (SpadesError, OSError) as error:
            cause = str(error) if str(path) in str(error) else f"{path}: {error}"
            self._database.notices.add(f"A file was not imported, and is left as it is: {cause}.")


def _is_from_old_release(record: Path) -> bool:
    """Records of version 3 and later were written after career.json was last updated."""
    header = read_text(record, _SIZE_LIMIT).lstrip().partition("\n")[0]
    return json_object(header)["version"] < 3


def _add_match(store: MatchStore, match: Match, *, has_record: bool) -> str:
    """Store a match, of which an older file may have had the same id. Returns its id."""
    if older := store.load(match.info.id):
        moves, older_moves = match.game.actions, older.game.actions
        if moves[: len(older_moves)] == older_moves:  # the same match, perhaps played further
            match.revision = older.revision
        else:  # it was finished, and then replayed
            match.info = replace(match.info, id=new_match_id())
    store.add_imported(match, has_record=has_record)
    return match.info.id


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
