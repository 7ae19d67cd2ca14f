"""A guest's first lines, sealed with the handshake's key so that they can go before the host's proof."""

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from peer.net.pake import SharedKey

NONCE = bytes(12)
"""A key is new with each handshake, and seals one message."""


def seal(key: SharedKey, message: bytes) -> bytes:
    return ChaCha20Poly1305(key.derive("sealed")).encrypt(NONCE, message, None)


def unseal(key: SharedKey, sealed: bytes) -> bytes:
    """Raises `ValueError`."""
    try:
        return ChaCha20Poly1305(key.derive("sealed")).decrypt(NONCE, sealed, None)
    except InvalidTag:
        raise ValueError("not sealed with this key") from None
