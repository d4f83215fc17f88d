"""One command's working copy of a match. Nothing in it counts until it is committed."""

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from gamehall.api.v1 import match_pb2 as pb
from gamehall.api.v1.stored_pb2 import Command, EntryParts, MatchRecord
from gamehall.common.callers import Caller
from gamehall.common.refusal import Forbidden, Illegal
from gamehall.engine import AnyEngine, GameData
from gamehall.engine.contract import decode
from gamehall.host.match import access
from gamehall.host.match.state import SPECTATOR, MatchState
from gamehall.host.match.table import Table

MAX_CHAT = 500

Said = bytes | pb.Notice | None
"""One form of an event: the game's, a notice, or neither if it only tells the turn."""
Event = tuple[bool, Said, Mapping[int, Said]]
"""Whether everyone sees it, what they see, and the forms that some tickets get instead."""

_NO_FORMS: Mapping[int, Said] = {}


class Trust(Enum):
    """How far a command relies on the game's rules. It is lowered only when they have failed on that command."""

    FULL = "full"
    SPARED = "spared"
    """They are not told of a drop, a closing or lost time. The host can do without their answer."""
    NONE = "none"
    """They are asked nothing, and the match is cancelled."""


class Conditions(NamedTuple):
    """What a ruling depends on beyond its match and its time."""

    absent_ms: int = 120_000
    grace_ms: int = 20_000
    leases: Mapping[str, int] = {}
    """The leases that have not lapsed: 0 for one that is kept up, or else since when it has been silent."""
    belongings: Mapping[str, bytes] = {}
    """Those that have been looked up."""
    trust: Trust = Trust.FULL
    heard_ms: Mapping[str, int] = {}
    """For other replicas' leases that seem to be kept up, when each last was. It may have been lost since."""


