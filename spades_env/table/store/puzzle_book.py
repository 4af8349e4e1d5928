"""A player's puzzles: their own mistakes, and when each puzzle that they have tried comes back."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime

from fsrs import Card, Rating, Scheduler

from spades_env.table.match import Match, today
from spades_env.table.puzzle_set import ShippedPuzzle, shipped_puzzles
from spades_env.table.store.database import Database
from spades_env.table.store.matches import decode_match, encode_match

# With no steps of minutes, a puzzle never comes back on the day that it was tried.
_SCHEDULER = Scheduler(learning_steps=(), relearning_steps=(), enable_fuzzing=False)
_OWN = (
    "FROM puzzles LEFT JOIN puzzle_cards AS card ON card.player = puzzles.player "
    "AND puzzle = origin || '-' || move WHERE puzzles.player = ?1 "
    "AND (?2 IS NULL OR technique = ?2) AND coalesce(due, '') <= ?3"
)


@dataclass(frozen=True)
class OwnPuzzle:
    match: Match  # cut off after the mistake
    technique: str | None = None
    difficulty: int | None = None  # None for one from an earlier release

    @property
    def id(self) -> str:
        return f"{self.match.info.origin}-{len(self.match.game.actions) - 1}"


Puzzle = OwnPuzzle | ShippedPuzzle


class PuzzleBook:
    def __init__(self, database: Database, player: int) -> None:
        self._database, self._player = database, player

    def add(self, puzzle: OwnPuzzle, cost: float, shown: int = 0) -> None:
        match = puzzle.match
        self._database.execute(
            "INSERT OR IGNORE INTO puzzles (player, origin, move, details, actions, cost, shown) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                self._player,
                match.info.origin,
                len(match.game.actions) - 1,
                *encode_match(match),
                cost,
                shown,
            ],
        )
        self._add_card(puzzle)

    def waiting(self) -> int:
        """How many are new mistakes of the player's, or are due to come back."""
        own = self._database.execute(f"SELECT count(*) {_OWN}", [self._player, None, today()])
        return own[0][0] + len(self._due_shipped(None))

    def techniques(self) -> set[str]:
        """Those for which `next` has a puzzle."""
        rows = self._database.execute(
            "SELECT puzzle, technique, coalesce(due, '') <= ? FROM puzzle_cards WHERE player = ?",
            [today(), self._player],
        )
        seen = {key for key, *_ in rows}
        new = {each.technique for each in shipped_puzzles().values() if each.id not in seen}
        return new | {technique for _, technique, is_waiting in rows if is_waiting}

    def next(self, technique: str | None = None) -> Puzzle | None:
        """A waiting puzzle, the player's own first, or else a shipped one that is new to them."""
        rows = self._database.execute(
            f"SELECT puzzles.rowid, details, actions, technique, difficulty {_OWN} "
            "ORDER BY shown, cost DESC LIMIT 1",
            [self._player, technique, today()],
        )
        if not rows:
            return next(iter(self._due_shipped(technique)), None) or self._new_shipped(technique)
        row, details, actions, *labels = rows[0]
        # One that is left unanswered goes behind the others.
        self._database.execute("UPDATE puzzles SET shown = shown + 1 WHERE rowid = ?", [row])
        return OwnPuzzle(decode_match(details, actions), *labels)

    def record(self, puzzle: Puzzle, *, is_solved: bool) -> int:
        """Schedule a puzzle by its first try today, and return the days until it comes back."""
        now, key = datetime.now(UTC), [self._player, puzzle.id]
        with self._database.transaction():
            self._add_card(puzzle)
            sql = "SELECT memory FROM puzzle_cards WHERE player = ? AND puzzle = ?"
            ((memory,),) = self._database.execute(sql, key)
            card = Card.from_dict(json.loads(memory)) if memory else Card(card_id=0)
            success = Rating.Good if memory else Rating.Easy
            card, _ = _SCHEDULER.review_card(card, success if is_solved else Rating.Again, now)
            self._database.execute(
                "UPDATE puzzle_cards SET memory = ?3, due = ?4, tried = ?5, was_solved = ?6 "
                "WHERE player = ?1 AND puzzle = ?2",
                [
                    *key,
                    json.dumps(card.to_dict()),
                    card.due.date().isoformat(),
                    now.isoformat(),
                    is_solved,
                ],
            )
        return (card.due.date() - now.date()).days

    def as_json(self) -> dict[str, object]:
        """A puzzle's own copy of its match is left out, as it holds the seed."""
        own = self._database.execute(
            "SELECT origin, move, cost FROM puzzles WHERE player = ?", [self._player]
        )
        cards = self._database.execute(
            "SELECT puzzle, technique, due, was_solved FROM puzzle_cards WHERE player = ?",
            [self._player],
        )
        solved = {puzzle for puzzle, *_, was_solved in cards if was_solved}
        return {
            "puzzles": [
                {"match": match, "move": move, "cost": cost, "solved": f"{match}-{move}" in solved}
                for match, move, cost in own
            ],
            "puzzle_schedule": [
                {"puzzle": puzzle, "technique": technique, "due": due}
                for puzzle, technique, due, _ in cards
            ],
        }

    def _add_card(self, puzzle: Puzzle) -> None:
        self._database.execute(
            "INSERT OR IGNORE INTO puzzle_cards (player, puzzle, technique, difficulty) "
            "VALUES (?, ?, ?, ?)",
            [self._player, puzzle.id, puzzle.technique, puzzle.difficulty],
        )

    def _due_shipped(self, technique: str | None) -> list[ShippedPuzzle]:
        rows = self._database.execute(
            "SELECT puzzle FROM puzzle_cards WHERE player = ?1 AND (?2 IS NULL OR technique = ?2) "
            "AND due <= ?3 ORDER BY due",
            [self._player, technique, today()],
        )
        return [shipped_puzzles()[key] for (key,) in rows if key in shipped_puzzles()]

    def _new_shipped(self, technique: str | None) -> ShippedPuzzle | None:
        """A step harder than the last one tried if that was solved, and otherwise a step easier."""
        tried = self._database.execute(
            "SELECT puzzle, coalesce(difficulty, 0), was_solved FROM puzzle_cards "
            "WHERE player = ? AND tried IS NOT NULL ORDER BY tried",
            [self._player],
        )
        wanted = tried[-1][1] + (1 if tried[-1][2] else -1) if tried else 0
        seen = {key for key, *_ in tried}
        new = (
            puzzle
            for puzzle in shipped_puzzles().values()
            if puzzle.id not in seen and technique in (None, puzzle.technique)
        )
        return min(new, key=lambda puzzle: abs(puzzle.difficulty - wanted), default=None)
