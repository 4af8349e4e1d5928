"""A training run's settings, and their TOML file."""

import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from spades_env.agents.neural.architecture import Architecture
from spades_env.errors import SpadesError, items, quote, unknown, whole_number
from spades_env.files import read_text
from spades_env.rules import Rules

MAX_CONFIG_BYTES = 2**16
PAST = "past"  # in a pool: the model as it was earlier in the run

_CHOICES = {
    "learn": ("both", "bidder", "player"),
    "optimizer": ("soap", "adam"),
    "device": ("auto", "cpu", "cuda"),
}
_RULES = {
    "classic": 10,
    "casual": 1,
    "jokers": 1.5,
    "jjdd": 1.5,
    "whiz": 2,
    "mirror": 2,
    "suicide": 2,
}
_PARTNERS = {"standard": 0.12, "noisy": 0.04, PAST: 0.04}
_OPPONENTS = {"standard": 0.08, "noisy": 0.02, PAST: 0.08}


def _number(default: float, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True, kw_only=True)
class Config:
    """docs/training.md explains each setting. A `final_` one is reached as the time runs out."""

    minutes: float = _number(10.0, 0.001, 1e6)
    seed: int = _number(0, 0, 2**31)
    start_from: str = ""
    learn: str = "both"
    device: str = "auto"
    threads: int = _number(1, 1, 256)

    rules: dict[str, float] = field(default_factory=_RULES.copy)
    house_rules: float = _number(0.2, 0, 1)
    partners: dict[str, float] = field(default_factory=_PARTNERS.copy)
    opponents: dict[str, float] = field(default_factory=_OPPONENTS.copy)

    hands_per_iteration: int = _number(768, 8, 2**20)
    minibatches: int = _number(8, 1, 4096)
    optimizer: str = "soap"
    learning_rate: float = _number(5e-3, 0, 1)
    final_learning_rate: float = _number(2e-5, 0, 1)
    weight_decay: float = _number(0.0, 0, 1)
    entropy: float = _number(0.05, 0, 10)
    final_entropy: float = _number(0.01, 0, 10)
    exploration: float = _number(0.002, 0, 10)
    bid_entropy_factor: float = _number(3.0, 0, 100)
    clip: float = _number(0.2, 0.001, 10)
    gae_lambda: float = _number(0.8, 0, 1)
    card_share: float = _number(0.4, 0.15, 1)
    critic_share: float = _number(0.5, 0.01, 1)
    belief_weight: float = _number(1.0, 0, 100)

    imitation_hands: int = _number(6000, 0, 10**9)
    nil_bonus: float = _number(40.0, 0, 1000)
    nil_bonus_hands: int = _number(60_000, 1, 10**12)

    checkpoint_seconds: float = _number(30.0, 0, 1e6)
    match_seconds: float = _number(60.0, 0, 1e6)
    match_pairs: int = _number(30, 1, 100_000)
    match_against: tuple[str, ...] = ("standard", "expert:10")

    network: Architecture = field(default_factory=Architecture)

    def __post_init__(self) -> None:
        for setting in fields(self):
            name, value = setting.name, getattr(self, setting.name)
            if setting.type is int:
                whole_number(name, value, *setting.metadata["range"])
            elif setting.type is float:
                real_number(name, value, *setting.metadata["range"])
            elif name in _CHOICES and value not in _CHOICES[name]:
                raise unknown(name, value, _CHOICES[name])
        for name in ("rules", "partners", "opponents"):
            object.__setattr__(self, name, _check_shares(name, getattr(self, name)))
        for name in ("partners", "opponents"):
            if sum(getattr(self, name).values()) > 1 + 1e-9:
                raise SpadesError(f"the shares in {name} add up to more than 1")
        if not self.rules:
            raise SpadesError("rules must give some preset a share above 0")
        for spelling in self.rules:
            Rules.parse(spelling)
        object.__setattr__(self, "match_against", tuple(items("match_against", self.match_against)))
        if not all(isinstance(name, str) for name in (self.start_from, *self.match_against)):
            raise SpadesError("start_from and match_against name agents: put each in quotes")


def real_number(name: str, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise SpadesError(f"{name} must be a number from {low:g} to {high:g}, not {quote(value)}")
    return float(value)


def _check_shares(name: str, shares: object) -> dict[str, float]:
    """A table of shares. A bare name stands for a table that gives it everything."""
    if isinstance(shares, str):
        return {shares: 1.0}
    if not isinstance(shares, dict):
        raise SpadesError(f"{name} must be a name or a table of shares, not {quote(shares)}")
    checked = {key: real_number(f"{name}.{key}", share, 0, 1e6) for key, share in shares.items()}
    return {key: share for key, share in checked.items() if share > 0}


def _known(kind: str, table: object, record: type) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise SpadesError(f"{kind}s must be in a table, not {quote(table)}")
    names = [setting.name for setting in fields(record)]
    settings = {}
    for key, value in table.items():
        name = key.lower().replace("-", "_")
        if name not in names:
            raise unknown(kind, key, names)
        if name in settings:
            raise SpadesError(f"{name} is set twice")
        settings[name] = value.strip().lower() if name in _CHOICES and type(value) is str else value
    return settings


def config_from(table: object) -> Config:
    settings = _known("setting", table, Config)
    network = _known("network setting", settings.pop("network", {}), Architecture)
    return Config(**settings, network=Architecture(**network))


def read_config(path: Path) -> Config:
    text = read_text(path, MAX_CONFIG_BYTES)
    try:
        return config_from(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise SpadesError(f"{path}: {error}") from None


def anneal(first: float, final: float, progress: float) -> float:
    return first + (final - first) * min(progress, 1.0)
