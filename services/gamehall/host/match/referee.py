"""Judges one command against a match. Pure: the same inputs give the same ruling."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import index
from typing import Any

import msgspec

from gamehall.api.v1 import match_pb2 as pb
from gamehall.api.v1.link_pb2 import EventParts, Failure
from gamehall.api.v1.stored_pb2 import Command, Entry, EntryParts, EventCounts
from gamehall.common.callers import Caller
from gamehall.common.refusal import Refusal, Status
from gamehall.engine import AnyEngine, GameData
from gamehall.host.match import (
    absence,
    access,
    amending,
    audience,
    clocks,
    conceding,
    endings,
    faults,
    moves,
    presence,
    rematch,
    seating,
    timed,
)
from gamehall.host.match.audience import Told
from gamehall.host.match.state import SPECTATOR, MatchState, serialized_turn
from gamehall.host.match.step import Conditions, Said, Step, Trust, begin_step
from gamehall.host.match.table import Table

_NO_FORMS: Mapping[int, bytes] = {}
_USUAL = Conditions()
_NO_TRUST = Trust.NONE
# A message looks for a name among its fields before its methods, which costs half as much as the call itself.
_which_of = Command.WhichOneof
_serialize_entry, _serialize_event = EntryParts.SerializeToString, EventParts.SerializeToString


class Ruling(msgspec.Struct, frozen=True, gc=False):
    state: MatchState
    """The match afterwards."""
    ticket: int = SPECTATOR
    """The caller's, as the command found it."""
    revision: int = 0
    """That ticket's, afterwards."""
    told: Sequence[Told] = ()
    row: bytes = b""
    """The Entry to store, if any. It waits for its commit serialized, so that the next move can reuse its memory."""
    at_ms: int = 0
    is_move: bool = False
    skips_seqs: bool = False
    ends_match: bool = False
    belongings: Mapping[str, bytes] | None = None
    """Those that changed."""
    follow_up: tuple[str, Command] | None = None
    preview: bytes | None = None
    """For an unsaved move whose events may be shown, the mover's view after it."""

    @property
    def saved(self) -> bool:
        return bool(self.row)

    @property
    def entry(self) -> Entry:
        return Entry.FromString(self.row)


def judge(
    engine: AnyEngine,
    before: MatchState,
    command: Command,
    caller: Caller,
    now: int,
    conditions: Conditions = _USUAL,
    dry_run: bool = False,
) -> Ruling:
    if before.table.invite_only:
        access.require_may_look(before.table, caller, command.invite)
    step = begin_step(engine, before, command, caller, now, conditions)
    kind: Any = _which_of(command, "kind")
    if conditions.trust is _NO_TRUST:
        faults.give_up(step, f"its rules fail on {kind}")
    else:
        _COMMANDS[kind](step)
    if is_move := kind == "play":
        kept = step.data if step.promised is not None else engine.to_save(step.game())
        if kept is None or dry_run:
            return _unsaved(step, before, shown=kept is None)
        step.data = kept
        moves.count_move(step)
    elif not (step.events or step.must_store or step.entry.actions or step.table() is not before.table):
        return Ruling(before, step.ticket, step.revision)
    _settle(step, before)
    state, entry, told = step.state, step.entry, _seal(step, before)
    row, skips_seqs = _serialize_entry(entry), kind == "recover" and entry.skipped > 0
    belongings = _changed_belongings(step.data, conditions) if step.data and step.data.belongings else None
    ends_match = state.table.over and not before.table.over
    return Ruling(
        state, step.ticket, step.revision, told, row, now, is_move, skips_seqs, ends_match, belongings, step.follow_up
    )


def note_refusal(before: MatchState, command: Command, caller: Caller, now: int, refusal: Refusal) -> Ruling | None:
    """What to store so that a late copy of this command is refused too. None if no copy could fare better."""
    may_pass = refusal.status in (Status.FAILED_PRECONDITION, Status.PERMISSION_DENIED) and not before.table.over
    state, ticket = msgspec.structs.replace(before), before.ticket_of(caller.player_id)
    if not (command.move_id and may_pass and moves.spend(state, ticket)):
        return None
    failure = Failure(status=refusal.status, code=refusal.code, message=refusal.message, details=refusal.details)
    counts = EventCounts(public=state.public_events, private=state.private_events)
    state.at_ms = max(state.at_ms, now)
    entry = Entry(at_ms=now, command=command, ticket=ticket, counts=counts, refusal=failure)
    return Ruling(state, row=entry.SerializeToString(), at_ms=now)


def ruled_before(state: MatchState, entry: Entry) -> Ruling:
    """For a command that is sent again, what came of it the first time."""
    revision = audience.revision(entry.counts, entry.ticket) + len([*audience.seen_in(entry, entry.ticket)])
    return Ruling(state, entry.ticket, revision, audience.told_in(entry), entry.SerializeToString(), entry.at_ms)


def _join(step: Step) -> None:
    join = step.command.join
    seating.join(step, join.name, join.seat if join.HasField("seat") else None)


_COMMANDS: dict[str, Callable[[Step], None]] = {
    "create": seating.open_match,
    "join": _join,
    "add_bot": seating.add_bot,
    "change_seat": seating.change_seat,
    "kick": seating.kick,
    "decline": seating.decline,
    "ignore": seating.ignore,
    "connect": presence.connect,
    "disconnect": presence.disconnect,
    "play": moves.play,
    "chat": moves.chat,
    "update": moves.update,
    "leave": conceding.leave,
    "resign": conceding.resign,
    "draw": conceding.offer_draw,
    "claim": conceding.claim_win,
    "drop": conceding.drop,
    "close": conceding.close,
    "rematch": rematch.offer,
    "rematch_lapsed": rematch.lapse,
    "maker_elsewhere": rematch.note_maker_elsewhere,
    "tick": timed.tick,
    "stand_in": timed.stand_in,
    "recover": timed.recover,
    "strike_out": amending.strike_out,
    "rename": amending.rename,
    "amend": amending.amend,
}


