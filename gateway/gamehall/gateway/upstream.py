"""The gateway's end of the link to one game's service.

Calls and watches outlive the stream: when it breaks, they are sent again on the next one. That is
safe because every command either carries a move id or changes nothing when repeated.
"""

import asyncio
import itertools
import logging
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import grpc
from google.protobuf.message import Message
from grpc_health.v1 import health_pb2

from gamehall.api.outbox import Outbox
from gamehall.api.refusal import Refusal, Status, Unavailable
from gamehall.api.v1.link_pb2 import LinkRequest, LinkResponse, Reply
from gamehall.api.v1.match_service_pb2 import DescribeRequest, DescribeResponse, WatchRequest, WatchResponse
from gamehall.gateway.channels import call_metadata, open_channel
from gamehall.gateway.schema import Schema
from gamehall.gateway.settings import GatewaySettings

log = logging.getLogger(__name__)

MessageT = TypeVar("MessageT", bound=Message)
Answer = Callable[[bytes | Refusal], None]

MAX_OPEN_CALLS = 50_000
_RETRY_SECONDS = 0.2

_MOVE_ID_PREFIX = secrets.token_urlsafe(6)
_move_numbers = itertools.count()


def new_move_id() -> str:
    """An id for a command whose sender gave none."""
    return f"{_MOVE_ID_PREFIX}{next(_move_numbers):x}"


class Listener(Protocol):
    """Gets one watch's messages, with no gap or repeat, however often the link breaks."""

    def watch_began(self, response: bytes) -> None:
        """The first WatchResponse."""

    def watch_event(self, seq: int, body: bytes) -> None:
        """A MatchEvent without its seq. Watches that see an event alike get the same object."""

    def watch_failed(self, refusal: Refusal) -> None:
        """The watch is over."""


@dataclass(slots=True)
class _Call:
    method: str
    request: bytes
    from_player: bool
    answer: Answer
    deadline: float


@dataclass(slots=True)
class Watch:
    upstream: "Upstream"
    id: int
    request: WatchRequest
    listener: Listener
    deadline: float
    """Until when it may take to begin."""
    seq: int | None = None
    """The last event passed on; None until it has begun."""
    paused: bool = False

    def set_paused(self, paused: bool) -> None:
        """While paused, events wait in the service's store rather than in our memory."""
        if paused != self.paused:
            self.paused = paused
            self.upstream.transmit(self.id, "Pause" if paused else "Resume")

    def close(self) -> None:
        if self.upstream.watches.pop(self.id, None):
            self.upstream.transmit(self.id, "Unwatch")


