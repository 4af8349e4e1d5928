"""A table of friends: anyone with its link may watch or take a seat, and agents fill the rest.

This is the room itself. friend_handlers.py has the requests that its pages can make.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from time import monotonic
from typing import Literal

import segno

from spades_env.errors import SpadesError
from spades_env.table.house_rules import rules_words
from spades_env.table.match import LEVELS, Occupant, agent_title, public_name, today
from spades_env.table.options import SAME, OptionValue, Preferences
from spades_env.table.profile import Profile
from spades_env.table.session import Session
from spades_env.table.store.players import Guest, Seating
from spades_env.table.web.client import Client, Hello
from spades_env.table.web.limits import Limits, TokenBucket
from spades_env.table.web.room import CREATURES, Handler, Room
from spades_env.table.web.seating import TIMERS, is_among, is_same_player, seat_of

PHRASES = ("Good luck!", "Well played!", "Thanks!", "Sorry!", "Good game!", "👍", "😄", "😮", "😢")

# A bid or a rematch follows a result, which a person may be reading or reviewing.
_TIMERS_BETWEEN_HANDS = 2
_PHRASES_AT_ONCE, _SECONDS_A_PHRASE = 3, 5

# Why an agent plays for somebody who has a seat. An idle one is back when a page of theirs opens.
Absence = Literal["idle", "standing"]


@dataclass
class Invitation:
    token: str
    address: str  # of the server
    reachable: bool  # whether another machine can open the link

    @property
    def link(self) -> str:
        return f"{self.address}/#table={self.token}"

    @cached_property
    def qr_code(self) -> str:
        return segno.make_qr(self.link).svg_data_uri(light="#fff", omitsize=True)


@dataclass(frozen=True)
class Place:
    """A seat, as the page that lists them shows it."""

    name: str
    is_person: bool
    agent: str = ""  # that plays there now, where the page may know it
    level: str = ""  # what a player calls that agent
    away: bool = False  # the person has no page open
    is_replaced: bool = False  # an agent plays for the person until they are back
    is_ready: bool = False  # the person has asked for a rematch
    may_be_own: bool = False  # the page that is told this may ask for the seat


@dataclass(frozen=True)
class SeatRequest:
    """A page that asks for its person's seat. Its code tells the owner which request is whose."""

    seat: int
    code: str


@dataclass(frozen=True)
class _Deadline:
    wait: tuple[str, int]  # the match, and how many moves it has had
    time: float


