"""What concerns all of a site's players: finding, adding and deleting them, and its secret."""

import hmac
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from secrets import randbits, token_hex

from spades_env.errors import SpadesError
from spades_env.table.match import Match, Occupant, today
from spades_env.table.store.database import Database, StorageError
from spades_env.table.store.matches import decode_match, encode_match
from spades_env.table.store.players import (
    LOCAL_PLAYER,
    FriendsTableStore,
    Seating,
    digest,
    player_key,
)

_FORMER_PLAYER = Occupant("A former player", is_person=True)
_ID_BITS = 52  # ids are random, so that a deleted player's is never given to another
_CLEARED_AT_ONCE = 500  # so that clearing never holds up a move for long


class SiteStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    # The secret

    @cached_property
    def _secret(self) -> bytes:
        self._database.execute("INSERT OR IGNORE INTO site_secret VALUES (1, ?)", [token_hex(32)])
        return self._database.execute("SELECT secret FROM site_secret")[0][0].encode()

    def _keyed_hash(self, text: str) -> bytes:
        return hmac.digest(self._secret, text.encode(errors="surrogatepass"), "sha256")

    def daily_seed(self, day: str) -> int:
        return int.from_bytes(self._keyed_hash(f"daily {day}")[:8]) >> 1

    def alias(self, kind: str, original: object = "") -> str:
        """Twelve hex digits that always stand for `original`, and do not give it away."""
        return self._keyed_hash(f"{kind} {original}")[:6].hex()

    def pseudonym(self, player: int) -> str:
        return f"person-{self.alias('player', player)}"

    # Finding and counting

    def find_visitor(self, token: str) -> int | None:
        sql = "SELECT id FROM players WHERE token = ? AND id != ?"
        rows = self._database.execute(sql, [digest(token), LOCAL_PLAYER])
        return rows[0][0] if rows else None

    def owner_of_table(self, token: str) -> int | None:
        rows = self._database.execute("SELECT player FROM friends_tables WHERE token = ?", [token])
        return rows[0][0] if rows else None

    def tables_joined(self, player: int) -> dict[str, Seating]:
        """By their tokens, other people's tables at which a player has a seat."""
        return {
            token: seating
            for owner, token, seating in self._tables_that_may_name(player)
            if owner != player and any(each and each.player == player for each in seating.guests)
        }

    def _tables_that_may_name(self, player: int) -> Iterator[tuple[int, str, Seating]]:
        sql = (
            "SELECT player, token FROM friends_tables WHERE instr(seating, ?) OR instr(seating, ?)"
        )
        texts = f'"player": {player},', f'"{player_key(player)}"'
        for owner, token in self._database.execute(sql, texts):
            if seating := FriendsTableStore(self._database, owner).find(token):
                yield owner, token, seating

    def consenting_players(self) -> set[int]:
        rows = self._database.execute("SELECT player FROM accounts WHERE consents")
        return {player for (player,) in rows}

    def named_players(self) -> set[int]:
        """Those who have ever had a name on the daily board."""
        rows = self._database.execute("SELECT player FROM accounts WHERE was_named")
        return {player for (player,) in rows}

    def owners_of_matches_with(self, players: Collection[int]) -> list[int]:
        """Those players, and whoever owns a match with friends in which one of them has sat."""
        rows = self._database.execute(
            "SELECT DISTINCT participants.player, matches.player FROM participants "
            "JOIN matches ON matches.id = participants.match"
        )
        return sorted({*players, *(owner for player, owner in rows if player in players)})

    def count_visitors(self) -> int:
        return self._database.execute("SELECT count(*) - 1 FROM players")[0][0]

    def count_tables(self) -> int:
        return self._database.execute("SELECT count(*) FROM friends_tables")[0][0]

    def count_matches(self) -> int:
        deleted = "SELECT count(*) FROM matches INDEXED BY deleted WHERE mode = 'deleted'"
        return self._database.execute(f"SELECT (SELECT count(*) FROM matches) - ({deleted})")[0][0]

    def matches_joined(self, player: int) -> Iterator[tuple[int, Match]]:
        """The matches with friends in which a player has sat, each after its owner's id."""
        joined = self._database.execute("SELECT match FROM participants WHERE player = ?", [player])
        sql = "SELECT player, details, actions, revision FROM matches WHERE id = ?"
        for match_id in joined:
            for owner, *columns in self._database.execute(sql, match_id):
                with suppress(SpadesError):  # it is damaged, which is reported to the host
                    yield owner, decode_match(*columns)

    # Adding and deleting

    def add_visitor(self, token: str) -> int:
        player = LOCAL_PLAYER + 1 + randbits(_ID_BITS)
        with self._database.transaction():
            self._database.execute("INSERT INTO players VALUES (?, ?)", [player, digest(token)])
            sql = "INSERT INTO accounts (player, last_seen) VALUES (?, ?)"
            self._database.execute(sql, [player, today()])
        return player

    def note_visit(self, player: int) -> None:
        with suppress(StorageError):  # a full disk must not keep a player out
            sql = "UPDATE accounts SET last_seen = ?2 WHERE player = ?1 AND last_seen != ?2"
            self._database.execute(sql, [player, today()])

    def delete_visitor(self, player: int) -> list[Match]:
        """Delete all of their rows, and take their name off other people's tables and matches.

        Returns those matches, as they now are.
        """
        with self._database.transaction():
            self._database.require_file()
            changed = self._delete(player)
        with suppress(StorageError):  # otherwise the log would hold old pages until it is reused
            self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return changed

    def clear_away(self, seen_before: str, used_before: str, online: Collection[int]) -> None:
        """Delete what visitors have left behind.

        Args:
            seen_before: A date. A visitor who never moved, and has not come since then, is deleted.
            used_before: A date. A visitor's table that has not been used since then is closed.
            online: The players who have a page or a table open. Nothing of theirs is touched.
        """
        is_offline = f"player NOT IN ({', '.join(map(str, [LOCAL_PLAYER, *online]))})"
        with self._database.transaction():
            self._database.execute(
                f"DELETE FROM friends_tables WHERE {is_offline} AND json_valid(seating) "
                "AND json_extract(seating, '$.last_used') < ?",
                [used_before],
            )
            # These rows only stop an open page from storing the match again.
            self._database.execute(f"DELETE FROM matches WHERE mode = 'deleted' AND {is_offline}")
        for (player,) in self._database.execute(
            f"SELECT player FROM accounts WHERE NOT has_moved AND last_seen < ? AND {is_offline} "
            "AND player NOT IN (SELECT player FROM friends_tables) LIMIT ?",
            [seen_before, _CLEARED_AT_ONCE],
        ):
            with self._database.transaction():
                self._delete(player)

    def restore_lost_players(self) -> None:
        """After damage, give every row a player again, so that the rest can be kept."""
        for table in self._tables_by_player():
            self._database.execute(
                f"INSERT OR IGNORE INTO players SELECT DISTINCT player, hex(randomblob(32)) "
                f"FROM {table}"
            )

    def _delete(self, player: int) -> list[Match]:
        def nameless(occupant: Occupant) -> Occupant:
            return _FORMER_PLAYER if occupant.player == player else occupant

        self._leave_tables(player)
        joined = self.matches_joined(player)
        changed = [match.renamed(nameless) for owner, match in joined if owner != player]
        for match in changed:
            sql = "UPDATE matches SET details = ?, revision = revision + 1 WHERE id = ?"
            self._database.execute(sql, [encode_match(match)[0], match.info.id])
        self._database.execute(
            "DELETE FROM participants WHERE match IN (SELECT id FROM matches WHERE player = ?)",
            [player],
        )
        for table in self._tables_by_player():
            self._database.execute(f"DELETE FROM {table} WHERE player = ?", [player])
        self._database.execute("DELETE FROM players WHERE id = ?", [player])
        return changed

    def _leave_tables(self, player: int) -> None:
        for owner, token, seating in self._tables_that_may_name(player):
            guests = tuple(g if g and g.player != player else None for g in seating.guests)
            removed, departed = (
                tuple(key for key in keys if key != player_key(player))
                for keys in (seating.removed, seating.departed)
            )
            left = replace(seating, guests=guests, removed=removed, departed=departed)
            FriendsTableStore(self._database, owner).save_or_raise(token, left)

    def _tables_by_player(self) -> list[str]:
        """Read from the schema, so that a table which is added later cannot be forgotten."""
        rows = self._database.execute(
            "SELECT name FROM sqlite_master JOIN pragma_foreign_key_list(name) AS reference "
            "WHERE type = 'table' AND reference.\"table\" = 'players'"
        )
        return [name for (name,) in rows]
