"""One request to the directory, and what its untrusted answer means."""

import asyncio
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlencode

import msgspec

from matchmaker.contract import API, Problem
from peer.errors import Failure
from peer.threads import in_thread

if TYPE_CHECKING:
    from peer.directory.transport import Transport

T = TypeVar("T")

MAX_REPLY_BYTES = 4 * 1024 * 1024
REPLY_SECONDS = 15.0

Query = Mapping[str, str | int | None]


class Http:
    def __init__(self, url: str) -> None:
        self.url = url

    async def call(
        self,
        method: str,
        path: str,
        reply: type[T],
        body: msgspec.Struct | None = None,
        *,
        bearer: str | None = None,
        query: Query | None = None,
        wait: float = 0,
    ) -> T:
        seconds = wait + REPLY_SECONDS
        try:
            # The socket's own timeout is per read, which a reply that drips never meets.
            async with asyncio.timeout(seconds):
                status, data = await in_thread(self._exchange, method, path, body, bearer, query, seconds)
        except TimeoutError:
            # Platforms accept the connection and then hold the request while the directory starts.
            raise Failure("directory_waking", f"The directory at {self.url} is slow to answer.") from None
        except OSError as error:  # This machine's own trouble, such as having no file descriptors left.
            raise Failure("directory_unreachable", f"The directory cannot be asked: {error}") from error
        if len(data) > MAX_REPLY_BYTES:
            raise Failure("bad_directory", f"The answer from {self.url} is too large to be a directory's.")
        if not 200 <= status < 300:
            raise self._refusal(status, data)
        if status != 204 and not data.lstrip().startswith(b"{"):
            raise self._waking(status)
        try:
            return msgspec.json.decode(data or b"null", type=reply)
        except (ValueError, RecursionError) as error:
            raise Failure("bad_directory", f"The answer from {self.url} makes no sense: {error}") from error

    @cached_property
    def _transport(self) -> "Transport":
        # It takes 12 ms, which is spent on the request's own thread, and never by a join on the LAN.
        from peer.directory.transport import Transport

        return Transport(self.url)

    def _exchange(
        self,
        method: str,
        path: str,
        body: msgspec.Struct | None,
        bearer: str | None,
        query: Query | None,
        seconds: float,
    ) -> tuple[int, bytes]:
        headers = {"Authorization": f"Bearer {bearer}"} if bearer else {}
        if body is not None:
            headers["Content-Type"] = "application/json"
        data = None if body is None else msgspec.json.encode(body)
        given = urlencode({name: value for name, value in (query or {}).items() if value is not None})
        target = API + path + (given and f"?{given}")
        return self._transport.exchange(method, target, headers, data, seconds, MAX_REPLY_BYTES)

    def _refusal(self, status: int, data: bytes) -> Failure:
        if 300 <= status < 400:
            return Failure("bad_directory", f"{self.url} redirects elsewhere. Give the URL that it leads to.")
        try:
            problem = msgspec.json.decode(data, type=Problem)
        except (ValueError, RecursionError):
            return self._waking(status)
        if problem.code == "database_unavailable":
            return self._waking(status)
        return Failure(problem.code[:64], problem.message[:500])

    def _waking(self, status: int) -> Failure:
        return Failure(
            "directory_waking",
            f"The directory at {self.url} is not ready (HTTP {status}). It may be waking up, which can take "
            "a minute; if this lasts, check the URL.",
        )
