"""`--web`: who may drive this machine's player, with what, and what a reloaded tab is told."""

import asyncio
import hmac
from contextlib import asynccontextmanager, suppress

import pytest
import segno
from websockets.exceptions import ConnectionClosed

from peer.protocol import commands, events
from peer.ui.streams import OutputQueue
from peer.ui.web import local, tabs
from tests.support import eventually
from tests.ui.scripted import ScriptedPlayer, grid, joined, room, your_turn
from tests.web.visitor import Visitor, request

LAN_LINK = "http://192.168.1.20:4000/j/K7MQ#4XPD"


class Front:
    def __init__(self, player, running, url, printed):
        self.player, self.running, self.printed = player, running, printed
        self.authority, self.token = url.removeprefix("http://").split("/#")
        self.key = None

    async def open(self, **hello):
        tab = await Visitor.at(self.authority)
        await tab.send(hello)
        return tab

    async def tab(self):
        """One that is admitted, and what it is told on opening."""
        tab = await self.open(token=self.token, key=self.key)
        self.key = (await tab.next())["key"]
        self.player.emit(events.Status("mark", "", done=True))
        return tab, (await tab.until("status"))[:-1]


@asynccontextmanager
async def run_front(monkeypatch, player, *, start_page=False):
    opened, printed = [], bytearray()
    monkeypatch.setattr("webbrowser.open", opened.append)
    # pytest replaces the real output between a test's phases, and on Windows that fails a write under way.
    monkeypatch.setattr(OutputQueue, "write", lambda _, data: printed.extend(data))
    running = asyncio.create_task(local.run(player, local.LocalPage({}), start_page=start_page))
    yield Front(player, running, (await eventually(lambda: opened))[0], printed)
    player.finish()
    await running


@pytest.fixture
async def front(monkeypatch):
    player = ScriptedPlayer(events.Hosting("K7MQ-4XPD", None, LAN_LINK), joined(), room())
    async with run_front(monkeypatch, player) as front:
        yield front


async def test_the_token_works_once_and_a_new_one_is_printed(front):
    await front.tab()
    for hello in ({"token": front.token}, {}, {"key": front.token}, {"token": "é"}):
        stranger = await front.open(**hello)
        assert (await stranger.next())["code"] == "bad_token"
        assert await stranger.next() is None
    await front.tab()
    second_browser = await front.open(token=front.printed.decode().split("#")[-1].strip())
    assert "key" in await second_browser.next()


async def test_a_returning_tab_proves_its_secret_and_an_overheard_proof_is_of_no_use(front):
    secret = (await (await front.open(token=front.token)).next())["secret"]
    tab = await front.open(returning=True)
    proof = hmac.digest(secret.encode(), (await tab.next())["challenge"].encode(), "sha256").hex()
    await tab.send({"proof": proof})
    assert "key" in await tab.next()

    eavesdropper = await front.open(returning=True)
    await eavesdropper.next()
    await eavesdropper.send({"proof": proof})
    assert (await eavesdropper.next())["code"] == "bad_token"


def test_a_page_keeps_its_secret_only_with_its_port():
    with local.LocalPage({}) as first, local.LocalPage(first.remembered) as displaced:
        assert displaced.secret != first.secret and not displaced.expects_tab
    with local.LocalPage(first.remembered) as resumed:
        assert resumed.remembered == first.remembered and resumed.expects_tab


async def test_other_sites_and_names_are_refused(front):
    assert (await request(front.authority, "/")).status == 200
    assert (await request(front.authority, "/", Host="rebound.example")).status == 421
    assert (await request(front.authority, "/socket", Origin="http://127.0.0.1:1")).status == 403


async def test_only_a_rooms_commands_pass_and_no_path_is_read(front):
    tab, _ = await front.tab()
    front.player.emit(events.Games("library", [events.Game("quiz", "Quiz", "", 1, 8)]))
    await tab.until("games")
    for forbidden in [
        {"action": "set_game", "game": "./private.py"},
        {"action": "host", "game": "./private.py"},
        {"action": "publish_game", "game": "quiz"},
        {"action": "delete_account", "password": "x"},
        [],
    ]:
        await tab.send(forbidden)
        assert (await tab.next())["event"] == "error"
    option = {"action": "set_option", "name": "questions", "value": "@private.csv"}
    await tab.send({"action": "set_game", "game": "quiz"}, option)
    await eventually(lambda: len(front.player.commands) == 2)
    assert front.player.commands == [
        commands.SetGame("quiz"),
        commands.SetOption("questions", "@private.csv"),
    ]


