"""A table's link, the names that friends may take, and who is said to sit where."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import segno

from spades_env.errors import SpadesError, quote
from spades_env.table.seats import YOU, Player, short_name
from spades_env.table.web.relay import CREATURES


@dataclass
class Invitation:
    path: Path  # of the guest list
    link: str
    reachable: bool  # from another machine
    withdraw: Callable[[], None]

    @cached_property
    def code(self) -> str:
        return segno.make_qr(self.link).svg_data_uri(light="#fff", omitsize=True)


@dataclass(frozen=True)
class Place:
    name: str
    agent: str
    is_person: bool
    away: bool

    @classmethod
    def of(cls, seat: int, player: Player, *, here: bool, hidden: bool, host: bool) -> "Place":
        if player.is_person:
            return cls(player.name, "", True, not here)
        agent = "" if hidden else player.name if host else short_name(player.name)
        return cls(CREATURES[seat], agent, False, False)


def checked_name(typed: str, others: Iterable[str], longest: int) -> str:
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    if not name:
        raise SpadesError("type your name first")
    if len(name) > longest or not name.isprintable():
        raise SpadesError(f"a name is up to {longest} printable characters")
    if name.casefold() in [taken.casefold() for taken in (YOU, *CREATURES, *others)]:
        raise SpadesError(f"the name {quote(name)} is in use at this table: choose another")
    return name
