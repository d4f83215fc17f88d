"""MatchService's methods, whether they come as RPCs or over the link. Each has its RPC's name, in snake case."""

import re
from typing import Any

from google.protobuf.empty_pb2 import Empty

from gamehall.api.v1 import link_pb2
from gamehall.api.v1 import match_service_pb2 as rpc
from gamehall.api.v1.match_pb2 import Match
from gamehall.api.v1.stored_pb2 import Command
from gamehall.common.callers import Caller
from gamehall.common.refusal import Forbidden, Invalid
from gamehall.common.text import MAX_PLAYER_ID, MAX_PLAYER_NAME, checked_id, clean_text, required
from gamehall.host.live import rematches
from gamehall.host.live.hall import Hall
from gamehall.host.live.runner import Guard
from gamehall.host.match import access, audience, creation
from gamehall.host.match.referee import Ruling
from gamehall.host.match.state import MatchState
from gamehall.host.match.step import MAX_CHAT
from gamehall.host.records.history import require_not_ahead
from gamehall.host.records.replay import Replays
from gamehall.host.rpc.plays import MAX_MOVE_BYTES, MAX_MOVE_ID
from gamehall.store.base import Shelf

_SHELVES = {
    rpc.MATCH_FILTER_OPEN: Shelf.OPEN,
    rpc.MATCH_FILTER_RUNNING: Shelf.RUNNING,
    rpc.MATCH_FILTER_PLAYER: Shelf.PLAYER,
    rpc.MATCH_FILTER_CONNECTED: Shelf.CONNECTED,
    rpc.MATCH_FILTER_OWNED: Shelf.OWNED,
}
_PAGE_TOKEN = re.compile(r"([0-9]{1,18})\.([A-Za-z0-9_.-]{1,64})")
_END_OF_TIME = 10**18


