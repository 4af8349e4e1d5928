"""The finished hands of a match: `PastHand` is one, and `PastHands` keeps those of many tables.

A `Game` or a `View` keeps its own as bytes, which are its HAND records, oldest first.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import ACTION_OF
from spades_env._core.hand_log import (
    COUNT,
    HAND,
    LATEST,
    SEAT_SHIFT,
    Chains,
    Log,
    gather,
    log_finished,
)
from spades_env._core.layout import NO_BID, Flags, Ints, Tables
from spades_env.cards import CARD_NAMES
from spades_env.pickling import Picklable, reduce_to_call

Arrays = dict[str, NDArray[Any]]

_FIELDS = ("plays", "bids", "blind", "tricks", "points", "dealer", "deck")
_GROWTH = 4  # A new log has room for this many times the hands that it must hold at first.
_CACHED_HANDS = 4096
_NO_HANDS = np.empty(0, HAND)


@dataclass(frozen=True)
class PastHand(Picklable):
    """A finished hand, as all four seats saw it. Past hands compare by value.

    Attributes:
        dealer: From 0 to 3.
        bids: By seat. 0 is nil. All are None if the hand bid itself.
        blind: Whether each seat bid blind nil.
        plays: All 52 cards in order, each with its seat.
        tricks: The tricks that each seat took.
        points: What each side scored.
    """

    dealer: int
    bids: list[int | None]
    blind: list[bool]
    plays: list[tuple[int, str]]
    tricks: list[int]
    points: list[int]

    def __hash__(self) -> int:
        return hash(tuple(self.plays))


class PastHands:
    """The finished hands of the matches at n tables, which have none at first.

    Args:
        size: The number of tables.
    """

    __slots__ = ("_chains", "_log", "_used")

    def __init__(self, size: int) -> None:
        self._log, self._used = _NO_HANDS, 0
        self._chains = np.zeros((size, 2), np.int64)

    @staticmethod
    def _reading(log: Log, chains: Chains) -> "PastHands":
        """It counts the log as full, so it moves to a log of its own before it adds a hand."""
        past = object.__new__(PastHands)
        past._log, past._used, past._chains = log, len(log), chains
        return past

    @staticmethod
    def of(matches: Sequence[bytes]) -> "PastHands":
        """A table for each item, which is a result of `match`."""
        chains: list[int] = []
        total = 0
        for hands in matches:
            count = len(hands) // HAND.itemsize
            total += count
            chains += (total - 1, count)
        log = np.frombuffer(bytearray().join(matches), HAND) if total else _NO_HANDS
        return PastHands._reading(log, np.array(chains, np.int64).reshape(-1, 2))

    @staticmethod
    def before_each_hand(matches: Sequence[bytes], hands: Sequence[int]) -> "PastHands":
        """For each item of `matches`, a table as it was before each of its first `hands` hands."""
        whole = PastHands.of(matches)
        counts = np.concatenate([np.arange(number) for number in hands])
        chains = whole._chains.repeat(hands, axis=0)
        chains[:, LATEST] -= chains[:, COUNT] - counts
        chains[:, COUNT] = counts
        return PastHands._reading(whole._log, chains)

    @staticmethod
    def from_arrays(arrays: Mapping[str, NDArray[Any]]) -> "PastHands":
        """The inverse of `to_arrays`."""
        counts = np.asarray(arrays["counts"], np.int64)
        log = np.ones(counts.sum(), HAND)
        for name in _FIELDS:
            log[name] = arrays[name]
        return PastHands._reading(log, _consecutive_chains(counts))

    def to_arrays(self) -> Arrays:
        """Plain integer arrays, for a checkpoint: `counts` by table, and the others by hand."""
        hands = self._gathered()
        return {"counts": self.counts} | {name: hands[name].copy() for name in _FIELDS}

    def __reduce__(self) -> tuple[Any, ...]:
        return reduce_to_call(PastHands.from_arrays, (self.to_arrays(),), {})

    def __len__(self) -> int:
        return len(self._chains)

    @property
    def counts(self) -> Ints:
        """Shape (n,): how many hands each table has."""
        return self._chains[:, COUNT].copy()

    def append(self, tables: Tables, rows: Ints) -> int:
        """Add the hand of each of `rows` at which it is over. Call it before the next deal.

        Args:
            tables: All n tables.
            rows: Those to look at. A row that is given again adds its hand again.

        Returns:
            How many hands were added.
        """
        if self._used + len(rows) > len(self._log):
            self._move_to_new_log(len(rows))
        added = log_finished(tables, rows, self._log, self._used, self._chains)
        self._used += added
        return added

    def clear(self, rows: Ints | Flags) -> None:
        """Forget the hands at `rows`, where new matches begin."""
        self._chains[rows, COUNT] = 0

    def take(self, rows: Ints) -> "PastHands":
        """An independent copy of the tables at `rows`. It is cheap, since no hand is copied."""
        return self._reading(self._log, self._chains.take(rows, 0))

    def copy(self) -> "PastHands":
        """Like `take`, for every table."""
        return self._reading(self._log, self._chains.copy())

    def match(self, row: int) -> bytes:
        """One table's hands, as a `View` keeps them."""
        if not (count := self._chains.item(row, COUNT)):
            return b""
        hands = np.empty(count, HAND)
        gather(self._log, self._chains[row : row + 1], hands)
        return hands.tobytes()

    def seen_from(self, seats: NDArray[Any]) -> Arrays:
        """The arrays of `Views.past_hands`, where table i is seen from `seats[i]`."""
        counts = self.counts
        present = np.arange(counts.max(initial=1)) < counts[:, None]
        return {"count": counts} | hand_arrays(self._gathered(), seats.repeat(counts), present)

    def reserve(self) -> tuple[Log, int, Chains]:
        """Room for one more hand at each table, for a kernel that calls `write_hand` itself.

        Returns:
            A record for each table, the index of the first in the log, and the tables' chains.
        """
        if self._used + len(self) > len(self._log):
            self._move_to_new_log(len(self))
        first, self._used = self._used, self._used + len(self)
        return self._log[first : self._used], first, self._chains

    def _gathered(self) -> Log:
        hands = np.empty(self._chains[:, COUNT].sum(), HAND)
        gather(self._log, self._chains, hands)
        return hands

    def _move_to_new_log(self, room: int) -> None:
        """Leave behind the hands of finished matches. Copies may still be reading the old log."""
        counts = self._chains[:, COUNT]
        self._used = int(counts.sum())
        log = np.empty(_GROWTH * (self._used + room), HAND)
        gather(self._log, self._chains, log)
        self._log, self._chains = log, _consecutive_chains(counts)


