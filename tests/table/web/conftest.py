import logging
import os
from functools import partial
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from spades_env.table.processes import _NICENESS, ProcessPool
from spades_env.table.web import friends, registry
from tests.table.web.screens import AXE, IN_VIEW, SERIOUS, SIZES, UNREADABLE
from tests.table.web.support import TIMEOUT, Server, program, required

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


@pytest.fixture(scope="session")
def processes():
    """At a normal priority, or the other tests that are running would starve them."""
    with patch.dict(_NICENESS, dict.fromkeys(_NICENESS, 0)), ProcessPool() as pool:
        yield pool


@pytest.fixture
def serve_site(serve, processes):
    return partial(serve, processes=processes)


@pytest.fixture
def clock(monkeypatch):
    """Rooms tick quickly, and the turn timer runs only when a test moves `clock.now` on."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(registry, "TICK_SECONDS", 0.01)
    monkeypatch.setattr(friends, "monotonic", lambda: clock.now)
    return clock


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


@pytest.fixture
def look(open_page):
    """A function that checks whatever the page is showing, at each size."""
    axe = required(AXE.exists() and AXE, "axe-core: run npm ci").read_text()

    def check(page, in_view=None):
        for width, height in SIZES:
            page.set_viewport_size({"width": width, "height": height})
            page.wait_for_function("width => innerWidth === width", arg=width)
            assert page.evaluate(UNREADABLE) == [], (width, height)
            if in_view:
                assert page.evaluate(IN_VIEW)[-len(in_view) :] == in_view, (width, height)
        if not page.evaluate("'axe' in window"):
            page.evaluate(axe)
        assert page.evaluate(SERIOUS) == []

    return check
