"""What one person brings to every match: a folder, preferences, and a coach."""

from spades_env.agents.coach.judge import Judge
from spades_env.agents.names import runs_code
from spades_env.errors import SpadesError
from spades_env.rules import FIELDS
from spades_env.table.roster import Roster
from spades_env.table.storage.home import Home, KeptFileError
from spades_env.table.storage.settings import (
    AGENT_OPTIONS,
    SAME,
    Preferences,
    read_settings,
    write_settings,
)
from spades_env.table.storage.store import SaveStore


class Profile:
    """`flags` are options from the command line, which hold for this run only."""

    def __init__(self, home: Home, flags: dict[str, str], roster: Roster) -> None:
        self.home, self.store, self.flags, self.roster = home, SaveStore(home), flags, roster
        self._settings_path = home.folder / "settings.json"
        try:
            self.preferences = self._stored()
        except KeptFileError as error:
            home.tell(f"The usual options are in force: {error}.")
            self.preferences = Preferences()
        for option, value in flags.items():
            self.preferences = self._changed(option, value)

    @property
    def judge(self) -> Judge:
        try:
            return self.roster.judge(self.preferences.coach)
        except SpadesError as error:
            self.home.tell(f"The hints come from standard instead: {error}.")
            return self.roster.judge("standard")

    def set(self, option: str, value: str) -> None:
        """Change an option, and remember it."""
        self.preferences = self._changed(option, value)
        if runs_code(value):
            return
        try:
            if option in FIELDS:
                option, value = "preset", str(self.preferences.rules)
            write_settings(self._settings_path, self._stored().changed(option, value))
        except SpadesError as error:
            self.home.tell(f"The options hold only until you quit: {error}.")

    def _stored(self) -> Preferences:
        return self.home.load(self._settings_path, read_settings) or Preferences()

    def _changed(self, option: str, value: str) -> Preferences:
        changed = self.preferences.changed(option, value)
        if option in AGENT_OPTIONS and (option, changed.value(option)) != ("partner", SAME):
            self.roster.agent(changed.value(option))
        return changed
