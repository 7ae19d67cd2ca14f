"""What a start page may ask of an installed peer, whose disk and ports are not the page's to choose from."""

import pytest

from peer.protocol import commands, events
from tests.support import eventually
from tests.ui.scripted import ScriptedPlayer
from tests.web.test_own_player import run_front


@pytest.fixture
async def front(monkeypatch):
    async with run_front(monkeypatch, ScriptedPlayer(), start_page=True) as front:
        yield front


async def test_it_opens_only_listed_games_and_shares_no_port(front):
    tab, recap = await front.tab()
    assert recap == [{"event": "start_page"}]
    front.player.emit(events.Games("library", [events.Game("quiz", "Quiz", "", 1, 8)]))
    await tab.until("games")
    for forbidden, code in [
        ({"action": "host", "game": "./private.py"}, "bad_game"),
        ({"action": "play", "game": "./private.py"}, "bad_game"),
        ({"action": "describe_game", "game": "./private.py"}, "bad_game"),
        ({"action": "host", "game": "quiz", "share": [25565]}, "bad_share"),
        ({"action": "quick", "game": "./private.py"}, "bad_command"),
        ({"action": "publish_game", "game": "quiz"}, "bad_command"),
    ]:
        await tab.send(forbidden)
        assert (await tab.next())["code"] == code
    await tab.send({"action": "host", "game": "quiz", "watch": True})
    assert await eventually(lambda: front.player.commands) == [commands.Host("quiz", watch=True)]
