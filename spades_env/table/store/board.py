"""The daily deal's board: first tries that were played on the server, and par."""

from dataclasses import dataclass

from spades_env.table.match import Match, level_of
from spades_env.table.store.database import Database


@dataclass(frozen=True)
class FirstTry:
    player: int
    name: str  # empty if the player has chosen none
    ours: int
    theirs: int
    is_finished: bool


def add_first_try(database: Database, player: int, match: Match) -> None:
    """Put a match that has ended, or been given up, on the board, unless a try is there."""
    if match.is_for_board:
        row = [player, match.game.seed, level_of(match.opponent), *match.scores, match.game.over]
        database.execute("INSERT OR IGNORE INTO daily_board VALUES (?, ?, ?, ?, ?, ?)", row)


class BoardStore:
    """The board of the one deal that `seed` makes."""

    def __init__(self, database: Database, seed: int) -> None:
        self._database, self._seed = database, seed

    def tries_by_level(self) -> dict[str, int]:
        sql = "SELECT level, count(*) FROM daily_board WHERE seed = ? GROUP BY level"
        return dict(self._database.execute(sql, [self._seed]))

    def level_of(self, player: int) -> str | None:
        sql = "SELECT level FROM daily_board WHERE player = ? AND seed = ?"
        rows = self._database.execute(sql, [player, self._seed])
        return rows[0][0] if rows else None

    def tries(self, level: str) -> list[FirstTry]:
        """Finished ones first, and then by their margin. Of equal ones, the earlier is first."""
        rows = self._database.execute(
            "SELECT player, coalesce(name, ''), ours, theirs, is_finished FROM daily_board "
            "LEFT JOIN accounts USING (player) WHERE seed = ? AND level = ? "
            "ORDER BY is_finished DESC, ours - theirs DESC, daily_board.rowid",
            [self._seed, level],
        )
        return [FirstTry(*row) for row in rows]

    def par(self, level: str) -> tuple[int, int] | None:
        sql = "SELECT ours, theirs FROM daily_pars WHERE seed = ? AND level = ?"
        rows = self._database.execute(sql, [self._seed, level])
        return rows[0] if rows else None

    def set_par(self, level: str, scores: tuple[int, int]) -> None:
        row = [self._seed, level, *scores]
        self._database.execute("INSERT OR IGNORE INTO daily_pars VALUES (?, ?, ?, ?)", row)
