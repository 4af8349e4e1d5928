"""One move to find: in a player's own mistake, a shipped puzzle, or a short lesson."""

from collections.abc import Callable
from dataclasses import replace

from spades_env.agents.coach.difficulty import DIFFICULTIES
from spades_env.agents.coach.judge import Judge, Verdict
from spades_env.agents.coach.techniques import TECHNIQUES
from spades_env.errors import SpadesError
from spades_env.game import View
from spades_env.notation import parse_action
from spades_env.table import advice, events
from spades_env.table.agent_pool import AgentPool
from spades_env.table.match import UNNAMED, Assistance, Match, MatchInfo, occupants_of
from spades_env.table.narration import SceneBuilder, cards_recap
from spades_env.table.profile import Profile
from spades_env.table.puzzle_set import shipped_puzzles
from spades_env.table.scene import Advice, Block, Page, PendingEvent, Text
from spades_env.table.session import Session
from spades_env.table.store.database import StorageError
from spades_env.table.store.puzzle_book import OwnPuzzle, Puzzle
from spades_env.wording import choice_words, sentence

_MAKER = "champion"  # the coach that found the shipped puzzles, and whose play they assume


def practised_techniques() -> list[str]:
    """Those that have shipped puzzles, and so a short lesson."""
    shipped = {puzzle.technique for puzzle in shipped_puzzles().values()}
    return [name for name in TECHNIQUES if name in shipped]


class PuzzleSession(Session):
    """Moves are judged but never made, so no match is stored.

    Attributes:
        technique: The one that the player asked to practise, if any.
    """

    def __init__(
        self, profile: Profile, agents: AgentPool, puzzle: Puzzle, technique: str | None = None
    ) -> None:
        self.puzzle, self.technique = puzzle, technique
        self._schedule: str | None = None  # when it comes back, once the first try has settled that
        self._solution: Page | None = None
        info = MatchInfo.new("puzzle")
        if isinstance(puzzle, OwnPuzzle):
            match = replace(puzzle.match.cut_off(len(puzzle.match.game.actions) - 1), info=info)
        else:
            match = Match(info, puzzle.game(), occupants_of([UNNAMED, *[_MAKER] * 3], [0]))
        super().__init__(profile, agents, match)

    @property
    def is_over(self) -> bool:
        return self._solution is not None

    @property
    def is_saved(self) -> bool:
        return True

    @property
    def help(self) -> str:
        return "request"

    @property
    def coach(self) -> Judge:
        return super().coach if isinstance(self.puzzle, OwnPuzzle) else self.agents.judge(_MAKER)

    def scene_builder(self, seat: int | None) -> SceneBuilder:
        return replace(super().scene_builder(seat), title=self._title)

    def hint(self, seat: int) -> Callable[[], Advice]:
        work = super().hint(seat)
        self._record(is_solved=False)
        return work

    def move(self, seat: int, move: int | str, *, may_ask_coach: bool = True) -> None:
        if not may_ask_coach:
            raise SpadesError("a puzzle needs the coach, whose time you have used up for now")
        super().move(seat, move)

    def chance(self, seat: int) -> Callable[[], str]:
        raise SpadesError("a puzzle has no match to win")

    def claim(self, seat: int) -> None:
        raise SpadesError("a puzzle asks for one move")

    @property
    def _title(self) -> str:
        difficulty = self.puzzle.difficulty
        return "Puzzle" if difficulty is None else f"Puzzle, {DIFFICULTIES[difficulty]}"

    def _allowed_requests(self, seat: int) -> list[str]:
        allowed = super()._allowed_requests(seat)
        return [name for name in allowed if name in ("hint", "last")]

    def _lesson_text(self, view: View) -> str:
        if isinstance(self.puzzle, OwnPuzzle):
            info = self.puzzle.match.info
            when = "In a game that you brought" if info.mode == "puzzle" else f"On {info.day}"
            task = f"{self._title}. {when} you made a costly move here. Find a better one."
        else:
            task = f"{self._title}. Find the best {'bid' if view.phase == 'bidding' else 'card'}."
        return " ".join([task, *cards_recap(view, self.names(view.seat))])

    def _is_tutored(self, action: int) -> bool:
        return True

    def _note(self, assistance: Assistance, match: Match | None = None) -> None:
        """There is no stored match to note it in."""

    def _after_tutor(self, view: View, action: int, verdict: Verdict | None) -> None:
        if verdict is None:
            return
        if isinstance(self.puzzle, OwnPuzzle):
            is_old_move = action == self.puzzle.match.game.actions[-1]
            is_solved = verdict.grade in ("best", "noise", "forced")
        else:
            is_old_move, is_solved = False, action in map(parse_action, self.puzzle.answers)
        self._record(is_solved=is_solved)
        if is_solved:
            self._solution = self._solved_page(view, verdict)
            return
        again = "That is the move that you made then. " if is_old_move else ""
        retry = Text("Try another, or ask for a hint.", "note")
        page = Page.of("Not that", again + advice.what_is_wrong(view, verdict), retry)
        self._pending.append(events.remark(self.scene, "tutor", view.seat, page))

    def _record(self, *, is_solved: bool) -> None:
        if self._schedule is not None:
            return
        try:
            days = self.profile.puzzles.record(self.puzzle, is_solved=is_solved)
            self._schedule = f"It comes back {'tomorrow' if days == 1 else f'in {days} days'}."
        except StorageError as error:
            self._schedule = ""
            self.profile.report("This try at the puzzle is not saved", error)

    def _solved_page(self, view: View, verdict: Verdict) -> Page:
        names, old_move = self.names(view.seat), None
        praise = "is good enough" if verdict.grade == "noise" else "is the coach's choice"
        blocks: list[Block | str] = [
            sentence(f"{advice.move_as_subject(view, verdict.action)} {praise}")
        ]
        if isinstance(self.puzzle, OwnPuzzle):
            old_move = self.puzzle.match.game.actions[-1]
            reason = self.coach.verdict(view, old_move, names).reason
            blocks.append(f"In the match you chose {choice_words(view, old_move)}. {reason}")
        else:
            blocks.append(verdict.reason)
        blocks.append(advice.forecast_grid(self.coach, view, also=old_move))
        if self._schedule:
            blocks.append(Text(self._schedule, "note"))
        return Page.of("Solved", *blocks)

    def _end_event(self) -> PendingEvent:
        assert self._solution is not None
        return events.remark(self.scene, "end", self.match.seat, self._solution)


class ShortLesson(PuzzleSession):
    """A technique is explained, and then tried in its easiest puzzle."""

    def __init__(self, profile: Profile, agents: AgentPool, technique: str) -> None:
        puzzles = (each for each in shipped_puzzles().values() if each.technique == technique)
        self._taught = TECHNIQUES[technique]
        super().__init__(profile, agents, min(puzzles, key=lambda each: each.difficulty), technique)
        page = Page.of(self._taught.title, self._taught.lesson, Text("Now try it.", "note"))
        self._pending.append(events.remark(self.scene, "lesson", self.match.seat, page))

    @property
    def _title(self) -> str:
        return f"Lesson: {self._taught.title.lower()}"

    def _record(self, *, is_solved: bool) -> None:
        """The lesson has given the answer away, so the puzzle comes back as if it had failed."""
        super()._record(is_solved=False)
