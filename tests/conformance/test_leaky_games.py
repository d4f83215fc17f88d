"""The leak check must catch each way in which a game can show what is hidden."""

import pytest

from gamehall.api.battleship.v1 import battleship_pb2 as pb
from gamehall.conformance import check, trials
from gamehall.engine import Illegal
from gamehall.games.battleship import sea
from gamehall.games.battleship.engine import Battleship


class LeakyView(Battleship):
    def strip_secret(self, data, player=None):
        return super().strip_secret(data, 0 if player is None else player)


class LeakyEvent(Battleship):
    def move(self, data, move, player):
        data = super().move(data, move, player)
        if move.HasField("place"):
            data.tell(pb.Event(placed={"field": {"cells": data.state.sides[player].fleet}}))
        return data


class LeakyHints(Battleship):
    def legal_moves(self, data, player):
        fleet = data.state.sides[1 - player].fleet
        return sorted(
            super().legal_moves(data, player), key=lambda m: m.fire.coords and fleet[sea.cell_at(m.fire.coords)]
        )


class LeakyRefusal(Battleship):
    def move(self, data, move, player):
        if move.HasField("fire") and player != data.state.turn:
            raise Illegal("NOT_YOUR_TURN", f"wait; the carrier is at {data.state.sides[1 - player].fleet.find('A')}")
        return super().move(data, move, player)


class LeakyDryRun(Battleship):
    def can_preview(self, data, move):
        return True


@pytest.mark.parametrize(
    ("engine", "cause"),
    [
        (LeakyView, "strip_secret"),
        (LeakyEvent, "log_slice"),
        (LeakyHints, "legal_moves"),
        (LeakyRefusal, "refusal"),
        (LeakyDryRun, "dry run"),
    ],
)
def test_a_leak_is_caught(engine, cause):
    breaches = check(trials(engine())[0], "one")
    assert list(breaches) == ["hidden_things_stay_hidden"]
    assert cause in str(breaches["hidden_things_stay_hidden"])
