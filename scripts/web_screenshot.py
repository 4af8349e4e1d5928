"""Draw docs/web.png: one moment of a real match, on a desktop and on a phone."""

import io
import shutil
import tempfile
from pathlib import Path
from threading import Thread

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from spades_env.table.lobby import Lobby
from spades_env.table.profile import Profile
from spades_env.table.scene import BackgroundJob
from spades_env.table.web.access import AccessPolicy
from spades_env.table.web.server import WebServer

OUT = Path(__file__).parents[1] / "docs" / "web.png"
SIZES = ((1060, 640), (360, 640))
GAP = 20
SEED = 11


def save_a_match(profile: Profile) -> None:
    """Follow the coach until there is a choice to make late in a trick."""
    with Lobby(profile) as lobby:
        table = lobby.start("practice", SEED)
        while True:
            for step in table.steps():
                if isinstance(step, BackgroundJob):
                    step.work()
            scene, hint = table.scene(0), table.hint(0)()
            if len(scene.trick) > 1 and len(hint.options) > 2:
                return
            table.move(0, hint.action)


def screenshot(page: Page, width: int, height: int) -> Image.Image:
    page.set_viewport_size({"width": width, "height": height})
    return Image.open(io.BytesIO(page.screenshot()))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        profile = Profile({"preset": "jokers"}, Path(folder))
        save_a_match(profile)
        with WebServer(profile, AccessPolicy("127.0.0.1"), 0) as table:
            serving = Thread(target=table.serve, daemon=True)
            serving.start()
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(reduced_motion="reduce")
            page.set_default_timeout(300_000)
            page.goto(table.links[0])
            page.click("#tools button:has-text('Hint'):enabled")
            page.wait_for_selector("#coach table")
            page.mouse.move(0, 0)
            desktop, phone = (screenshot(page, *size) for size in SIZES)
            browser.close()
            table.stop()
            serving.join()
    picture = Image.new("RGB", (desktop.width + GAP + phone.width, desktop.height), "#060d12")
    picture.paste(desktop, (0, 0))
    picture.paste(phone, (desktop.width + GAP, 0))
    palette = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2)
    picture.quantize(palette=palette).save(OUT, optimize=True)  # dithered, or the felt has bands


if __name__ == "__main__":
    main()
