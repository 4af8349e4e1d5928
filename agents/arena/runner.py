"""Playing two agents at many pairs of tables, in chunks that worker threads share."""

import json
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from threading import Condition, Event, Lock, Thread
from time import monotonic
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from spades_env._core.deal import next_hand
from spades_env._core.jit import kernel
from spades_env._core.layout import HAND_OVER, NOBODY, Ints, Tables
from spades_env._core.rng import branch
from spades_env.agents.arena.play_counts import SEAT_COUNTS, SIDE_COUNTS, count_seat, count_side
from spades_env.agents.base import Agent, AgentError, MoveError, useful_batch
from spades_env.agents.calling import legal_choice, let_move
from spades_env.agents.external.protocol import describe
from spades_env.agents.names import load_agent
from spades_env.errors import whole_number
from spades_env.threads import usable_cores
from spades_env.views import views_of

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")
# It is called with the work done since its last call: in pairs of tables, and in hands.
ProgressCallback = Callable[[float, int], object]

MAX_PAIRS = 1_000_000
_MIN_PAIRS_PER_CHUNK = 4
_SEED_MASK = (1 << 53) - 1  # keeps a seed exact in any JSON reader, and apart from training's
_POLL_SECONDS = 0.1  # on Windows, only a timed wait can be interrupted
_SECONDS_TO_STOP = 0.3


def ignore_progress(pairs: float, hands: int) -> None:
    pass


@contextmanager
def loaded_agents(names: Sequence[str | Agent]) -> Iterator[list[Agent]]:
    """Load agents by name, and close them afterwards. One that is already an `Agent` stays open."""
    with ExitStack() as stack:
        yield [n if isinstance(n, Agent) else stack.enter_context(load_agent(n)) for n in names]


def pair_seeds(seed: int, pairs: range) -> Ints:
    return np.array([branch(seed, pair) & _SEED_MASK for pair in pairs], np.int64)


