"""WebSockets for every protocol: sending without a task, within limits, to readers of any pace."""

import asyncio
import struct
from collections.abc import Awaitable, Callable

from aiohttp import WSCloseCode, WSMsgType, web

from gamehall.api.refusal import Invalid
from gamehall.gateway.upstream import Watch

# Frames between json_input's limit and this one still get a coded error; larger ones close the socket.
MAX_FRAME_BYTES = 1 << 20
MAX_UNANSWERED = 32
_CONGESTED_BYTES = 256 << 10
_HOPELESS_BYTES = 16 << 20
_CONGESTION_SECONDS = 60
_CLOSE_SECONDS = 2

_unflushed: list["Socket"] = []


class Socket:
    """Make one before the upgrade. What is sent until `serve` waits for it."""

    def __init__(self, request: web.Request, ping_seconds: float, everyone: set["Socket"]) -> None:
        self._request = request
        self._everyone = everyone
        self._ws = web.WebSocketResponse(
            heartbeat=ping_seconds, compress=False, max_msg_size=MAX_FRAME_BYTES, timeout=_CLOSE_SECONDS
        )
        if not self._ws.can_prepare(request):
            raise Invalid("WEBSOCKET_REQUIRED", "this address takes only WebSocket connections")
        self._transport: asyncio.Transport | None = None
        self._frames: list[bytes] = []
        self._close_code: int | None = None
        self._closing: asyncio.Task[bool] | None = None
        self._congestion: asyncio.Task[None] | None = None
        self._unanswered = 0
        self._answered: asyncio.Event | None = None
        self.watches: list[Watch] = []
        """Paused while the client is behind, and closed with the socket."""

    def send(self, text: bytes) -> None:
        """Queue a text frame. A socket's frames of one turn of the loop leave in one write."""
        size = len(text)
        if size < 126:
            header = bytes((0x81, size))
        elif size < 65536:
            header = struct.pack("!BBH", 0x81, 126, size)
        else:
            header = struct.pack("!BBQ", 0x81, 127, size)
        if not self._frames:
            if not _unflushed:
                asyncio.get_running_loop().call_soon(_flush_all)
            _unflushed.append(self)
        self._frames += (header, text)

    def close(self, code: int = WSCloseCode.OK) -> None:
        """Close once what was sent has been written."""
        self._close_code = self._close_code or code
        if self._transport and not self._closing:
            self.flush()
            self._closing = asyncio.create_task(self._ws.close(code=self._close_code, drain=False))

    def expect_answer(self) -> None:
        """Note a request passed upstream. With too many unanswered, reading stops."""
        self._unanswered += 1

    def got_answer(self) -> None:
        self._unanswered -= 1
        if self._answered:
            self._answered.set()

    async def serve(self, receive: Callable[[str | bytes], Awaitable[None] | None]) -> web.WebSocketResponse:
        """Upgrade, and pass on each frame until the socket closes. `receive` is awaited if it is async."""
        ws = self._ws
        try:
            await ws.prepare(self._request)
            self._transport = self._request.transport
            self._everyone.add(self)
            self.flush()
            if self._close_code:
                self.close()
            while not self._closing and (message := await ws.receive()).type in (WSMsgType.TEXT, WSMsgType.BINARY):
                if pending := receive(message.data):
                    await pending
                if self._unanswered >= MAX_UNANSWERED or self._congestion:
                    await self._until_client_may_go_on()
        finally:
            self.release()
        if self._closing:
            await self._closing
        return ws

    def release(self) -> None:
        """Close the watches. Call it if `serve` is never reached."""
        self._everyone.discard(self)
        for watch in self.watches:
            watch.close()
        if self._congestion:
            self._congestion.cancel()

    def flush(self) -> None:
        transport = self._transport
        if transport is None or not self._frames:
            return
        data, self._frames = b"".join(self._frames), []
        if self._closing or self._ws.closed or transport.is_closing():
            return
        transport.write(data)
        if (backlog := transport.get_write_buffer_size()) > _HOPELESS_BYTES:
            transport.abort()
        elif backlog > _CONGESTED_BYTES and not self._congestion:
            self._congestion = asyncio.create_task(self._wait_out_congestion(transport))

    async def _until_client_may_go_on(self) -> None:
        while self._unanswered >= MAX_UNANSWERED:
            self._answered = asyncio.Event()
            await self._answered.wait()
        self._answered = None
        if self._congestion:
            await asyncio.wait([self._congestion])

    async def _wait_out_congestion(self, transport: asyncio.Transport) -> None:
        for watch in self.watches:
            watch.set_paused(True)
        try:
            async with asyncio.timeout(_CONGESTION_SECONDS):
                while not transport.is_closing() and transport.get_write_buffer_size() > _CONGESTED_BYTES // 4:
                    await asyncio.sleep(0.1)
        except TimeoutError:
            transport.abort()
        self._congestion = None
        for watch in self.watches:
            watch.set_paused(False)


def _flush_all() -> None:
    sockets = _unflushed.copy()
    _unflushed.clear()
    for socket in sockets:
        socket.flush()
