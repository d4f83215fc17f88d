"""Every method of a game service by its name in the table, taking and giving bytes.

A game's typed messages are the same on the wire as the neutral ones, so one handler serves both.
"""

import asyncio
import contextlib
import logging
import secrets
from collections.abc import AsyncGenerator, Awaitable, Callable
from functools import partial
from typing import Any

from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from prometheus_client import generate_latest

from gamehall.api.v1 import activity_service_pb2, link_pb2, match_service_pb2, result_service_pb2
from gamehall.common.callers import BACKEND, SPECTATOR, Caller, Role
from gamehall.common.game_rpcs import GAME_RPCS
from gamehall.common.refusal import Refusal, Status, Unavailable
from gamehall.common.rpcs import ANYONE, BACKENDS, Rpc, RpcTable
from gamehall.common.runtime import give_way
from gamehall.engine import Calculator
from gamehall.engine.contract import decode
from gamehall.host import metrics
from gamehall.host.live.hall import Hall
from gamehall.host.live.stream import watch_stream
from gamehall.host.rpc.board_api import BoardApi
from gamehall.host.rpc.description import describe
from gamehall.host.rpc.engine_api import ENGINE_SERVICE, EngineApi, snake_case
from gamehall.host.rpc.match_api import MatchApi
from gamehall.host.rpc.plays import Answer, Plays
from gamehall.host.rpc.procedures import HostedMatches
from gamehall.host.rpc.setup_api import SETUP_SERVICE, SetupApi
from gamehall.host.rules import consult

log = logging.getLogger(__name__)

MAX_OPEN_CALLS = 50_000
SERVICES = [
    match_service_pb2.DESCRIPTOR.services_by_name["MatchService"],
    link_pb2.DESCRIPTOR.services_by_name["LinkService"],
    result_service_pb2.DESCRIPTOR.services_by_name["ResultService"],
    activity_service_pb2.DESCRIPTOR.services_by_name["ActivityService"],
    SETUP_SERVICE,
]

Handler = Callable[[Any, Caller], Any]
"""A coroutine function; for a server-streaming method, an async generator."""


def call_name(method: MethodDescriptor) -> str:
    """EngineService has a DropPlayer of its own, so its methods go by longer names."""
    return f"Engine.{method.name}" if method.containing_service is ENGINE_SERVICE else method.name


