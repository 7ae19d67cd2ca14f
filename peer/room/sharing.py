"""Who may use the host's shared ports. The ports belong to its machine, so none of this reaches an heir."""

import re
from collections.abc import Iterable
from dataclasses import replace

from peer.errors import Failure
from peer.protocol import events, messages
from peer.protocol.claims import Claim, ShareClaim, to_wire
from peer.protocol.events import MAX_SHARED_PORTS, PROTOCOLS, SharedPort
from peer.room.effects import RenameShareUser, RevokeShare
from peer.room.model import Client, HostedRoom, ShareGrant, new_id, new_token


def checked_ports(given: Iterable[int | str], *, public: bool) -> tuple[SharedPort, ...]:
    """Read the ports that a host names. Each is `PORT`, `PORT/tcp` or `PORT/udp`."""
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
    """Offer the shared ports to a member who has just been seated."""
    if not room.setup.shares or client is room.host:
        return
    if client.from_browser:
        _explain_to_browser(room, client)
        return
    grant = room.share_grants.get(client.seat)
    # A peer that only reconnects keeps its tunnels. Whoever else takes the seat up does not inherit them.
    if not grant or grant.peer != client.key:
        _revoke(room, client.seat)
        claim = ShareClaim(new_id(room.random))
        grant = room.share_grants[client.seat] = ShareGrant(
            claim, new_token(room.random), client.name, client.key
        )
    room.tell([client], messages.ShareOffer(room.setup.shares, str(to_wire(grant.claim)), grant.password))


def find(room: HostedRoom, claim: Claim) -> ShareGrant | None:
    return next((grant for grant in room.share_grants.values() if grant.claim == claim), None)


def follow_seats(room: HostedRoom) -> None:
    """A grant has its seat's name, and ends with its seat."""
    for seat_id, grant in list(room.share_grants.items()):
        if not (seat := room.state.seat(seat_id)):
            _revoke(room, seat_id)
        elif seat.name != grant.name:
            room.share_grants[seat_id] = replace(grant, name=seat.name)
            room.outbox.send_now(RenameShareUser(grant.claim, seat.name))


def _revoke(room: HostedRoom, seat: str) -> None:
    if grant := room.share_grants.pop(seat, None):
        room.outbox.send_now(RevokeShare(grant.claim))


def _explain_to_browser(room: HostedRoom, client: Client) -> None:
    cause = "a browser cannot carry a game's port"
    cure = "To play, install Peerlobby, and use `peer join`."
    for_guest = f"The host shares a game's port, but {cause}. You can chat here. {cure}"
    for_host = f"{client.name} can chat, but cannot use what you share: {cause}."
    room.tell([client], events.Status("share_unusable", for_guest, done=True))
    room.tell_host(events.Status("share_unusable", for_host, done=True))
