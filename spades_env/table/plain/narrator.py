"""A match told in lines, from the controller's events."""

from collections.abc import Iterator
from typing import TextIO

from spades_env.errors import SpadesError
from spades_env.table.controller import Controller
from spades_env.table.events import Event, Kind, Think
from spades_env.table.lobby import Lobby
from spades_env.table.page import Text
from spades_env.table.plain.printer import Printer, hand_words
from spades_env.table.scene import Scene
from spades_env.table.wording.words import does, percent, sentence


class Narrator(Printer):
    def __init__(self, lobby: Lobby, out: TextIO) -> None:
        super().__init__(lobby, out)
        self._taught: set[str] = set()
        self._last: Kind = "end"  # the event before this one

    @property
    def table(self) -> Controller:
        if self.lobby.table is None:
            raise SpadesError("no match is open: type continue or new")
        return self.lobby.table

    @property
    def seat(self) -> int:
        return self.table.people[0]

    def introduce(self) -> None:
        scene = self.table.scene(self.seat)
        partner, opponent = scene.seats[self.seat ^ 2], scene.seats[self.seat ^ 1]
        self.say(
            f"{scene.title} ({scene.rules}): you and {partner.name} ({partner.agent}) against "
            f"{scene.sides[1 - self.seat % 2].name} ({opponent.agent}). Type help at any time."
        )
        self._taught.clear()
        self._last = "end"

    def play_on(self) -> None:
        """Until it is your turn, or the match is over."""
        for step in self.table.steps():
            if isinstance(step, Think):
                step.work()
            else:
                self._tell(step.seen_by(self.seat))

    def describe(self) -> None:
        scene = self.table.scene(self.seat)
        self.say(self.table.score_words(self.seat), *self._position(scene))

    def ask(self) -> None:
        scene = self.table.scene(self.seat)
        names = [choice.name for choice in scene.choices]
        self.say(f"{scene.request} Choose: {(', ' if 'blind nil' in names else ' ').join(names)}")

    def _tell(self, event: Event) -> None:
        scene = event.scene
        if event.kind == "turn":
            if self._last not in ("turn", "tutor"):
                self._prepare(scene)
        elif event.kind == "deal":
            dealing = does(scene.seats[scene.dealer].name, "deal")
            self.say("", f"Hand {scene.hand_number + 1}. {dealing}.")
            if self._last != "hand" and (event.talk or scene.hand_number):
                self.say(self.table.score_words(self.seat))
        elif event.page and event.talk:  # a hand's score, in words instead of columns
            self.say("", f"Hand {scene.hand_number + 1} is over.", *event.talk)
            self.say(*(block.text for block in event.page.blocks if isinstance(block, Text)))
            if event.kind == "end" and scene.saved:
                self.say(f"The record, for spades review: {self.table.record_path}")
        elif event.page:
            self.say(f"{event.page.title}.")
            self.show(event.page)
        else:
            self.say(*event.talk)
        self._last = event.kind

    def _prepare(self, scene: Scene) -> None:
        self.say(*self._position(scene))
        if scene.lesson:
            self._teach(scene.lesson if scene.mode == "puzzle" else f"Lesson: {scene.lesson}")
        try:
            lines = self.table.advice(self.seat)().lines if "advice" in scene.can else []
        except SpadesError as error:
            lines = [sentence(error)]
        (self.say if scene.phase == "bidding" else self._teach)(*lines)
        if scene.claim:
            self.say(f"{scene.claim} Type claim.")

    def _teach(self, *lines: str) -> None:
        """Each thing once."""
        self.say(*(line for line in lines if line not in self._taught))
        self._taught.update(lines)

    def _position(self, scene: Scene) -> Iterator[str]:
        meter = (
            scene.outlook
            if scene.bid_total is None
            else f"bid {scene.bid_total} of 13, {scene.outlook}"
        )
        if scene.phase == "playing":
            seats = "; ".join(f"{seat.name} {seat.standing}" for seat in scene.seats)
            broken = "broken" if scene.spades_broken else "not broken"
            yield f"Tricks: {seats}. Spades {broken}. {sentence(meter)}"
        elif bids := [seat for seat in scene.seats if seat.bid is not None]:
            seats = "; ".join(f"{seat.name} {seat.standing.removeprefix('bid ')}" for seat in bids)
            yield f"Bids: {seats}. {sentence(meter)}"
        if (chance := self.table.chance(self.seat)()) is not None:
            yield f"{scene.sides[self.seat % 2].name} win the match {percent(chance)} of the time."
        if scene.passed and scene.received:
            yield f"You passed {' '.join(scene.passed)} for {' '.join(scene.received)}."
        if scene.trick:
            plays = (f"{scene.seats[play.seat].name} {play.card}" for play in scene.trick)
            yield f"On the table: {', '.join(plays)}."
        if scene.hand:
            yield f"Your cards: {hand_words(scene.hand)}"
