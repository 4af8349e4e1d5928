"""The hands of many records in one set of arrays, from which their positions are replayed.

A hand's deal and actions take a fortieth of the memory that its positions do.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from itertools import pairwise
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from spades_env._core.distinct import distinct_masks, representative_actions
from spades_env._core.layout import TABLE, Bytes, Flags, Ints, Tables, copy_tables
from spades_env._core.moves import step_rows
from spades_env.errors import SpadesError, quote, unknown, whole_number
from spades_env.game import Game
from spades_env.past_hands import PastHands
from spades_env.validation import Bool, Int, validate

SeatChoice = int | str | Sequence[int | str]

_EVERYONE, _PEOPLE = "all", "people"
_LONGEST_HAND = 4 + 4 + 16 + 52  # looks, bids, cards passed and cards played
_NO_ACTION = -1


class RecordedMatch(NamedTuple):
    """A game, and the moves in it that are wanted."""

    game: Game
    hand_starts: list[int]  # as `record.hand_starts` gives them
    wanted: Flags  # (actions, 4) whether each action is wanted, if that seat made it


class Replay(NamedTuple):
    """The wanted moves of some hands, hand by hand and in the order made."""

    positions: Tables  # the whole table, before the move
    hands: Ints  # the index of each move's hand
    actions: Ints
    ends: Tables  # each hand's table after its last move


@dataclass(frozen=True)
class RecordedHands:
    """h hands.

    Attributes:
        dealt: Shape (h,). The tables before the first move.
        actions: Shape (h, moves), padded with -1.
        wanted: Shape (h, moves). Bit s is set if the move is wanted when seat s makes it.
        finished: Shape (h,). Only a record's last hand can be unfinished.
        first_deals: Shape (h, 4). The four hands with which each hand's match began.
        past: For each hand, the earlier hands of its match.
    """

    dealt: Tables
    actions: Bytes
    wanted: Bytes
    finished: Flags
    first_deals: Ints
    past: PastHands

    @classmethod
    def of(cls, matches: Iterable[RecordedMatch]) -> "RecordedHands":
        columns, histories = [], []
        for match in matches:
            columns.append(_hand_columns(match))
            histories.append(match.game.view(0)._past)
        if not columns:
            raise SpadesError("no records were given")
        past = PastHands.before_each_hand(histories, [len(dealt) for dealt, *_ in columns])
        dealt, actions, wanted, finished, first_deals = _joined(columns)
        return cls(dealt, actions, wanted, finished, first_deals, past)

    def __len__(self) -> int:
        return len(self.dealt)

    def take(self, rows: Ints) -> "RecordedHands":
        return RecordedHands(
            self.dealt.take(rows),
            self.actions[rows],
            self.wanted[rows],
            self.finished[rows],
            self.first_deals[rows],
            self.past.take(rows),
        )

    def replay(self, distinct: bool) -> Replay:
        """With `distinct`, forced moves are skipped, and each card is its lowest equivalent."""
        tables, parts = copy_tables(self.dealt), []
        for move in range(_LONGEST_HAND):
            rows = np.flatnonzero(self.actions[:, move] != _NO_ACTION)
            actions = self.actions[rows, move].astype(np.int64)
            is_wanted = self.wanted[rows, move] >> tables["turn"][rows] & 1 == 1
            parts.append((tables.take(rows[is_wanted]), rows[is_wanted], actions[is_wanted]))
            step_rows(tables, rows, actions)
        positions, hands, actions = _joined(parts)
        order = hands.argsort(kind="stable")
        if distinct:
            actions = representative_actions(positions)[np.arange(len(actions)), actions]
            order = order[(distinct_masks(positions).sum(axis=1) > 1)[order]]
        return Replay(positions.take(order), hands[order], actions[order].astype(np.int64), tables)


def _joined(parts: Sequence[Sequence[NDArray[Any]]]) -> list[NDArray[Any]]:
    """Join the parts' arrays, place by place. The first of each part is an array of tables."""
    tables, *others = zip(*parts, strict=True)
    return [_joined_tables(tables), *map(np.concatenate, others)]


def _joined_tables(parts: Sequence[Tables]) -> Tables:
    """NumPy joins bytes far faster than it joins records."""
    return np.concatenate([part.view(np.int8) for part in parts]).view(TABLE)


