"""What the coach has made of a player's past hands: what they lost, and by which techniques."""

import json
from dataclasses import astuple, dataclass

from spades_env.table.store.database import Database


@dataclass(frozen=True)
class HandTotals:
    """Sums over judged hands. Losses and luck are in chance of winning the match."""

    hands: int
    bids: int
    bid_loss: float
    cards: int
    card_loss: float
    luck: float


@dataclass(frozen=True)
class TechniqueUse:
    """A move for which the coach named a technique."""

    day: str
    technique: str
    is_missed: bool
    cost: float  # in the chance of winning the match


class Logbook:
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

    def add_technique_use(self, coach: str, origin: str, move: int, use: TechniqueUse) -> None:
        self._database.execute(
            "INSERT OR IGNORE INTO technique_uses VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [self._player, json.dumps(coach), origin, move, *astuple(use)],
        )

    def technique_uses(self, coach: str | None = None) -> list[TechniqueUse]:
        """In the order played, as one coach judged them or as all did."""
        rows = self._database.execute(
            "SELECT use.day, technique, is_missed, cost FROM technique_uses AS use "
            "LEFT JOIN matches ON matches.id = origin "
            "WHERE use.player = ?1 AND (?2 IS NULL OR coach = ?2) ORDER BY use.day, recency, move",
            [self._player, coach and json.dumps(coach)],
        )
        return [TechniqueUse(day, name, bool(missed), cost) for day, name, missed, cost in rows]
