"""The Play method, which answers through a callback to spare every move a task."""

import asyncio
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import lru_cache

from gamehall.api.refusal import Invalid, Refusal
from gamehall.api.runtime import now_ms
from gamehall.api.text import checked_id, required
from gamehall.api.v1.match_service_pb2 import PlayRequest, PlayResponse
from gamehall.api.v1.records_pb2 import Command, Entry, MatchRecord
from gamehall.host import audience
from gamehall.host.audience import Told
from gamehall.host.hall import Hall
from gamehall.host.referee import Ruling
from gamehall.host.runner import Job
from gamehall.host.writes import move_key
from gamehall.store.base import StoreError, Write

MAX_MOVE_BYTES = 16_384
MAX_MOVE_ID = 64

Answer = Callable[[bytes | Refusal], None]

link_closed: ContextVar[asyncio.Event | None] = ContextVar("link_closed", default=None)
"""For a move that came over a link, the event of that link's end."""


def play(hall: Hall, request: PlayRequest, answer: Answer) -> None:
    move, move_id, player_id = request.move, request.move_id, request.player_id
    if len(move) > MAX_MOVE_BYTES:
        raise Invalid("TOO_LARGE", f"a move may take {MAX_MOVE_BYTES} bytes")
    if len(move_id) > MAX_MOVE_ID:
        checked_id(move_id, "move_id", MAX_MOVE_ID)
    if not (move or request.HasField("move")):
        required("", "move")
    runner, now, abandoned = hall.runner(request.match_id), now_ms(), link_closed.get()
    shortcut = None if request.dry_run else runner.shortcut()
    if shortcut and request.HasField("expected_revision") and request.expected_revision != shortcut.revision(player_id):
        shortcut = None
    judged = shortcut.judge(player_id, move_id, move, now) if shortcut else None
    if shortcut is None or judged is None:
        runner.submit(_job(request, answer, abandoned))
        return
    record, entry, told = judged
    key, wake_ms = move_key(player_id, move_id), shortcut.due_ms or None
    write = Write(runner.match_id, runner.position + 1, now, key, entry, record, wake_ms, None)
    revision = shortcut.revision(player_id)

    def committed(result: bool | StoreError) -> None:
        if result is not True:
            runner.retry(_job(request, answer, abandoned), _ruling(write, told), result)
        elif request.omit_events:
            runner.adopt_plain_move(record, told, answer, _bare_response(revision))
        else:
            runner.adopt_plain_move(record, told, answer, response(_ruling(write, told)).SerializeToString())

    runner.occupy(now)
    hall.committer.add(write, committed)


def response(ruling: Ruling, omit_events: bool = False) -> PlayResponse:
    entry = ruling.entry
    ticket = entry.ticket
    before = audience.revision(entry.counts, ticket)
    bodies = list(audience.seen(ruling.told, ticket))
    if not ruling.saved:
        events = [audience.numbered(body, 0) for body in bodies]
        return PlayResponse(revision=before, events=events, unsaved=True, view=ruling.preview)
    answer = PlayResponse(revision=before + len(bodies))
    if not omit_events:
        answer.events.extend(audience.numbered(body, seq) for seq, body in enumerate(bodies, start=before + 1))
    return answer


@lru_cache(maxsize=4096)
def _bare_response(revision: int) -> bytes:
    return PlayResponse(revision=revision).SerializeToString()


def _ruling(write: Write, told: Sequence[Told]) -> Ruling:
    return Ruling(MatchRecord.FromString(write.record), Entry.FromString(write.entry), told, saved=True)


def _job(request: PlayRequest, answer: Answer, abandoned: asyncio.Event | None) -> Job:
    command = Command(player_id=request.player_id, move_id=request.move_id)
    command.play.move = request.move
    command.play.SetInParent()
    if request.HasField("expected_revision"):
        command.play.expected_revision = request.expected_revision

    def done(result: Ruling | Refusal) -> None:
        answer(result if isinstance(result, Refusal) else response(result, request.omit_events).SerializeToString())

    return Job(command, done, request.dry_run, abandoned=abandoned)