def _hand_columns(match: RecordedMatch) -> tuple[Tables, Bytes, Bytes, Flags, Ints]:
    game = match.game
    spans = list(pairwise([*match.hand_starts, len(game.actions)]))[: game.hand_number + 1]
    dealt = [game._start.deal()]
    for result in game.history[: len(spans) - 1]:
        dealt.append(copy_tables(result._tables))
        dealt[-1]["seed"] = game._start.table_seed  # a result hides it
        game._start.deal_next_hand(dealt[-1][0])

    actions = np.full((len(spans), _LONGEST_HAND), _NO_ACTION, np.int8)
    wanted, seat_bits = np.zeros_like(actions), match.wanted @ (1 << np.arange(4))
    for hand, (first, end) in enumerate(spans):
        actions[hand, : end - first] = game.actions[first:end]
        wanted[hand, : end - first] = seat_bits[first:end]
    finished = np.arange(len(spans)) < len(game.history)
    first_deals = dealt[0]["hands"].repeat(len(spans), axis=0)
    return _joined_tables(dealt), actions, wanted, finished, first_deals


@dataclass(frozen=True)
class _Handover:
    """Who held a seat until the match's first `moves` actions had been made."""

    seat: Annotated[Int, Field(ge=0, le=3)]
    moves: Annotated[Int, Field(ge=0)]
    name: str
    is_person: Bool


@dataclass(frozen=True)
class _TableNotes:
    """What the table's own records say about who made each move."""

    handovers: list[_Handover] = field(default_factory=list)
    by_agent: list[Int] = field(default_factory=list)
    helped: list[Int] = field(default_factory=list)
    claimed: list[Int] = field(default_factory=list)


class SeatFilter:
    """A choice of seats: "all", "people", seats' numbers or players' names."""

    def __init__(self, choice: SeatChoice) -> None:
        if isinstance(choice, str) and re.fullmatch(r"[0-3, ]+", choice):
            choice = re.findall("[0-3]", choice)
        is_single = isinstance(choice, str) or not isinstance(choice, Iterable)
        self._seats: set[int] = set()
        self._words: dict[str, str] = {}  # as they were typed, by their lower case
        self._names_met: set[str] = set()
        for item in [choice] if is_single else list(choice):  # type: ignore[arg-type]
            if isinstance(item, str) and item.strip() not in tuple("0123"):
                self._words[item.strip().casefold()] = item
            else:
                number = int(item) if isinstance(item, str) else item
                self._seats.add(whole_number("a seat", number, 0, 3))
        if not (self._seats or self._words):
            raise SpadesError(f"seats must choose at least one seat, not {quote(choice)}")
        if _EVERYONE in self._words:
            self._seats.update(range(4))

    def wanted_moves(
        self, moves: int, players: Sequence[str], people: Sequence[int], table: dict[str, Any]
    ) -> Flags:
        """Shape (moves, 4), as in `RecordedMatch`. The other arguments are a `Record`'s."""
        keys = [each.name for each in fields(_TableNotes) if each.name in table]
        notes = validate(_TableNotes, {key: table[key] for key in keys})
        unaided = ~np.isin(np.arange(moves), notes.by_agent + notes.helped + notes.claimed)
        last = [_Handover(seat, moves, players[seat], seat in people) for seat in range(4)]
        wanted = np.zeros((moves, 4), bool)
        # Going back from the end, each earlier occupant replaces the start of its seat's column.
        for each in [*last, *sorted(notes.handovers, key=lambda each: -each.moves)]:
            name = each.name.strip().casefold()
            self._names_met.update([name, _PEOPLE] if each.is_person else [name])
            is_chosen = name in self._words or (each.is_person and _PEOPLE in self._words)
            own_moves = unaided[: each.moves] if each.is_person else True
            wanted[: each.moves, each.seat] = is_chosen & own_moves
        wanted[:, list(self._seats)] = True
        return wanted

    def check_names(self) -> None:
        """Raise if a chosen name was in none of the records that `wanted_moves` was given."""
        if _PEOPLE in self._words and _PEOPLE not in self._names_met:
            raise SpadesError("no person had a seat in these records: choose other seats")
        for word, typed in self._words.items():
            if word not in (_EVERYONE, _PEOPLE, *self._names_met):
                known = [_EVERYONE, _PEOPLE, *"0123", *sorted(self._names_met - {_PEOPLE})[:20]]
                raise unknown("seat or player", typed, known)
