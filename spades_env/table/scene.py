"""The table as one seat sees it. It holds no card that the seat could not see, and no seed."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Play:
    seat: int
    card: str


@dataclass(frozen=True)
class Held:
    card: str
    action: int
    suit: int  # the one that it follows: clubs, diamonds, hearts, spades
    refusal: str | None = None  # why it may not be chosen, while a card is asked for


@dataclass(frozen=True)
class Choice:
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
    held: int
    standing: str


@dataclass(frozen=True)
class Side:
    name: str
    score: int
    bags: int | None  # None if they are not counted
    bag_alarm: bool
    tricks: int  # those that count towards the contract
    contract: int


@dataclass(frozen=True)
class Scene:
    seat: int
    title: str
    mode: str
    rules: str
    deck: str
    target: int
    hand_number: int
    phase: str
    turn: int | None
    dealer: int
    seats: list[Seat]
    sides: list[Side]
    hand: list[Held] | None  # in the order in which people hold cards; None while face down
    trick: list[Play]
    taker: int | None  # of a finished trick that is still on the table
    bid_total: int | None  # None in a hand that has no bidding
    outlook: str
    spades_broken: bool
    passed: list[str]
    received: list[str]
    winner: int | None
    saved: bool
    can: list[str]  # of: hint advice chance claim undo replay review last
    # Filled in only while this seat is asked for a move.
    choices: list[Choice] = field(default_factory=list)
    request: str = ""
    claim: str | None = None
    lesson: str | None = None
