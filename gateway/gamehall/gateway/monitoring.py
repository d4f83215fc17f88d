"""/healthz, /readyz and /metrics."""

import asyncio
from collections.abc import Iterable

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, Gauge, Metric, generate_latest
from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.registry import Collector

from gamehall.api.refusal import Refusal
from gamehall.api.v1.link_pb2 import GetMetricsRequest, GetMetricsResponse
from gamehall.gateway.hub import Hub
from gamehall.gateway.responses import json_response
from gamehall.gateway.upstream import Upstream

SOCKETS = Gauge("gamehall_sockets", "Open WebSockets")


def routes(hub: Hub) -> list[web.RouteDef]:
    SOCKETS.set_function(hub.sockets.__len__)

    async def healthz(request: web.Request) -> web.Response:
        return json_response({"status": "ok"})

    async def readyz(request: web.Request) -> web.Response:
        healthy = await asyncio.gather(*(upstream.healthy() for upstream in hub.games.values()))
        body = {"ready": all(healthy), "games": dict(zip(hub.games, healthy, strict=True))}
        return json_response(body, 200 if all(healthy) else 503)

    async def metrics(request: web.Request) -> web.Response:
        relayed = await asyncio.gather(*map(_metrics_of, hub.games.values()))
        registry = CollectorRegistry()
        registry.register(_Merged({"gateway": REGISTRY.collect(), **dict(zip(hub.games, relayed, strict=True))}))
        return web.Response(body=generate_latest(registry), headers={"Content-Type": CONTENT_TYPE_LATEST})

    return [web.get("/healthz", healthz), web.get("/readyz", readyz), web.get("/metrics", metrics)]


async def _metrics_of(upstream: Upstream) -> Iterable[Metric]:
    if not upstream.linked:
        return []
    try:
        async with asyncio.timeout(2):
            answer = await upstream.call("GetMetrics", GetMetricsRequest(), GetMetricsResponse, from_player=False)
    except (Refusal, TimeoutError):
        return []
    return text_string_to_metric_families(answer.text)


class _Merged(Collector):
    """Every process's metrics as one set, told apart by the label `service`."""

    def __init__(self, by_service: dict[str, Iterable[Metric]]) -> None:
        self._by_service = by_service

    def collect(self) -> Iterable[Metric]:
        merged: dict[str, Metric] = {}
        for service, families in self._by_service.items():
            for family in families:
                target = merged.setdefault(family.name, Metric(family.name, family.documentation, family.type))
                for sample in family.samples:
                    if not sample.name.endswith("_created"):
                        target.add_sample(sample.name, {**sample.labels, "service": service}, sample.value)
        return [family for family in merged.values() if family.samples]
