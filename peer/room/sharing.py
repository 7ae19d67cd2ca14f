"""Who may use the host's shared ports. The ports belong to its machine, so none of this reaches an heir."""

import re
from collections.abc import Iterable

from peer.errors import Failure
from peer.protocol import events, features, messages
from peer.protocol.events import MAX_SHARED_PORTS, PROTOCOLS, SharedPort
from peer.room.attendance import Client
from peer.room.effects import RevokeShare
from peer.room.room import HostedRoom, ShareGrant, new_id, new_token

CLAIM_PREFIX = "share:"


def checked_ports(given: Iterable[int | str], *, public: bool) -> tuple[SharedPort, ...]:
    """Each is `PORT`, `PORT/tcp` or `PORT/udp`."""
    ports: dict[SharedPort, None] = {}
    for text in map(str, given):
        found = re.fullmatch(r"([0-9]{1,5})(?:/(tcp|udp))?", text.strip().lower())
        if not found or not 0 < int(found[1]) < 2**16:
            advice = "Name a port from 1 to 65535, like 25565, 25565/tcp or 6000/udp."
            raise Failure("bad_share", f"{text[:40]!r} cannot be shared. {advice}")
        ports |= {SharedPort(int(found[1]), each): None for each in PROTOCOLS if found[2] in (None, each)}
    if len({each.port for each in ports}) > MAX_SHARED_PORTS:
        raise Failure("bad_share", f"A room shares at most {MAX_SHARED_PORTS} ports.")
    if ports and public:
        raise Failure(
            "bad_share",
            "A public room cannot share a port, since any stranger could then reach it. Leave out --public.",
        )
    return tuple(ports)


def offer(room: HostedRoom, client: Client) -> None:
    """To a member who has just been seated."""
    if not room.setup.shares or client is room.host:
        return
    if features.SHARES not in client.features:
        _explain(room, client)
        return
    grant = room.share_grants.get(client.seat)
    # A peer that only reconnects keeps its tunnels. Whoever else takes the seat up does not inherit them.
    if not grant or grant.peer != client.key:
        _revoke(room, client.seat)
        claim = CLAIM_PREFIX + new_id(room.random)
        grant = room.share_grants[client.seat] = ShareGrant(
            claim, new_token(room.random), client.name, client.key
        )
    room.tell([client], messages.ShareOffer(room.setup.shares, grant.claim, grant.password))


def find(room: HostedRoom, claim: str | None) -> ShareGrant | None:
    return next((grant for grant in room.share_grants.values() if grant.claim == claim), None)


def review(room: HostedRoom) -> None:
    """A grant ends with its seat."""
    for seat in room.share_grants.keys() - {seat.id for seat in room.state.seats}:
        _revoke(room, seat)


def _revoke(room: HostedRoom, seat: str) -> None:
    if grant := room.share_grants.pop(seat, None):
        room.outbox.send_now(RevokeShare(grant.claim))


def _explain(room: HostedRoom, client: Client) -> None:
    if features.BROWSER in client.features:
        cause, cure = "a browser cannot carry a game's port", "install Peerlobby, and use `peer join`"
    else:
        cause, cure = "that needs a newer Peerlobby", "upgrade, and join again"
    for_guest = f"The host shares a game's port, but {cause}. You can chat here. To play, {cure}."
    for_host = f"{client.name} can chat, but cannot use what you share: {cause}."
    room.tell([client], events.Status("share_unusable", for_guest, done=True))
    room.tell_host(events.Status("share_unusable", for_host, done=True))
