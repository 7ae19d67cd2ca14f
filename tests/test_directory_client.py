import asyncio
import json
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchmaker import contract
from peer.directory import Directory, client, is_exposed, normalise_url, patiently
from peer.directory.http import RequestsClient
from peer.errors import Failure
from peer.home import Home, SavedLogin
from peer.lobby.account import Account
from peer.net.proxies import _parse
from tests.directories import DirectoryProcess, directory_at
from tests.support import eventually, free_port

PASSWORD = "correct horse"
HTML = b"<!doctype html><h1>Waking up</h1>"


@pytest.fixture
def scripted():
    """A directory that gives these answers, each a status and a body, and records what it was asked."""
    answers, asked = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path, self.headers["Authorization"]))
            status, body = answers.pop(0)
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

        def scripted(*script):
            answers.extend(script)
            return directory_at(f"http://127.0.0.1:{server.server_port}"), asked

        yield scripted
        server.shutdown()


async def code_of(call):
    with pytest.raises(Failure) as raised:
        await call
    return raised.value.code


@pytest.mark.parametrize(
    ("status", "body", "code"),
    [
        (404, {"code": "room_not_found", "message": "No."}, "room_not_found"),
        (429, {"code": "rate_limited", "message": "Later."}, "rate_limited"),
        (503, {"code": "database_unavailable", "message": "Away."}, "directory_waking"),
        (502, {"code": 502, "message": "Application failed to respond"}, "directory_waking"),
        (429, b"Too Many Requests", "directory_waking"),
        (503, HTML, "directory_waking"),
        (200, HTML, "directory_waking"),
        (307, b"", "bad_directory"),
        (204, b"", "bad_directory"),
        (200, {"slots": [{"fingerprint": "short"}], "public": False}, "bad_directory"),
        pytest.param(200, b'{"x":' + b"[" * 100_000, "bad_directory", id="deep"),
        pytest.param(
            200, b'{"slots":[],"public":true}'.ljust(client.MAX_REPLY_BYTES + 1), "bad_directory", id="large"
        ),
    ],
)
async def test_every_bad_answer_is_a_failure_with_a_stable_code(scripted, status, body, code):
    directory, asked = scripted((status, body))
    assert await code_of(directory.look_up("K7MQ")) == code
    assert len(asked) == 1


REPLY_PARTS = [
    *(b"HTTP/1.1 %d X\r\n" % status for status in (100, 200, 204, 404)),
    *(b"Content-Length: %s\r\n" % size for size in (b"-1", b"12", b"9" * 30)),
    *(b"Transfer-Encoding: chunked\r\n", b"\r\n", b"c\r\n", b"-1\r\n", b"0\r\n", b'{"rooms":[]}'),
]


@given(st.lists(st.sampled_from(REPLY_PARTS) | st.binary(max_size=8), max_size=8), st.booleans())
def test_any_bytes_for_a_reply_are_read_or_refused(parts, begins_well):
    def answer(server):
        with server.accept()[0] as caller:
            caller.recv(4096)
            caller.sendall(b"".join([REPLY_PARTS[1]] * begins_well + parts))

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=answer, args=[server]).start()
        try:
            assert asyncio.run(directory_at(f"http://127.0.0.1:{server.getsockname()[1]}").open_rooms()) == []
        except Failure as failure:
            assert failure.code in {"directory_unreachable", "directory_waking", "bad_directory"}


async def test_requests_share_a_connection_until_it_ends_and_half_a_reply_is_no_answer():
    callers, replies = [], [b'{"rooms":[]}'] * 3 + [b'{"roo']

    async def serve(reader, writer):
        callers.append(writer)
        while replies and await reader.read(4096):
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 12\r\n\r\n" + replies.pop(0))
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1") as server:
        directory = directory_at(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}")
        assert [await directory.open_rooms() for _ in range(2)] == [[], []] and len(callers) == 1
        callers[0].close()
        await callers[0].wait_closed()
        assert await directory.open_rooms() == [] and len(callers) == 2
        assert await code_of(directory.open_rooms()) == "directory_unreachable"


