"""A match at the table: the game, its kind, and who sits where."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal
from uuid import uuid4

from pydantic import Field

from spades_env.agents.levels import LADDER
from spades_env.agents.names import NAMES, plain_name
from spades_env.files import write_atomically
from spades_env.game import Game
from spades_env.record import record_text, rewound
from spades_env.validation import Bool, Int
from spades_env.wording import COMPASS, person_name, short_name

Mode = Literal["practice", "career", "daily", "guided", "friends", "puzzle"]
LessonName = Literal["first", "nil", "cover", "set", "bags"]
MatchId = Annotated[str, Field(pattern="^[0-9a-f]{12}$", description="twelve hex digits")]
Day = Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d$", description="a date like 2030-01-31")]

COUNTED_MODES = ("practice", "career", "daily")  # in the statistics and the measure of skill
UNNAMED = "you"  # in a record, a person who gave no name
OFFERED = "offer="  # an agent that a site's host offers is named by this and its title

_CAREER_MULTIPLIERS = {"easy": 1, "standard": 2, "expert": 3, "champion": 4}
_TITLES = {level.name: level.title for level in LADDER}


def _multipliers() -> dict[str, int]:
    """A level with no multiplier of its own has that of the nearest one below it."""
    found, multiplier = {}, 0
    for level in LADDER:
        found[level.name] = multiplier = _CAREER_MULTIPLIERS.get(level.name, multiplier)
    return found


LEVELS = _multipliers()  # weakest first, with what a career multiplies points by against each


def level_of(agent: str) -> str | None:
    """The one of LEVELS that an agent's name spells, if any."""
    name = plain_name(agent)
    return name if name in LEVELS else None


def agent_title(agent: str) -> str:
    """What a player calls an agent."""
    return _TITLES.get(plain_name(agent)) or short_name(agent.removeprefix(OFFERED))


def public_name(agent: str, otherwise: str = "custom bot") -> str:
    """An agent's name if it is built in or offered. Any other holds a path or a command."""
    if agent.startswith(OFFERED):
        return agent
    name = plain_name(agent)
    return name if re.sub(":[0-9]+$", "", name) in NAMES else otherwise


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def new_match_id() -> str:
    return uuid4().hex[:12]


@dataclass(frozen=True)
class Occupant:
    """Whoever is in a seat."""

    name: str  # a person's own name, or the name that loads an agent
    is_person: Bool = False
    player: Int = 0  # at a table of friends: the person's id, if the server knows them as a player

    def label(self, seat: int) -> str:
        """People go by their own names. Agents, and people without one, go by where they sit."""
        is_named = self.is_person and self.name.strip().lower() not in ("", UNNAMED)
        return person_name(self.name) if is_named else COMPASS[seat]


def occupants_of(names: Sequence[str], people: Sequence[int]) -> list[Occupant]:
    return [Occupant(name, seat in people) for seat, name in enumerate(names)]


@dataclass(frozen=True)
class Handover:
    """Who held a seat until the match's first `moves` actions had been made."""

    seat: Annotated[Int, Field(ge=0, le=3)]
    moves: Annotated[Int, Field(ge=0)]
    name: str
    is_person: Bool
    player: Int = 0

    @property
    def occupant(self) -> Occupant:
        return Occupant(self.name, self.is_person, self.player)


@dataclass(frozen=True)
class Assistance:
    """Moves that a person did not make unaided.

    Attributes:
        kind: With "advice", the coach was asked about one move, or checked it. With "hindsight",
            the person had seen the cards before. With "claim", the table made every seat's moves.
            "throughout" is for a lesson, a second try at a deal, or a match from an old file.
            "reseating" covers no move, and only keeps the match from being rated.
        move: The index of the move, or of the first of them, in `Game.actions`.
        last_hand: They go on to the end of this hand, counted from 0. "advice" does not use it.
    """

    kind: Literal["advice", "hindsight", "claim", "throughout", "reseating"]
    move: int
    last_hand: int = 0

    def covers(self, move: int, hand: int) -> bool:
        """Whether it applies to the move at an index, which was made in that hand."""
        if self.kind == "advice":
            return move == self.move
        return self.kind != "reseating" and move >= self.move and hand <= self.last_hand


WHOLE_MATCH_ASSISTED = Assistance("throughout", 0, 2**31)


@dataclass(frozen=True)
class MatchInfo:
    """Which match this is, and of what kind. It never changes."""

    id: MatchId
    origin: MatchId  # its own id or, for a replay of a finished match, the id of the first playing
    mode: Mode
    day: Day  # the UTC date on which the match began
    lesson: LessonName = "first"  # only in the guided mode
    hidden: Bool = False  # whether the people are not told which agent sits where

    @classmethod
    def new(cls, mode: Mode, lesson: LessonName = "first", *, hidden: bool = False) -> "MatchInfo":
        match_id = new_match_id()
        return cls(match_id, match_id, mode, today(), lesson, hidden)

    def is_exclusive_with(self, other: "MatchInfo") -> bool:
        """Whether a player must finish one of the two before beginning the other."""
        same_series = self.mode == "career" or (self.mode == "daily" and self.day == other.day)
        return self.mode == other.mode and same_series and self.id != other.id


