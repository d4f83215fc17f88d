"""What must hold after every move of whole games."""

import random

import pytest

from gamehall.api.okey.v1 import okey_pb2 as pb
from gamehall.engine import RandomStream, Refusal
from gamehall.games.okey import rack, views
from gamehall.games.okey.melds import read_as_listed, read_pair
from gamehall.games.okey.state import IN_ROUND, melds_of
from gamehall.games.okey.tiles import faces_under
from tests.games.okey.notation import FIVE_PAIRS, OPENING, TAKE, discard, groups, lay, tile, tiles
from tests.games.okey.table import ENGINE, Table

GAMES = [
    (4, {"rounds": 3}),
    (2, {"rounds": 2, "incremental": True}),
    (4, {"rounds": 3, "partners": True}),
    (2, {"rounds": 2, "variant": pb.VARIANT_CLASSIC}),
]


def bot_move(data, seat, level="standard"):
    return ENGINE.bot_move(ENGINE.strip_secret(data, seat), seat, level, RandomStream(b"bot"))


def random_play(players, options, seed):
    """Legal moves, bots' moves and timeouts, mixed. Yields after each, with its events in the log."""
    chance, data = random.Random(seed), ENGINE.init(players, [], pb.Options(**options), str(seed))
    yield data
    while not ENGINE.ended(data):
        data.log.clear()
        seat, roll = chance.choice(ENGINE.current_player(data)), chance.random()
        by_kind = {}
        for move in ENGINE.legal_moves(data, seat):
            by_kind.setdefault(move.WhichOneof("kind"), []).append(move)
        if roll < 0.04:
            ENGINE.time_out(data, seat)
        elif roll < 0.35:
            ENGINE.move(data, bot_move(data, seat), seat)
        else:
            ENGINE.move(data, chance.choice(chance.choice(list(by_kind.values()))), seat)
        yield data


def fold(view, event):
    """As the schema tells a client to."""
    kind = event.WhichOneof("kind")
    if kind in ("dealt", "round_ended"):
        view.CopyFrom(getattr(event, kind))
    elif kind == "update":
        update = event.update
        for name in ("phase", "turn", "stock_count", "last_discarder", "taken", "points_to_open", "pairs_to_open"):
            view.ClearField(name)
            view.MergeFrom(pb.View(**{field.name: value for field, value in update.ListFields() if field.name == name}))
        for player in update.players:
            view.players[player.seat].CopyFrom(player)
        if update.HasField("table"):
            del view.melds[:]
            view.melds.extend(update.table.melds)
        if update.HasField("rack"):
            view.rack.CopyFrom(update.rack)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("players", "options"), GAMES)
def test_all_106_tiles_are_accounted_for_and_events_rebuild_every_view(players, options, seed):
    folded = {audience: pb.View() for audience in (None, *range(players))}
    for data in random_play(players, options, seed):
        state = data.state
        faces, melds = faces_under(state.indicator), melds_of(state.draft.table or state.table)
        everywhere = [state.indicator, *state.stock, *(each for meld in melds for each in meld.tiles)]
        for side in state.sides:
            everywhere += rack.tiles_on(side.rack) + side.discards
        assert sorted(everywhere) == list(range(106))
        assert all(read_as_listed(meld.tiles, faces) or read_pair(meld.tiles, faces) for meld in melds)
        for audience, view in folded.items():
            for event in ENGINE.log_slice(data, audience):
                fold(view, event)
            assert view == views.view_for(state, audience)


def attempt(data, seat, move):
    try:
        return ENGINE.move(data.copy(), move, seat).state
    except Refusal:
        return None


