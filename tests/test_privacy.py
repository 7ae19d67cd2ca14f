"""What docs/security.md says each party is sent, checked in the bytes that real peers send and store."""

import json
import re
import socket
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from noise.connection import NoiseConnection
from websockets.sync.client import connect

from peer.native import NativeCipher
from peer.protocol import messages
from peer.protocol.claims import unlock_value
from peer.room.sealing import SealedCopy
from tests.browser.phone import Phone
from tests.client import Client
from tests.directories import DirectoryProcess
from tests.lab.conftest import build  # noqa: F401
from tests.peers import run_peer
from tests.support import require, require_program, wait_until
from tests.web.https import browser_in

SCRIPT = '''
"""Hands, sealed answers and a team's chat. Its secrets are made as it runs, so the script holds none."""

TITLE = "Skulduggery"
PLAYERS = 2, 8
OPTIONS = {"password": ""}


def play(table):  # a line of the source
    table.chat(table.players[:2])
    for player in table.players:
        table.show(f"the hand of {player}", to=player)
    table.ask_all("Your bid?")
    table.say("The bids are in.")
    table.ask(table.players[0], "Had enough?")
'''
TAPPED_PEER = """
import os
from peer.cli import main
from peer.net.connection import Connection

tap, deliver = open(os.environ["TAP"], "ab", buffering=0), Connection._deliver
Connection._deliver = lambda self, line: (tap.write(line + b"\\n"), deliver(self, line))
main()
"""
"""The real program, which also keeps each line that it is sent, as an heir who wanted to cheat would."""
TAPPED_PAGE = """
const { decode } = TextDecoder.prototype;
window.heard = "";
TextDecoder.prototype.decode = function (...given) {
  const text = decode.apply(this, given);
  heard += text;
  return text;
};
"""


@pytest.fixture
def game(tmp_path):
    require(sys.platform == "linux", "the peers use several loopback addresses, and /proc is read")
    path = tmp_path / "skulduggery.py"
    path.write_text(SCRIPT)
    return path


class PageClient(Client):
    """Joins as a phone does, by Noise on a WebSocket to the host's own page, which sends whole messages."""

    def __init__(self, websocket, code):
        def put(message):
            websocket.send(len(message).to_bytes(2) + message)

        def get():
            return websocket.recv(timeout=30)[2:]

        noise = NoiseConnection.from_name(b"Noise_NX_25519_ChaChaPoly_SHA256")
        noise.set_as_initiator()
        noise.set_prologue("peerlobby 2")
        noise.start_handshake()
        state = noise.noise_protocol.handshake_state
        put(noise.write_message())
        noise.read_message(get())
        self.sock = SimpleNamespace(
            sendall=lambda data: put(noise.encrypt(data)), recv=lambda _size: noise.decrypt(get())
        )
        self.prove(code, state.rs.public_bytes)


class Wiretap:
    """A second address for a directory, which keeps every byte that passes either way."""

    def __init__(self, directory):
        self._directory = directory
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._streams = []

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    @property
    def heard(self):
        return b"\n".join(self._streams)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                far = socket.create_connection(("127.0.0.1", self._directory.port))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, sink):
        self._streams.append(stream := bytearray())
        with source, suppress(OSError):
            while data := source.recv(65536):
                stream += data
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


def found(data, *texts):
    """Those that stand as whole words, since half a code may turn up inside a token by chance."""
    return [text for text in texts if re.search(rb"(?<![^\W_])%s(?![^\W_])" % re.escape(text.encode()), data)]


def seated(client, name, **greeting):
    client.send(action="enter", name=name, **greeting)
    client.token = client.until("seated")["token"]
    return client


def bid(client, name):
    """Answers if it is asked, and listens until everyone has."""
    while (event := client.until("ask", "say"))["event"] == "ask":
        client.send(action="answer", value=f"the bid of {name}", id=event["id"])


def stored(home, pattern):
    [path] = home.glob(pattern)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    return json.loads(path.read_text().splitlines()[0])


def files_in(folder):
    return b"\n".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def remote_ports(pid):
    """Of each of a process's sockets. One that listens, or is not connected, gives 0."""
    own = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            own.add(str(descriptor.readlink()))
    tables = [path for name in ("tcp", "tcp6", "udp", "udp6") if (path := Path("/proc/net", name)).exists()]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return {int(row[2].partition(":")[2], 16) for row in rows if f"socket:[{row[9]}]" in own}


def datagrams(sock):
    received = []
    with suppress(BlockingIOError):
        while True:
            received.append(sock.recv(2048, socket.MSG_DONTWAIT))
    return received


