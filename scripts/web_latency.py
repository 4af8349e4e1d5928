"""How soon `spades web` acknowledges a move while many tables play, on loopback.

Each table has one person, with `champion-search` as partner against `champion`. The person asks
what the page asks (advice on each bid, the chance of winning on each turn), and moves once the
others' cards have been shown at the normal pace and a second or two of thought has passed.
The matches are taken up at all stages, since a long one costs more to save.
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
from pathlib import Path

import tyro
from websockets.asyncio.client import connect

from spades_env.agents import load_agent
from spades_env.table.lobby import Lobby
from spades_env.table.seats import Player
from spades_env.table.storage.home import Home
from spades_env.table.web import keys

BEAT = 0.6  # seconds for which the page shows a move; a finished trick stays for two more
PLAYERS = [Player("Bench", True), Player("champion"), Player("champion-search"), Player("champion")]
TOKEN = keys.new_token()


def lay_table(home: Home, moves: int) -> str:
    """Save a match that `standard` has played some way, and return the token of its link."""
    table, bot = keys.new_token(), load_agent("standard")
    with Lobby(home) as lobby:
        save = lobby.host(PLAYERS).match.save
        while len(save.game.actions) < moves and not save.game.over and max(save.game.scores) < 400:
            save.game.step(bot.choose(save.game.view()))
        save.write()
    guests = [keys.Guest("Bench", keys.digest(TOKEN)), None, None, None]
    guest_list = keys.GuestList(guests, save=save.path.name)
    guest_list.write(keys.private_folder(home) / f"{table}.json")
    return table


async def play(address: str, table: str, waits: list[float], pace: float = 1) -> None:
    """A wait runs from sending a move to hearing it told back, by when it is saved."""
    rng, ids = random.Random(table), itertools.count(1)
    await asyncio.sleep(rng.uniform(0, 10) * pace)
    socket = await connect(address.replace("http", "ws") + "/socket", origin=address, proxy=None)

    async def send(command: str, **fields: object) -> None:
        await socket.send(json.dumps({"id": next(ids), "do": command, **fields}))

    await send("hello", host="", table=table, seat=TOKEN)
    sent = shown_by = 0.0
    answered = None
    async for text in socket:
        if "event" not in (message := json.loads(text)):
            continue
        event, now = message["event"], time.perf_counter()
        kind, scene = event["kind"], event["scene"]
        if kind in ("move", "trick"):
            shown_by = max(shown_by + BEAT * (3 if kind == "trick" else event["seat"] != 0), now)
            if event["seat"] == 0:
                waits.append(now - sent)
        elif kind == "end":
            return
        elif scene["choices"] and message["stamp"] != answered:
            answered = message["stamp"]
            await asyncio.sleep(max(shown_by - now, 0) * pace)
            for question in {"advice", "chance"} & set(scene["can"]):
                await send(question)
            await asyncio.sleep(rng.uniform(1, 2) * pace)
            sensible = [c for c in scene["choices"] if c["name"] in ("3", "look")]
            action = rng.choice(sensible or scene["choices"])["action"]
            sent = shown_by = time.perf_counter()
            await send("move", action=action, stamp=message["stamp"])


async def measure(address: str, tables: list[str], seconds: float) -> list[float]:
    """The first table plays a hand alone, so that nothing is compiled while the clock runs."""
    rehearsed, waits = [], []
    rehearsal = asyncio.create_task(play(address, tables[0], rehearsed, pace=0.05))
    while len(rehearsed) < 15 and not rehearsal.done():
        await asyncio.sleep(0.1)
    rehearsal.cancel()
    playing = [asyncio.create_task(play(address, table, waits)) for table in tables[1:]]
    done, _ = await asyncio.wait(playing, timeout=seconds, return_when=asyncio.FIRST_EXCEPTION)
    for task in done:
        task.result()
    return waits


def main(tables: int = 20, seconds: float = 40) -> None:
    """The tables begin at random moments of the first 10 seconds."""
    command = [sys.executable, "-m", "spades_env", "web", "--port", "0", "--no-browser"]
    with tempfile.TemporaryDirectory() as folder:
        laid = [lay_table(Home(Path(folder)), 600 * n // tables) for n in range(tables + 1)]
        environment = os.environ | {"SPADES_HOME": folder}
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                address = server.stdout.readline().split()[-1].rstrip("/")
                waits = asyncio.run(measure(address, laid, seconds))
            finally:
                server.terminate()
    cuts = [1000 * cut for cut in statistics.quantiles(waits, n=20, method="inclusive")]
    prompt = sum(wait <= 0.1 for wait in waits) / len(waits)
    print(f"{tables} tables, {len(waits)} moves, {prompt:.1%} acknowledged within 100 ms")
    worst = 1000 * max(waits)
    print(f"median {cuts[9]:.0f} ms, 95th percentile {cuts[18]:.0f} ms, worst {worst:.0f} ms")


if __name__ == "__main__":
    tyro.cli(main)
