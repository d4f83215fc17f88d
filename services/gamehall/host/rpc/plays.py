"""The Play method. Its match answers it through a callback, which spares every move a task of its own."""

from collections.abc import Callable
from functools import lru_cache

from gamehall.api.v1.match_service_pb2 import PlayRequest, PlayResponse
from gamehall.api.v1.stored_pb2 import Command
from gamehall.common.callers import Caller
from gamehall.common.refusal import Invalid, Refusal
from gamehall.common.text import checked_id, required
from gamehall.host.live.hall import Hall
from gamehall.host.live.runner import Job
from gamehall.host.match import audience
from gamehall.host.match.referee import Ruling

MAX_MOVE_BYTES = 16_384
MAX_MOVE_ID = 64

Answer = Callable[[bytes | Refusal], None]


class Plays:
    def __init__(self, hall: Hall) -> None:
        self._hall = hall

    def play(self, request: PlayRequest, caller: Caller, answer: Answer) -> None:
        omit_events = request.omit_events

        def done(result: Ruling | Refusal) -> None:
            if isinstance(result, Refusal):
                answer(result)
            elif omit_events and result.row:
                answer(_revision_alone(result.revision))
            else:
                answer(play_response(result).SerializeToString())

        job = Job(play_command(request, caller), caller, done, request.dry_run)
        self._hall.runner(request.match_id).submit(job)


def play_command(request: PlayRequest, caller: Caller) -> Command:
    move, move_id = request.move, request.move_id
    if len(move) > MAX_MOVE_BYTES:
        raise Invalid("TOO_LARGE", f"a move may take {MAX_MOVE_BYTES} bytes")
    if len(move_id) > MAX_MOVE_ID:
        checked_id(move_id, "move_id", MAX_MOVE_ID)
    if not (move or request.HasField("move")):
        required("", "move")
    command = Command()
    command.player_id, command.move_id, command.play.move = caller.player_id, move_id, move
    if request.HasField("expected_revision"):
        command.play.expected_revision = request.expected_revision
    return command


def play_response(ruling: Ruling) -> PlayResponse:
    response = PlayResponse(revision=ruling.revision, unsaved=not ruling.saved, view=ruling.preview)
    seen = [body for public, private in ruling.told if (body := private.get(ruling.ticket, public)) is not None]
    for seq, body in enumerate(seen, start=ruling.revision - len(seen) + 1):
        response.events.append(audience.numbered(seq if ruling.saved else 0, body))
    return response


@lru_cache(maxsize=1024)
def _revision_alone(revision: int) -> bytes:
    return PlayResponse(revision=revision).SerializeToString()
