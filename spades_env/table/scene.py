"""All that a front end is given to draw: pages of text, scenes of the table, and events.

These are plain data. None holds a seed, or a card that its seat could not see.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

EventKind = Literal[
    "deal",  # a hand begins, or is taken up again: `talk` tells what has happened in it so far
    "move",
    "trick",  # the move that ends a trick, which is still on the table
    "hand",  # a hand is scored, and another follows
    "tutor",  # a person's move is held back
    "lesson",  # a technique is explained, before the player tries it
    "turn",  # the loop stops: a person is to move
    "end",  # the loop stops: the match, lesson or puzzle is over
]


@dataclass(frozen=True)
class Text:
    text: str
    kind: Literal["text", "heading", "note"] = "text"


@dataclass(frozen=True)
class Grid:
    """The first cell of a row names it."""

    head: list[str]  # empty if the rows speak for themselves
    rows: list[list[str]]
    totals: list[int] = field(default_factory=list)  # the rows that sum up those above them
    kind: Literal["grid"] = "grid"


@dataclass(frozen=True)
class Link:
    """Something to open from a page."""

    text: str
    key: str  # for `Lobby.open`
    kind: Literal["link"] = "link"


Block = Text | Grid | Link


@dataclass(frozen=True)
class Page:
    """Paragraphs and grids, which each front end lays out in its own way."""

    title: str
    blocks: list[Block]

    @classmethod
    def of(cls, title: str, *blocks: Block | str) -> "Page":
        return cls(title, [Text(block) if isinstance(block, str) else block for block in blocks])


@dataclass(frozen=True)
class Progress:
    """How far a slow job has come."""

    done: int
    total: int


@dataclass(frozen=True)
class Play:
    seat: int
    card: str


@dataclass(frozen=True)
class HeldCard:
    card: str
    action: int
    suit: int  # the one that it follows: clubs, diamonds, hearts, spades
    illegal_reason: str | None = None  # why it may not be chosen, while a card is asked for


@dataclass(frozen=True)
class LegalMove:
    action: int
    name: str


@dataclass(frozen=True)
class Seat:
    name: str
    agent: str  # empty for a person, and where the agents are hidden
    is_person: bool
    bid: int | None
    blind: bool
    tricks: int
    held: int  # how many cards
    standing: str  # the bid and the tricks in words, such as `2 of 4`


@dataclass(frozen=True)
class Side:
    name: str
    score: int
    bags: int | None  # None if they are not counted
    bag_alarm: bool  # the bag penalty is near
    tricks: int  # those that count towards the contract
    contract: int


@dataclass(frozen=True)
class Scene:
    """The table as one seat sees it."""

    seat: int
    title: str
    mode: str
    rules: str  # in words
    deck: str
    target: int
    hand_number: int
    phase: str
    turn: int | None
    dealer: int
    seats: list[Seat]
    sides: list[Side]
    hand: list[HeldCard] | None  # in the order in which people hold cards; None while face down
    trick: list[Play]
    taker: int | None  # of a finished trick that is still on the table
    bid_total: int | None  # None in a hand that has no bidding
    outlook: str  # what the total of the bids foretells, such as `2 bags coming`
    spades_broken: bool
    passed: list[str]
    received: list[str]
    winner: int | None
    saved: bool
    gone: list[list[str]]  # the cards played in this hand, by suit as in a hand
    help: str  # how much help the seat has: none, after, request or always
    can: list[str]  # what it may ask for now: hint chance claim undo replay review compare last
    # Filled in only while this seat is asked for a move.
    choices: list[LegalMove] = field(default_factory=list)
    request: str = ""
    claim: str | None = None
    lesson: str | None = None
    is_watched: bool = False  # it is for a spectator, who looks on from `seat` and has no hand


@dataclass(frozen=True)
class Highlight:
    """Something in a result that deserves a cheer or a groan."""

    kind: Literal["won", "lost", "nil", "set", "setback", "made"]  # "set" is of the opponents
    words: str


@dataclass(frozen=True)
class Event:
    """Something that happened, as one seat saw it."""

    kind: EventKind
    seat: int | None  # who moved, or is to move
    move: str | None  # `QH`, `4`, `nil`, `blind nil` or `look`; None for an unseen card
    talk: list[str]  # the event in sentences
    scene: Scene
    page: Page | None = None
    highlights: list[Highlight] = field(default_factory=list)  # of a result, the greatest first


@dataclass(frozen=True)
class PendingEvent:
    """An event that has yet to be worded for any particular seat."""

    kind: EventKind
    seen_by: Callable[[int | None], Event]  # None is a spectator


@dataclass(frozen=True)
class BackgroundJob:
    """Slow work, for any thread. The turn loop cannot go on until `work` has returned."""

    seat: int  # an agent that is choosing, or a person whose move the tutor is checking
    work: Callable[[], None]


@dataclass(frozen=True)
class Trick:
    plays: list[Play]
    taker: int
    words: str
    hand_number: int


@dataclass(frozen=True)
class Advice:
    """What the coach says of a move: one short line, the idea, and more for whoever asks."""

    action: int  # the coach's own choice
    line: str
    idea: str  # one or two sentences, which may be empty
    reasons: Page  # the plan, what can be inferred, and the figures
