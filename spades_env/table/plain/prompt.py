"""The table in lines of text, for pipes and screen readers."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from typing import TextIO

from spades_env.agents.coach.bidding import bid_advice
from spades_env.cards import LOOK, NIL, parse_action
from spades_env.errors import SpadesError, quote, whole_number
from spades_env.scorecard import HandResult
from spades_env.table import guide, narration, pages
from spades_env.table.lobby import Lobby
from spades_env.table.match import Match
from spades_env.table.narration import choice_words, does, sentence
from spades_env.table.plain.printer import Printer
from spades_env.table.seats import SEATS, SIDES, YOU, short_name
from spades_env.table.storage.saves import Mode
from spades_env.table.storage.settings import OPTIONS
from spades_env.table.study import Study

_LONGEST_LINE = 5000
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
  compare [N]   how the coach would have done with your cards
  stats         your career and statistics
  options       list them; change one with: set target 300
  new, career, daily, guide, continue [N]   go to another match; this one stays saved
  quit          leave; every move is already saved"""
_SHORT = {
    "h": "hint", "l": "last", "t": "daily", "n": "new", "u": "undo", "q": "quit", "?": "help",
    "exit": "quit", "hand": "table", "scorecard": "score", "statistics": "stats",
    "guided": "guide", "champion": "compare",
}  # fmt: skip


