"""ActivityService: what happens to all of a game's matches, and the listing that a reader starts from."""

import asyncio
import contextlib
import re
from collections.abc import AsyncGenerator, MutableSequence
from typing import Any, cast

from google.protobuf.message import Message

from gamehall.api.v1 import activity_service_pb2 as rpc
from gamehall.common.callers import Caller
from gamehall.common.refusal import Invalid, Refusal, Status
from gamehall.host.records.summaries import Summaries
from gamehall.store.activity import Span
from gamehall.store.base import Store

MAX_LISTED = 1000
_BATCH = 200
_MESSAGE_BYTES = 1 << 20
_LARGEST_NUMBER = 2**63 - 1
_PAGE_TOKEN = re.compile(r"([0-9]{1,18})\.([A-Za-z0-9_.-]{1,64})")


class Activity:
    def __init__(self, store: Store, summaries: Summaries, heartbeat_seconds: float) -> None:
        self._store = store
        self._summaries = summaries
        self._heartbeat_seconds = heartbeat_seconds
        self._last = 0
        self._grown = asyncio.Event()

    def note_last(self, number: int) -> bool:
        """The store's latest entry has this number. False if that is no news."""
        if is_news := number != self._last:
            self._grown.set()
            self._last, self._grown = number, asyncio.Event()
        return is_news

    async def watch_activity(
        self, request: rpc.WatchActivityRequest, caller: Caller
    ) -> AsyncGenerator[rpc.WatchActivityResponse, None]:
        log, number, sign_owed = self._store.activity, request.after_number, True
        while True:
            grown = self._grown
            rows = await log.read(min(number, _LARGEST_NUMBER), _BATCH)
            summaries = await self._summaries.of({row.match_id for row in rows}) if rows else {}
            # Last, so that it also covers entries that were forgotten or undone during the reading.
            _require_kept(number, await log.span())
            response = rpc.WatchActivityResponse()
            add = response.entries.add
            for row_number, kind, at_ms, match_id in rows:
                entry = add()
                entry.number, entry.kind, entry.at_ms = row_number, cast(Any, kind), at_ms
                entry.summary.CopyFrom(summaries[match_id])
            if rows:
                _shorten(response, response.entries)
                number = response.number = response.entries[-1].number
                yield response
            if len(response.entries) == len(rows) < _BATCH:
                if sign_owed:
                    yield rpc.WatchActivityResponse(number=number)
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(self._heartbeat_seconds):
                        await grown.wait()
                sign_owed = not grown.is_set()

    async def list_all_matches(self, request: rpc.ListAllMatchesRequest, caller: Caller) -> rpc.ListAllMatchesResponse:
        if not request.page_token:
            number, after_id = (await self._store.activity.span()).last, ""
        elif token := _PAGE_TOKEN.fullmatch(request.page_token.strip()):
            number, after_id = int(token[1]), token[2]
        else:
            raise Invalid("INVALID_PAGE_TOKEN", "page_token is not a next_page_token of this list")
        size = min(request.page_size or _BATCH, MAX_LISTED)
        ids = await self._store.match_ids(after_id, size + 1)
        summaries = await self._summaries.of(ids[:size])
        page = rpc.ListAllMatchesResponse(matches=summaries.values(), after_number=number)
        _shorten(page, page.matches)
        if len(page.matches) < len(ids):
            page.next_page_token = f"{number}.{page.matches[-1].match.match_id}"
        for index in reversed(range(len(page.matches))):
            if page.matches[index].deleted:
                del page.matches[index]
        return page


def _shorten(response: Message, items: MutableSequence[Any]) -> None:
    """A full table's summary is large, and gRPC refuses a message over 4 MiB."""
    while len(items) > 1 and response.ByteSize() > _MESSAGE_BYTES:
        del items[len(items) // 2 :]


def _require_kept(number: int, span: Span) -> None:
    afresh = "start again from ListAllMatches"
    if number > span.last or 0 < number < span.restored_at:
        message = f"the game has gone back to a backup, or never had an entry {number}; {afresh}"
        raise Refusal(Status.ABORTED, "MATCH_RESTORED", message)
    if number < span.forgotten:
        message = f"entries up to {span.forgotten} are not kept; {afresh}"
        raise Refusal(Status.OUT_OF_RANGE, "ACTIVITY_TOO_OLD", message, oldest_number=span.forgotten + 1)
