"""The web application behind its doors, and the server that runs it."""

import mimetypes
import socket
from pathlib import Path
from typing import Self

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import Message, Receive, Scope, Send
from starlette.websockets import WebSocket

from spades_env.errors import SpadesError, quote, whole_number
from spades_env.table.lobby import Lobby
from spades_env.table.storage.home import Home
from spades_env.table.warmup import warm_up
from spades_env.table.web.doors import Doors
from spades_env.table.web.house import House
from spades_env.table.web.limits import Limits
from spades_env.table.web.line import Line

_STATIC = Path(__file__).with_name("static")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",  # so that an upgrade never mixes old modules with new
}
_PING_SECONDS = 10  # a friend whose phone has lost its signal shows as away within two of these

# Windows may have told Python otherwise, and a browser refuses a module of any other type.
mimetypes.add_type("text/javascript", ".js")


def _listen(host: str, port: int) -> socket.socket:
    whole_number("--port", port, 0, 65535)
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, UnicodeError, TypeError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise SpadesError(
            f"cannot listen on {quote(host)}, port {port}: {cause.partition(' (while')[0]}"
        ) from None


class WebTable:
    """It listens from the moment that it is made, and answers once `serve` is called."""

    def __init__(
        self,
        home: Home,
        flags: dict[str, str],
        doors: Doors,
        port: int,
        limits: Limits | None = None,
    ) -> None:
        Lobby(home, flags).close()  # a bad flag is refused here, and not in the browser
        self._doors, self._limits, self._lines = doors, limits or Limits(), 0
        self._socket = _listen(doors.host, port)
        self.port: int = self._socket.getsockname()[1]
        addresses = doors.addresses(self.port)
        self.house = House(home, flags, self._limits, addresses[0], reachable=doors.is_public)
        key = f"#host={self.house.host_token}" if doors.is_public else ""
        self.links = [f"{address}/{key}" for address in addresses]
        files = Mount("/", StaticFiles(directory=_STATIC, html=True))
        self._routes = Starlette(routes=[WebSocketRoute("/socket", self._connect), files])
        config = uvicorn.Config(
            self._guarded,
            interface="asgi3",
            ws="websockets-sansio",
            ws_max_size=self._limits.message_bytes,
            ws_ping_interval=_PING_SECONDS,
            ws_ping_timeout=_PING_SECONDS,
            proxy_headers=False,  # they are evidence of a proxy, and nothing to be believed
            lifespan="off",
            log_level="error",
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()
        self.house.close()

    def warm_up(self) -> None:
        """Compile in the background whatever a first match will need."""
        warm_up(self.house.announce).add_done_callback(lambda _: self.house.announce(None))

    def serve(self) -> None:
        self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

    async def _guarded(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._doors.refusal(HTTPConnection(scope))
        if scope["type"] == "websocket" and (refusal or scope["path"] != "/socket"):
            await WebSocket(scope, receive, send).close()
        elif refusal:
            await PlainTextResponse(refusal, 403)(scope, receive, with_headers)
        else:
            await self._routes(scope, receive, with_headers)

    async def _connect(self, socket: WebSocket) -> None:
        await socket.accept()
        line = Line(socket, self.house, is_host=self._doors.is_own_machine(socket))
        if self._lines >= self._limits.connections:
            await line.refuse(f"{self._lines} pages are open, which is the limit: try again later")
            return
        self._lines += 1
        try:
            await line.serve()
        finally:
            self._lines -= 1
