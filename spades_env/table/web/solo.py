"""A player's own room: the menu, past matches, and playing alone."""

from spades_env.errors import SpadesError
from spades_env.table import history
from spades_env.table.lessons import title_of
from spades_env.table.match import MatchId, today
from spades_env.table.profile import Profile
from spades_env.table.progress import rating_words
from spades_env.table.scene import Page
from spades_env.table.session import Session
from spades_env.table.store.players import Seating, new_token
from spades_env.table.web.account import ACCOUNT_HANDLERS
from spades_env.table.web.client import Client, Hello, SlowReply
from spades_env.table.web.handlers import FOR_EVERYONE, begin_review, by_name, offered_options
from spades_env.table.web.limits import Limits
from spades_env.table.web.real_table import REAL_TABLE_HANDLERS
from spades_env.table.web.room import Handler, Room, seat_label
from spades_env.table.web.seating import PUBLIC_TIMER
from spades_env.wording import plural


def _table_words(seating: Seating) -> str:
    people = ", ".join(guest.name for guest in seating.guests if guest) or "Empty"
    return f"{people}. Last used on {seating.last_used}" if seating.last_used else people


class SoloRoom(Room):
    """Where a player plays alone. The host's matches and options are those of a terminal too."""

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

    def seat_for(self, client: Client) -> int:
        return self.lobby.session.match.seat if self.lobby.session else 0

    def handlers(self, client: Client) -> dict[str, Handler]:
        return SOLO_HANDLERS

    def shows_result_to(self, client: Client) -> bool:
        """Until the player has gone on to the menu."""
        match = self.session.match
        return match.info.mode != "puzzle" and not self.profile.matches.is_dismissed(match)

    def start_over(self) -> None:
        for client in self.clients:
            client.review = None  # it may show a hand that is now to be played again
        super().start_over()

    def update_pages(self) -> None:
        if self._banner:
            self.set_banner(self._banner)

    # Handlers

    def menu(self, client: Client) -> dict[str, object]:
        seatings = self.profile.friends_tables.all() | self.profile.site.tables_joined(
            self.profile.id
        )
        tables = [{"id": token, "detail": _table_words(each)} for token, each in seatings.items()]
        options, match = offered_options(self.profile), self.is_playing and self.session.match
        return {
            "entries": self.lobby.menu(),
            "playing": match and f"{title_of(match.info)}. {history.result_words(match)}",
            "level": options["opponents"],
            "rating": rating_words(self.profile.careers)
            if self.profile.careers.rated_matches()
            else "",
            "suggested": self.profile.careers.rating().next_level,
            "length": options["target"],
            "tables": tables,
        }

    def open(self, client: Client, *, key: str) -> None:
        was_playing, session = self.is_playing, self.lobby.open(key)
        for each in self.clients:
            each.seat = session.match.seat
        self.start_over()
        for other in self.clients:
            if was_playing and other is not client:
                other.send(news="notice", text="Another tab has opened a match. Yours stays saved.")

    def past_matches(self, client: Client, *, after: MatchId | None) -> dict[str, object]:
        matches = history.past_matches(self.profile, after or "")
        return {"matches": matches, "is_last": len(matches) < history.MATCHES_A_PAGE}

    def review_past(self, client: Client, *, match: str) -> dict[str, object]:
        session = Session(self.profile, self.lobby.agents, self.lobby.stored_match(match))
        session.label = seat_label
        return begin_review(session, client, session.match.seat)

    def download(self, client: Client, *, match: str) -> history.Download:
        return history.download(self.profile, self.lobby.stored_match(match))

    def delete(self, client: Client, *, match: str) -> None:
        self.profile.matches.delete(self.lobby.stored_match(match))
        if self.lobby.session and self.session.match.info.id == match:
            self.close()
            for each in self.clients:
                each.send(news="deleted")

    def statistics(self, client: Client) -> Page:
        return self.lobby.statistics_page()

    def skill(self, client: Client) -> SlowReply:
        return client.long_job(self.lobby.judge_past_hands(), self.lobby.skill_page)

    def leaks(self, client: Client) -> SlowReply:
        return client.long_job(self.lobby.judge_past_hands(), self.lobby.leaks_page)

    def find_puzzle(self, client: Client) -> SlowReply:
        return client.long_job(self.lobby.find_puzzle(), lambda: True)

    def invite(self, client: Client) -> str:
        """Open a table of friends, and return the token of its link."""
        profile, limits, token = self.profile, self.limits, new_token()
        count = len(profile.friends_tables.all())
        if count >= (limits.host_tables if profile.is_host else limits.tables_a_player):
            raise SpadesError(f"you have {plural(count, 'table')}, which is the limit: close one")
        if not profile.is_host and profile.site.count_tables() >= limits.tables:
            raise SpadesError("this site has no room for another table: try again later")
        timer = PUBLIC_TIMER if profile.is_public else 0
        profile.friends_tables.save(token, Seating(timer=timer, last_used=today()))
        return token


SOLO_HANDLERS = (
    FOR_EVERYONE
    | ACCOUNT_HANDLERS
    | REAL_TABLE_HANDLERS
    | by_name(
        SoloRoom.menu,
        SoloRoom.open,
        SoloRoom.past_matches,
        SoloRoom.review_past,
        SoloRoom.download,
        SoloRoom.delete,
        SoloRoom.statistics,
        SoloRoom.skill,
        SoloRoom.leaks,
        SoloRoom.find_puzzle,
        SoloRoom.invite,
    )
)