class Methods:
    def __init__(self, hall: Hall, table: RpcTable = GAME_RPCS) -> None:
        self._hall = hall
        self._request_types: dict[str, type[Message]] = {}
        self._unary: dict[str, Callable[[Any, Caller, Answer], None]] = {"Play": Plays(hall).play}
        self._streams: dict[str, Handler] = {"Watch": partial(watch_stream, hall, lease=secrets.token_hex(8))}
        self._calculating = asyncio.Lock()
        self._open_calls = 0
        self._traced: Callable[[str, str, Answer], Answer] | None = None
        if hall.settings.traces:
            from gamehall.host.rpc.traces import traced

            self._traced = partial(traced, hall.engine.name)

        api, rules = MatchApi(hall), EngineApi(hall.engine, hall.bots)
        self._board = BoardApi(hall)
        for method in (method for service in SERVICES for method in service.methods):
            handlers = (
                getattr(each, snake_case(method.name), None)
                for each in (api, SetupApi(hall.engine, hall.policy), hall.results, hall.activity, self._board, self)
            )
            self._add(method, next(filter(None, handlers), None))
        for method in ENGINE_SERVICE.methods:
            self._add(method, rules.handler(method))
        typed = hall.engine.service
        self.services: list[ServiceDescriptor] = [*SERVICES, ENGINE_SERVICE, *([typed] if typed else [])]
        self._own_rows = self._add_games_own(typed, api) if typed else []
        # Its data holds every secret.
        engine_rows = [Rpc(call_name(method), BACKENDS, names_caller=False) for method in ENGINE_SERVICE.methods]
        self._table = RpcTable([*self._own_rows, *engine_rows, *table])

    def admit(self, name: str, encoded: bytes, role: int, origin: str = "") -> tuple[Any, Caller]:
        """The request and its caller, if the table lets them make it."""
        row = self._table[name]
        request = decode(self._request_types[name], encoded, "the request")
        return request, row.admit(role, request, origin)

    def call(
        self, name: str, encoded: bytes, role: int, answer: Answer, origin: str = "", traceparent: str = ""
    ) -> None:
        if self._traced:
            answer = self._traced(name, traceparent, answer)
        try:
            request, caller = self.admit(name, encoded, role, origin)
            (self._unary.get(name) or _not_unary)(request, caller, answer)
        except Refusal as refusal:
            answer(refusal)

    async def stream(self, name: str, encoded: bytes) -> AsyncGenerator[bytes, None]:
        """Streams other than Watch do not cross the link, so the caller is a backend."""
        request, caller = self.admit(name, encoded, Role.BACKEND)
        async with contextlib.aclosing(self._streams[name](request, caller)) as messages:
            async for message in messages:
                yield message if isinstance(message, bytes) else message.SerializeToString()

    async def describe(self, request: Message, caller: Caller) -> Message:
        costs = {row.name: row.cost for row in self._own_rows if row.callers == ANYONE and isinstance(row.cost, int)}
        description = await consult(self._hall.engine, describe, self._hall.engine, costs)
        description.chat_off = not self._hall.settings.chat
        if self._board.described:
            description.board.CopyFrom(self._board.described)
        return description

    async def get_metrics(self, request: Message, caller: Caller) -> Message:
        return link_pb2.GetMetricsResponse(text=generate_latest().decode())

    def _add(self, method: MethodDescriptor, handler: Handler | None) -> None:
        name = call_name(method)
        self._request_types[name] = GetMessageClass(method.input_type)
        if handler and method.server_streaming:
            self._streams[name] = handler
        elif handler:
            self._unary[name] = partial(self._spawn, name, handler)

    def _add_games_own(self, typed: ServiceDescriptor, api: MatchApi) -> list[Rpc]:
        engine, rows = self._hall.engine, []
        for name, calculate in engine.calculators().items():
            self._add(typed.methods_by_name[name], partial(self._calculate, calculate))
            rows.append(Rpc(name, ANYONE, names_caller=False))
        ours, theirs = (engine.procedures(HostedMatches(self._hall, api, each)) for each in (BACKEND, SPECTATOR))
        for name, procedure in ours.items():
            self._add(typed.methods_by_name[name], partial(_by_caller, procedure.handler, theirs[name].handler))
            rows.append(Rpc(name, ANYONE if procedure.public else BACKENDS, procedure.cost, names_caller=False))
        return rows

    def _spawn(self, name: str, handler: Handler, request: Message, caller: Caller, answer: Answer) -> None:
        # A call goes on after its caller has given up, so a flood of such callers must meet a limit here.
        if self._open_calls >= MAX_OPEN_CALLS:
            raise overloaded()
        self.spawn(name, handler(request, caller), answer)

    def spawn(self, name: str, response: Awaitable[Message], answer: Answer) -> None:
        """The work goes on if its caller gives up, so that it is never left half done."""
        metrics.CALLS.labels(name).inc()
        self._open_calls += 1
        self._hall.tasks.spawn(self._answer(name, response, answer))

    async def _answer(self, name: str, response: Awaitable[Message], answer: Answer) -> None:
        result: bytes | Refusal
        try:
            result = (await response).SerializeToString()
        except Refusal as refusal:
            result = refusal
        except Exception:
            log.exception("%s failed", name)
            result = Refusal(Status.INTERNAL, "INTERNAL", "the server failed; see its log")
        finally:
            self._open_calls -= 1
        answer(result)

    async def _calculate(self, calculate: Calculator, request: Message, caller: Caller) -> Message:
        # Anyone may call these, and some take milliseconds, so the matches go on between any two.
        async with self._calculating:
            await give_way()
            return await consult(self._hall.engine, calculate, request)


def _by_caller(
    for_backends: Callable[[Any], Any], for_others: Callable[[Any], Any], request: Any, caller: Caller
) -> Any:
    return (for_backends if caller.is_backend else for_others)(request)


def _not_unary(request: Message, caller: Caller, answer: Answer) -> None:
    raise Refusal(Status.UNIMPLEMENTED, "UNKNOWN_METHOD", "this method cannot be called in this way")


def overloaded() -> Refusal:
    return Unavailable("OVERLOADED", "the service has too much to answer; try again, with the same move id")
