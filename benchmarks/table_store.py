"""Whether the table slows down as matches pile up, or its server grows with each page load.

Everything is timed through a real server on loopback, as a page would see it.
"""

import itertools
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from websockets.sync.client import ClientConnection, connect
from websockets.typing import Origin

from spades_env.agents import load_agent
from spades_env.benchmarks.table_latency import RunningServer, running_server
from spades_env.game import Game
from spades_env.table.match import UNNAMED, Match, MatchInfo, occupants_of
from spades_env.table.profile import Profile

_FEW_MATCHES = 30
_UNFINISHED_EVERY = 3  # one stored match in this many is unfinished
_BOTS = ("--opponents", "standard", "--coach", "standard")


class _Page:
    """A connection that asks what the host's page asks."""

    def __init__(self, socket: ClientConnection, host_token: str) -> None:
        self._socket, self._ids = socket, itertools.count(1)
        self._latest: dict[str, Any] = {}  # the last message that held an event
        self._send("hello", host=host_token, table="", seat="")

    def ask(self, command: str, **fields: object) -> None:
        self._send(command, **fields)
        reply = self._read_until(lambda message: "re" in message)
        if "error" in reply:
            raise RuntimeError(reply["error"])

    def timed_move(self) -> float:
        """Seconds from sending a move until it is acknowledged, by when it is stored."""
        while self._wait_for_turn()["kind"] == "end":
            self.ask("open", key="practice")
        choices = self._latest["event"]["scene"]["choices"]
        choice = next((choice for choice in choices if choice["name"] == "3"), choices[-1])
        time.sleep(0.05)  # to stay within the limit on messages
        start = time.perf_counter()
        self.ask("move", action=choice["action"], state_id=self._latest["state_id"])
        return time.perf_counter() - start

    def _wait_for_turn(self) -> dict[str, Any]:
        while self._latest.get("event", {}).get("kind") not in ("turn", "end"):
            self._read_until(lambda message: "event" in message)
        return self._latest["event"]

    def _send(self, command: str, **fields: object) -> None:
        self._socket.send(json.dumps({"id": next(self._ids), "do": command, **fields}))

    def _read_until(self, is_wanted: Callable[[dict[str, Any]], bool]) -> dict[str, Any]:
        while True:
            message = json.loads(self._socket.recv(timeout=600))
            self._latest = message if "event" in message else self._latest
            if is_wanted(message):
                return message


@contextmanager
def _open_page(server: RunningServer) -> Iterator[_Page]:
    uri = server.address.replace("http", "ws") + "/socket"
    with connect(uri, origin=Origin(server.address), proxy=None) as socket:
        yield _Page(socket, server.host_token)


def _timed_page_load(server: RunningServer) -> float:
    """Seconds to connect, be shown the current match, and get the menu."""
    start = time.perf_counter()
    with _open_page(server) as page:
        page.ask("menu")
        return time.perf_counter() - start


def _fill(folder: Path, matches: int) -> None:
    """Store copies of one whole match to 500, and of its first half."""
    game, bot = Game(seed=1), load_agent("standard")
    while not game.over:
        game.step(bot.choose(game.view()))
    players = occupants_of([UNNAMED, *["standard"] * 3], [0])
    finished = Match(MatchInfo.new("practice"), game, players)
    unfinished = finished.cut_off(len(game.actions) // 2)
    with Profile(folder=folder) as profile, profile.database.transaction():
        for number in range(matches):
            match = finished if number % _UNFINISHED_EVERY else unfinished
            copy = replace(match, info=MatchInfo.new("practice"))
            profile.matches.add_imported(copy, has_record=True)


def _megabytes(process_id: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process_id)])) / 1024


def main(*, matches: int = 30_000, samples: int = 100, page_loads: int = 1000) -> None:
    """Time a move and the first page with few and with many stored matches, and watch the memory.

    Args:
        matches: How many matches the larger store holds. The smaller holds 30.
        samples: How many moves and page loads are timed on each. The two servers take turns.
        page_loads: How many times the page is then loaded from the larger, to watch its memory.
    """
    sizes = (_FEW_MATCHES, matches)
    with ExitStack() as stack:
        servers = []
        for size in sizes:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            _fill(folder, size)
            servers.append(stack.enter_context(running_server(folder, *_BOTS)))
        with _open_page(servers[0]) as few, _open_page(servers[1]) as many:
            for page in (few, many):
                page.ask("open", key="practice")
                page.ask("chance")  # by its answer, the kernels are loaded
            moves = [(few.timed_move(), many.timed_move()) for _ in range(samples)]
        loads = [tuple(map(_timed_page_load, servers)) for _ in range(samples)]
        print(f"{'stored matches':>14}{'a move':>12}{'first page':>14}   (medians of {samples})")
        for column, size in enumerate(sizes):
            move, load = (statistics.median(row[column] for row in rows) for rows in (moves, loads))
            print(f"{size:>14,}{1000 * move:>9.1f} ms{1000 * load:>11.1f} ms")
        for done in range(page_loads + 1):
            if done % max(page_loads // 4, 1) == 0:
                print(
                    f"after {done:>5,} more page loads: {_megabytes(servers[1].process_id):.0f} MB"
                )
            _timed_page_load(servers[1])
