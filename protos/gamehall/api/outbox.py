"""The sending half of a link, the same at both ends. link.proto describes the scheme."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from gamehall.api.v1.link_pb2 import LinkRequest, LinkResponse

BatchT = TypeVar("BatchT", LinkRequest, LinkResponse)

# A message over gRPC's limit kills the whole stream, so batches stay well below it.
BATCH_BYTES = 1 << 20
MAX_MESSAGE_BYTES = 16 << 20
_ITEM_OVERHEAD = 32


class Outbox(Generic[BatchT]):
    """Gathers items into batches, and keeps at most one batch unacknowledged."""

    def __init__(self, batch_type: type[BatchT]) -> None:
        self._batch_type: type[BatchT] = batch_type
        self._batches: deque[BatchT] = deque()
        self._last_batch_bytes = 0
        self._awaiting_receipt = False
        self._owing_receipt = False
        self._work = asyncio.Event()
        self._shrunk = asyncio.Event()

    @property
    def backlog(self) -> int:
        """Batches not yet sent."""
        return len(self._batches)

    def batch_for(self, size: int) -> BatchT:
        """The batch to which the caller must now add an item of this size."""
        size += _ITEM_OVERHEAD
        self._last_batch_bytes += size
        if not self._batches or self._last_batch_bytes > BATCH_BYTES:
            self._batches.append(self._batch_type())
            self._last_batch_bytes = size
            if not self._awaiting_receipt:
                self._work.set()
        return self._batches[-1]

    def note_arrival(self, *, receipt: bool, content: bool) -> None:
        """A message came from the other end."""
        if receipt:
            self._awaiting_receipt = False
        self._owing_receipt |= content
        if content or (receipt and self._batches):
            self._work.set()

    async def until_backlog_below(self, batches: int) -> None:
        while len(self._batches) >= batches:
            self._shrunk.clear()
            await self._shrunk.wait()

    async def run(self, write: Callable[[bytes], Awaitable[None]]) -> None:
        while True:
            await self._work.wait()
            self._work.clear()
            if self._batches and not self._awaiting_receipt:
                batch = self._batches.popleft()
                self._awaiting_receipt = True
                self._shrunk.set()
            elif self._owing_receipt:
                batch = self._batch_type()
            else:
                continue
            batch.received, self._owing_receipt = self._owing_receipt, False
            await write(batch.SerializeToString())
