"""Judges the commonest command, a plain move, at a third of the referee's cost.

A move is plain if everyone sees something of it, and it changes only the game's state and whose turn
it is. Anything else is left to the referee, whose rulings these must equal: a test plays both.
"""

from functools import lru_cache
from typing import Any

from gamehall.api.v1.match_pb2 import MATCH_STATUS_RUNNING, Match, MatchEvent, Turn
from gamehall.api.v1.records_pb2 import Entry, MatchRecord
from gamehall.engine import AnyEngine, GameData
from gamehall.host.audience import Told

# A message's memory grows each time that a field is set, so those that are reused do not live long.
_MOVES_PER_STATE = 16
_MOVES_PER_SCRATCH = 256
_NO_FORMS: dict[int, bytes] = {}


class _Scratch:
    """Messages to fill in and serialize, which costs far less than making new ones."""

    def __init__(self) -> None:
        self.renew()

    def renew(self) -> None:
        self.uses = 0
        self.event = MatchEvent()
        self.entry = entry = Entry()
        self.command, self.play, self.counts = entry.command, entry.command.play, entry.counts
        self.action, self.stored = entry.actions.add(), entry.events.add()
        self.changes = MatchRecord()
        self.new_counts = self.changes.counts


_scratch = _Scratch()


@lru_cache(maxsize=1024)
def _turn_fields(seats: tuple[int, ...]) -> tuple[bytes, bytes]:
    """Serialized messages add up to one that has all their fields. These give a MatchEvent and a MatchRecord a turn."""
    turn = Turn(seats=seats)
    return MatchEvent(turn=turn).SerializeToString(), MatchRecord(match=Match(turn=turn)).SerializeToString()


def _unchanging_part(record: MatchRecord) -> bytes:
    """The record without what a plain move may change."""
    rest = MatchRecord()
    rest.CopyFrom(record)
    rest.ClearField("state")
    rest.match.turn.ClearField("seats")
    rest.streams_used = rest.log_length = rest.counts.public = 0
    return rest.SerializeToString()


def fits(engine: AnyEngine, record: MatchRecord) -> bool:
    """Whether the match can have plain moves. With a clock, a deadline or a bot, each move does more."""
    match = record.match
    return match.status == MATCH_STATUS_RUNNING and not (
        engine.blocking or record.game_deadline_ms or match.HasField("clock") or any(seat.bot for seat in match.seats)
    )


class Shortcut:
    """A snapshot, unpacked. It moves on with each ruling, so drop it if one is not committed."""

    def __init__(self, engine: AnyEngine, record: MatchRecord) -> None:
        self._engine = engine
        self._unchanging = _unchanging_part(record)
        match = record.match
        self._private = dict(record.counts.private)
        self._tickets = [seat.ticket for seat in record.seats[:]]
        self._seats = {s.player_id: n for n, s in enumerate(match.seats[:]) if s.player_id and not s.dropped}
        self._state, self._seed, self.due_ms = record.state, record.setup.seed, record.due_ms
        self._parsed: Any = None
        """The state as the last move left it, which spares the next one a parse."""
        self._moves = 0
        self._streams_used, self._log_length = record.streams_used, record.log_length
        self._public = record.counts.public
        self._current = tuple(match.turn.seats[:])
        self._scores = match.scores[:]
        self._round = match.round if match.HasField("round") else None
        self._factions = [seat.faction or None for seat in match.seats[:]]

    def judge(self, player_id: str, move_id: str, move: bytes, now: int) -> tuple[bytes, bytes, list[Told]] | None:
        """The serialized record and entry, and the events. None leaves the move to the referee."""
        engine, seat = self._engine, self._seats.get(player_id)
        if seat is None or 0 < self.due_ms <= now:
            return None
        # A move that is not taken may leave the state half changed.
        parsed, self._parsed = self._parsed, None
        try:
            if parsed is None:
                parsed = engine.state_type.FromString(self._state)
            data = GameData(parsed, self._seed, now, self._streams_used, [], self._log_length)
            chat, data = engine.messages(engine.move(data, engine.move_type.FromString(move), seat))
            if chat or data.bot_takeovers or engine.to_save(data) is not data or not data.log:
                return None
            if engine.ended(data) or engine.deadline(data) or engine.round(data) != self._round:
                return None
            factions = engine.factions(data)
            if list(engine.scores(data)) != self._scores or (factions and list(factions) != self._factions):
                return None
            current, tickets = tuple(engine.current_player(data)), self._tickets
            for waited_for in current:
                if not tickets[waited_for]:
                    return None

            scratch = _scratch
            scratch.uses += 1
            if scratch.uses > _MOVES_PER_SCRATCH:
                scratch.renew()
            event_turn, record_turn = _turn_fields(current)
            event = scratch.event
            event.at_ms = now
            told: list[Told] = []
            for item in data.log:
                public, private = item
                if public is None:
                    return None
                turn = event_turn if item is data.log[-1] and current != self._current else b""
                forms = {} if private else _NO_FORMS
                for audience in private:
                    if ticket := tickets[audience]:
                        event.game = private[audience].SerializeToString()
                        forms[ticket] = event.SerializeToString() + turn
                event.game = public.SerializeToString()
                told.append((event.SerializeToString() + turn, forms))
            state, log_length = data.state.SerializeToString(), engine.log_length(data)
        except Exception:
            # The referee will meet the same refusal or fault, and knows what to do about it.
            return None

        entry = self._entry(seat, player_id, move_id, move, now, told)
        changes = scratch.changes
        self._state = changes.state = state
        self._log_length = changes.log_length = log_length
        self._streams_used = changes.streams_used = data.streams_used
        self._public = scratch.new_counts.public = self._public + len(told)
        self._current = current
        self._moves += 1
        if self._moves % _MOVES_PER_STATE:
            self._parsed = data.state
        return self._unchanging + record_turn + changes.SerializeToString(), entry, told

    def revision(self, player_id: str) -> int:
        if not self._private or player_id not in self._seats:
            return self._public
        return self._public + self._private.get(self._tickets[self._seats[player_id]], 0)

    def _entry(self, seat: int, player_id: str, move_id: str, move: bytes, now: int, told: list[Told]) -> bytes:
        scratch = _scratch
        entry, command, action = scratch.entry, scratch.command, scratch.action
        entry.at_ms = action.at_ms = now
        entry.ticket, action.seat = self._tickets[seat], seat
        command.player_id, command.move_id = player_id, move_id
        scratch.play.move = action.move = move
        scratch.counts.public = self._public
        body, forms = told[0]
        assert body is not None
        scratch.stored.public = body
        if len(told) == 1 and not forms and not self._private:
            return entry.SerializeToString()
        longer = Entry()
        longer.CopyFrom(entry)
        longer.counts.private.update(self._private)
        del longer.events[:]
        for body, forms in told:
            longer.events.add(public=body, private=forms)
        return longer.SerializeToString()
