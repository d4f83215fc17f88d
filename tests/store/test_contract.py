"""What store/base.py promises, on both stores."""

import asyncio
import random

import pytest

from gamehall.store.base import Rating, Row, Shelf
from tests.store.writes import NEWEST, land, listing, write


async def shelf(store, which, player="", before=NEWEST, limit=50):
    return [record.decode() for record in await store.list_matches(which, player, before, limit)]


async def kept(store, match_id):
    return [row.position for row in await store.read(match_id, 1, 1000)]


async def test_an_empty_store(store):
    assert list(await store.commit([])) == []
    assert await store.load("a") is None
    assert await store.find_move("a", b"k") is None
    assert await store.positions(["a"]) == await store.positions([]) == {}
    assert await store.read("a", 1, 10) == await store.claim_due(10, 20, 10) == await store.results(0, 10) == []
    assert await store.ratings(["ann"]) == await store.top_ratings(5) == await store.lapsed_connections(10, 10) == []
    assert [await shelf(store, each, "ann") for each in Shelf] == [[]] * len(Shelf)
    assert await store.rated_through() == 0
    await store.prune("a", 10)


async def test_commits_are_there_for_the_next_process(store, reopen):
    await land(store, write("a", 1), write("b", 1), write("a", 2, key=b"k"), write("a", 3))
    again = await reopen()
    assert await again.load("a") == Row(3, b"a@3")
    assert await again.positions(["a", "b", "c"]) == {"a": 3, "b": 1}
    assert await again.read("a", 2, 1) == [Row(2, b"entry a@2")] == [await again.find_move("a", b"k")]
    assert await kept(again, "a") == [1, 2, 3]
    assert await again.read("a", 4, 10) == []


async def test_games_do_not_see_each_other(reopen, game):
    store, other = await reopen(f"{game}-x"), await reopen(f"{game}_x")
    await land(store, write("a", 1, wake=1, listing=listing("ann", open=True, ended=True)))
    assert await other.load("a") is None
    assert await shelf(other, Shelf.OPEN) == await other.results(0, 9) == await other.claim_due(5, 9, 9) == []
    await land(other, write("a", 1))


@pytest.mark.parametrize("position", [1, 2, 4])
@pytest.mark.parametrize("lists", [None, listing(("bob", "lease"), open=True, ended=True)])
async def test_a_write_that_does_not_follow_the_head_changes_nothing_and_spares_the_others(store, position, lists):
    await land(store, write("b", 1, listing=listing("ann")), write("b", 2), write("c", 1), write("a", 1))
    loser = write("b", position, key=b"k", wake=1, listing=lists, by=" again")
    assert list(await store.commit([write("c", 2), loser, write("a", 2)])) == [True, False, True]
    assert await store.positions(["a", "b", "c"]) == {"a": 2, "b": 2, "c": 2}
    assert await store.load("b") == Row(2, b"b@2")
    assert await store.read("b", 1, 9) == [Row(1, b"entry b@1"), Row(2, b"entry b@2")]
    assert await shelf(store, Shelf.PLAYER, "ann") == ["b@2"]
    assert await shelf(store, Shelf.PLAYER, "bob") == await shelf(store, Shelf.OPEN) == []
    assert await store.results(0, 9) == await store.claim_due(5, 9, 9) == []


async def test_a_move_key_is_used_once_in_each_match(store):
    await land(store, write("a", 1, key=b"k"), write("a", 2), write("b", 1))
    again = write("a", 3, key=b"k", listing=listing("ann"))
    assert list(await store.commit([again, write("b", 2, key=b"k")])) == [False, True]
    assert await store.load("a") == Row(2, b"a@2")
    assert await shelf(store, Shelf.PLAYER, "ann") == []
    assert await store.find_move("a", b"k") == Row(1, b"entry a@1")
    assert await store.find_move("b", b"k") == Row(2, b"entry b@2")
    assert await store.find_move("b", b"K") is None


async def test_a_full_batch_with_the_longest_ids(store):
    ids = [f"{number:064}" for number in range(1024)]
    random.Random(1).shuffle(ids)
    assert all(await store.commit([write(each, 1, listing=listing("ann", ended=True)) for each in ids]))
    results = await store.commit([write(each, 2 + (index % 3 == 0)) for index, each in enumerate(ids)])
    assert list(results) == [index % 3 != 0 for index in range(1024)]
    assert await store.results(1023, 9) == [Row(1024, f"{ids[-1]}@1".encode())]


