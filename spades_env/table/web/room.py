"""One table and the pages that are open on it.

Each room has a thread, and nothing else touches its controller. Thinking is done in further
threads, so a slow bot or disk holds up neither another room nor this room's other questions.
"""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from secrets import token_hex
from threading import Thread
from typing import Any

from spades_env.errors import SpadesError, quote
from spades_env.table.controller import Controller
from spades_env.table.events import Event, Happening, Think
from spades_env.table.lobby import Lobby
from spades_env.table.page import Page
from spades_env.table.spelling import CARD
from spades_env.table.storage.home import Home
from spades_env.table.web.limits import Limits
from spades_env.table.web.messages import Request
from spades_env.table.web.visitor import Later, Visitor
from spades_env.table.wording.words import sentence

CREATURES = ("Moss", "Ember", "Hazel", "Bramble")  # by seat, whichever agent plays for them
Command = Callable[..., object]
_log = logging.getLogger(__name__)


def as_text(name: str) -> str:
    """With a word joiner inside, a friend called JD is not drawn as the jack of diamonds."""
    return CARD.sub(lambda card: "\N{WORD JOINER}".join(card[0]), name)


class Room:
    """It has a lobby only while a page is open, so that a terminal can then take up the match."""

    def __init__(self, folder: Path, flags: dict[str, str], limits: Limits) -> None:
        self.home, self._flags, self.limits = Home(folder), flags, limits
        self.visitors: list[Visitor] = []
        self.stamp = ""  # changes with each thing that a person does to the match
        self.failure: str | None = None
        self._lobby: Lobby | None = None
        self._steps: Iterator[Think | Happening] | None = None
        self._jobs = 0
        self._thread = ThreadPoolExecutor(1, "table")

    # What differs between the host's own room and a room of friends.

    def take_up(self) -> None:
        """Open the match that was being played here, if there is one."""
        raise NotImplementedError

    def seat_for(self, token: str) -> int | None:
        raise NotImplementedError

    def commands(self, visitor: Visitor) -> dict[str, Command]:
        """All that this visitor may ask. Each takes the room, the visitor and the fields."""
        raise NotImplementedError

    def company_changed(self) -> None:
        """Somebody came or went, or the match ended."""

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

    def run(self, task: Callable[..., None], *arguments: Any) -> "Future[None]":
        """Do something in this room's thread."""

        def guarded() -> None:
            try:
                task(*arguments)
            except Exception:
                _log.exception("a table failed")
            self._pass_on_notices()

        return self._thread.submit(guarded)

    def enter(self, visitor: Visitor, token: str) -> None:
        if not self.visitors:
            self._open()
        visitor.seat = self.seat_for(token)
        alike = [v for v in self.visitors if (v.seat, v.is_host) == (visitor.seat, visitor.is_host)]
        if len(alike) >= self.limits.pages:
            visitor.turn_away(f"{len(alike)} pages are open here, which is the limit: close one")
            return
        self.visitors.append(visitor)
        chosen = self.lobby.preferences
        display = {"cards": chosen.cards, "pace": chosen.pace} if visitor.is_host else {}
        visitor.send(news="welcome", host=visitor.is_host, display=display, playing=self.is_playing)
        self.company_changed()
        self.catch_up(visitor)

    def leave(self, visitor: Visitor) -> None:
        visitor.stop_errand()
        if visitor in self.visitors:
            self.visitors.remove(visitor)
            if self.visitors:
                self.company_changed()
            else:
                self.close()

    def close(self) -> None:
        lobby, self._lobby, self._steps = self._lobby, None, None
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
            visitor.refuse(request.id, _explained(error))

    def start_over(self) -> None:
        """The pages drop what they had yet to show: it is another match, or one taken back."""
        for visitor in self.visitors:
            visitor.study = None
            if visitor.seat is not None:
                visitor.send(news="reset")
        self.play_on()

    def play_on(self) -> None:
        """After any change to the match."""
        table = self.table
        for seat in range(4):
            person = seat in table.people
            table.names[seat] = as_text(table.names[seat]) if person else CREATURES[seat]
        self.stamp, self.failure, self._steps = token_hex(4), None, table.steps()
        self._advance(self._steps)

    def _open(self) -> None:
        try:
            self.take_up()
        except SpadesError as error:
            self.home.tell(f"The saved match cannot be continued: {error}.")
        if self.lobby.table:
            self.play_on()

    def catch_up(self, visitor: Visitor) -> None:
        """Show one page the match as it stands."""
        seat = visitor.seat
        if seat is None or not self.is_playing:
            return
        scene = self.table.scene(seat)
        visitor.send(news="reset")
        self._show(visitor, Event("deal", None, None, self.table.story(seat), scene))
        if scene.choices:
            self._show(visitor, Event("turn", seat, None, [], scene))
        if self.failure:
            self._report_failure(visitor)

    def _show(self, visitor: Visitor, event: Event) -> None:
        visitor.send(news="event", event=event, stamp=self.stamp)

    def _advance(self, steps: Iterator[Think | Happening], error: Exception | None = None) -> None:
        if steps is not self._steps:
            return
        if error:
            self.failure = _explained(error)
            for visitor in self.visitors:
                self._report_failure(visitor)
            return
        for step in steps:
            if isinstance(step, Think):
                self._in_background(step.work, partial(self._advance, steps))
                return
            for visitor in self.visitors:
                if visitor.seat is not None:
                    self._show(visitor, step.seen_by(visitor.seat))
        if self.table.is_over:
            self.company_changed()

    def _report_failure(self, visitor: Visitor) -> None:
        """The cause may name the host's files, or a hidden agent."""
        words = sentence(self.failure) if visitor.is_host else "The host has been told why."
        visitor.send(news="failure", page=Page.of("A player has failed", words))

    def _start_job(self, visitor: Visitor, request_id: int, later: Later) -> None:
        if self._jobs >= self.limits.jobs:
            raise SpadesError(f"the coach has {self._jobs} questions to answer: ask in a moment")
        self._jobs += 1

        def work() -> None:
            result = later.work(lambda progress: visitor.send(re=request_id, progress=progress))
            visitor.send(re=request_id, result=result)

        def finish(error: Exception | None) -> None:
            self._jobs -= 1
            if error:
                visitor.refuse(request_id, _explained(error))

        self._in_background(work, finish)

    def _in_background(
        self, work: Callable[[], None], then: Callable[[Exception | None], None]
    ) -> None:
        """A daemon, so that Ctrl-C does not wait for a bot."""

        def attempt() -> None:
            failure = None
            try:
                work()
            except Exception as error:
                failure = error
            with suppress(RuntimeError):  # Python is exiting
                self.run(then, failure)

        Thread(target=attempt, name="thinking", daemon=True).start()

    def _pass_on_notices(self) -> None:
        """They name the host's files, so they wait for the host."""
        hosts = [visitor for visitor in self.visitors if visitor.is_host]
        for notice in self.home.take_notices() if hosts else ():
            for host in hosts:
                host.send(news="notice", text=notice)


def _explained(error: Exception) -> str:
    if isinstance(error, SpadesError):
        return str(error)
    _log.error("a table failed", exc_info=error)
    return "the server has a fault, which it has printed where it was started"
