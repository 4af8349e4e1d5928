"""A training run's settings."""

from dataclasses import dataclass, field, fields
from typing import Any

from spades_env.agents.neural.architecture import Architecture
from spades_env.agents.neural.own import OwnModule
from spades_env.errors import SpadesError, items, quote, unknown, whole_number
from spades_env.rules import Rules

PAST = "past"  # in a pool: the model as it was earlier in the run

CHOICES = {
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
# Versioned names, whose moves never change, so that a run can be repeated with a later release.
_PARTNERS = {"standard-v1": 0.12, "noisy": 0.04, PAST: 0.04}
_OPPONENTS = {"standard-v1": 0.08, "noisy": 0.02, PAST: 0.08}


def _number(default: float, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True, kw_only=True)
class Config:
    """docs/training.md explains each setting. A `final_` one is reached as the budget runs out."""

    hands: int = _number(0, 0, 10**15)
    minutes: float = _number(10.0, 0.001, 1e6)
    seed: int = _number(0, 0, 2**31)
    start_from: str = ""
    learn: str = "both"
    device: str = "auto"
    threads: int = _number(1, 1, 256)

    rules: dict[str, float] = field(default_factory=_RULES.copy)
    house_rules: float = _number(0.2, 0, 1)
    rare_rules: float = _number(0.0, 0, 1)
    partners: dict[str, float] = field(default_factory=_PARTNERS.copy)
    opponents: dict[str, float] = field(default_factory=_OPPONENTS.copy)
    mixed_opponents: float = _number(0.0, 0, 1)

    hands_per_iteration: int = _number(768, 8, 2**20)
    minibatches: int = _number(8, 1, 4096)
    optimizer: str = "soap"
    learning_rate: float = _number(5e-3, 0, 1)
    final_learning_rate: float = _number(2e-5, 0, 1)
    weight_decay: float = _number(0.0, 0, 1)
    max_grad_norm: float = _number(0.0, 0, 1e6)
    entropy: float = _number(0.05, 0, 10)
    final_entropy: float = _number(0.01, 0, 10)
    exploration: float = _number(0.002, 0, 10)
    bid_entropy_factor: float = _number(3.0, 0, 100)
    clip: float = _number(0.2, 0.001, 10)
    gae_lambda: float = _number(0.8, 0, 1)
    card_share: float = _number(0.4, 0.15, 1)
    critic_share: float = _number(0.35, 0.01, 1)
    belief_weight: float = _number(1.0, 0, 100)

    imitation_hands: int = _number(6000, 0, 10**9)
    nil_bonus: float = _number(40.0, 0, 1000)
    nil_bonus_hands: int = _number(60_000, 1, 10**12)

    checkpoint_seconds: float = _number(30.0, 0, 1e6)
    keep_every: int = _number(0, 0, 10**15)
    match_seconds: float = _number(60.0, 0, 1e6)
    match_hands: int = _number(50_000, 0, 10**15)
    match_pairs: int = _number(30, 1, 100_000)
    match_against: tuple[str, ...] = ("standard-v1", "expert-v1:10")

    network: Architecture = field(default_factory=Architecture)
    module: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    all_rules: bool = False

    @property
    def own(self) -> OwnModule | None:
        return OwnModule(self.module, self.arguments, self.all_rules) if self.module != "" else None

    def named(self) -> list[str]:
        """The agents and the class that the run loads."""
        return [*self.partners, *self.opponents, *self.match_against, self.module]

    def __post_init__(self) -> None:
        for setting in fields(self):
            name, value = setting.name, getattr(self, setting.name)
            if setting.type is int:
                whole_number(name, value, *setting.metadata["range"])
            elif setting.type is float:
                real_number(name, value, *setting.metadata["range"])
            elif name in CHOICES and value not in CHOICES[name]:
                raise unknown(name, value, CHOICES[name])
        for name in ("rules", "partners", "opponents"):
            object.__setattr__(self, name, check_shares(name, getattr(self, name)))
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
        if not self.own and (self.arguments != {} or self.all_rules is not False):
            raise SpadesError("arguments and all_rules are for a module: name its class in module")
        if self.own and self.learn != "both":
            raise SpadesError('a module both bids and plays, so learn must be "both"')


def real_number(name: str, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise SpadesError(f"{name} must be a number from {low:g} to {high:g}, not {quote(value)}")
    return float(value)


def check_shares(name: str, shares: object) -> dict[str, float]:
    """A table of shares. A bare name stands for a table that gives it everything."""
    if isinstance(shares, str):
        return {shares: 1.0}
    if not isinstance(shares, dict):
        raise SpadesError(f"{name} must be a name or a table of shares, not {quote(shares)}")
    checked = {key: real_number(f"{name}.{key}", share, 0, 1e6) for key, share in shares.items()}
    return {key: share for key, share in checked.items() if share > 0}


def anneal(first: float, final: float, progress: float) -> float:
    return first + (final - first) * min(progress, 1.0)
