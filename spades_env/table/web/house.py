"""All of the rooms, and which one a page's tokens open."""

from concurrent.futures import wait
from functools import partial
from pathlib import Path

from spades_env.errors import SpadesError
from spades_env.table.storage.home import Home, KeptFileError
from spades_env.table.web import keys
from spades_env.table.web.limits import Limits
from spades_env.table.web.party import Party
from spades_env.table.web.room import Room
from spades_env.table.web.seating import Invitation
from spades_env.table.web.solo import Solo
from spades_env.table.web.visitor import Visitor


class House:
    """`address` heads each link, and `reachable` says whether another machine can open it."""

    def __init__(
        self, home: Home, flags: dict[str, str], limits: Limits, address: str, *, reachable: bool
    ) -> None:
        self.limits, self.host_token = limits, keys.host_token(home)
        self._home, self._flags, self._address, self._reachable = home, flags, address, reachable
        self._lists = keys.private_folder(home)
        self._solo = Solo(home.folder, flags, limits, self)
        self._parties: dict[str, Party] = {}
        for path in sorted(self._lists.glob("*.json")):
            try:
                if keys.TOKEN.fullmatch(path.stem) and (
                    found := home.load(path, keys.GuestList.read)
                ):
                    self._add(path, found)
            except KeptFileError as error:
                home.tell(f"A table of friends cannot be opened: {error}.")

    def admit(self, visitor: Visitor, *, host: str, table: str, seat: str) -> tuple[Room, str]:
        """The room, and the token that may hold a seat in it."""
        visitor.is_host |= keys.fits(host, keys.digest(self.host_token))
        if table:
            if (party := self._parties.get(table)) is None:
                raise SpadesError("there is no such table: it is closed, or the link is cut short")
            return party, seat
        if not visitor.is_host:
            raise SpadesError(
                "this table is private. Its host has a link for you; or, if you are the host, "
                "open the link that was printed when it started"
            )
        return self._solo, ""

    def invite(self) -> str:
        if len(self._parties) >= self.limits.tables:
            raise SpadesError(
                f"{len(self._parties)} tables are open, which is the limit: close one"
            )
        token = keys.new_token()
        party = self._add(self._lists / f"{token}.json", keys.GuestList())
        party.worker.run(party.keep)
        return token

    def listing(self) -> list[dict[str, str]]:
        return [
            {"id": token, "detail": ", ".join(g.name for g in party.list.guests if g) or "Empty"}
            for token, party in self._parties.copy().items()
        ]

    def announce(self, text: str | None) -> None:
        """Words that stay on the host's page until None takes them down."""
        self._solo.worker.run(self._solo.announce, text)

    def close(self) -> None:
        wait([room.worker.run(room.close) for room in (self._solo, *self._parties.copy().values())])

    def _add(self, path: Path, guest_list: keys.GuestList) -> Party:
        link = f"{self._address}/#table={path.stem}"
        invitation = Invitation(path, link, self._reachable, partial(self._withdraw, path))
        party = Party(self._home.folder, self._flags, self.limits, invitation, guest_list)
        self._parties[path.stem] = party
        return party

    def _withdraw(self, path: Path) -> None:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise SpadesError(f"cannot remove {path}: {error.strerror}") from None
        del self._parties[path.stem]