def split_into_chunks(pairs: int, max_size: int, agents: Sequence[Agent]) -> list[range]:
    """Group the pairs that are to be played together.

    A network's rounding can depend on its batch, so the chunks must not depend on the workers.
    Outside bots are slow and gain little from a batch, and small chunks lose less if they fail.
    """
    useful = max(useful_batch(agents) or max_size, _MIN_PAIRS_PER_CHUNK)
    size = min(max_size, -(-pairs // 2), useful)
    return [range(first, min(first + size, pairs)) for first in range(0, pairs, size)]


class DuplicateTables:
    """Tables in pairs with the same cards. Agent A is side 0 at even rows, and side 1 at odd ones.

    Attributes:
        sides: SIDE_COUNTS, shape (pairs, 2): A's, then B's.
        seats: SEAT_COUNTS, shape (pairs, 2, 2): A's or B's, then each of the two partners'.
        actions: The actions made at each table, if it is `logged`.
    """

    def __init__(
        self, agents: Sequence[Agent], tables: Tables, pairs: range, *, one_hand: bool, logged: bool
    ) -> None:
        self.tables, self._agents, self._pairs, self._one_hand = tables, agents, pairs, one_hand
        self.sides = np.zeros((len(pairs), 2), SIDE_COUNTS)
        self.seats = np.zeros((len(pairs), 2, 2), SEAT_COUNTS)
        self.actions: list[list[int]] = [[] for _ in tables] if logged else []
        self._movers = np.zeros(len(tables), np.int64)  # 0 for A, 1 for B, NOBODY at the end

    @property
    def over(self) -> NDArray[np.bool_]:
        return self._movers == NOBODY

    def play(self, stop: Event) -> Iterator[int]:
        """Play to the end, or until `stop` is set. Whenever hands end, yield how many did."""
        while self._movers.max() != NOBODY and not stop.is_set():
            for mover, agent in enumerate(self._agents):
                ended = _advance(self.tables, self._one_hand, self.sides, self.seats, self._movers)
                if ended:
                    yield ended
                if len(rows := np.flatnonzero(self._movers == mover)):
                    self._move(agent, rows)

    def _move(self, agent: Agent, rows: Ints) -> None:
        try:
            actions = let_move(agent, self.tables, rows)
        except AgentError as error:
            raise self._with_location(error, agent, rows) from error
        if self.actions:
            for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
                self.actions[row].append(action)

    def _with_location(self, error: AgentError, agent: Agent, rows: Ints) -> AgentError:
        """The same error, with the match, the seat and the request at which it happened."""
        if isinstance(error, MoveError) and error.index < len(rows):
            return MoveError(f"{error}. That was {self._location(rows[error.index])}")
        # The agent raised on a whole batch. It is stateless, so one view will make it raise again.
        if error.__cause__:
            for row, view, seed in zip(rows, *views_of(self.tables, rows), strict=True):
                try:
                    legal_choice(agent, view, int(seed))
                except AgentError as repeated:
                    return MoveError(f"{repeated}. That was {self._location(row)}")
        first = self._location(rows[0])
        return AgentError(f"{error}. The first of its {len(rows)} moves was {first}")

    def _location(self, row: int) -> str:
        (view,), (seed,) = views_of(self.tables, np.array([row]))
        request = describe(view, int(seed))
        del request["all_rules"]  # it is long, and `rules` says the same
        number = 2 * self._pairs[row >> 1] + (row & 1) + 1
        game = f"match {number}, hand {view.hand_number + 1}"
        where = f"single hand {number}" if self._one_hand else game
        return f"in {where}, at seat {view.seat}, with the request {json.dumps(request)}"


@kernel
def _advance(
    tables: Tables, one_hand: bool, sides: NDArray[Any], seats: NDArray[Any], movers: Ints
) -> int:
    """Count each finished hand, deal the next, and update `movers`. Return how many finished."""
    finished = 0
    for row in range(len(tables)):
        table, a_side = tables[row], row & 1
        if movers[row] == NOBODY:
            continue
        if table.phase == HAND_OVER:
            finished += 1
            for side in range(2):
                count_side(sides[row >> 1, side ^ a_side], table, side)
            for seat in range(4):
                count_seat(seats[row >> 1, (seat & 1) ^ a_side, seat >> 1], table, seat)
            if one_hand or table.match_over:
                movers[row] = NOBODY
                continue
            next_hand(table)
        movers[row] = (table.turn & 1) ^ a_side
    return finished


def map_on_threads(
    work: Callable[[Chunk, Event], Result], chunks: Sequence[Chunk], workers: int | None
) -> Generator[Result, None, None]:
    """Yield each chunk's result in order. `work` should return early once its event is set.

    A thread pool would wait for its threads after an error or Ctrl-C. These are daemons, so one
    that is stuck in a user's bot is left behind.
    """
    results: dict[int, Result] = {}
    errors: list[BaseException] = []
    numbers, changed, stop = iter(range(len(chunks))), Condition(), Event()

    def run() -> None:
        try:
            for number in numbers:
                result = work(chunks[number], stop)
                with changed:
                    if stop.is_set():
                        return
                    results[number] = result
                    changed.notify()
        except BaseException as error:
            errors.append(error)
            stop.set()

    workers = usable_cores() if workers is None else whole_number("workers", workers, 1, 1024)
    threads = [Thread(target=run, daemon=True) for _ in range(min(workers, len(chunks)))]
    with _BLAS_LIMIT.one_thread():
        try:
            for thread in threads:
                thread.start()
            for number in range(len(chunks)):
                with changed:
                    while number not in results and not stop.is_set():
                        changed.wait(_POLL_SECONDS)
                if number not in results:
                    break
                yield results.pop(number)
        finally:
            stop.set()
            deadline = monotonic() + _SECONDS_TO_STOP
            for thread in filter(Thread.is_alive, threads):
                thread.join(max(deadline - monotonic(), 0))
    if errors:
        # An outside program that dies fails every thread. Prefer the error that names the move.
        raise max(errors, key=lambda error: isinstance(error, MoveError))


class _SharedBlasLimit:
    """BLAS's limit is the whole process's, so the first user sets it and the last one lifts it."""

    def __init__(self) -> None:
        self._lock, self._users, self._limit = Lock(), 0, ExitStack()

    @contextmanager
    def one_thread(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit.enter_context(threadpool_limits(1, "blas"))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.close()


_BLAS_LIMIT = _SharedBlasLimit()