async def test_a_reloaded_tab_is_told_the_present(front):
    turn, ask = your_turn(seconds=30)
    earlier_match = [room(phase="playing"), grid("old"), events.Over(["Bob"], "finished", ""), room()]
    front.player.emit(*earlier_match, events.Chat("Bob", "again"), turn, grid("a"), grid("b"), ask)
    front.player.emit(events.Clock(30))
    await (await front.tab())[0].websocket.close()

    tab, recap = await front.tab()
    told = {event["event"]: event for event in recap}
    assert len(told) == len(recap) and "over" not in told
    assert (told["joined"]["you"], told["room"]["phase"], told["chat"]["text"]) == ("Ada", "playing", "again")
    assert told["show"]["grid"] == [["b"]] and 0 < told["ask"]["seconds"] < 30
    assert [bytes(map(int, row)) for row in told["qr"]["modules"]] == list(segno.make_qr(LAN_LINK).matrix)

    await tab.send({"action": "answer", "value": "x"})
    await eventually(lambda: front.player.commands)
    told = {event["event"]: event for event in (await front.tab())[1]}
    assert "ask" not in told and 0 < told["clock"]["seconds"] < 30


async def test_the_last_event_reaches_the_tab_before_the_program_ends(front):
    tab, _ = await front.tab()
    front.player.emit(events.Left("closed"), None)
    await front.running
    assert [(await tab.next())["reason"], await tab.next()] == ["closed", None]


async def test_silent_callers_long_lines_and_extra_tabs_are_dropped(front, monkeypatch):
    held = [(await front.tab())[0] for _ in range(tabs.MAX_TABS)]
    assert await (await Visitor.at(front.authority)).next() is None
    with suppress(ConnectionClosed):  # It may be cut off before it has sent everything.
        await held[0].write(b" " * (tabs.MAX_LINE + 1))
    while await held[0].next():
        pass
    monkeypatch.setattr(tabs, "HELLO_SECONDS", 0.05)
    assert await (await Visitor.at(front.authority)).next() is None


async def test_a_tab_that_stops_reading_is_dropped_and_the_others_hear_everything(front, monkeypatch):
    (stalled, _), (attentive, _) = await front.tab(), await front.tab()
    await stalled.until("status")
    monkeypatch.setattr(tabs, "MAX_BACKLOG_EVENTS", 10)
    stalled.websocket.transport.pause_reading()
    for number in range(300):
        front.player.emit(events.Say("x" * 100_000, id=number + 1))
        assert (await attentive.next())["id"] == number + 1
    stalled.websocket.transport.resume_reading()
    heard = 0
    while await stalled.next():
        heard += 1
    assert heard < 300


async def test_a_room_that_cannot_be_entered_is_explained_in_the_terminal(monkeypatch, capfd):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    await local.run(
        ScriptedPlayer(events.Error("bad_game", "There is no game chess.", "host"), None), local.LocalPage({})
    )
    assert "There is no game chess." in capfd.readouterr().out and not opened


@pytest.mark.parametrize("may_watch", [True, False])
async def test_a_latecomer_is_brought_in_to_watch_and_ends_if_that_is_refused_too(monkeypatch, may_watch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    player = ScriptedPlayer(events.Error("room_started", "The match has started.", "join"))
    running = asyncio.create_task(local.run(player, local.LocalPage({}), opening=commands.Join("K7MQ-4XPD")))
    await player.gets(commands.Join("K7MQ-4XPD", watch=True))
    if may_watch:
        player.emit(joined("Cy"), room(watchers=["Cy"]))
        await eventually(lambda: opened)
        player.finish()
    else:
        player.emit(events.Error("room_full", "The room is full.", "join"))
    await running
    assert len(player.commands) == 1 and bool(opened) == may_watch
