"""The player's preferences, and the file that remembers them."""

from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

from spades_env.agents.names import runs_code
from spades_env.errors import SpadesError, one_of, quote
from spades_env.rules import FIELDS, PRESETS, Rules, as_rules
from spades_env.table.storage.home import Document

SAME = "same"
AGENT_OPTIONS = ("opponents", "partner", "coach")
CHOICES = {
    "tutor": ("off", "on"),
    "cards": ("two-colour", "four-colour", "ascii", "words"),
    "pace": ("slow", "normal", "fast"),
}
OPTIONS = (*AGENT_OPTIONS, *CHOICES, "preset", *FIELDS)

_SWITCH_WORDS = {"true": "on", "yes": "on", "false": "off", "no": "off"}


@dataclass(frozen=True)
class Preferences:
    opponents: str = "champion"
    partner: str = SAME
    coach: str = "champion"
    tutor: str = "off"
    cards: str = "two-colour"
    pace: str = "normal"
    rules: Rules = PRESETS["classic"]

    def value(self, option: str) -> str:
        if option == "preset":
            return str(self.rules).partition(",")[0]
        value = getattr(self.rules if option in FIELDS else self, option)
        if isinstance(value, bool):
            return "on" if value else "off"
        return "none" if value is None else str(value)

    def changed(self, option: str, value: str) -> "Preferences":
        """With one option set to a typed value."""
        one_of("option", option, OPTIONS)
        word = value.strip().lower()
        if option == "preset":
            return replace(self, rules=Rules.parse(value))
        if option in FIELDS:
            # A minimum bid and a ban on nil go only with free bidding, so they give way.
            gives_way = option == "bidding" and word != "free"
            rules = replace(self.rules, min_team_bid=0, nil=True) if gives_way else self.rules
            return replace(self, rules=Rules.parse(f"{rules},{option}={value}"))
        if option in CHOICES:
            word = _SWITCH_WORDS.get(word, word).replace("color", "colour")
            value = one_of(f"value for {option}", word, CHOICES[option])
        change: dict[str, Any] = {option: SAME if word == SAME else value.strip()}
        return replace(self, **change)


_FILE = Document("spades-settings", 2, [field.name for field in fields(Preferences)])


def read_settings(path: Path) -> Preferences:
    return _FILE.read(path, _checked)


def write_settings(path: Path, preferences: Preferences) -> None:
    _FILE.write(path, asdict(preferences) | {"rules": preferences.rules.changes()})


def _checked(stored: dict[str, Any]) -> Preferences:
    preferences = Preferences(rules=as_rules(stored.pop("rules", None)))
    for option, value in stored.items():
        text = str(value) if option == "tutor" and isinstance(value, bool) else value
        if not isinstance(text, str):
            raise SpadesError(f"{option} must be text, not {quote(value)}")
        if runs_code(text):
            raise SpadesError(f"{option} names a program, which only the command line may do")
        preferences = preferences.changed(option, text)
    return preferences
