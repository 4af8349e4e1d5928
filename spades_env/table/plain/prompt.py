"""The input of the plain table, which is for pipes and screen readers."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from difflib import get_close_matches
from itertools import islice
from typing import Literal, TextIO

from spades_env.cards import NIL
from spades_env.errors import SpadesError, quote, whole_number
from spades_env.notation import parse_action
from spades_env.table.commands import commands_for
from spades_env.table.lobby import Lobby
from spades_env.table.options import (
    BROWSER_OPTIONS,
    DISPLAY_OPTIONS,
    OptionRow,
    OptionValue,
    option_groups,
)
from spades_env.table.plain.printer import Narrator
from spades_env.table.precompile import NOTICE, wait_for
from spades_env.table.reviewing import ReviewPresenter
from spades_env.table.scene import Advice, Grid, Page
from spades_env.table.session import Session
from spades_env.table.store.matches import StaleMatchError
from spades_env.wording import sentence

_COMMANDS = commands_for("plain")
_ALIASES = {alias: command.name for command in _COMMANDS for alias in command.aliases}
_WHILE_COMPILING = ("help", "rules", "options", "set", "quit")  # these need no compiled code
_APPLY_AT_ONCE = ("coach", "help", "tutor", *DISPLAY_OPTIONS)  # the others wait for a new match
_MOST_SAVED_MATCHES = 10**6
_LONGEST_LINE = 5000
_WHY = re.compile(
    r"(?:(?P<seat>[a-z]+)\W+(?:trick\s*)?(?P<when>bid|\d+)|(?P<card>.+?))(?:\W+hand\s*(?P<hand>\d+))?"
)


class PlainTable(Narrator):
    """Reads lines from `source`, and obeys each as a command or a move."""

    def __init__(self, lobby: Lobby, source: TextIO, out: TextIO) -> None:
        super().__init__(lobby, out)
        self._source = source
        self._has_changed = False  # since the turn loop last ran
        self.has_quit = False
        self._commands: dict[str, Callable[[str], None]] = {
            "help": lambda _: self._help(),
            "hint": lambda _: self._hint(),
            "figures": lambda _: self._figures(),
            "chance": lambda _: self.say(self.session.chance(self.seat)()),
            "table": lambda _: self.describe(),
            "last": lambda _: self.say(f"Last trick: {self.session.last_trick(self.seat).words}"),
            "score": lambda _: self.show(self.session.page(self.seat, "scorecard-in-words")),
            "rules": lambda _: self.show(lobby.rules_page()),
            "claim": lambda _: self._change(self.session.claim),
            "undo": lambda _: self._go_back("undo", "Taken back."),
            "replay": lambda _: self._go_back("replay", "The hand is dealt again."),
            "review": self._review,
            "why": self._why,
            "compare": self._compare,
            "stats": lambda _: self.show(lobby.statistics_page()),
            "skill": lambda _: self._show_judged(lobby.skill_page),
            "leaks": lambda _: self._show_judged(lobby.leaks_page),
            "options": lambda _: self._options(),
            "set": self._set,
            "new": lambda _: self._open("practice"),
            "again": lambda _: self._open("again"),
            "career": lambda _: self._open("career"),
            "daily": lambda _: self._open("daily"),
            "guide": lambda _: self._open("guided"),
            "lesson": self._lesson,
            "puzzle": self._puzzle,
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
                line = _read_line(self._source)
                if line is None or _split_command(line)[0] in _WHILE_COMPILING:
                    self._obey(line or "quit")
                elif not ready.done():
                    self.say("Not ready yet.")
        if not self.has_quit:
            wait_for(ready)

    def run(self) -> None:
        """Play the lobby's open match to its end or, with none open, until the input ends."""
        only_match = self.lobby.session
        self._sit_down() if only_match else self._welcome()
        while not self.has_quit:
            if self._has_changed:
                self._has_changed = False
                self.play_on()
            if only_match and self.session.is_over and self.session.match.info.mode != "puzzle":
                return
            self._prompt()
            if (line := _read_line(self._source)) is None:
                break
            self._obey(line)
        self.say_goodbye()

    def say_goodbye(self) -> None:
        self.lobby.profile.retry_unsaved()
        if self.lobby.session and _can_go_on(self.lobby.session):
            self.say("Saved. To go on: spades play --continue")

    def _obey(self, line: str) -> None:
        word, rest = _split_command(line)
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
            self._has_changed |= isinstance(error, StaleMatchError)

    def _help(self) -> None:
        self.say("A move is a card (QH, 10d, ace of spades), a bid (4, nil), blind nil or look.")
        self.say("Other words:")
        self.say(*(f"  {f'{c.name} {c.arguments}':<19}{c.help}" for c in _COMMANDS))

    def _prompt(self) -> None:
        session = self.lobby.session
        if session and not session.is_over:
            self.ask()
            return
        first = "again, review, why, compare" if session else "continue"
        first = "again, puzzle" if session and session.match.info.mode == "puzzle" else first
        self.say(f"Type {first}, new, career, daily, guide, lesson, options, stats or quit.")

    def _move(self, move: str) -> None:
        self._change(lambda seat: self.session.move(seat, move))

    def _change(self, act: Callable[[int], None], *news: str) -> None:
        act(self.seat)
        self._has_changed = True
        self.say(*news)

    def _go_back(self, command: Literal["undo", "replay"], news: str) -> None:
        """A typed word is deliberate, so the player is told what it erased, and is not asked."""
        act = self.session.undo if command == "undo" else self.session.replay
        self._change(act, f"{news} {self.session.warning(self.seat, command)}".strip())

    def _welcome(self) -> None:
        if self.lobby.is_newcomer:
            self.say("New to Spades? Type guide for a hand with lessons.")
        saves = [entry for entry in self.lobby.menu() if entry.key.startswith("continue:")]
        for number, entry in enumerate(saves, 1):
            self.say(f"Saved match {number}: {entry.detail}.")
        if not saves:
            self._open("practice")

    def _sit_down(self) -> None:
        self.introduce()
        self._has_changed = True

    def _open(self, key: str) -> None:
        self._switch(lambda: self.lobby.open(key))

    def _switch(self, open_match: Callable[[], Session]) -> None:
        left, opened = self.lobby.session, open_match().match
        if left and _can_go_on(left) and left.match.is_begun and left.match.info != opened.info:
            self.say("The match that you have left is saved. To go back, type continue.")
        self._sit_down()

    def _continue(self, number: str) -> None:
        index = _index("the saved match", number or "1", _MOST_SAVED_MATCHES)
        if (match := next(islice(self.lobby.saved_matches(), index, None), None)) is None:
            raise SpadesError(f"there is no saved match {index + 1} to continue")
        self._switch(lambda: self.lobby.resume(match))

    def _lesson(self, name: str) -> None:
        if name and name.lower() != "list":
            self._open(f"lesson:{_as_name(name)}")
        else:
            self._list("lesson", "lesson:", "short-lesson:")

    def _puzzle(self, technique: str) -> None:
        if technique.lower() == "list":
            self._list("puzzle", "puzzle:")
        elif technique:
            self._open(f"puzzle:{_as_name(technique)}")
        else:
            self.run_job(self.lobby.find_puzzle())
            self._open("puzzle")

    def _list(self, command: str, *kinds: str) -> None:
        for entry in self.lobby.menu():
            if entry.key.startswith(kinds):
                name = entry.key.partition(":")[2]
                self.say(f"Type {command} {name}: {entry.detail or entry.label.lower()}.")

    def _show_judged(self, page: Callable[[], Page]) -> None:
        self.run_job(self.lobby.judge_past_hands())
        self.show(page())

    def _advice(self) -> Advice:
        """Where help comes only after a move, this is the latest comment."""
        return self.session.comment(self.seat)() or self.session.hint(self.seat)()

    def _hint(self) -> None:
        advice = self._advice()
        words = [block for block in advice.reasons.blocks if not isinstance(block, Grid)]
        self.say(f"{advice.line} {advice.idea}".strip())
        self.show(Page.of("", *words))

    def _figures(self) -> None:
        grids = [block for block in self._advice().reasons.blocks if isinstance(block, Grid)]
        if not grids:
            raise SpadesError("there is only one move, and so nothing to compare")
        self.show(Page.of("", *grids))

    def _review(self, which: str) -> None:
        review = self.session.review(self.seat)
        whole = which.lower() in ("all", "match")
        self.print_review(review, range(review.hands) if whole else [_hand_number(review, which)])

    def _why(self, which: str) -> None:
        review = self.session.review(self.seat)
        self.show(review.why(*_move_asked_about(review, which)))

    def _compare(self, which: str) -> None:
        review = self.session.review(self.seat)
        self.show(review.comparison(_hand_number(review, which)))

    def _options(self) -> None:
        for group in option_groups(self.lobby.preferences, "plain"):
            self.say(f"{group.title}:")
            self.say(*(line for option in group.options for line in _option_lines(option)))

    def _option(self, key: str) -> OptionRow | None:
        groups = option_groups(self.lobby.preferences, "web" if key in BROWSER_OPTIONS else "plain")
        return next((row for group in groups for row in group.options if row.key == key), None)

    def _set(self, words: str) -> None:
        parts = re.split(r"[\s=]+", words, maxsplit=1)
        if len(parts) != 2:
            raise SpadesError("type set, an option and its value, like: set target 300")
        key, typed = parts[0].lower().replace("-", "_"), parts[1]
        offered = option.values if (option := self._option(key)) else []
        value = next((v.value for v in offered if v.label.lower() == typed.lower()), typed)
        dropped = self.lobby.preferences.warning(key, value)
        self.lobby.set_option(key, value)
        if option := self._option(key):
            is_later = self.lobby.session and key not in _APPLY_AT_ONCE
            when = ", from the next new match" if is_later else ""
            where = ", in the browser" if key in BROWSER_OPTIONS else ""
            self.say(f"{option.label}: {option.chosen.label}{when}{where}. {dropped}".strip())


