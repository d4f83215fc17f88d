"""Plays a match again with the pseudonym in it, and lets the game itself write its events and state afresh.

That is right for any engine, wherever it puts a name, and even if the name is also a card's. It is also how an
export is verified.
"""

from collections.abc import Callable, Sequence
from typing import Any

from google.protobuf.message import Message
from google.protobuf.struct_pb2 import Struct

from gamehall.api.v1.actions_pb2 import Action
from gamehall.api.v1.match_pb2 import MatchEvent
from gamehall.api.v1.stored_pb2 import Entry, StoredEvent
from gamehall.common.refusal import Illegal, Refusal, Status
from gamehall.common.runtime import give_way
from gamehall.engine import AnyEngine, GameData
from gamehall.engine.data import LogItem
from gamehall.host.match.state import MatchState
from gamehall.host.match.step import MAX_CHAT
from gamehall.host.payloads import fill_in, to_value
from gamehall.host.records.erasure.substitution import Substitution, replaced
from gamehall.host.rules import consult

_ENTRIES_PER_SLICE = 16


async def rerun(
    engine: AnyEngine, state: MatchState, entries: Sequence[Entry], who: Substitution
) -> tuple[list[Entry], bytes] | None:
    """The entries and the game's state as they would have been; None if today's rules give another match.

    The entries are those with engine calls, after `scrub_entry`. Settings stay only as far as the play hung on them.
    """
    if state.record.match.rules_version != engine.rules_version:
        return None
    set_any = any(each.command.player_id == who.pseudonym and each.command.HasField("update") for each in entries)
    attempts = [(Struct.Clear, True), (_drop_text, False)] if set_any else []
    for trim, strict in [*attempts, (_keep, False)]:
        attempt = _Attempt(engine, state, who, trim, strict=strict)
        copies = [Entry.FromString(each.SerializeToString()) for each in entries]
        try:
            for start in range(0, len(copies), _ENTRIES_PER_SLICE):
                await consult(engine, attempt.play, copies[start : start + _ENTRIES_PER_SLICE])
                await give_way()
            return copies, await consult(engine, attempt.final_state)
        except Refusal as refusal:
            if refusal.status == Status.UNAVAILABLE:
                raise
    return None


class _Attempt:
    def __init__(
        self, engine: AnyEngine, state: MatchState, who: Substitution, trim: Callable[[Struct], None], *, strict: bool
    ) -> None:
        """If `strict`, events may differ by the name alone."""
        self._engine, self._state, self._who, self._trim, self._strict = engine, state, who, trim, strict
        self._game: GameData[Any] | None = None

    def play(self, entries: Sequence[Entry]) -> None:
        engine = self._engine
        for entry in entries:
            items: list[LogItem] = []
            lines: list[str] = []
            game = self._game or _carry(engine, engine.begin(self._state.record.setup), items, lines)
            for action in entry.actions:
                game = _carry(engine, self._perform(game, entry, action), items, lines)
            self._game = (engine.to_save(game) if entry.command.HasField("play") else None) or game
            self._rewrite(entry, [item for item in items if item.public is not None or item.private], lines)

    def final_state(self) -> bytes:
        engine, new = self._engine, self._game
        if new is None:
            raise _diverged()
        old = self._state.game(engine, new.now)
        for question in (engine.scores, engine.current_player):
            _require(list(question(new)) == list(question(old)))
        _require((engine.ended(new), new.streams_used) == (engine.ended(old), old.streams_used))
        return bytes(new.state.SerializeToString())

    def _perform(self, game: GameData[Any], entry: Entry, action: Action) -> GameData[Any]:
        engine, who = self._engine, self._who
        if action.HasField("set_settings") and entry.command.player_id == who.pseudonym:
            self._trim(action.set_settings)
            action.set_settings.SetInParent()
            action.set_settings.ParseFromString(
                replaced(Struct, action.set_settings.SerializeToString(), who.everywhere)
            )
        if action.HasField("move") and (move := replaced(engine.move_type, action.move, who.everywhere)) != action.move:
            try:
                game = engine.perform(game.copy(), Action(at_ms=action.at_ms, seat=action.seat, move=move))
                action.move = entry.command.play.move = move
                return game
            except Refusal:
                # It only looked like their name.
                pass
        return engine.perform(game, action)

    def _rewrite(self, entry: Entry, items: Sequence[LogItem], lines: Sequence[str]) -> None:
        tickets = self._state.table.tickets
        stored = [(event, _any_form(event)) for event in entry.events]
        of_the_game = [event for event, form in stored if form.HasField("game")]
        spoken = [(event, form) for event, form in stored if form.notice.HasField("chat")]
        _require((len(of_the_game), len(spoken)) == (len(items), len(lines)))
        for event, item in zip(of_the_game, items, strict=True):
            public, forms = item.public, {tickets[n]: form for n, form in item.private.items() if n < len(tickets)}
            _require((event.HasField("public"), set(event.private)) == (public is not None, set(forms)))
            if public is not None:
                event.public = self._with_event(event.public, public)
            for ticket, form in forms.items():
                event.private[ticket] = self._with_event(event.private[ticket], form)
        for (event, form), line in zip(spoken, lines, strict=True):
            if not form.notice.chat.redacted:
                form.notice.chat.text = line[:MAX_CHAT]
                event.public = form.SerializeToString()

    def _with_event(self, body: bytes, new: Message) -> bytes:
        engine, event = self._engine, MatchEvent.FromString(body)
        old = engine.event_type.FromString(event.game)
        if old != new:
            fill_in(old, new, engine.added_event_fields)
        if old == new or to_value(old) == to_value(new):
            return body
        _require(not self._strict or self._nameless(old) == self._nameless(new))
        event.game = new.SerializeToString()
        return event.SerializeToString()

    def _nameless(self, event: Message) -> Any:
        event_type = self._engine.event_type
        return to_value(event_type.FromString(replaced(event_type, event.SerializeToString(), self._who.everywhere)))


def _carry(engine: AnyEngine, game: GameData[Any], items: list[LogItem], lines: list[str]) -> GameData[Any]:
    said, game = engine.messages(game)
    items += game.log
    lines += said
    return game.carried()


def _any_form(event: StoredEvent) -> MatchEvent:
    return MatchEvent.FromString(event.public if event.HasField("public") else next(iter(event.private.values()), b""))


def _drop_text(settings: Struct) -> None:
    for key, value in list(settings.fields.items()):
        if value.WhichOneof("kind") not in ("bool_value", "number_value"):
            del settings.fields[key]


def _keep(settings: Struct) -> None:
    pass


def _require(condition: bool) -> None:
    if not condition:
        raise _diverged()


def _diverged() -> Refusal:
    return Illegal("EVENT_MISMATCH", "played again, the match takes another course")
