"""The handshake's cryptography: SPAKE2, and what is derived from its key."""

import hmac
from typing import Literal

from spake2 import SPAKE2_A, SPAKE2_B

Side = Literal["guest", "host"]


class SharedKey:
    """The same at both ends only if their passwords, seats and certificates are."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    def proof(self, side: Side) -> bytes:
        return self.derive(side)

    def is_proof(self, proof: bytes, side: Side) -> bool:
        return hmac.compare_digest(proof, self.proof(side))

    def derive(self, purpose: str) -> bytes:
        return hmac.digest(self._key, purpose.encode(), "sha256")


class Exchange:
    """Making one, and finishing it, each take about 5 ms."""

    def __init__(self, side: Side, password: str, seat: str | None, fingerprint: str) -> None:
        self._spake = (SPAKE2_A if side == "guest" else SPAKE2_B)(
            password.encode(),
            idA=b"code" if seat is None else f"seat:{seat}".encode(),
            idB=f"peerlobby:{fingerprint}".encode(),
        )
        self.share: bytes = self._spake.start()

    def finish(self, other_share: bytes) -> SharedKey:
        """Raises `ValueError`."""
        try:
            return SharedKey(self._spake.finish(other_share))
        except Exception:  # spake2 refuses a bad point with ValueError, AssertionError or classes of its own.
            raise ValueError("not a share") from None
