"""One open page."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from spades_env.table.page import Progress
from spades_env.table.study import Study
from spades_env.table.web.messages import encode
from spades_env.table.wording.words import sentence

Report = Callable[[Progress], None]


@dataclass(frozen=True)
class Later:
    """An answer that is slow. It is worked out in a thread of its own, while play goes on."""

    work: Callable[[Report], object]

    @classmethod
    def of(cls, work: Callable[[], object]) -> "Later":
        return cls(lambda _: work())


class Visitor:
    """`deliver` takes a message, or None to hang up. Any thread may call it."""

    def __init__(self, deliver: Callable[[str | None], None]) -> None:
        self._deliver = deliver
        self.is_host = False
        self.seat: int | None = None
        self.study: Study | None = None
        self._errand = 0

    def send(self, **message: object) -> None:
        self._deliver(encode(message))

    def refuse(self, request_id: int | None, reason: object) -> None:
        self.send(re=request_id, error=sentence(reason))

    def turn_away(self, reason: object) -> None:
        self.send(news="refused", text=sentence(reason))
        self._deliver(None)

    def errand(self, steps: Iterator[Progress], result: Callable[[], object]) -> Later:
        """Long work. It stops, and answers None, once the page wants something else or is gone."""
        self.stop_errand()
        own = self._errand

        def work(report: Report) -> object:
            for progress in steps:
                if own != self._errand:
                    return None
                report(progress)
            return result()

        return Later(work)

    def stop_errand(self) -> None:
        self._errand += 1
