"""What lasts from match to match: the career, the statistics and the daily results."""

import json
from collections import Counter
from dataclasses import asdict, astuple, dataclass, field
from typing import Annotated

from pydantic import Field

from spades_env.errors import SpadesError
from spades_env.files import json_object
from spades_env.position import HandResult
from spades_env.table.match import COUNTED_MODES, LEVELS, Match, level_of
from spades_env.table.rating import RatedMatch, Rating
from spades_env.table.store.database import DamagedRowError, Database
from spades_env.validation import Int, validate

LIVES = 3
WIN_BONUS = 200
OTHER = "other"  # the level of any agent outside LEVELS

Count = Annotated[Int, Field(ge=0, le=10**15)]
Points = Annotated[Int, Field(ge=-(10**15), le=10**15)]


@dataclass
class Career:
    """The current run, and totals, which are as quick to read after any history.

    A run lasts until its last life is lost. `last_run` and `best_run` are final points.
    """

    points: Points = 0
    lives: Annotated[Int, Field(ge=1, le=LIVES)] = LIVES
    last_run: Points | None = None
    best_run: Points | None = None
    totals: dict[str, Count] = field(default_factory=dict)  # the keys of `_hand_totals`
    levels: dict[str, tuple[Count, Count]] = field(default_factory=dict)  # matches won and lost

    def add_hand(self, match: Match, result: HandResult) -> None:
        self.totals = dict(Counter(self.totals) + _hand_totals(result, match.seat))
        self.points += _multiplier(match) * result.points[match.seat % 2]

    def add_result(self, match: Match, won: bool) -> None:
        level = level_of(match.opponent) or OTHER
        wins, losses = self.levels.get(level, (0, 0))
        self.levels[level] = (wins + 1, losses) if won else (wins, losses + 1)
        if match.info.mode != "career":
            return
        self.points += WIN_BONUS * _multiplier(match) if won else 0
        self.lives = min(self.lives + (1 if won else -1), LIVES)
        if self.lives == 0:
            self.best_run = (
                self.points if self.best_run is None else max(self.best_run, self.points)
            )
            self.last_run, self.points, self.lives = self.points, 0, LIVES


