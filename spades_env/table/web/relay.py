"""The controller's loop, told to each page as its own seat sees it.

Nothing waits here for the sake of rhythm: each page shows the events at its own pace.
"""

from collections.abc import Callable, Iterator
from functools import partial
from secrets import token_hex

from spades_env.table.controller import Controller
from spades_env.table.events import Event, Happening, Think
from spades_env.table.page import Page
from spades_env.table.spelling import CARD
from spades_env.table.web.visitor import Visitor
from spades_env.table.web.worker import Worker
from spades_env.table.wording.words import sentence

CREATURES = ("Moss", "Ember", "Hazel", "Bramble")  # by seat, whichever agent plays for them


def as_text(name: str) -> str:
    """With a word joiner inside, a friend called JD is not drawn as the jack of diamonds."""
    return CARD.sub(lambda card: "\N{WORD JOINER}".join(card[0]), name)


class Relay:
    def __init__(self, worker: Worker, visitors: list[Visitor], on_end: Callable[[], None]) -> None:
        self._worker, self._visitors, self._on_end = worker, visitors, on_end
        self.stamp = ""  # changes with each thing that a person does to the match
        self.failure: str | None = None
        self._steps: Iterator[Think | Happening] | None = None

    def play_on(self, table: Controller) -> None:
        """After any change to the match."""
        for seat, name in enumerate(table.names):
            table.names[seat] = as_text(name) if seat in table.people else CREATURES[seat]
        self.stamp, self.failure, self._steps = token_hex(4), None, table.steps()
        self._advance(self._steps)

    def stop(self) -> None:
        self._steps = self.failure = None

    def catch_up(self, table: Controller, visitor: Visitor, seat: int) -> None:
        """Show one page the match as it stands."""
        scene = table.scene(seat)
        visitor.send(news="reset")
        self._show(visitor, Event("deal", None, None, table.story(seat), scene))
        if scene.turn in table.people:
            self._show(visitor, Event("turn", scene.turn, None, [], scene))
        if self.failure:
            self._report_failure(visitor)

    def _advance(self, steps: Iterator[Think | Happening], failure: str | None = None) -> None:
        if steps is not self._steps:
            return
        if failure:
            self.failure = failure
            for visitor in self._visitors:
                self._report_failure(visitor)
            return
        for step in steps:
            if isinstance(step, Think):
                self._worker.think(step.work, partial(self._advance, steps))
                return
            for visitor in self._visitors:
                if visitor.seat is not None:
                    self._show(visitor, step.seen_by(visitor.seat))
            if step.kind == "end":
                self._on_end()

    def _show(self, visitor: Visitor, event: Event) -> None:
        visitor.send(news="event", event=event, stamp=self.stamp)

    def _report_failure(self, visitor: Visitor) -> None:
        """The cause may name the host's files, or a hidden agent."""
        words = sentence(self.failure) if visitor.is_host else "The host has been told why."
        visitor.send(news="failure", page=Page.of("A player has failed", words))
