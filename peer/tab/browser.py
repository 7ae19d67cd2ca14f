"""What a tab's worker offers to Python. page/src/tab/player/worker.js provides it.

Whatever fails there arrives as a `JsException`. Bytes go in through `to_js`, and come out as a `JsBytes`.
"""

from collections.abc import Awaitable
from typing import Protocol

from peer.net.handshake import ExchangeSide


class JsBytes(Protocol):
    def to_bytes(self) -> bytes: ...


class JsStream(Protocol):
    def read(self) -> Awaitable[JsBytes]:
        """At the end, this fails with an error that has a `code`."""

    def write(self, data: object) -> None: ...

    def close(self) -> None: ...


class JsReply(Protocol):
    status: int
    body: JsBytes


class JsRequest(Protocol):
    reply: Awaitable[JsReply]

    def end(self) -> None: ...


class JsHostKey(Protocol):
    public: JsBytes
    fingerprint: str

    def secure(self, stream: JsStream) -> Awaitable[JsStream]:
        """Take the host's part in Noise."""


class JsExchange(Protocol):
    share: JsBytes

    def finish(self, other_share: object) -> JsBytes: ...


class JsSandbox(Protocol):
    ready: Awaitable[None]

    def send(self, request: object) -> None: ...

    def receive(self) -> Awaitable[JsBytes | None]: ...

    def close(self) -> None: ...


class Browser(Protocol):
    directory: str
    lan_url: str | None
    """If the directory runs on this computer, the local network reaches it here."""
    home: str
    page: JsStream

    def stored(self) -> Awaitable[None]:
        """Wait until all that has been written to the home would outlast the tab."""

    def start_request(self, request: object, max_bytes: int) -> JsRequest: ...

    def open_relay(self, url: str, token: str, on_warning: object) -> JsStream: ...

    def new_host_key(self) -> JsHostKey: ...

    def start_exchange(self, side: ExchangeSide, password: str, id_a: str, id_b: str) -> JsExchange: ...

    def start_sandbox(self, limits: object) -> JsSandbox: ...

    def install_readers(self, folder: str) -> None: ...
