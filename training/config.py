"""A training run's settings, and how they are read from a TOML file, flags and `--set`."""

import tomllib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from spades_env import models
from spades_env.agents.neural.architecture import Architecture, UserModule
from spades_env.errors import SpadesError, one_of, quote
from spades_env.files import read_text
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

_MAX_CONFIG_BYTES = 2**16
_SHIPPED_CONFIGS = Path(models.__file__).parent
_SHARE_SETTINGS = ("rules", "partners", "opponents")
_CASE_INSENSITIVE_SETTINGS = ("learn", "optimizer", "device")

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


@dataclass(frozen=True, kw_only=True)
class Config:
    """All of a run's settings. docs/training.md explains each one.

    Build it with `config_from`, which checks the types and ranges.
    """

    hands: Hands = 0
    minutes: Annotated[Number, Field(ge=0.001, le=10**6)] = 10.0
    seed: Annotated[Int, Field(ge=0, le=2**31)] = 0
    start_from: str = ""
    learn: Literal["both", "bidder", "player"] = "both"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: Annotated[Int, Field(ge=1, le=256)] = 1

    rules: Shares = field(default_factory=_DEFAULT_RULES.copy)
    house_rules: Fraction = 0.2
    rare_rules: Fraction = 0.0
    partners: Shares = field(default_factory=_DEFAULT_PARTNERS.copy)
    opponents: Shares = field(default_factory=_DEFAULT_OPPONENTS.copy)
    mixed_opponents: Fraction = 0.0

    hands_per_iteration: Annotated[Int, Field(ge=8, le=2**20)] = 768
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

    imitation_hands: Annotated[Int, Field(ge=0, le=10**9)] = 6000
    nil_bonus: Annotated[Number, Field(ge=0, le=1000)] = 40.0
    nil_bonus_hands: Annotated[Int, Field(ge=1, le=10**12)] = 60_000

    checkpoint_seconds: NonNegative = 30.0
    keep_every: Hands = 0
    match_seconds: NonNegative = 60.0
    match_hands: Hands = 50_000
    match_pairs: Annotated[Int, Field(ge=1, le=100_000)] = 30
    match_against: tuple[str, ...] = ("standard-v1", "expert-v1:10")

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

    @property
    def user_module(self) -> UserModule | None:
        return UserModule(self.module, self.arguments, self.all_rules) if self.module else None

    @property
    def plays_matches(self) -> bool:
        """Whether the run has periodic matches."""
        return bool(self.match_seconds and self.match_hands and self.match_against)

    def names_to_load(self) -> list[str]:
        """The agents, and the module's class, that a run with these settings loads."""
        return [*self.partners, *self.opponents, *self.match_against, self.module]


def config_from(settings: RawSettings) -> Config:
    return validate(Config, settings, noun="setting")


def read_settings(path: Path) -> RawSettings:
    """The settings that a TOML file names. A fault is reported with the file's name.

    Where there is no such file, `models/NAME.toml` is the config that is installed with the models.
    """
    shipped = {Path("models", file.name): file for file in _SHIPPED_CONFIGS.glob("*.toml")}
    is_shipped = path in shipped and not path.exists()
    text = read_text(shipped[path] if is_shipped else path, _MAX_CONFIG_BYTES)
    try:
        settings = _normalised(tomllib.loads(text))
        config_from(settings)
    except (ValueError, RecursionError) as error:
        raise SpadesError(f"{path}: {error}") from None
    return settings


@dataclass(frozen=True)
class Overrides:
    """The settings that a user gave. Flags override the file, and `--set` overrides both."""

    file: RawSettings = field(default_factory=dict)
    flags: RawSettings = field(default_factory=dict)
    assignments: Sequence[str] = ()  # each is KEY=VALUE

    def on_command_line(self) -> set[str]:
        """The names of the settings that were given by a flag or by `--set`."""
        return {*self.flags, *map(_assigned_name, self.assignments)}

    def applied_to(self, base: RawSettings) -> Config:
        """The config that results when these override `base`, and `base` the defaults."""
        _refuse_repeats(self.assignments)
        file = ({"hands": 0} if "minutes" in self.file else {}) | self.file
        if "network" in base and _lists_default_widths(file):
            del file["network"]  # a copy of the manual's listing asks nothing of a trained model
        settings = reduce(_assign, self.assignments, base | file | self.flags)
        if "network" in base and isinstance(settings["network"], dict):
            settings["network"] = base["network"] | settings["network"]
        config = config_from(settings)
        budgets = self.on_command_line().intersection(BUDGET_SETTINGS)
        if len(budgets) > 1 and config.hands:
            raise SpadesError("a run has one budget: give hands or minutes, not both")
        return replace(config, hands=0) if budgets == {"minutes"} else config


