"""A tree search that plays any game: multiple-observer information-set Monte Carlo (Cowling, Powley and Whitehouse).

It never plays on in the real game. Each playout starts from a world that `redraw_hidden` has dealt afresh for the
searching seat, under a seed of its own. Each seat has its own tree, which branches only on what a spectator sees and
on that seat's own moves, so no seat can answer a move that lies face down.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from google.protobuf.message import Message
from msgspec.structs import replace

from gamehall.common.refusal import Illegal, Refusal
from gamehall.engine.data import GameData
from gamehall.engine.random_stream import RandomStream
from gamehall.engine.timing import Timing

Data = GameData[Any]
Game = Timing[Any, Any, Any, Any, Any]

HORIZON = 100
"""A playout that has not ended after this many steps is judged by the rankings as they stand."""
_EXPLORATION = 0.7


def imagined(engine: Game, data: Data, seat: int, random: RandomStream) -> Data:
    """A world that this seat cannot tell from the real one. The real seed would give away every later draw."""
    world = replace(data.carried(), seed=random.secret().hex()).copy()
    return engine.redraw_hidden(world, seat, random)


def playable_moves(engine: Game, data: Data, seat: int, random: RandomStream) -> Iterator[Message]:
    """The seat's legal moves in a random order, less any that only answer, as a hint does. Never empty."""
    world, found = imagined(engine, data, seat, random), False
    random.shuffle(moves := list(engine.legal_moves(world, seat)))
    for move in moves:
        if engine.to_save(engine.move(world.copy(), move, seat)) is not None:
            found = True
            yield move
    if not found:
        raise Illegal("NO_LEGAL_MOVE", f"legal_moves offers nothing to seat {seat}")


def search(engine: Game, data: Data, seat: int, random: RandomStream, steps: int) -> Message:
    """The best move found in about `steps` moves of trial play. The last playout is finished, not cut off."""
    moves = list(playable_moves(engine, data, seat, random))
    if len(moves) == 1:
        return moves[0]
    key, trees = random.secret(), defaultdict[int, _Node](_Node)
    while steps > 0:
        move, arm = trees[seat].select(moves, 0)
        # Every move's nth try meets the same luck, so few tries tell them apart.
        world = imagined(engine, data, seat, RandomStream(key, "world", arm.tries))
        playout = _Playout(engine, world, trees, RandomStream(key, "play", arm.tries))
        steps -= playout.run(seat, move, arm)
    return max(moves, key=trees[seat].merit)


@dataclass(slots=True)
class _Arm:
    """One move at one node."""

    tries: int = 0
    offers: int = 0
    """How often it could have been chosen: what is legal differs from world to world."""
    reward: float = 0

    def promise(self) -> float:
        return self.reward / self.tries + _EXPLORATION * math.sqrt(math.log(self.offers) / self.tries)


@dataclass(slots=True)
class _Node:
    """All that one seat has seen since the search began."""

    arms: defaultdict[bytes, _Arm] = field(default_factory=lambda: defaultdict(_Arm))
    after: "defaultdict[tuple[bytes, bytes | None], _Node]" = field(default_factory=lambda: defaultdict(_Node))
    """By what a spectator then sees, and the move if it was this seat's."""

    def select(self, moves: Sequence[Message], luck: int) -> tuple[Message, _Arm]:
        offered = [(move, self.arms[_encoded(move)]) for move in moves]
        for _, arm in offered:
            arm.offers += 1
        if untried := [each for each in offered if not each[1].tries]:
            return untried[luck % len(untried)]
        return max(offered, key=lambda each: each[1].promise())

    def merit(self, move: Message) -> tuple[int, float]:
        arm = self.arms[_encoded(move)]
        return arm.tries, arm.reward


class _Playout:
    """Down the trees as far as they reach, and then at random."""

    def __init__(self, engine: Game, world: Data, trees: defaultdict[int, _Node], random: RandomStream) -> None:
        self._engine, self._data, self._random = engine, world, random
        self._nodes = [trees[seat] for seat in range(len(engine.scores(world)))]
        self._chosen: list[tuple[int, _Arm]] = []

    def run(self, seat: int, move: Message, arm: _Arm) -> int:
        """Play out from this move, credit the moves chosen in the trees, and give the steps that it took."""
        self._play(seat, move, arm)
        steps = 1
        try:
            while steps < HORIZON and self._step():
                steps += 1
        except Refusal:
            # A redrawn world need not be one that the rules can finish.
            pass
        rewards = _rewards(self._engine.rankings(self._data), self._engine.scores(self._data))
        for mover, chosen in self._chosen:
            chosen.tries += 1
            chosen.reward += rewards[mover]
        return steps

    def _step(self) -> bool:
        engine, data, luck = self._engine, self._data, self._random.word()
        for seat in engine.current_player(data):
            if not (moves := engine.legal_moves(data, seat)):
                continue
            if self._nodes:
                self._play(seat, *self._nodes[seat].select(moves, luck))
            else:
                self._data = engine.move(data, moves[luck % len(moves)], seat)
            return True
        if engine.ended(data) or (deadline := engine.deadline(data)) is None:
            return False
        data.now = max(data.now, deadline)
        self._data = engine.at_deadline(data)
        return True

    def _play(self, seat: int, move: Message, arm: _Arm) -> None:
        self._data = self._engine.move(self._data, move, seat)
        self._chosen.append((seat, arm))
        if not arm.tries:
            self._nodes = []
            return
        seen, own = _encoded(self._engine.strip_secret(self._data, None)), _encoded(move)
        self._nodes = [node.after[seen, own if each == seat else None] for each, node in enumerate(self._nodes)]


def _rewards(rankings: Sequence[int], scores: Sequence[float]) -> list[float]:
    """For each seat, the share of the others that it beat, a tie counting half. Alone, it plays for its score."""
    if len(rankings) == 1:
        return [0.5 + math.copysign(1 - 1 / (1 + math.log1p(abs(scores[0]))), scores[0]) / 2]
    beaten = [sum(other > rank for other in rankings) + (rankings.count(rank) - 1) / 2 for rank in rankings]
    return [each / (len(rankings) - 1) for each in beaten]


def _encoded(message: Message) -> bytes:
    return message.SerializeToString(deterministic=True)
