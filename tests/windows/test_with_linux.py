"""Windows and Linux in one room, on default options. `make test-windows` gives this a network of its own."""

import os
from pathlib import Path

import pytest

from tests.lab.conftest import build  # noqa: F401
from tests.lab.lab import DIRECTORY
from tests.peers import GAMES

pytestmark = [
    pytest.mark.skipif("WINE_LAN" not in os.environ, reason="run by `make test-windows`"),
    pytest.mark.timeout(600),
]

WINE = Path(__file__).parents[2] / "tools/wine"
# Wine starts slowly, and the Windows peer builds its sandbox as on a new machine.
PATIENCE = 120


@pytest.fixture
def start(peer, tmp_path):
    def start(name, *arguments):
        if name != "windows":
            return peer(name, *arguments, env={"PEER_INTERFACE": None})
        folders = {"PEER_HOME": f"Z:{tmp_path}/Zoë Łuk", "PEER_CACHE": f"Z:{tmp_path}/Zoë Łuk/cache"}
        return peer(name, *arguments, env={"PEER_INTERFACE": None, **folders}, program=(WINE, "peer"))

    return start


@pytest.mark.parametrize(("first", "second"), [("windows", "linux"), ("linux", "windows")])
def test_each_joins_plays_and_takes_over_from_the_other(start, first, second):
    host = start(first, "host", GAMES / "counting.py")
    code = host.expect("hosting", timeout=PATIENCE)["code"]
    heir = start(second, "join", code)
    heir.expect("room", heir=second, timeout=PATIENCE)
    if second == "windows":  # Until then, the room would prefer a guest whose sandbox is built.
        heir.expect("status", kind="sandbox", message="The sandbox is ready.", timeout=PATIENCE)
    guest = start("guest", "join", code)
    guest.expect("joined")
    heir.send("chat", text="Zażółć 你好")
    host.expect("chat", text="Zażółć 你好")

    host.send("start")
    host.send("answer", value=3, id=host.expect("ask", timeout=PATIENCE)["id"])
    asked = heir.expect("ask")
    host.kill()

    heir.expect("hosting", code=code, timeout=PATIENCE)
    guest.expect("room", host=second, away=[first])
    assert heir.expect("ask", timeout=PATIENCE) == asked
    heir.send("answer", value=2)
    guest.answer(1)
    returned = start(first, "join", code)
    returned.expect("show", text="total 6", timeout=PATIENCE)
    returned.answer("stop")
    for player in (returned, heir, guest):
        player.expect("over", winners=[first])
    assert [player.finish() for player in (guest, returned, heir)] == [0, 0, 0]


@pytest.mark.parametrize("windows_is", ["host", "guest"])
def test_they_punch_through_two_routers_and_leave_the_relay(build, tmp_path, windows_is):  # noqa: F811
    lab = build("b1", "b2")
    lab.directory(stun=True)
    # With these routers, the path is found only if the host's first packet dies on the way.
    lab.accept_unsolicited("b1", "b2")
    folders = {"PEER_HOME": f"Z:{tmp_path}/windows", "PEER_CACHE": f"Z:{tmp_path}/cache"}
    options = {"host": {}, "guest": {}, windows_is: {"env": folders, "program": (WINE, "peer-in-lab")}}
    host = lab.peer("b1", "host", GAMES / "counting.py", "--directory", DIRECTORY, **options["host"])
    link = host.expect("hosting", timeout=PATIENCE)["link"]
    host.expect("reach", directory=True, timeout=PATIENCE)
    guest = lab.peer("b2", "join", link, **options["guest"])
    assert [guest.expect("joined", timeout=PATIENCE)["path"] for _ in range(2)] == ["relay", "direct"]
    for writer, reader in (host, guest), (guest, host):
        writer.send("chat", text=f"from {writer.home.name}")
        reader.expect("chat", text=f"from {writer.home.name}")
    assert [guest.finish(), host.finish()] == [0, 0]
