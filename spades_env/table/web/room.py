"""A room: one session, and the pages that are open on it.

While a person plays, nothing waits here for the sake of pace. Each page shows the events at its own
speed.
"""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial
from secrets import token_hex
from time import thread_time

from spades_env.errors import SpadesError, quote
from spades_env.table.commands import SECONDS_A_MOVE, TRICK_PAUSE, commands_for
from spades_env.table.lobby import Lobby
from spades_env.table.match import Occupant
from spades_env.table.options import DISPLAY_OPTIONS, Preferences
from spades_env.table.processes import Meter, metered
from spades_env.table.profile import PRIVATE_ERRORS, Profile
from spades_env.table.scene import BackgroundJob, Page, PendingEvent
from spades_env.table.session import Session
from spades_env.table.store.matches import StaleMatchError
from spades_env.table.store.players import digest
from spades_env.table.web.access import token_matches
from spades_env.table.web.client import Client, Hello, Request, SlowReply
from spades_env.table.web.limits import Limits
from spades_env.table.web.worker import Worker
from spades_env.wording import CARD, sentence

Handler = Callable[..., object]  # takes the room, the client, and a request's fields by keyword
_Steps = Iterator[BackgroundJob | PendingEvent]

CREATURES = ("Moss", "Ember", "Hazel", "Bramble")  # by seat: the name of whichever agent sits there

_SOMETHING_FAILED = (
    "something has gone wrong on the host's computer, and the host has been told why"
)

_log = logging.getLogger(__name__)


def seat_label(occupant: Occupant, seat: int) -> str:
    if not occupant.is_person:
        return CREATURES[seat]
    # With a word joiner inside, a friend called JD is not drawn as the jack of diamonds.
    return CARD.sub(lambda card: "\N{WORD JOINER}".join(card[0]), occupant.label(seat))


def has_token_of(host: Profile, client: Client) -> bool:
    return token_matches(client.host_token, digest(host.player.token()))


def _why_shut_out(client: Client) -> str | None:
    """Why a page that was let in may no longer stay, if there is a reason."""
    if client.profile and client.profile.is_deleted:
        return "your player, and all that was stored about it, has been deleted"
    if client.profile and client.is_host and not has_token_of(client.profile, client):
        return "the host's token has been replaced: open the link that spades web now prints"
    return None


def _error_words(error: Exception) -> str:
    """What the host is told about an error. A bug is logged, and the page gets no detail."""
    if isinstance(error, SpadesError):
        return str(error)
    _log.error("a table failed", exc_info=error)
    return "the server has a fault, which it has printed where it was started"


