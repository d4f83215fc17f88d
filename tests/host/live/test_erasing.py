"""Erasing a player from each game, on both stores."""

import asyncio
import contextlib
import json
import sqlite3
from functools import partial

import grpc
import pytest

from gamehall.api.battleship.v1.battleship_pb2 import Options as RoomOptions
from gamehall.api.scopa.v1.scopa_pb2 import HumanPlay
from gamehall.api.threecards.v1 import threecards_pb2 as cards
from gamehall.api.v1 import match_pb2 as pb
from gamehall.api.v1.json_text_pb2 import JsonText
from gamehall.api.v1.match_service_pb2 import CreateMatchRequest, WatchRequest
from gamehall.cli import games
from gamehall.common.callers import Caller, Role
from gamehall.engine.registry import load_engine
from gamehall.host.live.runner import TICK
from gamehall.host.records.archive import export_match, read_match, verify_export
from tests.adapters.outside import GOOFSPIEL, RACE
from tests.host.site import PSEUDONYM, Operator
from tests.host.tally import Tally, say
from tests.store.make_samples import PLAYERS, play_on
from tests.support.backend import next_notice
from tests.support.clients import error_info, eventually, refused
from tests.support.servers import require_program

ID, NAME, LATER_NAME, LINE = "guest-7f3a9c", "Zoë Quux", "Xanthippe", "my-address-is-here"
ALL_OF_THEM = (ID, NAME, LATER_NAME, LINE, "their-tab", "their-title", "their-move-id", "their-motto")
on_sqlite = pytest.mark.parametrize("site", ["sqlite"], indirect=True)


async def sit_and_talk(game, match_id, others, name=NAME, **fields):
    await game.CreateMatch(match_id=match_id, player_id=ID, player_name=name, player_count=1 + len(others), **fields)
    for other in others:
        await game.JoinMatch(match_id=match_id, player_id=other)
    await game.SendChat(match_id=match_id, player_id=ID, text=LINE, move_id="their-move-id")
    await game.SendChat(match_id=match_id, player_id=others[0], text=f"Good luck, {name.upper()}!")


async def replay_of(game, match_id, player_id):
    """Its views, as text."""
    steps, more = [], True
    while more:
        page = await game.GetReplay(
            match_id=match_id, player_id=player_id, after_seq=steps[-1].revision if steps else 0
        )
        steps, more = [*steps, *page.steps], page.more
    return [(step.revision, str(game.hall.engine.view_type.FromString(step.view))) for step in steps]


async def verified(game, match_id):
    document = export_match(game.hall.engine, await read_match(game.hall.store, match_id))
    await asyncio.to_thread(verify_export, document, game.hall.engine)
    return json.dumps(document, ensure_ascii=False)


def anonymous(replay, *names):
    for name in names:
        replay = [(revision, view.replace(name, PSEUDONYM)) for revision, view in replay]
    return replay


@pytest.mark.parametrize("name", ["battleship", "scopa", "okey"])
async def test_nothing_is_left_and_opponents_keep_their_matches(site, name):
    others = PLAYERS[name][1:]
    async with site.run(load_engine(name)) as game:
        await sit_and_talk(game, "ended", others, labels={"member": ID})
        await play_on(game, "ended", [ID, *others], 12, "a")
        await game.UpdatePlayer(match_id="ended", player_id=ID, name=LATER_NAME)
        for player in (ID, *others):
            if (await game.view("ended")).match.status == pb.MATCH_STATUS_RUNNING:
                await game.Resign(match_id="ended", player_id=player)
        await sit_and_talk(game, "running", others)
        await play_on(game, "running", [ID, *others], 4, "b")
        theirs = game.stub.Watch(
            WatchRequest(match_id="running", player_id=ID, presence={"connection_id": "their-tab"})
        )
        screen = game.stub.Watch(WatchRequest(match_id="running", player_id=others[0]))
        await theirs.read(), await screen.read()
        line = next(each.seq for each in await game.events("running", others[0]) if each.notice.chat.text == LINE)
        replay, seqs = await replay_of(game, "ended", others[0]), [each.seq for each in await game.events("ended")]
        ratings = {seat.player_id: seat.rating_after for seat in (await game.view("ended")).match.seats}
        assert site.holds(*ALL_OF_THEM) >= {ID, NAME, LATER_NAME, LINE, "their-tab", "their-move-id"}

        await game.erase(ID)
        assert not site.holds(*ALL_OF_THEM)
        assert (await next_notice(screen, "redacted")).seq == line
        assert (await next_notice(screen, "renamed")).occupant.player_id == PSEUDONYM
        assert await replay_of(game, "ended", others[0]) == anonymous(replay, NAME, LATER_NAME)
        assert [each.seq for each in await game.events("ended")][: len(seqs)] == seqs
        assert f"Good luck, {PSEUDONYM}!" in await verified(game, "ended")
        ratings[PSEUDONYM] = ratings.pop(ID)
        assert {seat.player_id: seat.rating_after for seat in (await game.view("ended")).match.seats} == ratings
        assert await game.search(label=f"member={PSEUDONYM}") == ["ended"]

        running = (await game.view("running")).match
        assert running.seats[0].departure == 1 and not running.seats[0].connected
        if running.status == pb.MATCH_STATUS_RUNNING:
            assert await play_on(game, "running", others, 3, "c")
            await game.CloseMatch(match_id="running")
        await verified(game, "running")
        again = await game.admin.ErasePlayer(player_id=ID, pseudonym=PSEUDONYM)
        assert again.matches == 0


