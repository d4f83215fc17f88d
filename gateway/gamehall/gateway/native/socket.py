"""The native API's socket: one match's events, and requests on that match."""

import asyncio
import secrets
from collections.abc import Awaitable
from functools import partial
from typing import Any

import orjson
from aiohttp import web

from gamehall.api.v1.login_pb2 import SocketQuery
from gamehall.api.v1.match_pb2 import Presence
from gamehall.api.v1.match_service_pb2 import WatchRequest
from gamehall.common.json_printer import to_json
from gamehall.common.json_reader import from_json
from gamehall.common.refusal import Invalid, Refusal
from gamehall.gateway.auth.players import Player
from gamehall.gateway.auth.tokens import token_required
from gamehall.gateway.hub import Hub
from gamehall.gateway.native.event_frames import event_frames_for
from gamehall.gateway.native.operations import Operation, by_frame, frames_of, role_of
from gamehall.gateway.transport.json_input import parse_object
from gamehall.gateway.transport.responses import error_json
from gamehall.gateway.transport.socket_token import SocketToken
from gamehall.gateway.transport.sockets import Socket
from gamehall.gateway.upstream.schema import Schema
from gamehall.gateway.upstream.service import Upstream

_MAX_ID = 64


async def serve_socket(hub: Hub, request: web.Request) -> web.StreamResponse:
    socket = hub.socket(request)
    try:
        session = await _begin(hub, request, socket)
    except Refusal as refusal:
        socket.fail(refusal)
        return await socket.serve(lambda frame: None)
    return await socket.serve(session.receive, session.refuse)


async def _begin(hub: Hub, request: web.Request, socket: Socket) -> "_Session":
    upstream = hub.game(request.match_info["game"])
    player = await hub.tokens.optional_player(request, "token")
    watch, schema = _watch_request(request, player), await upstream.schema()
    session = _Session(socket, upstream, schema, player, SocketToken(socket, hub.tokens, socket.send_error), watch)
    session.beat_every(hub.settings.heartbeat_seconds)
    socket.at_end.append(session.stop_beating)
    return session


def _watch_request(request: web.Request, player: Player | None) -> WatchRequest:
    query = from_json(SocketQuery, {name: value for name, value in request.query.items() if value})
    watch = WatchRequest(
        match_id=request.match_info["matchId"], player_id=player.id if player else "", invite=query.invite
    )
    if query.HasField("after_seq"):
        watch.after_seq = query.after_seq
    if query.presence:
        if player is None:
            raise token_required()
        watch.presence.CopyFrom(Presence(connection_id=secrets.token_hex(8)))
    return watch


def _resolve(future: asyncio.Future[None]) -> None:
    if not future.done():
        future.set_result(None)


def take_id(frame: dict[str, Any]) -> int | str | None:
    given = frame.pop("id", None)
    if given is None or isinstance(given, int) or (isinstance(given, str) and len(given) <= _MAX_ID):
        return given
    raise Invalid("WRONG_TYPE", f"id must be a whole number, or a string of up to {_MAX_ID} characters")


class _Session:
    __slots__ = (
        "_address", "_event_frames", "_failure", "_heartbeat", "_invite", "_operations", "_player", "_revision",
        "_role", "_schema", "_slot", "_socket", "_token", "_upstream", "_watch",
    )  # fmt: skip

    def __init__(
        self,
        socket: Socket,
        upstream: Upstream,
        schema: Schema,
        player: Player | None,
        token: SocketToken,
        watch: WatchRequest,
    ) -> None:
        self._socket = socket
        self._upstream = upstream
        self._schema = schema
        self._operations = frames_of(schema)
        self._event_frames = event_frames_for(schema)
        self._player = player
        self._role = role_of(player)
        self._token = token
        self._address = {"matchId": watch.match_id}
        self._invite = watch.invite
        self._heartbeat: asyncio.TimerHandle | None = None
        self._revision: int | None = None
        self._failure: Refusal | None = None
        self._watch = upstream.watch(watch, self, self._role)
        self._slot = self._watch.slot
        socket.watches.append(self._watch)

    def watch_began(self, response: bytes) -> None:
        first: Any = self._schema.message("WatchResponse").FromString(response)
        self._revision = first.snapshot.revision or first.heartbeat.revision
        self._socket.send(orjson.dumps(to_json(first)))

    def watch_event(self, seq: int, body: bytes) -> None:
        self._socket.send(self._event_frames.of(seq, body))

    def watch_failed(self, refusal: Refusal) -> None:
        # Leaving a seat ends the watch, but the request to leave is still owed its answer.
        self._failure = refusal
        if not self._socket.unanswered:
            self._socket.fail(refusal)

    def beat_every(self, seconds: float) -> None:
        if self._revision is not None:
            self._socket.send(orjson.dumps({"heartbeat": {"revision": max(self._revision, self._watch.seq or 0)}}))
        self._heartbeat = asyncio.get_running_loop().call_later(seconds, self.beat_every, seconds)

    def stop_beating(self) -> None:
        if self._heartbeat:
            self._heartbeat.cancel()

    def refuse(self, text: str | bytes, refusal: Refusal) -> None:
        try:
            frame_id = take_id(parse_object(text))
        except Refusal:
            frame_id = None
        self._send_error(frame_id, refusal)

    def receive(self, text: str | bytes) -> Awaitable[None] | None:
        frame_id = None
        try:
            frame = parse_object(text)
            frame_id = take_id(frame)
            key, fields = frame.popitem() if len(frame) == 1 else ("", None)
            if (operation := self._operations.get(key)) is None:
                if key.lower() == "token":
                    return self._renew(frame_id, fields)
                if key.lower() == "ping":
                    self._socket.send(orjson.dumps({"id": frame_id, "result": {}}))
                    return None
                operation = by_frame(self._schema, key)
            player = self._player and self._token.as_now_named(self._player)
            request: Any = operation.build_request(fields, player, self._address, self._invite)
        except Refusal as refusal:
            self._send_error(frame_id, refusal)
            return None
        if self._failure:
            self._send_error(frame_id, self._failure)
            return None
        # The socket delivers the events anyway, so an answer leaves them out.
        if operation.can_omit_events:
            request.omit_events = True
        # Pages are large, so a socket gets one at a time.
        page_sent = asyncio.get_running_loop().create_future() if operation.is_paged else None
        self._socket.expect_answer()
        answer = partial(self._answer, frame_id, operation, page_sent)
        self._upstream.send(operation.rpc.name, request, answer, self._role, self._slot)
        return page_sent

    async def _renew(self, frame_id: object, given: object) -> None:
        try:
            await self._token.renew(given.get("token") if isinstance(given, dict) else given)
        except Refusal as refusal:
            self._send_error(frame_id, refusal)
        else:
            self._socket.send(orjson.dumps({"id": frame_id, "result": {}}))

    def _answer(
        self, frame_id: object, operation: Operation, page_sent: asyncio.Future[None] | None, result: bytes | Refusal
    ) -> None:
        socket = self._socket
        if page_sent:
            # The next frame is read after this answer's flush, which finds out whether the client is behind.
            asyncio.get_running_loop().call_soon(_resolve, page_sent)
        if isinstance(result, bytes):
            text = orjson.dumps({"id": frame_id, "result": operation.printed_responses[result]})
            socket.got_answer(len(text))
            socket.send(text)
        else:
            socket.got_answer()
            self._send_error(frame_id, result)
        if self._failure and not socket.unanswered:
            socket.fail(self._failure)

    def _send_error(self, frame_id: object, refusal: Refusal) -> None:
        self._socket.send(orjson.dumps({"id": frame_id, "error": error_json(refusal)}))
