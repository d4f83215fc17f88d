"""What a call leaves behind."""

import gc

import pytest

from gamehall.api.v1 import match_service_pb2 as rpc
from gamehall.api.v1.link_pb2 import REPLY_KIND_FAILURE, ROLE_PLAYER, LinkRequest
from gamehall.api.v1.link_pb2_grpc import LinkServiceStub
from gamehall.common.refusal import Refusal
from tests.host.tally import say
from tests.support.link import batch

CALLS = 40


def refusals_in_memory():
    gc.collect()
    return sum(isinstance(each, Refusal) for each in gc.get_objects())


@pytest.mark.parametrize(
    ("method", "fields"),
    [
        ("JoinMatch", {"player_id": "cy"}),
        ("SendChat", {"player_id": "cy", "text": "hello"}),
        ("Play", {"player_id": "bob", "move": say("add").SerializeToString()}),
    ],
)
async def test_a_refused_call_is_not_kept(backend, method, fields):
    request = getattr(rpc, f"{method}Request")(match_id=await backend.create("ann", "bob"), **fields)
    link, before = LinkServiceStub(backend.channel).Link(), refusals_in_memory()
    await link.write(batch(*((2 * n, method, request.SerializeToString()) for n in range(CALLS)), role=ROLE_PLAYER))
    kinds = []
    while len(kinds) < CALLS:
        kinds += (await link.read()).kinds
        await link.write(LinkRequest(received=True))
    link.cancel()
    assert kinds == [REPLY_KIND_FAILURE] * CALLS
    assert refusals_in_memory() - before < 3
