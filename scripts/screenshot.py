"""Make docs/table.svg: the table in the middle of a hand, with a hint on show.

Run it as: python scripts/screenshot.py
"""

import asyncio
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from spades_env.agents import load_agent
from spades_env.table.lobby import Lobby
from spades_env.table.profile import Profile
from spades_env.table.scene import BackgroundJob
from spades_env.table.session import Session
from spades_env.table.tui.app import SpadesApp

PICTURE = Path(__file__).parents[1] / "docs" / "table.svg"
SIZE = (100, 30)


def is_worth_a_picture(table: Session) -> bool:
    """You play last to an early trick of a later hand, with a nil alive and a choice to weigh."""
    scene = table.scene(0)
    has_nil = any(seat.bid == seat.tricks == 0 for seat in scene.seats)
    early = scene.hand_number >= 1 and len(scene.trick) == 3 and 9 <= len(scene.hand or ()) <= 12
    return has_nil and early and len(scene.choices) > 2


def deal_until_ready(lobby: Lobby) -> None:
    you = load_agent("champion")
    for seed in range(100):
        table = lobby.start("practice", seed)
        while True:
            for step in table.steps():
                if isinstance(step, BackgroundJob):
                    step.work()
            if table.is_over:
                break
            if is_worth_a_picture(table):
                lobby.attach(table.match)  # a new session tells the hand so far
                return
            table.move(0, you.choose(table.game.view()))
    raise SystemExit("no position was worth a picture")


async def screenshot(lobby: Lobby) -> str:
    app = SpadesApp(lobby)
    async with app.run_test(size=SIZE) as pilot:
        await pilot.pause()
        await app.workers.wait_for_complete()
        await pilot.press("h")
        await app.workers.wait_for_complete()
        await pilot.pause()
        return app.export_screenshot(title="spades play", simplify=True)


def with_local_fonts(svg: str) -> str:
    """A picture in a README may not fetch a web font."""
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code", "DejaVu Sans Mono, Menlo, Consolas")
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    return re.sub(r"\n\s*\n", "\n", svg)


def main() -> None:
    os.environ.pop("NO_COLOR", None)
    with TemporaryDirectory() as folder, Lobby(Profile(folder=Path(folder))) as lobby:
        deal_until_ready(lobby)
        PICTURE.write_text(with_local_fonts(asyncio.run(screenshot(lobby))), encoding="utf-8")
    print(PICTURE)


if __name__ == "__main__":
    main()
