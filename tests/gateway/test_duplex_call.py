"""A DuplexCall is gRPC: each of its ends is tried against grpcio, and against itself."""

import asyncio
import contextlib
import random
import secrets
import struct

import grpc
import pytest

from gamehall.api import local_link
from gamehall.api.duplex_call import CallBroken, DuplexCall
from gamehall.api.outbox import MAX_MESSAGE_BYTES
from gamehall.api.refusal import Status

# Together they pass the window, so the last ones arrive only if credit is given back.
SIZES = [0, 1, 16_379, 16_380, 70_000, *[3 << 20] * 12, 7]
OPENING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes((0, 0, 0, 4, 0, 0, 0, 0, 0))
# POST http://a/, in HPACK.
HEADERS = b"\x83\x86\x84\x01\x01a"


def frame(kind, body, flags=0, stream=1):
    return struct.pack("!IBI", len(body) << 8 | kind, flags, stream) + body


def message(body):
    return struct.pack("!BI", 0, len(body)) + body


@pytest.fixture
def address():
    return secrets.token_hex(8)


def target(address):
    return f"unix-abstract:{local_link.socket_name(address)[1:]}"


@contextlib.asynccontextmanager
async def listening(address):
    """Gives the calls as they come."""
    calls = asyncio.Queue()
    server = await local_link.listen(address, calls.put_nowait)
    yield calls
    server.close()


async def echo(call):
    while (text := await call.read()) is not None:
        await call.write(text)


async def check_echo(call):
    texts = [random.Random(number).randbytes(size) for number, size in enumerate(SIZES)]

    async def send():
        for text in texts:
            await call.write(text)

    sending = asyncio.create_task(send())
    for text in texts:
        assert await call.read() == text
    await sending


async def test_grpcio_calls_it(address):
    async with listening(address) as calls, grpc.aio.insecure_channel(target(address)) as channel:
        theirs = channel.stream_stream("/a.B/C")(metadata=[("authorization", "Bearer key")])
        ours = await calls.get()
        headers = await ours.request()
        assert (headers[":path"], headers["authorization"]) == ("/a.B/C", "Bearer key")
        echoing = asyncio.create_task(echo(ours))
        await check_echo(theirs)
        await theirs.done_writing()
        await echoing
        ours.finish(Status.ABORTED, "50% façade")
        assert (await theirs.code(), await theirs.details()) == (grpc.StatusCode.ABORTED, "50% façade")


@pytest.mark.parametrize("refusal", [None, "50% façade"])
async def test_it_calls_grpcio(address, refusal):
    async def link(_, context):
        assert dict(context.invocation_metadata())["authorization"] == "Bearer key"
        for _ in SIZES:
            await context.write(await context.read())
        if refusal:
            await context.abort(grpc.StatusCode.ABORTED, refusal)

    _, service, method = local_link.LINK_PATH.split("/")
    server = grpc.aio.server(
        handlers=[grpc.method_handlers_generic_handler(service, {method: grpc.stream_stream_rpc_method_handler(link)})]
    )
    server.add_insecure_port(target(address))
    await server.start()
    try:
        call = await local_link.dial(address, {"authorization": "Bearer key"})
        await check_echo(call)
        with pytest.raises(CallBroken, match=refusal) if refusal else contextlib.nullcontext():
            assert await call.read() is None
        call.cancel()
    finally:
        await server.stop(0)


async def test_it_calls_itself_and_waits_for_a_reader(address):
    async with listening(address) as calls:
        caller = await local_link.dial(address, {})
        answerer = await calls.get()
        await answerer.request()
        text = bytes(MAX_MESSAGE_BYTES)
        await caller.write(text)
        second = asyncio.create_task(caller.write(text))
        assert not (await asyncio.wait([second], timeout=0.3))[0]
        assert [await answerer.read(), await answerer.read()] == [text, text]
        await second
        caller.cancel()
        with pytest.raises(CallBroken, match="closed"):
            await answerer.read()


async def test_frames_may_be_padded_and_cut_anywhere(address):
    texts = message(b"first") + message(b"") + message(b"third")
    sent = OPENING + frame(1, HEADERS, flags=4) + frame(0, b"\x02" + texts[:7] + b"\0\0", flags=8)
    async with listening(address) as calls:
        _, writer = await asyncio.open_unix_connection(local_link.socket_name(address))
        call = await calls.get()
        for byte in sent + frame(0, texts[7:], flags=1):
            call.data_received(bytes((byte,)))
        assert [await call.read() for _ in range(4)] == [b"first", b"", b"third", None]
        writer.close()


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        (frame(0, struct.pack("!BI", 0, MAX_MESSAGE_BYTES + 1)), "a message may take"),
        (frame(0, struct.pack("!BI", 1, 1)), "compressed"),
        (frame(0, bytes(2 << 20))[:9], "a frame may take"),
        (frame(0, message(b"x"), stream=3), "one call"),
        (frame(0, message(b"x"), stream=0), "one call"),
        (frame(0, message(b"xy")[:-1], flags=1), "cut short"),
        (frame(0, b"\x09x", flags=8), "padding"),
        (frame(0, b"", flags=1) + frame(0, message(b"x")), "after the last"),
        (frame(3, bytes(4)), "cancelled"),
        (frame(6, bytes(8)), "header"),
        (frame(0, message(bytes((1 << 20) - 5))) * 33, "window"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_frame_ends_the_call_with_its_cause(address, frames, cause):
    async with listening(address) as calls:
        reader, writer = await asyncio.open_unix_connection(local_link.socket_name(address))
        call = await calls.get()
        writer.write(OPENING + frame(1, HEADERS, flags=4) + frames)
        with contextlib.suppress(ConnectionError):
            await reader.read()
        with pytest.raises(CallBroken, match=cause):
            await call.write(b"")
        writer.close()


async def test_an_end_that_pings_and_never_reads_is_dropped(address):
    async with listening(address) as calls:
        _, writer = await asyncio.open_unix_connection(local_link.socket_name(address))
        writer.transport.pause_reading()
        call = await calls.get()
        writer.write(OPENING + frame(6, bytes(8), stream=0) * 50_000)
        with pytest.raises(CallBroken, match="does not read"):
            await call.request()
        writer.transport.abort()


async def test_what_a_caller_sent_is_dropped_once_it_has_gone(address):
    async with listening(address) as calls:
        caller = await local_link.dial(address, {})
        answerer = await calls.get()
        await answerer.request()
        for text in (b"first", b"second"):
            await caller.write(text)
        assert await answerer.read() == b"first"
        caller.cancel()
        with pytest.raises(CallBroken):
            while True:
                await answerer.write(b"")
                await asyncio.sleep(0.01)
        with pytest.raises(CallBroken):
            await answerer.read()


@pytest.mark.parametrize("answers", [True, False])
async def test_only_an_end_that_misses_its_pings_is_given_up(address, answers):
    loop, name = asyncio.get_running_loop(), local_link.socket_name(address)
    server = await loop.create_unix_server(lambda: DuplexCall(calling=False) if answers else asyncio.Protocol(), name)
    _, call = await loop.create_unix_connection(lambda: DuplexCall(calling=True, ping_seconds=0.05), name)
    call.ask(address, "/a.B/C", {})
    with pytest.raises(TimeoutError) if answers else pytest.raises(CallBroken, match="does not answer"):
        await asyncio.wait_for(call.read(), 0.5 if answers else 60)
    call.cancel()
    server.close()
