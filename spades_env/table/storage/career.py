"""What lasts from match to match: the career, the statistics and the daily results.

The file remembers how many hands of each match it has counted. So counting is safe to repeat,
after a crash, a full disk or an undo, and every hand counts once, as it was first finished.
"""

from collections import Counter
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from spades_env.errors import SpadesError, items, quote, whole_number
from spades_env.record import check_keys
from spades_env.scorecard import HandResult
from spades_env.table.seats import LEVELS, YOU, level_of
from spades_env.table.storage.home import Home, read_document, write_document
from spades_env.table.storage.saves import Save, check_day

LIVES = 3
WIN_BONUS = 200
OTHER = "other"  # the level of any agent outside LEVELS

_FORMAT = "spades-career"
_CLOSED = -1  # in place of a number of hands: the match's result is in
_REMEMBERED = 3000  # matches and daily results, which keeps the file within its limit
_LOCK_WAIT = 5
_HUGE = 10**15
_TOTALS = (
    "hands", "bids", "bids_exact", "bids_under", "bids_over", "contracts", "sets",
    "their_contracts", "their_sets", "bags", "bag_penalties",
    "nils", "nils_made", "blind_nils", "blind_nils_made", "partner_nils", "partner_nils_made",
)  # fmt: skip


@dataclass
class Career:
    points: int = 0
    lives: int = LIVES
    last_run: int | None = None
    best_run: int | None = None
    totals: dict[str, int] = field(default_factory=dict)
    levels: dict[str, list[int]] = field(default_factory=dict)  # matches won and lost
    daily: dict[str, list[int]] = field(default_factory=dict)  # final scores, by day
    counted: dict[str, int] = field(default_factory=dict)  # hands, by match id

    def count(self, save: Save) -> None:
        """Add whatever has happened in a match since it was last counted."""
        game, ticket = save.game, save.ticket
        counted = self.counted.pop(ticket.id, 0)
        if counted != _CLOSED:
            level = level_of(save.players[YOU + 1]) or OTHER
            factor = LEVELS.get(level, 0) if ticket.mode == "career" else 0
            for result in game.history[counted:]:
                self.totals = dict(Counter(self.totals) + _hand_totals(result))
                self.points += factor * result.points[YOU]
            if game.winner is not None:
                self.levels.setdefault(level, [0, 0])[game.winner] += 1
                if ticket.mode == "career":
                    self._end_match(game.winner == YOU, factor)
            if game.over and ticket.mode == "daily":
                self.daily.setdefault(ticket.day, game.scores)
            counted = _CLOSED if game.over else max(counted, len(game.history))
        self.counted[ticket.id] = counted
        self.counted = dict(list(self.counted.items())[-_REMEMBERED:])
        self.daily = dict(sorted(self.daily.items())[-_REMEMBERED:])

    def _end_match(self, won: bool, factor: int) -> None:
        self.points += WIN_BONUS * factor * won
        self.lives = min(self.lives + (1 if won else -1), LIVES)
        if not self.lives:
            best = self.points if self.best_run is None else max(self.best_run, self.points)
            self.last_run, self.best_run = self.points, best
            self.points, self.lives = 0, LIVES


def _hand_totals(result: HandResult) -> Counter[str]:
    (ours, theirs), bid, tricks = result.sides, result.bids[YOU], result.tricks[YOU]
    totals = Counter(hands=1, bags=ours.new_bags, bag_penalties=-ours.bag_points // 100)
    totals.update(contracts=int(ours.contract > 0), sets=int(ours.was_set))
    totals.update(their_contracts=int(theirs.contract > 0), their_sets=int(theirs.was_set))
    if bid:
        outcome = "exact" if tricks == bid else "under" if bid < tricks else "over"
        totals.update(["bids", f"bids_{outcome}"])
    own_kind = "blind_nils" if result.blind[YOU] else "nils"
    for seat, kind in ((YOU, own_kind), (YOU + 2, "partner_nils")):
        if result.bids[seat] == 0:
            totals.update({kind: 1, f"{kind}_made": int(not result.tricks[seat])})
    return totals


def _entries(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise SpadesError(f"{name} must be a JSON object, not {quote(value)}")
    return value


def _pair(name: str, value: object, low: int) -> list[int]:
    return [whole_number(name, number, low, _HUGE) for number in items(name, value, 2)]


def _checked(stored: dict[str, Any]) -> Career:
    career = Career(**stored)
    whole_number("points", career.points, -_HUGE, _HUGE)
    whole_number("lives", career.lives, 1, LIVES)
    for name in ("last_run", "best_run"):
        if getattr(career, name) is not None:
            whole_number(name, getattr(career, name), -_HUGE, _HUGE)
    for name, total in check_keys(career.totals, _TOTALS).items():
        whole_number(name, total, 0, _HUGE)
    for level, results in check_keys(career.levels, (*LEVELS, OTHER)).items():
        _pair(level, results, 0)
    for day, scores in _entries("daily", career.daily).items():
        _pair(check_day(day), scores, -_HUGE)
    for hands in _entries("counted", career.counted).values():
        whole_number("counted", hands, _CLOSED, _HUGE)
    return career


def read_career(path: Path) -> Career:
    return read_document(path, _FORMAT, [entry.name for entry in fields(Career)], _checked)


def update_career(home: Home, save: Save | None = None) -> Career:
    """The career on disk, with `save` counted in. Other tables wait their turn."""
    path = home.folder / "career.json"
    lock = FileLock(path.with_suffix(".lock"), timeout=_LOCK_WAIT)
    try:
        lock.acquire()
    except Timeout:
        raise SpadesError(f"another table is holding {path}") from None
    except (OSError, NotImplementedError):
        pass  # a folder that takes no lock can still be read
    try:
        career = home.load(path, read_career) or Career()
        if save:
            career.count(save)
            write_document(path, _FORMAT, asdict(career))
        return career
    finally:
        lock.release()