class CareerStore:
    def __init__(self, database: Database, player: int) -> None:
        self._database, self._player = database, player

    def read(self) -> Career:
        rows = self._database.execute("SELECT career FROM careers WHERE player = ?", [self._player])
        try:
            return validate(Career, json_object(rows[0][0])) if rows else Career()
        except SpadesError as error:
            raise DamagedRowError(f"the career cannot be read: {error}") from None

    def exists(self) -> bool:
        return bool(
            self._database.execute("SELECT 1 FROM careers WHERE player = ?", [self._player])
        )

    def write(self, career: Career) -> None:
        text = json.dumps(asdict(career))
        self._database.execute("REPLACE INTO careers VALUES (?, ?)", [self._player, text])

    def forget(self) -> None:
        """Delete the career and the list of what it has counted, so that it can be rebuilt."""
        for table in ("careers", "counted"):
            self._database.execute(f"DELETE FROM {table} WHERE player = ?", [self._player])

    def daily_results(self, newest: int = -1) -> dict[str, tuple[int, int]]:
        """The first try's scores, ours and theirs, on the latest days or all. Oldest first."""
        rows = self._database.execute(
            "SELECT day, ours, theirs FROM daily_results WHERE player = ? "
            "ORDER BY day DESC LIMIT ?",
            [self._player, newest],
        )
        return {day: (ours, theirs) for day, ours, theirs in reversed(rows)}

    def daily_result(self, day: str) -> tuple[int, int] | None:
        rows = self._database.execute(
            "SELECT ours, theirs FROM daily_results WHERE player = ? AND day = ?",
            [self._player, day],
        )
        return rows[0] if rows else None

    def add_daily_result(self, day: str, scores: tuple[int, int]) -> None:
        """A day that already has a result keeps it."""
        self._database.execute(
            "INSERT OR IGNORE INTO daily_results VALUES (?, ?, ?, ?)", [self._player, day, *scores]
        )

    def rated_matches(self) -> list[RatedMatch]:
        """Oldest first."""
        rows = self._database.execute(
            "SELECT day, partner, opponents, points, won FROM rated_matches WHERE player = ? "
            "ORDER BY rowid",
            [self._player],
        )
        return [RatedMatch(day, ours, theirs, n, bool(won)) for day, ours, theirs, n, won in rows]

    def is_rated(self, match: Match) -> bool:
        sql = "SELECT 1 FROM rated_matches WHERE player = ? AND origin = ?"
        return bool(self._database.execute(sql, [self._player, match.info.id]))

    def rating(self) -> Rating:
        return Rating.after(self.rated_matches())

    def _rate(self, match: Match, won: bool) -> None:
        """A match in which the player had any help is not rated. A claim is no help."""
        sql = "SELECT 1 FROM assistance WHERE player = ? AND match = ? AND kind != 'claim'"
        if self._database.execute(sql, [self._player, match.info.id]):
            return
        if rated := RatedMatch.of(match, won):
            self._database.execute(
                "INSERT OR IGNORE INTO rated_matches VALUES (?, ?, ?, ?, ?, ?, ?)",
                [self._player, match.info.origin, *astuple(rated)],
            )

    def count(self, match: Match) -> None:
        """Add whatever in a match has not been counted yet. Call it in the match's transaction.

        A hand therefore counts once, as it was first finished, whatever is undone or replayed.
        """
        game, origin = match.game, match.info.origin
        if match.info.mode not in COUNTED_MODES:
            return
        rows = self._database.execute(
            "SELECT hands, has_result FROM counted WHERE player = ? AND origin = ?",
            [self._player, origin],
        )
        hands, has_result = rows[0] if rows else (0, False)
        if has_result or (len(game.history) <= hands and not game.over):
            return
        career = self.read()
        for result in game.history[hands:]:
            career.add_hand(match, result)
        if game.over and (won := counts_as_won(match)) is not None:
            career.add_result(match, won)
            self._rate(match, won)
        if game.over and match.info.mode == "daily":
            self.add_daily_result(match.info.day, match.scores)
        self.write(career)
        self.mark_counted(origin, len(game.history), has_result=game.over)

    def count_as_given_up(self, match: Match) -> None:
        """Deleting an unfinished match must not save a life, or earn another first try."""
        if match.game.over or match.info.mode not in ("career", "daily"):
            return
        # An old file that is imported later may hold the same match, played further.
        self.mark_counted(match.info.origin, len(match.game.history), has_result=True)
        if match.info.mode == "career":
            career = self.read()
            career.add_result(match, won=False)
            self._rate(match, won=False)
            self.write(career)
        else:
            self.add_daily_result(match.info.day, match.scores)

    def mark_counted(self, origin: str, hands: int, *, has_result: bool) -> None:
        self._database.execute(
            "INSERT INTO counted VALUES (?1, ?2, ?3, ?4) ON CONFLICT (player, origin) "
            "DO UPDATE SET hands = max(hands, ?3), has_result = max(has_result, ?4)",
            [self._player, origin, hands, has_result],
        )


def counts_as_won(match: Match) -> bool | None:
    """For a finished match. One that stopped at its last hand has no result, and gives None.

    In a career it is lost by a side that is behind, or else a limit of one hand would risk no life.
    """
    if match.game.winner is not None:
        return match.game.winner == match.seat % 2
    ours, theirs = match.scores
    return False if match.info.mode == "career" and ours < theirs else None


def _multiplier(match: Match) -> int:
    """What the match's points are multiplied by in the career: 0 outside a career match."""
    return LEVELS.get(level_of(match.opponent) or OTHER, 0) if match.info.mode == "career" else 0


def _hand_totals(result: HandResult, you: int) -> Counter[str]:
    ours, theirs = result.sides[you % 2], result.sides[1 - you % 2]
    bid, tricks = result.bids[you], result.tricks[you]
    totals = Counter(hands=1, bags=ours.new_bags, bag_penalties=ours.bag_penalties)
    totals.update(contracts=int(ours.contract > 0), sets=int(ours.was_set))
    totals.update(their_contracts=int(theirs.contract > 0), their_sets=int(theirs.was_set))
    if bid:  # `bids_under` counts underbids, where the player took more than the bid
        outcome = "exact" if tricks == bid else "under" if bid < tricks else "over"
        totals.update(["bids", f"bids_{outcome}"])
    own_kind = "blind_nils" if result.blind[you] else "nils"
    for seat, kind in ((you, own_kind), (you ^ 2, "partner_nils")):
        if result.bids[seat] == 0:
            totals.update({kind: 1, f"{kind}_made": int(not result.tricks[seat])})
    return totals
