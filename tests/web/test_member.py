"""What only the page's member must do. test_transcripts.py has what it shares with a peer's."""

from hypothesis import given
from hypothesis import strategies as st

RUN = """(steps) => {
  const [sent, shown] = [[], []];
  const newMember = () => new Member({ name: "Bob" }, (each) => sent.push(each), (each) => shown.push(each));
  let member = newMember();
  for (const step of steps) {
    if (step === "lost") member.loseHost();
    else if (step === "moves") {
      const { unsent } = member;
      sent.length = shown.length = 0;
      (member = newMember()).resume(JSON.parse(JSON.stringify(unsent)));
    }
    else if (step.event) member.receive(checked(step));
    else member.submit({ ...step, seq: 1 });
  }
  return { sent, shown };
}"""

NOBODY = {key: [] for key in ("watchers", "bots", "away", "invited")}
ROOM = {"event": "room", "host": "Ann", "players": ["Ann", "Bob"], "waiting_for": ["Ann", "Bob"], **NOBODY}
ROOM |= {"game": "quiz", "seats": 8, "locked": False, "phase": "playing", "epoch": 1, "revision": 5}
SEATED = {"event": "seated", "seat": "s", "token": "t", "you": "Bob", "code": {"locator": "C431"}}
CAUGHT_UP = {"event": "done", "action": "enter"}
ASK = {"event": "ask", "id": 4, "player": "Bob", "prompt": "Well?", "seconds": 20}
ANSWER = {"action": "answer", "value": "yes"}


def chat(text):
    return {"action": "chat", "text": text}


def echo(text, id):
    return {"event": "chat", "from": "Bob", "text": text, "id": id}


def shown(outcome, kind, key):
    return [event[key] for event in outcome["shown"] if event["event"] == kind]


def test_an_answer_that_a_host_would_ignore_is_refused_and_asked_for_again(js):
    longest = {**ANSWER, "value": "🎲" * 1000}
    outcome = js(RUN, [SEATED, ROOM, CAUGHT_UP, ASK, {**ANSWER, "value": "x" * 1001}, longest])
    assert (shown(outcome, "error", "code"), shown(outcome, "ask", "id")) == (["bad_command"], [4, 4])
    assert outcome["sent"] == [{**longest, "id": 4, "seq": 1}]


def test_a_line_keeps_the_audience_that_it_was_written_for(js):
    night, day = ({"event": "audience", "id": id, "closed": False} for id in (3, 0))
    steps = [SEATED, night, "lost", chat("him"), {**chat("her"), "audience": 2}, SEATED, day, CAUGHT_UP]
    assert [line["audience"] for line in js(RUN, [*steps, chat("morning")])["sent"]] == [3, 2, 0]


def test_what_no_host_received_goes_on_from_the_heirs_page(js):
    before = [SEATED, ROOM, CAUGHT_UP, ASK, chat("a"), chat("b"), "lost", ANSWER, chat("c"), "moves"]
    outcome = js(RUN, [*before, SEATED, ROOM, echo("a", 1), ASK, CAUGHT_UP])
    assert [each.get("text") or each["value"] for each in outcome["sent"]] == ["b", "c", "yes"]
    assert shown(outcome, "ask", "id") == []
    outcome = js(RUN, [*before, SEATED, ROOM, CAUGHT_UP, {**ASK, "prompt": "Another?"}])
    assert shown(outcome, "ask", "id") == [4] and "answer" not in [each["action"] for each in outcome["sent"]]


STEPS = [
    *("lost", SEATED, ROOM, CAUGHT_UP, ASK, {**ASK, "id": 5}, echo("a", 1)),
    *(ANSWER, chat("a"), {"action": "sit"}),
    *({"event": "done", "action": action, "seq": 1} for action in ("answer", "sit", "chat")),
    *({"event": "error", "code": "bad_answer", "message": "", "action": each} for each in ("answer", "chat")),
    *(
        {"event": "room_change", "set": each}
        for each in ({"waiting_for": 1}, {"event": "left"}, {"__proto__": 1})
    ),
    {"event": "moving"},
    {"event": "over", "winners": [], "reason": "", "message": ""},
]


@given(st.lists(st.sampled_from(STEPS), max_size=20))
def test_in_whatever_order_things_happen_it_sends_only_what_the_player_did(js, steps):
    done = {step["action"] for step in steps if step != "lost" and "event" not in step}
    outcome = js(RUN, steps)
    assert {command["action"] for command in outcome["sent"]} <= done
    assert CAUGHT_UP in steps or not outcome["sent"]
    assert "left" not in [event["event"] for event in outcome["shown"]]
