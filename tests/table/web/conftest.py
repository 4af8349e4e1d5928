import logging
import os

import pytest

from tests.table.web.support import TIMEOUT, Server, program

# The pauses between cards are the page's only short timers.
QUICK_TIMERS = """{
    const later = setTimeout;
    window.setTimeout = (run, wait) => {
        if (wait >= 2500) return later(run, wait);
        if (!window.onlyWhenHurried) return later(run, wait / 50);
    };
}"""
# The page ignores input that comes faster than a person's, so its clock jumps ahead before each.
PATIENT_CLOCK = """{
    let time = performance.now();
    performance.now = () => time;
    for (const kind of ["pointerover", "pointermove", "keydown"]) {
        addEventListener(kind, () => { time += 600; }, true);
    }
}"""


@pytest.fixture
def serve(folder, caplog):
    servers = []

    def start(*arguments, **options):
        servers.append(Server(folder, *arguments, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
    faults = [r for r in caplog.get_records("call") if r.levelno >= logging.ERROR]
    assert not faults


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("SPADES_CHROMIUM") or program(
        "chromium", "chromium-browser", "google-chrome"
    )
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=path, args=flags, timeout=TIMEOUT * 1000)


@pytest.fixture
def open_page(browser):
    """Each page is another person's browser. It may raise no error, nor break its own policy."""
    contexts, faults = [], []

    def open_at(url, size=(900, 600), clock=PATIENT_CLOCK, **options):
        viewport = {"width": size[0], "height": size[1]}
        contexts.append(
            browser.new_context(viewport=viewport, **{"reduced_motion": "reduce"} | options)
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(TIMEOUT * 1000)
        page.add_init_script(QUICK_TIMERS + clock)
        page.on("pageerror", faults.append)
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )
        page.goto(url)
        return page

    yield open_at
    for context in contexts:
        context.close()
    assert not faults
