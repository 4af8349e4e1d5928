"""A table of friends: anyone with its link may take a seat, and agents fill the rest."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import segno

from spades_env.errors import SpadesError, one_of, quote, whole_number
from spades_env.table.house_rules import rules_words
from spades_env.table.match import LEVELS, Occupant, agent_title, public_name
from spades_env.table.options import SAME, OptionValue, Preferences
from spades_env.table.profile import Profile
from spades_env.table.store.players import Guest, Seating
from spades_env.table.web.access import Limits, digest, token_matches
from spades_env.table.web.client import Client, Hello
from spades_env.table.web.handlers import FOR_EVERYONE, FOR_THE_HOST, by_name
from spades_env.table.web.room import CREATURES, Handler, Room
from spades_env.validation import Bool, Int
from spades_env.wording import YOU

T = TypeVar("T")

_SEAT_TOKEN_LENGTH = 32  # hex digits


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
    agent: str
    level: str  # what a player calls that agent
    is_person: bool
    away: bool


class FriendsRoom(Room):
    def __init__(self, profile: Profile, limits: Limits, invitation: Invitation) -> None:
        super().__init__(profile, limits)
        self.invitation = invitation
        self._shown: tuple[Seating, Preferences] | None = None  # as the pages were last told

    @property
    def seating(self) -> Seating:
        return self.profile.friends_tables.load(self.invitation.token)

    def open_session(self, hello: Hello) -> None:
        """The match opens even if an agent is missing, so that its seats cannot change hands."""
        if match := self.profile.matches.load(self.seating.match):
            self.lobby.attach(match)

    def sync(self) -> None:
        """Also follow the options, and whatever another server on this folder does to the table."""
        super().sync()
        seating = self.profile.friends_tables.all().get(self.invitation.token)
        if not self.clients or (seating, self.lobby.preferences) == self._shown:
            return
        if seating is None:
            self._disconnect_everyone()
            return
        self._seat_clients()
        open_id = self.lobby.session and self.session.match.info.id
        if seating.match != open_id and (match := self.profile.matches.load(seating.match)):
            self.lobby.attach(match)
            self.start_over()
        self.update_pages()

    def leave(self, client: Client) -> None:
        self.sync()
        super().leave(client)

    def seat_for(self, token: str) -> int | None:
        for seat, guest in enumerate(self.seating.guests):
            if guest and token_matches(token, guest.digest):
                return seat
        return None

    def handlers(self, client: Client) -> dict[str, Handler]:
        return HOST_HANDLERS if client.is_host else GUEST_HANDLERS

    def shows_result_to(self, client: Client) -> bool:
        """To those who played in it, and still have their seats."""
        if client.seat is None:
            return False
        return self.session.match.occupants[client.seat] == self._occupant(client.seat)

    def update_pages(self) -> None:
        """Give a friend who has come back their seat, and tell every page who sits where."""
        self._shown = self.seating, self.lobby.preferences
        for seat, guest in enumerate(self.seating.guests):
            is_back = self.is_playing and self._is_here(seat) and seat not in self.session.people
            if guest and is_back:
                self.session.hand_over(seat, Occupant(guest.name, is_person=True))
                self.play_on()
        for client in self.clients:
            client.send(news="friends", friends=self._status_for(client))

    # Handlers

    def sit(self, client: Client, *, seat: Int, name: str) -> None:
        """Take a seat, or move to another. The pages of one browser share one seat."""
        self._require_between_matches()
        if len(client.seat_token) < _SEAT_TOKEN_LENGTH:
            raise SpadesError("this page has no token for a seat: load it again")
        guests = self.seating.guests
        if guests[whole_number("the seat", seat, 0, 3)]:
            raise SpadesError("that seat is taken")
        others = [guest.name for s, guest in enumerate(guests) if guest and s != client.seat]
        name = _checked_name(name, others, self.limits.name_length)
        if client.seat is not None:
            self._require_same_person(client.seat, name)
            guests = _with_item(guests, client.seat, None)
        guest = Guest(name, digest(client.seat_token))
        self._change_seating(guests=_with_item(guests, seat, guest))

    def choose_agent(self, client: Client, *, seat: Int, agent: str) -> None:
        self._require_between_matches()
        seat, agent = whole_number("the seat", seat, 0, 3), one_of("agent", agent, self._agents())
        self._change_seating(agents=_with_item(self.seating.agents, seat, agent))

    def hide(self, client: Client, *, hidden: Bool) -> None:
        self._require_between_matches()
        self._change_seating(hidden=hidden)

    def begin(self, client: Client) -> None:
        self._require_between_matches()
        if not any(self.seating.guests):
            raise SpadesError("somebody has to take a seat first")
        occupants = [self._occupant(seat) for seat in range(4)]
        session = self.lobby.start_with_friends(occupants, hidden=self.seating.hidden)
        self._change_seating(match=session.match.info.id)
        self.start_over()

    def vacate(self, client: Client, *, seat: Int) -> None:
        """Hand the seat of a friend who is away to an agent."""
        seat = whole_number("the seat", seat, 0, 3)
        if not self._occupant(seat).is_person or self._is_here(seat):
            raise SpadesError("only the seat of somebody who is away can be handed over")
        if not self.is_playing:
            self._change_seating(guests=_with_item(self.seating.guests, seat, None))
            return
        if self.session.people == (seat,):
            raise SpadesError("that would leave no person at the table: close it instead")
        self.session.hand_over(seat, Occupant(self._agent(seat)))
        self.play_on()
        self.update_pages()

    def close_table(self, client: Client) -> None:
        """End the link. An unfinished match stays in the store, and is written as a record."""
        if self.is_playing:
            self.session.match.write_record(self.session.record_path)
        self.profile.friends_tables.delete(self.invitation.token)
        self.clients.remove(client)  # the host's page goes to the menu by itself
        self._disconnect_everyone()

    def _disconnect_everyone(self) -> None:
        for client in self.clients:
            client.disconnect("the host has closed this table")
        self.clients.clear()
        self.close()

    def _change_seating(self, **changes: Any) -> None:
        self.profile.friends_tables.save(self.invitation.token, replace(self.seating, **changes))
        self._seat_clients()
        self.update_pages()

    def _seat_clients(self) -> None:
        for client in self.clients:
            client.seat = self.seat_for(client.seat_token)

    def _require_same_person(self, seat: int, name: str) -> None:
        """A new name from a second window is somebody else, who would take the first one's seat."""
        seated = self._occupant(seat).name
        if name != seated and sum(client.seat == seat for client in self.clients) > 1:
            raise SpadesError(
                f"this browser already has a seat, as {seated}: another player needs another "
                "browser, or a private window"
            )

    def _is_here(self, seat: int) -> bool:
        return any(client.seat == seat for client in self.clients)

    def _agents(self) -> list[str]:
        """Those that the host may seat: the levels, and whoever the flags or the options name."""
        chosen = self.lobby.preferences
        names = dict.fromkeys([*LEVELS, chosen.opponents, chosen.partner])
        return [name for name in names if name != SAME]

    def _agent(self, seat: int) -> str:
        """A stored name counts only if the host could choose it now."""
        stored = self.seating.agents[seat]
        return stored if stored in self._agents() else self.lobby.preferences.opponents

    def _occupant(self, seat: int) -> Occupant:
        """Who has the seat in the running match or, between matches, will have it in the next."""
        if self.is_playing:
            return self.session.match.occupants[seat]
        guest = self.seating.guests[seat]
        return Occupant(guest.name, is_person=True) if guest else Occupant(self._agent(seat))

    def _require_between_matches(self) -> None:
        """The store is asked, so that a match which could not be opened keeps its seats too."""
        match = self.profile.matches.load(self.seating.match)
        if self.is_playing or (match and not match.game.over):
            raise SpadesError("the match has begun")

    def _place(self, seat: int, client: Client) -> Place:
        occupant = self._occupant(seat)
        if occupant.is_person:
            return Place(occupant.name, "", "", is_person=True, away=not self._is_here(seat))
        if self.is_playing and self.session.match.info.hidden:
            name = ""
        elif client.is_host:
            name = occupant.name
        else:  # before the start, the host may yet choose to hide the agents
            name = public_name(occupant.name) if self.is_playing else ""
        return Place(CREATURES[seat], name, agent_title(name), is_person=False, away=False)

    def _status_for(self, client: Client) -> dict[str, object]:
        return {
            "link": self.invitation.link,
            "code": self.invitation.qr_code if client.is_host else "",
            "reachable": self.invitation.reachable,
            "playing": self.is_playing,
            "hidden": self.seating.hidden,
            "rules": rules_words(self.lobby.preferences.rules),
            "agents": [OptionValue(a, agent_title(a)) for a in self._agents() if client.is_host],
            "places": [self._place(seat, client) for seat in range(4)],
            "seat": client.seat,
        }


GUEST_HANDLERS = FOR_EVERYONE | by_name(FriendsRoom.sit)
HOST_HANDLERS = FOR_THE_HOST | by_name(
    FriendsRoom.sit,
    FriendsRoom.choose_agent,
    FriendsRoom.hide,
    FriendsRoom.begin,
    FriendsRoom.vacate,
    FriendsRoom.close_table,
)


def _with_item(items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    return (*items[:index], item, *items[index + 1 :])


def _checked_name(typed: str, others: Iterable[str], longest: int) -> str:
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    if not name:
        raise SpadesError("type your name first")
    if len(name) > longest or not name.isprintable():
        raise SpadesError(f"a name is up to {longest} printable characters")
    if name.casefold() in [taken.casefold() for taken in (YOU, *CREATURES, *others)]:
        raise SpadesError(f"the name {quote(name)} is in use at this table: choose another")
    return name
