"""Accounts, presence, public rooms, invitations and lobby chat, as real processes."""

import json
import secrets

import pytest

from tests.directories import DirectoryProcess
from tests.peers import GAMES, run_peer
from tests.session.test_rooms import play_tictactoe

PASSWORD = "correct horse"


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    with DirectoryProcess(tmp_path_factory.mktemp("directory")) as started:
        yield started


@pytest.fixture
def own_directory(tmp_path):
    """For a test that kills it."""
    with DirectoryProcess(tmp_path / "directory") as started:
        yield started


def named(*names):
    """Tests that run side by side share one LAN."""
    return [f"{name}{secrets.token_hex(2)}" for name in names]


def registered(peer, directory, *names):
    players = [peer(name, "lobby", "--directory", directory.url) for name in names]
    for name, player in zip(names, players, strict=True):
        player.send("register", name=name, password=PASSWORD)
        player.expect(
            "lobby",
            lambda lobby, name=name: {"name": name, "state": "idle", "verified": True} in lobby["users"],
        )
    return players


def notices(player, kind):
    return [notice["user"] for notice in player.all("notice") if notice["kind"] == kind]


def test_three_new_users_meet_and_play_through_a_restart_of_the_directory(peer, own_directory):
    directory = own_directory
    a, b, c = named("ann", "bob", "cat")
    ann, bob, cat = registered(peer, directory, a, b, c)
    ann.expect("notice", kind="online", user=c)
    bob.send("lobby_chat", text="before")
    ann.send("invite", user=c)
    first = cat.expect("invitation", game="tictactoe", verified=True, **{"from": a})
    ann.expect("room", invited=[c])

    directory.kill()
    bob.send("lobby_chat", text="during")
    ann.send("invite", user=b.upper())
    bob.expect("status", kind="directory")
    directory.start()

    second = bob.expect("invitation")
    cat.send("decline", id=first["id"])
    ann.expect("invitation_ended", reason="declined", user=c)
    bob.send("accept", id=second["id"])
    ann.expect("room", players=[a, b], invited=[])
    ann.send("start")
    play_tictactoe(ann, bob)
    bob.expect("over", winners=[a])
    cat.expect("lobby", lambda lobby: {"name": b, "state": "in_room", "verified": True} in lobby["users"])
    for player in (ann, bob):
        player.expect("lobby_chat", text="during")
        player.send("leave")
        player.expect("left")
        player.send("logout")
    cat.expect("notice", lambda _: sorted(notices(cat, "offline")) == [a, b])

    assert notices(ann, "online") == [b, c]
    for player in (ann, bob, cat):
        assert [line["text"] for line in player.all("lobby_chat")] == ["before", "during"]
        assert len(player.all("invitation")) == (player is not ann)
        assert not player.all("error")
        assert player.finish() == 0


def test_an_invitation_that_cannot_be_used_says_why_and_leaves_the_others(peer, directory):
    a, b, c = named("ann", "bob", "cat")
    ann, bob, cat = registered(peer, directory, a, b, c)
    ann.send("invite", user="nobody")
    ann.expect("error", code="user_unknown", action="invite")
    ann.expect("left")
    for host in (ann, bob):
        host.send("invite", user=c)
        cat.expect("invitation")
    cat.expect("lobby", lambda lobby: {"name": b, "state": "in_room", "verified": True} in lobby["users"])
    ann.send("invite", user=b)
    ann.expect("error", code="user_busy")
    ann.send("add_bot")
    ann.expect("room", bots=["Bot"])
    cat.send("accept", id=a)
    cat.expect("error", code="room_full", action="accept")
    cat.expect("invitation_ended", reason="full")
    bob.send("leave")
    bob.expect("left")
    cat.send("accept")
    cat.expect("invitation_ended", reason="closed")
    assert cat.finish() == 0
    bob.send("invite", user=c)
    bob.expect("error", code="user_offline")


def test_muting_silences_chat_and_invitations_and_is_remembered(peer, directory):
    a, b = named("ann", "bob")
    ann, bob = registered(peer, directory, a, b)
    bob.send("mute", user=a.upper())
    assert bob.finish() == 0
    bob = peer(b, "lobby", "--directory", directory.url)
    bob.expect("lobby")
    ann.send("lobby_chat", text="spam")
    ann.send("invite", user=b)
    ann.expect("status", kind="invited")
    bob.send("lobby_chat", text="peace")
    bob.expect("lobby_chat", text="peace")
    assert "spam" not in [line["text"] for line in bob.all("lobby_chat")]
    assert bob.all("invitation") == []


