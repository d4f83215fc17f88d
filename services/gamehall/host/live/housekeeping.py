"""What a service writes beside its matches: merged turn entries, and the deleting of what has grown old."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable
from itertools import takewhile

from gamehall.common import clock
from gamehall.common.refusal import Refusal
from gamehall.host.live.hall import Hall
from gamehall.host.match.table import DAY_MS
from gamehall.host.records.ratings import match_of
from gamehall.host.records.traces import trace_old_matches
from gamehall.store.activity import MERGE_MS

log = logging.getLogger(__name__)

ACTIVITY_DAYS = 7
_TELL_EVERY_SECONDS = 0.2
_TIDY_EVERY_SECONDS = 2
# Each touches a dozen pages at random, and moves wait until those are on disk.
_MATCHES_PER_STEP = 2


async def tell_turns(hall: Hall) -> None:
    """It also finds what other replicas have added, or left owing as they died."""
    written, all_due_ms = hall.committer.written, clock.now_ms() + MERGE_MS
    while True:
        now, moves, more_to_come = clock.now_ms(), hall.committer.moves, True
        if written.is_set():
            written.clear()
            all_due_ms = now + MERGE_MS
        with contextlib.suppress(Refusal):
            grew = hall.activity.note_last(await hall.store.activity.tell_turns(now, moves))
            hall.committer.moves -= moves
            more_to_come = grew or now < all_due_ms or hall.store.shared
        await asyncio.sleep(_TELL_EVERY_SECONDS)
        if not more_to_come:
            await written.wait()


async def in_small_steps(step: Callable[[], Awaitable[bool]]) -> None:
    """Until a step says that it found nothing to do. The matches get the store for as long as each step had it."""
    now = asyncio.get_running_loop().time
    started = now()
    while await step():
        await asyncio.sleep(now() - started)
        started = now()


class Housekeeping:
    def __init__(self, hall: Hall) -> None:
        self._hall = hall

    async def run(self) -> None:
        await asyncio.gather(*map(self._repeat, (self._forget_activity, self._delete_old_matches, self._trace)))

    async def _repeat(self, step: Callable[[], Awaitable[bool]]) -> None:
        while True:
            try:
                await in_small_steps(step)
            except Refusal:
                # The store has said why, and the uptime reports it.
                pass
            except Exception:
                log.exception("the housekeeping failed")
            await asyncio.sleep(_TIDY_EVERY_SECONDS)

    async def _forget_activity(self) -> bool:
        return await self._hall.store.activity.forget(clock.now_ms() - ACTIVITY_DAYS * DAY_MS)

    async def _trace(self) -> bool:
        return await trace_old_matches(self._hall.store, self._hall.engine)

    async def _delete_old_matches(self) -> bool:
        hall, store = self._hall, self._hall.store
        if await store.custody.purge():
            return True
        if not (days := hall.settings.keep_ended_days):
            return False
        now, rated_through = clock.now_ms(), (await store.rated()).through
        # Results are in the order of their endings. One that is not rated yet must stay until it is.
        results = await store.results(await store.custody.swept_through(), _MATCHES_PER_STEP)
        rated = ((row.position, match_of(row)) for row in results if row.position <= rated_through)
        if old := dict(takewhile(lambda each: each[1].ended_ms < now - days * DAY_MS, rated)):
            await hall.delete([match.match_id for match in old.values() if match.match_id], max(old))
        return bool(old)
