"""The player's options: their values, and the groups in which every front end lists them."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from spades_env.agents.levels import LADDER
from spades_env.agents.names import runs_code
from spades_env.errors import SpadesError, one_of, quote
from spades_env.rules import FIELDS, PRESETS, Rules, as_rules
from spades_env.table import house_rules
from spades_env.table.commands import FrontEnd
from spades_env.table.match import agent_title, level_of

SAME = "same"  # as the partner: an agent of the opponents' level
AGENT_OPTIONS = ("opponents", "partner", "coach")
_SWITCH = {"off": "Off", "on": "On"}
# By option: its values, and what a player calls each.
CHOICES = {
    "help": {"none": "None", "after": "After my move", "request": "On request", "always": "Always"},
    "tutor": _SWITCH,
    "cards": {
        "two-colour": "Two colours",
        "four-colour": "Four colours",
        "ascii": "Plain letters",
        "words": "Spelled out",
    },
    "pace": {"slow": "Slow", "normal": "Normal", "fast": "Fast"},
    "sound": _SWITCH,
    "sort": {
        "left-high": "Spades left, high first",
        "left-low": "Spades left, low first",
        "right-high": "Spades right, high first",
        "right-low": "Spades right, low first",
    },
    "forced": _SWITCH,
    "gone": _SWITCH,
}
OPTIONS = (*AGENT_OPTIONS, *CHOICES, "preset", *FIELDS)
BROWSER_OPTIONS = ("sound", "sort", "forced", "gone")
DISPLAY_OPTIONS = ("cards", "pace", *BROWSER_OPTIONS)  # these change only the player's own screen

_SWITCH_WORDS = {"true": "on", "yes": "on", "false": "off", "no": "off"}


@dataclass(frozen=True)
class Preferences:
    """A value for every option."""

    opponents: str = "champion"
    partner: str = SAME
    coach: str = "champion"
    help: str = "request"
    tutor: str = "off"
    cards: str = "two-colour"
    pace: str = "normal"
    sound: str = "on"
    sort: str = "left-high"
    forced: str = "off"
    gone: str = "off"
    rules: Rules = PRESETS["classic"]

    @classmethod
    def from_changes(cls, changes: Mapping[str, Any]) -> "Preferences":
        """The inverse of `changes`. Stored options are never trusted to name a program."""
        preferences = cls(rules=as_rules({k: v for k, v in changes.items() if k in FIELDS}))
        for option, value in changes.items():
            if runs_code(str(value)):
                raise SpadesError(f"{option} names a program, which only the command line may do")
            if option not in FIELDS:
                preferences = preferences.changed(option, str(value))
        return preferences

    def changes(self) -> dict[str, Any]:
        """The options and house rules that differ from their defaults."""
        own = (*AGENT_OPTIONS, *CHOICES)
        changed = {
            name: self.value(name) for name in own if self.value(name) != getattr(_DEFAULTS, name)
        }
        return changed | self.rules.changes()

    @property
    def partner_agent(self) -> str:
        return partner_beside(self.opponents, self.partner)

    def value(self, option: str) -> str:
        """An option's value, as a person would type it."""
        if option in FIELDS:
            return house_rules.typed_value(self.rules, option)
        return str(self.rules if option == "preset" else getattr(self, option))

    def changed(self, option: str, value: str) -> "Preferences":
        """A copy with one option set to a typed value."""
        one_of("option", option, OPTIONS)
        word = value.strip().lower()
        if option == "preset":
            return replace(self, rules=Rules.parse(value))
        if option in FIELDS:
            return replace(self, rules=_with_rule(self.rules, option, word))
        if option in CHOICES:
            word = _SWITCH_WORDS.get(word, word).replace("color", "colour")
            by_label = {label.lower(): name for name, label in CHOICES[option].items()}
            value = one_of(f"value for {option}", by_label.get(word, word), CHOICES[option])
        change: dict[str, Any] = {option: SAME if word == SAME else value.strip()}
        return replace(self, **change)

    def warning(self, option: str, value: str) -> str:
        """What to ask before a change that would also undo other house rules. Otherwise empty."""
        if option not in ("preset", "bidding"):  # no other option changes a second rule
            return ""
        with suppress(SpadesError):  # such a change is refused, and so undoes nothing
            new = self.changed(option, value).rules
            lost = [
                house_rules.rule_words(self.rules, name)
                for name in house_rules.own_rules(self.rules)
                if name != option and getattr(new, name) != getattr(self.rules, name)
            ]
            if lost:
                return f"This also drops what you have chosen: {', '.join(lost)}."
        return ""


_DEFAULTS = Preferences()


