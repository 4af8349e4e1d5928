"""The house rules in a player's words: as options to choose, and as a short description."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from spades_env.rules import BIDDINGS, DECKS, FIELDS, PRESETS, RED_TWOS, SET_PENALTIES, Rules

PRESET_TITLES = {name: name.capitalize() for name in PRESETS} | {"jjdd": "Joker Joker Deuce Deuce"}


@dataclass(frozen=True)
class HouseRule:
    """How one field of `Rules` is put to a player. Its values are text, as they are typed."""

    label: str
    help: str
    values: tuple[object, ...]  # those that are offered
    phrase: str  # the rule within a description; `{}` stands for its value
    phrases: Mapping[str, str] = field(
        default_factory=dict
    )  # for values that `phrase` does not fit
    labels: Mapping[str, str] = field(default_factory=dict)  # for values that are not plain words


def _switch(label: str, help: str, on: str, off: str = "") -> HouseRule:
    return HouseRule(label, help, ("on", "off"), on, {"off": off or f"no {on}"})


# By group, and by field.
GROUPS: dict[str, dict[str, HouseRule]] = {
    "Common rules": {
        "target": HouseRule(
            "Play to",
            "The score that ends the match.",
            (100, 200, 250, 300, 500, 750, 1000),
            "to {}",
        ),
        "losing_score": HouseRule(
            "Losing score",
            "A side that sinks to this score loses.",
            (-200, -300, -500, "none"),
            "lost at {}",
            {"none": "no losing score"},
        ),
        "deck": HouseRule(
            "Deck",
            "Two jokers can top the spades, and two deuces after them.",
            DECKS,
            "with jokers",
            {"standard": "no jokers", "jjdd": PRESET_TITLES["jjdd"]},
            {"standard": "No jokers", "jjdd": PRESET_TITLES["jjdd"]},
        ),
        "red_two_out": HouseRule(
            "Red two left out",
            "With the Jokers deck, the two of clubs and one red two make room for the jokers.",
            RED_TWOS,
            "without the two of {}",
        ),
        "nil": _switch("Nil", "A player may bid to take no trick.", "nil"),
        "blind_nil": _switch(
            "Blind nil", "A side 100 behind may bid nil before looking.", "blind nil"
        ),
        "bag_penalty": _switch(
            "Bag penalty",
            "Spare tricks are counted as bags, and too many cost points.",
            "bag penalty",
        ),
    },
    "Bidding": {
        "bidding": HouseRule(
            "Bidding",
            "Whiz: bid your spades, or nil. Mirror: bid your spades. "
            "Suicide: one partner bids nil, and the other 4 or more.",
            BIDDINGS,
            "free bidding",
            {name: name.capitalize() for name in BIDDINGS if name != "free"},
        ),
        "min_team_bid": HouseRule(
            "Minimum team bid",
            "The least that two partners may bid between them.",
            tuple(range(14)),
            "team bids of at least {}",
            labels={"0": "None"},
        ),
        "first_hand_bids_itself": _switch(
            "First hand bids itself",
            "Nobody bids in the first hand, and each trick scores 10.",
            "first hand bids itself",
        ),
    },
    "Nil": {
        "nil_points": HouseRule(
            "Nil is worth", "What a nil wins or loses.", (50, 60, 100, 150, 200), "nil worth {}"
        ),
        "blind_nil_points": HouseRule(
            "Blind nil is worth",
            "What a blind nil wins or loses.",
            (100, 150, 200, 250, 400),
            "blind nil worth {}",
        ),
        "nil_exchange": HouseRule(
            "Cards passed on nil",
            "How many cards a nil bidder swaps with the partner.",
            tuple(range(5)),
            "pass {} on nil",
            labels={"0": "None"},
        ),
        "blind_nil_exchange": HouseRule(
            "Cards passed on blind nil",
            "How many cards a blind nil bidder swaps with the partner.",
            tuple(range(5)),
            "pass {} on blind nil",
            labels={"0": "None"},
        ),
        "nil_tricks_help": _switch(
            "A failed nil helps",
            "A failed nil's tricks count towards the contract.",
            "a failed nil's tricks help",
        ),
        "nil_tricks_score": _switch(
            "A failed nil scores",
            "A failed nil's tricks score like overtricks.",
            "a failed nil's tricks score",
        ),
    },
    "Scoring": {
        "overtrick_points": HouseRule(
            "Overtricks score",
            "What each trick beyond the contract scores.",
            (-10, -1, 0, 1),
            "overtricks score {}",
        ),
        "bag_limit": HouseRule(
            "Bag limit", "How many bags cost a penalty.", (3, 5, 7, 10), "a bag limit of {}"
        ),
        "bag_points": HouseRule(
            "Bags cost", "What that penalty costs.", (0, 50, 100, 110, 200), "bags cost {}"
        ),
        "set_penalty": HouseRule(
            "A set costs",
            "What a side loses when it falls short of its contract.",
            SET_PENALTIES,
            "a set costs 10 a trick short",
            {"none": "a set costs nothing"},
            {"bid": "10 a trick bid", "short": "10 a trick short", "none": "Nothing"},
        ),
        "ten_for_200": _switch(
            "Ten for 200", "A made contract of ten or more scores 200.", "ten for 200"
        ),
        "boston": _switch(
            "Boston", "A side that takes all 13 tricks wins the match.", "a Boston wins"
        ),
    },
    "Play": {
        "trump_first_trick": _switch(
            "Trump the first trick",
            "The first trick may be trumped like any other.",
            "trumping the first trick",
        ),
        "forced_lead_breaks": _switch(
            "A forced lead breaks spades",
            "A spade led from a hand of nothing else breaks them.",
            "a forced lead breaks spades",
            "a forced lead does not break spades",
        ),
        "lead_spades_anytime": _switch(
            "Lead spades at any time",
            "Spades may be led before they are broken.",
            "spades led at any time",
        ),
        "max_hands": HouseRule(
            "Most hands",
            "The match stops here, with no winner. In a career, being behind costs a life.",
            (1, 5, 10, 20, 100),
            "{} hands at most",
            {"1": "one hand"},
        ),
    },
}
HOUSE_RULES = {name: rule for group in GROUPS.values() for name, rule in group.items()}


def typed_value(rules: Rules, name: str) -> str:
    """A rule's value, as a person would type it."""
    value = getattr(rules, name)
    if isinstance(value, bool):
        return "on" if value else "off"
    return "none" if value is None else str(value)


def nearest_preset(rules: Rules) -> str:
    return str(rules).partition(",")[0]


def own_rules(rules: Rules) -> list[str]:
    """The names of the rules that differ from the nearest preset."""
    preset = PRESETS[nearest_preset(rules)]
    return [name for name in FIELDS if getattr(rules, name) != getattr(preset, name)]


def rule_words(rules: Rules, name: str) -> str:
    rule, value = HOUSE_RULES[name], typed_value(rules, name)
    return rule.phrases.get(value, rule.phrase).format(value)


def with_rules_in_words(text: str, rules: Rules) -> str:
    """The text, with each `field=value` of these rules put in a player's words."""
    setting = rf"\b({'|'.join(FIELDS)})=[-\w]+"
    return re.sub(setting, lambda found: f'"{rule_words(rules, found[1])}"', text)


@lru_cache(256)  # every scene has them
def rules_words(rules: Rules) -> str:
    """Like `Joker Joker Deuce Deuce, to 300, no bag penalty`. The target is always given."""
    names = dict.fromkeys(["target", *own_rules(rules)])
    return ", ".join([PRESET_TITLES[nearest_preset(rules)], *(rule_words(rules, n) for n in names)])
