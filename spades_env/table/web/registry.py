"""The registry that finds the player and the room for a page's tokens."""

import logging
import re
from concurrent.futures import wait
from datetime import date, timedelta
from threading import Event, RLock, Thread
from time import monotonic

from spades_env.errors import SpadesError
from spades_env.table.match import today
from spades_env.table.profile import MatchLimits, Profile, VisitorProfile
from spades_env.table.public_site import PublicSite
from spades_env.table.record_review import OpenRecord
from spades_env.table.store.database import StorageError
from spades_env.table.store.players import NO_SUCH_TABLE
from spades_env.table.web.client import Client, Hello
from spades_env.table.web.friend_handlers import FRIENDS_HANDLERS
from spades_env.table.web.friends import FriendsRoom, Invitation
from spades_env.table.web.limits import Limits, SiteQuotas, VisitorQuota
from spades_env.table.web.record_room import RecordRoom
from spades_env.table.web.room import Room, has_token_of
from spades_env.table.web.solo import SoloRoom

TICK_SECONDS = 1.0
_CLEARING_SECONDS = 600
_DAYS_KEPT_UNMOVED = 2  # a visitor who has never moved, after their last visit
_DAYS_KEPT_UNUSED = 14  # a visitor's table of friends

_log = logging.getLogger(__name__)


