"""A save: a record, with what the table must know to go on with it."""

import re
from dataclasses import asdict, dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

from spades_env.errors import SpadesError, items, one_of, quote, whole_number
from spades_env.game import Game
from spades_env.record import check_keys, read_record, write_record
from spades_env.table.seats import Player

Mode = Literal["practice", "career", "daily", "guided", "friends", "puzzle"]
LESSONS = ("first", "nil", "cover", "set", "bags")
ID = re.compile(r"[0-9a-f]{12}")

_SAVED_MODES: tuple[Mode, ...] = ("practice", "career", "daily", "guided", "friends")


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def check_day(day: object) -> str:
    try:
        return date.fromisoformat(day).isoformat()  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise SpadesError(f"a day is written like 2030-01-31, not {quote(day)}") from None


def check_switch(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise SpadesError(f"{name} must be true or false, not {quote(value)}")
    return value


@dataclass(frozen=True)
class Ticket:
    """Which match this is, and of what kind."""

    id: str
    mode: Mode
    day: str  # the UTC date on which the match began
    lesson: str = LESSONS[0]  # in the guided mode
    hidden: bool = False  # whether the people are not told which agent sits where

    @classmethod
    def issue(cls, mode: Mode, lesson: str = LESSONS[0], *, hidden: bool = False) -> "Ticket":
        return cls(uuid4().hex[:12], mode, today(), lesson, hidden)


@dataclass(frozen=True)
class Handover:
    """Who held a seat until the match's first `moves` actions had been made."""

    seat: int
    moves: int
    name: str
    is_person: bool


@dataclass
class Save:
    path: Path
    ticket: Ticket
    game: Game
    players: tuple[str, ...]
    people: tuple[int, ...] = (0,)
    handovers: list[Handover] = field(default_factory=list)

    @property
    def seat(self) -> int:
        """The person's, in a match of one person."""
        return self.people[0]

    @property
    def opponent(self) -> str:
        return self.players[(self.seat + 1) % 4]

    @property
    def scores(self) -> list[int]:
        """The person's side first."""
        return self.game.scores[:: -1 if self.seat % 2 else 1]

    def player(self, seat: int) -> Player:
        return Player(self.players[seat], seat in self.people)

    def has_moved(self, seat: int) -> bool:
        """Whether `seat` has bid or played in the hand in progress."""
        return self.game.bids[seat] is not None or seat in dict(self.game.plays)

    def write(self) -> None:
        ticket = self.ticket
        table: dict[str, Any] = {"id": ticket.id, "mode": ticket.mode, "day": ticket.day}
        if ticket.mode == "guided":
            table["lesson"] = ticket.lesson
        if ticket.mode == "friends":
            table |= {"hidden": ticket.hidden, "handovers": [asdict(h) for h in self.handovers]}
        write_record(self.path, self.game, self.players, people=self.people, table=table)


def read_save(path: Path) -> Save:
    record = read_record(path)
    try:
        table = check_keys(record.table, ("id", "mode", "day", "lesson", "hidden", "handovers"))
        ticket = _ticket(table)
        handovers = [_handover(one) for one in items("handovers", table.get("handovers", []))]
        people = record.people if ticket.mode == "friends" else record.people or (0,)
        if ticket.mode != "friends" and len(people) > 1:
            raise SpadesError(f"a {ticket.mode} match has one person, not {len(people)}")
    except SpadesError as error:
        raise SpadesError(f"{path}, under table: {error}") from None
    return Save(path, ticket, record.game, record.players, people, handovers)


def _ticket(table: dict[str, Any]) -> Ticket:
    if not isinstance(table.get("id"), str) or not ID.fullmatch(table["id"]):
        raise SpadesError(f"an id is twelve hex digits, not {quote(table.get('id'))}")
    return Ticket(
        table["id"],
        one_of("mode", table.get("mode", ""), _SAVED_MODES),
        check_day(table.get("day")),
        one_of("lesson", table.get("lesson", LESSONS[0]), LESSONS),
        check_switch("hidden", table.get("hidden", False)),
    )


def _handover(stored: object) -> Handover:
    fields = check_keys(stored, ("seat", "moves", "name", "is_person"))
    if not isinstance(name := fields.get("name"), str):
        raise SpadesError(f"a player's name is text, not {quote(name)}")
    return Handover(
        whole_number("seat", fields.get("seat"), 0, 3),
        whole_number("moves", fields.get("moves"), 0, 2**31),
        name,
        check_switch("is_person", fields.get("is_person")),
    )
