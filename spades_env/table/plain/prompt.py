"""The table in lines of text, for pipes and screen readers."""

import re
from collections.abc import Callable
from concurrent.futures import Future
from difflib import get_close_matches
from typing import TextIO

from spades_env.errors import SpadesError, quote
from spades_env.table.lobby import Lobby
from spades_env.table.menu import menu
from spades_env.table.options import option_groups
from spades_env.table.plain import typed
from spades_env.table.plain.narrator import Narrator
from spades_env.table.seats import short_name
from spades_env.table.warmup import NOTICE, wait_for
from spades_env.table.wording.words import sentence

_HELP = """\
A move is a card (QH, 10d, ace of spades), a bid (4, nil), blind nil or look. Other words:
  hint          the coach's choice, and why
  table         scores, bids, tricks and your cards
  last          the last trick
  score         the scorecard
  rules         the rules of this match
  claim         take the remaining tricks, when they are sure
  undo, replay  take back a move, or a whole hand (in practice)
  review [N]    the last finished hand, or hand N, or all, with the costly moves marked
  why ...       any seat's move in that hand: why QH, why north bid, why west 5 hand 2
  compare [N]   how the coach would have done with your cards
  stats, skill  your career and statistics; what your choices cost, day by day
  options       list them; change one with: set target 300, or: set tutor on
  new, career, daily, continue [N]   go to another match; this one stays saved
  guide, lesson NAME, puzzle         a first hand; a lesson; one of your mistakes again
  quit          leave; every move is already saved"""
_SHORT = {
    "h": "hint", "l": "last", "t": "daily", "n": "new", "u": "undo", "q": "quit", "?": "help",
    "exit": "quit", "hand": "table", "scorecard": "score", "statistics": "stats",
    "guided": "guide", "champion": "compare", "lessons": "lesson", "puzzles": "puzzle",
}  # fmt: skip
_MEANWHILE = ("help", "rules", "options", "set", "quit")  # these need nothing compiled