def test_each_member_is_sent_its_own_part_and_only_its_owner_can_read_what_is_saved(peer, game):
    ann = peer("ann", "host", game, "--set", "password=swordfish")
    hosting = ann.expect("hosting", lambda hosting: hosting["lan_link"])
    code, [address] = hosting["code"], ann.expect("reach")["addresses"]
    bob = peer("bob", "join", code, "--at", address, env={"PEER_INTERFACE": "127.0.0.2"})
    ann.expect("room", heir="bob")
    locator, secret = code.split("-")
    page = urlsplit(hosting["lan_link"]).netloc
    with (
        connect(f"ws://{page}/socket", origin=f"http://{page}", proxy=None) as phone,
        ThreadPoolExecutor(3) as pool,
    ):
        cat = seated(Client(address, code), "cat")
        dan = seated(PageClient(phone, code), "dan")
        eve = seated(Client(address, code), "eve", watch=True)
        eve.send(action="ready", key="0" * 64, sandbox=True, address={"hosts": ["127.0.0.5"], "port": 40123})
        clients = {"cat": cat, "dan": dan, "eve": eve}
        bidding = pool.map(bid, clients.values(), clients)
        ann.send("start")
        bob.answer("the bid of bob")
        bob.send("chat", text="between us")
        ann.expect("chat", private=True)
        ann.answer("the bid of ann")
        list(bidding)

    seed = stored(ann.home, "seats/*.room")["state"]["match"]["log"]["seed"]
    tokens = [stored(each.home, "seats/*.json")["token"] for each in (ann, bob)]
    tokens += [client.token for client in clients.values()]
    parts = [f"the {part} of {name}" for name in ("ann", "bob", "cat", "dan") for part in ("hand", "bid")]
    secrets = (
        *tokens,
        *parts,
        seed,
        "swordfish",
        "between us",
        "a line of the source",
        "127.0.0.2",
        "127.0.0.5",
    )
    assert {name: found(client.heard, *secrets) for name, client in clients.items()} == {
        "cat": [cat.token, "the hand of cat", "a line of the source", "127.0.0.2"],
        "dan": [dan.token, "the hand of dan", "127.0.0.2"],
        "eve": [eve.token, "a line of the source", "127.0.0.2"],
    }

    ann.answer("yes")
    bob.expect("over")
    assert bob.finish() == 0
    # The watcher is now the only one who offers to take over.
    assert ann.expect("room", players=["ann", "cat", "dan"])["heir"] is None
    assert ann.finish() == 0
    for home in (ann.home, bob.home):
        assert found(files_in(home), locator, secret, *tokens, seed, "swordfish", "between us") == []


def opens_a_copy(heard, values):
    """Whether any of these is a seat's token or unlock value, for any copy that was sent."""
    copies = [each for each in map(messages.from_host, heard.splitlines()) if isinstance(each, messages.Copy)]
    return any(
        SealedCopy(copy).unlock(NativeCipher(), seat, unlock)
        for copy in copies
        for seat in copy.wrapped_keys
        for value in values
        for unlock in (value, unlock_value(value, copy.naming))
    )


