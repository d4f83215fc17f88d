"""What store/base.py promises, on both stores."""

import asyncio
import random

import pytest
from msgspec.structs import replace

from gamehall.store.base import (
    ROWS_PER_PRUNE,
    TABLES_PER_PRUNE,
    Outage,
    Rated,
    Rating,
    RatingChange,
    Row,
    Shelf,
    Snapshot,
)
from tests.store.writes import NEWEST, head, land, listing, prune, write

TABLE = listing(open_table=True)


async def shelf(store, which, player="", before=NEWEST, limit=50, per_owner=0):
    return [each.progress.decode() for each in await store.list_matches(which, player, before, limit, per_owner)]


async def kept(store, match_id):
    return [row.position for row in await store.read(match_id, 1, 10_000)]


async def test_an_empty_store(store):
    assert list(await store.commit([])) == []
    assert await store.load("a") is None
    assert await store.find_move("a", b"k") is None
    assert await store.positions(["a"]) == await store.positions([]) == {}
    assert await store.read("a", 1, 10) == await store.claim_due(10, 20, 10) == await store.results(0, 10) == []
    assert await store.ratings(["ann"]) == await store.top_ratings(5) == await store.lapsed_connections(10, 10) == []
    assert [await shelf(store, each, "ann") for each in Shelf] == [[]] * len(Shelf)
    assert (await store.rated()).through == await store.count_owned("ann") == await store.count_bots_alone() == 0
    assert await store.prune_tables(10, "") is await store.only_room("ann") is None
    assert await store.belongings("a", ["ann"]) == await store.leases(0) == {}
    assert await store.outages(0) == await store.results_kept_at_restores() == await store.rating_changes(["a"]) == []
    assert not await store.relist_old_matches(None)


async def test_commits_are_there_for_the_next_process(store, reopen):
    await land(store, write("a", 1), write("b", 1), write("a", 2, key=b"k"), write("a", 3))
    again = await reopen()
    assert await again.load("a") == head(3, b"a@3")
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
    loser = write("b", position, key=b"k", wake=1, listing=lists, by=" again", record=b"new", belongings={"bob": b"x"})
    assert list(await store.commit([write("c", 2), loser, write("a", 2)])) == [True, False, True]
    assert await store.positions(["a", "b", "c"]) == {"a": 2, "b": 2, "c": 2}
    assert await store.load("b") == head(2, b"b@2")
    assert await store.belongings("b", ["bob"]) == {}
    assert await store.read("b", 1, 9) == [Row(1, b"entry b@1"), Row(2, b"entry b@2")]
    assert await shelf(store, Shelf.PLAYER, "ann") == ["b@2"]
    assert await shelf(store, Shelf.PLAYER, "bob") == await shelf(store, Shelf.OPEN) == []
    assert await store.results(0, 9) == await store.claim_due(5, 9, 9) == []


async def test_a_move_key_is_used_once_in_each_match(store):
    await land(store, write("a", 1, key=b"k"), write("a", 2), write("b", 1))
    again = write("a", 3, key=b"k", listing=listing("ann"))
    assert list(await store.commit([again, write("b", 2, key=b"k")])) == [False, True]
    assert await store.load("a") == head(2, b"a@2")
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
    assert await store.results(1023, 9) == [head(1024, f"{ids[-1]}@1".encode())]


async def test_any_bytes_and_any_text_come_back_as_they_went(store):
    blob, name = random.Random(2).randbytes(2 << 20), 'Ç\'; DROP TABLE log; -- \\ {a,"b"} NULL 🂡'
    first = write("a", 1, key=b"\0\xff\n", listing=listing(name, "NULL"))
    first = replace(first, entry=blob, progress=b"", record=b"")
    await land(store, first)
    assert await store.find_move("a", b"\0\xff\n") == Row(1, blob)
    assert await shelf(store, Shelf.PLAYER, name) == await shelf(store, Shelf.PLAYER, "NULL") == [""]
    await land(store, replace(write("a", 2, record=blob, belongings={name: blob}), progress=blob))
    assert await store.load("a") == Snapshot(2, blob, blob)
    assert await store.belongings("a", [name]) == {name: blob}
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
            assert await store.load(each.match_id) == head(position, each.progress)
            assert await store.read(each.match_id, position, 9) == [Row(position, each.entry)]
    assert [row.position for row in await store.results(0, 99)] == list(range(1, 21))


