"""A match as plain values, and its two stored parts."""

from functools import lru_cache
from typing import Any

import msgspec

from gamehall.api.v1 import match_pb2 as pb
from gamehall.api.v1.stored_pb2 import MatchRecord
from gamehall.engine import AnyEngine, GameData
from gamehall.host.match import format_1
from gamehall.host.match.progress import Progress, decode_progress
from gamehall.host.match.table import Table

SPECTATOR = 0
"""The ticket of anyone without a seat."""


class MatchState(Progress, kw_only=True):
    table: Table

    @classmethod
    def decode(cls, record: bytes, progress: bytes) -> "MatchState":
        parsed, stored = parse(record, progress)
        return cls(*msgspec.structs.astuple(stored), table=Table(parsed))

    @property
    def record(self) -> MatchRecord:
        return self.table.record

    def wake_ms(self) -> int:
        """When it next needs attention, or 0."""
        due, bot_due = self.due_ms, self.bot_due_ms
        return min(due, bot_due) if due and bot_due else due or bot_due

    def seat_of(self, player_id: str) -> int | None:
        return self.table.seats.get(player_id)

    def ticket_of(self, player_id: str) -> int:
        seat = self.table.seats.get(player_id)
        return SPECTATOR if seat is None else self.table.tickets[seat]

    def revision(self, ticket: int) -> int:
        return self.public_events + self.private_events.get(ticket, 0)

    def game(self, engine: AnyEngine, now: int) -> GameData[Any]:
        """A private copy of the game."""
        state = engine.state_type.FromString(self.state or b"")
        return GameData(state, self.table.seed, now, self.streams_used, [], self.log_length, belongings_in_store=True)

    def match(self) -> pb.Match:
        """What anyone who may look knows."""
        write_match(match := pb.Match(), self.table.record, self)
        return match


def parse(record: bytes, progress: bytes) -> tuple[MatchRecord, Progress]:
    """A stored match, for those who only show it: a MatchState takes ten times as long to make."""
    parsed = MatchRecord.FromString(record)
    return parsed, decode_progress(progress) if progress else format_1.split(parsed)


def serialized_turn(now: Progress) -> bytes:
    absences = tuple(sorted(now.absences.items())) if now.absences else ()
    return _serialized_turn(now.awaited, now.banks_ms, now.deadlines_ms, absences)


# Turns recur: all of them without a clock, and under load those that begin together on like clocks.
@lru_cache(maxsize=256)
def _serialized_turn(
    awaited: tuple[int, ...],
    banks_ms: tuple[int, ...],
    deadlines_ms: tuple[int, ...],
    absences: tuple[tuple[int, int], ...],
) -> bytes:
    turn = pb.Turn()
    turn.seats.extend(awaited)
    for seat, bank_ms in enumerate(banks_ms):
        # Setting a field costs half of what passing it to `add` does.
        clock = turn.clocks.add()
        clock.seat, clock.bank_ms, clock.deadline_ms = seat, bank_ms, deadlines_ms[seat]
    for seat, claim_from_ms in absences:
        turn.absences.add(seat=seat, claim_from_ms=claim_from_ms)
    return turn.SerializeToString()


def write_match(match: pb.Match, record: MatchRecord, now: Progress) -> None:
    match.CopyFrom(record.match)
    match.ClearField("turn")
    if now.started or now.banks_ms:
        match.turn.MergeFromString(serialized_turn(now))
    match.scores[:] = now.scores
    if now.round is not None:
        match.round = now.round
