"""Peers, homes and directories of version 1.0, with today's, in both directions."""

import pytest

from tests.directories import DirectoryProcess
from tests.peers import GAMES
from tests.release import install_release

COUNTING = GAMES / "counting.py"

pytestmark = pytest.mark.timeout(300)  # The first to run builds the release's sandbox.


@pytest.fixture(scope="module")
def release():
    return install_release()


@pytest.mark.parametrize("old", ["host and directory", "guests"])
def test_a_match_goes_through_a_takeover_each_way(peer, tmp_path, release, old):
    hosts, guests = (None, release) if old == "guests" else (release, None)
    with DirectoryProcess(tmp_path / "directory", env=hosts) as directory:
        options = "--directory", directory.url, "--relay-only"
        ann = peer("ann", "host", "tictactoe", *options, env=hosts)
        hosting = ann.expect("hosting")
        assert ("lan_link" in hosting) == (old == "guests")
        ann.expect("reach", relay=True)
        code = hosting["code"]
        bob = peer("bob", "join", code, *options, env=guests)
        ann.expect("room", heir="bob")
        ann.send("start")
        ann.answer("a1")
        bob.answer("a2")
        ann.expect("ask")
        ann.kill()

        bob.expect("hosting", code=code)
        ann = peer("ann", "join", code, *options, env=hosts)
        ann.answer("b1")
        bob.answer("b2")
        asked = ann.expect("ask")
        bob.expect("room", heir="ann", waiting_for=["ann"])
        bob.kill()

        ann.expect("hosting", code=code)
        bob = peer("bob", "join", code, *options, env=guests)
        ann.send("answer", value="c1", id=asked["id"])
        for player in (ann, bob):
            player.expect("over", winners=["ann"])
        assert bob.all("show")[-1]["grid"][0] == ["X", "X", "X"]


def test_each_resumes_the_others_saved_match(peer, release):
    ann = peer("ann", "host", COUNTING, env=release)
    ann.send("start")
    ann.answer(1)
    for total, environment in ((1, None), (3, release), (5, None)):
        ann.expect("show", text=f"total {total}")
        ann.kill()
        ann = peer("ann", "host", "--resume", env=environment)
        ann.answer(2)
    ann.expect("show", text="total 7")


def test_an_old_guest_is_shown_the_nearest_thing_and_is_never_the_heir_of_a_new_game(peer, release):
    ann = peer("ann", "host", GAMES / "showcase.py", "--set", "word=plum")
    bob = peer("bob", "join", ann.expect("hosting")["code"], env=release)
    ann.expect("room", players=["ann", "bob"])
    ann.send("start")
    asked = bob.expect("ask")
    assert (asked["prompt"], "choices" in asked) == ("Where? (or type: pass) (60 s)", False)
    bob.send("answer", value="a1")
    bob.expect("say", text="fleet\n  a b\n1 x .")
    bob.expect("say", text="bob chose (0, 0)")
    bob.expect("say", text="Scores: ann 0, bob 1")
    bob.expect("over", winners=["bob"])
    assert {room["heir"] for room in ann.all("room")} == {None}
    ann.send("give_host", user="bob")
    ann.expect("error", code="bad_target")
