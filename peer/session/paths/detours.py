"""A guest's paths to a host that it cannot dial: being dialled by it, and meeting it at a relay."""

import asyncio
import time
from contextlib import suppress

from matchmaker import contract
from peer.directory import Directory
from peer.errors import Failure
from peer.net.race import Race
from peer.net.upnp import Mapping
from peer.net.wire import DIAL_SECONDS, Wire, accept, bind
from peer.settings import Settings

RELAY_AFTER_SECONDS = 2.0
CALL_BACK_SECONDS = 1.0
RELAYS_TRIED = 3


class Detours:
    def __init__(self, settings: Settings, directory: Directory, locator: str, slot: contract.Slot) -> None:
        self._settings = settings
        self._directory = directory
        self._locator = locator
        self._slot = slot
        self._port_opened_at: float | None = None

    async def join(self, race: Race) -> None:
        """Enter both in the race. The relay costs the directory, so every other path has a head start."""
        settings, slot = self._settings, self._slot
        if slot.reverse and settings.upnp and not settings.relay_only:
            race.enter(self._be_dialled, slot.fingerprint)
        if slot.relay and settings.relay:
            await race.give_way(slot.fingerprint, RELAY_AFTER_SECONDS)
            if self._port_opened_at:  # A slow router must not cost the host its chance to call.
                await race.give_way(
                    slot.fingerprint, self._port_opened_at + CALL_BACK_SECONDS - time.monotonic()
                )
            race.enter(self._meet, slot.fingerprint)

    async def _be_dialled(self) -> Wire:
        interface = self._settings.interface
        with bind(interface, 0) as listening:
            mapping = Mapping(interface, listening.getsockname()[1])
            try:
                outside = await mapping.opened()
                self._port_opened_at = time.monotonic()
                async with asyncio.timeout(DIAL_SECONDS):
                    await self._directory.ask_to_dial(self._locator, self._slot.fingerprint, outside.port)
                    wire, _ = await accept(listening)
            except BaseException:
                await asyncio.wait([mapping.release()])
                raise
        # Some routers cut a connection when its rule goes, so the rule stays for as long as it does.
        return wire._replace(carrier=mapping)

    async def _meet(self) -> Wire:
        from peer.net.relay import meet  # Slow to import, and most joins never need it.

        # A directory with several relays hands them out in turn, so asking again gets past a dead one.
        for _ in range(RELAYS_TRIED - 1):
            relay = await self._ask_for_pass()
            with suppress(Failure):
                return await meet(relay)
        return await meet(await self._ask_for_pass())

    async def _ask_for_pass(self) -> contract.RelayPass:
        async with asyncio.timeout(DIAL_SECONDS):
            return await self._directory.ask_to_relay(self._locator, self._slot.fingerprint)
