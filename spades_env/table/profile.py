"""What a player brings to every match: their stored state, their options, and the agents in use."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, Self

import platformdirs

from spades_env.agents.base import AgentError
from spades_env.agents.names import runs_code
from spades_env.errors import SpadesError, quote
from spades_env.migrations.table_files import import_pending_files, import_table_files
from spades_env.rules import FIELDS
from spades_env.table.agent_pool import AgentPool
from spades_env.table.match import Match
from spades_env.table.options import AGENT_OPTIONS, SAME, Preferences
from spades_env.table.store.career import CareerStore
from spades_env.table.store.database import (
    CreatedFor,
    DamagedRowError,
    Database,
    Notices,
    StorageError,
)
from spades_env.table.store.logbook import Logbook
from spades_env.table.store.matches import MatchStore
from spades_env.table.store.players import LOCAL_PLAYER, FriendsTableStore, PlayerStore
from spades_env.table.store.puzzle_book import PuzzleBook
from spades_env.table.store.site import SiteStore

DATABASE_NAME = "spades.sqlite3"
PRIVATE_ERRORS = (AgentError, StorageError)  # their words may hold the player's paths and commands


def home_folder() -> Path:
    named = os.environ.get("SPADES_HOME") or platformdirs.user_data_dir("spades-env", False)
    return Path(named).expanduser()


class Profile:
    """The local player. One profile serves every table in the process, and threads may share it.

    It keeps no copy of anything that is stored, so it sees what other processes change.

    Args:
        flags: Options from the command line, by name. They hold for this run and are never stored.
        folder: The table's folder; by default, `home_folder()`.

    Attributes:
        is_served: Whether the player moves on a web server. Only then is a daily deal on the board.
        is_public: Whether that server is a public site, which has daily deals of its own.
    """

    is_served = is_public = False

    def __init__(self, flags: dict[str, str] | None = None, folder: Path | None = None) -> None:
        self.flags, self.folder = dict(flags or {}), folder or home_folder()
        self._overrides = dict(self.flags)  # options that hold for this run only
        self.agents, self.notices = AgentPool(self.flags.values()), Notices()
        for option, value in self.flags.items():
            Preferences().changed(option, value)  # a mistyped flag is refused before any import
        self.database = Database(self.folder / DATABASE_NAME, self.notices, _populate)
        self.site = SiteStore(self.database)
        self._open_stores(LOCAL_PLAYER, self.folder / "records")
        try:
            self.careers.read(), self.player.preferences()  # nothing works without these
        except DamagedRowError as error:
            self.database.replace_damaged_file(error)
        import_pending_files(self.database)

    def _open_stores(self, player: int, records: Path | None) -> None:
        self.id, self.is_deleted = player, False
        self.player = PlayerStore(self.database, player)
        self.matches = MatchStore(self.database, player, records)
        self.careers = CareerStore(self.database, player)
        self.logbook = Logbook(self.database, player)
        self.puzzles = PuzzleBook(self.database, player)
        self.friends_tables = FriendsTableStore(self.database, player)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.retry_unsaved()
        self.database.close()

    @property
    def is_host(self) -> bool:
        return self.id == LOCAL_PLAYER

    @property
    def has_unsaved(self) -> bool:
        return self.matches.has_unsaved or self.friends_tables.has_unsaved

    def report(self, consequence: str, error: Exception) -> None:
        """Give notice of what an error means for the player, and of its cause."""
        self.notices.add(f"{consequence}: {error}.")

    def daily_seed(self, day: str) -> int:
        if self.is_public:
            return self.site.daily_seed(day)
        return int.from_bytes(sha256(f"spades daily {day}".encode()).digest()[:6])

    def make_room_for(self, match: Match) -> None:
        """Raise `SpadesError` if no further match may be stored. The local player has no limit."""

    def retry_unsaved(self) -> None:
        """Write whatever a full disk kept from being written."""
        self.matches.retry_unsaved()
        self.friends_tables.retry_unsaved()

    @property
    def preferences(self) -> Preferences:
        """The options in force: the stored ones, with this run's flags on top."""
        try:
            preferences = self.player.preferences()
        except SpadesError as error:
            self.report("The default options are in force", error)
            preferences = Preferences()
        for option, value in self._overrides.copy().items():
            with suppress(SpadesError):  # a rule that no longer fits the others
                preferences = preferences.changed(option, value)
        return preferences

    def set_option(self, option: str, value: str, agents: AgentPool) -> None:
        """Store one option. It takes the place of a flag for the same option."""
        self.check_option(option, value, agents)
        is_stored = not runs_code(value)  # a program has to be named again on every run
        if is_stored:
            try:
                self.player.set_option(option, value)
            except SpadesError as error:
                self.report(f"The new {option} holds only until you quit", error)
                is_stored = False
        for replaced in (option, *FIELDS) if option == "preset" else (option,):
            self._overrides.pop(replaced, None)
        # `--rules` hides every stored rule, so a rule that is set later has to go on top of it.
        if not is_stored or (option in FIELDS and "preset" in self._overrides):
            self._overrides[option] = value

    def suggest_options(self, values: dict[str, str]) -> None:
        """Store those of these options that the player has left at their defaults."""
        with suppress(SpadesError):  # the defaults are playable too
            chosen = self.player.preferences().changes()
            for option in values.keys() - chosen.keys():
                self.player.set_option(option, values[option])

    def check_option(self, option: str, value: str, agents: AgentPool) -> None:
        """Raise `SpadesError` unless the value fits the other options, and an agent loads."""
        changed = self.preferences.changed(option, value)
        if option in AGENT_OPTIONS and (option, changed.value(option)) != ("partner", SAME):
            agent = agents.agent(changed.value(option))
            if option == "coach":
                agents.judge(changed.coach)
            if option == "partner" and agent.name_at(0) != agent.name_at(2):
                raise SpadesError(f"the partner is one player, and {quote(value)} names two")


