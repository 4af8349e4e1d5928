"""One table and the pages that are open on it. Only its worker's thread may call its methods."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from spades_env.errors import SpadesError, quote
from spades_env.table.controller import Controller
from spades_env.table.lobby import Lobby
from spades_env.table.storage.home import Home
from spades_env.table.web.limits import Limits
from spades_env.table.web.messages import Request
from spades_env.table.web.relay import Relay
from spades_env.table.web.visitor import Later, Visitor
from spades_env.table.web.worker import Worker, explained

Command = Callable[..., object]  # takes the room, the visitor and a message's fields


class Room(ABC):
    """It has a lobby only while a page is open, so that a terminal can then take up the match.

    The lobby loads its own agents: an outside program that two tables shared would hold up both.
    """

    def __init__(self, folder: Path, flags: dict[str, str], limits: Limits) -> None:
        self.home, self._flags, self.limits = Home(folder), flags, limits
        self.visitors: list[Visitor] = []
        self.worker = Worker(self._pass_on_notices)
        self.relay = Relay(self.worker, self.visitors, self.company_changed)
        self._lobby: Lobby | None = None
        self._jobs = 0

    @abstractmethod
    def take_up(self) -> None:
        """Open the match that was being played here, if there is one."""

    @abstractmethod
    def seat_for(self, token: str) -> int | None: ...

    @abstractmethod
    def commands(self, visitor: Visitor) -> dict[str, Command]:
        """All that this visitor may ask."""

    @abstractmethod
    def company_changed(self) -> None:
        """Somebody came or went, the options changed, or the match ended."""

    @property
    def lobby(self) -> Lobby:
        if self._lobby is None:
            self._lobby = Lobby(self.home, self._flags)
        return self._lobby

    @property
    def table(self) -> Controller:
        if self.lobby.table is None:
            raise SpadesError("no match has begun")
        return self.lobby.table

    @property
    def is_playing(self) -> bool:
        return bool(self._lobby and self._lobby.table and not self._lobby.table.is_over)

    def enter(self, visitor: Visitor, token: str) -> None:
        try:
            self._let_in(visitor, token)
        except Exception as error:
            visitor.turn_away(explained(error))

    def leave(self, visitor: Visitor) -> None:
        visitor.stop_errand()
        if visitor in self.visitors:
            self.visitors.remove(visitor)
        if self.visitors:
            self.company_changed()
        else:
            self.close()

    def close(self) -> None:
        self.relay.stop()
        lobby, self._lobby = self._lobby, None
        if lobby:
            lobby.close()

    def answer(self, visitor: Visitor, request: Request) -> None:
        try:
            command = visitor in self.visitors and self.commands(visitor).get(request.command)
            if not command:
                raise SpadesError(f"{quote(request.command)} is not something that you can do here")
            result = command(self, visitor, **request.arguments_for(command))
            if isinstance(result, Later):
                self._start_job(visitor, request.id, result)
            else:
                visitor.send(re=request.id, result=result)
        except Exception as error:
            visitor.refuse(request.id, explained(error))

    def play_on(self) -> None:
        self.relay.play_on(self.table)

    def start_over(self) -> None:
        """The pages drop what they had yet to show: it is another match, or one taken back."""
        for visitor in self.visitors:
            visitor.study = None
            if visitor.seat is not None:
                visitor.send(news="reset")
        self.play_on()

    def catch_up(self, visitor: Visitor) -> None:
        if self.is_playing and visitor.seat is not None:
            self.relay.catch_up(self.table, visitor, visitor.seat)

    def _let_in(self, visitor: Visitor, token: str) -> None:
        if self._lobby is None:
            self._open()
        visitor.seat = self.seat_for(token)
        alike = [v for v in self.visitors if (v.seat, v.is_host) == (visitor.seat, visitor.is_host)]
        if len(alike) >= self.limits.pages:
            raise SpadesError(f"{len(alike)} pages are open here, which is the limit: close one")
        self.visitors.append(visitor)
        chosen = self.lobby.preferences
        display = {"cards": chosen.cards, "pace": chosen.pace} if visitor.is_host else {}
        visitor.send(news="welcome", host=visitor.is_host, display=display, playing=self.is_playing)
        self.company_changed()
        self.catch_up(visitor)

    def _open(self) -> None:
        try:
            self.take_up()
        except SpadesError as error:
            self.home.tell(f"The saved match cannot be continued: {error}.")
        if self._lobby and self._lobby.table:
            self.play_on()

    def _start_job(self, visitor: Visitor, request_id: int, later: Later) -> None:
        if self._jobs >= self.limits.jobs:
            raise SpadesError(f"the coach has {self._jobs} questions to answer: ask in a moment")
        self._jobs += 1

        def work() -> None:
            result = later.work(lambda progress: visitor.send(re=request_id, progress=progress))
            visitor.send(re=request_id, result=result)

        def finish(failure: str | None) -> None:
            self._jobs -= 1
            if failure:
                visitor.refuse(request_id, failure)

        self.worker.think(work, finish)

    def _pass_on_notices(self) -> None:
        """They name the host's files, so they wait for the host."""
        hosts = [visitor for visitor in self.visitors if visitor.is_host]
        for notice in self.home.take_notices() if hosts else ():
            for host in hosts:
                host.send(news="notice", text=notice)
