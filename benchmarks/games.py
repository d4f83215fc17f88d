"""Whole matches beside the release: Scopa and Okey on the native socket, and Battleship by unary Play over gRPC."""

import contextlib
import json
from functools import partial

from google.protobuf.json_format import MessageToDict

from benchmarks.speed import comparing, harness
from benchmarks.speed.scripts import one_game, played_by_bots
from gamehall.api.v1 import match_pb2
from gamehall.api.v1 import match_service_pb2 as rpc
from gamehall.api.v1.match_service_pb2_grpc import MatchServiceStub
from gamehall.engine.registry import load_engine
from tests.support import channels

DEALS = 25
CLOCK = match_pb2.Clock(per_turn_ms=600_000)
RELEASE = "0.1.0"


class OnSockets:
    """Guests join matches that a backend has seeded, so that both servers deal the same cards."""

    def __init__(self, game, players, level, matches):
        self.game, self.players = game, players
        engine, seeds = load_engine(game), [f"deal-{number % DEALS}" for number in range(matches)]
        self.frames = {seed: self._frames(played_by_bots(engine, players, level, seed)) for seed in set(seeds)}
        self.requests = [rpc.CreateMatchRequest(player_count=players, clock=CLOCK, seed=seed) for seed in seeds]

    @staticmethod
    def _frames(moves):
        return [
            (seat, json.dumps({"id": number, "play": {"move": MessageToDict(move), "moveId": f"m{number}"}}))
            for number, (seat, move) in enumerate(moves, 1)
        ]

    def plan(self, server, match_ids):
        scripts = [
            {
                "path": f"/api/v1/{self.game}/matches/{match_id}",
                "players": self.players,
                "moves": self.frames[made.seed],
            }
            for match_id, made in zip(match_ids, self.requests, strict=True)
        ]
        return {"protocol": "scripted", "port": server.port, "scripts": scripts}


class ByCalls:
    game = "battleship"

    def __init__(self, matches):
        self.requests = [
            rpc.CreateMatchRequest(seats=[{"player_id": f"{name}-{number}"} for name in ("ann", "bob")], clock=CLOCK)
            for number in range(matches)
        ]

    def plan(self, server, match_ids):
        moves = [(player, move.SerializeToString()) for player, move in one_game(0)]

        def calls(number, match_id):
            for index, (player, move) in enumerate(moves):
                call = rpc.PlayRequest(match_id=match_id, player_id=f"{player}-{number}", move_id=str(index), move=move)
                yield call.SerializeToString().hex()

        path = "/gamehall.api.battleship.v1.BattleshipService/Play"
        scripts = [{"path": path, "calls": list(calls(*each))} for each in enumerate(match_ids)]
        port = server.serve.grpc[self.game].split(":")[1]
        return {"protocol": "called", "port": port, "key": channels.SERVICE_KEY, "scripts": scripts}


def play(case, server):
    if server is None:
        raise RuntimeError("its server did not start")
    with channels.channel(server.serve.grpc[case.game]) as channel, harness.driver() as ask:
        stub = MatchServiceStub(channel)
        match_ids = [stub.CreateMatch(request, timeout=60).match.match_id for request in case.requests]
        ask("seat", **case.plan(server, match_ids))
        ask("connect")
        server.settle()
        result = harness.measure(server, ask)
        for match_id in match_ids:
            match = stub.GetView(rpc.GetViewRequest(match_id=match_id), timeout=60).match
            assert match.status == match_pb2.MATCH_STATUS_FINISHED, f"the script did not finish {match}"
    return result


def main():
    asked = comparing.flags_with_release(__doc__).parse_args()
    harness.install_node_packages()
    cases = {
        "Scopa": OnSockets("scopa", 2, "greedy", max(asked.matches // 4, 1)),
        "Okey": OnSockets("okey", 4, "standard", max(asked.matches // 2, 1)),
        "Unary Play": ByCalls(max(asked.matches // 4, 1)),
    }
    with contextlib.ExitStack() as stack:
        ours = comparing.attempt("gamehall", lambda: stack.enter_context(harness.gamehall()))
        released = comparing.attempt(
            RELEASE, lambda: stack.enter_context(harness.gamehall(checkout=comparing.release(asked)))
        )
        sides = {}
        for name, case in cases.items():
            sides |= {name: partial(play, case, ours), f"{name}, {RELEASE}": partial(play, case, released)}
        middles = comparing.medians("Whole matches", comparing.alternate(sides, asked.runs))
    targets = []
    for name in cases:
        pair = name, f"{name}, {RELEASE}"
        targets += [
            comparing.ratio(f"{name}: CPU per move ÷ the release's", middles, "cpu_us", pair, most=1),
            comparing.ratio(f"{name}: moves/s ÷ the release's", middles, "moves_per_second", pair, least=1),
        ]
    harness.conclude(targets)


if __name__ == "__main__":
    main()
