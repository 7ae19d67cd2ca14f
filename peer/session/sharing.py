"""A guest's use of its host's shared ports, from the offer until that host or the stay is gone."""

import asyncio
import socket
from collections import defaultdict
from contextlib import ExitStack, aclosing
from functools import partial

from peer.errors import Failure
from peer.net import tls
from peer.net.connection import Connection
from peer.net.handshake import Credential
from peer.net.race import Race
from peer.net.sockets import DIAL_SECONDS
from peer.protocol import events, messages
from peer.protocol.events import MAX_SHARED_PORTS, SharedPort
from peer.session.channel import RemoteChannel
from peer.session.context import Context
from peer.session.paths.direct import DirectPaths
from peer.session.venue import Venue
from peer.share import loopback
from peer.share.guest import ShareGuest
from peer.share.routes import Carrier
from peer.tasks import Tasks

MAX_LISTENS = 8 * MAX_SHARED_PORTS
"""In one stay, so that a host cannot make offers until a port of its liking comes up."""


class GuestShares:
    def __init__(self, context: Context, venue: Venue, *, same_ports: bool) -> None:
        self._emit, self._venue, self._same_ports = context.emit, venue, same_ports
        self._guest: ShareGuest | None = None
        self._offer: messages.ShareOffer
        self._seated: messages.Seated
        self._channel: RemoteChannel
        self._numbers: dict[int, int] = {}
        """The local port last used for each of the host's, which the player's game may remember."""
        self._listens = 0
        self._closing = Tasks()

    def take_offer(self, offer: messages.ShareOffer, seated: messages.Seated, channel: RemoteChannel) -> None:
        """It comes again after each reconnection, and then the addresses stay."""
        if self._guest and offer.ports != self._offer.ports:
            self._stop()
        elif self._guest and offer.claim != self._offer.claim:
            self._guest.routes.drop_all()  # They led to a process that is gone.
        self._offer, self._seated, self._channel = offer, seated, channel
        if self._guest:
            self._guest.routes.search_anew()
        elif seated.code.secret and self._listens < MAX_LISTENS:
            self._start()

    def follow(self, seated: messages.Seated) -> None:
        if self._guest and seated.rank.seat != self._seated.rank.seat:
            self._stop()
            self._emit(events.Shares([]))

    async def close(self) -> None:
        self._stop()
        await self._closing.join()

    def _start(self) -> None:
        try:
            listening = self._listen()
        except OSError as error:
            problem = f"No local port could be opened for the host's game: {error.strerror}."
            self._emit(events.Status("share_no_port", problem, done=True))
            return
        self._guest = ShareGuest(listening, self._connect, self._emit)
        shares = [
            events.Share(each.port, each.protocol, loopback.address(self._numbers[each.port]))
            for each in listening
        ]
        self._emit(events.Shares(shares))
        for port in sorted({each.port for each in listening}) if self._same_ports else ():
            if (local := self._numbers[port]) != port:
                why = "privileged" if port < loopback.FIRST_UNPRIVILEGED_PORT else "in use on this machine"
                self._emit(events.Status("share_port", f"Port {port} is {why}, so it is {local} here.", True))

    def _listen(self) -> dict[SharedPort, socket.socket]:
        protocols: defaultdict[int, list[str]] = defaultdict(list)
        for shared in dict.fromkeys(self._offer.ports):
            protocols[shared.port].append(shared.protocol)
        listening = {}
        with ExitStack() as on_failure:
            for port in list(protocols)[:MAX_SHARED_PORTS]:
                self._listens += 1
                preferred = port if self._same_ports else self._numbers.get(port)
                for protocol, sock in loopback.listen(protocols[port], preferred).items():
                    listening[SharedPort(port, protocol)] = on_failure.enter_context(sock)
                    self._numbers[port] = sock.getsockname()[1]
            on_failure.pop_all()
        return listening

    def _stop(self) -> None:
        if guest := self._guest:
            self._guest = None
            self._closing.start(guest.close())

    async def _connect(self, carrier: Carrier) -> Connection:
        credential = Credential(self._offer.claim, self._offer.password)
        if carrier == "relay":
            return await self._connect_by_relay(credential)
        direct = DirectPaths(self._venue, self._seated.code.locator, self._channel)
        return await (direct.dial if carrier == "tcp" else direct.punch)(credential)

    async def _connect_by_relay(self, credential: Credential) -> Connection:
        race, fingerprint = Race(credential, None), self._channel.connection.fingerprint
        race.enter(partial(self._meet_host, fingerprint), fingerprint)
        async with aclosing(race.winners()) as winners:
            async for connection in winners:
                return connection
        unanswered = Failure("host_unreachable", "The host did not answer at the relay.")
        raise next(iter(race.refusals + race.obstacles), unanswered)

    async def _meet_host(self, fingerprint: str) -> Connection:
        from peer.net.relay import meet  # It takes 70 ms, and most shares never need it.

        if not (self._venue.directory and self._venue.settings.relay):
            raise Failure("relay_off", "You use no relay.")
        try:
            async with asyncio.timeout(DIAL_SECONDS):
                relay = await self._venue.directory.ask_to_relay_share(self._seated.code.locator, fingerprint)
        except Failure as failure:
            if failure.code == "not_found":
                raise Failure("relay_off", "The directory is too old to relay shared ports.") from None
            raise
        return await tls.secure_as_guest(await meet(relay))
