"""The player's options: one list, which the options screen and the `set` command both read."""

from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

from spades_env.errors import SpadesError, quote, unknown
from spades_env.rules import BIDDINGS, DECKS, FIELDS, PRESETS, Rules, as_rules
from spades_env.table.seats import LEVELS, runs_code
from spades_env.table.storage.home import read_document, write_document

_FORMAT = "spades-settings"
_SWITCH = ("on", "off")
_CARDS = ("0", "1", "2", "3")
SAME = "same"

# Each option's usual values and meaning. Agents and numbers may also be typed in full.
OPTIONS: dict[str, tuple[tuple[str, ...], str]] = {
    "opponents": (tuple(LEVELS), "Who plays West and East."),
    "partner": ((SAME, *LEVELS), "Who plays North: by default, the opponents' level."),
    "coach": (("champion", "standard"), "Who gives the hints and judges reviews."),
    "cards": (
        ("two-colour", "four-colour", "ascii", "words"),
        "How cards look. words is for --plain.",
    ),
    "pace": (("slow", "normal", "fast"), "How long each card and trick stays in view."),
    "preset": (tuple(PRESETS), "Sets all of the house rules below."),
    "target": (("200", "250", "300", "500", "750", "1000"), "The score that ends the match."),
    "losing_score": (("-200", "-300", "-500", "none"), "A side that sinks to this score loses."),
    "deck": (DECKS, "jokers: two jokers top the spades. jjdd: so do two deuces."),
    "blind_nil": (_SWITCH, "A side 100 behind may bid nil unseen, for 200."),
    "bag_penalty": (_SWITCH, "Every ten bags cost 100 points."),
    "trump_first_trick": (_SWITCH, "The first trick may be trumped like any other."),
    "forced_lead_breaks": (_SWITCH, "A spade led from a hand of spades breaks them."),
    "lead_spades_anytime": (_SWITCH, "Spades may be led before they are broken."),
    "bidding": (BIDDINGS, "whiz: your spades or nil. mirror: your spades. suicide: nil and 4+."),
    "min_team_bid": (tuple(map(str, range(14))), "The least that a side may bid between them."),
    "nil_exchange": (_CARDS, "Cards that a nil bidder swaps with the partner."),
    "blind_nil_exchange": (_CARDS, "Cards that a blind nil bidder swaps with the partner."),
    "nil_tricks_help": (_SWITCH, "A failed nil's tricks count towards the contract."),
    "ten_for_200": (_SWITCH, "A made contract of ten or more scores 200."),
    "max_hands": (("1", "5", "10", "20", "100"), "The match stops here, with no winner."),
}
AGENT_OPTIONS = ("opponents", "partner", "coach")


@dataclass(frozen=True)
class Settings:
    opponents: str = "champion"
    partner: str = SAME
    coach: str = "champion"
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

    def changed(self, option: str, value: str) -> "Settings":
        """With one option set to a typed value."""
        if option not in OPTIONS:
            raise unknown("option", option, OPTIONS)
        if option == "preset":
            return replace(self, rules=Rules.parse(value))
        if option in FIELDS:
            # A minimum bid goes only with free bidding, so it gives way to any other kind.
            gives_way = option == "bidding" and value.lower() != "free"
            rules = replace(self.rules, min_team_bid=0) if gives_way else self.rules
            return replace(self, rules=Rules.parse(f"{rules},{option}={value}"))
        if option not in AGENT_OPTIONS:
            value = value.lower().replace("color", "colour")
            if value not in OPTIONS[option][0]:
                raise unknown(f"value for {option}", value, OPTIONS[option][0])
        change: dict[str, Any] = {option: value}
        return replace(self, **change)


def read_settings(path: Path) -> Settings:
    return read_document(path, _FORMAT, [field.name for field in fields(Settings)], _checked)


def write_settings(path: Path, settings: Settings) -> None:
    write_document(path, _FORMAT, asdict(settings) | {"rules": settings.rules.changes()})


def _checked(stored: dict[str, Any]) -> Settings:
    settings = Settings(rules=as_rules(stored.pop("rules", None)))
    for option, value in stored.items():
        if not isinstance(value, str):
            raise SpadesError(f"{option} must be text, not {quote(value)}")
        if runs_code(value):
            raise SpadesError(f"{option} names a program, which only the command line may do")
        settings = settings.changed(option, value)
    return settings
