"""The browser's fetch, streams, cryptography and workers, each in the shape that a player expects."""

import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import ParamSpec, TypeVar

from pyodide.ffi import JsException, to_js

from games.sandbox import WorkerLimits
from games.script import GameError
from matchmaker.contract import RELAY_ENDINGS
from peer.directory.client import HttpReply, HttpRequest
from peer.errors import Failure
from peer.net.handshake import ExchangeSide
from peer.platform import ReleaseLock
from peer.tab.browser import Browser, JsSandbox, JsStream

P = ParamSpec("P")
T = TypeVar("T")

READERS_FOLDER = "/readers"


class FetchClient:
    """An `HttpClient`."""

    def __init__(self, browser: Browser) -> None:
        self._browser = browser

    async def send(self, request: HttpRequest) -> HttpReply:
        fields = {
            "url": request.url,
            "method": request.method,
            "headers": request.headers,
            "body": request.body,
        }
        under_way = self._browser.start_request(to_js(fields), request.max_bytes)
        try:
            reply = await under_way.reply
        except JsException as error:
            raise ConnectionError("does not answer. Check your connection.") from error
        finally:
            under_way.end()
        return HttpReply(reply.status, reply.body.to_bytes())


class StreamSocket:
    """A `ByteSocket`, to a guest or to the tab's own page.

    All that anyone is shown leaves through one of these, and waits here until the home is stored. So a tab
    that is closed at any moment comes back with everything that was seen.
    """

    def __init__(self, browser: Browser, stream: JsStream) -> None:
        self.failure: Failure | None = None
        """This says why the relay ended the stream, if it did."""
        self._browser, self._stream = browser, stream
        self._ended = False

    async def receive(self) -> bytes:
        try:
            return (await self._stream.read()).to_bytes()
        except JsException as error:
            self._ended = True
            if (code := getattr(error, "code", "")) in RELAY_ENDINGS:
                self.failure = Failure(code, RELAY_ENDINGS[code])
            return b""

    async def send(self, data: bytes) -> None:
        await self._browser.stored()
        if self._ended:
            raise ConnectionResetError
        self._stream.write(to_js(data))

    async def close(self) -> None:
        self.abort()

    def abort(self) -> None:
        self._stream.close()


class NobleExchange:
    """A `KeyExchange`, by the same SPAKE2 as a guest's page has."""

    def __init__(self, browser: Browser, side: ExchangeSide, password: str, id_a: str, id_b: str) -> None:
        self._exchange = browser.start_exchange(side, password, id_a, id_b)
        self.share = self._exchange.share.to_bytes()

    def finish(self, other_share: bytes) -> bytes:
        try:
            return self._exchange.finish(to_js(other_share)).to_bytes()
        except JsException as error:
            raise ValueError("That is not a share of a key.") from error


class WorkerRuntime:
    """A `SandboxRuntime`. The page has downloaded the component, so there is nothing to build."""

    def __init__(self, browser: Browser) -> None:
        self._browser = browser

    def is_built(self) -> bool:
        return True

    async def build(self, on_progress: Callable[[str], None] = lambda _message: None) -> None:
        pass

    async def start_worker(self, limits: WorkerLimits) -> "SandboxWorker":
        seconds, memory_bytes, reply_bytes = limits
        worker = self._browser.start_sandbox(
            to_js({"seconds": seconds, "memoryBytes": memory_bytes, "replyBytes": reply_bytes})
        )
        try:
            await worker.ready
        except JsException as error:
            raise GameError(f"The sandbox does not start in this browser: {error.message}.") from error
        except BaseException:
            worker.close()
            raise
        return SandboxWorker(worker)


class SandboxWorker:
    """A `WorkerPipe`."""

    def __init__(self, worker: JsSandbox) -> None:
        self._worker = worker

    def send(self, line: bytes) -> None:
        self._worker.send(to_js(line))

    async def receive(self) -> bytes:
        reply = await self._worker.receive()
        return b"" if reply is None else reply.to_bytes() + b"\n"

    def close(self) -> None:
        self._worker.close()


class LateInstaller:
    """On `sys.meta_path`, this downloads some libraries when the first of them is imported."""

    def __init__(self, browser: Browser, names: Collection[str]) -> None:
        self._browser, self._names = browser, names

    def find_spec(self, name: str, *_: object) -> None:
        if name not in self._names:
            return
        try:
            self._browser.install_readers(READERS_FOLDER)
        except JsException as error:
            raise Failure(
                "download_failed",
                "The reader for this kind of file could not be downloaded. "
                "Try again, or copy the cells and paste them.",
            ) from error
        self._names = ()
        sys.path.append(READERS_FOLDER)


async def run_at_once(call: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """A `BlockingRunner` for a Python that has no threads."""
    return call(*args, **kwargs)


class Locks:
    """The page holds a Web Lock on the whole home, so these need only keep this one player from itself."""

    def __init__(self) -> None:
        self._held: set[Path] = set()

    def try_lock(self, path: Path) -> ReleaseLock | None:
        if path in self._held:
            return None
        self._held.add(path)
        return lambda: self._held.discard(path)
