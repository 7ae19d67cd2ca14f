"""Real games, unmodified, through a share between homes with no UPnP."""

import subprocess
from pathlib import Path

from tests.directories import ROOT
from tests.support import require, require_program, wait_until

PIONEERS_SERVER, PIONEERS_PLAYER = Path("/usr/games/pioneers-server-console"), Path("/usr/games/pioneersai")
GUESTS = {"b2": "direct", "c3": "relay"}


def test_godot_and_pioneers_play_by_a_punched_path_and_by_the_relay(build):
    require(PIONEERS_SERVER.exists(), "pioneers-console is not installed")
    godot = require_program("godot4"), "--headless", "--path", ROOT / "examples/godot", "--"
    lab = build("b1", *GUESTS)

    def start(home, *command):
        plainly = "env", f"HOME={lab.folder}", "LC_ALL=C", require_program("stdbuf"), "-oL"
        return lab.start(
            home, *plainly, *command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )

    def output(game):
        return game.communicate(timeout=60)[0]

    lab.directory(stun=True)
    godot_server = start("b1", *godot, "--serve=6000", "--bind=127.0.0.1")
    start("b1", PIONEERS_SERVER, "--players=2", "--points=3", "--auto-quit")
    host = lab.host("b1", "--share", "6000/udp", "--share", "5556/tcp")
    guests = {home: lab.peer(home, "join", host.link, "--same-ports") for home in GUESTS}
    for home, guest in guests.items():
        addresses = [share["address"] for share in guest.expect("shares")["shares"]]
        assert addresses == ["127.0.0.1:6000", "127.0.0.1:5556"]
        guest.expect("joined", path=GUESTS[home])

    assert "Serving on port 6000\n" in godot_server.stdout
    for game in [start(home, *godot, "--connect=127.0.0.1:6000") for home in GUESTS]:
        assert output(game).endswith("The host says: Welcome\n")

    wait_until(lambda: lab.run("b1", "ss -Hltn sport 5556"))
    players = [
        start(home, PIONEERS_PLAYER, "--server=127.0.0.1", f"--name={home}", "--time=0") for home in GUESTS
    ]
    for player in players:
        assert "has won the game" in output(player)
    host.expect("shares", users=GUESTS)
    assert "share_relayed" in [status["kind"] for status in guests["c3"].all("status")]
