"""A room of friends: anyone with its link may take a seat, and agents fill the rest."""

from contextlib import suppress
from pathlib import Path

from spades_env.errors import SpadesError, one_of, whole_number
from spades_env.table.seats import Player
from spades_env.table.web import playing, reviewing, settings
from spades_env.table.web.keys import Guest, GuestList, digest, fits, new_token
from spades_env.table.web.limits import Limits
from spades_env.table.web.room import Command, Room
from spades_env.table.web.seating import Invitation, Place, checked_name
from spades_env.table.web.visitor import Visitor


class Party(Room):
    def __init__(
        self,
        folder: Path,
        flags: dict[str, str],
        limits: Limits,
        invitation: Invitation,
        guest_list: GuestList,
    ) -> None:
        super().__init__(folder, flags, limits)
        self.invitation, self.list = invitation, guest_list

    def take_up(self) -> None:
        store = self.lobby.store
        if self.list.save and (save := store.load(store.tables / self.list.save)):
            self.lobby.resume(save)

    def seat_for(self, token: str) -> int | None:
        seats = (
            s for s, guest in enumerate(self.list.guests) if guest and fits(token, guest.digest)
        )
        return next(seats, None)

    def commands(self, visitor: Visitor) -> dict[str, Command]:
        return HOSTS if visitor.is_host else GUESTS

    def company_changed(self) -> None:
        """A friend who comes back takes over from the agent that sat in."""
        for seat, guest in enumerate(self.list.guests):
            if guest and self.is_playing and self._is_here(seat) and seat not in self.table.people:
                self.lobby.reseat(seat, Player(guest.name, is_person=True))
                self.play_on()
        for visitor in self.visitors:
            visitor.send(news="party", party=self._seen_by(visitor))

    def sit(self, visitor: Visitor, *, seat: int, name: str) -> str:
        """Returns the seat's token, which is never sent again."""
        self._require_between_matches()
        if self.list.guests[whole_number("the seat", seat, 0, 3)]:
            raise SpadesError("that seat is taken")
        others = [g.name for s, g in enumerate(self.list.guests) if g and s != visitor.seat]
        guest_name, token = checked_name(name, others, self.limits.name_length), new_token()
        if visitor.seat is not None:
            self._free(visitor.seat)
        self.list.guests[seat], visitor.seat = Guest(guest_name, digest(token)), seat
        self.keep()
        return token

    def choose_agent(self, visitor: Visitor, *, seat: int, agent: str) -> None:
        self._require_between_matches()
        agent = one_of("agent", agent, settings.agents_offered(self))
        self.list.agents[whole_number("the seat", seat, 0, 3)] = agent
        self.keep()

    def hide(self, visitor: Visitor, *, hidden: bool) -> None:
        self._require_between_matches()
        self.list.hidden = hidden
        self.keep()

    def begin(self, visitor: Visitor) -> None:
        self._require_between_matches()
        if not any(self.list.guests):
            raise SpadesError("somebody has to take a seat first")
        table = self.lobby.host(list(map(self._player, range(4))), hidden=self.list.hidden)
        self._shelve()
        self.list.save = self.lobby.store.path_for(table.ticket).name
        self.keep()
        self.start_over()

    def vacate(self, visitor: Visitor, *, seat: int) -> None:
        """Hand the seat of a friend who is away to an agent."""
        if not self._player(whole_number("the seat", seat, 0, 3)).is_person or self._is_here(seat):
            raise SpadesError("only the seat of somebody who is away can be handed over")
        if not self.is_playing:
            self._free(seat)
        elif self.table.people == (seat,):
            raise SpadesError("that would leave no person at the table: close it instead")
        else:
            self.lobby.reseat(seat, Player(self._agent(seat)))
            self.play_on()
        self.keep()

    def shut(self, visitor: Visitor) -> None:
        self.invitation.withdraw()
        self._shelve()
        for other in self.visitors:
            if other is not visitor:
                other.turn_away("the host has closed this table")
        self.visitors.clear()
        self.close()

    def keep(self) -> None:
        try:
            self.list.write(self.invitation.path)
        except SpadesError as error:
            self.home.tell(f"The seats hold only until the server stops: {error}.")
        self.company_changed()

    def _shelve(self) -> None:
        """An unfinished match that this table will not go on with is kept among the records."""
        store = self.lobby.store
        with suppress(SpadesError):  # it is there already
            if self.list.save:
                store.archive(store.tables / self.list.save)

    def _free(self, seat: int) -> None:
        self.list.guests[seat] = None
        for visitor in self.visitors:
            if visitor.seat == seat:
                visitor.seat = None

    def _is_here(self, seat: int) -> bool:
        return any(visitor.seat == seat for visitor in self.visitors)

    def _agent(self, seat: int) -> str:
        """A name in the file counts only if the host could choose it now."""
        chosen = self.list.agents[seat]
        offered = chosen in settings.agents_offered(self)
        return chosen if offered else self.lobby.preferences.opponents

    def _player(self, seat: int) -> Player:
        if self.is_playing:
            return self.table.match.save.player(seat)
        guest = self.list.guests[seat]
        return Player(guest.name, is_person=True) if guest else Player(self._agent(seat))

    def _require_between_matches(self) -> None:
        if self.is_playing:
            raise SpadesError("the match has begun")

    def _seen_by(self, visitor: Visitor) -> dict[str, object]:
        host, invitation = visitor.is_host, self.invitation
        hidden = self.list.hidden and (self.is_playing or not host)  # the host chooses them
        places = [
            Place.of(seat, self._player(seat), here=self._is_here(seat), hidden=hidden, host=host)
            for seat in range(4)
        ]
        return {
            "link": invitation.link,
            "code": invitation.code if host else "",
            "reachable": invitation.reachable,
            "playing": self.is_playing,
            "hidden": self.list.hidden,
            "rules": str(self.lobby.preferences.rules),
            "agents": settings.agents_offered(self) if host else [],
            "places": places,
            "seat": visitor.seat,
        }


GUESTS: dict[str, Command] = {
    **playing.COMMANDS,
    **reviewing.COMMANDS,
    "options": settings.options,
    "sit": Party.sit,
}
HOSTS: dict[str, Command] = {
    **GUESTS,
    "set": settings.set_option,
    "agent": Party.choose_agent,
    "hide": Party.hide,
    "begin": Party.begin,
    "vacate": Party.vacate,
    "close": Party.shut,
}
