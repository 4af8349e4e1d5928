"""Whatever a seat may ask about its match. Nothing here changes the match."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from spades_env.agents.coach.claim import why_no_claim
from spades_env.errors import SpadesError, one_of, quote
from spades_env.table.coaching import advice
from spades_env.table.events import Advice, Hint, Trick
from spades_env.table.match import Match
from spades_env.table.page import Page
from spades_env.table.profile import Profile
from spades_env.table.scene import Play, Scene
from spades_env.table.seats import Names, as_told_to, seat_name
from spades_env.table.staging import Stage
from spades_env.table.study import Study
from spades_env.table.wording import scores, talk
from spades_env.table.wording.rules import rules_page
from spades_env.view import View


class Desk:
    """The coach's answers are slow, so they come as functions that any thread may call."""

    def __init__(self, profile: Profile, match: Match) -> None:
        self.profile, self.match, self.ticket = profile, match, match.ticket
        self.names = [seat_name(match.save.player(seat), seat) for seat in range(4)]
        self._proposed: int | None = None  # a person's move that the tutor has yet to check

    @property
    def people(self) -> tuple[int, ...]:
        return self.match.save.people

    @property
    def is_over(self) -> bool:
        return self.match.game.over

    @property
    def can_be_continued(self) -> bool:
        return bool(self.match.keeper) and self.match.is_saved and not self.is_over

    @property
    def record_path(self) -> Path | None:
        """For the machine's owner only: a record holds the seed."""
        return self.match.keeper.path if self.match.keeper else None

    def names_for(self, seat: int) -> Names:
        return as_told_to(self.names, seat)

    def stage(self, seat: int) -> Stage:
        match = self.match
        return Stage(
            seat,
            match.title,
            self.ticket.mode,
            self.names_for(seat),
            [match.save.player(other) for other in range(4)],
            self.ticket.hidden,
            match.is_saved,
            self._can(seat),
        )

    def scene(self, seat: int) -> Scene:
        view, stage = self.match.game.view(seat), self.stage(seat)
        if not self._is_asked(seat):
            return stage.scene(view, view.hand)
        return stage.asking_scene(view, self._lesson(view))

    def story(self, seat: int) -> list[str]:
        return talk.story(self.match.game, seat, self.names_for(seat))

    def score_words(self, seat: int) -> str:
        return scores.score_words(self.match.game, self.names_for(seat))

    def page(self, seat: int, name: str) -> Page:
        game, names = self.match.game, self.names_for(seat)
        pages = {
            "scorecard": partial(scores.scorecard, game),
            "scorecard-in-words": partial(scores.scorecard_in_words, game),
            "rules": partial(rules_page, game.rules),
        }
        return pages[one_of("page", name, pages)](names)

    def last_trick(self, seat: int) -> Trick:
        """Of this hand or, before its first trick is done, of the hand before."""
        game = self.match.game
        if len(game.plays) < 4 and not game.history:
            raise SpadesError("no trick has been played yet")
        position = game.view(seat) if len(game.plays) >= 4 else game.history[-1]
        words = talk.last_trick_words(position, self.names_for(seat))
        plays = [Play(*play) for play in talk.last_trick(position)]
        return Trick(plays, talk.trick_taker(position), words)

    def hint(self, seat: int) -> Callable[[], Hint]:
        self._require_alone("hints are")
        return partial(
            advice.hint, self.profile.judge, self._view_to_move(seat), self.names_for(seat)
        )

    def advice(self, seat: int) -> Callable[[], Advice]:
        self._require_alone("advice is")
        view = self._view_to_move(seat)
        if "advice" not in self._can(seat):
            raise SpadesError("advice comes unasked on a bid: ask for a hint instead")
        work = advice.on_bid if view.phase == "bidding" else advice.on_card
        return partial(work, self.profile.judge, view, self.names_for(seat))

    def chance(self, seat: int) -> Callable[[], float | None]:
        """That the seat's side wins the match."""
        if "chance" not in self._can(seat):
            return lambda: None
        return partial(self.profile.judge.win_chance, self.match.game.view(seat))

    def study(self, seat: int) -> Study:
        if self.match.is_shared and self.match.game.plays and not self.is_over:
            raise SpadesError(
                "with several people at the table, a review waits for the hand to end"
            )
        return Study(self.profile, self.match.game, self.stage(seat), [seat])

    def _can(self, seat: int) -> list[str]:
        match, game, asked = self.match, self.match.game, self._is_asked(seat)
        alone, teaching = not match.is_shared, match.lesson is not None
        allowed = {
            "hint": alone and asked,
            "advice": alone and asked and (game.phase == "bidding" or teaching),
            "chance": alone and not self.is_over and not teaching,
            "claim": asked and not why_no_claim(game.view(seat)),
            "undo": match.is_practice,
            "replay": match.is_practice,
            "review": bool(game.history) and (alone or self.is_over or not game.plays),
            "last": bool(game.history) or len(game.plays) >= 4,
        }
        return [name for name in allowed if allowed[name]]

    def _lesson(self, view: View) -> str | None:
        lesson = self.match.lesson
        return lesson.text(view, self.names_for(view.seat)) if lesson else None

    def _is_asked(self, seat: int) -> bool:
        to_move = seat == self.match.game.turn and seat in self.people
        return to_move and self._proposed is None and not self.is_over

    def _person(self, seat: int) -> int:
        if seat not in self.people:
            raise SpadesError(f"no person sits in seat {quote(seat)}")
        return seat

    def _view_to_move(self, seat: int) -> View:
        if self.is_over:
            raise SpadesError(
                f"the {'puzzle' if self.ticket.mode == 'puzzle' else 'match'} is over"
            )
        if not self._is_asked(self._person(seat)):
            raise SpadesError("it is not your turn")
        return self.match.game.view(seat)

    def _require_alone(self, what: str) -> None:
        if self.match.is_shared:
            raise SpadesError(f"{what} off while more than one person plays")