async def test_a_server_that_never_answers_is_given_up_on(monkeypatch):
    monkeypatch.setattr(client, "REPLY_SECONDS", 0.2)
    held = []
    server = await asyncio.start_server(lambda _, writer: held.append(writer), "127.0.0.1", 0)
    assert (
        await code_of(directory_at(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}").about())
        == "directory_waking"
    )
    for each in (*held, server):
        each.close()


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the kernel's table of sockets.")
async def test_a_request_that_waits_has_its_link_probed():
    callers = asyncio.Queue()
    async with await asyncio.start_server(
        lambda _, writer: callers.put_nowait(writer), "127.0.0.1"
    ) as server:
        asking = asyncio.create_task(
            directory_at(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}").about()
        )
        caller = await callers.get()
        own_end = f"0100007F:{caller.get_extra_info('peername')[1]:04X}"

        def has_keep_alive_timer():
            sockets = map(str.split, Path("/proc/net/tcp").read_text().splitlines())
            return any(row[1] == own_end and row[5].startswith("02:") for row in sockets)

        await eventually(has_keep_alive_timer)
        caller.close()
        assert await code_of(asking) == "directory_unreachable"


async def test_no_password_from_netrc_is_sent(scripted, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login ann password sesame")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    directory, asked = scripted((200, {"rooms": []}))
    await directory.open_rooms()
    assert asked == [("/api/v1/rooms", None)]


async def test_a_waking_directory_is_waited_for_and_the_wait_is_reported_once(scripted):
    directory, _ = scripted((502, HTML), (429, b""), (200, HTML), (200, {"rooms": []}))
    told = []
    assert await patiently(directory.open_rooms, told.append) == []
    assert [failure.code for failure in told] == ["directory_waking"]


async def test_patience_ends_and_is_not_spent_on_a_refusal(scripted):
    absent = directory_at(f"http://127.0.0.1:{free_port()}")
    assert await code_of(patiently(absent.about, seconds=0.1)) == "directory_unreachable"
    assert await code_of(patiently(absent.about, unreachable_seconds=0)) == "directory_unreachable"
    directory, _ = scripted((404, {"code": "room_not_found", "message": "No."}))
    assert await code_of(patiently(lambda: directory.look_up("K7MQ"), pytest.fail)) == "room_not_found"


async def test_a_feed_skips_unknown_kinds_and_what_a_snapshot_repeats(scripted):
    one, two = ({"event": "chat", "id": text, "from": "Bo", "text": text} for text in ("one", "two"))
    directory, asked = scripted(
        (200, {"events": [{"event": "future"}, one], "cursor": "A", "pause": 0}),
        (200, {"events": [one, two], "cursor": "B", "pause": 0}),
    )
    feed = directory.lobby("token", lambda: "playing")
    assert [(await anext(feed)).text for _ in range(2)] == ["one", "two"]
    path, authorization = asked[1]
    assert path.startswith("/api/v1/lobby/feed?cursor=A&wait=25&state=playing&peer=")
    assert authorization == "Bearer token"


async def test_a_script_that_does_not_match_its_hash_is_refused(scripted):
    release = {
        "publisher": "a",
        "name": "b",
        "version": 1,
        "title": "",
        "description": "",
        "sha256": "0" * 64,
    }
    numbers = {"min_players": 1, "max_players": 1, "size": 1, "published_at": 0}
    directory, asked = scripted((200, {"release": release | numbers, "source": "x"}))
    assert await code_of(directory.download_game("a/?#", "b")) == "bad_directory"
    assert await code_of(directory.download_game("..", "rooms")) == "bad_request"
    assert asked == [("/api/v1/games/a%2F%3F%23/b", None)]


async def test_the_lobby_carries_on_through_a_restart_and_explains_a_wiped_disk(tmp_path):
    with DirectoryProcess(tmp_path) as server:
        directory = directory_at(server.url)
        ada, bo = [(await directory.register(name, PASSWORD)).token for name in ("Ada", "Bo")]
        heard, outages = [], []

        async def listen():
            async for event in directory.lobby(bo, lambda: "idle", outages.append):
                heard.append(event)

        async def send(id):
            await patiently(lambda: directory.chat(ada, contract.ChatRequest(id, "hi")))
            await directory.invite(ada, contract.InvitationRequest(id, "bo", "ticket", "K7MQ", "go", 120))

        listening = asyncio.create_task(listen())
        await eventually(lambda: heard)
        await send("before")
        server.kill()
        await eventually(lambda: outages)
        await asyncio.gather(asyncio.to_thread(server.start), send("before"))
        await send("after")
        await eventually(lambda: len(heard) >= 5)
        assert [(type(event).__name__, event.id) for event in heard[1:]] == [
            ("ChatNotice", "before"),
            ("InvitationNotice", "before"),
            ("ChatNotice", "after"),
            ("InvitationNotice", "after"),
        ]
        assert [bool(outage) for outage in outages] == [True, False]

        server.wipe()
        await asyncio.to_thread(server.start)
        assert await code_of(listening) == "not_logged_in"


async def test_a_paused_room_outlasts_a_restart_of_the_directory_and_resumes_under_its_key(tmp_path):
    key, announcement = "key-of-the-rooms-host", contract.Announcement(fingerprint="f" * 64)
    with DirectoryProcess(tmp_path) as server:
        directory = directory_at(server.url)
        await directory.announce("K7MQ", key, announcement)
        await directory.pause_room("K7MQ", key)
        await asyncio.to_thread(server.restart)
        phones = await asyncio.gather(*(directory.look_up("K7MQ") for _ in range(30)))
        assert phones == [contract.Listing([], public=False, paused=True)] * 30
        assert await code_of(directory.announce("K7MQ", key[::-1], announcement)) == "locator_taken"
        await directory.announce("K7MQ", key, announcement)
        assert await directory.look_up("K7MQ") == contract.Listing(
            [contract.Slot(fingerprint="f" * 64)], False
        )


def test_the_client_can_be_imported_where_there_is_no_http_library():
    program = "import sys, peer.directory; print(*{'requests', 'flask', 'sqlalchemy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []


@pytest.mark.parametrize(
    ("typed", "url", "exposed"),
    [
        (" Lobby.Example.org/ ", "https://lobby.example.org", False),
        ("HTTPS://lobby.example.org:443/games/", "https://lobby.example.org/games", False),
        ("http://lobby.example.org:80", "http://lobby.example.org", True),
        ("http://100.64.0.1", "http://100.64.0.1", True),
        ("192.168.1.4:8000", "http://192.168.1.4:8000", False),
        ("localhost:8000", "http://localhost:8000", False),
        ("[::1]:8000", "http://[::1]:8000", False),
        ("http://134744072", "http://134744072", True),
        ("pi.local", "http://pi.local", False),
    ],
)
def test_a_url_has_one_spelling(typed, url, exposed):
    assert (normalise_url(typed), is_exposed(url)) == (url, exposed)


@pytest.mark.parametrize(
    "typed",
    ["", "ftp://x", "http://", "http://a:b@x", "http://x:99999", "http://[", "a b", "x/j/K7MQ#4XPD", "a..b"],
)
def test_what_is_not_a_url_is_refused(typed):
    with pytest.raises(Failure, match="not a directory's URL"):
        normalise_url(typed)


@given(st.text("htps:/[]@.-_%1aZé?# \n"))
def test_normalising_is_refused_or_final(typed):
    try:
        url = normalise_url(typed)
    except Failure:
        return
    assert normalise_url(url) == url


class Unplugged:
    def __init__(self):
        self.sent = []

    async def send(self, request):
        self.sent.append(request)
        raise ConnectionError("does not answer.")


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("http://lobby.example.org", "insecure_directory"),
        ("https://lobby.example.org", "directory_unreachable"),
        ("http://192.168.1.4:8000", "directory_unreachable"),
    ],
)
async def test_no_password_or_login_leaves_the_local_network_without_tls(url, code):
    directory = Directory(url, http := Unplugged())
    for call in (
        directory.register("ann", "open sesame"),
        directory.log_in("ann", "open sesame"),
        directory.change_password("token", "open sesame", "swordfish"),
        directory.delete_account("token", "open sesame"),
        directory.who("token"),
        directory.withdraw_game("token", "ann", "coin"),
    ):
        with pytest.raises(Failure) as raised:
            await call
        assert raised.value.code == code
    assert len(http.sent) == (0 if code == "insecure_directory" else 6)
    with pytest.raises(Failure, match="does not answer"):
        await directory.close_room("K7MQ", "key")


async def test_no_password_goes_in_the_clear_through_a_proxy_that_is_far_away(monkeypatch):
    monkeypatch.setattr("peer.directory.http.proxy_for", lambda url: _parse("proxy.example.org:3128", "http"))
    monkeypatch.setattr("peer.directory.http._Adapter.send", lambda *_, **__: pytest.fail("It was sent."))
    with pytest.raises(Failure, match="Name the directory in NO_PROXY"):
        await Directory("http://127.0.0.1:8000", RequestsClient()).log_in("ann", "open sesame")


def test_a_login_that_was_saved_for_an_exposed_directory_is_left_unused(tmp_path):
    home, url = Home(tmp_path, tmp_path), "http://lobby.example.org"
    home.save_login(SavedLogin(url, "ann", "token"))
    account = Account(home, Directory(url, Unplugged()), None, print)
    assert (account.token(), account.profile.logged_in) == (None, False)
    with pytest.raises(Failure, match="has no HTTPS"):
        account.require_token()
