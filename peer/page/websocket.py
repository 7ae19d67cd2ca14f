"""The server's end of a page's WebSocket, as a stream of bytes that holds one chunk at a time."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

import h11
from wsproto import ConnectionType, WSConnection, events
from wsproto.connection import ConnectionState
from wsproto.frame_protocol import CloseReason

CHUNK_BYTES = 16 * 1024
CLOSE_SECONDS = 1.0


class PageSocket:
    def __init__(
        self, request: h11.Request, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        """Raises wsproto's `RemoteProtocolError` if the request does not ask for a WebSocket."""
        self._reader, self._writer = reader, writer
        self._protocol = WSConnection(ConnectionType.SERVER)
        self._events: Iterator[events.Event] = iter(())
        self._protocol.initiate_upgrade_connection(list(request.headers), request.target)
        self._write(events.AcceptConnection())  # With no extensions, so nothing is ever decompressed.

    async def receive(self) -> bytes:
        """Some of a binary message, or nothing at the end."""
        with suppress(OSError):
            while self._is_open:
                match next(self._events, None):
                    case None:
                        if not (data := await self._reader.read(CHUNK_BYTES)):
                            break
                        self._protocol.receive_data(data)
                        self._events = self._protocol.events()
                        continue
                    case events.BytesMessage(payload) if payload:
                        return bytes(payload)
                    case events.Ping() as ping:
                        self._write(ping.response())
                        await self._writer.drain()
                    case events.TextMessage() | events.CloseConnection():
                        self._write_close()
                await asyncio.sleep(0)  # Reading does not yield, so a flood of pings would stop the room.
        return b""

    async def send(self, data: bytes) -> None:
        """Waits while the page is not reading. Raises `OSError` once closed."""
        if not self._is_open:
            raise ConnectionResetError
        self._write(events.BytesMessage(data))
        await self._writer.drain()

    async def close(self) -> None:
        self._write_close()
        self._writer.close()
        try:
            with suppress(OSError):
                async with asyncio.timeout(CLOSE_SECONDS):
                    await self._writer.wait_closed()
        finally:
            self.abort()

    def abort(self) -> None:
        transport = self._writer.transport
        # asyncio raises if a transport is aborted after it has closed and then sent its last bytes.
        if transport.get_write_buffer_size() or not transport.is_closing():
            transport.abort()

    @property
    def _is_open(self) -> bool:
        return self._protocol.state is ConnectionState.OPEN and not self._writer.is_closing()

    def _write_close(self) -> None:
        closable = self._protocol.state in (ConnectionState.OPEN, ConnectionState.REMOTE_CLOSING)
        if closable and not self._writer.is_closing():
            self._write(events.CloseConnection(CloseReason.NORMAL_CLOSURE))

    def _write(self, event: events.Event) -> None:
        self._writer.write(self._protocol.send(event))
