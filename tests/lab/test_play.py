"""Whole matches between homes, and what an eavesdropper sees of them."""

import signal
import subprocess
import sys

from tests.lab.lab import DIRECTORY
from tests.peers import GAMES
from tests.support import require_program, wait_until

HOST_WINS = ["a1", "a2", "b1", "b2", "c1"]


def play(host, guest, moves):
    for turn, move in moves:
        (host, guest)[turn % 2].answer(move)


def test_two_homes_finish_a_game_though_the_directory_dies_and_leave_no_mapping(build):
    lab = build("a1", "c2")
    directory = lab.directory()
    host = lab.host("a1")
    guest = lab.peer("c2", "join", host.link)
    guest.expect("joined", path="direct")
    guest.send("chat", text="good luck")
    host.expect("chat", text="good luck")
    host.send("start")
    moves = list(enumerate(HOST_WINS))
    play(host, guest, moves[:2])
    directory.kill()
    play(host, guest, moves[2:])
    assert [each.expect("over")["winners"] for each in (host, guest)] == [["a1"], ["a1"]]

    assert guest.finish() == 0 and len(lab.forwarded("a1")) == 1
    host.signal(signal.SIGINT)
    assert host.wait() == 0
    assert lab.forwarded("a1") == []


def test_housemates_finish_a_game_with_no_directory_and_no_setting(build):
    lab = build("f1")
    host = lab.peer("f1", "host")
    guest = lab.peer("f1-2", "join", host.expect("hosting")["code"])
    assert guest.expect("joined")["path"] == "lan"
    guest.send("chat", text="good luck")
    host.expect("chat", text="good luck")
    host.send("start")
    play(host, guest, enumerate(HOST_WINS))
    assert [each.expect("over")["winners"] for each in (host, guest)] == [["f1"], ["f1"]]


def test_a_class_of_31_joins_one_room_on_a_lan_typos_and_all(build):
    lab = build("f1")
    # A real host does not share its CPU with the whole class.
    program = "nice", "-n", "-10", sys.executable, "-m", "peer"
    host = lab.peer("f1", "host", GAMES / "counting.py", "--lan", program=program)
    code = host.expect("hosting")["code"]
    typo = code[:-1] + ("B" if code[-1] != "B" else "C")
    careless = [lab.peer("f1-2", "join", typo, name=f"careless{n}") for n in range(4)]
    pupils = [lab.peer("f1-2", "join", code.lower(), name=f"pupil{n}") for n in range(31)]
    assert [each.expect("error")["code"] for each in careless] == ["wrong_code"] * 4
    assert [each.expect("joined")["path"] for each in pupils] == ["lan"] * 31
    host.send("chat", text="good morning")
    for pupil in pupils:
        pupil.expect("chat", text="good morning")


def test_ctrl_c_ends_host_and_guest_though_router_and_directory_are_frozen(build):
    lab = build("a1", "b2")
    lab.directory()
    host = lab.host("a1")
    guest = lab.peer("b2", "join", host.link)
    guest.expect("joined")
    lab.freeze("a1-r", "srv")
    late = lab.peer("a1", "host", "--directory", DIRECTORY, name="late")
    late.expect("hosting")
    for peer in (late, guest, host):
        peer.signal(signal.SIGINT)
        assert peer.process.wait(8) == 0  # One request to either would take longer to give up.


def test_a_capture_holds_neither_chat_nor_names_nor_the_secret(build):
    tcpdump = require_program("tcpdump")
    lab = build("f1", "b2", "h3")
    capture = lab.folder / "capture"
    # Together, these two see the host's LAN, its calls, and all that reaches the directory, in plain HTTP.
    for node in ("f1", "srv"):
        options = "--immediate-mode", "-U", "-Z", "root", "-i", "any", "-w", f"{capture}.{node}"
        sniffer = lab.start(node, tcpdump, *options, stderr=subprocess.PIPE, text=True)
        assert any("listening on" in line for line in sniffer.stderr)
    lab.directory()
    host = lab.host("f1", name="Hildegard")
    locator, secret = host.link.split("/")[-1].split("#")
    for node, path in [("f1-2", "lan"), ("b2", "direct"), ("h3", "relay")]:
        guest = lab.peer(node, "join", host.link, "--watch", name=f"Guest-from-{node}")
        guest.expect("joined", path=path)
        guest.send("chat", text="for our eyes only")
        guest.expect("chat", text="for our eyes only")
        assert guest.finish() == 0
    host.finish()

    def captured():
        return b"".join(file.read_bytes() for file in lab.folder.glob("capture.*"))

    wait_until(lambda: captured().count(f"DELETE /api/v1/rooms/{locator}".encode()) >= 2)
    assert f"name={locator}".encode() in captured() and b"Upgrade: websocket" in captured()
    for private in [secret, "our eyes", "Hildegard", "Guest-from", "tictactoe"]:
        assert private.encode() not in captured()
