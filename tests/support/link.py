"""Speaks to a service as a gateway does."""

from gamehall.api.v1.link_pb2 import LinkRequest


def batch(*calls, from_player=False):
    """A call is (id, method, serialized request)."""
    ids, methods, requests = zip(*calls, strict=True)
    return LinkRequest(ids=ids, methods=methods, requests=requests, from_player=[from_player] * len(calls))
