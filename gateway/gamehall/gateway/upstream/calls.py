"""The calls that wait for one game's answer.

They outlive a link: when it breaks, they are sent again on the next one, to that replica or another.
That is safe because every command either carries a move id or changes nothing when repeated.
"""

import itertools
import logging
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gamehall.common import clock
from gamehall.common.refusal import Refusal
from gamehall.gateway.upstream.replica import ClientRole, Replica
from gamehall.gateway.upstream.replica_set import ReplicaSet

log = logging.getLogger(__name__)

Answer = Callable[[bytes | Refusal], None]

_MOVE_ID_PREFIX = secrets.token_urlsafe(6)
_move_numbers = itertools.count()


def new_move_id() -> str:
    """An id for a command whose sender gave none."""
    return f"{_MOVE_ID_PREFIX}{next(_move_numbers):x}"


@dataclass(slots=True)
class _Call:
    method: str
    role: ClientRole
    request: bytes
    origin: str
    answer: Answer
    deadline: float
    slot: int


class Calls:
    """Their ids on the link are even, and those of watches odd."""

    def __init__(self, replicas: ReplicaSet, patience: float) -> None:
        self._replicas = replicas
        self._patience = patience
        self._last_id = 0
        self.open: dict[int, _Call] = {}

    def send(
        self, method: str, role: ClientRole, request: bytes, slot: int, origin: str, traceparent: str, answer: Answer
    ) -> None:
        self._last_id = call_id = (self._last_id + 2) % 2**32
        self.open[call_id] = _Call(method, role, request, origin, answer, clock.monotonic() + self._patience, slot)
        if replica := self._replicas.owners[slot]:
            replica.transmit(call_id, method, role, request, origin, traceparent)

    def answer(self, call_id: int, result: bytes | Refusal) -> None:
        if call := self.open.pop(call_id, None):
            try:
                call.answer(result)
            except Exception:
                log.exception("a socket failed on an answer")

    def send_again(self, owners_before: Sequence[Replica | None]) -> None:
        """Those whose slot has a new owner."""
        for call_id, call in self.open.items():
            if (replica := self._replicas.owners[call.slot]) and replica is not owners_before[call.slot]:
                replica.transmit(call_id, call.method, call.role, call.request, call.origin)

    def give_up(self, due_before: float, refusal: Refusal) -> None:
        for call_id in [each for each, call in self.open.items() if call.deadline < due_before]:
            self.answer(call_id, refusal)