class RoomRegistry:
    """All of a server's rooms. Each exists while a page is open on it. Threads may share it.

    Args:
        host: The local player.
        limits: What a client may ask.
        address: The server's URL, with which every link begins.
        reachable: Whether another machine can open that URL.
        site: If it is given, every visitor is a player.
        record: If it is given, the host's page reviews it, and cannot play.
    """

    def __init__(
        self,
        host: Profile,
        limits: Limits,
        address: str,
        reachable: bool,
        site: PublicSite | None,
        record: OpenRecord | None = None,
    ) -> None:
        self.limits, self._host, self._public = limits, host, site
        self._address, self._reachable = address, reachable
        # It stays while no page is open, for the banner.
        self._hosts_room = RecordRoom(host, limits, record) if record else SoloRoom(host, limits)
        self._rooms: dict[int | str, Room] = {host.id: self._hosts_room}  # by player, or by link
        self._pages: dict[Client, Room] = {}
        self._profiles: dict[int, Profile] = {host.id: host}  # those in use, by id
        self._quotas, self._lock, self._closed = SiteQuotas(limits), RLock(), Event()
        self._ticking = Thread(target=self._keep_ticking, name="tick", daemon=True)
        self._ticking.start()

    def admit(self, client: Client, hello: Hello) -> Room:
        """The room that a page's tokens open. Raises `SpadesError` if they open none.

        Call `release` when the page has gone.
        """
        client.host_token, client.seat_token = hello.host, hello.seat
        with self._lock:
            try:
                self._identify(client, hello)
                room = self._friends_room(hello.table) if hello.table else self._own_room(client)
            except StorageError as error:
                self._host.notices.add(f"A page could not be let in: {error}.")
                raise SpadesError(
                    "the server cannot use its database now: try again later"
                ) from None
            if isinstance(client.quota, VisitorQuota):
                client.quota.pages += 1
            self._pages[client] = room
            return room

    def release(self, client: Client) -> None:
        with self._lock:
            if room := self._pages.pop(client, None):
                if isinstance(client.quota, VisitorQuota):
                    client.quota.pages -= 1
                room.worker.run(room.leave, client)

    @property
    def has_unsaved_moves(self) -> bool:
        profiles = self._profiles.copy().values()
        return any(each.matches.is_failing and not each.is_deleted for each in profiles)

    def announce(self, text: str | None) -> None:
        """Show a banner on the host's page, until None takes it down."""
        self._hosts_room.worker.run(self._hosts_room.set_banner, text)

    def clear_away(self) -> None:
        """Delete the visitors who never moved, and close the tables that nobody uses."""
        seen, used = (
            (date.fromisoformat(today()) - timedelta(days=days)).isoformat()
            for days in (_DAYS_KEPT_UNMOVED, _DAYS_KEPT_UNUSED)
        )
        with self._lock:  # so that nobody is deleted as they arrive
            self._quotas.forget_unused()
            self._host.site.clear_away(seen, used, online=self._profiles)

    def close(self) -> None:
        self._closed.set()
        self._ticking.join()
        rooms = list(self._rooms.values())
        for room in rooms:
            room.lobby.close()  # its worker may be waiting for a bot to load
        wait([room.worker.run(room.close) for room in rooms])

    def require_saved(self) -> None:
        """Before exiting: try once more, and raise `StorageError` if any move would be lost."""
        for profile in self._profiles.values():
            profile.retry_unsaved()
        for profile in self._profiles.values():
            profile.matches.require_saved()

    def _identify(self, client: Client, hello: Hello) -> None:
        if has_token_of(self._host, client):
            client.profile = self._host
        elif self._public:
            player = self._visitor(client, hello)
            quota = self._quotas.of_visitor(player)
            if quota.pages >= self.limits.pages_a_player:
                raise SpadesError(
                    f"you have {quota.pages} pages open, which is the limit: close one"
                )
            client.profile, client.quota = self._profile(player), quota

    def _visitor(self, client: Client, hello: Hello) -> int:
        site = self._host.site
        if player := site.find_visitor(hello.player):
            site.note_visit(player)
            return player
        if hello.is_from_link:
            raise SpadesError(
                "that link opens no player here: it is cut short, or they were deleted"
            )
        if not re.fullmatch("[0-9a-f]{32}", hello.player):
            raise SpadesError("this page has no token for a player: load it again")
        if site.count_visitors() >= self.limits.players:
            raise SpadesError("this site has no room for a new player: try again another day")
        self._quotas.spend_new_player(client.network)
        return site.add_visitor(hello.player)

    def _profile(self, player: int) -> Profile:
        if player not in self._profiles:
            if self._public is None:  # a visitor's table, from a run that was public
                raise SpadesError(NO_SUCH_TABLE)
            most = MatchLimits(self.limits.matches_a_player, self.limits.matches)
            self._profiles[player] = VisitorProfile(self._host, player, self._public.agents, most)
        return self._profiles[player]

    def _own_room(self, client: Client) -> Room:
        if client.profile is None:
            raise SpadesError(
                "this table is private. If it is yours, open the whole link that spades web "
                "printed when it started. Otherwise, ask its host for an invitation"
            )
        if client.profile.id not in self._rooms:
            self._rooms[client.profile.id] = SoloRoom(client.profile, self.limits)
        return self._rooms[client.profile.id]

    def _friends_room(self, token: str) -> Room:
        owner = self._owner_of(token) if token.isalnum() else None
        if owner is None or owner.friends_tables.find(token) is None:
            raise SpadesError(NO_SUCH_TABLE)
        if token not in self._rooms:
            invitation = Invitation(token, self._address, self._reachable)
            self._rooms[token] = FriendsRoom(owner, self.limits, invitation, FRIENDS_HANDLERS)
        return self._rooms[token]

    def _owner_of(self, token: str) -> Profile | None:
        if player := self._host.site.owner_of_table(token):
            return self._profile(player)
        waiting = (profile for profile in self._profiles.values() if profile.has_unsaved)
        return next((profile for profile in waiting if profile.friends_tables.find(token)), None)

    def _keep_ticking(self) -> None:
        clear_at = monotonic()
        while not self._closed.wait(TICK_SECONDS):
            try:
                self._tick()
                if self._public and monotonic() >= clear_at:
                    clear_at = monotonic() + _CLEARING_SECONDS
                    self.clear_away()
            except StorageError as error:
                self._host.notices.add(f"Unused players and tables are not being cleared: {error}.")
            except Exception:
                _log.exception("the server's upkeep failed")

    def _tick(self) -> None:
        with self._lock:
            self._forget_unused()
            rooms, profiles = list(self._rooms.values()), list(self._profiles.values())
        for room in rooms:
            # Nothing outside a visitor's own room changes it, so it needs no ticks.
            if room.profile.is_host or room.profile.has_unsaved or isinstance(room, FriendsRoom):
                room.tick_soon()
        for profile in profiles:
            if profile.has_unsaved:  # also for a match whose pages have all closed
                profile.retry_unsaved()

    def _forget_unused(self) -> None:
        visited = set(self._pages.values())
        self._rooms = {
            key: room
            for key, room in self._rooms.items()
            if room in visited or room.clients or room is self._hosts_room
        }
        in_use = {room.profile for room in self._rooms.values()} | {c.profile for c in self._pages}
        self._profiles = {
            player: profile
            for player, profile in self._profiles.items()
            if profile in in_use or (profile.has_unsaved and not profile.is_deleted)
        }