class Step(Struct, gc=False):
    engine: AnyEngine
    command: Command
    caller: Caller
    now: int
    conditions: Conditions
    state: MatchState
    entry: EntryParts
    seat: int | None
    ticket: int
    """The caller's, like `seat`, as the command found it."""
    revision: int
    """That ticket's."""
    events: list[Event] = []
    last_public: int = -1
    """The index of the last event that everyone sees."""
    data: GameData[Any] | None = None
    """The game, once this command has touched it."""
    promised: tuple[int, ...] | None = None
    """The game's `next_to_move`, if its last call was a move that set it."""
    movers: Sequence[int] = ()
    """Seats whose turn was used, and whose clocks start again."""
    ending: pb.EndReason.ValueType = pb.END_REASON_PLAYED_OUT
    """Why the match ends, if the rules turn out to have ended it."""
    must_store: bool = False
    """It is to be stored even if it tells nobody anything."""
    follow_up: tuple[str, Command] | None = None
    """A command for another match, once this one has landed."""
    _record: MatchRecord | None = None

    @property
    def record(self) -> MatchRecord:
        """To read or change. It is copied on first use, so a plain move reads `state.table` instead."""
        if self._record is None:
            self._record = MatchRecord()
            self._record.CopyFrom(self.state.table.record)
        return self._record

    @property
    def match(self) -> pb.Match:
        return self.record.match

    def table(self) -> Table:
        """With this command's changes so far. Take `record` and its parts afresh afterwards."""
        if self._record is not None:
            changed, self._record = self._record, None
            if changed != self.state.table.record:
                # A message that was built up takes several times the memory of a parsed one.
                self.state.table = Table(MatchRecord.FromString(changed.SerializeToString()))
        return self.state.table

    @property
    def over(self) -> bool:
        record = self._record
        return self.state.table.over if record is None else record.match.status >= pb.MATCH_STATUS_FINISHED

    def require_seat(self) -> int:
        if self.seat is None:
            raise Forbidden("NOT_SEATED", "this player has no seat in the match")
        return self.seat

    def require_owner(self) -> None:
        if not (access.acts_for_nobody(self.caller) or access.is_owner(self.state.table, self.caller)):
            raise Forbidden("NOT_OWNER", "only the match's owner may do this")

    def require_not_over(self) -> None:
        if self.over:
            raise Illegal("MATCH_OVER", "the match is over")

    def require_running(self) -> None:
        if not self.state.table.running:
            self.require_not_over()
            raise Illegal("NOT_STARTED", "the match is still waiting for players")

    def require_waiting(self) -> None:
        self.require_not_over()
        if self.state.table.running:
            raise Illegal("MATCH_RUNNING", "the match has begun")

    def game(self) -> GameData[Any]:
        if self.data is None:
            self.data = self.state.game(self.engine, self.now)
            if self.conditions.belongings:
                self.data.belongings.update(self.conditions.belongings)
        return self.data

    def act(self, **fields: Any) -> None:
        """Make one engine call, given as the fields of an Action."""
        if self.conditions.trust is Trust.SPARED and not fields.keys().isdisjoint(("drop_player", "close", "postpone")):
            self.game()
            return
        self.promised = None
        self.adopt(self.engine.perform(self.game(), self.entry.actions.add(at_ms=self.now, **fields)))

    def move(self, seat: int, move: bytes) -> None:
        engine, action = self.engine, self.entry.actions.add()
        action.at_ms, action.seat, action.move = self.now, seat, move
        data = engine.move(self.game(), decode(engine.move_type, move, "move"), seat)
        self.promised = None if data.chat or data.unsaved else data.next_to_move
        self.adopt(data)

    def adopt(self, data: GameData[Any]) -> None:
        """Take over the engine's result, and turn what it logged into events."""
        lines: Sequence[str] = ()
        if self.promised is None:
            lines, data = self.engine.messages(data)
        self.data, data.next_to_move = data, None
        for item in data.log:
            public, forms = item.public, self._by_ticket(item.private) if item.private else _NO_FORMS
            if public is None:
                self.events.append((False, None, forms))
            else:
                self.last_public = len(self.events)
                self.events.append((True, public.SerializeToString(), forms))
        data.log_start += len(data.log)
        data.log = []
        for line in lines:
            self.announce(chat=pb.Chat(text=line[:MAX_CHAT]))
        while data.bot_takeovers:
            self.hand_to_bot(data.bot_takeovers.pop(0))

    def _by_ticket(self, private: Mapping[int, Any]) -> dict[int, Said]:
        tickets = self.state.table.tickets if self._record is None else [own.ticket for own in self._record.seats]
        taken = [seat for seat in private if seat < len(tickets) and tickets[seat]]
        return {tickets[seat]: private[seat].SerializeToString() for seat in taken}

    def announce(self, **notice: Any) -> None:
        """Tell everyone of something, given as the field of a Notice."""
        self.last_public = len(self.events)
        self.events.append((True, pb.Notice(**notice), _NO_FORMS))

    def announce_seat(self, kind: str, seat: int, cause: pb.SeatCause.ValueType = pb.SEAT_CAUSE_UNSPECIFIED) -> None:
        occupant = self.match.seats[seat]
        self.announce(**{kind: pb.SeatChange(seat=seat, occupant=occupant, returning=seat == self.seat, cause=cause)})

    def hand_to_bot(self, number: int) -> None:
        seat = self.match.seats[number]
        if not seat.bot:
            seat.bot = self.engine.all_bot_levels()[0]
            self.note_departure([number])
            self.announce_seat("bot_took_over", number)

    def note_departure(self, numbers: Sequence[int]) -> None:
        """These seats go together. One that has gone already keeps its place."""
        seats = self.match.seats
        if not self.match.open_table:
            place = 1 + max(seat.departure for seat in seats)
            for number in numbers:
                seats[number].departure = seats[number].departure or place


def begin_step(
    engine: AnyEngine, before: MatchState, command: Command, caller: Caller, now: int, conditions: Conditions
) -> Step:
    seat = before.table.seats.get(caller.player_id)
    ticket = SPECTATOR if seat is None else before.table.tickets[seat]
    entry = EntryParts()
    entry.command = command.SerializeToString()
    entry.at_ms, entry.ticket, entry.counts.public = now, ticket, before.public_events
    if before.private_events:
        entry.counts.private.update(before.private_events)
    return Step(engine, command, caller, now, conditions, replace(before), entry, seat, ticket, before.revision(ticket))