@dataclass(eq=False)
class Match:
    info: MatchInfo
    game: Game  # it holds every card, so whatever is shown during a hand comes from a seat's view
    occupants: list[Occupant]
    handovers: list[Handover] = field(default_factory=list)
    revision: int = 0  # of the stored match, when it was last read or written
    is_for_board: bool = False  # a daily deal, every move of which has been made on the server

    @property
    def people(self) -> tuple[int, ...]:
        return tuple(seat for seat in range(4) if self.occupants[seat].is_person)

    @property
    def seat(self) -> int:
        """The person's seat, in a match of one person."""
        return self.people[0]

    @property
    def opponent(self) -> str:
        return self.occupants[(self.seat + 1) % 4].name

    @property
    def scores(self) -> tuple[int, int]:
        """The person's side first."""
        return self.game.scores[self.seat % 2], self.game.scores[1 - self.seat % 2]

    @property
    def is_practice(self) -> bool:
        return self.info.mode in ("practice", "guided")

    @property
    def is_begun(self) -> bool:
        return bool(self.game.history) or any(map(self.has_moved, self.people))

    @property
    def is_seed_secret(self) -> bool:
        """Whether its seed would give away cards that somebody has yet to play for real."""
        if self.info.mode == "daily" and self.info.day >= today():
            return True
        return not (self.game.over or self.is_practice)

    @property
    def everyone(self) -> list[Occupant]:
        """Whoever sits in the match, or has done."""
        return [*self.occupants, *(handover.occupant for handover in self.handovers)]

    def occupant_at(self, seat: int, move: int) -> Occupant:
        """Who held `seat` when the action at index `move` was made."""
        later = (h.occupant for h in self.handovers if h.seat == seat and h.moves > move)
        return next(later, self.occupants[seat])

    def handed_over(self, seat: int, occupant: Occupant) -> "Match":
        """A copy with another occupant. One who leaves before any further move leaves no trace."""
        moves, old = len(self.game.actions), self.occupant_at(seat, len(self.game.actions) - 1)
        handovers = [each for each in self.handovers if (each.seat, each.moves) != (seat, moves)]
        if occupant != old:
            handovers.append(Handover(seat, moves, old.name, old.is_person, old.player))
        occupants = [*self.occupants[:seat], occupant, *self.occupants[seat + 1 :]]
        return replace(self, occupants=occupants, handovers=handovers)

    def renamed(self, change: Callable[[Occupant], Occupant]) -> "Match":
        """A copy in which `change` has been applied to `everyone`."""
        handovers = [replace(each, **asdict(change(each.occupant))) for each in self.handovers]
        return replace(self, occupants=list(map(change, self.occupants)), handovers=handovers)

    @property
    def file_name(self) -> str:
        return f"{self.info.day}-{self.info.mode}-{self.info.id}.jsonl"

    def has_moved(self, seat: int) -> bool:
        """Whether `seat` has bid or played in the hand in progress."""
        return self.game.bids[seat] is not None or seat in dict(self.game.plays)

    def cut_off(self, moves: int) -> "Match":
        """A copy, as it stood after its first `moves` actions."""
        return replace(self, game=rewound(self.game, moves), occupants=list(self.occupants))

    def write_record(
        self, path: Path, *, with_seed: bool = True, finished_hands_only: bool = False
    ) -> None:
        text = self.record_text(with_seed=with_seed, finished_hands_only=finished_hands_only)
        write_atomically(path, text.encode())

    def record_text(
        self,
        *,
        with_seed: bool = True,
        finished_hands_only: bool = False,
        notes: Mapping[str, object] | None = None,
    ) -> str:
        """`notes` are added to the header's `table`."""
        info = self.info
        table: dict[str, Any] = {"id": info.id, "mode": info.mode, "day": info.day}
        if info.origin != info.id:
            table["replay_of"] = info.origin
        if info.mode == "guided":
            table["lesson"] = info.lesson
        if info.mode == "friends":
            handovers = [
                {key: value for key, value in asdict(handover).items() if key != "player"}
                for handover in self.handovers
            ]
            table |= {"hidden": info.hidden, "handovers": handovers}
        table |= notes or {}
        names = [occupant.name for occupant in self.occupants]
        return record_text(
            self.game,
            names,
            people=self.people,
            table=table,
            with_seed=with_seed,
            finished_hands_only=finished_hands_only,
        )
