"""The lobby's view of the LAN: public rooms and other players by mDNS, and invitations by a direct call."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import get_args

import msgspec

from matchmaker import contract
from peer.errors import Failure
from peer.lobby.public_rooms import as_open_room
from peer.net import race
from peer.net.connection import Connection
from peer.net.listener import Listener
from peer.net.mdns import Announcer, MdnsBrowser, MdnsRecord
from peer.protocol import events, messages
from peer.protocol.claims import Claim, CodeClaim, Credential
from peer.room import names
from peer.tasks import Tasks, at_most

DELIVERY_SECONDS = 5
LOOK_SECONDS = 1.2
MAX_CALLERS = 16


class MdnsLan:
    """The lobby's `Lan`, on one interface or on all of them."""

    def __init__(self, interface: str | None) -> None:
        self._interface = interface

    def watch_rooms(self, on_change: Callable[[], None]) -> "MdnsRooms":
        return MdnsRooms(self._interface, on_change)

    def meet_neighbours(
        self, on_change: Callable[[], None], on_invitation: Callable[[contract.InvitationNotice], None]
    ) -> "MdnsNeighbours":
        return MdnsNeighbours(self._interface, on_change, on_invitation)

    async def invite(self, user: str, invitation: contract.InvitationNotice) -> bool:
        for record in await _find(self._interface, user):
            try:
                async with asyncio.timeout(DELIVERY_SECONDS):
                    reply = await _send(self._interface, record, invitation)
            except (Failure, OSError):
                continue  # The record of someone who crashed lingers.
            if isinstance(reply, events.Error):
                raise Failure("user_busy", f"{user} is busy in another room.")
            return True
        return False


class MdnsRooms:
    def __init__(self, interface: str | None, on_change: Callable[[], None]) -> None:
        self._browser = MdnsBrowser("room", interface, on_change)

    @property
    def rooms(self) -> list[events.OpenRoom]:
        """There is one for each code. While a dead host's record lingers, its heir's is the later."""
        rooms = {}
        for record in self._browser.records:
            with suppress(msgspec.ValidationError):  # A private room has no summary.
                said = record.properties | {"locator": record.name}
                room = msgspec.convert(said, contract.ListedRoom, strict=False)
                rooms[room.locator] = as_open_room(room, lan=True)
        return list(rooms.values())

    async def close(self) -> None:
        await self._browser.close()


class MdnsNeighbours:
    def __init__(
        self,
        interface: str | None,
        on_change: Callable[[], None],
        on_invitation: Callable[[contract.InvitationNotice], None],
    ) -> None:
        self._on_invitation = on_invitation
        self._listener = Listener(self)
        port = self._listener.listen(interface)
        self._announcer = Announcer("user", interface, port, self._listener.fingerprint)
        self._browser = MdnsBrowser("user", interface, on_change)
        self._callers = Tasks()

    @property
    def users(self) -> list[events.User]:
        return [
            events.User(name, _state(record), verified=False)
            for record in self._browser.records
            if record.fingerprint != self._listener.fingerprint and (name := names.tidy(record.name))
        ]

    def appear_as(self, name: str, state: contract.Activity) -> None:
        self._announcer.announce(name, {"state": state})

    async def close(self) -> None:
        await asyncio.gather(
            *(each.close() for each in (self._listener, self._announcer, self._browser, self._callers))
        )

    # The listener calls these. Strangers share no secret, so the handshake only encrypts the ticket.

    def password_for(self, claim: Claim) -> str:
        return ""

    def wrong_password(self, claim: Claim) -> None:
        pass

    def admit(self, connection: Connection, claim: Claim) -> None:
        if len(self._callers) < MAX_CALLERS:
            self._callers.start(self._answer(connection))
        else:
            connection.close()

    async def _answer(self, connection: Connection) -> None:
        try:
            with suppress(OSError, ValueError, RecursionError):
                try:
                    line = await at_most(DELIVERY_SECONDS, connection.receive()) or b""
                    self._on_invitation(msgspec.json.decode(line, type=contract.InvitationNotice))
                    connection.send(messages.encode(messages.Done("invite")))
                except Failure as failure:
                    connection.send(messages.encode(events.Error(failure.code, failure.message, "invite")))
        finally:
            connection.close()


async def _find(interface: str | None, user: str) -> list[MdnsRecord]:
    def called() -> list[MdnsRecord]:
        return [
            record for record in browser.records if names.fold(names.tidy(record.name)) == names.fold(user)
        ]

    heard = asyncio.Event()
    browser = MdnsBrowser("user", interface, lambda: heard.set() if called() else None)
    try:
        if await at_most(LOOK_SECONDS, heard.wait()):
            await asyncio.sleep(0.1)  # Several may go by one name, the inviter among them.
        return sorted(called(), key=lambda record: _state(record) != "idle")[: race.MAX_CERTIFICATES]
    finally:
        await browser.close()


async def _send(
    interface: str | None, record: MdnsRecord, invitation: contract.InvitationNotice
) -> messages.ToGuest | None:
    connection = await race.dial(
        record.endpoints, Credential(CodeClaim(), ""), fingerprint=record.fingerprint, interface=interface
    )
    try:
        connection.send(msgspec.json.encode(invitation) + b"\n")
        return messages.from_host(await connection.receive())
    finally:
        await connection.hang_up()


def _state(record: MdnsRecord) -> str:
    state = record.properties.get("state", "")
    return state if state in get_args(contract.Activity) else "idle"
