"""How much a visitor may ask of the server. The manual states each of these."""

from dataclasses import dataclass
from time import monotonic


@dataclass(frozen=True)
class Limits:
    message_bytes: int = 2048
    messages_a_second: float = 20
    burst: int = 100
    tables: int = 32  # of friends
    pages: int = 8  # open on one seat, or on one table without a seat
    connections: int = 512
    jobs: int = 16  # questions that one table's coach is working on
    unread: int = 1000  # messages waiting for a page that has stopped reading
    hello_seconds: float = 10
    name_length: int = 16


class Allowance:
    """A token bucket."""

    def __init__(self, limits: Limits) -> None:
        self._limits, self._left, self._time = limits, float(limits.burst), monotonic()

    def spend(self) -> bool:
        now = monotonic()
        earned = (now - self._time) * self._limits.messages_a_second
        self._left, self._time = min(self._left + earned, self._limits.burst), now
        if self._left < 1:
            return False
        self._left -= 1
        return True
