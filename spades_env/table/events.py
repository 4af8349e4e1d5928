"""What the turn loop yields, and what the coach answers. A face needs nothing else to draw from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from spades_env.table.page import Page
from spades_env.table.scene import Play, Scene

Kind = Literal[
    "deal",  # a hand begins, or is taken up again: `talk` is its story so far
    "move",
    "trick",  # the move that ends a trick, which is still on the table
    "hand",  # a hand is scored, and another follows
    "tutor",  # a person's move is held back
    "turn",  # the loop stops: a person is to move
    "end",  # the loop stops: the match, lesson or puzzle is over
]


@dataclass(frozen=True)
class Event:
    """Something that happened, as one seat saw it."""

    kind: Kind
    seat: int | None  # who moved, or is to move
    move: str | None  # `QH`, `4`, `nil`, `blind nil` or `look`; None for an unseen card
    talk: list[str]
    scene: Scene
    page: Page | None = None


@dataclass(frozen=True)
class Happening:
    kind: Kind
    seen_by: Callable[[int], Event]


@dataclass(frozen=True)
class Think:
    """Slow work, for any thread. The loop cannot go on until `work` has returned."""

    seat: int  # an agent that is choosing, or a person whose move the tutor is checking
    work: Callable[[], None]


@dataclass(frozen=True)
class Trick:
    plays: list[Play]
    taker: int
    words: str


@dataclass(frozen=True)
class Outlook:
    """What the coach expects of one option."""

    action: int
    name: str
    win_chance: float
    points: float  # ours less theirs, in this hand


@dataclass(frozen=True)
class Hint:
    action: int
    words: str
    options: list[Outlook]  # the coach's choice first


@dataclass(frozen=True)
class Advice:
    """What is offered unasked: on a bid, and on a card in a lesson."""

    action: int
    lines: list[str]
