"""The one turn loop. It never sleeps, draws or starts a thread: that is left to each face."""

from collections import deque
from collections.abc import Iterator

from spades_env.agents.coach.verdict import Verdict
from spades_env.agents.seating import choice_of
from spades_env.cards import NIL
from spades_env.errors import IllegalActionError, SpadesError
from spades_env.game import as_action
from spades_env.refusal import why_illegal
from spades_env.table import reports
from spades_env.table.coaching.advice import objection
from spades_env.table.desk import Desk
from spades_env.table.events import Happening, Think
from spades_env.table.match import Match
from spades_env.table.profile import Profile
from spades_env.table.seats import Player, seat_name
from spades_env.view import View


class Controller(Desk):
    """Whatever changes the match is here. After any change, run `steps` again."""

    def __init__(self, profile: Profile, match: Match) -> None:
        super().__init__(profile, match)
        self._untold: deque[Happening] = deque()
        self._changes = 0  # a thought that began before the latest one is stale
        self._questioned: set[int] = set()  # the moves that the tutor has stopped on this turn
        self._begin()

    def steps(self) -> Iterator[Think | Happening]:
        """Play on until a person is to move or the match is over. It may be dropped at any time."""
        while True:
            if self._untold:
                yield self._untold.popleft()
            elif self.is_over:
                yield self._end()
                return
            elif self.match.game.turn not in self.people:
                yield from self._let_agent_move()
            elif self._proposed is not None:
                yield from self._let_tutor_check(self._proposed)
            else:
                yield reports.turn(self)
                return

    def move(self, seat: int, move: int | str) -> None:
        """A person's move, by number or as typed."""
        action = self.check(seat, move)
        if self._is_tutored(action) and len(self.match.game.legal_actions) > 1:
            self._proposed = action
        else:
            self._make(action)

    def check(self, seat: int, move: int | str) -> int:
        """The action for a move that `seat` may make now."""
        view, action = self._view_to_move(seat), as_action(move)
        if action not in view.legal_actions:
            raise IllegalActionError(why_illegal(view, action))
        if action == NIL and "blind" in str(move).lower() and view.hand is not None:
            raise IllegalActionError(
                "you have seen your cards, so nil cannot be blind: type nil to bid it"
            )
        return action

    def claim(self, seat: int) -> None:
        self._view_to_move(seat)
        self.match.claim(seat)
        self._changed()
        self._untold.append(reports.claim(self, seat))
        self._after_hand()

    def undo(self, seat: int) -> None:
        self.match.undo(self._person(seat))
        self._begin()

    def replay(self, seat: int) -> None:
        self.match.replay(self._person(seat))
        self._begin()

    def reseat(self, seat: int, player: Player) -> None:
        self.match.reseat(seat, player)
        self.names[seat] = seat_name(player, seat)
        self._changed()

    def _begin(self) -> None:
        self._changed()
        self._untold.clear()
        if not self.is_over:
            self._untold.append(reports.deal(self))

    def _changed(self) -> None:
        self._changes += 1
        self._proposed = None
        self._questioned.clear()

    def _make(self, action: int) -> None:
        before = self.match.game.copy()
        result = self.match.step(action)
        self._changed()
        self._untold.append(reports.move(self, before, action))
        if result:
            self._after_hand()

    def _after_hand(self) -> None:
        if not self.is_over:
            self._untold += (reports.hand(self), reports.deal(self))

    def _let_agent_move(self) -> Iterator[Think]:
        view, seed, changes = self.match.game.view(), self.match.game.luck, self._changes
        name, chosen = self.match.save.players[view.seat], []

        def choose() -> None:
            chosen.append(choice_of(self.profile.roster.agent(name), view, seed))

        yield Think(view.seat, choose)
        if chosen and changes == self._changes:
            self._make(chosen[0])

    def _let_tutor_check(self, action: int) -> Iterator[Think]:
        view, changes = self.match.game.view(), self._changes
        verdicts: list[Verdict | None] = []

        def check() -> None:
            try:
                verdicts.append(self.profile.judge.verdict(view, action, self.names_for(view.seat)))
            except SpadesError as error:
                self.profile.home.tell(f"The coach could not check a move: {error}.")
                verdicts.append(None)

        yield Think(view.seat, check)
        if verdicts and changes == self._changes and self._proposed == action:
            self._proposed = None
            self._checked(view, action, verdicts[0])

    def _is_tutored(self, action: int) -> bool:
        wanted = self.profile.preferences.tutor == "on" or self.match.lesson is not None
        return wanted and not self.match.is_shared and action not in self._questioned

    def _checked(self, view: View, action: int, verdict: Verdict | None) -> None:
        if verdict and verdict.is_mistake:
            self._questioned.add(action)
            self._untold.append(reports.remark(self, "tutor", view.seat, objection(view, verdict)))
        else:
            self._make(action)

    def _end(self) -> Happening:
        return reports.hand(self)
