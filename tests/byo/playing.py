"""Plays matches of any game over gRPC."""

import json
import subprocess

from gamehall.api.v1 import match_pb2 as pb
from tests.support.servers import GAMEHALL, environment


async def play_on(backend, match_id, moves=10_000):
    """Make each player's first legal move, until the match ends or this many are made."""
    for _ in range(moves):
        match = (await backend.view(match_id)).match
        if match.status != pb.MATCH_STATUS_RUNNING:
            break
        player_id = match.seats[match.turn.seats[0]].player_id
        move = (await backend.view(match_id, player_id)).legal_moves[0]
        await backend.Play(match_id=match_id, player_id=player_id, move=move)
    return (await backend.view(match_id)).match


def gamehall(*arguments, env=None):
    command = [*GAMEHALL, *map(str, arguments)]
    return subprocess.run(command, env=env or environment(), capture_output=True, text=True, timeout=200, check=False)


def gamehall_json(*arguments, env=None):
    result = gamehall(*arguments, env=env)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)
