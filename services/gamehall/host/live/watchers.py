"""Gets a match's events to those who watch it, in order, whatever their pace."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from gamehall.api.v1.stored_pb2 import Connection
from gamehall.common.refusal import Refusal
from gamehall.common.runtime import Tasks
from gamehall.host import metrics
from gamehall.host.match import presence
from gamehall.host.match.audience import Told
from gamehall.host.match.state import MatchState
from gamehall.host.match.table import Table
from gamehall.host.records.history import History

_CATCH_UP_EVENTS = 128


class Outlet(Protocol):
    """Where one watch's messages go."""

    def is_full(self) -> bool: ...

    async def until_room(self) -> None: ...

    def begin(self, response: bytes) -> None:
        """Send the first WatchResponse."""

    def send(self, seq: int, body: bytes) -> None:
        """Send an event, whose body has no seq."""

    def fail(self, refusal: Refusal) -> None: ...


@dataclass(slots=True, eq=False)
class Watcher:
    outlet: Outlet
    player_id: str
    ticket: int
    seq: int
    """The last event sent."""
    connection: bytes = b""
    """The Connection that it holds, if any, which takes far less memory serialized."""
    catching_up: asyncio.Task[None] | None = None
    """Set while it is fed from the store instead of live."""


class Watchers:
    def __init__(self, match_id: str, history: History, tasks: Tasks, state: MatchState) -> None:
        self._match_id = match_id
        self._history = history
        self._tasks = tasks
        self._state, self._position = state, 0
        self.all: dict[Watcher, None] = {}

    def __len__(self) -> int:
        return len(self.all)

    def add(self, watcher: Watcher) -> None:
        self.all[watcher] = None
        metrics.WATCHERS.inc()
        watcher.ticket = watcher.ticket or self._state.ticket_of(watcher.player_id)
        if refusal := _displaced(watcher, self._state.table):
            self._fail(watcher, refusal)
        elif watcher.seq < self._state.revision(watcher.ticket):
            self._set_aside(watcher)

    def remove(self, watcher: Watcher) -> None:
        if watcher in self.all:
            del self.all[watcher]
            metrics.WATCHERS.dec()
            if watcher.catching_up:
                watcher.catching_up.cancel()

    def tell(self, told: Sequence[Told] | None, state: MatchState, position: int) -> None:
        """Pass on the committed events that led to this state. With None, everyone reads the store."""
        seats_changed = state.table is not self._state.table
        self._state, self._position = state, position
        if seats_changed or told is None:
            for watcher in self.all:
                # A new ticket has no past, so a spectator's seq runs straight on into the seat's.
                watcher.ticket = watcher.ticket or state.ticket_of(watcher.player_id)
                if told is None and watcher.catching_up is None:
                    self._set_aside(watcher)
        for public, private in told or ():
            for watcher in self.all:
                body = private.get(watcher.ticket, public)
                if body is not None and watcher.catching_up is None:
                    if watcher.outlet.is_full():
                        self._set_aside(watcher)
                    else:
                        watcher.seq += 1
                        watcher.outlet.send(watcher.seq, body)
        if seats_changed:
            for watcher in list(self.all):
                if refusal := _displaced(watcher, state.table):
                    self._fail(watcher, refusal)

    def fail_all(self, refusal: Refusal) -> None:
        for watcher in list(self.all):
            self._fail(watcher, refusal)

    def _fail(self, watcher: Watcher, refusal: Refusal) -> None:
        self.remove(watcher)
        watcher.outlet.fail(refusal)

    def _set_aside(self, watcher: Watcher) -> None:
        watcher.catching_up = self._tasks.spawn(self._catch_up(watcher))

    async def _catch_up(self, watcher: Watcher) -> None:
        try:
            while watcher.seq < self._state.revision(watcher.ticket):
                await watcher.outlet.until_room()
                async with self._history.turn:
                    # Those whose turn came first may have taken the room.
                    if watcher.outlet.is_full():
                        continue
                    for seq, body in await self._history.page_in_turn(
                        self._match_id, self._position, watcher.ticket, watcher.seq, _CATCH_UP_EVENTS
                    ):
                        watcher.seq = seq
                        watcher.outlet.send(seq, body)
        except Refusal as refusal:
            self._fail(watcher, refusal)
        watcher.catching_up = None


def _displaced(watcher: Watcher, table: Table) -> Refusal | None:
    """Why this watch cannot go on, if it cannot."""
    if not watcher.ticket:
        return presence.seat_lost() if watcher.connection else None
    if watcher.ticket not in table.tickets:
        return presence.seat_lost()
    if watcher.connection:
        own = table.record.seats[table.tickets.index(watcher.ticket)]
        return presence.displaced(own, Connection.FromString(watcher.connection))
    return None
