"""The relay's client against servers that the real relay would not be. The session tests use the real one."""

import asyncio
import ssl
import subprocess

import pytest
from websockets.asyncio.server import serve

from matchmaker.contract import RELAY_REFUSED, RelayPass
from peer.net.relay import MAX_FRAME_BYTES, meet
from peer.net.tls import secure_as_guest
from tests.net.doors import failure_of
from tests.support import require_program


def pass_to(server, scheme="ws"):
    return RelayPass(f"{scheme}://127.0.0.1:{server.sockets[0].getsockname()[1]}", "token")


async def read_all(plain):
    reader, writer = await asyncio.open_connection(sock=plain.sock)
    received = await reader.read()
    writer.close()
    await plain.carrier.release()
    return received


async def test_a_relay_behind_tls_is_used_only_if_its_certificate_is_trusted(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=relay -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [require_program("openssl"), *request.split(), "-keyout", key, "-out", certificate], check=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)

    async def repeat_pass(websocket):
        await websocket.send(websocket.request.headers["Authorization"].encode())

    async with serve(repeat_pass, "127.0.0.1", 0, ssl=context) as server:
        assert (await failure_of(meet(pass_to(server, "wss")))).code == "relay_unreachable"
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert await read_all(await meet(pass_to(server, "wss"))) == b"Bearer token"


@pytest.mark.parametrize(
    ("size", "passed_on"), [(MAX_FRAME_BYTES, MAX_FRAME_BYTES), (MAX_FRAME_BYTES + 1, 0)]
)
async def test_a_frame_has_a_largest_size(size, passed_on):
    async with serve(lambda websocket: websocket.send(bytes(size)), "127.0.0.1", 0) as server:
        assert len(await read_all(await meet(pass_to(server)))) == passed_on


async def test_a_refusal_during_tls_is_told_in_our_own_words():
    async with serve(
        lambda websocket: websocket.close(RELAY_REFUSED, "relay_busy"), "127.0.0.1", 0
    ) as server:
        plain = await meet(pass_to(server))
        assert (await failure_of(secure_as_guest(plain))).code == "relay_busy"


@pytest.mark.parametrize(
    "url", ["", "file:///etc/passwd", "http://127.0.0.1", "ws://[", "ws://127.0.0.1:99999"]
)
async def test_a_pass_to_no_websocket_is_refused(url):
    assert (await failure_of(meet(RelayPass(url, "token")))).code == "relay_unreachable"