async def test_every_trace_is_found_even_without_a_seat(site):
    async with site.run() as game:
        await game.play_out(ID, "bob", match_id="lost")
        await game.Rematch(match_id="lost", player_id=ID)
        await game.create("bob", "", "", match_id="left")
        await game.JoinMatch(match_id="left", player_id=ID, player_name=NAME)
        await game.SendChat(match_id="left", player_id=ID, text=LINE)
        await game.LeaveMatch(match_id="left", player_id=ID)
        await game.create("bob", ID, "", match_id="kicked")
        await game.KickPlayer(match_id="kicked", target_id=ID)
        for player in ("cy", "dev"):
            await game.JoinMatch(match_id="kicked", player_id=player)
        await game.Resign(match_id="kicked", player_id="cy")
        await game.Rematch(match_id="kicked")
        await game.create("bob", "cy", match_id="intruded")
        with refused("NOT_SEATED"):
            await game.SendChat(match_id="intruded", player_id=ID, text=LINE, move_id="their-move-id")
        seats = [{}, {"bot": "default", "name": LATER_NAME}]
        owned = CreateMatchRequest(match_id="owned", player_name=LATER_NAME, name="their-title", seats=seats)
        await game.hall.create(owned, Caller(Role.PLAYER, ID))
        await game.create(ID, "bob", match_id="deleted")
        await game.admin.ForceClose(match_id="deleted")
        await game.admin.DeleteMatch(match_id="deleted")
        with refused("INVALID_PSEUDONYM"):
            await game.erase(ID, "bob")

        await game.erase(ID)
        assert not site.holds(*ALL_OF_THEM)
        assert await game.ratings() == {"bob": ("bob", 1530, 1, 0), PSEUDONYM: (PSEUDONYM, 1470, 0, 1)}
        assert (await game.view("owned")).match.status == pb.MATCH_STATUS_CANCELLED
        assert (await game.view("left")).match.status == pb.MATCH_STATUS_WAITING
        assert not (await game.view("lost")).match.rematch_id
        await game.admin.VoidMatch(match_id="lost")
        assert await game.ratings() == {}


@on_sqlite
@pytest.mark.parametrize(("name", "alias"), [("battleship", "A1"), ("scopa", "table"), ("scopa", "bob")])
async def test_a_name_that_is_also_a_cell_a_pile_or_an_opponents_changes_no_move(site, name, alias):
    async with site.run(load_engine(name)) as game:
        await sit_and_talk(game, "m", ["bob"], alias)
        for number in range(8):
            views = {player: await game.view("m", player) for player in (ID, "bob")}
            player, view = next(each for each in views.items() if each[1].legal_moves)
            move = game.hall.engine.move_type.FromString(view.legal_moves[0])
            if isinstance(move, HumanPlay):
                move.player = view.match.seats[view.seat].name.upper()
            await game.play("m", player, move, move_id=str(number))
        before = [each.game for each in await game.events("m", "bob") if each.HasField("game")]
        await game.erase(ID)
        after = [each.game for each in await game.events("m", "bob") if each.HasField("game")]
        assert after[: len(before)] == before
        assert (await game.view("m")).match.seats[1].name == "bob"
        await verified(game, "m")


