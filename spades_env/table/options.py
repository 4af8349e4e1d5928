"""The player's options: their values, and the groups in which every front end lists them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from spades_env.agents.names import runs_code
from spades_env.errors import SpadesError, one_of
from spades_env.rules import BIDDINGS, DECKS, FIELDS, PRESETS, Rules, as_rules
from spades_env.table.match import LEVELS, level_of

SAME = "same"  # as the partner: an agent of the opponents' level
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
    """A value for every option."""

    opponents: str = "champion"
    partner: str = SAME
    coach: str = "champion"
    tutor: str = "off"
    cards: str = "two-colour"
    pace: str = "normal"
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
        if option == "preset":
            return str(self.rules).partition(",")[0]
        value = getattr(self.rules if option in FIELDS else self, option)
        if isinstance(value, bool):
            return "on" if value else "off"
        return "none" if value is None else str(value)

    def changed(self, option: str, value: str) -> "Preferences":
        """A copy with one option set to a typed value."""
        one_of("option", option, OPTIONS)
        word = value.strip().lower()
        if option == "preset":
            return replace(self, rules=Rules.parse(value))
        if option in FIELDS:
            # A minimum bid and a ban on nil need free bidding, so other bidding clears them.
            is_restricted = option == "bidding" and word != "free"
            rules = replace(self.rules, min_team_bid=0, nil=True) if is_restricted else self.rules
            return replace(self, rules=Rules.parse(f"{rules},{option}={value}"))
        if option in CHOICES:
            word = _SWITCH_WORDS.get(word, word).replace("color", "colour")
            value = one_of(f"value for {option}", word, CHOICES[option])
        change: dict[str, Any] = {option: SAME if word == SAME else value.strip()}
        return replace(self, **change)


_DEFAULTS = Preferences()


def partner_beside(opponents: str, partner: str = SAME) -> str:
    """The partner's agent. Against `champion`, the default partner also searches."""
    if partner != SAME:
        return partner
    return "champion-search" if level_of(opponents) == "champion" else opponents


@dataclass(frozen=True)
class OptionRow:
    key: str
    label: str
    help: str
    values: list[str]  # the usual ones: agents and numbers may also be typed in full
    value: str


@dataclass(frozen=True)
class OptionGroup:
    title: str
    options: list[OptionRow]


_SWITCH = ("on", "off")
# By group and option: the values that are offered, and the help.
_GROUPS: dict[str, dict[str, tuple[tuple[object, ...], str]]] = {
    "Players": {
        "opponents": (tuple(LEVELS), "Who plays against you."),
        "partner": ((SAME, *LEVELS), "same: the opponents' level; beside champion it searches."),
        "coach": (("champion", "standard"), "Who gives the hints and judges reviews."),
        "tutor": (CHOICES["tutor"], "Stops a costly move before it is made, for another try."),
    },
    "Table": {
        "cards": (CHOICES["cards"], "How cards look. words is for --plain."),
        "pace": (CHOICES["pace"], "How long each card and trick stays in view."),
    },
    "Common rules": {
        "preset": (tuple(PRESETS), "Sets all of the house rules below."),
        "target": ((200, 250, 300, 500, 750, 1000), "The score that ends the match."),
        "losing_score": ((-200, -300, -500, "none"), "A side that sinks to this score loses."),
        "deck": (DECKS, "jokers: two jokers top the spades. jjdd: so do two deuces."),
        "nil": (_SWITCH, "A player may bid to take no trick. Off needs free bidding."),
        "blind_nil": (_SWITCH, "A side 100 behind may bid nil before looking."),
        "bag_penalty": (_SWITCH, "Spare tricks are counted as bags, and too many cost points."),
    },
    "Bidding": {
        "bidding": (
            BIDDINGS,
            "whiz: your spades or nil. mirror: your spades. suicide: nil and 4+.",
        ),
        "min_team_bid": (tuple(range(14)), "The least that a side may bid between them."),
        "first_hand_bids_itself": (_SWITCH, "No bids in the first hand: each trick scores 10."),
    },
    "Nil": {
        "nil_points": ((50, 60, 100, 150, 200), "What a nil wins or loses."),
        "blind_nil_points": ((100, 150, 200, 250, 400), "What a blind nil wins or loses."),
        "nil_exchange": (tuple(range(5)), "Cards that a nil bidder swaps with the partner."),
        "blind_nil_exchange": (tuple(range(5)), "Cards that a blind nil bidder swaps."),
        "nil_tricks_help": (_SWITCH, "A failed nil's tricks count towards the contract."),
        "nil_tricks_score": (_SWITCH, "A failed nil's tricks score like overtricks."),
    },
    "Scoring": {
        "overtrick_points": ((-10, -1, 0, 1), "What each trick beyond the contract scores."),
        "bag_limit": ((3, 5, 7, 10), "How many bags cost a penalty."),
        "bag_points": ((0, 50, 100, 110, 200), "What that penalty costs."),
        "set_penalty": (
            ("bid", "short", "none"),
            "A set loses 10 for each trick bid, 10 for each trick short, or nothing.",
        ),
        "ten_for_200": (_SWITCH, "A made contract of ten or more scores 200."),
        "boston": (_SWITCH, "A side that takes all 13 tricks wins the match."),
    },
    "Play": {
        "trump_first_trick": (_SWITCH, "The first trick may be trumped like any other."),
        "forced_lead_breaks": (_SWITCH, "A spade led from a hand of spades breaks them."),
        "lead_spades_anytime": (_SWITCH, "Spades may be led before they are broken."),
        "max_hands": ((1, 5, 10, 20, 100), "The match stops here, with no winner."),
    },
}


def option_groups(preferences: Preferences) -> list[OptionGroup]:
    def option(key: str, values: tuple[object, ...], meaning: str) -> OptionRow:
        label = key.replace("_", " ").capitalize()
        return OptionRow(key, label, meaning, list(map(str, values)), preferences.value(key))

    return [
        OptionGroup(title, [option(key, *entry) for key, entry in options.items()])
        for title, options in _GROUPS.items()
    ]