class PlainTable(Printer):
    def __init__(self, lobby: Lobby, source: TextIO, out: TextIO) -> None:
        super().__init__(lobby, out)
        self._source = source
        self._lessons: set[str] = set()
        self._needs_prompt = True
        self._commands: dict[str, Callable[[str], None]] = {
            "help": lambda _: self.say(*_HELP.splitlines()),
            "hint": lambda _: self._hint(),
            "table": lambda _: self.say(*self._standing(), *self._position()),
            "last": lambda _: self._last_trick(),
            "score": lambda _: self._scorecard(),
            "rules": lambda _: self.say(*pages.rules_page(self.match.game.rules)),
            "claim": lambda _: self._claim(),
            "undo": lambda _: self._go_back(self.match.undo, "Taken back."),
            "replay": lambda _: self._go_back(self.match.replay, "The hand is dealt again."),
            "review": self._review,
            "compare": self._compare,
            "stats": lambda _: self.say(*pages.statistics(lobby.career())),
            "options": lambda _: self._options(),
            "set": self._set,
            "new": lambda _: self._start("practice"),
            "career": lambda _: self._start("career"),
            "daily": lambda _: self._start("daily"),
            "guide": lambda _: self._start("guided"),
            "continue": self._continue,
        }

    @property
    def match(self) -> Match:
        if self.lobby.match is None:
            raise SpadesError("no match is open: type continue or new")
        return self.lobby.match

    def run(self) -> None:
        """Play the lobby's open match to its end or, with none open, until the input ends."""
        only_moves = self.lobby.match is not None
        if only_moves:
            self._introduce()
        else:
            self._welcome()
        while True:
            match = self.lobby.match
            while match and not (match.game.over or match.your_turn):
                self._move(match.thought()())
            if only_moves and self.match.game.over:
                return
            self._prompt()
            line = self._read()
            if line is None or not self._obey(line):
                break
        if match and not match.game.over and match.is_saved:
            self.say("Saved. To go on: spades play --continue")

    def _read(self) -> str | None:
        line = rest = self._source.readline(_LONGEST_LINE)
        while len(rest) == _LONGEST_LINE and not rest.endswith("\n"):
            rest = self._source.readline(_LONGEST_LINE)
        return line.replace("\ufeff", "").strip() if line else None

    def _obey(self, line: str) -> bool:
        """False to quit."""
        if not line:
            return True
        word, *rest = line.split(maxsplit=1)
        word = _SHORT.get(word.lower(), word.lower()) if not _is_move(line) else ""
        if word == "quit":
            return False
        try:
            if word in self._commands:
                self._commands[word]("".join(rest))
            elif word in ("bid", "play", "pass") and rest:
                self._typed_move(rest[0])
            elif near := get_close_matches(word, [*self._commands, "quit"], 1, 0.75):
                raise SpadesError(f"{quote(line)} is not a move: did you mean {near[0]}?")
            else:
                self._typed_move(line)
        except SpadesError as error:
            self.say(sentence(error))
        return True

    def _typed_move(self, typed: str) -> None:
        view = self.match.view
        action, blind = parse_action(typed), "blind" in typed.lower()
        if blind and view.phase == "bidding" and view.hand is not None:
            raise SpadesError(
                "you have seen your cards, so nil cannot be blind: type nil to bid it"
            )
        self._move(action)

    def _move(self, action: int) -> None:
        before = self.match.view
        result = self.match.move(action)
        self.say(*narration.table_talk(before, action, result or self.match.view))
        self._after_change(result)

    def _after_change(self, result: HandResult | None) -> None:
        self._needs_prompt = True
        if result:
            self.say("", f"Hand {result.hand_number + 1} is over.")
            self.say(*(pages.side_words(result, side) for side in range(2)))
            self.say(pages.score_words(result.scores, result.bags), *pages.aftermath(self.match))
            if not self.match.game.over:
                self.say("", self._heading())

    def _welcome(self) -> None:
        if self.lobby.is_newcomer:
            self.say("New to Spades? Type guide for a hand with lessons.")
        saves = self.lobby.store.unfinished()
        for number, save in enumerate(saves, 1):
            self.say(f"Saved match {number}: {pages.save_words(save)}.")
        if not saves:
            self._start("practice")

    def _start(self, mode: Mode) -> None:
        self.lobby.start(mode)
        self._introduce()

    def _continue(self, number: str) -> None:
        saves = self.lobby.store.unfinished()
        self.lobby.resume(
            saves[_number("the saved match", number or "1", len(saves))] if saves else None
        )
        self._introduce()

    def _introduce(self) -> None:
        match = self.match
        partner, opponents = short_name(match.players[2]), short_name(match.players[1])
        self.say(
            f"{narration.mode_title(match.ticket)} ({match.game.rules}): you and North "
            f"({partner}) against West and East ({opponents}). Type help at any time."
        )
        self._lessons.clear()
        self._after_change(match.game.history[-1] if match.game.over else None)
        if not match.game.over:
            self.say(self._heading(), *(self._standing() if match.game.actions else ()))

    def _heading(self) -> str:
        view = self.match.view
        return f"Hand {view.hand_number + 1}. {does(SEATS[view.dealer], 'deal')}."

    def _standing(self) -> list[str]:
        view = self.match.view
        return [pages.score_words(view.scores, view.bags)]

    def _position(self) -> list[str]:
        view, lines = self.match.view, []
        total, outlook = narration.meter(view)
        bidders = [seat for seat in range(4) if view.bids[seat] is not None]
        if bidders:
            playing = view.phase == "playing"
            words = narration.seat_standing if playing else narration.bid_words
            seats = "; ".join(f"{SEATS[seat]} {words(view, seat)}" for seat in bidders)
            state = (
                f"Tricks: {seats}. {narration.broken_words(view)}" if playing else f"Bids: {seats}"
            )
            lines.append(f"{state}. Bid {total} of 13, {outlook}.")
        if (chance := self.lobby.coach.win_chance(view)) is not None:
            lines.append(f"{SIDES[YOU]} win the match {narration.percent(chance)} of the time.")
        if view.passed and view.received:
            lines.append(f"You passed {' '.join(view.passed)} for {' '.join(view.received)}.")
        if view.trick:
            lines.append(f"On the table: {narration.plays_words(view.trick)}.")
        if view.hand:
            lines.append(f"Your cards: {narration.hand_words(view.hand, view.rules.deck)}")
        return lines

    def _prompt(self) -> None:
        match = self.lobby.match
        if match is None or match.game.over:
            first = "review, compare" if match else "continue"
            self.say(f"Type {first}, new, career, daily, guide, options, stats or quit.")
            return
        view = match.view
        if self._needs_prompt:
            self._needs_prompt = False
            self.say(*self._position())
            if match.ticket.mode == "guided" and (text := guide.lesson(view)) not in self._lessons:
                self._lessons.add(text)
                self.say(f"Lesson: {text}")
            if view.phase == "bidding":
                self.say(*narration.advice_lines(view, bid_advice(view)))
            if offer := narration.claim_offer(view):
                self.say(f"{offer} Type claim.")
        names = [choice_words(view, action) for action in narration.choices(view)]
        gap = ", " if LOOK in view.legal_actions and NIL in view.legal_actions else " "
        self.say(f"{narration.request(view)} Choose: {gap.join(names)}")

    def _hint(self) -> None:
        view, coach = self.match.view, self.lobby.coach
        if view.turn != YOU:
            raise SpadesError("the match is over")
        hint = coach.hint(view)
        self.say(narration.hint_words(view, hint, coach.name))
        if hint.weights:
            weights = (f"{choice_words(view, a)} {w:.0%}" for a, w in hint.weights.items())
            self.say(f"Its weights: {', '.join(weights)}.")

    def _last_trick(self) -> None:
        position = narration.with_last_trick(self.match.game)
        self.say(f"Last trick: {narration.last_trick_words(position)}")

    def _scorecard(self) -> None:
        for result in self.match.game.history:
            sides = " ".join(pages.side_words(result, side) for side in range(2))
            ours, theirs = result.scores
            self.say(f"Hand {result.hand_number + 1}. {sides} Then {ours} to {theirs}.")
        self.say(*self._standing())

    def _claim(self) -> None:
        result = self.match.claim()
        self.say("You claim the remaining tricks.")
        self._after_change(result)

    def _go_back(self, rewind: Callable[[], None], news: str) -> None:
        rewind()
        self._needs_prompt = True
        self.say(news, self._heading(), *self._standing())

    def _review(self, which: str) -> None:
        study = Study(self.lobby, self.match.game, self.match.players)
        whole = which.lower() in ("all", "match")
        self.review(study, range(study.hands) if whole else [_hand(study, which)])

    def _compare(self, which: str) -> None:
        study = Study(self.lobby, self.match.game, self.match.players)
        self.say(*study.comparison(_hand(study, which)))

    def _options(self) -> None:
        for option, (_, meaning) in OPTIONS.items():
            self.say(f"{option} is {short_name(self.lobby.settings.value(option), 60)}. {meaning}")

    def _set(self, words: str) -> None:
        parts = re.split(r"[\s=]+", words, maxsplit=1)
        if len(parts) != 2:
            raise SpadesError("type set, an option and its value, like: set target 300")
        option = parts[0].lower().replace("-", "_")
        self.lobby.set(option, parts[1])
        soon = option in ("coach", "cards", "pace") or self.lobby.match is None
        when = "" if soon else " from the next new match"
        self.say(f"{option} is {self.lobby.settings.value(option)}{when}.")


def _is_move(line: str) -> bool:
    try:
        parse_action(line)
    except SpadesError:
        return False
    return True


def _number(name: str, typed: str, most: int) -> int:
    """A typed number from 1, as an index."""
    value = int(typed) if typed.isdecimal() and len(typed) < 9 else typed
    return whole_number(name, value, 1, most) - 1


def _hand(study: Study, typed: str) -> int:
    return _number("the hand", typed, study.hands) if typed else study.hands - 1
