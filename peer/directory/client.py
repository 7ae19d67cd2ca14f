"""The directory's API as methods. Each makes one attempt, and raises `Failure` with a stable code.

Nothing here needs an operating system: requests go through the `HttpClient` that a `Directory` is given.
"""

import asyncio
import hashlib
import secrets
from collections.abc import AsyncIterator, Callable, Mapping
from types import NoneType
from typing import NamedTuple, Protocol, TypeVar
from urllib.parse import quote, urlencode

import msgspec
from msgspec.structs import replace

from matchmaker import contract
from peer.directory.feed import OnOutage, RawPage, follow
from peer.directory.urls import insecure_directory, is_exposed
from peer.errors import Failure

T = TypeVar("T")

MAX_REPLY_BYTES = 4 * 1024 * 1024
REPLY_SECONDS = 15.0


class HttpRequest(NamedTuple):
    method: str
    url: str
    headers: dict[str, str]
    body: bytes | None
    seconds: float
    """The caller stops waiting after this long."""
    max_bytes: int
    """The client may stop reading a reply once it has more than this."""
    confidential: bool = False
    """It holds a password or a login."""


class HttpReply(NamedTuple):
    status: int
    body: bytes


class HttpClient(Protocol):
    async def send(self, request: HttpRequest) -> HttpReply:
        """Follows no redirect, so that a password goes only where the player said.

        Raises `OSError` when no whole reply comes. Its text goes on from "The directory at URL", and gives
        the cause and the cure.
        """


