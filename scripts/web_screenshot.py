"""Draw the home screen's icons, and docs/web.png: a real match on a desktop and on a phone."""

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
ART = Path(__file__).parents[1] / "spades_env" / "table" / "web" / "static" / "art"
ICON_SIZES = (192, 512)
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
            scene = table.scene(0)
            if len(scene.trick) > 1 and len(scene.choices) > 2 and len(scene.hand or ()) < 11:
                return
            table.move(0, table.hint(0)().action)


def screenshot(page: Page, width: int, height: int) -> Image.Image:
    page.set_viewport_size({"width": width, "height": height})
    return Image.open(io.BytesIO(page.screenshot()))


def draw_icons(page: Page) -> None:
    """A phone rounds the corners itself, so they are filled in, and the spade gets a margin."""
    drawing = (ART / "icon.svg").read_text(encoding="utf-8")
    page.set_content(f'<body style="margin: 12vw; background: #14524f; line-height: 0">{drawing}')
    for size in ICON_SIZES:
        icon = screenshot(page, size, size).convert("RGB").quantize(32)
        icon.save(ART / f"icon-{size}.png", optimize=True)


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
            page.wait_for_selector("#tool-hint:enabled")
            page.wait_for_timeout(500)  # the page ignores a click that comes too soon
            page.click("#tool-hint")
            page.wait_for_selector("#hand .suggested")
            page.mouse.move(0, 0)
            desktop, phone = (screenshot(page, *size) for size in SIZES)
            draw_icons(browser.new_page())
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