class Upstream:
    def __init__(self, game: str, address: str, settings: GatewaySettings) -> None:
        self.game = game
        self.watches: dict[int, Watch] = {}
        self._address = address
        self._patience = settings.call_seconds
        self._metadata = call_metadata(settings)
        self._channel = open_channel(address, address, settings)
        self._calls: dict[int, _Call] = {}
        self._last_id = 0
        self._outbox: Outbox[LinkRequest] | None = None
        self._schema: Schema | None = None
        self._described = asyncio.Event()

    def send(self, method: str, request: bytes, answer: Answer, *, from_player: bool) -> None:
        """Call a method, with a callback rather than a task."""
        if len(self._calls) >= MAX_OPEN_CALLS:
            answer(Unavailable("OVERLOADED", f"{MAX_OPEN_CALLS} requests are waiting for {self.game}; try again"))
            return
        call_id = self._new_id()
        self._calls[call_id] = _Call(method, request, from_player, answer, time.monotonic() + self._patience)
        self.transmit(call_id, method, request, from_player)

    async def call(
        self, method: str, request: Message, response_type: type[MessageT], *, from_player: bool
    ) -> MessageT:
        future: asyncio.Future[bytes | Refusal] = asyncio.get_running_loop().create_future()
        self.send(
            method,
            request.SerializeToString(),
            lambda result: None if future.done() else future.set_result(result),
            from_player=from_player,
        )
        result = await future
        if isinstance(result, Refusal):
            raise result
        return response_type.FromString(result)

    def watch(self, request: WatchRequest, listener: Listener) -> Watch:
        watch = Watch(self, self._new_id(), request, listener, time.monotonic() + self._patience)
        self.watches[watch.id] = watch
        self._open(watch)
        return watch

    async def schema(self) -> Schema:
        if self._schema is None:
            try:
                await asyncio.wait_for(self._described.wait(), self._patience)
            except TimeoutError:
                raise self._unavailable() from None
        assert self._schema is not None
        return self._schema

    @property
    def known_schema(self) -> Schema | None:
        return self._schema

    @property
    def linked(self) -> bool:
        return self._outbox is not None

    async def healthy(self) -> bool:
        """Whether the link is up, and the service says that it can serve."""
        check: Any = self._channel.unary_unary("/grpc.health.v1.Health/Check")
        try:
            answer = health_pb2.HealthCheckResponse.FromString(await check(b"", timeout=2))
        except grpc.aio.AioRpcError:
            return False
        return self.linked and answer.status == health_pb2.HealthCheckResponse.SERVING

    def transmit(self, call_id: int, method: str, request: bytes = b"", from_player: bool = False) -> None:
        if self._outbox:
            calls = self._outbox.batch_for(len(request)).calls
            calls.add(id=call_id, method=method, request=request, from_player=from_player)

    async def run(self) -> None:
        """Keep the link up until cancelled."""
        expiry = asyncio.create_task(self._expire_calls())
        complaint = None
        try:
            while True:
                try:
                    await self._link()
                except grpc.aio.AioRpcError as error:
                    # A service that is still starting is no news.
                    news = self._schema is not None or error.code() != grpc.StatusCode.UNAVAILABLE
                    if news and (self.linked or error.code() != complaint):
                        log.warning("no link to %s at %s: %s", self.game, self._address, error.details())
                    complaint = error.code()
                finally:
                    self._outbox = None
                await asyncio.sleep(_RETRY_SECONDS)
        finally:
            expiry.cancel()
            await self._channel.close()

    async def _link(self) -> None:
        describe: Any = self._channel.unary_unary("/gamehall.api.v1.MatchService/Describe")
        request = DescribeRequest().SerializeToString()
        description = DescribeResponse.FromString(await describe(request, metadata=self._metadata, timeout=15))
        if description.game != self.game:
            log.error("%s serves %s, not %s", self._address, description.game, self.game)
            await asyncio.sleep(10)
            return
        if self._schema is None or self._schema.description != description:
            self._schema = Schema(description)
        stream: Any = self._channel.stream_stream("/gamehall.api.v1.LinkService/Link")(metadata=self._metadata)
        outbox = Outbox(LinkRequest)
        sender = asyncio.create_task(outbox.run(stream.write))
        try:
            await stream.read()
            self._outbox = outbox
            self._described.set()
            self._send_everything_again()
            while isinstance(message := await stream.read(), bytes):
                batch = LinkResponse.FromString(message)
                replies = batch.replies
                outbox.note_arrival(receipt=batch.received, content=bool(replies))
                for reply in replies:
                    self._receive(reply)
        finally:
            stream.cancel()
            sender.cancel()
            await asyncio.gather(sender, return_exceptions=True)

    def _new_id(self) -> int:
        while True:
            self._last_id = call_id = (self._last_id + 1) % 2**32
            if call_id not in self.watches:
                return call_id

    def _send_everything_again(self) -> None:
        for watch in self.watches.values():
            self._open(watch)
        for call_id, call in self._calls.items():
            self.transmit(call_id, call.method, call.request, call.from_player)

    def _open(self, watch: Watch) -> None:
        request = watch.request
        if watch.seq is not None:
            request.after_seq = watch.seq
            if request.HasField("presence"):
                request.presence.resume = True
        self.transmit(watch.id, "Watch", request.SerializeToString())
        if watch.paused:
            self.transmit(watch.id, "Pause")

    def _receive(self, reply: Reply) -> None:
        kind = reply.WhichOneof("kind")
        if kind == "event":
            body, watches = reply.event, self.watches
            for watch_id, seq in zip(reply.ids, reply.seqs, strict=True):
                if watch := watches.get(watch_id):
                    watch.seq = seq
                    try:
                        watch.listener.watch_event(seq, body)
                    except Exception:
                        log.exception("a socket failed on an event")
                        self._fail(watch, Refusal(Status.INTERNAL, "INTERNAL", "the gateway failed; see its log"))
            return
        result = reply.response if kind == "response" else _refusal(reply)
        try:
            if call := self._calls.pop(reply.ids[0], None):
                call.answer(result)
            elif watch := self.watches.get(reply.ids[0]):
                self._note_watch_reply(watch, result)
        except Exception:
            log.exception("a socket failed on an answer")

    def _note_watch_reply(self, watch: Watch, result: bytes | Refusal) -> None:
        if isinstance(result, bytes):
            if watch.seq is None:
                request = watch.request
                resumed = request.HasField("after_seq")
                watch.seq = request.after_seq if resumed else WatchResponse.FromString(result).snapshot.revision
                watch.listener.watch_began(result)
        elif result.status in (Status.UNAVAILABLE, Status.RESOURCE_EXHAUSTED) and watch.seq is not None:
            asyncio.get_running_loop().call_later(_RETRY_SECONDS * 2, self._reopen, watch, self._outbox)
        else:
            self._fail(watch, result)

    def _reopen(self, watch: Watch, outbox: Outbox[LinkRequest] | None) -> None:
        # On a newer stream it has been opened already.
        if watch.id in self.watches and outbox is self._outbox:
            self._open(watch)

    def _fail(self, watch: Watch, refusal: Refusal) -> None:
        watch.close()
        watch.listener.watch_failed(refusal)

    async def _expire_calls(self) -> None:
        while True:
            await asyncio.sleep(min(1, self._patience / 4))
            now = time.monotonic()
            for call_id in [each for each, call in self._calls.items() if call.deadline < now]:
                self._calls.pop(call_id).answer(self._unavailable())
            for watch in [each for each in self.watches.values() if each.seq is None and each.deadline < now]:
                self._fail(watch, self._unavailable())

    def _unavailable(self) -> Refusal:
        message = f"the {self.game} service is not answering; try again, with the same move id"
        return Unavailable("SERVICE_UNAVAILABLE", message)


def _refusal(reply: Reply) -> Refusal:
    failure = reply.failure
    return Refusal(Status(failure.status), failure.code, failure.message, **failure.details)
