"""When the link takes a Unix socket, and who may use that socket."""

import asyncio
import os
import socket

import psutil
import pytest

from gamehall.api import local_link
from gamehall.api.duplex_call import CallBroken
from gamehall.api.tls import GrpcSecurity
from tests.security.helpers import play_battleship, service
from tests.support.servers import Hall, Serve, free_ports

KEY = "the-service-key-0123456789"
WITH_KEY = {"authorization": f"Bearer {KEY}"}


@pytest.fixture
async def address(tmp_path):
    port = free_ports()
    async with service(tmp_path, port, service_key=KEY, local_link=True):
        yield f"127.0.0.1:{port}"


def local_sockets(process):
    """One to listen, and one for each link."""
    return sum("gamehall-link" in each.laddr for each in process.net_connections("unix"))


@pytest.mark.parametrize(("setting", "sockets"), [(None, 2), ("off", 0)])
async def test_serve_links_locally_unless_told_not_to(tmp_path, http, setting, sockets):
    with Serve(tmp_path, "--game", "battleship", local_link=setting, service_key=KEY) as server:
        await play_battleship(http, server.url)
        assert local_sockets(server.child("battleship")) == sockets


async def test_the_link_takes_the_port_if_the_socket_has_another_owner(tmp_path, http):
    hall = Hall(tmp_path, local_link="on")
    with socket.socket(socket.AF_UNIX) as squatter:
        squatter.bind(local_link.socket_name(hall.grpc["battleship"]))
        with hall:
            await play_battleship(http, hall.url)
            service = hall.services["battleship"]
            assert local_sockets(psutil.Process(service.popen.pid)) == 0
            assert "no local link (Address" in service.output()


async def test_a_service_is_found_by_its_address_and_not_by_a_name(tmp_path):
    port = free_ports()
    async with service(tmp_path, port, host="localhost", local_link=True):
        assert await local_link.dial(f"localhost:{port}", {}) is None
        assert await local_link.dial(f"127.0.0.2:{port}", {}) is None
        call = await local_link.dial(f"127.0.0.1:{port}", {})
        assert await call.read() == b""
        call.cancel()


def test_whoever_asks_for_tls_gets_it():
    assert local_link.wanted(GrpcSecurity(local_link=True))
    assert not local_link.wanted(GrpcSecurity(local_link=True, grpc_tls="on"))


async def test_the_socket_needs_the_key(address):
    for metadata in ({}, {"authorization": f"Bearer {KEY[:-1]}"}):
        call = await local_link.dial(address, metadata)
        with pytest.raises(CallBroken, match="send the service key"):
            await call.read()
    call = await local_link.dial(address, WITH_KEY)
    assert await call.read() == b""
    await call.write(b"\xff")
    with pytest.raises(CallBroken, match="the batch"):
        await call.read()


async def test_neither_end_talks_to_another_user(address, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda us=os.geteuid(): us + 1)  # noqa: B008
    assert await local_link.dial(address, WITH_KEY) is None
    reader, writer = await asyncio.open_unix_connection(local_link.socket_name(address))
    async with asyncio.timeout(5):
        await reader.read()
    assert reader.at_eof()
    writer.close()
