"""Commit then tell, one at a time, and safe retries."""

import asyncio

import grpc
import pytest

from gamehall.api.v1.stored_pb2 import Entry, EntryParts
from gamehall.host.live.instant import Instant
from gamehall.store.base import StoreError
from gamehall.store.sqlite.store import SqliteStore
from tests.host.tally import Tally, say
from tests.support.clients import error_info, refused

ADD = say("add")


async def total(backend, match_id):
    return int(say("").FromString((await backend.view(match_id)).view).value)


async def test_a_repeated_move_id_gives_the_first_result_also_after_a_restart(service):
    async with service() as backend:
        match_id = await backend.create("ann", "bob")
        first = await backend.play(match_id, "ann", ADD, move_id="m")
        assert await backend.play(match_id, "ann", ADD, move_id="m") == first
        await backend.play(match_id, "bob", ADD, move_id="m")
    async with service() as backend:
        await backend.view(match_id)
        # It is Ann's turn again, so only the id stops this from counting.
        assert await backend.play(match_id, "ann", ADD, move_id="m") == first
        with refused("MOVE_ID_REUSED", grpc.StatusCode.ALREADY_EXISTS):
            await backend.play(match_id, "ann", say("shout other"), move_id="m")
        assert await total(backend, match_id) == 2


@pytest.mark.parametrize("move", ["add", "note to self", "alarm 100000"])
async def test_an_answer_gives_the_movers_own_revision_with_or_without_its_events(backend, move):
    match_id = await backend.create("ann", "bob")
    await backend.play(match_id, "bob", say("note unseen by ann"))
    before = await backend.play(match_id, "ann", say("note first"))
    bare = await backend.play(match_id, "ann", say(move), move_id="m", omit_events=True)
    assert (bare.revision, list(bare.events), bare.unsaved) == (
        (await backend.view(match_id, "ann")).revision,
        [],
        False,
    )
    await backend.play(match_id, "ann", say("note later"))
    assert await backend.play(match_id, "ann", say(move), move_id="m", omit_events=True) == bare
    whole = await backend.play(match_id, "ann", say(move), move_id="m")
    assert [event.seq for event in whole.events] == [*range(before.revision + 1, bare.revision + 1)]


def test_an_entry_is_written_with_the_numbers_that_it_is_read_by():
    written, read = ({each.name: each.number for each in kind.DESCRIPTOR.fields} for kind in (EntryParts, Entry))
    assert written.items() < read.items()


async def test_an_instant_lasts_for_one_turn_of_the_loop(clock):
    instant, first = Instant(), clock.now_ms
    assert instant.now_ms() == first
    clock.advance(1)
    assert instant.now_ms() == first
    await asyncio.sleep(0)
    assert instant.now_ms() == first + 1000


async def test_moves_sent_at_once_each_land_once_and_in_one_order(backend):
    match_id = await backend.create("ann", "bob")
    answers = await asyncio.gather(
        *(backend.play(match_id, "bob", say(f"shout {n % 20}"), move_id=str(n % 20)) for n in range(60))
    )
    assert answers[:20] == answers[20:40] == answers[40:]
    assert sorted((a.events[0] for a in answers[:20]), key=lambda e: e.seq) == (await backend.events(match_id))[3:]


async def test_an_expected_revision_guards_a_move(backend):
    match_id = await backend.create("ann", "bob")
    revision = (await backend.view(match_id, "ann")).revision
    await backend.play(match_id, "bob", say("shout hi"))
    with refused("STALE_REVISION", grpc.StatusCode.ABORTED) as caught:
        await backend.play(match_id, "ann", ADD, expected_revision=revision)
    assert error_info(caught.value).metadata["revision"] == str(revision + 1)
    assert (await backend.play(match_id, "ann", ADD, expected_revision=revision + 1)).revision == revision + 2


async def test_an_exception_in_the_rules_leaves_the_last_good_state(backend, caplog):
    match_id = await backend.create("ann", "bob")
    with refused("RULES_FAILED", grpc.StatusCode.INTERNAL) as caught:
        await backend.play(match_id, "ann", say("crash on the ace of spades"))
    assert "ZeroDivisionError" in caplog.text
    assert "ace of spades" not in caplog.text + caught.value.details()
    await backend.play(match_id, "ann", ADD)
    assert await total(backend, match_id) == 1


