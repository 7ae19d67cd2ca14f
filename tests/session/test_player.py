"""What a `Player` promises every front end, with real rooms in this process."""

import asyncio
import os
from pathlib import Path

from peer.home import Home, SavedLogin
from peer.native import native_platform
from peer.protocol import commands, events
from peer.session import game_store
from peer.session.player import Player
from peer.settings import Settings
from tests.peers import GAMES
from tests.support import free_port
from tests.ui.real import Friend


async def done(friend, command):
    async with asyncio.timeout(60):
        error = await (await friend.player.send(command))
    return error and error.code


async def join(guest, host):
    at = (await host.hears(events.Reach)).addresses[0]
    assert await done(guest, commands.Join(host.view.room.code, at=at)) is None


async def test_a_receipt_comes_once_the_view_shows_what_its_command_did(tmp_path):
    async with Friend.start(tmp_path, "ann") as ann:
        assert await done(ann, commands.Start()) == "not_in_room"
        assert await done(ann, commands.Host("no such game")) == "bad_game"
        assert await done(ann, commands.SetName("Ann")) is None
        assert ann.view.profile.name == "Ann"
        assert await done(ann, commands.Host()) is None
        assert ann.view.room.state.players == ["Ann"]

        ahead = [commands.Start(), commands.AddBot(), commands.Chat("hi"), commands.Start(), commands.Start()]
        receipts = [await ann.player.send(command) for command in ahead]
        codes = [error and error.code for error in await asyncio.gather(*receipts)]
        assert codes == ["too_few_players", None, None, None, "match_running"]
        assert ann.view.room.playing
        assert await done(ann, commands.Answer("z9")) == "bad_answer"
        assert await done(ann, commands.Answer("a1")) is None
        assert ann.view.room.board.grid[0][0] == "X"
        assert await done(ann, commands.Leave()) is None
        assert ann.view.room is None


async def test_mute_hides_a_members_chat_until_it_is_undone(tmp_path):
    async with Friend.start(tmp_path, "ann") as ann, Friend.start(tmp_path, "Bob") as bob:
        await done(ann, commands.Host())
        await join(bob, ann)
        await done(ann, commands.Mute("bob"))
        assert ann.view.is_muted("Bob")
        await bob.send(commands.Chat("hidden"))
        await bob.hears(events.Chat)
        await done(ann, commands.Lock())
        await done(ann, commands.Unmute("BOB"))
        await bob.send(commands.Chat("shown"))
        assert (await ann.hears(events.Chat)).text == "shown"
        assert not ann.view.is_muted("Bob")


async def test_leave_waits_for_nothing_that_waits_for_the_directory(tmp_path):
    url, home = f"http://127.0.0.1:{free_port()}", Home(tmp_path, Path(os.environ["PEER_CACHE"]))
    home.save_login(SavedLogin(url, "ann", "a token"))
    async with Player(
        native_platform(home), Settings(directory=url, interface="127.0.0.1", upnp=False), visible=False
    ) as player:
        for command in (
            commands.Invite("bob"),
            commands.LobbyChat("hi"),
            commands.Invite("cy"),
            commands.Leave(),
        ):
            await player.send(command)
        async for event in player.events():
            assert not (isinstance(event, events.Error) and event.code.startswith("directory_"))
            if isinstance(event, events.Left):
                break


def test_game_files_are_those_used_lately_and_then_those_of_this_folder(tmp_path, monkeypatch):
    home, source = Home(tmp_path / "home", tmp_path), (GAMES / "counting.py").read_text()
    (tmp_path / "here").mkdir()
    for name in ("here/a.py", "here/b.py", "elsewhere.py", "deleted.py"):
        (tmp_path / name).write_text(source)
    (tmp_path / "here" / "setup.py").write_text("print('not a game')")
    monkeypatch.chdir(tmp_path / "here")
    for ref in (str(tmp_path / "elsewhere.py"), "b", str(tmp_path / "deleted.py"), "tictactoe", "\0"):
        game_store.remember_game_file(home, ref)
    (tmp_path / "deleted.py").unlink()
    listed = [Path(game.name).expanduser() for game in game_store.list_game_files(home)]
    assert listed == [Path("b.py"), tmp_path / "elsewhere.py", Path("a.py")]