def _as_name(typed: str) -> str:
    return "-".join(typed.lower().replace("_", " ").split())


def _can_go_on(session: Session) -> bool:
    return not session.is_over and session.match.info.mode != "puzzle" and session.is_saved


def _option_lines(option: OptionRow) -> Iterator[str]:
    """The option in a player's words, and then what to type for each of its values."""

    def typed(value: OptionValue) -> str:
        is_plain = value.label.lower() == value.value
        return value.value if is_plain else f"{value.value} ({value.label})"

    yield f"  {option.label}: {option.chosen.label}. {option.help}"
    if option.key == "opponents":
        yield from (f"    set opponents {typed(v)}. {v.note}".rstrip() for v in option.values)
    else:
        yield f"    set {option.key} {', '.join(map(typed, option.values))}"


def _split_command(line: str) -> tuple[str, str]:
    """The name of the command that a line starts with, and the rest. A move has no command."""
    if not line or _as_action(line) is not None:
        return "", line
    word, *rest = line.split(maxsplit=1)
    return _ALIASES.get(word.lower(), word.lower()), "".join(rest)


def _read_line(source: TextIO) -> str | None:
    """None at the end of the input. What runs past the limit is dropped."""
    line = rest = source.readline(_LONGEST_LINE)
    while len(rest) == _LONGEST_LINE and not rest.endswith("\n"):
        rest = source.readline(_LONGEST_LINE)
    return line.replace("\ufeff", "").strip() if line else None


