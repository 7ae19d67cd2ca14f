"""The screen closes cleanly, whatever it was in the middle of."""

import asyncio

import pytest

from peer.protocol import events
from peer.ui.screen.dialogs import JoinForm
from peer.ui.screen.games import LibraryDialog
from tests.support import eventually
from tests.ui.driver import using
from tests.ui.scripted import in_room, your_turn


@pytest.mark.parametrize("quits", [True, False], ids=["quit", "torn down"])
async def test_events_frames_and_dialogs_that_are_due_as_it_closes_are_dropped(quits, monkeypatch):
    async def flood():
        while True:
            player.emit(*your_turn(), events.Status("relay_quota", "Spent."), events.Games("library", []))
            await asyncio.sleep(0)

    monkeypatch.setattr("peer.ui.screen.FRAME_SECONDS", 0)
    async with using(player := in_room()) as person:
        await person.sees("Start")
        app, flooding = person.app, asyncio.create_task(flood())
        app.push_screen(JoinForm("K7MQ"))
        app.push_screen(LibraryDialog(app.view))
        if quits:
            app.call_later(asyncio.sleep, 0.01)  # A frame queues up behind this.
            app.exit()
            await eventually(lambda: not app.is_running)
    flooding.cancel()
    assert not app.return_code
