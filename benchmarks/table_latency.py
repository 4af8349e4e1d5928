"""How soon `spades web` acknowledges a move while many tables play, on loopback.

Each table has one person, with `champion-search` as partner against `champion`. The person asks
for a hint on each bid and for the chance of winning on each turn, and moves once the
others' cards have been shown at the normal pace and a second or two of thought has passed.
The matches are continued from all stages, since a long one costs more to store.
"""

import asyncio
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from websockets.asyncio.client import connect
from websockets.typing import Origin

from spades_env.agents import load_agent
from spades_env.game import Game
from spades_env.table.commands import SECONDS_A_MOVE
from spades_env.table.match import Match, MatchInfo, Mode, occupants_of
from spades_env.table.profile import Profile
from spades_env.table.store.players import Guest, Seating, digest, new_token

_MOVE_SECONDS = SECONDS_A_MOVE["normal"]  # a finished trick stays for about three times as long
_AGENTS = ("champion", "champion-search", "champion")
_SEAT_TOKEN = new_token()


class RunningServer(NamedTuple):
    address: str
    host_token: str
    process_id: int


@contextmanager
def running_server(folder: Path, *flags: str) -> Iterator[RunningServer]:
    """Run `spades web` on loopback in another process."""
    command = [sys.executable, "-m", "spades_env", "web", "--port", "0", "--no-browser", *flags]
    environment = os.environ | {"SPADES_HOME": str(folder)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            link = next(line for line in server.stdout if "#host=" in line).split()[-1]
            address, _, token = link.partition("/#host=")
            yield RunningServer(address, token, server.pid)
        finally:
            server.terminate()


def match_in_progress(mode: Mode, name: str, moves: int) -> Match:
    """A person's match against `champion`, which `standard` has played some way."""
    game, bot = Game(), load_agent("standard")
    while len(game.actions) < moves and not game.over and max(game.scores) < 400:
        game.step(bot.choose(game.view()))
    return Match(MatchInfo.new(mode), game, occupants_of([name, *_AGENTS], [0]))


def _add_table(profile: Profile, moves: int) -> str:
    """Store a table with a match in progress. Returns the token of its link."""
    match, table = match_in_progress("friends", "Bench", moves), new_token()
    profile.matches.save(match)
    guests = (Guest("Bench", digest(_SEAT_TOKEN)), None, None, None)
    profile.friends_tables.save(table, Seating(guests, match=match.info.id))
    return table


async def _play(address: str, table: str, waits: list[float], pace: float = 1) -> None:
    """Play as a page would. A wait runs from sending a move to its event, by when it is stored."""
    rng, ids = random.Random(table), itertools.count(1)
    await asyncio.sleep(rng.uniform(0, 10) * pace)
    socket = await connect(
        address.replace("http", "ws") + "/socket", origin=Origin(address), proxy=None
    )

    async def send(command: str, **fields: object) -> None:
        await socket.send(json.dumps({"id": next(ids), "do": command, **fields}))

    await send("hello", host="", table=table, seat=_SEAT_TOKEN)
    sent = shown_by = 0.0
    answered = None
    async for text in socket:
        if "event" not in (message := json.loads(text)):
            continue
        event, now = message["event"], time.perf_counter()
        kind, scene = event["kind"], event["scene"]
        if kind in ("move", "trick"):
            moves = 3 if kind == "trick" else int(event["seat"] != 0)
            shown_by = max(shown_by + _MOVE_SECONDS * moves, now)
            if event["seat"] == 0:
                waits.append(now - sent)
        elif kind == "end":
            return
        elif scene["choices"] and message["state_id"] != answered:
            answered = message["state_id"]
            await asyncio.sleep(max(shown_by - now, 0) * pace)
            questions = {"hint", "chance"} if scene["phase"] == "bidding" else {"chance"}
            for question in questions & set(scene["can"]):
                await send(question)
            await asyncio.sleep(rng.uniform(1, 2) * pace)
            sensible = [c for c in scene["choices"] if c["name"] in ("3", "look")]
            action = rng.choice(sensible or scene["choices"])["action"]
            sent = shown_by = time.perf_counter()
            await send("move", action=action, state_id=message["state_id"])


async def _measure(address: str, tables: list[str], seconds: float) -> list[float]:
    """The first table plays a hand alone, so that nothing is compiled while the clock runs."""
    warm_up_waits: list[float] = []
    waits: list[float] = []
    warm_up = asyncio.create_task(_play(address, tables[0], warm_up_waits, pace=0.05))
    while len(warm_up_waits) < 15 and not warm_up.done():
        await asyncio.sleep(0.1)
    warm_up.cancel()
    playing = [asyncio.create_task(_play(address, table, waits)) for table in tables[1:]]
    done, _ = await asyncio.wait(playing, timeout=seconds, return_when=asyncio.FIRST_EXCEPTION)
    for task in done:
        task.result()
    return waits


def main(*, tables: int = 20, seconds: float = 40) -> None:
    """Measure how soon `spades web` acknowledges a move while many tables play.

    Args:
        tables: How many tables play at once. They begin at random moments of the first 10 seconds.
        seconds: How long they play.
    """
    with tempfile.TemporaryDirectory() as folder:
        with Profile(folder=Path(folder)) as profile:
            tokens = [_add_table(profile, 600 * n // tables) for n in range(tables + 1)]
        with running_server(Path(folder)) as server:
            waits = asyncio.run(_measure(server.address, tokens, seconds))
    cuts = [1000 * cut for cut in statistics.quantiles(waits, n=20, method="inclusive")]
    prompt = sum(wait <= 0.1 for wait in waits) / len(waits)
    print(f"{tables} tables, {len(waits)} moves, {prompt:.1%} acknowledged within 100 ms")
    worst = 1000 * max(waits)
    print(f"median {cuts[9]:.0f} ms, 95th percentile {cuts[18]:.0f} ms, worst {worst:.0f} ms")