async def test_pruning(store):
    times = [10, 20, 50, 30, 60]
    await land(store, *(write("a", n, at=at, key=b"k%d" % n, listing=TABLE) for n, at in enumerate(times, 1)))
    await land(store, write("b", 1, at=1, listing=listing()), write("b", 2, at=1))
    await prune(store, 10)
    assert await kept(store, "a") == [1, 2, 3, 4, 5]
    await prune(store, 40)
    assert await kept(store, "a") == [3, 4, 5], "a clock that stepped back must leave no hole"
    assert await store.find_move("a", b"k1") is None
    await prune(store, 1000)
    assert (await kept(store, "a"), await kept(store, "b")) == ([5], [1, 2])
    assert list(await store.commit([write("a", 2)])) == [False]
    await land(store, write("a", 6))


async def test_any_stretch_of_interleaved_logs_can_be_read_however_they_were_pruned(store):
    chance = random.Random(7)
    logs = {"a": [], "b": [], "c": []}
    for now in range(400):
        moving = [match_id for match_id in logs if chance.random() < 0.7]
        for match_id in moving:
            position = logs[match_id][-1].position + 1 if logs[match_id] else 1
            logs[match_id].append(write(match_id, position, at=now, listing=TABLE if position == 1 else None))
        assert all(await store.commit([logs[match_id][-1] for match_id in moving]))
        match_id = chance.choice("abc")
        if now % 50 == 49:
            before = chance.randrange(now + 20)
            await prune(store, before)
            logs = {name: [each for each in log if each.at_ms >= before] or log[-1:] for name, log in logs.items()}
        start, limit = chance.randrange(1, now + 3), chance.choice([1, 2, 31, 32, 33, 128])
        expected = [Row(each.position, each.entry) for each in logs[match_id] if each.position >= start][:limit]
        assert await store.read(match_id, start, limit) == expected
    for match_id, log in logs.items():
        assert await kept(store, match_id) == [each.position for each in log]


async def test_lists_follow_the_latest_listing(store):
    await land(store, write("a", 1, listing=listing("ann", ("bob", "lease"), open=True, owner_id="bob")), write("a", 2))
    assert [await shelf(store, each, "bob") for each in Shelf] == [["a@2"], [], ["a@2"], ["a@2"], ["a@2"]]
    assert await shelf(store, Shelf.CONNECTED, "ann") == []
    await land(store, write("a", 3, listing=listing(("ann", "lease"), "cy", running=True)))
    assert [await shelf(store, each, "bob") for each in Shelf] == [[], ["a@3"], [], [], []]
    assert await shelf(store, Shelf.CONNECTED, "ann") == await shelf(store, Shelf.PLAYER, "cy") == ["a@3"]
    await land(store, write("a", 4, listing=listing()))
    assert [await shelf(store, each, "ann") for each in Shelf] == [[], [], [], [], []]


@pytest.mark.parametrize("which", Shelf)
async def test_lists_are_paged_newest_first(store, which):
    for match_id, created in [("a", 5), ("B", 5), ("_", 5), ("old", 1), ("new", 9)]:
        everywhere = listing(("ann", "l"), created=created, open=True, running=True, owner_id="ann")
        await land(store, write(match_id, 1, listing=everywhere))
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
    assert (await store.leases(99), await store.leases(100)) == ({"x": 100, "y": 10**12}, {"y": 10**12})
    assert await store.lapsed_connections(101, 9) == [("a", "x")], "an old lease is kept while a seat names it"
    await land(store, write("a", 2, listing=listing("ann", "bob", ("cy", "y"))))
    assert await store.lapsed_connections(101, 9) == []


