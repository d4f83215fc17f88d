"""What an engine's methods receive and return."""

from collections.abc import Mapping
from typing import Generic, TypeVar

from google.protobuf.message import Message
from msgspec import Struct, field
from msgspec.structs import replace

from gamehall.api.v1.actions_pb2 import Action, Setup
from gamehall.common.refusal import Refusal, Status
from gamehall.engine.random_stream import RandomStream

StateT = TypeVar("StateT", bound=Message)

BELONGINGS_NEEDED = "BELONGINGS_NEEDED"
"""The code by which a call asks the host to look up belongings, and to make the call again."""

_NOBODY: Mapping[int, Message] = {}


class LogItem(Struct, frozen=True, gc=False):
    """One event in each of its forms. Its audiences are fixed when it happens."""

    public: Message | None
    private: Mapping[int, Message]

    def seen_by(self, seat: int | None) -> Message | None:
        """The one filter for a game's events. None is a spectator."""
        return self.public if seat is None else self.private.get(seat, self.public)


class GameData(Struct, Generic[StateT], gc=False):
    """A game: its state, and what has come of it.

    Each call gets a private copy, which the host throws away if the call raises. Only what
    `carried` keeps lasts to the next call; the host moves the rest to the store.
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
    same scores, round, factions and deadline, and no extra time. The host then need not ask."""
    belongings: dict[str, bytes] = field(default_factory=dict)
    """By player id. Use `belongings_of` and `put_away`."""
    belongings_in_store: bool = False
    """`belongings` holds only those that the host has looked up."""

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

    def belongings_of(self, *player_ids: str) -> list[bytes]:
        """What was last put away for each player, or empty. Only for methods that change the game."""
        if self.belongings_in_store and (unknown := [each for each in player_ids if each not in self.belongings]):
            message = "belongings can be read only by a method that changes the game"
            raise Refusal(Status.INTERNAL, BELONGINGS_NEEDED, message, player_ids="\n".join(unknown))
        return [self.belongings.get(each, b"") for each in player_ids]

    def put_away(self, player_id: str, belongings: bytes) -> None:
        """Keep something for a player beside the state, so that it is not written again with every move."""
        self.belongings[player_id] = belongings

    def carried(self) -> "GameData[StateT]":
        """The game as its next call will find it."""
        log_start = self.log_start + len(self.log)
        return GameData(
            self.state, self.seed, self.now, self.streams_used, log_start=log_start, belongings=self.belongings
        )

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
            belongings=dict(self.belongings),
        )
