"""A known fleet, and a client of Battleship's own protocol."""

import json

import aiohttp

from tests.support.clients import PATIENCE

FLEET = "AAAAA00000BBBB000000CCC0000000DDD0000000EE00000000" + "0" * 50
ALL_CELLS = [f"{row}{column}" for row in "ABCDEFGHIJ" for column in range(1, 11)]
SHIP_CELLS = [coords for coords, cell in zip(ALL_CELLS, FLEET, strict=True) if cell != "0"]
PLACE = {"place": {"field": {"cells": FLEET}}}


def fire(coords):
    return {"fire": {"coords": coords}}


class Sailor:
    def __init__(self, http, base):
        self.http, self.base = http, base

    async def login(self, name):
        self.token = (await self.call("POST", "/api/login", {"userName": name}))[1]["token"]
        return self

    async def call(self, verb, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}"} if hasattr(self, "token") else {}
        async with self.http.request(verb, self.base + path, json=body, headers=headers) as response:
            return response.status, await response.json()

    async def new_room(self, name="Harbour", **more):
        return (await self.call("POST", "/api/newroom", {"roomName": name, **more}))[1]["roomId"]

    async def enter(self, room, **options):
        self.ws = await self.http.ws_connect(f"{self.base}/game", params={"t": self.token, "r": room}, **options)

    async def send(self, kind, message):
        await self.ws.send_json({"type": kind, "msg": message})

    async def next(self):
        """The next frame as (type, msg), with JSON inside a string unpacked; None once closed."""
        message = await self.ws.receive(PATIENCE)
        if message.type != aiohttp.WSMsgType.TEXT:
            return None
        frame = message.json()
        nested = frame["type"] in ("ready", "count", "hit", "sunk", "miss")
        return frame["type"], json.loads(frame["msg"]) if nested else frame["msg"]

    async def expect(self, *frames):
        assert [await self.next() for _ in frames] == list(frames)

    async def expect_silence(self):
        """A socket's moves are judged in order, so a bad shot's error marks the end of them."""
        await self.send("fire", "Z0")
        kind, message = await self.next()
        assert (kind, message[:15]) == ("error", "'Z0' is no cell")