class Directory:
    def __init__(self, url: str, http: HttpClient) -> None:
        """`url` is as `normalise_url` returns it. Nothing is sent yet, and there is nothing to close."""
        self.url, self._http = url, http
        self._peer = {"peer": secrets.token_urlsafe(9)}
        """This tells our presence from that of another peer on the same login."""

    async def about(self) -> contract.About:
        return await self._call("GET", "/about", contract.About)

    # Hosting. `key` is the peer's own random secret, of 16 to 128 URL-safe characters.

    async def announce(self, locator: str, key: str, announcement: contract.Announcement) -> contract.Lease:
        """Claim, renew or update a slot. Any key but the host's or heir's gets `locator_taken`."""
        return await self._call("PUT", _path("rooms", locator), contract.Lease, announcement, bearer=key)

    async def close_room(self, locator: str, key: str) -> None:
        """Remove the whole listing."""
        await self._call("DELETE", _path("rooms", locator), NoneType, bearer=key)

    async def vacate(self, locator: str, key: str) -> None:
        """Empty this key's slot, and leave the listing to the other."""
        await self._call("DELETE", _path("rooms", locator, "slot"), NoneType, bearer=key)

    async def pause_room(self, locator: str, key: str) -> None:
        """Empty this key's slot, and keep the locator until the key announces again or the seats expire."""
        await self._call("POST", _path("rooms", locator, "pause"), NoneType, bearer=key)

    async def knocks(
        self, locator: str, key: str, outage: OnOutage = lambda failure: None
    ) -> AsyncIterator[contract.Knock]:
        """Follow guests' knocks, which renews the lease. After `room_not_found`, announce again."""

        async def poll(cursor: str | None, wait: int) -> RawPage:
            path, query = _path("rooms", locator, "feed"), {"cursor": cursor, "wait": str(wait)}
            return await self._call("GET", path, RawPage, bearer=key, query=query, wait=wait)

        async for knock in follow(poll, contract.Knock, outage):
            if isinstance(knock, contract.RelayKnock):
                knock = replace(knock, relay=self._located(knock.relay))
            yield knock

    # Joining

    async def look_up(self, locator: str) -> contract.Listing:
        """This fails with `room_not_found`, or `godot_code` when a Godot game holds these four digits."""
        return await self._call("GET", _path("rooms", locator), contract.Listing)

    async def open_rooms(self) -> list[contract.ListedRoom]:
        return (await self._call("GET", "/rooms", contract.ListedRooms)).rooms

    async def ask_to_dial(self, locator: str, fingerprint: str, port: int) -> None:
        await self._call(
            "POST", _path("rooms", locator, "dial"), NoneType, contract.DialRequest(fingerprint, port)
        )

    async def ask_to_relay(self, locator: str, fingerprint: str) -> contract.RelayPass:
        """Get a pass with a whole ws:// or wss:// URL, or fail with `relay_off` or a RELAY_ENDINGS key."""
        path, request = _path("rooms", locator, "relay"), contract.RelayRequest(fingerprint)
        return self._located(await self._call("POST", path, contract.RelayPass, request))

    async def ask_to_relay_share(self, locator: str, fingerprint: str) -> contract.RelayPass:
        """Do as `ask_to_relay` does, for a shared port."""
        path, request = _path("rooms", locator, "share-relay"), contract.ShareRelayRequest(fingerprint)
        return self._located(await self._call("POST", path, contract.RelayPass, request))

    def _located(self, relay: contract.RelayPass) -> contract.RelayPass:
        """A pass with a bare path is for the directory's own relay."""
        if not relay.url.startswith("/"):
            return relay
        return replace(relay, url="ws" + self.url.removeprefix("http") + relay.url)

    # Accounts. A token that is no longer good fails with `not_logged_in`. Over plain HTTP beyond the local
    # network, whatever takes a password or a token fails with `insecure_directory`, and sends nothing.

    async def register(self, name: str, password: str) -> contract.Session:
        return await self._call("POST", "/accounts", contract.Session, contract.Credentials(name, password))

    async def log_in(self, name: str, password: str) -> contract.Session:
        return await self._call("POST", "/sessions", contract.Session, contract.Credentials(name, password))

    async def log_out(self, token: str) -> None:
        await self._call("DELETE", "/session", NoneType, login=token)

    async def change_password(self, token: str, password: str, new_password: str) -> None:
        """This also revokes every token but this one."""
        change = contract.PasswordChange(password, new_password)
        await self._call("PUT", "/account/password", NoneType, change, login=token)

    async def delete_account(self, token: str, password: str) -> None:
        await self._call("POST", "/account/deletion", NoneType, contract.Confirmation(password), login=token)

    # The lobby

    def lobby(
        self, token: str, state: Callable[[], contract.Activity], outage: OnOutage = lambda failure: None
    ) -> AsyncIterator[contract.LobbyEvent]:
        """Follow the lobby, from a snapshot on. Doing so keeps the player online.

        `state` is used on coming online, after an outage too; tell of changes with `set_presence`.
        """

        async def poll(cursor: str | None, wait: int) -> RawPage:
            query = {"cursor": cursor, "wait": str(wait), "state": state(), **self._peer}
            return await self._call("GET", "/lobby/feed", RawPage, login=token, query=query, wait=wait)

        return follow(poll, contract.LobbyEvent, outage)

    async def set_presence(self, token: str, state: contract.Activity) -> None:
        await self._call(
            "PUT", "/lobby/presence", NoneType, contract.Presence(state), login=token, query=self._peer
        )

    async def go_offline(self, token: str) -> None:
        """Stop following the lobby first: its next poll would bring the player back."""
        await self._call("DELETE", "/lobby/presence", NoneType, login=token, query=self._peer)

    async def who(self, token: str) -> contract.Who:
        return await self._call("GET", "/lobby/users", contract.Who, login=token)

    async def chat(self, token: str, message: contract.ChatRequest) -> None:
        """This is safe to repeat. The sender gets the message from the feed, like everyone else."""
        await self._call("POST", "/lobby/chat", NoneType, message, login=token)

    async def invite(self, token: str, invitation: contract.InvitationRequest) -> contract.OnlineUser:
        """This is safe to repeat. It fails with `user_unknown`, `user_offline` or `user_busy`."""
        return await self._call("POST", "/lobby/invitations", contract.OnlineUser, invitation, login=token)

    # The catalogue

    async def search_games(self, text: str = "") -> list[contract.Release]:
        """Find the latest version of each game that has all these words, the best match first."""
        return (await self._call("GET", "/games", contract.Releases, query={"q": text})).games

    async def download_game(self, publisher: str, name: str, version: int | None = None) -> contract.Download:
        """Get that version or the latest, checked against its hash, or fail with `game_not_found`."""
        path = _path("games", publisher, name)
        download = await self._call("GET", path, contract.Download, query={"version": version})
        intact = hashlib.sha256(download.source.encode()).hexdigest() == download.release.sha256
        if not intact or version not in (None, download.release.version):
            raise Failure("bad_directory", f"What {self.url} sent is not {publisher}/{name} as published.")
        return download

    async def publish_game(self, token: str, upload: contract.Upload) -> contract.Published:
        """This is safe to repeat."""
        return await self._call("POST", "/games", contract.Published, upload, login=token)

    async def withdraw_game(self, token: str, publisher: str, name: str) -> None:
        """Remove every version, or fail with `not_publisher` or `game_not_found`."""
        await self._call("DELETE", _path("games", publisher, name), NoneType, login=token)

    # One request, and what its untrusted reply means

    async def _call(
        self,
        method: str,
        path: str,
        reply_type: type[T],
        body: msgspec.Struct | None = None,
        *,
        bearer: str | None = None,
        login: str | None = None,
        query: Mapping[str, str | int | None] | None = None,
        wait: float = 0,
    ) -> T:
        """A `bearer` is a room's key, which is worth only its listing. A `login` is an account's token."""
        confidential = login is not None or isinstance(body, contract.Credentials)
        if confidential and is_exposed(self.url):
            raise insecure_directory(self.url)
        url = self.url + contract.API + path
        if given := {name: value for name, value in (query or {}).items() if value is not None}:
            url += f"?{urlencode(given)}"
        headers, data = {}, None
        if secret := login or bearer:
            headers["Authorization"] = f"Bearer {secret}"
        if body is not None:
            headers["Content-Type"], data = "application/json", msgspec.json.encode(body)
        request = HttpRequest(method, url, headers, data, wait + REPLY_SECONDS, MAX_REPLY_BYTES, confidential)
        try:
            async with asyncio.timeout(request.seconds):
                reply = await self._http.send(request)
        except TimeoutError:
            # Platforms accept the connection and then hold the request while the directory starts.
            raise Failure("directory_waking", f"The directory at {self.url} is slow to answer.") from None
        except OSError as error:
            message = f"The directory at {self.url} {error}"
            raise Failure("directory_unreachable", message) from error
        return self._decode(reply, reply_type)

    def _decode(self, reply: HttpReply, reply_type: type[T]) -> T:
        if len(reply.body) > MAX_REPLY_BYTES:
            raise Failure("bad_directory", f"The answer from {self.url} is too large to be a directory's.")
        if not 200 <= reply.status < 300:
            raise self._refusal(reply)
        if reply.status != 204 and not reply.body.lstrip().startswith(b"{"):
            raise self._waking(reply)
        try:
            return msgspec.json.decode(reply.body or b"null", type=reply_type)
        except (ValueError, RecursionError) as error:
            raise Failure("bad_directory", f"The answer from {self.url} makes no sense: {error}") from error

    def _refusal(self, reply: HttpReply) -> Failure:
        if 300 <= reply.status < 400:
            return Failure("bad_directory", f"{self.url} redirects elsewhere. Give the URL that it leads to.")
        try:
            problem = msgspec.json.decode(reply.body, type=contract.Problem)
        except (ValueError, RecursionError):
            return self._waking(reply)
        if problem.code == "database_unavailable":
            return self._waking(reply)
        return Failure(problem.code[:64], problem.message[:500])

    def _waking(self, reply: HttpReply) -> Failure:
        return Failure(
            "directory_waking",
            f"The directory at {self.url} is not ready (HTTP {reply.status}). It may be waking up, which can "
            "take a minute; if this lasts, check the URL.",
        )


def require_directory(directory: Directory | None, what: str) -> Directory:
    if directory is None:
        raise Failure("no_directory", f"{what} needs a directory. Name one with `peer config directory URL`.")
    return directory


def _path(*segments: str) -> str:
    # HTTP libraries resolve dot segments, even escaped ones, which would lead to another route.
    if any(not segment.strip(".") for segment in segments):
        raise Failure("bad_request", "A name cannot be empty, or only dots.")
    return "".join(f"/{quote(segment, safe='')}" for segment in segments)
