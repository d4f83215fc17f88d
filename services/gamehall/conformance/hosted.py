"""A match played through the host's own referee, in memory."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from google.protobuf.message import Message

from gamehall.api.v1 import match_pb2 as pb
from gamehall.api.v1.match_service_pb2 import CreateMatchRequest
from gamehall.api.v1.stored_pb2 import Command
from gamehall.common.callers import BACKEND, backend_for
from gamehall.common.refusal import Status
from gamehall.conformance.playthrough import MAX_ACTIONS, START_MS, Data, Trial, encoded
from gamehall.conformance.verdict import Breach, Inapplicable
from gamehall.engine import RandomStream, Refusal
from gamehall.engine.data import BELONGINGS_NEEDED
from gamehall.host.match import audience, creation, referee
from gamehall.host.match.step import Conditions

LEASE = "lease"


class Venue(NamedTuple):
    """What a match is opened from."""

    trial: Trial
    seed: str
    moves_to_try: Callable[[Data, int, RandomStream], Sequence[Message]]
    """For a seat, best first. Some may be refused."""


class HostedMatch:
    def __init__(self, venue: Venue, purpose: str, clock: pb.Clock | None = None) -> None:
        trial = self.trial = venue.trial
        self.engine = trial.engine
        self.random = RandomStream.from_seed(venue.seed, purpose)
        self.now = START_MS
        self.rows: list[bytes] = []
        self._moves_to_try = venue.moves_to_try
        self._belongings: dict[str, bytes] = {}
        seats = [pb.SeatRequest(player_id=f"player-{seat}") for seat in trial.seats]
        request = CreateMatchRequest(
            options=encoded(trial.options), player_count=trial.players, seats=seats, clock=clock
        )
        self.state = creation.new_match(self.engine, request, BACKEND, self.now, self.random.secret())
        self.ask(None, create={})

    @property
    def seats(self) -> Sequence[pb.Seat]:
        return self.state.record.match.seats

    @property
    def over(self) -> bool:
        return self.state.table.over

    def game(self) -> Data:
        return self.state.game(self.engine, self.now)

    def ask(self, seat: int | None, **fields: Any) -> bool:
        """Judge a seat's command, or else the host's, given as the fields of a Command. Tells if it was stored."""
        caller = BACKEND if seat is None else backend_for(self.seats[seat].player_id)
        command = Command(player_id=caller.player_id, **fields)
        while True:
            conditions = Conditions(leases={LEASE: 0}, belongings=self._belongings)
            try:
                ruling = referee.judge(self.engine, self.state, command, caller, self.now, conditions)
                break
            except Refusal as refusal:
                wanted = set(refusal.details["player_ids"].split("\n")) if refusal.code == BELONGINGS_NEEDED else set()
                if wanted <= self._belongings.keys():
                    raise
                self._belongings = dict.fromkeys(wanted, b"") | self._belongings
        if ruling.saved:
            self.state = ruling.state
            self.rows.append(ruling.row)
            self._belongings |= ruling.belongings or {}
        return ruling.saved

    def wait(self) -> None:
        """Let time pass until the next thing is due."""
        self.now = max(self.now, self.state.due_ms)
        self.ask(None, tick={})

    def play_until(self, done: Callable[[], object], step: Callable[[], None] | None = None) -> None:
        """Or until the match is over."""
        for _ in range(MAX_ACTIONS):
            if self.over or done():
                return
            (step or self.step)()
        raise Breach(f"the match has not ended after {MAX_ACTIONS} random moves")

    def step(self) -> None:
        """Make a random move, or let the game's deadline pass."""
        awaited, timed = list(self.state.awaited), bool(self.state.game_deadline_ms)
        if dropped := [seat for seat in awaited if self.seats[seat].dropped]:
            raise Breach(f"the game waits for seat {dropped[0]}, which was dropped")
        if not timed or self.random.below(4):
            # A seat may have moves although the game waits for nobody: a bet, say.
            seats = awaited or [number for number, seat in enumerate(self.seats) if not seat.dropped]
            self.random.shuffle(seats)
            if any(self._move(seat) for seat in seats):
                return
        if timed:
            self.wait()
        elif awaited:
            raise Inapplicable("no move could be found")
        else:
            raise Breach("the game has not ended, but waits for nobody and has no deadline")

    def look(self) -> None:
        """Have every audience ask for its view."""
        for player_id in ("", *self.state.table.seats):
            audience.view(self.engine, self.state, backend_for(player_id), self.now)

    def _move(self, seat: int) -> bool:
        by_bot = bool(self.seats[seat].bot)
        for move in self._moves_to_try(self.game(), seat, self.random):
            play = Command.Play(move=encoded(move), bot_seat=seat if by_bot else None)
            try:
                if self.ask(None if by_bot else seat, play=play):
                    return True
            except Refusal as refusal:
                if refusal.status in (Status.INTERNAL, Status.DEADLINE_EXCEEDED):
                    raise
        return False
