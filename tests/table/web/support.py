"""A real server on loopback, and a client that speaks to it as the page does."""

import json
import os
import shutil
import sqlite3
import time
from contextlib import ExitStack, closing
from threading import Thread

import pytest
from websockets.sync.client import connect

from spades_env.record import read_record
from spades_env.table.options import Preferences
from spades_env.table.profile import Profile
from spades_env.table.public_site import PublicSite
from spades_env.table.store.players import PlayerStore, new_token
from spades_env.table.web.access import AccessPolicy
from spades_env.table.web.limits import Limits
from spades_env.table.web.server import WebServer

TIMEOUT = 300  # seconds; a first move may have to compile the engine
QUICK = {"opponents": "easy", "coach": "standard"}
UNHURRIED = {"burst": 100_000}  # a test asks faster than a person


def polling(pause=0.05):
    """The turns of a loop that waits for some state."""
    deadline = time.monotonic() + TIMEOUT
    while time.monotonic() < deadline:
        yield
        time.sleep(pause)
    raise TimeoutError


def required(found, what):
    """Something that a test needs. Without it, the test is skipped, except in CI."""
    stop = pytest.fail if os.environ.get("SPADES_REQUIRE_BROWSER") else pytest.skip
    return found or stop(f"this test needs {what}")


def program(*names):
    places = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"])
    path = next(filter(None, (shutil.which(name, path=places) for name in names)), None)
    return required(path, f"{names[0]} on PATH")


class Refused(Exception):
    pass


class Server:
    """With a pool of `processes`, it is a public site."""

    def __init__(
        self,
        folder,
        flags=None,
        *,
        url=None,
        port=0,
        processes=None,
        offers=None,
        proxies=(),
        record=None,
        **limits,
    ):
        self.folder, self._clients = folder, ExitStack()
        access, limits = AccessPolicy("127.0.0.1", url, proxies), Limits(**UNHURRIED | limits)
        self.profile = Profile(QUICK | (flags or {}), folder)
        site = processes and PublicSite(self.profile, processes, offers or {})
        self.web = WebServer(self.profile, access, port, limits, site, record)
        self.port, self.token = self.web.port, self.profile.player.token()
        self.address = f"http://127.0.0.1:{self.port}"
        self.link = f"{self.address}/#{'record' if record else 'host'}={self.token}"
        self._thread = Thread(target=self.web.serve, daemon=True)
        self._thread.start()

    def stop(self):
        if self._thread.is_alive():
            self._clients.close()
            self.web.stop()
            self._thread.join()
            self.web.__exit__()
            self.profile.close()

    def socket(self, origin=..., headers=None):
        origin = self.address if origin is ... else origin
        options = {"additional_headers": headers, "proxy": None, "open_timeout": TIMEOUT}
        uri = f"ws://127.0.0.1:{self.port}/socket"
        return self._clients.enter_context(connect(uri, origin=origin, max_queue=None, **options))

    def host(self, table="", seat="", match=""):
        return Client(self.socket(), self.token, table, seat, match)

    def guest(self, table="", seat="", host=""):
        return Client(self.socket(), host, table, seat)

    def visitor(self, player="", table="", seat="", headers=None, **hello):
        """A page at a public site. A new player gets QUICK's options, and matches of one hand."""
        page = Client(
            self.socket(headers=headers), "", table, seat, player=player or new_token(), **hello
        )
        if not player:
            options = Preferences.from_changes(QUICK | {"max_hands": 1})
            PlayerStore(self.profile.database, self.id_of(page)).set_preferences(options)
        return page

    def id_of(self, page):
        return self.profile.site.find_visitor(page.player)

    def friends_table(self, *names, begin=True):
        """The host, who has no seat, and a guest for each name that is not None, by seat."""
        with self.host() as own:
            table = own.ask("invite")
        host, guests = self.host(table), []
        for seat, name in enumerate(names):
            if name:
                guests.append(self.guest(table))
                guests[-1].sit(seat, name)
        if begin:
            host.ask("begin")
        return host, *guests

    def record(self):
        (path,) = (self.folder / "records").glob("*.jsonl")
        return read_record(path)

    def stored(self):
        """Everything in the database, as SQL."""
        with closing(sqlite3.connect(self.profile.database.path)) as database:
            return "\n".join(database.iterdump())


class Client:
    def __init__(self, socket, host, table, seat, match="", player="", **hello):
        self.player = player
        self.socket, self.table, self.token, self.match = socket, table, seat or new_token(), match
        self.traffic, self.last_id, self.state_id, self.friends, self.event = [], 0, "", None, None
        self.send(
            "hello", host=host, table=table, seat=self.token, match=match, player=player, **hello
        )
        self.welcome = self.receive()
        if self.welcome["news"] == "refused":
            raise Refused(self.welcome["text"])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    @property
    def scene(self):
        return self.event["scene"]

    def send(self, command, /, **fields):
        self.last_id += 1
        self.socket.send(json.dumps({"id": self.last_id, "do": command, **fields}))

    def receive(self):
        texts = (self.socket.recv(TIMEOUT) for _ in polling(pause=0))
        self.traffic.append(next(text for text in texts if text != '{"news":"heartbeat"}'))
        message = json.loads(self.traffic[-1])
        self.state_id = message.get("state_id", self.state_id)
        self.friends = message.get("friends", self.friends)
        self.match = message.get("match", self.match)
        self.event = message.get("event", self.event)
        return message

    def until(self, wanted):
        while not wanted(message := self.receive()):
            pass
        return message

    def news(self, kind):
        return self.until(lambda message: message.get("news") == kind)

    def reply(self):
        message = self.until(lambda message: "result" in message or "error" in message)
        if "error" in message:
            raise Refused(message["error"])
        return message["result"]

    def ask(self, command, /, **fields):
        self.send(command, **fields)
        return self.reply()

    def change(self, command, **fields):
        return self.ask(command, state_id=self.state_id, **fields)

    def sit(self, seat, name):
        self.ask("sit", seat=seat, name=name)

    def settle(self):
        """Read on until a person is to move or the match is over, as the server now has it."""
        self.ask("options")
        while not self.event or self.event["kind"] not in ("turn", "end"):
            self.receive()
        return self.scene


def last_choice(scene):
    bids = [choice["action"] for choice in scene["choices"] if choice["name"] == "3"]
    return (bids or [scene["choices"][-1]["action"]])[0]


def play(clients, choose=last_choice, until=lambda scene: False):
    """Play until the match is over, or until a scene with choices is the one that is wanted."""
    while True:
        scenes = [client.settle() for client in clients]
        asked = [(c, scene) for c, scene in zip(clients, scenes, strict=True) if scene["choices"]]
        if not asked or until(asked[0][1]):
            return asked and asked[0][0]
        ((client, scene),) = asked
        client.change("move", action=choose(scene))
