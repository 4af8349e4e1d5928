"""The options as every face lists them: in groups, with the common ones first."""

from dataclasses import dataclass

from spades_env.rules import BIDDINGS, DECKS, PRESETS
from spades_env.table.seats import LEVELS
from spades_env.table.storage.settings import CHOICES, SAME, Preferences


@dataclass(frozen=True)
class Option:
    key: str
    label: str
    help: str
    values: list[str]  # the usual ones: agents and numbers may also be typed in full
    value: str


@dataclass(frozen=True)
class Group:
    title: str
    options: list[Option]


_SWITCH = ("on", "off")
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


def option_groups(preferences: Preferences) -> list[Group]:
    def option(key: str, values: tuple[object, ...], meaning: str) -> Option:
        label = key.replace("_", " ").capitalize()
        return Option(key, label, meaning, list(map(str, values)), preferences.value(key))

    return [
        Group(title, [option(key, *entry) for key, entry in options.items()])
        for title, options in _GROUPS.items()
    ]
