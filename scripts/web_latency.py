"""How soon `spades web` acknowledges a move while many tables play, on loopback.

Each table has one person, with `champion-search` as partner against `champion`. The person asks
what the page asks (advice on each bid, the chance of winning on each turn), and moves once the
others' cards have been shown at the normal pace and a second or two of thought has passed.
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
from collections.abc import Callable
from typing import Any

import tyro
from websockets.asyncio.client import ClientConnection, connect

Message = dict[str, Any]
BEAT = 0.6  # seconds for which the page shows a move; a finished trick stays for two more


class Page:
    def __init__(self, socket: ClientConnection) -> None:
        self.socket, self.ids = socket, itertools.count(1)

    @classmethod
    async def open(cls, address: str, table: str = "") -> "Page":
        url = address.replace("http", "ws") + "/socket"
        page = cls(await connect(url, origin=address, proxy=None, ping_interval=None))
        await page.send("hello", host="", table=table, seat="")
        return page

    async def send(self, command: str, **fields: object) -> int:
        number = next(self.ids)
        await self.socket.send(json.dumps({"id": number, "do": command, **fields}))
        return number

    async def until(self, wanted: Callable[[Message], object]) -> Message:
        while not wanted(message := json.loads(await self.socket.recv())):
            pass
        return message

    async def ask(self, command: str, **fields: object) -> Any:
        number = await self.send(command, **fields)
        return (await self.until(lambda message: message.get("re") == number))["result"]


async def sit_down(address: str, host: Page) -> Page:
    page = await Page.open(address, await host.ask("invite"))
    await page.ask("sit", seat=0, name="Bench")
    await page.ask("agent", seat=2, agent="champion-search")
    return page


async def play(page: Page, rng: random.Random, waits: list[float], pace: float = 1) -> None:
    """A wait runs from sending a move to hearing it told back, by when it is saved."""
    await asyncio.sleep(rng.uniform(0, 20) * pace)
    await page.send("begin")
    sent = shown_by = 0.0
    while True:
        message = await page.until(lambda message: "event" in message)
        event, now = message["event"], time.perf_counter()
        kind, scene = event["kind"], event["scene"]
        if kind in ("move", "trick"):
            shown_by = max(shown_by + BEAT * (3 if kind == "trick" else event["seat"] != 0), now)
            if event["seat"] == 0:
                waits.append(now - sent)
        elif kind == "end":
            return
        elif scene["choices"]:
            await asyncio.sleep(max(shown_by - now, 0) * pace)
            for question in {"advice", "chance"} & set(scene["can"]):
                await page.send(question)
            await asyncio.sleep(rng.uniform(1, 2) * pace)
            sensible = [c for c in scene["choices"] if c["name"] in ("3", "look")]
            action = rng.choice(sensible or scene["choices"])["action"]
            sent = shown_by = time.perf_counter()
            await page.send("move", action=action, stamp=message["stamp"])


async def measure(address: str, tables: int, seconds: float) -> list[float]:
    host = await Page.open(address)
    # One table plays first, so that nothing is compiled while the clock runs.
    first, rehearsed = await sit_down(address, host), []
    rehearsal = asyncio.create_task(play(first, random.Random(0), rehearsed, pace=0.05))
    while len(rehearsed) < 14 and not rehearsal.done():
        await asyncio.sleep(0.1)
    rehearsal.cancel()
    await first.socket.close()
    pages, waits = [await sit_down(address, host) for _ in range(tables)], []
    playing = [asyncio.create_task(play(p, random.Random(n), waits)) for n, p in enumerate(pages)]
    done, _ = await asyncio.wait(playing, timeout=seconds, return_when=asyncio.FIRST_EXCEPTION)
    for task in done:
        task.result()
    return waits


def main(tables: int = 20, seconds: float = 45) -> None:
    """The tables begin at random moments of the first 20 seconds."""
    command = [sys.executable, "-m", "spades_env", "web", "--port", "0", "--no-browser"]
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"SPADES_HOME": folder}
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                address = server.stdout.readline().split()[-1].rstrip("/")
                waits = asyncio.run(measure(address, tables, seconds))
            finally:
                server.terminate()
    cuts = [1000 * cut for cut in statistics.quantiles(waits, n=20, method="inclusive")]
    prompt = sum(wait <= 0.1 for wait in waits) / len(waits)
    print(f"{tables} tables, {len(waits)} moves, {prompt:.1%} acknowledged within 100 ms")
    worst = 1000 * max(waits)
    print(f"median {cuts[9]:.0f} ms, 95th percentile {cuts[18]:.0f} ms, worst {worst:.0f} ms")


if __name__ == "__main__":
    tyro.cli(main)
