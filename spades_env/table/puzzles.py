"""A player's costly decisions, put to them again."""

from collections.abc import Callable
from dataclasses import replace

from spades_env.agents.coach.judge import Verdict
from spades_env.errors import SpadesError
from spades_env.game import View
from spades_env.table import advice, events
from spades_env.table.agent_pool import AgentPool
from spades_env.table.match import Assistance, Match, MatchInfo
from spades_env.table.narration import cards_recap
from spades_env.table.profile import Profile
from spades_env.table.scene import Advice, Page, PendingEvent, Text
from spades_env.table.session import Session
from spades_env.table.store.database import StorageError
from spades_env.wording import choice_words, sentence


class PuzzleSession(Session):
    """The position before a mistake. Moves are judged but never made, so no match is stored."""

    def __init__(self, profile: Profile, agents: AgentPool, puzzle: Match) -> None:
        self._puzzle, self._mistake = puzzle, puzzle.game.actions[-1]
        self._is_unaided = True
        self._solution: Page | None = None
        before = puzzle.cut_off(len(puzzle.game.actions) - 1)
        super().__init__(profile, agents, replace(before, info=MatchInfo.new("puzzle")))

    @property
    def is_over(self) -> bool:
        return self._solution is not None

    @property
    def is_saved(self) -> bool:
        return True

    @property
    def help(self) -> str:
        return "request"

    def hint(self, seat: int) -> Callable[[], Advice]:
        work = super().hint(seat)
        self._is_unaided = False
        return work

    def move(self, seat: int, move: int | str, *, may_ask_coach: bool = True) -> None:
        if not may_ask_coach:
            raise SpadesError("a puzzle needs the coach, whose time you have used up for now")
        super().move(seat, move)

    def claim(self, seat: int) -> None:
        raise SpadesError("a puzzle asks for one move")

    def _allowed_requests(self, seat: int) -> list[str]:
        allowed = super()._allowed_requests(seat)
        return [name for name in allowed if name in ("hint", "last", "chance")]

    def _lesson_text(self, view: View) -> str:
        task = f"On {self._puzzle.info.day} you made a costly move here. Find a better one."
        return " ".join([task, *cards_recap(view, self.names(view.seat))])

    def _is_tutored(self, action: int) -> bool:
        return True

    def _note(self, assistance: Assistance, match: Match | None = None) -> None:
        """There is no stored match to note it in."""

    def _after_tutor(self, view: View, action: int, verdict: Verdict | None) -> None:
        if verdict is None:
            return
        if verdict.grade in ("best", "noise", "forced"):
            self._solve(view, action, verdict)
            return
        self._is_unaided = False
        again = "That is the move that you made then. " if action == self._mistake else ""
        retry = Text("Try another, or ask for a hint.", "note")
        page = Page.of("Not that", again + advice.plain_cost_sentence(view, verdict), retry)
        self._pending.append(events.remark(self.scene, "tutor", view.seat, page))

    def _solve(self, view: View, action: int, verdict: Verdict) -> None:
        old = self.coach.verdict(view, self._mistake, self.names(view.seat))
        praise = "is the coach's choice" if verdict.grade == "best" else "is as good as any"
        self._solution = Page.of(
            "Solved",
            sentence(f"{advice.move_as_subject(view, action)} {praise}"),
            f"In the match you chose {choice_words(view, self._mistake)}. {old.reason}",
            advice.forecast_grid(self.coach, view, also=self._mistake),
            Text("That one is done." if self._is_unaided else "This one will come back.", "note"),
        )
        if self._is_unaided:
            try:
                self.profile.logbook.mark_solved(self._puzzle)
            except StorageError as error:
                self.profile.report("The puzzle will come back after all", error)

    def _end_event(self) -> PendingEvent:
        assert self._solution is not None
        return events.remark(self.scene, "end", self.match.seat, self._solution)