class PlainTable(Narrator):
    def __init__(self, lobby: Lobby, source: TextIO, out: TextIO) -> None:
        super().__init__(lobby, out)
        self._source = source
        self._has_changed = False  # since the turn loop last ran
        self.has_quit = False
        self._commands: dict[str, Callable[[str], None]] = {
            "help": lambda _: self.say(*_HELP.splitlines()),
            "hint": lambda _: self._hint(),
            "table": lambda _: self.describe(),
            "last": lambda _: self.say(f"Last trick: {self.table.last_trick(self.seat).words}"),
            "score": lambda _: self.show(self.table.page(self.seat, "scorecard-in-words")),
            "rules": lambda _: self.show(lobby.rules_page()),
            "claim": lambda _: self._change(self.table.claim),
            "undo": lambda _: self._change(self.table.undo, "Taken back."),
            "replay": lambda _: self._change(self.table.replay, "The hand is dealt again."),
            "review": self._review,
            "why": self._why,
            "compare": self._compare,
            "stats": lambda _: self.show(lobby.statistics()),
            "skill": lambda _: self._skill(),
            "options": lambda _: self._options(),
            "set": self._set,
            "new": lambda _: self._open("practice"),
            "career": lambda _: self._open("career"),
            "daily": lambda _: self._open("daily"),
            "guide": lambda _: self._open("guided"),
            "lesson": self._lesson,
            "puzzle": lambda _: self._puzzle(),
            "continue": self._continue,
            "quit": lambda _: setattr(self, "has_quit", True),
        }

    def wait_for(self, ready: "Future[None]") -> None:
        """While the first start compiles, a person at a keyboard need not sit idle."""
        self.say(NOTICE)
        if self._source.isatty():
            self.say("Meanwhile you can type rules, options, set or help.")
            ready.add_done_callback(lambda _: self.say("Ready. Press Enter."))
            while not (ready.done() or self.has_quit):
                line = typed.read_line(self._source)
                if line is None or _command(line)[0] in _MEANWHILE:
                    self._obey(line or "quit")
                elif not ready.done():
                    self.say("Not ready yet.")
        if not self.has_quit:
            wait_for(ready)

    def run(self) -> None:
        """Play the lobby's open match to its end or, with none open, until the input ends."""
        only_match = self.lobby.table
        self._sit_down() if only_match else self._welcome()
        while not self.has_quit:
            if self._has_changed:
                self._has_changed = False
                self.play_on()
            if only_match and self.table.is_over and self.table.ticket.mode != "puzzle":
                return
            self._prompt()
            if (line := typed.read_line(self._source)) is None:
                break
            self._obey(line)
        self.say_goodbye()

    def say_goodbye(self) -> None:
        if (table := self.lobby.table) and table.can_be_continued:
            self.say("Saved. To go on: spades play --continue")

    def _obey(self, line: str) -> None:
        word, rest = _command(line)
        try:
            if word in self._commands:
                self._commands[word](rest)
            elif word in ("bid", "play", "pass") and rest:
                self._move(rest)
            elif near := get_close_matches(word, self._commands, 1, 0.75):
                raise SpadesError(f"{quote(line)} is not a move: did you mean {near[0]}?")
            elif line:
                self._move(line)
        except SpadesError as error:
            self.say(sentence(error))

    def _prompt(self) -> None:
        table = self.lobby.table
        if table and not table.is_over:
            self.ask()
            return
        first = "review, why, compare" if table else "continue"
        first = "puzzle" if table and table.ticket.mode == "puzzle" else first
        self.say(f"Type {first}, new, career, daily, guide, lesson, options, stats or quit.")

    def _move(self, move: str) -> None:
        self._change(lambda seat: self.table.move(seat, move))

    def _change(self, act: Callable[[int], None], *news: str) -> None:
        act(self.seat)
        self._has_changed = True
        self.say(*news)

    def _welcome(self) -> None:
        if self.lobby.is_newcomer:
            self.say("New to Spades? Type guide for a hand with lessons.")
        saves = [entry for entry in menu(self.lobby) if entry.key.startswith("continue:")]
        for number, entry in enumerate(saves, 1):
            self.say(f"Saved match {number}: {entry.detail}.")
        if not saves:
            self._open("practice")

    def _sit_down(self) -> None:
        self.introduce()
        self._has_changed = True

    def _open(self, key: str) -> None:
        self.lobby.open(key)
        self._sit_down()

    def _continue(self, number: str) -> None:
        saves = self.lobby.store.unfinished()
        chosen = (
            saves[typed.number("the saved match", number or "1", len(saves))] if saves else None
        )
        self.lobby.resume(chosen)
        self._sit_down()

    def _lesson(self, name: str) -> None:
        if name:
            self._open(f"lesson:{name.lower()}")
            return
        for entry in menu(self.lobby):
            if entry.key.startswith("lesson:"):
                self.say(f"Type {entry.key.replace(':', ' ')}: {entry.detail}.")

    def _puzzle(self) -> None:
        self.work(self.lobby.find_puzzle())
        self._open("puzzle")

    def _skill(self) -> None:
        self.work(self.lobby.catch_up())
        self.show(self.lobby.skill())

    def _hint(self) -> None:
        hint = self.table.hint(self.seat)()
        self.say(hint.words)
        if len(hint.options) > 1:
            options = (f"{o.name} {o.win_chance:.1%}, {round(o.points):+}" for o in hint.options)
            self.say(f"Chance to win, and points ahead this hand: {'; '.join(options)}.")

    def _review(self, which: str) -> None:
        study = self.table.study(self.seat)
        whole = which.lower() in ("all", "match")
        self.review(study, range(study.hands) if whole else [typed.hand_number(study, which)])

    def _why(self, which: str) -> None:
        study = self.table.study(self.seat)
        self.show(study.why(*typed.move_asked_about(study, which)))

    def _compare(self, which: str) -> None:
        study = self.table.study(self.seat)
        self.show(study.comparison(typed.hand_number(study, which)))

    def _options(self) -> None:
        for group in option_groups(self.lobby.preferences):
            self.say(f"{group.title}:")
            self.say(*(f"  {o.key} is {short_name(o.value, 60)}. {o.help}" for o in group.options))

    def _set(self, words: str) -> None:
        parts = re.split(r"[\s=]+", words, maxsplit=1)
        if len(parts) != 2:
            raise SpadesError("type set, an option and its value, like: set target 300")
        option = parts[0].lower().replace("-", "_")
        self.lobby.set(option, parts[1])
        soon = option in ("coach", "tutor", "cards", "pace") or self.lobby.table is None
        when = "" if soon else " from the next new match"
        self.say(f"{option} is {self.lobby.preferences.value(option)}{when}.")


def _command(line: str) -> tuple[str, str]:
    """A line's first word in full, and the rest. A move has no such word."""
    if not line or typed.as_action(line) is not None:
        return "", line
    word, *rest = line.split(maxsplit=1)
    return _SHORT.get(word.lower(), word.lower()), "".join(rest)
