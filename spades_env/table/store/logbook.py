"""What the coach has made of a player's past hands: the chance that each lost, and the puzzles."""

import json
from dataclasses import astuple, dataclass

from spades_env.errors import SpadesError
from spades_env.table.match import Match
from spades_env.table.store.database import Database
from spades_env.table.store.matches import decode_match, encode_match


@dataclass(frozen=True)
class HandTotals:
    """Sums over judged hands. Losses and luck are in chance of winning the match."""

    hands: int
    bids: int
    bid_loss: float
    cards: int
    card_loss: float
    luck: float


class Logbook:
    """A puzzle is a `Match` whose last action is the mistake."""

    def __init__(self, database: Database, player: int) -> None:
        self._database, self._player = database, player

    def add_hand(self, coach: str, origin: str, hand: int, day: str, totals: HandTotals) -> None:
        """A hand that this coach has already judged stays as it was judged first."""
        self._database.execute(
            "INSERT OR IGNORE INTO judged_hands VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [self._player, json.dumps(coach), origin, hand, day, *astuple(totals)[1:]],
        )

    def judged_hands(self, coach: str, origin: str) -> set[int]:
        rows = self._database.execute(
            "SELECT hand FROM judged_hands WHERE player = ? AND coach = ? AND origin = ?",
            [self._player, json.dumps(coach), origin],
        )
        return {hand for (hand,) in rows}

    def totals_by_day(self, coach: str) -> dict[str, HandTotals]:
        """Oldest day first."""
        rows = self._database.execute(
            "SELECT day, count(*), sum(bids), sum(bid_loss), sum(cards), sum(card_loss), sum(luck) "
            "FROM judged_hands WHERE player = ? AND coach = ? GROUP BY day ORDER BY day",
            [self._player, json.dumps(coach)],
        )
        return {day: HandTotals(*sums) for day, *sums in rows}

    def all_hands(self) -> list[dict[str, object]]:
        """Ready for JSON, with hands counted from 1 as in a record."""
        keys = ("match", "hand", "day", "bids", "bid_loss", "cards", "card_loss", "luck")
        rows = self._database.execute(
            "SELECT origin, hand + 1, day, bids, bid_loss, cards, card_loss, luck "
            "FROM judged_hands WHERE player = ? ORDER BY day",
            [self._player],
        )
        return [dict(zip(keys, row, strict=True)) for row in rows]

    def all_puzzles(self) -> list[dict[str, object]]:
        """Ready for JSON. A puzzle's own copy of its match is left out, as it holds the seed."""
        sql = "SELECT origin, move, cost, is_solved FROM puzzles WHERE player = ?"
        return [
            {"match": match, "move": move, "cost": cost, "solved": bool(is_solved)}
            for match, move, cost, is_solved in self._database.execute(sql, [self._player])
        ]

    def add_puzzle(self, puzzle: Match, cost: float, shown: int = 0) -> None:
        self._database.execute(
            "INSERT OR IGNORE INTO puzzles (player, origin, move, details, actions, cost, shown) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            [*self._key(puzzle), *encode_match(puzzle), cost, shown],
        )

    def puzzles_waiting(self) -> int:
        sql = "SELECT count(*) FROM puzzles WHERE player = ? AND NOT is_solved"
        return self._database.execute(sql, [self._player])[0][0]

    def next_puzzle(self) -> Match:
        """The costliest of the puzzles that have been shown least. It goes to the back."""
        rows = self._database.execute(
            "UPDATE puzzles SET shown = shown + 1 WHERE rowid = (SELECT rowid FROM puzzles "
            "WHERE player = ? AND NOT is_solved ORDER BY shown, cost DESC LIMIT 1) "
            "RETURNING details, actions",
            [self._player],
        )
        if not rows:
            raise SpadesError(
                "there is no puzzle waiting: they come from costly moves in your matches"
            )
        return decode_match(*rows[0])

    def mark_solved(self, puzzle: Match) -> None:
        self._database.execute(
            "UPDATE puzzles SET is_solved = 1 WHERE player = ? AND origin = ? AND move = ?",
            self._key(puzzle),
        )

    def _key(self, puzzle: Match) -> tuple[int, str, int]:
        return self._player, puzzle.info.origin, len(puzzle.game.actions) - 1
