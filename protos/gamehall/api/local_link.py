"""Where a gateway finds the link of a service on its own machine: an abstract Unix socket.

Such a socket leaves no file behind, but has no permissions either. So each end makes sure that the
other runs as the same user, and the service asks for its key as it does on its port.
"""

import asyncio
import os
import socket
import struct
import sys
from collections.abc import Callable, Mapping

from gamehall.api.duplex_call import DuplexCall
from gamehall.api.tls import GrpcSecurity

LINK_PATH = "/gamehall.api.v1.LinkService/Link"
_CREDENTIALS = struct.Struct("iII")


def wanted(settings: GrpcSecurity) -> bool:
    """Only Linux has abstract sockets, and whoever asks for TLS gets it."""
    return bool(settings.local_link) and sys.platform == "linux" and settings.grpc_tls_mode == "off"


def socket_name(address: str) -> str:
    """For the service at this IP:PORT."""
    return f"\0gamehall-link-{address}"


async def dial(address: str, metadata: Mapping[str, str]) -> DuplexCall | None:
    """None if the service offers no such socket."""
    # uvloop cannot connect to an abstract name. A Unix socket connects at once, or not at all.
    connection = socket.socket(socket.AF_UNIX)
    connection.setblocking(False)
    if connection.connect_ex(socket_name(address)) or not _same_user(connection):
        connection.close()
        return None
    call = DuplexCall(calling=True)
    await asyncio.get_running_loop().create_unix_connection(lambda: call, sock=connection)
    call.ask(address, LINK_PATH, metadata)
    return call


async def listen(address: str, serve: Callable[[DuplexCall], object]) -> asyncio.Server:
    class Answered(DuplexCall):
        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            super().connection_made(transport)
            if _same_user(transport.get_extra_info("socket")):
                serve(self)
            else:
                self.cancel()

    return await asyncio.get_running_loop().create_unix_server(lambda: Answered(calling=False), socket_name(address))


def _same_user(connection: socket.socket) -> bool:
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
    _process, user, _group = _CREDENTIALS.unpack(credentials)
    return bool(user == os.geteuid())
