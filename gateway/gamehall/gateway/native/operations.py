"""The rows of a service's table of RPCs, as JSON clients call them.

What the gateway fills in goes by the request's fields, so a new RPC needs no line here.
"""

import re
import secrets
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from aiohttp import web
from google.protobuf.message import Message

from gamehall.api.v1.match_service_pb2 import MATCH_FILTER_OPEN, MATCH_FILTER_RUNNING
from gamehall.common.callers import Role
from gamehall.common.json_reader import folded, from_json
from gamehall.common.printed import printed
from gamehall.common.refusal import Forbidden, Invalid, quoted
from gamehall.common.rpcs import Rpc
from gamehall.common.text import MAX_PLAYER_NAME, clean_text
from gamehall.gateway.auth.players import Player, is_guest
from gamehall.gateway.auth.tokens import token_required
from gamehall.gateway.transport.json_input import read_object
from gamehall.gateway.upstream.calls import new_move_id
from gamehall.gateway.upstream.replica import ClientRole
from gamehall.gateway.upstream.schema import Catalogue

Step = Callable[[Any, Player | None], None]


class Operation:
    def __init__(self, rpc: Rpc, catalogue: Catalogue) -> None:
        self.rpc = rpc
        self.verb, _, self.path = rpc.route.partition(" ")
        self.path_fields = re.findall(r"{(\w+)}", self.path)
        self.needs_token = rpc.callers.isdisjoint((Role.SPECTATOR, Role.ADMIN))
        self.request_type = catalogue.message(f"{rpc.name}Request")
        self.response_type = catalogue.message(f"{rpc.name}Response")
        self.gives_tokens = "token_generation" in self.response_type.DESCRIPTOR.fields_by_name
        self.signs_in = self.gives_tokens and Role.SPECTATOR in rpc.callers
        fields = self.request_type.DESCRIPTOR.fields
        self._field_names = {field.json_name: field.name for field in fields}
        self.can_omit_events = "omitEvents" in self._field_names
        self.is_paged = "pageSize" in self._field_names
        self.printed_responses = printed(self.response_type.DESCRIPTOR)
        self._steps = list(self._steps_for({field.name: field for field in fields}))

    async def read_request(self, http: web.Request, player: Player | None) -> Message:
        fields = query_fields(http) if self.verb == "GET" else await read_object(http)
        return self.build_request(fields, player, self.address_in(http))

    def address_in(self, http: web.Request) -> dict[str, Any]:
        """The route's fields, each of the type that the request has for it."""
        given = from_json(self.request_type, {field: http.match_info[field] for field in self.path_fields})
        return {field: getattr(given, self._field_names[field]) for field in self.path_fields}

    def build_request(
        self, fields: object, player: Player | None, address: Mapping[str, Any], invite: str = ""
    ) -> Message:
        """The request as the player wrote it, with who they are from their token, and `address`'s fields by name.

        `invite` is the socket's, for a request that takes one and gives none.
        """
        if player is None and self.needs_token:
            raise token_required()
        request: Any = from_json(self.request_type, fields)
        for json_name, value in address.items():
            name = self._field_names[json_name]
            if getattr(request, name) not in ("", 0, value):
                raise Invalid("AMBIGUOUS", f"{json_name} differs from the one in the address")
            setattr(request, name, value)
        if invite and "invite" in self._field_names:
            request.invite = request.invite or invite
        for step in self._steps:
            step(request, player)
        message: Message = request
        return message

    def _steps_for(self, fields: Mapping[str, Any]) -> Iterator[Step]:
        def type_of(name: str) -> str:
            kind = name in fields and (fields[name].message_type or fields[name].enum_type)
            return str(kind.name) if kind else ""

        if "player_id" in fields and self.rpc.names_caller:
            yield _name_the_caller
        # Ids let the gateway send a request again when a service restarts.
        if "move_id" in fields:
            yield _fill_move_id
        if "match_id" in fields and "options" in fields:
            yield _fill_match_id
        if "player_name" in fields:
            yield _fill_player_name
        if "name" in fields and ("settings" in fields or self.gives_tokens):
            yield _keep_fixed_name
        if type_of("seats") == "SeatRequest":
            yield _fill_seats
        if type_of("filter") == "MatchFilter":
            yield _fill_filter
        if "mine" in fields:
            yield _require_owner


def query_fields(request: web.Request) -> dict[str, Any]:
    for name in request.query:
        if len(set(request.query.getall(name))) > 1:
            raise Invalid("AMBIGUOUS", f"{quoted(name)} is given more than once")
    return {name: value for name, value in request.query.items() if value}


def role_of(player: Player | None) -> ClientRole:
    return Role.PLAYER if player else Role.SPECTATOR


@lru_cache(maxsize=64)
def operations_of(catalogue: Catalogue) -> dict[str, Operation]:
    """By RPC, for those that have a route or a frame."""
    return {rpc.name: Operation(rpc, catalogue) for rpc in catalogue.rpcs if rpc.route or rpc.frame}


def by_frame(catalogue: Catalogue, key: str) -> Operation:
    frames = frames_of(catalogue)
    operation = frames.get(key) or frames.get(folded(key))
    if operation is None:
        names = ", ".join(rpc.frame for rpc in catalogue.rpcs if rpc.frame)
        raise Invalid("UNKNOWN_FRAME", f"a frame has an optional id and exactly one of: {names}, token, ping")
    return operation


@lru_cache(maxsize=64)
def frames_of(catalogue: Catalogue) -> dict[str, Operation]:
    """By a frame's key, as the table has it and folded."""
    framed = [each for each in operations_of(catalogue).values() if each.rpc.frame]
    return {key: each for each in framed for key in (each.rpc.frame, folded(each.rpc.frame))}


def _name_the_caller(request: Any, player: Player | None) -> None:
    player_id = player.id if player else ""
    if request.player_id not in ("", player_id):
        raise Forbidden("NOT_YOUR_SEAT", "playerId names another player; leave it out")
    request.player_id = player_id


def _fill_move_id(request: Any, player: Player | None) -> None:
    if not request.move_id:
        request.move_id = new_move_id()


def _fill_match_id(request: Any, player: Player | None) -> None:
    request.match_id = request.match_id or secrets.token_hex(8)


def _fill_player_name(request: Any, player: Player | None) -> None:
    if player:
        request.player_name = player.called(request.player_name).name


def _keep_fixed_name(request: Any, player: Player | None) -> None:
    """Where a request has a `name` and changes a player's settings or tokens, its purpose is to rename them."""
    if player and player.has_fixed_name and clean_text(request.name, "name", MAX_PLAYER_NAME) not in ("", player.name):
        raise Forbidden("NAME_FIXED", f"the operator or their login service has named you {quoted(player.name)}")


def _fill_seats(request: Any, player: Player | None) -> None:
    for seat in request.seats:
        named = seat.player_id.strip()
        if player and (named.lower() == "me" or named == player.id):
            seat.player_id = player.id
            seat.name = player.name if player.has_fixed_name else seat.name
        elif not is_guest(named) and (named or not seat.bot.strip()):
            # Whoever sits here brings their own name.
            seat.name = ""


def _fill_filter(request: Any, player: Player | None) -> None:
    # A token alone must not turn the list of open matches into the player's own.
    request.filter = request.filter or MATCH_FILTER_OPEN
    if player is None and request.filter not in (MATCH_FILTER_OPEN, MATCH_FILTER_RUNNING):
        raise token_required()


def _require_owner(request: Any, player: Player | None) -> None:
    if player is None and request.mine:
        raise token_required()
