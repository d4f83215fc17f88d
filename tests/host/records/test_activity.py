"""The activity stream, on both stores."""

import asyncio
import re

import grpc
import pytest

from gamehall.api.v1 import match_pb2 as pb
from gamehall.api.v1.match_service_pb2 import WatchRequest
from gamehall.engine.registry import load_engine
from gamehall.store.backup import back_up
from tests.host.site import Operator, Site, kind
from tests.host.tally import say
from tests.store import releases
from tests.store.make_samples import play_on
from tests.support.clients import eventually, refused

DAY = 86_400


async def listing(operator, page_size=2):
    matches, token, numbers = {}, "", set()
    while True:
        page = await operator.activity.ListAllMatches(page_size=page_size, page_token=token)
        matches |= {each.match.match_id: each for each in page.matches}
        numbers.add(page.after_number)
        if not (token := page.next_page_token):
            (number,) = numbers
            return matches, number


async def test_a_matchs_life_is_told_in_order_with_all_that_a_lobby_needs(site, clock):
    async with site.run() as game:
        reader = game.follow()
        await game.CreateMatch(
            match_id="m",
            player_id="ann",
            invite_only=True,
            clock={"per_turn_ms": 60_000},
            labels={" cup ": "round  1"},
        )
        created = await reader.next()
        assert (kind(created), created.at_ms, created.summary.active_ms) == ("CREATED", clock.now_ms, clock.now_ms)
        assert created.summary.labels == {"cup": "round 1"} and created.summary.match.invite_only

        await game.JoinMatch(match_id="m", player_id="bob")
        entries = await reader.until("TURN")
        assert list(map(kind, entries)) == ["SEATS_CHANGED", "STARTED", "TURN"]
        turn = entries[-1].summary.match.turn
        assert (turn.seats, turn.clocks[0].deadline_ms) == ([0], clock.now_ms + 60_000)

        watch = game.stub.Watch(WatchRequest(match_id="m", player_id="bob", presence={"connection_id": "tab"}))
        await watch.read()
        entry = await reader.next()
        assert (kind(entry), [seat.connected for seat in entry.summary.match.seats]) == ("SEATS_CHANGED", [False, True])

        # Neither of these is any news to a lobby.
        await game.SendChat(match_id="m", player_id="ann", text="hello")
        await game.play("m", "ann", say("note to self"))
        for number in range(6):
            await game.play("m", ["ann", "bob"][number % 2], say("add"))
        ended = await reader.next()
        match = ended.summary.match
        assert (kind(ended), match.end_reason, match.rankings) == ("ENDED", pb.END_REASON_PLAYED_OUT, [2, 1])
        assert ended.summary.rated and [seat.rating_after for seat in match.seats] == [1470, 1530]
        assert ended.summary.version > created.summary.version

        # The turns that it still owed are not told after its end.
        clock.advance(2)
        await game.hall.store.activity.tell_turns(clock.now_ms, 0)
        offer = (await game.Rematch(match_id="m", player_id="ann")).match.match_id
        following, old = await reader.next(), await reader.next()
        assert (kind(following), following.summary.follows_id, following.summary.labels) == ("CREATED", "m", {})
        assert [seat.player_id for seat in following.summary.match.seats if seat.invited] == ["bob"]
        assert (kind(old), old.summary.match.rematch_id) == ("SEATS_CHANGED", offer)


async def test_turns_are_merged_to_one_a_second_and_the_last_outlives_a_restart(site, clock):
    async with site.run() as game:
        await game.create("ann", "bob", match_id="m")
        first = (await (reader := game.follow()).until("TURN"))[-1]
        for player in ("ann", "bob", "ann"):
            clock.advance(0.333)
            await game.play("m", player, say("add"))
        assert await game.hall.store.activity.tell_turns(clock.now_ms, 0) == reader.number
    async with site.run() as game:
        clock.advance(0.001)
        last = await game.follow(reader.number).next()
        assert (kind(last), last.at_ms, last.summary.match.turn.seats) == ("TURN", first.at_ms + 1000, [1])
        assert last.summary.turn_began_ms == last.summary.active_ms == first.at_ms + 999
        assert await game.hall.store.activity.tell_turns(clock.now_ms + 5000, 0) == last.number


async def test_a_game_that_has_stood_idle_tells_of_a_move_and_of_a_deletion(site, clock):
    async def stand_idle():
        clock.advance(2)
        # Long enough for it to find that nothing more is owed.
        await asyncio.sleep(0.7)

    async with site.run() as game:
        reader = game.follow()
        await game.create("ann", "bob", match_id="m")
        await reader.until("TURN")
        await stand_idle()
        await game.play("m", "ann", say("add"))
        assert (await reader.until("TURN"))[-1].summary.match.turn.seats == [1]
        await game.Resign(match_id="m", player_id="bob")
        await reader.until("ENDED")
        await stand_idle()
        await game.hall.delete(["m"])
        assert kind(await reader.next()) == "DELETED"


