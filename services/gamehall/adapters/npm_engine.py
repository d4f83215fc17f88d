"""An npm engine behind the Python contract."""

import contextlib
import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import orjson
from google.protobuf.message import Message
from msgspec.structs import replace

from gamehall.adapters.npm_package import Answer, NpmPackage, Thrown
from gamehall.adapters.workers import MAX_PAYLOAD_BYTES, too_large
from gamehall.api.v1.json_text_pb2 import JsonText
from gamehall.api.v1.npm_state_pb2 import NpmState
from gamehall.common.refusal import Status
from gamehall.engine import Board, Engine, GameData, Illegal, Invalid, LogItem, PlayerMetaData, RandomStream, Refusal

log = logging.getLogger(__name__)

Data = GameData[NpmState]

DEFAULT_PLAYERS = range(2, 11)
# The JSON API reads null as a field left out, so no player can send this.
_BOT_MOVE = JsonText(text="null")
_REFUSALS = {
    "move": (Illegal, "ILLEGAL_MOVE"),
    "init": (Invalid, "INVALID_OPTIONS"),
    "setPlayerSettings": (Invalid, "INVALID_SETTINGS"),
}


class NpmEngine(Engine[JsonText, NpmState, JsonText, JsonText, JsonText]):
    options_type = move_type = event_type = view_type = JsonText
    state_type = NpmState
    blocking = log_in_state = True
    free_bots = ()

    def __init__(
        self,
        package: NpmPackage,
        name: str = "",
        players: Sequence[int] = DEFAULT_PLAYERS,
        older: Mapping[str, NpmPackage] | None = None,
        board: Board | None = None,
        reveal: bool = False,
    ) -> None:
        """`older` has the package that plays on the games begun under each earlier version.

        With `reveal`, everyone sees the whole data once a match is over.
        """
        self.board, self._reveal = board, reveal
        self._package = package
        self._versions = {**(older or {}), package.version: package}
        for each in self._versions.values():
            each.require_complete()
        self._players = players
        self.name = self.title = name or package.name
        self.rules_version = package.version
        self.bot_levels = ("engine",) if "moveAI" in package.methods else ()

    def player_counts(self, options: JsonText) -> Sequence[int]:
        if not isinstance(_parse(options, "options"), dict):
            raise Invalid("WRONG_TYPE", "options must be a JSON object")
        return self._players

    def expansions(self) -> None:
        return None

    # Methods that change the game

    def init(
        self,
        players: int,
        expansions: Sequence[str],
        options: JsonText,
        seed: str,
        creator: int | None = None,
        now: int = 0,
    ) -> Data:
        data = GameData(NpmState(version=self._package.version, players=players), seed, now)
        return self._act(data, "init", players, list(expansions), _parse(options, "options"), seed, *_given(creator))

    def move(self, data: Data, move: JsonText, player: int) -> Data:
        value = _parse(move, "move")
        if player not in data.state.current_players:
            raise Illegal("NOT_YOUR_TURN", "the game is not waiting for this player")
        if value is not None:
            return self._act(data, "move", value, player)
        if not self._has(data, "moveAI"):
            raise Invalid("NO_BOTS", f"the move null asks for moveAI, which {self.title} does not export")
        return self._act(data, "moveAI", player)

    def drop_player(self, data: Data, player: int) -> Data:
        return self._act(data, "dropPlayer", player)

    def set_player_meta_data(self, data: Data, player: int, meta_data: PlayerMetaData) -> Data:
        if not self._has(data, "setPlayerMetaData"):
            return data
        return self._act(data, "setPlayerMetaData", player, {"name": meta_data.name})

    def set_player_settings(self, data: Data, player: int, settings: Mapping[str, Any]) -> Data:
        if not self._has(data, "setPlayerSettings"):
            return super().set_player_settings(data, player, settings)
        # A Struct's order differs from run to run, and the engine's data may keep it.
        ordered = orjson.Fragment(orjson.dumps(dict(settings), option=orjson.OPT_SORT_KEYS))
        return self._act(data, "setPlayerSettings", player, ordered)

    def close(self, data: Data) -> Data:
        data.state.closed = True
        return data

    def time_out(self, data: Data, player: int) -> Data:
        return self._act(data, "moveAI" if self._has(data, "moveAI") else "dropPlayer", player)

    def replay(self, data: Data, to: int | None = None) -> Data:
        if not self._has(data, "replay"):
            return super().replay(data, to)
        # Some engines ignore `to`, or cannot replay a game with a drop. Then the stored moves have to do.
        try:
            replayed = self._act(_without_log(data), "replay", *_given(None if to is None else {"to": to}))
        except Refusal:
            if not data.actions:
                raise
            return super().replay(data, to)
        if to is not None and data.actions and replayed.state.log_length >= data.state.log_length:
            return super().replay(data, to)
        return replayed

    # Answers that came with the last change

    def ended(self, data: Data) -> bool:
        return data.state.ended

    def cancelled(self, data: Data) -> bool:
        return data.state.cancelled

    def scores(self, data: Data) -> Sequence[float]:
        return list(data.state.scores)

    def rankings(self, data: Data) -> Sequence[int]:
        return list(data.state.rankings) or super().rankings(data)

    def current_player(self, data: Data) -> Sequence[int]:
        return list(data.state.current_players)

    def round(self, data: Data) -> int | None:
        return data.state.round if data.state.HasField("round") else None

    def factions(self, data: Data) -> Sequence[str | None]:
        return [faction or None for faction in data.state.factions]

    def log_length(self, data: Data) -> int:
        return data.state.log_length

    # Questions for the engine

    def strip_secret(self, data: Data, player: int | None = None) -> JsonText:
        # A turn that is not stored can be taken back, even if it would end the game.
        over = (data.state.ended or data.state.closed) and not data.unsaved
        if not self._has(data, "stripSecret") or (self._reveal and over):
            return _payload(data.state.json, "view")
        return _payload(self._ask(data, "stripSecret", *_given(player)).text, "view")

    def log_slice(self, data: Data, player: int | None = None, start: int = 0, end: int | None = None) -> list[Message]:
        asked = {key: value for key, value in (("player", player), ("start", start), ("end", end)) if value is not None}
        return [_payload(self._ask(data, "logSlice", asked).text, "log slice")]

    def player_settings(self, data: Data, player: int) -> Mapping[str, Any]:
        settings = self._ask(data, "playerSettings", player).value if self._has(data, "playerSettings") else None
        return settings if isinstance(settings, dict) else {}

    def stats(self, data: Data) -> Any:
        return self._ask(data, "stats").value if self._has(data, "stats") else super().stats(data)

    # The npm contract lists no moves, and says nothing of what is hidden

    def legal_moves(self, data: Data, player: int) -> Sequence[JsonText]:
        return ()

    def bot_move(self, view: JsonText, player: int, level: str, random: RandomStream) -> JsonText:
        """moveAI both chooses and moves, from the whole state, so the choice is left to `move`."""
        return _BOT_MOVE

    def redraw_hidden(self, data: Data, player: int | None, random: RandomStream) -> Data:
        return data

    def _package_for(self, data: Data) -> NpmPackage:
        state = data.state
        if package := self._versions.get(state.version):
            return package
        if state.ended:
            return self._package
        raise Illegal(
            "ENGINE_VERSION",
            f"this game began under {self.name} {state.version}, and the service runs {self.rules_version}; "
            f"its operator can add `,older=PATH` or `,compatible={state.version}` to the game",
        )

    def _has(self, data: Data, method: str) -> bool:
        return method in self._package_for(data).methods

    def _ask(self, data: Data, method: str, *arguments: object) -> Answer:
        with _refusing():
            return self._package_for(data).ask(method, data.state.json, *arguments)

    def _act(self, data: Data, method: str, *arguments: object) -> Data:
        before, data = data.state, data.copy()
        with _refusing():
            facts, text = self._package_for(data).act(
                method,
                before.json,
                *arguments,
                chance=data.random().secret().hex(),
                players=before.players,
                log_start=before.log_length,
            )
        # Or the host would ask it again at once, for ever.
        if method == "moveAI" and text == before.json:
            raise _failed(method, "made no move")
        data.state = _state(before, text, facts)
        data.unsaved = facts["unsaved"]
        data.chat += [str(line) for line in _listed(facts.get("messages"))]
        public, *seats = facts["slices"]
        private = {seat: _payload(own, "log slice") for seat, own in enumerate(seats) if own not in (None, public)}
        if public is not None or private:
            data.log.append(LogItem(None if public is None else _payload(public, "log slice"), private))
        return data