async def test_a_dry_run_checks_but_shows_and_stores_nothing(backend):
    match_id = await backend.create("ann", "bob")
    answer = await backend.play(match_id, "ann", ADD, dry_run=True, move_id="m")
    assert (answer.unsaved, list(answer.events), answer.HasField("view"), answer.revision) == (True, [], False, 3)
    with refused("NOT_YOUR_TURN"):
        await backend.play(match_id, "bob", ADD, dry_run=True)
    assert not (await backend.play(match_id, "ann", ADD, move_id="m")).unsaved


async def test_a_move_that_the_game_does_not_save_is_only_answered(backend):
    match_id = await backend.create("ann", "bob")
    answer = await backend.play(match_id, "ann", say("hint"))
    assert answer.unsaved
    assert [(event.seq, event.game) for event in answer.events] == [(0, say("try adding").SerializeToString())]
    assert (await backend.view(match_id, "ann")).revision == 3


class FlakyStore(SqliteStore):
    """The next commit can be made to fail, before or after it has landed."""

    fail = None

    async def commit(self, writes):
        when, self.fail = self.fail, None
        if when == "before":
            raise StoreError("disk unplugged")
        landed = await super().commit(writes)
        if when == "after":
            raise StoreError("answer lost")
        return landed


async def test_a_failed_commit_tells_nobody_and_can_be_retried(service):
    async with service(store_type=FlakyStore) as backend:
        match_id = await backend.create("ann", "bob")
        watch = backend.Watch(match_id=match_id)
        await watch.read()
        backend.hall.store.fail = "before"
        with refused("STORE_UNAVAILABLE", grpc.StatusCode.UNAVAILABLE):
            await backend.play(match_id, "ann", say("shout lost"), move_id="m")
        await backend.play(match_id, "ann", say("shout kept"), move_id="m")
        event = (await watch.read()).event
        assert (event.seq, event.game) == (4, say("kept").SerializeToString())


async def test_a_commit_of_unknown_outcome_is_looked_up(service):
    async with service(store_type=FlakyStore) as backend:
        match_id = await backend.create("ann", "bob")
        watch = backend.Watch(match_id=match_id)
        await watch.read()
        backend.hall.store.fail = "after"
        assert (await backend.play(match_id, "ann", ADD)).revision == 4
        await backend.play(match_id, "bob", ADD)
        assert [(await watch.read()).event.seq for _ in range(2)] == [4, 5]
        assert await total(backend, match_id) == 2


async def test_a_stored_match_opens_under_rules_that_would_refuse_its_moves(service):
    class Stricter(Tally):
        rules_version = "2"

        def move(self, data, move, player):
            assert not move.value.startswith("shout")
            return super().move(data, move, player)

    async with service() as backend:
        match_id = await backend.create("ann", "bob")
        await backend.play(match_id, "ann", say("shout old"))
        history = await backend.events(match_id, "ann")
    async with service(Stricter()) as backend:
        assert await backend.events(match_id, "ann") == history
        await backend.play(match_id, "ann", ADD)
        assert (await backend.view(match_id)).match.rules_version == "1"


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"match_id": "nowhere"}, "MATCH_NOT_FOUND"),
        ({"match_id": "no\0where"}, "MATCH_NOT_FOUND"),
        ({"match_id": ""}, "MISSING_FIELD"),
        ({"player_id": "eve"}, "NOT_SEATED"),
        ({"player_id": ""}, "MISSING_FIELD"),
        ({"move": None}, "MISSING_FIELD"),
        ({"move": b"\xff\xff"}, "MALFORMED"),
        ({"move": b"x" * 20_000}, "TOO_LARGE"),
        ({"move_id": "x" * 65}, "TOO_LONG"),
    ],
)
async def test_a_bad_move_gets_a_code_and_the_match_carries_on(backend, fields, code):
    match_id = await backend.create("ann", "bob")
    good = {"match_id": f" {match_id} ", "player_id": "ann", "move": ADD.SerializeToString()}
    with refused(code):
        await backend.Play(**good | fields)
    assert (await backend.Play(**good)).revision == 4
    assert list(backend.hall.runners) == [match_id]
