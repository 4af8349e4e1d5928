"""How much a client may ask of the server, and the counts that hold each client to that."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from threading import Lock
from time import monotonic
from typing import Annotated

from pydantic import Field

from spades_env.errors import SpadesError, one_of, quote
from spades_env.validation import Int, Number, validate
from spades_env.wording import plural

Count = Annotated[Int, Field(ge=1, le=10**9)]
Amount = Annotated[Number, Field(gt=0, le=10**9)]

_HOUR = 3600
_SECONDS_A_MESSAGE = 0.01  # a request that takes the server longer counts as several messages
_MOST_MESSAGES_A_REQUEST = 25  # because a first request may have had to load code


@dataclass(frozen=True)
class Limits:
    """The manual states each of these."""

    message_bytes: Count = 2048
    upload_bytes: Count = 65_536  # of a record or a scorepad
    messages_a_second: Amount = 20
    burst: Count = 100
    unread: Count = 1000  # messages waiting for a page that has stopped reading
    hello_seconds: Amount = 10
    connections: Count = 512
    pages_a_seat: Count = 8
    spectators: Count = 32  # at one table
    host_tables: Count = 32
    questions_a_table: Count = 16  # that the coach is working on

    # The rest hold only for the visitors of a public site.
    new_players_an_hour: Amount = 60  # from one address
    players: Count = 100_000
    connections_an_address: Count = 128
    pages_a_player: Count = 12
    tables_a_player: Count = 4
    tables: Count = 1000
    matches_a_player: Count = 2000
    matches: Count = 500_000
    questions_a_player: Count = 8
    questions: Count = 64
    coach_seconds_an_hour: Amount = 600  # of processor time, for one player
    downloads_an_hour: Amount = 10  # of all of one player's data

    @classmethod
    def parse(cls, assignments: Iterable[str]) -> "Limits":
        """The defaults, with each `NAME=NUMBER` of `--limit`."""
        changes: dict[str, float] = {}
        for assignment in assignments:
            typed, _, text = assignment.partition("=")
            name = typed.strip().lower().replace("-", "_")
            if one_of("limit", name, [field.name for field in fields(cls)]) in changes:
                raise SpadesError(f"the limit {name} is given twice")
            try:
                number = float(text)
            except ValueError:
                raise SpadesError(
                    f"--limit is written like players=500, not {quote(assignment)}"
                ) from None
            changes[name] = int(number) if number.is_integer() else number
        return validate(cls, changes, noun="limit")


class TokenBucket:
    """Holds up to `size` tokens, and gains `rate` a second. Threads may share it."""

    def __init__(self, rate: float, size: float) -> None:
        self._rate, self._size = rate, size
        self._left, self._time, self._lock = size, monotonic(), Lock()

    @classmethod
    def hourly(cls, size: float) -> "TokenBucket":
        return cls(size / _HOUR, size)

    @property
    def is_full(self) -> bool:
        return self.charge(0) >= self._size

    def seconds_until(self, tokens: float) -> float:
        return max(tokens - self.charge(0), 0) / self._rate

    def spend(self) -> bool:
        """Take one token, if there is one."""
        if self.charge(1) >= 0:
            return True
        self.charge(-1)
        return False

    def charge(self, tokens: float) -> float:
        """Take tokens for work that is done already, even into debt. Returns how many are left."""
        with self._lock:
            now = monotonic()
            earned = (now - self._time) * self._rate
            self._left, self._time = min(self._left + earned, self._size) - tokens, now
            return self._left


def _wait_words(seconds: float) -> str:
    return f"try again in {plural(int(seconds // 60) + 1, 'minute')}"


class Quota:
    """What one page may ask, for the host and for friends of a private table."""

    def __init__(self, limits: Limits) -> None:
        self.messages = TokenBucket(limits.messages_a_second, limits.burst)

    def charge_request(self, seconds: float) -> None:
        """Note the processor time that a request has taken."""

    @property
    def has_coach_time(self) -> bool:
        return True

    def charge_coach(self, seconds: float) -> None:
        """Note the processor time that the coach has spent on this client."""

    def spend_download(self) -> None:
        """Raise `SpadesError` if the client may not download all its data now."""

    def begin_question(self, *, is_for_coach: bool) -> None:
        """Raise `SpadesError` if no slow work may be done for this client now."""

    def end_question(self) -> None:
        """Call it once for each `begin_question` that has not raised."""


class VisitorQuota(Quota):
    """What all the pages of one visitor may ask together. It outlasts their connections."""

    def __init__(self, limits: Limits, everybody: "SiteQuotas") -> None:
        super().__init__(limits)
        self._limits, self._everybody = limits, everybody
        self._coach_seconds = TokenBucket.hourly(limits.coach_seconds_an_hour)
        self._downloads = TokenBucket.hourly(limits.downloads_an_hour)
        self.pages = self._questions = 0

    @property
    def is_unused(self) -> bool:
        is_refilled = self._coach_seconds.is_full and self._downloads.is_full
        return is_refilled and not (self.pages or self._questions)

    @property
    def has_coach_time(self) -> bool:
        return not self._coach_seconds.seconds_until(0)

    def charge_request(self, seconds: float) -> None:
        self.messages.charge(min(seconds // _SECONDS_A_MESSAGE, _MOST_MESSAGES_A_REQUEST))

    def charge_coach(self, seconds: float) -> None:
        self._coach_seconds.charge(seconds)

    def spend_download(self) -> None:
        if not self._downloads.spend():
            wait = _wait_words(self._downloads.seconds_until(1))
            raise SpadesError(f"you have downloaded everything very often: {wait}")

    def begin_question(self, *, is_for_coach: bool) -> None:
        if is_for_coach and not self.has_coach_time:
            wait = _wait_words(self._coach_seconds.seconds_until(0))
            raise SpadesError(f"you have used your share of the coach's time: {wait}")
        with self._everybody.lock:
            if self._questions >= self._limits.questions_a_player:
                raise SpadesError(
                    f"the coach has {plural(self._questions, 'question')} of yours to answer, "
                    "which is the limit: ask in a moment"
                )
            if self._everybody.questions >= self._limits.questions:
                raise SpadesError("the coach is busy with other players: ask in a moment")
            self._questions += 1
            self._everybody.questions += 1

    def end_question(self) -> None:
        with self._everybody.lock:
            self._questions -= 1
            self._everybody.questions -= 1


class SiteQuotas:
    """The quotas of a public site's visitors and addresses. They are kept only in memory."""

    def __init__(self, limits: Limits) -> None:
        self.lock, self.questions = Lock(), 0
        self._limits = limits
        self._visitors: dict[int, VisitorQuota] = {}
        self._new_players: dict[str, TokenBucket] = {}  # by address

    def of_visitor(self, player: int) -> VisitorQuota:
        if player not in self._visitors:
            self._visitors[player] = VisitorQuota(self._limits, self)
        return self._visitors[player]

    def spend_new_player(self, address: str) -> None:
        fresh = TokenBucket.hourly(self._limits.new_players_an_hour)
        bucket = self._new_players.setdefault(address, fresh)
        if not bucket.spend():
            raise SpadesError(
                "too many new players have come from your network: "
                f"{_wait_words(bucket.seconds_until(1))}"
            )

    def forget_unused(self) -> None:
        self._visitors = {key: each for key, each in self._visitors.items() if not each.is_unused}
        self._new_players = {
            key: each for key, each in self._new_players.items() if not each.is_full
        }