async def test_any_bytes_and_any_text_come_back_as_they_went(store):
    blob, name = random.Random(2).randbytes(2 << 20), 'Ç\'; DROP TABLE log; -- \\ {a,"b"} NULL 🂡'
    first = write("a", 1, key=b"\0\xff\n", listing=listing(name, "NULL"))._replace(entry=blob, record=b"")
    await land(store, first)
    assert await store.find_move("a", b"\0\xff\n") == Row(1, blob)
    assert await shelf(store, Shelf.PLAYER, name) == await shelf(store, Shelf.PLAYER, "NULL") == [""]
    await land(store, write("a", 2)._replace(record=blob))
    assert await store.load("a") == Row(2, blob)
    assert await store.ratings(["a\0b"]) == []


async def test_racing_writers_never_both_win(store, reopen):
    ids = [f"m{number}" for number in range(20)]
    stores = [store, await reopen(), await reopen()]
    for position in range(1, 9):
        ends = listing("ann", ended=True) if position == 8 else None
        batches = [
            [write(each, position, listing=ends, by=f" by {index}") for each in random.Random(index).sample(ids, 20)]
            for index in range(3)
        ]
        results = await asyncio.gather(*(each.commit(batch) for each, batch in zip(stores, batches, strict=True)))
        won = [
            w for batch, marks in zip(batches, results, strict=True) for w, ok in zip(batch, marks, strict=True) if ok
        ]
        assert sorted(each.match_id for each in won) == sorted(ids)
        for each in won:
            assert await store.load(each.match_id) == Row(position, each.record)
            assert await store.read(each.match_id, position, 9) == [Row(position, each.entry)]
    assert [row.position for row in await store.results(0, 99)] == list(range(1, 21))


async def test_pruning(store):
    times = [10, 20, 50, 30, 60]
    await land(store, *(write("a", n, at=at, key=b"k%d" % n) for n, at in enumerate(times, 1)), write("b", 1, at=1))
    await store.prune("a", 10)
    assert await kept(store, "a") == [1, 2, 3, 4, 5]
    await store.prune("a", 40)
    assert await kept(store, "a") == [3, 4, 5], "a clock that stepped back must leave no hole"
    assert await store.find_move("a", b"k1") is None
    await store.prune("a", 1000)
    assert (await kept(store, "a"), await kept(store, "b")) == ([5], [1])
    assert list(await store.commit([write("a", 2)])) == [False]
    await land(store, write("a", 6))


async def test_any_stretch_of_interleaved_logs_can_be_read_however_they_were_pruned(store):
    chance = random.Random(7)
    logs = {"a": [], "b": [], "c": []}
    for now in range(400):
        moving = [match_id for match_id in logs if chance.random() < 0.7]
        for match_id in moving:
            logs[match_id].append(write(match_id, logs[match_id][-1].position + 1 if logs[match_id] else 1, at=now))
        assert all(await store.commit([logs[match_id][-1] for match_id in moving]))
        match_id = chance.choice("abc")
        if now % 50 == 49:
            before = chance.randrange(now + 20)
            await store.prune(match_id, before)
            logs[match_id] = [each for each in logs[match_id] if each.at_ms >= before] or logs[match_id][-1:]
        start, limit = chance.randrange(1, now + 3), chance.choice([1, 2, 31, 32, 33, 128])
        expected = [Row(each.position, each.entry) for each in logs[match_id] if each.position >= start][:limit]
        assert await store.read(match_id, start, limit) == expected
    for match_id, log in logs.items():
        assert await kept(store, match_id) == [each.position for each in log]


async def test_lists_follow_the_latest_listing(store):
    await land(store, write("a", 1, listing=listing("ann", ("bob", "lease"), open=True)), write("a", 2))
    assert [await shelf(store, each, "bob") for each in Shelf] == [["a@2"], [], ["a@2"], ["a@2"]]
    assert await shelf(store, Shelf.CONNECTED, "ann") == []
    await land(store, write("a", 3, listing=listing(("ann", "lease"), "cy", running=True)))
    assert [await shelf(store, each, "bob") for each in Shelf] == [[], ["a@3"], [], []]
    assert await shelf(store, Shelf.CONNECTED, "ann") == await shelf(store, Shelf.PLAYER, "cy") == ["a@3"]
    await land(store, write("a", 4, listing=listing()))
    assert [await shelf(store, each, "ann") for each in Shelf] == [[], [], [], []]