class MatchApi:
    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._replays = Replays(hall.engine, hall.store)

    # Opening and finding

    async def create_match(self, request: rpc.CreateMatchRequest, caller: Caller) -> rpc.CreateMatchResponse:
        state = await self._hall.create(request, caller)
        return rpc.CreateMatchResponse(match=await self._shown(state, caller), invite=state.record.invite)

    async def open_room(self, request: link_pb2.OpenRoomRequest, caller: Caller) -> link_pb2.OpenRoomResponse:
        request.room.match_id, request.room.player_id = request.match_id, caller.player_id
        state = await self._hall.create(request.room, caller, room=True)
        return link_pb2.OpenRoomResponse(match=state.match())

    async def list_matches(self, request: rpc.ListMatchesRequest, caller: Caller) -> rpc.ListMatchesResponse:
        shelf = _SHELVES.get(request.filter or (rpc.MATCH_FILTER_PLAYER if caller.player_id else rpc.MATCH_FILTER_OPEN))
        if shelf is None:
            raise Invalid("INVALID_FILTER", f"{request.filter} is not a MatchFilter")
        player_id = "" if shelf in (Shelf.OPEN, Shelf.RUNNING) else _player(caller).player_id
        before = (_END_OF_TIME, "")
        if request.page_token:
            if not (token := _PAGE_TOKEN.fullmatch(request.page_token.strip())):
                raise Invalid("INVALID_PAGE_TOKEN", "page_token is not a next_page_token of this list")
            before = (int(token[1]), token[2])
        size = min(request.page_size or 50, 200)
        found = await self._hall.store.list_matches(shelf, player_id, before, size + 1, request.per_owner)
        matches = [MatchState.decode(each.record, each.progress).match() for each in found[:size]]
        await self._hall.results.add_ratings(matches)
        following = f"{matches[-1].created_ms}.{matches[-1].match_id}" if len(found) > size else ""
        return rpc.ListMatchesResponse(matches=matches, next_page_token=following)

    # Looking

    async def get_view(self, request: rpc.GetViewRequest, caller: Caller) -> rpc.GetViewResponse:
        runner = await self._hall.look_at(request.match_id, caller, request.invite)
        return await self._hall.view(runner.state, caller)

    async def list_events(self, request: rpc.ListEventsRequest, caller: Caller) -> rpc.ListEventsResponse:
        runner, after = await self._hall.look_at(request.match_id, caller, request.invite), request.after_seq
        ticket = runner.state.ticket_of(caller.player_id)
        response = rpc.ListEventsResponse(revision=runner.state.revision(ticket))
        require_not_ahead(after, response.revision, restored=runner.restored)
        if after < response.revision:
            limit = min(request.page_size or 200, 1000)
            page = await self._hall.history.page(runner.match_id, runner.position, ticket, after, limit)
            response.events.extend(audience.numbered(*each) for each in page)
        return response

    async def get_replay(self, request: rpc.GetReplayRequest, caller: Caller) -> rpc.GetReplayResponse:
        runner = await self._hall.look_at(request.match_id, caller, request.invite)
        return await self._replays.page(
            runner.state, runner.position, caller.player_id, request.after_seq, request.page_size
        )

    # Seats

    async def join_match(self, request: rpc.JoinMatchRequest, caller: Caller) -> rpc.JoinMatchResponse:
        name = clean_text(request.player_name, "player_name", MAX_PLAYER_NAME)
        join = Command.Join(name=name, seat=_optional(request, "seat"))
        state = (await self._run(request, _player(caller), join=join, invite=request.invite)).state
        return rpc.JoinMatchResponse(match=await self._shown(state, caller), seat=state.seat_of(caller.player_id) or 0)

    async def add_bot(self, request: rpc.AddBotRequest, caller: Caller) -> rpc.AddBotResponse:
        level, seat = creation.bot_level(self._hall.engine, request.level), _optional(request, "seat")
        async with self._hall.quotas.seating_bots((await self._hall.runner(request.match_id).current()).table) as guard:
            state = (await self._run(request, caller, guard, add_bot=level, bot_seat=seat)).state
        return rpc.AddBotResponse(match=await self._shown(state, caller))

    async def change_seat(self, request: rpc.ChangeSeatRequest, caller: Caller) -> rpc.ChangeSeatResponse:
        return rpc.ChangeSeatResponse(
            match=await self._do(request, _player(caller), change_seat=_given(request, "seat"))
        )

    async def kick_player(self, request: rpc.KickPlayerRequest, caller: Caller) -> rpc.KickPlayerResponse:
        target_id = checked_id(request.target_id, "target_id", MAX_PLAYER_ID)
        if not request.HasField("seat"):
            required(target_id, "target_id")
        kick = Command.Kick(target_id=target_id, seat=_optional(request, "seat"))
        return rpc.KickPlayerResponse(match=await self._do(request, caller, kick=kick))

    async def decline_match(self, request: rpc.DeclineMatchRequest, caller: Caller) -> rpc.DeclineMatchResponse:
        if request.unseen:
            return rpc.DeclineMatchResponse(match=await self._do(request, _player(caller), ignore=Empty()))
        command = _command(request, _player(caller), decline=Empty())
        state = await rematches.decline(self._hall, request.match_id, command, caller)
        return rpc.DeclineMatchResponse(match=await self._shown(state, caller))

    async def leave_match(self, request: rpc.LeaveMatchRequest, caller: Caller) -> rpc.LeaveMatchResponse:
        return rpc.LeaveMatchResponse(match=await self._do(request, _player(caller), leave=Empty()))

    # In play

    async def send_chat(self, request: rpc.SendChatRequest, caller: Caller) -> rpc.SendChatResponse:
        if caller.player_id and not self._hall.settings.chat:
            raise Forbidden("CHAT_OFF", "chat is turned off in this hall")
        ruling = await self._run(request, caller, chat=required(clean_text(request.text, "text", MAX_CHAT), "text"))
        return rpc.SendChatResponse(revision=ruling.revision)

    async def update_player(self, request: rpc.UpdatePlayerRequest, caller: Caller) -> rpc.UpdatePlayerResponse:
        if request.settings.ByteSize() > MAX_MOVE_BYTES:
            raise Invalid("TOO_LARGE", f"settings may take {MAX_MOVE_BYTES} bytes")
        update = Command.Update(name=clean_text(request.name, "name", MAX_PLAYER_NAME), settings=request.settings)
        ruling = await self._run(request, _player(caller), update=update)
        return rpc.UpdatePlayerResponse(settings=(await self._hall.view(ruling.state, caller)).settings)

    # Endings

    async def resign(self, request: rpc.ResignRequest, caller: Caller) -> rpc.ResignResponse:
        return rpc.ResignResponse(match=await self._do(request, _player(caller), resign=Empty()))

    async def offer_draw(self, request: rpc.OfferDrawRequest, caller: Caller) -> rpc.OfferDrawResponse:
        return rpc.OfferDrawResponse(match=await self._do(request, _player(caller), draw=_given(request, "agree")))

    async def claim_win(self, request: rpc.ClaimWinRequest, caller: Caller) -> rpc.ClaimWinResponse:
        return rpc.ClaimWinResponse(match=await self._do(request, _player(caller), claim=Empty()))

    async def drop_player(self, request: rpc.DropPlayerRequest, caller: Caller) -> rpc.DropPlayerResponse:
        return rpc.DropPlayerResponse(match=await self._do(request, _player(caller), drop=Empty()))

    async def close_match(self, request: rpc.CloseMatchRequest, caller: Caller) -> rpc.CloseMatchResponse:
        return rpc.CloseMatchResponse(match=await self._do(request, caller, close=Empty()))

    async def rematch(self, request: rpc.RematchRequest, caller: Caller) -> rpc.RematchResponse:
        checked_id(request.move_id, "move_id", MAX_MOVE_ID)
        return rpc.RematchResponse(match=await self._shown(await rematches.ask(self._hall, request, caller), caller))

    async def _run(self, request: Any, caller: Caller, guard: Guard | None = None, /, **fields: Any) -> Ruling:
        command = _command(request, caller, **fields)
        return await self._hall.runner(request.match_id).run(command, caller, guard=guard)

    async def _do(self, request: Any, caller: Caller, /, **fields: Any) -> Match:
        return await self._shown((await self._run(request, caller, **fields)).state, caller)

    async def _shown(self, state: MatchState, caller: Caller) -> Match:
        match = state.match()
        if not access.may_look(state.table, caller):
            # They have just left an invite-only match, or are sending that request again.
            return Match(match_id=match.match_id, game=match.game, invite_only=True)
        await self._hall.results.add_ratings([match])
        return match


def _command(request: Any, caller: Caller, **fields: Any) -> Command:
    return Command(player_id=caller.player_id, move_id=checked_id(request.move_id, "move_id", MAX_MOVE_ID), **fields)


def _player(caller: Caller) -> Caller:
    """A backend, too, must name a player for this."""
    checked_id(required(caller.player_id, "player_id"), "player_id", MAX_PLAYER_ID)
    return caller


def _optional(request: Any, field: str) -> Any:
    return getattr(request, field) if request.HasField(field) else None


def _given(request: Any, field: str) -> Any:
    if not request.HasField(field):
        required("", field)
    return getattr(request, field)
