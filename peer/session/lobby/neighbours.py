"""Other players on the LAN: being seen by them, seeing them, and carrying invitations straight across."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import msgspec

from matchmaker import contract
from peer.errors import Failure
from peer.net import race
from peer.net.connection import Connection
from peer.net.handshake import Credential
from peer.net.lan import Announcer, Browser, Record
from peer.net.listener import Listener
from peer.protocol import events, messages
from peer.room import names
from peer.session.channel import hang_up
from peer.session.timing import at_most
from peer.tasks import Tasks

DELIVERY_SECONDS = 5
LOOK_SECONDS = 1.2
MAX_CALLERS = 16
STATES = ("idle", "in_room", "playing")


class Neighbours:
    """`on_invitation` raises a Failure to turn one down."""

    def __init__(
        self,
        interface: str | None,
        on_change: Callable[[], None],
        on_invitation: Callable[[contract.Invitation], None],
    ) -> None:
        self._on_invitation = on_invitation
        self._listener = Listener(self)
        port = self._listener.listen(interface)
        self._announcer = Announcer("user", interface, port, self._listener.fingerprint)
        self._browser = Browser("user", interface, on_change)
        self._callers = Tasks()

    @property
    def users(self) -> list[events.User]:
        return [
            events.User(name, _state(record), verified=False)
            for record in self._browser.records
            if record.fingerprint != self._listener.fingerprint and (name := names.tidy(record.name))
        ]

    def appear_as(self, name: str, state: contract.State) -> None:
        self._announcer.announce(name, {"state": state})

    async def close(self) -> None:
        await asyncio.gather(
            *(each.close() for each in (self._listener, self._announcer, self._browser, self._callers))
        )

    # What the listener calls. There is no secret between strangers: the handshake only encrypts the ticket.

    def password_for(self, seat: str | None) -> str:
        return ""

    def wrong_password(self, seat: str | None) -> None:
        pass

    def admit(self, connection: Connection, seat: str | None) -> None:
        if len(self._callers) < MAX_CALLERS:
            self._callers.start(self._answer(connection))
        else:
            connection.close()

    async def _answer(self, connection: Connection) -> None:
        try:
            with suppress(OSError, ValueError, RecursionError):
                try:
                    line = await at_most(DELIVERY_SECONDS, connection.receive()) or b""
                    self._on_invitation(msgspec.json.decode(line, type=contract.Invitation))
                    connection.send(messages.encode(messages.Done("invite")))
                except Failure as failure:
                    connection.send(messages.encode(events.Error(failure.code, failure.message, "invite")))
        finally:
            connection.close()


async def deliver(interface: str | None, user: str, invitation: contract.Invitation) -> bool:
    """Hand an invitation to the neighbour of that name. False if there is none."""
    for record in await _find(interface, user):
        try:
            async with asyncio.timeout(DELIVERY_SECONDS):
                reply = await _send(interface, record, invitation)
        except (Failure, OSError):
            continue  # The record of someone who crashed lingers.
        if isinstance(reply, events.Error):
            raise Failure("user_busy", f"{user} is busy in another room.")
        return True
    return False


async def _find(interface: str | None, user: str) -> list[Record]:
    def called() -> list[Record]:
        return [
            record for record in browser.records if names.fold(names.tidy(record.name)) == names.fold(user)
        ]

    heard = asyncio.Event()
    browser = Browser("user", interface, lambda: heard.set() if called() else None)
    try:
        if await at_most(LOOK_SECONDS, heard.wait()):
            await asyncio.sleep(0.1)  # Several may go by one name, the inviter among them.
        return sorted(called(), key=lambda record: _state(record) != "idle")[: race.MAX_CERTIFICATES]
    finally:
        await browser.close()


async def _send(
    interface: str | None, record: Record, invitation: contract.Invitation
) -> messages.ToGuest | None:
    connection = await race.dial(
        record.endpoints, Credential(None, ""), fingerprint=record.fingerprint, interface=interface
    )
    try:
        connection.send(msgspec.json.encode(invitation) + b"\n")
        return messages.from_host(await connection.receive())
    finally:
        await hang_up(connection)


def _state(record: Record) -> str:
    state = record.properties.get("state")
    return state if state in STATES else "idle"
