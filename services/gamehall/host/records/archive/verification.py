"""Checks an exported match with nothing but the game's rules."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from google.protobuf.message import Message

from gamehall.api.v1 import match_pb2 as pb
from gamehall.api.v1.actions_pb2 import Action, Setup
from gamehall.common.refusal import Illegal, Invalid, Refusal, quoted
from gamehall.engine import AnyEngine, GameData
from gamehall.engine.registry import load_engine
from gamehall.host.payloads import fill_in, from_value, to_value
from gamehall.host.records.archive.document import FORMAT, Json, read_action, read_setup
from gamehall.host.records.archive.ending import Course
from gamehall.host.records.archive.stored import history_pruned

Forms = dict[str, Message]
"""An event, by audience."""


def verify_export(document: Json, engine: AnyEngine | None = None) -> str:
    """Check the seed against its commitment, and the events and the result by playing again.

    Gives a line that says what was checked. Without `engine`, the document's game must be installed.
    """
    if document.get("format") != FORMAT:
        raise Invalid("UNKNOWN_FORMAT", f"the format is {quoted(document.get('format'))}, not {FORMAT!r}")
    if document.get("audience") == "spectator":
        raise Illegal("MATCH_NOT_OVER", "this export holds no seed or moves; export the match again once it is over")
    if document.get("fromStart") is False:
        raise history_pruned()
    try:
        return _verify(document, engine or load_engine(document["game"]))
    except KeyError as error:
        raise Invalid("MALFORMED", f"the export lacks {quoted(error.args[0])}") from None
    except (AttributeError, TypeError, IndexError, ValueError) as error:
        raise Invalid("MALFORMED", f"part of the export has the wrong form ({type(error).__name__})") from None


def _verify(document: Json, engine: AnyEngine) -> str:
    match = from_value(pb.Match, {key: each for key, each in document["match"].items() if key != "options"}, "match")
    if not engine.name == match.game == document["game"]:
        raise Invalid("WRONG_GAME", f"the export is of {quoted(match.game)}, not {engine.name}")
    setup = read_setup(engine, document["setup"])
    _check_seed(match.fairness, setup.seed, document["salt"])
    name = f"{engine.name} match {quoted(match.match_id, 64)}"
    steps = document["steps"]
    if not any("started" in event.get("public", {}).get("notice", {}) for step in steps for event in step["events"]):
        if match.scores or match.rankings or match.status in (pb.MATCH_STATUS_RUNNING, pb.MATCH_STATUS_FINISHED):
            raise Illegal("RESULT_MISMATCH", "the match has a result, but its steps hold no start")
        return f"{name}: the seed matches its commitment; the game never started"

    try:
        _check_setup(engine, match, document["match"].get("options", {}), setup)
        rerun = _Rerun(engine, setup, match)
        events = sum(rerun.check_step(number, step) for number, step in enumerate(steps, start=1))
        rerun.course.check(engine, rerun.game())
    except Refusal as refusal:
        if match.rules_version == engine.rules_version:
            raise
        versions = f"it was played under rules {quoted(match.rules_version)}, and these are {engine.rules_version!r}"
        raise Illegal("OTHER_RULES", f"{refusal.message}; {versions}") from None
    scores = ", ".join(f"{score:g}" for score in match.scores)
    line = f"{name}: the seed matches its commitment, and replaying it gives its {events} events and scores ({scores})"
    restored = rerun.game().seed != setup.seed
    return f"{line}; after a restore it took a fresh seed, which that commitment does not cover" if restored else line


def _check_seed(fairness: pb.Fairness, seed: str, salt: str) -> None:
    if hashlib.sha256((salt + seed).encode()).hexdigest() != fairness.commitment:
        raise Illegal("SEED_MISMATCH", "the seed does not match the commitment")
    if fairness.seed and (fairness.seed, fairness.salt) != (seed, salt):
        raise Illegal("SEED_MISMATCH", "the seed that was published is not the one that was played")
    # Or a host could choose among several seeds by moving the line between the salt and the seed.
    if len(salt) not in (0, 32) or (not salt and len(seed) != 64):
        raise Illegal("SEED_MISMATCH", "the salt must have 32 characters, or else the seed 64")


def _check_setup(engine: AnyEngine, match: pb.Match, published: Any, setup: Setup) -> None:
    options = engine.options_type.FromString(setup.options)
    if (
        setup.players not in engine.player_counts(options)
        or match.open_table != engine.open_table(options)
        or not (match.open_table or len(match.seats) == setup.players)
        or match.expansions != setup.expansions
        or to_value(engine.public_options(options)) != to_value(from_value(engine.options_type, published, "options"))
    ):
        raise Illegal("SETUP_MISMATCH", "the game was not set up as the match says")


class _Rerun:
    """Makes a match's engine calls again, as the host made them."""

    def __init__(self, engine: AnyEngine, setup: Setup, match: pb.Match) -> None:
        self.course = Course(match)
        self._engine = engine
        self._setup = setup
        self._open_table = match.open_table
        self._occupied = set() if match.open_table else set(range(setup.players))
        self._data: GameData[Any] | None = None

    def game(self) -> GameData[Any]:
        assert self._data is not None
        return self._data

    def check_step(self, number: int, step: Json) -> int:
        """Gives the number of the game's events in the step."""
        engine, public = self._engine, [event["public"] for event in step["events"] if "public" in event]
        notices = [from_value(pb.Notice, event["notice"], "notice") for event in public if "notice" in event]
        actions = [read_action(engine, value) for value in step["actions"]]
        recorded = [forms for event in step["events"] if (forms := self._recorded(event))]
        try:
            replayed = list(self._play(actions, starts=any(notice.HasField("started") for notice in notices)))
        except Refusal as refusal:
            raise Illegal("MOVE_REFUSED", f"the rules refuse step {number}: {refusal.message}") from None
        for index, (claimed, actual) in enumerate(zip_longest(recorded, replayed, fillvalue=Forms()), start=1):
            if claimed.keys() != actual.keys() or not all(self._same(claimed[key], actual[key]) for key in claimed):
                raise Illegal("EVENT_MISMATCH", f"game event {index} of step {number} is not what its moves cause")
        self.course.follow(number, actions, notices, public=bool(public))
        return len(recorded)

    def _recorded(self, event: Json) -> Forms:
        forms = {"public": event.get("public", {}), **event.get("private", {})}
        event_type = self._engine.event_type
        return {key: from_value(event_type, form["game"], "event") for key, form in forms.items() if "game" in form}

    def _same(self, claimed: Message, actual: Message) -> bool:
        if claimed != actual:
            fill_in(claimed, actual, self._engine.added_event_fields)
        # Events that are JSON text may differ in spacing and order.
        return claimed == actual or to_value(claimed) == to_value(actual)

    def _play(self, actions: Sequence[Action], *, starts: bool) -> Iterator[Forms]:
        engine = self._engine
        if starts:
            if self._data is not None:
                raise Illegal("ALREADY_STARTED", "the game has started already")
            yield from self._adopt(engine.begin(self._setup))
        for action in actions:
            if self._data is None:
                raise Illegal("NOT_STARTED", "the game has not started")
            if action.HasField("add_player"):
                self._occupied.add(action.seat)
            yield from self._adopt(engine.perform(self._data, action))
            if action.HasField("drop_player") and self._open_table:
                self._occupied.discard(action.seat)
            elif action.HasField("move") or action.HasField("operate"):
                self._data = engine.to_save(self._data)
                if self._data is None:
                    raise Illegal("UNSAVED", "such a move is never stored")

    def _adopt(self, data: GameData[Any]) -> Iterator[Forms]:
        _, data = self._engine.messages(data)
        self._data = data.carried()
        for item in data.log:
            forms = {str(seat): event for seat, event in item.private.items() if seat in self._occupied}
            if item.public is not None:
                forms["public"] = item.public
            if forms:
                yield forms
