"""One match in memory. Each command takes one path: judge, commit, tell."""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable
from functools import partial

import msgspec
from google.protobuf.empty_pb2 import Empty

from gamehall.api.v1.stored_pb2 import Command, Entry, MatchRecord
from gamehall.common import clock
from gamehall.common.callers import BACKEND, Caller
from gamehall.common.refusal import Refusal, Status, Unavailable
from gamehall.common.runtime import Tasks
from gamehall.engine import AnyEngine
from gamehall.engine.data import BELONGINGS_NEEDED
from gamehall.host.live import repeats, writes
from gamehall.host.live.committer import Committer
from gamehall.host.live.faults import Faults
from gamehall.host.live.instant import Instant
from gamehall.host.live.uptime import Uptime, recovery
from gamehall.host.live.watchers import Watchers
from gamehall.host.match import access, audience
from gamehall.host.match.referee import Ruling, judge, note_refusal, ruled_before
from gamehall.host.match.state import MatchState
from gamehall.host.match.step import Conditions
from gamehall.host.match.table import Table
from gamehall.host.records.history import History, match_restored
from gamehall.host.rules import rules_failed
from gamehall.store.base import Amendment, Store, StoreError

log = logging.getLogger(__name__)

MAX_QUEUE = 1024
TICK = Command(tick=Empty())
_ROUNDS = range(50)
_MAX_TICKS_BEFORE_COMMAND = 64
_MAX_ROWS_TO_RELAY = 64
_NO_MATCH = MatchState(table=Table(MatchRecord()))

Guard = Callable[[Ruling], Awaitable[None]]
"""May refuse a ruling before its commit, by what the store says of other matches."""
Amender = Callable[[Ruling], Awaitable[tuple[Ruling, Amendment]]]
"""Works out what a ruling changes of the past. No other command comes between that and the commit."""


class Job(msgspec.Struct, frozen=True):
    command: Command | None
    """None only brings the match up to date."""
    caller: Caller
    done: Callable[[Ruling | Refusal], None]
    dry_run: bool = False
    unopened: MatchState | None = None
    """For `create`, the match to open."""
    guard: Guard | None = None
    amender: Amender | None = None


_CATCH_UP = Job(None, BACKEND, lambda _: None)


class Surroundings(msgspec.Struct, frozen=True):
    """What all of a game's runners share."""

    engine: AnyEngine
    store: Store
    committer: Committer
    uptime: Uptime
    instant: Instant
    history: History
    tasks: Tasks
    changed: Callable[["Runner"], None]
    """Told when a match may need waking at another time."""
    follow_up: Callable[[str, Command], None]
    not_found: Callable[["Runner"], None]


