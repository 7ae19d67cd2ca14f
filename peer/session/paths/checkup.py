"""The doctor's examination: open a room that nobody knows the code of, and see who could reach it."""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import aclosing, suppress
from pathlib import Path
from random import SystemRandom

from msgspec.structs import replace

from games.sandbox import is_built
from peer import codes
from peer.directory import Directory
from peer.directory.patience import PATIENCE_SECONDS
from peer.errors import Failure
from peer.net.connection import Connection
from peer.net.handshake import Credential
from peer.protocol import events
from peer.session.paths.base import Listing
from peer.session.paths.diagnosis import Report, Symptoms, diagnose
from peer.session.paths.punch import ask_stun
from peer.session.paths.reach import HostPaths
from peer.session.paths.search import search
from peer.settings import Settings


async def examine(
    settings: Settings, directory: Directory | None, cache: Path, on_wait: Callable[[str], None]
) -> Report:
    room = TrialRoom(settings, directory)
    try:
        room.open()
        lan = None if settings.relay_only else await room.try_joining(settings, None)
        await room.wait_for_answers(on_wait)
        reachability = replace(room.reach.reachability)
        if reachability.stun:
            reachability.seen_by_stun = await ask_stun(settings, reachability.stun)
        relay = (
            await room.try_joining(replace(settings, relay_only=True), directory)
            if reachability.relayed
            else None
        )
    finally:
        await room.reach.close(last=True)
    return diagnose(Symptoms(reachability, lan, relay, is_built(cache)))


class TrialRoom:
    def __init__(self, settings: Settings, directory: Directory | None) -> None:
        self.reach = HostPaths(settings, directory, self)
        self._credential = Credential(None, secrets.token_urlsafe())
        self._listing = _new_listing()

    def open(self) -> None:
        self.reach.open(self._listing)

    async def wait_for_answers(self, on_wait: Callable[[str], None]) -> None:
        """Wait for the router's answer and the directory's."""
        reachability = self.reach.reachability

        def waking() -> bool:
            return (
                isinstance(reachability.directory, Failure)
                and reachability.directory.code == "directory_waking"
            )

        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                while reachability.pending() or waking():
                    on_wait(f"Waiting for {' and '.join(reachability.pending()) or 'the directory to wake'}.")
                    await asyncio.sleep(0.05)

    async def try_joining(self, settings: Settings, directory: Directory | None) -> float | Failure:
        """The round trip in milliseconds."""
        try:
            async with aclosing(
                search(settings, directory, self._listing.locator, self._credential)
            ) as found:
                connection = await anext(found)
        except Failure as failure:
            return failure
        loop = asyncio.get_running_loop()
        began = loop.time()
        connection.send(b"{}\n")
        try:
            await connection.receive()
        except (OSError, Failure):
            return connection.closed_because or Failure("connection_lost", "The connection broke at once.")
        finally:
            connection.close()
        return (loop.time() - began) * 1000

    # As a door

    def password_for(self, seat: str | None) -> str:
        return self._credential.password

    def wrong_password(self, seat: str | None) -> None:
        pass

    def admit(self, connection: Connection, seat: str | None) -> None:
        connection.start(lambda line: connection.send(line + b"\n"), lambda: None)

    def connection_of(self, seat: str) -> None:
        pass

    def listing_held(self, slot: str) -> None:
        pass

    def locator_taken(self) -> None:
        self._listing = _new_listing()
        self.reach.update(self._listing)

    def reach_changed(self, event: events.Reach) -> None:
        pass


def _new_listing() -> Listing:
    return Listing(codes.draw(SystemRandom(), public=False).locator, secrets.token_urlsafe())
