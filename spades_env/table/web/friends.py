"""A table of friends: anyone with its link may watch or take a seat, and agents fill the rest.

This is the room itself. friend_handlers.py has the requests that its pages can make.

Somebody who has a seat is *here* if they have a page open, and otherwise *away*. An agent may play
for one who is away, until a page of theirs opens. It also plays for one who has an `Absence`, until
they ask for the seat again. Those who are here and have no absence are *playing along*.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from time import monotonic
from typing import NamedTuple

import segno

from spades_env.errors import SpadesError
from spades_env.table.house_rules import rules_words
from spades_env.table.match import LEVELS, OFFERED, Occupant, agent_title, public_name, today
from spades_env.table.options import SAME, OptionValue, Preferences
from spades_env.table.profile import Profile
from spades_env.table.session import Session
from spades_env.table.store.players import Guest, Seating
from spades_env.table.web.client import Client, Hello
from spades_env.table.web.limits import Limits, TokenBucket
from spades_env.table.web.room import CREATURES, Handler, Room
from spades_env.table.web.seating import (
    TIMERS,
    guest_at,
    is_among,
    seat_of,
    was_holder,
    with_guest_changed,
    with_nobody_ready,
)

PHRASES = ("Good luck!", "Well played!", "Thanks!", "Sorry!", "Good game!", "👍", "😄", "😮", "😢")

# A bid or a rematch follows a result, which a person may be reading or reviewing.
_TIMER_FACTOR_BETWEEN_HANDS = 2
_SECONDS_TO_RELOAD = 5  # a rematch waits this long for a page that has just closed
_PHRASES_AT_ONCE, _SECONDS_A_PHRASE = 3, 5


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
    reason: tuple[str, int, float]  # the match, how many moves it has had, and the time allowed
    time: float


class FriendsHandlers(NamedTuple):
    of_any_page: dict[str, Handler]
    of_the_owner: dict[str, Handler]


class FriendsRoom(Room):
    """Its attributes last only while a page is open. What must last longer is in its `Seating`.

    Attributes:
        seat_requests: The pages that are asking for a seat.
        declined: The seats' tokens of pages to which the owner has said no.
    """

    def __init__(
        self, profile: Profile, limits: Limits, invitation: Invitation, handlers: FriendsHandlers
    ) -> None:
        super().__init__(profile, limits)
        self.invitation, self._handlers = invitation, handlers
        self.seat_requests: dict[Client, SeatRequest] = {}
        self.declined: set[str] = set()
        self.phrases_left = [TokenBucket(1 / _SECONDS_A_PHRASE, _PHRASES_AT_ONCE) for _ in range(4)]
        self._shown: tuple[Seating, Preferences] | None = None  # as the pages were last told
        self._previous: Session | None = None  # a page may still be showing its result
        self._deadline: _Deadline | None = None

    @property
    def seating(self) -> Seating:
        return self.profile.friends_tables.load(self.invitation.token)

    # What every room has

    def open_session(self, hello: Hello) -> None:
        """No agent is loaded here. One that is missing fails on its turn, and the seats stay."""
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
        return self._handlers.of_the_owner if self.is_owner(client) else self._handlers.of_any_page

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
        elif self._reseat_match(self.seating):
            self.update_pages()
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
                self.replace_with_agent(late)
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
        """An agent starts for anybody who is not playing along, so that the match cannot stall."""
        self.require_between_matches()
        seating, previous = with_nobody_ready(self.seating), self.lobby.session
        people = self._playing_along(seating)
        occupants = [self._person(s) if s in people else self._stand_in(s) for s in range(4)]
        session = self.lobby.start_with_friends(occupants, hidden=seating.hidden)
        self._previous = previous
        self.change_seating(replace(seating, match=session.match.info.id, departed=()))
        self.start_over()

    def not_yet_ready(self, seating: Seating) -> set[int]:
        """The seats that a rematch is waiting for."""
        return {s for s in self._playing_along(seating) if not guest_at(seating, s).is_ready}

    def record_unfinished_match(self) -> None:
        """For a match that is given up. It stays in the store, and the host's is also a record."""
        if self.is_playing and (path := self.session.record_path):
            self.session.match.write_record(path)

    def replace_with_agent(self, seat: int) -> None:
        """For somebody who is keeping the others waiting."""
        if self.is_here(seat):
            self.change_seating(with_guest_changed(self.seating, seat, absence="idle"))
        elif seat in self.session.people:
            self._hand_over(seat, self._stand_in(seat))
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
        return client.seat is None and (was_holder(guest, client) or not self.is_here(seat))

    def agents(self) -> list[str]:
        """Those that the owner may seat: the levels, and whoever the flags or the options name."""
        chosen, offered = self.lobby.preferences, self.profile.agents.offered
        names = [*LEVELS, *offered, chosen.opponents, chosen.partner]
        withdrawn = {name for name in names if name.startswith(OFFERED)} - {*offered}
        return [name for name in dict.fromkeys(names) if name not in (SAME, *withdrawn)]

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
            if seat != client.seat:
                client.seat = seat
                moved.append(client)
        self._reseat_match(seating)
        self.update_pages()
        if self.is_playing:
            for client in moved:
                self.show_match(client)

    def _reseat_match(self, seating: Seating) -> bool:
        """Give each seat of the running match to whoever should play it. Returns if any changed."""
        if not self.is_playing:
            return False
        before, people = self.session.match.occupants, self._playing_along(seating)
        for seat, guest in enumerate(seating.guests):
            if seat in people and before[seat] != self._person(seat):
                self._hand_over(seat, self._person(seat))
            elif before[seat].is_person and (guest is None or guest.absence):
                self._hand_over(seat, self._stand_in(seat))
        return self.session.match.occupants != before

    def _hand_over(self, seat: int, occupant: Occupant) -> None:
        self.session.hand_over(seat, occupant)
        self.play_on()

    def _person(self, seat: int) -> Occupant:
        guest = guest_at(self.seating, seat)
        return Occupant(guest.name, is_person=True, player=guest.player)

    def _stand_in(self, seat: int) -> Occupant:
        """The seat's agent. A stored name counts only if the owner could choose it now."""
        wishes = self.seating.agents[seat], self.lobby.preferences.opponents, Preferences.opponents
        return Occupant(next(name for name in wishes if name in self.agents()))

    def _playing_along(self, seating: Seating) -> set[int]:
        seated = ((seat, guest) for seat, guest in enumerate(seating.guests) if guest)
        return {seat for seat, guest in seated if self.is_here(seat) and not guest.absence}

    # The timer, for a turn or a rematch

    def _seconds_allowed(self, seating: Seating) -> float:
        """0 unless a person is kept waiting, so the last one at a table is never replaced."""
        if self.lobby.session is None:
            return 0
        game, people = self.session.game, self._playing_along(seating)
        is_mid_hand = bool(game.plays) and not game.over
        seconds = seating.timer * (1 if is_mid_hand else _TIMER_FACTOR_BETWEEN_HANDS)
        if self.is_playing:
            return seconds if game.turn in self.session.people and people - {game.turn} else 0
        late = self.not_yet_ready(seating)
        if late == people:  # nobody has asked for a rematch
            return 0
        return seconds if late else _SECONDS_TO_RELOAD

    def _set_timer(self) -> None:
        before, self._deadline = self._deadline, None
        seating = self.profile.friends_tables.find(self.invitation.token)  # it may have just closed
        if seating and (seconds := self._seconds_allowed(seating)):
            reason = self.session.match.info.id, len(self.session.game.actions), seconds
            is_running = before and before.reason == reason
            self._deadline = before if is_running else _Deadline(reason, monotonic() + seconds)
        if self._deadline != before:
            for client in self.clients:
                self._send_timer(client)

    def _send_timer(self, client: Client) -> None:
        seconds = None
        if self._deadline:
            late = {self.session.game.turn} if self.is_playing else self.not_yet_ready(self.seating)
            seconds = self._deadline.time - monotonic() if client.seat in late else None
        client.send(news="timer", seconds=seconds)

    def _begin_without_the_late(self) -> None:
        seating = self.seating
        for seat in self.not_yet_ready(seating):
            seating = with_guest_changed(seating, seat, absence="idle")
        self.change_seating(with_nobody_ready(seating))
        try:
            self.begin_match()
        except SpadesError as error:
            self.profile.report("The rematch could not begin", error)

    # What the pages are told

    def _place(self, seat: int, seating: Seating, client: Client) -> Place:
        playing = self.session.match.occupants[seat] if self.is_playing else None
        if guest := seating.guests[seat]:
            return Place(
                guest.name,
                is_person=True,
                away=not self.is_here(seat),
                is_replaced=not playing.is_person if playing else guest.absence is not None,
                is_ready=guest.is_ready,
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
        own = None if client.seat is None else seating.guests[client.seat]
        return {
            "link": self.invitation.link,
            "qr_code": self.invitation.qr_code if is_owner else "",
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
            "absence": own and own.absence,
            "has_removed": is_owner and bool(seating.removed),
            "own_request": self.seat_requests.get(client),
            "requests": list(self.seat_requests.values()) if is_owner else [],
        }