class FriendsRoom(Room):
    """Its attributes last only while a page is open. What must last longer is in its `Seating`.

    Attributes:
        absences: By seat, the people for whom an agent plays.
        ready: The seats that have asked for a rematch.
        seat_requests: The pages that are asking for a seat.
    """

    def __init__(
        self,
        profile: Profile,
        limits: Limits,
        invitation: Invitation,
        handlers: tuple[dict[str, Handler], dict[str, Handler]],
    ) -> None:
        """`handlers` are those of any page, and then those of the owner's."""
        super().__init__(profile, limits)
        self.invitation, self._handlers = invitation, handlers
        self.absences: dict[int, Absence] = {}
        self.ready: set[int] = set()
        self.seat_requests: dict[Client, SeatRequest] = {}
        self.phrases_left = [TokenBucket(1 / _SECONDS_A_PHRASE, _PHRASES_AT_ONCE) for _ in range(4)]
        self._shown: tuple[Seating, Preferences] | None = None  # as the pages were last told
        self._previous: Session | None = None  # a page may still be showing its result
        self._deadline: _Deadline | None = None

    @property
    def seating(self) -> Seating:
        return self.profile.friends_tables.load(self.invitation.token)

    # What every room has

    def open_session(self, hello: Hello) -> None:
        """The match opens even if an agent is missing, so that its seats cannot change hands."""
        if match := self.profile.matches.load(self.seating.match):
            self.lobby.attach(match)

    def session_of(self, match_id: str) -> Session:
        if self._previous and self._previous.match.info.id == match_id:
            return self._previous
        if match_id not in ("", self.session.match.info.id):
            raise SpadesError("that match is no longer open at this table")
        return self.session

    def seat_for(self, client: Client) -> int | None:
        seating = self.seating
        if is_among(seating.removed, client) and not self.is_owner(client):
            raise SpadesError("the table's owner has removed you")
        return seat_of(seating, client)

    def handlers(self, client: Client) -> dict[str, Handler]:
        return self._handlers[self.is_owner(client)]

    def shows_result_to(self, client: Client) -> bool:
        """To those who played in it, and still have their seats."""
        seat, match = client.seat, self.session.match
        if seat is None:
            return False
        held_it = [match.occupants[seat], *(h.occupant for h in match.handovers if h.seat == seat)]
        return self._person(seat) in held_it

    def on_arrival(self, client: Client) -> None:
        if self.seating.last_used != today():
            self.change_seating(self.seating)
        if client.seat is not None and self.absences.get(client.seat) != "standing":
            self.seat_again(client.seat)
        self._send_timer(client)

    def on_waiting(self) -> None:
        self._set_timer()

    def leave(self, client: Client) -> None:
        self.seat_requests.pop(client, None)
        self.sync()
        super().leave(client)

    def sync(self) -> None:
        """Also follow the options, and whatever another server on this folder does to the table."""
        super().sync()
        seating = self.profile.friends_tables.find(self.invitation.token)
        if not self.clients or (seating, self.lobby.preferences) == self._shown:
            return
        if seating is None:
            self.disconnect_everyone()
            return
        open_id = self.lobby.session and self.session.match.info.id
        if seating.match != open_id and (match := self.profile.matches.load(seating.match)):
            self._previous = self.lobby.session
            self.lobby.attach(match)
            self.start_over()
        self._follow_seating()

    def tick(self) -> None:
        super().tick()
        if self._deadline:
            self._set_timer()  # the move may have been made, with an agent thinking since
        if self._deadline and monotonic() >= self._deadline.time:
            if self.is_playing and (late := self.session.game.turn) is not None:
                self.replace_with_agent(late, "idle")
            else:
                self._begin_without_the_late()

    def close(self) -> None:
        self._deadline = self._previous = None
        super().close()

    def update_pages(self) -> None:
        seating = self.seating
        self._shown = seating, self.lobby.preferences
        for client in self.clients:
            client.send(news="friends", friends=self._status_for(client, seating))
        self._set_timer()

    # Changing who plays

    def change_seating(self, seating: Seating) -> None:
        self.profile.friends_tables.save(self.invitation.token, replace(seating, last_used=today()))
        self._follow_seating()

    def begin_match(self) -> None:
        """An agent starts in the place of anybody who is not here, so that it cannot stall."""
        self.require_between_matches()
        present, seating, previous = self._present_seats(), self.seating, self.lobby.session
        occupants = [self._person(s) if s in present else self._stand_in(s) for s in range(4)]
        session = self.lobby.start_with_friends(occupants, hidden=seating.hidden)
        self._previous = previous
        self.ready.clear()
        self.change_seating(replace(seating, match=session.match.info.id, departed=()))
        self.start_over()

    def begin_if_all_are_ready(self) -> None:
        if self.ready and self.ready >= self._present_seats():
            self.begin_match()

    def stop_match(self) -> None:
        """The match stays in the store, and the host's is also written as a record."""
        if self.is_playing and (path := self.session.record_path):
            self.session.match.write_record(path)
        self.close()

    def replace_with_agent(self, seat: int, why: Absence) -> None:
        self.absences[seat] = why
        if seat in self.session.people:
            self._hand_over(seat, self._stand_in(seat))
        self.update_pages()

    def seat_again(self, seat: int) -> None:
        """The person who has the seat plays it again, if an agent has been doing so."""
        was_absent = self.absences.pop(seat, None)
        if self.is_playing and self.session.match.occupants[seat] != self._person(seat):
            self._hand_over(seat, self._person(seat))
        elif not was_absent:
            return
        self.update_pages()

    def disconnect_everyone(self) -> None:
        for client in self.clients:
            client.disconnect(
                "this table has been closed. To play on, ask for the link to a new one"
            )
        self.clients.clear()
        self.close()

    def require_between_matches(self) -> None:
        """The store is asked, so that a match which could not be opened keeps its seats too."""
        match = None if self.lobby.session else self.profile.matches.load(self.seating.match)
        if self.is_playing or (match and not match.game.over):
            raise SpadesError("the match has begun")

    def is_here(self, seat: int) -> bool:
        return any(client.seat == seat for client in self.clients)

    def may_ask_for(self, client: Client, guest: Guest, seat: int) -> bool:
        """Nobody else may have the seat of a person who has a page open, even an idle one."""
        return client.seat is None and (is_same_player(guest, client) or not self.is_here(seat))

    def agents(self) -> list[str]:
        """Those that the owner may seat: the levels, and whoever the flags or the options name."""
        chosen = self.lobby.preferences
        names = [*LEVELS, *self.profile.agents.offered, chosen.opponents, chosen.partner]
        return [name for name in dict.fromkeys(names) if name != SAME]

    def _follow_seating(self) -> None:
        """Bring the pages and the running match into line with the stored seating."""
        seating, moved = self.seating, []
        for client in self.clients.copy():
            try:
                seat = self.seat_for(client)
            except SpadesError as error:
                self.clients.remove(client)
                client.disconnect(error)
                continue
            moved += [client] if seat != client.seat else []
            client.seat = seat
        for seat in (seat for seat in range(4) if seating.guests[seat] is None):
            self.absences.pop(seat, None)
            self.ready.discard(seat)
            if self.is_playing and seat in self.session.people:
                self._hand_over(seat, self._stand_in(seat))
        self.update_pages()
        for client in moved if self.is_playing else ():
            self.show_match(client)

    def _hand_over(self, seat: int, occupant: Occupant) -> None:
        self.session.hand_over(seat, occupant)
        self.play_on()

    def _person(self, seat: int) -> Occupant:
        guest = self.seating.guests[seat]
        assert guest is not None
        return Occupant(guest.name, is_person=True, player=guest.player)

    def _stand_in(self, seat: int) -> Occupant:
        """The seat's agent. A stored name counts only if the owner could choose it now."""
        stored = self.seating.agents[seat]
        return Occupant(stored if stored in self.agents() else self.lobby.preferences.opponents)

    def _present_seats(self) -> set[int]:
        return {seat for seat in range(4) if self.is_here(seat) and seat not in self.absences}

    # The turn timer

    def _set_timer(self) -> None:
        """It runs only while another person is kept waiting, so the last one is never replaced."""
        before, seconds, self._deadline = self._deadline, self.seating.timer, None
        if seconds and self.lobby.session:
            game, waiting = self.session.game, self.ready
            if self.is_playing:
                is_persons_turn = game.turn in self.session.people
                waiting = self._present_seats() - {game.turn} if is_persons_turn else set()
            wait = self.session.match.info.id, len(game.actions)
            if game.over or game.phase == "bidding" or not game.plays:
                seconds *= _TIMERS_BETWEEN_HANDS
            if waiting:
                is_running = before and before.wait == wait
                self._deadline = before if is_running else _Deadline(wait, monotonic() + seconds)
        for client in self.clients if self._deadline != before else ():
            self._send_timer(client)

    def _send_timer(self, client: Client) -> None:
        seconds = self._deadline and self._deadline.time - monotonic()
        is_turn = self.is_playing and self.session.game.turn == client.seat
        is_late = is_turn if self.is_playing else client.seat in self._present_seats() - self.ready
        client.send(news="timer", seconds=seconds if is_late else None)

    def _begin_without_the_late(self) -> None:
        self._deadline = None
        self.absences |= dict.fromkeys(self._present_seats() - self.ready, "idle")
        try:
            self.begin_match()
        except SpadesError as error:
            self.ready.clear()
            self.profile.report("The rematch could not begin", error)
            self.update_pages()

    # What the pages are told

    def _place(self, seat: int, seating: Seating, client: Client) -> Place:
        playing = self.session.match.occupants[seat] if self.is_playing else None
        if guest := seating.guests[seat]:
            return Place(
                guest.name,
                is_person=True,
                away=not self.is_here(seat),
                is_replaced=not playing.is_person if playing else seat in self.absences,
                is_ready=seat in self.ready,
                may_be_own=self.may_ask_for(client, guest, seat),
            )
        if playing and self.session.match.info.hidden:
            name = ""
        elif self.is_owner(client):
            name = (playing or self._stand_in(seat)).name
        else:  # before the start, the owner may yet choose to hide the agents
            name = public_name(playing.name) if playing else ""
        return Place(CREATURES[seat], is_person=False, agent=name, level=agent_title(name))

    def _status_for(self, client: Client, seating: Seating) -> dict[str, object]:
        is_owner = self.is_owner(client)
        return {
            "link": self.invitation.link,
            "code": self.invitation.qr_code if is_owner else "",
            "reachable": self.invitation.reachable,
            "playing": self.is_playing,
            "has_played": self.lobby.session is not None,
            "hidden": seating.hidden,
            "timer": seating.timer,
            "timers": TIMERS,
            "phrases": PHRASES,
            "rules": rules_words(self.lobby.preferences.rules),
            "agents": [OptionValue(a, agent_title(a)) for a in self.agents()] if is_owner else [],
            "places": [self._place(seat, seating, client) for seat in range(4)],
            "seat": client.seat,
            "name": client.profile.player.account().name if client.profile else "",
            "absence": None if client.seat is None else self.absences.get(client.seat),
            "own_request": self.seat_requests.get(client),
            "requests": list(self.seat_requests.values()) if is_owner else [],
        }
