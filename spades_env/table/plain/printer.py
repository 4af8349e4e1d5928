"""Speaking in lines: what the plain table and the plain review share."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TextIO

from spades_env.errors import printable
from spades_env.table.lines import page_lines
from spades_env.table.lobby import Lobby
from spades_env.table.page import Page, Progress
from spades_env.table.scene import Held
from spades_env.table.seats import YOU, short_name
from spades_env.table.spelling import spoken
from spades_env.table.study import Study

_REPORTS = 4  # of a long job's progress
_LONG_JOB = 20  # moves


def hand_words(hand: list[Held]) -> str:
    suits = groupby(hand, key=lambda held: held.suit)
    return ", ".join(" ".join(held.card for held in suit) for _, suit in suits)


class Printer:
    def __init__(self, lobby: Lobby, out: TextIO) -> None:
        self.lobby, self._out = lobby, out

    def say(self, *lines: str) -> None:
        for line in (*self.lobby.home.take_notices(), *lines):
            words = spoken(line) if self.lobby.preferences.cards == "words" else line
            print(printable(words), file=self._out, flush=True)

    def show(self, page: Page) -> None:
        self.say(*page_lines(page))

    def work(self, job: Iterator[Progress]) -> None:
        """Ctrl-C ends the job, and keeps what it has done."""
        told = -1
        try:
            for progress in job:
                part = _REPORTS * progress.done // progress.total
                if part > told and _LONG_JOB < progress.total != progress.done:
                    told = part
                    self.say(f"The coach has judged {progress.done} of {progress.total} moves.")
        except KeyboardInterrupt as stop:
            if type(stop) is not KeyboardInterrupt:  # a signal to end the whole program
                raise
            self.say("Stopped.")

    def review(self, study: Study, hands: Sequence[int]) -> None:
        players, names = study.stage.players, study.names
        seats = (f"{names[seat]} ({short_name(players[seat].name)})" for seat in study.seats)
        yours = [names[seat] for seat in study.seats] == [YOU]
        judged = "your moves" if yours else ", ".join(seats)
        self.say(f"Review of {judged}, by {short_name(study.coach.name)}. A ! marks a mistake.")
        for hand in hands:
            self.say("")
            self._review_hand(study, hand)
        if len(hands) > 1:
            self.say("", "The whole match.")
            self.show(study.summary(hands))

    def _review_hand(self, study: Study, hand: int) -> None:
        """A trick a line, each printed as soon as it is judged."""
        frames = study.frames(hand)
        side, sides = study.stage.seat % 2, frames[0].scene.sides
        self.say(f"Hand {hand + 1}, at {sides[side].score} to {sides[1 - side].score}.")
        for name, cards in zip(study.names, frames[0].hands, strict=True):
            self.say(f"  {name}: {hand_words(cards)}")
        for stage, group in groupby(frames, key=lambda frame: frame.stage):
            moves = list(group)
            self.say(f"{stage}: {' '.join(move.words for move in moves)}")
            for move in (move for move in moves if move.seat in study.seats):
                if study.judge_move(hand, move.place):
                    frame = study.frame(hand, move.place)
                    self.say(f"  {'!' if frame.mistake else ' '} {frame.words} {frame.verdict}")
        self.say(*study.result(hand))
        self.show(study.summary([hand]))
