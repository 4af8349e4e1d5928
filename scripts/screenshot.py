"""Make docs/table.svg: the table in the middle of a hand, with a hint on show.

Run it as: python scripts/screenshot.py
"""

import asyncio
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from spades_env.table.lobby import Lobby
from spades_env.table.match import Match
from spades_env.table.storage.home import Home
from spades_env.table.tui.app import SpadesApp

PICTURE = Path(__file__).parents[1] / "docs" / "table.svg"
SIZE = (100, 30)


def is_worth_a_picture(match: Match, lobby: Lobby) -> bool:
    """You play last to an early trick of a later hand, with a nil and a choice to weigh."""
    view = match.view
    ripe = match.your_turn and view.hand_number >= 2 and len(view.plays) in (7, 11, 15, 19)
    return ripe and len((hint := lobby.coach.hint(view)).weights) > 1 and "nil" in hint.reason


def deal_until_ready(lobby: Lobby) -> None:
    for seed in range(100):
        match = lobby.start("practice", seed)
        while not match.game.over:
            if is_worth_a_picture(match, lobby):
                return
            match.move(
                lobby.coach.hint(match.view).action if match.your_turn else match.thought()()
            )
    raise SystemExit("no position was worth a picture")


async def photograph(lobby: Lobby) -> str:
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
    with TemporaryDirectory() as folder, Lobby(Home(Path(folder))) as lobby:
        deal_until_ready(lobby)
        PICTURE.write_text(with_local_fonts(asyncio.run(photograph(lobby))), encoding="utf-8")
    print(PICTURE)


if __name__ == "__main__":
    main()
