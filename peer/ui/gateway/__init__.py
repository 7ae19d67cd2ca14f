"""The front end for the classic tic-tac-toe client: each of its connections is one player."""

import asyncio
import os
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, closing, suppress

from peer.errors import Failure
from peer.ui.gateway import wire
from peer.ui.gateway.interpreter import Interpreter
from peer.ui.player import Player
from peer.ui.tasks import alongside

NewPlayer = Callable[[], AbstractAsyncContextManager[Player]]

MAX_CLIENTS = 64
MAX_UNREAD_BYTES = 256 * wire.REPLY_BYTES


async def serve(port: int, new_player: NewPlayer, on_ready: Callable[[], None]) -> None:
    """Listen on loopback until cancelled."""
    clients: set[asyncio.Task[None]] = set()

    async def attend(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer):
            async with new_player() as player:
                await _converse(player, reader, writer)

    def admit(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(clients) >= MAX_CLIENTS:
            writer.write(wire.encode(wire.error(f"This gateway is full: it takes {MAX_CLIENTS} clients.")))
            writer.close()
            return
        clients.add(client := asyncio.create_task(attend(reader, writer)))
        client.add_done_callback(clients.discard)

    try:
        server = await asyncio.start_server(admit, "127.0.0.1", port)
    except OSError as error:
        message = (
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Is another gateway running?"
        )
        raise Failure("port_taken", message) from None
    try:
        on_ready()
        await asyncio.Event().wait()
    finally:
        server.close()
        for client in clients:
            client.cancel()
        await asyncio.gather(*clients, return_exceptions=True)


async def _converse(player: Player, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    def push(reply: wire.Reply) -> None:
        if writer.transport.get_write_buffer_size() > MAX_UNREAD_BYTES:
            writer.transport.abort()
        if not writer.is_closing():
            writer.write(wire.encode(reply))

    async def take_requests() -> None:
        splitter = wire.Splitter()
        try:
            with suppress(ConnectionError):
                while not writer.is_closing() and (chunk := await reader.read(wire.MAX_REQUEST_BYTES)):
                    for request in splitter.feed(chunk):
                        await answer(request)
        except wire.Garbled as garbled:
            push(wire.error(str(garbled)))

    async def answer(request: bytes) -> None:
        try:
            if reply := await interpreter.handle(wire.decode(request)):
                push(reply)
        except wire.Refusal as refusal:
            push(wire.error(str(refusal)))

    interpreter = Interpreter(player, push)
    await alongside(take_requests(), interpreter.follow())