@on_sqlite
async def test_a_battleship_room_plays_on_without_them(site):
    async with site.run(load_engine("battleship")) as game:
        await game.CreateMatch(match_id="room", options=RoomOptions(room=True).SerializeToString())
        await game.JoinMatch(match_id="room", player_id=ID, player_name=NAME)
        await game.JoinMatch(match_id="room", player_id="bob")
        await play_on(game, "room", [ID, "bob"], 6, "a")
        await game.erase(ID)
        assert not site.holds(*ALL_OF_THEM)
        await game.JoinMatch(match_id="room", player_id="cy")
        assert await play_on(game, "room", ["cy", "bob"], 4, "b")
        await game.CloseMatch(match_id="room")
        await verified(game, "room")


@pytest.mark.parametrize("site", ["postgres"], indirect=True)
async def test_two_replicas_that_erase_opponents_at_once_undo_nothing_of_each_others(site):
    other, ids = "guest-b41d2e", [f"m{number}" for number in range(6)]
    async with site.run(load_engine("scopa")) as one, site.run(load_engine("scopa")) as two:
        for match_id in ids:
            await sit_and_talk(one, match_id, [other])
            await play_on(one, match_id, [ID, other], 2, "a")

        async def erase(game, *who):
            try:
                await game.erase(*who)
            except grpc.RpcError as error:
                assert error_info(error).reason == "CONTENTION"
                await erase(game, *who)

        await asyncio.gather(erase(one, ID), erase(two, other, "erased-ffff"))
        assert not site.holds(*ALL_OF_THEM, other, "Good luck")
        assert {name for name, *_ in (await one.ratings()).values()} == {PSEUDONYM, "erased-ffff"}
        for match_id in ids:
            await verified(one, match_id)


async def test_three_cards_keeps_its_books_under_the_pseudonym(site, clock):
    async def table(player=""):
        return cards.View.FromString((await game.view("t", player)).view)

    async def until(condition):
        async def step():
            clock.advance(5)
            await game.hall.runner("t").run(TICK)
            view = await game.view("t", "bob")
            return condition(view.legal_moves, cards.View.FromString(view.view).ledger.staked)

        await eventually(step)

    async with site.run(load_engine("threecards")) as game:
        await game.CreateMatch(match_id="t")
        for player in (ID, "bob"):
            await game.JoinMatch(match_id="t", player_id=player, player_name=NAME if player == ID else "")
        for _ in range(2):
            await until(lambda moves, staked: moves and not staked)
            for player in (ID, "bob"):
                await game.play("t", player, cards.Move.FromString((await game.view("t", player)).legal_moves[0]))
        for number in range(140):
            await game.SendChat(match_id="t", player_id=ID, text=f"{LINE} {number}")
        await game.CreateMatch(match_id="unvisited")
        await game.play("unvisited", "", cards.Move(grant={"recipient_id": ID, "amount": 5}))
        assert "belongings" in (await game.export(ID))["matches"][1]
        issued = (await table()).ledger.issued

        # Their bet is still down.
        await game.erase(ID)
        await until(lambda _, staked: not staked)
        assert not site.holds(*ALL_OF_THEM)
        events = [cards.Event.FromString(each.game) for each in await game.events("t") if each.HasField("game")]
        paid = [[payout.player_id for payout in each.settled.payouts] for each in events if each.settled.payouts]
        assert paid == [[PSEUDONYM, "bob"]] * 2
        await game.JoinMatch(match_id="t", player_id=PSEUDONYM)
        assert (await table()).ledger.issued == issued
        await game.CloseMatch(match_id="t")
        await verified(game, "t")


@pytest.mark.parametrize("name", ["battleship", "threecards"])
async def test_a_player_of_the_release_is_erased(site, name):
    site = site.of_the_release(name)
    async with site.run(load_engine(name), retention_days=36_500) as game:
        assert site.holds("Buona fortuna")
        await game.erase("ann")
        assert not site.holds("Buona fortuna", "\nann", "\x03ann", "\tann\t")
        assert [seat.player_id for seat in (await game.view("ended")).match.seats] == [PSEUDONYM, "bob"]
        if name == "battleship":
            await verified(game, "ended")
            assert await replay_of(game, "ended", "bob")


@on_sqlite
async def test_an_npm_engine_writes_its_own_lines_and_state_afresh(site):
    require_program("node")
    with games.open_game(games.parse(f"npm:{RACE}")) as engine:
        async with site.run(engine) as game:
            await sit_and_talk(game, "m", ["bob"])
            await game.UpdatePlayer(match_id="m", player_id=ID, settings={"motto": "their-motto"})
            for player in (ID, "bob", ID):
                await game.play("m", player, JsonText(text='{"steps": 2}'))
            await game.erase(ID)
            assert not site.holds(*ALL_OF_THEM, "Quux")
            assert f"{PSEUDONYM} is at 4" in await verified(game, "m")
            assert len(await replay_of(game, "m", "bob")) > 3


