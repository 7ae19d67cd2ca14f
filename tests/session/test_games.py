"""Games in real rooms: published ones, hidden hands, and many matches."""

import json
import re

from bench.rig import footprint
from tests.client import Client
from tests.directories import DirectoryProcess
from tests.peers import GAMES, run_peer

CARD = re.compile(r"\b(?:\d+|[JQKA])[♣♦♥♠]")


def test_a_published_game_reaches_a_guest_who_never_had_it(peer, tmp_path):
    game = tmp_path / "dice.py"
    with DirectoryProcess(tmp_path / "directory") as directory:
        at = "--directory", directory.url
        run_peer(tmp_path / "ann", "register", "ann", "--password-stdin", *at, input="long enough")
        for version in (1, 2):
            game.write_text(
                f"def play(table):\n    table.ask(table.players[1], 'Version {version}?', 'yn')\n"
            )
            assert run_peer(tmp_path / "ann", "games", "publish", game, *at).returncode == 0
        directory.restart()
        bob = peer("bob", "host", "ann/dice", *at)
        cat = peer("cat", "join", bob.expect("hosting")["link"])
        cat.expect("room", game="ann/dice@2")
        bob.send("start")
        cat.expect("ask", prompt="Version 2?")
        bob.send("quit_game")
        bob.send("set_game", game="ann/dice@1")
        bob.send("start")
        cat.expect("ask", prompt="Version 1?")


def test_no_byte_to_a_watcher_or_another_player_shows_a_hand_or_the_seed(peer):
    code, ann, bob = peer.room("crazy_eights", "ann", "bob")
    [address] = ann.expect("reach")["addresses"]
    player, watcher = Client(address, code), Client(address, code)
    for client, name in ((player, "cat"), (watcher, "eve")):
        client.send(action="enter", name=name, watch=client is watcher)
        client.until("seated")
    ann.send("start")
    for member in (ann, bob):
        member.answer("draw")
    player.send(action="answer", value="draw", id=player.until("ask")["id"])
    ann.expect("ask")
    [journal] = (ann.home / "seats").glob("*.room")
    seed = json.loads(journal.read_text().splitlines()[0])["state"]["match"]["log"]["seed"]
    hands = {
        card
        for each in (ann, bob)
        for card in CARD.findall(each.all("show")[-1]["text"].partition("hand")[2])
    }
    assert len(hands) == 12
    ann.send("chat", text="that was all")
    for client in (player, watcher):
        client.until("chat")
        assert not hands & set(CARD.findall(client.heard.decode()))
        assert seed.encode() not in client.heard
    assert len(set(CARD.findall(watcher.heard.decode()))) == 1


def test_match_after_match_leaves_no_process_thread_or_file_behind(peer):
    _, ann, bob = peer.room(GAMES / "counting.py", "ann", "bob")

    def after(matches):
        for _ in range(matches):
            ann.send("start")
            ann.answer("stop")
            bob.expect("over")
        return {kind: count for kind, count in footprint(ann.process.pid).items() if kind != "MB"}

    early, late = after(10), after(100)
    assert all(late[kind] <= early[kind] for kind in early), (early, late)
