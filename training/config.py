"""A training run's settings, and their defaults."""

import os
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from spades_env.agents.names import NAMES, model_path, plain_name, runs_code
from spades_env.agents.neural.architecture import OBJECT_NAME, Architecture, UserModule
from spades_env.errors import SpadesError, quote
from spades_env.record import SUFFIX
from spades_env.rules import Rules
from spades_env.validation import Bool, Int, Number, validate

RawSettings = dict[str, Any]  # some of the settings by name, not yet validated

PAST = "past"  # in `partners` or `opponents`: the model as it was earlier in the run
BUDGET_SETTINGS = ("hands", "minutes")
MAX_HANDS = 10**15
# With `start_from`, these replace the defaults, whose large and noisy updates would undo much of a
# trained model's skill.
TRAINED_MODEL_DEFAULTS: RawSettings = {
    "hands_per_iteration": 2048,
    "minibatches": 2,
    "learning_rate": 2e-4,
    "entropy": 0.003,
    "final_entropy": 0.003,
    "imitation_hands": 0,
    "nil_bonus": 0.0,
}
# With `imitate`. A teacher's moves are costly, so each is used twice.
IMITATION_DEFAULTS: RawSettings = {
    "hands_per_iteration": 768,
    "epochs": 2,
    "minibatches": 12,
    "critic_share": 0.1,
    "belief_weight": 0.3,
}
# With `start_from` too. The model is meant to change, so it takes larger steps than PPO would.
FINE_TUNING_DEFAULTS: RawSettings = IMITATION_DEFAULTS | {"learning_rate": 1e-3}
# A search is slow, so an iteration has few hands. Their gradient is noisy, so the rate is low.
SEARCH_IMITATION_DEFAULTS: RawSettings = {
    "hands_per_iteration": 16,
    "minibatches": 1,
    "learning_rate": 2e-4,
}

_DEFAULT_RULES = {
    "classic": 10.0,
    "casual": 1.0,
    "jokers": 1.5,
    "jjdd": 1.5,
    "whiz": 2.0,
    "mirror": 2.0,
    "suicide": 2.0,
}
# These agents' moves never change, so a run can be repeated with a later release.
_DEFAULT_PARTNERS = {"standard-v1": 0.12, "noisy": 0.04, PAST: 0.04}
_DEFAULT_OPPONENTS = {"standard-v1": 0.08, "noisy": 0.02, PAST: 0.08}

Hands = Annotated[Int, Field(ge=0, le=MAX_HANDS)]
Fraction = Annotated[Number, Field(ge=0, le=1)]
NonNegative = Annotated[Number, Field(ge=0, le=10**6)]
# A bare name gets the whole share, and a share of 0 removes its entry.
Shares = Annotated[
    dict[str, NonNegative],
    BeforeValidator(lambda shares: {shares: 1.0} if isinstance(shares, str) else shares),
    AfterValidator(lambda shares: {name: share for name, share in shares.items() if share > 0}),
]
# One choice needs no list, and a seat's number is kept as text, like a player's name.
Seats = Annotated[
    tuple[str, ...],
    BeforeValidator(
        lambda seats: (
            [str(seat) if type(seat) is int else seat for seat in seats]
            if isinstance(seats, list | tuple)
            else [str(seats)]
        )
    ),
]


