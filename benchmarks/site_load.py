"""A public site under load, on loopback: its waits, its memory, and what a kill loses.

Each person plays `champion` under the default options, and so has `champion-search` as partner.
They move once the others' cards have been shown at the normal pace and a second or two of thought
has passed. One who asks for a hint waits for it first. Their matches are continued from all stages,
since a long one costs more to store.
"""

import asyncio
import itertools
import json
import os
import random
import signal
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed
from websockets.typing import Origin

from spades_env.benchmarks.table_latency import match_in_progress, running_server
from spades_env.errors import SpadesError, whole_number
from spades_env.table.commands import SECONDS_A_MOVE, TRICK_PAUSE
from spades_env.table.match import UNNAMED
from spades_env.table.profile import Profile
from spades_env.table.store.matches import MatchStore
from spades_env.table.store.players import new_token

_MOVE_SECONDS = SECONDS_A_MOVE["normal"]
_ARRIVAL_SECONDS = 10  # people arrive at random moments of these, which are not measured
_ASKS_FOR_HINTS = 10  # one person in this many, before every move
_MOST_MOVES_STORED = 600
_MOST_PEOPLE = 500


@dataclass
class _Waits:
    """In seconds."""

    moves: list[float] = field(default_factory=list)  # from sending a move to being told it back
    bots: list[float] = field(default_factory=list)  # from the move before a bot's to its own
    hints: list[float] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)


@dataclass
class _Person:
    """One visitor's page."""

    player: int
    token: str
    match: str
    moves_told: int  # how many of the match's moves the page has been told
    asks_for_hints: bool
    own_moves: dict[int, int] = field(default_factory=dict)  # those acknowledged, by their index

    async def play(self, address: str, waits: _Waits) -> None:
        self._rng, self._ids, self._waits = random.Random(self.token), itertools.count(1), waits
        self._shown_by = self._last_move_at = 0.0
        self._hint_request, self._hint_arrived = 0, asyncio.Event()
        await asyncio.sleep(self._rng.uniform(0, _ARRIVAL_SECONDS))
        turn = None
        async with _connect(address) as self._socket:
            await _send(self._socket, next(self._ids), "hello", **_hello(self.token))
            with suppress(ConnectionClosed):  # the server is killed in the end
                async for text in self._socket:
                    if asked := self._note(json.loads(text)):
                        turn = asyncio.create_task(self._take_turn(asked))
        if turn:
            turn.cancel()

    def _note(self, message: dict[str, Any]) -> dict[str, Any] | None:
        """Time a message. Returns it if it asks the person to do something."""
        now, event = time.perf_counter(), message.get("event", {})
        if message.get("re") == self._hint_request:
            self._hint_arrived.set()
        if "error" in message or message.get("news") == "refused":
            self._waits.refusals.append(message.get("error") or message["text"])
        elif message.get("news") == "reset" and message["match"] != self.match:
            self.match, self.moves_told, self.own_moves = message["match"], 0, {}
        elif event.get("kind") == "deal":
            self._last_move_at = now
        elif event.get("kind") in ("move", "trick"):
            is_own = event["seat"] == 0
            (self._waits.moves if is_own else self._waits.bots).append(now - self._last_move_at)
            if is_own:
                self.own_moves[self.moves_told] = self._action
            self.moves_told, self._last_move_at = self.moves_told + 1, now
            self._shown_by = max(self._shown_by + _MOVE_SECONDS * (not is_own), now)
            self._shown_by += _MOVE_SECONDS * TRICK_PAUSE * (event["kind"] == "trick")
        return message if event.get("kind") in ("turn", "end") else None

    async def _take_turn(self, message: dict[str, Any]) -> None:
        choices = message["event"]["scene"]["choices"]
        await asyncio.sleep(self._shown_by - time.perf_counter())
        with suppress(ConnectionClosed):
            if not choices:
                await _send(self._socket, next(self._ids), "open", key="again")
                return
            if self.asks_for_hints and len(choices) > 1:
                await self._ask_for_hint()
            await asyncio.sleep(self._rng.uniform(1, 2))
            sensible = [choice for choice in choices if choice["name"] in ("3", "look")]
            self._action = self._rng.choice(sensible or choices)["action"]
            self._last_move_at = self._shown_by = time.perf_counter()
            fields = {"action": self._action, "state_id": message["state_id"]}
            await _send(self._socket, next(self._ids), "move", **fields)

    async def _ask_for_hint(self) -> None:
        self._hint_request, asked_at = next(self._ids), time.perf_counter()
        self._hint_arrived.clear()
        await _send(self._socket, self._hint_request, "hint")
        await self._hint_arrived.wait()
        self._waits.hints.append(time.perf_counter() - asked_at)


def _connect(address: str) -> connect:
    return connect(address.replace("http", "ws") + "/socket", origin=Origin(address), proxy=None)


