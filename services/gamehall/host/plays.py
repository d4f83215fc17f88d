"""The Play method, which answers through a callback to spare every move a task."""

import asyncio
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import lru_cache, partial

from gamehall.api.refusal import Invalid, Refusal
from gamehall.api.runtime import now_ms
from gamehall.api.text import checked_id, required
from gamehall.api.v1.match_service_pb2 import PlayRequest, PlayResponse
from gamehall.api.v1.records_pb2 import Command, Entry, MatchRecord
from gamehall.host import audience
from gamehall.host.audience import Told
from gamehall.host.hall import Hall
from gamehall.host.referee import Ruling
from gamehall.host.runner import Job, Runner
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
    expected = request.expected_revision if request.HasField("expected_revision") else None
    omit_events, dry_run = request.omit_events, request.dry_run
    runner, now, abandoned = hall.runner(request.match_id), now_ms(), link_closed.get()
    shortcut = None if dry_run else runner.shortcut()
    if shortcut and expected is not None and expected != shortcut.revision(player_id):
        shortcut = None
    judged = shortcut.judge(player_id, move_id, move, now) if shortcut else None
    if shortcut is None or judged is None:
        command = _command(player_id, move_id, move, expected)
        runner.submit(Job(command, partial(_done, answer, omit_events), dry_run, abandoned=abandoned))
        return
    record, entry, told = judged
    key, wake_ms = move_key(player_id, move_id), shortcut.due_ms or None
    write = Write(runner.match_id, runner.position + 1, now, key, entry, record, wake_ms, None)
    runner.occupy(now)
    # The request is not kept until the commit: its memory is reused at once, while it is in the CPU's cache.
    waiting = (runner, write, told, shortcut.revision(player_id), expected, omit_events, answer, abandoned)
    hall.committer.add(write, partial(_committed, *waiting))


def _committed(
    runner: Runner,
    write: Write,
    told: Sequence[Told],
    revision: int,
    expected: int | None,
    omit_events: bool,
    answer: Answer,
    abandoned: asyncio.Event | None,
    result: bool | StoreError,
) -> None:
    if result is not True:
        ruling = _ruling(write, told)
        first = ruling.entry.command
        command = _command(first.player_id, first.move_id, first.play.move, expected)
        runner.retry(Job(command, partial(_done, answer, omit_events), abandoned=abandoned), ruling, result)
    elif omit_events:
        runner.adopt_plain_move(write.record, told, answer, _bare_response(revision))
    else:
        runner.adopt_plain_move(write.record, told, answer, response(_ruling(write, told)).SerializeToString())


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


def _command(player_id: str, move_id: str, move: bytes, expected: int | None) -> Command:
    return Command(player_id=player_id, move_id=move_id, play=Command.Play(move=move, expected_revision=expected))


def _done(answer: Answer, omit_events: bool, result: Ruling | Refusal) -> None:
    answer(result if isinstance(result, Refusal) else response(result, omit_events).SerializeToString())
