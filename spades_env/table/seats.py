"""Who sits where, and what they are called."""

from collections.abc import Sequence
from dataclasses import dataclass

from spades_env.agents.names import plain_name
from spades_env.errors import printable

YOU = "You"  # in any sentence, the seat that is being told
HUMAN = "you"  # in a record, a person who gave no name
COMPASS = ("South", "West", "North", "East")

# What a career multiplies points by.
LEVELS = {"easy": 1, "standard": 2, "expert": 3, "champion": 4, "champion-search": 4}

Names = Sequence[str]


@dataclass(frozen=True)
class Player:
    name: str  # a person's own, or the one that loads an agent
    is_person: bool = False


def level_of(agent: str) -> str | None:
    """The one of LEVELS that an agent's name spells."""
    name = plain_name(agent)
    return name if name in LEVELS else None


def short_name(name: str, width: int = 24) -> str:
    name = printable(name)
    return name if len(name) <= width else "..." + name[3 - width :]


def seat_name(player: Player, seat: int) -> str:
    """People go by their own names; agents, and people without one, by where they sit."""
    named = player.is_person and player.name.strip().lower() not in ("", HUMAN)
    return short_name(player.name) if named else COMPASS[seat]


def as_told_to(names: Names, viewer: int | None) -> Names:
    return tuple(YOU if seat == viewer else name for seat, name in enumerate(names))
