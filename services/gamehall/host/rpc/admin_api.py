"""GameAdminService's methods. They are apart from the others, so that no role named on a link can reach them."""

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Callable
from typing import Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from gamehall.api.v1 import game_admin_service_pb2 as rpc
from gamehall.api.v1 import match_pb2 as pb
from gamehall.api.v1.activity_service_pb2 import MatchSummary
from gamehall.api.v1.stored_pb2 import Command
from gamehall.common import clock
from gamehall.common.callers import BACKEND, backend_for
from gamehall.common.refusal import Illegal, Invalid, Refusal, Unavailable
from gamehall.common.text import MAX_PLAYER_ID, MAX_PLAYER_NAME, checked_id, clean_text, required
from gamehall.engine import AnyEngine
from gamehall.engine.contract import decode
from gamehall.host.live.erasing import Erasures
from gamehall.host.live.hall import Hall
from gamehall.host.live.housekeeping import in_small_steps
from gamehall.host.live.runner import Amender, Runner
from gamehall.host.match.referee import Ruling
from gamehall.host.match.state import MatchState
from gamehall.host.payloads import to_value
from gamehall.host.records import chat, elo
from gamehall.host.records.listing import listing_of_stored
from gamehall.host.records.player_export import NOT_BEGUN, PlayerExport
from gamehall.host.records.search import Search
from gamehall.host.records.summaries import summary_of
from gamehall.host.rpc.engine_api import snake_case
from gamehall.host.rpc.plays import MAX_MOVE_ID
from gamehall.host.rules import consult
from gamehall.store.base import Amendment, Rewrite
from gamehall.store.custody import UNREAD, LobbyCopy, Place

ADMIN_SERVICE = rpc.DESCRIPTOR.services_by_name["GameAdminService"]

# A rematch takes its names from the match before.
_LATEST_MATCHES_RENAMED = 50
_TRIES_TO_DELETE = 5
_COPIES_AT_ONCE = 200
_SECONDS_TO_WAIT_FOR_TRACES = 1


