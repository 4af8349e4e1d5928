"""One WebSocket, from its hello to its end."""

import asyncio
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from spades_env.errors import SpadesError
from spades_env.table.web.house import House
from spades_env.table.web.limits import Allowance
from spades_env.table.web.messages import Request
from spades_env.table.web.room import Room
from spades_env.table.web.visitor import Visitor


class Line:
    def __init__(self, socket: WebSocket, house: House, *, is_host: bool) -> None:
        self._socket, self._house, self._limits = socket, house, house.limits
        self._loop = asyncio.get_running_loop()
        self._outbox: asyncio.Queue[str | None] = asyncio.Queue()
        self._allowance, self._last_id = Allowance(house.limits), 0
        self._overflow = asyncio.Event()
        self.visitor = Visitor(self._deliver)
        self.visitor.is_host = is_host

    async def serve(self) -> None:
        with suppress(WebSocketDisconnect):
            try:
                room, token = await self._greet()
            except SpadesError as error:
                await self.refuse(error)
            else:
                await self._stay(room, token)

    async def refuse(self, reason: object) -> None:
        self.visitor.turn_away(reason)
        await self._speak()

    async def _stay(self, room: Room, token: str) -> None:
        ends = (self._listen(room, token), self._speak(), self._overflow.wait())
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

    async def _speak(self) -> None:
        with suppress(RuntimeError, WebSocketDisconnect):  # the page hung up first
            while (message := await self._outbox.get()) is not None:
                await self._socket.send_text(message)
            await self._socket.close()

    async def _listen(self, room: Room, token: str) -> None:
        try:
            await asyncio.wrap_future(room.worker.run(room.enter, self.visitor, token))
            while True:
                if request := self._checked(await self._receive()):
                    # One at a time, so that no page can pile up work in its room.
                    await asyncio.wrap_future(room.worker.run(room.answer, self.visitor, request))
        finally:
            room.worker.run(room.leave, self.visitor)

    async def _greet(self) -> tuple[Room, str]:
        try:
            async with asyncio.timeout(self._limits.hello_seconds):
                hello = Request.parse(await self._receive())
        except TimeoutError:
            raise SpadesError("the page did not say hello in time: load it again") from None
        if hello.command != "hello":
            raise SpadesError("the first message must be hello")
        self._last_id = hello.id
        return self._house.admit(self.visitor, **hello.arguments_for(self._house.admit))

    async def _receive(self) -> str | None:
        message = await self._socket.receive()
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        return message.get("text")

    def _checked(self, text: str | None) -> Request | None:
        allowed, request = self._allowance.spend(), None
        try:
            request = Request.parse(text)
            if not allowed:
                rate = self._limits.messages_a_second
                raise SpadesError(f"too many messages: the limit is {rate:g} a second")
            if request.id <= self._last_id:
                raise SpadesError("that message has been seen already: ids must go up")
        except SpadesError as error:
            self.visitor.refuse(request.id if request else None, error)
            return None
        self._last_id = request.id
        return request