class MatchLimits(NamedTuple):
    """How many matches a public site stores."""

    a_player: int  # of those played alone, and as many again of those with friends
    in_all: int


class VisitorProfile(Profile):
    """A player at a public site. They share the host's database, and nothing else of the host's.

    Args:
        host: The local player.
        player: The visitor's id.
        agents: What visitors may seat.
        limits: How many matches may be stored.
    """

    is_served = is_public = True

    def __init__(self, host: Profile, player: int, agents: AgentPool, limits: MatchLimits) -> None:
        # `Profile.__init__` is not called, because it would open the database again.
        self.flags, self._overrides = {}, {}
        self.agents, self.notices = agents, Notices()
        self.folder, self.database, self.site = host.folder, host.database, host.site
        self._host, self._limits = host, limits
        self._open_stores(player, None)

    def report(self, consequence: str, error: Exception) -> None:
        if isinstance(error, PRIVATE_ERRORS):
            self.database.notices.add(f"A visitor met an error: {error}.")
            self.notices.add(f"{consequence}.")
        else:
            super().report(consequence, error)

    def make_room_for(self, match: Match) -> None:
        self.matches.drop_unplayed()
        with_friends = match.info.mode == "friends"
        if (count := self.matches.count(with_friends=with_friends)) >= self._limits.a_player:
            raise SpadesError(
                f"your tables have had {count:,} matches, which is the limit: let a friend open one"
                if with_friends
                else f"you have {count:,} matches, the limit: delete some under Past matches"
            )
        if self.site.count_matches() >= self._limits.in_all:
            raise SpadesError("this site has no room for a new match: please tell its host")

    def delete(self) -> None:
        changed = self.site.delete_visitor(self.id)
        self.is_deleted = True
        for match in changed:
            try:
                self._host.matches.rewrite_record(match)
            except SpadesError as error:
                self._host.notices.add(f"A record still has a deleted player's name: {error}.")


def _populate(database: Database, reason: CreatedFor) -> None:
    player, careers = PlayerStore(database, LOCAL_PLAYER), CareerStore(database, LOCAL_PLAYER)
    player.create()
    SiteStore(database).restore_lost_players()
    # Rows that were copied from a damaged file may be damaged themselves.
    try:
        player.preferences()
    except DamagedRowError:
        player.set_preferences(Preferences())
    try:
        careers.read()
        has_career = careers.exists()  # a row that is not even JSON could not be copied
    except DamagedRowError:
        has_career = False
    if not has_career:
        careers.forget()
    if reason != "newer file":  # a newer release has imported the old files long ago
        import_table_files(database, is_first_start=reason == "first start")
