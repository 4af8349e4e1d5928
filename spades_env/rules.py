"""House rules: their fields and ranges, the presets, and how they are spelled."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, get_args

from spades_env.errors import SpadesError, one_of, quote, whole_number
from spades_env.pickling import Picklable

Deck = Literal["standard", "jokers", "jjdd"]
RedTwo = Literal["diamonds", "hearts"]
Bidding = Literal["free", "whiz", "mirror", "suicide"]
SetPenalty = Literal["bid", "short", "none"]
DECKS: tuple[Deck, ...] = get_args(Deck)
RED_TWOS: tuple[RedTwo, ...] = get_args(RedTwo)
BIDDINGS: tuple[Bidding, ...] = get_args(Bidding)
SET_PENALTIES: tuple[SetPenalty, ...] = get_args(SetPenalty)
SCORE_LIMIT = 100_000
MOST_PASSED = 4  # cards that a seat may pass in an exchange

# Each set of 52 cards that can be dealt: its `deck`, and the two cards that it leaves out.
CARD_SETS: tuple[tuple[Deck, tuple[str, str]], ...] = (
    ("standard", ("LJ", "BJ")),
    ("jokers", ("2D", "2C")),
    ("jjdd", ("2C", "2H")),
    ("jokers", ("2H", "2C")),
)
JOKERS_WITHOUT_2H = 3

RANGES = {
    "target": (1, SCORE_LIMIT),
    "losing_score": (-SCORE_LIMIT, -1),
    "min_team_bid": (0, 13),
    "nil_exchange": (0, MOST_PASSED),
    "blind_nil_exchange": (0, MOST_PASSED),
    "max_hands": (1, 10_000),
    "nil_points": (0, 1000),
    "blind_nil_points": (0, 1000),
    "bag_limit": (1, 100),
    "bag_points": (0, 1000),
    "overtrick_points": (-10, 10),
}
CHOICES: dict[str, tuple[str, ...]] = {
    "deck": DECKS,
    "red_two_out": RED_TWOS,
    "bidding": BIDDINGS,
    "set_penalty": SET_PENALTIES,
}
_WORDS = {
    "true": True, "yes": True, "on": True, "false": False, "no": False, "off": False, "none": None,
}  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Rules(Picklable):
    """One set of house rules. The defaults are the `classic` preset.

    The manual's page on rules gives each field's range, and the fine points.

    Args:
        target: The score that ends the match.
        losing_score: The low score that ends it, or None for no such score.
        deck: "standard", "jokers" or "jjdd" (Joker Joker Deuce Deuce).
        blind_nil: Whether a side that is 100 behind may bid nil before looking.
        bag_penalty: Whether bags are counted and penalised.
        trump_first_trick: Whether a spade may be played on another suit in the first trick.
        forced_lead_breaks: Whether leading a spade breaks spades.
        lead_spades_anytime: Whether spades may be led before they are broken.
        bidding: "free", "whiz", "mirror" or "suicide".
        min_team_bid: The least that two partners may bid between them.
        nil_exchange: How many cards a nil bidder swaps with the partner.
        blind_nil_exchange: The same, after a blind nil.
        nil_tricks_help: Whether a failed nil's tricks count towards the contract.
        ten_for_200: Whether a contract of ten or more is worth 200.
        max_hands: After this many hands, the match stops with no winner.
        nil: Whether nil may be bid.
        nil_points: What a nil wins or loses.
        blind_nil_points: What a blind nil wins or loses.
        bag_limit: How many bags bring a penalty.
        bag_points: The size of that penalty.
        overtrick_points: What each trick beyond the contract scores.
        nil_tricks_score: Whether a failed nil's tricks score like overtricks.
        set_penalty: A set costs 10 a trick "bid", 10 a trick "short", or "none".
        boston: Whether taking all 13 tricks wins the match.
        first_hand_bids_itself: Whether the first hand has no bids, and scores 10 a trick.
        red_two_out: Which red two the "jokers" deck leaves out: "diamonds" or "hearts".

    Raises:
        SpadesError: A value is out of its range, or two fields conflict.
    """

    target: int = 500
    losing_score: int | None = -200
    deck: Deck = "standard"
    blind_nil: bool = True
    bag_penalty: bool = True
    trump_first_trick: bool = False
    forced_lead_breaks: bool = False
    lead_spades_anytime: bool = False
    bidding: Bidding = "free"
    min_team_bid: int = 0
    nil_exchange: int = 0
    blind_nil_exchange: int = 0
    nil_tricks_help: bool = False
    ten_for_200: bool = False
    max_hands: int = 100
    nil: bool = True
    nil_points: int = 100
    blind_nil_points: int = 200
    bag_limit: int = 10
    bag_points: int = 100
    overtrick_points: int = 1
    nil_tricks_score: bool = False
    set_penalty: SetPenalty = "bid"
    boston: bool = False
    first_hand_bids_itself: bool = False
    red_two_out: RedTwo = "diamonds"

    def __post_init__(self) -> None:
        for name in FIELDS:
            value = getattr(self, name)
            if name in CHOICES:
                one_of(name, value, CHOICES[name])
            elif name in RANGES:
                if value is not None or name != "losing_score":
                    object.__setattr__(self, name, whole_number(name, value, *RANGES[name]))
            elif not isinstance(value, bool):
                raise SpadesError(f"{name} must be true or false, not {quote(value)}")
        if self.min_team_bid and self.bidding != "free":
            raise SpadesError(f"min_team_bid needs free bidding, not bidding={self.bidding!r}")
        if not self.nil and self.bidding != "free":
            raise SpadesError(f"nil=false needs free bidding, not bidding={self.bidding!r}")

    @classmethod
    def preset(cls, name: str, /, **changes: Any) -> "Rules":
        """A named set of rules, with any changes.

        Args:
            name: classic, casual, jokers, jjdd, whiz, mirror or suicide.
            **changes: New values for fields.

        Returns:
            The rules.

        Raises:
            SpadesError: The name or a field is unknown, or a value is invalid.
        """
        one_of("preset", name, PRESETS)
        for field in changes:
            one_of("rule", field, FIELDS)
        return replace(PRESETS[name], **changes)

    @classmethod
    def parse(cls, text: str) -> "Rules":
        """Read rules as the command line spells them.

        Args:
            text: An optional preset and then any changes, as in "jokers,target=300,nil=false".

        Returns:
            The rules.

        Raises:
            SpadesError: The preset or a field is unknown, or a value is invalid.
        """
        parts = [part.strip() for part in text.lower().split(",") if part.strip()]
        name = parts.pop(0) if parts and "=" not in parts[0] else "classic"
        changes = {}
        for part in parts:
            field, equals, value = (piece.strip() for piece in part.partition("="))
            if not equals:
                raise SpadesError(f"write a rule as field=value, not {quote(part)}")
            field = field.replace("-", "_")
            changes[field] = value if field in CHOICES else _parse_value(value)
        return cls.preset(name, **changes)

    def changes(self) -> dict[str, Any]:
        """The fields that differ from `classic`."""
        return _differences(self, PRESETS["classic"])

    def __str__(self) -> str:
        """The shortest spelling that `parse` reads back."""
        name = min(PRESETS, key=lambda name: len(_differences(self, PRESETS[name])))
        changed = _differences(self, PRESETS[name]).items()
        return ",".join([name, *(f"{field}={value}".lower() for field, value in changed)])


def card_set(rules: Rules) -> int:
    """The index in CARD_SETS of the cards that are dealt under these rules."""
    if rules.deck == "jokers" and rules.red_two_out == "hearts":
        return JOKERS_WITHOUT_2H
    return DECKS.index(rules.deck)


def cards_left_out(rules: Rules) -> tuple[str, str]:
    return CARD_SETS[card_set(rules)][1]


def _differences(rules: Rules, base: Rules) -> dict[str, Any]:
    return {f: getattr(rules, f) for f in FIELDS if getattr(rules, f) != getattr(base, f)}


def _parse_value(text: str) -> object:
    try:
        return int(text.replace("−", "-"))
    except ValueError:
        return _WORDS.get(text, text)


def as_rules(rules: object) -> Rules:
    """`Rules` from any form that `rules=` accepts: None, `Rules`, text, or a dict of changes."""
    if rules is None:
        return PRESETS["classic"]
    if isinstance(rules, Rules):
        return rules
    if isinstance(rules, str):
        return Rules.parse(rules)
    if isinstance(rules, Mapping):
        return Rules.preset("classic", **{str(field): value for field, value in rules.items()})
    raise SpadesError(f"rules must be Rules, a preset's name or a mapping, not {quote(rules)}")


FIELDS = tuple(field.name for field in fields(Rules))
PRESETS = {
    "classic": Rules(),
    "casual": Rules(blind_nil=False, trump_first_trick=True, forced_lead_breaks=True),
    "jokers": Rules(deck="jokers"),
    "jjdd": Rules(deck="jjdd"),
    "whiz": Rules(bidding="whiz"),
    "mirror": Rules(bidding="mirror"),
    "suicide": Rules(bidding="suicide"),
}
