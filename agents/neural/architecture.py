"""The sizes of the built-in network's layers."""

from dataclasses import dataclass
from itertools import pairwise

from spades_env.agents.neural.features.inputs import (
    BELIEF_CARDS,
    BID,
    CARD_OPTION,
    MATCH,
    OPEN_TABLE,
    SITUATION,
    width,
)
from spades_env.errors import SpadesError, items, whole_number


@dataclass(frozen=True)
class Architecture:
    """The widths of the hidden layers. A trunk reads the situation; a head scores each option."""

    player_trunk: tuple[int, ...] = (192, 128)
    player_head: tuple[int, ...] = (96, 48)
    bidder_trunk: tuple[int, ...] = (128, 96)
    bidder_head: tuple[int, ...] = (64, 32)
    critic: tuple[int, ...] = (160, 96, 48)
    match: tuple[int, ...] = (32, 32)

    def __post_init__(self) -> None:
        for name, widths in list(vars(self).items()):
            checked = tuple(whole_number(name, w, 1, 2048) for w in items(name, widths))
            if not 1 <= len(checked) <= 8:
                raise SpadesError(f"{name} must list from 1 to 8 layer widths")
            object.__setattr__(self, name, checked)

    def stacks(self, policy: bool = True) -> dict[str, tuple[int, ...]]:
        """Every stack of linear layers: its input's width, then each layer's.

        Without `policy`, only those that go beside a user's own module.
        """
        stacks = {
            "critic": (width(OPEN_TABLE), *self.critic, 1),
            "match": (width(MATCH), *self.match, 1),
        }
        for role, option in (("player", CARD_OPTION), ("bidder", BID)):
            trunk, head = getattr(self, f"{role}_trunk"), getattr(self, f"{role}_head")
            stacks[f"{role}_trunk"] = (width(SITUATION), *trunk)
            if policy:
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