def _as_action(typed: str) -> int | None:
    try:
        return parse_action(typed)
    except SpadesError:
        return None


def _index(name: str, typed: str, most: int) -> int:
    """A typed number from 1, as an index."""
    value = int(typed) if typed.isdecimal() and len(typed) < 9 else typed
    return whole_number(name, value, 1, most) - 1


def _hand_number(review: ReviewPresenter, typed: str | None) -> int:
    return _index("the hand", typed, review.hands) if typed else review.hands - 1


def _move_asked_about(review: ReviewPresenter, typed: str) -> tuple[int, int]:
    """The hand and place of `QH`, `north bid` or `north 5`, each with an optional `hand 2`."""
    usage = "ask about a finished hand like this: why QH, why north bid, why west 5 hand 2"
    if not (asked := _WHY.fullmatch(typed.lower()[:80])):
        raise SpadesError(usage)
    hand = _hand_number(review, asked["hand"])
    frames = review.frames(hand)
    seats = {name.lower(): seat for seat, name in enumerate(review.names)}
    seats |= {"me": review.builder.seat, "partner": review.builder.seat ^ 2}
    if asked["seat"] in seats:
        when = asked["when"]
        stage = "Bidding" if when == "bid" else f"Trick {_index('the trick', when, 13) + 1}"
        found = [f for f in frames if f.seat == seats[asked["seat"]] and f.stage == stage]
    elif (card := _as_action(asked["card"] or "")) is not None and card < NIL:
        found = [frame for frame in frames if frame.action == card]
    else:
        raise SpadesError(usage)
    if not found:
        raise SpadesError(f"hand {hand + 1} has no move {quote(typed)}")
    return hand, found[-1].place
