"""The front end for the classic tic-tac-toe client: each of its connections is one player."""

import asyncio
import logging
import os
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, closing, suppress

from peer.errors import Failure
from peer.tasks import Tasks, alongside
from peer.ui.gateway import classic
from peer.ui.gateway.translator import ClassicTranslator
from peer.ui.player import PlayerHandle

NewPlayer = Callable[[], AbstractAsyncContextManager[PlayerHandle]]

MAX_CLIENTS = 64
MAX_UNREAD_BYTES = 256 * classic.REPLY_BYTES

log = logging.getLogger(__name__)


async def serve(port: int, new_player: NewPlayer, on_ready: Callable[[], None]) -> None:
    """Listen on loopback until cancelled."""
    clients = Tasks()

    async def attend(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer):
            try:
                async with new_player() as player:
                    await _serve_client(player, reader, writer)
            except Exception:  # One client's failure must not end the others' matches.
                log.exception("A client's player failed")
                writer.write(classic.encode(classic.error("The gateway failed. Start this client again.")))

    def admit(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(clients) >= MAX_CLIENTS:
            writer.write(
                classic.encode(classic.error(f"This gateway is full: it takes {MAX_CLIENTS} clients."))
            )
            writer.close()
            return
        clients.start(attend(reader, writer))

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
        await clients.close()


async def _serve_client(
    player: PlayerHandle, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    def push(reply: classic.ClassicReply) -> None:
        if writer.transport.get_write_buffer_size() > MAX_UNREAD_BYTES:
            writer.transport.abort()
        if not writer.is_closing():
            writer.write(classic.encode(reply))

    async def take_requests() -> None:
        splitter = classic.RequestSplitter()
        try:
            with suppress(ConnectionError):
                while not writer.is_closing() and (chunk := await reader.read(classic.MAX_REQUEST_BYTES)):
                    for request in splitter.feed(chunk):
                        await answer(request)
        except classic.GarbledStream as garbled:
            push(classic.error(str(garbled)))

    async def answer(request: bytes) -> None:
        try:
            if reply := await translator.handle(classic.decode(request)):
                push(reply)
        except classic.RequestRefused as refusal:
            push(classic.error(str(refusal)))

    translator = ClassicTranslator(player, push)
    await alongside(take_requests(), translator.follow(), translator.limit_absences())
