"""The page's view and the terminal's fold the same events into the same state."""

import json
from pathlib import Path

import msgspec
import pytest

from peer.protocol import commands, events
from peer.ui import wording
from peer.ui.view import View
from tests.browser.scripted import Scripted

FIXTURES = json.loads(Path(__file__).with_name("views.json").read_text())
CASES = {
    name: [(FIXTURES["room"] | step if step.get("event") == "room" else step, view) for step, view in steps]
    for name, steps in FIXTURES["cases"].items()
}
EVENTS = {kind.__struct_config__.tag: kind for kind in events.Event.__subclasses__()}
FOLD_ON_THE_PAGE = """async (steps) => {
  const [{ View }, { checked }] = await Promise.all([import("/play/view.js"), import("/play/net/events.js")]);
  const view = new View();
  return steps.map((step) => {
    const told = view.room?.talk.length ?? 0;
    if (step.action && !step.event) view.sent(step);
    else view.fold({ ...step, ...checked(step) }, 0);
    const { room } = view;
    if (!room) return { in_room: false };
    const { code, you, local, hosting, seated, playing, options, points } = room;
    return {
      code, you, local, hosting, seated, playing, options, points,
      ask: room.ask?.id ?? null,
      timed: Boolean(room.clock),
      winners: room.result?.winners ?? null,
      boards: [...room.boards].map(([name, board]) => [name, board.show.text]),
      news: room.talk.slice(told).map((remark) => remark.text),
      waits: [...view.waits.values()],
    };
  });
}"""


def fold_in_the_terminal(steps):
    view = View()
    for step in steps:
        news = []
        if "event" in step:
            event = msgspec.convert(step, EVENTS[step["event"]])
            news = [line.text for line in wording.narrate(event, view)]
            view.fold(event)
        else:
            view.sent(msgspec.convert(step, commands.AnyCommand))
        if not (room := view.room):
            yield {"in_room": False}
            continue
        same = ("code", "you", "local", "hosting", "seated", "playing", "options")
        yield {name: getattr(room, name) for name in same} | {
            "points": room.score,
            "ask": room.ask and room.ask.id,
            "timed": room.seconds_left is not None,
            "winners": room.result and room.result.winners,
            "boards": [[name, board.text] for name, board in room.boards.items()],
            "news": news,
            "waits": list(view.waits.values()),
        }


def check(name, fold):
    steps, expected = zip(*CASES[name], strict=True)
    views = zip(fold(list(steps)), expected, strict=True)
    assert tuple({key: view.get(key) for key in wanted} for view, wanted in views) == expected, name


@pytest.mark.parametrize("name", CASES)
def test_the_terminal(name):
    check(name, fold_in_the_terminal)


def test_the_page(browser, link):
    with Scripted(browser) as phone:
        phone.open(link)
        for name in CASES:
            check(name, lambda steps: phone.page.evaluate(FOLD_ON_THE_PAGE, steps))
