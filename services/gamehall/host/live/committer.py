"""Group commit: whatever arrives while the store is writing goes into its next transaction."""

import asyncio
import logging
from collections.abc import Sequence

from gamehall.common import clock
from gamehall.common.refusal import Refusal
from gamehall.host import metrics
from gamehall.store.base import Store, StoreError, Write
from gamehall.store.damage import StoreDamaged

log = logging.getLogger(__name__)

MAX_WRITES = 1024

Outcome = bool | Refusal
"""Whether the write landed, or lost a conflict. With a StoreError, nobody knows."""


class Committer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._loop = asyncio.get_running_loop()
        self._writes: list[Write] = []
        self._outcomes: list[asyncio.Future[Outcome]] = []
        self._work = asyncio.Event()
        self.failed = False
        """A commit has failed since this was last cleared."""
        self.written = asyncio.Event()
        """Set whenever a match may have changed in the store."""
        self.moves = 0
        """Moves that have landed, and that the store has yet to count."""

    @property
    def busy(self) -> bool:
        """Writes are waiting, or being committed."""
        return self._work.is_set()

    def commit(self, write: Write) -> asyncio.Future[Outcome]:
        if not self._writes:
            self._work.set()
        self._writes.append(write)
        self._outcomes.append(outcome := self._loop.create_future())
        return outcome

    async def run(self) -> None:
        while True:
            if not self._writes:
                self._work.clear()
                await self._work.wait()
            writes, self._writes = self._writes[:MAX_WRITES], self._writes[MAX_WRITES:]
            futures, self._outcomes = self._outcomes[:MAX_WRITES], self._outcomes[MAX_WRITES:]
            for future, outcome in zip(futures, await self._commit(writes), strict=True):
                if not future.done():
                    future.set_result(outcome)
            self.written.set()

    async def _commit(self, writes: Sequence[Write]) -> Sequence[Outcome]:
        started = clock.monotonic()
        try:
            landed = await self._store.commit(writes)
        except StoreDamaged as damage:
            # One match's bad page must not fail the others.
            return [damage] if len(writes) == 1 else [(await self._commit([write]))[0] for write in writes]
        except Exception as error:
            if not (self.failed and isinstance(error, StoreError)):
                log.warning("a commit failed: %s", error)
            self.failed = True
            return [error if isinstance(error, StoreError) else StoreError(type(error).__name__)] * len(writes)
        metrics.COMMANDS.inc(sum(landed))
        metrics.COMMIT_SECONDS.observe(clock.monotonic() - started)
        return landed
