"""One game's matches, and what they share."""

import contextlib
import secrets
from collections.abc import Sequence

from google.protobuf.empty_pb2 import Empty

from gamehall.api.v1.match_service_pb2 import CreateMatchRequest, GetViewResponse
from gamehall.api.v1.stored_pb2 import Command
from gamehall.common import clock
from gamehall.common.callers import Caller, backend_for
from gamehall.common.refusal import Refusal
from gamehall.common.runtime import Tasks
from gamehall.common.text import required
from gamehall.engine import AnyEngine
from gamehall.host import metrics
from gamehall.host.live.bots import Bots
from gamehall.host.live.committer import Committer
from gamehall.host.live.instant import Instant
from gamehall.host.live.quotas import Quotas
from gamehall.host.live.runner import Runner, Surroundings
from gamehall.host.live.timers import Timers
from gamehall.host.live.uptime import Uptime
from gamehall.host.match import access, audience, creation
from gamehall.host.match.state import MatchState
from gamehall.host.records.activity import Activity
from gamehall.host.records.history import History
from gamehall.host.records.results import Results
from gamehall.host.records.summaries import Summaries
from gamehall.host.rules import consult
from gamehall.host.settings import ServiceSettings
from gamehall.store.base import Store


class Hall:
    def __init__(self, engine: AnyEngine, store: Store, settings: ServiceSettings) -> None:
        self.engine = engine
        self.store = store
        self.settings = settings
        self.policy = creation.Policy(may_create=settings.player_create, rated=settings.rated == "all")
        self.tasks = Tasks()
        self.committer = Committer(store)
        self.uptime = Uptime(store, self.committer, settings)
        self.history = History(store)
        self.results = Results(store, engine.name, settings.heartbeat_seconds)
        self.summaries = Summaries(store, engine.name, self.results)
        self.activity = Activity(store, self.summaries, settings.heartbeat_seconds)
        self.quotas = Quotas(store, settings)
        self.bots = Bots(engine, settings.bot_workers)
        self.timers = Timers(self.bots, self.tasks)
        self.runners: dict[str, Runner] = {}
        self.draining = False
        self._around = Surroundings(
            engine,
            store,
            self.committer,
            self.uptime,
            Instant(),
            self.history,
            self.tasks,
            self.timers.arm,
            self._follow_up,
            self.forget,
        )
        self.tasks.spawn(self.committer.run())
        store.listen(self.note_position)
        metrics.MATCHES.set_function(self.runners.__len__)

    def runner(self, match_id: str) -> Runner:
        """The match's runner. Give it a job, or a hold, before the next await."""
        runner = self.runners.get(match_id)
        if runner is None:
            match_id = required(match_id.strip(), "match_id")
            if not access.is_match_id(match_id):
                raise access.match_not_found(match_id)
            runner = self.runners.setdefault(match_id, Runner(match_id, self._around))
        return runner

    async def look_at(self, match_id: str, caller: Caller, invite: str = "") -> Runner:
        """The runner of a match that exists for this caller, up to date."""
        runner = self.runner(match_id)
        access.require_may_look((await runner.current()).table, caller, invite)
        return runner

    async def view(self, state: MatchState, caller: Caller) -> GetViewResponse:
        view = await consult(self.engine, audience.view, self.engine, state, caller, clock.now_ms())
        await self.results.add_ratings([view.match])
        return view

    async def create(self, request: CreateMatchRequest, caller: Caller, *, room: bool = False) -> MatchState:
        engine, now, entropy = self.engine, clock.now_ms(), secrets.token_bytes(32)
        unopened = await consult(
            engine, creation.new_match, engine, request, caller, now, entropy, self.policy, room=room
        )
        return await self.open(unopened, caller)

    async def open(self, unopened: MatchState, caller: Caller) -> MatchState:
        async with self.quotas.opening(unopened.table, caller) as guard:
            runner = self.runner(unopened.record.match.match_id)
            return (await runner.run(Command(create=Empty()), unopened=unopened, guard=guard)).state

    async def delete(self, match_ids: Sequence[str], swept_through: int = 0) -> None:
        """Those of them that have ended. They must have been rated."""
        try:
            await self.store.custody.delete(match_ids, clock.now_ms(), swept_through)
        finally:
            self.committer.written.set()
            for runner in filter(None, map(self.runners.get, match_ids)):
                runner.reload()

    async def was_deleted(self, match_id: str) -> bool:
        snapshot = await self.store.load(match_id) if access.is_match_id(match_id := match_id.strip()) else None
        return snapshot is not None and not snapshot.record

    def forget(self, runner: Runner) -> None:
        self.timers.cancel(runner)
        runner.stop()
        if self.runners.get(runner.match_id) is runner:
            del self.runners[runner.match_id]

    def note_position(self, match_id: str, position: int) -> None:
        """The store has this match at this position: catch up, if anyone here is watching."""
        runner = self.runners.get(match_id)
        if runner and position > runner.position:
            if runner.watchers or runner.holds:
                runner.catch_up()
            elif not runner.in_use:
                self.forget(runner)

    def _follow_up(self, match_id: str, command: Command) -> None:
        async def send() -> None:
            # One that is lost is made up for when the offer lapses, or is next asked for.
            with contextlib.suppress(Refusal):
                await self.runner(match_id).run(command, backend_for(command.player_id))

        self.tasks.spawn(send())

    async def close(self) -> None:
        await self.tasks.cancel()
        self.timers.cancel_all()
        self.bots.close()
        await self.store.close()
