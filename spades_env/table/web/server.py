"""The web server: it serves the page's files, and one WebSocket for each open page."""

import asyncio
import mimetypes
import socket
from collections import Counter
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Self

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from spades_env.errors import SpadesError, quote, whole_number
from spades_env.table.lobby import Lobby
from spades_env.table.precompile import call_every_kernel, precompile_all
from spades_env.table.profile import Profile
from spades_env.table.public_site import PublicSite
from spades_env.table.record_review import OpenRecord
from spades_env.table.store.database import StorageError
from spades_env.table.web.access import AccessPolicy, client_network, is_loopback
from spades_env.table.web.client import Client, Hello, Request
from spades_env.table.web.limits import Limits, Quota
from spades_env.table.web.registry import RoomRegistry
from spades_env.table.web.room import Room
from spades_env.validation import validate

_STATIC = Path(__file__).with_name("static")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",  # so that an upgrade never mixes old modules with new
}
_PING_SECONDS = 10  # a friend whose phone has lost its signal shows as away within two of these
# A page cannot see those pings, so it gets a message when nothing else has been sent for this long.
_HEARTBEAT_SECONDS = 3
_HEARTBEAT = '{"news":"heartbeat"}'
_NO_WEBSOCKET = (
    "The table is running, but a proxy on the way does not pass WebSockets. It must forward the "
    "Upgrade and Connection headers, over HTTP/1.1."
)

# Python takes these from Windows' registry, which is often wrong. A browser then refuses the file.
mimetypes.add_type("text/html", ".html")
mimetypes.add_type("text/css", ".css")
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("image/svg+xml", ".svg")
mimetypes.add_type("application/manifest+json", ".webmanifest")


