"""The service's end of a gateway's link."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Iterator

from gamehall.api.v1.link_pb2 import (
    REPLY_KIND_EVENT,
    REPLY_KIND_FAILURE,
    REPLY_KIND_RESPONSE,
    Failure,
    LinkRequest,
    LinkResponse,
)
from gamehall.common import clock
from gamehall.common.outbox import RECEIPT_SECONDS, Batch, Outbox
from gamehall.common.refusal import Invalid, Refusal, Status
from gamehall.common.runtime import give_way
from gamehall.engine.contract import decode
from gamehall.host import metrics
from gamehall.host.live.hall import Hall
from gamehall.host.live.watching import Watch
from gamehall.host.rpc.methods import MAX_OPEN_CALLS, Methods, overloaded
from gamehall.host.rpc.plays import Answer

# With this many batches unsent, watchers are set aside to catch up from the store.
_MAX_BACKLOG = 4
# With this many, large answers give way to a refusal; and with this many, nobody is reading at all.
_TIGHT_BACKLOG = 24
_HOPELESS_BACKLOG = 64
_LARGE_ANSWER_BYTES = 4096
MAX_WATCHES = 200_000
_WATCH_ACTIONS = frozenset(("Unwatch", "Cut", "Release", "Pause", "Resume"))
# A long batch gives way to other callers after this many moves, or a sixteenth as many other calls.
_SLICE = 512
# More moves would only queue behind a commit, so the receipt waits for its answers, and the next batch grows.
_COMMIT_RECEIPT_SECONDS = 0.02
# A gateway says something every second. Counting looks, and not time, keeps a stall of ours from being laid on it.
_LOOK_SECONDS = 0.5
_SILENT_LOOKS = 4


class Link:
    def __init__(self, hall: Hall, methods: Methods) -> None:
        self._hall = hall
        self._methods = methods
        self._lease = secrets.token_hex(8)
        self.outbox = Outbox(_serialize)
        self._watches: dict[int, tuple[Watch, _LinkOutlet]] = {}
        self._open_calls = 0
        self._quiet_looks = 0

    async def serve(
        self, read: Callable[[], Awaitable[bytes | None]], write: Callable[[bytes], Awaitable[None]]
    ) -> None:
        await write(b"")
        sender = asyncio.create_task(self.outbox.run(write))
        listener = asyncio.create_task(self._notice_silence())
        metrics.LINKS.inc()
        try:
            while (message := await read()) is not None:
                await self._take(decode(LinkRequest, message, "the batch"))
                if len(self.outbox.batches) >= _HOPELESS_BACKLOG:
                    raise Refusal(Status.RESOURCE_EXHAUSTED, "NOT_READING", "the link's answers are not being read")
                # Asking gRPC for the next message takes a while, so the commit starts first.
                await asyncio.sleep(0)
        finally:
            metrics.LINKS.dec()
            # The gateway may only be restarting, so its players stay until the lease lapses.
            self._hall.uptime.let_go(self._lease)
            for watch, _ in self._watches.values():
                watch.close(disconnect=False)
            sender.cancel()
            listener.cancel()
            await asyncio.gather(sender, listener, return_exceptions=True)

    async def _notice_silence(self) -> None:
        """A gateway that is frozen, or whose machine has gone, leaves its link open for up to 20 s."""
        since_ms = 0
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            self._quiet_looks += 1
            if self._quiet_looks == 1:
                since_ms = clock.now_ms()
            elif self._quiet_looks == _SILENT_LOOKS:
                self._hall.uptime.note_silence(self._lease, since_ms)

    async def _take(self, batch: LinkRequest) -> None:
        if self._quiet_looks >= _SILENT_LOOKS:
            self._hall.uptime.note_silence(self._lease, None)
        self._quiet_looks = 0
        if batch.received:
            self.outbox.note_receipt()
        effort, origins = 0, dict(batch.origins)
        for call_id, method, request, role, traceparent in _calls(batch):
            origin = origins.get(call_id, "")
            if method == "Watch":
                self._open_watch(call_id, request, role, origin)
            elif method in _WATCH_ACTIONS:
                self._act_on_watch(call_id, method)
            elif self._open_calls >= MAX_OPEN_CALLS:
                self.answer(call_id, overloaded())
            else:
                self._open_calls += 1
                self._methods.call(method, request, role, self._answer_to(call_id), origin, traceparent)
            effort += 1 if method == "Play" else 16
            if effort >= _SLICE:
                effort = 0
                await give_way()
        if batch.ids:
            # The matches judge these first, and so show whether a commit is on its way.
            await asyncio.sleep(0)
            self.outbox.owe_receipt(_COMMIT_RECEIPT_SECONDS if self._hall.committer.busy else RECEIPT_SECONDS)

    def _open_watch(self, call_id: int, encoded: bytes, role: int, origin: str) -> None:
        try:
            if len(self._watches) >= MAX_WATCHES:
                raise overloaded()
            request, caller = self._methods.admit("Watch", encoded, role, origin)
        except Refusal as refusal:
            self.answer(call_id, refusal)
            return
        replaced = self._watches.get(call_id)
        self.end_watch(call_id, disconnect=False)
        outlet = _LinkOutlet(self, call_id)
        watch = Watch(self._hall, request, caller, outlet, self._lease)
        watch.presence = replaced[0].presence if replaced else None
        self._watches[call_id] = (watch, outlet)

    def _act_on_watch(self, call_id: int, action: str) -> None:
        if action not in ("Pause", "Resume"):
            self.end_watch(call_id, disconnect=action != "Release", cut=action == "Cut")
        elif call_id in self._watches:
            self._watches[call_id][1].set_paused(action == "Pause")

    def end_watch(self, call_id: int, *, disconnect: bool = True, cut: bool = False) -> None:
        if found := self._watches.pop(call_id, None):
            found[0].close(disconnect=disconnect, cut=cut)

    def _answer_to(self, call_id: int) -> Answer:
        def answer(result: bytes | Refusal) -> None:
            self._open_calls -= 1
            if isinstance(result, Refusal):
                self.answer(call_id, result)
            elif len(result) > _LARGE_ANSWER_BYTES and len(self.outbox.batches) >= _TIGHT_BACKLOG:
                self.answer(call_id, overloaded())
            else:
                self.outbox.add(len(result), (REPLY_KIND_RESPONSE, call_id, 0, result))

        return answer

    def answer(self, call_id: int, result: bytes | Refusal) -> None:
        kind = REPLY_KIND_RESPONSE
        if isinstance(result, Refusal):
            metrics.count_refusal(result.code)
            failure = Failure(status=result.status, code=result.code, message=result.message, details=result.details)
            kind, result = REPLY_KIND_FAILURE, failure.SerializeToString()
        self.outbox.add(len(result), (kind, call_id, 0, result))


def _calls(batch: LinkRequest) -> Iterator[tuple[int, str, bytes, int, str]]:
    ids, methods, requests, roles = batch.ids[:], batch.methods[:], batch.requests[:], batch.roles[:]
    traceparents = batch.traceparents[:] or [""] * len(ids)
    if not len(ids) == len(methods) == len(requests) == len(roles) == len(traceparents):
        raise Invalid("MALFORMED", "the batch's lists differ in length")
    return zip(ids, methods, requests, roles, traceparents, strict=True)


def _serialize(replies: Batch, received: bool) -> bytes:
    """A batch is gathered as one flat list, four values to a reply."""
    kinds, ids, seqs, payloads = (replies[column::4] for column in range(4))
    return LinkResponse(received=received, kinds=kinds, ids=ids, seqs=seqs, payloads=payloads).SerializeToString()


class _LinkOutlet:
    __slots__ = ("_id", "_link", "_resumed")

    def __init__(self, link: Link, call_id: int) -> None:
        self._link = link
        self._id = call_id
        self._resumed: asyncio.Event | None = None

    def set_paused(self, paused: bool) -> None:
        if self._resumed:
            self._resumed.set()
        self._resumed = asyncio.Event() if paused else None

    def is_full(self) -> bool:
        return self._resumed is not None or len(self._link.outbox.batches) >= _MAX_BACKLOG

    async def until_room(self) -> None:
        while self._resumed:
            await self._resumed.wait()
        await self._link.outbox.until_backlog_below(_MAX_BACKLOG)

    def begin(self, response: bytes) -> None:
        self._link.answer(self._id, response)

    def send(self, seq: int, body: bytes) -> None:
        self._link.outbox.add_shared(REPLY_KIND_EVENT, self._id, seq, body)

    def fail(self, refusal: Refusal) -> None:
        self._link.answer(self._id, refusal)
        # The trouble is ours, so the player stays connected until the gateway tries again or unwatches.
        if refusal.status != Status.UNAVAILABLE:
            self._link.end_watch(self._id)