@dataclass(frozen=True, kw_only=True)
class Config:
    """All of a run's settings. docs/training.md explains each one.

    Build it with `config_from`, which checks the types and ranges.
    """

    hands: Hands = 0
    minutes: Annotated[Number, Field(ge=0.001, le=10**6)] = 10.0
    seed: Annotated[Int, Field(ge=0, le=2**31)] = 0
    start_from: str = ""
    imitate: str = ""
    seats: Seats = ("all",)
    learn: Literal["both", "bidder", "player"] = "both"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: Annotated[Int, Field(ge=1, le=256)] = 1

    rules: Shares = field(default_factory=_DEFAULT_RULES.copy)
    house_rules: Fraction = 0.2
    rare_rules: Fraction = 0.0
    partners: Shares = field(default_factory=_DEFAULT_PARTNERS.copy)
    opponents: Shares = field(default_factory=_DEFAULT_OPPONENTS.copy)
    mixed_opponents: Fraction = 0.0
    partner_per: Literal["hand", "match"] = "hand"

    hands_per_iteration: Annotated[Int, Field(ge=8, le=2**20)] = 768
    epochs: Annotated[Int, Field(ge=1, le=100)] = 1
    minibatches: Annotated[Int, Field(ge=1, le=4096)] = 8
    optimizer: Literal["soap", "adam"] = "soap"
    learning_rate: Fraction = 5e-3
    final_learning_rate: Fraction = 2e-5
    weight_decay: Fraction = 0.0
    max_grad_norm: NonNegative = 0.0
    entropy: Annotated[Number, Field(ge=0, le=10)] = 0.05
    final_entropy: Annotated[Number, Field(ge=0, le=10)] = 0.01
    exploration: Annotated[Number, Field(ge=0, le=10)] = 0.002
    bid_entropy_factor: Annotated[Number, Field(ge=0, le=100)] = 3.0
    clip: Annotated[Number, Field(ge=0.001, le=10)] = 0.2
    gae_lambda: Fraction = 0.8
    card_share: Annotated[Number, Field(ge=0.15, le=1)] = 0.4
    critic_share: Annotated[Number, Field(ge=0.01, le=1)] = 0.35
    belief_weight: Annotated[Number, Field(ge=0, le=100)] = 1.0
    critic_warmup_hands: Hands = 0

    reference: str = ""
    kl_weight: NonNegative = 0.1
    loss: str = ""
    advantages: str = ""

    imitation_hands: Annotated[Int, Field(ge=0, le=10**9)] = 6000
    nil_bonus: Annotated[Number, Field(ge=0, le=1000)] = 40.0
    nil_bonus_hands: Annotated[Int, Field(ge=1, le=10**12)] = 60_000

    checkpoint_seconds: NonNegative = 30.0
    keep_every: Hands = 0
    match_seconds: NonNegative = 60.0
    match_hands: Hands = 50_000
    match_pairs: Annotated[Int, Field(ge=1, le=100_000)] = 30
    match_against: tuple[str, ...] = ("standard-v1", "expert-v1:10")
    control_pairs: Annotated[Int, Field(ge=0, le=100_000)] = 0

    network: Architecture = field(default_factory=Architecture)
    module: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    all_rules: Bool = False

    def __post_init__(self) -> None:
        for name in ("partners", "opponents"):
            if sum(getattr(self, name).values()) > 1 + 1e-9:
                raise SpadesError(f"the shares in {name} add up to more than 1")
        if not self.rules:
            raise SpadesError("rules must give some preset a share above 0")
        for spelling in self.rules:
            Rules.parse(spelling)
        if not self.user_module and (self.arguments or self.all_rules):
            raise SpadesError("arguments and all_rules are for a module: name its class in module")
        if self.user_module and self.learn != "both":
            raise SpadesError('a module both bids and plays, so learn must be "both"')
        for setting, name in (("loss", self.loss), ("advantages", self.advantages)):
            if name and not OBJECT_NAME.fullmatch(name):
                raise SpadesError(
                    f"{setting} must name a function, as my_code:{setting}, not {quote(name)}"
                )

    @property
    def roles(self) -> tuple[str, ...]:
        """The policies that learn."""
        return ("bidder", "player") if self.learn == "both" else (self.learn,)

    @property
    def imitates_records(self) -> bool:
        """Whether `imitate` is a record or a folder of them. A run's folder is an agent."""
        if self.imitate.lower().endswith(SUFFIX) and not runs_code(self.imitate):
            return True
        if not self.imitate or plain_name(self.imitate) in NAMES:
            return False
        # `os.path` is used because `Path` raises for a long name.
        is_folder = os.path.isdir(self.imitate)  # noqa: PTH112
        return is_folder and not model_path(self.imitate).exists()

    @property
    def user_module(self) -> UserModule | None:
        return UserModule(self.module, self.arguments, self.all_rules) if self.module else None

    @property
    def plays_matches(self) -> bool:
        """Whether the run has periodic matches."""
        return bool(self.match_seconds and self.match_hands and self.match_against)

    def names_to_load(self) -> list[str]:
        """The agents, models, classes and functions that a run with these settings loads."""
        teacher = "" if self.imitates_records else self.imitate
        own = self.module, self.reference, self.loss, self.advantages, teacher
        return [*self.partners, *self.opponents, *self.match_against, *own]

    @property
    def runs_users_code(self) -> bool:
        return any(map(runs_code, self.names_to_load()))


def config_from(settings: RawSettings) -> Config:
    return validate(Config, settings, noun="setting")
