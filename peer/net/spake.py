"""The handshake's key exchange on an installed peer, from the `spake2` package."""

from spake2 import SPAKE2_A, SPAKE2_B

from peer.net.handshake import ExchangeSide


class Spake2:
    """`handshake.KeyExchange` describes it."""

    def __init__(self, side: ExchangeSide, password: str, id_a: str, id_b: str) -> None:
        kind = SPAKE2_A if side == "A" else SPAKE2_B
        self._spake = kind(password.encode(), idA=id_a.encode(), idB=id_b.encode())
        self.share: bytes = self._spake.start()

    def finish(self, other_share: bytes) -> bytes:
        try:
            return bytes(self._spake.finish(other_share))
        except Exception:  # spake2 refuses a bad point with ValueError, AssertionError or classes of its own.
            raise ValueError("not a share") from None
