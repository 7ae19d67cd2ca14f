"""Getting a seat from whichever host of a room answers, without unlocking an heir who was only cut off.

An heir that answers with its copy still sealed has lost the host, but the host may be alive. So before a
member gives that heir its unlock value, it takes a fresh look: a short search for any other host of the room.
"""

import asyncio
from collections.abc import AsyncGenerator, Callable, Collection
from contextlib import ExitStack, aclosing, suppress
from typing import NamedTuple

from peer.errors import Failure
from peer.net.connection import Connection
from peer.protocol import messages
from peer.room.guest import with_unlock
from peer.room.reconnection import RETRY_SECONDS
from peer.session.channels import RemoteChannel


class SeatSearch(NamedTuple):
    """One attempt to get into a room."""

    find_hosts: Callable[[Collection[str]], AsyncGenerator[Connection, None]]
    """Starts a search that leaves out the hosts with these fingerprints."""
    password: str
    greeting: Callable[[], messages.Greeting]
    fresh_look_seconds: float

    async def take_seat(self) -> RemoteChannel:
        """Enter at the first host that has a seat for us."""
        stale = None
        try:
            async with aclosing(self.find_hosts(())) as hosts:
                async for connection in hosts:
                    try:
                        return await self._enter(RemoteChannel(connection))
                    except Failure as failure:
                        if failure.code != "stale_host":
                            raise
                        stale = failure
        except Failure as failure:
            raise stale or failure from None
        raise AssertionError("A search ends by raising")

    async def _enter(self, channel: RemoteChannel) -> RemoteChannel:
        connection = channel.connection
        if not connection.naming:
            await channel.enter(*self.greeting())
            return channel
        # This is an heir whose copy is sealed. It may only have been cut off from a host who is still there.
        with ExitStack() as unless_entered:
            unless_entered.callback(connection.close)
            if host := await self._look_afresh(connection.fingerprint):
                return host
            await channel.enter(*with_unlock(self.greeting(), self.password, connection.naming))
            unless_entered.pop_all()
        return channel

    async def _look_afresh(self, heir: str) -> RemoteChannel | None:
        passed_over = [heir]
        deadline = asyncio.get_running_loop().time() + self.fresh_look_seconds
        while connection := await self._next_host(passed_over, deadline):
            passed_over.append(connection.fingerprint)
            if connection.naming:
                connection.close()
                continue
            try:
                return await self._enter(RemoteChannel(connection))
            except Failure as failure:
                if failure.code != "stale_host":
                    raise
        return None

    async def _next_host(self, passed_over: Collection[str], deadline: float) -> Connection | None:
        with suppress(TimeoutError):
            async with asyncio.timeout_at(deadline):
                while True:
                    with suppress(Failure):
                        async with aclosing(self.find_hosts(passed_over)) as hosts:
                            return await anext(hosts)
                    await asyncio.sleep(RETRY_SECONDS)
        return None
