"""What lasts from match to match: the career, the statistics and the daily results.

The file remembers how many hands of each match it has counted. So counting is safe to repeat,
after a crash, a full disk or an undo, and every hand counts once, as it was first finished.
"""

from collections import Counter
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from spades_env.errors import items, whole_number
from spades_env.record import check_keys
from spades_env.scorecard import HandResult
from spades_env.table.seats import LEVELS, level_of
from spades_env.table.storage.home import Document, Home, entries, taking_turns
from spades_env.table.storage.saves import Save, check_day

LIVES = 3
WIN_BONUS = 200
OTHER = "other"  # the level of any agent outside LEVELS

_CLOSED = -1  # in place of a number of hands: the match's result is in
_REMEMBERED = 3000  # matches and daily results, which keeps the file within its limit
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
        game, ticket, side = save.game, save.ticket, save.seat % 2
        counted = self.counted.pop(ticket.id, 0)
        if counted != _CLOSED:
            level = level_of(save.opponent) or OTHER
            factor = LEVELS.get(level, 0) if ticket.mode == "career" else 0
            for result in game.history[counted:]:
                self.totals = dict(Counter(self.totals) + _hand_totals(result, save.seat))
                self.points += factor * result.points[side]
            if game.winner is not None:
                self.levels.setdefault(level, [0, 0])[game.winner != side] += 1
                if ticket.mode == "career":
                    self._end_match(game.winner == side, factor)
            if game.over and ticket.mode == "daily":
                self.daily.setdefault(ticket.day, save.scores)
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


_FILE = Document("spades-career", 1, [entry.name for entry in fields(Career)])


def _hand_totals(result: HandResult, you: int) -> Counter[str]:
    ours, theirs = result.sides[you % 2], result.sides[1 - you % 2]
    bid, tricks = result.bids[you], result.tricks[you]
    totals = Counter(hands=1, bags=ours.new_bags, bag_penalties=ours.bag_penalties)
    totals.update(contracts=int(ours.contract > 0), sets=int(ours.was_set))
    totals.update(their_contracts=int(theirs.contract > 0), their_sets=int(theirs.was_set))
    if bid:
        outcome = "exact" if tricks == bid else "under" if bid < tricks else "over"
        totals.update(["bids", f"bids_{outcome}"])
    own_kind = "blind_nils" if result.blind[you] else "nils"
    for seat, kind in ((you, own_kind), (you ^ 2, "partner_nils")):
        if result.bids[seat] == 0:
            totals.update({kind: 1, f"{kind}_made": int(not result.tricks[seat])})
    return totals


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
    for day, scores in entries("daily", career.daily).items():
        _pair(check_day(day), scores, -_HUGE)
    for hands in entries("counted", career.counted).values():
        whole_number("counted", hands, _CLOSED, _HUGE)
    return career


def read_career(path: Path) -> Career:
    return _FILE.read(path, _checked)


def update_career(home: Home, save: Save | None = None) -> Career:
    """The career on disk, with `save` counted in."""
    path = home.folder / "career.json"
    with taking_turns(path):
        career = home.load(path, read_career) or Career()
        if save:
            career.count(save)
            _FILE.write(path, asdict(career))
        return career
