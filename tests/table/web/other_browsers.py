"""A whole match in Firefox and in WebKit. `make other-browsers` runs this, and CI does not.

Playwright drives only its own builds of them, so this speaks WebDriver to Debian's.
"""

import json
import os
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection
from itertools import count

import pytest
from websockets.sync.client import connect

from tests.table.web.conftest import PATIENT_CLOCK, QUICK_TIMERS
from tests.table.web.pages import PLAYABLE, STATE
from tests.table.web.support import TIMEOUT, polling, program

WATCH = """window.faults = [];
addEventListener("error", ({ message }) => faults.push(message));
addEventListener("unhandledrejection", ({ reason }) => faults.push(String(reason)));"""


@contextmanager
def listening(*command):
    """Start a program with a free port in place of `{}`, and give the port once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    process = subprocess.Popen([word.format(port) for word in command], start_new_session=True)
    try:
        for _ in polling():
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
        yield port
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


class Firefox:
    def __init__(self, stack, folder):
        # Offline, Firefox still reaches loopback, but calls none of its own services.
        flags = ("--headless", "--offline", "--profile", str(folder), "--remote-debugging-port={}")
        port = stack.enter_context(listening(program("firefox-esr", "firefox"), *flags))
        self._socket = stack.enter_context(connect(f"ws://127.0.0.1:{port}/session", proxy=None))
        self._ids = count()
        self._call("session.new", capabilities={})
        self._tab = self._call("browsingContext.create", type="tab")["context"]

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        reply = json.loads(self._socket.recv(TIMEOUT))
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, url):
        self._call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def run(self, body):
        script = f"JSON.stringify((() => {{ {body} }})() ?? null)"
        where = {"context": self._tab}
        reply = self._call("script.evaluate", expression=script, target=where, awaitPromise=False)
        return json.loads(reply["result"]["value"])

    def perform(self, source):
        self._call("input.performActions", context=self._tab, actions=[source])


class WebKit:
    def __init__(self, stack, folder):
        command = (program("xvfb-run"), "-a", program("WebKitWebDriver"), "--port={}")
        self._port, self._path = stack.enter_context(listening(*command)), "/session"
        self._path += f"/{self._call('', capabilities={})['sessionId']}"

    def _call(self, path, **body):
        connection = HTTPConnection("127.0.0.1", self._port, timeout=TIMEOUT)
        connection.request("POST", self._path + path, json.dumps(body))
        response = connection.getresponse()
        value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    def open(self, url):
        self._call("/url", url=url)

    def run(self, body):
        return self._call("/execute/sync", script=body, args=[])

    def perform(self, source):
        self._call("/actions", actions=[source])


def wait_for(browser, body):
    return next(filter(None, (browser.run(body) for _ in polling())))


def click(browser, selector):
    x, y = wait_for(
        browser,
        f"""const all = [...document.querySelectorAll({json.dumps(selector)})];
        const box = all.map((each) => each.getBoundingClientRect()).find((box) => box.width);
        const isStill = document.getAnimations().every((each) => each.playState !== "running");
        return box && isStill && [box.x + 14, box.y + 22].map(Math.round)""",
    )
    buttons = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
    actions = [{"type": "pointerMove", "x": x, "y": y}, *buttons]
    browser.perform({"type": "pointer", "id": "mouse", "actions": actions})


def type_keys(browser, keys):
    actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
    browser.perform({"type": "key", "id": "keys", "actions": actions})


@pytest.mark.parametrize("kind", [Firefox, WebKit])
def test_a_whole_match_by_mouse_and_keys(kind, serve, tmp_path):
    right, enter = "\ue014", "\ue007"
    server = serve({"opponents": "standard", "preset": "target=200,blind_nil=false"})
    (tmp_path / "browser").mkdir()
    with ExitStack() as stack:
        browser = kind(stack, tmp_path / "browser")
        browser.open(server.link)
        browser.run(QUICK_TIMERS + PATIENT_CLOCK + WATCH)
        click(browser, ".entry.primary")
        for turn in count():
            phase = wait_for(browser, f"return ({STATE})()")
            if browser.run("return !!document.querySelector('.headline:is(.won, .lost)')"):
                break
            if turn % 2:
                type_keys(browser, {"sheet": "", "bidding": "3", "playing": right}[phase] + enter)
            elif phase == "bidding":
                click(browser, "#pad [data-action='57']")
                click(browser, ".confirm")
            else:
                click(browser, "dialog .primary" if phase == "sheet" else PLAYABLE)
        game = server.record().game
        shown = browser.run("return document.querySelector('.headline strong').textContent")
        assert shown == f"{game.scores[0]} to {game.scores[1]}"
        type_keys(browser, "v")
        wait_for(browser, "return !!document.querySelector('.verdict .note')")
        browser.run("history.back()")
        wait_for(browser, "return document.querySelectorAll('dialog').length === 1")
        assert browser.run("return faults") == []
