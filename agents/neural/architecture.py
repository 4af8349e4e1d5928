"""The shape of a model: the built-in network's layers, and a user's own torch module."""

import json
import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Annotated, Any

from pydantic import Field

from spades_env.agents.neural.features.inputs import (
    BELIEF_CARDS,
    BID,
    CARD_OPTION,
    MATCH,
    OPEN_TABLE,
    SITUATION,
    width,
)
from spades_env.errors import SpadesError, quote
from spades_env.pickling import Picklable
from spades_env.validation import Bool, Int

# The kind of a model whose policy is a user's module, and the prefix of that module's weights.
MODULE = "module"

Widths = Annotated[
    tuple[Annotated[Int, Field(ge=1, le=2048)], ...], Field(min_length=1, max_length=8)
]

OBJECT_NAME = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")  # module:attribute


@dataclass(frozen=True)
class Architecture(Picklable):
    """The widths of the hidden layers. A trunk reads the situation; a head scores each option."""

    player_trunk: Widths = (192, 128)
    player_head: Widths = (96, 48)
    bidder_trunk: Widths = (128, 96)
    bidder_head: Widths = (64, 32)
    critic: Widths = (160, 96, 48)
    match: Widths = (32, 32)

    def stacks(self, policy: bool = True) -> dict[str, tuple[int, ...]]:
        """Every stack of linear layers, as the width of its input and then of each layer.

        With `policy=False`, the stacks that a user's module replaces are left out.
        """
        stacks = {
            "critic": (width(OPEN_TABLE), *self.critic, 1),
            "match": (width(MATCH), *self.match, 1),
        }
        for role, option in (("player", CARD_OPTION), ("bidder", BID)):
            trunk, head = getattr(self, f"{role}_trunk"), getattr(self, f"{role}_head")
            stacks[f"{role}_trunk"] = (width(SITUATION), *trunk)
            if policy:
                # A head's input is the sum of these two: the trunk's share, and the option's.
                stacks[f"{role}_share"] = (trunk[-1], head[0])
                stacks[f"{role}_option"] = (width(option), head[0])
                stacks[f"{role}_head"] = (*head, 1)
            stacks[f"{role}_belief"] = (trunk[-1], 3 * BELIEF_CARDS)
        return stacks

    def shapes(self, policy: bool = True) -> dict[str, tuple[int, ...]]:
        """The name and shape of every tensor in those stacks."""
        shapes: dict[str, tuple[int, ...]] = {}
        for name, widths in self.stacks(policy).items():
            for layer, (inputs, outputs) in enumerate(pairwise(widths)):
                shapes[f"{name}.{layer}.weight"] = (outputs, inputs)
                shapes[f"{name}.{layer}.bias"] = (outputs,)
        return shapes


@dataclass(frozen=True)
class UserModule(Picklable):
    """A user's torch module, as a config or a model's header describes it.

    Attributes:
        name: Its class, as `module:Class`.
        arguments: What the class is built with. They are stored as JSON.
        all_rules: Whether it reads the longer observation, which has every rule.
    """

    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    all_rules: Bool = False

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and OBJECT_NAME.fullmatch(self.name)):
            raise SpadesError(f"module must name a class, as my_net:Net, not {quote(self.name)}")
        try:
            json.dumps({**self.arguments}, allow_nan=False)
        except (TypeError, ValueError, RecursionError):
            wanted = "a table of texts, finite numbers, flags, lists and tables"
            raise SpadesError(f"arguments must be {wanted}, not {quote(self.arguments)}") from None