def test_a_directory_that_lost_its_disk_gets_its_rooms_back_and_says_to_log_in(peer, own_directory):
    directory = own_directory
    [ann] = registered(peer, directory, *named("ann"))
    ann.send("host")
    link = ann.expect("hosting")["link"]
    ann.expect("reach", directory=True)
    directory.wipe()
    ann.expect("reach", directory=False)
    directory.start()
    assert "Log in again" in ann.expect("error", code="not_logged_in")["message"]
    ann.expect("reach", directory=True)
    bob = peer("bob", "join", link, "--relay-only")
    bob.expect("joined", path="relay")
    assert directory.url in bob.expect("status", kind="directory_hint")["message"]


def test_neighbours_see_and_invite_each_other_with_no_directory(peer):
    a, b = named("ann", "bob")
    ann = peer(a, "lobby")
    ann.expect("lobby")
    bob = peer(b, "lobby")
    ann.expect("notice", kind="online", user=b)
    ann.send("invite", user=b)
    bob.expect("invitation", verified=False, **{"from": a})
    bob.send("accept")
    for member in (ann, bob):
        member.expect("room", players=[a, b])
    ann.send("lobby_chat", text="anyone?")
    ann.expect("error", code="no_directory")
    bob.send("leave")
    bob.expect("left")
    assert bob.finish() == 0
    ann.expect("notice", kind="offline", user=b)


def test_public_rooms_are_listed_and_announced_and_private_ones_never(peer, directory, tmp_path):
    [watcher] = registered(peer, directory, *named("eve"))
    private = peer("pat", "host", "--directory", directory.url)
    private.expect("reach", directory=True)
    online = peer("ann", "host", "--public", "--directory", directory.url, "--relay-only")
    nearby = peer("bob", "host", "--public", "--lan")
    hidden, first, second = (host.expect("hosting")["code"][:4] for host in (private, online, nearby))

    def heard(kind):
        return [notice["room"]["code"] for notice in watcher.all("notice") if notice["kind"] == kind]

    watcher.expect("notice", lambda _: {first, second} <= set(heard("room_opened")))
    printed = run_peer(tmp_path / "x", "rooms", "--json", "--directory", directory.url).stdout
    rooms = {room["code"]: room for room in json.loads(printed)["rooms"]}
    assert (rooms[first]["host"], rooms[first]["seats"], rooms[second]["lan"]) == ("ann", 2, True)
    assert online.finish() == 0
    watcher.expect("notice", lambda _: first in heard("room_closed"))
    assert hidden not in [*rooms, *heard("room_opened")]


@pytest.mark.parametrize("online", [False, True])
def test_two_who_run_quick_at_the_same_moment_end_up_together(peer, directory, tmp_path, online):
    game = tmp_path / f"{named('game')[0]}.py"
    game.write_text((GAMES / "sealed_bids.py").read_text())
    options = ("--directory", directory.url, "--relay-only") if online else ()
    players = [peer(name, "quick", game, *options) for name in ("ann", "bob")]
    for player in players:
        player.expect("room", lambda room: sorted(room["players"]) == ["ann", "bob"])
    peer("cat", "quick", game, *options).expect("room", lambda room: len(room["players"]) == 3)


def test_in_a_room_an_invitation_waits_for_the_login_before_it(peer, directory):
    a, b = named("ann", "bob")
    [bob] = registered(peer, directory, b)
    ann = peer(a, "host", "--directory", directory.url)
    ann.send("register", name=a, password=PASSWORD)
    ann.send("invite", user=b)
    bob.expect("invitation", verified=True)


def test_a_second_peer_on_one_login_comes_and_goes_unnoticed(peer, directory):
    a, b = named("ann", "bob")
    ann, bob = registered(peer, directory, a, b)
    second = peer(a, "lobby", "--directory", directory.url)
    second.expect("lobby", lambda lobby: any(user["verified"] for user in lobby["users"]))
    assert second.finish() == 0
    ann.send("lobby_chat", text="still here")
    bob.expect("lobby_chat", text="still here")
    assert a not in notices(bob, "offline")
    ann.finish()
    bob.expect("notice", kind="offline", user=a)
