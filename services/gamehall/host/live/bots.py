"""Bots think in worker processes: on a thread they would hold the GIL against every match."""

import asyncio
import contextlib
import os
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any

from msgspec.structs import replace

from gamehall.common.clock import now_ms
from gamehall.common.pools import process_pool
from gamehall.common.refusal import Unavailable
from gamehall.engine import AnyEngine, GameData, RandomStream
from gamehall.host.match.state import MatchState
from gamehall.host.rules import consult, rules_failed

_worker_engine: AnyEngine


class Bots:
    def __init__(self, engine: AnyEngine, workers: int) -> None:
        self._engine = engine
        self._workers = workers
        self._pool: ProcessPoolExecutor | None = None
        self._unattended = asyncio.Semaphore(2 * workers)
        self._threads = asyncio.Semaphore(workers)

    async def choose_in(self, state: MatchState, seat: int, revision: int) -> bytes:
        table, level = state.table, state.record.match.seats[seat].bot
        # People must not queue behind matches in which only bots are playing.
        async with self._unattended if len(table.sidelined) == len(table.seats) else contextlib.nullcontext():
            return await self.choose(state.game(self._engine, now_ms()), seat, level, revision)

    async def choose(self, data: GameData[Any], seat: int, level: str, nonce: int) -> bytes:
        """The serialized move of a seat's bot, which learns no more than that seat sees."""
        engine = self._engine
        # A game's messages often cannot be pickled, so the state travels apart.
        game = (data.state.SerializeToString(), replace(data.carried(), state=None))
        question = (*game, seat, level, RandomStream.from_seed(data.seed, f"bot{seat}", nonce).secret())
        if engine.blocking:
            # People's moves need the same threads.
            async with self._threads:
                return await consult(engine, _think, engine, *question)
        if self._pool is None:
            self._pool = process_pool(self._workers, partial(_start_worker, engine))
        pool = self._pool
        try:
            return await asyncio.get_running_loop().run_in_executor(pool, _think_in_worker, *question)
        except BrokenProcessPool:
            if self._pool is pool:
                self.close()
            raise Unavailable("BOT_LOST", "a bot's process died") from None
        except Exception as error:
            raise rules_failed(error) from None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)
            self._pool = None


def _think(engine: AnyEngine, state: bytes, rest: GameData[Any], seat: int, level: str, key: bytes) -> bytes:
    data = replace(rest, state=engine.state_type.FromString(state))
    return engine.choose_move(data, seat, level, RandomStream(key)).SerializeToString()


def _think_in_worker(*question: Any) -> bytes:
    return _think(_worker_engine, *question)


def _start_worker(engine: AnyEngine) -> None:
    global _worker_engine
    _worker_engine = engine
    os.nice(5)
