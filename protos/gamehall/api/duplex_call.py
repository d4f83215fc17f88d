"""One gRPC call that streams both ways, carried by the event loop itself on a connection of its own.

grpcio hands each message across several threads, which at light load takes longer than the commit.
Here h2 speaks HTTP/2, except for the frames that carry and pace messages: through h2, those cost
nearly what the threads did. So h2 never sees them, and the flow-control windows are kept here.
"""

import asyncio
import struct
from collections import deque
from collections.abc import Mapping
from urllib.parse import quote, unquote

from h2 import events
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.exceptions import ProtocolError
from h2.settings import SettingCodes, Settings

from gamehall.api.outbox import MAX_MESSAGE_BYTES

_PREFACE_BYTES = 24
# RFC 9113, 4.1: three bytes of length and one of type, the flags, and the stream.
_FRAME_HEAD = struct.Struct("!IBI")
_DATA, _WINDOW_UPDATE = 0, 8
_END_STREAM, _PADDED = 1, 8
_31_BITS = 2**31 - 1
# Whether a message is compressed, and its length.
_MESSAGE_HEAD = struct.Struct("!BI")

_FIRST_WINDOW = 65_535
_MAX_FRAME_BYTES = 1 << 20
_WINDOW = 2 * MAX_MESSAGE_BYTES
_CREDIT_STEP = 1 << 20
_MAX_UNREAD_CONTROL_BYTES = 1 << 16
_GRPC = ("content-type", "application/grpc")


class CallBroken(Exception):
    """The call ended, and not with OK."""


