"""The sending half of a link, the same at both ends. link.proto describes the scheme."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

BatchT = TypeVar("BatchT")

# A message over gRPC's limit kills the whole stream, so batches stay well below it.
BATCH_BYTES = 1 << 20
MAX_MESSAGE_BYTES = 16 << 20
_ITEM_OVERHEAD = 32
# A receipt rides on the next batch, which halves the messages. It goes alone only after this long.
_RECEIPT_SECONDS = 0.002


class Outbox(Generic[BatchT]):
    """Gathers items into batches, and keeps at most one batch unacknowledged."""

    def __init__(self, new_batch: Callable[[], BatchT], serialize: Callable[[BatchT, bool], bytes]) -> None:
        """`serialize` takes a batch, and whether it carries a receipt."""
        self._new_batch = new_batch
        self._serialize = serialize
        self.batches: deque[BatchT] = deque()
        """Those not yet sent."""
        self._last_batch_bytes = 0
        self._awaiting_receipt = False
        self._receipt_owed: asyncio.TimerHandle | None = None
        self._work = asyncio.Event()
        self._shrunk = asyncio.Event()

    def batch_for(self, size: int) -> BatchT:
        """The batch to which the caller must now add an item of this size."""
        self._last_batch_bytes += size + _ITEM_OVERHEAD
        if not self.batches or self._last_batch_bytes > BATCH_BYTES:
            self.batches.append(self._new_batch())
            self._last_batch_bytes = size + _ITEM_OVERHEAD
            if not self._awaiting_receipt:
                self._work.set()
        return self.batches[-1]

    def note_arrival(self, *, receipt: bool, content: bool) -> None:
        """A message came from the other end."""
        if content and not self._receipt_owed:
            self._receipt_owed = asyncio.get_running_loop().call_later(_RECEIPT_SECONDS, self._work.set)
        if receipt:
            self._awaiting_receipt = False
            if self.batches:
                self._work.set()

    async def until_backlog_below(self, batches: int) -> None:
        while len(self.batches) >= batches:
            self._shrunk.clear()
            await self._shrunk.wait()

    async def run(self, write: Callable[[bytes], Awaitable[None]]) -> None:
        while True:
            await self._work.wait()
            self._work.clear()
            owed, self._receipt_owed = self._receipt_owed, None
            if owed:
                owed.cancel()
            if self.batches and not self._awaiting_receipt:
                batch = self.batches.popleft()
                self._awaiting_receipt = True
                self._shrunk.set()
            elif owed:
                batch = self._new_batch()
            else:
                continue
            await write(self._serialize(batch, owed is not None))
