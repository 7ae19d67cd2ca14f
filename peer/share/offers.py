"""A guest's answer to its hosts' offers: the local ports that stand for the shared ones, for a whole stay."""

import socket
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import ExitStack

from peer.net.connection import Connection
from peer.network import Emit, HostChannel
from peer.protocol import claims, events, messages
from peer.protocol.claims import Credential
from peer.protocol.events import MAX_SHARED_PORTS, SharedPort
from peer.share import loopback
from peer.share.guest import ShareGuest
from peer.share.pool import TunnelKind
from peer.tasks import Tasks

MAX_LISTENS = 8 * MAX_SHARED_PORTS
"""Without a limit for one stay, a host could make offers until a local port of its liking came up."""

ConnectToHost = Callable[[TunnelKind, str, HostChannel, Credential], Awaitable[Connection]]
"""It opens another connection to the host of the room with that locator, or raises `Failure`."""


class ShareOffers:
    def __init__(self, connect: ConnectToHost, emit: Emit, *, same_ports: bool) -> None:
        self._connect, self._emit, self._same_ports = connect, emit, same_ports
        self._guest: ShareGuest | None = None
        self._offer: messages.ShareOffer
        self._seated: messages.Seated
        self._channel: HostChannel
        self._numbers: dict[int, int] = {}
        """Each of the host's ports keeps its local one, since the player's game may remember that."""
        self._listens = 0
        self._closing = Tasks()

    def take_offer(self, offer: messages.ShareOffer, seated: messages.Seated, channel: HostChannel) -> None:
        """An offer comes again after each reconnection, and then the addresses stay."""
        if self._guest and offer.ports != self._offer.ports:
            self._stop()
        elif self._guest and offer.claim != self._offer.claim:
            self._guest.tunnels.drop_all()  # They led to a process that is gone.
        self._offer, self._seated, self._channel = offer, seated, channel
        if self._guest:
            self._guest.tunnels.search_anew()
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
        self._guest = ShareGuest(listening, self._open_tunnel, self._emit)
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

    async def _open_tunnel(self, kind: TunnelKind) -> Connection:
        credential = Credential(claims.from_wire(self._offer.claim), self._offer.password)
        return await self._connect(kind, self._seated.code.locator, self._channel, credential)