class DuplexCall(asyncio.Protocol):
    """A caller begins with `ask`. A server begins with `request`, and ends with `finish`."""

    _transport: asyncio.Transport

    def __init__(self, *, calling: bool, ping_seconds: float = 5) -> None:
        self._http = H2Connection(H2Configuration(client_side=calling, header_encoding="latin-1"))
        self._preface_left = 0 if calling else _PREFACE_BYTES
        self._stream = 0
        self._headers: dict[str, str] = {}
        self._part_frame = b""
        self._part_message = bytearray()
        self._messages: deque[bytes] = deque()
        self._may_send = [_FIRST_WINDOW, _FIRST_WINDOW]
        """The windows of the connection and of the stream."""
        self._may_receive = _WINDOW
        self._credit_owed = 0
        self._unread_control: int | None = None
        """While the socket is full: the bytes of other frames than messages that were added since."""
        self._ended = False
        """The other end has sent its last message."""
        self._fault: str | None = None
        self._readable, self._writable = asyncio.Event(), asyncio.Event()
        self._ping_seconds = ping_seconds
        self._silent_pings = 0

    def ask(self, authority: str, path: str, metadata: Mapping[str, str]) -> None:
        self._stream = 1
        target = {":method": "POST", ":scheme": "http", ":authority": authority, ":path": path, "te": "trailers"}
        self._http.send_headers(self._stream, [*target.items(), _GRPC, *metadata.items()])
        self._flush()

    async def request(self) -> Mapping[str, str]:
        """The caller's headers, which this answers."""
        while not (self._stream or self._fault):
            self._readable.clear()
            await self._readable.wait()
        self._check()
        self._http.send_headers(self._stream, [(":status", "200"), _GRPC])
        self._flush()
        return self._headers

    async def read(self) -> bytes | None:
        """None after the last message."""
        while not self._messages:
            if self._ended:
                return None
            self._check()
            self._readable.clear()
            await self._readable.wait()
        message = self._messages.popleft()
        self._give_credit(_MESSAGE_HEAD.size + len(message))
        return message

    async def write(self, message: bytes) -> None:
        """One at a time."""
        data, windows = _MESSAGE_HEAD.pack(0, len(message)) + message, self._may_send
        while data:
            self._check()
            size = min(len(data), self._http.max_outbound_frame_size, *windows)
            if size > 0 and self._unread_control is None:
                self._transport.write(_FRAME_HEAD.pack(size << 8 | _DATA, 0, self._stream) + data[:size])
                data, windows[0], windows[1] = data[size:], windows[0] - size, windows[1] - size
            else:
                self._writable.clear()
                await self._writable.wait()

    def finish(self, status: int = 0, message: str = "") -> None:
        if self._stream and not self._fault:
            trailers = [("grpc-status", str(int(status))), ("grpc-message", quote(message))]
            self._http.send_headers(self._stream, trailers, end_stream=True)
            self._flush()
            self._transport.close()
        else:
            self.cancel()

    def cancel(self, cause: str = "the call was cancelled") -> None:
        self._fault = self._fault or cause
        if not self._http.config.client_side:
            # Nobody would hear the answers, and the caller may already have sent these elsewhere.
            self._messages.clear()
        self._readable.set()
        self._writable.set()
        self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport  # type: ignore[assignment]
        http = self._http
        ours = {
            SettingCodes.INITIAL_WINDOW_SIZE: _WINDOW,
            SettingCodes.MAX_FRAME_SIZE: _MAX_FRAME_BYTES,
            SettingCodes.MAX_CONCURRENT_STREAMS: 1,
            SettingCodes.ENABLE_PUSH: 0,
        }
        http.local_settings = Settings(http.config.client_side, ours)
        http.initiate_connection()
        http.increment_flow_control_window(_WINDOW - _FIRST_WINDOW)
        self._flush()
        self._pinger = asyncio.get_running_loop().call_later(self._ping_seconds, self._ping)

    def connection_lost(self, exc: Exception | None) -> None:
        self._pinger.cancel()
        self.cancel("the connection closed")

    def pause_writing(self) -> None:
        self._unread_control = 0

    def resume_writing(self) -> None:
        self._unread_control = None
        self._writable.set()

    def data_received(self, data: bytes) -> None:
        self._silent_pings = 0
        try:
            if self._preface_left:
                preface, data = data[: self._preface_left], data[self._preface_left :]
                self._preface_left -= len(preface)
                self._http.receive_data(preface)
            self._take_frames(data)
        except (CallBroken, ProtocolError) as error:
            self.cancel(str(error))

    def _take_frames(self, data: bytes) -> None:
        data, start = self._part_frame + data, 0
        while (body := start + _FRAME_HEAD.size) <= len(data) and not self._fault:
            size_and_kind, flags, stream = _FRAME_HEAD.unpack_from(data, start)
            size, kind, stream = size_and_kind >> 8, size_and_kind & 0xFF, stream & _31_BITS
            if size > _MAX_FRAME_BYTES:
                raise CallBroken(f"a frame may take {_MAX_FRAME_BYTES} bytes")
            if (end := body + size) > len(data):
                break
            if kind not in (_DATA, _WINDOW_UPDATE):
                self._take_control(data[start:end])
            elif kind == _DATA and stream == self._stream:
                self._take_data(data[body:end], flags)
            elif kind == _WINDOW_UPDATE and stream in (0, self._stream):
                self._may_send[bool(stream)] += int.from_bytes(data[body:end]) & _31_BITS
                self._writable.set()
            else:
                raise CallBroken("a connection carries one call")
            start = end
        self._part_frame = data[start:]

    def _take_data(self, data: bytes, flags: int) -> None:
        self._may_receive -= len(data)
        if self._may_receive < 0 or not self._stream:
            raise CallBroken("more was sent than the window allows")
        if self._ended:
            raise CallBroken("more was sent after the last message")
        if flags & _PADDED:
            if not data or data[0] >= len(data):
                raise CallBroken("a frame is shorter than its padding")
            self._give_credit(1 + data[0])
            data = data[1 : len(data) - data[0]]
        waiting = self._part_message
        waiting += data
        while len(waiting) >= _MESSAGE_HEAD.size:
            compressed, size = _MESSAGE_HEAD.unpack_from(waiting)
            if compressed or size > MAX_MESSAGE_BYTES:
                raise CallBroken(f"a message may take {MAX_MESSAGE_BYTES} bytes, and may not be compressed")
            if (end := _MESSAGE_HEAD.size + size) > len(waiting):
                break
            self._messages.append(bytes(waiting[_MESSAGE_HEAD.size : end]))
            del waiting[:end]
        if flags & _END_STREAM:
            self._note_end()
        self._readable.set()

    def _note_end(self) -> None:
        if self._http.config.client_side and self._headers.get("grpc-status") != "0":
            raise CallBroken(unquote(self._headers.get("grpc-message", "")) or "the call failed")
        if self._part_message:
            raise CallBroken("the last message was cut short")
        self._ended = True

    def _take_control(self, frame: bytes) -> None:
        for event in self._http.receive_data(frame):
            match event:
                case events.RequestReceived() if not self._stream:
                    self._stream, self._headers = event.stream_id, {str(k): str(v) for k, v in event.headers}
                case events.ResponseReceived() | events.TrailersReceived():
                    self._headers = {str(name): str(value) for name, value in event.headers}
                case events.StreamEnded():
                    self._note_end()
                case events.RemoteSettingsChanged():
                    if change := event.changed_settings.get(SettingCodes.INITIAL_WINDOW_SIZE):
                        self._may_send[1] += change.new_value - (change.original_value or 0)
                case events.StreamReset() | events.ConnectionTerminated():
                    raise CallBroken("the other end cancelled the call")
        self._readable.set()
        self._writable.set()
        self._flush()

    def _give_credit(self, size: int) -> None:
        """Only for what has been read, so the window bounds what waits here."""
        self._credit_owed += size
        if self._credit_owed >= _CREDIT_STEP and not self._transport.is_closing():
            credit, self._credit_owed = self._credit_owed, 0
            self._may_receive += credit
            for stream in (0, self._stream):
                self._transport.write(_FRAME_HEAD.pack(4 << 8 | _WINDOW_UPDATE, 0, stream) + credit.to_bytes(4))

    def _ping(self) -> None:
        # Pings are counted, not timed, so that a pause of this process is not held against the other.
        if self._silent_pings == 2:
            self.cancel("the other end does not answer")
        elif not self._fault:
            self._silent_pings += 1
            self._http.ping(bytes(8))
            self._flush()
            self._pinger = asyncio.get_running_loop().call_later(self._ping_seconds, self._ping)

    def _flush(self) -> None:
        if (data := self._http.data_to_send()) and not self._transport.is_closing():
            self._transport.write(data)
            if self._unread_control is not None:
                self._unread_control += len(data)
                if self._unread_control > _MAX_UNREAD_CONTROL_BYTES:
                    self.cancel("the other end does not read")

    def _check(self) -> None:
        if self._fault:
            raise CallBroken(self._fault)
