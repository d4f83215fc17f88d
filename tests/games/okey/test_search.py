"""The `search` level."""

import pytest

from gamehall.api.okey.v1 import okey_pb2 as pb
from gamehall.engine import RandomStream
from tests.games.okey.notation import FIVE_PAIRS, tiles
from tests.games.okey.table import ENGINE, Table
from tests.games.okey.test_play import GAMES, random_play

MOST_MOVES_IN_A_TURN = 30


def searched(data, seat):
    return ENGINE.choose_move(data, seat, "search", RandomStream(b"bot"))


def finish_turn(data):
    seat, rounds = data.state.turn, len(data.state.sheet)
    for _ in range(MOST_MOVES_IN_A_TURN):
        ENGINE.move(data, searched(data, seat), seat)
        if data.state.turn != seat or len(data.state.sheet) > rounds or ENGINE.ended(data):
            return
    pytest.fail("the turn goes round in circles")


def after_turn(table):
    finish_turn(table.data)
    return table


@pytest.mark.parametrize(("players", "options"), GAMES)
def test_its_moves_are_legal_and_the_same_whatever_is_hidden(players, options):
    data, chance = ENGINE.init(players, [], pb.Options(**options | {"rounds": 1}), "hidden"), RandomStream(b"chance")
    redrawn = 0
    while seats := ENGINE.current_player(data):
        other, move = ENGINE.redraw_hidden(data.copy(), seats[0], chance), searched(data, seats[0])
        redrawn += other.state != data.state
        assert searched(other, seats[0]) == move
        ENGINE.move(data, move, seats[0]).log.clear()
    assert redrawn > 10


@pytest.mark.parametrize(("players", "options"), GAMES[:3])
def test_it_ends_any_turn_that_a_player_began(players, options):
    tried = 0
    for step, data in enumerate(random_play(players, options | {"rounds": 1}, "begun")):
        if data.state.phase == pb.PHASE_DISCARD and step % 2:
            finish_turn(data.copy())
            tried += 1
    assert tried > 10


def test_it_opens_with_pairs_in_its_last_turn():
    assert len(after_turn(Table(FIVE_PAIRS + " k13 b9", stock="")).melds(1)) == 5


@pytest.mark.parametrize(("gone", "dead"), [("b10 b10' b13 b13'", "b11 b12"), ("k10 k10' k13 k13'", "k11 k12")])
def test_it_breaks_up_the_run_whose_tiles_have_gone(gone, dead):
    table = Table("y6 y7 y8 y9 y10 | r4 r5 r6 r7 r8 | b11 b12 k11 k12")
    table.state.sides[1].discards = bytes(tiles(gone))
    assert searched(table.data, 0).discard.tile_id in tiles(dead)
