"""One open match, as all three front ends use it.

A front end calls a method that changes the match, and then runs `steps`, the one turn loop. The
session never sleeps, draws or starts a thread: pacing and threads are left to the front end.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from spades_env.agents.calling import legal_choice
from spades_env.agents.coach.claim import claim_lead, why_no_claim
from spades_env.agents.coach.judge import Judge, Verdict
from spades_env.cards import NIL
from spades_env.errors import IllegalActionError, SpadesError, one_of, quote
from spades_env.game import Game, View, as_action, illegal_reason
from spades_env.table import advice, events, narration, pages, rewinding
from spades_env.table.agent_pool import AgentPool
from spades_env.table.help import BEFORE_A_MOVE, help_in, is_coached, is_contest, refusal
from spades_env.table.lessons import lesson_of, title_of
from spades_env.table.match import (
    Assistance,
    Match,
    Occupant,
    new_match_id,
    public_name,
)
from spades_env.table.narration import SceneBuilder
from spades_env.table.profile import Profile
from spades_env.table.progress import career_news
from spades_env.table.rating import Rating, allowing_for, seat_ratings
from spades_env.table.reviewing import ReviewPresenter
from spades_env.table.rewinding import Rewind
from spades_env.table.scene import (
    Advice,
    BackgroundJob,
    Page,
    PendingEvent,
    Play,
    Scene,
    Trick,
)
from spades_env.table.store.database import StorageError
from spades_env.table.store.matches import StaleMatchError
from spades_env.wording import Names, addressed_to, percent

Answer = TypeVar("Answer")

_MOST_MOVES_RETOLD = 12  # after more than this in another window, the hand is shown afresh


def coach_of(profile: Profile, agents: AgentPool) -> Judge:
    """The coach that the options name, or `standard` if that one cannot be loaded."""
    try:
        return agents.judge(profile.preferences.coach)
    except SpadesError as error:
        profile.report("The hints come from standard instead", error)
        return agents.judge("standard")


class Session:
    """Every change is stored before its method returns.

    A method that changes the match raises `StaleMatchError` if another window has changed it first.
    The session has then caught up, so the front end runs `steps` to show what it missed.

    The coach's answers are slow, so they are returned as functions that any thread may call.
    """

    def __init__(self, profile: Profile, agents: AgentPool, match: Match) -> None:
        self.profile, self.agents, self.match = profile, agents, match
        self.lesson = lesson_of(match.info)
        self.label: Callable[[Occupant, int], str] = Occupant.label  # what each seat is called
        self._pending: deque[PendingEvent] = deque()
        self._changes = 0  # the result of a job that began before the latest change is dropped
        self._proposed: int | None = None  # a person's move that the tutor has yet to check
        self._questioned: set[int] = set()  # the moves that the tutor has stopped on this turn
        self._last_move: tuple[View, int] | None = None  # a person's, and the view before it
        self._was_saved = self.is_saved  # as the front end was last told
        self._show_afresh()

    # The state of the match

    @property
    def game(self) -> Game:
        return self.match.game

    @property
    def people(self) -> tuple[int, ...]:
        return self.match.people

    @property
    def is_over(self) -> bool:
        return self.game.over

    @property
    def is_saved(self) -> bool:
        return self.profile.matches.is_saved(self.match)

    @property
    def record_path(self) -> Path | None:
        """Where the match is written when it ends. Not for guests: a record holds the seed."""
        return self.profile.matches.record_path(self.match)

    @property
    def coach(self) -> Judge:
        coach = coach_of(self.profile, self.agents)
        if self.match.info.mode == "friends":  # its name is shown with what it says
            coach = copy(coach)
            coach.name = public_name(coach.name, "Coach")
        return coach

    @property
    def help(self) -> str:
        """How much help the player has in this match, as a value of the option `help`."""
        return help_in(self.match, self.profile.preferences.help)

    def names(self, viewer: int | None = None) -> Names:
        labels = [self.label(occupant, seat) for seat, occupant in enumerate(self.match.occupants)]
        return addressed_to(labels, viewer)

    # The turn loop

    def steps(self) -> Iterator[BackgroundJob | PendingEvent]:
        """Play on until a person is to move or the match is over. It may be dropped at any time."""
        while True:
            if self._pending:
                yield self._pending.popleft()
            elif self.is_over:
                yield self._end_event()
                return
            elif self.game.turn not in self.people:
                yield from self._let_agent_move()
            elif self._proposed is not None:
                yield from self._let_tutor_check(self._proposed)
            else:
                yield events.turn(self.scene, self.game.turn)
                return

    def _let_agent_move(self) -> Iterator[BackgroundJob]:
        view, seed, changes = self.game.view(), self.game.luck, self._changes
        name, chosen = self.match.occupants[view.seat].name, []

        def choose() -> None:
            chosen.append(legal_choice(self.agents.agent(name), view, seed))

        yield BackgroundJob(view.seat, choose)
        if chosen and changes == self._changes:
            with suppress(StaleMatchError):  # another window's agent has moved first
                self._make(chosen[0])

    def _let_tutor_check(self, action: int) -> Iterator[BackgroundJob]:
        view, changes = self.game.view(), self._changes
        verdicts: list[Verdict | None] = []

        def check() -> None:
            try:
                verdicts.append(self.coach.verdict(view, action, self.names(view.seat)))
            except SpadesError as error:
                self.profile.report("The coach could not check a move", error)
                verdicts.append(None)

        yield BackgroundJob(view.seat, check)
        if verdicts and changes == self._changes and self._proposed == action:
            self._proposed = None
            self._after_tutor(view, action, verdicts[0])

    def _is_tutored(self, action: int) -> bool:
        wanted = self.profile.preferences.tutor == "on" or self.lesson is not None
        is_allowed = self.help != "none" and not is_contest(self.match)
        return wanted and is_allowed and action not in self._questioned

    def _after_tutor(self, view: View, action: int, verdict: Verdict | None) -> None:
        if verdict and verdict.is_mistake:
            self._questioned.add(action)
            page = advice.tutor_page(view, verdict, has_hints=self.help in BEFORE_A_MOVE)
            self._pending.append(events.remark(self.scene, "tutor", view.seat, page))
            return
        try:
            self._make(action)
        except StaleMatchError as error:
            self.profile.notices.add(f"Your move was not made: {error}.")

    def _end_event(self) -> PendingEvent:
        """A puzzle ends in its own way, so this is apart from `_score_event`."""
        return self._score_event()

    def _score_event(self) -> PendingEvent:
        # The career has moved on since a match that is reopened later.
        is_fresh = self.is_saved and self.profile.matches.is_latest(self.match)
        news = career_news(self.profile.careers, self.match) if is_fresh else []
        return events.hand_scored(self.scene_builder, self.game, self.lesson, news)

    # Changing the match

    def move(self, seat: int, move: int | str, *, may_ask_coach: bool = True) -> None:
        """Make a person's move, given by number or as typed, unless the tutor is to check it."""
        action = self.check(seat, move)
        if may_ask_coach and self._is_tutored(action) and len(self.game.legal_actions) > 1:
            self._note(Assistance("advice", len(self.game.actions)))
            self._proposed = action
        else:
            self._make(action)

    def check(self, seat: int, move: int | str) -> int:
        """The action for a move, if it is legal for `seat` now. The tutor is not asked."""
        view, action = self._view_to_move(seat), as_action(move)
        if action not in view.legal_actions:
            raise IllegalActionError(illegal_reason(view, action))
        if action == NIL and "blind" in str(move).lower() and view.hand is not None:
            raise IllegalActionError(
                "you have seen your cards, so nil cannot be blind: type nil to bid it"
            )
        return action

    def claim(self, seat: int) -> None:
        """Take the remaining tricks. They are played out, so the record needs nothing special."""
        if reason := why_no_claim(self._view_to_move(seat)):
            raise SpadesError(reason)
        game, result = self.game.copy(), None
        while result is None:
            action = claim_lead(game.view()) if game.turn == seat else game.legal_actions[0]
            result = game.step(action)
        claimed = Assistance("claim", len(self.game.actions), result.hand_number)
        self._store(replace(self.match, game=game))
        self._note(claimed)
        self._last_move = None
        self._pending.append(events.claim(self.scene_builder, result, seat))
        self._announce_next_hand()

    def undo(self, seat: int) -> None:
        self._rewind(seat, "undo")

    def replay(self, seat: int) -> None:
        self._rewind(seat, "replay")

    def warning(self, seat: int, command: Rewind) -> str:
        """What to ask before that command, or nothing if all that it discards is one choice."""
        self._require_person(seat)
        return rewinding.warning(self.match, seat, command)

    def hand_over(self, seat: int, occupant: Occupant) -> None:
        """Give a seat at a table of friends to an agent or a person. The record says who left."""
        match = self.match
        if match.info.mode != "friends" or self.is_over:
            raise SpadesError("a seat changes hands only during a match with friends")
        if not (occupant.is_person or self.agents.loads_on_first_use(occupant.name)):
            self.agents.agent(occupant.name)
        self._store(match.handed_over(seat, occupant))

    def sync(self) -> bool:
        """Write what a full disk left unsaved, and read what other windows have played.

        Returns whether there is anything new to show. If so, run `steps` again.
        """
        self.profile.retry_unsaved()
        matches, match_id = self.profile.matches, self.match.info.id
        with suppress(StorageError):
            is_behind = matches.revision(match_id) not in (0, self.match.revision)
            if is_behind and (stored := matches.load(match_id)) and stored is not self.match:
                self._catch_up_with(stored)
                return True
        was_saved, self._was_saved = self._was_saved, self.is_saved
        return was_saved != self._was_saved and not self.is_over

    def _make(self, action: int) -> None:
        before, after = self.game, self.game.copy()
        after.step(action)
        self._store(replace(self.match, game=after))
        if before.turn in self.people:
            self._last_move = before.view(), action
        self._announce_move(before, action)

    def _rewind(self, seat: int, command: Rewind) -> None:
        self._require_person(seat)
        moves = rewinding.moves_kept(self.match, seat, command)
        match = self.match.cut_off(moves)
        seen = Assistance("hindsight", moves, self.game.hand_number)
        if self.is_over:  # a finished match never changes, so its replay is a match of its own
            self.profile.make_room_for(match)
            match = replace(match, info=replace(match.info, id=new_match_id()), revision=0)
        self._store(match)
        self._note(seen)
        self._show_afresh()

    def _note(self, assistance: Assistance, match: Match | None = None) -> None:
        self.profile.matches.add_assistance(match or self.match, assistance)

    def _as_advice(self, answer: Callable[[], Answer]) -> Callable[[], Answer]:
        """The move that is due counts as helped once the coach is asked, not if it is refused."""
        note = partial(self._note, Assistance("advice", len(self.game.actions)), self.match)

        def noted_answer() -> Answer:
            note()
            return answer()

        return noted_answer

    def _store(self, match: Match) -> None:
        match.is_for_board &= self.profile.is_served
        try:
            self.profile.matches.save(match)
        except StaleMatchError:
            self.sync()
            raise
        self._set_match(match)

    def _set_match(self, match: Match) -> None:
        self.match, self._proposed = match, None
        self._was_saved = self.is_saved
        self._changes += 1
        self._questioned.clear()

    def _catch_up_with(self, stored: Match) -> None:
        known, self._last_move = len(self.game.actions), None
        missed = stored.game.actions[known:]
        follows_on = stored.game.actions[:known] == self.game.actions
        if follows_on and 0 < len(missed) <= _MOST_MOVES_RETOLD:
            for action in missed:
                before, after = self.game, self.game.copy()
                after.step(action)
                self._set_match(replace(stored, game=after))
                self._announce_move(before, action)
        else:
            self._set_match(stored)
            self._show_afresh()

    def _show_afresh(self) -> None:
        self._pending.clear()
        self._last_move = None
        if not self.is_over:
            self._pending.append(events.deal(self.scene_builder, self.game))

    def _announce_move(self, before: Game, action: int) -> None:
        self._pending.append(events.move(self.scene_builder, before, action, self.game))
        if len(self.game.history) > len(before.history):
            self._announce_next_hand()

    def _announce_next_hand(self) -> None:
        if not self.is_over:
            self._pending += (self._score_event(), events.deal(self.scene_builder, self.game))

    # What a seat may see and ask

    def scene_builder(self, seat: int | None) -> SceneBuilder:
        """What turns any position of this match into a `Scene` for a seat, or for a spectator."""
        info = self.match.info
        return SceneBuilder(
            seat=seat or 0,
            title=title_of(info),
            mode=info.mode,
            names=self.names(seat),
            occupants=self.match.occupants,
            hidden=info.hidden,
            saved=self.is_saved,
            help="none" if seat is None else self.help,
            can=["last"] * self._has_a_trick if seat is None else self._allowed_requests(seat),
            is_watched=seat is None,
        )

    def scene(self, seat: int | None) -> Scene:
        builder = self.scene_builder(seat)
        view = self.game.view(builder.seat)
        if seat is None or not self._is_asked(seat):
            return builder.scene(view, view.hand)
        return builder.turn_scene(view, self._lesson_text(view))

    def summary(self) -> list[PendingEvent]:
        """The events that show the match as it stands, to somebody who has just arrived."""
        if self.is_over:
            return [self._end_event()]
        deal = events.deal(self.scene_builder, self.game)
        is_waiting = self.game.turn in self.people
        return [deal, events.turn(self.scene, self.game.turn)] if is_waiting else [deal]

    def score_words(self, seat: int) -> str:
        return pages.score_words(self.game, self.names(seat))

    def page(self, seat: int | None, name: str, hands: int | None = None) -> Page:
        """`hands` limits the scorecard, for a front end that has not shown the last hand's end."""
        makers = {
            "scorecard": partial(pages.scorecard, self.game.history[:hands], self.game.rules),
            "scorecard-in-words": partial(pages.scorecard_in_words, self.game),
            "rules": partial(pages.rules_page, self.game.rules),
        }
        return makers[one_of("page", name, makers)](self.names(seat))

    def last_trick(self, seat: int | None) -> Trick:
        """The last trick of this hand or, before its first is done, of the hand before."""
        game = self.game
        if not self._has_a_trick:
            raise SpadesError("no trick has been played yet")
        position = game if len(game.plays) >= 4 else game.history[-1]
        plays = [Play(*play) for play in narration.last_trick(position)]
        words = narration.last_trick_words(position, self.names(seat))
        return Trick(plays, narration.trick_taker(position), words, position.hand_number)

    def hint(self, seat: int) -> Callable[[], Advice]:
        """A front end also asks for this by itself, where the scene's `help` is "always"."""
        self._require_help("hints are")
        view, names = self._view_to_move(seat), self.names(seat)
        return self._as_advice(lambda: advice.hint(self.coach, view, names))

    def comment(self, seat: int) -> Callable[[], Advice | None]:
        """On the person's last move, where the scene's `help` is "after"."""
        if self.help != "after" or self._last_move is None:
            return lambda: None
        (view, action), names = self._last_move, self.names(seat)
        return lambda: advice.comment(self.coach, view, action, names)

    def chance(self, seat: int) -> Callable[[], str]:
        """The chance that the seat's side wins the match, in a sentence."""
        self._require_help("the chance of winning is")
        if "chance" not in self._allowed_requests(seat):
            raise SpadesError("there is no match left to win")
        view, ratings = self.game.view(seat), self._ratings

        def answer() -> str:
            chance = allowing_for(self.coach.win_chance(view), ratings, view, seat % 2)
            return f"Your chance of winning the match is {percent(chance)}, with these players."

        return self._as_advice(answer) if self._is_asked(seat) else answer

    def review(self, seat: int) -> ReviewPresenter:
        if not is_coached(self.match) and self.game.plays and not self.is_over:
            raise SpadesError("at this table, a review waits for the hand to end")
        builder = self.scene_builder(seat)
        return ReviewPresenter(self.coach, self.agents, self.game, builder, [seat], self._ratings)

    @property
    def _ratings(self) -> list[float]:
        """By seat. In a hidden study they are level, or a chance would tell who sits where."""
        if self.match.info.hidden:
            return [0] * 4
        is_owners = self.match.info.mode != "friends"
        person = self.profile.careers.rating() if is_owners else Rating()
        return seat_ratings(self.match.occupants, person.value)

    def _allowed_requests(self, seat: int) -> list[str]:
        game, asked = self.game, self._is_asked(seat)
        is_helped = self.help in BEFORE_A_MOVE
        can_review = bool(game.history) and (
            is_coached(self.match) or self.is_over or not game.plays
        )
        allowed = {
            "hint": is_helped and asked,
            "chance": is_helped and not self.is_over and self.lesson is None,
            "claim": asked and not why_no_claim(game.view(seat)),
            "undo": self.match.is_practice,
            "replay": self.match.is_practice,
            "review": can_review,
            "compare": can_review and not self.match.info.hidden,  # it shows how the agents play
            "last": self._has_a_trick,
        }
        return [name for name in allowed if allowed[name]]

    @property
    def _has_a_trick(self) -> bool:
        return bool(self.game.history) or len(self.game.plays) >= 4

    def _lesson_text(self, view: View) -> str | None:
        return self.lesson.text(view, self.names(view.seat)) if self.lesson else None

    def _is_asked(self, seat: int) -> bool:
        """Whether the table is waiting for the person in `seat` to move."""
        to_move = seat == self.game.turn and seat in self.people
        return to_move and self._proposed is None and not self.is_over

    def _view_to_move(self, seat: int) -> View:
        if self.is_over:
            kind = "puzzle" if self.match.info.mode == "puzzle" else "match"
            raise SpadesError(f"the {kind} is over")
        self._require_person(seat)
        if not self._is_asked(seat):
            raise SpadesError("it is not your turn")
        return self.game.view(seat)

    def _require_person(self, seat: int) -> None:
        if seat not in self.people:
            raise SpadesError(f"no person sits in seat {quote(seat)}")

    def _require_help(self, what: str) -> None:
        if self.help not in BEFORE_A_MOVE:
            raise refusal(self.match, what)
