"""What the coach has made of your past hands: the chance that each lost, and the puzzles."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from spades_env.errors import SpadesError, quote, whole_number
from spades_env.record import check_keys
from spades_env.table.storage.home import Document, Home, entries, taking_turns
from spades_env.table.storage.saves import ID, check_day

MOST_HANDS = 3000  # which keeps the file within its limit
MOST_PUZZLES = 100

_FILE = Document("spades-logbook", 1, ("hands", "puzzles"))
_KEY = re.compile(ID.pattern + r"-[0-9]{1,9}")  # a match, then one of its hands or moves


@dataclass(frozen=True)
class JudgedHand:
    """Losses and luck are in chance of winning the match, summed over the hand."""

    day: str
    coach: str
    bids: int
    bid_loss: float
    cards: int
    card_loss: float
    luck: float


@dataclass
class Puzzle:
    cost: float
    shown: int = 0


@dataclass
class Logbook:
    hands: dict[str, JudgedHand] = field(default_factory=dict)
    puzzles: dict[str, Puzzle] = field(default_factory=dict)

    def next_puzzle(self) -> str | None:
        """The costliest of those that have been shown least."""
        order = {key: (puzzle.shown, -puzzle.cost) for key, puzzle in self.puzzles.items()}
        return min(order, key=order.__getitem__, default=None)


def puzzle_path(home: Home, key: str) -> Path:
    """A record of the match, which ends with the mistake."""
    return home.folder / "puzzles" / f"{key}.jsonl"


def read_logbook(home: Home) -> Logbook:
    return home.load(_path(home), lambda path: _FILE.read(path, _checked)) or Logbook()


@contextmanager
def editing_logbook(home: Home) -> Iterator[Logbook]:
    """The logbook, which is then written back. A puzzle that leaves it takes its file along."""
    with taking_turns(_path(home)):
        book = read_logbook(home)
        known = set(book.puzzles)
        yield book
        known |= set(book.puzzles)
        book.hands = dict(sorted(book.hands.items(), key=lambda item: item[1].day)[-MOST_HANDS:])
        costliest = sorted(book.puzzles.items(), key=lambda item: -item[1].cost)
        book.puzzles = dict(costliest[:MOST_PUZZLES])
        _FILE.write(_path(home), asdict(book))
        for key in known - set(book.puzzles):
            with suppress(OSError):
                puzzle_path(home, key).unlink()


def _path(home: Home) -> Path:
    return home.folder / "logbook.json"


def _checked(stored: dict[str, Any]) -> Logbook:
    hands, puzzles = (entries(name, stored.get(name, {})) for name in _FILE.keys)
    for key in (*hands, *puzzles):
        if not _KEY.fullmatch(key):
            raise SpadesError(f"a key is a match's id, a dash and a number, not {quote(key)}")
    return Logbook(
        {key: _judged_hand(hand) for key, hand in hands.items()},
        {key: _puzzle(puzzle) for key, puzzle in puzzles.items()},
    )


def _judged_hand(stored: object) -> JudgedHand:
    hand = check_keys(stored, [entry.name for entry in fields(JudgedHand)])
    if not isinstance(coach := hand.get("coach"), str):
        raise SpadesError(f"coach must be text, not {quote(coach)}")
    return JudgedHand(
        check_day(hand.get("day")),
        coach,
        whole_number("bids", hand.get("bids"), 0, 99),
        _amount("bid_loss", hand),
        whole_number("cards", hand.get("cards"), 0, 99),
        _amount("card_loss", hand),
        _amount("luck", hand),
    )


def _puzzle(stored: object) -> Puzzle:
    puzzle = check_keys(stored, ("cost", "shown"))
    return Puzzle(_amount("cost", puzzle), whole_number("shown", puzzle.get("shown", 0), 0, 2**31))


def _amount(name: str, stored: dict[str, Any]) -> float:
    value = stored.get(name)
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= 99:
        raise SpadesError(f"{name} must be a number from -99 to 99, not {quote(value)}")
    return value
