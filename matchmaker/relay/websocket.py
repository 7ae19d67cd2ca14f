"""The server's end of a WebSocket, as a stream of bytes that holds one chunk at a time."""

import socket
import threading
from collections.abc import Iterable
from contextlib import suppress

import h11
import msgspec
from wsproto import ConnectionType, WSConnection, events
from wsproto.frame_protocol import CloseReason
from wsproto.utilities import LocalProtocolError, RemoteProtocolError

from matchmaker.contract import RELAY_PROTOCOL, QuotaWarning
from matchmaker.errors import Refusal

CHUNK_BYTES = 16 * 1024
STALL_SECONDS = 60


class RelayEnd:
    def __init__(self, connection: socket.socket, headers: Iterable[tuple[str, str]]) -> None:
        self._socket = connection
        self._protocol = WSConnection(ConnectionType.SERVER)
        self._writing = threading.Lock()
        self._finished = False
        try:
            offered = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers]
            self._protocol.initiate_upgrade_connection(offered, "/")
        except (RemoteProtocolError, ValueError, h11.ProtocolError) as error:
            raise Refusal("bad_request", f"This is not a WebSocket handshake: {error}") from error
        handshake = next(self._protocol.events())
        self.subprotocols = handshake.subprotocols if isinstance(handshake, events.Request) else []
        self._takes_notices = RELAY_PROTOCOL in self.subprotocols

    def accept(self) -> None:
        self._socket.settimeout(STALL_SECONDS)
        # No extension is accepted, so nothing is ever decompressed.
        self._send(events.AcceptConnection(RELAY_PROTOCOL if self._takes_notices else None))

    def receive(self) -> tuple[bytes, int] | None:
        """Return some payload and the bytes that it took on the wire, or None at the end."""
        if self._finished or not (data := self._socket.recv(CHUNK_BYTES)):
            return None
        self._protocol.receive_data(data)
        payload = bytearray()
        for event in self._protocol.events():
            if isinstance(event, events.BytesMessage):
                payload += event.data
            elif isinstance(event, events.Ping):
                self._send(event.response())
            elif isinstance(event, events.TextMessage):
                self.close(CloseReason.UNSUPPORTED_DATA, "Only binary messages are relayed")
                self._finished = True
            elif isinstance(event, events.CloseConnection):
                self.close(event.code)
                self._finished = True
        return bytes(payload), len(data)

    def send(self, payload: bytes) -> None:
        """This blocks while the other end is not reading, which is what bounds the relay's memory."""
        self._send(events.BytesMessage(payload))

    def notify(self, notice: QuotaWarning) -> None:
        """An end that did not ask for notices gets none, since it would take one for part of its stream."""
        if self._takes_notices:
            self._send(events.TextMessage(msgspec.json.encode(notice).decode()))

    def close(self, code: int = CloseReason.NORMAL_CLOSURE, reason: str = "") -> None:
        with suppress(OSError):
            self._send(events.CloseConnection(code, reason))

    def _send(self, event: events.Event) -> None:
        with self._writing:
            try:
                self._socket.sendall(self._protocol.send(event))
            except LocalProtocolError:
                pass  # It is closing, and nothing may follow that.
            except OSError:
                # Part of a frame may have gone, so nothing more can be said. This also wakes its reader.
                with suppress(OSError):
                    self._socket.shutdown(socket.SHUT_RDWR)
                raise
