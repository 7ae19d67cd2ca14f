"""The directory and the relay are reached by the same proxies, and trust the same authorities."""

import asyncio
import os
import socket
import ssl
import subprocess
from contextlib import asynccontextmanager, closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.asyncio.server import serve

from matchmaker.contract import RelayPass
from peer.errors import Failure
from peer.net import proxies, relay
from peer.net.proxies import proxy_for
from peer.net.trust import BUNDLE_VARIABLES, trusting_context
from tests.directories import directory_at
from tests.support import free_port, require_program, wait_until

WORKS = [[], b"Bearer token"]


@pytest.fixture(autouse=True)
def bare_environment(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name in BUNDLE_VARIABLES]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(relay, "_context", trusting_context)


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    """A certificate that no public authority vouches for, in a folder laid out as a system's store is."""
    folder, openssl = tmp_path_factory.mktemp("school"), require_program("openssl")
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=school -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [openssl, *request.split(), "-keyout", "key", "-out", "school.pem"], cwd=folder, check=True
    )
    subprocess.run([openssl, "rehash", folder], check=True)
    return folder


def serving(school):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(school / "school.pem", school / "key")
    return context


@asynccontextmanager
async def directory_and_relay(school=None):
    """Yields a function that tries both, and gives what each answered or why it failed."""
    context = school and serving(school)

    def list_rooms(connection, request):
        return connection.respond(200, '{"rooms":[]}') if request.path.endswith("/rooms") else None

    async def repeat_pass(websocket):
        await websocket.send(websocket.request.headers["Authorization"].encode())

    async with serve(repeat_pass, "127.0.0.1", 0, ssl=context, process_request=list_rooms) as server:
        rest = f"{'s' if context else ''}://127.0.0.1:{server.sockets[0].getsockname()[1]}"

        async def meet():
            meeting = await relay.open_websocket(RelayPass(f"ws{rest}", "token"))
            heard = await meeting.receive()
            await meeting.close()
            return heard

        yield lambda: asyncio.gather(directory_at(f"http{rest}").open_rooms(), meet(), return_exceptions=True)


@pytest.mark.parametrize("variable", [*BUNDLE_VARIABLES, "SSL_CERT_DIR"])
async def test_a_schools_authority_is_trusted_by_both_wherever_it_is_named(school, monkeypatch, variable):
    async with directory_and_relay(school) as try_both:
        monkeypatch.setenv(variable, str(school if variable == "SSL_CERT_DIR" else school / "school.pem"))
        assert await try_both() == WORKS


async def test_an_unknown_authority_and_a_bad_bundle_are_refused_by_both(school, monkeypatch):
    async with directory_and_relay(school) as try_both:
        directory, meeting = await try_both()
        assert "SSL_CERT_FILE" in directory.message and meeting.code == "relay_unreachable"
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(school / "missing.pem"))
        assert all("REQUESTS_CA_BUNDLE names" in each.message for each in await try_both())


@pytest.mark.parametrize(("variable", "scheme"), [("ALL_PROXY", "socks5://"), ("socks_proxy", "")])
async def test_a_socks_proxy_is_used_by_both_or_named_as_the_cause(school, monkeypatch, variable, scheme):
    port = free_port()
    monkeypatch.setenv("SSL_CERT_FILE", str(school / "school.pem"))
    monkeypatch.setenv(variable, f"{scheme}ann:open%20sesame@127.0.0.1:{port}")
    command = (
        require_program("microsocks"),
        "-i",
        "127.0.0.1",
        "-p",
        str(port),
        "-u",
        "ann",
        "-P",
        "open sesame",
    )

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    async with directory_and_relay() as plain, directory_and_relay(school) as secure:
        directory, meeting = await plain()
        assert variable.upper() in directory.message and "sesame" not in directory.message
        assert meeting.code == "relay_unreachable"
        with subprocess.Popen(command) as proxy:
            try:
                wait_until(listens)
                assert await plain() == await secure() == WORKS
            finally:
                proxy.kill()


@pytest.mark.parametrize("scheme", ["", "https://"])
async def test_an_http_proxy_tunnels_both(school, monkeypatch, scheme):
    asked = []

    async def copy(reader, writer):
        with closing(writer):
            while data := await reader.read(4096):
                writer.write(data)

    async def tunnel(reader, writer):
        method, target, _ = (await reader.readuntil(b"\r\n\r\n")).decode().split(" ", 2)
        asked.append(method)
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", target.split(":")[1])
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer), return_exceptions=True)

    async with (
        await asyncio.start_server(tunnel, "127.0.0.1", ssl=serving(school) if scheme else None) as proxy,
        directory_and_relay(school) as try_both,
    ):
        monkeypatch.setenv("SSL_CERT_FILE", str(school / "school.pem"))
        monkeypatch.setenv("https_proxy", f"{scheme}127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
        assert await try_both() == WORKS and asked == ["CONNECT"] * 2


async def test_a_proxy_that_wants_a_password_is_named(monkeypatch):
    async def refuse(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 407 Who\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1") as proxy:
        monkeypatch.setenv("http_proxy", f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
        with pytest.raises(Failure, match=r"password are needed .* HTTP_PROXY"):
            await directory_at(f"http://127.0.0.1:{free_port()}").open_rooms()


@pytest.mark.parametrize(
    ("environment", "chosen"),
    [
        ({"all_proxy": "socks://proxy:9/"}, "socks5h://proxy:9"),
        ({"socks_proxy": "http://proxy:9"}, "socks5h://proxy:9"),
        ({"ALL_PROXY": "socks4://[::1]"}, "socks4://[::1]:1080"),
        ({"https_proxy": "a:b@proxy:9", "all_proxy": "socks5://other"}, "http://a:b@proxy:9"),
        ({"http_proxy": "proxy:9"}, None),
        ({"all_proxy": "socks5://proxy", "no_proxy": "example.org"}, None),
        ({"all_proxy": "socks5://proxy", "no_proxy": "10.0.0.0/8, .example.org"}, None),
        ({"all_proxy": "socks5://proxy", "no_proxy": "ample.org"}, "socks5://proxy:1080"),
    ],
)
def test_a_proxy_is_read_as_people_and_systems_write_it(monkeypatch, environment, chosen):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    for url in ("https://lobby.example.org", "wss://lobby.example.org/relay"):
        assert getattr(proxy_for(url), "url", None) == chosen


@given(st.lists(st.sampled_from(["http", "socks", "5", "://", *":/@[]%.a1é \n"])).map("".join))
def test_any_proxy_is_refused_or_read_as_it_is_written_back(text):
    try:
        proxy = proxies._parse(text, "all")
    except Failure as failure:
        assert failure.code == "bad_proxy"
    else:
        assert proxies._parse(proxy.url, "all") == proxy


@pytest.mark.parametrize("value", ["ftp://proxy", "socks5://", "http://proxy:port", "http://["])
def test_a_proxy_that_cannot_be_used_is_named(monkeypatch, value):
    monkeypatch.setenv("ALL_PROXY", value)
    with pytest.raises(Failure, match="ALL_PROXY"):
        proxy_for("https://lobby.example.org")
