"""The page's view and the terminal's fold the same events into the same state."""

import json
from pathlib import Path

import msgspec
import pytest

from peer.protocol import commands, events
from peer.ui import wording
from peer.ui.view import View

FIXTURES = json.loads(Path(__file__).with_name("views.json").read_text())
CASES = {
    name: [(FIXTURES["room"] | step if step.get("event") == "room" else step, view) for step, view in steps]
    for name, steps in FIXTURES["cases"].items()
}
EVENTS = {kind.__struct_config__.tag: kind for kind in events.Event.__subclasses__()}
FOLD_ON_THE_PAGE = """(steps) => {
  const view = new View();
  return steps.map((step) => {
    const told = view.room?.chat.length ?? 0;
    if (step.action && !step.event) view.sent(step);
    else view.fold({ ...step, ...checked(step) }, 0);
    const { room } = view;
    if (!room) return { in_room: false };
    const { code, you, local, hosting, seated, playing, options, match } = room;
    return {
      code, you, local, hosting, seated, playing, options,
      points: match.points,
      ask: match.ask?.id ?? null,
      timed: Boolean(match.clock),
      winners: match.result?.winners ?? null,
      boards: [...match.boards].map(([name, board]) => [name, board.show.text]),
      news: room.chat.slice(told).map((remark) => remark.text),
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


@pytest.mark.parametrize("name", CASES)
def test_the_page(name, js):
    check(name, lambda steps: js(FOLD_ON_THE_PAGE, steps))


@pytest.mark.parametrize("is_seated", [True, False])
def test_what_was_said_of_one_board_of_parts_is_gone_from_under_the_next(js, is_seated):
    def heading(text):
        return {"event": "show", "caption": "", "parts": [{"type": "heading", "text": text}]}

    marks = [{"event": "say", "text": "You got 1 of 1 right.", "private": True}] if is_seated else []
    reveal = [heading("Largest planet?"), {"event": "say", "text": "The answer is Jupiter."}]
    lines_on_show = """(steps) => {
      const view = new View();
      for (const [now, events] of steps) for (const event of events) view.fold(checked(event), now);
      const { story, linesThisRound, linesSinceAsked } = view.room.match;
      return story.slice(story.length - Math.max(linesThisRound, linesSinceAsked)).map(({ text }) => text);
    }"""
    playing = FIXTURES["room"] | {"event": "room", "phase": "playing"}
    steps = [(0, [playing]), (10_000, reveal), (14_000, [*marks, heading("Missed most")])]
    assert js(lines_on_show, steps) == [line["text"] for line in marks]

    over = {"event": "over", "winners": [], "reason": "finished", "message": ""}
    steps += [(14_000, [over, playing | {"phase": "waiting"}]), (60_000, [heading("Missed most")])]
    assert js(lines_on_show, steps) == [line["text"] for line in marks], "the board was only sent again"


def test_a_page_that_opens_after_a_match_does_not_reveal_its_history_as_news(js):
    said = [{"event": "say", "text": f"The answer is {answer}."} for answer in ("Lima", "Jupiter")]
    over = {"event": "over", "winners": ["ann"], "reason": "finished", "message": "ann wins."}
    boards = [{"event": "show", "caption": "", "text": "Missed most", "name": name} for name in (None, "key")]
    news = """(events) => {
      const view = new View();
      for (const event of events) view.fold(checked(event), 0);
      const { linesThisRound, podiumAt } = view.room.match;
      return [linesThisRound, podiumAt];
    }"""
    waiting = FIXTURES["room"] | {"event": "room", "phase": "waiting"}
    assert js(news, [waiting, *said, over, *boards]) == [1, 0]
