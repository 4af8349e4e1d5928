"""Who sits where, and which names from a file may be trusted."""

import re

YOU = 0
HUMAN = "you"  # the name of the person's seat in a record
SEATS = ("You", "West", "North", "East")
SIDES = ("You and North", "West and East")

# What a career multiplies points by.
LEVELS = {"easy": 1, "standard": 2, "expert": 3, "champion": 4, "champion-search": 4}
_OTHER_NAMES = {"medium": "standard", "hard": "expert"}
_NAMES_CODE = re.compile(r"cmd:|:[^\W\d]", re.IGNORECASE)


def level_of(agent: str) -> str | None:
    """The one of LEVELS that an agent's name spells."""
    name = agent.strip().lower()
    name = _OTHER_NAMES.get(name, name)
    return name if name in LEVELS else None


def runs_code(agent: str) -> bool:
    """Whether any part of a name may be a `cmd:` or a `module:callable`."""
    return bool(_NAMES_CODE.search(agent))


def printable(text: str) -> str:
    """Text from a user or a file, with nothing left in it that a terminal would obey."""
    return "".join(char if char.isprintable() else "?" for char in text)


def short_name(agent: str, width: int = 24) -> str:
    name = printable(agent)
    return name if len(name) <= width else "..." + name[3 - width :]
