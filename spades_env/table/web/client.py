"""One open page, and the messages that pass between it and the server.

A page sends requests such as `{"id": 7, "do": "move", ...}`. It receives replies, in which `re` is
the request's id, and unasked messages, in which `news` says what they are.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import MISSING, dataclass, field, make_dataclass
from functools import cache
from inspect import signature
from threading import Lock
from typing import Annotated, Any

from pydantic import Field

from spades_env.errors import SpadesError
from spades_env.files import json_object
from spades_env.table.match_file import MatchFile
from spades_env.table.profile import Profile
from spades_env.table.reviewing import ReviewPresenter
from spades_env.table.scene import Progress
from spades_env.table.web.limits import Quota
from spades_env.validation import Bool, Int, validate
from spades_env.wording import sentence

ReportProgress = Callable[[Progress], None]


@dataclass(frozen=True)
class Hello:
    """A page's first message: its tokens, and the match that it last showed, if any.

    The browser makes up its own `seat` and `player` tokens, so a reply that is lost cannot cost it
    either. A `player` token that came in a link must be known already, as it may be cut short.
    """

    host: str
    table: str
    seat: str
    match: str = ""
    player: str = ""
    is_from_link: Bool = False


@dataclass(frozen=True)
class _Envelope:
    id: Annotated[Int, Field(ge=1, le=2**53)]
    do: str


@dataclass(frozen=True)
class Request:
    id: int
    command: str
    fields: dict[str, Any]

    @classmethod
    def parse(cls, text: str | None) -> "Request":
        if text is None:
            raise SpadesError("a message is text, not bytes")
        fields = json_object(text)
        envelope = validate(_Envelope, {k: fields.pop(k) for k in ("id", "do") if k in fields})
        return cls(envelope.id, envelope.do, fields)

    def arguments_for(self, handler: Callable[..., object]) -> dict[str, Any]:
        """The fields, checked against the handler's keyword-only parameters."""
        return vars(validate(_arguments_type(handler), self.fields, noun="field"))


@cache
def _arguments_type(handler: Callable[..., object]) -> type[Any]:
    parameters = signature(handler).parameters.values()
    fields = [
        (p.name, p.annotation, field(default=MISSING if p.default is p.empty else p.default))
        for p in parameters
        if p.kind is p.KEYWORD_ONLY
    ]
    return make_dataclass("Arguments", fields, kw_only=True)


@dataclass(frozen=True)
class SlowReply:
    """A handler's result that is worked out in a thread of its own, while play goes on."""

    work: Callable[[ReportProgress], object]
    is_review: bool  # whether it goes to the reviews' queue, where nothing urgent waits behind it
    is_for_coach: bool = True  # whether it is paid for from a visitor's share of the coach's time

    @classmethod
    def advice(cls, work: Callable[[], object]) -> "SlowReply":
        return cls(lambda _: work(), is_review=False)

    @classmethod
    def review(cls, work: Callable[[], object]) -> "SlowReply":
        return cls(lambda _: work(), is_review=True)


class Client:
    """Any thread may send to a client.

    Args:
        deliver: Takes a message for the page, or None to close the connection.
        quota: What it may ask.
        network: Where it connects from.

    Attributes:
        profile: The player whose page it is. A friend at a private server is no player.
    """

    def __init__(self, deliver: Callable[[str | None], None], quota: Quota, network: str) -> None:
        self._deliver, self.quota, self.network = deliver, quota, network
        self.profile: Profile | None = None
        self.seat: int | None = None
        self.host_token = self.seat_token = ""  # as its hello gave them
        self.review: ReviewPresenter | None = None
        self.upload = b""  # the parts of a file that have arrived so far
        self.uploaded: MatchFile | None = None
        self._job_number = self._advice_number = 0
        self._advising = Lock()

    @property
    def is_host(self) -> bool:
        """Whether it is the page of whoever runs the server."""
        return self.profile is not None and self.profile.is_host

    def send(self, **message: object) -> None:
        """Dataclasses are sent as objects."""
        self._deliver(json.dumps(message, default=vars, separators=(",", ":")))

    def send_error(self, request_id: int | None, reason: object) -> None:
        self.send(re=request_id, error=sentence(reason))

    def disconnect(self, reason: object) -> None:
        self.send(news="refused", text=sentence(reason), is_player=self.profile is not None)
        self._deliver(None)

    def require_profile(self) -> Profile:
        if self.profile is None:
            raise SpadesError("a guest's options are kept in their own browser")
        return self.profile

    def require_seat(self) -> int:
        if self.seat is None:
            raise SpadesError("you have no seat at this table")
        return self.seat

    def advice_on_move(self, work: Callable[[], object]) -> SlowReply:
        """A page shows only the latest, so a question that is overtaken as it waits gets None."""
        self._advice_number = number = self._advice_number + 1

        def unless_overtaken() -> object:
            with self._advising:
                return work() if number == self._advice_number else None

        return SlowReply.advice(unless_overtaken)

    def long_job(
        self, steps: Iterator[Progress], result: Callable[[], object], *, is_for_coach: bool = True
    ) -> SlowReply:
        """Work that reports its progress. It stops, and replies None, if it is cancelled.

        A page has one long job at a time, so this cancels the one before.
        """
        self.cancel_long_job()
        number = self._job_number

        def work(report: ReportProgress) -> object:
            for progress in steps:
                if number != self._job_number:
                    return None
                report(progress)
            return result()

        return SlowReply(work, is_review=True, is_for_coach=is_for_coach)

    def cancel_long_job(self) -> None:
        self._job_number += 1
