"""The platform of an installed peer: real sockets, threads, child processes and file locks."""

from functools import cache
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from filelock import FileLock

from games.sandbox.process import ProcessRuntime
from peer.connect.neighbours import MdnsLan
from peer.connect.system import SystemNetwork
from peer.directory import HttpClient
from peer.home import Home
from peer.platform import Platform, ReleaseLock
from peer.threads import in_thread


def native_platform(home: Home) -> Platform:
    return Platform(
        home=home,
        network=SystemNetwork,
        lan=lambda settings: None if settings.relay_only else MdnsLan(settings.interface),
        http=cache(_http_client),
        sandboxes=ProcessRuntime(home.cache),
        run_blocking=in_thread,
        try_lock=_try_lock,
        cipher=NativeCipher(),
    )


def _http_client() -> HttpClient:
    from peer.directory.http import RequestsClient

    return RequestsClient()


def _try_lock(path: Path) -> ReleaseLock | None:
    lock = FileLock(path, blocking=False)
    try:
        lock.acquire()
    except OSError:
        return None
    return lock.release


class NativeCipher:
    def encrypt(self, key: bytes, nonce: bytes, plain: bytes, associated: bytes) -> bytes:
        return ChaCha20Poly1305(key).encrypt(nonce, plain, associated)

    def decrypt(self, key: bytes, nonce: bytes, sealed: bytes, associated: bytes) -> bytes:
        try:
            return ChaCha20Poly1305(key).decrypt(nonce, sealed, associated)
        except InvalidTag:
            raise ValueError("It was not sealed with this key.") from None
