"""What a player brings to every match: their stored state, their options, and the agents in use."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from threading import Event, RLock
from typing import Self

import platformdirs

from spades_env.agents.base import Agent, AgentError
from spades_env.agents.coach.judge import Judge
from spades_env.agents.names import load_agent, runs_code
from spades_env.errors import SpadesError, quote
from spades_env.migrations.table_files import import_pending_files, import_table_files
from spades_env.rules import FIELDS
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

DATABASE_NAME = "spades.sqlite3"
PRIVATE_ERRORS = (AgentError, StorageError)  # their words may hold the player's paths and commands


def home_folder() -> Path:
    named = os.environ.get("SPADES_HOME") or platformdirs.user_data_dir("spades-env", False)
    return Path(named).expanduser()


class AgentPool:
    """Agents and their judges by name, each loaded once. Threads may share it.

    Args:
        trusted: The names that the command line gave. No other name may run code.
        shared: Another pool, which loads every agent that runs no code of the user's.
        cancellable: Run Python bots on threads of their own, so that `stop_programs` frees whoever
            is waiting for one that hangs.
    """

    def __init__(
        self, trusted: Iterable[str], shared: "AgentPool | None" = None, cancellable: bool = False
    ) -> None:
        self._trusted, self._shared = set(trusted), shared
        self._cancel = Event() if cancellable else None
        self._agents: dict[str, Agent] = {}
        self._judges: dict[str, Judge] = {}
        self._lock = RLock()

    def for_one_table(self, cancellable: bool) -> "AgentPool":
        """A pool that starts its own outside programs, so that a stalled one holds up one table."""
        return AgentPool(self._trusted, self, cancellable)

    def agent(self, name: str) -> Agent:
        if self._shared and not runs_code(name):
            return self._shared.agent(name)
        with self._lock:
            if name not in self._agents:
                if runs_code(name) and name not in self._trusted:
                    raise AgentError(
                        f"{quote(name)} is a program, and runs only if you name it on the "
                        "command line"
                    )
                self._agents[name] = load_agent(name, cancel=self._cancel)
            return self._agents[name]

    def loads_on_first_use(self, name: str) -> bool:
        """Whether to leave a user's bot to the thread that asks for its move, as it may hang.

        The command line named it, so it has loaded once already. A model is not left, because the
        table has to say at once whether it was trained for the rules.
        """
        is_bot = name in self._trusted and runs_code(name) and "@" not in name
        return is_bot and self._cancel is not None

    def judge(self, name: str) -> Judge:
        if self._shared and not runs_code(name):
            return self._shared.judge(name)
        with self._lock:
            if name not in self._judges:
                self._judges[name] = Judge(self.agent(name))
            return self._judges[name]

    def stop_programs(self) -> bool:
        """Close the user's programs and Python bots, and return whether any was loaded.

        Each starts afresh when it is next needed.
        """
        if self._cancel:
            self._cancel.set()  # first, because a bot that hangs as it loads holds the lock
        with self._lock:
            if self._cancel:
                self._cancel = Event()
            names = [name for name in self._agents if runs_code(name)]
            for name in names:
                self._judges.pop(name, None)
                self._agents.pop(name).close()
        return bool(names)


class Profile:
    """The local player. One profile serves every table in the process, and threads may share it.

    It keeps no copy of anything that is stored, so it sees what other processes change.

    Args:
        flags: Options from the command line, by name. They hold for this run and are never stored.
        folder: The table's folder; by default, `home_folder()`.
    """

    def __init__(self, flags: dict[str, str] | None = None, folder: Path | None = None) -> None:
        self.flags, self.folder = dict(flags or {}), folder or home_folder()
        self._overrides = dict(self.flags)  # options that hold for this run only
        self.agents, self.notices = AgentPool(self.flags.values()), Notices()
        for option, value in self.flags.items():
            Preferences().changed(option, value)  # a mistyped flag is refused before any import
        self.database = Database(self.folder / DATABASE_NAME, self.notices, _populate)
        self.player = PlayerStore(self.database, LOCAL_PLAYER)
        self.matches = MatchStore(self.database, LOCAL_PLAYER, self.folder / "records")
        self.careers = CareerStore(self.database, LOCAL_PLAYER)
        self.logbook = Logbook(self.database, LOCAL_PLAYER)
        self.friends_tables = FriendsTableStore(self.database, LOCAL_PLAYER)
        try:
            self.careers.read(), self.player.preferences()  # nothing works without these
        except DamagedRowError as error:
            self.database.replace_damaged_file(error)
        import_pending_files(self.database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.retry_unsaved()
        self.database.close()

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
            self.notices.add(f"The default options are in force: {error}.")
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
                self.notices.add(f"The new {option} holds only until you quit: {error}.")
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


def _populate(database: Database, reason: CreatedFor) -> None:
    player, careers = PlayerStore(database, LOCAL_PLAYER), CareerStore(database, LOCAL_PLAYER)
    player.create()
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