class Runner:
    """It judges by what it has in memory, and leaves it to the store's keys to catch a repeated move id or a
    replica that is behind. So after a conflict, and before any answer that stores nothing, it checks and goes
    round again.
    """

    def __init__(self, match_id: str, around: Surroundings) -> None:
        self.match_id = match_id
        self.state = _NO_MATCH
        """The last one committed."""
        self.position = 0
        self.watchers = Watchers(match_id, around.history, around.tasks, _NO_MATCH)
        self.trusted = False
        """The match was loaded, and no commit since has failed."""
        self.last_used_ms = clock.now_ms()
        self.holds = 0
        """Callers that need it to stay in memory across an await."""
        self.queue: deque[Job] = deque()
        self._around = around
        self._worker: asyncio.Task[None] | None = None
        self._resting: asyncio.Future[None] | None = None
        self._stored_table: Table | None = None
        self._recovered_to_ms = 0
        self._faults = Faults()
        self._gone_back = self._deleted = False

    @property
    def in_use(self) -> bool:
        return bool((self._worker and not self._resting) or self.holds or self.watchers)

    @property
    def restored(self) -> bool:
        """It has gone back to a backup, though if it is over it may not have said so yet."""
        owed = self._around.uptime.recovery(self.state.at_ms)
        return self.state.record.restored or self._gone_back or bool(owed and owed.recover.skipped)

    def submit(self, job: Job) -> None:
        if len(self.queue) >= MAX_QUEUE:
            job.done(Refusal(Status.RESOURCE_EXHAUSTED, "MATCH_BUSY", f"the match has {MAX_QUEUE} commands waiting"))
            return
        self.queue.append(job)
        if (resting := self._resting) and not resting.done():
            self._resting = None
            resting.set_result(None)
        elif not self._worker:
            self._worker = self._around.tasks.spawn(self._work())

    def stop(self) -> None:
        """It leaves memory."""
        if self._worker and self._resting:
            self._worker.cancel()
            self._worker = self._resting = None

    async def run(
        self,
        command: Command | None,
        caller: Caller = BACKEND,
        *,
        unopened: MatchState | None = None,
        guard: Guard | None = None,
        amender: Amender | None = None,
    ) -> Ruling:
        future: asyncio.Future[Ruling | Refusal] = asyncio.get_running_loop().create_future()

        def done(end: Ruling | Refusal) -> None:
            if not future.done():
                future.set_result(end)

        self.submit(Job(command, caller, done, False, unopened, guard, amender))
        result = await future
        if isinstance(result, Refusal):
            raise result
        return result

    async def current(self) -> MatchState:
        """The latest state, wherever it was written."""
        self.last_used_ms = clock.now_ms()
        if not self.trusted or self._around.store.shared or self._owes_recovery():
            await self.run(None)
        return self.state

    def catch_up(self) -> None:
        """Load what another replica wrote. Any number of notices share one place in the queue."""
        if not any(job is _CATCH_UP for job in self.queue):
            self.submit(_CATCH_UP)

    def reload(self) -> None:
        """The match was changed in the store, and not by a command."""

        def distrust(_: Ruling | Refusal) -> None:
            self.trusted = False
            self.catch_up()

        # Again after the commands that are under way, since each that lands restores the trust.
        self.trusted = False
        self.submit(Job(None, BACKEND, distrust))

    async def _work(self) -> None:
        """One task serves the match for as long as it is in memory: a new one for each move would cost a tenth more."""
        loop = asyncio.get_running_loop()
        while self.queue or self.position:
            if not self.queue:
                self._resting = loop.create_future()
                await self._resting
            job = self.queue.popleft()
            try:
                self._answer(job, await (self._refresh() if job.command is None else self._carry_out(job, job.command)))
            except StoreError as failure:
                # Each would wait for the store in its turn, and might land long after its caller has left.
                failed, self.queue = [job, *self.queue], deque()
                for job in failed:
                    self._answer(job, failure)
            except Refusal as refusal:
                self._answer(job, refusal)
            except Exception:
                log.exception("a command failed in match %s", self.match_id)
                self.trusted = False
                self._answer(job, Refusal(Status.INTERNAL, "INTERNAL", "the server failed; see its log"))
            del job
        self._worker = None
        self._around.not_found(self)

    def _answer(self, job: Job, result: Ruling | Refusal) -> None:
        try:
            job.done(result)
        except Exception:
            log.exception("an answer failed in match %s", self.match_id)

    async def _carry_out(self, job: Job, command: Command) -> Ruling:
        uptime, caller = self._around.uptime, job.caller
        key = writes.move_key(command.player_id, command.move_id)
        checked = job.dry_run or not self.trusted
        for _ in _ROUNDS:
            if checked:
                await self._load(must_exist=job.unopened is None)
            if job.unopened is not None and (self.position or self._deleted):
                return self._opened_before(job.unopened)
            self.last_used_ms = now = self._around.instant.now_ms()
            if clock.monotonic() > uptime.current_until or 0 < self.state.due_ms <= now or self._owes_recovery():
                now = await self._do_what_is_owed(with_deadlines=command is not TICK)
            if checked and command.move_id:
                # After the last load, or a move that has just landed elsewhere would be refused for following itself.
                key, first = await self._first_result(command, caller)
                if first:
                    return first
            amendment = None
            try:
                ruling = await self._judge(job.unopened or self.state, command, caller, now, job.dry_run)
                if job.guard and ruling.saved:
                    await job.guard(ruling)
                if job.amender and ruling.saved:
                    ruling, amendment = await job.amender(ruling)
            except Refusal as refusal:
                # A fault in the rules has been logged, and only a move id could make another round differ.
                if checked or (refusal.status == Status.INTERNAL and not key):
                    kept = None if job.dry_run else note_refusal(self.state, command, caller, now, refusal)
                    if kept is None or await self._commit(kept, key):
                        raise
            else:
                if await self._commit(ruling, key, amendment) if ruling.row else checked:
                    return ruling
            checked = True
        raise Unavailable("CONTENTION", "other replicas kept changing the match; try again")

    async def _judge(
        self,
        state: MatchState,
        command: Command,
        caller: Caller,
        now: int,
        dry_run: bool = False,
        conditions: Conditions | None = None,
    ) -> Ruling:
        engine, conditions = self._around.engine, conditions or self._around.uptime.conditions
        try:
            # As `consult` does. Calling it would add 3% to the service's work for a move.
            if engine.blocking:
                return await asyncio.to_thread(judge, engine, state, command, caller, now, conditions, dry_run)
            return judge(engine, state, command, caller, now, conditions, dry_run)
        except Exception as error:
            refusal = error if isinstance(error, Refusal) else rules_failed(error)
        again = partial(self._judge, state, command, caller, now, dry_run)
        if (wanted := _belongings_wanted(refusal)) - conditions.belongings.keys():
            found = dict.fromkeys(wanted, b"") | await self._around.store.belongings(self.match_id, [*wanted])
            return await again(conditions._replace(belongings={**conditions.belongings, **found}))
        return await self._faults.get_past(refusal, state, command, now, conditions, again)

    async def _commit(self, ruling: Ruling, key: bytes | None = None, amendment: Amendment | None = None) -> bool:
        """If it lands, tell of it. False if it lost a conflict."""
        around, position = self._around, self.position + 1
        outcome = await around.committer.commit(
            writes.write_for(self.match_id, position, key, ruling, self.state, self._stored_table, amendment)
        )
        if outcome is True:
            self.state, self.position, self.trusted = ruling.state, position, True
            self._stored_table = ruling.state.table
            self.watchers.tell(None if ruling.skips_seqs else ruling.told, ruling.state, position)
        else:
            self.trusted = False
            if outcome is False:
                return False
            if not (isinstance(outcome, StoreError) and await self._has_landed(ruling, position)):
                raise outcome
        around.changed(self)
        around.committer.moves += ruling.is_move
        if ruling.follow_up:
            around.follow_up(*ruling.follow_up)
        return True

    async def _has_landed(self, ruling: Ruling, position: int) -> bool:
        """A commit failed without saying whether it landed. The log knows."""
        await self._load(must_exist=False)
        rows = await self._around.store.read(self.match_id, position, 1)
        return bool(rows) and rows[0].data == ruling.row

    def _opened_before(self, unopened: MatchState) -> Ruling:
        if self.state.record.creation_hash != unopened.record.creation_hash:
            raise Refusal(Status.ALREADY_EXISTS, "MATCH_EXISTS", f"match {self.match_id} already exists")
        return Ruling(self.state)

    async def _first_result(self, command: Command, caller: Caller) -> tuple[bytes | None, Ruling | None]:
        try:
            key, position, entry = await repeats.look_up(
                self._around.store, self._around.engine, self.match_id, command
            )
            if entry is not None and entry.HasField("refusal"):
                failure = entry.refusal
                raise Refusal(Status(failure.status), failure.code, failure.message, **failure.details)
        except Refusal as refusal:
            if not isinstance(refusal, StoreError):
                access.require_may_look(self.state.table, caller, command.invite)
            raise
        if entry is None:
            return key, None
        if position > self.position:
            await self._load()
        return key, ruled_before(self.state, entry)

    def _owes_recovery(self) -> bool:
        last_outage_ms = self._around.uptime.last_outage_ms
        return self._gone_back or (last_outage_ms > self.state.at_ms and last_outage_ms > self._recovered_to_ms)

    async def _do_what_is_owed(self, *, with_deadlines: bool) -> int:
        """A command must find its time given back, and then the deadlines that have passed. Gives its time."""
        uptime = self._around.uptime
        for _ in range(_MAX_TICKS_BEFORE_COMMAND):
            if clock.monotonic() > uptime.current_until:
                await uptime.beat()
            now = clock.now_ms()
            if self.position and self._owes_recovery():
                await self._recover(now)
            elif not (with_deadlines and 0 < self.state.due_ms <= now):
                return now
            else:
                try:
                    ruling = await self._judge(self.state, TICK, BACKEND, now)
                except Refusal:
                    # A timed step that fails must not lock the players out.
                    break
                if not ruling.saved:
                    break
                if not await self._commit(ruling):
                    await self._load()
        return clock.now_ms()

    async def _recover(self, now: int) -> None:
        uptime = self._around.uptime
        until_ms = uptime.last_outage_ms
        command = recovery(0, now, restored=True) if self._gone_back else uptime.recovery(self.state.at_ms)
        ruling = command and await self._judge(self.state, command, BACKEND, now)
        if ruling and ruling.saved and not await self._commit(ruling):
            await self._load()
        else:
            self._recovered_to_ms, self._gone_back = until_ms, False

    async def _refresh(self) -> Ruling:
        for _ in _ROUNDS:
            await self._load()
            # One that is over has no clock, and makes its seqs jump only when it has something new to say.
            if self.state.table.over or not self._owes_recovery():
                break
            await self._recover(clock.now_ms())
            if not self._owes_recovery():
                break
        return Ruling(self.state)

    async def _load(self, *, must_exist: bool = True) -> None:
        store = self._around.store
        if not self.trusted or store.shared:
            await self._read(store)
        if must_exist and not self.position:
            raise access.match_not_found(self.match_id)

    async def _read(self, store: Store) -> None:
        snapshot, first_load = await store.load(self.match_id), not self.position
        self._deleted = snapshot is not None and not snapshot.record
        if self._deleted:
            self.state, self.position, snapshot = _NO_MATCH, 0, None
            self.watchers.fail_all(access.match_not_found(self.match_id))
        if (snapshot.position if snapshot else 0) < self.position:
            log.error("the store has lost commands of match %s, as after a restore", self.match_id)
            self.state, self.position, first_load, self._gone_back = _NO_MATCH, 0, True, snapshot is not None
            self.watchers.fail_all(match_restored(0))
        if snapshot and snapshot.position > self.position:
            state = await writes.read_state(store, self.match_id, snapshot)
            told = await self._missed_events(store, snapshot.position) if self.watchers else None
            self.state, self.position = state, snapshot.position
            self._stored_table = state.table if snapshot.progress else None
            self.watchers.tell(told, state, snapshot.position)
            # After that, a replica keeps the time for its own writes and for matches that it claims.
            if first_load or not store.shared:
                self._around.changed(self)
        self.trusted = bool(self.position)

    async def _missed_events(self, store: Store, head: int) -> list[audience.Told] | None:
        """None if the watchers had better read the log for themselves."""
        missed = head - self.position
        rows = await store.read(self.match_id, self.position + 1, missed) if missed <= _MAX_ROWS_TO_RELAY else []
        entries = [Entry.FromString(row.data) for row in rows]
        if len(rows) != missed or rows[-1].position != head or any(entry.skipped for entry in entries):
            return None
        return [each for entry in entries for each in audience.told_in(entry)]


def _belongings_wanted(refusal: Refusal) -> set[str]:
    return set(refusal.details["player_ids"].split("\n")) if refusal.code == BELONGINGS_NEEDED else set()
