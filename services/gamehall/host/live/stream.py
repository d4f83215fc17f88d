"""A Watch that is an RPC of its own."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator

from gamehall.api.v1.match_pb2 import Heartbeat
from gamehall.api.v1.match_service_pb2 import WatchRequest, WatchResponse
from gamehall.common.callers import Caller
from gamehall.common.refusal import Refusal
from gamehall.host.live.hall import Hall
from gamehall.host.live.watching import Watch
from gamehall.host.match import audience

_MAX_QUEUED = 128


async def watch_stream(hall: Hall, request: WatchRequest, caller: Caller, lease: str) -> AsyncGenerator[bytes, None]:
    """Serialized WatchResponses. Close it when done, to end the watch."""
    outlet = _StreamOutlet()
    watch = Watch(hall, request, caller, outlet, lease)
    try:
        while True:
            yield await outlet.next_message(hall.settings.heartbeat_seconds)
    finally:
        watch.close(disconnect=True)


class _StreamOutlet:
    def __init__(self) -> None:
        self._queue: deque[bytes | Refusal] = deque()
        self._changed = asyncio.Event()
        self._emptied = asyncio.Event()
        self._revision: int | None = None

    def is_full(self) -> bool:
        return len(self._queue) >= _MAX_QUEUED

    async def until_room(self) -> None:
        while self._queue:
            self._emptied.clear()
            await self._emptied.wait()

    def begin(self, response: bytes) -> None:
        first = WatchResponse.FromString(response)
        self._revision = first.snapshot.revision or first.heartbeat.revision
        self._put(response)

    def send(self, seq: int, body: bytes) -> None:
        self._revision = max(self._revision or 0, seq)
        self._put(WatchResponse(event=audience.numbered(seq, body)).SerializeToString())

    def fail(self, refusal: Refusal) -> None:
        self._put(refusal)

    def _put(self, item: bytes | Refusal) -> None:
        self._queue.append(item)
        self._changed.set()

    async def next_message(self, heartbeat_seconds: float) -> bytes:
        while not self._queue:
            self._emptied.set()
            self._changed.clear()
            try:
                async with asyncio.timeout(heartbeat_seconds):
                    await self._changed.wait()
            except TimeoutError:
                if self._revision is not None and not self._queue:
                    return WatchResponse(heartbeat=Heartbeat(revision=self._revision)).SerializeToString()
        item = self._queue.popleft()
        if isinstance(item, Refusal):
            raise item
        return item
