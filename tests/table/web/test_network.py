"""What lies between a page and the server: real proxies, and a connection that goes quiet.

Everything listens on loopback. Chromium itself takes any name under `.localhost` there.
"""

import os
import re
import select
import socket
import stat
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.table.web.pages import by_mouse, dealt, hand, press, state
from tests.table.web.support import TIMEOUT, polling, program

pytestmark = pytest.mark.slow

NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp;
    fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass {table}; {extra} }} }}
}}
"""
WEBSOCKETS = """proxy_http_version 1.1;
    proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade;"""
NGINX_EXTRAS = {
    "default nginx": "",
    "nginx with Host": "proxy_set_header Host $http_host;",
    "nginx with WebSockets": WEBSOCKETS,
    "nginx with both": f"{WEBSOCKETS} proxy_set_header Host $http_host;",
}
CADDY = """{{
    admin off
    auto_https off
}}
:{port} {{
    bind 127.0.0.1
    reverse_proxy {table}
}}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def start_proxy(tmp_path):
    def start(kind, port, table):
        config = tmp_path / "config"
        if kind == "caddy":
            config.write_text(CADDY.format(port=port, table=table))
            command = [program("caddy"), "run", "--adapter", "caddyfile", "--config", config]
        else:
            config.write_text(NGINX.format(port=port, table=table, extra=NGINX_EXTRAS[kind]))
            command = [program("nginx"), "-p", tmp_path, "-c", config, "-e", "stderr"]
        proxy = stack.enter_context(subprocess.Popen(command, env={"HOME": str(tmp_path)}))
        stack.callback(proxy.kill)
        for _ in polling():
            assert proxy.poll() is None
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return

    with ExitStack() as stack:
        yield start


@pytest.mark.parametrize(
    ("proxy", "name", "has_url", "cause"),
    [
        ("default nginx", "spades.localhost", False, "with --url"),
        ("default nginx", "spades.localhost", True, "does not pass WebSockets"),
        ("nginx with Host", "localhost", False, "does not pass WebSockets"),
        ("nginx with WebSockets", "spades.localhost", False, "with --url"),
        ("nginx with WebSockets", "spades.localhost", True, None),
        ("nginx with both", "localhost", False, None),
        ("nginx with both", "spades.localhost", True, None),
        ("caddy", "spades.localhost", False, "with --url"),
        ("caddy", "localhost", False, None),
        ("caddy", "spades.localhost", True, None),
    ],
)
def test_behind_a_proxy_the_table_works_for_the_token_or_the_page_names_the_cause(
    serve, open_page, start_proxy, proxy, name, has_url, cause
):
    port = free_port()
    url = f"http://{name}:{port}"
    server = serve(url=url if has_url else None)
    start_proxy(proxy, port, server.address)
    expect(open_page(url).locator("body")).to_contain_text(cause or "This table is private")
    if cause is None:
        page = open_page(f"{url}/#host={server.token}")
        page.click(".entry.primary")
        assert state(page) == "bidding"


def test_the_command_opens_a_private_file_that_signs_the_browser_in(open_page, tmp_path):
    """The "browser" only prints what it is given."""
    command = [sys.executable, "-m", "spades_env", "web", "--port", "0"]
    options = {"env": os.environ | {"BROWSER": "echo opened %s"}, "text": True}
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as server:
        try:
            address, token = re.search(
                r"(http://\S+)#host=(\w+)", server.stdout.readline()
            ).groups()
            opened = next(line for line in server.stdout if line.startswith("opened")).split()[1]
            file = Path(urlsplit(opened).path)
            assert token not in opened
            assert stat.S_IMODE(file.stat().st_mode) == 0o600
            page = open_page(opened)
            page.wait_for_selector(".entry.primary")
            assert page.url == address
            page.reload()
            page.wait_for_selector(".entry.primary")
        finally:
            server.terminate()
    assert not file.exists()


def test_neither_a_bad_link_nor_a_lost_drawing_locks_the_host_out(serve, open_page):
    server = serve()
    page = open_page(server.link)
    page.wait_for_selector(".entry.primary")
    page.goto(server.link[:-1])
    page.wait_for_selector("text=This table is private")
    page.route("**/cast.svg", lambda route: route.abort(), times=1)
    page.goto(server.address)
    page.wait_for_selector(".entry.primary")


class Relay(ThreadingTCPServer):
    """Forwards TCP. A connection in `quiet` stays open and passes nothing, as a phone's may."""

    daemon_threads = True

    def __init__(self, port):
        self.target, self.open, self.quiet = port, set(), set()
        super().__init__(("127.0.0.1", 0), Forwarder)
        self.address = f"http://127.0.0.1:{self.server_address[1]}"
        Thread(target=self.serve_forever, daemon=True).start()

    def go_quiet(self):
        self.quiet |= self.open

    def server_close(self):
        self.shutdown()
        super().server_close()


class Forwarder(BaseRequestHandler):
    def handle(self):
        self.server.open.add(self)
        with (
            suppress(OSError),
            socket.create_connection(("127.0.0.1", self.server.target)) as table,
        ):
            other_end = {self.request: table, table: self.request}
            while True:
                source = select.select(other_end, [], [], TIMEOUT)[0][0]
                data = source.recv(1 << 16)
                if self not in self.server.quiet and data:
                    other_end[source].sendall(data)
                elif not data and source is table and self in self.server.quiet:
                    del other_end[table]  # the page must not hear even that it was closed
                elif not data:
                    return


def test_a_move_into_a_dead_connection_is_refused_and_the_seat_comes_back(serve, open_page):
    server = dealt(serve)
    with Relay(server.port) as relay:
        page = open_page(f"{relay.address}/#host={server.token}")
        assert state(page) == "bidding"
        held = hand(page)
        relay.go_quiet()
        by_mouse(page, "bidding")
        page.wait_for_selector("#toasts >> text=may not have been done")
        page.wait_for_selector("#toasts >> text=cannot be reached", state="detached")
        assert (state(page), hand(page)) == ("bidding", held)
        by_mouse(page, "bidding")
        assert state(page) == "playing"


def test_without_the_server_an_option_is_put_back_and_the_drawings_stay(serve, open_page):
    server = serve()
    page, asked = open_page(server.link), []
    page.wait_for_selector(".entry.primary")
    page.on("request", lambda request: asked.append(request.url))
    press(page, "Options")
    page.wait_for_selector("#option-tutor")
    server.stop()
    page.wait_for_selector("#toasts >> text=Trying again")
    page.select_option("#option-tutor", "on")
    page.wait_for_selector("#toasts >> text=That was not done")
    expect(page.locator("#option-tutor")).to_have_value("off")
    serve(port=server.port)
    page.click(".entry.primary")
    assert state(page) == "bidding"
    uses = page.eval_on_selector_all("#table use", "uses => uses.map(use => use.href.baseVal)")
    assert uses
    assert all(page.locator(f"symbol{use}").count() == 1 for use in set(uses))
    assert not [url for url in asked if re.search("cards.svg|cast.svg|icons.svg", url)]
