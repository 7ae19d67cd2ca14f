"""Who a caller says that it is. Each kind of claim has its own password, which the handshake then proves."""

import hmac

from msgspec import Struct

from peer.errors import Failure


class CodeClaim(Struct, frozen=True):
    """A newcomer, whose password is the secret half of the room's code."""


class SeatClaim(Struct, frozen=True):
    """A member who is back, with the seat's token. An invitation names a seat too, with its ticket."""

    seat: str


class HeirClaim(Struct, frozen=True):
    """A member who calls the heir. Its password is derived from the seat's token, which the heir lacks."""

    seat: str
    naming: str
    """Each naming of an heir has its own random id, so what one heir is given is of no use to another."""


class MoveClaim(Struct, frozen=True):
    """A member who is connected, and opens a better path for that connection with the seat's token."""

    seat: str


class RivalClaim(Struct, frozen=True):
    """Another host of the room. The one that it calls does not know its seat, so it names theirs."""

    seat: str


class ShareClaim(Struct, frozen=True):
    """A tunnel to the host's shared ports, with the password of a grant that a member was sent."""

    grant: str


Claim = CodeClaim | SeatClaim | HeirClaim | MoveClaim | RivalClaim | ShareClaim


class SealedDoor(Failure):
    """The answer to a `SeatClaim` while the copy is sealed. The caller tries again with a `HeirClaim`."""

    def __init__(self, naming: str) -> None:
        super().__init__("sealed_copy", "This host is taking over, and has yet to open its copy of the room.")
        self.naming = naming


def door_value(token: str, naming: str) -> str:
    """The password of a `HeirClaim`. The heir is given it for every seat, and it opens nothing elsewhere."""
    return _derive(token, f"peerlobby 2 door {naming}")


def unlock_value(token: str, naming: str) -> str:
    """What a player brings to open the heir's copy. The heir is never given it."""
    return _derive(token, f"peerlobby 2 unlock {naming}")


def rivals_password(token: str, hosts_secret: str) -> str:
    """The password of a `RivalClaim`. The seat's token alone would let its owner pose as a host."""
    return _derive(token, f"peerlobby 2 rival {hosts_secret}")


def _derive(token: str, purpose: str) -> str:
    return hmac.new(token.encode(), purpose.encode(), "sha256").hexdigest()


class Credential(Struct, frozen=True):
    claim: Claim
    password: str

    def __repr__(self) -> str:
        """The password is left out, so that it cannot reach a log."""
        return f"Credential({self.claim!r})"


def to_wire(claim: Claim) -> str | None:
    """The `seat` of a handshake's first line."""
    match claim:
        case CodeClaim():
            return None
        case SeatClaim(seat):
            return seat
        case HeirClaim(seat, naming):
            return f"heir:{seat}:{naming}"
        case MoveClaim(seat):
            return f"move:{seat}"
        case RivalClaim(seat):
            return f"host:{seat}"
        case ShareClaim(grant):
            return f"share:{grant}"


def from_wire(text: str | None) -> Claim:
    if text is None:
        return CodeClaim()
    match text.split(":"):
        case ["heir", seat, naming]:
            return HeirClaim(seat, naming)
        case ["move", seat]:
            return MoveClaim(seat)
        case ["host", seat]:
            return RivalClaim(seat)
        case ["share", grant]:
            return ShareClaim(grant)
    return SeatClaim(text)
