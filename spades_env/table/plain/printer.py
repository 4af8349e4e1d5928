"""The output of the plain table and the plain review."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import TextIO

from spades_env import watchdog
from spades_env.errors import SpadesError, printable
from spades_env.table.house_rules import rules_words
from spades_env.table.lobby import Lobby
from spades_env.table.match import agent_title
from spades_env.table.reviewing import ReviewPresenter
from spades_env.table.scene import (
    Advice,
    BackgroundJob,
    Event,
    EventKind,
    HeldCard,
    Page,
    Progress,
    Scene,
    Text,
)
from spades_env.table.session import Session
from spades_env.table.terminal import page_lines
from spades_env.wording import YOU, does, sentence, spell_out_cards

_REPORTS = 4  # how often a long job reports its progress
_LONG_JOB = 20  # a job of more moves than this is long


def _cards_by_suit(hand: list[HeldCard]) -> str:
    suits = groupby(hand, key=lambda held: held.suit)
    return ", ".join(" ".join(held.card for held in suit) for _, suit in suits)


class Printer:
    """Prints pages, long jobs and reviews. `spades review --plain` needs no more than this."""

    def __init__(self, lobby: Lobby, out: TextIO) -> None:
        self.lobby, self._out = lobby, out

    def say(self, *lines: str) -> None:
        for line in (*self.lobby.notices.take(), *lines):
            words = spell_out_cards(line) if self.lobby.preferences.cards == "words" else line
            print(printable(words), file=self._out, flush=True)

    def show(self, page: Page) -> None:
        self.say(*page_lines(page))

    def run_job(self, job: Iterator[Progress]) -> None:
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
            watchdog.forget_signals()
            self.say("Stopped.")

    def print_review(self, review: ReviewPresenter, hands: Sequence[int]) -> None:
        occupants, names = review.builder.occupants, review.names
        seats = (
            names[seat]
            + f" ({agent_title(occupants[seat].name)})" * (not occupants[seat].is_person)
            for seat in review.seats
        )
        yours = [names[seat] for seat in review.seats] == [YOU]
        judged = "your moves" if yours else ", ".join(seats)
        self.say(f"Review of {judged}, by {agent_title(review.coach.name)}. A ! marks a mistake.")
        self.say(f"Rules: {rules_words(review.review.game.rules)}.")
        for hand in hands:
            self.say("")
            self._review_hand(review, hand)
        if len(hands) > 1:
            self.say("", "The whole match.")
            self.show(review.summary(hands))

    def _review_hand(self, review: ReviewPresenter, hand: int) -> None:
        """One line for each trick, printed as soon as its moves are judged."""
        frames = review.frames(hand)
        side, sides = review.builder.seat % 2, frames[0].scene.sides
        self.say(f"Hand {hand + 1}, at {sides[side].score} to {sides[1 - side].score}.")
        for name, cards in zip(review.names, frames[0].hands, strict=True):
            self.say(f"  {name}: {_cards_by_suit(cards)}")
        for stage, group in groupby(frames, key=lambda frame: frame.stage):
            moves = list(group)
            self.say(f"{stage}: {' '.join(move.words for move in moves)}")
            for move in (move for move in moves if move.seat in review.seats):
                if review.judge_move(hand, move.place):
                    frame = review.frame(hand, move.place)
                    self.say(f"  {'!' if frame.mistake else ' '} {frame.words} {frame.verdict}")
        self.say(*review.result(hand))
        self.show(review.summary([hand]))


class Narrator(Printer):
    """Tells the open match, from the events of its session."""

    def __init__(self, lobby: Lobby, out: TextIO) -> None:
        super().__init__(lobby, out)
        self._taught: set[str] = set()
        self._last: EventKind = "end"  # the event before this one

    @property
    def session(self) -> Session:
        if self.lobby.session is None:
            raise SpadesError("no match is open: type continue or new")
        return self.lobby.session

    @property
    def seat(self) -> int:
        return self.session.people[0]

    def introduce(self) -> None:
        scene = self.session.scene(self.seat)
        partner, opponent = scene.seats[self.seat ^ 2], scene.seats[self.seat ^ 1]
        self.say(
            f"{scene.title} ({scene.rules}): you and {partner.name} ({partner.agent}) against "
            f"{scene.sides[1 - self.seat % 2].name} ({opponent.agent}). Type help at any time."
        )
        self._taught.clear()
        self._last = "end"

    def play_on(self) -> None:
        """Run the turn loop until it is the player's turn, or the match is over."""
        for step in self.session.steps():
            if isinstance(step, BackgroundJob):
                step.work()
            else:
                self._tell(step.seen_by(self.seat))

    def describe(self) -> None:
        scene = self.session.scene(self.seat)
        score = f"{self.session.score_words(self.seat)} The match is to {scene.target}."
        self.say(score, *self._position(scene))

    def ask(self) -> None:
        scene = self.session.scene(self.seat)
        names = [choice.name for choice in scene.choices]
        self.say(f"{scene.request} Choose: {(', ' if 'blind nil' in names else ' ').join(names)}")

    def _tell(self, event: Event) -> None:
        scene = event.scene
        if event.kind == "turn":
            if self._last not in ("turn", "tutor"):
                self._describe_turn(scene)
        elif event.kind == "deal":
            dealing = does(scene.seats[scene.dealer].name, "deal")
            self.say("", f"Hand {scene.hand_number + 1}. {dealing}.")
            if self._last != "hand" and (event.talk or scene.hand_number):
                self.say(self.session.score_words(self.seat))
        elif event.page and event.talk:  # a hand's score, in words instead of columns
            # The page's own text says who has won the match.
            highlights = (h.words for h in event.highlights if h.kind not in ("won", "lost"))
            heading = " ".join([f"Hand {scene.hand_number + 1} is over.", *highlights])
            self.say("", heading, *event.talk)
            self.say(*(block.text for block in event.page.blocks if isinstance(block, Text)))
            if event.kind == "end" and scene.saved:
                self.say(f"The record, for spades review: {self.session.record_path}")
        elif event.page:
            self.say(f"{event.page.title}.")
            self.show(event.page)
        else:
            self.say(*event.talk)
            if event.seat == self.seat and event.move:
                self._advise(self.session.comment(self.seat))
        self._last = event.kind

    def _describe_turn(self, scene: Scene) -> None:
        self.say(*self._position(scene))
        if scene.lesson:
            self._teach(scene.lesson if scene.mode == "puzzle" else f"Lesson: {scene.lesson}")
        if scene.help == "always" and len(scene.choices) > 1:
            self._advise(self.session.hint(self.seat))
        if scene.claim:
            self.say(f"{scene.claim} Type claim.")

    def _advise(self, work: Callable[[], Advice | None]) -> None:
        """Say the line that comes unasked. A coach that fails does not stop the match."""
        try:
            if advice := work():
                self.say(f"{advice.line} {advice.idea}".strip())
        except SpadesError as error:
            self.say(sentence(error))

    def _teach(self, *lines: str) -> None:
        """Say each line only the first time in a match."""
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
        if scene.passed and scene.received:
            yield f"You passed {' '.join(scene.passed)} for {' '.join(scene.received)}."
        if scene.trick:
            plays = (f"{scene.seats[play.seat].name} {play.card}" for play in scene.trick)
            yield f"On the table: {', '.join(plays)}."
        if scene.hand:
            yield f"Your cards: {_cards_by_suit(scene.hand)}"
