"""The host's own room: the same saves, career and settings as `spades play`."""

from pathlib import Path
from typing import Protocol

from spades_env.table.menu import menu
from spades_env.table.page import Page
from spades_env.table.storage.store import newest_first
from spades_env.table.web import playing, reviewing, settings
from spades_env.table.web.limits import Limits
from spades_env.table.web.room import Command, Room
from spades_env.table.web.visitor import Later, Visitor


class Parties(Protocol):
    def invite(self) -> str: ...

    def listing(self) -> list[dict[str, str]]: ...


class Solo(Room):
    def __init__(
        self, folder: Path, flags: dict[str, str], limits: Limits, parties: Parties
    ) -> None:
        super().__init__(folder, flags, limits)
        self._parties = parties
        self._banner: str | None = None

    def announce(self, text: str | None) -> None:
        self._banner = text
        for visitor in self.visitors:
            visitor.send(news="banner", text=text)

    def company_changed(self) -> None:
        if self._banner:
            self.announce(self._banner)

    def take_up(self) -> None:
        """Unless the last match played was finished: an older one is left on the menu."""
        store = self.lobby.store
        played = [p for p in newest_first(store.saves, store.records) if "friends" not in p.name]
        for save in store.unfinished()[:1]:
            if save.path in played[:1]:
                self.lobby.resume(save)

    def seat_for(self, token: str) -> int:
        table = self.lobby.table
        return table.people[0] if table else 0

    def commands(self, visitor: Visitor) -> dict[str, Command]:
        return COMMANDS

    def menu(self, visitor: Visitor) -> dict[str, object]:
        title = self.table.scene(self.table.people[0]).title if self.is_playing else None
        return {"entries": menu(self.lobby), "playing": title, "tables": self._parties.listing()}

    def open(self, visitor: Visitor, *, key: str) -> None:
        before, table = self.lobby.table, self.lobby.open(key)
        for page in self.visitors:
            page.seat = table.people[0]
        if table is before:  # a career match that is under way
            self.catch_up(visitor)
        else:
            self.start_over()

    def statistics(self, visitor: Visitor) -> Page:
        return self.lobby.statistics()

    def skill(self, visitor: Visitor) -> Later:
        return visitor.errand(self.lobby.catch_up(), self.lobby.skill)

    def find_puzzle(self, visitor: Visitor) -> Later:
        return visitor.errand(self.lobby.find_puzzle(), lambda: True)

    def invite(self, visitor: Visitor) -> str:
        return self._parties.invite()


COMMANDS: dict[str, Command] = {
    **playing.COMMANDS,
    **reviewing.COMMANDS,
    "options": settings.options,
    "set": settings.set_option,
    "menu": Solo.menu,
    "open": Solo.open,
    "statistics": Solo.statistics,
    "skill": Solo.skill,
    "find_puzzle": Solo.find_puzzle,
    "invite": Solo.invite,
}