async def test_results_are_numbered_without_gaps(store):
    ends = listing(ended=True)
    await land(store, write("c", 1, listing=ends), write("b", 1))
    await store.commit([write("z", 1, listing=ends), write("b", 1, listing=ends), write("a", 1, listing=ends)])
    await land(store, write("b", 2, listing=ends), write("c", 2, listing=listing()))
    assert await store.results(0, 9) == [head(1, b"c@2"), head(2, b"z@1"), head(3, b"a@1"), head(4, b"b@2")]
    assert await store.results(1, 2) == [head(2, b"z@1"), head(3, b"a@1")]


async def test_ratings_are_saved_once(store, reopen):
    ann, bob, cy = (
        Rating("ann", "Ann", 1500.123456789, 1),
        Rating("Bob", "Bob", 1500.123456789, 1, 2, 3),
        Rating("c", "", 9, 1),
    )
    change = RatingChange("m", "ann", 1500, ann.rating)
    assert await store.save_ratings(Rated(0), 2, [ann, bob, cy], [change])
    assert not await store.save_ratings(Rated(0), 3, [cy._replace(rating=2000)], [change._replace(match_id="n")])
    assert await store.rating_changes(["m", "n"]) == [change]
    assert await store.top_ratings(9, min_games=2) == [bob]
    assert [await store.count_rated_above(9, games) for games in (0, 2, 7)] == [2, 1, 0]
    assert (await store.rated()).through == 2
    assert await store.top_ratings(2) == [bob, ann]
    assert await store.ratings(["c", "nobody", "ann"]) == [cy, ann]
    better = Rating("c", "Cy", 1600, 2)
    racers = [store, await reopen()]
    assert sorted(await asyncio.gather(*(each.save_ratings(Rated(2), 3, [cy, better], []) for each in racers))) == [
        False,
        True,
    ]
    assert await store.save_ratings(Rated(3), 4, [], [])
    assert ((await store.rated()).through, await store.top_ratings(9)) == (4, [better, bob, ann])


async def test_the_record_stays_until_a_write_brings_another(store):
    await land(store, write("a", 1, listing=listing("ann")), write("b", 1))
    assert all(await store.commit([write("a", 2, record=b"second"), write("b", 2)]))
    await land(store, write("a", 3), write("a", 4, listing=listing("ann", ended=True)))
    assert (await store.load("a"), await store.load("b")) == (Snapshot(4, b"second", b"a@4"), head(2, b"b@2"))
    assert await store.list_matches(Shelf.PLAYER, "ann", NEWEST, 9) == [Snapshot(4, b"second", b"a@4")]
    assert await store.results(0, 9) == [Snapshot(1, b"second", b"a@4")]


async def test_belongings_are_kept_for_each_match_and_player(store):
    await land(store, *(write(each, 1, belongings={"ann": b"1", "bob": b"2", "cy": b"3"}) for each in "ab"))
    await land(store, write("a", 2, belongings={"ann": b"", "bob": b"4", "di": b""}), write("a", 3))
    assert await store.belongings("a", ["ann", "bob", "cy", "di"]) == {"bob": b"4", "cy": b"3"}
    assert await store.belongings("b", ["ann", "bob"]) == {"ann": b"1", "bob": b"2"}
    assert await store.belongings("b", []) == {}


async def test_a_sweep_prunes_every_table_in_bounded_steps(store):
    ids = [f"t{number:02}" for number in range(TABLES_PER_PRUNE + 2)]
    closed = listing(open_table=True, unfinished=False)
    assert all(await store.commit([write(each, 1, listing=closed) for each in ids]))
    assert all(await store.commit([write(each, 2) for each in ids]))
    await land(store, *(write("t01", position) for position in range(3, ROWS_PER_PRUNE + 10)))
    assert await store.prune_tables(1, "") == "t01"
    assert 1 < len(await kept(store, "t01")) < ROWS_PER_PRUNE
    assert await prune(store, 1) == 2
    assert [await kept(store, each) for each in ids] == [[2], [ROWS_PER_PRUNE + 9], *[[2]] * (len(ids) - 2)]


