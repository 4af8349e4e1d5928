"""Where the training loop's time goes."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class Stopwatch:
    def __init__(self) -> None:
        self._began = perf_counter()
        self._seconds = {"engine": 0.0, "features": 0.0, "network": 0.0}

    @contextmanager
    def __call__(self, part: str) -> Iterator[None]:
        began = perf_counter()
        yield
        self._seconds[part] += perf_counter() - began

    @property
    def elapsed(self) -> float:
        return perf_counter() - self._began

    def shares(self) -> dict[str, float]:
        """Each part's share of the time so far. `other` is bookkeeping and the pool's agents."""
        shares = {part: seconds / self.elapsed for part, seconds in self._seconds.items()}
        return shares | {"other": 1 - sum(shares.values())}