@contextlib.contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except Thrown as thrown:
        if thrown.method in _REFUSALS and not thrown.returned:
            refusal, code = _REFUSALS[thrown.method]
            raise refusal(code, thrown.message or f"the engine's {thrown.method} refused") from None
        # The error's own text may name a hidden card, so only its type and place are logged.
        log.error("the engine's %s threw %s at\n%s", thrown.method, thrown.name, "\n".join(thrown.frames))
        raise _failed(
            thrown.method, "returned nothing to store" if thrown.returned else f"threw {thrown.name}"
        ) from None


def _failed(method: str, how: str) -> Refusal:
    return Refusal(Status.INTERNAL, "RULES_FAILED", f"the engine's {method} {how}; nothing changed")


def _state(before: NpmState, text: str, facts: dict[str, Any]) -> NpmState:
    players, cancelled = before.players, facts["cancelled"]
    ended = facts["ended"] or cancelled
    state = NpmState(json=text, version=before.version, players=players, ended=ended, cancelled=cancelled)
    scores = [*_listed(facts.get("scores")), *[0] * players][:players]
    if not all(isinstance(score, int | float | None) for score in scores):
        raise _failed("scores", "returned something other than numbers")
    state.scores[:] = [score or 0 for score in scores]
    current = [] if ended else _listed(facts.get("currentPlayer"))
    if not all(is_whole(seat, 0, players - 1) for seat in current):
        raise _failed("currentPlayer", "named a player who does not exist")
    state.current_players[:] = sorted(set(current))
    if (rankings := _listed(facts.get("rankings"))) and not cancelled:
        if len(rankings) != players or not all(is_whole(rank) for rank in rankings):
            raise _failed("rankings", "did not rank each player")
        state.rankings[:] = rankings
    if not is_whole(facts.get("logLength")):
        raise _failed("logLength", "returned no length")
    state.log_length = facts["logLength"]
    if is_whole(facts.get("round")):
        state.round = facts["round"]
    state.factions[:] = [str(faction or "")[:80] for faction in _listed(facts.get("factions"))[:players]]
    return state


def is_whole(value: object, low: int = 0, high: int = 2**32 - 1) -> bool:
    return type(value) is int and low <= value <= high


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else _given(value)


def _given(value: Any) -> list[Any]:
    """An absent argument is left out, since engines do not take null for undefined."""
    return [] if value is None else [value]


def _without_log(data: Data) -> Data:
    """So that a replay's events start from the beginning."""
    fresh = replace(data.copy(), log=[], log_start=0)
    fresh.state.log_length = 0
    return fresh


def _parse(payload: JsonText, what: str) -> Any:
    try:
        value = orjson.loads(payload.text or "{}")
        orjson.dumps([[[value]]])
    except orjson.JSONDecodeError as error:
        raise Invalid("MALFORMED_JSON", f"{what} is not JSON: {error.msg} at character {error.pos}") from None
    except orjson.JSONEncodeError:
        raise Invalid("TOO_DEEP", f"{what} is nested too deeply") from None
    return value


def _payload(text: str, what: str) -> JsonText:
    if len(text) > MAX_PAYLOAD_BYTES:
        raise too_large(what, MAX_PAYLOAD_BYTES)
    return JsonText(text=text or "null")
