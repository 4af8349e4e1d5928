"""The host's own room, and the registry that finds the room for a page's tokens."""

from concurrent.futures import wait
from threading import Event, Thread

from spades_env.errors import SpadesError
from spades_env.table.lessons import title_of
from spades_env.table.profile import Profile
from spades_env.table.scene import Page
from spades_env.table.store.players import Seating, new_token
from spades_env.table.web.access import Limits
from spades_env.table.web.client import Client, Hello, SlowReply
from spades_env.table.web.friends import FriendsRoom, Invitation
from spades_env.table.web.handlers import FOR_THE_HOST, by_name
from spades_env.table.web.room import Handler, Room, is_host

_SYNC_SECONDS = 1  # how often the store is checked for moves made in a terminal


class SoloRoom(Room):
    """Where the host plays alone, with the same matches, career and options as in a terminal."""

    def __init__(self, profile: Profile, limits: Limits) -> None:
        super().__init__(profile, limits)
        self._banner: str | None = None

    def set_banner(self, text: str | None) -> None:
        self._banner = text
        for client in self.clients:
            client.send(news="banner", text=text)

    def open_session(self, hello: Hello) -> None:
        """A refreshed page returns to its own match, and a new page to the latest."""
        matches = self.profile.matches
        own = matches.load(hello.match) if hello.match.isalnum() else None
        match = own if own and own.info.mode != "friends" else matches.latest()
        if match and not matches.is_dismissed(match):
            self.lobby.resume(match)

    def seat_for(self, token: str) -> int:
        return self.lobby.session.match.seat if self.lobby.session else 0

    def handlers(self, client: Client) -> dict[str, Handler]:
        return SOLO_HANDLERS

    def shows_result_to(self, client: Client) -> bool:
        """Until the player has gone on to the menu."""
        match = self.session.match
        return match.info.mode != "puzzle" and not self.profile.matches.is_dismissed(match)

    def update_pages(self) -> None:
        if self._banner:
            self.set_banner(self._banner)

    # Handlers

    def menu(self, client: Client) -> dict[str, object]:
        tables = [
            {"id": token, "detail": ", ".join(g.name for g in seating.guests if g) or "Empty"}
            for token, seating in self.profile.friends_tables.all().items()
        ]
        title = title_of(self.session.match.info) if self.is_playing else None
        return {"entries": self.lobby.menu(), "playing": title, "tables": tables}

    def open(self, client: Client, *, key: str) -> None:
        session = self.lobby.open(key)
        for each in self.clients:
            each.seat = session.match.seat
        self.start_over()

    def statistics(self, client: Client) -> Page:
        return self.lobby.statistics_page()

    def skill(self, client: Client) -> SlowReply:
        return client.long_job(self.lobby.judge_past_hands(), self.lobby.skill_page)

    def find_puzzle(self, client: Client) -> SlowReply:
        return client.long_job(self.lobby.find_puzzle(), lambda: True)

    def invite(self, client: Client) -> str:
        """Open a table of friends, and return the token of its link."""
        tables, token = self.profile.friends_tables, new_token()
        if (count := len(tables.all())) >= self.limits.tables:
            raise SpadesError(f"{count} tables are open, which is the limit: close one")
        tables.save(token, Seating())
        return token


SOLO_HANDLERS = FOR_THE_HOST | by_name(
    SoloRoom.menu,
    SoloRoom.open,
    SoloRoom.statistics,
    SoloRoom.skill,
    SoloRoom.find_puzzle,
    SoloRoom.invite,
)


class RoomRegistry:
    """All of a server's rooms. A table of friends gets its room when its first page arrives.

    Args:
        profile: The host.
        limits: What a client may ask.
        address: The server's URL, with which every link begins.
        reachable: Whether another machine can open that URL.
    """

    def __init__(self, profile: Profile, limits: Limits, address: str, *, reachable: bool) -> None:
        self.limits, self._profile = limits, profile
        self._address, self._reachable = address, reachable
        self._solo = SoloRoom(profile, limits)
        self._friends: dict[str, FriendsRoom] = {}  # by the token in the table's link
        self._closed = Event()
        self._syncing = Thread(target=self._keep_in_sync, name="sync", daemon=True)
        self._syncing.start()

    def admit(self, client: Client, hello: Hello) -> Room:
        """The room that a page's tokens open. Raises `SpadesError` if they open none."""
        client.host_token, client.seat_token = hello.host, hello.seat
        client.is_host = is_host(self._profile, client)
        if hello.table:
            return self._friends_room(hello.table)
        if not client.is_host:
            raise SpadesError(
                "this table is private. If it is yours, open the whole link that spades web "
                "printed when it started. Otherwise, ask its host for an invitation"
            )
        return self._solo

    def announce(self, text: str | None) -> None:
        """Show a banner on the host's page, until None takes it down."""
        self._solo.worker.run(self._solo.set_banner, text)

    def close(self) -> None:
        self._closed.set()
        self._syncing.join()
        for room in self._rooms():
            room.lobby.close()  # its own thread may be waiting for a bot to load
        wait([room.worker.run(room.close) for room in self._rooms()])

    def _friends_room(self, token: str) -> FriendsRoom:
        self._profile.friends_tables.load(token)  # it raises unless the table is open
        open_tables = self._profile.friends_tables.all()
        rooms = {known: room for known, room in self._friends.items() if known in open_tables}
        if token not in rooms:
            invitation = Invitation(token, self._address, self._reachable)
            rooms[token] = FriendsRoom(self._profile, self.limits, invitation)
        self._friends = rooms
        return rooms[token]

    def _rooms(self) -> list[Room]:
        return [self._solo, *self._friends.values()]

    def _keep_in_sync(self) -> None:
        while not self._closed.wait(_SYNC_SECONDS):
            for room in self._rooms():
                room.sync_soon()
            self._profile.retry_unsaved()  # also for a match whose pages have all closed
