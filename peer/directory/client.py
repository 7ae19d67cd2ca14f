"""The directory's API as methods. Each makes one attempt, and raises `Failure` with a stable code."""

import hashlib
import secrets
from collections.abc import AsyncIterator, Callable
from types import NoneType
from urllib.parse import quote

from msgspec.structs import replace

from matchmaker import contract
from peer.directory.feed import Outage, RawPage, follow
from peer.directory.http import Http
from peer.errors import Failure


class Directory:
    def __init__(self, url: str) -> None:
        """`url` as `normalise_url` returns it. Nothing is sent yet, and there is nothing to close."""
        self.url = url
        self._call = Http(url).call
        self._peer = {"peer": secrets.token_urlsafe(9)}
        """Tells this peer's presence from that of another on the same login."""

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

    async def knocks(
        self, locator: str, key: str, outage: Outage = lambda failure: None
    ) -> AsyncIterator[contract.Knock]:
        """Guests' knocks. Following them renews the lease; `room_not_found` means announce again."""

        async def poll(cursor: str | None, wait: int) -> RawPage:
            path, query = _path("rooms", locator, "feed"), {"cursor": cursor, "wait": str(wait)}
            return await self._call("GET", path, RawPage, bearer=key, query=query, wait=wait)

        async for knock in follow(poll, contract.Knock, outage):
            if isinstance(knock, contract.RelayKnock):
                knock = replace(knock, relay=self._located(knock.relay))
            yield knock

    # Joining

    async def look_up(self, locator: str) -> contract.Listing:
        """Fails with `room_not_found`, or `godot_code` when a Godot game holds these four digits."""
        return await self._call("GET", _path("rooms", locator), contract.Listing)

    async def open_rooms(self) -> list[contract.OpenRoom]:
        return (await self._call("GET", "/rooms", contract.OpenRooms)).rooms

    async def ask_to_dial(self, locator: str, fingerprint: str, port: int) -> None:
        await self._call(
            "POST", _path("rooms", locator, "dial"), NoneType, contract.DialRequest(fingerprint, port)
        )

    async def ask_to_relay(self, locator: str, fingerprint: str) -> contract.RelayPass:
        """A pass with a whole ws:// or wss:// URL. Fails with `relay_off` or a RELAY_ENDINGS key."""
        path, request = _path("rooms", locator, "relay"), contract.RelayRequest(fingerprint)
        return self._located(await self._call("POST", path, contract.RelayPass, request))

    async def ask_to_relay_share(self, locator: str, fingerprint: str) -> contract.RelayPass:
        """The same for a shared port. A directory from before they existed fails with `not_found`."""
        path, request = _path("rooms", locator, "share-relay"), contract.ShareRelayRequest(fingerprint)
        return self._located(await self._call("POST", path, contract.RelayPass, request))

    def relay_url(self, path: str = contract.RELAY_PATH) -> str:
        """Of the directory's own relay. A pass may name another."""
        return "ws" + self.url.removeprefix("http") + path

    def _located(self, relay: contract.RelayPass) -> contract.RelayPass:
        return replace(relay, url=self.relay_url(relay.url)) if relay.url.startswith("/") else relay

    # Accounts. A token that is no longer good fails with `not_logged_in`.

    async def register(self, name: str, password: str) -> contract.Session:
        return await self._call("POST", "/accounts", contract.Session, contract.Credentials(name, password))

    async def log_in(self, name: str, password: str) -> contract.Session:
        return await self._call("POST", "/sessions", contract.Session, contract.Credentials(name, password))

    async def log_out(self, token: str) -> None:
        await self._call("DELETE", "/session", NoneType, bearer=token)

    async def change_password(self, token: str, password: str, new_password: str) -> None:
        """Revokes every token but this one."""
        change = contract.PasswordChange(password, new_password)
        await self._call("PUT", "/account/password", NoneType, change, bearer=token)

    async def delete_account(self, token: str, password: str) -> None:
        await self._call("POST", "/account/deletion", NoneType, contract.Confirmation(password), bearer=token)

    # The lobby

    def lobby(
        self, token: str, state: Callable[[], contract.State], outage: Outage = lambda failure: None
    ) -> AsyncIterator[contract.LobbyEvent]:
        """A snapshot, then what happens. Following it keeps the player online.

        `state` is used on coming online, after an outage too; tell of changes with `set_presence`.
        """

        async def poll(cursor: str | None, wait: int) -> RawPage:
            query = {"cursor": cursor, "wait": str(wait), "state": state(), **self._peer}
            return await self._call("GET", "/lobby/feed", RawPage, bearer=token, query=query, wait=wait)

        return follow(poll, contract.LobbyEvent, outage)

    async def set_presence(self, token: str, state: contract.State) -> None:
        await self._call(
            "PUT", "/lobby/presence", NoneType, contract.Presence(state), bearer=token, query=self._peer
        )

    async def go_offline(self, token: str) -> None:
        """Stop following the lobby first: its next poll would bring the player back."""
        await self._call("DELETE", "/lobby/presence", NoneType, bearer=token, query=self._peer)

    async def who(self, token: str) -> contract.Who:
        return await self._call("GET", "/lobby/users", contract.Who, bearer=token)

    async def chat(self, token: str, message: contract.ChatRequest) -> None:
        """Safe to repeat. The sender gets the message from the feed, like everyone else."""
        await self._call("POST", "/lobby/chat", NoneType, message, bearer=token)

    async def invite(self, token: str, invitation: contract.InvitationRequest) -> contract.User:
        """The invitee. Safe to repeat. Fails with `user_unknown`, `user_offline` or `user_busy`."""
        return await self._call("POST", "/lobby/invitations", contract.User, invitation, bearer=token)

    # The catalogue

    async def search_games(self, text: str = "") -> list[contract.Release]:
        """The latest version of each game that has all these words, the newest first."""
        return (await self._call("GET", "/games", contract.Releases, query={"q": text})).games

    async def download_game(self, publisher: str, name: str, version: int | None = None) -> contract.Download:
        """That version or the latest, checked against its hash. Fails with `game_not_found`."""
        path = _path("games", publisher, name)
        download = await self._call("GET", path, contract.Download, query={"version": version})
        intact = hashlib.sha256(download.source.encode()).hexdigest() == download.release.sha256
        if not intact or version not in (None, download.release.version):
            raise Failure("bad_directory", f"What {self.url} sent is not {publisher}/{name} as published.")
        return download

    async def publish_game(self, token: str, upload: contract.Upload) -> contract.Published:
        """Safe to repeat."""
        return await self._call("POST", "/games", contract.Published, upload, bearer=token)

    async def withdraw_game(self, token: str, publisher: str, name: str) -> None:
        """Remove every version. Fails with `not_publisher` or `game_not_found`."""
        await self._call("DELETE", _path("games", publisher, name), NoneType, bearer=token)


def _path(*segments: str) -> str:
    # HTTP libraries resolve dot segments, even escaped ones, which would lead to another route.
    if any(not segment.strip(".") for segment in segments):
        raise Failure("bad_request", "A name cannot be empty, or only dots.")
    return "".join(f"/{quote(segment, safe='')}" for segment in segments)