def _with_rule(rules: Rules, name: str, typed: str) -> Rules:
    if "," in typed:
        raise SpadesError(f"set one rule at a time, not {quote(typed)}")
    value = getattr(Rules.parse(f"{name}={typed}"), name)
    # A minimum bid and a ban on nil need free bidding.
    if name == "bidding" and value != "free":
        rules = replace(rules, min_team_bid=0, nil=True)
    elif rules.bidding != "free" and name == "min_team_bid" and value:
        raise SpadesError(f"{rules.bidding.capitalize()} has no minimum team bid")
    elif rules.bidding != "free" and name == "nil" and not value:
        raise SpadesError(f"{rules.bidding.capitalize()} cannot be played without nil")
    return replace(rules, **{name: value})


def partner_beside(opponents: str, partner: str = SAME) -> str:
    """The partner's agent. Against `champion`, the default partner also searches."""
    if partner != SAME:
        return partner
    return "champion-search" if level_of(opponents) == "champion" else opponents


@dataclass(frozen=True)
class OptionValue:
    value: str  # as it is typed and stored
    label: str
    note: str = ""  # more about it, to show while it is chosen
    warning: str = ""  # if there is one, the player is asked before it is chosen


@dataclass(frozen=True)
class OptionRow:
    key: str
    label: str
    help: str
    values: list[OptionValue]  # the usual ones and the present one. Others may be typed in full
    value: str

    @property
    def chosen(self) -> OptionValue:
        return next(each for each in self.values if each.value == self.value)


@dataclass(frozen=True)
class OptionGroup:
    title: str
    options: list[OptionRow]


# By group and option: the label and the help.
_GROUPS = {
    "Players and help": {
        "opponents": ("Level", "Who plays against you."),
        "partner": ("Partner", "Who sits across from you."),
        "help": (
            "Help",
            "When the coach speaks. A career and the daily deal give none before a move.",
        ),
        "tutor": ("Tutor", "In practice with help, a costly move is handed back for another try."),
        "coach": ("Coach", "Who gives the hints and judges reviews."),
    },
    "Table": {
        "sound": ("Sound", "Quiet sounds for cards, your turn and results."),
        "pace": ("Pace", "How long each card and trick stays in view."),
        "cards": ("Cards", "Four colours make the suits easier to tell apart."),
        "sort": ("Sort my hand", "The order of your cards, from the left."),
        "forced": ("Play a forced card", "If only one card can be played, it is played for you."),
        "gone": ("List the cards gone", "The cards that have been played in this hand, by suit."),
    },
}
_STYLES = {level.name: level.style for level in LADDER}
_AGENTS = {
    "opponents": tuple(_STYLES),
    "partner": (SAME, *_STYLES),
    "coach": ("champion", "standard"),
}
_CARDS_LEFT_OUT = {"plain": (), "tui": ("words",), "web": ("ascii", "words")}


def option_groups(
    preferences: Preferences, front_end: FrontEnd, agents: Iterable[str] = ()
) -> list[OptionGroup]:
    """The options that have an effect in this front end. `agents` are listed after the levels."""

    def row(key: str, label: str, help: str, usual: Iterable[object]) -> OptionRow:
        present = preferences.value(key)
        names = dict.fromkeys([*map(str, usual), present])
        return OptionRow(
            key, label, help, [_described(preferences, key, n) for n in names], present
        )

    def own_row(key: str, label: str, help: str) -> OptionRow:
        usual = [*(_AGENTS.get(key) or CHOICES[key])]
        usual += agents if key in ("opponents", "partner") else ()
        offered = (name for name in usual if name not in _CARDS_LEFT_OUT[front_end])
        return row(key, label, help, offered)

    left_out = () if front_end == "web" else BROWSER_OPTIONS
    rows = {
        title: [own_row(key, *words) for key, words in options.items() if key not in left_out]
        for title, options in _GROUPS.items()
    }
    for title, rules in house_rules.GROUPS.items():
        rows[title] = [row(key, rule.label, rule.help, rule.values) for key, rule in rules.items()]
    preset = row("preset", "Game", "A well-known set of rules. It sets all those below.", PRESETS)
    rows["Common rules"].insert(0, preset)
    return [OptionGroup(title, options) for title, options in rows.items()]


def _described(preferences: Preferences, option: str, value: str) -> OptionValue:
    if option in AGENT_OPTIONS:
        label = "As the opponents" if value == SAME else agent_title(value)
        return OptionValue(value, label, "" if option == "coach" else _STYLES.get(value, ""))
    if option in CHOICES:
        return OptionValue(value, CHOICES[option][value])
    if option == "preset":
        label = house_rules.PRESET_TITLES.get(value) or house_rules.rules_words(preferences.rules)
    else:
        label = house_rules.HOUSE_RULES[option].labels.get(value, value.capitalize())
    return OptionValue(value, label, warning=preferences.warning(option, value))
