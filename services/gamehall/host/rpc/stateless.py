"""A game that travels in EngineService's requests rather than living in the store."""

import json
from typing import Any, TypeVar

from google.protobuf.message import Message

from gamehall.api.v1 import engine_service_pb2 as rpc
from gamehall.api.v1.actions_pb2 import Action, Setup
from gamehall.api.v1.engine_data_pb2 import EngineData
from gamehall.common.refusal import Illegal, Invalid, Refusal, Status, quoted
from gamehall.engine import AnyEngine, GameData, LogItem
from gamehall.engine.contract import decode
from gamehall.engine.stats import stats_tables
from gamehall.host.payloads import from_value, to_value

MessageT = TypeVar("MessageT", bound=Message)

MAX_PAYLOAD_BYTES = 16_384
MAX_DATA_BYTES = 3 << 20
"""It has to come back in a request, and gRPC takes 4 MiB."""


class CarriedGame:
    """Most calls need only the state, so the log and the actions stay packed until asked for."""

    def __init__(self, engine: AnyEngine, packed: EngineData, data: GameData[Any]) -> None:
        self.engine = engine
        self.packed = packed
        self.data = data

    @classmethod
    def begin(cls, engine: AnyEngine, setup: Setup, *, open_table: bool) -> "CarriedGame":
        packed = EngineData(game=engine.name, rules_version=engine.rules_version, setup=setup)
        packed.seats[:] = () if open_table else range(setup.players)
        return cls(engine, packed, engine.begin(setup))

    @classmethod
    def unpack(cls, engine: AnyEngine, encoded: bytes) -> "CarriedGame":
        if not encoded:
            raise Invalid("MISSING_FIELD", "data is required; Init gives the first", field="data")
        packed = decode(EngineData, encoded, "data")
        if packed.game != engine.name:
            raise Invalid("WRONG_GAME", f"data is of the game {quoted(packed.game)}, and this is {engine.name}")
        state = decode(engine.state_type, packed.state, "data's state")
        data = GameData(state, packed.setup.seed, packed.now_ms, packed.streams_used, log_start=len(packed.log))
        data.chat, data.unsaved, data.belongings = list(packed.chat), packed.unsaved, dict(packed.belongings)
        return cls(engine, packed, data)

    @property
    def open_table(self) -> bool:
        return self.engine.open_table(decode(self.engine.options_type, self.packed.setup.options, "data's options"))

    def seat(self, player: int, *, taken: bool = True) -> int:
        if player >= self.packed.setup.players:
            raise Invalid("NO_SUCH_SEAT", f"the seats are numbered 0 to {self.packed.setup.players - 1}")
        if taken and player not in self.packed.seats:
            raise Illegal("NOT_SEATED", f"seat {player} is empty; SetPlayerMetaData seats a player")
        return player

    def audience(self, request: rpc.LogSliceRequest | rpc.StripSecretRequest) -> int | None:
        return self.seat(request.player) if request.HasField("player") else None

    def require_running(self) -> None:
        if self.engine.ended(self.data):
            raise Illegal("MATCH_OVER", "the game is over")

    def perform(self, action: Action) -> None:
        self.data.unsaved = False
        self.data = self.engine.perform(self.data, action)
        if action.HasField("add_player"):
            self.packed.seats.append(action.seat)
        elif action.HasField("drop_player") and self.open_table:
            self.packed.seats.remove(action.seat)

    def with_log(self) -> GameData[Any]:
        parse, data = self.engine.event_type.FromString, self.data.copy()
        data.log_start, data.log = 0, []
        for item in self.packed.log:
            public = parse(item.public) if item.HasField("public") else None
            data.log.append(LogItem(public, {seat: parse(event) for seat, event in item.private.items()}))
        return data

    def replay(self, to: int | None) -> None:
        packed, data = self.packed, self.with_log()
        data.setup, data.actions = packed.setup, list(packed.actions)
        self.data = self.engine.replay(data, to)
        # They went to the chat the first time.
        _, self.data = self.engine.messages(self.data)
        del packed.log[:], packed.actions[:]
        if self.open_table:
            comings = [action for action in self.data.actions if action.WhichOneof("kind") in _SEATING]
            seated = {action.seat: action.HasField("add_player") for action in comings}
            packed.seats[:] = [seat for seat, taken in seated.items() if taken]

    def pack(self) -> bytes:
        packed, data = self.packed, self.data
        packed.state = data.state.SerializeToString(deterministic=True)
        packed.streams_used, packed.now_ms, packed.unsaved = data.streams_used, data.now, data.unsaved
        packed.chat[:] = data.chat
        packed.belongings.clear()
        packed.belongings.update({player: kept for player, kept in data.belongings.items() if kept})
        packed.actions.extend(data.actions)
        for item in data.log:
            packed.log.add(
                public=None if item.public is None else item.public.SerializeToString(deterministic=True),
                private={seat: event.SerializeToString(deterministic=True) for seat, event in item.private.items()},
            )
        encoded = packed.SerializeToString(deterministic=True)
        if len(encoded) > MAX_DATA_BYTES:
            raise Refusal(Status.OUT_OF_RANGE, "DATA_TOO_LARGE", f"a game's data may take {MAX_DATA_BYTES} bytes")
        return encoded

    def answer(self, form: rpc.AnswerForm) -> dict[str, Any]:
        """The fields of the answer to a change."""
        overview = self._overview(form.json) if form.overview else None
        return {"data": self.pack(), "overview": overview}

    def add_stats(self, tables: Any) -> None:
        for key, rows in stats_tables(self.engine, self.data).items():
            tables[key].extend([dict(row) for row in rows])

    def _overview(self, as_json: bool) -> rpc.Overview:
        engine = self.engine
        messages, self.data = engine.messages(self.data)
        data, ended, taken = self.data, engine.ended(self.data), self.packed.seats
        overview = rpc.Overview(
            ended=ended,
            cancelled=engine.cancelled(data),
            scores=engine.scores(data),
            rankings=engine.rankings(data) if ended else (),
            current_players=[seat for seat in engine.current_player(data) if seat in taken],
            round=engine.round(data),
            factions=[faction or "" for faction in engine.factions(data)],
            log_length=engine.log_length(data),
            unsaved=engine.to_save(data) is None,
            messages=messages,
            spectator_view=write_payload(engine.strip_secret(data, None), as_json),
            deadline_ms=engine.deadline(data),
            bot_takeovers=data.bot_takeovers,
        )
        if ended:
            self.add_stats(overview.stats)
        for number in range(max(taken, default=-1) + 1):
            seat = overview.seats.add()
            if number in taken:
                seat.view.CopyFrom(write_payload(engine.strip_secret(data, number), as_json))
                seat.legal_moves.extend(write_payload(move, as_json) for move in engine.legal_moves(data, number))
                seat.settings.update(engine.player_settings(data, number))
        for item in data.log:
            overview.new_log.add(
                public=None if item.public is None else write_payload(item.public, as_json),
                private={seat: write_payload(event, as_json) for seat, event in item.private.items()},
            )
        return overview


_SEATING = ("add_player", "drop_player")


def write_payload(message: Message, as_json: bool) -> rpc.Payload:
    if as_json:
        return rpc.Payload(json=json.dumps(to_value(message), separators=(",", ":")))
    return rpc.Payload(proto=message.SerializeToString(deterministic=True))


def read_payload(message_type: type[MessageT], payload: rpc.Payload, what: str) -> MessageT:
    if payload.ByteSize() > MAX_PAYLOAD_BYTES:
        raise Invalid("TOO_LARGE", f"{what} may take {MAX_PAYLOAD_BYTES} bytes")
    if not payload.json.strip():
        return decode(message_type, payload.proto, what)
    try:
        value = json.loads(payload.json)
    except RecursionError:
        raise Invalid("TOO_DEEP", f"{what} is nested too deeply") from None
    except ValueError as error:
        raise Invalid("MALFORMED_JSON", f"{what} is not JSON: {error}") from None
    return from_value(message_type, value, what)
