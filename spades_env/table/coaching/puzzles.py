"""Your costliest decisions, put to you again."""

from collections.abc import Callable
from contextlib import suppress

from spades_env.agents.coach.verdict import Verdict
from spades_env.errors import SpadesError
from spades_env.record import rewound
from spades_env.table import reports
from spades_env.table.coaching import advice
from spades_env.table.controller import Controller
from spades_env.table.events import Happening, Hint
from spades_env.table.match import Match
from spades_env.table.page import Page, Text
from spades_env.table.profile import Profile
from spades_env.table.storage.logbook import editing_logbook, puzzle_path
from spades_env.table.storage.saves import Save, Ticket, read_save
from spades_env.table.wording.talk import remembered
from spades_env.table.wording.words import choice_words, sentence
from spades_env.view import View


class PuzzleController(Controller):
    """No move is made: the position stands until it is solved."""

    def __init__(self, profile: Profile, key: str, past: Save) -> None:
        self._key, self._day, self._mistake = key, past.ticket.day, past.game.actions[-1]
        self._unaided = True
        self._solution: Page | None = None
        game = rewound(past.game, len(past.game.actions) - 1)
        save = Save(past.path, Ticket.issue("puzzle"), game, past.players, past.people)
        super().__init__(profile, Match(save, None))

    @property
    def is_over(self) -> bool:
        return self._solution is not None

    def hint(self, seat: int) -> Callable[[], Hint]:
        work = super().hint(seat)
        self._unaided = False
        return work

    def claim(self, seat: int) -> None:
        raise SpadesError("a puzzle asks for one move")

    def _can(self, seat: int) -> list[str]:
        return [name for name in super()._can(seat) if name in ("hint", "last", "chance")]

    def _lesson(self, view: View) -> str:
        task = f"On {self._day} you made a costly move here. Find a better one."
        return " ".join([task, *remembered(view, self.names_for(view.seat))])

    def _is_tutored(self, action: int) -> bool:
        return True

    def _checked(self, view: View, action: int, verdict: Verdict | None) -> None:
        if verdict is None:
            return
        if verdict.grade not in ("best", "noise", "forced"):
            self._unaided = False
            again = "That is the move that you made then. " * (action == self._mistake)
            retry = Text("Try another, or ask for a hint.", "note")
            page = Page.of("Not that", again + advice.cost_of(view, verdict), retry)
            self._untold.append(reports.remark(self, "tutor", view.seat, page))
            return
        judge, names = self.profile.judge, self.names_for(view.seat)
        old = judge.verdict(view, self._mistake, names)
        best = "is the coach's choice" if verdict.grade == "best" else "is as good as any"
        self._solution = Page.of(
            "Solved",
            sentence(f"{advice.move_name(view, action)} {best}"),
            f"In the match you chose {choice_words(view, self._mistake)}. {old.reason}",
            advice.outlook_grid(advice.outlooks(judge, view, also=self._mistake)),
            Text("That one is done." if self._unaided else "This one will come back.", "note"),
        )
        if self._unaided:
            with suppress(SpadesError), editing_logbook(self.profile.home) as book:
                book.puzzles.pop(self._key, None)

    def _end(self) -> Happening:
        assert self._solution is not None
        return reports.remark(self, "end", self.match.save.seat, self._solution)


def next_puzzle(profile: Profile) -> PuzzleController:
    """One whose record is lost, or does not end in a choice of yours, is dropped."""
    with editing_logbook(profile.home) as book:
        while key := book.next_puzzle():
            past = profile.home.load(puzzle_path(profile.home, key), read_save)
            if past and _ends_in_a_choice(past):
                book.puzzles[key].shown += 1
                return PuzzleController(profile, key, past)
            del book.puzzles[key]
    raise SpadesError("there is no puzzle waiting: they come from costly moves in your matches")


def _ends_in_a_choice(past: Save) -> bool:
    before = rewound(past.game, len(past.game.actions) - 1)
    mine = past.people == (before.turn,)
    return bool(past.game.actions) and mine and len(before.legal_actions) > 1