@pytest.mark.parametrize("which", Shelf)
async def test_lists_are_paged_newest_first(store, which):
    for match_id, created in [("a", 5), ("B", 5), ("_", 5), ("old", 1), ("new", 9)]:
        await land(store, write(match_id, 1, listing=listing(("ann", "l"), created=created, open=True, running=True)))
    assert await shelf(store, which, "ann", limit=2) == ["new@1", "a@1"]
    assert await shelf(store, which, "ann", before=(5, "a")) == ["_@1", "B@1", "old@1"]


async def test_a_due_match_is_claimed_until_its_retry_time(store):
    await land(store, write("a", 1, wake=20), write("b", 1, wake=10), write("c", 1, wake=21), write("d", 1))
    assert await store.claim_due(9, 100, 10) == []
    assert await store.claim_due(20, 100, 1) == ["b"]
    assert await store.claim_due(20, 100, 10) == ["a"]
    assert await store.claim_due(99, 500, 10) == ["c"]
    assert sorted(await store.claim_due(100, 500, 10)) == ["a", "b"]


async def test_only_the_latest_wake_time_counts(store):
    await land(store, write("later", 1, wake=10), write("sooner", 1, wake=90), write("never", 1, wake=10))
    await land(store, write("later", 2, wake=50), write("sooner", 2, wake=30), write("never", 2))
    assert await store.claim_due(30, 1000, 1) == ["sooner"]
    assert await store.claim_due(49, 1000, 9) == []
    assert await store.claim_due(999, 1000, 9) == ["later"]
    await land(store, write("later", 3, wake=60), write("never", 3, wake=60))
    assert sorted(await store.claim_due(60, 1000, 9)) == ["later", "never"]


async def test_racing_claims_share_out_the_due_matches(store, reopen):
    ids = [f"m{number}" for number in range(200)]
    assert all(await store.commit([write(each, 1, wake=5) for each in ids]))
    other = await reopen()
    claims = await asyncio.gather(*(each.claim_due(10, 1000, 30) for each in [store, other] * 4))
    assert sorted(match_id for claim in claims for match_id in claim) == sorted(ids)


async def test_connections_lapse_with_their_lease(store):
    await store.renew_leases(["x", "y"], 100)
    await land(store, write("a", 1, listing=listing(("ann", "x"), ("bob", "x"), ("cy", "y"), "di")))
    assert await store.lapsed_connections(100, 9) == []
    assert sorted(await store.lapsed_connections(101, 9)) == [("a", "x"), ("a", "y")]
    assert len(await store.lapsed_connections(101, 1)) == 1
    await store.renew_leases(["y"], 10**12)
    await store.renew_leases([], 10**12)
    assert await store.lapsed_connections(101, 9) == [("a", "x")], "an old lease is kept while a seat names it"
    await land(store, write("a", 2, listing=listing("ann", "bob", ("cy", "y"))))
    assert await store.lapsed_connections(101, 9) == []


async def test_results_are_numbered_without_gaps(store):
    ends = listing(ended=True)
    await land(store, write("c", 1, listing=ends), write("b", 1))
    await store.commit([write("z", 1, listing=ends), write("b", 1, listing=ends), write("a", 1, listing=ends)])
    await land(store, write("b", 2, listing=ends), write("c", 2, listing=listing()))
    assert await store.results(0, 9) == [Row(1, b"c@2"), Row(2, b"z@1"), Row(3, b"a@1"), Row(4, b"b@2")]
    assert await store.results(1, 2) == [Row(2, b"z@1"), Row(3, b"a@1")]


async def test_ratings_are_saved_once(store, reopen):
    ann, bob, cy = (
        Rating("ann", "Ann", 1500.123456789, 1),
        Rating("Bob", "Bob", 1500.123456789, 2),
        Rating("c", "", 9, 1),
    )
    assert await store.save_ratings(0, 2, [ann, bob, cy])
    assert not await store.save_ratings(0, 3, [cy._replace(rating=2000)])
    assert await store.rated_through() == 2
    assert await store.top_ratings(2) == [bob, ann]
    assert await store.ratings(["c", "nobody", "ann"]) == [cy, ann]
    better = Rating("c", "Cy", 1600, 2)
    racers = [store, await reopen()]
    assert sorted(await asyncio.gather(*(each.save_ratings(2, 3, [cy, better]) for each in racers))) == [False, True]
    assert await store.save_ratings(3, 4, [])
    assert (await store.rated_through(), await store.top_ratings(9)) == (4, [better, bob, ann])