async def test_the_last_turn_outlives_sigkill(site, tmp_path):
    site = site.apart("battleship")
    service, address = site.process(tmp_path)
    ids = [f"m{number}" for number in range(5)]
    try:
        await asyncio.to_thread(service.start)
        async with Operator(address) as game:
            reader = game.follow()
            for match_id in ids:
                await game.create("ann", "bob", match_id=match_id)
            await reader.until("TURN", ids[0])
            await asyncio.gather(*(play_on(game, match_id, ["ann", "bob"], 4, "m") for match_id in ids))
            views = {match_id: (await game.view(match_id)).match for match_id in ids}
            service.kill()
    finally:
        service.kill()
    async with site.run(load_engine("battleship")) as game:
        reader, untold = game.follow(reader.number), set(ids)
        while untold:
            entry = await reader.next()
            # Only an entry that was made after a match's last move can stand for it.
            if kind(entry) == "TURN" and entry.at_ms >= entry.summary.active_ms:
                assert entry.summary.match == views[entry.summary.match.match_id]
                untold.discard(entry.summary.match.match_id)


async def test_entries_are_kept_for_seven_days_and_then_a_reader_starts_from_the_listing(site, clock):
    async with site.run(heartbeat_seconds=0.05) as game:
        for match_id in ("c", "a", "b"):
            await game.create("ann", "", match_id=match_id, unlisted=True, idle_expiry_seconds=30 * DAY)
            clock.advance(DAY)
        clock.advance(5.5 * DAY)

        async def forgotten():
            return (await game.hall.store.activity.span()).forgotten

        assert await eventually(forgotten) == 2
        for after in (0, 1):
            with refused("ACTIVITY_TOO_OLD", grpc.StatusCode.OUT_OF_RANGE):
                await game.follow(after).next()
        assert (await game.follow(2).next()).summary.match.match_id == "b"
        matches, number = await listing(game)
        assert (list(matches), number) == (["a", "b", "c"], 3)
        quiet = game.follow(3).stream
        assert [(each.number, len(each.entries)) for each in [await quiet.read(), await quiet.read()]] == [(3, 0)] * 2
        for ahead in (4, 2**64 - 1):
            with refused("MATCH_RESTORED"):
                await game.follow(ahead).next()
        with refused("INVALID_PAGE_TOKEN"):
            await game.activity.ListAllMatches(page_token="3.\0")


@pytest.mark.parametrize("site", ["sqlite"], indirect=True)
async def test_large_summaries_come_in_messages_that_grpc_takes(site):
    labels = {str(number): "🂡" * 256 for number in range(16)}
    async with site.run() as game:
        ids = [f"m{number:03}" for number in range(260)]
        await asyncio.gather(*(game.create("ann", "", match_id=each, labels=labels) for each in ids))
        matches, _ = await listing(game, 1000)
        assert list(matches) == ids and sum(each.ByteSize() for each in matches.values()) > 4 << 20
        reader = game.follow()
        assert sorted([(await reader.next()).summary.match.match_id for _ in ids]) == ids


async def test_after_a_restore_every_reader_starts_afresh(site, tmp_path, request):
    if site.database:
        postgres = request.getfixturevalue("postgres")
    async with site.run() as game:
        await game.create("ann", "", match_id="kept")
        if site.database:
            dump = postgres.run("pg_dump", f"--schema=gamehall_{site.name}", site.database)
            releases.psql(postgres, url := postgres.new_database(), dump)
            restored = Site(None, url, site.name)
        else:
            back_up(site.data, tmp_path / "backup")
            restored = Site(tmp_path / "backup", None, site.name)
        await game.create("ann", "", match_id="lost")
    async with restored.run() as game:
        await game.create("ann", "", match_id="new")
        for after in (1, 2):
            with refused("MATCH_RESTORED", grpc.StatusCode.ABORTED):
                await game.follow(after).next()
        matches, number = await listing(game)
        assert list(matches) == ["kept", "new"]
        await game.CloseMatch(match_id="new")
        assert (await game.follow(number).until("ENDED"))[-1].summary.match.match_id == "new"


async def test_the_releases_matches_are_learned_from_the_listing(site):
    async with site.of_the_release("scopa").run(load_engine("scopa")) as game:
        with refused("ACTIVITY_TOO_OLD"):
            await game.follow().next()
        matches, number = await listing(game, 1)
        assert list(matches) == ["ended", "running"]
        for match_id, summary in matches.items():
            assert summary.match == (await game.view(match_id)).match
            assert summary.active_ms >= summary.match.created_ms
        await play_on(game, "running", ["ann", "bob"], 1, "later")
        assert (await game.follow(number).until("TURN"))[-1].summary.match.match_id == "running"


@pytest.mark.parametrize("site", ["postgres"], indirect=True)
async def test_replicas_share_one_gapless_stream(site):
    async with site.run() as one, site.run() as other:
        readers, ids = [one.follow(), other.follow()], [f"m{number}" for number in range(20)]

        async def play(number, match_id):
            await [one, other][number % 2].create("ann", "bob", match_id=match_id)
            for turn in range(6):
                await [one, other][turn // 2 % 2].play(match_id, ["ann", "bob"][turn % 2], say("add"))

        await asyncio.gather(*(play(*each) for each in enumerate(ids)))
        seen = []
        for reader in readers:
            entries = [entry for _ in ids for entry in await reader.until("ENDED")]
            seen.append([(entry.summary.match.match_id, kind(entry)) for entry in entries])
        assert seen[0] == seen[1]
        for match_id in ids:
            life = " ".join(what for which, what in seen[0] if which == match_id)
            assert re.fullmatch("CREATED STARTED (TURN )*ENDED", life)
