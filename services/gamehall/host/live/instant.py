"""The time that a command is judged at."""

import asyncio

from gamehall.common import clock


class Instant:
    """One reading of the clock for a whole turn of the loop.

    The commands of a batch arrive together and are told together, so none is charged for its place in it. Matches
    with like clocks also get equal deadlines, which are then serialized and printed once.
    """

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._ms = 0

    def now_ms(self) -> int:
        if not self._ms:
            self._ms = clock.now_ms()
            self._loop.call_soon(self._pass)
        return self._ms

    def _pass(self) -> None:
        self._ms = 0