def _unsaved(step: Step, before: MatchState, *, shown: bool) -> Ruling:
    engine, revision = step.engine, step.revision
    move = engine.move_type.FromString(step.command.play.move)
    if not (shown or engine.can_preview(before.game(engine, step.now), move)):
        return Ruling(before, step.ticket, revision)
    preview = engine.strip_secret(step.game(), step.seat).SerializeToString()
    return Ruling(before, step.ticket, revision, _seal(step, before), preview=preview)


def _settle(step: Step, before: MatchState) -> None:
    """Bring the match up to date with the game."""
    state, now = step.state, step.now
    current = state.awaited if step.data is None else _read_game(step, step.data)
    table = step.table()
    if table is not before.table:
        timed.limit_unattended_play(step)
        table = step.table()
        state.private_events = _of_present_tickets(state.private_events, table)
    if not table.taken.issuperset(current):
        current = tuple(filter(table.taken.__contains__, current))
    state.awaited = awaited = () if table.over else current
    for seat in awaited:
        if seat not in before.awaited:
            state.turn_began_ms = now
    if state.deadlines_ms:
        clocks.stop_and_start(step)
    if table.disconnected or table.struck or state.absences:
        state.absences = absence.absences(state, now, step.conditions.absent_ms)
    if now > state.at_ms:
        state.at_ms = now
    state.due_ms = clocks.next_due(state)
    if table.unmanned.isdisjoint(awaited):
        state.bot_due_ms = 0
    elif step.movers or not state.bot_due_ms:
        state.bot_due_ms = now + table.record.bot_delay_ms
    if table.over and not before.table.over:
        # Results are read from the record alone.
        step.match.CopyFrom(state.match())
        step.table()


def _of_present_tickets(counts: Mapping[int, int], table: Table) -> dict[int, int]:
    return {ticket: count for ticket, count in counts.items() if ticket in table.tickets}


def _read_game(step: Step, data: GameData[Any]) -> tuple[int, ...]:
    """Copy what the host needs out of the game, and give the seats that it waits for.

    A value of a wrong type must fail here: once it was stored, the match could not be read.
    """
    engine, state = step.engine, step.state
    state.state, state.streams_used = data.state.SerializeToString(), index(data.streams_used)
    if state.deadlines_ms and (number := engine.turn_number(data)) is not None and number != state.turn_number:
        state.turn_number, step.movers = index(number), (*step.movers, *state.awaited)
    if step.promised is not None:
        state.log_length = index(data.log_start)
        return tuple(map(index, step.promised))
    state.log_length = index(engine.log_length(data))
    state.game_deadline_ms = index(engine.deadline(data) or 0)
    state.scores = [*map(float, engine.scores(data))]
    if (round_number := engine.round(data)) is not None and round_number != state.round:
        state.round = pb.Match(round=round_number).round
    if factions := engine.factions(data):
        for seat, faction in zip(step.match.seats, factions, strict=False):
            seat.faction = faction or ""
    if not step.over and engine.ended(data):
        endings.follow_the_rules(step)
    current = tuple(map(index, engine.current_player(data)))
    if not (step.over or (current and min(current) < len(state.table.tickets))):
        faults.give_up_if_nobody_can_move(step)
    return current


def _seal(step: Step, before: MatchState) -> list[Told]:
    """Serialize and count the events. A new turn joins the last one that everyone gets, so a move stays one event."""
    state, events, with_turn = step.state, step.events, -1
    if state.awaited != before.awaited or _clocks_changed(state, before) or state.absences != before.absences:
        with_turn = step.last_public
        if with_turn < 0:
            with_turn = len(events)
            events.append((True, None, {}))
    stored_events = step.entry.events
    told: list[Told] = []
    for is_public, said, private in events:
        turn = serialized_turn(state) if len(told) == with_turn else None
        stored, body, forms = stored_events.add(), None, _NO_FORMS
        if private:
            forms = _bodies(private, step.now, turn)
            stored.private.update(forms)
        if is_public:
            stored.public = body = _body(said, step.now, turn)
            state.public_events += 1
        else:
            state.private_events = _counted(state.private_events, forms)
        step.revision += is_public or step.ticket in forms
        told.append((body, forms))
    return told


def _counted(counts: Mapping[int, int], tickets: Iterable[int]) -> dict[int, int]:
    return {**counts, **{ticket: counts.get(ticket, 0) + 1 for ticket in tickets}}


def _clocks_changed(state: MatchState, before: MatchState) -> bool:
    running = any(state.deadlines_ms) or any(before.deadlines_ms)
    return running and (state.deadlines_ms != before.deadlines_ms or state.banks_ms != before.banks_ms)


def _bodies(forms: Mapping[int, Said], now: int, turn: bytes | None) -> dict[int, bytes]:
    return {ticket: _body(said, now, turn) for ticket, said in forms.items()}


def _body(said: Said, now: int, turn: bytes | None) -> bytes:
    event = EventParts()
    event.at_ms = now
    if isinstance(said, bytes):
        event.game = said
    elif said is not None:
        event.notice = said.SerializeToString()
    if turn is not None:
        event.turn = turn
    return _serialize_event(event)


def _changed_belongings(data: GameData[Any], conditions: Conditions) -> dict[str, bytes]:
    return {player: kept for player, kept in data.belongings.items() if conditions.belongings.get(player) != kept}