@pytest.mark.parametrize(("players", "options"), GAMES[::3])
def test_the_advice_is_what_the_rules_then_do(players, options):
    for step, data in enumerate(random_play(players, options, "advice")):
        if data.state.phase not in IN_ROUND or step % 3:
            continue
        seat = data.state.turn
        view = ENGINE.strip_secret(data, seat)
        advice, hand = view.advice, [each.tile.id for each in view.rack.tiles]
        assert advice.can_take == bool(attempt(data, seat, TAKE))
        for each in hand:
            after = attempt(data, seat, pb.Move(discard=pb.Discard(tile_id=each)))
            assert advice.can_discard == bool(after)
            if after:
                fined = after.sides[seat].penalties > view.players[seat].penalties
                won = len(after.sheet) > len(view.sheet) and after.sheet[-1].HasField("winner")
                assert (fined, won) == (each in advice.penalty_tile_ids, each in advice.finishing_tile_ids)
        tried = [pb.LayOff(tile_id=each, meld_id=meld.id) for each in hand for meld in view.melds]
        accepted = {(each.tile_id, each.meld_id) for each in tried if attempt(data, seat, pb.Move(lay_off=each))}
        assert accepted == {(each.tile_id, each.meld_id) for each in advice.lay_offs}


def bot_turn(table, level="standard"):
    while table.state.turn == 0 and not table.state.sheet:
        table.play(bot_move(table.data, 0, level))
    return table


@pytest.mark.parametrize("level", ["standard", "search"])
def test_the_bot_takes_a_discard_to_open_and_lays_off(level):
    table = bot_turn(Table(OPENING.replace("k12", "r4 b1 y6"), "k1", laid={1: "r1 r2 r3"}, offered="k12"), level)
    assert sorted(table.melds(1)) == sorted(groups("r1 r2 r3 r4 |" + OPENING))
    assert table.penalties == [0, 0]


def test_the_bot_leaves_a_useless_discard_and_throws_no_costly_tile():
    table = bot_turn(Table("J r4 y8 y9", "k1", laid={1: "r1 r2 r3"}, offered="k12", stock="r4' k2"))
    assert (table.penalties, table.view().stock_count) == ([0, 0], 1)


def test_the_bot_opens_with_pairs():
    assert len(bot_turn(Table(FIVE_PAIRS + " k13 b9")).melds(1)) == 5


@pytest.mark.parametrize("level", ["standard", "search"])
def test_the_bot_frees_an_okey_and_goes_out_with_it(level):
    table = bot_turn(Table("y6 r4", "k1", laid={0: "r1 r2 r3", 1: "y5 J y7"}), level)
    assert (table.view().sheet[0].with_okey, table.scores[0]) == (True, -202)


@pytest.mark.parametrize("level", ["standard", "search"])
def test_the_bot_mends_a_turn_that_a_player_left_half_done(level):
    table = Table("y4 y5 b1 b2 b3 k9", offered="k1")
    table.play(TAKE, lay("b1 b2 b3"))
    bot_turn(table, level)
    assert (table.melds(), table.view().players[1].discards[0].id) == ([], tile("k1"))


def test_the_classic_bot_takes_the_winning_discard():
    hand = "y12 y13 b1 b2 b3 b4 k5 r5 y5 k7 k8 k9 k10 r1"
    table = bot_turn(Table(hand, offered="y1", variant=pb.VARIANT_CLASSIC))
    assert (table.scores, list(table.state.sides[0].discards)) == ([0, -2], tiles("r1"))


@pytest.mark.parametrize("level", ENGINE.bot_levels)
def test_bots_play_a_classic_match_down_to_no_points(level):
    data = ENGINE.init(2, [], pb.Options(variant=pb.VARIANT_CLASSIC), "down")
    for side in data.state.sides:
        side.carried = 5
    while seats := ENGINE.current_player(data):
        ENGINE.move(data, bot_move(data, seats[0], level), seats[0])
    assert min(ENGINE.scores(data)) <= 0
    assert sum(row["score"] for row in ENGINE.stats(data)["rounds"]) == sum(ENGINE.scores(data)) - 10


def test_a_dry_run_may_show_a_lay_but_never_a_draw_or_a_discard():
    moves = [lay(OPENING), pb.Move(draw=pb.Draw()), discard("y1")]
    assert [ENGINE.can_preview(Table("y1").data, move) for move in moves] == [True, False, False]