@on_sqlite
async def test_an_outside_python_engine_loses_the_name_and_the_settings(site, monkeypatch):
    monkeypatch.syspath_prepend(GOOFSPIEL)
    from goofspiel.engine import SETTINGS, Goofspiel

    async with site.run(Goofspiel()) as game:
        await sit_and_talk(game, "m", ["bob"])
        await play_on(game, "m", [ID, "bob"], 4, "a")
        await game.UpdatePlayer(match_id="m", player_id=ID, settings=dict.fromkeys(SETTINGS[:1], True))
        await game.erase(ID)
        assert not site.holds(*ALL_OF_THEM)
        assert not any((await game.view("m", PSEUDONYM)).settings.values())
        await verified(game, "m")


class Namer(Tally):
    def set_player_meta_data(self, data, player, meta_data):
        data.state["notes"][str(player)] = f"I am {meta_data.name}"
        data.tell(say(f"{meta_data.name} sits down"))
        return data


@on_sqlite
async def test_a_match_under_rules_that_are_gone_is_scrubbed_as_text(site):
    async with site.run(Namer()) as game:
        await sit_and_talk(game, "m", ["bob"])
    changed = Namer()
    changed.rules_version = "2"
    async with site.run(changed) as game:
        await game.erase(ID)
        assert not site.holds(*ALL_OF_THEM)
        assert say(f"{PSEUDONYM} sits down").SerializeToString() in [each.game for each in await game.events("m")]


@on_sqlite
@pytest.mark.parametrize("seconds", [0.5, 90])
async def test_the_rebuild_of_the_file_costs_no_player_time(site, clock, monkeypatch, seconds):
    class SlowToRebuild(sqlite3.Connection):
        def execute(self, sql, *parameters):
            if sql == "VACUUM":
                clock.stall(seconds)
            return super().execute(sql, *parameters)

    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=SlowToRebuild))
    async with site.run() as game:
        match_id, began_ms = await game.create("bob", "cy", clock={"per_turn_ms": 60_000}), clock.now_ms
        await game.erase(ID)
        assert clock.now_ms - began_ms >= seconds * 1000
        assert (await game.view(match_id)).match.turn.clocks[0].deadline_ms - clock.now_ms == 60_000


@on_sqlite
async def test_an_erasure_is_not_done_while_a_backup_still_reads_the_old_pages(site):
    async with site.run() as game:
        await sit_and_talk(game, "m", ["bob"])
        with contextlib.closing(sqlite3.connect(site.data / f"{site.name}.sqlite")) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT count(*) FROM log").fetchall()
            assert not (await game.admin.ErasePlayer(player_id=ID, pseudonym=PSEUDONYM)).done
            await game.play_out("bob", "cy")
        await game.erase(ID)
        assert not site.holds(*ALL_OF_THEM)


async def test_an_erasure_that_sigkill_interrupts_is_finished_by_asking_again(site, tmp_path):
    site, engine, ids = site.apart("scopa"), load_engine("scopa"), [f"m{number:02}" for number in range(24)]

    async def play(match_id):
        await sit_and_talk(game, match_id, ["bob"])
        await play_on(game, match_id, [ID, "bob"], 2, "a")
        await game.Resign(match_id=match_id, player_id="bob")

    service, address = site.process(tmp_path)
    try:
        await asyncio.to_thread(service.start)
        async with Operator(address) as game:
            await asyncio.gather(*map(play, ids))
            board = await game.ratings()
            first = game.stub.Watch(WatchRequest(match_id=ids[1]))
            await first.read()
            call = game.admin.ErasePlayer(player_id=ID, pseudonym=PSEUDONYM)
            await next_notice(first, "renamed")
            service.kill()
            call.cancel()
    finally:
        service.kill()
    assert site.holds(ID, PSEUDONYM) == {ID, PSEUDONYM}
    async with site.run(engine) as game:
        await game.erase(ID)
        assert not site.holds(*ALL_OF_THEM)
        assert await game.ratings() == {"bob": board["bob"], PSEUDONYM: (PSEUDONYM, *board[ID][1:])}
        for match_id in ids:
            await verified(game, match_id)
            assert await replay_of(game, match_id, "bob")
