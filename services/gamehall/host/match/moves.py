"""What a seated player does in the course of a game: moving, talking, and changing their settings."""

from gamehall.api.v1 import match_pb2 as pb
from gamehall.common.refusal import Forbidden, Illegal, Refusal, Status
from gamehall.host.match import conceding, seating
from gamehall.host.match.state import SPECTATOR, MatchState
from gamehall.host.match.step import Step

ALLOWANCE = 500
"""Log rows that nobody else can see, for each seat: private moves, changes of settings and refusals."""
_REFUND_PER_MOVE = 10


def play(step: Step) -> None:
    asked, seat, state = step.command.play, step.seat, step.state
    table = state.table
    if step.caller.player_id:
        if seat is None or seat in table.sidelined:
            seat = step.require_seat()
            if step.match.seats[seat].dropped:
                raise Illegal("PLAYER_DROPPED", "this player is out of the game")
            raise Illegal("BOT_HAS_SEAT", "a bot is playing this seat; join again to take it back")
    elif asked.HasField("bot_seat") and (seat := asked.bot_seat) not in table.bots:
        raise Illegal("NOT_YOUR_TURN", "the seat's player has taken it back")
    if not table.running:
        step.require_running()
    if asked.HasField("expected_revision"):
        latest = state.revision(SPECTATOR if seat is None else table.tickets[seat])
        if asked.expected_revision != latest:
            message = f"the match is at revision {latest}, not {asked.expected_revision}"
            raise Refusal(Status.ABORTED, "STALE_REVISION", message, revision=latest)
    if seat is None:
        step.act(operate=asked.move)
    else:
        step.move(seat, asked.move)


def count_move(step: Step) -> None:
    """The game keeps the move that was just played. One that only its mover sees must show nowhere else."""
    state = step.state
    table, seat, by_player = state.table, step.seat, step.seat is not None
    if seat is None:
        if not step.command.play.HasField("bot_seat"):
            _note_public_move(state, step.now)
            return
        seat = step.command.play.bot_seat
    if step.last_public < 0 and not _ended_their_turn(step, seat):
        if by_player:
            _spend_or_refuse(step)
        return
    _note_public_move(state, step.now)
    if step.engine.turn_number(step.game()) is None:
        step.movers = (seat,)
    if table.draw_offered:
        conceding.decline_draw_by_moving(step, seat)
    if by_player and seat in table.unproven:
        own = step.record.seats[seat]
        own.moved, own.lost_connection, own.timeouts = True, False, 0


def chat(step: Step) -> None:
    line = pb.Chat(text=step.command.chat)
    if not step.caller.player_id:
        step.announce(chat=line)
        return
    number, record = step.require_seat(), step.state.record
    seat = record.match.seats[number]
    if seat.invited:
        raise Forbidden("NOT_SEATED", "join the match first")
    # Those who lost by resigning or on time may still have a word afterwards.
    if record.seats[number].expelled or (seat.dropped and not (seat.resigned or step.over)):
        raise Forbidden("PLAYER_DROPPED", "this player is out of the game")
    line.seat, line.name = number, seat.name
    if record.match.public_chat:
        step.announce(chat=line)
    else:
        seated = [n for n in step.state.table.seats.values() if not record.match.seats[n].invited]
        step.events.append((False, None, {record.seats[n].ticket: pb.Notice(chat=line) for n in seated}))


def update(step: Step) -> None:
    asked, number = step.command.update, step.require_seat()
    seat = step.match.seats[number]
    if asked.name not in ("", seat.name):
        # A name is a way to be heard.
        if step.record.seats[number].expelled:
            raise Forbidden("PLAYER_DROPPED", "this player is out of the game")
        seat.name = asked.name
        step.announce_seat("renamed", number)
        if step.state.table.running:
            step.act(seat=number, set_meta_data=seating.meta_data(seat))
    if asked.settings.fields:
        step.require_running()
        _spend_or_refuse(step)
        step.act(seat=number, set_settings=asked.settings)


def spend(state: MatchState, ticket: int) -> bool:
    """False if the allowance is used up."""
    spent = state.spent.get(ticket, 0)
    if spent < ALLOWANCE:
        state.spent = {**state.spent, ticket: spent + 1}
    return spent < ALLOWANCE


def _spend_or_refuse(step: Step) -> None:
    if not spend(step.state, step.ticket):
        message = f"the limit is {ALLOWANCE} private moves, and {_REFUND_PER_MOVE} more after each public one"
        raise Refusal(Status.RESOURCE_EXHAUSTED, "TOO_MANY_PRIVATE_MOVES", message)


def _ended_their_turn(step: Step, seat: int) -> bool:
    return seat in step.state.awaited and seat not in step.engine.current_player(step.game())


def _note_public_move(state: MatchState, now: int) -> None:
    state.active_ms = now
    if state.spent:
        state.spent = {key: left for key, spent in state.spent.items() if (left := spent - _REFUND_PER_MOVE) > 0}