@pytest.mark.parametrize("which", [Shelf.OPEN, Shelf.RUNNING])
async def test_a_list_can_hold_only_each_owners_newest(store, which):
    for created, owner in enumerate(["", "", "", "bob", "ann", "ann", "ann"]):
        await land(
            store, write(f"m{created}", 1, listing=listing(created=created, owner_id=owner, **{which.value: True}))
        )
    await land(store, write("unlisted", 1, listing=listing(created=9, owner_id="ann")))
    assert await shelf(store, which, per_owner=1) == ["m6@1", "m3@1", "m2@1", "m1@1", "m0@1"]
    assert await shelf(store, which, per_owner=2, before=(6, "m6"), limit=2) == ["m5@1", "m3@1"]
    assert len(await shelf(store, which)) == len(await shelf(store, which, per_owner=2**32 - 1)) == 7


async def test_unfinished_matches_are_counted(store):
    await land(store, *(write(each, 1, listing=listing(owner_id="ann", bots_alone=each < "c")) for each in "abc"))
    await land(store, write("d", 1, listing=listing()))
    assert [await store.count_owned("ann"), await store.count_owned(""), await store.count_bots_alone()] == [3, 0, 2]
    await land(store, write("a", 2, listing=listing(owner_id="ann", unfinished=False)))
    assert [await store.count_owned("ann"), await store.count_bots_alone()] == [2, 1]
    assert await shelf(store, Shelf.OWNED, "ann") == ["c@1", "b@1"]


def in_room(*players):
    return listing(*((player, "lease", True) for player in players))


async def test_a_second_only_room_loses_and_spares_the_others(store):
    await land(store, write("a", 1, listing=in_room("ann")), write("b", 1, listing=listing("ann")), write("c", 1))
    batch = [write("b", 2, listing=in_room("ann", "bob")), write("c", 2), write("d", 1, listing=in_room("cy"))]
    assert list(await store.commit(batch)) == [False, True, True]
    assert [await store.only_room(each) for each in ("ann", "bob", "cy")] == ["a", None, "d"]
    assert await store.positions(["b", "c", "d"]) == {"b": 1, "c": 2, "d": 1}
    assert list(await store.commit([write("e", 1, listing=in_room("ann"))])) == [False]
    assert await store.load("e") is None
    await land(store, write("a", 2, listing=in_room("ann", "di")))
    assert all(await store.commit([write("a", 3, listing=listing("ann")), write("b", 2, listing=in_room("ann", "di"))]))
    assert await store.only_room("ann") == await store.only_room("di") == "b"


async def test_racing_claims_to_a_room_have_one_winner(store, reopen):
    stores = [store, await reopen()]
    for player in "abcde":
        batches = [[write(f"{player}{n}{m}", 1, listing=in_room(player)) for m in range(2)] for n in range(2)]
        first, second = await asyncio.gather(*(each.commit(batch) for each, batch in zip(stores, batches, strict=True)))
        assert sum([*first, *second]) == 1


async def test_a_gap_between_beats_is_an_outage(store, reopen):
    for now, gap in [(50_000, 2000), (52_000, 2000), (51_000, 2000), (54_000, 2000), (90_000, None)]:
        await store.beat(now, gap)
    assert await store.outages(0) == []
    await store.close()
    again = await reopen()
    for now in (92_001, 93_000, 99_000):
        await again.beat(now, 2000)
    assert await again.outages(0) == [Outage(90_000, 92_001), Outage(93_000, 99_000)]
    assert await again.outages(92_001) == [Outage(93_000, 99_000)]