class AdminApi:
    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._erasures = Erasures(hall)
        self._relisted = False

    async def call(self, method: MethodDescriptor, encoded: bytes) -> Message:
        handler: Callable[[Any], Awaitable[Message]] = getattr(self, snake_case(method.name))
        return await handler(decode(GetMessageClass(method.input_type), encoded, "the request"))

    # Looking

    async def search_matches(self, request: rpc.SearchMatchesRequest) -> rpc.SearchMatchesResponse:
        search = Search(request, clock.now_ms())
        await self._finish_relisting()
        return await search.page(self._hall.store.custody, self._hall.summaries)

    async def inspect_match(self, request: rpc.InspectMatchRequest) -> rpc.InspectMatchResponse:
        hall, runner = self._hall, await self._hall.look_at(request.match_id, BACKEND)
        state, position, now = runner.state, runner.position, clock.now_ms()
        lines = await chat.chat_page(hall.store, runner.match_id, position)
        response = rpc.InspectMatchResponse(
            summary=await self._summary(state, position),
            options_json=_json(hall.engine.options_type.FromString(state.record.match.options)),
            chat=lines.lines,
            earlier_chat_token=lines.next_page_token,
            due_ms=state.wake_ms(),
            now_ms=now,
        )
        for number, (seat, own) in enumerate(zip(state.record.match.seats, state.record.seats, strict=True)):
            for each in own.connections:
                silent = hall.uptime.conditions.leases.get(each.lease) != 0
                response.connections.add(
                    seat=number, player_id=seat.player_id, connection_id=each.id, lease=each.lease, silent=silent
                )
        if request.with_secrets:
            response.secrets.seed, response.secrets.invite = state.table.seed, state.record.invite
        if state.started:
            response.view_json = await self._view(state, None, now)
        if state.started and request.with_secrets:
            response.secrets.state_json = _json(state.game(hall.engine, now).state)
            for number, ticket in enumerate(state.table.tickets):
                response.secrets.seat_views_json.append(await self._view(state, number, now) if ticket else "")
        return response

    async def list_chat(self, request: rpc.ListChatRequest) -> rpc.ListChatResponse:
        runner, store = await self._hall.look_at(request.match_id, BACKEND), self._hall.store
        return await chat.chat_page(store, runner.match_id, runner.position, request.page_size, request.page_token)

    async def get_counts(self, request: rpc.GetCountsRequest) -> rpc.GetCountsResponse:
        await self._finish_relisting()
        by_status, moves, players_connected = await self._hall.store.custody.counts()
        return rpc.GetCountsResponse(
            waiting=by_status.get(pb.MATCH_STATUS_WAITING, 0),
            running=by_status.get(pb.MATCH_STATUS_RUNNING, 0),
            finished=by_status.get(pb.MATCH_STATUS_FINISHED, 0),
            cancelled=by_status.get(pb.MATCH_STATUS_CANCELLED, 0),
            moves=moves,
            players_connected=players_connected,
        )

    # Matches

    async def force_close(self, request: rpc.ForceCloseRequest) -> rpc.ForceCloseResponse:
        return rpc.ForceCloseResponse(summary=await self._do(request, Command(close=Empty())))

    async def force_drop(self, request: rpc.ForceDropRequest) -> rpc.ForceDropResponse:
        command = Command(player_id=_player_id(request), drop=Empty())
        return rpc.ForceDropResponse(summary=await self._do(request, command))

    async def void_match(self, request: rpc.VoidMatchRequest) -> rpc.VoidMatchResponse:
        hall = self._hall

        async def give_ratings_back(ruling: Ruling) -> tuple[Ruling, Amendment]:
            match = hall.runner(request.match_id).state.match()
            await hall.results.wait_for_ratings([match])
            return ruling, Amendment(refunds=elo.refunds(match, await hall.store.rating_changes([match.match_id])))

        return rpc.VoidMatchResponse(summary=await self._do(request, Command(strike_out=Empty()), give_ratings_back))

    async def redact_chat(self, request: rpc.RedactChatRequest) -> rpc.RedactChatResponse:
        store, runner = self._hall.store, await self._hall.look_at(request.match_id, BACKEND)
        line_id = await self._line_id(runner, request)
        _, index, entry, line = await chat.read_line(store, runner.match_id, line_id)

        async def rewrite(ruling: Ruling) -> tuple[Ruling, Amendment]:
            # Read again, since an erasure may have changed the row meanwhile.
            position, _, latest, _ = await chat.read_line(store, runner.match_id, line_id)
            chat.redact(latest, index)
            return ruling, Amendment([Rewrite(position, latest.SerializeToString())])

        if not line.chat.redacted:
            command = Command(amend=Command.Amend(redacted=[chat.redact(entry, index)]))
            await self._hall.runner(runner.match_id).run(command, amender=rewrite)
        line.chat.text, line.chat.redacted = "", True
        return rpc.RedactChatResponse(line=line)

    async def delete_match(self, request: rpc.DeleteMatchRequest) -> rpc.DeleteMatchResponse:
        hall = self._hall
        for _ in range(_TRIES_TO_DELETE):
            try:
                runner = await hall.look_at(request.match_id, BACKEND)
            except Refusal as refusal:
                if refusal.code == "MATCH_NOT_FOUND" and await hall.was_deleted(request.match_id):
                    return rpc.DeleteMatchResponse()
                raise
            if not runner.state.table.over:
                raise Illegal("MATCH_NOT_OVER", "only an ended match can be deleted; close it first")
            await hall.results.update()
            await hall.delete([runner.match_id])
        raise Unavailable("CONTENTION", "the match kept changing; try again")

    # Players

    async def find_player(self, request: rpc.FindPlayerRequest) -> rpc.FindPlayerResponse:
        store, player_id = self._hall.store, _player_id(request)
        found = await store.custody.naming(player_id, "", 1) or await store.ratings([player_id])
        return rpc.FindPlayerResponse(found=bool(found))

    async def rename_player(self, request: rpc.RenamePlayerRequest) -> rpc.RenamePlayerResponse:
        hall, custody, player_id = self._hall, self._hall.store.custody, _player_id(request)
        name = required(clean_text(request.name, "name", MAX_PLAYER_NAME), "name")
        unfinished = await custody.unfinished_naming(player_id)
        latest = await custody.with_player(player_id, Place(2**63 - 1, ""), _LATEST_MATCHES_RENAMED)
        renamed = 0
        for match_id in dict.fromkeys([*unfinished, *(each.match_id for each in latest)]):
            try:
                command, them = Command(player_id=player_id, rename=name), backend_for(player_id)
                renamed += (await hall.runner(match_id).run(command, them)).saved and match_id in unfinished
            except Refusal as refusal:
                # A match that is gone, or whose rules fail, must not spare the name everywhere else.
                if isinstance(refusal, Unavailable):
                    raise
        await hall.results.update()
        await custody.move_rating(player_id, player_id, name, elo.FIRST_RATING)
        return rpc.RenamePlayerResponse(matches=renamed)

    async def export_player(self, request: rpc.ExportPlayerRequest) -> rpc.ExportPlayerResponse:
        hall, player_id, token = self._hall, _player_id(request), request.page_token.strip()
        if token in ("", NOT_BEGUN) and await hall.store.custody.naming(UNREAD, "", 1):
            # Just after an upgrade, the housekeeping is still finding whom the old matches name.
            await asyncio.sleep(_SECONDS_TO_WAIT_FOR_TRACES)
            return rpc.ExportPlayerResponse(next_page_token=NOT_BEGUN)
        return await PlayerExport(hall.engine, hall.store, hall.results, player_id).page(token)

    async def erase_player(self, request: rpc.ErasePlayerRequest) -> rpc.ErasePlayerResponse:
        return await self._erasures.erase(_player_id(request), request.pseudonym.strip())

    async def keep_copies(self, request: rpc.KeepCopiesRequest) -> rpc.KeepCopiesResponse:
        copies = [LobbyCopy(each.player_key, each.number, each.sealed) for each in request.copies]
        if not len({each.player_key for each in copies}) == len(copies) <= _COPIES_AT_ONCE:
            raise Invalid("OUT_OF_RANGE", f"copies takes up to {_COPIES_AT_ONCE}, each with a key of its own")
        return rpc.KeepCopiesResponse(last_number=await self._hall.store.custody.keep_copies(copies))

    async def list_copies(self, request: rpc.ListCopiesRequest) -> rpc.ListCopiesResponse:
        found = await self._hall.store.custody.copies(request.after_number, _COPIES_AT_ONCE)
        return rpc.ListCopiesResponse(copies=[rpc.RestrictionCopy(**each._asdict()) for each in found])

    async def _do(self, request: Any, command: Command, amender: Amender | None = None) -> MatchSummary:
        command.move_id = checked_id(request.move_id, "move_id", MAX_MOVE_ID)
        runner = self._hall.runner(request.match_id)
        await runner.run(command, backend_for(command.player_id), amender=amender)
        return await self._summary(runner.state, runner.position)

    async def _summary(self, state: MatchState, position: int) -> MatchSummary:
        summary = summary_of(state.record, state, position)
        await self._hall.results.add_ratings([summary.match])
        return summary

    async def _view(self, state: MatchState, seat: int | None, now: int) -> str:
        """The match whose rules fail is the one that most needs looking at."""
        engine: AnyEngine = self._hall.engine
        try:
            return _json(await consult(engine, engine.strip_secret, state.game(engine, now), seat))
        except Refusal as refusal:
            return json.dumps({"error": refusal.code})

    async def _line_id(self, runner: Runner, request: rpc.RedactChatRequest) -> str:
        if request.line_id and request.seq:
            raise Invalid("AMBIGUOUS", "give line_id or seq, not both")
        if not request.seq:
            return required(request.line_id.strip(), "line_id or seq")
        ticket = runner.state.ticket_of(request.viewer_id)
        row = await self._hall.history.row_with(runner.match_id, runner.position, ticket, request.seq)
        return chat.line_id_at(*row, ticket, request.seq) if row else ""

    async def _finish_relisting(self) -> None:
        """Just after an upgrade, the lists do not know every match's status yet."""
        if not self._relisted:
            with contextlib.suppress(DecodeError):
                await in_small_steps(lambda: self._hall.store.relist_old_matches(listing_of_stored))
            self._relisted = True


def _player_id(request: Any) -> str:
    return checked_id(required(request.player_id, "player_id"), "player_id", MAX_PLAYER_ID)


def _json(message: Message) -> str:
    return json.dumps(to_value(message))
