"""An event as the native socket tells it, translated once for all who see it alike."""

from functools import lru_cache
from typing import Any

import orjson

from gamehall.api.v1.link_pb2 import EventParts
from gamehall.common.json_printer import to_json
from gamehall.common.printed import printed
from gamehall.gateway.upstream.schema import Schema


class EventFrames:
    """Those who see an event alike come one after another, and mostly with the same seq.

    No two events are the same, but their parts often are: a card that is played, or whose turn it is.
    """

    def __init__(self, schema: Schema) -> None:
        empty: Any = schema.message("MatchEvent")()
        self._game_events = printed(empty.game.DESCRIPTOR)
        self._turns = printed(empty.turn.DESCRIPTOR)
        self._notice_type = type(empty.notice)
        self._body: bytes | None = None
        self._event: dict[str, Any] = {}
        self._frame = b""

    def of(self, seq: int, body: bytes) -> bytes:
        if body is not self._body:
            self._body, self._event = body, self._print(body)
        elif seq == self._event["seq"]:
            return self._frame
        self._event["seq"] = seq
        self._frame = orjson.dumps({"event": self._event})
        return self._frame

    def _print(self, body: bytes) -> dict[str, Any]:
        parts = EventParts.FromString(body)
        event = {"seq": 0, "atMs": str(parts.at_ms)}
        if (game := parts.game) or parts.HasField("game"):
            event["game"] = self._game_events[game]
        if parts.HasField("notice"):
            event["notice"] = to_json(self._notice_type.FromString(parts.notice))
        if (turn := parts.turn) or parts.HasField("turn"):
            event["turn"] = self._turns[turn]
        return event


event_frames_for = lru_cache(maxsize=64)(EventFrames)
