"""Everything around a match: the options, the agents, and starting or continuing one."""

from hashlib import sha256
from typing import Self

from spades_env.agents.base import Agent
from spades_env.agents.coach.adviser import Coach
from spades_env.agents.names import load_agent
from spades_env.errors import SpadesError, quote
from spades_env.game import Game
from spades_env.rules import FIELDS
from spades_env.table import guide
from spades_env.table.match import Match
from spades_env.table.seats import HUMAN, LEVELS, YOU, level_of, runs_code
from spades_env.table.storage.career import Career, update_career
from spades_env.table.storage.home import Home, KeptFileError
from spades_env.table.storage.saves import Mode, Save, SaveLock, SaveStore, Ticket, today
from spades_env.table.storage.settings import (
    AGENT_OPTIONS,
    SAME,
    Settings,
    read_settings,
    write_settings,
)

_SEAT_OPTIONS = {1: "opponents", 2: "partner", 3: "opponents"}


def daily_seed(day: str) -> int:
    return int.from_bytes(sha256(f"spades daily {day}".encode()).digest()[:6])


class Lobby:
    """`flags` are options from the command line, which hold for this run only."""

    def __init__(self, home: Home, flags: dict[str, str] | None = None) -> None:
        self.home, self.store = home, SaveStore(home)
        self.match: Match | None = None
        self._flags = dict(flags or {})
        self._agents: dict[str, Agent] = {}
        self._settings_path = home.folder / "settings.json"
        try:
            self.settings = self._stored_settings()
        except KeptFileError as error:
            home.tell(f"The usual options are in force: {error}.")
            self.settings = Settings()
        for option, value in self._flags.items():
            self.settings = self._changed(option, value)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._leave()
        for agent in self._agents.values():
            agent.close()

    def agent(self, name: str) -> Agent:
        """A name from a file never runs code, unless the command line gives it too."""
        if name not in self._agents:
            if runs_code(name) and name not in self._flags.values():
                raise SpadesError(
                    f"{quote(name)} is a program, and runs only if you name it on the command line"
                )
            self._agents[name] = load_agent(name)
        return self._agents[name]

    def restart_programs(self) -> None:
        """An outside program that has failed stays down, so a second try needs a new one."""
        for name in [name for name in self._agents if runs_code(name)]:
            self._agents.pop(name).close()
        if match := self.match:
            programs = [seat for seat in match.agents if runs_code(match.players[seat])]
            match.agents |= {seat: self.agent(match.players[seat]) for seat in programs}

    @property
    def coach(self) -> Coach:
        try:
            return Coach(self.agent(self.settings.coach))
        except SpadesError as error:
            self.home.tell(f"The hints come from standard instead: {error}.")
            return Coach(self.agent("standard"))

    @property
    def is_newcomer(self) -> bool:
        try:
            return not (self.store.saves.exists() or self.store.records.exists())
        except OSError:
            return False

    def career(self) -> Career:
        return update_career(self.home)

    def set(self, option: str, value: str) -> None:
        """Change an option, and remember it."""
        self.settings = self._changed(option, value)
        if runs_code(value):
            return
        try:
            stored = self._stored_settings()
            if option in FIELDS:
                option, value = "preset", str(self.settings.rules)
            write_settings(self._settings_path, stored.changed(option, value))
        except SpadesError as error:
            self.home.tell(f"The options hold only until you quit: {error}.")

    def start(self, mode: Mode, seed: int | None = None) -> Match:
        """A new match; but an unfinished career match or daily deal has to be played out."""
        if mode in ("career", "daily"):
            if self.match and not self.match.game.over and _is_owed(self.match.ticket, mode):
                return self.match
            for save in self.store.unfinished():
                if _is_owed(save.ticket, mode):
                    return self.resume(save)
        ticket = Ticket.issue(mode)
        opponents, partner = self.settings.opponents, self.settings.partner
        if mode == "guided":
            game, opponents, partner = guide.guided_game(), guide.LEVEL, SAME
        elif mode == "daily":
            game = Game("classic", daily_seed(ticket.day))
        else:
            game = Game(self.settings.rules, seed)
        if mode == "career" and level_of(opponents) is None:
            raise SpadesError(f"a career is played against one of {', '.join(LEVELS)}")
        players = (HUMAN, opponents, opponents if partner == SAME else partner, opponents)
        save = Save(self.store.path_for(ticket), ticket, game, players)
        agents, hold = self._seat(save), SaveLock(save.path)
        hold.take()
        return self._sit(save, hold, agents)

    def resume(self, chosen: Save | None = None) -> Match:
        """Continue a save: by default the newest."""
        chosen = chosen or next(iter(self.store.unfinished()), None)
        if chosen is None:
            raise SpadesError("there is no saved match to continue, or it is open at another table")
        hold = SaveLock(chosen.path)
        if not hold.take():
            raise SpadesError("that match is open at another table")
        try:
            save = self.store.load(chosen.path)  # it may have moved on since it was listed
            if save is None:
                raise SpadesError("that match is no longer there to continue")
            if save.ticket.mode == "practice":
                save.players = self._with_flags(save.players)
            elif save.players != self._with_flags(save.players):
                self.home.tell(f"A {save.ticket.mode} match keeps the players that it began with.")
            return self._sit(save, hold, self._seat(save))
        except SpadesError:
            hold.release()
            raise

    def _with_flags(self, players: tuple[str, ...]) -> tuple[str, ...]:
        """A practice match may change its players, so a lost model does not strand it."""
        west, north, east = (self._flags.get(_SEAT_OPTIONS[s], players[s]) for s in (1, 2, 3))
        followed = players[2] == players[1] and "partner" not in self._flags
        return players[YOU], west, west if followed or north == SAME else north, east

    def _seat(self, save: Save) -> dict[int, Agent]:
        agents = {}
        for seat, option in _SEAT_OPTIONS.items():
            try:
                agents[seat] = self.agent(save.players[seat])
            except SpadesError as error:
                raise SpadesError(f"cannot seat the {option} (--{option}): {error}") from None
        for agent in (*agents.values(), self.coach.agent):
            if caveat := agent.caveat(save.game.rules):
                self.home.tell(caveat)
        return agents

    def _sit(self, save: Save, hold: SaveLock, agents: dict[int, Agent]) -> Match:
        self._leave()
        self.match = Match(self.home, save, hold, agents)
        return self.match

    def _leave(self) -> None:
        if self.match:
            self.match.close()

    def _stored_settings(self) -> Settings:
        return self.home.load(self._settings_path, read_settings) or Settings()

    def _changed(self, option: str, value: str) -> Settings:
        if option in AGENT_OPTIONS and (option, value) != ("partner", SAME):
            self.agent(value)
        return self.settings.changed(option, value)


def _is_owed(ticket: Ticket, mode: Mode) -> bool:
    return ticket.mode == mode and (mode == "career" or ticket.day == today())
