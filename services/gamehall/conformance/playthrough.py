"""Random play, as a list of positions for the checks to look at."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import Message
from msgspec.structs import replace

from gamehall.api.v1.actions_pb2 import Action, PlayerMetaData, Setup
from gamehall.conformance.verdict import Breach
from gamehall.engine import AnyEngine, GameData, RandomStream, Refusal

Data = GameData[Any]

START_MS = 1_700_000_000_000
MAX_ACTIONS = 20_000
OPEN_TABLE_ROUNDS = 2
OPEN_TABLE_PLAYERS = 3


@dataclass(frozen=True)
class Trial:
    """One way to set up a game."""

    engine: AnyEngine
    options: Message
    players: int

    @property
    def open_table(self) -> bool:
        return self.engine.open_table(self.options)

    @property
    def seats(self) -> range:
        return range(min(self.players, OPEN_TABLE_PLAYERS) if self.open_table else self.players)

    @property
    def audiences(self) -> list[int | None]:
        return [None, *self.seats]

    def __str__(self) -> str:
        return " ".join([self.engine.name, *str(self.options).split(), f"players: {self.players}"])

    def start(self, seed: str) -> Data:
        """A new game with everyone seated, as the host starts one."""
        setup = Setup(players=self.players, options=encoded(self.options), seed=seed, at_ms=START_MS)
        data = self.engine.begin(setup)
        for seat in self.seats:
            action = Action(at_ms=START_MS, seat=seat)
            meta_data = PlayerMetaData(name=f"Player {seat}", player_id=f"player-{seat}")
            (action.add_player if self.open_table else action.set_meta_data).CopyFrom(meta_data)
            data = self.engine.perform(data, action)
        return data

    def is_over(self, data: Data) -> bool:
        return self.engine.ended(data) or (self.open_table and (self.engine.round(data) or 0) > OPEN_TABLE_ROUNDS)


class Position(NamedTuple):
    """A game as the host would restore it, and what was done next (None at the end)."""

    data: Data
    action: Action | None


def encoded(message: Message) -> bytes:
    return message.SerializeToString(deterministic=True)


def restored(engine: AnyEngine, data: Data) -> Data:
    """The game after a trip through the store, which keeps no log."""
    state = engine.state_type.FromString(data.state.SerializeToString())
    return replace(data.carried(), state=state, belongings=dict(data.belongings))


def move_action(data: Data, seat: int, move: Message) -> Action:
    return Action(at_ms=data.now, seat=seat, move=encoded(move))


def random_action(trial: Trial, data: Data, random: RandomStream) -> Action:
    engine = trial.engine
    # A seat may have moves although the game does not wait for it: a bet, say.
    offers = {seat: moves for seat in trial.seats if (moves := engine.legal_moves(data, seat))}
    waited_for = [seat for seat in engine.current_player(data) if seat in offers]
    deadline = engine.deadline(data)
    if deadline is not None and (not offers or random.below(4) == 0):
        return Action(at_ms=max(deadline, data.now), at_deadline=Empty())
    if not offers:
        raise Breach("the game has not ended, but has no legal move and no deadline")
    seat = random.choice(waited_for if waited_for and random.below(8) else list(offers))
    return move_action(data, seat, random.choice(offers[seat]))


def play(trial: Trial, data: Data, random: RandomStream) -> Iterator[Position]:
    engine = trial.engine
    for _ in range(MAX_ACTIONS):
        before = restored(engine, data)
        if trial.is_over(before):
            yield Position(before, None)
            return
        action = random_action(trial, before, random)
        yield Position(before, action)
        try:
            data = engine.to_save(engine.perform(before.copy(), action)) or before
        except Refusal as refusal:
            if not action.HasField("move"):
                raise
            raise Breach(f"legal_moves offered a move that was refused: {refusal.code}", "legal_moves") from None
    raise Breach(f"the game has not ended after {MAX_ACTIONS} random moves")