@pytest.mark.timeout(300)
def test_neither_a_real_heir_nor_a_real_phone_nor_the_wifi_is_sent_a_secret(build, game):  # noqa: F811
    lab = build("f1", "b1")
    capture, tap = lab.folder / "capture", lab.folder / "tap"
    options = "--immediate-mode", "-U", "-Z", "root", "-i", "any", "-w", capture
    sniffer = lab.start("f1-2", require_program("tcpdump"), *options, stderr=subprocess.PIPE, text=True)
    assert any("listening on" in line for line in sniffer.stderr)
    lab.directory()
    host = lab.host("f1", game, "--set", "password=swordfish", name="Hildegard")
    hosting = host.all("hosting")[-1]
    with browser_in(lab, "f1-2") as browser, Phone(browser) as phone:
        phone.page.add_init_script(TAPPED_PAGE)
        phone.join(hosting["lan_link"], "Gudrun")
        tapped = {"program": (sys.executable, "-c", TAPPED_PEER), "env": {"TAP": str(tap)}}
        heir = lab.peer("b1", "join", host.link, name="Wanda", **tapped)
        host.expect("room", heir="Wanda")
        host.send("start")
        phone.type("Your answer", "the bid of Gudrun")
        phone.type("Chat", "between us")
        host.expect("chat", private=True)
        host.answer("the bid of Hildegard")
        heir.answer("the bid of Wanda")
        phone.sees("The bids are in.")
        heir.expect("say")

        # The heir turns its own Wi-Fi off, and so takes over, but nobody has lost the host.
        lab.cut("b1")
        heir.expect("room", host="Wanda")
        heirs_disk = files_in(heir.home)
        lab.mend("b1")
        heir.expect("room", host="Hildegard")
        host.expect("room", players=["Hildegard", "Gudrun", "Wanda"], away=[])
        phone_heard = phone.page.evaluate("heard").encode()

    state = stored(host.home, "seats/*.room")["state"]
    tokens = {seat["name"]: seat["token"] for seat in state["seats"]}
    parts = [f"the {part} of {name}" for name in tokens for part in ("hand", "bid")]
    secrets = *tokens.values(), *parts, state["match"]["log"]["seed"], "swordfish", "between us"
    heir_heard, heirs_output = tap.read_bytes(), json.dumps(heir.events).encode()
    assert found(phone_heard, *secrets) == [tokens["Gudrun"], "the hand of Gudrun", "between us"]
    assert found(heir_heard + heirs_output + heirs_disk, *secrets) == [tokens["Wanda"], "the hand of Wanda"]
    all_that_it_has = set(re.findall(r'"([\w-]{16,64})"', (heir_heard + heirs_disk).decode(errors="replace")))
    assert not opens_a_copy(heir_heard, all_that_it_has) and opens_a_copy(heir_heard, [tokens["Gudrun"]])

    locator, secret = hosting["code"].split("-")
    wait_until(lambda: b"GET /socket" in capture.read_bytes())
    on_the_wifi = found(capture.read_bytes(), locator, secret, *tokens, *secrets, "The bids are in")
    assert on_the_wifi == [locator]


def test_the_directory_and_its_stun_server_learn_nothing_of_a_private_room(peer, game, tmp_path):
    stun = socket.socket(type=socket.SOCK_DGRAM)
    stun.bind(("127.0.0.1", 0))
    env = {"MATCHMAKER_STUN": "{}:{}".format(*stun.getsockname())}
    with stun, DirectoryProcess(tmp_path / "directory", env) as directory, Wiretap(directory) as tap:
        host = peer("Hildegard", "host", game, "--set", "password=swordfish", "--directory", tap.url)
        # To this guest, the tap is a stranger's directory that a link names.
        guest = peer("Gudrun", "lobby", "--directory", directory.url, "--relay-only")
        guest.send("register", name="Gudrun", password="open sesame")
        guest.send("lobby_chat", text="anyone about")
        guest.expect("lobby_chat")
        assert remote_ports(guest.process.pid) == {directory.port}
        hosting = host.expect("hosting")
        guest.send("join", code=hosting["link"])
        guest.expect("joined", path="relay")
        host.expect("room", heir="Gudrun")
        host.send("start")
        guest.answer("a sealed bid")
        guest.send("chat", text="between us")
        host.expect("chat")

        # An heir under --relay-only neither listens nor dials, and names no address to the others.
        assert remote_ports(guest.process.pid) == {directory.port, tap.port}
        watcher = seated(Client(host.all("reach")[0]["addresses"][0], hosting["code"]), "Wanda", watch=True)
        watcher.until("done")
        assert b'"heir":"Gudrun"' in watcher.heard and b'"hosts":["' not in watcher.heard

        locator, secret = hosting["code"].split("-")
        login = stored(guest.home, "logins/*.json")["token"]
        seat = stored(guest.home, "seats/*.json")["token"]
        names = "Hildegard", "Wanda", "Skulduggery", "skulduggery"
        room = secret, seat, *names, "swordfish", "a line of the source", "a sealed bid", "between us"
        assert found(tap.heard, locator, "websocket", "Gudrun", login, *room) == [locator, "websocket"]
        kept = files_in(directory.instance)
        assert b"anyone about" in kept and found(kept, login, "open sesame", *room[1:]) == []
        logged = found(
            directory.log().encode(), "Gudrun", locator, login, "open sesame", "anyone about", *room
        )
        assert logged == ["Gudrun"]

        run_peer(tmp_path / "shy", "doctor", "--directory", directory.url, "--relay-only")
        assert datagrams(stun) == []
        run_peer(tmp_path / "bold", "doctor", "--directory", directory.url)
        # A binding request with no attributes: its type, a length of zero, the cookie, and a random id.
        assert {(each[:4], len(each)) for each in datagrams(stun)} == {(b"\0\1\0\0", 20)}