def _listen(host: str, port: int) -> socket.socket:
    whole_number("--port", port, 0, 65535)
    try:
        listener = socket.create_server(
            (host, port),
            family=socket.AF_INET6 if ":" in host else socket.AF_INET,
            dualstack_ipv6=":" in host and socket.has_dualstack_ipv6(),  # so `::` takes IPv4 too
        )
    except (OSError, UnicodeError, TypeError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise SpadesError(
            f"cannot listen on {quote(host)}, port {port}: {cause.partition(' (while')[0]}"
        ) from None
    # Connections inherit this. Without it, the second of two short messages waits 40 ms for the
    # first to be acknowledged, and asyncio sets it only on sockets that it has made itself.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Uvicorn(uvicorn.Server):
    def handle_exit(self, sig: int, frame: object) -> None:
        """uvicorn's own handler raises the signal again, which would count as a second one."""
        self.should_exit = True


class WebServer:
    """The browser table. It listens as soon as it is made, and answers once `serve` is called.

    With a `site` it is public, and every visitor is a player. With a `record` it only reviews that.
    """

    def __init__(
        self,
        profile: Profile,
        access: AccessPolicy,
        port: int,
        limits: Limits | None = None,
        site: PublicSite | None = None,
        record: OpenRecord | None = None,
    ) -> None:
        profile.is_served, profile.is_public = True, site is not None
        with Lobby(profile, cancellable_bots=True) as lobby:
            lobby.check_flags()  # a bad flag is refused here, and not in the browser
        self._profile, self._access, self._site = profile, access, site
        self._limits, self._is_starting = limits or Limits(), False
        self._connections: Counter[str] = Counter()  # by the network that they come from
        self._socket = _listen(access.host, port)
        self.port: int = self._socket.getsockname()[1]
        addresses = access.addresses(self.port)
        self.rooms = RoomRegistry(
            profile, self._limits, addresses[0], access.is_reachable, site, record
        )
        self.addresses = addresses
        # A browser remembers a `host` token, and a record's must not replace that of the player.
        key = "record" if record else "host"
        self.links = [f"{address}/#{key}={profile.player.token()}" for address in addresses]
        routes = [
            WebSocketRoute("/socket", self._connect),
            # A page whose WebSocket fails is not told why, so it asks here.
            Route("/socket", lambda _: PlainTextResponse(_NO_WEBSOCKET, 426), methods=["POST"]),
            Route("/health", self._health),
            Mount("/", StaticFiles(directory=_STATIC, html=True)),
        ]
        self._routes = Starlette(routes=routes)
        config = uvicorn.Config(
            self._checked_app,
            interface="asgi3",
            ws="websockets-sansio",
            ws_max_size=self._limits.message_bytes,
            ws_ping_interval=_PING_SECONDS,
            ws_ping_timeout=_PING_SECONDS,
            proxy_headers=bool(access.proxies),
            forwarded_allow_ips=access.proxies,
            lifespan="off",
            log_level="error",
            timeout_graceful_shutdown=2,
        )
        self._server = _Uvicorn(config)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()
        self.rooms.close()

    def precompile(self) -> None:
        """Compile in the background whatever a first match will need."""
        self._is_starting = True
        compiled = precompile_all(self.rooms.announce)
        Thread(target=self._get_ready, args=[compiled], name="start", daemon=True).start()

    def _get_ready(self, compiled: "Future[None]") -> None:
        wait([compiled])
        if self._site:
            with suppress(SpadesError, RuntimeError):  # the server is stopping already
                wait(self._site.processes.warm_up(call_every_kernel))
        self._is_starting = False
        self.rooms.announce(None)

    def _health(self, _: object) -> PlainTextResponse:
        """For a monitor. Anybody may ask, so it gives no detail."""
        if self._is_starting:
            return PlainTextResponse("starting\n", 503)
        try:
            self._profile.database.require_file()
            self._profile.player.token()
        except StorageError:
            return PlainTextResponse("the database cannot be read\n", 503)
        if self.rooms.has_unsaved_moves:
            return PlainTextResponse("moves are not being saved\n", 503)
        return PlainTextResponse("ok\n")

    def serve(self) -> None:
        self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

    async def _checked_app(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The Starlette app, with the Host and Origin checks in front of it."""

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        rejection = self._access.rejection(HTTPConnection(scope))
        if scope["type"] == "websocket" and (rejection or scope["path"] != "/socket"):
            await WebSocket(scope, receive, send).close()
        elif rejection:
            await PlainTextResponse(rejection, 403)(scope, receive, with_headers)
        else:
            await self._routes(scope, receive, with_headers)

    async def _connect(self, socket: WebSocket) -> None:
        await socket.accept()
        connection = Connection(socket, self.rooms)
        network = connection.client.network
        if reason := self._why_no_connection(network):
            await connection.refuse(reason)
            return
        self._note_unknown_proxy(socket)
        self._connections[network] += 1
        try:
            await connection.serve()
        finally:
            self._connections -= Counter([network])

    def _why_no_connection(self, network: str) -> str | None:
        if (total := self._connections.total()) >= self._limits.connections:
            return f"{total} pages are open, which is the limit: try again later"
        if (
            self._site
            and (own := self._connections[network]) >= self._limits.connections_an_address
        ):
            return f"{own} pages are open on your network, which is the limit: try again later"
        return None

    def _note_unknown_proxy(self, socket: WebSocket) -> None:
        peer = socket.client.host if socket.client else ""
        is_forwarded = "x-forwarded-for" in socket.headers and is_loopback(peer)
        if self._site and is_forwarded and not self._access.proxies:
            self._profile.notices.add(
                f"Visitors are coming through a proxy at {peer}, and so all share one address's "
                f"limits. If the proxy is yours, start with --proxy {peer}."
            )


class Connection:
    """One WebSocket, from its hello to its end."""

    def __init__(self, socket: WebSocket, rooms: RoomRegistry) -> None:
        self._socket, self._rooms, self._limits = socket, rooms, rooms.limits
        self._loop = asyncio.get_running_loop()
        self._outbox: asyncio.Queue[str | None] = asyncio.Queue()
        self._last_id, self._overflow = 0, asyncio.Event()
        self.client = Client(self._deliver, Quota(rooms.limits), client_network(socket))

    async def serve(self) -> None:
        with suppress(WebSocketDisconnect):
            try:
                hello = await self._read_hello()
                room = await asyncio.to_thread(self._rooms.admit, self.client, hello)
            except SpadesError as error:
                await self.refuse(error)
            else:
                await self._exchange_messages(room, hello)
            finally:
                await asyncio.to_thread(self._rooms.release, self.client)

    async def refuse(self, reason: object) -> None:
        self.client.disconnect(reason)
        await self._write_messages()

    async def _exchange_messages(self, room: Room, hello: Hello) -> None:
        ends = (self._read_messages(room, hello), self._write_messages(), self._overflow.wait())
        tasks = [asyncio.create_task(end) for end in ends]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
        finally:
            for task in tasks:
                task.cancel()

    def _deliver(self, message: str | None) -> None:
        with suppress(RuntimeError):  # the server has stopped
            self._loop.call_soon_threadsafe(self._queue, message)

    def _queue(self, message: str | None) -> None:
        if self._outbox.qsize() < self._limits.unread:
            self._outbox.put_nowait(message)
        else:
            self._overflow.set()

    async def _write_messages(self) -> None:
        with suppress(RuntimeError, WebSocketDisconnect):  # the page hung up first
            while (message := await self._next_message()) is not None:
                await self._socket.send_text(message)
            await self._socket.close()

    async def _next_message(self) -> str | None:
        try:
            async with asyncio.timeout(_HEARTBEAT_SECONDS):
                return await self._outbox.get()
        except TimeoutError:
            return _HEARTBEAT

    async def _read_messages(self, room: Room, hello: Hello) -> None:
        await asyncio.wrap_future(room.worker.run(room.enter, self.client, hello))
        while True:
            if request := self._accept(await self._receive()):
                # One at a time, so that no page can pile up work in its room.
                await asyncio.wrap_future(room.worker.run(room.answer, self.client, request))

    async def _read_hello(self) -> Hello:
        try:
            async with asyncio.timeout(self._limits.hello_seconds):
                hello = Request.parse(await self._receive())
        except TimeoutError:
            raise SpadesError("the page did not say hello in time: load it again") from None
        if hello.command != "hello":
            raise SpadesError("the first message must be hello")
        self._last_id = hello.id
        return validate(Hello, hello.fields)

    async def _receive(self) -> str | None:
        message = await self._socket.receive()
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        return message.get("text")

    def _accept(self, text: str | None) -> Request | None:
        """The request in a message, or None if it has been refused."""
        allowed, request = self.client.quota.messages.spend(), None
        try:
            request = Request.parse(text)
            if not allowed:
                rate = self._limits.messages_a_second
                raise SpadesError(f"too many messages: the limit is {rate:g} a second")
            if request.id <= self._last_id:
                raise SpadesError("that message has been seen already: ids must go up")
        except SpadesError as error:
            self.client.send_error(request.id if request else None, error)
            return None
        self._last_id = request.id
        return request
