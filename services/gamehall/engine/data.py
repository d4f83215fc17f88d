"""What an engine's methods receive and return."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Generic, NamedTuple, TypeVar

from google.protobuf.message import Message

from gamehall.api.v1.actions_pb2 import Action, Setup
from gamehall.engine.random_stream import RandomStream

StateT = TypeVar("StateT", bound=Message)

_NOBODY: Mapping[int, Message] = {}


class LogItem(NamedTuple):
    """One event in each of its forms. Its audiences are fixed when it happens."""

    public: Message | None
    private: Mapping[int, Message]

    def seen_by(self, seat: int | None) -> Message | None:
        """The one filter for a game's events. None is a spectator."""
        return self.public if seat is None else self.private.get(seat, self.public)


@dataclass(slots=True)
class GameData(Generic[StateT]):
    """A game: its state, and what has come of it.

    Each call gets a private copy, which the host throws away if the call raises. Only `state` and
    `streams_used` carry over to the next call; the host moves the rest to the store.
    """

    state: StateT
    seed: str
    now: int = 0
    """The time of this call, in Unix milliseconds."""
    streams_used: int = 0
    log: list[LogItem] = field(default_factory=list)
    log_start: int = 0
    """How many items came before `log`, and now live in the store."""
    chat: list[str] = field(default_factory=list)
    """Lines for the match's chat; see Engine.messages."""
    bot_takeovers: list[int] = field(default_factory=list)
    """Seats that the rules want a bot to play from now on."""
    unsaved: bool = False
    """Set by a move that only answers, such as a hint; see Engine.to_save."""
    setup: Setup | None = None
    actions: list[Action] = field(default_factory=list)
    """With `setup`, what Engine.replay plays again."""
    next_to_move: tuple[int, ...] | None = None
    """A move may set this to what Engine.current_player now gives, as a promise that the game goes on with the
    same scores, round, factions and deadline. The host then need not ask."""

    def tell(self, event: Message, private: Mapping[int, Message] = _NOBODY) -> None:
        """Log an event for everyone. The seats in `private` get their own form instead."""
        self.log.append(LogItem(event, private))

    def whisper(self, seat: int, event: Message) -> None:
        """Log an event for one seat. Nobody else can tell that it happened."""
        self.log.append(LogItem(None, {seat: event}))

    def random(self) -> RandomStream:
        """A stream that this game has not used before."""
        self.streams_used += 1
        return RandomStream.from_seed(self.seed, "game", self.streams_used - 1)

    def copy(self) -> "GameData[StateT]":
        state = type(self.state)()
        state.CopyFrom(self.state)
        return replace(
            self,
            state=state,
            log=list(self.log),
            chat=list(self.chat),
            bot_takeovers=list(self.bot_takeovers),
            actions=list(self.actions),
            next_to_move=None,
        )