def _hello(token: str) -> dict[str, str]:
    return {"host": "", "table": "", "seat": "", "player": token}


async def _send(socket: ClientConnection, number: int, command: str, **fields: object) -> None:
    await socket.send(json.dumps({"id": number, "do": command, **fields}))


async def _keep_reviewing(address: str, token: str) -> None:
    """Have the coach judge a visitor's past hands, for as long as there are any."""
    with suppress(ConnectionClosed):
        async with _connect(address) as socket:
            await _send(socket, 1, "hello", **_hello(token))
            await _send(socket, 2, "skill")
            async for _ in socket:
                pass


def _add_person(host: Profile, moves: int, asks_for_hints: bool) -> _Person:
    player = host.site.add_visitor(token := new_token())
    match = match_in_progress("practice", UNNAMED, moves)
    MatchStore(host.database, player, None).save(match)
    return _Person(player, token, match.info.id, len(match.game.actions), asks_for_hints)


def _wait_until_healthy(address: str) -> None:
    while True:
        connection = HTTPConnection(address.removeprefix("http://"))
        connection.request("GET", "/health")
        if connection.getresponse().status == 200:
            return
        time.sleep(0.5)


def _megabytes(server: int) -> float:
    """The resident memory of the server and its children. What they share is counted in each."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
    rows = [list(map(int, line.split())) for line in listing.splitlines()]
    return sum(kilobytes for own, parent, kilobytes in rows if server in (own, parent)) / 1024


async def _run(
    address: str, server: int, people: list[_Person], reviewers: list[_Person], seconds: float
) -> tuple[_Waits, float]:
    waits = _Waits()
    async with asyncio.TaskGroup() as pages:
        for person in people:
            pages.create_task(person.play(address, waits))
        for reviewer in reviewers:
            pages.create_task(_keep_reviewing(address, reviewer.token))
        await asyncio.sleep(_ARRIVAL_SECONDS + 5)
        waits.moves, waits.bots, waits.hints = [], [], []
        await asyncio.sleep(seconds)
        memory = await asyncio.to_thread(_megabytes, server)
        os.kill(server, signal.SIGKILL)
    return waits, memory


def _lost_moves(folder: Path, people: list[_Person]) -> int:
    lost = 0
    with Profile(folder=folder) as host:
        for person in people:
            match = MatchStore(host.database, person.player, None).load(person.match)
            stored = dict(enumerate(match.game.actions if match else ()))
            lost += sum(stored.get(index) != move for index, move in person.own_moves.items())
    return lost


def _summary(label: str, waits: list[float]) -> str:
    if len(waits) < 2:
        return f"{label}: too few to time"
    cuts = [1000 * cut for cut in statistics.quantiles(waits, n=20, method="inclusive")]
    return (
        f"{label}: {len(waits):,}, median {cuts[9]:.0f} ms, 95th percentile {cuts[18]:.0f} ms, "
        f"worst {1000 * max(waits):.0f} ms"
    )


def main(*, people: int = 100, reviewers: int = 0, seconds: float = 60) -> None:
    """Measure `spades web --public` while many people play, and then kill it in mid-play.

    Args:
        people: How many play at once. One in ten asks for a hint before every move.
        reviewers: How many more have the coach go over their past hands meanwhile.
        seconds: How long it is measured, once everybody has arrived.
    """
    whole_number("--people", people, 1, _MOST_PEOPLE)
    whole_number("--reviewers", reviewers, 0, _MOST_PEOPLE - people)
    with tempfile.TemporaryDirectory() as name:
        with Profile(folder=Path(name)) as host:
            players = [
                _add_person(host, _MOST_MOVES_STORED * n // people, n % _ASKS_FOR_HINTS == 0)
                for n in range(people)
            ]
            others = [_add_person(host, _MOST_MOVES_STORED, False) for _ in range(reviewers)]
        one_address = f"--limit=connections_an_address={_MOST_PEOPLE}"
        with running_server(Path(name), "--public", one_address) as server:
            _wait_until_healthy(server.address)
            waits, memory = asyncio.run(
                _run(server.address, server.process_id, players, others, seconds)
            )
        lost = _lost_moves(Path(name), players)
    print(
        f"{people} people and {reviewers} reviewers, for {seconds:g} seconds, in {memory:,.0f} MB"
    )
    for label, timed in (
        ("Moves", waits.moves),
        ("Bots' moves", waits.bots),
        ("Hints", waits.hints),
    ):
        print(_summary(label, timed))
    acknowledged = sum(len(person.own_moves) for person in players)
    print(f"Refusals: {len(waits.refusals)}", *sorted(set(waits.refusals)), sep="\n  ")
    print(f"After the kill, {lost} of {acknowledged:,} acknowledged moves are lost")
    if lost:
        raise SpadesError("acknowledged moves were lost")
