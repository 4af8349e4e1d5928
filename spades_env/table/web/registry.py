"""The registry that finds the room for a page's tokens."""

from concurrent.futures import wait
from threading import Event, Thread

from spades_env.errors import SpadesError
from spades_env.table.profile import Profile
from spades_env.table.web.access import Limits
from spades_env.table.web.client import Client, Hello
from spades_env.table.web.friends import FriendsRoom, Invitation
from spades_env.table.web.room import Room, is_host
from spades_env.table.web.solo import SoloRoom

_SYNC_SECONDS = 1  # how often the store is checked for moves made in a terminal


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