class Room(ABC):
    """Only its worker may call its methods, apart from `tick_soon`.

    It has a session only while a page is open. The first page to arrive opens one from the store.

    Args:
        profile: Its owner, whose options hold here and who stores its matches.
        limits: What a client may ask.
    """

    shows_record = False  # whether its pages review a record, in place of playing

    def __init__(self, profile: Profile, limits: Limits) -> None:
        self.profile, self.limits = profile, limits
        self.lobby = Lobby(profile, cancellable_bots=True)
        self.clients: list[Client] = []
        self.worker = Worker(self._send_notices)
        # A request that changes the match must quote this, which is renewed after each change.
        # A move that is sent twice, or from a page that is behind, is therefore refused.
        self.state_id = ""
        self.failure: str | None = None  # why the agent whose turn it is has failed
        self._steps: _Steps | None = None
        self._askers: list[Client] = []  # one entry for each slow reply that is being worked on
        self._thinking = 0  # how many agents' moves, or checks by the tutor, are being worked on
        self._ticking: Future[None] | None = None
        self._held_move: Callable[[], None] | None = None  # an agent's, which has yet to be begun

    @abstractmethod
    def open_session(self, hello: Hello) -> None:
        """Open the match that was being played here, if there is one."""

    @abstractmethod
    def seat_for(self, client: Client) -> int | None:
        """None for a spectator."""

    @abstractmethod
    def handlers(self, client: Client) -> dict[str, Handler]:
        """Every request that this client may make."""

    @abstractmethod
    def shows_result_to(self, client: Client) -> bool:
        """Whether a page that arrives after the match has ended is shown how it ended."""

    @abstractmethod
    def update_pages(self) -> None:
        """Called when somebody comes or goes, an option changes, or the match ends."""

    def on_arrival(self, client: Client) -> None:  # noqa: B027
        """Called once a page has been shown the match."""

    def on_waiting(self) -> None:  # noqa: B027
        """Called when the turn loop has stopped for a person."""

    def session_of(self, match_id: str) -> Session:
        """The session of the match that a page is showing, which is by default the open one."""
        return self.session

    def is_owner(self, client: Client) -> bool:
        return client.profile is self.profile

    @property
    def session(self) -> Session:
        if self.lobby.session is None:
            raise SpadesError("no match has begun")
        return self.lobby.session

    @property
    def is_playing(self) -> bool:
        return bool(self.lobby.session and not self.lobby.session.is_over)

    # Pages coming and going

    def enter(self, client: Client, hello: Hello) -> None:
        try:
            self._admit(client, hello)
        except Exception as error:
            client.disconnect(self._words_for(client, error))

    def leave(self, client: Client) -> None:
        client.cancel_long_job()
        if client in self.clients:
            self.clients.remove(client)
        if not self.clients:
            self.close()
            return
        self.update_pages()
        # Its question may be waiting for a coach that hangs, which would keep a thread for ever.
        if client in self._askers and self.lobby.agents.stop_programs() and self.lobby.session:
            self.play_on()

    def close(self) -> None:
        self._steps = self._held_move = self.failure = self.lobby.session = None
        self.lobby.close()

    def _admit(self, client: Client, hello: Hello) -> None:
        self.sync()
        if self.lobby.session is None and not self.clients:
            self._reopen(hello)
        client.seat = self.seat_for(client)
        self._require_room_for(client)
        self.clients.append(client)
        chosen = client.profile.preferences if client.profile else Preferences()
        has_table = self.is_playing or bool(self.lobby.session and self.shows_result_to(client))
        client.send(
            news="welcome",
            host=client.is_host,
            player=client.profile is not None,
            owner=self.is_owner(client),
            display={name: chosen.value(name) for name in DISPLAY_OPTIONS},
            playing=has_table,
            record=self.shows_record,
            commands=commands_for("web"),
            pacing={"seconds_a_move": SECONDS_A_MOVE, "trick_pause": TRICK_PAUSE},
        )
        self.update_pages()
        if has_table:
            self.show_match(client)
        self.on_arrival(client)

    def _require_room_for(self, client: Client) -> None:
        """Spectators are counted apart, so that they cannot keep a player or the owner out."""
        kind = client.seat, self.is_owner(client)
        alike = sum((other.seat, self.is_owner(other)) == kind for other in self.clients)
        if kind == (None, False):
            if alike >= self.limits.spectators:
                raise SpadesError(f"{alike} are watching, which is the limit: try again later")
        elif alike >= self.limits.pages_a_seat:
            raise SpadesError(f"{alike} pages are open here, which is the limit: close one")

    def _reopen(self, hello: Hello) -> None:
        try:
            self.open_session(hello)
        except SpadesError as error:
            self.profile.report("The saved match cannot be continued", error)
        if self.lobby.session:
            self.play_on()

    # Requests

    def answer(self, client: Client, request: Request) -> None:
        began = thread_time()
        try:
            self.sync()  # so that, say, no seat changes in a match that another server has begun
            handler = client in self.clients and self.handlers(client).get(request.command)
            if not handler:
                raise SpadesError(f"{quote(request.command)} is not something that you can do here")
            result = handler(self, client, **request.arguments_for(handler))
            if isinstance(result, SlowReply):
                self._reply_later(client, request.id, result)
            else:
                client.send(re=request.id, result=result)
        except Exception as error:
            client.send_error(request.id, self._words_for(client, error))
            if isinstance(error, StaleMatchError):
                self.play_on()
        client.quota.charge_request(thread_time() - began)

    def _reply_later(self, client: Client, request_id: int, reply: SlowReply) -> None:
        if (waiting := len(self._askers)) >= self.limits.questions_a_table:
            raise SpadesError(f"the coach has {waiting} questions to answer: ask in a moment")
        client.quota.begin_question(is_for_coach=reply.is_for_coach)
        self._askers.append(client)
        meter, results = Meter(reply.is_review), []

        def work() -> None:
            with metered(meter):
                results.append(reply.work(lambda step: client.send(re=request_id, progress=step)))

        def finish(failure: Exception | None) -> None:
            self._askers.remove(client)
            client.quota.end_question()
            if reply.is_for_coach:
                client.quota.charge_coach(meter.seconds)
            if failure:
                client.send_error(request_id, self._words_for(client, failure))
            else:
                client.send(re=request_id, result=results[0])

        self.worker.run_aside(work, finish)

    def _words_for(self, client: Client, error: Exception) -> str:
        words = _error_words(error)
        return self._private_words(client, words) if isinstance(error, PRIVATE_ERRORS) else words

    def _private_words(self, client: Client, cause: str) -> str:
        """Only the host learns a cause that may name their files, a command or a hidden agent."""
        if client.is_host:
            return cause
        self.profile.database.notices.add(f"A guest met an error: {cause}.")
        return _SOMETHING_FAILED

    # The turn loop

    def play_on(self) -> None:
        """Start the turn loop again, after any change to the match."""
        self.session.label = seat_label
        self.state_id, self.failure, self._steps = token_hex(4), None, self.session.steps()
        self._held_move = None
        self._advance(self._steps)

    def start_over(self) -> None:
        """For another match, or one taken back: the pages drop what they had yet to show."""
        if self._thinking:  # a bot that hangs there must not hold up what comes next
            self.lobby.agents.stop_programs()
        for client in self.clients:
            self._send_reset(client)
        self.play_on()

    def sync(self) -> None:
        """Follow what has been stored elsewhere, such as a terminal's moves or a new token."""
        for client in self.clients.copy():
            if reason := _why_shut_out(client):
                self.clients.remove(client)
                client.disconnect(reason)
        if self.profile.is_deleted:
            self.close()
        elif self.lobby.session and self.lobby.session.sync():
            self.play_on()

    def tick(self) -> None:
        """What a room does by itself, about once a second."""
        self.sync()
        self._begin_held_move()

    def tick_soon(self) -> None:
        """For another thread. It does not wait, so a busy room holds up no other."""
        if self._ticking is None or self._ticking.done():
            self._ticking = self.worker.run(self.tick)

    def show_match(self, client: Client) -> None:
        """Show one page the match as it stands."""
        self._send_reset(client)
        for event in self.session.summary():
            self._send_event(client, event)
        if self.failure:
            self._send_failure(client)

    def _advance(self, steps: _Steps) -> None:
        for step in steps:
            if isinstance(step, BackgroundJob):
                self._held_move = partial(self._think, step, steps)
                if self.session.people:  # four agents make one move a tick, so it can be watched
                    self._begin_held_move()
                return
            for client in self.clients:
                self._send_event(client, step)
            if step.kind == "end":
                self.update_pages()
            elif step.kind == "turn":
                self.on_waiting()

    def _begin_held_move(self) -> None:
        # A visitor who keeps starting the loop again must not fill the pool with unwanted moves.
        # The host's own bot may hang, so nothing waits for that.
        if self._held_move and (self.profile.is_host or not self._thinking):
            move, self._held_move = self._held_move, None
            move()

    def _think(self, job: BackgroundJob, steps: _Steps) -> None:
        meter, is_tutors = Meter(is_review=False), job.seat in self.session.people
        tutored = next((c for c in self.clients if is_tutors and c.seat == job.seat), None)

        def work() -> None:
            with metered(meter):
                job.work()

        def finish(failure: Exception | None) -> None:
            self._thinking -= 1
            if tutored:
                tutored.quota.charge_coach(meter.seconds)
            if self.profile.is_deleted:  # there is nowhere to store the move
                self.sync()
            elif steps is not self._steps:  # the loop has been started again, or the room is closed
                self._begin_held_move()
            elif failure:
                self.failure = _error_words(failure)
                for client in self.clients:
                    self._send_failure(client)
            else:
                self._advance(steps)

        self._thinking += 1
        self.worker.run_aside(work, finish)

    def _send_reset(self, client: Client) -> None:
        client.send(news="reset", match=self.session.match.info.id)

    def _send_event(self, client: Client, event: PendingEvent) -> None:
        client.send(news="event", event=event.seen_by(client.seat), state_id=self.state_id)

    def _send_failure(self, client: Client) -> None:
        words = sentence(self._private_words(client, self.failure or ""))
        client.send(news="failure", page=Page.of("A player has failed", words))

    def _send_notices(self) -> None:
        """Notices may name the owner's files, so they wait until the owner has a page open."""
        owners = list(filter(self.is_owner, self.clients))
        if not owners:
            return
        for notice in self.profile.notices.take():
            for owner in owners:
                owner.send(news="notice", text=notice)