def _consecutive_chains(counts: Ints) -> Chains:
    chains = np.empty((len(counts), 2), np.int64)
    chains[:, LATEST], chains[:, COUNT] = counts.cumsum() - 1, counts
    return chains


def hand_bytes(tables: Tables) -> bytes:
    """The finished hand at an array of one table, to add to those that a `View` keeps."""
    hands = np.empty(1, HAND)
    log_finished(tables, np.zeros(1, np.int64), hands, 0, np.array([[-1, 0]], np.int64))
    return hands.tobytes()


def read_hands(match: bytes, latest: int | None = None) -> tuple[PastHand, ...]:
    """The hands that a `View` keeps, or the `latest` of them. Their lists are the caller's own."""
    first = 0 if latest is None else max(len(match) - latest * HAND.itemsize, 0)
    starts = range(first, len(match), HAND.itemsize)
    hands = (_read_hand(match[start : start + HAND.itemsize]) for start in starts)
    return tuple(PastHand(dealer, *map(list, lists)) for dealer, *lists in hands)


@lru_cache(maxsize=_CACHED_HANDS)  # a bot that remembers reads the same hands at every move
def _read_hand(data: bytes) -> tuple[Any, ...]:
    """The fields of a `PastHand`, in order."""
    hands = np.frombuffer(data, HAND)
    hand, (seats, actions) = hands[0], _seats_and_actions(hands)
    return (
        int(hand["dealer"]),
        [None if bid == NO_BID else bid for bid in hand["bids"].tolist()],
        hand["blind"].astype(bool).tolist(),
        list(zip(seats[0].tolist(), (CARD_NAMES[action] for action in actions[0]), strict=True)),
        hand["tricks"].tolist(),
        hand["points"].tolist(),
    )


def _seats_and_actions(hands: Log) -> tuple[NDArray[Any], NDArray[Any]]:
    seats, slots = hands["plays"] >> SEAT_SHIFT, hands["plays"] & (1 << SEAT_SHIFT) - 1
    return seats, ACTION_OF.astype(np.int16)[hands["deck"][:, None], slots]


def hand_arrays(hands: Log, viewers: NDArray[Any], present: Flags) -> Arrays:
    """The fields of `PastHand` as int16 arrays, with seats and sides counted from each viewer.

    Args:
        hands: Shape (m,).
        viewers: Shape (m,). The seat from which each hand is seen.
        present: True in the m places that the hands take. Its shape begins that of every array.
            The other places hold 0 in `blind` and `points`, and -1 in the rest.
    """
    (seats, actions), viewer = _seats_and_actions(hands), viewers.astype(np.int16)[:, None]
    each, by_seat = np.arange(len(hands))[:, None], (viewer + np.arange(4)) & 3
    fields = {
        "dealer": (hands["dealer"] - viewers) & 3,
        "bids": hands["bids"][each, by_seat],
        "blind": hands["blind"][each, by_seat],
        "plays": np.stack([(seats - viewer) & 3, actions], axis=-1),
        "tricks": hands["tricks"][each, by_seat],
        "points": hands["points"][each, by_seat[:, :2] & 1],
    }
    arrays = {}
    for name, values in fields.items():
        padding = 0 if name in ("blind", "points") else -1
        arrays[name] = np.full(present.shape + values.shape[1:], padding, np.int16)
        arrays[name][present] = values
    return arrays