def _refuse_repeats(assignments: Sequence[str]) -> None:
    """Raise if a `--set` would replace all that an earlier one gave. It may change an entry."""
    given: dict[tuple[str, ...], str] = {}
    for assignment in assignments:
        keys, source = _split_assignment(assignment)[0], f"--set {assignment}"
        for earlier_keys, earlier in given.items():
            if earlier_keys[: len(keys)] == keys:
                raise SpadesError(f"{'.'.join(keys)} is set twice, by {earlier} and by {source}")
        given[keys] = source


def _normal_name(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def _normalised(typed: RawSettings) -> RawSettings:
    """Accept settings as people type them, such as `Learning-Rate` or `optimizer = "Adam"`."""
    settings = {}
    for key, value in typed.items():
        name = _normal_name(key)
        if name in settings:
            raise SpadesError(f"{name} is set twice")
        if name in _CASE_INSENSITIVE_SETTINGS and isinstance(value, str):
            value = value.strip().lower()
        elif name == "network" and isinstance(value, dict):
            value = _normalised(value)
        settings[name] = value
    return settings


def _assigned_name(assignment: str) -> str:
    """The top-level setting that `KEY=VALUE` changes."""
    if "=" not in assignment:
        raise SpadesError(f"--set takes KEY=VALUE, such as clip=0.1, not {quote(assignment)}")
    name = _normal_name(assignment.partition("=")[0].partition(".")[0])
    return one_of("setting", name, [setting.name for setting in fields(Config)])


def _lists_default_widths(settings: RawSettings) -> bool:
    is_complete = len(settings.get("network", {})) == len(fields(Architecture))
    return is_complete and config_from(settings).network == Architecture()


def _split_assignment(assignment: str) -> tuple[tuple[str, ...], str]:
    """The setting's name followed by the keys of any entry within it, and the value as text."""
    name = _assigned_name(assignment)
    key, _, text = assignment.partition("=")
    if "." not in key:
        return (name,), text
    if name in _SHARE_SETTINGS:
        # These entries are paths or rules, which may themselves hold dots and equals signs.
        entry, _, text = assignment.partition(".")[2].rpartition("=")
        return (name, entry.strip().strip("\"'")), text
    entry = key.partition(".")[2].strip()
    if name == "network":
        return (name, _normal_name(entry)), text
    if name == "arguments":
        return (name, *entry.split(".")), text
    raise SpadesError(f"{name} is not a table, so {quote(key)} names no setting")


def _assign(settings: RawSettings, assignment: str) -> RawSettings:
    """Apply `KEY=VALUE`. A dotted key changes one entry of a table, and keeps the rest."""
    (name, *keys), text = _split_assignment(assignment)
    default = asdict(Config())[name]
    if not keys:
        return _normalised(settings | {name: _parse_value(text, like=default)})

    table = settings.get(name, default)
    if name in _SHARE_SETTINGS:
        shares = validate(dict[str, Shares], {name: table})[name]
        [entry], share = keys, _parse_value(text)
        if share == 0:  # a default entry may be gone already, if the command is being repeated
            one_of(f"entry of {name}", entry, shares | default)
        table = shares | {entry: share}
    elif name == "network":
        # The other widths are left out, because a model that the run starts from has its own.
        table = _with_entry(settings.get(name), keys, _parse_value(text, like=(0,)))
    else:
        table = _with_entry(table, keys, _parse_value(text))
    return settings | {name: table}


def _with_entry(table: object, keys: list[str], value: object) -> RawSettings:
    """A copy of `table` in which the nested entry at `keys` is `value`."""
    table = table if isinstance(table, dict) else {}
    first, *rest = keys
    return table | {first: _with_entry(table.get(first), rest, value) if rest else value}


def _parse_value(text: str, like: object = None) -> object:
    """Read a TOML value. If it is `like` a text it needs no quotes, and if a tuple no brackets."""
    text = text.strip()
    if isinstance(like, tuple) and not text.startswith("["):
        return [_parse_value(item, like[0]) for item in text.split(",") if item.strip()]
    try:
        value = tomllib.loads(f"value = {text.lower() if text.isalpha() else text}")["value"]
    except (ValueError, RecursionError):
        return text
    return text if isinstance(like, str) and not isinstance(value, str) else value
