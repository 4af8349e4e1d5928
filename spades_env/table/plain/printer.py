"""Speaking in lines: what the plain table and the plain review share."""

from collections.abc import Sequence
from typing import TextIO

from spades_env.table.lobby import Lobby
from spades_env.table.seats import printable, short_name
from spades_env.table.spelling import spoken
from spades_env.table.study import Study


class Printer:
    def __init__(self, lobby: Lobby, out: TextIO) -> None:
        self.lobby, self._out = lobby, out

    def say(self, *lines: str) -> None:
        for line in (*self.lobby.home.take_notices(), *lines):
            words = spoken(line) if self.lobby.settings.cards == "words" else line
            print(printable(words), file=self._out, flush=True)

    def review(self, study: Study, hands: Sequence[int]) -> None:
        seats = (f"{study.names[seat]} ({short_name(study.players[seat])})" for seat in study.seats)
        judged = "your moves" if study.is_yours and study.seats == [0] else ", ".join(seats)
        self.say(f"Review of {judged}, by {short_name(study.coach.name)}. A ! marks a mistake.")
        for hand in hands:
            self.say("")
            for line in study.report(hand):
                self.say(line)
        if len(hands) > 1:
            self.say("", "The whole match.", *study.summary(hands))
